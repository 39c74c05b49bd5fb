"""Reads `dtypes`, `tensors` and `requires`, and checks that every name in them gets a value."""

from __future__ import annotations

from collections.abc import Collection

from ..model.constants import QUANTIZED_DTYPES, constant_named
from ..model.contract import Binding, Contract, DtypeGroup, Requirement, TensorSpec, Wildcard
from ..model.expression import Constant, Name, Role
from ..model.signature import Kind, Signature, plain_spelling
from ..text.diagnostics import Diagnostics, ReadError, did_you_mean
from ..text.document import Node
from ..text.source import Location, Text
from ..text.tokens import Tokens
from ..text.values import as_list, as_pairs, as_text, as_words
from .dtype_groups import read_dtypes
from .expression_parser import ExpressionParser
from .operations import Term, condition
from .shape_parser import ParsedSpec, ShapeParser
from .solver import bind_dimensions

_HOW_TO_BIND = "it must stand alone in an argument's shape, or be the only unknown in 'a * n + b'"


def read_contract(
    keys: dict[str, tuple[Text, Node]], signature: Signature, diagnostics: Diagnostics
) -> Contract:
    return _Reader(signature, diagnostics).contract(keys)


def resolve_name(
    name: str, location: Location, signature: Signature, dimensions: Collection[str]
) -> Term | None:
    """An argument, a dimension or a dtype."""
    if argument := signature.argument(name):
        return Term(Name(name, Role.ARGUMENT), plain_spelling(argument.type), location)
    if name in dimensions:
        return Term(Name(name, Role.DIMENSION), "int", location)
    dtype = constant_named(Kind.SCALAR_TYPE, name)
    return Term(Constant(dtype), "ScalarType", location) if dtype else None


