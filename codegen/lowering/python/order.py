"""Fixes the order in which overloads are tried, and finds those that no call can reach."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from ...schema.model.operator import AcceptedKind
from ...schema.model.signature import BaseType, Kind, OptionalType, Type, without_optional
from .converters import takes_lone_value
from .model import Overload, Parameter

# The sorts of Python value that each kind takes. "index" is an array that has `__index__`.
_ARRAYS = {"numpy array", "numpy index", "other array", "other index"}
_INTEGERS = {"int", "numpy index", "other index"}
_VALUES = {
    Kind.TENSOR: _ARRAYS,
    Kind.BOOL: {"bool"},
    Kind.INT: _INTEGERS,
    Kind.FLOAT: _INTEGERS | {"float"},
    Kind.COMPLEX: _INTEGERS | {"float", "complex"},
    Kind.SCALAR: _INTEGERS | {"bool", "float", "complex"},
    Kind.STR: {"dtype name", "other str"},
    Kind.SCALAR_TYPE: {"dtype", "dtype name"},
    Kind.DEVICE: {"device", "int", "other str"},
    Kind.LAYOUT: {"layout"},
    Kind.MEMORY_FORMAT: {"memory format"},
}
_NUMBERS = _VALUES[Kind.SCALAR] | _ARRAYS
_DATA = _NUMBERS | {"[]"} | {f"[{each}]" for each in _NUMBERS}
_FORM_VALUES = {
    AcceptedKind.COPY: _ARRAYS,
    AcceptedKind.NDARRAY: {"numpy array", "numpy index"},
    AcceptedKind.DATA: _DATA,
    AcceptedKind.SUBSCRIPT: _DATA | {"None", "slice"},
}
_PRECEDENCE = (Kind.TENSOR, Kind.BOOL, Kind.INT, Kind.FLOAT, Kind.COMPLEX, Kind.SCALAR)


@dataclass(frozen=True, slots=True)
class _Slot:
    """What one parameter takes. Of two that take a value, the lower rank should have it."""

    name: str
    values: frozenset[str]
    rank: tuple[int, bool] | None
    required: bool


_Pairs = list[tuple[_Slot, _Slot]]
_SPREAD = _Slot("", frozenset(_INTEGERS), (_PRECEDENCE.index(Kind.INT), True), required=True)


@dataclass(frozen=True, slots=True)
class _Calls:
    """The calls that an overload takes at one place."""

    slots: tuple[_Slot, ...]
    positional: int
    spread: _Slot | None

    def split(self, count: int) -> tuple[tuple[_Slot, ...], dict[str, _Slot]] | None:
        """The slots that `count` positional arguments fill, and those left for keywords."""
        if count <= self.positional:
            filled = self.slots[:count]
        elif self.spread:
            filled = self.slots[: self.positional - 1]
            filled += (self.spread,) * (count - len(filled))
        else:
            return None
        return filled, {each.name: each for each in self.slots[min(count, self.positional) :]}


def order_overloads(overloads: Sequence[Overload]) -> tuple[list[Overload], dict[int, Overload]]:
    """The order, and for each position in it that is never reached, what takes its calls."""
    calls = [{place: _calls(each, place) for place in each.places} for each in overloads]
    before: list[set[int]] = [set() for _ in overloads]
    for first, second in combinations(range(len(overloads)), 2):
        deprecated = bool(overloads[first].deprecation) - bool(overloads[second].deprecation)
        shared = [place for place in calls[first] if place in calls[second]]
        votes = (_compare(calls[first][place], calls[second][place]) for place in shared)
        vote = deprecated or next(filter(None, votes), 0)
        if vote:
            earlier, later = (first, second) if vote < 0 else (second, first)
            before[later].add(earlier)
    order = list(_sorted_after(before))
    hidden = {}
    for position, index in enumerate(order):
        takers = [_taker(place, index, order[:position], calls) for place in calls[index]]
        if None not in takers and takers[0] is not None:
            hidden[position] = overloads[takers[0]]
    return [overloads[index] for index in order], hidden


def contested(first: Overload, second: Overload) -> set[tuple[str, int, str, str]]:
    """What the calls that fit both are made of. Each part is the place, the number of positional
    arguments, and a parameter of `second` with a sort of value for it, or two empty strings.
    """
    parts = set()
    for place in (each for each in second.places if each in first.places):
        ours, theirs = _calls(first, place), _calls(second, place)
        for count, pairs in _shared_calls(ours, theirs):
            parts.add((place, count, "", ""))
            parts |= {
                (place, count, b.name, sort) for a, b in pairs for sort in a.values & b.values
            }
    return parts


def _taker(
    place: str, index: int, earlier: Sequence[int], calls: Sequence[dict[str, _Calls]]
) -> int | None:
    present = (each for each in earlier if place in calls[each])
    return next((i for i in present if _contains(calls[i][place], calls[index][place])), None)


def _sorted_after(before: Sequence[set[int]]) -> Iterator[int]:
    """File order, except that each waits for those that must precede it. A cycle is cut."""
    waiting = list(range(len(before)))
    while waiting:
        ready = next((each for each in waiting if before[each].isdisjoint(waiting)), waiting[0])
        waiting.remove(ready)
        yield ready


def _compare(first: _Calls, second: _Calls) -> int:
    """Negative if `first`, the earlier in the file, goes first; 0 if no call fits both."""
    shared = next(_shared_calls(first, second), None)
    if shared is None:
        return 0
    if _contains(second, first):
        return -1
    if _contains(first, second):
        return 1
    for ours, theirs in shared[1]:
        if ours.rank and theirs.rank and ours.rank != theirs.rank:
            return -1 if ours.rank < theirs.rank else 1
    return -1


def _shared_calls(first: _Calls, second: _Calls) -> Iterator[tuple[int, _Pairs]]:
    """For each number of positional arguments that fits both, the slots that get the same value."""
    for count in range(max(first.positional, second.positional), -1, -1):
        ours, theirs = first.split(count), second.split(count)
        if ours is None or theirs is None:
            continue
        pairs = list(zip(ours[0], theirs[0], strict=True))
        if not all(a.values & b.values for a, b in pairs):
            continue
        needed = {each.name for each in (*ours[1].values(), *theirs[1].values()) if each.required}
        named = [(slot, theirs[1][name]) for name, slot in ours[1].items() if name in theirs[1]]
        named = [(a, b) for a, b in named if a.values & b.values]
        if needed <= {a.name for a, _ in named}:
            yield count, pairs + named


def _contains(wide: _Calls, narrow: _Calls) -> bool:
    """Whether `wide` takes every call that `narrow` does."""
    if narrow.spread and not wide.spread:
        return False
    for count in range(narrow.positional, -1, -1):
        inner, outer = narrow.split(count), wide.split(count)
        if inner is None or outer is None or not inner[1].keys() <= outer[1].keys():
            return False
        pairs = [*zip(inner[0], outer[0], strict=True)]
        pairs += [(slot, outer[1][name]) for name, slot in inner[1].items()]
        given = {name for name, slot in inner[1].items() if slot.required}
        if any(slot.required and name not in given for name, slot in outer[1].items()):
            return False
        if not all(a.values <= b.values for a, b in pairs):
            return False
    return True


def _calls(overload: Overload, place: str) -> _Calls:
    parameters = overload.parameters_at(place)
    varargs = overload.varargs
    slots = tuple(_slot(each, is_varargs=each is varargs) for each in parameters)
    spread = _SPREAD if varargs else None
    return _Calls(slots, sum(not each.argument.keyword_only for each in parameters), spread)


def _slot(parameter: Parameter, is_varargs: bool) -> _Slot:
    argument = parameter.argument
    form = parameter.form
    values = _values(argument.type, form) | (_INTEGERS if is_varargs else set())
    if len(parameter.arguments) > 1:
        values = {f"[{each}]" for each in values}
    rank = None
    if argument.kind in _PRECEDENCE and form is not AcceptedKind.DATA:
        is_list = not isinstance(without_optional(argument.type), BaseType)
        rank = _PRECEDENCE.index(argument.kind), is_list
    return _Slot(parameter.name, frozenset(values), rank, parameter.required)


def _values(type_: Type, form: AcceptedKind | None) -> set[str]:
    if isinstance(type_, BaseType):
        return _FORM_VALUES[form] if form else _VALUES.get(type_.kind, set())
    element = _values(type_.element, form)
    if isinstance(type_, OptionalType):
        return element | {"None"}
    lone = element if takes_lone_value(type_) else set()
    return {"[]"} | {f"[{each}]" for each in element} | lone
