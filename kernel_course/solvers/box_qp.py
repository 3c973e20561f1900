"""The dual of every support vector machine: one quadratic programme (QP) in a box::

    maximise    D(c) = yᵀc − ½ cᵀKc − ε Σ|cᵢ|
    subject to  loᵢ ≤ cᵢ ≤ hiᵢ,  and Σcᵢ fixed if there is an offset

Chapter 9 derives it for classification, in "The dual" and "Solving it", and chapter 10 for
regression. The machine's least objective is 2λ times the greatest D. A sample weight multiplies
its example's walls.

==============  =======  ===  =================  =====
Machine         y        ε    Box                Σcᵢ
==============  =======  ===  =================  =====
classification  labels   0    [0, C] or [−C, 0]  0
regression      targets  ε    [−C, C]            0
novelty         0        0    [0, 1]             νn
preference      1        0    [0, C]             free
==============  =======  ===  =================  =====

Up to 100 examples go straight to :mod:`kernel_course.solvers.smo`. More go to a tuned copy of its
loops, by way of :mod:`kernel_course.solvers.decomposition`, which divides problems of over 400.
"""

from dataclasses import dataclass, replace

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from kernel_course._checks import warn
from kernel_course._psd import round_off
from kernel_course._types import Array
from kernel_course.kernels.gram import Gram, SymmetricGram
from kernel_course.solvers import smo
from kernel_course.solvers.decomposition import UNDIVIDED, Ascent, quickest

SMALL = 100  # examples
MAX_STEPS = 10_000_000  # the limit on steps, unless the next one allows more
MAX_STEPS_PER_EXAMPLE = 500


@dataclass(frozen=True)
class BoxQP:
    """The problem above, to be solved until the violation v is at most ``tol``."""

    K: Gram
    y: Array
    lo: Array
    hi: Array
    epsilon: float
    offset: bool
    tol: float

    def dual(self, c: Array, Kc: Array) -> float:
        """Return D(c)."""
        return float(self.y @ c - 0.5 * c @ Kc - self.epsilon * np.abs(c).sum())

    def slopes(self, c: Array, Kc: Array) -> tuple[Array, Array]:
        """Return the slopes e of the coefficients that can rise, and of those that can fall."""
        return smo.slopes(self.y, c, Kc, self.lo, self.hi, self.epsilon)

    def offset_and_violation(self, e_rise: Array, e_fall: Array) -> tuple[float, float]:
        """Return b and v. The KKT conditions, e_rise ≤ b ≤ e_fall, hold to within v/2."""
        top, bottom = float(e_rise.max()), float(e_fall.min())
        # b is the midpoint of the two. If nothing can rise, or nothing fall, it is the finite one.
        ends = [end for end in (top, bottom) if abs(end) < np.inf]
        b = sum(ends) / len(ends) if self.offset and ends else 0.0
        return b, 2 * max(top - b, b - bottom, 0.0)  # with an offset, this is top − bottom

    def smo_steps(self, c: Array, Kc: Array, limit: int) -> int:
        """Improve c and Kc in place by at most ``limit`` steps. Return how many were taken."""
        loop = smo.pair_steps if self.offset else smo.single_steps
        return loop(self.K.whole(), self.y, c, Kc, self.lo, self.hi, self.epsilon, self.tol, limit)


@dataclass(frozen=True)
class BoxQPSolution:
    """The coefficients c, the values Kc, the offset b, D(c) and the steps taken.

    ``largest`` is the largest Kᵢᵢ that the solver met, which sets the size of the round-off.
    """

    c: Array
    Kc: Array
    b: float
    dual: float
    steps: int
    largest: float

    @property
    def indefinite(self) -> bool:
        """Whether cᵀKc is more negative than round-off, so that K is not a Gram matrix."""
        return bool(self.c @ self.Kc < -round_off(len(self.c) * self.largest * (self.c @ self.c)))


def solve_box_qp(qp: BoxQP, start: tuple[Array, Array] | None = None) -> BoxQPSolution:
    """Maximise D, from a feasible c and its Kc, which by default are 0. The start sets Σcᵢ.

    If the limit on steps comes first, a ``ConvergenceWarning`` says so, and the result is feasible
    but not optimal.
    """
    n = len(qp.y)
    qp = replace(qp, K=SymmetricGram(qp.K.whole()) if n <= SMALL else quickest(qp.K, UNDIVIDED**2))
    c, Kc = (np.zeros(n), np.zeros(n)) if start is None else (start[0].copy(), start[1].copy())
    steps, max_steps = 0, max(MAX_STEPS, MAX_STEPS_PER_EXAMPLE * n)
    ascent = None if n <= SMALL else Ascent(qp, c, Kc)

    while True:
        if ascent is None:  # a small problem
            taken = qp.smo_steps(c, Kc, min(smo.BURST, max_steps - steps))
            largest = qp.K.whole().diagonal().max()
        else:
            taken, largest = ascent.improve(max_steps - steps), ascent.largest
        steps += taken

        # Each step adds a little round-off to Kc. If that may matter, compute Kc afresh.
        Kc_error = 8 * np.finfo(float).eps * largest * np.linalg.norm(c)
        if Kc_error * np.sqrt(steps) > 1e-3 * qp.tol:
            Kc[:] = qp.K.times(c[c != 0], np.arange(n), np.flatnonzero(c))
        b, v = qp.offset_and_violation(*qp.slopes(c, Kc))
        if v <= qp.tol or not taken:  # no step is taken if SMO itself finds v ≤ tol
            break
        if steps >= max_steps or v <= Kc_error:
            warn(
                f"The solver stopped after {steps:,} steps, with the optimality conditions off by "
                f"{v:.2g} (tol is {qp.tol:.2g}). The usual cause is unscaled data: scale the "
                "features, for example with StandardScaler. Or raise lam or tol.",
                ConvergenceWarning,
            )
            break
    return BoxQPSolution(c, Kc, b, qp.dual(c, Kc), steps, largest)
