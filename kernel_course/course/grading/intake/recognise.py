"""Which of a student's cells is which of the assignment's."""

from dataclasses import replace

from kernel_course.course.grading.assignment import Assignment
from kernel_course.course.grading.notebooks import Cell


def recognise(cells: list[Cell], assignment: Assignment) -> list[Cell]:
    """Give each cell the assignment's name for it. Some editors drop the metadata, or the ids."""
    named = [cell for cell in assignment.blank if cell.grade_id]
    names = {cell.grade_id for cell in named}
    lost = [cell for cell in named if cell.grade_id not in {own.grade_id for own in cells}]
    by_id = {cell.id: cell.grade_id for cell in lost if cell.id}
    fixed = [cell for cell in lost if cell.grade_id not in assignment.editable]
    by_source = {cell.source.strip(): cell.grade_id for cell in fixed if cell.source.strip()}

    def name(cell: Cell) -> str:
        if cell.grade_id in names:
            return cell.grade_id
        return by_id.get(cell.id) or by_source.get(cell.source.strip(), "")

    return [replace(cell, grade_id=name(cell)) for cell in cells]