class _Reader:
    def __init__(self, signature: Signature, diagnostics: Diagnostics) -> None:
        self.signature = signature
        self.diagnostics = diagnostics
        self.optional = {each.name for each in signature.arguments if each.is_optional}
        self.groups: list[DtypeGroup] = []
        self.arguments: dict[str, ParsedSpec] = {}
        self.results: dict[str, ParsedSpec] = {}

    @property
    def variables(self) -> list[str]:
        return [name for group in self.groups for name in group.variables]

    def contract(self, keys: dict[str, tuple[Text, Node]]) -> Contract:
        signature, diagnostics = self.signature, self.diagnostics
        at_start = diagnostics.error_count
        if "dtypes" in keys:
            with diagnostics:
                self.groups = read_dtypes(keys["dtypes"][1], signature, diagnostics)
        before_tensors = diagnostics.error_count
        if "tensors" in keys:
            with diagnostics:
                self.read_tensors(keys["tensors"][1])
        # After a line has failed, the names that it would have bound are not to be reported.
        has_tensors = diagnostics.error_count == before_tensors
        if "elementwise" in keys and diagnostics.error_count == at_start:
            self.add_unlisted(keys["elementwise"][1])
        elif "tensors" in keys and "elementwise" not in keys and has_tensors:
            self.check_results_listed(keys["tensors"][0])
        if diagnostics.error_count == at_start:
            self.check_variables()
        arguments = _in_order(self.arguments, [each.name for each in signature.arguments])
        bindings, certain = bind_dimensions(arguments, self.optional)
        if has_tensors:
            self.check_dimensions(bindings, certain)
        requires: list[Requirement] = []
        if "requires" in keys:
            with diagnostics:
                requires = self.read_requires(keys["requires"][1], has_tensors)
        results = _in_order(self.results, signature.result_names)
        return Contract(tuple(self.groups), arguments, results, tuple(bindings), tuple(requires))

    def read_tensors(self, node: Node) -> None:
        for key, value in as_pairs(node, "'tensors'"):
            for name, location in as_words(key, "'tensors'"):
                with self.diagnostics:
                    self.read_tensor(name, location, as_text(value, "a tensor's contract"))

    def unlisted_results(self) -> list[str]:
        """The new tensors among the returns that have no line yet."""
        returns = zip(self.signature.result_names, self.signature.returns, strict=True)
        return [name for name, r in returns if str(r.type) == "Tensor" and name not in self.results]

    def check_results_listed(self, tensors: Text) -> None:
        for name in self.unlisted_results():
            hint = f"add '{name}: T[...]', with '?' for a size that the kernel decides"
            if self.signature.argument(name):
                hint = "give the return a name that no argument has"
            self.diagnostics.error(tensors.location, f"'tensors' lacks the result '{name}'", hint)

    def add_unlisted(self, elementwise: Node) -> None:
        """Give the tensors of an elementwise operator that have no line the one dtype variable."""
        tensors = [each.name for each in self.signature.arguments if each.is_tensor]
        names = [name for name in tensors if name not in self.arguments] + self.unlisted_results()
        with self.diagnostics:
            if names and len(self.variables) != 1:
                hint = "declare exactly one variable in 'dtypes', or list it under 'tensors'"
                raise ReadError(elementwise.location, f"'{names[0]}' has no dtype", hint)
            for name in names:
                span = self.groups[0].location.span
                text = Text(span.source, span.start, span.end, f"{self.variables[0]}[...]")
                self.read_tensor(name, elementwise.location, text)

    def read_tensor(self, name: str, location: Location, text: Text) -> None:
        signature = self.signature
        returns = dict(zip(signature.result_names, signature.returns, strict=True))
        argument = signature.argument(name)
        if name in self.arguments or name in self.results:
            raise ReadError(location, f"duplicate tensor '{name}'")
        if argument:
            if not argument.is_tensor:
                raise ReadError(location, f"'{name}' is '{argument.type}', not a single tensor")
        elif name not in returns:
            names = [*(each.name for each in signature.arguments if each.is_tensor), *returns]
            hint = did_you_mean(name, names) or f"the tensors are: {', '.join(names)}"
            raise ReadError(location, f"'{name}' is not an argument or a result", hint)
        elif str(returns[name].type) != "Tensor":
            hint = "describe the argument that it aliases" if returns[name].alias_sets else ""
            raise ReadError(location, f"a '{returns[name].type}' result is not allocated", hint)
        parser = ShapeParser(text, signature, self.variables, is_result=not argument)
        parsed = parser.spec(name)
        dtypes = Contract(tuple(self.groups)).dtypes_of(parsed.spec.shapes[0])
        if not argument and not dtypes.isdisjoint(QUANTIZED_DTYPES):
            raise ReadError(text.location, "a quantized result cannot be allocated from its dtype")
        (self.arguments if argument else self.results)[name] = parsed

    def check_dimensions(self, bindings: list[Binding], certain: set[str]) -> None:
        bound = {binding.name for binding in bindings}
        reported = set(self.variables)
        for spec, _ in self.arguments.values():
            leading = [Wildcard.LEADING in shape.dimensions for shape in spec.shapes]
            bound |= {"..."} if any(leading) else set()
            certain |= {"..."} if all(leading) and spec.name not in self.optional else set()
        for spec, mentions in (*self.arguments.values(), *self.results.values()):
            for name, location in mentions.items():
                if name in reported:
                    continue
                if name not in bound:
                    near = did_you_mean(name, [*bound, *(a.name for a in self.signature.arguments)])
                    hint = (
                        "put it in an argument's shape" if name == "..." else near or _HOW_TO_BIND
                    )
                    self.diagnostics.error(location, f"dimension '{name}' is never bound", hint)
                    reported.add(name)
                elif name not in certain and spec.name in self.results:
                    message = f"dimension '{name}' is not bound in every call"
                    self.diagnostics.error(
                        location, message, "bind it in a tensor that is required"
                    )

    def check_variables(self) -> None:
        """A variable is fixed by an argument, or by the others in its combinations."""
        taken = {name for _, mentions in self.arguments.values() for name in mentions}
        used = taken.union(*(mentions for _, mentions in self.results.values()))
        for group in self.groups:
            columns = [index for index, name in enumerate(group.variables) if name in taken]
            distinct = {tuple(each[index] for index in columns) for each in group.combinations}
            if len(distinct) < len(group.combinations) or used.isdisjoint(group.variables):
                name = next(name for name in group.variables if name not in taken)
                hint = f"use it for an argument under 'tensors', as in 'x: {name}[...]'"
                self.diagnostics.error(group.location, f"dtype '{name}' is never bound", hint)

    def read_requires(self, node: Node, has_tensors: bool) -> list[Requirement]:
        specs = (*self.arguments.values(), *self.results.values())
        dimensions = {name for _, mentions in specs for name in mentions} - {*self.variables}

        def resolve(name: str, location: Location) -> Term:
            known = dimensions if has_tensors else {name}
            if term := resolve_name(name, location, self.signature, known):
                return term
            hint = did_you_mean(name, [*dimensions, *(a.name for a in self.signature.arguments)])
            hint = hint or "use a dimension from 'tensors', or an argument"
            raise ReadError(location, f"unknown name '{name}'", hint)

        requirements = []
        for item in as_list(node, "'requires'"):
            with self.diagnostics:
                tokens = Tokens(as_text(item, "a requirement"))
                truth = condition(ExpressionParser(tokens, resolve).expression())
                tokens.expect_end()
                requirements.append(Requirement(truth, tokens.written(0), item.location))
        return requirements


def _in_order(specs: dict[str, ParsedSpec], names: Collection[str]) -> tuple[TensorSpec, ...]:
    return tuple(specs[name].spec for name in names if name in specs)
