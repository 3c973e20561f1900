"""The labellings that half-spaces give, found by linear programming."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from kernel_course._checks import check_flag
from kernel_course._types import Array, ArrayLike, NDArray
from kernel_course.bounds.capacity._arguments import Labels, check_inputs
from kernel_course.bounds.capacity.base import HypothesisClass, refuse_listing
from kernel_course.bounds.capacity.simplex import Integers, positive_solution
from kernel_course.bounds.counting import cover_count

TRUSTED_BITS = 50  # of the 53 in a coordinate, which allows for a relative error of about 1e-15

_fractions: Callable[..., Any] = np.frompyfunc(Fraction, 1, 1)
_integers: Callable[..., Any] = np.frompyfunc(int, 1, 1)


@dataclass(frozen=True, repr=False)
class HalfSpace:
    """The function sign(w·x + b), with sign 0 = +1. Call it on a batch of points.

    ``w`` and ``b`` are rounded from ``coefficients``, which hold them exactly, with b last.
    """

    coefficients: tuple[Fraction, ...]

    @property
    def w(self) -> Array:
        return np.array(self.coefficients[:-1], dtype=float)

    @property
    def b(self) -> float:
        return float(self.coefficients[-1])

    def __call__(self, X: ArrayLike) -> Labels:
        X = check_inputs(X, len(self.w))
        exact = _fractions(X) @ np.array(self.coefficients[:-1]) + self.coefficients[-1]
        return np.where(exact >= 0, 1, -1)

    def __repr__(self) -> str:
        return f"HalfSpace(w={self.w.tolist()}, b={self.b})"


@dataclass(frozen=True)
class HalfSpaces(HypothesisClass):
    """The functions sign(w·x + b), or sign(w·x) if ``offset`` is false.

    A labelling y is realised if some w and b have yᵢ(w·xᵢ + b) ≥ 1 for all i, which is a linear
    programme. So, as in Cover's count, no point may lie on the boundary. The one exception is the
    origin when there is no offset: it cannot leave the boundary, and gets sign 0 = +1.
    The VC dimension is d + 1, or d without an offset, and the growth function is Cover's count.

    The arithmetic is exact, so the points may have any scale and position. But (0.1, 0.3),
    (0.2, 0.6) and (0.3, 0.9) are not quite collinear once they are floats. So a labelling counts
    only if it survives a relative error of about 1e-15 in each coordinate. A feature that holds
    only whole numbers below 2⁵³ is taken to have no error.

    >>> len(HalfSpaces().labellings([[0.1, 0.3], [0.2, 0.6], [0.3, 0.9]]))
    6
    >>> HalfSpaces().realise([0, 2], [-1, 1])
    HalfSpace(w=[1.0], b=-1.0)
    """

    offset: bool = True

    def __post_init__(self) -> None:
        check_flag("offset", self.offset)

    def _realise(self, X: Array, y: Labels) -> HalfSpace | None:
        free = self._can_leave_the_boundary(X)
        if (y[~free] < 0).any():
            return None
        if not free.any():
            return HalfSpace((Fraction(1),) * X.shape[1] + (Fraction(0),))
        rows, scales = self._constraints(X[free])
        v = positive_solution(np.where(y[free, None] > 0, rows[1], rows[-1]))
        if v is None:
            return None
        coefficients = (v[: len(scales)] - v[len(scales) :]) * scales
        largest = max(abs(coefficients))  # dividing by it keeps w and b within a float's range
        exact = tuple(Fraction(c, largest) for c in coefficients)
        return HalfSpace(exact if self.offset else (*exact, Fraction(0)))

    def _labellings(self, X: Array) -> Labels:
        free = self._can_leave_the_boundary(X)
        if not free.any():
            return np.ones((1, len(X)), dtype=np.int64)
        points, copies = np.unique(X[free], axis=0, return_inverse=True)
        n, d = points.shape
        # Half of the labellings of the first m points need a programme each, for every m < n.
        # The sum of Cover's counts over m is his count in one more dimension, less 2.
        programmes = self.growth(n, d + 1) // 2
        refuse_listing(X, programmes * self._steps_to_realise(points), self.growth(n, d))
        half = np.array(_grow_labellings(self._constraints(points)[0]))
        table = np.ones((2 * len(half), len(X)), dtype=np.int64)
        table[:, free] = np.vstack([half, -half])[:, copies.ravel()]
        return np.unique(table, axis=0)

    def _constraints(self, X: Array) -> tuple[dict[int, Integers], Integers]:
        """Return, for each label, the row that each point adds to A in the programme Av > 0.

        v holds the positive parts of the coefficients and then their negative parts, so that the
        most that rounding can take from a margin is linear in v. Each feature is multiplied by
        the power of 2 that makes it whole, and these scales are returned too.
        """
        if self.offset:
            X = np.column_stack([X, np.ones(len(X))])
        whole = ((np.round(X) == X) & (np.abs(X) < 2**53)).all(axis=0)
        Z = _fractions(X)
        error = np.where(whole, 0, abs(Z) / 2**TRUSTED_BITS)
        scales = np.array([max(z.denominator for z in f) for f in np.vstack([Z, error]).T], object)
        Z, error = _integers(Z * scales), _integers(error * scales)
        return {y: np.hstack([y * Z - error, -y * Z - error]) for y in (-1, 1)}, scales

    def _can_leave_the_boundary(self, X: Array) -> NDArray[np.bool_]:
        return np.logical_or(self.offset, X.any(axis=1))

    def _steps_to_realise(self, X: Array) -> int:
        """Estimate the simplex method's work: pivots × entries × the cost of a long product."""
        n, m = len(X), self._vc_dimension(X.shape[1])
        rank, exponents = min(n, m), np.frexp(X)[1]
        # The table holds determinants of that rank, and a coordinate with its error has 100 bits.
        bits = rank * (100 + int(np.ptp(exponents, axis=0).max()))
        return (2 * rank * (2 * m * n + 50) + 30 * m * n) * (1 + bits**2 // 100_000)

    def _growth(self, n: int, d: int) -> int:
        return cover_count(n=n, d=self._vc_dimension(d))

    def _vc_dimension(self, d: int) -> int:
        return d + 1 if self.offset else d


def _grow_labellings(rows: dict[int, Integers]) -> list[tuple[int, ...]]:
    """Return the labellings that begin with +1; the others are their negatives.

    Add one point at a time. A labelling that cannot be realised has no extension that can, so
    the work follows the number of labellings, and not 2ⁿ.
    """
    found: dict[tuple[int, ...], Integers | None] = {(1,): positive_solution(rows[1][:1])}
    for i in range(1, len(rows[1])):
        extended = {}
        for start, old in found.items():
            for label in (-1, 1):
                y, v = (*start, label), old
                if rows[label][i] @ v <= 0:  # the old function will not do
                    signs = np.array(y)[:, None]
                    v = positive_solution(np.where(signs > 0, rows[1][: i + 1], rows[-1][: i + 1]))
                if v is not None:
                    extended[y] = v
        found = dict(extended)
    return list(found)
