"""Parses the shapes in one line of `tensors`, such as `T[n, h * d] | T[n, h, d]`."""

from __future__ import annotations

from collections.abc import Collection

from ..model.constants import DTYPE_CODES, constant_named
from ..model.expression import Constant, Name, Role, Unary
from ..model.shape import Dimension, Dtype, DtypeSource, Run, Shape, Size, Unknown, Wildcard
from ..model.signature import Kind, Signature, plain_spelling
from ..text.diagnostics import ReadError, did_you_mean
from ..text.limits import MAX_ALTERNATIVES, MAX_DIMENSIONS
from ..text.source import Location
from ..text.tokens import Tokens
from ..text.values import argument_named
from .expressions import ExpressionReader
from .operations import Term, integer


class ShapeParser:
    """`variables` are the contract's dtype variables, and `runs` the names that it puts after `*`.

    `mentions` holds where each of those, each dimension name and `...` is first written.
    """

    def __init__(
        self,
        tokens: Tokens,
        signature: Signature,
        variables: Collection[str],
        runs: Collection[str],
        is_result: bool,
    ) -> None:
        self.tokens = tokens
        self.signature = signature
        self.variables = variables
        self.runs = runs
        self.is_result = is_result
        self.mentions: dict[str, Location] = {}

    def shapes(self) -> tuple[Shape, ...]:
        tokens = self.tokens
        shapes = [self.shape()]
        while tokens.word == "|":
            if self.is_result:
                raise ReadError(tokens.here(), "a result has one shape, so it cannot use '|'")
            if len(shapes) == MAX_ALTERNATIVES:
                raise ReadError(tokens.here(), f"more than the limit of {MAX_ALTERNATIVES} shapes")
            tokens.take()
            shapes.append(self.shape())
        return tuple(shapes)

    def shape(self) -> Shape:
        tokens = self.tokens
        first = tokens.index
        dtype = self.dtype()
        tokens.expect("[", "'[' and the dimensions, as in 'T[n, d]' or 'T[...]'")
        items = tokens.separated(self.anchored_dimension, "]")
        if len(items) > MAX_DIMENSIONS:
            message = f"more than the limit of {MAX_DIMENSIONS} dimensions"
            raise ReadError(tokens.since(first), message)
        anchors = tuple((position, axis) for position, (_, axis) in enumerate(items) if axis)
        shape = Shape(dtype, tuple(each for each, _ in items), tokens.written(first), anchors)
        absent = [run.name for run in shape.runs if self.is_optional(run.name)]
        if absent and (len(shape.runs) > 1 or anchors) and not self.is_result:
            message = f"'{absent[0]}' may be None, so its shape can have no other run and no '@'"
            raise ReadError(tokens.since(first), message)
        return shape

    def is_optional(self, name: str) -> bool:
        argument = self.signature.argument(name)
        return bool(argument and argument.is_optional)

    def dtype(self) -> Dtype:
        location, word = self.tokens.here(), self.tokens.name("a dtype")
        if word in self.variables:
            self.mentions.setdefault(word, location)
            return Dtype(word, DtypeSource.VARIABLE)
        argument = self.signature.argument(word)
        if argument and plain_spelling(argument.type) in ("ScalarType", "ScalarType?"):
            return Dtype(word, DtypeSource.ARGUMENT)
        if name := constant_named(Kind.SCALAR_TYPE, word):
            return Dtype(name, DtypeSource.CONCRETE)
        arguments = [
            each.name for each in self.signature.arguments if each.kind is Kind.SCALAR_TYPE
        ]
        hint = did_you_mean(word, [*self.variables, *DTYPE_CODES, *arguments])
        hint = hint or "use a dtype's name, a variable from 'dtypes', or a ScalarType argument"
        raise ReadError(location, f"unknown dtype '{word}'", hint)

    def anchored_dimension(self) -> tuple[Dimension, str | None]:
        """A dimension, and the argument after its `@`."""
        tokens = self.tokens
        dimension, location = self.dimension(), tokens.here()
        if not tokens.accept("@"):
            return dimension, None
        if self.is_result:
            hint = "leave it out: the runs around the size already say where it is"
            raise ReadError(location, "a result's size cannot have '@'", hint)
        if isinstance(dimension, Run) or dimension is Wildcard.LEADING:
            hint = "write '*before, e @ dim, *after'"
            raise ReadError(location, "'@' follows one size, not a run of them", hint)
        location = tokens.here()
        argument = argument_named(self.signature, tokens.name("an argument"), location)
        if plain_spelling(argument.type) != "int":
            raise ReadError(location, f"'@' needs an 'int' argument, not '{argument.type}'")
        return dimension, argument.name

    def dimension(self) -> Dimension:
        tokens = self.tokens
        location = tokens.here()
        if tokens.accept("*"):
            return self.run()
        if tokens.accept("..."):
            self.mentions.setdefault("...", location)
            return Wildcard.LEADING
        if tokens.accept("?"):
            if not self.is_result:
                hint = "write '_' for any size"
                raise ReadError(location, "only a result's size can be '?'", hint)
            if tokens.word == "<":
                raise tokens.unexpected("'<='", "a bound is written '? <= n'")
            return Unknown(self.size() if tokens.accept("<=") else None)
        if not tokens.accept("_"):
            return self.size()
        if self.is_result:
            hint = "name it, or write '?' for the kernel to allocate the result"
            raise ReadError(location, "a result's size cannot be '_'", hint)
        return Wildcard.ANY

    def run(self) -> Run:
        location, name = self.tokens.here(), self.tokens.name("a name for the run")
        if not (argument := self.signature.argument(name)):
            return Run(self.mention(name, location, Role.RUN))
        if plain_spelling(argument.type) not in ("int[]", "int[]?"):
            hint = "or give the run a name that no argument has"
            raise ReadError(location, f"'*' needs an 'int[]' argument, not '{argument.type}'", hint)
        return Run(Name(name, Role.ARGUMENT))

    def size(self, may_be_negative: bool = False) -> Size:
        first = self.tokens.index
        term = ExpressionReader(self.tokens, self.resolve, ends=(",", "@")).read()
        value = integer(term, "a size")
        match value:
            case Unary("-", Constant()) if not may_be_negative:
                hint = "write '_' for any size"
                raise ReadError(term.location, "a size cannot be negative", hint)
        return Size(value, self.tokens.written(first))

    def resolve(self, name: str, location: Location) -> Term:
        if argument := self.signature.argument(name):
            return Term(Name(name, Role.ARGUMENT), plain_spelling(argument.type), location)
        if name == "..." or name in self.runs:
            return Term(self.mention(name, location, Role.RUN), "int[]", location)
        return Term(self.mention(name, location, Role.DIMENSION), "int", location)

    def mention(self, name: str, location: Location, role: Role) -> Name:
        if name == "_" or name in self.variables or name in self.signature.result_names:
            raise ReadError(location, f"'{name}' cannot be used as a {role.value}'s name")
        self.mentions.setdefault(name, location)
        return Name(name, role)
