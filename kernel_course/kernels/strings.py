"""Kernels on strings."""

from abc import abstractmethod

import numpy as np
from scipy import sparse

from kernel_course._checks import check_count
from kernel_course._rows import dense
from kernel_course._types import Array, Inputs, Rows
from kernel_course.kernels.base import Kernel, Takes

DENSE_SHARE = 0.1  # with more nonzero features than this, a dense product is the faster
N_CHARACTERS = 0x110000  # in Unicode


class _Counting(Kernel):
    """An inner product of counts of words. A subclass says which counts."""

    takes: Takes = "strings"

    def matrix(self, X: Inputs, Z: Inputs) -> Array:
        U, V = self._counts(X, Z)
        return dense(U @ V.T)

    @abstractmethod
    def _counts(self, X: Inputs, Z: Inputs) -> tuple[Inputs, Inputs]: ...


class Spectrum(_Counting):
    """The k-spectrum kernel, ``K(x, z) = Σᵤ #u(x) #u(z)``.

    The sum runs over all words u of k characters, and #u(x) counts the places where u occurs in x,
    overlaps included. Case and spaces matter. A string shorter than k holds no word.

    Examples
    --------
    >>> Spectrum(2)(["banana", "nan"])
    array([[9., 4.],
           [4., 2.]])
    """

    def __init__(self, k: int) -> None:
        check_count("k", k)
        self.k = k

    def _counts(self, X: Inputs, Z: Inputs) -> tuple[Inputs, Inputs]:
        """Return the feature vectors, with a column for each word that occurs."""
        row, _, word = _words(X, Z, check_count("k", self.k))
        return _features(X, Z, np.ones(len(row)), row, word)


class PositionalSpectrum(_Counting):
    """Shared words at nearby places: ``K(x, z) = Σᵢⱼ (1 − |i − j| / width)₊ [x₍ᵢ₎ = z₍ⱼ₎]``.

    Here x₍ᵢ₎ is the word of k characters that starts at place i of x, and [·] is 1 if the words are
    equal and 0 if not. Places count from the start of a string, so align the strings there; their
    lengths may differ. With ``width=1`` only words at the same place count, and a weighted sum
    over k is the weighted degree kernel of Rätsch and Sonnenburg. As the width grows, the
    kernel tends to ``Spectrum(k)``.

    A feature is the count of one word in one window of ``width`` places, over √width (chapter 19).

    Examples
    --------
    >>> PositionalSpectrum(2)(["GTAG"], ["GTCC", "CGTC"])
    array([[1., 0.]])
    >>> PositionalSpectrum(2, width=4)(["GTAG"], ["GTCC", "CGTC"])
    array([[1.  , 0.75]])
    """

    def __init__(self, k: int, width: int = 1) -> None:
        check_count("k", k)
        check_count("width", width)
        self.k, self.width = k, width

    def _counts(self, X: Inputs, Z: Inputs) -> tuple[Inputs, Inputs]:
        """Return the feature vectors, with a column for each word and window that occur."""
        k, width = check_count("k", self.k), check_count("width", self.width)
        row, place, word = _words(X, Z, k)
        longest = int(place.max(initial=0)) + 1

        # Window m holds the places m − span + 1, …, m. All the windows that hold every place are
        # alike, so one stands for them all, and a huge width costs no more than the strings' own.
        span = min(width, longest)
        window = (place[:, None] + np.arange(span)).ravel()
        values = np.sqrt(np.where(window == span - 1, (width - span + 1) / width, 1 / width))
        _, columns = np.unique(word.repeat(span) * 2 * longest + window, return_inverse=True)
        return _features(X, Z, values, row.repeat(span), columns)


def _words(X: Inputs, Z: Inputs, k: int) -> tuple[Rows, Rows, Rows]:
    """Return the string, the place and a number for each word in X, and then in Z unless it is X.

    Equal words get equal numbers, which count up from 0.
    """
    strings = list(X) if X is Z else [*X, *Z]
    lengths = np.array([len(x) for x in strings], dtype=np.intp)
    counts = np.array([max(len(x) - k + 1, 0) for x in strings], dtype=np.intp)
    row = np.repeat(np.arange(len(strings)), counts)
    place = np.arange(len(row)) - (counts.cumsum() - counts)[row]
    start = (lengths.cumsum() - lengths)[row] + place
    codes = np.frombuffer("".join(strings).encode("utf-32-le", "surrogatepass"), "<u4")
    word = np.zeros(len(row), dtype=np.int64)
    for j in range(k if len(row) else 0):
        # Add a character at a time, and renumber so that nothing overflows.
        _, word = np.unique(word * N_CHARACTERS + codes[start + j], return_inverse=True)
    return row, place, word


def _features(
    X: Inputs, Z: Inputs, values: Array, rows: Rows, columns: Rows
) -> tuple[Inputs, Inputs]:
    """Add up the values in a table with the rows of ``_words``, and split it between X and Z."""
    shape = (len(X) if X is Z else len(X) + len(Z), columns.max(initial=-1) + 1)
    F = sparse.csr_array((values, (rows, columns)), shape=shape)
    if F.nnz > DENSE_SHARE * shape[0] * shape[1]:
        F = F.toarray()
    return (F, F) if X is Z else (F[: len(X)], F[len(X) :])
