from collections import Counter

import numpy as np
import pytest

from kernel_course import data


@pytest.mark.parametrize(
    ("load", "shape", "n_classes", "smallest"),
    [(data.load_cell_lines, (57, 6830), 8, 5), (data.load_tissues, (185, 500), 7, 6)],
)
def test_expression_tables(load, shape, n_classes, smallest):
    table = load()
    assert table.X.shape == shape == (len(table.y), len(table.features))
    assert np.isfinite(table.X).all() and len({row.tobytes() for row in table.X}) == shape[0]
    sizes = Counter(table.y.tolist())
    assert (len(sizes), min(sizes.values())) == (n_classes, smallest)


def test_yeast():
    table = data.load_yeast()
    assert table.X.shape == (2417, 103) and len(table.features) == 103
    assert table.y.shape == (2417, 14) and np.unique(table.y).tolist() == [-1, 1]
    assert (table.y == 1).sum(axis=0)[[0, 13]].tolist() == [762, 34]
    np.testing.assert_allclose(np.linalg.norm(table.X, axis=1), 1, atol=2e-3)


def test_splice_junctions_are_distinct_strings_of_dna():
    table = data.load_splice_junctions()
    assert table.X.shape == table.y.shape == (3000,) and len(set(table.X)) == 3000
    assert {len(s) for s in table.X} == {60} and set("".join(table.X)) == set("ACGT")


def test_introns_start_with_gt_and_end_with_ag():
    # Biology checks the decoding of the bits, and the names of the labels.
    table = data.load_splice_junctions()
    assert np.mean([s[30:32] == "GT" for s in table.X[table.y == "donor"]]) > 0.98
    assert np.mean([s[28:30] == "AG" for s in table.X[table.y == "acceptor"]]) > 0.98
    assert np.mean([s[30:32] == "GT" for s in table.X[table.y == "neither"]]) < 0.1
