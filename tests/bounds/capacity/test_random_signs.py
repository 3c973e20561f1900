import itertools

import numpy as np
import pytest

from kernel_course.bounds import rademacher_ball
from kernel_course.bounds.capacity import Intervals, simulate_rademacher, simulate_rademacher_ball

ALL_SIGNS = np.array(list(itertools.product((-1, 1), repeat=8)))


def close(estimate, truth):
    return abs(estimate.value - truth) < 4 * estimate.standard_error < 0.05


def test_a_finite_class_agrees_with_the_sum_over_all_signs(rng):
    for values in (Intervals().labellings(range(8)), rng.normal(size=(5, 8))):
        truth = (ALL_SIGNS @ values.T).max(axis=1).mean() / 8
        assert close(simulate_rademacher(values, draws=40_000), truth)  # more than one batch


def test_one_function_has_no_complexity():
    estimate = simulate_rademacher(np.ones((1, 25)), draws=10_000)
    assert close(estimate, 0) and estimate.standard_error == pytest.approx(1 / 500, rel=0.05)


def test_the_standard_error_is_the_spread_between_seeds():
    values = Intervals().labellings(range(8))
    runs = np.array([simulate_rademacher(values, draws=50, seed=seed) for seed in range(400)])
    assert runs[:, 0].std() == pytest.approx(runs[:, 1].mean(), rel=0.12)


def test_a_ball_agrees_with_its_features_and_stays_under_the_trace_bound(rng):
    X = rng.normal(size=(8, 2))
    estimate = simulate_rademacher_ball(X @ X.T, norm=3, draws=20_000)
    assert close(estimate, 3 * np.linalg.norm(ALL_SIGNS @ X, axis=1).mean() / 8)
    assert estimate.value < rademacher_ball(n=8, norm=3, trace=np.sum(X**2))
    angles = np.linspace(0, 2 * np.pi, 200)
    rim = 3 * np.column_stack([np.cos(angles), np.sin(angles)])
    assert simulate_rademacher(rim @ X.T, draws=20_000) == pytest.approx(estimate, rel=1e-3)


@pytest.mark.parametrize("scale", [0, 1e-300, 1e308])
def test_any_scale_will_do(scale):
    K = np.ones((6, 6))
    for function, factor in [
        (simulate_rademacher, scale),
        (simulate_rademacher_ball, np.sqrt(scale)),
    ]:
        assert np.allclose(function(scale * K), factor * np.array(function(K)), atol=0)


def test_rounding_in_a_gram_matrix_is_accepted(rng):
    X = rng.normal(size=(200, 3))
    single = X.astype(np.float32)
    assert simulate_rademacher_ball(single @ single.T) == pytest.approx(
        simulate_rademacher_ball(X @ X.T), rel=1e-4
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: simulate_rademacher([1, -1]), "values must have shape"),
        (lambda: simulate_rademacher([[np.inf]]), "values contains NaN or infinity"),
        (lambda: simulate_rademacher([[1]], draws=1), "draws must be a whole number >= 2"),
        (lambda: simulate_rademacher([[1]], draws=10**12), "the limit is"),
        (lambda: simulate_rademacher([[1]], seed=-1), "seed must be"),
        (lambda: simulate_rademacher_ball(np.ones((2, 3))), "K must be a square"),
        (lambda: simulate_rademacher_ball([[1, 1], [0, 1]]), "not symmetric"),
        (lambda: simulate_rademacher_ball([[1, 1, 0], [1, 1, 1], [0, 1, 1]]), "eigenvalue -0.414"),
        (lambda: simulate_rademacher_ball([[1]], norm=-1), "norm must be"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
