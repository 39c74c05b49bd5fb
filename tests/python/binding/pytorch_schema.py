"""Calls the entries of PyTorch's schema file in a build that has none of their kernels.

Run as a program, it builds the whole file and calls every entry.
"""

import re
import sys
import tempfile
from pathlib import Path

import numpy as np
import torchgen
import yaml
from torchgen.model import FunctionSchema, ListType, OptionalType

from tests.scratch import Scratch

PATH = Path(torchgen.__file__).parent / "packaged/ATen/native/native_functions.yaml"
UNBINDABLE = re.compile(r"\b(Storage|Stream|QScheme)\b")
VALUES = {
    "Tensor": lambda: np.zeros(2, np.float32),
    "int": lambda: 2,
    "SymInt": lambda: 2,
    "DeviceIndex": lambda: 0,
    "float": lambda: 0.5,
    "bool": lambda: True,
    "Scalar": lambda: 1j,
    "str": lambda: "text",
    "ScalarType": lambda: np.float32,
    "Device": lambda: "cpu",
    "Generator": lambda: None,
}


def read_entries():
    return yaml.load(PATH.read_bytes(), Loader=yaml.CSafeLoader)


def name_of(entry):
    return re.match(r"\w+", entry["func"])[0]


def value_for(type_, package):
    if isinstance(type_, OptionalType):
        return value_for(type_.elem, package)
    if isinstance(type_, ListType):
        return [value_for(type_.elem, package) for _ in range(type_.size or 2)]
    constants = {"Layout": package.strided, "MemoryFormat": package.contiguous_format}
    return constants.get(str(type_)) or VALUES[str(type_)]()


def calls_of(entry, package):
    """Each variant of an entry, called by position and then by keyword, as torchgen reads it."""
    schema = FunctionSchema.parse(entry["func"])
    arguments, name = schema.arguments, name_of(entry)
    named = {each.name: value_for(each.type, package) for each in arguments.flat_kwarg_only}
    if outputs := tuple(value_for(each.type, package) for each in arguments.out):
        named["out"] = outputs if len(outputs) > 1 else outputs[0]
    for variant in entry.get("variants", "function").split(","):
        given = {each.name: value_for(each.type, package) for each in arguments.flat_positional}
        if variant.strip() == "method":
            owner = package.from_dlpack(given.pop("self"))
        else:
            owner = (
                getattr(package, entry["python_module"]) if "python_module" in entry else package
            )
        function = getattr(owner, name)
        # The runtime's own names, such as `Tensor.size`, are kept.
        if f"\n{name}(" in f"\n{getattr(function, '__doc__', '')}":
            yield function, [(tuple(given.values()), named), ((), given | named)]


def reached(function, arguments, keywords):
    try:
        function(*arguments, **keywords)
    except NotImplementedError as error:
        return re.match(r"[\w.]+", str(error))[0]
    return None


def misrouted(entries, package):
    """The entries that no valid call reaches, each with the overloads that ran instead."""
    faults = {}
    for entry in entries:
        if UNBINDABLE.search(entry["func"]):
            continue
        full_name = entry["func"].partition("(")[0]
        for function, calls in calls_of(entry, package):
            names = [reached(function, *call) for call in calls]
            if full_name not in names:
                faults[full_name] = names
    return faults


def main(folder):
    project = Scratch(Path(folder) / "aten").write(
        {"native_functions.yaml": PATH.read_text("utf-8")}
    )
    project.complete(missing_kernels="raise")
    project.edit("CMakeLists.txt", "find_package", "add_compile_options(-O0)\nfind_package")
    entries = read_entries()
    faults = misrouted(entries, project.build().load())
    print(f"{len(entries)} entries, {len(faults)} not reached", *faults.items(), sep="\n")
    return bool(faults)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        sys.exit(main(sys.argv[1] if sys.argv[1:] else temporary))
