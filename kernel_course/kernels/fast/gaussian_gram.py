"""The Gaussian's Gram matrix as one matrix product and one exponential.

Put u = a (x − m) and v = a (z − m), for any centre m and a² = 2/(σ² ln 2). Then K(x, z) = 2ᵗ for::

    t = −½‖u − v‖² = u·v − ½‖u‖² − ½‖v‖² = (u, −½‖u‖², 1) · (v, 1, −½‖v‖²)

So two more columns make the whole exponent an inner product.
"""

from collections.abc import Iterator

import numpy as np

from kernel_course._rows import batches
from kernel_course._types import Array, Rows
from kernel_course.kernels.fast.loops import exp2_in_place, exp2_sums
from kernel_course.kernels.gram import TILE_ENTRIES, Gram

MAX_RADIUS = 1e4  # of ½‖u‖². The exponent is a difference of such terms, and keeps 12 digits.
MANY_FEATURES = 24  # from here on, the product costs more than the exponential
WORK_PER_CALL = 2**27  # kernel values: a fraction of a second, so that Ctrl-C is heard


class GaussianGram(Gram):
    """``exp(−‖xᵢ − zⱼ‖²/σ²)`` for dense points. Use it only if it is ``accurate``."""

    def __init__(self, X: Array, Z: Array, sigma: float) -> None:
        self.shape, self.costly = (len(X), len(Z)), X.shape[1] >= MANY_FEATURES
        with np.errstate(over="ignore", invalid="ignore"):  # then it is not accurate
            centre = Z.mean(axis=0)
            self.U = _extended(X, centre, sigma)
            self.V = self.U if Z is X else _extended(Z, centre, sigma)
        radius = -np.minimum(self.U[:, -2].min(), self.V[:, -2].min())
        self.accurate = bool(radius <= MAX_RADIUS)

    def block(self, rows: Rows, columns: Rows) -> Array:
        return _exp2(self.U.take(rows, axis=0) @ _swapped(self.V, columns).T)

    def write_rows(self, rows: Rows, out: Array) -> None:
        _exp2(np.matmul(_swapped(self.U, rows), self.V.T, out=out))

    def times(self, c: Array, rows: Rows, columns: Rows) -> Array:
        if self.costly or c.ndim > 1:
            return super().times(c, rows, columns)
        V, product = _swapped(self.V, columns), np.zeros(len(rows))
        for strip in batches(len(rows), max(WORK_PER_CALL // max(len(c), 1), 1)):
            product[strip] = exp2_sums(self.U, rows[strip], V, np.ascontiguousarray(c))
        return product

    def tiles(self, rows: Rows, columns: Rows) -> Iterator[tuple[slice, Array]]:
        right = _swapped(self.V, columns).T
        # With many features, a tall tile spreads the cost of reading ``right``.
        height = max(TILE_ENTRIES // len(columns), min(4 * len(right), 1024))
        buffer = np.empty((min(height, len(rows)), len(columns)))
        for strip in batches(len(rows), height):
            left = self.U.take(rows[strip], axis=0)
            yield strip, _exp2(np.matmul(left, right, out=buffer[: len(left)]))


def _extended(X: Array, centre: Array, sigma: float) -> Array:
    """Return the rows (u, −½‖u‖², 1). Zeros after u make their length a multiple of four."""
    n, d = X.shape
    U = np.empty((n, (d + 5) // 4 * 4))
    u = np.subtract(X, centre, out=U[:, :d])
    u *= np.sqrt(2 / np.log(2)) / sigma
    U[:, d:-2], U[:, -2], U[:, -1] = 0.0, -0.5 * np.einsum("ij,ij->i", u, u), 1.0
    return U


def _swapped(U: Array, rows: Rows) -> Array:
    """Return some of those rows as (u, 1, −½‖u‖²)."""
    V = U.take(rows, axis=0)
    V[:, -1], V[:, -2] = V[:, -2], 1.0
    return V


def _exp2(exponents: Array) -> Array:
    exp2_in_place(exponents.reshape(-1))
    return exponents
