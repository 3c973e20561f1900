"""What the hypothesis classes share: four questions, and the search for a witness."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import ClassVar

from kernel_course._checks import check_count
from kernel_course._types import Array, ArrayLike
from kernel_course.bounds.capacity._arguments import (
    Labels,
    check_inputs,
    check_labels,
    refuse_above,
)

Classifier = Callable[[ArrayLike], Labels]

MAX_STEPS = 10**8  # a step is about one operation on Python integers
MAX_LABELS = 3 * 10**7  # in a table of labellings, at eight bytes each


@dataclass(frozen=True)
class Shattering:
    """Whether some points are shattered, with the evidence. It is true if they are.

    Attributes
    ----------
    functions : dict
        If they are shattered: for each of the 2ⁿ labellings, as a tuple, a function that gives it.
    missing : tuple or None
        If they are not: a labelling that no function of the class gives.
    """

    functions: dict[tuple[int, ...], Classifier] = field(default_factory=dict)
    missing: tuple[int, ...] | None = None

    def __bool__(self) -> bool:
        return self.missing is None


class HypothesisClass(ABC):
    """A class of functions with the values ±1.

    X holds one point in each row. A plain list of numbers is that many points on a line.
    """

    _dimension: ClassVar[int | None] = None  # of the inputs, if the class allows only one

    def realise(self, X: ArrayLike, y: ArrayLike) -> Classifier | None:
        """Return a function f of the class with ``f(X) == y``, or None if there is none."""
        X = check_inputs(X, self._dimension)
        y = check_labels(y, len(X))
        _refuse_search(self._steps_to_realise(X), "Realising a labelling of", X)
        return self._realise(X, y)

    def labellings(self, X: ArrayLike) -> Labels:
        """Return every labelling that the class gives X, one in each row, in dictionary order."""
        return self._labellings(check_inputs(X, self._dimension))

    def shatter(self, X: ArrayLike) -> Shattering:
        """Find a function for each of the 2ⁿ labellings of X, or a labelling that has none."""
        X = check_inputs(X, self._dimension)
        # Any h + 1 points lack some labelling, and then the labels of the rest do not matter.
        first = X[: self.vc_dimension(X.shape[1]) + 1]
        _refuse_search(2 ** len(first) * self._steps_to_realise(first), "Shattering", X)
        functions = {}
        for y in itertools.product((-1, 1), repeat=len(first)):
            f = self._realise(first, check_labels(y))
            if f is None:
                return Shattering(missing=y + (-1,) * (len(X) - len(first)))
            functions[y] = f
        return Shattering(functions)

    def growth(self, n: int, d: int | None = None) -> int:
        """Return Π(n), the most labellings that any n points in d dimensions have."""
        n, d = check_count("n", n, least=0), self._check_dimension(d)
        if n > self._vc_dimension(d):
            return self._growth(n, d)
        refuse_above(MAX_STEPS, n, "binary digits", f"The answer 2^{n}", "Its logarithm is n ln 2.")
        return 2**n

    def vc_dimension(self, d: int | None = None) -> int:
        """Return h, the size of the largest shattered set in d dimensions."""
        return self._vc_dimension(self._check_dimension(d))

    def _check_dimension(self, d: int | None) -> int:
        d = check_count("The dimension d", self._dimension if d is None else d, least=1)
        if self._dimension not in (None, d):
            raise ValueError(f"d must be {self._dimension} for {self}, but it is {d}.")
        return d

    @abstractmethod
    def _realise(self, X: Array, y: Labels) -> Classifier | None: ...

    @abstractmethod
    def _steps_to_realise(self, X: Array) -> int: ...

    @abstractmethod
    def _labellings(self, X: Array) -> Labels: ...

    @abstractmethod
    def _growth(self, n: int, d: int) -> int: ...

    @abstractmethod
    def _vc_dimension(self, d: int) -> int: ...


def refuse_listing(X: Array, steps: int, labellings: int) -> None:
    """Refuse to list up to that many labellings of X, if the search or its result is too large."""
    _refuse_search(steps, "Listing the labellings of", X)
    task = f"Listing the labellings of X, of shape {X.shape},"
    refuse_above(MAX_LABELS, labellings * len(X), "labels", task, "Use fewer points.")


def _refuse_search(steps: int, task: str, X: Array) -> None:
    task = f"{task} X, of shape {X.shape},"
    refuse_above(MAX_STEPS, steps, "steps", task, "Use fewer points, or fewer features.")
