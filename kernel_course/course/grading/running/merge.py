"""Putting a student's answers together with the lecturer's tests."""

from collections import Counter
from dataclasses import replace
from itertools import takewhile

from kernel_course.course.grading.assignment import Assignment
from kernel_course.course.grading.notebooks import Cell


def merge(cells: list[Cell], assignment: Assignment) -> tuple[list[Cell], list[str]]:
    """Return the cells to run, in the student's order, and notes on what had to be put right.

    Tests and given cells are the handout's. Each appears once, a test where its last copy stood.
    """
    blank = {cell.grade_id: cell for cell in assignment.blank if cell.grade_id}
    copies, seen = Counter(cell.grade_id for cell in cells), Counter[str]()
    kinds = {(cell.grade_id, cell.kind) for cell in cells}
    merged, edited = [], set()
    for cell in cells:
        name = cell.grade_id
        seen[name] += 1
        if not name:
            merged.append(cell)
        elif name in assignment.editable:
            # A proof in a code cell is still to be read, and code in a text cell to be run,
            # unless it is a copy that was set aside in this way.
            kind = blank[name].kind
            merged.append(cell if (name, kind) in kinds else replace(cell, kind=kind))
        elif seen[name] == (copies[name] if name in assignment.tests else 1):
            merged.append(replace(blank[name]))
            if (cell.kind, cell.source.strip()) != (blank[name].kind, blank[name].source.strip()):
                edited.add(name)

    _restore_missing(merged, blank, assignment)
    _gather_written_answers(merged, assignment)
    faults = {
        "duplicated, and graded once": [name for name in blank if copies[name] > 1],
        "changed, and put back": [name for name in blank if name in edited],
        "missing, and put back": [name for name in blank if not copies[name]],
    }
    return merged, [f"{fault}: {', '.join(names)}" for fault, names in faults.items() if names]


def _restore_missing(cells: list[Cell], blank: dict[str, Cell], assignment: Assignment) -> None:
    names = list(blank)
    for position, name in enumerate(names):
        if any(cell.grade_id == name for cell in cells):
            continue
        before = [i for i, cell in enumerate(cells) if cell.grade_id in names[:position]]
        place = _after_its_prompt(cells, max(before, default=-1) + 1, name, assignment)
        if name in assignment.tests:  # the answer may be in a cell that the student added
            while place < len(cells) and not cells[place].grade_id:
                place += 1
        # A blank answer's stub would overwrite an answer given elsewhere, so it stays empty.
        source = "" if name in assignment.editable else blank[name].source
        cells.insert(place, replace(blank[name], source=source))


def _after_its_prompt(cells: list[Cell], place: int, name: str, assignment: Assignment) -> int:
    """Step over the unnamed cells that lead up to this one in the handout."""
    handout = assignment.blank
    above = reversed(handout[: [cell.grade_id for cell in handout].index(name)])
    for prompt in reversed(list(takewhile(_is_unnamed, above))):
        ahead = [cell.source.strip() for cell in takewhile(_is_unnamed, cells[place:])]
        if prompt.source.strip() and prompt.source.strip() in ahead:
            place += ahead.index(prompt.source.strip()) + 1
    return place


def _is_unnamed(cell: Cell) -> bool:
    return not cell.grade_id


def _gather_written_answers(cells: list[Cell], assignment: Assignment) -> None:
    """A written answer is its cell, with the student's own cells on either side of it."""
    handed_out = {cell.source.strip() for cell in assignment.blank} | {""}
    written = {question.name for question in assignment.questions if question.written}

    def is_new(cell: Cell) -> bool:
        return cell.source.strip() not in handed_out or bool(cell.pictures)

    for position, cell in enumerate(cells):
        if cell.grade_id in written:
            # A task has no cell for its answer, which may be anywhere in the notebook.
            places = [cell] if cell.grade_id in assignment.editable else cells
            cell.answers = cell.grade_id if any(map(is_new, places)) else ""
            for side in (cells[position + 1 :], reversed(cells[:position])):
                for neighbour in side:
                    if neighbour.grade_id or (neighbour.source.strip() and not is_new(neighbour)):
                        break
                    if is_new(neighbour) and not neighbour.answers:
                        neighbour.answers = cell.grade_id
