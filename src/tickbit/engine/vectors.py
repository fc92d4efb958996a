"""SIMD vectors for Numba, in portable LLVM IR.

A vector takes Python's operators, lane by lane, with another vector or with a scalar.
Comparisons give vectors of booleans. LLVM splits each one into the registers of the CPU at hand,
so every CPU runs the same code.
"""

import inspect
import operator
from collections.abc import Callable
from functools import update_wrapper
from typing import Any, TypeAlias, cast

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from tickbit.engine.jit import inline

Vector: TypeAlias = Any  # exists only in compiled code
Pointer: TypeAlias = Any

WORDS = 8  # 64-bit words in a vector of bits

INT32 = ir.IntType(32)


class VectorType(types.Type):  # type: ignore[misc]
    """Numba's type for `count` lanes of `dtype`."""

    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"Vector({dtype}, {count})")


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: VectorType) -> None:
        lane = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(lane, vector.count))


def intrinsic(define: Callable[..., Any]) -> Callable[..., Any]:
    """Make an operation for compiled code out of a function of its arguments' Numba types.

    That function returns the type of the result and `emit(context, builder, *values)`.
    """

    def typed(_: Any, *arguments: Any) -> Any:
        result, emit = define(*arguments)

        def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
            value = emit(context, builder, *values)
            return context.get_dummy_value() if result is types.none else value

        return result(*arguments), generate

    update_wrapper(typed, define)
    parameters = inspect.signature(define).parameters.values()
    context = inspect.Parameter("_", inspect.Parameter.POSITIONAL_OR_KEYWORD)
    typed.__signature__ = inspect.Signature([context, *parameters])  # type: ignore[attr-defined]
    return cast(Callable[..., Any], numba.extending.intrinsic(prefer_literal=True)(typed))


def constant(number: Any) -> int:
    """The value of an argument that must be a literal."""
    if not isinstance(number, types.IntegerLiteral):
        raise numba.TypingError("sizes must be known at compile time")
    return int(number.literal_value)


def shuffle(builder: Any, first: Any, second: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(INT32, len(lanes))(lanes))


def _as_vector(context: Any, builder: Any, value: Any, given: Any, vector: VectorType) -> Any:
    if isinstance(given, VectorType):
        return value
    return broadcast(builder, context.cast(builder, value, given, vector.dtype), vector.count)


def broadcast(builder: Any, lane: Any, count: int) -> Any:
    single = builder.insert_element(ir.VectorType(lane.type, count)(ir.Undefined), lane, INT32(0))
    return shuffle(builder, single, single, [0] * count)


def _instruction(dtype: Any, unsigned: str, signed: str, real: str) -> str:
    if isinstance(dtype, types.Float):
        return real
    return signed if getattr(dtype, "signed", False) else unsigned


def _define_operator(function: Any, names: tuple[str, str, str], comparison: str = "") -> None:
    def typer(left: Any, right: Any) -> Any:
        if not isinstance(left, VectorType):
            return None
        return VectorType(types.boolean, left.count) if comparison else left

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector, given = signature.args
        operands = values[0], _as_vector(context, builder, values[1], given, vector)
        emit = getattr(builder, _instruction(vector.dtype, *names))
        return emit(comparison, *operands) if comparison else emit(*operands)

    type_callable(function)(lambda _: typer)
    lower_builtin(function, VectorType, types.Any)(lower)


for _name, _instructions in {
    "add": ("add", "add", "fadd"),
    "sub": ("sub", "sub", "fsub"),
    "mul": ("mul", "mul", "fmul"),
    "and": ("and_", "and_", ""),
    "or": ("or_", "or_", ""),
    "xor": ("xor", "xor", ""),
    "lshift": ("shl", "shl", ""),
    "rshift": ("lshr", "ashr", ""),
}.items():
    _define_operator(getattr(operator, f"__{_name}__"), _instructions)
    _define_operator(getattr(operator, f"__i{_name}__"), _instructions)

for _function, _symbol in {operator.lt: "<", operator.gt: ">", operator.eq: "=="}.items():
    _define_operator(_function, ("icmp_unsigned", "icmp_signed", "fcmp_ordered"), _symbol)

type_callable(operator.invert)(lambda _: lambda v: v if isinstance(v, VectorType) else None)
lower_builtin(operator.invert, VectorType)(lambda _, builder, __, values: builder.not_(values[0]))


@intrinsic
def full(count: Any, value: Any) -> Any:
    """`count` lanes (a constant) that all hold `value`, of its type."""
    vector = VectorType(types.unliteral(value), constant(count))
    return vector, lambda context, builder, _, lane: _as_vector(
        context, builder, lane, value, vector
    )


