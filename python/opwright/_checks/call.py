"""A call of an operator that can be repeated, on any device, with other copies of its tensors."""

import importlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from .. import _C
from .._C import Tensor


@dataclass(frozen=True)
class Outcome:
    """What a call left behind, on the CPU and by label: "x", "tensors[1]", "result"."""

    arguments: dict[str, Any]
    results: dict[str, Any]


@dataclass(frozen=True)
class Call:
    """`arguments` holds contiguous CPU copies of the tensors that were given."""

    function: Callable[..., object]
    package: str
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
        arguments = {key: map_tensors(value, _host_copy) for key, value in given.items()}
        written = (*roles.WRITTEN.get(name, ()), "out")
        return Call(function, package, name, arguments, written, roles.ON_HOST.get(name, ()))

    @property
    def extension(self) -> Any:
        return importlib.import_module(f"{self.package}._C")

    def run(
        self,
        device: str,
        fill: int = 0,
        lay_out: Mapping[str, Callable[[Tensor], Tensor]] | None = None,
    ) -> Outcome:
        """Every byte of new memory starts as `fill`. `lay_out` copies some arguments its way."""
        move = self.extension._to_device

        def place(name: str) -> Any:
            copy = (lay_out or {}).get(name, _C.clone)
            target = "cpu" if name in self.on_host else device
            return map_tensors(self.arguments[name], lambda tensor: move(copy(tensor), target))

        def fetch(label: str, value: Any) -> dict[str, Any]:
            return dict(leaves(label, map_tensors(value, lambda t: _C.from_dlpack(move(t, "cpu")))))

        arguments = {name: place(name) for name in self.arguments}
        self.extension._fill_new_memory(fill)
        try:
            result = self.function(**arguments)
        finally:
            self.extension._fill_new_memory(None)
        after = {k: v for name, value in arguments.items() for k, v in fetch(name, value).items()}
        return Outcome(after, fetch("result", result))

    def is_written(self, label: str) -> bool:
        return label.partition("[")[0] in self.written


def map_tensors(value: Any, function: Callable[[Any], Any]) -> Any:
    if isinstance(value, list | tuple):
        return [map_tensors(each, function) for each in value]
    return function(value) if hasattr(type(value), "__dlpack__") else value


def leaves(label: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, list):
        for index, each in enumerate(value):
            yield from leaves(f"{label}[{index}]", each)
    else:
        yield label, value


def _host_copy(array: Any) -> Tensor:
    plain = array.detach() if getattr(array, "requires_grad", False) else array
    return _C.as_tensor(plain).to("cpu", copy=True, memory_format=_C.contiguous_format)
