"""torch.func and forward mode, alone, composed and compiled, against PyTorch's own operators."""

import pytest
import torch
from torch import func
from torch.autograd import forward_ad
from torch.testing import assert_close

from tests.pytorch.support import compiled, doubles

pytestmark = pytest.mark.filterwarnings("ignore:`torch.jit.script` is deprecated")
WEIGHT = doubles(3, seed=9)


def written_view(multiply, x):
    y = torch.cat([x, x]).sin()
    total = multiply(y[3:], x.cos())
    return y[:3] * y[3:] + total


def multiply(x, by):
    total = x.sum()
    x.copy_(x.clone() * by)
    return total


# Each is ours and then PyTorch's, of a vector of three.
FUNCTIONS = {
    "gain": (lambda m, x: m.gain(x.sin(), 3.0) ** 2, lambda x: (3 * x.sin()) ** 2),
    "weigh": (lambda m, x: m.weigh(x, x.cos(), x * x), lambda x: x * x.cos() + x * x),
    "no bias": (lambda m, x: m.weigh(x * x, WEIGHT), lambda x: x * x * WEIGHT),
    "broadcast": (
        lambda m, x: m.hypotenuse(x[:, None], x.exp()).sum(0),
        lambda x: torch.hypot(x[:, None], x.exp()).sum(0),
    ),
    "in place": (lambda m, x: m.gain_(x.sin(), 3.0) * x, lambda x: 3 * x.sin() * x),
    "written view": (
        lambda m, x: written_view(m.multiply_, x),
        lambda x: written_view(multiply, x),
    ),
    "optional result": (lambda m, x: m.affine(x * 1, x.sin()), lambda x: x * (x + x.sin())),
    "unwanted result": (
        lambda m, x: m.affine(x.sin(), WEIGHT),
        lambda x: x.sin() * (x.sin() + WEIGHT),
    ),
    "absent result": (lambda m, x: m.affine(x.sin(), None), lambda x: x.sin() ** 2),
    "list": (lambda m, x: m.add_all([x * x, WEIGHT, x.sin()]), lambda x: x * x + WEIGHT + x.sin()),
}


def summed(f):
    return lambda x: f(x).sum()


def with_duals(f):
    def tangent(x):
        with forward_ad.dual_level():
            return forward_ad.unpack_dual(f(forward_ad.make_dual(x, x.cos()))).tangent

    return tangent


def second_by_autograd(f):
    def second(x):
        x = x.clone().requires_grad_()
        (first,) = torch.autograd.grad(f(x).sum(), x, create_graph=True)
        return first, torch.autograd.grad(first.square().sum(), x)[0]

    return second


TRANSFORMS = {
    "grad": lambda f: func.grad(summed(f)),
    "vjp": lambda f: lambda x: func.vjp(f, x)[1](x.cos()),
    "jvp": lambda f: lambda x: func.jvp(f, (x,), (x.cos(),)),
    "jacrev": func.jacrev,
    "jacfwd": func.jacfwd,
    "hessian": lambda f: func.hessian(summed(f)),
    "jacfwd twice": lambda f: func.jacfwd(func.jacfwd(f)),
    "jacrev of jacfwd": lambda f: func.jacrev(func.jacfwd(f)),
    "vmap of grad": lambda f: lambda x: func.vmap(func.grad(summed(f)), 1)(x.outer(x)),
    "grad of vmap": lambda f: func.grad(lambda x: func.vmap(f, 1)(x.outer(x)).sum()),
    "duals": with_duals,
    "double backward": second_by_autograd,
}


@pytest.mark.parametrize("transform", TRANSFORMS)
@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_transform_gives_what_it_does_for_pytorchs_operators(traced, name, transform):
    if name == "list" and transform in ("hessian", "double backward"):
        pytest.skip("`multiples` has no tangent")
    (ours, theirs), apply = FUNCTIONS[name], TRANSFORMS[transform]
    assert_close(apply(lambda x: ours(traced, x))(doubles(3)), apply(theirs)(doubles(3)))


@pytest.mark.parametrize(
    ("name", "transform"),
    [
        ("weigh", "grad"),
        ("gain", "jvp"),
        ("gain", "duals"),
        ("gain", "hessian"),
        ("broadcast", "vmap of grad"),
        ("in place", "jacrev"),
        ("unwanted result", "hessian"),
    ],
)
def test_a_transform_compiles(traced, name, transform):
    (ours, theirs), apply = FUNCTIONS[name], TRANSFORMS[transform]
    fast = compiled(apply(lambda x: ours(traced, x)))
    assert_close(fast(doubles(3)), apply(theirs)(doubles(3)))


@pytest.mark.parametrize(
    "name", ["weigh", "written view", "list", "optional result", "absent result"]
)
def test_a_compiled_call_has_its_gradient(traced, name):
    ours, theirs = FUNCTIONS[name]
    x = doubles(3).requires_grad_()
    results = compiled(lambda x: ours(traced, x), dynamic=True)(x), theirs(x)
    assert_close(*results)
    assert_close(*(torch.autograd.grad(each.sum(), x) for each in results))


def test_forward_mode_with_no_formula_names_the_key(traced):
    with pytest.raises(NotImplementedError, match="'x' has a tangent.*`x_t` under `tangents:`"):
        func.jvp(traced.exponential, (doubles(3),), (doubles(3),))
    with pytest.raises(NotImplementedError, match="`tangents:`"):
        func.hessian(lambda x: traced.total(x * x))(doubles(3))


def test_reverse_mode_with_no_formula_names_the_key(traced):
    with pytest.raises(RuntimeError, match="`backward:`"):
        func.grad(lambda x: traced.add(x, x).sum())(doubles(3))


def test_a_result_that_is_declared_constant_has_no_tangent(traced):
    with forward_ad.dual_level():
        y, slope = traced.square_linearly(forward_ad.make_dual(doubles(3), WEIGHT))
        assert_close(forward_ad.unpack_dual(y).tangent, 2 * doubles(3) * WEIGHT)
        assert forward_ad.unpack_dual(slope).tangent is None


def test_a_tangent_that_is_passed_on_is_not_shared(traced):
    tangent = WEIGHT.clone()
    with forward_ad.dual_level():
        traced.shift(forward_ad.make_dual(doubles(3), tangent)).mul_(5)
    assert_close(tangent, WEIGHT)


def test_a_tangent_reads_an_operand_as_it_was_before_a_write_to_it(traced):
    def squared(x):
        y = x.clone()
        traced.multiply_(y, y)
        return y

    x, tangent = doubles(4), doubles(4, seed=1)
    assert_close(torch.func.jvp(squared, (x,), (tangent,))[1], 2 * x * tangent)
