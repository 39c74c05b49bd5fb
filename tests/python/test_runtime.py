"""The controls that every package has, and what importing one leaves alone."""

import gc
import weakref

import numpy as np
import pytest

import opwright as ow
from tests.python.samples import output_of
from tests.scratch import run_python


def test_the_thread_count_can_be_set_and_read():
    before = ow.get_num_threads()
    try:
        ow.set_num_threads(np.int64(3))
        assert ow.get_num_threads() == 3
    finally:
        ow.set_num_threads(before)


@pytest.mark.parametrize(("count", "error"), [(0, ValueError), (True, TypeError), (1.5, TypeError)])
def test_a_bad_thread_count_is_refused(count, error):
    with pytest.raises(error):
        ow.set_num_threads(count)


def test_cached_memory_can_be_released():
    ow.zeros(1 << 22)
    assert ow.memory_cached() >= 4 << 22
    ow.empty_cache()
    assert ow.memory_cached() == 0


def test_no_framework_is_imported_until_the_user_does():
    code = """
        import copy, pickle, sys
        import opwright as ow
        x = pickle.loads(pickle.dumps(ow.ones(2).to("half")))
        repr(copy.deepcopy(x)), x.tolist(), memoryview(x), ow.from_dlpack(x.__dlpack__())
        try:
            ow.to(object(), object())
        except TypeError:
            print({"numpy", "torch", "jax", "ml_dtypes"} & set(sys.modules))
    """
    assert output_of(code) == "set()"


def test_classes_that_were_only_looked_at_are_not_kept_for_ever():
    references = []
    for number in range(600):
        kind = type("Index", (), {"__index__": lambda self, number=number: number})
        assert ow.empty(kind()).shape == (number,)
        references.append(weakref.ref(kind))
    gc.collect()
    assert sum(reference() is not None for reference in references) <= 128


@pytest.mark.parametrize("before", ["", "import opwright._C"])
def test_a_sub_interpreter_is_refused_and_the_main_one_carries_on(before):
    pytest.importorskip("_testcapi")
    inside = "try:\n import opwright._C\nexcept ImportError as error:\n print(error, flush=True)"
    code = f"""
        import _testcapi
        {before}
        _testcapi.run_in_subinterp({inside!r})
        import opwright
        print(opwright.ones(2).tolist())
    """
    refusal, result = run_python(code, timeout=60).stdout.splitlines()
    assert "only in the main interpreter" in refusal
    assert result == "[1.0, 1.0]"


def test_the_extension_is_the_same_module_when_imported_again():
    code = """
        import sys, opwright._C as first
        del sys.modules["opwright._C"]
        import opwright._C as second
        print(first is second, second.ones(1).tolist())
    """
    assert run_python(code).stdout == "True [1.0]\n"
