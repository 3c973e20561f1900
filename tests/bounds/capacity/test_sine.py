import itertools

import numpy as np
import pytest

from kernel_course.bounds.capacity import sine_frequency


def signs(alpha, n):
    return np.sign(np.sin(alpha * 2.0 ** np.arange(n)))


@pytest.mark.parametrize("n", [1, 2, 10])
def test_the_sine_gives_every_labelling(n):
    for y in itertools.product((-1, 1), repeat=n):
        alpha = sine_frequency(y)
        assert 0 < alpha < 2 * np.pi and tuple(signs(alpha, n)) == y


def test_it_holds_at_the_limit(rng):
    # A long run of one label at the end leaves the least room for rounding.
    for run, label, _ in itertools.product(range(51), (-1, 1), range(10)):
        y = np.append(rng.choice([-1, 1], size=50 - run), np.full(run, label))
        assert (signs(sine_frequency(y), 50) == y).all()


@pytest.mark.parametrize(
    ("y", "message"),
    [([1] * 51, "limit is 50"), ([], "y must have shape"), ([0, 1], "labels -1 and")],
)
def test_bad_labels_are_refused(y, message):
    with pytest.raises(ValueError, match=message):
        sine_frequency(y)
