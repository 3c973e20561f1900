"""The Sphinx extension that lays the book out for print. Only ``build --pdf`` loads it."""

from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.builders.latex.transforms import BibliographyTransform
from sphinx.config import Config
from sphinx.util import texescape

from kernel_course import __version__
from kernel_course.course.print.cells import PrintCells, plain_text
from kernel_course.course.print.translator import BookTranslator

ELEMENTS = {
    "papersize": "a4paper",
    "pointsize": "11pt",
    "extraclassoptions": "openany",
    "passoptionstopackages": (
        r"\PassOptionsToPackage{no-math}{fontspec}"
        r"\PassOptionsToPackage{hypertexnames=false}{hyperref}"
    ),
    "babel": r"\usepackage{babel}",
    "fontpkg": "",
    "fncychap": "",
    "fvset": "",
    "makeindex": "",
    "printindex": "",
    "geometry": r"\usepackage{geometry}",
    "maketitle": r"\kctitlepage",
    "tableofcontents": r"\kccontents",
}


def setup(app: Sphinx) -> dict[str, Any]:
    app.connect("config-inited", _configure)
    app.set_translator("latex", BookTranslator)
    app.add_post_transform(PrintCells)
    # It would move the references from the bibliography's page to a second one, at the end.
    app.registry.post_transforms.remove(BibliographyTransform)
    return {"version": __version__, "parallel_read_safe": True}


def _configure(app: Sphinx, config: Config) -> None:
    texescape.init()
    footer = plain_text(config.html_theme_options.get("extra_footer", ""))
    imprint = texescape.escape(f"© {config.copyright}. {footer}", "xelatex")
    preamble = (
        Path(__file__).with_name("preamble.tex").read_text(encoding="utf-8")
        + rf"\newcommand\kcedition{{{_edition(config.kernel_course_solutions_through)}}}"
        + rf"\newcommand\kcimprint{{{imprint}}}"
    )
    own = config.latex_elements
    config.latex_elements = ELEMENTS | own | {"preamble": f"{preamble}\n{own.get('preamble', '')}"}
    config.latex_domain_indices = False
    config.latex_table_style = ["booktabs"]
    config.pygments_style = "default"


def _edition(through: int | None) -> str:
    if through is None:
        return ""
    return f"With solutions through chapter {through}" if through else "Without solutions"
