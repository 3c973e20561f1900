"""What the simulated distributions share: a true risk and a Bayes rule that we can compute.

The true risk is an average over x of the conditional risk, ``R(f) = E[ E[V(y, f(x)) | x] ]``.
The inner expectation always has a closed form here. The outer one is a weighted sum over fixed
inputs, the nodes, so a risk costs one call of f and is the same every time.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property

import numpy as np

from kernel_course._checks import check_count, check_finite, check_one_each, check_points
from kernel_course._types import Array, ArrayLike
from kernel_course.losses import Loss

Function = Callable[[Array], ArrayLike]

CELLS = 10_000  # of the midpoint rule on [0, 1]


class Distribution(ABC):
    """What the simulated distributions of (x, y) share.

    Inputs are matrices with one point in each row, as for a machine; on an interval a plain vector
    will do too. A function f gets such a matrix, and returns one number for each row (as a vector
    or a column), or a single number if it is constant. The loss defaults to ``ZeroOne()`` for
    classification and to ``Square()`` for regression.

    On [0, 1], x is uniform, and risks come from the midpoint rule with 10,000 cells. For a smooth
    integrand its error is under 1e-9 times the largest second derivative, and each jump adds at
    most 1e-4 times its height. So a 0-1 risk is good to 1e-4 for each sign change of f and each
    jump of η. Detail finer than a cell is not seen.

    Attributes
    ----------
    d : int
        The dimension of x.
    """

    d: int = 1
    _default_loss: Loss

    def sample(self, n: int, seed: int | np.random.Generator) -> tuple[Array, Array]:
        """Draw n i.i.d. examples: X of shape (n, d), and y of shape (n,).

        The same integer seed gives the same sample. A generator gives a new one on each call.
        """
        rng = np.random.default_rng(seed)
        X = self._draw_inputs(check_count("n", n), rng)
        return X, self._draw_targets(X, rng)

    def risk(self, f: Function, loss: Loss | None = None) -> float:
        """Return the true risk ``R(f) = E V(y, f(x))``."""
        X, weights = self._nodes
        predictions = values_of("f", f, X.copy())  # a copy, so that f cannot move the nodes
        return float(weights @ self._conditional_risk(predictions, self._loss(loss)))

    def bayes_rule(self, X: ArrayLike, loss: Loss | None = None) -> Array:
        """Return f*(x), a prediction of least conditional risk, for each row of X."""
        return self._best_prediction(self._inputs(X), self._loss(loss))

    def bayes_risk(self, loss: Loss | None = None) -> float:
        """Return ``R* = R(f*)``, the least risk of any function."""
        return self.risk(lambda X: self.bayes_rule(X, loss), loss)

    @abstractmethod
    def _draw_targets(self, X: Array, rng: np.random.Generator) -> Array: ...

    @abstractmethod
    def _conditional_risk(self, predictions: Array, loss: Loss) -> Array:
        """Return E[V(y, prediction) | x] at each node x."""

    @abstractmethod
    def _best_prediction(self, X: Array, loss: Loss) -> Array: ...

    def _draw_inputs(self, n: int, rng: np.random.Generator) -> Array:
        return rng.random((n, 1))

    @cached_property
    def _nodes(self) -> tuple[Array, Array]:
        """The inputs and weights that stand in for the distribution of x."""
        return (np.arange(CELLS)[:, None] + 0.5) / CELLS, np.full(CELLS, 1 / CELLS)

    def _inputs(self, X: ArrayLike) -> Array:
        X = check_finite("X", X)
        return check_points("X", X.reshape(-1, 1) if self.d == 1 and X.ndim < 2 else X, self.d)

    def _loss(self, loss: Loss | None) -> Loss:
        if loss is None:
            return self._default_loss
        if not isinstance(loss, Loss):
            raise TypeError(f"loss must be a loss such as Square(), but it is {loss!r}.")
        return loss


def values_of(name: str, f: Function, X: Array) -> Array:
    """Return f at the rows of X, as a vector."""
    if not callable(f):
        raise TypeError(f"{name} must be a function of a matrix of inputs, but it is {f!r}.")
    values = check_finite(f"{name}(X)", f(X))
    return check_one_each(f"{name}(X)", values, len(X)) if values.ndim else np.full(len(X), values)
