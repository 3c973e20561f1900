import pytest
from numpy.testing import assert_allclose

from kernel_course.kernels import Gaussian
from kernel_course.solvers.newton import newton_step


@pytest.mark.parametrize("offset", [True, False])
@pytest.mark.parametrize("flat", [0, 8])
def test_the_step_solves_its_equations(offset, flat, rng):
    K, (c, g), h = Gaussian(1.0)(rng.normal(size=(12, 2))), rng.normal(size=(2, 12)), rng.random(12)
    h[:flat] = 0
    dc, db = newton_step(K, c, g, h, 0.3, offset)
    assert_allclose(h * (K @ dc + db) + 0.6 * dc, -(g + 0.6 * c))
    assert abs((c + dc).sum()) < 1e-12 if offset else db == 0
