"""Every bound on a fitted classifier's risk, or the reason why it does not apply (chapter 16)."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, is_classifier
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from kernel_course import bounds
from kernel_course._checks import check_count, check_fraction, plain_targets
from kernel_course._types import Array, ArrayLike, Inputs, NDArray
from kernel_course.bounds.pac_bayes import pac_bayes_margin_risk
from kernel_course.diagnostics.certificates.leaks import count_repeats, found_in, saw_other_rows
from kernel_course.diagnostics.certificates.premises import Fit, LeftOut, examine, inner, norm
from kernel_course.diagnostics.certificates.table import Certificate, Certificates
from kernel_course.kernels import Gaussian, Laplace, Linear, Polynomial
from kernel_course.machines.support_vector_classifier import SupportVectorClassifier

Bound = tuple[float | Array, str]  # a risk, and what it rests on

# These lists are fixed before any sample, and a bound that picks from one shares δ over it.
RHOS = 2.0 ** (-np.arange(20) / 2)
PRIOR_NORMS = 2.0 ** np.arange(10)


def certify(
    classifier: BaseEstimator,
    X: Inputs,
    y: ArrayLike,
    *,
    held_out: tuple[Inputs, ArrayLike] | None = None,
    delta: float = 0.05,
    choices: int = 1,
) -> Certificates:
    """Return a table of bounds on the 0-1 risk of a classifier that was fitted to X and y.

    The rows are "test set", "VC", "stability", "Rademacher", "compression", "PAC-Bayes" and
    "PAC-Bayes, split prior". Each has a ``risk``, ``beats_guessing``, and a ``note`` of what it
    rests on; or a ``risk`` of None, and the reason. Each fails with probability at most δ. To
    quote the least of the seven, pass δ/7.

    The test-set bound is for any classifier. The others are for two classes, and for
    ``SupportVectorClassifier``, its CV form and ``KernelLogistic``, bare or in a ``GridSearchCV``.
    They pay for those searches, and cost up to five more fits.

    Three things are yours to ensure, since no program can be sure of them. The examples are
    i.i.d., which copies made by oversampling or augmentation are not. The held-out ones played no
    part in the fit. And the features and settings were fixed without looking at the examples,
    except as ``choices`` says. If one of these fails, a bound can be far below the true risk.

    Parameters
    ----------
    held_out : (X, y) or None
        Examples that played no part in the fit.
    choices : int
        If you picked this classifier from a list that was written before you saw the data, the
        length of that list. A search's ``best_estimator_`` is such a pick. Every row pays for it.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> y = rng.choice([-1, 1], 1000)
    >>> X = rng.normal(size=(1000, 2)) + 2 * y[:, None]
    >>> table = certify(SupportVectorClassifier(Linear()).fit(X, y), X, y)
    >>> table["VC"].beats_guessing, table["stability"].risk
    (True, None)
    """
    if not (isinstance(classifier, BaseEstimator) and is_classifier(classifier)):
        raise TypeError(f"certify needs a fitted classifier, but it was given {classifier!r:.60}.")
    check_is_fitted(classifier)
    if not hasattr(classifier, "predict"):
        raise TypeError("This classifier cannot predict. Is it a search with refit=False?")
    delta = check_fraction("delta", delta)
    choices, labels = check_count("choices", choices), _labels("y", X, y)
    if held_out is not None and not (isinstance(held_out, tuple | list) and len(held_out) == 2):
        raise TypeError("held_out must be a pair, (X_test, y_test).")
    guessing = float(1 - np.unique(labels, return_counts=True)[1].max() / len(labels))

    def row(bound: Callable[..., Bound], *arguments: Any) -> Certificate:
        try:
            risk, note = bound(*arguments)
        except LeftOut as reason:
            return Certificate(None, False, str(reason))
        return Certificate(float(risk), bool(risk < guessing), note)

    rows = {"test set": row(_test_set, classifier, X, held_out, delta, choices)}
    try:
        fit = examine(classifier, X, labels, choices)
    except LeftOut as reason:
        rows |= dict.fromkeys(_FROM_TRAINING, Certificate(None, False, str(reason)))
    else:
        rows |= {name: row(bound, fit, delta) for name, bound in _FROM_TRAINING.items()}
    repeats = count_repeats(X) + (0 if held_out is None else count_repeats(held_out[0]))
    return Certificates(rows, guessing, delta, repeats)


def _test_set(classifier: Any, X: Inputs, held_out: Any, delta: float, choices: int) -> Bound:
    """Clopper and Pearson's bound, with each input that is also in X counted as an error.

    Such a row may be a leak or a coincidence. Counting it as an error is safe in both cases.
    """
    if held_out is None:
        raise LeftOut("No held-out data was given.")
    Z, labels = held_out[0], _labels("The held-out y", *held_out)
    if saw_other_rows(classifier, X):
        raise LeftOut("X is not the training data, so the held-out data cannot be told from it.")
    repeated = found_in(Z, X)
    if repeated.all():
        raise LeftOut("Every held-out input is also a training input.")
    errors = int((repeated | (np.ravel(classifier.predict(Z)) != labels)).sum())
    note = f"{errors} of {len(labels)} wrong, on examples that must have played no part in the fit."
    if repeated.any():
        note += f" Of these, {repeated.sum()} count as wrong for being training inputs too."
    return bounds.clopper_pearson_risk(errors, len(labels), delta / choices), note + _paid(choices)


def _vc(fit: Fit, delta: float) -> Bound:
    """The class is all half-spaces in the kernel's features, whatever λ is."""
    kernel, n = fit.machine.kernel_, len(fit.y)
    if type(kernel) is Linear:
        h = fit.X.shape[1] + int(fit.machine.offset)
    elif type(kernel) is Polynomial:  # the monomials include the constant
        h = math.comb(fit.X.shape[1] + int(kernel.degree), int(kernel.degree))
    else:
        known = "infinite" if type(kernel) in (Gaussian, Laplace) else "not known"
        raise LeftOut(f"With this kernel the VC dimension is {known}.")
    if h > n:
        raise LeftOut(f"The VC dimension, {h:,}, exceeds the number of examples.")
    risk = np.mean(fit.margins <= 0) + bounds.vc_width(n, h, delta / fit.kernels)
    return risk, f"A fixed class of VC dimension {h}." + _paid(fit.kernels)


