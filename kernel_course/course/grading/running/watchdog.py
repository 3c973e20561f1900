"""The limits on a kernel's time and memory, enforced from outside it."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import psutil

MARK = "KERNEL_COURSE_SUBMISSION"  # in the environment of all that a submission starts


@dataclass(frozen=True)
class Limits:
    seconds: float  # for one cell
    megabytes: float  # for the kernel and all that it starts


class Watchdog(threading.Thread):
    """Kills a kernel that passes a limit. An interrupt could be caught or ignored."""

    def __init__(self, pid: int, mark: str, limits: Limits, stop: threading.Event) -> None:
        super().__init__(daemon=True)
        self.kernel, self.mark, self.limits, self.stop = psutil.Process(pid), mark, limits, stop
        self.deadline = float("inf")
        self.reason = ""
        self.finished = threading.Event()

    def start_cell(self) -> None:
        self.deadline = time.monotonic() + self.limits.seconds

    def run(self) -> None:
        while not self.reason and not self.finished.wait(0.1):
            if self.stop.is_set():
                self.reason = "was stopped"
            elif time.monotonic() > self.deadline:
                self.reason = f"ran for over {self.limits.seconds:g} s"
            elif self._uses_too_much():
                self.reason = f"used over {self.limits.megabytes:g} MB of memory"
        self._kill_all()

    def finish(self) -> None:
        self.finished.set()
        self.join()

    def _family(self) -> list[psutil.Process]:
        try:
            return [self.kernel, *self.kernel.children(recursive=True)]
        except psutil.Error:
            return []

    def _uses_too_much(self) -> bool:
        if self._megabytes(lambda process: process.memory_info().rss) <= self.limits.megabytes:
            return False
        if sys.platform == "linux":  # forked workers share pages; counting them once is slower
            shares = self._megabytes(lambda process: process.memory_full_info().pss)
            return shares > self.limits.megabytes
        return True

    def _megabytes(self, size: Callable[[psutil.Process], int]) -> float:
        total = 0
        for process in self._family():
            with suppress(psutil.Error):
                total += size(process)
        return total / 10**6

    def _kill_all(self) -> None:
        family = self._family()
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(self.kernel.pid, signal.SIGKILL)
        for process in psutil.process_iter():  # an orphan has left the family, but has the mark
            with suppress(psutil.Error, OSError):
                if process in family or process.environ().get(MARK) == self.mark:
                    process.kill()
