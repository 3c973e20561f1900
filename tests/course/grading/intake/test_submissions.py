"""Whatever is handed in gets the right row."""

import copy
import json
import os
import shutil
import subprocess
import sys
import zipfile

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from kernel_course.course.cli import main
from kernel_course.course.grading.intake import submissions

WRONG = "def double(x):\n    return 4"


def test_duplicates_are_graded_once_from_top_to_bottom(quick):
    mended, spoilt = quick.notebook(double_answer=WRONG), quick.notebook()
    at = quick.position(mended, "double_answer")
    mended.cells[at + 2 : at + 2] = quick.notebook().cells[at : at + 2]
    spoilt.cells.insert(at + 1, quick.notebook(double_answer=WRONG).cells[at])
    for name, notebook in [("mended", mended), ("spoilt", spoilt)]:
        quick.hand_in(f"{name}.ipynb", json.dumps(notebook).encode())
    rows = quick.grade()
    assert (rows["mended"]["total"], rows["spoilt"]["total"]) == ("8", "5")
    assert "duplicated, and graded once: double_answer, double" in rows["mended"]["status"]


@pytest.mark.parametrize(("answer", "total"), [(WRONG, "5"), ("double = lambda x: TWO * x", "8")])
def test_the_lecturers_tests_run_whatever_became_of_the_students_copy(quick, answer, total):
    for name in ("deleted", "edited", "text", "stripped", "skipped", "bare"):
        notebook = quick.notebook(double_answer=answer)
        at = quick.position(notebook, "double")
        test = notebook.cells[at]
        if name == "deleted":
            del notebook.cells[at], notebook.cells[quick.position(notebook, "given")]
        elif name == "edited":
            test.source, test.metadata.nbgrader.points = "pass", 50
        elif name == "text":
            notebook.cells[at] = new_markdown_cell(test.source, metadata=test.metadata)
        elif name == "skipped":
            test.metadata.tags = ["skip-execution", "raises-exception"]
        else:
            for number, cell in enumerate(notebook.cells):
                cell.metadata, cell.id = {}, cell.id if name == "stripped" else f"new-{number}"
        quick.hand_in(f"{name}.ipynb", notebook)
    rows = quick.grade()
    assert {row["total"] for row in rows.values()} == {total}
    assert "missing, and put back: given, double" in rows["deleted"]["status"]
    assert "changed, and put back: double" in rows["edited"]["status"]
    assert rows["stripped"]["status"] == "graded"


def test_nobody_is_silently_missing(quick, monkeypatch):
    other, future = quick.notebook(), quick.notebook()
    other.metadata.kernel_course["handout"], future.metadata.kernel_course["format"] = "week02", 2
    text = nbformat.writes(quick.notebook())
    files = {
        "empty.ipynb": (b"", "is empty"),
        "printed.pdf": (b"%PDF-1.7", "is a PDF"),
        "renamed.ipynb": (b"%PDF-1.7", "is a PDF"),
        "script.py": (b"x = 1", "is not a notebook"),
        "cut.ipynb": (text[:300].encode(), "is a damaged notebook"),
        "list.ipynb": (b"[1]", "is not a notebook"),
        "odd.ipynb": (b'{"cells": [3, {"source": 4, "metadata": []}]}', "none of the questions"),
        "other.ipynb": (other, "is the notebook of week02"),
        "future.ipynb": (future, "newer"),
        "own.ipynb": (new_notebook(cells=[new_code_cell("1")]), "none of the questions"),
        "huge.ipynb": (text.encode() + b" " * 10**5, "is over"),
    }
    for name, (content, _) in files.items():
        quick.hand_in(name, content)
    for name, encoding in [
        ("bom.ipynb", "utf-8-sig"),
        ("wide.ipynb", "utf-16"),
        ("mail.ipynb.txt", "utf-8"),
    ]:
        quick.hand_in(name, text.encode(encoding))
    quick.hand_in("quiz (2).ipynb")
    quick.hand_in(".DS_Store", b"")
    (quick.inbox / "nothing").mkdir()
    monkeypatch.setattr(submissions, "MAX_BYTES", 10**5)

    rows = quick.grade()
    for name, (_, reason) in files.items():
        row = rows.pop(name.partition(".")[0])
        assert row["total"] == "0" and row["status"].startswith("not graded")
        assert reason in row["status"]
    assert "the folder is empty" in rows.pop("nothing")["status"]
    assert "does not say whose" in rows["quiz (2)"]["status"]
    assert [row["total"] for row in rows.values()] == ["8"] * 4


