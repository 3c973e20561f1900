"""Functions that are not kernels, samples that are too large, and Ctrl-C."""

import os
import signal
import subprocess
import sys
import time
import tracemalloc

import numpy as np
import pytest
from sklearn.exceptions import PositiveSpectrumWarning

import kernel_course as kc
from kernel_course.kernels import Gaussian, Precomputed, Tanh, ThinPlate
from kernel_course.machines.checks import definiteness

INDEFINITE = [
    (Precomputed(), [[1, 1, 0], [1, 1, 1], [0, 1, 1]], "-0.414"),
    (Tanh(0), [[1], [2]], "-0.09"),
]


def fit(model, X):
    return model.fit(
        X, [(0, 1)] if isinstance(model, kc.PreferenceMachine) else np.arange(len(X)) % 2
    )


@pytest.mark.parametrize(("kernel", "X", "eigenvalue"), INDEFINITE)
@pytest.mark.parametrize(
    "machine",
    [
        kc.SupportVectorClassifier,
        kc.SupportVectorRegressor,
        kc.NoveltyDetector,
        kc.PreferenceMachine,
    ],
)
def test_a_box_machine_warns_of_indefiniteness_and_certifies_nothing(
    machine, kernel, X, eigenvalue
):
    with pytest.warns(PositiveSpectrumWarning, match=f"negative eigenvalue {eigenvalue}") as caught:
        assert fit(machine(kernel), X).duality_gap_ == np.inf
    assert caught[0].filename == __file__


@pytest.mark.parametrize(("kernel", "X", "eigenvalue"), INDEFINITE)
@pytest.mark.parametrize(
    "machine", [kc.RegularizationNetwork, kc.KernelLogistic, kc.RegularizationNetworkCV]
)
def test_the_others_refuse_it_even_where_lam_would_hide_it(machine, kernel, X, eigenvalue):
    with pytest.raises(ValueError, match=f"negative eigenvalue {eigenvalue}"):
        fit(machine(kernel), X)


def test_indefiniteness_that_the_first_test_misses_shows_in_the_norm(monkeypatch):
    monkeypatch.setattr(definiteness, "TESTED_POINTS", 1)
    with pytest.warns(PositiveSpectrumWarning, match="‖f‖² = -"):
        fit(kc.SupportVectorClassifier(Tanh(0)), [[1], [2]])


def test_a_matrix_in_single_precision_is_a_kernel(rng):
    K = Gaussian(30.0)(rng.normal(size=(300, 2))).astype(np.float32)
    assert fit(kc.RegularizationNetwork(Precomputed()), K).duality_gap_ < 1e-9


@pytest.mark.parametrize(
    "machine",
    [kc.SupportVectorClassifier, kc.KernelLogistic, kc.NystromNetwork, kc.NoveltyDetector],
)
def test_only_the_network_takes_the_thin_plate_spline(machine):
    with pytest.raises(ValueError, match=f"{machine.__name__} cannot use ThinPlate"):
        fit(machine(2 * ThinPlate()), [[0], [1], [2]])


def peak_megabytes(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("model", "n", "classes", "message"),
    [
        (kc.RegularizationNetwork(), 60_000, 2, "26.8 GiB.*NystromNetwork"),
        (kc.KernelLogistic(), 60_000, 2, "26.8 GiB"),
        (kc.RegularizationNetworkCV(), 10_001, 2, "at most 10,000"),
        (kc.RegularizationNetwork(Gaussian(1.0), lam=0), 10_001, 2, "at most 10,000"),
        (kc.SupportVectorRegressor(), 1_000_001, 2, "at most 1,000,000"),
        (kc.SupportVectorClassifier(Gaussian(1.0)), 5000, 300, "300 classes make 44,850 pairs"),
        (kc.NystromNetwork(Gaussian(1.0), n_centers=9000), 9000, 2, "at most 5,000"),
    ],
)
def test_a_fit_past_a_limit_is_refused_before_it_allocates(model, n, classes, message):
    X, y = np.arange(n, dtype=float)[:, None], np.arange(n) % classes

    def refused():
        with pytest.raises(ValueError, match=message):
            model.fit(X, y)

    assert peak_megabytes(refused) < 50


@pytest.mark.parametrize(
    "model",
    [kc.SupportVectorClassifier(Gaussian(1.0)), kc.NystromNetwork(Gaussian(1.0), random_state=0)],
)
def test_memory_does_not_grow_as_the_gram_matrix(model, rng):
    X = rng.normal(size=(40_000, 2))  # its matrix would take 12,800 MB
    model.fit(X[:1000], np.sign(X[:1000, 0]))  # compile first
    assert peak_megabytes(lambda: model.fit(X, np.sign(X[:, 0])).predict(X)) < 100


LONG_FIT = """
import numpy as np, signal, kernel_course as kc
signal.signal(signal.SIGINT, signal.default_int_handler)
X = np.random.default_rng(0).normal(size=({n}, 5))
y, model = np.arange({n}) % 2, kc.{model}
model.fit(X[:600], y[:600])
print("started", flush=True)
model.fit(X, y)
"""


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl-C to one process")
@pytest.mark.parametrize(
    ("model", "n"), [("SupportVectorClassifier()", 500_000), ("KernelLogistic()", 9000)]
)
def test_ctrl_c_stops_a_long_fit(model, n):
    command = [sys.executable, "-c", LONG_FIT.format(model=model, n=n)]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as run:
        try:
            assert run.stdout.readline() == "started\n"
            time.sleep(3)
            run.send_signal(signal.SIGINT)
            assert "KeyboardInterrupt" in run.communicate(timeout=30)[1]
        finally:
            run.kill()
