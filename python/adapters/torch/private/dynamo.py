"""The private names by which traced code asks Dynamo about a NumPy value.

Dynamo shows every one as an array, whose number is a symbol that no guard can fix. It runs
the functions here on its own state, in which they replace the caller's local variable.
"""

import sys
from functools import partial
from typing import Any

from . import COMPILER, find

_FEATURE = "compiling a call with a NumPy scalar"
_dynamo = partial(find, COMPILER, feature=_FEATURE)

at_compile_time = find(f"{COMPILER}.comptime", "comptime", _FEATURE)


def ask_if_array(context: Any) -> None:
    """Sets `is_array`, unless `value` was made in the traced code."""
    translator = context._i_will_not_complain_if_bc_breaks_InstructionTranslator()
    source, value = _origin(translator)
    if source:
        guard = source.make_guard(_dynamo("guards.GuardBuilder.TYPE_MATCH"))
        _dynamo("guards.install_guard")(guard)
        is_array = isinstance(value, sys.modules["numpy"].ndarray)
        translator.symbolic_locals["is_array"] = _constant(is_array)


def read_value(context: Any) -> None:
    """Makes a Python number of `value`, unless it is computed from the inputs."""
    translator = context._i_will_not_complain_if_bc_breaks_InstructionTranslator()
    variables = translator.symbolic_locals
    source, value = _origin(translator)
    fake = variables["value"].as_proxy().node.meta["example_value"]
    if source and fake._version == 0:
        method = _dynamo("source.AttrSource")(source, "item")
        item = _dynamo("source.CallFunctionNoArgsSource")(method)
        # In 2.9 a second use finds the first one's variable only by the number's identity.
        number = (
            vars(translator.output).setdefault("numpy_items", {}).setdefault(item, value.item())
        )
        builder = _dynamo("variables.builder.VariableBuilder")(translator, item)
        variables["value"] = builder(number).realize()
    elif fake.constant is not None:
        with find("torch.utils._mode_utils", "no_dispatch", _FEATURE)():
            variables["value"] = _constant(fake.constant.item())


def _origin(translator: Any) -> tuple[Any, Any]:
    """Where `value` comes from, and the object that is there. None if the traced code made it."""
    source = translator.symbolic_locals["value"].source
    if not source:
        return None, None
    source = source.base if isinstance(source, _dynamo("source.NumpyTensorSource")) else source
    scopes = {"L": translator.output.local_scope, "G": translator.output.global_scope}
    path = source.name() if callable(source.name) else source.name
    return source, eval(path, scopes, _dynamo("guards._get_closure_vars")())


def _constant(value: Any) -> Any:
    return _dynamo("variables.ConstantVariable").create(value)
