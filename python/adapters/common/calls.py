"""Binds a call's arguments where the extension's parser cannot see it, and lays them out for it.

`torch.compile` traces these, so they keep to the Python that its oldest supported version follows.
"""

from collections.abc import Callable, Iterator, Sequence
from operator import itemgetter
from typing import Any

from .description import Form, Operator, Target, Values

# Whether a value fits a type that has no `?` or `[]`.
Fits = Callable[[Any, str], bool]


def choose(
    name: str, forms: Sequence[Form], args: tuple[Any, ...], kwargs: Values, fits: Fits
) -> tuple[int, Values]:
    """The position of the first form that takes the call, and the values given, by parameter."""
    for position, form in enumerate(forms):
        values = _bind(form, args, kwargs, fits)
        if values is not None:
            return position, values
    raise TypeError(f"{name}(): no overload takes these arguments")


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


def _bind(form: Form, args: tuple[Any, ...], kwargs: Values, fits: Fits) -> Values | None:
    last = form.positional - 1
    if form.varargs and len(args) > last and _matches(args[last], "int", fits):
        # A lone int is left to an `int[2]`, which repeats it.
        is_repeated = form.parameters[last].repeat and len(args) == form.positional
        args = args if is_repeated else (*args[:last], args[last:])
    if len(args) > form.positional:
        return None
    given = {form.parameters[index].name: value for index, value in enumerate(args)}
    for keyword, value in kwargs.items():
        name = form.spellings[keyword][0] if keyword in form.spellings else keyword
        if name in given:
            return None
        given[name] = value

    values = {}
    for name, type_, required, repeat, _ in form.parameters:
        if name in given:
            value = given[name]
            if repeat and value is not None and not isinstance(value, (list, tuple)):
                value = [value] * repeat
            if not _matches(value, type_, fits):
                return None
            values[name] = value
        elif required:
            return None
    return values if len(values) == len(given) else None


def _matches(value: Any, type_: str, fits: Fits) -> bool:
    if type_[-1] == "?":
        return value is None or _matches(value, type_[:-1], fits)
    if type_[-1] == "]":
        is_list = isinstance(value, (list, tuple))
        return is_list and all(_matches(each, type_[:-2], fits) for each in value)
    return value is not None and fits(value, type_)
