"""The class list, and which of its students each submission belongs to."""

import re
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path

from kernel_course.course import CourseError
from kernel_course.course.grading.intake.names import Student
from kernel_course.course.grading.spreadsheets import read_rows

# The headings that are understood, without spaces or punctuation, best first.
NAME = ("fullname", "studentname", "name", "student")
FIRST = ("firstname", "givenname", "forename", "first")
LAST = ("lastname", "surname", "familyname", "last")
ID = ("studentid", "studentnumber", "studentno", "idnumber", "sisuserid", "id", "userid")
LOGIN = ("username", "login", "sisloginid", "email", "emailaddress")


@dataclass(frozen=True)
class Entry:
    name: str
    id: str
    platform_id: str = ""  # the number in the names of Moodle's or Canvas's files
    logins: list[str] = field(default_factory=list)

    @property
    def student(self) -> Student:
        return Student(self.name, self.id)


def read_roster(path: Path) -> list[Entry]:
    table = read_rows(path)
    rows = [{_squash(heading): text for heading, text in row.items()} for row in table]
    if not {*NAME, *LAST, *ID, *LOGIN} & set(rows[0]):
        raise CourseError(
            f"{path} needs a column 'name' (or 'first name' and 'last name') or 'id'. "
            f"Its columns are: {', '.join(table[0])}."
        )
    entries: dict[str, Entry] = {}
    for entry in map(_entry, rows):
        if entry.name and entry.name != "Points Possible":  # Canvas's second heading
            if entry.id and entries.get(entry.id, entry).name != entry.name:
                twin = entries[entry.id].name
                raise CourseError(f"{path} gives the id {entry.id} to {twin} and to {entry.name}.")
            if not entry.id and entry.student.key in entries:
                raise CourseError(f"{path} lists {entry.name} twice. Give namesakes their ids.")
            entries[entry.id or entry.student.key] = entry
    return list(entries.values())


def _entry(row: dict[str, str]) -> Entry:
    def first(headings: tuple[str, ...]) -> str:
        return next((row[heading] for heading in headings if row.get(heading)), "")

    in_parts = f"{first(FIRST) or (first(LAST) and row.get('name', ''))} {first(LAST)}".strip()
    # Moodle's grading worksheet says "Participant 123", and Canvas's gradebook calls its number ID.
    moodle = re.sub(r"\D", "", row.get("identifier", ""))
    platform_id = moodle or (row.get("id", "") if "sisuserid" in row else "")
    logins = [row[heading] for heading in (*ID, *LOGIN) if row.get(heading)]
    logins += [login.partition("@")[0] for login in logins if "@" in login]
    name = row.get("fullname") or in_parts or first(NAME) or first(ID) or first(LOGIN)
    return Entry(name, first(ID) or platform_id or first(LOGIN), platform_id, logins)


def candidates(student: Student, roster: list[Entry]) -> list[Entry]:
    """Return those whom a submission may be from, by the surest rule that finds anyone."""
    name = student.name.casefold()
    # A number in a file's name is the platform's, and might equal somebody else's student id.
    others = [e for e in roster if not (student.id and e.platform_id)]
    found = (
        [e for e in roster if student.id and e.platform_id == student.id]
        or [e for e in others if name in map(str.casefold, e.logins)]
        or [e for e in others if sorted(_words(e.name)) == sorted(_words(name)) != []]
        or [e for e in others if _squash(name) and _squash(name) in _run_together(e.name)]
    )
    return [entry for entry in found if student.id and entry.id == student.id] or found


def _words(name: str) -> list[str]:
    return re.findall(r"[^\s,_.]+", unicodedata.normalize("NFC", name).casefold())


def _squash(text: str) -> str:
    """Drop case, punctuation and Latin accents, as Canvas does: "Núñez, Ana" is nunezana."""
    letters = unicodedata.normalize("NFKD", text).casefold()
    return "".join(
        c for c in letters if unicodedata.category(c)[0] in "LNM" and not "\u0300" <= c <= "\u036f"
    )


def _run_together(name: str) -> set[str]:
    words = _words(name)
    return {_squash("".join(words[i:] + words[:i])) for i in range(len(words))}
