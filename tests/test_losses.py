import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import metrics

from kernel_course.losses import (
    Absolute,
    EpsilonInsensitive,
    Hinge,
    Logistic,
    Pinball,
    Square,
    ZeroOne,
)

LOSSES = [
    Square(),
    Absolute(),
    EpsilonInsensitive(0.3),
    ZeroOne(),
    Hinge(),
    Logistic(),
    Pinball(0.2),
]
F = np.array([-2.0, 0.0, 0.8, 1.0, 3.0])


@pytest.mark.parametrize(
    ("loss", "expected"),
    [
        (Square(), [9, 1, 0.04, 0, 4]),
        (Absolute(), [3, 1, 0.2, 0, 2]),
        (EpsilonInsensitive(0.5), [2.5, 0.5, 0, 0, 1.5]),
        (ZeroOne(), [1, 1, 0, 0, 0]),
        (Hinge(), [3, 1, 0.2, 0, 0]),
        (Logistic(), np.log(1 + np.exp(-F))),
    ],
)
def test_values_by_hand_for_both_labels(loss, expected):
    assert_allclose(loss(1, F), expected)
    assert_allclose(loss(-1, -F), expected)


def test_means_match_scikit_learn(rng):
    y, f = rng.choice([-1, 1], 50), rng.normal(size=50)
    assert Hinge()(y, f).mean() == pytest.approx(metrics.hinge_loss(y, f))
    assert Logistic()(y, f).mean() == pytest.approx(metrics.log_loss(y, 1 / (1 + np.exp(-f))))
    assert ZeroOne()(y, f).mean() == pytest.approx(metrics.zero_one_loss(y, np.sign(f)))
    assert Pinball(0.2)(y, f).mean() == pytest.approx(metrics.mean_pinball_loss(y, f, alpha=0.2))


@pytest.mark.parametrize("loss", LOSSES)
def test_derivative_matches_finite_differences(loss, rng):
    y, f = rng.choice([-1, 1], 200), 2 * rng.normal(size=200)
    slopes = (loss(y, f + 1e-6) - loss(y, f - 1e-6)) / 2e-6
    assert_allclose(loss.derivative(y, f), slopes, atol=1e-6)


@pytest.mark.parametrize("loss", LOSSES)
def test_convex_means_that_every_tangent_lies_below_kinks_included(loss):
    f = np.arange(-30, 31) / 10
    tangents = loss(1, f)[:, None] + loss.derivative(1, f)[:, None] * (f - f[:, None])
    assert (tangents <= loss(1, f) + 1e-12).all() == loss.convex


@pytest.mark.parametrize("loss", LOSSES)
def test_lipschitz_constant_is_the_steepest_chord(loss):
    f = np.linspace(-100, 100, 40_001)
    steepest = np.abs(np.diff(loss(1, f)) / np.diff(f)).max()
    assert steepest > 100 if np.isinf(loss.lipschitz) else np.isclose(steepest, loss.lipschitz)


def test_logistic_does_not_overflow():
    assert_allclose(Logistic()(1, [-1e4, 1e4]), [1e4, 0])
    assert_allclose(Logistic().derivative(1, [-1e4, 1e4]), [-1, 0])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Hinge()([0, 1], [1, 1]), r"labels -1 and \+1, but y holds 0"),
        (lambda: Square()([1, 2], [[1], [2]]), "same shape"),
        (lambda: Square()([1, np.nan], [1, 2]), "y contains NaN"),
        (lambda: Square()(["a"], [1]), "y must be an array of numbers"),
        (lambda: Square()([1j], [1]), "complex"),
        (lambda: EpsilonInsensitive(-1), "epsilon must be a finite number >= 0"),
        (lambda: Pinball(90), "q must be below 1"),
        (lambda: Pinball(0), "q must be a finite number > 0"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
