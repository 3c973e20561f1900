"""Stability measured by experiment: change one example, refit, and see how far the answer moves."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.utils import _safe_indexing, get_tags

from kernel_course._checks import check_finite, plain_targets
from kernel_course._rows import count_rows, dense, stack
from kernel_course._types import Array, ArrayLike, Inputs, NDArray, Rows

LossFunction = Callable[[Array, Array], ArrayLike]


@dataclass(frozen=True)
class MeasuredStability:
    """What :func:`measure_stability` saw.

    Attributes
    ----------
    beta : float
        A *lower* estimate of the uniform stability β. It is the largest of ``changes``, halved if
        examples were replaced, since a replacement can move the loss by 2β.
    changes : ndarray
        For each of ``rows``, the largest change at any probe.
    rows : ndarray
        The rows that were deleted or replaced, one at a time.
    """

    beta: float
    changes: Array
    rows: Rows


def measure_stability(
    estimator: BaseEstimator,
    X: Inputs,
    y: ArrayLike,
    *,
    loss: LossFunction | None = None,
    X_probe: Inputs = None,
    y_probe: ArrayLike | None = None,
    replacements: tuple[Inputs, ArrayLike] | None = None,
    rows: ArrayLike | None = None,
) -> MeasuredStability:
    """Delete or replace each example in turn, refit, and record the largest change (chapter 15).

    With f fitted to the whole sample and fᵢ to the changed one, the change for row i is::

        max over the probes (x, y) of |V(y, f(x)) − V(y, fᵢ(x))|

    The result is **only a lower estimate of β**, which is the largest change over *every* sample
    and *every* (x, y). It can show that an algorithm is unstable, never that it is stable. Do not
    pass it to ``bounds.stability_width``: that needs an upper bound, such as ``stability_beta``.

    Parameters
    ----------
    estimator : a scikit-learn regressor, classifier or pipeline
        It is cloned for each fit, and not changed. Each ``random_state`` that is None is set to 0,
        a splitter's too, so that chance does not pass for instability. For a regressor f is
        ``predict``. For a classifier it is ``decision_function``; failing that 2p − 1, from
        ``predict_proba``; and failing that ±1, from ``predict``. Of several outputs or classes, the
        largest change counts.
    X, y
        The sample, in any form that the estimator takes.
    loss : function of (y, f), optional
        Such as ``Hinge()``. It must return a value for each probe. A classifier must have two
        classes, and the loss gets +1 for ``classes_[1]`` and −1 for the other. Without a loss, the
        change in f itself is measured, and ``beta`` estimates the stability of the predictions.
    X_probe, y_probe : optional
        Where to compare the fits; by default, on the sample. ``y_probe`` serves only the loss.
    replacements : (X_new, y_new), optional
        An example to put in the place of each of ``rows``. By default the rows are deleted.
    rows : sequence of int, optional
        The positions to try, each at the cost of one fit. By default, all of them.

    Examples
    --------
    >>> from sklearn.dummy import DummyRegressor
    >>> mean = measure_stability(DummyRegressor(), [[0], [1], [2], [3]], [0, 0, 0, 1])
    >>> mean.beta, mean.changes.round(3).tolist()
    (0.25, [0.083, 0.083, 0.083, 0.25])
    """
    template = _seeded(estimator)
    pairwise = get_tags(template).input_tags.pairwise
    X, targets = _examples("X and y", X, y)
    n = len(targets)
    if n < 2:
        raise ValueError(f"Measuring stability needs at least 2 examples, but there are {n}.")
    chosen = _positions(rows, n)
    probes, probe_targets = _probes(X, targets, X_probe, y_probe, loss)
    pool, pool_targets = X, targets
    if replacements is not None:
        if pairwise:
            raise ValueError(
                "A precomputed matrix has no entries for new examples. Delete instead."
            )
        pool, pool_targets = _with_replacements(X, targets, replacements, len(chosen))

    def fit(keep: Rows) -> Any:
        inputs = _safe_indexing(pool, keep)
        return clone(template).fit(inputs[:, keep] if pairwise else inputs, pool_targets[keep])

    def observe(model: Any, keep: Rows) -> Array:
        f = _scores(model, probes[:, keep] if pairwise else probes)
        return f if loss is None else _losses(loss, model, probe_targets, f)

    if pairwise:  # its columns are examples too, and must be cut with its rows
        pool, probes = _matrix("X", X, n), _matrix("X_probe", probes, n)
    everyone = np.arange(n)
    whole = fit(everyone)
    before = observe(whole, everyone)
    changes = np.empty(len(chosen))
    for k, row in enumerate(chosen):
        keep = np.delete(everyone, row)
        if replacements is not None:
            keep = np.insert(keep, row, n + k)  # in the same place, in case order matters
        if is_classifier(whole) and set(pool_targets[keep].flat) != set(targets.flat):
            raise ValueError(
                f"Changing row {row} changes the set of classes, so the two fits cannot be "
                "compared. Leave it out of rows."
            )
        changes[k] = np.abs(observe(fit(keep), keep) - before).max()
    beta = float(changes.max()) / (1 if replacements is None else 2)
    return MeasuredStability(beta, changes, chosen)


def _seeded(estimator: BaseEstimator) -> Any:
    template = clone(estimator)
    if not hasattr(template, "predict"):
        raise TypeError(f"estimator must be able to predict, but {estimator!r} cannot.")
    unseeded = {
        name: 0
        for name, value in template.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    }
    for value in template.get_params().values():
        # A splitter is no estimator, so set_params cannot reach its seed. This one is a copy.
        shuffles = hasattr(value, "split") and getattr(value, "shuffle", True)
        if shuffles and getattr(value, "random_state", 0) is None:
            value.random_state = 0
    return template.set_params(**unseeded)


def _examples(names: str, X: Inputs, y: ArrayLike) -> tuple[Inputs, NDArray[Any]]:
    targets = np.asarray(plain_targets(y))
    if targets.shape[:1] != (count_rows(X),):
        raise ValueError(
            f"{names} must have a target for each input, but there are {count_rows(X)} inputs, "
            f"and the targets have shape {targets.shape}."
        )
    return X.tocsr() if sparse.issparse(X) else X, targets


def _positions(rows: ArrayLike | None, n: int) -> Rows:
    chosen = np.arange(n) if rows is None else np.array(rows)
    if chosen.ndim != 1 or not len(chosen) or chosen.dtype.kind not in "iu":
        raise ValueError(f"rows must be a list of one or more whole numbers, but it is {rows!r}.")
    if (outside := (chosen < 0) | (chosen >= n)).any():
        raise ValueError(f"rows must lie from 0 to {n - 1}, but it holds {chosen[outside][0]}.")
    return chosen.astype(np.intp)


def _probes(
    X: Inputs, y: NDArray[Any], X_probe: Inputs, y_probe: ArrayLike | None, loss: object
) -> tuple[Inputs, Any]:
    if loss is not None and (isinstance(loss, type) or not callable(loss)):
        raise TypeError(f"loss must be a function of (y, f) such as Hinge(), but it is {loss!r}.")
    if y_probe is not None and (X_probe is None or loss is None):
        raise ValueError("y_probe is used only together with X_probe and a loss.")
    if X_probe is None:
        return X, y
    if loss is None:
        return X_probe, None
    if y_probe is None:
        raise ValueError("A loss needs targets at the probes: pass y_probe with X_probe.")
    return _examples("X_probe and y_probe", X_probe, y_probe)


def _matrix(name: str, K: Inputs, n: int) -> Inputs:
    K = K.tocsr() if sparse.issparse(K) else np.asarray(K)
    if K.shape[1:] != (n,):
        raise ValueError(
            f"A precomputed {name} needs a column for each of the {n} examples, "
            f"but its shape is {K.shape}."
        )
    return K


def _with_replacements(
    X: Inputs, y: NDArray[Any], replacements: tuple[Inputs, ArrayLike], count: int
) -> tuple[Inputs, NDArray[Any]]:
    """Return the sample with the replacements below it, in the sample's own kind of container."""
    if not isinstance(replacements, tuple | list) or len(replacements) != 2:
        raise TypeError("replacements must be a pair, (X_new, y_new).")
    X_new, y_new = _examples("replacements", *replacements)
    if len(y_new) != count:
        raise ValueError(
            f"replacements must hold an example for each of the {count} rows to be tried, "
            f"but it holds {len(y_new)}."
        )
    targets = np.concatenate([y, y_new])
    if isinstance(X, list | tuple) and isinstance(X[0], str):
        return [*X, *X_new], targets
    if np.shape(X)[1:] != np.shape(X_new)[1:]:
        raise ValueError(
            f"replacements must have the features of X, but the shapes are {np.shape(X_new)} "
            f"and {np.shape(X)}."
        )
    if sparse.issparse(X):
        return type(X)(stack(X, X_new)), targets
    if hasattr(X, "iloc"):
        import pandas as pd  # the caller has loaded it already

        new = pd.Series(X_new) if X.ndim == 1 else pd.DataFrame(X_new, columns=X.columns)
        return pd.concat([X, new]), targets
    return stack(X, dense(X_new)), targets


