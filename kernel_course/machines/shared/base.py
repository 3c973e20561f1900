"""What every kernel machine is: a function ``f(x) + b = Σ cᵢ K(xᵢ, x) + b``."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone
from sklearn.utils import Tags

from kernel_course._types import Array, Inputs
from kernel_course.kernels import Gaussian, Kernel, pairwise
from kernel_course.kernels.base import KernelFunction
from kernel_course.kernels.fast.shortcuts import fast_gram
from kernel_course.machines.checks.inputs import Sample, new_inputs

KernelLike = Kernel | KernelFunction | None


class Machine(BaseEstimator):
    """Tells scikit-learn what a kernel takes. Each subclass has the whole of its own ``fit``.

    Several problems solved at once (outputs, or pairs of classes) share the xᵢ, and each has a
    column of c and an entry in the other attributes.
    """

    kernel: KernelLike

    kernel_: Kernel
    support_: Any  # the row numbers of the xᵢ
    support_vectors_: Inputs  # the xᵢ
    dual_coef_: Array  # the cᵢ
    intercept_: Any  # b
    rkhs_norm_: Any  # ‖f‖
    objective_: Any
    duality_gap_: Any
    n_iter_: int

    def set_params(self, **params: Any) -> Self:
        """Set parameters. ``kernel__sigma`` and its like change a copy of the kernel."""
        super().set_params(**with_own_kernel(self.kernel, params))
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        strings = getattr(self.kernel, "takes", None) == "strings"
        tags.input_tags.pairwise = pairwise.is_pairwise(self.kernel)  # a fold cuts columns too
        tags.input_tags.string = tags.input_tags.one_d_array = strings
        tags.input_tags.sparse = tags.input_tags.two_d_array = not strings
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "dual_coef_")


def store_function(
    machine: Machine, sample: Sample, c: Array, b: ArrayLike, norm_squared: ArrayLike, single: bool
) -> None:
    """Give the machine its f and b. c has a row for each example, and a column for each problem."""
    used = np.flatnonzero(c.any(axis=1))
    machine.kernel_, machine.support_ = sample.kernel, sample.rows[used]
    machine.support_vectors_ = pairwise.support_vectors(sample.kernel, sample.X, used)
    machine.intercept_ = per_problem(b, single)
    machine.rkhs_norm_ = per_problem(np.sqrt(np.maximum(norm_squared, 0)), single)
    machine.dual_coef_ = c[used, 0] if single else c[used]


def evaluate(machine: Machine, X: Inputs, make_gram: pairwise.MakeGram = fast_gram) -> Array:
    """Return f(x) + b for each row of X, without holding all the kernel values at once.

    A machine that factorises K passes ``KernelGram``: with a small λ, it needs every digit.
    """
    inputs = new_inputs(machine, X)
    if not len(machine.support_):
        return np.zeros((inputs.shape[0], *machine.dual_coef_.shape[1:])) + machine.intercept_
    return pairwise.expansion(machine, inputs, make_gram) + machine.intercept_


def with_own_kernel(kernel: KernelLike, params: dict[str, Any]) -> dict[str, Any]:
    """If the parameters change the kernel, add a copy of it, since others may share it."""
    if not any(name.startswith("kernel__") for name in params):
        return params
    kernel = params.get("kernel", kernel)
    return params | {"kernel": Gaussian(sigma=1.0) if kernel is None else clone(kernel, safe=False)}


def per_problem(values: ArrayLike, single: bool) -> Any:
    """Return a float for a single problem, and an array for several."""
    array = np.asarray(values, dtype=np.float64)
    return array.item() if single else array
