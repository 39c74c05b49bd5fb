"""The order of overloads, the folding of `out`, and the warnings about what is not bound."""

from itertools import permutations

import pytest

from codegen.lowering.python import METHOD, PACKAGE, check_functions, lower_functions
from codegen.schema import Diagnostics, load, loads
from tests.python.binding.pytorch_schema import PATH


def lower(*entries):
    diagnostics = Diagnostics()
    schema = loads("".join(f"- func: {each}\n" for each in entries), diagnostics)
    functions = lower_functions(schema.operators, diagnostics)
    checked = Diagnostics()
    check_functions(schema.operators, checked)
    assert checked.items == diagnostics.items
    assert not diagnostics.failed, diagnostics.render()
    return functions, [each.message for each in diagnostics.items]


def order(*argument_lists):
    """The argument lists of one function's overloads, in the order that they are tried."""
    entries = [f"f.o{i}({each}) -> ()" for i, each in enumerate(argument_lists)]
    (function,), _ = lower(*entries)
    return [argument_lists[int(each.signature.overload[1:])] for each in function.overloads]


def test_types_are_tried_from_the_narrowest_whatever_the_file_order():
    for types in permutations(["Tensor x", "bool x", "int x", "float x", "Scalar x"]):
        tried = order(*types)
        assert [each for each in tried if each != "bool x"] == [
            "Tensor x",
            "int x",
            "float x",
            "Scalar x",
        ]
        assert tried.index("bool x") < tried.index("Scalar x")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Tensor x", "Tensor x, int[]? dim=None"),
        ("Tensor x", "Tensor? x"),
        ("int a, float b", "float a, int b"),
        ("int dim, bool keep=False", "int[1] dims, bool keep=False"),
        ("int rows, int columns", "int[] size"),
        ("int[] values", "float[] numbers"),
        ("*, int a", "*, Scalar a, int b=0"),
    ],
)
def test_the_narrower_of_two_goes_first(first, second):
    assert order(first, second) == order(second, first) == [first, second]


@pytest.mark.parametrize("pair", [("str a", "Device b"), ("int a", "int b")])
def test_a_tie_goes_by_file_order(pair):
    assert order(*pair) == list(pair)
    assert order(*reversed(pair)) == list(reversed(pair))


def test_an_overload_that_no_call_reaches_is_a_warning():
    _, warnings = lower("f.a(int x) -> ()", "f.b(SymInt x) -> int")
    assert warnings == ["no Python call can reach overload 'f.b'"]


@pytest.mark.parametrize(
    "entries",
    [
        ("f.a(int x) -> ()", "f.b(int y) -> ()"),
        ("f.a(Scalar x) -> ()", "f.b(int x) -> ()"),
        ("f.a(Tensor self) -> ()", "f.b(Tensor self) -> ()\n  variants: function, method"),
    ],
)
def test_an_overload_that_some_call_reaches_is_not(entries):
    assert lower(*entries)[1] == []


def test_an_out_overload_with_the_same_inputs_becomes_an_optional_keyword():
    (function,), _ = lower(
        "f.grad(Tensor x, int n=1, *, Tensor(a!) grad) -> Tensor(a!)",
        "f(Tensor x, int n=1) -> Tensor",
    )
    (overload,) = function.overloads
    assert overload.out_twin.full_name == "f.grad"
    assert [(each.name, each.required) for each in overload.parameters[2:]] == [("out", False)]


def test_an_out_overload_with_other_inputs_stands_alone():
    (function,), _ = lower(
        "f(Tensor x, int n=1) -> Tensor",
        "f.out(Tensor x, int n=2, *, Tensor(a!) out) -> Tensor(a!)",
    )
    assert [each.parameters[-1].required for each in function.overloads] == [False, True]


def test_an_operator_with_a_subscript_can_have_an_out_variant():
    (function,), _ = lower(
        "f(Tensor x, Any i) -> Tensor\n  accepts: {i: subscript}\n  autogen: f.out"
    )
    assert [each.out_twin.full_name for each in function.overloads] == ["f.out"]


def test_a_buffer_that_is_no_result_keeps_its_name():
    (function,), _ = lower("f(Tensor x, *, Tensor(a!) cache) -> Tensor")
    assert function.overloads[0].parameters[-1].name == "cache"


def test_a_name_of_the_runtime_is_kept_with_a_warning():
    (function,), (warning,) = lower("item(Tensor self) -> Scalar\n  variants: function, method")
    assert function.places == (PACKAGE,)
    assert "'item'" in warning
    (function,), (warning,) = lower("from_dlpack(Tensor self) -> ()\n  variants: function, method")
    assert function.places == (METHOD,)
    assert "'from_dlpack'" in warning


def test_all_of_pytorchs_file_binds_but_for_three_types():
    diagnostics = Diagnostics()
    lower_functions(load([PATH], diagnostics).operators, diagnostics)
    unbound = [each.message for each in diagnostics.items if "is not bound" in each.message]
    assert [message.split("'")[1] for message in unbound] == [
        "qscheme",
        "set_.source_Storage",
        "set_.source_Storage_storage_offset",
        "record_stream",
    ]
    assert not [each.message for each in diagnostics.items if "reach" in each.message]
