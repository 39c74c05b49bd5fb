"""Writes what the exporters need in order to make ONNX nodes of a package's operators."""

from __future__ import annotations

from collections.abc import Mapping

from ..lowering.hosting import is_node
from ..schema.model.constants import CODES
from ..schema.model.expression import Call, Conditional, Expression, ListOf, Name, Role
from ..schema.model.operator import Operator
from ..schema.model.signature import Kind, Signature
from .render import render
from .rule_expression import rule_expression


def emit_onnx(package: str, operators: Mapping[str, Operator]) -> dict[str, str]:
    calls = {name: _call_of(each) for name, each in operators.items()}
    text = render(
        "adapters/onnx.py.jinja",
        domain=package,
        own=[name for name, each in operators.items() if is_node(each) and not calls[name]],
        standard={name: _spelt(c, operators[name].signature) for name, c in calls.items() if c},
        constants=CODES[Kind.LAYOUT] | CODES[Kind.MEMORY_FORMAT],
    )
    return {"package/_adapters/onnx/support.py": text}


def _call_of(operator: Operator) -> Call | None:
    if not operator.onnx:
        return operator.onnx_call
    names = [each.name for each in operator.signature.arguments if each.kind is Kind.TENSOR]
    if operator.onnx in ("Cast", "Identity"):
        del names[1:]
    return Call(operator.onnx, "", tuple(("", Name(each, Role.ARGUMENT)) for each in names))


def _spelt(expression: Expression, owner: Signature) -> str:
    match expression:
        case Call(name, _, arguments):
            inputs, attributes = [], []
            for key, value in arguments:
                argument = owner.argument(value.name) if isinstance(value, Name) else None
                if key:
                    attributes.append(f'"{key}": {_spelt(value, owner)}')
                elif argument and argument.kind is Kind.TENSOR and not argument.is_tensor:
                    inputs.append(f"*({_spelt(value, owner)} or ())")
                else:
                    inputs.append(_spelt(value, owner))
            return f'Node("{name}", [{", ".join(inputs)}], {{{", ".join(attributes)}}})'
        case Name(name):
            return f'v.get("{name}")'
        case ListOf(items):
            return f"[{', '.join(_spelt(each, owner) for each in items)}]"
        case Conditional(test, then, otherwise):
            choice = rule_expression(test, owner)
            return f"({_spelt(then, owner)} if ({choice}) else {_spelt(otherwise, owner)})"
    return rule_expression(expression, owner)
