"""The LLVM instructions behind `lanes`. LLVM fits a vector to the registers that a machine has."""

# numba and llvmlite give no types for what extends them.
# mypy: disable-error-code="no-untyped-call, import-untyped"

import operator
from functools import partial
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, models, register_model

_ARITHMETIC = {
    "fadd": (operator.add, operator.iadd),
    "fsub": (operator.sub, operator.isub),
    "fmul": (operator.mul, operator.imul),
    "fdiv": (operator.truediv, operator.itruediv),
}


class LanesType(types.Type):
    def __init__(self, width: int) -> None:
        super().__init__(f"lanes{width}")
        self.width = width
        self.vector = ir.VectorType(ir.DoubleType(), width)


@register_model(LanesType)
class _InRegisters(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: LanesType) -> None:
        super().__init__(manager, lanes, lanes.vector)


def _of_width(width: Any) -> LanesType:
    return LanesType(len(width) if isinstance(width, types.BaseTuple) else width.literal_value)


def _broadcast(builder: Any, value: Any, lanes: LanesType) -> Any:
    first = builder.insert_element(lanes.vector(ir.Undefined), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), lanes.width)(None))


def _address(context: Any, builder: Any, signature: Any, arguments: Any, lanes: LanesType) -> Any:
    array_type, index_type = signature.args[:2]
    array = context.make_array(array_type)(context, builder, arguments[0])
    given = zip(cgutils.unpack_tuple(builder, arguments[1]), index_type, strict=True)
    index = [context.cast(builder, entry, kind, types.intp) for entry, kind in given]
    index += [context.get_constant(types.intp, 0)] * (array_type.ndim - len(index))
    cell = cgutils.get_item_pointer(context, builder, array_type, array, index)
    return builder.bitcast(cell, lanes.vector.as_pointer())


def _is_dense(array: Any) -> bool:
    return bool(array.layout == "C" and array.dtype == types.float64)


@intrinsic(prefer_literal=True)
def filled(_: Any, value: Any, width: Any) -> Any:
    lanes = _of_width(width)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _broadcast(builder, arguments[0], lanes)

    return lanes(types.float64, width), generate


@intrinsic(prefer_literal=True)
def load(_: Any, array: Any, index: Any, width: Any) -> Any:
    lanes = _of_width(width)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments, lanes), align=8)

    return (lanes(array, index, width), generate) if _is_dense(array) else None


@intrinsic
def store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments, lanes), 8)

    return (types.void(array, index, lanes), generate) if _is_dense(array) else None


@intrinsic
def lane(_: Any, lanes: Any, place: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.extract_element(*arguments)

    return types.float64(lanes, types.intp), generate


@intrinsic
def larger(_: Any, first: Any, second: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *arguments), *reversed(arguments))

    return first(first, first), generate


@intrinsic
def total(_: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        double = ir.DoubleType()
        kind = ir.FunctionType(double, [double, lanes.vector])
        name = f"llvm.vector.reduce.fadd.v{lanes.width}f64"
        reduce = cgutils.get_or_insert_function(builder.module, kind, name)
        return builder.call(reduce, [double(-0.0), arguments[0]], fastmath=("reassoc",))

    return types.float64(lanes), generate


class _Arithmetic(AbstractTemplate):
    """Lanes on the left, and lanes or one number on the right."""

    def generic(self, operands: Any, _: Any) -> Any:
        first, second = operands
        if not isinstance(first, LanesType):
            return None
        return first(first, first if second == first else types.float64)


def _arithmetic(instruction: str, _: Any, builder: Any, signature: Any, operands: Any) -> Any:
    left, right = operands
    if signature.args[1] != signature.return_type:
        right = _broadcast(builder, right, signature.return_type)
    return getattr(builder, instruction)(left, right, flags=("contract",))


for _instruction, _operators in _ARITHMETIC.items():
    for _operator in _operators:
        infer_global(_operator)(_Arithmetic)
        lower_builtin(_operator, LanesType, types.Any)(partial(_arithmetic, _instruction))
