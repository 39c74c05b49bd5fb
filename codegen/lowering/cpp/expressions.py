"""Spells a contract's expressions in C++, over the overflow-checked `contract::Value`."""

from __future__ import annotations

from collections.abc import Mapping

from ...schema.model.expression import Binary, Builtin, Constant, Expression, Name, Unary
from ...schema.model.signature import BaseType, Kind, without_optional
from .contract_model import Variable
from .literals import default_expression, number_literal
from .names import Scope
from .table_model import Parameter

CONTRACT = "contract::"
_NUMERIC = (Kind.INT, Kind.FLOAT, Kind.BOOL, Kind.SCALAR)
_SPELLING = {"and": "&&", "or": "||", "not": "!"}
# Comparisons and logic share the lowest level, so that nesting them always gets parentheses.
_PRECEDENCE = {"*": 3, "%": 3, "+": 2, "-": 2}


class Expressions:
    """Translates the expressions of one contract, and collects the variables that they need."""

    def __init__(self, parameters: Mapping[str, Parameter], scope: Scope) -> None:
        self._parameters = parameters
        self._scope = scope
        self.variables: dict[str, Variable] = {}

    def variable(self, name: str) -> str:
        """The local that holds a dimension or a numeric argument."""
        if name not in self.variables:
            parameter = self._parameters.get(name)
            local = self._scope.fresh(f"{name}_value" if parameter else name)
            self.variables[name] = Variable(local, name, parameter.name if parameter else None)
        return self.variables[name].local

    def translate(self, expression: Expression) -> str:
        match expression:
            case Constant(bool(value) | int(value) | float(value)):
                return number_literal(value)
            case Name(name):
                return self.variable(name)
            case Unary(operator, operand):
                return _SPELLING.get(operator, operator) + self._operand(operand, 4, wrap=True)
            case Builtin(function, left, right):
                return f"{CONTRACT}{function}({self.translate(left)}, {self.translate(right)})"
            case Binary("//", left, right):
                return self.translate(Builtin("floor_div", left, right))
            case Binary():
                return self._binary(expression)
        raise AssertionError(f"{expression} cannot stand in a contract")

    def _binary(self, expression: Binary) -> str:
        left, right = expression.left, expression.right
        operator = _SPELLING.get(expression.operator, expression.operator)
        if not self._is_infix(expression):
            return "!" * (operator == "!=") + self._plain_equality(left, right)
        level = _PRECEDENCE.get(operator, 1)
        first = self._operand(left, max(level, 2), wrap=isinstance(right, Constant))
        return f"{first} {operator} {self._operand(right, level + 1)}"

    def _operand(self, expression: Expression, level: int, wrap: bool = False) -> str:
        """`wrap` keeps a constant from meeting C++'s own, unchecked, operators."""
        text = self.translate(expression)
        if isinstance(expression, Constant) and wrap:
            return f"{CONTRACT}Value({text})"
        if isinstance(expression, Binary) and self._is_infix(expression):
            return f"({text})" if _PRECEDENCE.get(expression.operator, 1) < level else text
        return f"({text})" if isinstance(expression, Unary) and level > 3 else text

    def _is_infix(self, expression: Binary) -> bool:
        is_numeric = self._is_numeric(expression.left) and self._is_numeric(expression.right)
        return is_numeric and expression.operator != "//"

    def _is_numeric(self, expression: Expression) -> bool:
        if isinstance(expression, Constant):
            return isinstance(expression.value, int | float)
        if isinstance(expression, Name) and (parameter := self._parameters.get(expression.name)):
            inner = without_optional(parameter.argument.type)
            return isinstance(inner, BaseType) and inner.kind in _NUMERIC
        return True

    def _plain_equality(self, left: Expression, right: Expression) -> str:
        """Of two texts or two dtypes, or of an optional argument and None."""
        named = [self._parameters[each.name] for each in (left, right) if isinstance(each, Name)]
        if not named:
            return f"{CONTRACT}Value({number_literal(left == right)})"
        if Constant(None) in (left, right):
            return f"{CONTRACT}Value(!{named[0].name}.has_value())"
        constants = [each.value for each in (left, right) if isinstance(each, Constant)]
        values = [default_expression(each, named[0].argument.type) for each in constants]
        return f"{CONTRACT}equal({', '.join([each.name for each in named] + values)})"
