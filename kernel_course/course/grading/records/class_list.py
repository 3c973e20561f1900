"""The class, one row a student: results joined to the roster, and then to the lecturer's marks."""

import unicodedata
from dataclasses import dataclass, field, replace

from kernel_course.course.grading.assignment import Question
from kernel_course.course.grading.intake.names import Student
from kernel_course.course.grading.intake.roster import Entry, candidates
from kernel_course.course.grading.notebooks import Cell
from kernel_course.course.grading.records.gradebook import Result
from kernel_course.course.grading.running.autograde import Work
from kernel_course.course.grading.spreadsheets import Value, as_csv


@dataclass
class Row:
    student: Student  # as the roster has it, if it does
    keys: list[str]  # under which marks.csv may know this student, the present one first
    notes: list[str]
    work: Work = field(default_factory=Work)
    graded: bool = False
    private: list[str] = field(default_factory=list)  # notes for the lecturer alone
    marks: dict[str, float] = field(default_factory=dict)  # by question, and "adjustment"
    comments: dict[str, str] = field(default_factory=dict)  # by question; "" is the general one
    handed_in_as: Student | None = None  # if the roster has replaced that name
    page: str = ""  # the name of its feedback file

    def answer(self, question: Question) -> list[Cell]:
        return [cell for cell in self.work.cells if cell.answers == question.name]

    def score(self, question: Question) -> float | None:
        """The lecturer's mark wins. A written answer has no score until it gets one."""
        if question.name in self.marks:
            return self.marks[question.name]
        if question.written and self.answer(question):
            return None
        return self.work.scores.get(question.name, 0.0)

    def total(self, questions: list[Question]) -> float:
        return sum(self.score(q) or 0 for q in questions) + self.marks.get("adjustment", 0)

    def status(self, questions: list[Question]) -> str:
        waiting = [q.name for q in questions if self.score(q) is None]
        overridden = [q.name for q in questions if not q.written and q.name in self.marks]
        parts = ["graded"] if self.graded else []
        parts += self.notes + self.private
        if overridden:
            parts.append(f"overridden: {', '.join(overridden)}")
        if self.marks.get("adjustment"):
            parts.append(f"adjusted by {self.marks['adjustment']:+g}")
        if waiting:
            parts.append(f"to mark: {', '.join(waiting)}")
        return "; ".join(parts)


def class_rows(results: list[Result], roster: list[Entry], graded_with: str) -> list[Row]:
    numbers = {result.student.id for result in results} - {""}
    if not any(entry.platform_id in numbers for entry in roster):
        # Moodle numbers its participants afresh for each assignment.
        roster = [replace(entry, platform_id="") for entry in roster]
    rows, claims, doubtful = [], dict[str, list[Row]](), set()
    for result in results:
        row = _row(result, graded_with)
        found = candidates(result.student, roster)
        if len(found) == 1:
            claims.setdefault(found[0].student.key, []).append(row)
        elif found:
            row.private.append(f"could be any of the ids {', '.join(e.id for e in found)}")
            doubtful |= {entry.student.key for entry in found}
        elif roster:
            row.private.append("not on the roster")
        rows.append(row)

    for student in (entry.student for entry in roster):
        claimants = claims.get(student.key, [])
        if len(claimants) == 1:
            claimants[0].handed_in_as, claimants[0].student = claimants[0].student, student
            claimants[0].keys.append(f"r{student.key}")  # the key while nothing was handed in
            continue
        for row in claimants:
            row.private.append(f"one of {len(claimants)} submissions that match {student.name}")
        unsure = claimants or student.key in doubtful
        note = "no submission is certainly this student's" if unsure else "no submission"
        rows.append(Row(student, [f"r{student.key}"], [note]))
    return sorted(rows, key=_alphabetical)


def grade_sheet(rows: list[Row], questions: list[Question]) -> bytes:
    """Return the content of ``grades.csv``."""
    has_ids, most = any(row.student.id for row in rows), sum(q.points for q in questions)
    who = ["student", "id"] if has_ids else ["student"]
    table: list[list[Value]] = [[*who, *(q.name for q in questions), "total", "max", "status"]]
    for row in rows:
        who = [row.student.name, row.student.id] if has_ids else [row.student.name]
        scores = [row.score(question) for question in questions]
        table.append([*who, *scores, row.total(questions), most, row.status(questions)])
    return as_csv(table)


def _row(result: Result, graded_with: str) -> Row:
    notes = result.notes + result.work.notes
    keys, graded = [result.student.key, *result.former_keys], bool(result.digest)
    row = Row(result.student, keys, notes, result.work, graded)
    if not graded:
        row.notes = [f"not graded: {'; '.join(notes)}"]
    elif result.graded_with != graded_with:
        row.private.append("graded with an earlier version of the assignment")
    if result.replaces:
        row.private.append("replaces an earlier submission, whose marks are kept")
    return row


def _alphabetical(row: Row) -> tuple[str, str, str]:
    return unicodedata.normalize("NFKD", row.student.name).casefold(), row.student.id, row.keys[0]
