"""A call of an operator that can be repeated, on any device, with other copies of its tensors."""

import importlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

# The strides to give a tensor of some shape.
Layout = Callable[[Sequence[int]], tuple[int, ...]]


@dataclass(frozen=True)
class Outcome:
    """What a call left behind, on the CPU and by label: "x", "tensors[1]", "result"."""

    arguments: dict[str, Any]
    results: dict[str, Any]


@dataclass(frozen=True)
class Call:
    """`arguments` holds contiguous CPU copies of the tensors that were given.

    They are the package's own tensors, so that Opwright's extension need not be built.
    """

    function: Callable[..., object]
    package: str
    extension: Any
    name: str
    arguments: dict[str, Any]
    written: tuple[str, ...]
    on_host: tuple[str, ...]

    @staticmethod
    def of(
        function: Callable[..., object], args: Sequence[Any], kwargs: Mapping[str, Any]
    ) -> "Call":
        package = getattr(function, "__module__", "").rpartition(".")[0]
        try:
            extension = importlib.import_module(f"{package}._C")
        except (ImportError, TypeError):
            raise TypeError(f"{function!r} is not a function that Opwright generated") from None
        name, given = extension._bind(function, *args, **kwargs)
        roles = importlib.import_module(f"{package}._operators")

        def copy(array: Any) -> Any:
            plain = array.detach() if getattr(array, "requires_grad", False) else array
            return extension._copy_array(plain, "cpu")

        arguments = {key: map_tensors(value, copy) for key, value in given.items()}
        written = (*roles.WRITTEN.get(name, ()), "out")
        return Call(
            function, package, extension, name, arguments, written, roles.ON_HOST.get(name, ())
        )

    def run(self, device: str, fill: int = 0, layouts: Mapping[str, Layout] = {}) -> Outcome:
        """Every byte of new memory starts as `fill`. Arguments are contiguous but for `layouts`.

        On the CPU, a write just outside any tensor is an AssertionError.
        """
        copy = self.extension._copy_array

        def place(name: str) -> Any:
            target = "cpu" if name in self.on_host else device
            if layout := layouts.get(name):
                return map_tensors(self.arguments[name], lambda t: copy(t, target, layout(t.shape)))
            return map_tensors(self.arguments[name], lambda t: copy(t, target))

        def fetch(label: str, value: Any) -> dict[str, Any]:
            return dict(leaves(label, map_tensors(value, lambda t: copy(t, "cpu"))))

        def make_call() -> tuple[dict[str, Any], object]:
            arguments = {name: place(name) for name in self.arguments}
            return arguments, self.function(**arguments)

        (arguments, result), is_temporary = self.extension._run_in_test_memory(fill, make_call)
        self._check_bounds(device, {**arguments, "result": result}, is_temporary)
        after = {k: v for name, value in arguments.items() for k, v in fetch(name, value).items()}
        return Outcome(after, fetch("result", result))

    def _check_bounds(self, device: str, values: Mapping[str, Any], is_temporary: bool) -> None:
        listed = {name: map_tensors(value, lambda t: t) for name, value in values.items()}
        faults = [
            f"just {side} {label}"
            for name, value in listed.items()
            for label, each in leaves(name, value)
            if is_tensor(each) and (side := self.extension._stray_writes(each))
        ]
        if faults or is_temporary:
            where = " and ".join(faults) or "just outside a temporary tensor"
            raise AssertionError(f"{self.name} on {device} writes out of bounds: {where}")

    def is_written(self, label: str) -> bool:
        return label.partition("[")[0] in self.written


def is_tensor(value: object) -> bool:
    return hasattr(type(value), "__dlpack__") and not isinstance(value, np.generic)


def map_tensors(value: Any, function: Callable[[Any], Any]) -> Any:
    if isinstance(value, list | tuple):
        return [map_tensors(each, function) for each in value]
    return function(value) if is_tensor(value) else value


def leaves(label: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, list):
        for index, each in enumerate(value):
            yield from leaves(f"{label}[{index}]", each)
    else:
        yield label, value
