"""Generated and mutated input: nothing crashes, printing round-trips, and PyTorch agrees."""

import keyword
import random
from contextlib import suppress

import pytest
import torch

from tests.schema import fuzz
from tests.schema.oracle import assert_read_as_pytorch_reads
from tests.schema.reading import parse, read

DEFAULTS = {
    "int": ["0", "-7", "Mean", "9223372036854775807", "010"],
    "SymInt": ["3"],
    "float": ["1", "-.5", "1e-05", "2.", "1e+300"],
    "bool": ["True", "False"],
    "complex": ["2j", "-1.5j"],
    "Scalar": ["1", "1.0", "True", "3j"],
    "str": ["''", '", "', "'a\"b'", '"\\\\\\n\\001"', '"é -> (*)"', '"""x"y"""'],
    "ScalarType": ["long", "float", "5"],
    "Layout": ["strided"],
    "MemoryFormat": ["contiguous_format", "2"],
    "Device": ['"cpu"', "'cuda:1'"],
    "Tensor": [],
    "Generator": [],
}
ALIASES = ["", "", "", "!", "(a)", "(b!)", "(a -> *)", "(a|b! -> b|*)", "(*)"]
SUFFIXES = ["", "", "", "?", "[]", "[2]", "[]?", "?[]", "[][]", "[3]?", "[](c!)", "[][2]"]


def random_type(rng):
    """A type, and the defaults that it can have."""
    base, suffix = rng.choice(list(DEFAULTS)), rng.choice(SUFFIXES)
    defaults = list(DEFAULTS[base]) if suffix in ("", "?") else []
    if base in ("int", "SymInt", "float", "bool"):
        if suffix in ("[2]", "[3]?"):
            defaults += [each for each in DEFAULTS[base] if each != "Mean"]
        if suffix in ("[]", "[2]"):
            defaults.append(f"[{' , '.join(rng.choices(DEFAULTS[base], k=rng.randrange(4)))}]")
    alias = rng.choice(ALIASES) if base == "Tensor" else ""
    return base + alias + suffix, defaults + ["None"] * suffix.endswith("?")


def random_signature(rng):
    groups = [], [], []
    for index in range(rng.randrange(7)):
        type_, defaults = random_type(rng)
        default = f" = {rng.choice(defaults)}" if defaults and rng.random() < 0.6 else ""
        groups[rng.choice([bool(default), 2])].append(f"{type_} a{index}{default}")
    arguments = groups[0] + groups[1] + ["*"] * bool(groups[2]) + groups[2]
    named = rng.random() < 0.5
    returns = [f"{random_type(rng)[0]} {f'r{i}' * named}" for i in range(rng.randrange(4))]
    name = rng.choice(["f", "ns::f", "f.over", "ns :: __f__ . int"])
    return f"{name}( {rng.choice([',', ' , ']).join(arguments)})->({', '.join(returns)})"


@pytest.mark.parametrize("seed", range(4))
def test_random_signatures_round_trip_and_agree_with_pytorch(seed):
    rng = random.Random(seed)
    for _ in range(400):
        text = random_signature(rng)
        signature, diagnostics = parse(text)
        assert diagnostics.render() == ""
        assert parse(str(signature))[0] == signature
        assert_read_as_pytorch_reads(signature, text)
        assert_read_as_pytorch_reads(signature, str(signature))


def test_mutated_signatures_never_crash_and_are_never_read_differently_from_pytorch():
    compared = 0
    for text in fuzz.mutants(fuzz.SIGNATURES, 8000, seed=1):
        signature = fuzz.signature_target(text)
        if signature and not set(keyword.kwlist) & set(names_of(signature)):
            assert_read_as_pytorch_reads(signature, str(signature))
            if pytorch_reads(text):
                assert_read_as_pytorch_reads(signature, text)
                compared += 1
    assert compared > 500


def test_mutated_schemas_never_crash():
    assert len(read(fuzz.SCHEMA)) == 5
    counts = {
        len(fuzz.schema_target(text).operators) for text in fuzz.mutants([fuzz.SCHEMA], 800, 1)
    }
    assert counts >= {0, 3, 4, 5}


def names_of(signature):
    typed = (*signature.arguments, *signature.returns)
    aliases = [alias for each in typed for alias in each.alias_sets]
    return [
        signature.namespace,
        signature.name,
        signature.overload,
        *(e.name for e in typed),
        *aliases,
    ]


def pytorch_reads(text):
    with suppress(RuntimeError, ValueError, IndexError):
        return torch._C.parse_schema(text) is not None
    return False
