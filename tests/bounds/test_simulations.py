"""Each confidence bound against the truth, on distributions whose risks are known.

One judge, ``refuted``, hears every case. So that an acquittal means something, each simulation also
gives it a false claim, which it must convict.
"""

import numpy as np
import pytest
from scipy import stats
from scipy.special import ndtr

from kernel_course import bounds
from kernel_course.bounds.pac_bayes import pac_bayes_margin_risk

DELTA, TRIALS = 0.05, 1000


def refuted(truth, bound, delta=DELTA):
    """Did the truth exceed the bound in more trials than a chance of δ can explain?

    A tight bound fails exactly δ of the time, so the count is judged by a binomial test.
    """
    failed = np.asarray(truth > bound)
    return stats.binom.sf(failed.sum() - 1, failed.size, delta) < 1e-4


def test_the_judge_tells_a_chance_of_delta_from_twice_that(rng):
    assert not refuted(rng.random(TRIALS), 1 - DELTA)
    assert refuted(rng.random(TRIALS), 1 - 2 * DELTA)


@pytest.mark.parametrize("two_sided", [True, False])
def test_hoeffding_on_a_fair_coin(two_sided, rng):
    n, B = 200, 3
    gap = B * (0.5 - rng.binomial(n, 0.5, 20 * TRIALS) / n)
    gap = np.abs(gap) if two_sided else gap
    width = bounds.hoeffding_width(n, DELTA, B, two_sided=two_sided)
    assert not refuted(gap, width)
    assert refuted(gap, 0.6 * width)


def test_the_union_bound_on_the_best_of_many_coins(rng):
    n, k = 200, 300
    deviation = np.abs(rng.binomial(n, 0.5, (TRIALS, k)) / n - 0.5).max(axis=1)
    assert not refuted(deviation, bounds.union_width(n, k, DELTA))
    assert refuted(deviation, bounds.hoeffding_width(n, DELTA))


def test_the_covering_bound_on_all_functions_of_a_few_points(rng):
    # x is uniform on m points, y = 0, and the loss is |f| for any f with values in [0, 1]. The
    # worst f is 1 where the sample is too dense. Values rounded to odd multiples of r are a net.
    n, m, r = 2000, 30, 1 / 100
    shares = rng.multinomial(n, np.full(m, 1 / m), TRIALS) / n
    deviation = np.maximum(shares - 1 / m, 0).sum(axis=1)
    assert not refuted(deviation, bounds.covering_width(n, 50**m, r, DELTA))
    assert not refuted(deviation, bounds.covering_width(n, 1, 0.5, DELTA))  # all 2Lr
    assert refuted(deviation, bounds.hoeffding_width(n, DELTA))


def threshold_deviation(rng, shape, n):
    """Δ for thresholds (h = 1), with x uniform and y = −1: the Kolmogorov–Smirnov statistic."""
    gap = np.sort(rng.random((*shape, n))) - np.arange(n) / n
    return np.maximum(gap, 1 / n - gap).max(axis=-1)


@pytest.mark.parametrize("width", [bounds.vc_width, bounds.vc_1971_width])
def test_the_vc_bounds_on_thresholds(width, rng):
    n = 500
    deviation = threshold_deviation(rng, (TRIALS,), n)
    assert width(n, 1, DELTA) < 0.5
    assert not refuted(deviation, width(n, 1, DELTA))
    assert refuted(deviation, bounds.vc_width(n, 1, DELTA) ** 2)  # the root forgotten


def test_the_false_vc_tail_is_caught_and_the_true_one_is_not(rng):
    # x is uniform on a million points and y = −1. The class is "+1 on at most h points", and its
    # worst member picks the h points that are most frequent in the sample.
    n, h, points, epsilon = 100, 90, 10**6, 0.89
    deviation = np.empty(TRIALS)
    for trial, x in enumerate(rng.integers(points, size=(TRIALS, n))):
        counts = np.sort(np.unique(x, return_counts=True)[1])[-h:]
        deviation[trial] = counts.sum() / n - len(counts) / points

    log_sauer = h * np.log(np.e * n / h)
    false_tail = 2 * np.exp(log_sauer - 2 * n * epsilon**2)
    assert false_tail == pytest.approx(5.1e-26, rel=0.01, abs=0)
    assert refuted(deviation, epsilon, false_tail)
    assert refuted(deviation, np.sqrt((log_sauer + np.log(2 / DELTA)) / (2 * n)))

    # Here the truth exceeds ε every time, so a true tail has to be vacuous.
    assert not refuted(deviation, epsilon, min(bounds.vc_tail(n, h, epsilon), 1))
    assert not refuted(deviation, bounds.vc_width(n, h, DELTA))


def test_srm_holds_for_all_classes_at_once(rng):
    # Class j is the thresholds on feature j. Each alone meets its exact 95% quantile.
    n, j = 100, np.arange(1, 21)
    deviation = threshold_deviation(rng, (TRIALS, len(j)), n)
    widths = bounds.srm_width(n, 1, 1 / (j * (j + 1)), DELTA)
    assert not refuted((deviation - widths).max(axis=1), 0)
    alone = stats.kstwo.isf(DELTA, n)
    assert not refuted(deviation[:, 0], alone)
    assert refuted(deviation.max(axis=1), alone)


