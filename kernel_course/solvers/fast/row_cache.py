"""Remembering rows of the Gram matrix, for kernels whose values are costly."""

import numpy as np

from kernel_course._rows import batches
from kernel_course._types import Array, Rows
from kernel_course.kernels.fast.loops import combine_rows, submatrix
from kernel_course.kernels.gram import MAX_STORED, TILE_COLUMNS, Gram


class RowCache(Gram):
    """A symmetric Gram matrix that keeps the row of each point whose coefficient has moved.

    That is the rows of the support vectors, and a few more. When the memory allowed is
    full, further rows are computed afresh each time.
    """

    costly = False

    def __init__(self, gram: Gram) -> None:
        n = gram.shape[0]
        self.gram, self.shape = gram, gram.shape
        self.kept = np.empty((min(n, MAX_STORED // n), n))  # it takes memory only as it fills
        self.slot = np.full(n, -1)  # where each point's row is kept
        self.count = 0

    def block(self, rows: Rows, columns: Rows) -> Array:
        known_row, known_column = self.slot[rows] >= 0, self.slot[columns] >= 0
        K = np.empty((len(rows), len(columns)))
        K[known_row] = self._look_up(rows[known_row], columns)
        others = rows[~known_row]
        rest = np.empty((len(columns), len(others)))
        rest[known_column] = self._look_up(columns[known_column], others)
        if len(others) and not known_column.all():
            rest[~known_column] = self.gram.block(columns[~known_column], others)
        K[~known_row] = rest.T
        return K

    def times(self, c: Array, rows: Rows, columns: Rows) -> Array:
        if c.ndim > 1:
            return self.gram.times(c, rows, columns)
        self._keep(columns[self.slot[columns] < 0])
        known = self.slot[columns] >= 0
        product = combine_rows(c[known], self.kept, self.slot[columns[known]])
        return product[rows] + self.gram.times(c[~known], rows, columns[~known])

    def _look_up(self, known: Rows, columns: Rows) -> Array:
        return submatrix(self.kept, self.slot[known], columns)

    def _keep(self, points: Rows) -> None:
        points = points[: len(self.kept) - self.count]
        for part in batches(len(points), TILE_COLUMNS):
            new = slice(self.count, self.count + len(points[part]))
            self.gram.write_rows(points[part], self.kept[new])
            self.slot[points[part]], self.count = np.arange(new.start, new.stop), new.stop
