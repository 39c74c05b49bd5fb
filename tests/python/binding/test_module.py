"""What the extension shows of itself: names, docstrings, signatures and stubs."""

import ast
import importlib
import inspect
import pickle
import re
import sys

import pytest

from codegen.lowering.python.runtime_names import DTYPE_ALIASES, MODULE_NAMES, TENSOR_NAMES

CALLER = """
    from typing import Any, assert_type
    import numpy as np
    import callforms as ops
    from callforms import maths

    class Foreign:
        def __dlpack__(self, *, stream: None = None) -> object: ...

    x = ops.ramp(2)
    assert_type(ops.tripled(Foreign(), out=x), Foreign)
    assert_type(ops.tripled(np.ones(2, np.float32)), np.ndarray[Any, Any])
    assert_type(ops.signs(x).negated, ops.Tensor)
    assert_type(x.to("cuda", ops.float16, copy=True).to(float).to(x), ops.Tensor)
    assert_type(ops.echo_sizes(2, 3, scale=1) + ops.echo_sizes(x.shape), list[int])
    assert_type(ops.between(from_=1), tuple[int, int, int])
    assert_type(maths.halve(ops._hidden()), float)
    ops.echo_int(1.5)  # type: ignore[arg-type]
    ops.between(1, 2, 3)  # type: ignore
"""


@pytest.fixture(scope="module")
def stub(project):
    return ast.parse((project.root / "callforms/_C.pyi").read_text("utf-8"))


def defined_in(body):
    names = {each.name for each in body if isinstance(each, ast.FunctionDef | ast.ClassDef)}
    return names | {each.target.id for each in body if isinstance(each, ast.AnnAssign)}


def test_variants_decide_where_a_name_is(ops):
    assert hasattr(ops, "pick")
    assert hasattr(ops.Tensor, "pick")
    assert not hasattr(ops, "__add__")
    assert not hasattr(ops.Tensor, "ramp")


def test_an_operator_with_a_private_name_is_exported(ops):
    assert ops._hidden() == 7
    assert not hasattr(ops, "_set_torch_route")


def test_a_python_module_is_a_submodule(ops):
    assert importlib.import_module("callforms.maths").halve(3) == ops.maths.halve(3) == 1.5
    assert not hasattr(ops, "halve")


def test_functions_pickle_by_name(ops):
    for function in (ops.ramp, ops.maths.halve):
        assert pickle.loads(pickle.dumps(function)) is function


def test_one_overload_has_a_signature(ops):
    assert str(inspect.signature(ops.between)) == "(from_, new=10, *, step=1)"
    assert str(inspect.signature(ops.echo_str)) == "(value=', ')"
    assert str(inspect.signature(ops.echo_pair)) == "(pair=[3, 3], negate=False)"
    assert str(inspect.signature(ops.tripled)) == "(x, *, out=None)"
    assert str(inspect.signature(ops.ramp(1).pick)) == "(take_self, other)"


def test_a_docstring_holds_the_signature_the_text_and_the_contract(ops):
    lines = [line.strip() for line in ops.tripled.__doc__.splitlines() if line]
    assert lines[0].startswith("tripled(Tensor x, *, ")
    assert lines[1:] == [
        "Multiply by three.",
        "x: float32[n] contiguous",
        "result: float32[n]",
        "requires n < 100",
    ]


def test_the_schemas_text_stays_text(ops, stub):
    text = 'Quotes " and """, \\n, */ and {{ braces }} stay text: é 😀 \\'
    definition = next(each for each in stub.body if getattr(each, "name", "") == "echo_str")
    assert text in ops.echo_str.__doc__
    assert text in ast.get_docstring(definition)


def test_the_stub_has_the_public_names_that_the_extension_has(ops, stub):
    tensor = next(each for each in stub.body if getattr(each, "name", "") == "Tensor")
    for owner, body in ((ops._C, stub.body), (ops.Tensor, tensor.body)):
        real = {name for name in vars(owner) if name[0] != "_"} - {"lambda", "maths", "fft", "nn"}
        assert {name for name in defined_in(body) if name[0] != "_"} == real


def test_the_generator_knows_every_name_of_the_runtime(ops, project):
    declared = {path.stem for path in (project.root / "generated/python").glob("*.cpp")}
    others = {"lambda_", "maths", "fft", "nn", *DTYPE_ALIASES}
    methods = TENSOR_NAMES | {"__eq__"}  # which gives way to an operator, as the aliases do
    for owner, known in ((ops._C, MODULE_NAMES | others), (ops.Tensor, methods)):
        names = {name for name in vars(owner) if not re.fullmatch(r"_\w+_result\d*", name)}
        assert names - declared <= known


def test_the_stubs_type_check_good_calls_and_refuse_bad_ones(project):
    project.write({"caller.py": CALLER})
    checked = project.run(sys.executable, "-m", "mypy", "--strict", "caller.py")
    assert checked.stdout.startswith("Success")
