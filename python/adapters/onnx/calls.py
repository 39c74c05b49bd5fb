"""Makes sense of a call that the extension has reported to `opwright.onnx`."""

from importlib import import_module
from typing import Any

from ..common.calls import map_leaves, named
from ..common.description import Operator, Values
from ..operators import FUNCTIONS, OPERATORS
from .nodes import has_node

_extension: Any = import_module("..._C", __package__)
_FORMS = {each.name: each.forms for each in FUNCTIONS}


def resolve(name: str, position: int, given: dict[int, Any]) -> tuple[Operator | None, Values]:
    """The overload and all its arguments, unless it has no node.

    `given` goes by the position of each parameter. Every array becomes one of the package's
    tensors, and the rest is as `node_for` takes it.
    """
    form = _FORMS[name][position]
    values = {**form.defaults, **named(form, given)}
    out = values.pop("out", None) if form.out else None
    if out is not None:
        values.update(zip(form.out, out if len(form.out) > 1 else [out], strict=True))
    overload = form.overload if out is None else form.out_overload
    if not has_node(overload):
        return None, {}
    operator = OPERATORS[overload]
    return operator, {
        each.name: _plain(each.type.rstrip("?[]"), values.get(each.name, each.default))
        for each in operator.arguments
    }


def _plain(kind: str, given: Any) -> Any:
    def convert(value: Any) -> Any:
        if kind == "Tensor":
            return value if isinstance(value, _extension.Tensor) else _extension.from_dlpack(value)
        if kind == "ScalarType":
            return _extension._dtype_name(value)
        if kind == "Device":
            return str(_extension.device(value))
        if kind in ("Layout", "MemoryFormat"):
            return str(value).rpartition(".")[2]
        if kind == "int":
            return int(value)
        return value.item() if hasattr(value, "item") else value

    return map_leaves(convert, given)
