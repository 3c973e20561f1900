"""The book as a PDF: Sphinx writes LaTeX, and XeTeX sets it."""

import copy
import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import Any

import yaml
from sphinx.util import texescape

from kernel_course.course import CourseError
from kernel_course.course.site.build import run_book
from kernel_course.course.site.jupyter_book import run_jupyter_book

PROGRAMS = ["xelatex", "xdvipdfmx", "kpsewhich"]
# What Sphinx and the preamble load that a small installation of TeX lacks.
PACKAGES = (
    "adjustbox booktabs capt-of cmap fancyhdr fancyvrb float fontspec framed lmodern needspace "
    "parskip pgf tabulary tcolorbox titlesec upquote varwidth wrapfig xcolor"
)
FONTS = "lmroman10-regular.otf FreeSerif.otf DejaVuSans.ttf DejaVuSansMono.ttf pzdr.tfm"
INSTALL = """\
  Debian, Ubuntu:  sudo apt install texlive-xetex texlive-latex-extra texlive-fonts-recommended \\
                       lmodern fonts-freefont-otf fonts-dejavu-core
  macOS:           brew install --cask mactex-no-gui
  Windows:         TeX Live, with its full scheme, from https://tug.org/texlive/

Then open a new terminal. The site needs no TeX: build it without --pdf."""
MAX_PASSES = 5


def require_tex() -> None:
    """Say what to install, unless TeX is here with its packages and fonts."""
    missing = [program for program in PROGRAMS if not shutil.which(program)]
    if not missing:
        files = [f"{package}.sty" for package in PACKAGES.split()] + FONTS.split()
        found = _run(["kpsewhich", *files]).stdout.splitlines()
        missing = sorted(set(files) - {Path(path).name for path in found})
    if missing:
        raise _not_installed(missing)


def build_pdf(root: Path, solutions_through: int | None = None) -> Path:
    """Print the book whose ``_config.yml`` is in ``root``, and return the PDF's path."""
    require_tex()
    config, _ = run_book(root, solutions_through)
    source = write_latex(root, config)
    print("Setting the type.", flush=True)
    book = typeset(source).replace(root / "_build" / "book.pdf")
    for blemish in blemishes(_read(source.with_suffix(".log"))):
        print(blemish)
    return book


def write_latex(root: Path, config: dict[str, Any]) -> Path:
    """Write ``book.tex`` in a folder that shares nothing with the site, and return its path."""
    folder = root / "_build" / "print"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    settings = folder / "config.yml"
    settings.write_text(yaml.safe_dump(_for_latex(config)), encoding="utf-8")
    run_jupyter_book(root, settings, "--builder", "latex", "--path-output", str(folder))
    return folder / "_build" / "latex" / "book.tex"


def _for_latex(config: dict[str, Any]) -> dict[str, Any]:
    config = copy.deepcopy(config)
    texescape.init()  # Jupyter Book would pass a title's "&" to TeX as it is
    title = texescape.escape(str(config.get("title", "")), "xelatex")
    config["latex"] = {
        "latex_engine": "xelatex",
        "use_jupyterbook_latex": False,
        "latex_documents": {"targetname": "book.tex", "title": title},
    }
    sphinx = config["sphinx"] = config.get("sphinx") or {}
    extensions = sphinx.get("extra_extensions") or []
    sphinx["extra_extensions"] = [*extensions, "kernel_course.course.print.extension"]
    return config


def typeset(source: Path) -> Path:
    """Run TeX until the page numbers settle. latexmk would do so too, but needs Perl."""
    xelatex = ["xelatex", "-no-pdf", "-interaction=batchmode", "-halt-on-error", source.name]
    tables = [source.with_suffix(suffix) for suffix in (".aux", ".toc")]
    for _ in range(MAX_PASSES):
        before = [_read(table) for table in tables]
        if _run(xelatex, source.parent).returncode:
            raise tex_error(source)
        if before == [_read(table) for table in tables]:
            break
    result = _run(["xdvipdfmx", "-q", "-z", "6", f"{source.stem}.xdv"], source.parent)
    if result.returncode:
        raise CourseError(f"xdvipdfmx failed in {source.parent}:\n\n{result.stderr.strip()}")
    return source.with_suffix(".pdf")


def tex_error(source: Path) -> CourseError:
    """Put the first error in TeX's log into words, with the page of the book that caused it."""
    log = source.with_suffix(".log")
    text = _read(log)
    if missing := re.search(r"""File `(\S+\.sty)' not found|The font "(.+?)" cannot be""", text):
        return _not_installed([missing[1] or missing[2]])
    error = re.search(r"^! (.*?^l\.(\d+) [^\n]*\n[^\n]*)", text, re.M | re.S)
    if not error:
        return CourseError(f"TeX stopped. Its log is in {log}")
    before = "\n".join(_read(source).split("\n")[: int(error[2])])
    page = ["the book", *re.findall(r"^% page: (.*)", before, re.M)][-1]
    return CourseError(
        f"TeX could not set {page}:\n\n{error[1].rstrip()}\n\n"
        f"That is line {error[2]} of {source}\nThe whole log is in {log}"
    )


def blemishes(log: str) -> list[str]:
    """Return what TeX let pass but a reader would notice."""
    overhangs = re.findall(r"Overfull \\[hv]box \(([\d.]+)pt", log)
    notes = []
    if characters := sorted(set(re.findall(r"Missing character: There is no (\S+)", log))):
        notes.append(f"No font has these characters, which are left out: {' '.join(characters)}")
    if count := sum(float(points) > 15 for points in overhangs):
        notes.append(
            f"Lines or tables that run into the margin: {count}. See Overfull in book.log."
        )
    return notes


def _not_installed(missing: list[str]) -> CourseError:
    return CourseError(
        f"The PDF needs TeX, and this is missing: {', '.join(missing)}. To install it:\n\n{INSTALL}"
    )


def _run(command: list[str], folder: Path | None = None) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command,
        cwd=folder,
        # TeX would cut the lines of its log at 79 columns, in the middle of a name.
        env={**os.environ, "max_print_line": "1000"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""
