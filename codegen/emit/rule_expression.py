"""Spells a plan's expressions in Python, over the `Names` of python/adapters/common/names.py."""

from __future__ import annotations

from ..schema.model.expression import (
    Binary,
    Builtin,
    Conditional,
    Constant,
    Expression,
    Name,
    Unary,
)
from ..schema.model.signature import Kind, Signature

_DIVISIONS = ("/", "//", "%")
_ARITHMETIC = ("+", "-", "*", *_DIVISIONS)


def rule_expression(expression: Expression, owner: Signature) -> str:
    """Names are looked up in `v`, so none can clash with Python's."""

    def spell(inner: Expression) -> str:
        return rule_expression(inner, owner)

    match expression:
        case Constant(value):
            return ascii(value)
        case Name(name):
            return f'v["{name}"]'
        case Unary("-" | "not" as operator, inner):
            return f"{operator}{' ' * operator.isalpha()}{_operand(inner, owner)}"
        case Unary(function, inner):
            return f"{'v.' * (function != 'len')}{function}({spell(inner)})"
        case Builtin(function, left, right):
            return f"v.{function}({spell(left)}, {spell(right)})"
        case Conditional(test, then, otherwise):
            return f"{_operand(then, owner)} if {_operand(test, owner)} else {spell(otherwise)}"
        case Binary():
            return _binary(expression, owner)
    raise AssertionError(f"{expression} cannot stand in a contract")


def _operand(expression: Expression, owner: Signature) -> str:
    text = rule_expression(expression, owner)
    is_whole = isinstance(expression, Name | Constant | Builtin) or (
        isinstance(expression, Unary) and expression.operator not in ("-", "not")
    )
    return text if is_whole else f"({text})"


def _term(expression: Expression, operator: str, owner: Signature) -> str:
    """Symbolic algebra would regroup a chain of float operations, and so round differently."""
    is_chained = operator in _ARITHMETIC and not isinstance(expression, Name | Constant)
    if is_chained and _is_float(expression, owner):
        return f"v.fixed({rule_expression(expression, owner)})"
    return _operand(expression, owner)


def _is_float(expression: Expression, owner: Signature) -> bool:
    match expression:
        case Constant(value):
            return isinstance(value, float)
        case Name(name):
            argument = owner.argument(name)
            return bool(argument and argument.kind in (Kind.FLOAT, Kind.SCALAR))
        case Binary("/"):
            return True
        case Unary("-", inner) | Builtin("item", inner):
            return _is_float(inner, owner)
        case Binary("+" | "-" | "*", a, b) | Builtin("min" | "max", a, b) | Conditional(_, a, b):
            return _is_float(a, owner) or _is_float(b, owner)
    return False


def _binary(expression: Binary, owner: Signature) -> str:
    operator, left, right = expression.operator, expression.left, expression.right
    names = [each.name for each in (left, right) if isinstance(each, Name)]
    if Constant(None) in (left, right):
        return f'v.get("{names[0]}") {"is" if operator == "==" else "is not"} None'
    kinds = {argument.kind for argument in map(owner.argument, names) if argument}
    if operator not in (*_ARITHMETIC, "and", "or") and not kinds & {Kind.STR, Kind.SCALAR_TYPE}:
        first, second = rule_expression(left, owner), rule_expression(right, owner)
        return f'v.compare({first}, "{operator}", {second})'
    first, second = _term(left, operator, owner), _term(right, operator, owner)
    if operator in _DIVISIONS and not (isinstance(right, Constant) and right.value):
        second = f"v.divisor({second})"
    return f"{first} {operator} {second}"
