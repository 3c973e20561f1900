import numpy as np
import pytest
from scipy import integrate, stats

from kernel_course.data import NoisyCurve, NoisyLabels, NoisyThreshold, TwoGaussians
from kernel_course.losses import Absolute, EpsilonInsensitive, Hinge, Logistic, Square, ZeroOne

REGRESSION_LOSSES = [Square(), Absolute(), EpsilonInsensitive(0.25)]
CLASSIFICATION = {
    "wave": NoisyLabels(),
    "threshold": NoisyThreshold(0.3, flip=0.2),
    "noiseless": NoisyThreshold(flip=0),
    "gaussians": TwoGaussians(1.5, d=3, prior=0.3),
}
REGRESSION = {"gaussian": NoisyCurve(), "skewed": NoisyCurve(np.exp, 0.7, "exponential")}
CASES = [
    pytest.param(P, loss, id=f"{name}-{type(loss).__name__}")
    for family, losses in [
        (CLASSIFICATION, [ZeroOne(), Hinge(), Logistic(), *REGRESSION_LOSSES]),
        (REGRESSION, REGRESSION_LOSSES),
    ]
    for name, P in family.items()
    for loss in losses
]


def wiggle(X):
    return 1.5 * np.cos(3 * X[:, 0]) + 0.7 * X[:, -1]


@pytest.mark.parametrize(("P", "loss"), CASES)
def test_risks_agree_with_monte_carlo(P, loss):
    X, y = P.sample(200_000, seed=0)
    for predictions, risk in [
        (wiggle(X), P.risk(wiggle, loss)),
        (P.bayes_rule(X, loss), P.bayes_risk(loss)),
    ]:
        prices = loss(y, predictions)
        assert abs(prices.mean() - risk) <= 4 * stats.sem(prices) + 1e-12


@pytest.mark.parametrize(("P", "loss"), CASES)
def test_no_change_to_the_bayes_rule_lowers_the_risk(P, loss):
    least = P.risk(lambda X: P.bayes_rule(X, loss), loss)
    assert least == pytest.approx(P.bayes_risk(loss), abs=1e-4)
    for step in (-2, -0.3, -0.01, 0.01, 0.3, 2):
        for change in (wiggle, lambda X: 1, lambda X: P.bayes_rule(X, loss)):
            risk = P.risk(lambda X, s=step, g=change: P.bayes_rule(X, loss) + s * g(X), loss)
            assert risk >= least - 1e-12


def test_the_wave_has_its_closed_forms():
    P = NoisyLabels()
    assert P.bayes_risk() == pytest.approx(0.5 - 0.8 / np.pi, abs=1e-7)
    assert P.bayes_risk(Hinge()) == pytest.approx(2 * P.bayes_risk())
    assert P.bayes_risk(Square()) == pytest.approx(1 - 0.8**2 / 2)
    assert P.risk(lambda X: 1) == pytest.approx(0.5 - 0.16 / np.pi, abs=1e-7)
    assert P.bayes_rule([0.1, 0.3, 0.5, 0.7, 0.9]).tolist() == [1, -1, 1, -1, 1]


def test_zero_is_always_an_error_so_the_bayes_rule_breaks_ties():
    P = NoisyLabels(lambda X: 0.5)
    assert P.risk(lambda X: 0) == pytest.approx(1)
    assert P.bayes_risk() == pytest.approx(0.5)


def test_thresholds_meet_the_stated_accuracy():
    P, ts = NoisyThreshold(1 / 3, flip=0.15), np.random.default_rng(0).uniform(-0.2, 1.2, 100)
    by_quadrature = [P.risk(lambda X, t=t: X - t) for t in ts]
    np.testing.assert_allclose(by_quadrature, P.threshold_risk(ts), rtol=0, atol=1e-4)
    assert P.bayes_risk() == pytest.approx(0.15)


@pytest.mark.parametrize(("d", "accuracy"), [(1, 1e-4), (2, 1e-3), (10, 5e-3), (50, 5e-3)])
def test_linear_rules_meet_the_stated_accuracy(d, accuracy):
    P, rng = TwoGaussians(2.5, d, prior=0.4), np.random.default_rng(0)
    W, bs = rng.normal(size=(20, d)), rng.normal(size=20)
    by_quadrature = [P.risk(lambda X, w=w, b=b: X @ w + b) for w, b in zip(W, bs, strict=True)]
    np.testing.assert_allclose(by_quadrature, P.linear_risk(W, bs), rtol=0, atol=accuracy)


