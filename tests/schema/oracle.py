"""Compares our reading of a signature with PyTorch's."""

import torch

from codegen.schema.model.constants import CODES
from codegen.schema.model.signature import Kind, ListType, aliases_of, without_optional


def assert_read_as_pytorch_reads(signature, text):
    theirs = torch._C.parse_schema(text)
    prefix = f"{signature.namespace}::" if signature.namespace else ""
    assert (prefix + signature.name, signature.overload) == (theirs.name, theirs.overload_name)
    for ours, other in zip(signature.arguments, theirs.arguments, strict=True):
        _assert_same_type(ours, other)
        assert ours.keyword_only == other.kwarg_only
        assert (ours.default is not None) == other.has_default_value()
        if ours.default and "0x" not in text:
            assert _comparable(ours, ours.default.value) == _comparable(ours, other.default_value)
    if signature.returns_none:
        assert [str(each.type) for each in theirs.returns] == ["NoneType"]
    else:
        for ours, other in zip(signature.returns, theirs.returns, strict=True):
            _assert_same_type(ours, other)


def _assert_same_type(ours, theirs):
    assert (ours.name or "") == theirs.name
    again = torch._C.parse_schema(f"f({ours.type} x) -> ()").arguments[0]
    assert (again.real_type, again.N) == (theirs.real_type, theirs.N)
    aliases = aliases_of(ours.type)
    if len(aliases) == 1:
        assert aliases[0].is_write == theirs.is_write
    assert bool(aliases) == (theirs.alias_info is not None)


def _comparable(argument, value):
    """PyTorch keeps numbers for names, and does not repeat a lone value for an optional list."""
    if value is None:
        return None
    inner = without_optional(argument.type)
    if isinstance(inner, ListType):
        values = value if isinstance(value, list | tuple) else [value] * inner.size
        return [CODES.get(argument.kind, {}).get(each, each) for each in values]
    if argument.kind is Kind.DEVICE:
        return str(value)
    if argument.kind is Kind.SCALAR:
        return type(value), value
    return CODES.get(argument.kind, {}).get(value, value)
