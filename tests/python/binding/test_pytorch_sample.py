"""A sample of PyTorch's schema file, built with no kernels."""

import re

from torchgen.model import FunctionSchema

from tests.python.binding.pytorch_schema import misrouted, read_entries


def types_in(entries):
    """Each type, with the sizes of lists and the letters of aliases left out."""
    found = set()
    for entry in entries:
        schema = FunctionSchema.parse(entry["func"])
        found |= {f"{each.type}{'!' * each.is_write}" for each in schema.arguments.flat_all}
        found |= {f"-> {each.type}" for each in schema.returns}
    return {re.sub(r"\d+", "N", each).replace("SymInt", "int") for each in found}


def test_the_sample_has_every_type_of_the_whole_file(sample_entries):
    assert types_in(sample_entries) == types_in(read_entries())


def test_a_valid_call_reaches_the_right_overload(ops, sample_entries):
    assert misrouted(sample_entries, ops) == {}
