"""Short vectors of float64 that stay in registers, for use inside kernels.

numba does not vectorise a loop that ends in "which of these are small enough?". These few
operations say it directly, in LLVM's portable vector instructions. They round as numpy does.

`+`, `-` and `*` work lane by lane, and a number stands for a vector full of it. `<=` gives an
integer whose bit i is the answer in lane i.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable


class Lanes(types.Type):
    def __init__(self, width: int) -> None:
        self.width = width
        self.vector = ir.VectorType(ir.DoubleType(), width)
        super().__init__(f"Lanes({width})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, lanes.vector)


@intrinsic(prefer_literal=True)
def load(typing: Any, array: Any, index: Any, width: Any) -> Any:
    """Return `width` consecutive values from `array[index]` on. The width must be a constant."""
    lanes = Lanes(width.literal_value)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments, lanes)
        return builder.load(address, typ=lanes.vector, align=8)

    return lanes(array, types.unliteral(index), width), generate


@intrinsic
def store(typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    """Write the lanes to consecutive places from `array[index]` on."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments, lanes), 8)

    return types.void(array, index, lanes), generate


@intrinsic
def lowest_bit(typing: Any, bits: Any) -> Any:
    """Return the position of the lowest bit that is set. There must be one."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.true_bit)

    return types.int64(types.int64), generate


def _address(context: Any, builder: Any, signature: Any, arguments: Any, lanes: Lanes) -> Any:
    array_type, index_type = signature.args[:2]
    array = context.make_array(array_type)(context, builder, arguments[0])
    if isinstance(index_type, types.BaseTuple):
        parts = zip(cgutils.unpack_tuple(builder, arguments[1]), index_type, strict=True)
    else:
        parts = zip([arguments[1]], [index_type], strict=True)
    index = [context.cast(builder, value, kind, types.intp) for value, kind in parts]
    address = cgutils.get_item_pointer(context, builder, array_type, array, index)
    return builder.bitcast(address, lanes.vector.as_pointer())


def _shuffle(builder: Any, vector: Any, picks: Any) -> Any:
    picks = list(picks)
    return builder.shuffle_vector(vector, vector, ir.VectorType(ir.IntType(32), len(picks))(picks))


def _lanewise(function: Any, emit: Callable[..., Any], arity: int = 2, result: Any = None) -> None:
    """Teach numba a function of lanes and numbers. `emit` gets them all as vectors."""

    def result_type(*operands: Any) -> Any:
        if isinstance(operands[0], Lanes) and {*operands} <= {operands[0], types.float64}:
            return result or operands[0]

    typers = {
        1: lambda a: result_type(a),
        2: lambda a, b: result_type(a, b),
        4: lambda a, b, c, d: result_type(a, b, c, d),
    }
    type_callable(function)(lambda context: typers[arity])

    @lower_builtin(function, Lanes, *[types.Any] * (arity - 1))
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes = signature.args[0]

        def as_vector(value: Any) -> Any:
            if value.type == lanes.vector:
                return value
            vector = builder.insert_element(lanes.vector(None), value, ir.IntType(32)(0))
            return _shuffle(builder, vector, [0] * lanes.width)

        return emit(builder, *map(as_vector, arguments))


def larger(a: Any, b: Any) -> Any:
    """Return the larger of a and b in each lane."""


def smaller(a: Any, b: Any) -> Any:
    """Return the smaller of a and b in each lane."""


def if_at_most(a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """Return `then` in the lanes where a <= b, and `otherwise` in the rest."""


def least(a: Any) -> Any:
    """Return the smallest value in any lane."""


def greatest(a: Any) -> Any:
    """Return the largest value in any lane."""


def total(a: Any) -> Any:
    """Return the sum of the lanes."""


def _larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _smaller(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


def _if_at_most(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<=", a, b), then, otherwise)


def _bits_at_most(builder: Any, a: Any, b: Any) -> Any:
    bits = builder.bitcast(builder.fcmp_ordered("<=", a, b), ir.IntType(a.type.count))
    return builder.zext(bits, ir.IntType(64))


def _folding(combine: Callable[..., Any]) -> Callable[..., Any]:
    def emit(builder: Any, vector: Any) -> Any:
        while half := vector.type.count // 2:
            low, high = (_shuffle(builder, vector, range(i, i + half)) for i in (0, half))
            vector = combine(builder, low, high)
        return builder.extract_element(vector, ir.IntType(32)(0))

    return emit


_lanewise(operator.add, ir.IRBuilder.fadd)
_lanewise(operator.iadd, ir.IRBuilder.fadd)
_lanewise(operator.sub, ir.IRBuilder.fsub)
_lanewise(operator.mul, ir.IRBuilder.fmul)
_lanewise(operator.le, _bits_at_most, result=types.int64)
_lanewise(larger, _larger)
_lanewise(smaller, _smaller)
_lanewise(if_at_most, _if_at_most, arity=4)
_lanewise(least, _folding(_smaller), arity=1, result=types.float64)
_lanewise(greatest, _folding(_larger), arity=1, result=types.float64)
_lanewise(total, _folding(ir.IRBuilder.fadd), arity=1, result=types.float64)
