import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

from kernel_course import SupportVectorClassifier, SupportVectorRegressor
from kernel_course.display import figures, plot_boundary, plot_cases, plot_classes, plot_tube
from kernel_course.kernels import Linear


@pytest.fixture
def ax():
    return Figure().subplots()


def test_the_boundary_and_margins_lie_on_their_level_sets(ax):
    plot_classes(ax, [[-2, -2], [2, 2]], ["a", "b"])
    view = ax.axis()
    plot_boundary(ax, lambda P: P @ [2, 1])
    *_, margins, boundary = ax.collections
    for path, level in zip([*margins.get_paths(), *boundary.get_paths()], [-1, 1, 0], strict=True):
        assert_allclose(path.vertices @ [2, 1], level, atol=1e-9)
    assert ax.axis() == view


def test_points_are_drawn_by_their_kkt_case(ax, rng):
    y = np.repeat([-1, 1], 20)
    X = rng.normal(size=(40, 2)) + y[:, None] / 2
    svm = SupportVectorClassifier(Linear(), tol=1e-9).fit(X, y)
    plot_cases(ax, svm, X, y)
    sides = []
    for line, label in zip(ax.lines, [-1, 1] * 3, strict=True):
        f = line.get_xydata() @ (svm.dual_coef_ @ svm.support_vectors_) + svm.intercept_
        sides.append(set(np.sign((label * f - 1).round(6))))
    assert [sides[k] | sides[k + 1] for k in (0, 2, 4)] == [{1}, {0}, {-1}]
    assert sum(len(line.get_xdata()) for line in ax.lines) == 40


def test_the_tube_separates_the_cases(ax, rng):
    X, y = rng.normal(size=(40, 1)), rng.normal(size=40)
    svr = SupportVectorRegressor(epsilon=0.5, tol=1e-9).fit(X, y)
    plot_tube(ax, svr, X, y)
    for line, side in zip(ax.lines[1:], [-1, 0, 1], strict=True):
        residuals = line.get_ydata() - svr.predict(line.get_xdata()[:, None])
        assert set(np.sign((np.abs(residuals) - 0.5).round(6))) == {side}


def test_bad_input(ax):
    with pytest.raises(ValueError, match=r"shape \(points, 2\)"):
        plot_classes(ax, np.eye(3), [0, 1, 1])
    with pytest.raises(ValueError, match="two classes, but y holds 3"):
        plot_classes(ax, np.ones((3, 2)), [0, 1, 2])


@pytest.mark.parametrize(
    ("shape", "cmap", "photograph"),
    [((2, 2), "gray", True), ((2, 2, 3), None, True), ((2, 2), None, False)],
)
def test_a_photograph_is_marked_so_that_the_dark_theme_spares_it(shape, cmap, photograph):
    plt.subplots()[1].imshow(np.zeros(shape), cmap=cmap)
    assert ("kc-photograph" in figures.image_tag(figures.take_picture(), "alt")) == photograph
