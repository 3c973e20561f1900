"""One function, and finitely many: Hoeffding's inequality and the union bound (chapter 5)."""

import numpy as np
from numpy.typing import ArrayLike

from kernel_course._checks import check_flag
from kernel_course.bounds._arguments import Counts, Numbers, checked, plain, tail_from_log
from kernel_course.bounds._inverses import least_n


def hoeffding_tail(
    n: ArrayLike, epsilon: ArrayLike, loss_max: ArrayLike = 1, *, two_sided: bool = True
) -> Numbers:
    """Hoeffding's inequality. For one f, fixed before sampling, and a loss in [0, B]::

        P(|R(f) − R̂(f)| ≥ ε) ≤ 2 exp(−2nε² / B²)

    B is ``loss_max``. With ``two_sided=False`` the event is R − R̂ ≥ ε, and the leading 2 goes.

    Source: Hoeffding (1963), Probability inequalities for sums of bounded random variables.
    """
    return union_tail(n, 1, epsilon, loss_max, two_sided=two_sided)


def hoeffding_width(
    n: ArrayLike, delta: ArrayLike, loss_max: ArrayLike = 1, *, two_sided: bool = True
) -> Numbers:
    """The ε at which :func:`hoeffding_tail` equals δ. With probability at least 1 − δ::

        |R(f) − R̂(f)| ≤ B √(ln(2/δ) / (2n))

    >>> round(hoeffding_width(n=1000, delta=0.05), 4)
    0.0429
    """
    return union_width(n, 1, delta, loss_max, two_sided=two_sided)


def hoeffding_sample_size(
    epsilon: ArrayLike, delta: ArrayLike, loss_max: ArrayLike = 1, *, two_sided: bool = True
) -> Counts:
    """The least n at which :func:`hoeffding_width` is at most ε: B² ln(2/δ) / (2ε²), rounded up.

    >>> hoeffding_sample_size(epsilon=0.05, delta=0.05)
    738
    """
    return union_sample_size(1, epsilon, delta, loss_max, two_sided=two_sided)


def union_tail(
    n: ArrayLike,
    k: ArrayLike,
    epsilon: ArrayLike,
    loss_max: ArrayLike = 1,
    *,
    two_sided: bool = True,
) -> Numbers:
    """The finite-class bound. For k functions, fixed before sampling, and a loss in [0, B]::

        P(Δ ≥ ε) ≤ 2k exp(−2nε² / B²),    Δ = max |R(f) − R̂(f)|

    k may be an integer of any size, such as ``2**5000``. With ``two_sided=False``, Δ is the
    largest R − R̂, and the leading 2 goes.

    Source: :func:`hoeffding_tail` added up over the functions; chapter 5 proves it.
    """
    n, log_k, epsilon, B = checked(n=n, k=k, epsilon=epsilon, loss_max=loss_max)
    return tail_from_log(_log_sides(two_sided) + log_k - 2 * n * (epsilon / B) ** 2)


def union_width(
    n: ArrayLike, k: ArrayLike, delta: ArrayLike, loss_max: ArrayLike = 1, *, two_sided: bool = True
) -> Numbers:
    """The ε at which :func:`union_tail` equals δ. With probability at least 1 − δ::

        Δ ≤ B √(ln(2k/δ) / (2n))

    >>> union_width(n=1000, k=[1, 100, 2**5000], delta=0.05).round(3).tolist()
    [0.043, 0.064, 1.317]
    """
    n, log_k, delta, B = checked(n=n, k=k, delta=delta, loss_max=loss_max)
    return plain(B * np.sqrt((_log_sides(two_sided) + log_k - np.log(delta)) / (2 * n)))


def union_sample_size(
    k: ArrayLike,
    epsilon: ArrayLike,
    delta: ArrayLike,
    loss_max: ArrayLike = 1,
    *,
    two_sided: bool = True,
) -> Counts:
    """The least n at which :func:`union_width` is at most ε: B² ln(2k/δ) / (2ε²), rounded up."""
    _, epsilon, delta, B = checked(k=k, epsilon=epsilon, delta=delta, loss_max=loss_max)
    return least_n(lambda n: union_width(n, k, delta, B, two_sided=two_sided), epsilon)


def _log_sides(two_sided: bool) -> float:
    return np.log(2) if check_flag("two_sided", two_sided) else 0.0
