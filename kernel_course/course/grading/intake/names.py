"""Whose file is it? The names that Moodle, Canvas and people give to submissions."""

import hashlib
import re
import unicodedata
from dataclasses import dataclass
from pathlib import PurePosixPath

MOODLE = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_.*")
CANVAS = re.compile(r"(?P<name>.+?)_(?P<late>(?i:late)_)?(?P<id>\d+)_(\d{3,}_.+|(text|link)\.html)")
COPY = re.compile(r"(?i)^(copy[_ ]of[_ ])+|(\s*\(\d+\)|[-_ ]+copy ?\d*)+$")


@dataclass(frozen=True)
class Student:
    name: str
    id: str = ""

    @property
    def key(self) -> str:
        """A name that no spreadsheet or file system will change."""
        text = unicodedata.normalize("NFC", f"{self.name}\0{self.id}")
        return "k" + hashlib.sha256(text.encode()).hexdigest()[:10]


def owner(entry: str, is_folder: bool, assignment: str) -> tuple[Student, list[str]]:
    """Return the student of one entry at the top of the submissions, and notes for the status."""
    if match := MOODLE.fullmatch(entry):
        return Student(match["name"], match["id"]), []
    if is_folder:
        return Student(entry), []
    if match := CANVAS.fullmatch(entry):
        notes = ["marked late by Canvas"] if match["late"] else []
        return Student(match["name"], match["id"]), notes
    if name := name_in(entry, assignment):
        return Student(name), []
    # Two such files may be two students', so each keeps a row.
    return Student(PurePosixPath(entry).stem), ["the file's name does not say whose it is"]


def name_in(file: str, assignment: str) -> str:
    """Return "alice" for "alice_week03 (2).ipynb", and nothing for "week03 (2).ipynb"."""
    stem = COPY.sub("", PurePosixPath(file).stem)
    title = rf"(?:{re.escape(assignment)}|week\d\d|untitled\d*)"
    return re.sub(rf"(?i)^{title}([-_ ]+|$)|[-_ ]+{title}$", "", stem)
