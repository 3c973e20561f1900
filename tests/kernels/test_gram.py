"""Every way of not forming the Gram matrix, against forming it."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.spatial.distance import cdist

from kernel_course import SupportVectorClassifier
from kernel_course.kernels import Gaussian, Laplace, Linear, gram
from kernel_course.kernels.fast.loops import exp2_in_place
from kernel_course.kernels.gram import SubGram, SymmetricGram
from kernel_course.kernels.proofs import is_proved
from kernel_course.kernels.shortcuts import fast_gram
from kernel_course.solvers.fast import row_cache
from kernel_course.solvers.fast.row_cache import RowCache


def check(lazy, K, rng):
    for size in (0, 1, 90, 600):
        rows, columns = rng.permutation(K.shape[0])[:550], rng.permutation(K.shape[1])[:size]
        for c in (rng.normal(size=size), rng.normal(size=(size, 2))):
            assert_allclose(lazy.times(c, rows, columns), K[rows][:, columns] @ c, atol=1e-10)
        if size:
            assert_allclose(lazy.block(rows, columns), K[rows][:, columns], atol=1e-12)
    assert_allclose(lazy.whole(), K, atol=1e-12)


@pytest.mark.parametrize("d", [1, 2, 3, 10, 40])
@pytest.mark.parametrize("kernel", [Gaussian(3.0), Laplace(3.0), Linear()])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_kernels(kernel, d, form, rng, monkeypatch):
    monkeypatch.setattr(gram, "AT_ONCE", 100)
    X, Z = rng.normal(size=(560, d)), rng.normal(size=(600, d))
    check(fast_gram(kernel, form(X), form(Z)), kernel(X, Z), rng)


@pytest.mark.parametrize("room", [0, 50, 700])
def test_stored_cached_and_partial_matrices(room, rng, monkeypatch):
    monkeypatch.setattr(row_cache, "MAX_STORED", room * 700)
    X, points = rng.normal(size=(700, 30)), rng.permutation(700)[:620]
    K = Gaussian(6.0)(X)
    for lazy in (SymmetricGram(K), RowCache(fast_gram(Gaussian(6.0), X, X))):
        check(SubGram(lazy, points), K[points][:, points], rng)
        check(lazy, K, rng)


def test_the_exponential_keeps_fourteen_digits(rng):
    t = np.concatenate([rng.uniform(-1000, 1, 5000), np.arange(-20, 1, 0.5)])
    values = np.append(t, [-1e9, -np.inf])
    exp2_in_place(values)
    assert_allclose(values, np.exp2(np.append(t, [-1000, -1000])), rtol=1e-14)


@pytest.mark.parametrize(("shift", "apart"), [(1.7e9, 0), (0, 100), (0, 1e8), (0, 1e300)])
def test_the_gaussians_shortcut_is_not_taken_where_it_would_lose_digits(shift, apart, rng):
    X = shift + rng.normal(size=(40, 3))
    X[20:, 0] += apart
    expected = np.exp(-cdist(X, X, "sqeuclidean"))
    assert_allclose(fast_gram(Gaussian(1.0), X, X).whole(), expected, rtol=1e-11, atol=1e-300)


class Doubling:
    def matrix(self, X, Z):
        return 2 * Gaussian.matrix(self, X, Z)


class Doubled(Gaussian):
    matrix = Doubling.matrix


class Mixed(Doubling, Gaussian):
    pass


@pytest.mark.parametrize("kernel", [Doubled(1.0), Mixed(1.0)])
def test_a_subclass_with_another_formula_loses_the_shortcut_and_the_proof(kernel, rng):
    X, y = rng.normal(size=(20, 2)), np.arange(20) % 2
    fits = [SupportVectorClassifier(k).fit(X, y) for k in (kernel, 2 * Gaussian(1.0))]
    assert fits[0].objective_ == pytest.approx(fits[1].objective_)
    assert is_proved(2 * Gaussian(1.0)) and not is_proved(2 * kernel)
