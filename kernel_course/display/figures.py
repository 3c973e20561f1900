"""From the current figure to a picture on the page, with its alt text."""

import html
import io
from base64 import b64encode

import matplotlib.pyplot as plt
from IPython.display import display
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.image import AxesImage
from PIL import Image

DPI = 150


def show(alt: str) -> None:
    """Show the current figure and close it. ``alt`` describes it to those who cannot see it."""
    if not alt.strip():
        raise ValueError("Describe the figure: show() needs an alt text.")
    picture = take_picture()
    publish(image_tag(picture, alt), picture, alt)


def take_picture() -> Image.Image:
    """Render the current figure and close it."""
    if not plt.get_fignums():
        raise ValueError("There is no figure to show: draw one first, with plt.subplots().")
    figure = plt.gcf()
    plt.close(figure)
    figure.set_dpi(DPI)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    picture = Image.frombytes("RGBA", canvas.get_width_height(), canvas.buffer_rgba())
    picture = picture.convert("RGB")
    picture.info["photograph"] = any(map(_is_photograph, figure.findobj(AxesImage)))
    return picture


def _is_photograph(image: AxesImage) -> bool:
    """The dark theme inverts a figure's lightness, but must not turn a face into a negative."""
    return len(image.get_shape()) == 3 or image.get_cmap().name in ("gray", "grey")


def publish(markup: str, still: Image.Image, alt: str) -> None:
    """Send HTML to the notebook, with a still for print and for viewers that show no HTML."""
    png = b64encode(encode(still, "png", compress_level=3)).decode()
    display({"text/html": markup, "image/png": png, "text/plain": alt}, raw=True)


def image_tag(picture: Image.Image, alt: str) -> str:
    classes = "kc-figure kc-photograph" if picture.info.get("photograph") else "kc-figure"
    return (
        f'<img class="{classes}" alt="{html.escape(alt)}" src="{data_uri(picture)}" '
        f'width="{round(picture.width * 0.7)}" height="{round(picture.height * 0.7)}" '
        'style="max-width: 100%; height: auto">'
    )


def data_uri(picture: Image.Image) -> str:
    """Return the picture as WebP, with each level rounded to a multiple of 5.

    No eye sees the rounding, and it saves a quarter of the size. Lossy WebP would blur thin lines,
    and a fast palette would merge pale shading into the background.
    """
    rounded = picture.point(lambda level: 5 * round(level / 5))
    webp = encode(rounded, "webp", lossless=True, method=2, quality=20)
    return "data:image/webp;base64," + b64encode(webp).decode()


def encode(picture: Image.Image, kind: str, **options: int) -> bytes:
    buffer = io.BytesIO()
    picture.save(buffer, kind, **options)
    return buffer.getvalue()
