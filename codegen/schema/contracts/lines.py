"""Reads the lines of `tensors`, each on its own."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ..model.constants import QUANTIZED_DTYPES
from ..model.contract import Contract, DtypeGroup, TensorSpec
from ..model.signature import Signature, plain_spelling
from ..text.diagnostics import Diagnostics, ReadError, did_you_mean
from ..text.document import Node
from ..text.source import Location, Text
from ..text.tokens import Tokens
from ..text.values import as_pairs, as_text, as_words
from .modifiers import with_modifiers
from .shape_parser import ShapeParser

_RUN = re.compile(r"[\[,]\s*\*\s*(\w+)")


class Line(NamedTuple):
    """`mentions` holds where each name is first written. `tokens` stand at its `if`, or its end."""

    spec: TensorSpec
    mentions: dict[str, Location]
    tokens: Tokens


class Lines:
    """The lines for one signature's `arguments` and `results`, by name."""

    def __init__(
        self, signature: Signature, groups: Sequence[DtypeGroup], diagnostics: Diagnostics
    ) -> None:
        self.signature = signature
        self.groups = groups
        self.variables = [name for group in groups for name in group.variables]
        self.diagnostics = diagnostics
        self.runs: set[str] = set()
        self.arguments: dict[str, Line] = {}
        self.results: dict[str, Line] = {}

    def read(self, node: Node) -> None:
        pairs = as_pairs(node, "'tensors'")
        # An expression may use a run that a later line introduces.
        texts = (value.value for _, value in pairs if isinstance(value, Text))
        self.runs = {name for text in texts for name in _RUN.findall(text)}
        for key, value in pairs:
            for name, location in as_words(key, "'tensors'"):
                with self.diagnostics:
                    self._read_line(name, location, as_text(value, "a tensor's contract"))

    def check_results_listed(self, tensors: Text) -> None:
        for name in self._unlisted_results():
            hint = f"add '{name}: T[...]', with '?' for a size that the kernel decides"
            if self.signature.argument(name):
                hint = "give the return a name that no argument has"
            self.diagnostics.error(tensors.location, f"'tensors' lacks the result '{name}'", hint)

    def add_unlisted(self, elementwise: Node) -> None:
        """Give the tensors of an elementwise operator that have no line the one dtype variable."""
        tensors = [each.name for each in self.signature.arguments if each.is_tensor]
        names = [name for name in tensors if name not in self.arguments] + self._unlisted_results()
        with self.diagnostics:
            if names and len(self.variables) != 1:
                hint = "declare exactly one variable in 'dtypes', or list it under 'tensors'"
                raise ReadError(elementwise.location, f"'{names[0]}' has no dtype", hint)
            for name in names:
                span = self.groups[0].location.span
                text = Text(span.source, span.start, span.end, f"{self.variables[0]}[...]")
                self._read_line(name, elementwise.location, text)

    def _unlisted_results(self) -> list[str]:
        """The new tensors among the returns that have no line yet."""
        returns = zip(self.signature.result_names, self.signature.returns, strict=True)
        return [name for name, r in returns if str(r.type) == "Tensor" and name not in self.results]

    def _read_line(self, name: str, location: Location, text: Text) -> None:
        is_result = self._is_result(name, location)
        tokens = Tokens(text)
        parser = ShapeParser(tokens, self.signature, self.variables, self.runs, is_result)
        spec = with_modifiers(TensorSpec(name, parser.shapes(), "", location=text.location), parser)
        dtypes = Contract(tuple(self.groups)).dtypes_of(spec.shapes[0])
        if is_result and not dtypes.isdisjoint(QUANTIZED_DTYPES):
            raise ReadError(text.location, "a quantized result cannot be allocated from its dtype")
        self._check_condition(name, is_result, tokens)
        line = Line(replace(spec, text=tokens.written(0)), parser.mentions, tokens)
        (self.results if is_result else self.arguments)[name] = line

    def _is_result(self, name: str, location: Location) -> bool:
        signature = self.signature
        if name in self.arguments or name in self.results:
            raise ReadError(location, f"duplicate tensor '{name}'")
        if argument := signature.argument(name):
            if plain_spelling(argument.type).replace("?", "") not in ("Tensor", "Tensor[]"):
                message = f"'{name}' is '{argument.type}', not a single tensor or a list of them"
                raise ReadError(location, message)
            return False
        returns = dict(zip(signature.result_names, signature.returns, strict=True))
        if name not in returns:
            names = [*(each.name for each in signature.arguments if each.is_tensor), *returns]
            hint = did_you_mean(name, names) or f"the tensors are: {', '.join(names)}"
            raise ReadError(location, f"'{name}' is not an argument or a result", hint)
        if str(returns[name].type) not in ("Tensor", "Tensor?"):
            hint = "leave its line out, and return it from the kernel"
            hint = "describe the argument that it aliases" if returns[name].alias_sets else hint
            raise ReadError(location, f"a '{returns[name].type}' result is not allocated", hint)
        return True

    def _check_condition(self, name: str, is_result: bool, tokens: Tokens) -> None:
        signature = self.signature
        result = signature.returns[signature.result_names.index(name)] if is_result else None
        if result and result.is_optional and not tokens.word:
            hint = "end the line with when, as in 'if bias is not None'"
            raise ReadError(tokens.text.location, f"'{name}' is not always there", hint)
        if tokens.word and not (result and result.is_optional):
            hint = "declare it as 'Tensor?'" if result else "an absent argument is skipped anyway"
            raise ReadError(tokens.here(), "only an optional result can have 'if'", hint)
