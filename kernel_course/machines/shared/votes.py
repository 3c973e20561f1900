"""From scores to classes. Several classes get a machine for each pair of them, and a vote."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin

from kernel_course._types import Array, Inputs, NDArray, Rows
from kernel_course.kernels.gram import Gram, SubGram, SymmetricGram

MAX_PAIRS = 20_000  # which is 200 classes
MAX_COEFFICIENTS = 100_000_000  # examples × pairs: 0.75 GiB
SMALL_CLASS = 250


def class_pairs(n_classes: int) -> list[tuple[int, int]]:
    """Return (0, 1), (0, 2), …, (1, 2), …. In each pair the second class plays +1."""
    return list(combinations(range(n_classes), 2))


def check_pair_count(n_classes: int, n_examples: int = 0) -> None:
    count = n_classes * (n_classes - 1) // 2
    if count > MAX_PAIRS or count * n_examples > MAX_COEFFICIENTS:
        raise ValueError(
            f"{n_classes:,} classes make {count:,} pairs, each with a coefficient for every "
            f"example. The limits are {MAX_PAIRS:,} pairs and {MAX_COEFFICIENTS:,} coefficients. "
            "If y is a quantity, use a regressor."
        )


def pair_grams(
    gram: Gram, y: NDArray[Any], classes: NDArray[Any]
) -> Iterator[tuple[Rows, Array, Gram]]:
    """Yield for each pair of classes its rows, their labels as ±1, and their Gram matrix."""
    label, n_classes = np.searchsorted(classes, y), len(classes)
    if n_classes == 2:
        yield np.arange(len(label)), 2.0 * label - 1, gram
        return
    members = [np.flatnonzero(label == k) for k in range(n_classes)]
    # A small class's own block is computed once, and serves all of its pairs.
    own = {k: gram.block(rows, rows) for k, rows in enumerate(members) if len(rows) <= SMALL_CLASS}
    for j, k in class_pairs(n_classes):
        rows = np.concatenate([members[j], members[k]])
        sign = np.where(label[rows] == k, 1.0, -1.0)
        if j in own and k in own:
            across = gram.block(members[j], members[k])
            yield rows, sign, SymmetricGram(np.block([[own[j], across], [across.T, own[k]]]))
        else:
            yield rows, sign, SubGram(gram, rows)


def vote(f: Array, n_classes: int) -> Array:
    """Turn a column for each pair into a score for each class. With two classes, return f."""
    if n_classes == 2:
        return f.reshape(-1)
    votes, margins = np.zeros((2, len(f), n_classes))
    for f_pair, (negative, positive) in zip(f.T, class_pairs(n_classes), strict=True):
        votes[:, positive] += f_pair > 0
        votes[:, negative] += f_pair <= 0
        margins[:, positive] += f_pair
        margins[:, negative] -= f_pair
    return votes + margins / (3 * (np.abs(margins) + 1))  # too little to outweigh a vote


def winners(scores: Array) -> Rows:
    """Return the number of the class that each score, or row of scores, predicts."""
    return (scores > 0).astype(np.intp) if scores.ndim == 1 else scores.argmax(axis=1)


class Classifier(ClassifierMixin):
    """Gives ``predict`` to a machine that has ``classes_`` and a ``decision_function``."""

    def predict(self, X: Inputs) -> NDArray[Any]:
        """Return a label for each row of X: the class with the highest score."""
        scores = self.decision_function(X)
        return self.classes_[winners(scores)]
