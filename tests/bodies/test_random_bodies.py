"""Seeded bodies against Python running the same function, and against its finite differences."""

from functools import partial

import pytest

from tests.bodies import random_bodies, trees
from tests.bodies.differences import assert_close, check_derivatives

PARTS = ("{}", "_{}_tangent", "_{}_backward", "_{}_backward_tangent")
SHAPES = [((), 5, 3), ((37,), 4, 3), ((2,), 41, 19), ((3, 9), 0, 2), ((11,), 9, 0), ((0,), 3, 3)]


def function_of(seed):
    return trees.defined(random_bodies.module([seed]))[f"body{seed}"]


@pytest.mark.parametrize(("seed", "order"), random_bodies.COMPILED.items())
def test_a_compiled_body_gives_what_python_does(run, seed, order):
    oracle = partial(random_bodies.in_python, function_of(seed))
    operators = [partial(run, each.format(f"body{seed}")) for each in PARTS]
    for number, shape in enumerate(SHAPES):
        given = random_bodies.arguments(seed + number, *shape)
        assert_close(operators[0](*given), oracle(*given), 1e-9)
        if order:
            check_derivatives(oracle, operators, given, seed)


@pytest.mark.parametrize(
    "seed", [*range(24), *(pytest.param(each, marks=pytest.mark.slow) for each in range(24, 300))]
)
def test_printed_derivatives_match_finite_differences(seed):
    function = function_of(seed)
    operators = trees.printed(random_bodies.entry(seed), random_bodies.module([seed]))
    for n, m in ((4, 3), (0, 2), (3, 0), (5, 2)):
        given = random_bodies.arguments(seed, (), n, m)
        assert_close(operators[0](*given), function(*given), 1e-9)
        check_derivatives(function, operators, given, seed)
