"""The labellings that intervals and rectangles give. Only the order of the coordinates matters."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from kernel_course._types import Array, ArrayLike
from kernel_course.bounds.capacity._arguments import Labels, check_inputs
from kernel_course.bounds.capacity.base import HypothesisClass, refuse_listing

MAX_ARRANGED = 8  # the most points in the plane whose n! arrangements are all tried


@dataclass(frozen=True)
class Rectangle:
    """The function that is +1 where low ≤ x ≤ high in every coordinate, and −1 elsewhere."""

    low: tuple[float, ...]
    high: tuple[float, ...]

    def __call__(self, X: ArrayLike) -> Labels:
        X = check_inputs(X, len(self.low))
        return np.where(((self.low <= X) & (self.high >= X)).all(axis=1), 1, -1)


@dataclass(frozen=True)
class Rectangles(HypothesisClass):
    """The functions that are +1 on a closed rectangle with sides parallel to the axes.

    The rectangle may be empty, and have any dimension d. The VC dimension is 2d. The growth
    function is found by trying every arrangement of the points, so beyond n = 2d it is available
    only on the line, and for up to 8 points in the plane.

    >>> diamond = [[0, 1], [1, 0], [0, -1], [-1, 0]]
    >>> bool(Rectangles().shatter(diamond))
    True
    """

    def _realise(self, X: Array, y: Labels) -> Rectangle | None:
        # If any rectangle will do, then so will the smallest one round the positive points.
        low, high = X[y > 0].min(axis=0, initial=np.inf), X[y > 0].max(axis=0, initial=-np.inf)
        smallest = Rectangle(tuple(low.tolist()), tuple(high.tolist()))
        return smallest if (smallest(X) == y).all() else None

    def _steps_to_realise(self, X: Array) -> int:
        return 200 + X.size // 50

    def _labellings(self, X: Array) -> Labels:
        points, copies = np.unique(X, axis=0, return_inverse=True)
        n, most, steps = len(points), 1, 0
        for feature in points.T:
            slabs = math.comb(len(np.unique(feature)) + 1, 2)
            steps += most * slabs
            most = min(most * slabs, 2**n)
        refuse_listing(X, steps, most + 1)
        # A rectangle is an intersection of slabs, one an axis. Bit i says that a set holds point i.
        sets = {2**n - 1}
        for feature in points.T:
            sets = {old & slab for slab in _slabs(feature) for old in sets} | {0}
        packed = np.array([list(s.to_bytes(n // 8 + 1, "little")) for s in sets], dtype=np.uint8)
        inside = np.unpackbits(packed, axis=1, bitorder="little")[:, copies.ravel()]
        return 2 * inside[np.lexsort(inside.T[::-1])].astype(np.int64) - 1

    def _growth(self, n: int, d: int) -> int:
        if d == 1:
            return math.comb(n + 1, 2) + 1  # choose two of the n + 1 gaps, or take no point
        if n > (limit := MAX_ARRANGED if d == 2 else 2 * d):
            raise ValueError(
                f"The growth function of rectangles needs a search of every arrangement. For "
                f"d = {d} the limit is n = {limit}, but n is {n}. For an upper bound, use "
                f"sauer_count(n={n}, h={2 * d})."
            )
        # Breaking a tie loses no labelling, so put point i at (i, height i) for each permutation.
        heights = np.array(list(itertools.permutations(range(n))), dtype=np.int8).T.copy()
        counts = np.ones(math.factorial(n), dtype=np.int64)  # the empty set
        for size in range(1, n + 1):
            for chosen in map(list, itertools.combinations(range(n), size)):
                low, high = heights[chosen].min(axis=0), heights[chosen].max(axis=0)
                between = heights[chosen[0] : chosen[-1] + 1]
                counts += ((low <= between) & (between <= high)).sum(axis=0) == size
        return int(counts.max())

    def _vc_dimension(self, d: int) -> int:
        return 2 * d


@dataclass(frozen=True)
class Intervals(Rectangles):
    """The functions that are +1 on a closed interval of the line, which may be empty.

    The VC dimension is 2, and Π(n) = n(n + 1)/2 + 1, which is Sauer's bound exactly.

    >>> Intervals().shatter([1, 2, 3]).missing
    (1, -1, 1)
    """

    _dimension = 1


def _slabs(feature: Array) -> list[int]:
    """Return, as bits, each nonempty set of points that an interval of this feature picks out."""
    up_to = [sum(1 << int(i) for i in np.flatnonzero(feature <= t)) for t in np.unique(feature)]
    return [upper - lower for lower, upper in itertools.combinations([0, *up_to], 2)]
