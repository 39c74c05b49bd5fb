"""Reads `dimensions` and `specialize`: the sizes that a kernel is given, or is compiled for."""

from __future__ import annotations

from collections.abc import Sequence

from ..model.contract import Measure, Specialization
from ..model.expression import Name, Role
from ..model.shape import Size
from ..text.diagnostics import Diagnostics, ReadError
from ..text.document import Mapping, Node
from ..text.literals import is_number, read_number
from ..text.source import Location, Text
from ..text.tokens import Tokens
from ..text.values import as_bool, as_list, as_name, as_pairs, as_text
from .expressions import ExpressionReader
from .names import Names
from .operations import integer


def read_dimensions(node: Node, names: Names, diagnostics: Diagnostics) -> tuple[Measure, ...]:
    signature = names.signature
    measures: dict[str, Measure] = {}
    pairs: list[tuple[Node, Node]] = (
        [*node.pairs.values()]
        if isinstance(node, Mapping)
        else [(each, each) for each in as_list(node, "'dimensions'")]
    )
    for key, value in pairs:
        with diagnostics:
            if key is value and not as_text(key, "a dimension").value.isidentifier():
                hint = "name each one, as in 'dimensions: {rows: prod(...), d: d}'"
                raise ReadError(key.location, "a list of 'dimensions' holds only names", hint)
            name = as_name(key, "a dimension")
            if name in measures:
                raise ReadError(key.location, f"duplicate dimension '{name}'")
            if signature.argument(name) or name in signature.result_names:
                hint = "leave it out, or call the size something else"
                raise ReadError(key.location, f"the kernel already has a '{name}'", hint)
            measures[name] = Measure(name, _size(as_text(value, "a size"), names))
    return tuple(measures.values())


def read_specializations(
    node: Node, names: Names, measures: Sequence[Measure], diagnostics: Diagnostics
) -> tuple[Specialization, ...]:
    sizes = {each.name: each.size for each in measures}
    found = []
    for key, value in as_pairs(node, "'specialize'"):
        with diagnostics:
            name = as_name(key, "what is specialized")
            type_ = "int" if name in sizes else names.resolve(name, key.location).type
            if type_ not in ("int", "bool"):
                hint = "name a dimension, or an 'int' or 'bool' argument"
                raise ReadError(key.location, f"'{type_}' cannot be specialized", hint)
            size = Size(Name(name, Role.ARGUMENT), name)
            if not names.signature.argument(name):
                size = sizes.get(name) or _size(key, names)
            found.append(Specialization(name, size, _values(value, name, type_)))
    return tuple(found)


def _size(text: Text, names: Names) -> Size:
    tokens = Tokens(text)
    size = integer(ExpressionReader(tokens, names.resolve).read(), "a size")
    if absent := names.uncertain_in(size):
        hint = "use what every call has, or write 'a if x is not None else b'"
        raise ReadError(text.location, f"'{absent[0]}' has no value in some calls", hint)
    return Size(size, tokens.written(0))


def _values(node: Node, name: str, type_: str) -> tuple[int, ...]:
    values: list[int] = []
    for item in as_list(node, f"the values of '{name}'"):
        what = f"a value of '{name}'"
        word = as_text(item, what).value
        value = as_bool(item, what) if type_ == "bool" else _whole(word, item.location, what)
        if value in values:
            raise ReadError(item.location, f"duplicate value {word}")
        values.append(value)
    if not values:
        raise ReadError(node.location, f"'{name}' needs at least one value")
    return tuple(values)


def _whole(word: str, location: Location, what: str) -> int:
    value = read_number(word, location) if is_number(word.removeprefix("-")) else None
    if not isinstance(value, int):
        raise ReadError(location, f"{what} must be an integer, not '{word}'")
    return value
