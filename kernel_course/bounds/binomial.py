"""Bounds from counting errors on examples that the classifier has not used."""

import numpy as np
from scipy.special import betaincc, betainccinv, betaln, roots_laguerre

from kernel_course._types import Array, ArrayLike
from kernel_course.bounds._arguments import Counts, Numbers, checked, plain, require
from kernel_course.bounds._inverses import least_n, upper_inverse

_FAR_TAIL = -40.0  # below this ln δ we leave SciPy's inverse, which needs δ itself, for logarithms


def clopper_pearson_risk(errors: ArrayLike, n: ArrayLike, delta: ArrayLike) -> Numbers:
    """The test-set bound. With probability at least 1 − δ, the 0-1 risk is at most the p with::

        P(Binomial(n, p) ≤ errors) = δ

    or 1 if all n are errors. The n test examples played no part in choosing the classifier.

    Source: Clopper and Pearson (1934), The use of confidence or fiducial limits illustrated in the
    case of the binomial; Langford (2005), Tutorial on practical prediction theory.

    >>> round(clopper_pearson_risk(errors=5, n=100, delta=0.05), 4)
    0.1023
    """
    errors, n, delta = checked(errors=errors, n=n, delta=delta)
    require(errors <= n, "errors must be at most n", errors=errors, n=n)
    return plain(_largest_risk(errors, n, np.log(delta)))


def clopper_pearson_sample_size(errors: ArrayLike, epsilon: ArrayLike, delta: ArrayLike) -> Counts:
    """The least test set on which this many errors give a :func:`clopper_pearson_risk` ≤ ε.

    Fix the size before you test: adding examples until the bound is met spends more than δ.

    >>> clopper_pearson_sample_size(errors=0, epsilon=0.01, delta=0.05)
    299
    """
    errors, epsilon, delta = checked(errors=errors, epsilon=epsilon, delta=delta)
    start = np.maximum(errors, 1)
    return least_n(lambda n: clopper_pearson_risk(errors, n, delta), epsilon, start)


def compression_risk(errors: ArrayLike, n: ArrayLike, kept: ArrayLike, delta: ArrayLike) -> Numbers:
    """The compression bound. With probability at least 1 − δ::

        R(f) ≤ clopper_pearson_risk(errors, n − k, δ / (n binom(n, k)))

    A rule fixed before sampling rebuilds f from an unordered set of k = ``kept`` < n training
    examples, and f makes ``errors`` errors on the others. They are a test set for that subset, and
    δ is shared among all subsets of all sizes, so k may depend on the sample.

    For an SVM, k counts all the support vectors and there are no errors. The rule is to refit with
    the same λ, which recovers an offset only if some support vector is free.

    Source: Littlestone and Warmuth (1986), Relating data compression and learnability; in this
    form, Langford (2005), Tutorial on practical prediction theory.
    """
    errors, n, k, delta = checked(errors=errors, n=n, kept=kept, delta=delta)
    require(k < n, "kept must be less than n", kept=k, n=n)
    require(errors <= n - k, "errors must be at most n - kept", errors=errors, n=n, kept=k)
    log_subsets = -np.log(n + 1) - betaln(n - k + 1, k + 1)  # ln binom(n, k)
    return plain(_largest_risk(errors, n - k, np.log(delta) - np.log(n) - log_subsets))


def _largest_risk(errors: Array, n: Array, log_delta: Array) -> Array:
    """Return the p at which ln P(Binomial(n, p) ≤ errors) = ln δ."""
    risk = np.ones(errors.shape)
    near, far = (errors < n) & (log_delta >= _FAR_TAIL), (errors < n) & (log_delta < _FAR_TAIL)
    risk[near] = _beta_quantile(errors[near] + 1, (n - errors)[near], np.exp(log_delta[near]))
    e, m = errors[far], n[far]
    risk[far] = upper_inverse(lambda p: -_log_far_tail(e, m, p), -log_delta[far], (e + 0.5) / m)
    return risk


def _beta_quantile(a: Array, b: Array, delta: Array) -> Array:
    """Return the p that a Beta(a, b) variable exceeds with probability δ."""
    # SciPy's inverse is quick, but can be far too small: at a = 1000, b = 1e10, in version 1.17.
    # Its forward function is sound, so we check each answer with that, and bisect for the rest.
    p = betainccinv(a, b, delta)
    below, above = p * (1 - 1e-11), np.minimum(p * (1 + 1e-11), 1)
    wrong = ~((betaincc(a, b, below) >= delta) & (betaincc(a, b, above) <= delta))
    p[wrong] = upper_inverse(lambda x: -betaincc(a[wrong], b[wrong], x), -delta[wrong], start=0)
    return p


_NODES, _WEIGHTS = roots_laguerre(24)


def _log_far_tail(e: Array, n: Array, p: Array) -> Array:
    """Return ln P(Binomial(n, p) ≤ e), for p above e/n, where the probability may underflow.

    It is the beta integral of xᵉ(1 − x)ⁿ⁻ᵉ⁻¹ from p to 1. With x = 1 − exp(−u) the integrand falls
    almost exponentially in u, which is the case that Gauss–Laguerre quadrature is made for.
    """
    p = np.minimum(p, np.nextafter(1, 0))
    rate = np.maximum(n - e / p, 0.5)  # how fast it falls at the start
    steps = _NODES[:, None] / rate
    log_growth = e * np.log1p(-np.expm1(-steps) * (1 - p) / p)  # of xᵉ, since the start
    rest = _WEIGHTS @ np.exp(log_growth - (n - e - rate) * steps) / rate
    return e * np.log(p) + (n - e) * np.log1p(-p) - betaln(e + 1, n - e) + np.log(rest)