def test_the_margin_bound_on_pure_noise(rng):
    # x is one of d orthonormal vectors and y is a fair coin, so every classifier has risk ½. The
    # learner spends its norm A on the majority label at each x.
    n, d, A = 1000, 64, 4
    counts = rng.multinomial(n, np.full(2 * d, 0.5 / d), TRIALS).reshape(TRIALS, 2, d)
    w = np.where(counts[:, 0] >= counts[:, 1], 1, -1) * A / np.sqrt(d)
    margins = np.stack([w, -w], axis=1)
    ramp = (counts * np.clip(1 - margins / 0.5, 0, 1)).sum(axis=(1, 2)) / n
    assert not refuted(0.5, ramp + bounds.rademacher_width(n, A, DELTA, rho=0.5))
    assert refuted(0.5, ramp + bounds.rademacher_width(n, 0, DELTA))  # the complexity forgotten


def test_the_stability_bound_on_a_shrunken_mean(rng):
    # With K = 1 and y = ±1, the SVM is the constant clip(Σy / 2λ, −1, 1). Labels are 70% positive.
    n, lam = 1000, 500
    share = rng.binomial(n, 0.7, TRIALS) / n
    f = np.clip(n * (2 * share - 1) / (2 * lam), -1, 1)
    gap = 2 * (share - 0.7) * f  # R − R̂ for the hinge loss
    beta, B = bounds.hinge_stability(n, lam)
    assert not refuted(gap, bounds.stability_width(n, beta, DELTA, B))
    assert refuted(gap, 2 * beta)


def test_a_constant_predictor_needs_the_loss_bound_in_the_stability_width(rng):
    gap = 0.5 - rng.binomial(100, 0.5, TRIALS) / 100
    assert not refuted(gap, bounds.stability_width(100, 0, DELTA))
    assert refuted(gap, 0)  # what is left of the width without B


@pytest.mark.parametrize("risk", [0.02, 0.1, 0.5])
def test_the_test_set_bound(risk, rng):
    n = 100
    errors = rng.binomial(n, risk, 5 * TRIALS)
    assert not refuted(risk, bounds.clopper_pearson_risk(errors, n, DELTA))
    assert refuted(risk, bounds.clopper_pearson_risk(errors, n, 4 * DELTA))


def test_the_test_set_bound_can_fail_exactly_delta_of_the_time():
    n, errors = 60, np.arange(61)
    limits = bounds.clopper_pearson_risk(errors, n, DELTA)
    chances = [stats.binom.pmf(errors, n, p)[p > limits].sum() for p in limits[:-1] + 1e-10]
    assert chances == pytest.approx([DELTA] * n)


def test_compression_on_the_tightest_box(rng):
    # All of the unit cube is positive. The least box round the sample is rebuilt from the points
    # on its faces, and errs on the volume outside it.
    n, d = 200, 4
    X = rng.random((TRIALS, n, d))
    risk = 1 - np.ptp(X, axis=1).prod(axis=1)
    kept = [len({*x.argmin(axis=0), *x.argmax(axis=0)}) for x in X]
    assert not refuted(risk, bounds.compression_risk(0, n, kept, DELTA))
    assert refuted(risk, bounds.clopper_pearson_risk(0, n, DELTA))  # as if it were a test set


def test_pac_bayes_on_a_posterior_that_favours_lucky_coins(rng):
    n, k = 100, 300
    errors = rng.binomial(n, 0.3, (TRIALS, k)) / n
    posterior = np.exp(-n * errors)
    posterior /= posterior.sum(axis=1, keepdims=True)
    q_hat, KL = (posterior * errors).sum(axis=1), np.log(k) - stats.entropy(posterior, axis=1)
    assert not refuted(0.3, bounds.pac_bayes_risk(q_hat, n, KL, DELTA))
    assert refuted(0.3, bounds.kl_upper_inverse(q_hat, np.log(1 / DELTA) / n))


def test_pac_bayes_on_the_margins_of_a_linear_classifier(rng):
    # x is one of d orthonormal vectors, and y = +1 nine times in ten.
    n, d, trials = 200, 20, 60
    risk, randomised, training, bound = np.empty((4, trials))
    for trial in range(trials):
        x, y = rng.integers(d, size=n), np.where(rng.random(n) < 0.9, 1, -1)
        w = np.bincount(x, y, d) + 0.5
        w /= np.linalg.norm(w)
        bound[trial], mu = pac_bayes_margin_risk(y * w[x], DELTA)
        risk[trial] = np.where(w > 0, 0.1, 0.9).mean()
        randomised[trial] = (0.1 + 0.8 * ndtr(-mu * w)).mean()
        training[trial] = ndtr(-mu * y * w[x]).mean()
    assert not refuted(risk, bound)
    assert not refuted(randomised, bound / 2) and bound.max() / 2 < 0.6
    assert refuted(randomised, training)