def test_a_circle_meets_the_stated_accuracy():
    inside = stats.ncx2.cdf(2, df=2, nc=1)  # the same for both classes
    risk = TwoGaussians(2, prior=0.2).risk(lambda X: (X**2).sum(axis=1) - 2)
    assert risk == pytest.approx(0.2 * inside + 0.8 * (1 - inside), abs=1e-3)


def test_the_gaussian_classes_are_what_they_claim():
    P = TwoGaussians(3, prior=0.3)
    X, y = P.sample(100_000, seed=0)
    assert (y == 1).mean() == pytest.approx(0.3, abs=0.005)
    for label in (-1, 1):
        np.testing.assert_allclose(X[y == label].mean(axis=0), [1.5 * label, 0], atol=0.02)
        np.testing.assert_allclose(np.cov(X[y == label].T), np.eye(2), atol=0.03)
    plus, minus = (stats.multivariate_normal([c, 0]).pdf(X[:50]) for c in (1.5, -1.5))
    np.testing.assert_allclose(P.eta(X[:50]), 0.3 * plus / (0.3 * plus + 0.7 * minus))
    assert TwoGaussians(3).bayes_risk() == pytest.approx(stats.norm.cdf(-1.5))
    np.testing.assert_allclose(P.linear_risk([0, 0], [-1, 0, 1]), [0.3, 1, 0.7])


@pytest.mark.parametrize(
    ("noise", "law"), [("gaussian", stats.norm(0, 0.5)), ("exponential", stats.expon(-0.5, 0.5))]
)
def test_the_noise_agrees_with_scipy(noise, law):
    P = NoisyCurve(lambda X: 0, tau=0.5, noise=noise)
    assert stats.kstest(P.sample(5000, seed=0)[1], law.cdf).pvalue > 0.01
    assert P.bayes_rule(0.3, Absolute()) == pytest.approx(law.median())
    y = np.linspace(*law.ppf([1e-14, 1 - 1e-14]), 200_001)
    for loss in REGRESSION_LOSSES:
        for a in (-2, -0.4, 0.1, 3):
            expected = integrate.simpson(loss(y, a) * law.pdf(y), x=y)
            assert P.risk(lambda X, a=a: a, loss) == pytest.approx(expected, abs=1e-7)


def test_the_best_line_for_the_sine_has_its_closed_form():
    risk = NoisyCurve(tau=0.3).risk(np.polynomial.Polynomial([3 / np.pi, -6 / np.pi]))
    assert risk == pytest.approx(0.09 + 0.5 - 3 / np.pi**2, abs=1e-7)


@pytest.mark.parametrize("P", [*CLASSIFICATION.values(), *REGRESSION.values()])
def test_a_seed_repeats_and_a_generator_moves_on(P):
    X, y = P.sample(7, seed=1)
    assert (X.shape, y.shape) == ((7, P.d), (7,))
    rng = np.random.default_rng(1)
    np.testing.assert_equal(P.sample(7, rng), (X, y))
    assert not np.array_equal(P.sample(7, rng)[0], X)


def test_a_function_that_overwrites_its_input_does_no_harm():
    P = NoisyCurve()
    assert P.risk(lambda X: np.add(X, 1, out=X)) == P.risk(lambda X: X + 1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: NoisyLabels(lambda X: 2 * X), r"eta must lie in \[0, 1\]"),
        (lambda: NoisyLabels(0.3), "eta must be a function"),
        (lambda: NoisyThreshold(flip=0.6), "flip must be at most 0.5"),
        (lambda: NoisyThreshold(threshold=-1), "threshold must be"),
        (lambda: TwoGaussians(prior=1), "prior must be below 1"),
        (lambda: TwoGaussians(d=2.5), "d must be a whole number"),
        (lambda: TwoGaussians().eta([1, 2]), r"X must have shape \(points, 2\)"),
        (lambda: TwoGaussians().linear_risk([1, 2, 3]), "w must have 2 entries"),
        (lambda: TwoGaussians().risk(lambda X: X), "f\\(X\\) must have shape"),
        (lambda: NoisyCurve(noise="cauchy"), "noise must be"),
        (lambda: NoisyCurve(tau=0), "tau must be"),
        (lambda: NoisyCurve().sample(0, seed=0), "n must be a whole number >= 1"),
        (lambda: NoisyCurve().risk(lambda X: np.nan), r"f\(X\) contains NaN"),
        (lambda: NoisyCurve().risk(np.sin, Square), "loss must be a loss such as"),
        (lambda: NoisyCurve().risk(np.sin, Hinge()), "For regression, loss must be"),
        (lambda: NoisyCurve().bayes_rule([0.5], ZeroOne()), "For regression, loss must be"),
    ],
)
def test_bad_arguments_are_refused_by_name(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()
