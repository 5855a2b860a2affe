"""Array types, and the decorator that compiles loops over them."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]
Records = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])
REGROUP = {"reassoc", "contract", "nsz"}
_njit = partial(numba.njit, cache=True, error_model="numpy")


def compiled(function: Function) -> Function:
    """Compile with numba, cached on disk.

    The cache notices edits to the function's own file only: after editing a callee in another, touch this one.
    """
    return cast(Function, _njit(fastmath=False, _nrt=True)(function))


def compiled_simd(function: Function) -> Function:
    """As `compiled`, but float arithmetic may be regrouped to use vector instructions. NaN still spreads."""
    return cast(Function, _njit(fastmath=REGROUP, _nrt=True)(function))


def compiled_kernel(function: Function) -> Function:
    """As `compiled_simd`, for a function that allocates nothing: its views are then free of reference counts.

    It is always inlined. Otherwise a process that compiles it and one that loads it from the cache would call
    differently optimised copies, whose sums round differently.
    """
    return cast(Function, _njit(fastmath=REGROUP, _nrt=False, forceinline=True)(function))


def offsets_of(sizes: Any) -> Ints:
    """Where each of several joined pieces starts, and where the last one ends."""
    return np.concatenate(([0], np.cumsum(sizes))).astype(np.int64)


def ranges(starts: Ints, sizes: Ints) -> Ints:
    """`arange(start, start + size)` for each pair, joined."""
    offsets = offsets_of(sizes)
    return np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], sizes)


def read_only(array: Any) -> NDArray[Any]:
    """A view that cannot be written to, for what many methods share."""
    view: NDArray[Any] = np.asarray(array).view()
    view.flags.writeable = False
    return view
