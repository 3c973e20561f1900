"""Genes and sequences (chapter 19)."""

import numpy as np

from kernel_course.data.dataset import Dataset
from kernel_course.data.real.sources import packed_table, r_table


def load_cell_lines() -> Dataset:
    """The kind of tumour (y, one of 8 names) of 57 cancer cell lines, and 6,830 expression levels.

    The NCI60 microarrays of Ross et al. (2000), carried by R's ISLR package (GPL-2). The levels
    are log ratios to a reference, and the genes have no names. Of the 64 rows we drop four that
    repeat the measurement of another line, one of unknown origin, and the only two from the
    prostate. We spell the labels out. They are those of 2000, and we correct none.
    """
    kinds = {
        "BREAST": "breast",
        "CNS": "brain",
        "COLON": "colon",
        "LEUKEMIA": "leukaemia",
        "MELANOMA": "melanoma",
        "NSCLC": "lung",
        "OVARIAN": "ovary",
        "RENAL": "kidney",
    }
    table = r_table("ISLR", "NCI60")
    labels = table.pop("labs").map(kinds)
    kept = labels.notna().to_numpy()
    X = table.to_numpy(dtype=np.float64)[kept]
    features = tuple(name.replace("data.", "gene ") for name in table)
    return Dataset(X, np.array(labels[kept], dtype=str), features)


def load_tissues() -> Dataset:
    """The tissue (y, one of 7 names) of 185 human samples, and the log expression of 500 genes.

    The genes are a random subset of the 22,215 in the genomicsclass project's
    tissuesGeneExpression, carried by Irizarry and Gill's dslabs package for R (Artistic-2.0).
    4 of the 189 rows repeat another, and would leak across a split. We drop them.
    """
    table = r_table("dslabs", "tissue_gene_expression").drop_duplicates()
    y = np.array(table.pop("y"), dtype=str)
    features = tuple(name.removeprefix("x.") for name in table)
    return Dataset(np.array(table, dtype=np.float64), y, features)


def load_yeast() -> Dataset:
    """Which of 14 functions each of 2,417 yeast genes has (y, 14 columns of ±1).

    The 103 features are microarray expression levels and a phylogenetic profile, and each row has
    length 1. Neither they nor the functions have names. Used by Elisseeff and Weston (2002), who
    attach no licence of their own. OpenML lists the table as public (set 40597), and our copy
    comes from the river package (BSD 3-Clause; the notice is in ``files/yeast.LICENSE``). We round
    the features to three decimals, and recode the labels.
    """
    header, rows = packed_table("yeast.csv.gz")
    values = np.loadtxt(rows, delimiter=",")
    return Dataset(values[:, :103].copy(), np.where(values[:, 103:] == 1, 1, -1), header[:103])


def load_splice_junctions() -> Dataset:
    """3,000 strings of 60 letters of primate DNA (X), and what lies after letter 30 (y).

    A "donor" is the start of an intron, an "acceptor" is the end of one, and the rest are
    "neither". Taken from GenBank by Towell, Noordewier and Shavlik (1992). From the UCI Machine
    Learning Repository (doi:10.24432/C5M888, CC BY 4.0), by way of the StatLog version in R's
    mlbench package, which omits four strings with uncertain letters. We turn its bits back into
    letters and rename the labels. Of its 3,186 rows we keep one for each string, and drop the one
    string that has two labels.
    """
    _, lines = packed_table("splice_junctions.csv.gz")
    rows = np.array([line.split(",") for line in dict.fromkeys(lines)])
    _, string, n_labels = np.unique(rows[:, 0], return_inverse=True, return_counts=True)
    X, y = rows[n_labels[string] == 1].T
    return Dataset(X.astype(object), np.array(y.tolist()), ("sequence",))
