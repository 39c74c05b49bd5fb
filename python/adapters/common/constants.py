"""Keeps the running program from changing a module's names that were compiled into the kernels."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from types import ModuleType
from typing import Any, NoReturn

_PACKAGE = __name__.rpartition("._adapters.")[0]
_ADVICE = "change its source and run `opwright build`, or pass it as an argument"


def protect(module_name: str, names: Mapping[str, str]) -> None:
    """`names` has the expression that each was assigned, or "" for a function or an import."""
    module = sys.modules[module_name]
    values = vars(module)
    for name in filter(values.__contains__, names):
        with suppress(NameError):  # The module has deleted something that the expression used.
            if names[name] and _content(values[name]) != _content(eval(names[name], values)):
                raise ImportError(
                    f"{module_name}.{name} is not what was compiled into {_PACKAGE}: {_ADVICE}"
                )
        values[name] = _frozen(values[name], values)

    def set_attribute(self: ModuleType, name: str, value: Any) -> None:
        if name in names and value is not values.get(name):
            raise AttributeError(f"{module_name}.{name} is compiled into {_PACKAGE}: {_ADVICE}")
        base.__setattr__(self, name, value)

    base = type(module)
    module.__class__ = type("module", (base,), {"__setattr__": set_attribute})


def _content(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [*map(_content, value)]
    return (value.dtype, value.shape, value.tobytes()) if _is_array(value) else repr(value)


def _frozen(value: Any, neighbours: Mapping[str, Any]) -> Any:
    """An array stays the same object, and the module's other views of it become read-only too."""
    if isinstance(value, list | tuple):
        items = [_frozen(each, neighbours) for each in value]
        return _FrozenList(items) if isinstance(value, list) else tuple(items)
    if _is_array(value):
        for each in (value, *_views_of(value, neighbours)):
            each.flags.writeable = False
    return value


def _views_of(array: Any, neighbours: Mapping[str, Any]) -> Iterator[Any]:
    shares = partial(sys.modules["numpy"].may_share_memory, array)
    return filter(shares, filter(_is_array, neighbours.values()))


def _is_array(value: Any) -> bool:
    return isinstance(value, getattr(sys.modules.get("numpy"), "ndarray", ()))


class _FrozenList(list[Any]):
    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError(f"this list is compiled into {_PACKAGE}: {_ADVICE}")

    __setitem__ = __delitem__ = __iadd__ = __imul__ = _refuse
    append = clear = extend = insert = pop = remove = reverse = sort = _refuse

    def __reduce__(self) -> Any:
        return list, ([*self],)
