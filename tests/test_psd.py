"""Everything that refuses a matrix for a negative eigenvalue draws the line in one place."""

import numpy as np
import pytest

from kernel_course import KernelLogistic, RegularizationNetwork
from kernel_course.bounds.capacity import simulate_rademacher_ball
from kernel_course.kernels import MercerSpectrum, Precomputed, psd_check


@pytest.mark.parametrize(
    "use",
    [
        simulate_rademacher_ball,
        lambda K: MercerSpectrum(Precomputed(), K),
        lambda K: RegularizationNetwork(Precomputed(), lam=0).fit(K, [0, 1]),
        lambda K: KernelLogistic(Precomputed()).fit(K, [0, 1]),
    ],
)
def test_all_agree_with_psd_check_in_single_precision(use):
    rounded, wrong = (np.array([[1, 1 + excess], [1 + excess, 1]]) for excess in (3e-6, 5e-6))
    assert psd_check(np.float32(rounded)) and not psd_check(np.float32(wrong))
    use(rounded)
    with pytest.raises(ValueError, match="eigenvalue -"):
        use(wrong)
