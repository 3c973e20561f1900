"""``marks.csv``: the lecturer's marks, comments and overrides, one row a student."""

import math
import re
import unicodedata
from pathlib import Path

from kernel_course.course import CourseError
from kernel_course.course.grading.assignment import Question
from kernel_course.course.grading.intake.names import Student
from kernel_course.course.grading.records.class_list import Row
from kernel_course.course.grading.spreadsheets import Value, as_csv, read_rows


class Marks:
    """The file as the lecturer saved it. Reading it checks every number."""

    def __init__(self, path: Path, questions: list[Question]) -> None:
        self.path = path
        ordered = sorted(questions, key=lambda question: not question.written)
        self.ranges = {q.name: (0.0, q.points) for q in ordered}
        self.ranges["adjustment"] = (-math.inf, math.inf)
        self.comments = {f"{q.name} comment": q.name for q in ordered} | {"comment": ""}
        pairs = zip(self.ranges, self.comments, strict=True)
        self.columns = ["student", "id", *(name for pair in pairs for name in pair), "key"]
        self.renamed = False  # a line has taken the roster's name, so the file is out of date
        self.lines = [self._parse(line) for line in read_rows(path)] if path.exists() else []
        if self.lines and not {"student", "key"} & set(self.lines[0]):
            raise CourseError(f"{path} has lost its column 'student'.")

    @property
    def unknown_columns(self) -> list[str]:
        return [name for line in self.lines[:1] for name in line if name not in self.columns]

    def enter(self, rows: list[Row]) -> list[Row]:
        """Give the rows their marks and comments. Return the rows that the file lacks."""
        listed = set()
        for line in self.lines:
            marks = {name: v for name in self.ranges if isinstance(v := line.get(name), float)}
            comments = {q: str(line[name]) for name, q in self.comments.items() if line.get(name)}
            row = self._find(line, rows, required=bool(marks or comments))
            if row is None:
                continue
            listed.add(row.keys[0])
            listed_as = Student(str(line.get("student", "")), str(line.get("id", "")))
            if listed_as == row.handed_in_as != row.student:
                line |= {"student": row.student.name, "id": row.student.id}
                self.renamed = True
            if any(row.marks.get(name, mark) != mark for name, mark in marks.items()):
                raise CourseError(f"{self.path} has two rows for {row.student.name} that differ.")
            row.marks |= marks
            row.comments |= comments
        return [row for row in rows if row.keys[0] not in listed]

    def extended(self, rows: list[Row]) -> bytes:
        """Return the file with a blank line for each of these rows, and all else kept."""
        lines = list(self.lines)
        lines += [{"student": r.student.name, "id": r.student.id, "key": r.keys[0]} for r in rows]
        columns = self.columns + self.unknown_columns
        return as_csv([columns, *([line.get(c) for c in columns] for line in lines)])

    def _parse(self, texts: dict[str, str]) -> dict[str, Value]:
        spelling = {_plain(name): name for name in self.columns}
        line: dict[str, Value] = {spelling.get(_plain(n), n): text for n, text in texts.items()}
        for name, (low, high) in self.ranges.items():
            if text := str(line.get(name, "")):
                number = _plain(text).replace(",", ".").replace("−", "-")
                valid = re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]\d\d)?", number)
                if not valid or not low <= float(number) <= high:
                    allowed = f"a number from 0 to {high:g}" if math.isfinite(high) else "a number"
                    raise CourseError(
                        f"{self.path}: {line.get('student')} has {text!r} under {name}. "
                        f"That takes {allowed}, or nothing."
                    )
                line[name] = float(number)
        return line

    def _find(self, line: dict[str, Value], rows: list[Row], required: bool) -> Row | None:
        """The key decides, since a spreadsheet may have spoilt the name in saving it."""
        name = _plain(str(line.get("student", "")))
        keyed = [row for row in rows if str(line.get("key", "")).lower() in row.keys]
        named = [row for row in rows if _plain(row.student.name) == name]
        if keyed and named and not any(row is keyed[0] for row in named):
            raise CourseError(
                f"{self.path}: the row of {line['student']} has the key of "
                f"{keyed[0].student.name}. Was one column sorted alone? Undo it, or clear the key."
            )
        number = str(line.get("id", "")).lstrip("0")  # which a spreadsheet may have done already
        same_id = [row for row in named if row.student.id.lstrip("0") == number]
        found = keyed or same_id or [row for row in named if not (number and row.student.id)]
        if len(found) != 1 and required:
            raise CourseError(
                f"{self.path} has marks for {line.get('student')!r}, and {len(found) or 'no'} "
                "students here have that name and id. Correct them, or delete the row."
            )
        return found[0] if len(found) == 1 else None


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
