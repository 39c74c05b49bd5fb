"""The language of `backward` and `tangents`: expressions that also compute with tensors."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

from ..contracts.expression_parser import ExpressionParser
from ..contracts.names import resolve_name
from ..contracts.operations import BUILTINS, Term, condition, list_of
from ..model.expression import (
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
from ..model.outputs import outputs_of
from ..model.signature import Signature
from ..text.diagnostics import ReadError, choose_from, did_you_mean
from ..text.source import Location, Text
from ..text.tokens import Tokens
from .array_functions import array_call
from .entry import Entry
from .operator_calls import operator_call

FACTS = {"shape": "int[]", "ndim": "int", "dtype": "ScalarType"}

# The incoming gradients or tangents that a formula can name, with their types.
Seeds = Mapping[str, tuple[Name, str]]


class AlreadyReportedError(Exception):
    """A formula leans on something that has errors of its own."""


class FormulaParser(ExpressionParser):
    """`unread` names the operators whose signature failed: calling one is no further fault."""

    def __init__(
        self,
        text: Text,
        entry: Entry,
        seeds: Seeds,
        overloads: Mapping[str, Sequence[Entry]],
        unread: Collection[str],
    ) -> None:
        super().__init__(Tokens(text), self.name)
        self.entry, self.signature, self.seeds = entry, entry.operator.signature, seeds
        self.overloads, self.unread = overloads, unread

    def formula(self, targets: Mapping[str, str], what: str) -> Expression | None:
        """`targets` has the type of each gradient or tangent, as `what` calls them."""
        if self.tokens.word == "non_differentiable" and not self.tokens.peek():
            return None
        term = self.expression()
        self.tokens.expect_end()
        given = term.type.strip("()").split(", ")
        if len(given) != len(targets):
            message = f"this gives {len(given)} of the {len(targets)} {what}s that are named"
            if len(given) > len(targets):
                message = f"this gives {len(given)} {what}s, for only {len(targets)}"
            named = "argument" if what == "gradient" else "result"
            raise ReadError(term.location, message, f"name one {named} for each result")
        for (name, declared), type_ in zip(targets.items(), given, strict=True):
            wanted = declared.replace("?", "")
            if wanted.startswith("Tensor") and type_.replace("?", "") != wanted:
                message = f"the {what} of '{name}' must be '{wanted}', not '{term.type}'"
                raise ReadError(term.location, message)
        return term.expression

    def name(self, name: str, location: Location) -> Term:
        signature, contract = self.signature, self.entry.operator.contract
        if name in self.seeds:
            return Term(*self.seeds[name], location)
        results = {each.name: each for each in outputs_of(signature) if each.position is not None}
        if name in results and not signature.argument(name):
            result = results[name]
            return Term(Name(name, Role.RESULT, result.position or 0), result.type, location)
        dimensions = [binding.name for binding in contract.bindings] if contract else []
        if term := resolve_name(name, location, signature, dimensions):
            return term
        runs = {each.name: each for each in contract.runs} if contract else {}
        if name in runs:
            return Term(runs[name], "int[]", location)
        if not self.entry.is_valid and "tensors" in self.entry.keys:
            raise AlreadyReportedError
        arguments = [each.name for each in signature.arguments]
        known = [*results, *self.seeds, *arguments, *dimensions, *runs, "non_differentiable"]
        raise ReadError(location, f"unknown name '{name}'", did_you_mean(name, known))

    def arithmetic(self, operator: str, left: Term, right: Term) -> tuple[Expression, str]:
        if _are_tensor_operands(left, right):
            return Binary(operator, _zero_if_absent(left), _zero_if_absent(right)), "Tensor"
        return super().arithmetic(operator, left, right)

    def compare(self, operator: str, left: Term, right: Term, location: Location) -> Term:
        if _are_tensor_operands(left, right):
            return Term(Binary(operator, left.expression, right.expression), "Tensor", location)
        return super().compare(operator, left, right, location)

    def conditional(self, test: Term, then: Term, otherwise: Term) -> tuple[Expression, str]:
        if test.type == "Tensor":
            hint = "choose element by element with xp.where()"
            raise ReadError(test.location, "expected a condition, not 'Tensor'", hint)
        types = {then.present, otherwise.present}
        if types <= set(NUMBERS):
            return super().conditional(test, then, otherwise)
        if _are_tensor_operands(then, otherwise):
            hint = "use xp.zeros_like() or xp.ones_like()"
            if len(types) > 1:
                raise ReadError(test.location, "'if' cannot mix a tensor and a number", hint)
        elif len(types - {"None"}) != 1:
            raise ReadError(test.location, f"'if' cannot mix '{then.type}' and '{otherwise.type}'")
        is_optional = "None" in types or any(each.type.endswith("?") for each in (then, otherwise))
        type_ = (types - {"None"}).pop() + "?" * is_optional
        return Conditional(condition(test), then.expression, otherwise.expression), type_

    def item(self, items: Term, index: Term) -> tuple[Expression, str]:
        if items.type.startswith("(") and isinstance(index.expression, Constant):
            parts, position = items.type.strip("()").split(", "), index.expression.value
            if type(position) is not int or position not in range(len(parts)):
                raise ReadError(index.location, f"there is no result {position!r} in {items.type}")
            return Builtin("item", items.expression, index.expression), parts[position]
        if items.present in ("Tensor[]", "Tensor?[]") and index.present == "int":
            return Builtin("item", items.expression, index.expression), items.present[:-2]
        return super().item(items, index)

    def list_of(self, items: list[Term], location: Location) -> Term:
        return list_of(items, location)

    def attribute(self, owner: Term) -> tuple[Expression, str]:
        tokens = self.tokens
        tokens.expect(".")
        location, fact = tokens.here(), tokens.name("'shape', 'ndim' or 'dtype'")
        if owner.present != "Tensor":
            raise ReadError(owner.location, f"'{owner.type}' has no '{fact}': only a tensor does")
        if fact not in FACTS:
            raise ReadError(location, f"a formula cannot use '.{fact}'", choose_from(fact, FACTS))
        return Unary(fact, owner.expression), FACTS[fact]

    def is_call(self) -> bool:
        names_overload = self.tokens.peek() == "." and self.tokens.peek(3) == "("
        is_known = self.tokens.word in self.overloads or self.tokens.word == "xp"
        return super().is_call() or (names_overload and is_known)

    def call(self) -> Term:
        tokens = self.tokens
        first, name = tokens.index, tokens.take()
        overload = tokens.name("an overload name") if tokens.accept(".") else None
        callee = tokens.since(first)
        tokens.expect("(")
        given = tokens.separated(self.call_argument, ")")
        location = tokens.since(first)
        if name == "xp" and overload and name not in self.overloads:
            return array_call(overload, given, location)
        numeric = all(keyword is None and term.present in NUMBERS for keyword, term in given)
        if name in BUILTINS and (name not in self.overloads or (numeric and len(given) > 1)):
            return self.builtin(name, [term for _, term in given], location)
        faults = []
        for signature in self.candidates(name, overload, callee):
            try:
                return operator_call(signature, given, location)
            except ReadError as fault:
                faults.append(fault)
        # The overload that matched the most arguments is the one that was meant.
        raise max(faults, key=lambda fault: fault.diagnostic.location.start)

    def call_argument(self) -> tuple[str | None, Term]:
        keyword = None
        if self.tokens.peek() == "=":
            keyword = self.tokens.name("an argument's name")
            self.tokens.take()
        return keyword, self.expression()

    def candidates(self, name: str, overload: str | None, location: Location) -> list[Signature]:
        entries = self.overloads.get(name, ())
        if name in self.unread or not all(each.is_valid or each is self.entry for each in entries):
            raise AlreadyReportedError
        signatures = [each.operator.signature for each in entries]
        if found := [each for each in signatures if overload in (None, each.overload)]:
            return found
        written = f"{name}.{overload}" if overload else name
        hint = did_you_mean(written, [each.full_name for each in signatures] or self.overloads)
        hint = hint or "a formula can call only the operators that the schema declares"
        raise ReadError(location, f"unknown operator '{written}'", hint)


def _are_tensor_operands(left: Term, right: Term) -> bool:
    types = {left.present, right.present}
    return "Tensor" in types and types <= {"Tensor", *NUMBERS}


def _zero_if_absent(term: Term) -> Expression:
    """An optional tensor that is absent has a gradient or tangent of zero."""
    value = term.expression
    is_seed = isinstance(value, Name) and value.role in (Role.GRADIENT, Role.TANGENT)
    if not (is_seed and term.type == "Tensor?"):
        return value
    return Conditional(Binary("==", value, Constant(None)), Constant(0), value)
