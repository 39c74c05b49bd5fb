"""The dtypes, devices and dispatch keys, read from the tables that the runtime compiles."""

from __future__ import annotations

from dataclasses import dataclass

from ...paths import CSRC


@dataclass(frozen=True, slots=True)
class Dtype:
    """`number` is the one that PyTorch's schemas use."""

    enumerator: str
    element_type: str
    category: str
    number: int


def _read(header: str) -> list[list[list[str]]]:
    """The cells of each table that a header defines."""
    definitions = (CSRC / header).read_text(encoding="utf-8").split("\n#define ")[1:]
    return [[_cells(row) for row in each.split("  ROW(")[1:]] for each in definitions]


def _cells(row: str) -> list[str]:
    return [cell.strip(' "') for cell in row.partition(")")[0].split(",")]


_dtypes, _aliases = _read("core/numeric/dtype_table.h")
_devices, _other_keys = _read("core/device/device_table.h")
_names = {enumerator: name for _, enumerator, name, *_ in _dtypes}

DTYPES = {
    name: Dtype(enumerator, element_type, category, int(number))
    for _, enumerator, name, element_type, _, category, number, *_ in _dtypes
}
DTYPE_ALIASES = {alias: _names[enumerator] for alias, enumerator in _aliases}
DEVICE_TYPES = tuple(name for _, name, _ in _devices)
# By each key's name in a schema, in rising priority.
KEY_ENUMERATORS = {key: enumerator for enumerator, _, key in _devices} | {
    kind + device: kind + device for kind, device in _other_keys
}