def _stability(fit: Fit, delta: float) -> Bound:
    """The hinge and logistic losses are both 1-Lipschitz. The ramp, with ρ = 1, measures them."""
    machine = fit.machine
    if machine.offset:
        raise LeftOut("The offset is not penalised, so one example can move it a long way.")
    if type(machine.kernel_) not in (Gaussian, Laplace):
        raise LeftOut("No bound on K(x, x) over all inputs is known for this kernel.")
    beta = bounds.stability_beta(fit.rule.lam)
    width = bounds.stability_width(len(fit.y), beta, delta / fit.settings)
    # The theorem is about the exact minimiser, which is this close to f at every input. That
    # distance is paid once in the true risk and once in the empirical one.
    distance = math.sqrt(max(machine.duality_gap_, 0) / fit.rule.lam)
    note = f"A fixed kernel and λ, and no offset; β = {beta:.3g}." + _paid(fit.settings)
    return _ramp(fit.margins).mean() + width + 2 * distance, note


def _rademacher(fit: Fit, delta: float) -> Bound:
    """Scaling f and each Φ(x) to length 1 changes no sign, and makes A = κ = 1 for any kernel."""
    ramps = _ramp(fit.normalised_margins / RHOS[:, None]).mean(axis=1)
    level = delta / (len(RHOS) * fit.kernels)
    risks = ramps + bounds.rademacher_width(len(fit.y), norm=1, delta=level, rho=RHOS)
    note = f"A fixed kernel; ρ = {RHOS[risks.argmin()]:.2g}, the best of {len(RHOS)}."
    return risks.min(), note + _paid(fit.kernels, fit)


