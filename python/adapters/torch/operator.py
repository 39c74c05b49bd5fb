"""Registers one overload with PyTorch's dispatcher: its kernel, fake kernel and gradients."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple

import torch
from torch.autograd import forward_ad
from torch.utils.dlpack import from_dlpack

from .calls import Target, Values
from .fake import fake_results
from .gradients import Gradient, Plan, differentiator

if TYPE_CHECKING:
    from .library import Library

# Inductor must not hand a kernel other strides than the ones that it was traced with.
_TAGS = (torch.Tag.pt2_compliant_tag, torch.Tag.needs_exact_strides)

_requires_grad = torch._C._any_requires_grad


class Kernel(NamedTuple):
    """The extension's function, and the arguments that it takes together as `out=`."""

    path: str
    out: Sequence[str] = ()


class Operator:
    """One overload of `torch.ops.<package>`.

    PyTorch's compiler cannot follow a result that is a mutated argument, so `schema` leaves those
    out, and `returns` puts them back: it names an argument or a result for each of the original's.
    `names` are the arguments' declared names, which may be Python keywords.
    """

    def __init__(
        self,
        library: "Library",
        schema: str,
        kernel: Kernel,
        names: Sequence[str],
        returns: Sequence[str | int],
        results: Sequence[str] = (),
        defaults: Mapping[str, Any] | None = None,
        dimensions: Sequence[str] = (),
        gradients: Sequence[Gradient] = (),
    ) -> None:
        full_name = schema.partition("(")[0]
        self.name, _, overload = full_name.partition(".")
        self.package = library.package
        self.returns, self.results, self.defaults = returns, results, defaults or {}
        self.full_name, self.gradients = full_name, gradients
        self.dimensions = set(dimensions)
        self._out = kernel.out
        self._direct = partial(library.extension._call_direct, library.find(kernel.path))

        library.handle.define(schema, tags=_TAGS)
        packet = getattr(getattr(torch.ops, library.namespace), self.name)
        self.op = getattr(packet, overload or "default")
        arguments = dict(zip(names, self.op._schema.arguments, strict=True))
        self.names = names
        self._own_name = {each.name: name for name, each in arguments.items()}
        dispatch = _dispatcher(self.op, arguments, self.defaults)
        self.call = _restoring_returns(dispatch, returns, len(results))
        self.written = {name for name, each in arguments.items() if each.is_write}
        self._plans: dict[tuple[str, ...], Plan] = {}
        self._differentiate = differentiator(self.name)

        library.handle.impl(full_name, self._run, "CompositeExplicitAutograd")
        library.handle.impl(full_name, self._record, "Autograd", with_keyset=True)
        torch.library.register_fake(self.op, self._fake, lib=library.handle)

    def _by_name(self, args: Sequence[Any], kwargs: Values) -> Values:
        """PyTorch leaves out the arguments that equal their defaults."""
        values = dict(self.defaults)
        values.update(zip(self.names, args, strict=False))
        for name, value in kwargs.items():
            values[self._own_name[name]] = value
        return values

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

    def _run_below_autograd(self, keys: Any, args: Sequence[Any], kwargs: Values) -> Any:
        """A second trip through the dispatcher is made only if something there wants the call."""
        if _leads_to_kernel(keys.raw_repr()):
            return self._run(*args, **kwargs)
        with torch._C._AutoDispatchBelowAutograd():
            return self.op(*args, **kwargs)

    def _record(self, keys: Any, /, *args: Any, **kwargs: Any) -> Any:
        if forward_ad._current_level >= 0:
            self._refuse_tangents(self._by_name(args, kwargs))
        if torch.is_grad_enabled() and _requires_grad(*args, **kwargs):
            values = self._by_name(args, kwargs)
            inputs = tuple([name for name in self.names if _requires_grad(values[name])])
            plan = self._plans.get(inputs) or self._make_plan(inputs)
            if plan.needed:
                run = partial(self._run_below_autograd, keys, args, kwargs)
                return self._differentiate(plan, run, values)
        if self.written:
            # The kernel does this for the tensors that it sees, but a wrapper is not among them.
            values = self._by_name(args, kwargs)
            written = _tensors_in([values[name] for name in self.written])
            torch.autograd.graph.increment_version([t for t in written if _is_wrapper(t)])
        return self._run_below_autograd(keys, args, kwargs)

    def _refuse_tangents(self, values: Values) -> None:
        constants = {name for g in self.gradients if not g.formula for name in g.arguments}
        for name in values.keys() - (constants - self.written):
            if any(
                forward_ad.unpack_dual(t).tangent is not None for t in _tensors_in(values[name])
            ):
                raise NotImplementedError(
                    f"{self.name}(): argument '{name}' has a tangent, but only reverse-mode "
                    "differentiation is supported"
                )

    def _make_plan(self, inputs: tuple[str, ...]) -> Plan:
        wanting = set(inputs)
        unexplained = wanting.difference(*(each.arguments for each in self.gradients))
        for name in sorted(unexplained | (wanting & self.written)):
            remedy = f"add `{name}: <formula>` or `{name}: non_differentiable` under `backward:`"
            fault = f"has no gradient formula: {remedy} in its schema entry, or"
            if name in self.written:
                fault = "is written in place, which autograd cannot follow:"
            elif self.written:
                fault = "a call that writes to an argument, or to `out=`, has no gradient:"
            raise RuntimeError(
                f"{self.name}(): argument '{name}' requires grad but {fault} detach() the tensor, "
                "or call under torch.no_grad()"
            )
        return self._plans.setdefault(inputs, Plan(self, inputs))

    def _call_by_name(self, values: Values) -> Any:
        return self._run(**{key: values[name] for key, name in self._own_name.items()})

    def _fake(self, *args: Any, **kwargs: Any) -> Any:
        results = tuple(
            fake_results(self.full_name, self._call_by_name, self._by_name(args, kwargs))
        )
        return results[0] if len(results) == 1 else results or None


