"""An `onnx` key that calls ONNX's operators."""

import pytest

from codegen.schema.model.expression import Call, Constant, Name, Role
from tests.schema.reading import assert_faults, read

ENTRY = "- func: f(Tensor x, int n, str mode) -> Tensor\n  onnx: {}\n"


def test_inputs_nest_and_attributes_are_named():
    [operator] = read(ENTRY.format("Pad(Cast(x, to=half), n, mode=mode)"))
    x, n, mode = (Name(each, Role.ARGUMENT) for each in ("x", "n", "mode"))
    cast = Call("Cast", "", (("", x), ("to", Constant("float16"))))
    assert operator.onnx_call == Call("Pad", "", (("", cast), ("", n), ("mode", mode)))


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("«Pad(x, mode=mode)»", "would lose the value of 'n'"),
        ("«max(n, 1)»", "must name or call one of ONNX's operators"),
        ("Pad(x, n, mode=«mod»)", "did you mean 'mode'?"),
        ("Pad(x, n, «mode»)", "an input cannot be 'str'"),
        ("Pad(x, mode=mode, n«)»", "positional argument follows keyword argument"),
        ("Pad(x, mode=mode, «mode»=n)", "given twice"),
        ("Pad(n, mode=mode, value=«x»)", "cannot be 'Tensor'"),
        ("Pad(«[x, x]», n, mode=mode)", "a list here holds numbers"),
        ("Pad(«x» + 1, n, mode=mode)", "cannot be applied to 'Tensor'"),
        ("«pad»(x, n, mode=mode)", "unknown function 'pad'"),
    ],
)
def test_a_fault_is_located(call, words):
    assert_faults(ENTRY.format(call), words)


def test_a_standard_node_cannot_write():
    assert_faults("- func: f_(Tensor(a!) x) -> ()\n  onnx: «Neg(x)»\n", "cannot write to 'x'")
