"""Whatever names a library happens to use, their stubs compile and lead to an operator."""

import inspect
import operator
import random
import re

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from codegen.porting.headers import stub_headers, stubs_for
from codegen.schema.model.signature import plain_spelling
from tests.scratch import REPOSITORY, Scratch

ATEN = torch.ops.aten
SAMPLES = {
    "Tensor": list(map(torch.tensor, ([[0.5, -2], [3, 1]], [[1, 0], [2, 5]], [True], 1, 0.25))),
    "Scalar": [1, 2, 0.5, True],
    "Tensor[]": [[], [torch.ones(2), torch.ones(2).long()], [torch.eye(2)]],
    "int": [0, 1, -1],
    "int[]": [[], [1], [0, 1]],
    "float": [0.5, 2.0],
    "float[]": [[0.5]],
    "bool[]": [[True, False, True]],
    "bool": [False, True],
    "str": ["floor", "trunc"],
    "ScalarType": [torch.float64, torch.int32],
    "Device": [torch.device("meta")],
    "Generator": [None],
    "Layout": [torch.strided],
    "MemoryFormat": [torch.contiguous_format, torch.preserve_format],
}
# Python spells these out.
DEFAULTS = {"pin_memory": False, "layout": torch.strided}


class EveryWord:
    def __contains__(self, word):
        return True


class ReachedError(Exception):
    pass


class StopsAtOperator(TorchDispatchMode):
    def __torch_dispatch__(self, function, types, arguments=(), keywords=None):
        named = {name: value for name, value in keywords.items() if value != DEFAULTS.get(name)}
        # Given nothing but the tensor, `clamp` has two overloads that are one.
        raise ReachedError(function if arguments[1:] else function.overloadpacket, arguments, named)


def is_compiled(function):
    return inspect.ismethoddescriptor(function) or inspect.isbuiltin(function)


@torch.inference_mode()  # Otherwise a composite operator is seen only through its parts.
def outcome(function, arguments, values):
    """The operator that the call reaches with its arguments, or else what it gives or raises."""
    given = {each.name: value for each, value in zip(arguments, values, strict=True)}
    keywords = {each.name: given.pop(each.name) for each in arguments if each.keyword_only}
    if is_compiled(function):
        keywords = {name: value for name, value in keywords.items() if value is not None}
    try:
        with StopsAtOperator():
            result = function(*given.values(), **keywords)
    except ReachedError as reached:
        result = reached
    except (RuntimeError, TypeError, ValueError, IndexError) as error:
        result = type(error)
    return repr(result)


@pytest.mark.filterwarnings("ignore")
def test_a_function_that_is_called_in_place_of_an_operator_does_the_same():
    stubs = {each.overload: each for each in stubs_for(EveryWord()) if each.route != "Named"}
    assert len(stubs) > 600
    chooser, different = random.Random(0), []
    for name, stub in stubs.items():
        home = torch.Tensor if stub.route == "Method" else torch
        functions = getattr(home, stub.signature.name, None), operator.attrgetter(name)(ATEN)
        arguments = stub.signature.arguments
        types = [plain_spelling(each.type) for each in arguments]
        choices = [SAMPLES[each.rstrip("?")] + [None] * each.endswith("?") for each in types]
        if stub.is_factory and stub.signature.argument("self") is None:
            choices[types.index("Device?")].remove(None)
        for _ in range(6 * is_compiled(functions[0])):
            values = list(map(chooser.choice, choices))
            found = [outcome(each, arguments, values) for each in functions]
            if found[0] != found[1]:
                different.append((name, values, *found))
    assert not different, {name for name, *_ in different}


@pytest.mark.slow
@pytest.mark.parametrize("flags", [[], ["-DOPWRIGHT_PORTED"]], ids=["project", "ported"])
def test_every_stub_compiles_and_has_an_operator(tmp_path, flags):
    headers = stub_headers(EveryWord())
    names = set(re.findall(r'"torch:(ops\.aten\.[\w.]+)"', headers["opwright_stubs.h"]))
    assert len(names) > 2000
    for name in names:
        operator.attrgetter(name)(torch)

    (tmp_path / "opwright").symlink_to(REPOSITORY / "csrc")
    project = Scratch(tmp_path).write(
        {**headers, "all.cpp": '#include "opwright/toolkit/aten/aten.h"'}
    )
    command = ["c++", "-std=c++20", "-fsyntax-only", "-Wall", "-Werror", "-I.", *flags, "all.cpp"]
    project.run(*command, LD_PRELOAD="")
