"""Array types, and the decorator that compiles loops over them."""

import hashlib
import inspect
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numba.extending
import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]
Records = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])
REGROUP = {"reassoc", "contract", "nsz"}
CONSTANT = (int, float, str, tuple, np.generic, np.dtype)


def compiled(function: Function) -> Function:
    """Compile with numba, cached on disk."""
    return _compile(function, fastmath=False, _nrt=True)


def compiled_simd(function: Function) -> Function:
    """As `compiled`, but float arithmetic may be regrouped to use vector instructions. NaN still spreads."""
    return _compile(function, fastmath=REGROUP, _nrt=True)


def compiled_kernel(function: Function) -> Function:
    """As `compiled_simd`, for a function that allocates nothing: its views are then free of reference counts.

    It is always inlined. Otherwise a process that compiles it and one that loads it from the cache would call
    differently optimised copies, whose sums round differently.
    """
    return _compile(function, fastmath=REGROUP, _nrt=False, forceinline=True)


def _compile(function: Function, **options: Any) -> Function:
    dispatcher: Any = numba.njit(error_model="numpy", **options)(function)
    with suppress(RuntimeError, AttributeError):  # no folder is writable, or NUMBA_DISABLE_JIT is set
        dispatcher.enable_caching()
        # numba's own stamp covers one file, so it would go on using old code after an edit to a callee in another.
        dispatcher._cache._cache_file._source_stamp = _stamp(function.__module__)
    return cast(Function, dispatcher)


@cache
def _stamp(name: str) -> str:
    """A digest of a module, of the constants that it imports, and of the modules whose compiled code it imports."""
    module, package = sys.modules[name], name.partition(".")[0]
    constants, homes = [], {__name__}  # this module holds the compiler's options
    for key, value in vars(module).items():
        if key.isupper() and isinstance(value, CONSTANT):
            constants.append(f"{key}={value!r}")
        elif inspect.ismodule(value):
            homes.add(value.__name__)
        elif type(value).__module__.startswith("numba."):
            homes.add(getattr(value, "__module__", ""))
    ours = sorted(home for home in homes - {name, package} if home.partition(".")[0] == package)
    content = Path(str(module.__file__)).read_bytes() + repr((constants, list(map(_stamp, ours)))).encode()
    return hashlib.sha256(content).hexdigest()


def also_compiled(function: Function) -> Function:
    """A plain function that compiled ones can call too."""
    numba.extending.register_jitable(function)
    return function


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
