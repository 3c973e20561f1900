"""What is kept between runs, in the folder ``results``: one file a student, each written whole."""

import hashlib
import itertools
import json
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from kernel_course.course import CourseError
from kernel_course.course.grading import FORMAT, check_format
from kernel_course.course.grading.files import file_name, write_whole
from kernel_course.course.grading.intake.names import Student
from kernel_course.course.grading.intake.roster import Entry
from kernel_course.course.grading.notebooks import Cell
from kernel_course.course.grading.running.autograde import Work
from kernel_course.course.grading.running.watchdog import Limits

OUTPUTS = ("grades.csv", "feedback", "written.html", "results")


@dataclass
class Result:
    student: Student
    batch: str  # the folder or zip that it came from
    time: float = 0  # of the file
    digest: str = ""  # of the cells; empty if there was no notebook to grade
    notes: list[str] = field(default_factory=list)  # on the files
    replaces: bool = False  # another notebook of this student's was graded before
    former_keys: list[str] = field(default_factory=list)  # its marks follow a renamed file
    graded_with: str = ""  # a digest of the assignment and its files
    limits: Limits = field(default_factory=lambda: Limits(0, 0))
    work: Work = field(default_factory=Work)


class Gradebook:
    def __init__(self, out: Path, assignment: str) -> None:
        self.out, self.folder = out, out / "results"
        self.index = self.folder / "gradebook.json"
        self.state: dict[str, Any] = {"assignment": assignment, "roster": [], "grades": ""}
        if self.index.exists():
            self.state = _load(self.index)
        elif taken := [name for name in OUTPUTS if _has_content(out / name)]:
            raise CourseError(
                f"{out / taken[0]} exists, and kernel-course did not write it. Name another folder."
            )
        if self.state["assignment"] != assignment:
            raise CourseError(
                f"{out} holds the grades of {self.state['assignment']}. "
                f"Name another folder for {assignment}."
            )
        self.paths: dict[str, Path] = {}
        self.results: dict[str, Result] = {}
        for path in sorted(set(self.folder.glob("[!.]*.json")) - {self.index}):
            result = _result(path)
            self.results[result.student.key], self.paths[result.student.key] = result, path

    @property
    def roster(self) -> list[Entry]:
        return [Entry(**entry) for entry in self.state["roster"]]

    def save(self, roster: list[Entry] | None = None) -> None:
        if roster is not None:
            self.state["roster"] = [asdict(entry) for entry in roster]
        _dump(self.index, self.state)

    def store(self, result: Result) -> None:
        key = result.student.key
        path = self.folder / f"{file_name(result.student.name)}-{key}.json"
        _dump(self.paths.setdefault(key, path), asdict(result))
        self.results[key] = result

    def forget(self, key: str) -> None:
        self.paths.pop(key).unlink()
        del self.results[key]

    def write_grades(self, content: bytes) -> Path | None:
        """Write grades.csv. If the lecturer changed the last one, keep it and return its path."""
        path, kept = self.out / "grades.csv", None
        known = (self.state["grades"], _digest(content))
        if path.exists() and _digest(path.read_bytes()) not in known:
            kept = self.keep_copy(path)
        write_whole(path, content)
        self.state["grades"] = _digest(content)
        self.save()
        return kept

    def keep_copy(self, path: Path) -> Path:
        names = (self.folder / f"{path.stem}-{number}.csv" for number in itertools.count(1))
        copy = next(name for name in names if not name.exists())
        write_whole(copy, path.read_bytes())
        return copy


def _has_content(path: Path) -> bool:
    if path.is_dir():  # a first run may have been killed while it wrote its first file
        return any(not re.fullmatch(r"\..*\.part", inner.name) for inner in path.iterdir())
    return path.exists()


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _dump(path: Path, content: dict[str, Any]) -> None:
    write_whole(path, json.dumps({**content, "format": FORMAT}, indent=1).encode())


def _load(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
        version = content.pop("format")
    except (ValueError, KeyError, TypeError, AttributeError):
        raise CourseError(f"{path} is damaged. Restore it, or grade into a new folder.") from None
    check_format(version, str(path))
    return content


def _result(path: Path) -> Result:
    stored = _load(path)
    try:
        work = stored["work"] | {"cells": [Cell(**cell) for cell in stored["work"]["cells"]]}
        stored.update(student=Student(**stored["student"]), limits=Limits(**stored["limits"]))
        stored.update(work=Work(**work))
        return Result(**stored)
    except (KeyError, TypeError):
        raise CourseError(f"{path} is damaged. Delete it to grade that student again.") from None
