"""The PDF as far as it goes without TeX: the LaTeX of a tiny book, and the messages."""

import re
import subprocess
from base64 import b64encode
from pathlib import Path

import matplotlib.pyplot as plt
import nbformat
import pandas as pd
import pytest
import yaml
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from kernel_course.course import CourseError
from kernel_course.course.cli import main
from kernel_course.course.print import pdf
from kernel_course.display.explorer import Explorer
from kernel_course.display.figures import encode

pytestmark = pytest.mark.xdist_group("pdf")  # one worker, and so one tiny book

ROOT = Path(__file__).resolve().parents[3]
KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python", "language": "python"}}
TOC = """
format: jb-book
root: book/index
parts:
- caption: Part II. Methods
  chapters: [{file: book/opening}, {file: book/07_one}, {file: book/12_two}]
- caption: Appendices
  chapters: [{file: book/B_more}, {file: book/sources}]
"""
PAGES = {
    "index.md": "# Front\n",
    "opening.md": "# The question\n\n```{index} ε-tube\n```\n\nSee {prf:ref}`small`, {ref}`ex-7`.",
    "B_more.md": "# More\n\n$$\na = b\n$$ (same)\n\nBy {eq}`same` {cite:p}`knuth`.",
    "sources.md": "# Bibliography\n\n```{bibliography}\n```\n",
    "references.bib": "@book{knuth, author={D. Knuth}, title={Tex}, publisher={AW}, year=1984}",
}
THEOREM = "```{prf:theorem} Small\n:label: small\nλ is, and R̂.\n```\n\n```{prf:proof}\nClear.\n```"


def chapter(number, *cells):
    exercise = f"```{{exercise}}\n:label: ex-{number}\nWhy?\n```"
    solution = f"```{{solution}} ex-{number}\nBecause of {number}.\n```"
    cells = [
        new_markdown_cell(f"# Title\n\n## Start\n\n{exercise}"),
        new_markdown_cell(solution, metadata={"tags": ["solution"]}),
        *cells,
    ]
    return new_notebook(cells=cells, metadata=KERNEL)


def explorer_cell():
    def draw(lam=10):
        plt.subplots(figsize=(1, 1))
        return f"{lam}% wrong"

    html, still = Explorer(draw, {"lam": [1, 10]}).static()
    data = {"text/html": html, "image/png": b64encode(encode(still, "png")).decode()}
    output = new_output("display_data", data)
    return new_code_cell("folded_code()", outputs=[output], metadata={"tags": ["hide-input"]})


def table_cell():
    html = pd.DataFrame({"test_error": ["5%"]}, index=["ridge"]).to_html() + "<p>A note.</p>"
    output = new_output("display_data", {"text/html": html, "text/plain": "a plain table"})
    return new_code_cell("shown", outputs=[output])


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    root = tmp_path_factory.mktemp("my book é")
    (root / "book").mkdir()
    (root / "_toc.yml").write_text(TOC)
    for name, text in PAGES.items():
        (root / "book" / name).write_text(text, encoding="utf-8")
    cells = [new_markdown_cell(THEOREM), explorer_cell(), table_cell()]
    nbformat.write(chapter(7, *cells), root / "book/07_one.ipynb")
    nbformat.write(chapter(12), root / "book/12_two.ipynb")
    config = yaml.safe_load((ROOT / "_config.yml").read_text(encoding="utf-8"))
    config["title"] = "Q & A"
    config["execute"]["execute_notebooks"] = "off"
    config["sphinx"]["config"]["kernel_course_solutions_through"] = 7
    source = pdf.write_latex(root, config)
    assert [path.name for path in (root / "_build").iterdir()] == ["print"]
    return source


@pytest.fixture
def tex(source):
    return source.read_text(encoding="utf-8")


def test_without_tex_it_says_what_to_install_before_anything_runs(tmp_path, monkeypatch, capsys):
    (tmp_path / "_config.yml").write_text("title: Mine")
    (tmp_path / "_toc.yml").write_text(TOC)
    monkeypatch.setenv("PATH", "")
    assert main(["build", str(tmp_path), "--pdf"]) == 1
    message = capsys.readouterr().err
    assert all(word in message for word in ("xelatex", "texlive-xetex", "macOS", "Windows"))
    assert not (tmp_path / "_build").exists()


def test_a_missing_package_and_font_are_named(monkeypatch):
    def kpsewhich(command):
        found = set(command[1:]) - {"tcolorbox.sty", "FreeSerif.otf"}
        return subprocess.CompletedProcess(command, 1, "\n".join(f"/tex/{f}" for f in found))

    monkeypatch.setattr(pdf.shutil, "which", lambda program: program)
    monkeypatch.setattr(pdf, "_run", kpsewhich)
    with pytest.raises(CourseError, match=r"missing: FreeSerif.otf, tcolorbox.sty\. "):
        pdf.require_tex()


def test_numbers_come_from_the_file_names(tex):
    for command in (
        r"\title{Q \& A}",
        r"\kcpart{Part II}{Methods}",
        r"\kcopening{}{The question}",
        r"\kcchapter{7}{Title}",
        r"\kcsection{12.1}{Start}",
        r"\def\kckind{Appendix}\kcchapter{B}{More}",
        r"Theorem 7.1 \kcname{(Small)}",
        "Exercise 12.1",
        r"\tag{B.1}",
        r"\kchat{R}",
    ):
        assert command in tex


def test_every_link_has_its_target(tex):
    links = re.findall(r"\\hyperref\[(.*?)\]", tex) + re.findall(r"\\eqref\{(.*?)\}", tex)
    assert len(links) == 3 and all(rf"\label{{{link}}}" in tex for link in links)
    (citation,) = re.findall(r"\\hyperlink\{(.*?)\}", tex)
    assert rf"\hypertarget{{{citation}}}" in tex and "thebibliography" not in tex
    assert r"\index{" not in tex and "printindex" not in tex


def test_an_explorer_is_a_still_without_its_code(tex, source):
    picture, legend = re.search(r"\\kcpicture\{(\w+\.png)\}(.*\n.*)", tex).groups()
    assert (source.parent / picture).is_file() and "folded" not in tex
    assert "\\kcglyph{λ}~=~10" in legend.replace("\xa0", "~")
    assert r"10\% wrong." in legend and "online book" in legend


def test_a_data_frame_is_a_table(tex):
    assert "shown" in tex and r"test\_error" in tex and r"5\%" in tex
    assert "A note." in tex and "a plain table" not in tex


def test_an_edition_keeps_only_its_solutions(tex):
    assert "Because of 7" in tex and "Because of 12" not in tex
    assert "With solutions through chapter 7" in tex


def test_an_error_of_tex_names_the_page(tex, source):
    line = tex[: tex.index("Clear.")].count("\n") + 1
    log = source.with_suffix(".log")
    log.write_text(f"! Undefined control sequence.\nl.{line} \\R\n   and so on\nMemory used")
    message = str(pdf.tex_error(source))
    assert "book/07_one" in message and "Undefined" in message and "Memory" not in message
    log.write_text("! LaTeX Error: File `pdfcol.sty' not found.")
    assert "missing: pdfcol.sty" in str(pdf.tex_error(source))


def test_lost_characters_and_long_lines_are_reported():
    log = "Missing character: There is no 核 in font\nOverfull \\hbox (40.1pt too wide)"
    characters, lines = pdf.blemishes(log)
    assert "核" in characters and "margin: 1" in lines
    assert not pdf.blemishes(r"Overfull \hbox (0.4pt too wide)")
