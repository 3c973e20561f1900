"""Losses: the price V(y, f) of predicting f when the truth is y.

Call a loss to get one price for each example: ``Hinge()(y, f)``.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.special import erfcx, expit, log_ndtr

from kernel_course import _checks
from kernel_course._types import Array, ArrayLike

__all__ = [
    "Absolute",
    "CensoredSquare",
    "EpsilonInsensitive",
    "Hinge",
    "Logistic",
    "Loss",
    "Pinball",
    "Square",
    "ZeroOne",
]


class Loss(ABC):
    """What all losses share. ``V(y, f)`` is the value and ``V.derivative(y, f)`` the slope in f.

    y and f have the same shape, or one of them is a single number. To write a loss of your own,
    define :meth:`value` and :meth:`slope`. If it is convex, ``KernelMachine`` can fit it.

    Attributes
    ----------
    lipschitz : float
        The least L with ``|V(y, f) − V(y, g)| ≤ L |f − g|``; infinite if there is none.
    convex : bool
        Whether V is convex in f.
    takes_labels : bool
        Whether the targets must be −1 or +1.
    columns : int
        How many numbers an example carries. If it is more than 1, y has a row for each example:
        first the target, and then whatever else the loss needs.

    Examples
    --------
    A waiting time that was cut short is only a lower limit, so predicting more costs nothing:

    >>> class Censored(Loss):
    ...     columns = 2
    ...
    ...     def value(self, y, f):
    ...         return self.slope(y, f) ** 2 / 4
    ...
    ...     def slope(self, y, f):
    ...         time, ended = y.T
    ...         return 2 * np.where(ended, f - time, np.minimum(f - time, 0))
    >>> Censored()([[3, 1], [3, 0]], 5)
    array([4., 0.])
    """

    lipschitz: float = math.inf
    convex: ClassVar[bool] = True
    takes_labels: ClassVar[bool] = False
    columns: ClassVar[int] = 1

    def __call__(self, y: ArrayLike, f: ArrayLike) -> Array:
        return self.value(*self._checked(y, f))

    def derivative(self, y: ArrayLike, f: ArrayLike) -> Array:
        """Return ∂V/∂f. The losses defined here give 0 at a corner or a jump."""
        return self.slope(*self._checked(y, f))

    @abstractmethod
    def value(self, y: Array, f: Array) -> Array:
        """Return V for each example. y and f are arrays of floats that have passed the checks."""

    @abstractmethod
    def slope(self, y: Array, f: Array) -> Array:
        """Return ∂V/∂f for each example. At a corner, any slope between its two sides' will do."""

    def __repr__(self) -> str:
        settings = ", ".join(f"{name}={value!r}" for name, value in vars(self).items())
        return f"{type(self).__name__}({settings})"

    def _checked(self, y: ArrayLike, f: ArrayLike) -> tuple[Array, Array]:
        y, f = check_loss_targets(self, y), _checks.check_finite("f", f)
        target = y[:, 0] if self.columns > 1 else y
        # NumPy would broadcast a column against a row and price every pair, in silence.
        if target.ndim and f.ndim and target.shape != f.shape:
            raise ValueError(
                f"y and f must have the same shape, but have {target.shape} and {f.shape}."
            )
        return y, f


def check_loss_targets(loss: Loss, y: ArrayLike) -> Array:
    """Return y as an array, if it has the columns and the labels that the loss needs."""
    y = _checks.check_finite("y", y)
    if loss.columns > 1 and (y.ndim != 2 or y.shape[1] != loss.columns):
        raise ValueError(f"{loss} needs y of shape (n, {loss.columns}), but it has {y.shape}.")
    if loss.takes_labels:
        _checks.check_signs(y[:, 0] if loss.columns > 1 else y, needed_by=loss)
    if isinstance(loss, CensoredSquare):
        _checks.check_events(y[:, 1])
    return y


@dataclass(frozen=True)
class Square(Loss):
    """The square loss, ``V = (y − f)²``."""

    def value(self, y: Array, f: Array) -> Array:
        return (y - f) ** 2

    def slope(self, y: Array, f: Array) -> Array:
        return 2 * (f - y)


@dataclass(frozen=True)
class Absolute(Loss):
    """The absolute loss, ``V = |y − f|``."""

    lipschitz = 1.0

    def value(self, y: Array, f: Array) -> Array:
        return np.abs(y - f)

    def slope(self, y: Array, f: Array) -> Array:
        return np.sign(f - y)


