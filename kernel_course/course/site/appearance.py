"""The pages' style and scripts, and the repairs to their HTML."""

from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.config import Config

from kernel_course.course.site.transforms import (
    AttachPunctuation,
    JoinFoldedCells,
    KeepSolutionText,
)


def setup(app: Sphinx) -> None:
    app.connect("config-inited", _add_static_files)
    app.connect("html-page-context", _drop_thebe, priority=900)
    app.connect("html-page-context", _mend_roles)
    app.add_transform(KeepSolutionText)
    app.add_post_transform(AttachPunctuation)
    app.add_post_transform(JoinFoldedCells)
    app.add_css_file("kernel_course.css")
    app.add_js_file("explorer.js", defer="defer")
    app.add_js_file("fit_formulas.js", defer="defer")


def _add_static_files(app: Sphinx, config: Config) -> None:
    config.html_static_path.append(str(Path(__file__).parent / "static"))


def _drop_thebe(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    """Jupyter Book always adds Thebe's scripts. They serve an online kernel, and log an error."""
    context["script_files"] = [
        script
        for script in context["script_files"]
        if "thebe" not in f"{script.filename}{script.attributes}".lower()
    ]


def _mend_roles(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    """Docutils gives a bibliography's entries a role that ARIA has withdrawn."""
    if "body" in context:
        context["body"] = context["body"].replace('role="doc-biblioentry"', 'role="listitem"')
