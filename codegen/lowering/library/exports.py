"""Describes each row of the table as csrc/hosts/library/exports.h does."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ...schema.model.constants import CODES
from ...schema.model.signature import Argument, Kind, Return, Signature, Value, plain_spelling
from ...schema.text.diagnostics import Diagnostics
from ..cpp.reserved import is_global
from ..cpp.rows import Row
from ..hosting import is_node
from .functions import CFunction, c_functions
from .support import library_obstacle, shim_obstacle

# What every library has, after its prefix.
OWN_FUNCTIONS = (
    "abi_version",
    "last_error",
    "free_result",
    "use_stream",
    "operator_table",
    "register_with_torch",
)


@dataclass(frozen=True, slots=True)
class Parameter:
    name: str
    type: str
    is_written: bool
    fallback: str | None


@dataclass(frozen=True, slots=True)
class Export:
    """Each type is spelt as C++ initialises a `Type`."""

    row: Row
    functions: Sequence[CFunction]
    parameters: Sequence[Parameter]
    results: Sequence[str]
    torch_schema: Signature | None
    is_node: bool

    @property
    def name(self) -> str:
        return self.functions[0].name


def c_prefix(package: str) -> str:
    return package.replace(".", "_")


def lower_exports(
    package: str,
    rows: Sequence[Row],
    torch_schemas: Mapping[str, Signature],
    diagnostics: Diagnostics,
) -> list[Export]:
    """A C name that is taken is an error: renaming one by itself would break compiled programs."""
    prefix = c_prefix(package)
    owners = {f"{prefix}_{each}": "the library itself" for each in OWN_FUNCTIONS}
    exports = [
        _export(prefix, row, torch_schemas)
        for row in rows
        if not library_obstacle(row.overload.operator)
    ]
    for export in exports:
        signature = export.row.overload.signature
        for name in (each.name for each in export.functions):
            owner = "C" if is_global(name) else owners.get(name)
            if owner:
                message = f"the library would call this {name}, which belongs to {owner}"
                diagnostics.error(signature.location, message, "rename the operator")
            owners[name] = f"'{signature.full_name}'"
    return exports


def _export(prefix: str, row: Row, torch_schemas: Mapping[str, Signature]) -> Export:
    operator, signature = row.overload.operator, row.overload.signature
    return Export(
        row,
        c_functions(f"{prefix}_{signature.full_name.replace('.', '_')}", row),
        [_parameter(each) for each in signature.arguments],
        [_type(each) for each in signature.returns],
        None if shim_obstacle(operator) else torch_schemas.get(signature.full_name),
        is_node(operator),
    )


def _parameter(argument: Argument) -> Parameter:
    fallback = _spelt(argument.default.value, argument.kind) if argument.default else None
    return Parameter(argument.name, _type(argument), argument.is_mutable, fallback)


def _type(typed: Argument | Return) -> str:
    name = typed.kind.value
    layers = plain_spelling(typed.type).removeprefix(name).replace("[]", "[")[::-1]
    return f'{{Kind::{name[0].upper()}{name[1:]}, "{layers}"}}'


def _spelt(value: Value, kind: Kind) -> str:
    """As csrc/hosts/library/onnxruntime/attributes.h reads it."""
    if isinstance(value, tuple):
        return f"[{', '.join(_spelt(each, kind) for each in value)}]"
    if isinstance(value, complex):
        return repr((value.real, value.imag))
    if not isinstance(value, str):
        return repr(value)
    if kind in (Kind.LAYOUT, Kind.MEMORY_FORMAT):
        return str(CODES[kind][value])
    return '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'
