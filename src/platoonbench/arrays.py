"""Array types, and the decorator that compiles loops over them."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]
Records = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Compile with numba, cached on disk.

    The cache notices edits to the function's own file only, so compiled functions call no others across files.
    """
    return cast(Function, numba.njit(cache=True, error_model="numpy", fastmath={"contract"})(function))


def offsets_of(sizes: Any) -> Ints:
    """Where each of several joined pieces starts, and where the last one ends."""
    return np.concatenate(([0], np.cumsum(sizes))).astype(np.int64)


def ranges(starts: Ints, sizes: Ints) -> Ints:
    """`arange(start, start + size)` for each pair, joined."""
    offsets = offsets_of(sizes)
    return np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], sizes)
