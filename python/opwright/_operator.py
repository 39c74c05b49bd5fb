"""``operator``. Its work is the generator's, which is imported only when this is called."""

from ._errors import BuildError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ._decorated import Operator


def operator(lines: str, /, **keys: object) -> "Callable[[Callable[..., object]], Operator]":
    """Make an operator of a function of plain NumPy, which computes one position along ``...``.

    ``lines`` has a contract's line for each leading parameter, ``->``, and one for each result, as
    in ``"T[..., d], T[d] -> T[..., d]"``. ``keys`` are the other keys of its schema entry. What
    cannot be compiled raises ``BuildError``.
    """
    if not isinstance(lines, str):
        example = '@opwright.operator("T[..., n] -> T[...]")'
        raise TypeError(f"operator() takes the lines of the tensors first, as in {example}")

    def decorate(given: "Callable[..., object]") -> "Operator":
        from functools import update_wrapper

        from opwright.codegen.errors import InputError
        from opwright.codegen.inline.operators import capture, definition, entry

        from . import _decorated, _pickles

        if (function := capture.plain_function(given)) is None:
            raise TypeError(f"operator() decorates a Python function, not {type(given).__name__}")
        try:
            texts, body = capture.capture(function)
            source = {"entry": entry.entry_of(function, lines, keys), "texts": texts, "body": body}
            made = _decorated.load(definition.Definition(**source))
        except InputError as error:
            report = entry.at_decorator(str(error), capture.place_of(function))
            raise BuildError(f"{function.__name__} could not be built:\n{report}") from None
        except OSError as error:
            error.add_note("operator() builds in the cache, whose folder OPWRIGHT_CACHE chooses.")
            raise
        _pickles.register(made.package, source)
        update_wrapper(made, function, updated=())
        return made

    return decorate