@pytest.mark.parametrize("packed", ["folder", "zip", "zip of the folder"])
@pytest.mark.parametrize(
    ("files", "students"),
    [
        (
            ["ana.ipynb", "quiz_bo.ipynb", "J. Cy - quiz.ipynb"],
            [("ana", None), ("bo", None), ("J. Cy", None)],
        ),
        (
            ["ana/quiz.ipynb", "bo/quiz/quiz.ipynb", "bo/.ipynb_checkpoints/quiz.ipynb"],
            [("ana", None), ("bo", None)],
        ),
        (["ana/quiz.ipynb"], [("ana", None)]),
        (["Ana Li_7_assignsubmission_file_/quiz.ipynb"], [("Ana Li", "7")]),
        (
            ["Ana Li_7_assignsubmission_file/q.ipynb", "Ana Li_8_assignsubmission_file_quiz.ipynb"],
            [("Ana Li", "7"), ("Ana Li", "8")],
        ),
        (
            ["liana_41_9001_quiz-1.ipynb", "wubo_LATE_42_9002_quiz.ipynb"],
            [("liana", "41"), ("wubo", "42")],
        ),
    ],
)
def test_exports(quick, packed, files, students):
    for name in files:
        quick.hand_in(name)
    before = {path: path.read_bytes() for path in quick.inbox.rglob("*.ipynb")}
    where = {"zip": (quick.inbox,), "zip of the folder": (quick.folder, quick.inbox.name)}
    archive = packed in where and shutil.make_archive(quick.folder / "all", "zip", *where[packed])
    quick.grade(inbox=archive)
    rows = quick.sheet("grades.csv")
    assert [(row["student"], row.get("id")) for row in rows] == students
    assert all(row["total"] == "8" and "submissions" not in row["status"] for row in rows)
    assert len(list(quick.out.glob("feedback/*"))) == len(students)
    assert before == {path: path.read_bytes() for path in quick.inbox.rglob("*") if path.is_file()}


def test_of_two_submissions_the_later_is_graded(quick):
    quick.hand_in("ana/quiz (2).ipynb", time=1.6e9, double_answer=WRONG)
    quick.hand_in("ana/quiz.ipynb")
    quick.hand_in("bo.ipynb", time=1.7e9 + 1, double_answer=WRONG)  # stamped by one export
    quick.hand_in("bo (2).ipynb")
    quick.hand_in("cy/quiz.ipynb")
    quick.hand_in("cy/quiz.pdf", b"%PDF", time=1.8e9)
    rows = quick.grade()
    assert [row["total"] for row in rows.values()] == ["8"] * 3
    assert "2 submissions: graded the latest, bo (2).ipynb" in rows["bo"]["status"]


def test_a_zip_writes_nothing_and_has_a_limit(quick, monkeypatch, capsys):
    path = quick.folder / "all.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in ("../ana.ipynb", "/bo/../quiz.ipynb", "__MACOSX/._ana.ipynb", "Zo??.ipynb"):
            archive.writestr(name, nbformat.writes(quick.notebook()))
    path.write_bytes(path.read_bytes().replace(b"Zo??", "Zoë".encode()))  # UTF-8, and not flagged
    assert list(quick.grade(inbox=path)) == ["ana", "bo", "Zoë"]
    assert sorted(p.name for p in quick.folder.iterdir()) == ["all.zip", "graded", "quiz.ipynb"]
    assert not (quick.folder.parent / "ana.ipynb").exists()

    monkeypatch.setattr(submissions, "MAX_UNPACKED", 1000)
    assert main(quick.arguments(inbox=path)) == 1
    path.write_bytes(path.read_bytes()[:200])
    assert main(quick.arguments(inbox=path)) == 1
    assert "would unpack" in (error := capsys.readouterr().err) and "cut short" in error


