"""Whatever the contract, a call means the same on every route."""

import importlib
import random
import re
from collections import Counter

import pytest
import torch

from tests.contracts import routes
from tests.contracts.random_contracts import (
    evaluate,
    random_call,
    random_contracts,
    random_names,
    random_out,
)
from tests.contracts.routes import Refusal

CONTRACTS, CALLS, REPLAYS = 24, 30, 4
SEEDS = [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 9))]


@pytest.fixture(scope="module", params=SEEDS)
def library(request, scratch):
    contracts = random_contracts(request.param, CONTRACTS)
    schema = {"native_functions.yaml": "".join(map(str, contracts))}
    project = scratch(f"random_contracts{request.param}", files=schema)
    # Kernels that return nothing do nothing. The others raise, which shows that they were reached.
    stubs = project.opwright("generate", "--stubs").stdout
    stubs = re.sub(r"(?m)(^void .*\{\n).*\n", r"\1", stubs)
    unused = '#pragma GCC diagnostic ignored "-Wunused-parameter"\n'
    package = project.write({"csrc/kernels.cpp": unused + stubs}).build().load()
    importlib.import_module(f"{package.__name__}.torch")
    return package, contracts


def reached_kernel(outcome):
    return isinstance(outcome, Refusal) and "is not written yet" in outcome.message


def cases(contracts):
    for contract in contracts:
        rng = random.Random(str(contract))
        for number in range(CALLS):
            yield contract, rng, random_names(rng), rng.random(), number % 3 == 2


def without_idle_strides(outcome):
    """PyTorch's symbols do not keep the strides that are never stepped along."""
    if isinstance(outcome, Refusal):
        return outcome
    return [
        r
        and (
            r.shape,
            r.dtype,
            [s for n, s in zip(r.shape, r.strides, strict=True) if n > 1 and all(r.shape)],
        )
        for r in outcome
    ]


def test_every_route_gives_the_same_verdict_message_and_results(library):
    package, contracts = library
    seen = Counter()
    for contract, rng, names, seed, is_spoilt in cases(contracts):
        function = getattr(package, contract.name)
        op = getattr(getattr(torch.ops, package.__name__), contract.name).default
        call = random_call(contract, names, seed, is_spoilt)
        expected, fake = routes.plain(function, call), routes.fake(op, call)
        context = (
            f"{contract}{routes.describe([call['x'], call['y'], call['b'], *call['ts']])}{names}"
        )
        if reached_kernel(expected):
            assert not isinstance(fake, Refusal), context
            expected = fake
        assert fake == expected, context
        trace = routes.Trace(op, call)
        assert trace.outcome == expected, context
        # Meta stands for any device, so it has the dtypes of all.
        if "CUDA" not in str(contract.entry["dtypes"]) and not contract.depends_on_data:
            assert routes.meta(function, call) == expected, context
            assert routes.compiled_meta(package, function, call) == expected, context
        seen[expected.kind if isinstance(expected, Refusal) else "accepted"] += 1

        if isinstance(expected, Refusal) or contract.depends_on_data:
            continue
        with_out = call | {"out": random_out(rng, expected)}
        found = routes.plain(function, with_out)
        assert routes.fake(function, with_out) == found or reached_kernel(found), context
        seen["out refused" if isinstance(found, Refusal) else "out"] += 1

        for _ in range(REPLAYS):
            fresh = random_names(rng)
            changed = {name: fresh[name] + 2 for name in rng.sample(["n", "m", "d", "k"], 2)}
            other = random_call(contract, names | changed, seed, is_spoilt)
            wanted = routes.fake(op, other)
            if not isinstance(wanted, Refusal) and (replayed := trace.replay(other)):
                assert without_idle_strides(replayed) == without_idle_strides(wanted), (
                    f"{context}{changed}"
                )
                seen["replayed"] += 1
    assert (
        min(
            seen[each]
            for each in ("accepted", "replayed", "out", "out refused", ValueError, TypeError)
        )
        >= 20
    )


def test_a_call_made_from_the_contract_has_the_shapes_that_python_works_out(library):
    package, contracts = library
    compared = 0
    for contract, _, names, seed, _ in cases(contracts):
        arguments = [
            shapes for name, shapes in contract.shapes.items() if name in ("x", "y", "b", "ts")
        ]
        if any(None in evaluate(sizes, names) for shapes in arguments for _, sizes in shapes):
            continue
        # A zero can hide what it multiplies.
        if 0 in (names["n"], names["m"], names["d"], names["k"]):
            continue
        found = routes.plain(
            getattr(package, contract.name), random_call(contract, names, seed, False)
        )
        if isinstance(found, Refusal):
            assert not re.search(r"\b(x|y|b|ts\[\d\]) has shape .*, expected \(", found.message), (
                contract
            )
        elif all(len(shapes) == 1 for shapes in arguments):
            for name, result in zip(("first", "second"), found, strict=True):
                assert not result or list(result.shape) == evaluate(
                    contract.shapes[name][0][1], names
                )
                compared += 1
    assert compared
