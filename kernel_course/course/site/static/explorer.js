// Runs the explorers of the built book: each position of the sliders picks a frame drawn in advance.
for (const explorer of document.querySelectorAll(".kc-explorer")) {
  const { texts, frames } = JSON.parse(explorer.querySelector("script").textContent);
  const sliders = [...explorer.querySelectorAll("input")];

  const update = () => {
    let index = 0; // the last slider runs fastest through the frames
    sliders.forEach((slider, k) => {
      const text = texts[k][slider.valueAsNumber];
      slider.setAttribute("aria-valuetext", text);
      slider.nextElementSibling.textContent = text;
      index = index * texts[k].length + slider.valueAsNumber;
    });
    explorer.querySelector("img").src = frames[index].src;
    explorer.querySelector(".kc-caption").textContent = frames[index].caption;
  };

  explorer.addEventListener("input", update);
  // The theme turns the page on an arrow key. On a slider, that key belongs to the slider.
  explorer.addEventListener("keydown", (event) => {
    if (event.key.startsWith("Arrow")) event.stopPropagation();
  });
}
