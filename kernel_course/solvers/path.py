"""The box QP for a rising sequence of C, each started from the solution before it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from kernel_course.solvers.box_qp import BoxQP, BoxQPSolution, solve_box_qp


def solve_path(qp: BoxQP, Cs: Iterable[float]) -> Iterator[BoxQPSolution]:
    """Yield the solution in the box [C·lo, C·hi] for each C, in rising order.

    When the box grows, a multiple s·c of the last solution is still feasible, and its Kc is known.
    The best s lies between 1, if no coefficient was at a wall, and the growth of the box.
    """
    fit, last_C = None, 0.0
    for C in Cs:
        lo, hi, start = C * qp.lo, C * qp.hi, None
        if fit is not None and (curvature := fit.c @ fit.Kc) > 0:
            best = (qp.y @ fit.c - qp.epsilon * np.abs(fit.c).sum()) / curvature  # D's peak in s
            s = np.clip(best, 1.0, C / last_C)
            c = s * fit.c
            for wall in (lo, hi):  # round-off must not leave c just short of its wall
                c = np.where(np.abs(c - wall) <= 1e-14 * np.abs(wall), wall, c)
            start = c, s * fit.Kc
        fit, last_C = solve_box_qp(replace(qp, lo=lo, hi=hi), start), C
        yield fit
