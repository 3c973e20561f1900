"""The simulated distribution for regression: a curve, and noise."""

import math

import numpy as np
from scipy.special import ndtr

from kernel_course._checks import check_number
from kernel_course._types import Array
from kernel_course.data.simulated.distributions import Distribution, Function, values_of
from kernel_course.losses import Absolute, EpsilonInsensitive, Loss, Square


class NoisyCurve(Distribution):
    """Regression with x uniform on [0, 1], and ``y = curve(x) + τ z`` for independent noise z.

    z has mean 0 and variance 1. So under the square loss the Bayes rule is the curve, and the
    Bayes risk is τ². The absolute and ε-insensitive losses are served too.

    Parameters
    ----------
    curve : function, optional
        Maps a column of inputs to ``E[y | x]``. The default is ``sin(2πx)``.
    tau : float
        The standard deviation of the noise.
    noise : {"gaussian", "exponential"}
        The second is an exponential variable minus its mean. It is skewed: the median of y lies
        ``(1 − ln 2) τ`` below the curve.
    """

    _default_loss = Square()

    def __init__(
        self, curve: Function | None = None, tau: float = 0.3, noise: str = "gaussian"
    ) -> None:
        if noise not in ("gaussian", "exponential"):
            raise ValueError(f'noise must be "gaussian" or "exponential", but it is {noise!r}.')
        self.tau, self.noise = check_number("tau", tau), noise
        self._curve = _sine if curve is None else curve
        self._curve_at_nodes = values_of("curve", self._curve, self._nodes[0])

    def _draw_targets(self, X: Array, rng: np.random.Generator) -> Array:
        n = len(X)
        z = rng.normal(size=n) if self.noise == "gaussian" else rng.exponential(size=n) - 1
        return values_of("curve", self._curve, X) + self.tau * z

    def _conditional_risk(self, predictions: Array, loss: Loss) -> Array:
        gap = predictions - self._curve_at_nodes
        if isinstance(loss, Square):
            return gap**2 + self.tau**2
        a, epsilon = gap / self.tau, _half_width(loss) / self.tau
        # (|z − a| − ε)₊ = (z − a − ε)₊ + (a − ε − z)₊, and E(t − z)₊ = t + E(z − t)₊.
        above, below = self._overshoot(a + epsilon), a - epsilon + self._overshoot(a - epsilon)
        return self.tau * (above + below)

    def _overshoot(self, t: Array) -> Array:
        """Return E(z − t)₊."""
        if self.noise == "gaussian":
            return np.exp(-(t**2) / 2) / math.sqrt(2 * math.pi) - t * ndtr(-t)
        return np.where(t < -1, -t, np.exp(-np.maximum(t + 1, 0)))

    def _best_prediction(self, X: Array, loss: Loss) -> Array:
        mean = values_of("curve", self._curve, X)
        if isinstance(loss, Square):
            return mean
        epsilon = _half_width(loss) / self.tau
        # The best a leaves equal chances on both sides of the tube: P(z < a − ε) = P(z > a + ε).
        a = 0.0 if self.noise == "gaussian" else np.logaddexp(epsilon, -epsilon) - 1
        return mean + self.tau * a


def _sine(X: Array) -> Array:
    return np.sin(2 * np.pi * X)


def _half_width(loss: Loss) -> float:
    """Return the ε of a loss ``(|y − f| − ε)₊``."""
    match loss:
        case Absolute():
            return 0.0
        case EpsilonInsensitive():
            return loss.epsilon
    raise ValueError(
        f"For regression, loss must be Square, Absolute or EpsilonInsensitive, but it is {loss!r}."
    )
