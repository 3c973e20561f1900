"""Simulated distributions for classification, each given by η(x) = P(y = +1 | x)."""

from abc import abstractmethod
from functools import cached_property

import numpy as np
from scipy.special import expit, logit, ndtr, ndtri
from scipy.stats import qmc

from kernel_course import losses
from kernel_course._checks import check_count, check_finite, check_fraction, check_number
from kernel_course._types import Array, ArrayLike
from kernel_course.data.simulated.distributions import Distribution, Function, values_of

SOBOL_POINTS = 2**14  # for each Gaussian class


class _Classification(Distribution):
    """Labels ±1, drawn with ``P(y = +1 | x) = η(x)``."""

    _default_loss = losses.ZeroOne()

    def eta(self, X: ArrayLike) -> Array:
        """Return ``η(x) = P(y = +1 | x)`` for each row of X."""
        return self._eta(self._inputs(X))

    @abstractmethod
    def _eta(self, X: Array) -> Array: ...

    @cached_property
    def _eta_at_nodes(self) -> Array:
        return self._eta(self._nodes[0])

    def _draw_targets(self, X: Array, rng: np.random.Generator) -> Array:
        return np.where(rng.random(len(X)) < self._eta(X), 1.0, -1.0)

    def _conditional_risk(self, predictions: Array, loss: losses.Loss) -> Array:
        eta = self._eta_at_nodes
        return eta * loss(1, predictions) + (1 - eta) * loss(-1, predictions)

    def _best_prediction(self, X: Array, loss: losses.Loss) -> Array:
        eta = self._eta(X)
        likelier = np.where(eta >= 0.5, 1.0, -1.0)  # never 0, which is an error for both labels
        match loss:
            case losses.ZeroOne() | losses.Hinge() | losses.Absolute():
                return likelier
            case losses.EpsilonInsensitive():
                return likelier * max(1 - loss.epsilon, 0)
            case losses.Square():
                return 2 * eta - 1
            case losses.Logistic():
                # Where η is 0 or 1 the minimiser is infinite; ±35 comes within 1e-15 of its risk.
                return np.clip(logit(eta), -35, 35)
        raise ValueError(f"The Bayes rule is not known for the loss {loss!r}.")


class NoisyLabels(_Classification):
    """Classification with x uniform on [0, 1], and any η.

    Parameters
    ----------
    eta : function, optional
        Maps a column of inputs to ``P(y = +1 | x)``. The default is ``½ + 0.4 sin(5πx)``, whose
        Bayes rule changes sign at 0.2, 0.4, 0.6 and 0.8, and has the risk ``½ − 0.8/π ≈ 0.245``.
    """

    def __init__(self, eta: Function | None = None) -> None:
        self._function = _wave if eta is None else eta
        self._eta_at_nodes = self._eta(self._nodes[0])  # now, so that a bad η is refused at once

    def _eta(self, X: Array) -> Array:
        eta = values_of("eta", self._function, X)
        if (outside := (eta < 0) | (eta > 1)).any():
            raise ValueError(f"eta must lie in [0, 1], but it takes the value {eta[outside][0]:g}.")
        return eta


class NoisyThreshold(_Classification):
    """Classification with x uniform on [0, 1]: +1 from a threshold on, and some labels flipped.

    Parameters
    ----------
    threshold : float
        Where the Bayes rule changes from −1 to +1, in [0, 1].
    flip : float
        The chance that a label is flipped, in [0, ½]. It is the Bayes risk.
    """

    def __init__(self, threshold: float = 0.5, flip: float = 0.1) -> None:
        self.threshold = _check_at_most("threshold", threshold, 1)
        self.flip = _check_at_most("flip", flip, 0.5)

    def threshold_risk(self, t: ArrayLike) -> Array:
        """Return the exact 0-1 risk of "+1 if x ≥ t", for each t.

        For t in [0, 1] it is ``flip + (1 − 2 flip) |t − threshold|``.
        """
        t = np.clip(check_finite("t", t), 0, 1)
        return self.flip + (1 - 2 * self.flip) * np.abs(t - self.threshold)

    def _eta(self, X: Array) -> Array:
        return np.where(X[:, 0] >= self.threshold, 1 - self.flip, self.flip)


