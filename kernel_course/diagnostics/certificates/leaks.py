"""Inputs that occur twice. Rows count as equal if they agree in single precision."""

from contextlib import suppress
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.pipeline import Pipeline

from kernel_course._rows import count_rows, distinct_rows, stack
from kernel_course._types import Inputs, NDArray
from kernel_course.machines.shared.base import Machine


def found_in(Z: Inputs, X: Inputs) -> NDArray[np.bool_]:
    """Return whether each row of Z is also a row of X."""
    Z, X = _comparable(Z), _comparable(X)
    if Z.shape[1:] != X.shape[1:]:
        return np.zeros(Z.shape[0], dtype=bool)
    _, which = distinct_rows(stack(Z, X))
    return np.isin(which[: Z.shape[0]], which[Z.shape[0] :])


def count_repeats(X: Inputs) -> int:
    """Return the number of rows that equal an earlier one."""
    first, which = distinct_rows(_comparable(X))
    return len(which) - len(first)


def saw_other_rows(classifier: Any, X: Inputs) -> bool:
    """Whether the machine inside a classifier shows that it was fitted to more than X."""
    machine, transformed = classifier, False
    while isinstance(machine, Pipeline) or hasattr(machine, "best_estimator_"):
        transformed |= isinstance(machine, Pipeline)
        machine = machine[-1] if isinstance(machine, Pipeline) else machine.best_estimator_
    if not isinstance(machine, Machine):
        return False
    if (machine.support_ >= count_rows(X)).any():
        return True
    return not (transformed or found_in(machine.support_vectors_, X).all())


def _comparable(X: Inputs) -> Inputs:
    """Return a table of numbers in single precision, and any other rows as their text."""
    if sparse.issparse(X):
        X = sparse.csr_array(X)
        return sparse.csr_array((_single(X.data), X.indices, X.indptr), shape=X.shape)
    X = np.asarray(X)
    if X.ndim == 2:
        with suppress(TypeError, ValueError):  # a table with text in it
            return _single(X.astype(np.float64))
    return np.array([str(np.asarray(row).tolist()) for row in X], dtype=object)


def _single(values: NDArray[Any]) -> NDArray[np.float32]:
    """NaN equals nothing, not even itself, so a missing value becomes the least number."""
    with np.errstate(over="ignore"):
        return np.nan_to_num(values.astype(np.float32), nan=float(np.finfo(np.float32).min))
