"""Memory for compiled code: vector loads and stores, stack space, and atomic counters."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from tickbit.engine.vectors import INT32, WORDS, VectorType, call_llvm, constant, intrinsic

_BIT_VECTOR = VectorType(types.uint64, WORDS)


def _address(context: Any, builder: Any, kind: Any, array: Any, offset: Any) -> Any:
    """Emit the address of an element of a C-ordered array, counted as if it were flat."""
    return builder.gep(context.make_array(kind)(context, builder, array).data, [offset])


@intrinsic
def load(array: Any, offset: Any, count: Any) -> Any:
    """`count` (a constant) neighbouring elements of an array, from a flat offset."""
    result = VectorType(array.dtype, constant(count))

    def emit(context: Any, builder: Any, values: Any, start: Any, _: Any) -> Any:
        place = _address(context, builder, array, values, start)
        pointer = builder.bitcast(place, context.get_value_type(result).as_pointer())
        return builder.load(pointer, align=1)

    return result, emit


@intrinsic
def store(array: Any, offset: Any, vector: Any) -> Any:
    """Write a vector into an array, from a flat offset."""

    def emit(context: Any, builder: Any, values: Any, start: Any, lanes: Any) -> None:
        place = _address(context, builder, array, values, start)
        builder.store(lanes, builder.bitcast(place, lanes.type.as_pointer()), align=1)

    return types.none, emit


@intrinsic
def gather(state: Any, offsets: Any, position: Any) -> Any:
    """Vector number `position` of a list of offsets into `state`.

    With one-dimensional offsets, each points at a whole vector. With rows of WORDS offsets, each
    points at one word.
    """

    def emit(context: Any, builder: Any, words: Any, table: Any, row: Any) -> Any:
        def word_at(entry: Any) -> Any:
            offset = builder.load(_address(context, builder, offsets, table, entry))
            return _address(context, builder, state, words, builder.zext(offset, row.type))

        vector = context.get_value_type(_BIT_VECTOR)
        if offsets.ndim == 1:
            return builder.load(builder.bitcast(word_at(row), vector.as_pointer()), align=1)
        result, first = vector(ir.Undefined), builder.mul(row, row.type(WORDS))
        for lane in range(WORDS):
            word = builder.load(word_at(builder.add(first, row.type(lane))))
            result = builder.insert_element(result, word, INT32(lane))
        return result

    return _BIT_VECTOR, emit


@intrinsic
def prefetch(state: Any, offsets: Any, position: Any) -> Any:
    """Start loading what `gather` will need, if that is a whole vector."""

    def emit(context: Any, builder: Any, words: Any, table: Any, row: Any) -> None:
        if offsets.ndim == 1:
            offset = builder.load(_address(context, builder, offsets, table, row))
            place = _address(context, builder, state, words, builder.zext(offset, row.type))
            for_reading, keep, as_data = INT32(0), INT32(3), INT32(1)
            call_llvm(
                builder, "llvm.prefetch.p0", ir.VoidType(), [place, for_reading, keep, as_data]
            )

    return types.none, emit


@intrinsic
def after(pointer: Any, count: Any) -> Any:
    """The scratch space that starts `count` values further on."""
    return pointer, lambda _, builder, start, offset: builder.gep(start, [offset])


@intrinsic
def scratch(count: Any, like: Any) -> Any:
    """Room on the stack for `count` (a constant) values of the type of `like`, not initialised."""
    item, size = types.unliteral(like), constant(count)
    return types.CPointer(item), lambda context, builder, *_: cgutils.alloca_once(
        builder, context.get_value_type(item), size=size
    )


@intrinsic
def lanes_of(memory: Any, dtype: Any) -> Any:
    """Scratch space or a C-ordered array, indexed as values of another type."""
    result = types.CPointer(dtype.instance_type)

    def emit(context: Any, builder: Any, start: Any, _: Any) -> Any:
        if isinstance(memory, types.Array):
            start = _address(context, builder, memory, start, INT32(0))
        return builder.bitcast(start, context.get_value_type(result))

    return result, emit


@intrinsic
def atomic_read(array: Any, index: Any) -> Any:
    """Read a counter, and see all that its writer wrote before it."""
    return types.int64, lambda context, builder, values, place: builder.load_atomic(
        _address(context, builder, array, values, place), "acquire", 8
    )


@intrinsic
def atomic_add(array: Any, index: Any, amount: Any) -> Any:
    """Add to a counter and return its value before."""
    return types.int64, lambda context, builder, values, place, step: builder.atomic_rmw(
        "add", _address(context, builder, array, values, place), step, "acq_rel"
    )


@intrinsic
def atomic_replace(array: Any, index: Any, expected: Any, wanted: Any) -> Any:
    """Set a counter to `wanted` if it holds `expected`, and tell whether it did."""

    def emit(context: Any, builder: Any, values: Any, place: Any, old: Any, new: Any) -> Any:
        pointer = _address(context, builder, array, values, place)
        return builder.extract_value(builder.cmpxchg(pointer, old, new, "acq_rel", "acquire"), 1)

    return types.boolean, emit
