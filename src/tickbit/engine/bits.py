"""Between bits and lanes. Only here does the code differ by CPU, and then only in speed."""

from typing import Any

from llvmlite import ir
from numba import types

from tickbit.engine.vectors import INT32, VectorType, broadcast, call_llvm, intrinsic, shuffle


def _has_avx512(context: Any) -> bool:
    return "+avx512bw" in context.codegen().magic_tuple()[2]


@intrinsic
def full_adder(first: Any, second: Any, third: Any) -> Any:
    """The sum and the carry of three vectors of bits."""
    result = types.UniTuple(first, 2)

    def emit(context: Any, builder: Any, a: Any, b: Any, c: Any) -> Any:
        if _has_avx512(context):  # by truth table; LLVM would take four instructions for these two
            name, tables = "llvm.x86.avx512.pternlog.q.512", (0b10010110, 0b11101000)
            parts = [call_llvm(builder, name, a.type, [a, b, c, INT32(each)]) for each in tables]
        else:
            odd = builder.xor(b, c)
            parts = [builder.xor(a, odd), builder.or_(builder.and_(b, c), builder.and_(a, odd))]
        return context.make_tuple(builder, result, parts)

    return result, emit


@intrinsic
def set_bits(words: Any, index: Any, like: Any) -> Any:
    """The bits of `words[index]` as booleans, lowest first, to choose among lanes like these."""
    bits = like.dtype.bitwidth

    def emit(context: Any, builder: Any, start: Any, offset: Any, _: Any) -> Any:
        word = builder.gep(start, [context.cast(builder, offset, index, types.int64)])
        if _has_avx512(context):
            # The word is a mask as it stands. Pinned to a mask register, it takes just one load.
            mask = builder.bitcast(builder.load(word), ir.VectorType(ir.IntType(1), 64))
            return builder.asm(ir.FunctionType(mask.type, [mask.type]), "", "=k,0", [mask], False)
        pieces, parts = builder.bitcast(word, ir.IntType(bits).as_pointer()), []
        for place in range(64 // bits):  # each is broadcast straight from memory
            piece = builder.load(builder.gep(pieces, [INT32(place)]))
            parts.append(broadcast(builder, piece, bits))
        while len(parts) > 1:
            both = [*range(2 * parts[0].type.count)]
            parts = [*parts[2:], shuffle(builder, parts[0], parts[1], both)]
        singles = parts[0].type([1 << lane % bits for lane in range(64)])
        return builder.icmp_unsigned("==", builder.and_(parts[0], singles), singles)

    return VectorType(types.boolean, 64), emit


@intrinsic
def pack_bits(mask: Any) -> Any:
    """Up to 64 boolean lanes as the low bits of a word."""

    def emit(context: Any, builder: Any, value: Any) -> Any:
        word = builder.zext(builder.bitcast(value, ir.IntType(mask.count)), ir.IntType(64))
        if mask.count < 64 or _has_avx512(context):
            return word
        # Made opaque, lest LLVM carry the lanes across a branch, which it does one by one.
        return builder.asm(ir.FunctionType(word.type, [word.type]), "", "=r,0", [word], True)

    return types.uint64, emit