def _compression(fit: Fit, delta: float) -> Bound:
    """The theorem covers the machine g that is rebuilt from the support vectors, and not f.

    They differ by the solver's tolerance, and perhaps in the offset. If ‖f − g‖ ≤ r, then f errs
    only where y g(x) ≤ r‖Φ(x)‖, so we bound the chance of that. Like g, r depends on the kept
    examples alone. The others have margins near 1 or above, so as a rule this costs nothing.
    """
    f, n = fit.machine, len(fit.y)
    if type(fit.rule) is not SupportVectorClassifier or len(f.support_) == n:
        raise LeftOut("The machine needs every example, so nothing is compressed.")
    g = fit.refit(f.support_, "the set of support vectors")
    r = 0.5 / (fit.lengths[f.support_].max() or 1.0)
    if inner(f, f) - 2 * inner(f, g) + inner(g, g) > r**2:
        raise LeftOut("The support vectors alone give another machine. A smaller tol may help.")
    close = fit.y * g.decision_function(fit.X) <= r * fit.lengths
    errors, kept = np.delete(close, f.support_).sum(), len(f.support_)
    note = f"A fixed kernel and λ; {kept} of the {n} examples rebuild the machine."
    risk = bounds.compression_risk(errors, n, kept, delta / fit.settings)
    return risk, note + _paid(fit.settings)


def _pac_bayes(fit: Fit, delta: float) -> Bound:
    found = pac_bayes_margin_risk(fit.normalised_margins, delta / fit.kernels)
    note = (
        f"A fixed kernel; twice the bound on a noisy copy of the machine, with μ = {found.mu:.3g}."
    )
    return found.risk, note + _paid(fit.kernels, fit)


def _split_prior(fit: Fit, delta: float) -> Bound:
    """The prior is centred on a fit to half of the sample, so only the other half is evidence."""
    n = len(fit.y)
    first, second = np.split(np.random.default_rng(0).permutation(n), [n // 2])  # X may be sorted
    f, prior = fit.machine, fit.refit(first, "half of the sample")
    cosine = np.clip(inner(f, prior) / (norm(f) * norm(prior) or np.inf), -1, 1)
    margins, level = fit.normalised_margins[second], delta / (len(PRIOR_NORMS) * fit.settings)
    risk = min(pac_bayes_margin_risk(margins, level, eta, cosine).risk for eta in PRIOR_NORMS)
    note = "A fixed kernel and λ; half of the sample sets the prior, and the rest is the evidence."
    return risk, note + _paid(fit.settings, fit)


_FROM_TRAINING = {
    "VC": _vc,
    "stability": _stability,
    "Rademacher": _rademacher,
    "compression": _compression,
    "PAC-Bayes": _pac_bayes,
    "PAC-Bayes, split prior": _split_prior,
}


def _ramp(margins: Array) -> Array:
    return np.clip(1 - margins, 0, 1)


def _paid(choices: int, fit: Fit | None = None) -> str:
    """Say what was paid for a choice, and, where a fit is given, for its offset."""
    offset = " The offset is paid for in the norm." if fit and fit.machine.offset else ""
    return offset + (f" δ is shared among {choices} choices." if choices > 1 else "")


def _labels(name: str, X: Inputs, y: ArrayLike) -> NDArray[Any]:
    labels = np.asarray(plain_targets(y))
    if labels.ndim == 2 and labels.shape[1] == 1:
        labels = labels[:, 0]
    if labels.ndim != 1 or not len(labels):
        raise ValueError(f"{name} must hold one label an example, but has shape {labels.shape}.")
    if labels.dtype.kind == "f" and not np.isfinite(labels).all():
        raise ValueError(f"{name} contains NaN or infinity.")
    check_consistent_length(X, labels)
    return labels
