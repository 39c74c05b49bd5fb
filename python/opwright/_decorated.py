"""What ``operator`` makes of a function."""

from collections.abc import Callable
from functools import partial
from inspect import signature
from types import ModuleType
from typing import Any, Self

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
