"""Loads built modules, and prints as JSON what they bind. It is a process of its own, because a
module cannot be unloaded, and registers nothing, so that modules that exclude each other load."""

import ast
import ctypes
import importlib.machinery
import importlib.util
import inspect
import json
import re
import subprocess
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import fault
from ..paths import CMAKE

# By how pybind11 annotates each, in any of its versions.
_PYTHON_TYPES = {
    r"torch\.Tensor": "Tensor",
    r"bool": "bool",
    r"float|typing\.SupportsFloat( \| typing\.SupportsIndex)?": "float",
    r"int|typing\.SupportsInt( \| typing\.SupportsIndex)?": "int",
    r"str": "str",
    r"numbers\.Number": "Scalar",
    r"torch\.dtype": "ScalarType",
    r"torch\.device": "Device",
}


class Binding(NamedTuple):
    schema: str  # with no namespace
    owner: str  # its namespace in `torch.ops`, or the last name of its module
    target: str  # as a stub names it

    @property
    def name(self) -> str:
        return self.schema.partition("(")[0]


def step_command(module: str, *arguments: object) -> list[str]:
    return [sys.executable, str(CMAKE / "run_step.py"), f"porting.{module}", *map(str, arguments)]


def read_bindings(modules: Mapping[str, Path | str]) -> dict[str, Binding]:
    """What the modules bind, by the name of its entry, which is prefixed if several have it."""
    command = step_command("reader", json.dumps({name: str(at) for name, at in modules.items()}))
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        reason = result.stderr.strip().rpartition("\n")[2] or f"status {result.returncode}"
        raise fault(f"a module was built, but does not load: {reason}")
    printed = json.loads(result.stdout.rpartition("\n")[2])
    bindings = list(dict.fromkeys(Binding(*each) for each in printed))
    names = [each.name for each in bindings]
    return {
        f"{each.owner.strip('_')}_" * (names.count(each.name) > 1) + each.name: each
        for each in bindings
    }


def main() -> int:
    import torch

    bindings: list[Binding] = []

    def define(library: Any, schema: str, *_: object, **__: object) -> None:
        name = schema.partition("(")[0]
        target = f"torch:ops.{library.ns}.{name}{'' if '.' in name else '.default'}"
        bindings.append(Binding(_with_plain_names(schema), library.ns, target))

    methods = {"define": define, "impl": lambda *_: None}
    torch.library.Library = type("Recorder", (torch.library.Library,), methods)  # type: ignore[misc, assignment]
    for name, path in json.loads(sys.argv[1]).items():
        ctypes.CDLL(path)
        bindings += _functions(name, path)
    print(end=f"\n{json.dumps(bindings)}")
    return 0


def _with_plain_names(schema: str) -> str:
    """An inferred schema numbers its arguments and its results."""
    arguments, arrow, results = schema.rpartition("->")
    return re.sub(r" _(\d+)\b", r" arg\1", arguments) + arrow + re.sub(r" _\d+\b", "", results)


def _functions(name: str, path: str) -> Iterator[Binding]:
    """The pybind11 functions whose types a schema can spell."""
    if not (entry := re.search(rb"PyInit_(\w+)", Path(path).read_bytes())):
        return
    loader = importlib.machinery.ExtensionFileLoader(entry[1].decode(), path)
    spec = importlib.machinery.ModuleSpec(loader.name, loader, origin=path)
    module = importlib.util.module_from_spec(spec)
    loader.exec_module(module)
    for attribute, value in vars(module).items():
        documented = (value.__doc__ or "").partition("\n")[0] if inspect.isbuiltin(value) else ""
        try:
            schema = _schema(documented)
        except (SyntaxError, LookupError, AttributeError):
            continue
        if schema:
            yield Binding(schema, name.rpartition(".")[2], f"{name}:{attribute}")


def _schema(documented: str) -> str:
    function: Any = ast.parse(f"def {documented}: ...").body[0]
    given = function.args
    if given.vararg or given.kwonlyargs:  # It is overloaded, or a stub could not call it.
        return ""
    parameters = [*given.posonlyargs, *given.args]
    defaults = [""] * len(parameters) + [f"={ast.unparse(each)}" for each in given.defaults]
    arguments = ", ".join(
        f"{_type(ast.unparse(each.annotation))} {each.arg}{default}"
        for each, default in zip(parameters, defaults[len(given.defaults) :], strict=True)
    )
    result = ast.unparse(function.returns)
    if result.startswith("tuple["):
        returns = ", ".join(_type(ast.unparse(each)) for each in function.returns.slice.elts)
    else:
        returns = "" if result == "None" else _type(result)
    return f"{function.name}({arguments}) -> ({returns})"


def _type(annotation: str) -> str:
    if annotation.endswith(" | None"):
        return f"{_type(annotation.removesuffix(' | None'))}?"
    if listed := re.fullmatch(r"(?:list|collections\.abc\.Sequence)\[(.*)\]", annotation):
        return f"{_type(listed[1])}[]"
    for pattern, spelling in _PYTHON_TYPES.items():
        if re.fullmatch(pattern, annotation):
            return spelling
    raise LookupError(annotation)