def _scores(model: Any, X: Inputs) -> Array:
    """Return f at the rows of X. For two classes it is a vector, positive for ``classes_[1]``."""
    if not is_classifier(model):
        f = model.predict(X)
    elif hasattr(model, "decision_function"):
        f = model.decision_function(X)
    else:
        if hasattr(model, "predict_proba"):
            p = np.asarray(model.predict_proba(X))
        else:
            p = np.asarray(model.predict(X))[:, None] == model.classes_
        f = 2.0 * (p[:, 1] if p.shape[1:] == (2,) else p) - 1
    return check_finite("The estimator's output", f)


def _losses(loss: LossFunction, model: Any, y: NDArray[Any], f: Array) -> Array:
    if is_classifier(model):
        if f.ndim != 1 or len(model.classes_) != 2:
            raise ValueError("A loss needs a classifier with two classes. Measure f: pass no loss.")
        if (unknown := ~np.isin(y, model.classes_)).any():
            raise ValueError(f"y_probe holds {y[unknown][0]}, which is not a class of y.")
        y = np.where(y == model.classes_[1], 1.0, -1.0)
    if y.size != f.size:
        raise ValueError(f"The targets have shape {y.shape}, but the predictions {f.shape}.")
    values = check_finite("The loss", loss(y.reshape(f.shape), f))
    if values.shape[:1] != f.shape[:1]:
        raise ValueError(
            f"loss must return a value for each of the {len(f)} probes, not their mean or sum, "
            f"but it returned shape {values.shape}."
        )
    return values
