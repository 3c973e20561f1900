"""``kernel-course grade``: run what is new, keep the rest, and write the reports."""

import hashlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from pathlib import Path

from joblib import cpu_count

from kernel_course.course import CourseError
from kernel_course.course.grading.assignment import Assignment
from kernel_course.course.grading.files import write_whole
from kernel_course.course.grading.intake import submissions as intake
from kernel_course.course.grading.intake.roster import read_roster
from kernel_course.course.grading.notebooks import Cell, Unusable
from kernel_course.course.grading.pages.writer import write_pages
from kernel_course.course.grading.records.class_list import class_rows, grade_sheet
from kernel_course.course.grading.records.gradebook import Gradebook, Result
from kernel_course.course.grading.records.marks import Marks
from kernel_course.course.grading.running.autograde import autograde
from kernel_course.course.grading.running.runner import Runner
from kernel_course.course.grading.running.watchdog import Limits


def grade(
    assignment: Assignment,
    submissions: Path,
    out: Path,
    limits: Limits,
    roster: Path | None = None,
    files: Sequence[Path] = (),
    jobs: int | None = None,
) -> None:
    if out.is_relative_to(submissions):
        raise CourseError("--out must lie outside the submissions, which are never changed.")
    book, runner = Gradebook(out, assignment.name), Runner(limits, files)
    entries = read_roster(roster) if roster else None
    marks = Marks(out / "marks.csv", assignment.questions)  # a mistake there is reported at once
    graded_with = _digest_with_files(assignment, files)

    with intake.open_submissions(submissions, assignment.name) as found:
        book.save(entries)
        waiting, present = [], {submission.student.key for submission in found}
        for submission in found:
            file, result = _describe(submission, assignment, str(submissions))
            _follow_renaming(result, book, present)
            old = book.results.get(result.student.key)
            if old and old.digest:
                result.former_keys = old.former_keys
                result.replaces = old.replaces or old.digest != result.digest
            standing = _standing_result(old, result, graded_with, limits)
            if file and not standing:
                waiting.append((file, replace(result, graded_with=graded_with, limits=limits)))
            elif (kept := standing or result) != old:
                book.store(kept)
        print(f"Students: {len(found)} found, {len(waiting)} to run.", flush=True)
        if waiting:
            _check_model_solution(assignment, runner)
            _run_all(waiting, assignment, runner, book, jobs or cpu_count())
    marks = Marks(marks.path, assignment.questions)  # it may have been saved during a long run
    _write_reports(book, marks, assignment, graded_with)


def _describe(
    submission: intake.Submission, assignment: Assignment, batch: str
) -> tuple[intake.File | None, Result]:
    file, cells, note = intake.choose(submission, assignment)
    result = Result(submission.student, batch, notes=list(submission.notes))
    if note:
        result.notes.append(note)
    if file:
        result.time, result.digest = file.time, _digest_of_cells(cells)
    return file, result


def _follow_renaming(result: Result, book: Gradebook, present: set[str]) -> None:
    """When "week03 (2).ipynb" has become "ana.ipynb", give Ana its result and its marks."""
    if result.digest and result.student.key not in book.results:
        same = (result.batch, result.digest, result.time)
        for key, old in book.results.items():
            if key not in present and (old.batch, old.digest, old.time) == same:
                book.store(
                    replace(old, student=result.student, former_keys=[key, *old.former_keys])
                )
                book.forget(key)
                return


def _standing_result(
    old: Result | None, new: Result, graded_with: str, limits: Limits
) -> Result | None:
    """Return the stored result, with its notes brought up to date, if it still holds."""
    if not (old and old.digest):
        return None
    elsewhere = old.batch != new.batch and old.digest != new.digest
    if not new.digest or (elsewhere and old.time > new.time):
        why = "an earlier one was passed over" if new.digest else "; ".join(new.notes)
        note = f"graded from {Path(old.batch).name} ({why})"
        return replace(old, notes=list(dict.fromkeys([*old.notes, note])))
    more_room = limits.seconds > old.limits.seconds or limits.megabytes > old.limits.megabytes
    unchanged = (old.digest, old.graded_with) == (new.digest, graded_with)
    if unchanged and not (more_room and old.work.hit_a_limit):
        return replace(old, notes=new.notes, batch=new.batch, time=new.time)
    return None


