"""Writing files safely: under a name that any system takes, and never by halves."""

import os
import re
from pathlib import Path

from kernel_course.course import CourseError


def write_whole(path: Path, content: bytes) -> None:
    """Write beside the file and then rename, so that a kill leaves the old file or the new one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    part = path.with_name(f".{os.getpid()}.part")
    part.write_bytes(content)
    try:
        part.replace(path)
    except PermissionError:
        part.unlink()
        raise CourseError(f"Cannot write {path}. Close it, and run the command again.") from None


def file_name(name: str) -> str:
    """Return a name that every file system takes, in whatever script it is written."""
    name = re.sub(r'[\x00-\x1f\x7f<>:"/\\|?*]', "_", name).strip(". ") or "_"
    if re.fullmatch(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?", name):  # devices, on Windows
        name = f"_{name}"
    return os.fsdecode(name.encode()[:120].decode(errors="ignore").encode())
