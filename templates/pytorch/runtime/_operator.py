"""Registers one overload with PyTorch's dispatcher: its kernel, fake kernel and gradients."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import torch

from ._contract import Contract, Values
from ._gradients import Differentiated, Gradient

if TYPE_CHECKING:
    from ._library import Library

# Inductor must not hand a kernel other strides than the ones that it was traced with.
_TAGS = (torch.Tag.pt2_compliant_tag, torch.Tag.needs_exact_strides)


class Kernel(NamedTuple):
    """The extension's function, and the arguments that it takes together as `out=`."""

    path: str
    out: Sequence[str] = ()


class Operator:
    """One overload of `torch.ops.<package>`.

    PyTorch's compiler cannot follow a result that is a mutated argument, so `schema` leaves those
    out, and `returns` puts them back: it names an argument or a result for each of the original's.
    """

    def __init__(
        self,
        library: "Library",
        schema: str,
        kernel: Kernel,
        returns: Sequence[str | int],
        results: Sequence[str] = (),
        defaults: Mapping[str, Any] | None = None,
        contract: Contract | None = None,
        gradients: Sequence[Gradient] = (),
    ) -> None:
        full_name = schema.partition("(")[0]
        self.name, _, overload = full_name.partition(".")
        self.package = library.package
        self.returns, self.results, self.defaults = returns, results, defaults or {}
        self.contract, self.gradients = contract, gradients
        self.dimensions = {each.name for each in contract.bindings} if contract else set()
        self._out = kernel.out
        self._direct = partial(library.extension._call_direct, library.find(kernel.path))

        library.handle.define(schema, tags=_TAGS)
        packet = getattr(getattr(torch.ops, library.namespace), self.name)
        self.op = getattr(packet, overload or "default")
        arguments = self.op._schema.arguments
        self.names = tuple(each.name for each in arguments)
        self._positional = tuple(each.name for each in arguments if not each.kwarg_only)
        self._keywords = self.names[len(self._positional) :]
        self.written = {each.name for each in arguments if each.is_write}
        self._autograd = type(self.name.title().replace("_", ""), (Differentiated,), {})

        library.handle.impl(full_name, self._run, "CompositeExplicitAutograd")
        library.handle.impl(full_name, self._record, "Autograd")
        torch.library.register_fake(self.op, self._fake, lib=library.handle)

    def __call__(self, values: Values) -> Any:
        """Call the operator with arguments by name, and return what its own schema does."""
        output = self.dispatch({**self.defaults, **values})
        if len(self.results) == len(self.returns):
            return output
        results = output if len(self.results) > 1 else [output]
        returned = [values[at] if isinstance(at, str) else results[at] for at in self.returns]
        return tuple(returned) if len(returned) > 1 else returned[0]

    def dispatch(self, values: Values) -> Any:
        positional = [values[name] for name in self._positional]
        return self.op(*positional, **{name: values[name] for name in self._keywords})

    def _by_name(self, args: Sequence[Any], kwargs: Values) -> Values:
        """PyTorch leaves out the arguments that equal their defaults."""
        return {**self.defaults, **dict(zip(self.names, args, strict=False)), **kwargs}

    def _run(self, *args: Any, **kwargs: Any) -> Any:
        if self._out:
            out = tuple(kwargs.pop(name) for name in self._out)
            kwargs["out"] = out if len(out) > 1 else out[0]
        output = self._direct(*args, **kwargs)
        if len(self.returns) > 1:
            kept = [
                each for each, at in zip(output, self.returns, strict=True) if isinstance(at, int)
            ]
            output = tuple(kept) if len(kept) != 1 else kept[0]
        return _as_torch(output) if self.results else None

    def _record(self, *args: Any, **kwargs: Any) -> Any:
        if torch.is_grad_enabled() and torch._C._any_requires_grad(*args, **kwargs):  # type: ignore[attr-defined]
            values = self._by_name(args, kwargs)
            if needed := self._needed_gradients(values):
                return self._autograd.apply(self, needed, *[values[name] for name in self.names])  # type: ignore[attr-defined]
        with torch._C._AutoDispatchBelowAutograd():
            return self.op(*args, **kwargs)

    def _needed_gradients(self, values: Values) -> list[Gradient]:
        wanting = {name for name, value in values.items() if torch._C._any_requires_grad(value)}  # type: ignore[attr-defined]
        unexplained = wanting.difference(*(each.arguments for each in self.gradients))
        for name in sorted(unexplained | (wanting & self.written)):
            remedy = f"add `{name}: <formula>` or `{name}: non_differentiable` under `backward:`"
            fault = f"has no gradient formula: {remedy} in its schema entry, or"
            if name in self.written:
                fault = "is written in place, which autograd cannot follow:"
            raise RuntimeError(
                f"{self.name}(): argument '{name}' requires grad but {fault} detach() the tensor, "
                "or call under torch.no_grad()"
            )
        return [g for g in self.gradients if g.formula and not wanting.isdisjoint(g.arguments)]

    def _fake(self, *args: Any, **kwargs: Any) -> Any:
        contract, values = self.contract or Contract(), self._by_name(args, kwargs)
        if any(name not in contract.results for name in self.results):
            raise NotImplementedError(
                f"{self.op} cannot be traced until its results are described: add `tensors:` to "
                f"its schema entry, or use torch.library.register_fake in {self.package}/fakes.py"
            )
        device = _device_of(values)
        values = contract.bind(self.name, values)
        results = tuple(contract.allocate(name, values, device) for name in self.results)
        return results[0] if len(results) == 1 else results or None


def _as_torch(output: Any) -> Any:
    """A kernel with no tensor argument returns the package's own tensors."""
    if output is None or isinstance(output, torch.Tensor):
        return output
    if isinstance(output, tuple | list):
        return type(output)(map(_as_torch, output))
    return torch.from_dlpack(output)


def _device_of(values: Values) -> torch.device:
    """Where the results go: a `cpu` argument of a CUDA call does not count."""
    devices = [each for each in values.values() if isinstance(each, torch.device)]
    devices += [each.device for each in values.values() if isinstance(each, torch.Tensor)]
    return next((each for each in devices if each.type != "cpu"), torch.device("cpu"))
