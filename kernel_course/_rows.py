"""Working with rows of inputs, whether they are dense, sparse or strings."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from scipy import sparse

from kernel_course._types import Array, Inputs, Rows


def count_rows(X: Inputs) -> int:
    """Return the number of inputs. A sparse matrix has no ``len``, and a list no shape."""
    return int(X.shape[0]) if getattr(X, "shape", ()) else len(X)


def batches(n: int, size: int) -> Iterator[slice]:
    """Cut 0, …, n − 1 into slices of equal length, as near as can be, and at most ``size``."""
    count = -(-n // size)  # n / size, rounded up
    return (slice(k * n // count, (k + 1) * n // count) for k in range(count))


def dense(matrix: Inputs) -> Array:
    return matrix.toarray() if sparse.issparse(matrix) else matrix


def stack(X: Inputs, Z: Inputs) -> Inputs:
    """Return the rows of X and then those of Z, as a sparse matrix if either is one."""
    if sparse.issparse(X) or sparse.issparse(Z):
        return sparse.vstack([sparse.csr_array(X), sparse.csr_array(Z)], format="csr")
    return np.concatenate([X, Z])


def distinct_rows(X: Inputs) -> tuple[Rows, Rows]:
    """Return where each distinct row first occurs, and which of those each row of X equals.

    The distinct rows are in dictionary order, so a matrix gives the same answer dense or sparse.

    >>> distinct_rows(np.array([[5, 0], [1, 2], [5, 0]]))
    (array([1, 0]), array([1, 0, 1]))
    """
    keys = _sparse_keys(X) if sparse.issparse(X) else X
    axis = 0 if keys.ndim == 2 else None
    _, first, which = np.unique(keys, axis=axis, return_index=True, return_inverse=True)
    return first, which.ravel()


def _sparse_keys(X: Inputs) -> np.ndarray:
    """Return a tuple for each row. The tuples sort as the dense rows would."""
    X = sparse.csr_array(X, copy=True)
    X.sum_duplicates()
    X.eliminate_zeros()
    # A tuple lists the place and the value of each entry. Where one row has an entry and another
    # has none, that entry's sign decides their order, so a place is counted from the right and
    # takes the sign. The final 0 stands for the zeros that follow the last entry.
    entries = np.column_stack([np.sign(X.data) * (X.shape[1] - X.indices), X.data])
    rows = (entries[start:stop].ravel().tolist() for start, stop in pairwise(X.indptr))
    return np.fromiter(((*row, 0.0) for row in rows), dtype=object, count=X.shape[0])
