"""The pages: one of feedback for each student, and the written answers for the lecturer."""

import os
import unicodedata
from collections import Counter
from pathlib import Path
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from kernel_course.course.grading.assignment import Assignment
from kernel_course.course.grading.files import file_name, write_whole
from kernel_course.course.grading.pages.markup import render
from kernel_course.course.grading.records.class_list import Row

TEMPLATES = Environment(
    loader=PackageLoader("kernel_course.course.grading.pages"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters |= {
    "markdown": render,
    "number": lambda value: f"{value:g}",
    "link": lambda name: quote(os.fsencode(name)),
}
SIGNATURE = b'<meta name="generator" content="kernel-course">'


def write_pages(out: Path, assignment: Assignment, rows: list[Row]) -> None:
    _name_pages(rows)
    for row in rows:
        _write(out / "feedback" / row.page, "feedback.html", assignment=assignment, row=row)
    # A page under a name that the roster has replaced would go out with an old grade.
    current = {unicodedata.normalize("NFC", row.page).casefold() for row in rows}
    for page in (out / "feedback").glob("*.html"):
        stale = unicodedata.normalize("NFC", page.name).casefold() not in current
        if stale and SIGNATURE in page.read_bytes():
            page.unlink()
    if any(question.written for question in assignment.questions):
        _write(out / "written.html", "written.html", assignment=assignment, rows=rows)


def _name_pages(rows: list[Row]) -> None:
    """Namesakes get their ids, even where only case or an accent's encoding tells them apart."""
    names = [file_name(row.student.name) for row in rows]
    for suffixes in ([file_name(row.student.id) for row in rows], [row.keys[0] for row in rows]):
        folded = [unicodedata.normalize("NFC", name).casefold() for name in names]
        count = Counter(folded)
        names = [
            f"{name}-{suffix}" if count[fold] > 1 else name
            for name, fold, suffix in zip(names, folded, suffixes, strict=True)
        ]
    for row, name in zip(rows, names, strict=True):
        row.page = f"{name}.html"


def _write(path: Path, template: str, **values: object) -> None:
    page = TEMPLATES.get_template(template).render(**values)
    write_whole(path, page.encode("utf-8", "replace"))
