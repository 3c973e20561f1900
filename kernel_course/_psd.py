"""When a matrix counts as symmetric and positive semidefinite (PSD), although it was rounded.

There is one rule. A number computed from terms of some size may be wrong by 16 units in the last
place of that size. For an eigenvalue of K the size is Σᵢ maxⱼ |Kᵢⱼ|, which is about the trace.
A user's kernel may have been computed in single precision, so we refuse only what that cannot
explain. ``psd_check``, which only reports, takes the precision of the array that it is given.
"""

from typing import Any

import numpy as np
from scipy.linalg import LinAlgError, cho_factor, eigvalsh

from kernel_course._rows import batches
from kernel_course._types import Array


def round_off(size: Any, precision: type = np.float32) -> float:
    """Return the error that round-off can explain in a number made from terms of this size."""
    return float(16 * float(np.finfo(precision).eps) * size)


def size_of(K: Array) -> float:
    """Return Σᵢ maxⱼ |Kᵢⱼ|."""
    return float(np.abs(K).max(axis=1).sum())


def asymmetry(K: Array) -> float:
    """Return the largest |Kᵢⱼ − Kⱼᵢ|, a strip of rows at a time, so that K is never copied."""
    strips = batches(len(K), 128)
    return max(np.abs(K[s, s.start :] - K[s.start :, s].T).max() for s in strips)


def not_a_kernel(evidence: str) -> str:
    return f"This is not a kernel: {evidence}."


def check_symmetric(K: Array) -> None:
    if asymmetry(K) > round_off(max(K.max(), -K.min())):
        raise ValueError(not_a_kernel("its Gram matrix is not symmetric"))


def negative_eigenvalue(K: Array, size: float) -> float | None:
    """Return the least eigenvalue of a symmetric K, if it is more negative than round-off."""
    slack = round_off(size) + np.finfo(float).tiny
    try:
        cho_factor(K + slack * np.eye(len(K)))  # ten times quicker than the eigenvalues
    except LinAlgError:
        return float(eigvalsh(K)[0])
    return None


def noise_level(least_eigenvalue: float, size: float) -> float:
    """Return the level up to which eigenvalues count as zero. Refuse a matrix that is not PSD."""
    if least_eigenvalue < -round_off(size):
        raise ValueError(not_a_kernel(has_eigenvalue(least_eigenvalue)))
    # Noise that pushed one eigenvalue below zero will have pushed others as far above it.
    return max(round_off(size, np.float64), -2 * least_eigenvalue)


def has_eigenvalue(eigenvalue: float) -> str:
    return f"its Gram matrix has the negative eigenvalue {eigenvalue:.3g}"
