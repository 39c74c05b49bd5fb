"""Takes a call of the package's function to the overload that PyTorch knows.

The extension sends here the calls that need PyTorch, and `torch.compile` traces this in its place.
"""

import warnings
from collections.abc import Callable, Mapping, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

import torch

from .values import converted, is_foreign, matches

Values = dict[str, Any]
# Takes a call's arguments by name.
Target = Callable[[Values], Any]

_SETTLED_BY_TYPE = {torch.Tensor, torch.nn.Parameter, torch.dtype, bool, int, float, type(None)}


class Parameter(NamedTuple):
    """`type` is spelt as in `int[]?`. `repeat` is the N of an `int[N]`, which takes a lone int."""

    name: str
    type: str
    required: bool = True
    repeat: int = 0
    written: bool = False


class Form(NamedTuple):
    """One argument list. `spellings` maps other keywords to a parameter and any warning."""

    target: Target
    parameters: Sequence[Parameter]
    positional: int
    varargs: bool = False
    spellings: Mapping[str, tuple[str, str]] = {}
    deprecation: str = ""

    def bind(self, args: tuple[Any, ...], kwargs: Values) -> Values | None:
        """The values given, by parameter, or None if the call has another shape."""
        last = self.positional - 1
        if self.varargs and len(args) > last and matches(args[last], "int"):
            args = (*args[:last], args[last:])
        if len(args) > self.positional:
            return None
        given = {each.name: value for each, value in zip(self.parameters, args, strict=False)}
        for keyword, value in kwargs.items():
            name = self.spellings[keyword][0] if keyword in self.spellings else keyword
            if name in given:
                return None
            given[name] = value

        values = {}
        for name, type_, required, repeat, _ in self.parameters:
            if name in given:
                value = given[name]
                if repeat and value is not None and not isinstance(value, list | tuple):
                    value = [value] * repeat
                if not matches(value, type_):
                    return None
                values[name] = value
            elif required:
                return None
        return values if len(values) == len(given) else None

    def convert(self, function: str, values: Values) -> Values:
        """What `bind` gave, as PyTorch's own values."""
        given = [each for each in self.parameters if each.name in values]
        for each in given:
            # PyTorch may have to copy another framework's array, and knows no read-only memory.
            if each.written and is_foreign(values[each.name]):
                raise TypeError(
                    f"{function}(): argument '{each.name}' is written, so it must be a "
                    "torch.Tensor in a call that has to go through PyTorch"
                )
        return {each.name: converted(values[each.name], each.type) for each in given}

    def warn(self, kwargs: Values) -> None:
        keywords = [self.spellings[each][1] for each in kwargs if each in self.spellings]
        for message in filter(None, [self.deprecation, *keywords]):
            warnings.warn(message, DeprecationWarning, stacklevel=3)


def front(name: str, forms: Sequence[Form]) -> Callable[..., Any]:
    """A Python function that takes what the extension's does."""
    # Binding costs as much as dispatching, so calls whose types alone settle it are remembered.
    settled: dict[tuple[object, ...], tuple[Target, Sequence[str]]] = {}

    def choose(args: tuple[Any, ...], kwargs: Values) -> tuple[Form, Values]:
        for form in forms:
            values = form.bind(args, kwargs)
            if values is not None:
                return form, form.convert(name, values)
        raise TypeError(f"{name}(): no overload takes these arguments")

    def call(*args: Any, **kwargs: Any) -> Any:
        if torch.compiler.is_compiling():
            form, values = choose(args, kwargs)
            return form.target(values)
        key = (*map(type, args), *kwargs, *map(type, kwargs.values()))
        if key in settled:
            target, names = settled[key]
            return target(dict(zip(names, args, strict=False), **kwargs))
        form, values = choose(args, kwargs)
        form.warn(kwargs)
        names = [each.name for each in form.parameters]
        if not form.deprecation and _is_verbatim(
            dict(zip(names, args, strict=False), **kwargs), values
        ):
            settled[key] = form.target, names
        return form.target(values)

    return call


def _is_verbatim(given: Values, bound: Values) -> bool:
    """Whether binding changed nothing, and would not for other values of the same types."""
    return given.keys() == bound.keys() and all(
        type(value) in _SETTLED_BY_TYPE and bound[name] is value for name, value in given.items()
    )


def refused(reason: str) -> Target:
    def call(values: Values) -> Any:
        raise RuntimeError(
            f"{reason}. It takes only plain tensors: detach() one that requires grad, or call "
            "under torch.no_grad(), and keep the call out of traced code"
        )

    return call


def fallback(name: str) -> Target:
    """A `torch_fallback`: the call goes to a method of `self`, or to one of `torch.ops`."""
    op = attrgetter(name)(torch.ops) if "." in name else None

    def call(values: Values) -> Any:
        self = values.pop("self")
        return getattr(self, name)(**values) if op is None else op(self, **values)

    return call


def named(kind: Any, target: Target) -> Target:
    return lambda values: kind(*target(values))


def unpacking_out(names: Sequence[str], target: Target) -> Target:
    """For an overload whose keyword-only outputs are passed together as `out=`."""

    def call(values: Values) -> Any:
        out = values.pop("out")
        return target(values | dict(zip(names, out if len(names) > 1 else [out], strict=True)))

    return call


def copying_out(name: str, target: Target) -> Target:
    """For an `out=` that was generated. The compiler removes the copy where it can."""

    def call(values: Values) -> Any:
        out = values.pop("out")
        output = target(values)
        pairs = zip(out, output, strict=True) if isinstance(out, list | tuple) else [(out, output)]
        for place, result in pairs:
            if torch.is_grad_enabled() and (place.requires_grad or result.requires_grad):
                raise RuntimeError(
                    f"{name}(): out= cannot be used with a tensor that requires grad"
                )
            if place.dtype != result.dtype:
                raise TypeError(f"{name}(): out has dtype {place.dtype}, expected {result.dtype}")
            if place.shape != result.shape or not place.is_contiguous():
                raise ValueError(f"{name}(): out must be contiguous, with the result's shape")
            place.copy_(result)
        return tuple(out) if isinstance(out, list) else out

    return call


def optional_out(plain: Target, with_out: Target) -> Target:
    def call(values: Values) -> Any:
        if values.get("out") is not None:
            return with_out(values)
        return plain({name: value for name, value in values.items() if name != "out"})

    return call