# `torch.compile` traces these two, and can look inside a closure but not an object.


def _dispatcher(op: Any, arguments: Values, defaults: Mapping[str, Any]) -> Target:
    positional = [name for name, each in arguments.items() if not each.kwarg_only]
    keywords = [(each.name, name) for name, each in arguments.items() if each.kwarg_only]

    def dispatch(given: Values) -> Any:
        values = {**defaults, **given}
        return op(
            *[values[name] for name in positional], **{key: values[name] for key, name in keywords}
        )

    return dispatch


def _restoring_returns(dispatch: Target, returns: Sequence[str | int], results: int) -> Target:
    def call(values: Values) -> Any:
        output = dispatch(values) if results > 1 else [dispatch(values)]
        returned = [values[at] if isinstance(at, str) else output[at] for at in returns]
        return tuple(returned) if len(returned) > 1 else returned[0]

    return dispatch if results == len(returns) else call


@cache
def _leads_to_kernel(raw_keys: int) -> bool:
    keys = torch._C.DispatchKeySet.from_raw_repr(raw_keys) & torch._C._after_autograd_keyset
    return keys.highestPriorityTypeId() in (torch._C.DispatchKey.CPU, torch._C.DispatchKey.CUDA)


def _as_torch(output: Any) -> Any:
    """A kernel with no tensor argument returns the package's own tensors."""
    if output is None or isinstance(output, torch.Tensor):
        return output
    if isinstance(output, tuple | list):
        return type(output)(map(_as_torch, output))
    if output.device.type == "meta":
        dtype = getattr(torch, str(output.dtype).rpartition(".")[2])
        return torch.empty_strided(output.shape, output.stride(), dtype=dtype, device="meta")
    return from_dlpack(output)


def _tensors_in(value: Any) -> Iterator[torch.Tensor]:
    if isinstance(value, torch.Tensor):
        yield value
    elif isinstance(value, list | tuple):
        for each in value:
            yield from _tensors_in(each)


def _is_wrapper(tensor: torch.Tensor) -> bool:
    return type(tensor).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__
