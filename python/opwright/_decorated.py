"""What ``operator`` makes of a function."""

import ctypes
import sys
from collections.abc import Callable
from functools import partial
from inspect import signature
from types import ModuleType
from typing import TYPE_CHECKING, Any, Self

from opwright.codegen.inline import importing
from opwright.codegen.inline.operators import on_use
from opwright.codegen.inline.operators.definition import Definition
from opwright.codegen.inline.operators.entry import as_yaml


class Operator(partial[Any]):
    """It is a `partial` of the extension's function, so that a call runs no Python."""

    __name__: str
    __wrapped__: Callable[..., Any]
    # The YAML to paste into a project.
    entry: str
    package: ModuleType

    def __repr__(self) -> str:
        return f"<opwright operator {self.__name__}{signature(self)}>"

    def __get__(self, instance: object, owner: type | None = None) -> Self:
        """As a built-in function, it does not bind. With this, `help()` takes it for one."""
        return self


class _TypeSpec(ctypes.Structure):
    """The C API's `PyType_Spec`."""

    _fields_ = (
        ("name", ctypes.c_char_p),
        ("basicsize", ctypes.c_int),
        ("itemsize", ctypes.c_int),
        ("flags", ctypes.c_uint),
        ("slots", ctypes.POINTER(ctypes.c_void_p)),
    )


def _immutable_subclass(base: type) -> Any:
    immutable, no_slots = 1 << 8, (ctypes.c_void_p * 2)()
    spec = _TypeSpec(f"{__name__}.{base.__name__}".encode(), 0, 0, immutable, no_slots)
    prototype = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.POINTER(_TypeSpec), ctypes.py_object)
    return prototype(("PyType_FromSpecWithBases", ctypes.pythonapi))(spec, (base,))


# Before Python 3.12, only an immutable class inherits the vectorcall protocol.
if sys.version_info < (3, 12) and not TYPE_CHECKING:
    Operator = _immutable_subclass(Operator)


def load(definition: Definition) -> Operator:
    """Its package keeps it as `__operator__`."""
    package = importing.package_in(definition.package())
    on_use.connect(package, definition)
    name = definition.name
    made = package.__operator__ = Operator(getattr(package._C, name))
    made.__name__, made.__doc__ = name, definition.entry.get("doc")
    made.__text_signature__ = made.func.__text_signature__  # type: ignore[attr-defined]
    made.entry = as_yaml({**definition.entry, "body": f"kernels.{name}"})
    made.package = package
    return made
