"""Checks of the arguments, and of the size of a search."""

import math

import numpy as np

from kernel_course._checks import check_finite, check_points, check_signs
from kernel_course._types import Array, ArrayLike, NDArray

Labels = NDArray[np.int64]


def check_inputs(X: ArrayLike, d: int | None = None) -> Array:
    """Return one point in each row. A plain list of numbers is that many points on a line."""
    points = check_finite("X", X)
    if points.ndim not in (1, 2) or points.size == 0:
        raise ValueError(
            "X must have shape (points, features) or (points,), and not be empty, "
            f"but its shape is {points.shape}."
        )
    return check_points("X", points.reshape(len(points), -1), d)


def check_labels(y: ArrayLike, n: int | None = None) -> Labels:
    labels = check_finite("y", y)
    if labels.ndim != 1 or labels.size == 0 or n not in (None, labels.size):
        raise ValueError(f"y must have shape ({n or 'points'},), but its shape is {labels.shape}.")
    return check_signs(labels, needed_by="A labelling").astype(np.int64)


def refuse_above(limit: int, size: int, unit: str, task: str, advice: str) -> None:
    """Refuse a task of that ``size``, which may be too large for a float."""
    if size > limit:
        about = f"{size:.2g}" if size < 10**300 else f"1e+{math.log10(size):.0f}"
        raise ValueError(
            f"{task} could take {about} {unit}, and the limit is {limit:.0e}. {advice}"
        )
