"""Passes a matched call's arguments on, and takes apart the values that hold several.

`torch.compile` traces these, so they keep to the Python that its oldest supported version follows.
"""

from collections.abc import Callable, Iterator, Sequence
from operator import itemgetter
from typing import Any

from .description import Form, Operator, Target, Values


def named(form: Form, given: dict[int, Any]) -> Values:
    """What the parser has matched to its parameters' positions, with a lone number repeated."""
    values = {}
    for position, value in given.items():
        parameter = form.parameters[position]
        is_lone = parameter.repeat and not isinstance(value, list | tuple | None)
        values[parameter.name] = [value] * parameter.repeat if is_lone else value
    return values


def form_target(form: Form, plain: Target, with_out: Target, result_type: Any = None) -> Target:
    """What a form does with its parameters. `with_out` gets `out` under its parts' own names."""
    parts, defaults = form.out, dict(form.defaults)

    def call(given: Values) -> Any:
        values = {**defaults, **given}
        out = values.pop("out", None) if parts else None
        if out is None:
            output = plain(values)
        else:
            values.update(zip(parts, out if len(parts) > 1 else [out], strict=True))
            output = with_out(values)
        return output if result_type is None else result_type(*output)

    return call if parts or defaults or result_type else plain


def entry_target(operator: Operator, entry: Callable[..., Any]) -> Target:
    """Calls what the extension's `_find_overload` gave, on a value for every argument."""
    out = operator.out
    names = [each.name for each in operator.arguments if each.name not in out]

    pick = _picker(names)

    def call(values: Values) -> Any:
        return entry(*pick(values))

    def call_with_out(values: Values) -> Any:
        places = tuple(values[name] for name in out)
        return entry(*pick(values), places if len(out) > 1 else places[0])

    return call_with_out if out else call


def _picker(keys: Sequence[Any]) -> Callable[[Any], tuple[Any, ...]]:
    """What takes these items, as a tuple however few they are."""
    if len(keys) > 1:
        return itemgetter(*keys)
    return (lambda items: (items[keys[0]],)) if keys else (lambda _: ())


def packed(values: Sequence[Any]) -> Any:
    """Values as a function returns them: none as None, one alone, and more as a tuple."""
    return values[0] if len(values) == 1 else tuple(values) or None


def unpacked(returned: Any, count: int) -> Sequence[Any]:
    return returned if count > 1 else [returned] * count


def leaves(value: Any) -> Iterator[Any]:
    """The value itself or, if it is a list, all that is in it at any depth. None is left out."""
    if isinstance(value, (list, tuple)):
        for each in value:
            yield from leaves(each)
    elif value is not None:
        yield value


def map_leaves(function: Callable[[Any], Any], value: Any) -> Any:
    if isinstance(value, (list, tuple)):
        return [map_leaves(function, each) for each in value]
    return None if value is None else function(value)
