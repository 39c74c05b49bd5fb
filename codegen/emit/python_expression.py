"""Spells schema expressions and default values as Python that runs against PyTorch."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping

from ..lowering.adapters.torch import Registration, conformed_alignment
from ..schema.model.expression import (
    Binary,
    Builtin,
    Call,
    Conditional,
    Constant,
    Expression,
    ListOf,
    Name,
    Unary,
)
from ..schema.model.signature import Argument, Kind, Signature, Value

_BUILTINS = {"ceil_div": "ceil_div", "min": "torch.sym_min", "max": "torch.sym_max"}
_IDENTITY = {"==": "is", "!=": "is not"}
_TORCH_CONSTANTS = (Kind.SCALAR_TYPE, Kind.LAYOUT, Kind.MEMORY_FORMAT)


def python_expression(  # noqa: C901
    expression: Expression,
    owner: Signature,
    callees: Mapping[str, Registration],
    kind: Kind | None = None,
) -> str:
    """Names are looked up in the dictionary `v`, so none can clash with Python's.

    `kind` is what the context expects, which tells the name of a dtype from a string.
    """

    def spell(inner: Expression, wanted: Kind | None = kind) -> str:
        return python_expression(inner, owner, callees, wanted)

    def operand(inner: Expression, beside: Expression | None = None) -> str:
        argument = owner.argument(beside.name) if isinstance(beside, Name) else None
        text = spell(inner, argument.kind if argument else None)
        return f"({text})" if isinstance(inner, Unary | Binary) else text

    match expression:
        case Constant(value):
            return python_value(value, kind)
        case Name(name):
            return f'v["{name}"]'
        case Unary(operator, inner):
            return f"{operator}{' ' * operator.isalpha()}{operand(inner)}"
        case Binary(operator, left, right):
            operator = _IDENTITY[operator] if right == Constant(None) else operator
            return f"{operand(left, right)} {operator} {operand(right, left)}"
        case Builtin(function, left, right):
            return f"{_BUILTINS[function]}({spell(left)}, {spell(right)})"
        case Conditional(test, then, otherwise):
            return f"({spell(then)} if {spell(test)} else {spell(otherwise)})"
        case ListOf(items):
            return f"[{', '.join(map(spell, items))}]"
        case Call():
            return _call(expression, callees[expression.full_name], spell)


def _call(call: Call, callee: Registration, spell: Callable[[Expression, Kind], str]) -> str:
    kinds = {each.name: each.kind for each in callee.operator.signature.arguments}
    pairs = []
    for name, value in call.arguments:
        text = spell(value, kinds[name])
        if alignment := conformed_alignment(callee.operator, name, value):
            text = f"conform({text})" if alignment == 1 else f"conform({text}, {alignment})"
        pairs.append(f'"{name}": {text}')
    return f'_library.operators["{call.full_name}"].call({{{", ".join(pairs)}}})'


def python_default(argument: Argument) -> str:
    return python_value(argument.default.value if argument.default else None, argument.kind)


def python_value(value: Value, kind: Kind | None = None) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(python_value(each, kind) for each in value)}]"
    if isinstance(value, str) and kind in _TORCH_CONSTANTS:
        return f"torch.{value}"
    if isinstance(value, str) and kind is Kind.DEVICE:
        return f"torch.device({value!r})"
    if isinstance(value, complex):
        return f"complex({python_value(value.real)}, {python_value(value.imag)})"
    if isinstance(value, float) and not math.isfinite(value):
        return f'float("{value}")'
    return repr(value)
