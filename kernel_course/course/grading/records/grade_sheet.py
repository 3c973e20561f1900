"""``grades.csv``: each student's points, total and status."""

from kernel_course.course.grading.assignment import Question
from kernel_course.course.grading.records.class_list import Row
from kernel_course.course.grading.spreadsheets import Value, as_csv


def grade_sheet(rows: list[Row], questions: list[Question]) -> bytes:
    has_ids, most = any(row.student.id for row in rows), sum(q.points for q in questions)
    who = ["student", "id"] if has_ids else ["student"]
    table: list[list[Value]] = [[*who, *(q.name for q in questions), "total", "max", "status"]]
    for row in rows:
        who = [row.student.name, row.student.id] if has_ids else [row.student.name]
        scores = [row.score(question) for question in questions]
        table.append([*who, *scores, row.total(questions), most, row.status(questions)])
    return as_csv(table)
