"""The types that the whole package shares."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike as ArrayLike
from numpy.typing import NDArray as NDArray

Array = NDArray[np.float64]
Rows = NDArray[np.intp]  # row numbers
Inputs = Any  # one input in each row: an array, a sparse matrix, or a vector of strings
Seed = int | np.random.Generator | None
