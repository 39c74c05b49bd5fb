"""Defines one overload of `torch.ops`, with the kernel that runs it and the ways to call it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import torch

from ..common import description
from ..common.calls import entry_target, leaves, map_leaves, packed, unpacked
from ..common.description import Argument, Target, Values
from . import private
from .generators import original
from .shim import take_over
from .values import default_of

if TYPE_CHECKING:
    from .library import Library

# Inductor must not hand a kernel other strides than the ones that it was traced with.
_TAGS = (torch.Tag.pt2_compliant_tag, torch.Tag.needs_exact_strides)


class Operator:
    """PyTorch's compiler cannot follow a result that is a written argument, so `op` returns only
    the other `results`. `call` puts those arguments back, and is what the package's function does.

    `direct` runs the kernel on a value for each of the extension's parameters.
    """

    def __init__(
        self,
        library: "Library",
        described: description.Operator,
        schema: str,
        direct: Callable[..., Any],
    ) -> None:
        self.library, self.described, self.direct = library, described, direct
        self.name = described.name
        self.key = schema.partition("(")[0]
        self.qualified_name = f"{library.namespace}::{self.key}"
        self.names = [each.name for each in described.arguments]
        self.tensors = [each for each in described.arguments if each.holds_tensors]
        self.read = [each for each in self.tensors if not each.written]
        self.generators = [a.name for a in described.arguments if a.type.startswith("Generator")]
        self.written, self.results = described.written, described.results
        self.defaults = {each.name: default_of(each) for each in described.arguments}
        self.is_overridden = False

        seeded = (torch.Tag.nondeterministic_seeded,) if described.is_random else ()
        if not take_over(library.namespace, schema):
            library.handle.define(schema, tags=_TAGS + seeded)
        packet, _, overload = self.key.partition(".")
        operators = getattr(torch.ops, library.namespace)
        self.op = getattr(getattr(operators, packet), overload or "default")

        # The schema's names may be Python's keywords, and PyTorch's are not.
        theirs = dict(zip(self.names, private.arguments_of(self.op), strict=True))
        self._own_name = {each.name: name for name, each in theirs.items()}
        self.spread = _spreader(theirs)
        self.dispatch = _dispatcher(self.op, self.spread, self.defaults)
        self.call = _restoring_returns(self.dispatch, described)
        self.run_directly = entry_target(described, direct)
        self._kept = [at for at, to in enumerate(described.returns) if to >= len(self.written)]

    def by_name(self, args: Sequence[Any], kwargs: Values) -> Values:
        """PyTorch leaves out the arguments that equal their defaults."""
        values = dict(self.defaults)
        values.update(zip(self.names, args, strict=False))
        for name, value in kwargs.items():
            values[self._own_name[name]] = value
        return values

    def tensors_in(self, values: Values) -> Iterator[Any]:
        return leaves([values[each.name] for each in self.tensors])

    def map_tensors(
        self,
        function: Callable[[Argument, Any], Any],
        values: Values,
        arguments: Iterable[Argument] | None = None,
    ) -> Values:
        """`values`, with a new tensor for each in those `arguments`, or else in all."""
        chosen = self.tensors if arguments is None else arguments
        return values | {a.name: map_leaves(partial(function, a), values[a.name]) for a in chosen}

    def kernel(self, /, *args: Any, **kwargs: Any) -> Any:
        if len(args) == len(self.names) and not self.generators:
            output = self.direct(*args)
        else:
            values = self.by_name(args, kwargs)
            for name in self.generators:
                values[name] = original(values[name])
            output = self.run_directly(values)
        if self.written:
            returned = unpacked(output, len(self.described.returns))
            output = packed([returned[at] for at in self._kept])
        return output


# `torch.compile` traces these, and can look inside a closure but not an object.


def _spreader(theirs: Values) -> Callable[[Values], tuple[list[Any], Values]]:
    positional = [name for name, each in theirs.items() if not each.kwarg_only]
    keywords = [(each.name, name) for name, each in theirs.items() if each.kwarg_only]

    def spread(values: Values) -> tuple[list[Any], Values]:
        return [values[name] for name in positional], {key: values[name] for key, name in keywords}

    return spread


def _dispatcher(op: Any, spread: Callable[[Values], Any], defaults: Mapping[str, Any]) -> Target:
    def dispatch(given: Values) -> Any:
        args, kwargs = spread({**defaults, **given})
        return op(*args, **kwargs)

    return dispatch


def _restoring_returns(dispatch: Target, described: description.Operator) -> Target:
    written, count, returns = described.written, len(described.results), described.returns

    def call(values: Values) -> Any:
        outputs = [*[values.get(name) for name in written], *unpacked(dispatch(values), count)]
        return packed([outputs[at] for at in returns])

    return call if written else dispatch
