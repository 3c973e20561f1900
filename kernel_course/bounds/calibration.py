"""From the excess risk under a convex surrogate to the excess 0-1 risk (chapter 4)."""

import numpy as np
from scipy.special import xlog1py

from kernel_course._types import Array, ArrayLike
from kernel_course.bounds._arguments import Numbers, checked, plain
from kernel_course.bounds._inverses import upper_inverse
from kernel_course.losses import Hinge, Logistic, Loss, Square


def calibration_function(t: ArrayLike, loss: Loss) -> Numbers:
    """Return ψ(t), for t in [0, 1]. For every f and every distribution with labels ±1::

        ψ(R(f) − R*) ≤ R_φ(f) − R_φ*

    R is the 0-1 risk of sign f, and R_φ the risk under ``loss``. The stars are infima over *all*
    functions; with the best of a smaller class in their place, the inequality is false.

    ψ(t) is t for ``Hinge()``, t² for ``Square()``, and for ``Logistic()``
    ½[(1 + t) ln(1 + t) + (1 − t) ln(1 − t)].

    Source: Bartlett, Jordan and McAuliffe (2006), Convexity, classification, and risk bounds.
    """
    (t,) = checked(t=t)
    _check_surrogate(loss)
    if isinstance(loss, Logistic):
        return plain(_logistic_psi(t))
    return plain(t**2 if isinstance(loss, Square) else t.copy())


def calibration_excess(surrogate_excess: ArrayLike, loss: Loss) -> Numbers:
    """Return ψ⁻¹(R_φ(f) − R_φ*), the bound of :func:`calibration_function` on the excess 0-1 risk.

    The logistic ψ never exceeds ln 2, and for a larger excess we return the trivial bound 1.

    >>> calibration_excess(surrogate_excess=0.04, loss=Square())
    0.2
    """
    (excess,) = checked(surrogate_excess=surrogate_excess)
    _check_surrogate(loss)
    if isinstance(loss, Logistic):
        return plain(np.where(excess > 0, upper_inverse(_logistic_psi, excess, start=0), 0))
    return plain(np.sqrt(excess) if isinstance(loss, Square) else excess.copy())


def _logistic_psi(t: Array) -> Array:
    # The formula's terms cancel for a tiny t, where ψ = t²/2 + t⁴/12 + … to the last digit.
    return np.where(t < 1e-4, t**2 / 2 + t**4 / 12, (xlog1py(1 + t, t) + xlog1py(1 - t, -t)) / 2)


def _check_surrogate(loss: Loss) -> None:
    if type(loss) not in (Hinge, Square, Logistic):
        raise ValueError(
            "loss must be Hinge(), Square() or Logistic(), from kernel_course.losses, "
            f"but it is {loss!r}."
        )
