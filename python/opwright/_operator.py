"""``operator``. Its work is the generator's, which is imported only when this is called."""

from collections.abc import Callable
from functools import partial, update_wrapper
from types import FunctionType
from typing import TYPE_CHECKING, Any

from ._inline import BuildError

if TYPE_CHECKING:
    from opwright.codegen.inline.operators.definition import Definition


class Operator(partial[Any]):
    """A decorated function. It is a `partial` of the extension's, so a call runs no Python."""

    entry: str
    definition: "Definition"

    def __repr__(self) -> str:
        return f"<opwright operator {self.func.__name__}>"


def operator(lines: str, /, **keys: Any) -> Callable[[Callable[..., Any]], Operator]:
    """Make an operator of a function of plain NumPy, which computes one position along ``...``.

    ``lines`` has a contract's line for each leading parameter, ``->``, and one for each result, as in
    ``"T[..., d], T[d] -> T[..., d]"``. ``keys`` are the other keys of its schema entry. What cannot
    be compiled raises ``BuildError``.
    """
    if not isinstance(lines, str):
        raise TypeError(
            'operator() takes the tensors\' lines, as in @operator("T[..., n] -> T[...]")'
        )

    def decorate(given: Callable[..., Any]) -> Operator:
        from opwright.codegen.errors import InputError
        from opwright.codegen.inline.operators.capture import capture, plain_function
        from opwright.codegen.inline.operators.definition import Definition
        from opwright.codegen.inline.operators.entry import entry_of

        function: FunctionType | None = plain_function(given)
        if function is None:
            raise TypeError(f"operator() decorates a Python function, not {type(given).__name__}")
        try:
            made = load(Definition(entry_of(function, lines, keys), *capture(function)))
        except InputError as error:
            raise BuildError(f"{function.__name__} could not be built:\n{error}".rstrip()) from None
        update_wrapper(made, function, updated=())
        return made

    return decorate


def load(definition: "Definition") -> Operator:
    from opwright.codegen.inline import importing
    from opwright.codegen.inline.operators import on_use
    from opwright.codegen.inline.operators.entry import as_yaml

    package = importing.package_in(definition.package())
    on_use.connect(package, definition)
    name = definition.entry["func"].partition("(")[0]
    made = Operator(getattr(package._C, name))
    made.definition = definition
    made.entry = as_yaml({**definition.entry, "body": f"kernels.{name}"})
    return made
