"""Strips of 16 or 8 float32 values as a numba type, so that a loop can keep its sums in vector registers.

numba's own vectoriser keeps them in memory, which costs the narrow loops here half their speed or more.
LLVM maps a strip onto whatever registers the processor has. Nothing here checks bounds.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

WIDTH = 16
NARROW = 8


class Strip(types.Type):
    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"strip{width}")

    @property
    def vector(self) -> Any:
        return ir.VectorType(ir.FloatType(), self.width)


register_model(Strip)(lambda manager, strip: models.PrimitiveModel(manager, strip, strip.vector))


def _address(context: Any, builder: Any, strip: Strip, kind: Any, array: Any, *index: Any) -> Any:
    fields = context.make_array(kind)(context, builder, array)
    return builder.bitcast(cgutils.get_item_pointer(context, builder, kind, fields, index), strip.vector.as_pointer())


def _has_strips(array: Any) -> bool:
    return bool(array.dtype == types.float32 and array.layout == "C" and array.ndim == 2)


def _loader(strip: Strip) -> Any:
    def load(typing: Any, array: Any, row: Any, column: Any) -> Any:
        """The strip at `array[row, column:]`."""

        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return builder.load(_address(context, builder, strip, array, *values), align=4)

        return (strip(array, types.intp, types.intp), emit) if _has_strips(array) else None

    return intrinsic(load)


def _store(typing: Any, array: Any, row: Any, column: Any, strip: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[3], _address(context, builder, strip, array, *values[:3]), align=4)

    return (types.void(array, types.intp, types.intp, strip), emit) if _has_strips(array) else None


def _spread(builder: Any, strip: Strip, value: Any) -> Any:
    lane = builder.insert_element(strip.vector(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(lane, lane, ir.VectorType(ir.IntType(32), strip.width)(None))


def _add_scaled(typing: Any, total: Any, factor: Any, strip: Any) -> Any:
    """`total + factor * strip`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = ir.FunctionType(strip.vector, [strip.vector] * 3)
        fused = cgutils.get_or_insert_function(builder.module, kind, f"llvm.fmuladd.v{strip.width}f32")
        return builder.call(fused, [_spread(builder, strip, values[1]), values[2], values[0]])

    return strip(strip, types.float32, strip), emit


def _times(typing: Any, factor: Any, strip: Any) -> Any:
    """`factor * strip`, where the factor is a number or another strip."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.fmul(values[0] if factor == strip else _spread(builder, strip, values[0]), values[1])

    return strip(strip if factor == strip else types.float32, strip), emit


def _sign(typing: Any, strip: Any) -> Any:
    """1 or -1. Zero and NaN stay as they are."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        zero, one, minus_one = (strip.vector([number] * strip.width) for number in (0, 1, -1))
        not_positive = builder.select(builder.fcmp_ordered("<", values[0], zero), minus_one, values[0])
        return builder.select(builder.fcmp_ordered(">", values[0], zero), one, not_positive)

    return strip(strip), emit


def _sum_of(typing: Any, strip: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = ir.FunctionType(ir.FloatType(), [ir.FloatType(), strip.vector])
        add = cgutils.get_or_insert_function(builder.module, kind, f"llvm.vector.reduce.fadd.v{strip.width}f32")
        return builder.call(add, [ir.FloatType()(0), values[0]], fastmath=("reassoc",))

    return types.float32(strip), emit


load: Any = _loader(Strip(WIDTH))
load_narrow: Any = _loader(Strip(NARROW))
store: Any = intrinsic(_store)
add_scaled: Any = intrinsic(_add_scaled)
times: Any = intrinsic(_times)
sign: Any = intrinsic(_sign)
sum_of: Any = intrinsic(_sum_of)
