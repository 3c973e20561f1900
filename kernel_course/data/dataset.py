"""The table of examples that most loaders return."""

from dataclasses import dataclass
from typing import Any

from kernel_course._types import Array, NDArray


@dataclass(frozen=True, repr=False, eq=False)
class Dataset:
    """A table of examples.

    Attributes
    ----------
    X : ndarray
        One example in each row.
    y : ndarray
        The target of each row.
    features : tuple of str
        The names of X's columns.
    """

    X: Array
    y: NDArray[Any]
    features: tuple[str, ...]

    def __repr__(self) -> str:
        return f"Dataset with X of shape {self.X.shape} and y of shape {self.y.shape}"
