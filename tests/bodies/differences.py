"""Checks the four operators of a random body against the function, and its finite differences."""

import numpy as np

STEP = 1e-6


def check_derivatives(oracle, operators, given, seed):
    """Both modes, and the second order, along one random direction."""
    _, tangent, gradient, gradient_tangent = operators
    rng = np.random.default_rng(seed)
    reals, others = given[:3], given[3:]
    direction = [rng.normal(size=each.shape) for each in reals]
    seeds = [rng.normal(size=np.shape(each)) for each in oracle(*given)]
    turn = [rng.normal(size=np.shape(each)) for each in seeds]

    def slope(function):
        ends = [function(step) for step in (STEP, -STEP)]
        return [(a - b) / (2 * STEP) for a, b in zip(*ends, strict=True)]

    def moved(arrays, by, step):
        return [np.asarray(each + step * towards) for each, towards in zip(arrays, by, strict=True)]

    expected = slope(lambda step: oracle(*moved(reals, direction, step), *others))
    assert_close(tangent(*given, *direction), expected, 1e-5)
    np.testing.assert_allclose(
        dot(gradient(*given, *seeds, True), direction), dot(seeds, expected), 1e-5, 1e-5
    )
    curvature = slope(
        lambda h: gradient(*moved(reals, direction, h), *others, *moved(seeds, turn, h), True)
    )
    assert_close(gradient_tangent(*given, *seeds, True, *direction, *turn, True), curvature, 1e-4)


def dot(first, second):
    return sum(np.sum(a * b) for a, b in zip(first, second, strict=True))


def assert_close(actual, expected, tolerance):
    for a, b in zip(actual, expected, strict=True):
        np.testing.assert_allclose(a, b, rtol=tolerance, atol=tolerance)
