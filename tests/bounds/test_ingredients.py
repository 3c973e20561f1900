"""The counts and constants that go into the bounds, each against what it is meant to bound."""

import math
from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.optimize import brentq, minimize_scalar
from scipy.special import rel_entr

from kernel_course import RegularizationNetwork, SupportVectorClassifier, bounds
from kernel_course.bounds.pac_bayes import pac_bayes_margin_risk
from kernel_course.kernels import Gaussian, Linear
from kernel_course.losses import Hinge, Logistic, Square


def test_sauers_count_is_the_number_of_small_sets_and_the_estimate_exceeds_it():
    for n, h in product(range(11), range(13)):
        count = sum(subset.bit_count() <= h for subset in range(2**n))
        assert bounds.sauer_count(n, h) == count
        assert not 1 <= h <= n or count <= bounds.sauer_estimate(n, h)


def test_covers_count_obeys_its_recursion():
    count = bounds.cover_count
    assert count(1, 5) == count(5, 1) == 2
    for n, d in product(range(1, 70), range(2, 40)):
        assert count(n + 1, d) == count(n, d) + count(n, d - 1)


def test_the_vc_tail_exceeds_the_exact_permutation_bound():
    # Symmetrisation gives 2 Π(2n) P(two halves differ by more than nε − 1 errors), at the worst
    # number of errors in all. That chance is hypergeometric, so we can check the constants.
    for n, h in product([2, 5, 20, 60], [1, 2]):
        total, first = np.arange(2 * n + 1)[:, None], np.arange(n + 1)
        chances = stats.hypergeom.pmf(first, 2 * n, total, n)
        for t in range(1, n + 1):
            worst = (chances * (np.abs(2 * first - total) >= t)).sum(axis=1).max()
            exact = 2 * bounds.sauer_count(2 * n, h) * worst
            assert exact <= bounds.vc_tail(n, h, epsilon=(t + 1) / n)


@pytest.mark.parametrize("m", [2, 3, 4, 7, 8])
def test_a_simplex_attains_the_margin_capacity(m):
    # f = Σ yᵢeᵢ gives the m unit vectors any labelling y with margin 1, and has norm √m.
    assert bounds.margin_capacity(math.sqrt(m), radius=1) == m
    assert bounds.margin_capacity(math.sqrt(m) - 1e-6, radius=1) == m - 1
    assert bounds.margin_capacity(math.sqrt(m), radius=1, d=1) == 1
    # With an offset, the mean of y is free, and the ball may be centred on the points.
    norm = max(np.linalg.norm(y - np.mean(y)) for y in np.array(list(product([-1, 1], repeat=m))))
    assert bounds.margin_capacity(norm, math.sqrt(1 - 1 / m), offset=True) == m
    assert bounds.margin_capacity(100, 1, d=m, offset=True) == m + 1


def test_the_rademacher_bound_against_all_signs(rng):
    signs = np.array(list(product([-1, 1], repeat=10)))
    for X, least_ratio in [(rng.normal(size=(10, 3)), 0.5**0.5), (2 * np.eye(10), 1)]:
        exact = 5 * np.linalg.norm(signs @ X, axis=1).mean() / 10
        ratio = exact / bounds.rademacher_ball(10, norm=5, trace=np.sum(X**2))
        assert least_ratio - 1e-12 <= ratio <= 1 + 1e-12


def test_the_margin_bound_ignores_the_units_of_x_and_f():
    width = bounds.rademacher_width
    assert width(100, 3 * 5 / 7, 0.05, kappa=7, rho=3) == pytest.approx(width(100, 5, 0.05))


def svm(kernel, lam):
    return SupportVectorClassifier(kernel, lam=lam, offset=False, tol=1e-9)


def fitted_values(machine, X, y, Z):
    return getattr(machine.fit(X, y), "decision_function", machine.predict)(Z)


def fits_without_each(machine, X, y):
    """Row i holds the values at X of the machine fitted without example i."""
    kept = ~np.eye(len(y), dtype=bool)
    return np.array([fitted_values(machine, X[rows], y[rows], X) for rows in kept])


def change_and_size(machine, loss, X, y):
    """The most that a deletion changes a loss, and the largest loss, at any x with any y."""
    full, without = fitted_values(machine, X, y, X), fits_without_each(machine, X, y)
    change = max(np.abs(loss(target, without) - loss(target, full)).max() for target in set(y))
    return change, max(loss(target, full).max() for target in set(y))


@pytest.fixture
def sample(rng):
    X = rng.normal(size=(25, 2))
    return X, np.where(X[:, 0] + 0.5 * rng.normal(size=25) > 0, 1, -1)


