"""The private names by which traced code asks Dynamo about a NumPy value.

Dynamo shows every one as an array, and reads a float32 as a symbol that no guard can fix. It runs
the functions here on its own state, in which they replace the caller's local variable.
"""

from functools import partial
from typing import Any

from .private import COMPILER, find

_FEATURE = "compiling a call with a NumPy scalar"
_dynamo = partial(find, COMPILER, feature=_FEATURE)

at_compile_time = find(f"{COMPILER}.comptime", "comptime", _FEATURE)


def ask_if_array(context: Any) -> None:
    """Sets `is_array`, unless `value` was made in the traced code."""
    translator = context._i_will_not_complain_if_bc_breaks_InstructionTranslator()
    variables, output = translator.symbolic_locals, translator.output
    if source := variables["value"].source:
        source = source.base if isinstance(source, _dynamo("source.NumpyTensorSource")) else source
        scopes = {"L": output.local_scope, "G": output.global_scope}
        path = source.name() if callable(source.name) else source.name
        kind = type(eval(path, scopes, _dynamo("guards._get_closure_vars")()))
        _guard(source, "TYPE_MATCH")
        variables["is_array"] = _constant(hasattr(kind, "__dlpack__"))


def fix_value(context: Any) -> None:
    """Makes a Python number of `value`, unless it is computed from the inputs."""
    variables = context._i_will_not_complain_if_bc_breaks_InstructionTranslator().symbolic_locals
    source, facts = variables["value"].source, variables["value"].as_proxy().node.meta
    known = facts["example_value"].constant
    if source and "grapharg" in facts and facts["example_value"]._version == 0:
        known = facts["grapharg"].example
        _guard(_dynamo("source.CallMethodItemSource")(source), "EQUALS_MATCH")
    if known is not None:
        with find("torch.utils._mode_utils", "no_dispatch", _FEATURE)():
            variables["value"] = _constant(known.item())


def _guard(source: Any, kind: str) -> None:
    _dynamo("guards.install_guard")(source.make_guard(_dynamo(f"guards.GuardBuilder.{kind}")))


def _constant(value: Any) -> Any:
    return _dynamo("variables.ConstantVariable").create(value)
