import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

from kernel_course.course.cli import main
from kernel_course.course.sources import book_files

ROOT = Path(__file__).resolve().parents[2]


def contents(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    return {path.relative_to(folder): path.read_bytes() for path in files}


def test_copy_restores_what_is_missing_and_overwrites_nothing(tmp_path, capsys):
    folder = tmp_path / "my course é"
    assert main(["copy", str(folder)]) == 0
    fresh = contents(folder)
    assert not (folder / "book/assignments").exists()
    assert fresh[Path("book/index.md")] == (ROOT / "book/index.md").read_bytes()

    (folder / "book/index.md").write_bytes(b"my notes")
    (folder / "_toc.yml").unlink()
    assert main(["copy", str(folder)]) == 0
    assert contents(folder) == fresh | {Path("book/index.md"): b"my notes"}
    assert "Kept your book/index.md" in capsys.readouterr().out


def test_copy_into_a_file_is_refused(tmp_path, capsys):
    (tmp_path / "notes").write_text("mine")
    assert main(["copy", str(tmp_path / "notes")]) == 1
    assert "is a file" in capsys.readouterr().err


@pytest.fixture
def checkout(tmp_path):
    """A copy of the project, with the litter that using it leaves."""
    root = tmp_path / "checkout"
    for name in ("kernel_course", "book"):
        shutil.copytree(ROOT / name, root / name)
    for path in ROOT.iterdir():
        if path.is_file():
            shutil.copy(path, root)
    (root / "book/.ipynb_checkpoints").mkdir(exist_ok=True)
    (root / "book/.ipynb_checkpoints/old.ipynb").write_text("{}")
    return root


def test_a_wheel_carries_the_whole_book_and_no_litter(checkout, tmp_path):
    wheel = next(WheelBuilder(str(checkout)).build(directory=str(tmp_path), versions=["standard"]))
    with zipfile.ZipFile(wheel) as archive:
        assert "kernel_course/course/site/static/explorer.js" in archive.namelist()
        assert "kernel_course/course/grading/pages/templates/feedback.html" in archive.namelist()
        assert not [name for name in archive.namelist() if "checkpoints" in name or ".nb" in name]
        archive.extractall(tmp_path / "installed")

    code = "import kernel_course.course.cli as cli; print(cli.__file__); "
    code += "cli.main(['copy', 'course', '--with-assignments'])"
    environment = {**os.environ, "PYTHONPATH": str(tmp_path / "installed")}
    output = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=environment)
    assert b"installed" in output.splitlines()[0]
    expected = {path: (ROOT / path).read_bytes() for path in book_files(ROOT)}
    assert contents(tmp_path / "course") == expected
