# mypy: allow-untyped-calls, disable-error-code="import-untyped"
"""A vector of sixteen doubles for Numba kernels, which LLVM maps onto whatever SIMD the processor has.

Numba's own vectoriser spends longer entering a loop of this length than running it.
Numba's cache does not notice a change to this file: after one, save neighbours.py too.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, models, register_model

LANES = 16
DOUBLES, INTEGERS = ir.VectorType(ir.DoubleType(), LANES), ir.VectorType(ir.IntType(64), LANES)
FUSED = ("contract",)


class LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


Lanes = LanesType()
register_model(LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, DOUBLES))


def _operation(returns: Any) -> Callable[[Callable[..., Any]], Any]:
    """Make `emit(builder, *values)` callable in a kernel. Numbers arrive as vectors, arrays as pointers."""

    def define(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            pairs = zip(signature.args[0], cgutils.unpack_tuple(builder, arguments[0]), strict=True)
            return emit(builder, *(_lower(context, builder, *pair) for pair in pairs))

        return intrinsic(lambda _, *kinds: (returns(types.StarArgTuple.from_types(kinds)), generate))

    return define


def _lower(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if isinstance(kind, types.Array):
        return builder.bitcast(context.make_array(kind)(context, builder, value).data, DOUBLES.as_pointer())
    if kind == Lanes:
        return value
    empty = ir.VectorType(value.type, LANES)(None)
    first = builder.insert_element(empty, value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(ir.IntType(32), LANES)(None))


def _row(builder: Any, rows: Any, row: Any) -> Any:
    return builder.gep(rows, [builder.extract_element(row, ir.IntType(32)(0))])


@_operation(Lanes)
def filled(builder: Any, value: Any) -> Any:
    return value


@_operation(Lanes)
def load(builder: Any, rows: Any, row: Any) -> Any:
    """One row of a contiguous array of doubles whose last axis is `LANES` long."""
    return builder.load(_row(builder, rows, row), align=8)


@_operation(Lanes)
def store(builder: Any, rows: Any, row: Any, value: Any) -> Any:
    builder.store(value, _row(builder, rows, row), align=8)
    return value


@_operation(Lanes)
def smaller(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


@_operation(Lanes)
def larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


@_operation(Lanes)
def add_square(builder: Any, total: Any, a: Any, b: Any) -> Any:
    """total + (a - b)²"""
    difference = builder.fsub(a, b)
    return builder.fadd(total, builder.fmul(difference, difference, flags=FUSED), flags=FUSED)


@_operation(Lanes)
def where_smaller(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), then, otherwise)


@_operation(types.boolean)
def any_smaller(builder: Any, a: Any, b: Any) -> Any:
    bits = builder.bitcast(builder.fcmp_ordered("<", a, b), ir.IntType(LANES))
    return builder.icmp_unsigned("!=", bits, bits.type(0))


@_operation(Lanes)
def tagged(builder: Any, value: Any, mask: Any, tag: Any) -> Any:
    """The values with `tag` written over the bits in `mask`."""
    kept = builder.and_(builder.bitcast(value, INTEGERS), builder.not_(mask))
    return builder.bitcast(builder.or_(kept, tag), DOUBLES)
