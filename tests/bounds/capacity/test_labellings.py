"""Labellings, shattering and growth, against brute force and closed forms."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog

from kernel_course.bounds import cover_count, sauer_count
from kernel_course.bounds.capacity import HalfSpaces, Intervals, Rectangles
from kernel_course.bounds.capacity.simplex import positive_solution

SQUARE = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]])
CLASSES = [HalfSpaces(), HalfSpaces(offset=False), Rectangles()]


@st.composite
def crowded_points(draw):
    """So few places that points are often repeated, collinear or at the origin."""
    point = st.tuples(*[st.integers(-2, 2)] * draw(st.integers(1, 3)))
    return np.array(draw(st.lists(point, min_size=1, max_size=5)))


def every_labelling(n):
    return list(itertools.product((-1, 1), repeat=n))


def rows(table):
    return [tuple(row) for row in table.tolist()]


def feasible(A, bounds=(None, None)):
    return linprog(np.zeros(A.shape[1]), -A, -np.ones(len(A)), bounds=bounds).status == 0


@pytest.mark.parametrize("offset", [True, False])
@pytest.mark.parametrize(("n", "d"), [(1, 1), (7, 1), (4, 2), (12, 2), (9, 3), (8, 5), (3, 9)])
def test_general_position_gives_covers_count(n, d, offset, rng):
    found = HalfSpaces(offset).labellings(rng.normal(size=(n, d)))
    assert len(found) == cover_count(n=n, d=d + offset) == HalfSpaces(offset).growth(n, d)
    assert len(found) <= sauer_count(n=n, h=d + offset)


@given(crowded_points(), st.booleans())
def test_half_spaces_agree_with_scipys_linear_programme(X, offset):
    Z = np.column_stack([X, np.full(len(X), offset)])
    stuck = ~Z.any(axis=1)  # the origin gets +1
    expected = [
        tuple(y)
        for y in np.array(every_labelling(len(X)))
        if (y[stuck] == 1).all() and (stuck.all() or feasible((y[:, None] * Z)[~stuck]))
    ]
    assert rows(HalfSpaces(offset).labellings(X)) == expected


def test_the_simplex_method_agrees_with_scipy_on_degenerate_programmes(rng):
    answers = set()
    for _ in range(200):
        A = rng.integers(-1, 2, size=rng.integers(1, 12, size=2))
        v = positive_solution(A.astype(object))
        assert (v is not None) == feasible(A, bounds=(0, None))
        assert v is None or ((v >= 0).all() and (A @ v > 0).all())
        answers.add(v is None)
    assert answers == {True, False}


@given(crowded_points())
def test_rectangles_agree_with_trying_every_rectangle(X):
    sides = [(a, b) for a in range(-2, 4) for b in range(a, 4)]
    boxes = np.array(list(itertools.product(sides, repeat=X.shape[1])))[:, None]
    inside = ((boxes[..., 0] <= X) & (boxes[..., 1] >= X)).all(axis=2)
    assert rows(Rectangles().labellings(X)) == sorted(set(rows(2 * inside - 1)))


@pytest.mark.parametrize("F", CLASSES, ids=repr)
@given(X=crowded_points())
def test_witnesses_labellings_and_bounds_agree(F, X):
    (n, d), found = X.shape, rows(F.labellings(X))
    assert len(found) <= F.growth(n, d) <= sauer_count(n=n, h=F.vc_dimension(d))
    for y in every_labelling(n):
        f = F.realise(X, y)
        assert y not in found if f is None else y in found and tuple(f(X)) == y
    result = F.shatter(X)
    assert bool(result) == (len(found) == 2**n)
    if result:
        assert [tuple(f(X)) for f in result.functions.values()] == list(result.functions) == found
    else:
        assert len(result.missing) == n and result.missing not in found


@pytest.mark.parametrize(
    ("scale", "shift"),
    [
        (5e-324, 0),
        (1e-300, 0),
        (1e308, 0),
        (1, 1.7e9),
        (1e-3, 1.7e9),
        (1, 1e15),
        (1e-12, 1),
        ([1e-200, 1e200], 0),
    ],
)
def test_scale_and_position_change_nothing(scale, shift):
    X = SQUARE * scale + shift
    for F in (HalfSpaces(), Rectangles()):
        found = F.labellings(X)
        assert rows(found) == rows(F.labellings(SQUARE))
        assert all((F.realise(X, y)(X) == y).all() for y in found)
    assert len(HalfSpaces().labellings(X)) == 14


def test_one_set_may_mix_scales():
    x = [0, 1e-300, 1e-12, 1, 1 + 1e-12, 1e12, 1e300]
    assert len(HalfSpaces().labellings(x)) == 2 * 7
    assert len(Intervals().labellings(x)) == 7 * 8 // 2 + 1
    assert HalfSpaces().shatter([[0, 0], [1, 1e-200], [2, 0]])
    assert HalfSpaces(offset=False).shatter([[1e-200, 2e-200], [3e200, 1e200]])


@pytest.mark.parametrize("shift", [0, 1, 1e6])
@pytest.mark.parametrize("d", [2, 3])
def test_points_collinear_up_to_rounding_are_collinear(d, shift, rng):
    for _ in range(5):
        X = np.linspace(-1, 1, 7)[:, None] * rng.normal(size=d) + shift * rng.normal(size=d)
        assert len(HalfSpaces().labellings(X)) == 2 * 7


def test_the_rounded_weights_give_the_labelling_too(rng):
    X = rng.normal(size=(60, 5))
    y = np.sign(X @ rng.normal(size=5) + 0.5)
    f = HalfSpaces().realise(X, y)
    assert (np.sign(X @ f.w + f.b) == y).all()
    assert HalfSpaces().realise([0, 2], [-1, 1])([1]).tolist() == [1]  # sign 0


@pytest.mark.parametrize("F", CLASSES, ids=repr)
def test_repeated_points_share_a_label(F):
    found = F.labellings(np.tile(SQUARE, (100, 1)))
    assert rows(found) == rows(np.tile(F.labellings(SQUARE), 100))
    assert len(F.labellings([[0.0, 1], [-0.0, 1]])) == 2


@pytest.mark.parametrize("d", [1, 2, 3, 4])
def test_the_vc_dimension_is_attained_and_not_passed(d, rng):
    axes = np.eye(d)
    for F, X in zip(CLASSES, [[*axes, np.zeros(d)], axes, [*axes, *-axes]], strict=True):
        assert F.vc_dimension(d) == len(X) and F.shatter(X)
        many = rng.normal(size=(200, d))
        assert F.realise(many, F.shatter(many).missing) is None


@pytest.mark.parametrize("n", [1, 2, 3, 8, 9, 70])
def test_intervals_attain_sauers_bound(n, rng):
    found = Intervals().labellings(rng.normal(size=n))
    assert len(found) == Intervals().growth(n) == sauer_count(n=n, h=2) == math.comb(n + 1, 2) + 1


@pytest.mark.parametrize("n", [4, 5, 6])
def test_the_growth_of_rectangles_is_the_most_over_all_orders(n):
    orders = itertools.permutations(range(n))
    most = max(len(Rectangles().labellings(list(enumerate(order)))) for order in orders)
    assert Rectangles().growth(n, 2) == most


def test_growth_needs_no_search_where_there_is_a_formula():
    assert HalfSpaces().growth(10**12, 2) == 10**24 - 10**12 + 2
    assert Rectangles().growth(np.int64(100), 50) == 2**100
    assert Intervals().growth(0) == 1


@pytest.mark.parametrize(
    "search",
    [
        lambda rng: HalfSpaces().labellings(rng.normal(size=(1000, 2))),
        lambda rng: HalfSpaces().labellings(rng.normal(size=(2000, 500))),
        lambda rng: HalfSpaces().shatter(np.eye(40)),
        lambda rng: HalfSpaces().realise(rng.normal(size=(500, 200)), np.ones(500)),
        lambda rng: HalfSpaces().realise(rng.normal(size=(90, 45)), rng.choice([-1, 1], 90)),
        lambda rng: Intervals().labellings(np.arange(1000)),
        lambda rng: Rectangles().labellings(rng.normal(size=(50, 10))),
        lambda rng: Rectangles().shatter(rng.normal(size=(2000, 1000))),
        lambda rng: Rectangles().growth(9, 2),
        lambda rng: Rectangles().growth(7, 3),
        lambda rng: HalfSpaces().growth(10**12, 10**12),
    ],
)
def test_a_search_that_would_explode_is_refused(search, rng):
    with pytest.raises(ValueError, match="the limit is"):
        search(rng)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: HalfSpaces().labellings([]), "X must have shape"),
        (lambda: HalfSpaces().labellings(np.ones((2, 2, 2))), "X must have shape"),
        (lambda: HalfSpaces().shatter([0, np.nan]), "X contains NaN"),
        (lambda: Intervals().labellings(SQUARE), r"X must have shape \(points, 1\)"),
        (lambda: HalfSpaces().realise(SQUARE, [1, 1, 1, 1])([0, 1]), r"\(points, 2\)"),
        (lambda: Rectangles().realise(SQUARE, [1, 1]), r"y must have shape \(4,\)"),
        (lambda: Rectangles().realise(SQUARE, [0, 1, 1, 0]), r"2 \* y - 1"),
        (lambda: HalfSpaces().growth(5), "dimension d must be a whole number"),
        (lambda: HalfSpaces().growth(2.5, 2), "n must be a whole number"),
        (lambda: HalfSpaces().growth(-1, 2), "n must be a whole number >= 0"),
        (lambda: Intervals().vc_dimension(2), "d must be 1"),
        (lambda: HalfSpaces(2), "offset must be True or False"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()
