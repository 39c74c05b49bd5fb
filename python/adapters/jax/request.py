"""Writes a call as the words that csrc/hosts/xla/request.h reads."""

import struct
from collections.abc import Iterator
from enum import IntEnum
from typing import Any

import numpy as np

from ..common.calls import leaves
from ..common.description import Argument
from .sites import NumberSlot, SeedSlot, Site, SizeSlot, Slot
from .support import CONSTANTS
from .values import base_type

_FORMAT = 1


class _Tag(IntEnum):
    NONE = 0
    TENSOR = 1
    BOOL = 2
    INT = 3
    UINT = 4
    FLOAT = 5
    COMPLEX = 6
    STRING = 7
    LIST = 10
    WRITTEN = 64
    ON_HOST = 65
    SEED = 66
    SIZE = 67
    NO_SEED = 68
    NUMBER = 69


def aliases(site: Site) -> dict[int, int]:
    """For each operand whose buffer an output takes over, that output."""
    written = [index for name in site.operator.written for index in site.positions(name)]
    padded = {operand: site.outputs[output].index for output, operand in site.fillers}
    return {operand: output for output, operand in enumerate(written)} | padded


def encode(site: Site, position: int) -> Any:
    """`position` is the operator's in this build's table."""
    operator, padded = site.operator, dict(site.fillers)
    words = [_FORMAT, position, len(operator.returns), len(operator.arguments)]
    for output in operator.returns:
        slot = next(leaves(site.outputs[output]), None)
        words += [slot.index if slot else -1, output in padded]
    places = aliases(site)
    for argument in operator.arguments:
        words += _value(site.values[argument.name], argument, places)
    return np.array(words, np.int64)


def number_operand(number: complex) -> Any:
    """The sixteen bytes that a `NumberSlot` stands for."""
    return np.array([*_number(number)[1:], 0][:2], np.int64).view(np.uint32)


def _value(value: Any, argument: Argument, places: dict[int, int]) -> Iterator[int]:
    if value is None:
        yield _Tag.NO_SEED if argument.type == "Generator?" else _Tag.NONE
    elif isinstance(value, list):
        yield from (_Tag.LIST, len(value))
        for each in value:
            yield from _value(each, argument, places)
    elif isinstance(value, Slot):
        yield from _operand(value, argument, places)
    elif base_type(argument) in ("Layout", "MemoryFormat"):
        yield from (_Tag.INT, CONSTANTS[value])
    elif isinstance(value, str | np.dtype):
        text = str(value).encode()
        yield from (_Tag.STRING, len(text), *_words(text + bytes(-len(text) % 8)))
    else:
        yield from _number(value)


def _operand(slot: Slot, argument: Argument, places: dict[int, int]) -> tuple[int, ...]:
    if isinstance(slot, NumberSlot):
        return _Tag.NUMBER, _number(slot.example)[0], slot.index
    if isinstance(slot, SeedSlot | SizeSlot):
        return _Tag.SEED if isinstance(slot, SeedSlot) else _Tag.SIZE, slot.index
    if argument.written:
        return _Tag.WRITTEN, slot.index, places[slot.index]
    return _Tag.ON_HOST if argument.on_host else _Tag.TENSOR, slot.index


def _number(value: Any) -> tuple[int, ...]:
    if isinstance(value, bool):
        return _Tag.BOOL, value
    if isinstance(value, int) and -(2**63) <= value < 2**64:
        return (_Tag.INT, value) if value < 2**63 else (_Tag.UINT, value - 2**64)
    if isinstance(value, complex):
        return _Tag.COMPLEX, *_words(struct.pack("2d", value.real, value.imag))
    return _Tag.FLOAT, *_words(struct.pack("d", value))


def _words(data: bytes) -> tuple[int, ...]:
    return struct.unpack(f"{len(data) // 8}q", data)
