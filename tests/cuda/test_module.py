"""`opwright.cuda` in any build, with or without a device."""

import ast
from pathlib import Path

import pytest

import opwright as ow


def public(names):
    return {name for name in names if not name.startswith("_")}


def declared(node):
    return {child.name: child for child in node.body if hasattr(child, "name")}


def test_the_stub_declares_what_the_module_has():
    stub = declared(ast.parse(Path(ow.cuda.__file__).with_suffix(".pyi").read_bytes()))
    assert public(stub) == public(dir(ow.cuda))
    for name in ("Stream", "Event"):
        assert public(declared(stub[name])) == public(dir(getattr(ow.cuda, name)))


@pytest.mark.skipif(ow.cuda.is_available(), reason="there is a device")
def test_with_no_device_questions_are_answered_and_work_is_refused_with_the_reason():
    assert (ow.cuda.device_count(), ow.cuda.memory_allocated(), ow.cuda.empty_cache()) == (
        0,
        0,
        None,
    )
    x = ow.ones((1,))
    assert not x.is_pinned()
    for work in (x.cuda, x.pin_memory, ow.cuda.current_device, ow.cuda.Stream, ow.cuda.synchronize):
        with pytest.raises(RuntimeError, match="built without CUDA|driver"):
            work()
