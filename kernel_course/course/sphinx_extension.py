"""The extension that a book's ``_config.yml`` names. The work is in ``site/``."""

import os
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.config import Config

from kernel_course import __version__
from kernel_course._static import STATIC_VARIABLE
from kernel_course.course.site import appearance, editions, listings, numbering, rebuilding
from kernel_course.course.site.fingerprint import fingerprint


def setup(app: Sphinx) -> dict[str, Any]:
    os.environ[STATIC_VARIABLE] = "1"  # the notebooks' kernels inherit it
    os.environ["TQDM_DISABLE"] = "1"  # a progress bar would be written to the page
    app.add_config_value("kernel_course_fingerprint", "", rebuild="env")
    app.connect("config-inited", _note_fingerprint)
    for part in (appearance, editions, listings, numbering, rebuilding):
        part.setup(app)
    return {"version": __version__, "parallel_read_safe": True}


def _note_fingerprint(app: Sphinx, config: Config) -> None:
    # When this changes Sphinx reads every page again, so that a plain "jupyter-book build" too
    # notices a change to the package.
    config.kernel_course_fingerprint = fingerprint(Path(app.srcdir))
