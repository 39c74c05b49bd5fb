"""Spells a plan's expressions in C++, over the overflow-checked `contract::Value`."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from ...schema.model.expression import (
    NUMBERS,
    Binary,
    Builtin,
    Conditional,
    Constant,
    Expression,
    Name,
    Role,
    Unary,
)
from ...schema.model.signature import Argument, plain_spelling
from .literals import default_expression, number_literal
from .table_model import Parameter

_SPELLING = {"and": "&&", "or": "||", "not": "!"}
# Comparisons and logic share the lowest level, so that nesting them always gets parentheses.
_PRECEDENCE = {"*": 3, "/": 3, "%": 3, "+": 2, "-": 2}


def is_number(argument: Argument) -> bool:
    return plain_spelling(argument.type).removesuffix("?") in NUMBERS


class Expressions:
    """`local` gives the variable that holds a name's value."""

    def __init__(self, parameters: Mapping[str, Parameter], local: Callable[[Name], str]) -> None:
        self._parameters = parameters
        self._local = local

    def translate(self, expression: Expression) -> str:
        match expression:
            case Constant(bool(value) | int(value) | float(value)):
                return number_literal(value)
            case Name():
                return self._local(expression)
            case Unary("-" | "not" as operator, operand):
                return _SPELLING.get(operator, operator) + self._operand(operand, 4, wrap=True)
            case Unary(function, operand):
                return self._call(function, operand)
            case Builtin("stride", Name(name), axis):
                tensor = f'{{"{name}", {self._parameters[name].name}}}'
                return f"contract::stride({tensor}, {self.translate(axis)})"
            case Builtin(function, left, right):
                return self._call(function, left, right)
            case Conditional(test, then, otherwise):
                return self._call("either", test, then, otherwise)
            case Binary():
                return self._binary(expression)
        raise AssertionError(f"{expression} cannot stand in a contract")

    def _call(self, function: str, *operands: Expression) -> str:
        return f"contract::{function}({', '.join(map(self.translate, operands))})"

    def _binary(self, expression: Binary) -> str:
        left, right = expression.left, expression.right
        operator = _SPELLING.get(expression.operator, expression.operator)
        if operator == "//":
            return self._call("floor_div", left, right)
        if not self._is_infix(expression):
            return "!" * (operator == "!=") + self._plain_equality(left, right)
        level = _PRECEDENCE.get(operator, 1)
        first = self._operand(left, max(level, 2), wrap=isinstance(right, Constant))
        return f"{first} {operator} {self._operand(right, level + 1)}"

    def _operand(self, expression: Expression, level: int, wrap: bool = False) -> str:
        """`wrap` keeps a constant from meeting C++'s own, unchecked, operators."""
        text = self.translate(expression)
        if isinstance(expression, Constant) and wrap:
            return f"contract::Value({text})"
        if isinstance(expression, Binary) and self._is_infix(expression):
            return f"({text})" if _PRECEDENCE.get(expression.operator, 1) < level else text
        return f"({text})" if text.startswith(("-", "!")) and level > 1 else text

    def _is_infix(self, expression: Binary) -> bool:
        is_numeric = self._is_numeric(expression.left) and self._is_numeric(expression.right)
        return is_numeric and expression.operator != "//"

    def _is_numeric(self, expression: Expression) -> bool:
        if isinstance(expression, Constant):
            return isinstance(expression.value, int | float)
        if isinstance(expression, Name) and expression.role is Role.ARGUMENT:
            return is_number(self._parameters[expression.name].argument)
        return True

    def _plain_equality(self, left: Expression, right: Expression) -> str:
        """Of two texts or two dtypes, or of an optional argument and None."""
        named = [self._parameters[each.name] for each in (left, right) if isinstance(each, Name)]
        if not named:
            return f"contract::Value({number_literal(left == right)})"
        if Constant(None) in (left, right):
            return f"contract::Value(!{named[0].name}.has_value())"
        constants = [each.value for each in (left, right) if isinstance(each, Constant)]
        values = [default_expression(each, named[0].argument.type) for each in constants]
        return f"contract::equal({', '.join([each.name for each in named] + values)})"
