import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import sparse

from kernel_course._rows import distinct_rows
from kernel_course.diagnostics.certificates.leaks import count_repeats, found_in

ENTRIES = st.sampled_from([-2.0, -1.0, -0.0, 0.0, 0.0, 1.0, 2.0])


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@given(arrays(float, array_shapes(min_dims=2, max_dims=2), elements=ENTRIES))
def test_distinct_rows_are_in_dictionary_order(form, X):
    rows = list(map(tuple, X.tolist()))
    first, which = distinct_rows(form(X))
    assert [rows[i] for i in first] == sorted(set(rows))
    assert first[which].tolist() == [rows.index(row) for row in rows]


@pytest.mark.parametrize("form", [np.float32, sparse.csr_array, np.ndarray.tolist])
def test_a_copy_is_found_despite_gaps_and_single_precision(form):
    X = np.array([[0.1, np.nan], [0, 2], [0.1, np.nan]])
    Z = np.array([[0.1, np.nan], [0.1, 0], [-0.0, 2]])
    assert found_in(form(Z), X).tolist() == [True, False, True]
    assert count_repeats(form(X)) == 1


def test_a_copy_is_found_among_text():
    assert found_in([["a", 1], ["b", 1]], [["b", 1]]).tolist() == [False, True]
    assert found_in(["ab", "c"], ["ab"]).tolist() == [True, False]
    assert not found_in(["ab"], [[1.0]]).any()
