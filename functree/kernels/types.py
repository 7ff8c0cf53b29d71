"""The arrays that kernels take. All are contiguous, and tables are in row-major order."""

import numpy as np
from numpy.typing import NDArray

type Bytes = NDArray[np.uint8]
type Mask = NDArray[np.bool_]
type Int32s = NDArray[np.int32]
type Ints = NDArray[np.int64]
type Floats = NDArray[np.float64]
type FloatTable = NDArray[np.float64]
