"""The quickest way that we know to compute each kernel's Gram matrix."""

from typing import Any

from scipy import sparse

from kernel_course._checks import check_number
from kernel_course._types import Inputs
from kernel_course.kernels.fast.gaussian_gram import GaussianGram
from kernel_course.kernels.gram import Gram, KernelGram, LinearGram
from kernel_course.kernels.strings import Spectrum
from kernel_course.kernels.vectors import Gaussian, Linear


def fast_gram(kernel: Any, X: Inputs, Z: Inputs) -> Gram:
    """Return the matrix ``kernel(X, Z)`` to about 12 digits, not yet computed.

    A shortcut stands in for a formula, so a subclass that changes ``matrix`` does not get it.
    """
    formula = type(kernel).matrix
    if formula is Gaussian.matrix and not (sparse.issparse(X) or sparse.issparse(Z)):
        gram = GaussianGram(X, Z, check_number("sigma", kernel.sigma))
        if gram.accurate:
            return gram
    # Larger inputs may overflow, and only the kernel's own call checks for that.
    if formula is Linear.matrix and max(X.max(), -X.min(), Z.max(), -Z.min()) <= 1e100:
        return LinearGram(X, Z)
    if formula is Spectrum.matrix:
        return LinearGram(*kernel._counts(X, Z))
    return KernelGram(kernel, X, Z)