@intrinsic
def iota(like: Any) -> Any:
    """0, 1, 2, ... in a vector of the same type as `like`."""
    return like, lambda context, *_: context.get_value_type(like)(list(range(like.count)))


@intrinsic
def where(condition: Any, chosen: Any, other: Any) -> Any:
    """Lanes of `chosen` where `condition` holds, else of `other`. One of them may be a scalar."""
    vector = chosen if isinstance(chosen, VectorType) else other

    def emit(context: Any, builder: Any, mask: Any, first: Any, second: Any) -> Any:
        first = _as_vector(context, builder, first, chosen, vector)
        return builder.select(mask, first, _as_vector(context, builder, second, other, vector))

    return vector, emit


@intrinsic
def convert(vector: Any, dtype: Any) -> Any:
    """Each lane's value as another type: another integer, or to or from a float (towards zero)."""
    result = VectorType(dtype.instance_type, vector.count)
    if isinstance(result.dtype, types.Float):
        name = _instruction(vector.dtype, "uitofp", "sitofp", "fpext")
    elif result.dtype.bitwidth < vector.dtype.bitwidth:
        name = _instruction(vector.dtype, "trunc", "trunc", "fptosi")
    else:
        name = _instruction(vector.dtype, "zext", "sext", "fptosi")
    return result, lambda context, builder, value, _: getattr(builder, name)(
        value, context.get_value_type(result)
    )


@intrinsic
def view(vector: Any, dtype: Any) -> Any:
    """The same bits as lanes of another type."""
    lane = dtype.instance_type
    result = VectorType(lane, vector.count * vector.dtype.bitwidth // lane.bitwidth)
    return result, lambda context, builder, value, _: builder.bitcast(
        value, context.get_value_type(result)
    )


@intrinsic
def join(first: Any, second: Any) -> Any:
    """The lanes of `first`, then those of `second`."""
    result = VectorType(first.dtype, 2 * first.count)
    return result, lambda _, builder, low, high: shuffle(builder, low, high, [*range(result.count)])


@intrinsic
def multiply_high(vector: Any, factor: Any) -> Any:
    """The high half of each product of unsigned lanes."""

    def emit(context: Any, builder: Any, left: Any, right: Any) -> Any:
        bits = vector.dtype.bitwidth
        wide = ir.VectorType(ir.IntType(2 * bits), vector.count)
        right = _as_vector(context, builder, right, factor, vector)
        product = builder.mul(builder.zext(left, wide), builder.zext(right, wide))
        return builder.trunc(builder.lshr(product, wide([bits] * vector.count)), left.type)

    return vector, emit


def _lanewise(vector: VectorType, unsigned: str, signed: str = "", real: str = "") -> Any:
    """The definition of an operation that LLVM has as an intrinsic of its own."""
    kind = "f" if isinstance(vector.dtype, types.Float) else "i"
    name = _instruction(vector.dtype, unsigned, signed, real)
    name = f"llvm.{name}.v{vector.count}{kind}{vector.dtype.bitwidth}"
    return vector, lambda _, builder, *values: call_llvm(builder, name, values[0].type, [*values])


@intrinsic
def add_clipped(vector: Any, other: Any) -> Any:
    """The sums, held within the range of a lane."""
    return _lanewise(vector, "uadd.sat", "sadd.sat")


@intrinsic
def subtract_clipped(vector: Any, other: Any) -> Any:
    return _lanewise(vector, "usub.sat", "ssub.sat")


@intrinsic
def floor(vector: Any) -> Any:
    return _lanewise(vector, "", real="floor")


@intrinsic
def magnitude(vector: Any) -> Any:
    if isinstance(vector.dtype, types.Float):
        return _lanewise(vector, "", real="fabs")
    return vector, lambda _, builder, value: builder.select(
        builder.icmp_signed("<", value, value.type(None)), builder.neg(value), value
    )


@inline
def clip(vector: Vector, limit: float) -> Vector:
    """Each lane held between -`limit` and `limit`."""
    vector = where(vector < limit, vector, limit)
    return where(vector > -limit, vector, -limit)


def call_llvm(builder: Any, name: str, result: Any, operands: list[Any]) -> Any:
    """Emit a call to one of LLVM's own intrinsics."""
    signature = ir.FunctionType(result, [operand.type for operand in operands])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), operands)


@intrinsic
def keep_rolled() -> Any:
    """Mark the enclosing loop as short: unrolled, its preamble would cost more than its body."""

    def emit(_: Any, builder: Any) -> None:
        # This emits nothing, but LLVM splits no remainder off a loop with a convergent call.
        call_llvm(builder, "llvm.sideeffect", ir.VoidType(), []).attributes.add("convergent")

    return types.none, emit
