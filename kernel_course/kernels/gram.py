"""A Gram matrix that is computed only as far as a solver asks for it.

A small problem takes the whole matrix. That of 100,000 points would fill 75 GiB, so a large problem
asks only for small blocks, and for products with a vector. A product is summed over tiles that fit
in the processor's cache, which is faster than forming the matrix, however much memory there is.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from kernel_course._rows import batches, dense
from kernel_course._types import Array, Inputs, Rows
from kernel_course.kernels.fast.loops import combine_rows, submatrix

TILE_ENTRIES = 2**16  # half a megabyte
TILE_COLUMNS = 512
LEAST_TILE_ROWS = 16
AT_ONCE = 2**21  # a matrix of this many values is computed in one call
MAX_STORED = 25_000_000  # kernel values that a solver may keep in one array: 200 MB


class Gram(ABC):
    """The matrix K of K(xᵢ, zⱼ). Rows and columns are chosen by arrays of their numbers."""

    shape: tuple[int, int]
    costly = True  # whether a value costs much more to compute again than to look up

    @abstractmethod
    def block(self, rows: Rows, columns: Rows) -> Array:
        """Return the given rows and columns of K."""

    def times(self, c: Array, rows: Rows, columns: Rows) -> Array:
        """Return ``block(rows, columns) @ c``, one tile at a time. c may be a matrix."""
        product = np.zeros((len(rows), *c.shape[1:]))
        for part in batches(len(columns), TILE_COLUMNS):
            for strip, tile in self.tiles(rows, columns[part]):
                product[strip] += tile @ c[part]
        return product

    def tiles(self, rows: Rows, columns: Rows) -> Iterator[tuple[slice, Array]]:
        """Yield ``block(rows, columns)`` a strip of rows at a time, each valid until the next."""
        # Each call of a kernel has a fixed cost, so these tiles are four times the usual size.
        for strip in batches(len(rows), max(4 * TILE_ENTRIES // len(columns), LEAST_TILE_ROWS)):
            yield strip, self.block(rows[strip], columns)

    def write_rows(self, rows: Rows, out: Array) -> None:
        """Write whole rows of K into ``out``, with no temporary array of that size."""
        for strip, tile in self.tiles(rows, np.arange(self.shape[1])):
            out[strip] = tile

    def whole(self) -> Array:
        """Return all of K."""
        rows, columns = np.arange(self.shape[0]), np.arange(self.shape[1])
        if len(rows) * len(columns) <= AT_ONCE:
            return self.block(rows, columns)
        K = np.empty(self.shape)
        for strip in batches(len(rows), TILE_COLUMNS):
            self.write_rows(rows[strip], K[strip])
        return K


class StoredGram(Gram):
    """A matrix that is already in memory."""

    costly = False

    def __init__(self, K: Array) -> None:
        self.K, self.shape = np.ascontiguousarray(K), (K.shape[0], K.shape[1])

    def block(self, rows: Rows, columns: Rows) -> Array:
        return submatrix(self.K, rows, columns)

    def whole(self) -> Array:
        return self.K


class SymmetricGram(StoredGram):
    """A symmetric matrix in memory. A column is read as a row, whose entries lie side by side."""

    def times(self, c: Array, rows: Rows, columns: Rows) -> Array:
        if c.ndim > 1:
            return super().times(c, rows, columns)
        return combine_rows(c, self.K, columns)[rows]


class KernelGram(Gram):
    """Any kernel, called afresh for each block."""

    def __init__(self, kernel: Callable[[Any, Any], Array], X: Inputs, Z: Inputs) -> None:
        self.kernel, self.X, self.Z, self.shape = kernel, X, Z, (X.shape[0], Z.shape[0])

    def block(self, rows: Rows, columns: Rows) -> Array:
        return self.kernel(self.X[rows], self.Z[columns])


class LinearGram(Gram):
    """K = XZᵀ, for dense or sparse features. Its product with c is X(Zᵀc), and needs no tiles."""

    costly = False

    def __init__(self, X: Inputs, Z: Inputs) -> None:
        self.X, self.Z, self.shape = X, Z, (X.shape[0], Z.shape[0])

    def block(self, rows: Rows, columns: Rows) -> Array:
        return dense(self.X[rows] @ self.Z[columns].T)

    def times(self, c: Array, rows: Rows, columns: Rows) -> Array:
        w = self.Z[columns].T @ c
        # Copying rows out of X costs more than multiplying them.
        return self.X[rows] @ w if 4 * len(rows) < self.shape[0] else (self.X @ w)[rows]


class SubGram(Gram):
    """The Gram matrix of some of the points of another."""

    def __init__(self, gram: Gram, points: Rows) -> None:
        self.gram, self.points = gram, points
        self.shape, self.costly = (len(points), len(points)), gram.costly

    def block(self, rows: Rows, columns: Rows) -> Array:
        return self.gram.block(self.points[rows], self.points[columns])

    def times(self, c: Array, rows: Rows, columns: Rows) -> Array:
        return self.gram.times(c, self.points[rows], self.points[columns])

    def tiles(self, rows: Rows, columns: Rows) -> Iterator[tuple[slice, Array]]:
        return self.gram.tiles(self.points[rows], self.points[columns])
