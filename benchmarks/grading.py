"""Grade a simulated class, check every row, and race plain ``nbgrader autograde``."""

import argparse
import copy
import csv
import os
import subprocess
import sys
import tempfile
import time
import tomllib
from collections.abc import Callable
from pathlib import Path

import nbformat
import numpy as np
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell
from nbgrader.api import Gradebook

from kernel_course.course.sources import find_assignment

WRONG = Path(__file__).resolve().parents[1] / "tests/assignments/wrong"
DEAF = "import time\nwhile True:\n    try: time.sleep(1)\n    except BaseException: pass"
FATAL = {  # an answer cell, and what the status must say of it
    "while True: pass": "ran for over",
    DEAF: "ran for over",
    "import os; os._exit(0)": "ended the kernel",
    "heap = []\nwhile True: heap.append(b'x' * 10**7)": "MB of memory",
}
Scores = dict[str, float]


class Class:
    """Simulated students. Each answer is the model's (70%), a known slip (20%) or blank."""

    def __init__(self, name: str, handout: Path) -> None:
        self.name, self.rng = name, np.random.default_rng(0)
        self.handout = nbformat.read(handout, as_version=4)
        self.model = _named(nbformat.read(find_assignment(name), as_version=4))
        self.wrong = tomllib.loads((WRONG / f"{name}.toml").read_text(encoding="utf-8"))

    def sound(self) -> tuple[NotebookNode, Scores]:
        notebook, scores = copy.deepcopy(self.handout), dict.fromkeys(self.wrong, 0.0)
        for question, slips in self.wrong.items():
            luck, source = self.rng.random(), self.model[f"{question}_answer"].source
            if luck < 0.7:
                scores[question] = self.model[question].metadata.nbgrader.points
            elif luck < 0.9:
                slip = slips[self.rng.integers(len(slips))]
                pairs = slip.get("replace", [])
                for old, new in zip(pairs[::2], pairs[1::2], strict=True):
                    source = source.replace(old, new)
                source += "\n" + slip.get("code", "")
            if luck < 0.9:
                _named(notebook)[f"{question}_answer"].source = source
        return notebook, scores

    def broken(self, kind: int) -> tuple[bytes, Scores, str]:
        """Return a file, its right scores, and what its status must say."""
        (notebook, scores), question = self.sound(), list(self.wrong)[1]
        cells, kind = _named(notebook), kind % 11
        if kind < 4:
            cells[f"{question}_answer"].source, status = list(FATAL.items())[kind]
            scores[question] = 0
        elif kind == 4:
            notebook.cells.append(new_code_cell("print('x' * 20_000_000)"))
            status = "output cut"
        elif kind == 5:
            notebook.cells.append(new_code_cell(metadata=cells[question].metadata))
            status = "duplicated"
        elif kind == 6:
            notebook.cells.remove(cells[question])
            status = "missing"
        elif kind == 7:
            cells[question].source, status = "pass", "changed"
        else:
            notebook.metadata.kernel_course["handout"] = "week00"
            files = [(b"", "empty"), (b"%PDF-1.7", "PDF"), (_bytes(notebook), "week00")]
            return files[kind - 8][0], dict.fromkeys(scores, 0.0), files[kind - 8][1]
        return _bytes(notebook), scores, status


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.grading", description=__doc__)
    parser.add_argument("name", nargs="?", default="week05")
    parser.add_argument("--students", type=int, default=150)
    arguments = parser.parse_args()
    # nbgrader looks for its own helper programs on the PATH.
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    with tempfile.TemporaryDirectory() as folder:
        _race(Path(folder), arguments.name, arguments.students)


def _race(folder: Path, name: str, students: int) -> None:
    ours, nbgrader = _command("kernel-course", folder), _command("nbgrader", folder)
    ours("assign", name, "--out", "handout")
    simulated, expected = Class(name, folder / f"handout/{name}.ipynb"), {}
    _write(folder / f"source/{name}/{name}.ipynb", find_assignment(name).read_bytes())
    nbgrader("generate_assignment", name, "--CourseDirectory.course_id=course")

    sound = [f"student{number:03}" for number in range(students - students // 10)]
    for student in sound:
        notebook, scores = simulated.sound()
        _write(folder / f"submitted/{student}/{name}/{name}.ipynb", _bytes(notebook))
        expected[student] = scores, "graded"
    our_time = ours("grade", name, "submitted", "--out", "ours")
    print(f"{len(sound)} sound submissions of {name}: {our_time:.0f} s", flush=True)

    for number in range(students // 10):
        content, scores, status = simulated.broken(number)
        _write(folder / f"broken/broken{number:03}/{name}.ipynb", content)
        expected[f"broken{number:03}"] = scores, status
    more = ours("grade", name, "broken", "--out", "ours")
    with (folder / "ours/grades.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = {row["student"]: row for row in csv.DictReader(file)}
    found = {student: {q: float(row[q]) for q in simulated.wrong} for student, row in rows.items()}
    right = sum(
        found[student] == scores and status in rows[student]["status"]
        for student, (scores, status) in expected.items()
    )
    print(f"With the broken ones: {our_time + more:.0f} s, {right} of {len(rows)} rows right")

    their_time = nbgrader("autograde", name, "--CourseDirectory.course_id=course")
    with Gradebook(f"sqlite:///{folder / 'gradebook.db'}", "course") as book:
        same = sum(
            found[s] == {q: book.find_grade(q, name, name, s).score for q in simulated.wrong}
            for s in sound
        )
    print(f"nbgrader on the sound ones: {their_time:.0f} s, the same scores for {same}")
    print(f"Speed-up: {their_time / our_time:.2f}×")
    sys.exit(right < students or same < len(sound))


def _command(program: str, folder: Path) -> Callable[..., float]:
    def run(*arguments: str) -> float:
        start, command = time.perf_counter(), [program, *arguments]
        result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        if result.returncode:
            sys.exit(result.stderr[-3000:])
        return time.perf_counter() - start

    return run


def _named(notebook: NotebookNode) -> dict[str, NotebookNode]:
    return {c.metadata.nbgrader.grade_id: c for c in notebook.cells if "nbgrader" in c.metadata}


def _bytes(notebook: NotebookNode) -> bytes:
    return nbformat.writes(notebook).encode()


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


if __name__ == "__main__":
    main()
