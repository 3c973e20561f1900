import numpy as np

from kernel_course import data


def test_four_of_eight_capacitors_fail_at_each_setting():
    parts = data.load_capacitors()
    assert parts.X.shape == parts.y.shape == (64, 2)
    assert parts.features == ("temperature", "voltage")
    for setting in np.unique(parts.X, axis=0):
        time, failed = parts.y[(setting == parts.X).all(axis=1)].T
        assert (len(time), failed.sum()) == (8, 4) and (time[failed == 0] == time.max()).all()


def test_shuttle():
    shuttle = data.load_shuttle()
    assert shuttle.X.shape == (49_097, 9) and len(shuttle.features) == 9
    assert [(shuttle.y == label).sum() for label in (-1, 1)] == [45_586, 3511]
    assert shuttle.X[0].tolist() == [50, 21, 77, 0, 28, 0, 27, 48, 22] and shuttle.y[0] == 1
    assert len(np.unique(shuttle.X, axis=0)) == 49_097
