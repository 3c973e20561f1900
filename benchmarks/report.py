"""Print the tables of docs/performance.md."""

import argparse
import platform
import time
from importlib.metadata import version

from threadpoolctl import threadpool_limits

from benchmarks.contests import CONTESTS, GROWTH, fit_svm, nystrom, predict, svm_search
from benchmarks.measure import in_fresh_process, peak_megabytes, race
from benchmarks.problems import noisy


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("only", nargs="?", default="", help="run the rows whose name holds this")
    parser.add_argument("--seconds", type=float, default=4, help="the least time spent on a race")
    arguments = parser.parse_args()
    contests, growth = (
        [name for name in table if arguments.only.lower() in name.lower()]
        for table in (CONTESTS, GROWTH)
    )
    if not contests + growth:
        parser.error(f"No row's name holds {arguments.only!r}.")

    libraries = (f"{name} {version(name)}" for name in ("numpy", "numba", "scikit-learn"))
    print(f"{platform.machine()}, Python {platform.python_version()},", ", ".join(libraries))
    _header(
        "Work",
        "Ours",
        "Peer",
        "1 thread",
        "2 threads",
        "Our answer",
        "Peer's answer",
        "Our MB",
        "Peer's MB",
    )
    for name in contests:
        try:
            _row(name, *_contest(name, arguments.seconds))
        except ModuleNotFoundError as error:
            _row(name, f"skipped: {error.name} is not installed")
    _header("Work", "n", "Time", "MB", "Time at 10n", "MB at 10n")
    for name in growth:
        n = GROWTH[name][0]
        _row(
            name,
            f"{n:,}",
            *in_fresh_process(_growth, name, n),
            *in_fresh_process(_growth, name, 10 * n),
        )


def _contest(name: str, seconds: float) -> list[str]:
    (ours, theirs), answers = in_fresh_process(_race, name, 1, seconds)
    (ours_2, theirs_2), _ = in_fresh_process(_race, name, 2, seconds)
    memory = (in_fresh_process(_memory, name, side) for side in ("ours", "theirs"))
    return [
        *(_duration(t) for t in (ours, theirs)),
        *(
            f"{ratio:.2f}×" if ratio < 1 else f"{ratio:.1f}×"
            for ratio in (theirs / ours, theirs_2 / ours_2)
        ),
        *(f"{answer:.7g}" for answer in answers),
        *(f"{megabytes:,.0f}" for megabytes in memory),
    ]


def _race(name: str, threads: int, seconds: float) -> tuple[list[float], list[float]]:
    _warm_up(name, threads)
    contest = CONTESTS[name]()
    times, results = race([contest.ours, contest.theirs], seconds)
    return times, [contest.answer(result) for result in results]


def _memory(name: str, side: str) -> float:
    _warm_up(name, 1)
    return peak_megabytes(getattr(CONTESTS[name](), side))


def _growth(name: str, n: int) -> tuple[str, str]:
    _warm_up(name, 1)
    work, start = GROWTH[name][1](n).ours, time.perf_counter()
    megabytes = peak_megabytes(work)
    return _duration(time.perf_counter() - start), f"{megabytes:,.0f}"


def _warm_up(name: str, threads: int) -> None:
    """Set the threads, and load the compiled code and the libraries' buffers."""
    threadpool_limits(threads)
    if "intelex" in name:
        import daal4py

        daal4py.daalinit(threads)  # it has a pool of its own
    for contest in (predict(noisy(600), 9), fit_svm(noisy(600, d=30)), nystrom(noisy(600), 50)):
        contest.ours(), contest.theirs()
    svm_search(noisy(100)).ours()


def _duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{1000 * seconds:.3g} ms"


def _header(*cells: str) -> None:
    print()
    _row(*cells)
    print("|---" * len(cells) + "|")


def _row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)
