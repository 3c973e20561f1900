import math

import numpy as np
import pytest
from scipy import sparse

from kernel_course.bounds import hoeffding_width, minimise_structural_risk
from kernel_course.losses import Absolute

CELLS = [1, 2, 4, 8, 16, 32]
ETA = np.repeat([0.9, 0.2, 0.2, 0.7], 8)  # P(y = +1) on each of the finest cells


def sample(n, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.random(n)
    return x, np.where(rng.random(n) < ETA[(32 * x).astype(int)], 1, -1)


def vote(k, x, y):
    """The exact empirical minimiser among rules that are constant on k equal cells."""
    totals = np.bincount((k * x).astype(int), y, minlength=k)
    return lambda x: totals[(k * x).astype(int)]


def constant(value, X, y):
    return lambda X: np.full(len(y), value)


def true_risk(f):
    return np.where(f((np.arange(32) + 0.5) / 32) >= 0, 1 - ETA, ETA).mean()


def select(**changes):
    x, y = sample(500)
    arguments = {"fit": vote, "levels": CELLS, "X": x, "y": y, "delta": 0.05, "h": lambda k: k}
    return minimise_structural_risk(**(arguments | changes))


@pytest.mark.parametrize("weights", [None, [1 / 6] * 6])
def test_the_curve_equals_a_count_by_hand(weights):
    (x, y), expected = sample(500), []
    for j, k in enumerate(CELLS, 1):
        cells = [list(y[(c / k <= x) & (x < (c + 1) / k)]) for c in range(k)]
        errors = sum(min(cell.count(1), cell.count(-1)) for cell in cells)
        share = 0.05 / 6 if weights else 0.05 / (j * (j + 1))
        complexity = k * math.log(2 * math.e * 500 / k) + math.log(4 / share)
        expected.append(errors / 500 + math.sqrt(complexity / 500) + 1 / 500)
    chosen = select(levels=iter(CELLS), weights=weights)
    assert chosen.guaranteed_risks == pytest.approx(expected)
    assert chosen.guaranteed_risk == pytest.approx(min(expected))
    assert (chosen.index, chosen.level) == (2, 4)
    assert true_risk(chosen.f) == pytest.approx(0.2)


def test_more_data_buy_a_larger_class():
    chosen = [select(X=x, y=y).level for x, y in map(sample, [20, 20_000])]
    assert chosen == [1, 4]


def test_the_certificate_and_the_oracle_inequality_hold():
    cells = [ETA.reshape(k, -1).mean(axis=1) for k in CELLS]
    best = np.array([np.minimum(eta, 1 - eta).mean() for eta in cells])
    for seed in range(50):
        x, y = sample(5000, seed)
        chosen = select(X=x, y=y)
        assert true_risk(chosen.f) <= chosen.guaranteed_risk <= (best + 2 * chosen.widths).min()


def test_sharing_delta_is_what_keeps_the_failures_rare():
    # Each class is one rule that guesses, so every true risk is ½.
    rng, failures = np.random.default_rng(0), np.zeros(2)
    for _ in range(100):
        guesses = rng.choice([-1, 1], size=(40, 100))
        for i, factor in enumerate([1, 40]):  # the second undoes the sharing
            chosen = minimise_structural_risk(
                lambda row, X, y: lambda X: row,
                guesses,
                np.zeros(100),
                np.ones(100),
                delta=0.2,
                width=lambda _, n, delta, k=factor: math.sqrt(math.log(2 / (k * delta)) / (2 * n)),
                weights=np.full(40, 1 / 40),
            )
            failures[i] += chosen.guaranteed_risk < 0.5
    assert failures[0] <= 20 < failures[1]


def test_another_loss_takes_real_targets_and_any_inputs():
    for X in (["a", "b", "c", "d"], sparse.eye_array(4)):
        chosen = minimise_structural_risk(
            constant,
            [0.0, 0.5],
            X,
            [0.5, 0.5, 0.25, 1],
            delta=0.1,
            width=lambda _, n, delta: hoeffding_width(n, delta),
            loss=Absolute(),
        )
        assert chosen.empirical_risks == pytest.approx([0.5625, 0.1875])
        assert chosen.widths == pytest.approx(np.sqrt(np.log([40, 120]) / 8))
        assert chosen.level == 0.5


def test_the_sign_of_zero_is_plus_and_a_tie_goes_to_the_first():
    chosen = select(
        fit=constant, levels=[0, 1, -1], y=np.ones(500), h=lambda _: 1, weights=[1 / 3] * 3
    )
    assert chosen.empirical_risks.tolist() == [0, 0, 1]
    assert chosen.index == 0


def test_a_column_of_predictions_is_read_as_a_vector():
    chosen = select(fit=lambda k, x, y: lambda x: vote(k, x, y)(x)[:, None])
    assert chosen.empirical_risks.tolist() == select().empirical_risks.tolist()


def test_a_class_too_large_for_the_sample_is_vacuous_and_no_cheaper_than_a_smaller_one():
    widths = select(levels=[400, 512], weights=[0.5, 0.5]).widths
    assert 1 < widths[0] < widths[1]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"h": None}, "exactly one of h and width"),
        ({"width": min}, "exactly one of h and width"),
        ({"loss": Absolute()}, "0-1 loss only"),
        ({"h": CELLS}, "h must be a function"),
        ({"fit": None}, "fit must be a function"),
        ({"h": lambda k: 0.5}, "h must be >= 1"),
        ({"h": lambda k: math.inf}, r"h\(1\) must be a finite"),
        ({"h": None, "width": lambda *_: -1}, "width of level 1"),
        ({"h": None, "width": lambda *_: 0, "delta": 1}, "delta must be below 1"),
        ({"delta": [0.05, 0.1]}, "delta must be a finite number"),
        ({"levels": []}, "levels is empty"),
        ({"weights": [1] * 6}, "sum to at most 1"),
        ({"weights": [0.5, 0.5]}, "6 positive numbers"),
        ({"weights": [1, 0, 0, 0, 0, 0]}, "6 positive numbers"),
        ({"y": np.arange(500) % 2}, r"labels -1 and \+1, but y holds 0"),
        ({"y": np.ones(3)}, r"y must have shape \(500,\)"),
        ({"X": [], "y": []}, "no examples"),
        ({"fit": lambda *_: "model"}, "fit must return a function"),
        ({"fit": lambda *_: lambda x: x * np.nan}, "at level 1 contains NaN"),
        ({"fit": lambda *_: lambda x: x[:3]}, "at level 1 must have shape"),
        ({"h": None, "width": lambda *_: 0, "loss": lambda y, f: 0.0}, "The loss at level 1"),
    ],
)
def test_bad_input_is_refused_by_name(changes, message):
    with pytest.raises((TypeError, ValueError), match=message):
        select(**changes)