def _check_model_solution(assignment: Assignment, runner: Runner) -> None:
    """A missing file or package would otherwise give the whole class 0."""
    work = autograde(assignment.recognise(assignment.model), assignment, runner)
    if any(work.scores[name] < test.points for name, test in assignment.tests.items()):
        errors = [f"{cell.grade_id or 'a cell'}: {cell.error}" for cell in work.cells if cell.error]
        raise CourseError(
            f"The model solution of {assignment.name} loses points here, so nobody was graded.\n"
            + "\n".join(errors[:1])
            + "\nName any file that it reads with --file. --timeout and --memory raise the limits."
        )


def _run_all(
    waiting: list[tuple[intake.File, Result]],
    assignment: Assignment,
    runner: Runner,
    book: Gradebook,
    jobs: int,
) -> None:
    def run(file: intake.File, result: Result) -> Result:
        try:
            cells = intake.cells_of(file, assignment)  # again: a whole class would fill the memory
        except Unusable:
            raise CourseError(
                f"{'/'.join(file.parts)} changed during grading. Run the same command to go on."
            ) from None
        return replace(result, work=autograde(cells, assignment, runner))

    most = sum(test.points for test in assignment.tests.values())
    # Each kernel is a process of its own, so threads are enough to keep every core busy.
    with ThreadPoolExecutor(jobs) as pool:
        try:
            futures = [pool.submit(run, *pair) for pair in waiting]
            for count, future in enumerate(as_completed(futures), start=1):
                result = future.result()
                book.store(result)
                name = "".join(filter(str.isprintable, result.student.name))
                score = f"{sum(result.work.scores.values()):g} of {most:g}" if most else "read"
                print(f"[{count}/{len(waiting)}] {name}: {score}", flush=True)
        except BaseException:  # Ctrl-C too
            runner.stop.set()
            pool.shutdown(cancel_futures=True)
            raise


def _write_reports(book: Gradebook, marks: Marks, assignment: Assignment, graded_with: str) -> None:
    questions = assignment.questions
    rows = class_rows(list(book.results.values()), book.roster, graded_with)
    if (unlisted := marks.enter(rows)) or marks.renamed:
        if marks.lines:
            book.keep_copy(marks.path)
        write_whole(marks.path, marks.extended(unlisted))
    edited = book.write_grades(grade_sheet(rows, questions))
    write_pages(book.out, assignment, rows)

    print(f"Wrote {len(rows)} rows to {book.out / 'grades.csv'}, and a page each to feedback/.")
    if flagged := sum(bool(row.notes or row.private) for row in rows):
        print(f"Rows with a note in the column 'status': {flagged}.")
    if waiting := sum(row.score(question) is None for row in rows for question in questions):
        print(
            f"Written answers to mark: {waiting}. Read written.html, fill in marks.csv, "
            "and run this command again."
        )
    if edited:
        print(f"You had edited grades.csv; that copy is now {edited}. Marks go in marks.csv.")
    if marks.unknown_columns:
        print(f"These columns of marks.csv are not counted: {', '.join(marks.unknown_columns)}.")
    for other in sorted(set(book.out.glob("marks*.*")) - {marks.path}):
        print(f"{other.name} was not read. Only marks.csv counts.")


def _digest_of_cells(cells: list[Cell]) -> str:
    return hashlib.sha256(ascii([list(vars(cell).values()) for cell in cells]).encode()).hexdigest()


def _digest_with_files(assignment: Assignment, files: Sequence[Path]) -> str:
    digest = hashlib.sha256(assignment.digest.encode())
    for file in sorted(files):
        for path in sorted(file.rglob("*")) if file.is_dir() else [file]:
            if not path.is_dir():
                digest.update(ascii(path.name).encode() + path.read_bytes())
    return digest.hexdigest()
