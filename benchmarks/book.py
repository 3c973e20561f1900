"""Time a cold build, a rebuild after one edit, and the live sliders."""

import argparse
import contextlib
import io
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Any
from unittest.mock import patch

import nbformat
from joblib import Parallel, delayed

from kernel_course.course import ONE_THREAD
from kernel_course.course.sources import copy_book, course_root

# One of the slowest chapters, and one that many others refer to.
EDITED = ["applications/18_objects_in_images", "methods/09_support_vector_classification"]


def time_builds(root: Path) -> None:
    def build(label: str) -> None:
        start, program = time.perf_counter(), Path(sys.executable).with_name("kernel-course")
        subprocess.run([program, "build", root], stdout=sys.stderr, check=True)
        print(f"{label}: {time.perf_counter() - start:.0f} s", flush=True)

    copy_book(root)
    build("Cold build")
    for name in EDITED:
        # The chapter runs again, and all its sections and theorems are renumbered.
        path = root / f"book/{name}.ipynb"
        notebook = nbformat.read(path, as_version=4)
        first = f"## More\n\n```{{prf:theorem}}\n:label: more-{path.stem}\nTrue.\n```"
        notebook.cells[1:1] = [nbformat.v4.new_markdown_cell(first), nbformat.v4.new_code_cell("1")]
        nbformat.write(notebook, path)
        build(f"Rebuild after new code, a section and a theorem in {path.stem}")
    notebook.cells[1].source += "\n\nNew words."
    nbformat.write(notebook, path)
    build(f"Rebuild after new words in {path.stem}")


def time_sliders(path: Path) -> list[float]:
    """Run a chapter. For each explorer, return the median time from a move to its new picture."""
    import matplotlib

    matplotlib.use("agg")
    medians = []

    def move_sliders(widget: Any) -> None:
        times = []
        for slider in (child for child in widget.children if hasattr(child, "options")):
            for _ in range(3):
                start = time.perf_counter()
                slider.index = (slider.index + len(slider.options) // 3 + 1) % len(slider.options)
                times.append(time.perf_counter() - start)
        medians.append(median(times))

    names = {"__name__": "__main__", "display": print}
    quiet = contextlib.redirect_stdout(io.StringIO())
    with patch("kernel_course.display.explorer.display", move_sliders), quiet:
        cells = [c.source for c in nbformat.read(path, as_version=4).cells if c.cell_type == "code"]
        while cells and "explore(" not in cells[-1]:
            cells.pop()
        for source in cells:
            exec(source, names)
    return medians


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.book", description=__doc__)
    parser.add_argument("what", choices=["builds", "sliders"])
    if parser.parse_args().what == "builds":
        with tempfile.TemporaryDirectory() as folder:
            return time_builds(Path(folder))

    os.environ.update(ONE_THREAD, TQDM_DISABLE="1")
    chapters = sorted(course_root().glob("book/*/[0-9]*.ipynb"), key=lambda path: path.name)
    results = Parallel(n_jobs=2)(delayed(time_sliders)(path) for path in chapters)
    for path, times in zip(chapters, results, strict=True):
        print(path.stem, *(f"{1000 * seconds:.0f}" for seconds in times))
    times = [1000 * seconds for chapter in results for seconds in chapter]
    print(f"Median of {len(times)} explorers: {median(times):.0f} ms")
    print(f"Over 200 ms: {sum(t > 200 for t in times)}; the slowest takes {max(times):.0f} ms")


if __name__ == "__main__":
    main()
