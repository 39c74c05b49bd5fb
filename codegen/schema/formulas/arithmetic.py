"""What a formula's operators do to tensors and lists.

Frameworks give different dtypes to a float that is made of integers, bools or Python's numbers. So
such an operand goes through `floating` of adapters/common/defaults.py, which settles it for all.
"""

from __future__ import annotations

from typing import Any

from ..contracts import operations
from ..contracts.expressions import Typed
from ..contracts.operations import Term, condition
from ..model.expression import (
    COMPARISONS,
    NUMBERS,
    SEEDS,
    Binary,
    Call,
    Conditional,
    Constant,
    Expression,
    Name,
    Unary,
)
from ..text.diagnostics import ReadError

FLOATS = ("float", "Scalar")
OPERATORS = {
    "add": "+", "subtract": "-", "multiply": "*", "divide": "/", "floor_divide": "//",
    "remainder": "%", "pow": "**", "bitwise_and": "&", "bitwise_or": "|", "bitwise_xor": "^",
    "bitwise_left_shift": "<<", "bitwise_right_shift": ">>", "equal": "==", "not_equal": "!=",
    "less": "<", "less_equal": "<=", "greater": ">", "greater_equal": ">=",
}  # fmt: skip
_FUNCTIONS = {operator: name for name, operator in OPERATORS.items()}
_BITWISE = ("&", "|", "^", "<<", ">>")


def combine(operator: str, left: Term, right: Term) -> Typed:
    if operator == "@":
        return _matrix_product(left, right)
    if are_tensor_operands(left, right):
        terms = promoted([left, right], is_always=operator == "/")
        terms = [*map(subtractable, terms)] if operator == "-" else terms
        present = (each._replace(expression=_zero_if_absent(each)) for each in terms)
        return operation(operator, *present), "Tensor"
    if operator == "+" and _is_list(left) and _is_list(right):
        parts = [unpacked(each) for each in (left, right) if each.type != "[]"]
        return operations.list_of(parts, left.location)
    if operator == "*" and _is_list(left) and right.present == "int":
        return Binary("*", left.expression, right.expression), left.present
    if operator in _BITWISE:
        raise ReadError(left.location, f"'{operator}' needs a tensor", "write 'and' or 'or'")
    expression, type_ = operations.arithmetic(operator, left, right)
    may_be_fraction = operator == "**" and not isinstance(right.expression, Constant)
    return expression, "float" if may_be_fraction and type_ == "int" else type_


def operation(operator: str, left: Term, right: Term) -> Expression:
    """Two tensors go to the standard's function: PyTorch's operators do not promote as it does."""
    if left.present == right.present:
        return array_function(_FUNCTIONS[operator], left.expression, right.expression)
    if operator in COMPARISONS:
        left, right = _comparable(left, right), _comparable(right, left)
    return Binary(operator, left.expression, right.expression)


def _comparable(term: Term, other: Term) -> Term:
    """Frameworks would wrap an integer to the dtype of the tensor that it is compared with."""
    number = other.expression
    fits_any = isinstance(number, Constant) and number.value in range(128)
    if term.present != "Tensor" or other.present not in ("int", "Scalar") or fits_any:
        return term
    return term._replace(expression=array_function("widened", term.expression))


def conditional(test: Term, then: Term, otherwise: Term) -> Typed:
    if test.type == "Tensor":
        hint = "choose element by element with xp.where()"
        raise ReadError(test.location, "expected a condition, not 'Tensor'", hint)
    types = {then.present, otherwise.present}
    if types <= set(NUMBERS):
        return operations.conditional(test, then, otherwise)
    if are_tensor_operands(then, otherwise):
        hint = "use xp.zeros_like() or xp.ones_like()"
        if len(types) > 1:
            raise ReadError(test.location, "'if' cannot mix a tensor and a number", hint)
    elif len(types - {"None"}) != 1:
        raise ReadError(test.location, f"'if' cannot mix '{then.type}' and '{otherwise.type}'")
    is_optional = "None" in types or any(each.type.endswith("?") for each in (then, otherwise))
    type_ = (types - {"None"}).pop() + "?" * is_optional
    return Conditional(condition(test), then.expression, otherwise.expression), type_


def unpacked(items: Term) -> Term:
    """`*items` in a list, with the type of one element."""
    if not _is_list(items):
        raise ReadError(items.location, f"'{items.type}' cannot be unpacked")
    return Term(Unary("*", items.expression), items.present.removesuffix("[]"), items.location)


def are_tensor_operands(left: Term, right: Term) -> bool:
    types = {left.present, right.present}
    return "Tensor" in types and types <= {"Tensor", *NUMBERS}


def promoted(terms: list[Term], is_always: bool = False) -> list[Term]:
    """The operands of one operation, whose result is floating if one is a float or `is_always`."""
    numbers = [each for each in terms if each.present in FLOATS]
    if not (is_always or numbers) or any(_is_floating(each.expression) for each in terms):
        return terms
    # Whether a Scalar argument is a float is known only in the call.
    scalars = [
        x.expression for x in numbers if x.type == "Scalar" and isinstance(x.expression, Name)
    ]
    deciding = scalars if len(scalars) == len(numbers) and not is_always else []
    return [_floating(each, *deciding) if each.present == "Tensor" else each for each in terms]


def subtractable(term: Term) -> Term:
    """Frameworks refuse to negate or subtract a comparison's bools, which count as 0 and 1."""
    is_mask = term.type == "Tensor" and _as_binary(term.expression)[0] in COMPARISONS
    return _floating(term) if is_mask else term


def array_function(name: str, *arguments: Expression) -> Call:
    return Call(name, "", tuple(("", each) for each in arguments), of_xp=True)


def _floating(term: Term, *scalars: Expression) -> Term:
    return term._replace(expression=array_function("floating", term.expression, *scalars))


def _is_floating(expression: Expression) -> bool:
    """Whether it is known to be a floating tensor, as gradients and tangents are."""
    match expression:
        case Name(_, role):
            return role in SEEDS
        case Unary("-", operand):
            return _is_floating(operand)
        case Call("floating", _, [_], of_xp=True):
            return True
    operator, *operands = _as_binary(expression)
    return operator in ("+", "-", "*", "/", "**") and any(map(_is_floating, operands))


def _as_binary(expression: Expression) -> tuple[Any, ...]:
    """The operator and the operands of what `operation` gave, or else None alone."""
    match expression:
        case Binary(operator, left, right):
            return operator, left, right
        case Call(name, _, [(_, left), (_, right)], of_xp=True) if name in OPERATORS:
            return OPERATORS[name], left, right
    return (None,)


def _matrix_product(left: Term, right: Term) -> Typed:
    for each in (left, right):
        if each.present != "Tensor":
            raise ReadError(each.location, f"'@' cannot be applied to '{each.type}'")
    return array_function("matmul", left.expression, right.expression), "Tensor"


def _is_list(term: Term) -> bool:
    return term.present.endswith("[]")


def _zero_if_absent(term: Term) -> Expression:
    """An optional tensor that is absent has a gradient or tangent of zero."""
    value = term.expression
    if not (isinstance(value, Name) and value.role in SEEDS and term.type == "Tensor?"):
        return value
    return Conditional(Binary("==", value, Constant(None)), Constant(0), value)
