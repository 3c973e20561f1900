"""Tables that people open in a spreadsheet, written and read so that text stays text."""

import csv
import io
import re
import warnings
from collections.abc import Iterable
from pathlib import Path

from kernel_course.course import CourseError

Value = str | float | None
# What a spreadsheet would run, or turn into a number, a date or a truth value: =1+1, 001, 3-4, 1e5.
MISREAD = re.compile(
    r"(?is)\s*[-+=@＝＋－＠].*|(?![1-9]\d{0,10}$)[\d.,(][-+\d.,:/%e ()]*|true|false"
    r"|(\d+[- ]?)?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[- ]?\d+"
)
SUMMARY = re.compile(r"(?i)((grand )?totals?|average):?")  # a row that the lecturer added


def guard(text: str) -> str:
    return f"'{text}" if MISREAD.fullmatch(text) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and MISREAD.fullmatch(text[1:]) else text


def as_csv(rows: Iterable[Iterable[Value]]) -> bytes:
    """UTF-8 with a byte-order mark, without which Excel garbles names.

    All text is quoted, so that it stays in one cell whatever separator the spreadsheet expects.
    """
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    for row in rows:
        writer.writerow([guard(v) if isinstance(v, str) else _number(v) for v in row])
    return text.getvalue().encode("utf-8-sig")


def _number(value: float | None) -> Value:
    return "" if value is None else int(value) if value == int(value) else round(value, 6)


def read_rows(path: Path) -> list[dict[str, str]]:
    """Return each row of a table as text, under the names of its columns."""
    from kernel_course.data import read_table  # slow to import, and handing out needs no table

    try:
        with warnings.catch_warnings(record=True, action="always") as caught:
            table = read_table(path, text=True, skip=[])
    except ValueError as error:
        raise CourseError(
            f"{path} cannot be read. {_cause(error)} Save it as one plain table, in CSV UTF-8."
        ) from None
    for warning in caught:
        print(f"{path.name}: {_cause(warning.message)} CSV UTF-8 is safer.")
    rows = table.fillna("").to_dict("records")
    rows = [
        row for row in rows if not SUMMARY.fullmatch(next(filter(None, row.values()), ""))
    ] or rows
    return [{unguard(str(name)): unguard(text) for name, text in row.items()} for row in rows]


def _cause(error: object) -> str:
    """Drop the advice on read_table's arguments, which a command line cannot follow."""
    sentences = re.split(r"(?<=\.) ", str(error))
    return " ".join(sentence for sentence in sentences if not re.search(r"[a-z]=", sentence))
