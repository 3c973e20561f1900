"""The test of a kernel on data: is its Gram matrix symmetric and positive semidefinite?"""

from dataclasses import dataclass, field

import numpy as np
from scipy.linalg import eigh

from kernel_course._checks import check_finite
from kernel_course._psd import asymmetry, round_off, size_of
from kernel_course._rows import dense
from kernel_course._types import Array, ArrayLike

MAX_ROWS = 4000  # the eigenvalues then take some ten seconds


@dataclass(frozen=True)
class PSDReport:
    """What :func:`psd_check` found. It is true, in an ``if``, when the matrix passed.

    Attributes
    ----------
    is_psd : bool
        Whether K is symmetric and has no negative eigenvalue, up to round-off.
    is_symmetric : bool
        Whether K equals its transpose, up to round-off.
    smallest_eigenvalue : float
        The least cᵀKc over unit vectors c.
    witness : ndarray
        A unit vector c that attains it.
    """

    is_psd: bool
    is_symmetric: bool
    smallest_eigenvalue: float
    witness: Array = field(repr=False, compare=False)

    def __bool__(self) -> bool:
        return self.is_psd


def psd_check(K: ArrayLike) -> PSDReport:
    """Test whether a matrix of at most 4,000 rows could be a Gram matrix.

    A failure proves that the function which gave K is not a kernel. A pass proves nothing about
    other inputs. Round-off is taken to reach 16 units in the last place of Σᵢ maxⱼ ``|Kᵢⱼ|``, which
    is about the trace, in K's own precision.

    Examples
    --------
    >>> report = psd_check([[1, 1, 0], [1, 1, 1], [0, 1, 1]])
    >>> report.is_psd, round(report.smallest_eigenvalue, 3)
    (False, -0.414)
    """
    if callable(K):
        raise TypeError("psd_check takes a matrix. For a kernel and inputs X, pass kernel(X).")
    shape = K.shape if hasattr(K, "shape") else check_finite("K", K).shape  # copy no large array
    if len(shape) != 2 or not 0 < shape[0] == shape[1] <= MAX_ROWS:
        raise ValueError(f"K must be a square matrix of at most {MAX_ROWS:,} rows, not {shape}.")
    matrix = check_finite("K", dense(K))
    single = np.asarray(dense(K)).dtype == np.float32
    slack = round_off(size_of(matrix), np.float32 if single else np.float64)
    is_symmetric = bool(asymmetry(matrix) <= slack)
    values, vectors = eigh(matrix / 2 + matrix.T / 2)  # cᵀKc sees only the symmetric part
    is_psd = is_symmetric and bool(values[0] >= -slack)
    return PSDReport(is_psd, is_symmetric, float(values[0]), vectors[:, 0].copy())
