"""Strips of 16 float32 values as a numba type, so that a loop can keep its sums in vector registers.

numba's own vectoriser keeps them in memory, which costs the narrow loops here half their speed or more.
LLVM maps a strip onto whatever registers the processor has. Nothing here checks bounds.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

WIDTH = 16
VECTOR = ir.VectorType(ir.FloatType(), WIDTH)


class StripType(types.Type):
    pass


STRIP = StripType("strip")
register_model(StripType)(lambda manager, kind: models.PrimitiveModel(manager, kind, VECTOR))


def _address(context: Any, builder: Any, kind: Any, array: Any, *index: Any) -> Any:
    fields = context.make_array(kind)(context, builder, array)
    return builder.bitcast(cgutils.get_item_pointer(context, builder, kind, fields, index), VECTOR.as_pointer())


def _has_strips(array: Any) -> bool:
    return bool(array.dtype == types.float32 and array.layout == "C" and array.ndim == 2)


def _load(typing: Any, array: Any, row: Any, column: Any) -> Any:
    """The strip at `array[row, column:]`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, *values), align=4)

    return (STRIP(array, types.intp, types.intp), emit) if _has_strips(array) else None


def _store(typing: Any, array: Any, row: Any, column: Any, strip: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[3], _address(context, builder, array, *values[:3]), align=4)

    return (types.void(array, types.intp, types.intp, STRIP), emit) if _has_strips(array) else None


def _add_scaled(typing: Any, total: Any, factor: Any, strip: Any) -> Any:
    """`total + factor * strip`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lane = builder.insert_element(VECTOR(None), values[1], ir.IntType(32)(0))
        factors = builder.shuffle_vector(lane, lane, ir.VectorType(ir.IntType(32), WIDTH)(None))
        kind = ir.FunctionType(VECTOR, [VECTOR] * 3)
        fused = cgutils.get_or_insert_function(builder.module, kind, f"llvm.fmuladd.v{WIDTH}f32")
        return builder.call(fused, [factors, values[2], values[0]])

    return STRIP(STRIP, types.float32, STRIP), emit


load: Any = intrinsic(_load)
store: Any = intrinsic(_store)
add_scaled: Any = intrinsic(_add_scaled)
