"""Matrix factorisations that Ctrl-C can stop. It cannot stop a call to LAPACK."""

from concurrent.futures import Future, wait
from threading import Thread

import numpy as np
from scipy import linalg

from kernel_course._rows import batches
from kernel_course._types import Array

AT_ONCE = 4000  # rows for which one call takes about a second
PANEL = 512


class Cholesky:
    """A = LLᵀ, for a symmetric positive definite A, which is overwritten."""

    def __init__(self, A: Array) -> None:
        n = len(A)
        if n <= AT_ONCE:  # A.T is A in LAPACK's order, so nothing is copied
            self.L = linalg.cho_factor(A.T, lower=True, overwrite_a=True, check_finite=False)[0]
            return
        self.L = L = A.T
        for panel in batches(n, PANEL):
            done, below = slice(panel.start), slice(panel.stop, n)
            L[panel.start :, panel] -= L[panel.start :, done] @ L[panel, done].T
            L[panel, panel] = linalg.cholesky(L[panel, panel], lower=True)
            L[below, panel] = linalg.solve_triangular(
                L[panel, panel], L[below, panel].T, lower=True
            ).T

    def solve(self, T: Array) -> Array:
        """Return A⁻¹T."""
        return linalg.cho_solve((self.L, True), T, check_finite=False)

    def half_solve(self, T: Array) -> Array:
        """Return L⁻¹T. The squared length of its column for t is tᵀA⁻¹t."""
        return linalg.solve_triangular(self.L, T, lower=True, check_finite=False)


def diagonalise(A: Array) -> tuple[Array, Array]:
    """Return the eigenvalues of a symmetric A in rising order, and its eigenvectors as columns.

    The work cannot be cut into steps, so a second thread does it. After Ctrl-C the caller is free
    at once, and that thread runs on until it has finished.
    """
    if len(A) <= AT_ONCE // 2:
        return np.linalg.eigh(A)
    result: Future[tuple[Array, Array]] = Future()

    def work() -> None:
        try:
            result.set_result(np.linalg.eigh(A))
        except Exception as error:
            result.set_exception(error)

    Thread(target=work, daemon=True).start()  # a pool's thread would delay Python's exit
    while not result.done():  # on Windows, Ctrl-C cannot end a wait that has no limit
        wait([result], timeout=0.1)
    return result.result()
