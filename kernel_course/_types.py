"""The types that the whole package shares."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Rows = NDArray[np.intp]  # row numbers
Inputs = Any  # one input in each row: an array, a sparse matrix, or a vector of strings
Seed = int | np.random.Generator | None
