"""An interval for a score of held-out predictions, by resampling them (chapter 16)."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from kernel_course._checks import check_count, check_fraction, warn
from kernel_course._types import ArrayLike, NDArray, Rows, Seed

Score = Callable[[NDArray[Any], NDArray[Any]], float]

BATCH_ENTRIES = 10**6  # resamples are drawn in batches, so that memory does not grow with them


class Interval(NamedTuple):
    """A score, and the ends of its interval. A format such as ``.1%`` applies to all three."""

    value: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        value, low, high = (format(number, spec or ".3g") for number in self)
        return f"{value} ({low} to {high})"


def bootstrap_interval(
    score: Score,
    y: ArrayLike,
    predictions: ArrayLike,
    *,
    baseline: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    confidence: float = 0.95,
    resamples: int = 2000,
    seed: Seed = 0,
) -> Interval:
    """Return ``score(y, predictions)`` with its percentile bootstrap interval.

    Each resample draws as many rows as there are, with replacement, and is scored again. The
    interval holds the middle share ``confidence`` of those scores. It measures the luck of the
    test set, for a model that stays fixed, and not the luck of training.

    It is approximate, and too short when the score rests on a few rows or a few groups. For an
    error rate, ``bounds.clopper_pearson_risk`` is exact.

    Parameters
    ----------
    score : function
        Takes targets and predictions, as those of ``sklearn.metrics`` do, and returns a number.
    y, predictions : arrays
        A row for each held-out example. Rows are matched by position, and may have columns.
    baseline : array or None
        Another method's predictions. The result is then the score of ``predictions`` minus that of
        ``baseline``, with both scored on the same resamples.
    groups : array or None
        A label for each row, such as its patient. Whole groups are then drawn in place of rows.

    Examples
    --------
    >>> y, guesses = np.ones(100), np.repeat([1, -1], [80, 20])
    >>> f"{bootstrap_interval(lambda y, f: np.mean(y != f), y, guesses):.1f}"
    '0.2 (0.1 to 0.3)'
    """
    if not callable(score):
        raise TypeError(f"score must be a function of (y, predictions), but it is {score!r:.60}.")
    confidence = check_fraction("confidence", confidence)
    resamples = check_count("resamples", resamples)
    if resamples < (needed := math.ceil(2 / (1 - confidence) - 1e-9)):
        raise ValueError(f"This confidence needs at least {needed} resamples, not {resamples}.")
    targets = _rows("y", y)
    ours = _rows("predictions", predictions, len(targets))
    theirs = None if baseline is None else _rows("baseline", baseline, len(targets))
    members = None if groups is None else _members(_rows("groups", groups, len(targets)))
    n_units, unit = (len(targets), "rows") if members is None else (len(members), "groups")
    if n_units < 2:
        raise ValueError(f"Resampling needs at least 2 {unit}, but there are {n_units}.")

    def measure(rows: Rows, where: str) -> float:
        values = [score(targets[rows], f[rows]) for f in (ours, theirs) if f is not None]
        if np.ndim(values[0]):
            raise ValueError(f"score must return one number, not shape {np.shape(values[0])}.")
        if not np.isfinite(values).all():
            raise ValueError(f"The score is not finite on {where}")
        return float(values[0]) if theirs is None else float(values[0]) - float(values[1])

    def on_resample(drawn: Rows) -> float:
        rows = drawn if members is None else np.concatenate([members[k] for k in drawn])
        return measure(rows, f"a resample. Is there a class that only a few {unit} hold?")

    value = measure(np.arange(len(targets)), "the data.")
    result = stats.bootstrap(
        (np.arange(n_units),),
        on_resample,
        vectorized=False,
        n_resamples=resamples,
        batch=max(BATCH_ENTRIES // n_units, 1),
        confidence_level=confidence,
        method="percentile",
        random_state=np.random.default_rng(seed),
    )
    low, high = map(float, result.confidence_interval)
    if low == high:
        warn(
            "The resamples give the same score, so the interval has no width. That is not "
            "certainty. For an error rate, use bounds.clopper_pearson_risk.",
            UserWarning,
        )
    return Interval(value, low, high)


def _rows(name: str, values: ArrayLike, n: int | None = None) -> NDArray[Any]:
    array = np.asarray(values)
    if array.ndim == 0:
        raise ValueError(f"{name} must have a row for each example, but it is {values!r:.60}.")
    if n is not None and len(array) != n:
        raise ValueError(f"y has {n} rows, but {name} has {len(array)}.")
    return array


def _members(groups: NDArray[Any]) -> list[Rows]:
    """Return the rows of each group."""
    if groups.ndim != 1:
        raise ValueError(f"groups must hold one label a row, but has shape {groups.shape}.")
    members: dict[Any, list[int]] = {}
    for row, label in enumerate(groups.tolist()):
        # NaN does not equal itself, and pandas's NA gives neither True nor False.
        if label is None or str(label == label) != "True":
            raise ValueError(f"groups has no label in row {row}.")
        members.setdefault(label, []).append(row)
    return [np.array(rows) for rows in members.values()]