@dataclass(frozen=True)
class EpsilonInsensitive(Loss):
    """The ε-insensitive loss, ``V = max(|y − f| − ε, 0)``: errors up to ε are free."""

    epsilon: float = 0.1
    lipschitz = 1.0

    def __post_init__(self) -> None:
        _checks.check_number("epsilon", self.epsilon, zero_allowed=True)

    def value(self, y: Array, f: Array) -> Array:
        return np.maximum(np.abs(y - f) - self.epsilon, 0.0)

    def slope(self, y: Array, f: Array) -> Array:
        return np.where(np.abs(y - f) > self.epsilon, np.sign(f - y), 0.0)


@dataclass(frozen=True)
class Pinball(Loss):
    """The pinball loss, ``V = q max(y − f, 0) + (1 − q) max(f − y, 0)``, for 0 < q < 1.

    Its best prediction is the q-quantile of y.
    """

    q: float = 0.5

    def __post_init__(self) -> None:
        _checks.check_fraction("q", self.q)
        object.__setattr__(self, "lipschitz", max(self.q, 1 - self.q))  # the class is frozen

    def value(self, y: Array, f: Array) -> Array:
        return np.maximum(self.q * (y - f), (1 - self.q) * (f - y))

    def slope(self, y: Array, f: Array) -> Array:
        return (1.0 - self.q) * (f > y) - self.q * (f < y)


@dataclass(frozen=True)
class CensoredSquare(Loss):
    """The square loss for targets of which some are only lower limits (chapter 22).

    y has two columns: the target t, and 1 if it is exact or 0 if it is censored. An exact target
    costs ``(t − f)²``. A censored one costs ``−2τ² ln P(Z > t)``, where Z is normal with mean f and
    standard deviation τ = ``tau``. At τ = 0 that becomes the one-sided ``max(t − f, 0)²``, which
    needs no model of the noise, but predicts too low.

    Examples
    --------
    >>> CensoredSquare()([[3, 1], [3, 0], [6, 0]], 5)
    array([4., 0., 1.])
    """

    tau: float = 0.0
    columns = 2

    def __post_init__(self) -> None:
        _checks.check_number("tau", self.tau, zero_allowed=True)

    def value(self, y: Array, f: Array) -> Array:
        r, tau = y[:, 0] - f, self.tau
        censored = -2 * tau**2 * log_ndtr(-r / tau) if tau else np.maximum(r, 0) ** 2
        return np.where(y[:, 1] == 1, r**2, censored)

    def slope(self, y: Array, f: Array) -> Array:
        r, tau = y[:, 0] - f, self.tau
        # E(Z − f | Z > t). As a density over a tail it would be 0/0 far out; erfcx is their ratio.
        excess = tau * math.sqrt(2 / math.pi) / erfcx(r / tau / 2**0.5) if tau else np.maximum(r, 0)
        return -2 * np.where(y[:, 1] == 1, r, excess)


@dataclass(frozen=True)
class ZeroOne(Loss):
    """The 0-1 loss for labels ±1: ``V = 1`` if ``y f ≤ 0``, and 0 otherwise.

    f = 0 counts as an error; if it did not, the function f ≡ 0 would never be wrong.
    """

    convex = False
    takes_labels = True

    def value(self, y: Array, f: Array) -> Array:
        return np.where(y * f <= 0, 1.0, 0.0)

    def slope(self, y: Array, f: Array) -> Array:
        return np.zeros_like(y * f)


@dataclass(frozen=True)
class Hinge(Loss):
    """The hinge loss for labels ±1, ``V = max(1 − y f, 0)``."""

    lipschitz = 1.0
    takes_labels = True

    def value(self, y: Array, f: Array) -> Array:
        return np.maximum(1 - y * f, 0.0)

    def slope(self, y: Array, f: Array) -> Array:
        return np.where(y * f < 1, -y, 0.0)


@dataclass(frozen=True)
class Logistic(Loss):
    """The logistic loss for labels ±1, ``V = ln(1 + exp(−y f))``.

    It lies above the 0-1 loss only after division by ln 2.
    """

    lipschitz = 1.0
    takes_labels = True

    def value(self, y: Array, f: Array) -> Array:
        return np.logaddexp(0.0, -y * f)  # the formula as written overflows at y f < −709

    def slope(self, y: Array, f: Array) -> Array:
        return -y * expit(-y * f)
