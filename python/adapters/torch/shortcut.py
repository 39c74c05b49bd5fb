"""Records a call for `backward` with no trip through the dispatcher, when nothing else is going on.

This is the common call of a training loop, so each operator gets straight-line code. For
`product(Tensor x, Tensor weight, float eps)`, whose formulas each use the other tensor:

    def forward(ctx, a0, a1, a2):
        (n0, n1, n2) = ctx.needs_input_grad
        r0 = output = direct(a0, a1, a2)
        ctx.to_save = (a1 if n0 else None, a0 if n1 else None)
        ctx.constants = (a2,)
        return output

    def backward(ctx, g0):
        (n0, n1, n2) = ctx.needs_input_grad
        (t0, t1) = ctx.saved_tensors
        (c0,) = ctx.constants
        v = {'weight': t0, 'x': t1, 'eps': c0, 'grad': g0}
        d0 = d1 = d2 = None
        if n0: d0 = f0(v, xp, ops)
        if n1: d1 = f1(v, xp, ops)
        return (d0 if n0 else None, d1 if n1 else None, d2 if n2 else None)
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from ..common.description import Formula
from ..common.formulas import gradient_formulas, without_grad
from . import arrays, private
from .fake import dimensions
from .operator import Operator
from .recording import function_name
from .source import function, listed


def has_shortcut(operator: Operator) -> bool:
    types = {each.type for each in operator.tensors} | {each.type for each in operator.results}
    is_simple = types <= {"Tensor", "Tensor?"} and not operator.written
    return is_simple and bool(operator.described.gradients and operator.results)


def shortcut(operator: Operator) -> Callable[..., Any]:
    """Takes every argument, in order."""
    described, writer = operator.described, _Writer(operator)
    scope = {
        "direct": operator.direct,
        "xp": arrays,
        "ops": operator.library.callees,
        "refuse": partial(gradient_formulas, described),
        "dimensions": partial(dimensions, described.full_name),
        "mark": _mark_constant,
        **{f"f{at}": each.evaluate for at, each in enumerate(writer.formulas)},
    }
    apply: Callable[..., Any] = private.autograd_function(
        function_name(operator),
        forward=function("forward", ["ctx", *writer.arguments("a")], writer.forward(), scope),
        backward=function("backward", ["ctx", *writer.results("g")], writer.backward(), scope),
    )
    return apply


def _mark_constant(ctx: Any, *outputs: Any) -> None:
    ctx.mark_non_differentiable(*(each for each in outputs if each is not None))


class _Writer:
    """A variable is a letter and a position, so that no name in the schema can clash with one."""

    def __init__(self, operator: Operator) -> None:
        self.operator, self.names = operator, operator.names
        self.result_names = [each.name for each in operator.results]
        self.formulas = [each for each in operator.described.gradients if each.evaluate]
        saves = dict.fromkeys(name for each in self.formulas for name in each.saves)
        tensors = {each.name for each in operator.tensors} | ({*self.result_names} - {*self.names})
        self.tensors = [name for name in saves if name in tensors]
        self.constants = [name for name in saves if name not in tensors]

    def arguments(self, letter: str) -> list[str]:
        return [f"{letter}{at}" for at in range(len(self.names))]

    def results(self, letter: str) -> list[str]:
        return [f"{letter}{at}" for at in range(len(self.result_names))]

    def forward(self) -> Iterator[str]:
        described, results = self.operator.described, self.results("r")
        yield f"{listed(self.arguments('n'))} = ctx.needs_input_grad"
        explained = {name for each in described.gradients for name in each.targets}
        for name in (each.name for each in self.operator.tensors if each.name not in explained):
            yield f"if {self._variable('n', name)}: refuse([{name!r}])"
        yield f"{', '.join(results)} = output = direct{listed(self.arguments('a'))}"
        if users := [each for each in self.formulas if each.has_dimensions]:
            given = _dictionary(zip(self.names, self.arguments("a"), strict=True))
            yield f"known = dimensions({given}) if {self._wants(users)} else {{}}"
        if self.tensors:
            yield f"ctx.{private.SAVED_TENSORS} = {listed(map(self._kept_tensor, self.tensors))}"
        if self.constants:
            yield f"ctx.constants = {listed(map(self._value, self.constants))}"
        unused = without_grad(described)
        if constant := [f"r{at}" for at, name in enumerate(self.result_names) if name in unused]:
            yield f"mark(ctx, {', '.join(constant)})"
        if len(self.formulas) < len(described.gradients):
            yield f"if not ({self._wants(self.formulas)}): mark(ctx, {', '.join(results)})"
        yield "return output"

    def backward(self) -> Iterator[str]:
        tensors = {name: f"t{at}" for at, name in enumerate(self.tensors)}
        constants = {name: f"c{at}" for at, name in enumerate(self.constants)}
        seeds = zip(
            (each.gradient for each in self.operator.results), self.results("g"), strict=True
        )
        yield f"{listed(self.arguments('n'))} = ctx.needs_input_grad"
        if tensors:
            yield f"{listed(tensors.values())} = ctx.saved_tensors"
        if constants:
            yield f"{listed(constants.values())} = ctx.constants"
        yield f"v = {_dictionary([*tensors.items(), *constants.items(), *seeds])}"
        yield f"{' = '.join(self.arguments('d'))} = None"
        for at, formula in enumerate(self.formulas):
            targets = ", ".join(self._variable("d", name) for name in formula.targets)
            yield f"if {self._wants([formula])}: {targets} = f{at}(v, xp, ops)"
        # A formula for several arguments gives a gradient even for an absent one.
        pairs = zip(self.arguments("d"), self.arguments("n"), strict=True)
        yield f"return {listed(f'{found} if {needed} else None' for found, needed in pairs)}"

    def _variable(self, letter: str, argument: str) -> str:
        return f"{letter}{self.names.index(argument)}"

    def _wants(self, formulas: Iterable[Formula]) -> str:
        needs = (self._variable("n", name) for each in formulas for name in each.targets)
        return " or ".join(needs) or "False"

    def _kept_tensor(self, name: str) -> str:
        users = (each for each in self.formulas if name in each.saves)
        return f"{self._value(name)} if {self._wants(users)} else None"

    def _value(self, name: str) -> str:
        """Of what a formula `saves`."""
        owner, _, fact = name.partition(".")
        if owner in self.names:
            value = self._variable("a", owner)
        elif owner in self.result_names:
            value = f"r{self.result_names.index(owner)}"
        else:
            value = f"known.get({owner!r})"
        return f"getattr({value}, {fact!r}, None)" if fact else value


def _dictionary(pairs: Iterable[tuple[str, str]]) -> str:
    return f"{{{', '.join(f'{key!r}: {value}' for key, value in pairs)}}}"
