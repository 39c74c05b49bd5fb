"""The checks that an operator means the same under JAX's transformations as in a plain call."""

import importlib
from collections.abc import Iterator
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from .call import Call, Outcome, leaves, map_tensors
from .compare import difference

# The step of a central difference, and how far from it a derivative may be.
_ROUGHNESS = {"float64": (1e-6, 1e-5), "float32": (1e-2, 2e-2)}


def check_with_jax(call: Call, plain: Outcome) -> Iterator[str]:
    """`plain` is what the call gave on the CPU."""
    adapter = f"{call.package}._adapters"
    operator = importlib.import_module(f"{adapter}.operators").OPERATORS.get(call.name)
    is_refused = call.name in importlib.import_module(f"{adapter}.jax.support").REFUSED
    if operator is None or is_refused or call.arguments.get("out") is not None:
        return
    if operator.is_random or any(each.type == "Generator?" for each in operator.arguments):
        return
    try:
        routes = importlib.import_module(f"{adapter}.jax.routes")
    except ImportError:  # This JAX is too old.
        return
    submodule = call.function.__module__.removeprefix(f"{call.package}.")
    functional = routes.functional(operator.name, "" if submodule == "_C" else submodule)
    wide = importlib.import_module(f"{adapter}.jax.private").with_64_bits()
    with wide, jax.default_device(jax.devices("cpu")[0]):
        yield from _Checks(call, operator, functional).run(plain)


class _Checks:
    def __init__(self, call: Call, operator: Any, functional: Any) -> None:
        self.call, self.operator, self.functional = call, operator, functional
        given = {name: map_tensors(each, np.asarray) for name, each in call.arguments.items()}
        self.arrays = {name: each for name, each in given.items() if _holds_arrays(each)}

    def outputs(self, arrays: dict[str, Any]) -> list[Any]:
        returned = self.functional(**self.call.arguments | arrays, fill_value=0)
        count = len(self.operator.outputs)
        return list(returned) if count > 1 else [returned] * count

    def run(self, plain: Outcome) -> Iterator[str]:
        outputs = jax.jit(self.outputs)(self.arrays)
        expected = self._by_output(plain)
        found = {
            label: self._as_tensor(value, expected[label])
            for output, each in zip(self.operator.outputs, outputs, strict=True)
            for label, value in leaves(output.name, each)
            if label in expected
        }
        if fault := difference(expected, found):
            raise AssertionError(f"{self.call.name} changes under jax.jit: {fault}")
        yield "jit"
        if self._check_gradients():
            yield "jax.grad"

    def _by_output(self, plain: Outcome) -> dict[str, Any]:
        """What the plain call left, under the labels that `outputs` get."""
        operator, values = self.operator, {}
        for output in (each for each in operator.outputs if each.writes):
            for label, value in plain.arguments.items():
                if label.partition("[")[0] in (output.writes, f"{output.writes}_"):
                    values[output.name + "".join(label.partition("[")[1:])] = value
        for position, at in enumerate(operator.returns):
            label = f"result[{position}]" if len(operator.returns) > 1 else "result"
            if label in plain.results:
                values[operator.outputs[at].name] = plain.results[label]
        return values

    def _as_tensor(self, array: Any, like: Any) -> Any:
        """Without the padding of a result whose size depends on the data."""
        if array is None or like is None:
            return array
        kept: Any = (*map(slice, like.shape), ...)
        return self.call.extension._copy_array(np.asarray(array)[kept], "cpu")

    def _check_gradients(self) -> bool:
        """Whether it could run. One random direction stands for the whole Jacobian."""
        names = {name for each in self.operator.gradients if each.evaluate for name in each.targets}
        moving = {name: each for name, each in self.arrays.items() if name in names}
        dtypes = {each.dtype.name for each in jax.tree.leaves(moving)}
        if not moving or not dtypes <= _ROUGHNESS.keys():
            return False
        step, tolerance = _ROUGHNESS[min(dtypes)]
        seeds = {name for each in self.operator.gradients for name in each.seeds}

        def total(arrays: dict[str, Any]) -> Any:
            pairs = zip(self.operator.outputs, self.outputs(self.arrays | arrays), strict=True)
            used = jax.tree.leaves([value for each, value in pairs if each.gradient in seeds])
            return sum((x.astype("f8") * jnp.cos(_counting(x))).sum() for x in used)

        direction = jax.tree.map(lambda x: np.sin(_counting(x) + 1).astype(x.dtype), moving)
        try:
            gradient = jax.jit(jax.grad(total))(moving)
        except NotImplementedError:
            return False
        terms = jax.tree.leaves(
            jax.tree.map(lambda g, d: (g * d).astype("f8"), gradient, direction)
        )
        ahead, behind = (
            jax.jit(total)(jax.tree.map(lambda x, d, by=by: x + by * d, moving, direction))
            for by in (step, -step)
        )
        ours, measured = sum(each.sum() for each in terms), (ahead - behind) / (2 * step)
        scale = sum(jnp.linalg.norm(each.ravel()) for each in terms) + abs(measured)
        if abs(ours - measured) > tolerance * (scale + 1):
            raise AssertionError(
                f"{self.call.name} has a wrong gradient in JAX: along one direction its formulas "
                f"give {ours:.6g}, and finite differences {measured:.6g}"
            )
        return True


def _counting(like: Any) -> Any:
    return np.arange(like.size, dtype="f8").reshape(like.shape)


def _holds_arrays(value: Any) -> bool:
    return any(isinstance(each, np.ndarray) for _, each in leaves("", value))
