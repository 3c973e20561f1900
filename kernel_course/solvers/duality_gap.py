"""How far f is from the best, as in chapter 13's exercise “A certificate for any loss”.

Take a tangent Tᵢ to each loss, with slope gᵢ. If there is an offset, let Σ wᵢgᵢ = 0. With the
tangents in place of the losses, the objective is nowhere higher, and its minimum is at
f_g = −Σ wᵢgᵢ K(xᵢ, ·)/(2λ). So the true objective at f exceeds its least value by at most::

    gap = Σ wᵢ [V(yᵢ, pᵢ) − Tᵢ(pᵢ)] + λ‖f − f_g‖²

This holds however f and the tangents were found. It is exact for the matrix K that we hold. But
K's round-off can hide a whole feature, if another is 10⁸ times larger, so we also bound that.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from kernel_course._types import Array
from kernel_course.solvers.tangents import EPS, SampleLoss, Tangents


@dataclass(frozen=True)
class Solution:
    """A function, the tangents that certify it, and a bound ``gap + hidden`` on its excess.

    More steps can close the gap, but not the part that round-off in K hides.
    """

    c: Array
    b: float
    lam: float
    tangents: Tangents
    norm: float
    objective: float
    gap: float
    relative_gap: float
    hidden: float
    relative_hidden: float


class DualityGap:
    """The bound for one Gram matrix and loss. ``baseline`` is the least objective with f = 0."""

    def __init__(self, K: Array, loss: SampleLoss, offset: bool, baseline: float) -> None:
        self.K, self.loss, self.w, self.offset, self.baseline = K, loss, loss.w, offset, baseline
        # With FFᵀ = K, the function with coefficients c is the vector cᵀF. The length of that
        # keeps twice as many digits as √(cᵀKc) does, when a small λ makes c large.
        self.F = _features(K)
        # Round-off moves each K(xᵢ, ·) by about blurᵢ, and f by about Σ|cᵢ| blurᵢ.
        dropped = K.diagonal() - np.einsum("ij,ij->i", self.F, self.F)
        self.blur = np.sqrt(np.abs(dropped) + 2 * EPS * np.abs(K.diagonal()))

    def certify(
        self, c: Array, b: float, lam: float, tangents: Tangents, radius: float | None = None
    ) -> Solution:
        """Bound the objective's excess. With a radius, it is the loss alone, over ‖f‖ ≤ radius."""
        p, f = self.K @ c + b, c @ self.F  # f as a vector
        losses = self.loss.value(p)
        penalty = lam * float(f @ f) if radius is None else 0.0
        objective, gap, hidden = float(self.w @ losses) + penalty, np.inf, 0.0
        T = self.loss.balanced(tangents) if self.offset else tangents
        if T is not None:
            wg = self.w * T.g
            gradient, gradient_blur = wg @ self.F, float(np.abs(wg) @ self.blur)  # of Σ wᵢTᵢ
            gap = float(self.w @ np.maximum(losses - T(p), 0))
            hidden = gradient_blur * float(np.abs(c) @ self.blur)  # round-off in Σ wᵢV
            if radius is None:
                gap += lam * float(np.sum((f + gradient / (2 * lam)) ** 2))
                hidden += lam * float((np.abs(c + wg / (2 * lam)) @ self.blur) ** 2)
            else:  # in the ball, the tangents' sum is least at f = −radius × gradient/‖gradient‖
                length = float(np.linalg.norm(gradient))
                gap += max(float(f @ gradient) + radius * length, 0.0)
                hidden += radius * (float(np.hypot(length, gradient_blur)) - length)

        # Compare the gap with the objective's size, or with its gain over f = 0 if that is less:
        # one wild target can swell the size, but not the gain.
        size, gain = float(self.w @ np.abs(losses)) + penalty, self.baseline - objective
        scale = max(min(size, gain), EPS * size, 1e-300)
        if radius is not None:  # with no penalty in it, the least objective may well be 0
            scale = max(scale, 1e-3 * gain)
        sensitivity = float(self.w @ (np.abs(tangents.g) * (np.abs(p) + self.loss.unit)))
        noise = 16 * EPS * (size + sensitivity)  # the round-off in the gap itself
        relative = max(gap - noise, 0.0) / scale if np.isfinite(gap) else np.inf
        norm, share = float(np.linalg.norm(f)), hidden / max(size, gain, 1e-300)
        return Solution(c, b, lam, tangents, norm, objective, gap, relative, hidden, share)


def _features(K: Array) -> Array:
    """Return F with FFᵀ = K to round-off, by Cholesky's method with pivoting."""
    lengths = np.sqrt(np.where(K.diagonal() > 0, K.diagonal(), 1.0))
    cosines = K / lengths / lengths[:, None]
    L, order, rank, _ = lapack.dpstrf(cosines.T, (len(K) + 100) * EPS, lower=1, overwrite_a=1)
    return np.tril(L[:, :rank])[np.argsort(order)] * lengths[:, None]
