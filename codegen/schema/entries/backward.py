"""Reads `backward`, matching each call in a formula to a declared overload."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

from ..contracts.expression_parser import ExpressionParser
from ..contracts.names import resolve_name
from ..contracts.operations import BUILTINS, NUMBERS, Term
from ..model.contract import Gradient
from ..model.expression import Binary, Call, Expression, Name, Role
from ..model.signature import Kind, Signature, plain_spelling
from ..text.diagnostics import Diagnostics, ReadError, did_you_mean
from ..text.source import Location, Text
from ..text.tokens import Tokens
from ..text.values import argument_named, as_pairs, as_text, as_words
from .entry import Entry


def read_backward(
    entry: Entry,
    overloads: Mapping[str, Sequence[Entry]],
    unread: Collection[str],
    diagnostics: Diagnostics,
) -> tuple[Gradient, ...]:
    signature = entry.operator.signature
    gradients = []
    covered: set[str] = set()
    with diagnostics:
        for key, value in as_pairs(entry.keys["backward"][1], "'backward'"):
            names = as_words(key, "'backward'")
            for name, location in names:
                with diagnostics:
                    _check_differentiable(signature, name, location, covered)
                covered.add(name)
            targets = tuple(name for name, _ in names)
            with diagnostics:
                parser = _FormulaParser(as_text(value, "a formula"), entry, overloads, unread)
                try:
                    formula = parser.formula(targets)
                except _AlreadyReportedError:
                    continue
                gradients.append(
                    Gradient(targets, formula, parser.tokens.written(0), value.location)
                )
    return tuple(gradients)


def _check_differentiable(
    signature: Signature, name: str, location: Location, covered: set[str]
) -> None:
    argument = argument_named(signature, name, location)
    if argument.kind is not Kind.TENSOR:
        raise ReadError(location, f"'{name}' is '{argument.type}', so it has no gradient")
    if name in covered:
        raise ReadError(location, f"duplicate gradient for '{name}'")


class _AlreadyReportedError(Exception):
    """A formula leans on something that has errors of its own."""


class _FormulaParser(ExpressionParser):
    """Expressions that can also call operators, and do arithmetic on tensors."""

    def __init__(
        self,
        text: Text,
        entry: Entry,
        overloads: Mapping[str, Sequence[Entry]],
        unread: Collection[str],
    ) -> None:
        super().__init__(Tokens(text), self.name)
        self.entry = entry
        self.signature = entry.operator.signature
        self.overloads = overloads
        self.unread = unread

    def formula(self, targets: tuple[str, ...]) -> Expression | None:
        if self.tokens.word == "non_differentiable" and not self.tokens.peek():
            return None
        term = self.expression()
        self.tokens.expect_end()
        given = term.type.strip("()").split(", ")
        if len(given) != len(targets):
            message = f"this gives {len(given)} of the {len(targets)} gradients that are named"
            if len(given) > len(targets):
                message = f"this gives {len(given)} gradients, for only {len(targets)}"
            raise ReadError(term.location, message, "name one argument for each result")
        for name, type_ in zip(targets, given, strict=True):
            argument = self.signature.argument(name)
            wanted = plain_spelling(argument.type).replace("?", "") if argument else "Tensor"
            if wanted.startswith("Tensor") and type_.replace("?", "") != wanted:
                message = f"the gradient of '{name}' must be '{wanted}', not '{term.type}'"
                raise ReadError(term.location, message)
        return term.expression

    def name(self, name: str, location: Location) -> Term:
        signature, contract = self.signature, self.entry.operator.contract
        several = len(signature.returns) > 1
        outputs = {}
        for index, result in enumerate(signature.returns):
            type_, result_name = plain_spelling(result.type), signature.result_names[index]
            outputs[result_name] = Name(result_name, Role.RESULT, index), type_
            if result.kind is Kind.TENSOR:
                grad = f"grad{index}" if several else "grad"
                outputs[grad] = Name(grad, Role.GRADIENT, index), type_
        if name in outputs and outputs[name][0].role is Role.GRADIENT:
            return Term(*outputs[name], location)
        if name in outputs and not signature.argument(name):
            return Term(*outputs[name], location)
        dimensions = [binding.name for binding in contract.bindings] if contract else []
        if term := resolve_name(name, location, signature, dimensions):
            return term
        if not self.entry.is_valid and "tensors" in self.entry.keys:
            raise _AlreadyReportedError
        arguments = [each.name for each in signature.arguments]
        hint = did_you_mean(name, [*outputs, *arguments, *dimensions, "non_differentiable"])
        raise ReadError(location, f"unknown name '{name}'", hint)

    def arithmetic(self, operator: str, left: Term, right: Term) -> tuple[Expression, str]:
        types = {left.present, right.present}
        if "Tensor" in types and types <= {"Tensor", *NUMBERS}:
            return Binary(operator, left.expression, right.expression), "Tensor"
        return super().arithmetic(operator, left, right)

    def is_call(self) -> bool:
        names_overload = self.tokens.peek() == "." and self.tokens.peek(3) == "("
        return super().is_call() or (names_overload and self.tokens.word in self.overloads)

    def call(self) -> Term:
        tokens = self.tokens
        first, name = tokens.index, tokens.take()
        overload = tokens.name("an overload name") if tokens.accept(".") else None
        callee = tokens.since(first)
        tokens.expect("(")
        given = tokens.separated(self.call_argument, ")")
        location = tokens.since(first)
        numeric = all(keyword is None and term.present in NUMBERS for keyword, term in given)
        if name in BUILTINS and (name not in self.overloads or (numeric and len(given) > 1)):
            return self.builtin(name, [term for _, term in given], location)
        faults = []
        for signature in self.candidates(name, overload, callee):
            try:
                return _bind(signature, given, location)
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
            raise _AlreadyReportedError
        signatures = [each.operator.signature for each in entries]
        if found := [each for each in signatures if overload in (None, each.overload)]:
            return found
        written = f"{name}.{overload}" if overload else name
        hint = did_you_mean(written, [each.full_name for each in signatures] or self.overloads)
        hint = hint or "a formula can call only the operators that the schema declares"
        raise ReadError(location, f"unknown operator '{written}'", hint)


def _bind(callee: Signature, given: list[tuple[str | None, Term]], location: Location) -> Term:
    """The call, by Python's rules for positions and keywords."""
    positional = [each for each in callee.arguments if not each.keyword_only]
    values: dict[str, Expression] = {}
    for index, (keyword, term) in enumerate(given):
        if keyword is None and index > 0 and given[index - 1][0] is not None:
            raise ReadError(term.location, "a positional argument cannot follow a keyword")
        if keyword is None and index >= len(positional):
            message = f"'{callee.full_name}' takes {len(positional)} positional arguments"
            raise ReadError(term.location, message, f"it is {callee}")
        parameter = argument_named(callee, keyword, term.location) if keyword else positional[index]
        if parameter.name in values:
            raise ReadError(term.location, f"argument '{parameter.name}' is given twice")
        if not _fits(term.type, plain_spelling(parameter.type)):
            message = f"'{callee.full_name}' needs '{parameter}', not '{term.type}'"
            raise ReadError(term.location, message, f"it is {callee}")
        values[parameter.name] = term.expression
    for parameter in callee.arguments:
        if parameter.default is None and parameter.name not in values:
            message = f"the call of '{callee.full_name}' lacks the argument '{parameter.name}'"
            closer = Location(location.span, location.end - 1, location.end)
            raise ReadError(closer, message, f"it is {callee}")
    ordered = tuple((a.name, values[a.name]) for a in callee.arguments if a.name in values)
    results = ", ".join(callee.return_types)
    type_ = results if len(callee.returns) == 1 else f"({results})"
    return Term(Call(callee.name, callee.overload, ordered), type_, location)


def _fits(given: str, wanted: str) -> bool:
    """Whether a value of one type can be passed for another. An optional one may be present."""
    if given == "None":
        return wanted.endswith("?")
    given, wanted = given.removesuffix("?"), wanted.removesuffix("?")
    if given.endswith("[]") and wanted.endswith("[]"):
        return given == "[]" or _fits(given[:-2], wanted[:-2])
    wider = {"int": ("float", "Scalar"), "float": ("Scalar",), "bool": ("Scalar",)}
    return given == wanted or wanted in wider.get(given, ())
