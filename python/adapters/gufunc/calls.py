"""Makes a call as a gufunc would: on views of its arguments, with its results' axes moved back."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from operator import attrgetter
from typing import Any

from ..common.calls import packed, unpacked
from ..common.description import Form, Function, Operator, Target, Values
from ..operators import FUNCTIONS, OPERATORS
from . import arrays
from .axes import KEYWORDS, inverse, listed_axes, to_contract
from .caller import Caller
from .operands import TensorArgument, as_arrays, broadcast, operands_of, with_operands

# Takes a call's values, of which the last have these keywords, to its form's position or None.
Match = Callable[[list[Any], Sequence[str]], int | None]

_FUNCTIONS = {each.name: each for each in FUNCTIONS}


def retry(name: str, path: str, args: Sequence[Any], kwargs: Values) -> Any:
    """For a call that the extension has refused. NotImplemented lets that refusal stand."""
    match = partial(_match_in, name, path.rpartition(".")[0])
    return _adapted(_FUNCTIONS[name], attrgetter(path)(arrays.extension), match, args, kwargs)


def wrapped(function: Function, plain: Callable[..., Any], match: Match) -> Callable[..., Any]:
    """For code that stands in for the extension's function, and takes only what its parser does."""
    if not any(OPERATORS[each.overload].gufunc for each in function.forms if each.overload):
        return plain

    def call(*args: Any, **kwargs: Any) -> Any:
        result = _adapted(function, plain, match, args, kwargs)
        return plain(*args, **kwargs) if result is NotImplemented else result

    return call


def broadcasting(operator: Operator, target: Target) -> Target:
    """For a route that would keep a record of the refused call, as a tracer's graph does."""
    if not operator.gufunc:
        return target

    def call(given: Values) -> Any:
        operands = operands_of(operator, given)
        if not all(arrays.is_array(each.array) for each in operands):
            return target(given)
        return target(with_operands(given, broadcast(operator, operands)))

    return call


def _adapted(
    function: Function, plain: Callable[..., Any], match: Match, args: Sequence[Any], kwargs: Values
) -> Any:
    options = {name: kwargs[name] for name in KEYWORDS if name in kwargs}
    kwargs = {name: value for name, value in kwargs.items() if name not in KEYWORDS}
    position = _position(match, args, kwargs)
    form = None if position is None else function.forms[position]
    operator = OPERATORS.get(form.overload) if form and len(args) <= form.positional else None
    if form is None or operator is None or not operator.gufunc:
        return NotImplemented
    positional, keywords = _names(form, args, kwargs)
    given = _by_name(positional, keywords, args, kwargs)
    caller, originals = Caller(plain, positional, keywords), operands_of(operator, given)
    axes = listed_axes(operator, options)
    operands = as_arrays(operator, originals)
    if operands is None and options:
        found = ", ".join([f"{x.argument.name} is {type(x.array).__name__}" for x in originals])
        raise TypeError(f"{operator.name}(): each tensor must be an array or numbers, but {found}")
    if operands is None:
        return NotImplemented
    moved = [_moved(operator, each, axes) for each in operands]
    orders = _result_orders(operator, moved, axes)
    if any(arrays.is_lazy(each.array) for each in operands):
        from .lazy import lazy_results

        results = lazy_results(operator, caller, given, moved)
        result_type = getattr(arrays.extension, form.result_type) if form.result_type else None
        returned = result_type(*results) if result_type else packed(results)
    else:
        fitted = broadcast(operator, moved)
        if not options and all(x.array is originals[at].array for at, x in enumerate(fitted)):
            return NotImplemented
        values = with_operands(given, fitted)
        if orders and form.out:
            values.pop("out", None)
        returned = caller.call(values)
    return _restored(operator, returned, given, orders, form)


def _position(match: Match, args: Sequence[Any], kwargs: Values) -> int | None:
    """The parser takes `...` for any value, so that stands for the arrays and then for more."""
    values = [... if arrays.is_array(each) else each for each in [*args, *kwargs.values()]]
    for count in range(len(values) + 1):
        position = match([*[...] * count, *values[count:]], tuple(kwargs))
        if position is not None:
            return position
    return None


def _match_in(name: str, submodule: str, values: list[Any], keywords: Sequence[str]) -> Any:
    count = len(values) - len(keywords)
    kwargs = dict(zip(keywords, values[count:], strict=True))
    with suppress(TypeError):
        return arrays.extension._match_overload(name, submodule, *values[:count], **kwargs)[0]


def _names(form: Form, args: Sequence[Any], kwargs: Values) -> tuple[list[str], dict[str, str]]:
    """The parameter that each positional argument is for, and that of each keyword."""
    positional = [each.name for each in form.parameters[: len(args)]]
    return positional, {k: form.spellings.get(k, k) for k in kwargs}


def _by_name(
    positional: Sequence[str], keywords: dict[str, str], args: Sequence[Any], kwargs: Values
) -> Values:
    given = {name: args[at] for at, name in enumerate(positional)}
    given.update({name: kwargs[keyword] for keyword, name in keywords.items()})
    return given


def _moved(operator: Operator, operand: TensorArgument, axes: Values) -> TensorArgument:
    argument, array = operand.argument, operand.array
    if argument.name not in axes:
        return operand
    order = to_contract(operator, argument, array.ndim, axes[argument.name])
    return TensorArgument(argument, operand.item, arrays.permuted(array, order), order)


def _result_orders(
    operator: Operator, operands: Sequence[TensorArgument], axes: Values
) -> dict[str, list[int]]:
    """The permutation that each result needs, if any. It is known before anything is written."""
    orders = {}
    for result in [each for each in operator.results if each.name in axes]:
        entry = axes[result.name]
        ndim = len(entry) if isinstance(entry, tuple) else 1
        if result.leading:
            ndim = max([0, *[len(x.batch_shape or ()) for x in operands]]) + sum(result.leading)
        order = inverse(to_contract(operator, result, ndim, entry))
        if order != list(range(ndim)):
            orders[result.name] = order
    return orders


def _restored(
    operator: Operator, returned: Any, given: Values, orders: dict[str, list[int]], form: Form
) -> Any:
    """What the caller gets: the arrays that were given to be written, and the moved results."""
    outs = (
        unpacked(given.get("out"), len(form.out))
        if form.out and given.get("out") is not None
        else ()
    )
    if orders and arrays.overlap(outs):
        raise ValueError(f"{operator.name}(): out has elements that share memory")
    parts = []
    for at, value in enumerate(unpacked(returned, len(operator.returns))):
        output = operator.outputs[operator.returns[at]]
        part = given.get(output.writes) if output.writes else value
        if output.name in orders and part is not None:
            part = arrays.permuted(part, orders[output.name])
        parts.append(_stored(operator, part, outs[at]) if orders and outs else part)
    is_named = len(parts) > 1 and type(returned) is not tuple
    return type(returned)(*parts) if is_named else packed(parts)


def _stored(operator: Operator, result: Any, out: Any) -> Any:
    """A kernel fills only a dense `out`, so a result whose axes are moved is copied there."""
    if result is None or out is None:
        return result
    found, wanted = [(tuple(each.shape), arrays.dtype_name(each)) for each in (out, result)]
    if found != wanted:
        error = ValueError if found[0] != wanted[0] else TypeError
        raise error(f"{operator.name}(): out has shape and dtype {found}, expected {wanted}")
    out[...] = result
    return out
