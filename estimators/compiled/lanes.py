"""Short vectors of floats that stay in registers, for use in compiled code.

numba does not vectorise a loop that ends in "which of these are small enough?". These few
operations say it directly, in LLVM's portable vector instructions.

`+`, `-` and `*` work lane by lane, and a number stands for a vector full of it. `<=` gives an
integer whose bit i is the answer in lane i. No lane may hold NaN, and no index is checked.
"""

import operator
from collections.abc import Callable, Iterable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

CACHE_LINE = 64  # Bytes.


class Lanes(types.Type):
    def __init__(self, number: Any, width: int) -> None:
        self.number, self.width = number, width
        element = ir.DoubleType() if number == types.float64 else ir.FloatType()
        self.vector = ir.VectorType(element, width)
        super().__init__(f"Lanes({number}, {width})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, lanes.vector)


@intrinsic(prefer_literal=True)
def load(typing: Any, array: Any, index: Any, width: Any) -> Any:
    """Return `width` consecutive values from `array[index]` on. The width must be a constant."""
    lanes = Lanes(array.dtype, width.literal_value)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments, lanes)
        return builder.load(address, align=1)

    return lanes(array, types.unliteral(index), width), generate


@intrinsic(prefer_literal=True)
def full(typing: Any, width: Any, number: Any) -> Any:
    """Return `width` lanes that hold one number. The width must be a constant."""
    lanes = Lanes(number, width.literal_value)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _broadcast(builder, arguments[1], lanes)

    return lanes(width, number), generate