class TwoGaussians(_Classification):
    """Two round Gaussian classes of unit variance, centred at ``±distance/2`` on the first axis.

    ``linear_risk`` and the Bayes risk of the 0-1 loss are exact. Other risks are averages over
    32,768 fixed quasi-random points. For a smooth boundary they are good to about 1e-3 in the
    plane, and to a few times that in higher dimensions.

    Parameters
    ----------
    distance : float
        How far apart the centres are.
    d : int
        The dimension. All coordinates but the first are pure noise.
    prior : float
        ``P(y = +1)``, strictly between 0 and 1.
    """

    def __init__(self, distance: float = 2.0, d: int = 2, prior: float = 0.5) -> None:
        self.distance = check_number("distance", distance)
        self.d = check_count("d", d)
        self.prior = check_fraction("prior", prior)

    def linear_risk(self, w: ArrayLike, b: ArrayLike = 0.0) -> Array:
        """Return the exact 0-1 risk of ``f(x) = w·x + b``; for several rules, stack w in rows.

        Given y, the margin ``y f(x)`` is Gaussian with mean ``w₁ distance/2 + y b`` and standard
        deviation ``‖w‖``. An error is a margin of at most 0.
        """
        w, b = check_finite("w", w), check_finite("b", b)
        if w.shape[-1:] != (self.d,):
            raise ValueError(f"w must have {self.d} entries a rule, but its shape is {w.shape}.")
        norm = np.linalg.norm(w, axis=-1)

        def error_rate(y: int) -> Array:
            mean = w[..., 0] * self.distance / 2 + y * b
            return np.where(norm > 0, ndtr(-mean / np.where(norm > 0, norm, 1)), mean <= 0)

        return self.prior * error_rate(1) + (1 - self.prior) * error_rate(-1)

    def bayes_risk(self, loss: losses.Loss | None = None) -> float:
        """Return R*. For the 0-1 loss and equal priors it is ``Φ(−distance/2)``."""
        if isinstance(self._loss(loss), losses.ZeroOne):
            return float(self.linear_risk(2 * self._centre, logit(self.prior)))
        return super().bayes_risk(loss)

    @property
    def _centre(self) -> Array:
        """The centre of the class +1."""
        return np.eye(1, self.d)[0] * self.distance / 2

    def _eta(self, X: Array) -> Array:
        # Bayes' theorem: in the ratio of the two densities the squares cancel.
        return expit(self.distance * X[:, 0] + logit(self.prior))

    def _draw_inputs(self, n: int, rng: np.random.Generator) -> Array:
        side = np.where(rng.random((n, 1)) < self.prior, 1, -1)
        return side * self._centre + rng.normal(size=(n, self.d))

    @cached_property
    def _nodes(self) -> tuple[Array, Array]:
        # A grid would grow exponentially with d. Sobol points fill the cube evenly in any d.
        cube = qmc.Sobol(self.d, seed=0).random(SOBOL_POINTS)
        cloud = self._centre + ndtri(cube + 2.0**-31)  # half their spacing, as ndtri(0) = −∞
        weights = np.repeat([self.prior, 1 - self.prior], SOBOL_POINTS) / SOBOL_POINTS
        return np.vstack([cloud, -cloud]), weights


def _wave(X: Array) -> Array:
    return 0.5 + 0.4 * np.sin(5 * np.pi * X)


def _check_at_most(name: str, value: object, limit: float) -> float:
    number = check_number(name, value, zero_allowed=True)
    if number > limit:
        raise ValueError(f"{name} must be at most {limit}, but it is {value}.")
    return number
