"""The score of held-out predictions."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.metrics import get_scorer, r2_score

from kernel_course._types import Array, Inputs, NDArray, Rows
from kernel_course.machines.checks.inputs import Sample
from kernel_course.machines.shared.votes import Classifier, winners

Scoring = str | Callable[..., float] | None


class Judge:
    """Scores held-out predictions: by accuracy or R², unless another scoring is named."""

    def __init__(self, scoring: Scoring, sample: Sample, classes: NDArray[Any] | None) -> None:
        if not (scoring is None or isinstance(scoring, str) or callable(scoring)):
            raise TypeError(f"scoring must be one name or one scorer, but it is {scoring!r}.")
        self.scorer = None if scoring is None else get_scorer(scoring)
        self.sample, self.classes = sample, classes

    def score(self, rows: Rows, f: Array) -> float:
        """Score the values f, which a machine's ``decision_function`` or ``predict`` would give."""
        y, w = self.sample.y[rows], self.sample.weights[rows]
        if self.scorer is not None:
            stand_in = _Regressor(f) if self.classes is None else _Classifier(f, self.classes)
            weights = {} if (w == w[0]).all() else {"sample_weight": w}
            try:
                return self.scorer(stand_in, self.sample.X[rows], y, **weights)
            except AttributeError as error:
                error.add_note("The scorer is offered only predict and decision_function.")
                raise
        # scikit-learn's scorers would take longer to check their input than we take to fit.
        if self.classes is not None:
            return w @ (self.classes[winners(f)] == y) / w.sum()
        if len(y) < 2:
            raise ValueError(
                'R² is undefined on a fold of 1 sample. Pass scoring="neg_mean_squared_error".'
            )
        if not np.ptp(y, axis=0).all():  # constant targets: follow scikit-learn's convention
            return r2_score(y, f, sample_weight=w)
        return float(np.mean(1 - w @ (y - f) ** 2 / (w @ (y - w @ y / w.sum()) ** 2)))


class _Regressor(RegressorMixin, BaseEstimator):
    """A scorer wants an estimator. This one hands over values that are already known."""

    def __init__(self, f: Array) -> None:
        self.f = f

    def predict(self, X: Inputs) -> Array:
        return self.f


class _Classifier(Classifier, BaseEstimator):
    def __init__(self, f: Array, classes: NDArray[Any]) -> None:
        self.f, self.classes, self.classes_ = f, classes, classes

    def decision_function(self, X: Inputs) -> Array:
        return self.f