@intrinsic
def store(typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    """Write the lanes to consecutive places from `array[index]` on."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments, lanes)
        builder.store(arguments[2], address, align=1)

    return types.void(array, index, lanes), generate


@intrinsic(prefer_literal=True)
def on_stack(typing: Any, length: Any, dtype: Any) -> Any:
    """Return an uninitialised array of constant length that lasts until the caller returns."""
    array_type = types.Array(dtype.instance_type, 1, "C")

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        element = context.get_data_type(array_type.dtype)
        data = cgutils.alloca_once(builder, element, size=length.literal_value)
        data.align = CACHE_LINE
        itemsize = cgutils.intp_t(context.get_abi_sizeof(element))
        array = context.make_array(array_type)(context, builder)
        context.populate_array(
            array,
            data=data,
            shape=[arguments[0]],
            strides=[itemsize],
            itemsize=itemsize,
            meminfo=None,
        )
        return array._getvalue()

    return array_type(length, dtype), generate


@intrinsic
def aligned(typing: Any, array: Any) -> Any:
    """Return a view of an array's memory that starts on a cache line, without its last row.

    The array must be C-contiguous, with rows no shorter than a cache line. The view does not
    keep it alive, so use this only in functions that allocate nothing.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        view = context.make_array(array)(context, builder, arguments[0])
        address = builder.ptrtoint(view.data, cgutils.intp_t)
        gap = builder.and_(builder.neg(address), cgutils.intp_t(CACHE_LINE - 1))
        view.data = cgutils.pointer_add(builder, view.data, gap)
        rows = builder.sub(builder.extract_value(view.shape, 0), cgutils.intp_t(1))
        view.shape = builder.insert_value(view.shape, rows, 0)
        return view._getvalue()

    return array(array), generate


@intrinsic
def lowest_bit(typing: Any, bits: Any) -> Any:
    """Return the position of the lowest bit that is set. There must be one."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.trunc(builder.cttz(arguments[0], cgutils.true_bit), cgutils.int32_t)

    return types.uint32(types.int64), generate


@intrinsic
def count_bits(typing: Any, bits: Any) -> Any:
    """Return how many bits are set."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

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


def _shuffle(builder: Any, vector: Any, lanes: Iterable[int]) -> Any:
    picks = list(lanes)
    return builder.shuffle_vector(vector, vector, ir.VectorType(cgutils.int32_t, len(picks))(picks))


def _broadcast(builder: Any, number: Any, lanes: Lanes) -> Any:
    vector = builder.insert_element(lanes.vector(None), number, cgutils.int32_t(0))
    return _shuffle(builder, vector, [0] * lanes.width)


def _teach(function: Any, emit: Callable[..., Any], arity: int, result: Any = None) -> None:
    """Make `function` of lanes and numbers compile to `emit` of the same, all as vectors."""

    def result_type(*operands: Any) -> Any:
        for lanes in operands[:2]:
            if isinstance(lanes, Lanes):
                return result or lanes

    typers = {
        1: lambda a: result_type(a),
        2: lambda a, b: result_type(a, b),
        4: lambda a, b, c, d: result_type(a, b, c, d),
    }
    type_callable(function)(lambda context: typers[arity])

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes = next(kind for kind in signature.args if isinstance(kind, Lanes))

        def as_vector(value: Any, kind: Any) -> Any:
            if kind == lanes:
                return value
            return _broadcast(builder, context.cast(builder, value, kind, lanes.number), lanes)

        return emit(builder, *map(as_vector, arguments, signature.args))

    lower_builtin(function, Lanes, *[types.Any] * (arity - 1))(generate)
    if arity == 2:
        lower_builtin(function, types.Float, Lanes)(generate)


def _operation(arity: int, result: Any = None) -> Callable[[Any], Callable[..., Any]]:
    """Let compiled code call a function that emits instructions, leaving out its first argument."""

    def register(emit: Any) -> Any:
        _teach(emit, emit, arity, result)
        return emit

    return register


@_operation(2)
def plus_square(builder: Any, a: Any, b: Any) -> Any:
    """Return a + b * b, in one rounding if the processor can."""
    return builder.fadd(a, builder.fmul(b, b, flags=["contract"]), flags=["contract"])


@_operation(2)
def larger(builder: Any, a: Any, b: Any) -> Any:
    return _extreme(builder, "maxnum", a, b)


@_operation(2)
def smaller(builder: Any, a: Any, b: Any) -> Any:
    return _extreme(builder, "minnum", a, b)


@_operation(4)
def if_at_most(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """Return `then` in the lanes where a <= b, and `otherwise` in the rest."""
    return builder.select(builder.fcmp_ordered("<=", a, b), then, otherwise)


@_operation(2)
def shifted(builder: Any, a: Any, b: Any) -> Any:
    """Return the lanes of a, each moved up by one, with b in the first."""
    width = a.type.count
    picks = ir.VectorType(cgutils.int32_t, width)([width, *range(width - 1)])
    return builder.shuffle_vector(a, b, picks)


@_operation(1, types.float64)
def greatest(builder: Any, a: Any) -> Any:
    return _fold(builder, larger, a)


@_operation(1, types.float64)
def least(builder: Any, a: Any) -> Any:
    return _fold(builder, smaller, a)


@_operation(1, types.float64)
def total(builder: Any, a: Any) -> Any:
    return _fold(builder, ir.IRBuilder.fadd, a)


def _extreme(builder: Any, name: str, a: Any, b: Any) -> Any:
    # A comparison and a choice would become a masked store, which some processors do very slowly.
    name = f"llvm.{name}.v{a.type.count}{a.type.element.intrinsic_name}"
    signature = ir.FunctionType(a.type, [a.type, a.type])
    function = cgutils.get_or_insert_function(builder.module, signature, name)
    return builder.call(function, [a, b], fastmath=["nnan", "nsz"])


def _fold(builder: Any, combine: Callable[..., Any], vector: Any) -> Any:
    while half := vector.type.count // 2:
        low, high = (_shuffle(builder, vector, range(i, i + half)) for i in (0, half))
        vector = combine(builder, low, high)
    return builder.fpext(builder.extract_element(vector, cgutils.int32_t(0)), ir.DoubleType())


def _bits_at_most(builder: Any, a: Any, b: Any) -> Any:
    bits = builder.bitcast(builder.fcmp_ordered("<=", a, b), ir.IntType(a.type.count))
    return builder.zext(bits, ir.IntType(64))


_teach(operator.add, ir.IRBuilder.fadd, 2)
_teach(operator.sub, ir.IRBuilder.fsub, 2)
_teach(operator.mul, ir.IRBuilder.fmul, 2)
_teach(operator.le, _bits_at_most, 2, types.int64)