@pytest.mark.parametrize("lam", [0.1, 3, 100])
def test_deleting_an_example_moves_the_hinge_loss_by_at_most_beta(lam, sample):
    X, y = sample
    moved, largest = change_and_size(svm(4.0 * Gaussian(1.0), lam), Hinge(), X, y)
    beta, B = bounds.hinge_stability(len(y), lam, kappa=2)
    assert moved <= beta + 1e-6 and largest <= B
    assert lam < 100 or moved == pytest.approx(beta)  # attained, once every α is at its limit


@pytest.mark.parametrize("lam", [0.1, 3, 1000])
def test_deleting_an_example_moves_the_square_loss_by_at_most_beta(lam, sample):
    X, y = sample[0], 3.0 * sample[1]
    machine = RegularizationNetwork(4.0 * Gaussian(1.0), lam=lam, offset=False)
    moved, largest = change_and_size(machine, Square(), X, y)
    beta, B = bounds.square_stability(len(y), lam, y_max=3, kappa=2)
    assert moved <= beta and largest <= B
    assert lam < 1000 or moved > 0.7 * beta


def test_the_square_loss_can_reach_its_bound():
    # n equal examples (x, Y) with nx² = λ give w = Y/(2x). The worst test example is (κ, −Y).
    n, lam, Y, kappa = 100, 4.0, 3.0, 2.0
    machine = RegularizationNetwork(Linear(), lam=lam, offset=False)
    f = machine.fit(np.full((n, 1), math.sqrt(lam / n)), np.full(n, Y)).predict([[kappa]])[0]
    assert bounds.square_stability(n, lam, Y, kappa).loss_max == pytest.approx((f + Y) ** 2)


@pytest.mark.parametrize("lam", [1e-6, 0.3, 3])
def test_the_leave_one_out_bound_against_refitting(lam, sample):
    X, y = sample
    machine, n = svm(4.0 * Gaussian(1.0), lam), len(y)
    left_out = y * np.diag(fits_without_each(machine, X, y))
    margins, alpha = y * machine.fit(X, y).decision_function(X), np.zeros(n)
    alpha[machine.support_] = np.abs(machine.dual_coef_)
    assert (left_out >= margins - 4 * alpha - 1e-6).all()
    by_margins = bounds.leave_one_out_margins(margins, alpha, diagonal=4)
    by_support = len(machine.support_) / n
    assert 0 < np.mean(left_out <= 0) <= by_margins <= by_support <= 1


def test_the_leave_one_out_bound_is_attained_by_orthogonal_inputs():
    # With K = 4I each α is ¼, each margin 1, and each example left out gets f = 0.
    assert bounds.leave_one_out_margins([[1] * 9, [1.01] * 9], 0.25, 4).tolist() == [1, 0]


def test_the_moment_behind_pac_bayes_is_at_most_two_root_n():
    # E exp(n kl(q̂‖q)) for a coin does not depend on q.
    for n in [*range(1, 30), 1000]:
        heads = np.arange(n + 1)
        moment = stats.binom.pmf(heads, n, heads / n).sum()
        assert math.sqrt(n) <= moment <= 2 * math.sqrt(n) + 1e-12


@pytest.mark.parametrize(("eta", "cosine"), [(0, 0), (30, 0.98), (3, -0.5), (200, 1)])
def test_the_margin_certificate_against_a_separate_search(eta, cosine, rng):
    gamma = rng.normal(0.15, 0.1, size=400)

    def q(mu):
        q_hat = stats.norm.sf(mu * gamma).mean()
        level = ((mu**2 + eta**2) / 2 - mu * eta * cosine + math.log(2 * 20 / 0.05)) / 400
        return brentq(lambda q: rel_entr([q_hat, 1 - q_hat], [q, 1 - q]).sum() - level, q_hat, 1)

    found = pac_bayes_margin_risk(gamma, 0.05, prior_norm=eta, cosine=cosine)
    best = minimize_scalar(q, bounds=(max(0, eta * cosine - 25), eta * cosine + 25))
    assert found.risk / 2 == pytest.approx(q(found.mu))
    assert found.risk / 2 == pytest.approx(best.fun, abs=2e-4)


@pytest.mark.parametrize("loss", [Hinge(), Square(), Logistic()])
def test_psi_is_the_price_of_predicting_zero(loss):
    t, f = np.array([0, 0.1, 0.5, 0.9, 1]), np.linspace(-20, 20, 40_001)[:, None]
    risks = (1 + t) / 2 * loss(1, f) + (1 - t) / 2 * loss(-1, f)
    assert_allclose(bounds.calibration_function(t, loss), loss(1, 0) - risks.min(axis=0), atol=1e-6)