def test_names_stay_as_they_are_and_stay_text_under_an_ascii_locale(course):
    names = ["王小明", "محمد", "Ольга", 'Doe, "Jo"', "42"]
    guarded = ["=1+1", "@handle", "-x", "001", "1e5", "3-4", "1234567890123456"]
    for name in names + guarded:
        course.hand_in(f"{name}/quiz.ipynb", None if name == names[0] else b"")
    code = "from kernel_course.course.cli import main; raise SystemExit(main())"
    locale = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    subprocess.run(
        [sys.executable, "-c", code, *course.arguments()], env=os.environ | locale, check=True
    )
    assert (course.out / "grades.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    rows = {row["student"]: row for row in course.sheet("grades.csv")}
    assert set(rows) == {*names, *(f"'{name}" for name in guarded)}
    assert rows["王小明"]["total"] == "8" and "王小明" in course.page("王小明")


def test_a_written_answer_takes_in_added_cells_and_photographs(quick):
    notebook = quick.notebook()
    photograph = {"proof.png": {"image/png": "iVBORw0KGgo="}}
    notebook.cells.append(
        new_markdown_cell("BELOW ![](attachment:proof.png)", attachments=photograph)
    )
    notebook.cells.insert(-2, new_markdown_cell("ABOVE"))
    notebook.cells.insert(0, new_markdown_cell("ELSEWHERE"))
    quick.hand_in("ana.ipynb", copy.deepcopy(notebook))
    quick.hand_in("bo.ipynb")
    rows, page = quick.grade(), (quick.out / "written.html").read_text(encoding="utf-8")
    assert (rows["ana"]["why"], rows["ana"]["status"]) == ("", "graded; to mark: why")
    assert (rows["bo"]["why"], rows["bo"]["status"]) == ("0", "graded")
    for part in ("MODEL PROOF", "ABOVE", "BELOW", "data:image/png;base64,iVBORw0KGgo="):
        assert part in page
    assert "ELSEWHERE" not in page and "YOUR ANSWER HERE" not in page


@pytest.mark.parametrize(
    ("files", "students"),
    [
        (["Copy of quiz.ipynb", "Copy of quiz (1).ipynb"], ["Copy of quiz", "Copy of quiz (1)"]),
        (["Untitled.ipynb", "Untitled (1).ipynb"], ["Untitled", "Untitled (1)"]),
        (["ana.ipynb", "Copy of ana_quiz.ipynb"], ["ana"]),
        (["liana_41_9001_quiz.ipynb", "wubo_LATE_42_text.html"], ["liana", "wubo"]),
        (["all/a.ipynb", "all/b.ipynb", "all/c.ipynb", "list.csv"], ["a", "b", "c", "list"]),
        (["ana/final.ipynb", "ana/draft.ipynb", "bo.pdf"], ["ana", "bo"]),
        (
            [f"{n % 2}/{who}_{n}_assignsubmission_file/quiz.ipynb" for n, who in enumerate("ABC")],
            ["A", "B", "C"],
        ),
    ],
)
def test_careless_names_and_folders_merge_nobody(quick, files, students):
    for name in files:
        quick.hand_in(name, None if name.endswith(".ipynb") else b"text")
    assert list(quick.grade()) == students


def test_an_untouched_handout_does_not_displace_the_work_beside_it(quick):
    quick.hand_in("ana/ana_quiz.ipynb")
    quick.hand_in("ana/quiz.ipynb", quick.assignment.handout)
    quick.hand_in("bo/quiz.ipynb", quick.assignment.handout)
    rows = quick.grade()
    assert [row["total"] for row in rows.values()] == ["8", "0"]
    assert "quiz.ipynb is the handout, unchanged" in rows["ana"]["status"]
    assert rows["bo"]["status"] == "graded"


def test_an_old_attempt_kept_as_text_is_not_run(quick):
    kept, only = quick.notebook(), quick.notebook()
    at = quick.position(kept, "double_answer")
    kept.cells.insert(at + 1, new_markdown_cell(WRONG, metadata=kept.cells[at].metadata))
    only.cells[at] = new_markdown_cell(only.cells[at].source, metadata=only.cells[at].metadata)
    quick.hand_in("kept.ipynb", kept)
    quick.hand_in("only.ipynb", only)
    assert [row["total"] for row in quick.grade().values()] == ["8", "8"]


def test_a_written_answer_in_place_of_its_cell_is_still_marked(quick):
    notebook = quick.notebook()
    notebook.cells[-1] = new_markdown_cell("MY PROOF")
    quick.hand_in("ana.ipynb", notebook)
    assert quick.grade()["ana"]["status"].endswith("to mark: why")
    assert "MY PROOF" in (quick.out / "written.html").read_text(encoding="utf-8")


def test_a_task_is_marked_wherever_it_was_done(quick):
    source = nbformat.read(quick.source, as_version=4)
    task = {"grade_id": "style", "points": 0.5, "task": True, "locked": True, "schema_version": 3}
    flags = {"nbgrader": task | {"grade": False, "solution": False}}
    source.cells.insert(3, new_markdown_cell("Write clearly.", metadata=flags))
    quick.set(source)
    quick.hand_in("ana.ipynb")
    quick.hand_in("bo.ipynb", quick.assignment.handout)
    assert [row["style"] for row in quick.grade().values()] == ["", "0"]
