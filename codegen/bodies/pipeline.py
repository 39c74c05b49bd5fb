"""From an entry with a body to the finished tree of one of its instances."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial, reduce

from ..schema.model.body import Body, Part
from ..schema.model.instances import Instance, instances_of
from ..schema.model.operator import Operator
from ..schema.text.diagnostics import Diagnostics, did_you_mean
from .derivatives.forward import tangents
from .derivatives.reverse import gradients, keep_decisions_in_order
from .derivatives.rules import without_derivatives
from .linearity import products_in
from .passes.contents import put_off_contents
from .passes.fuse import fuse
from .passes.prune import prune
from .passes.reductions import find_reductions
from .passes.results import write_results_in_place
from .passes.rows import copy_changing_rows
from .passes.simplify import simplify
from .reading.interface import read_body
from .reading.modules import Helper, Modules
from .reading.refusals import RefusalError
from .tree.nodes import Array, Block

_Pass = Callable[[Block], Block]


@dataclass
class _Reading:
    tree: Block

    @cached_property
    def prepared(self) -> Block:
        """What the value and every derivative start from."""
        # Sums are found first, while each read of a variable is still a load of its own.
        sums = partial(find_reductions, ops=("add",))
        tidy = _prune_all_but_operands
        return _through([sums, tidy, simplify, tidy, simplify, tidy], self.tree)


def _prune_all_but_operands(tree: Block) -> Block:
    """An input that is never read still has a gradient, which must be filled with zeros."""
    return prune(tree, wanted=[e for e in tree if isinstance(e, Array) and e.is_operand])


class Compiler:
    """Faults go to `diagnostics`. A body that has any gives an empty tree."""

    def __init__(self, modules: Modules, diagnostics: Diagnostics) -> None:
        self.modules, self.diagnostics = modules, diagnostics
        self._readings: dict[tuple[str, Instance, bool], _Reading] = {}
        self._finished: dict[tuple[str, Instance], Block] = {}

    def check(self, operator: Operator) -> None:
        """Only reading can refuse a body, so no pass is run."""
        for instance in instances_of(operator):
            self._read(operator, instance)

    def products(self, operator: Operator) -> set[tuple[str, str]]:
        """The pairs of arguments in which the value is not linear, in any instance."""
        names = [each.name for each in operator.signature.arguments]
        trees = (self._read(operator, each).tree for each in instances_of(operator))
        return {pair for tree in trees for pair in products_in(tree, names)}

    def tree(self, operator: Operator, instance: Instance) -> Block:
        body = operator.body
        assert body
        is_value = body.part is Part.VALUE
        tidy = partial(prune, keeps_checks=is_value)
        passes: list[_Pass] = [] if is_value else [put_off_contents, _prune_all_but_operands]
        if body.part in (Part.GRADIENT, Part.GRADIENT_TANGENT):
            passes += [copy_changing_rows, partial(_gradients, body), tidy, simplify, tidy]
        if body.part in (Part.TANGENT, Part.GRADIENT_TANGENT):
            passes += [partial(_tangents, body), tidy]
        passes += [
            without_derivatives,
            tidy,
            simplify,
            tidy,
            find_reductions,
            tidy,
            keep_decisions_in_order,
            put_off_contents,
            tidy,
            write_results_in_place,
        ]
        return _through(passes, self._read(operator, instance).prepared)

    def for_machine(self, operator: Operator, instance: Instance) -> Block:
        """The tree that is printed for every device."""
        assert operator.body
        if (key := (operator.full_name, instance)) not in self._finished:
            tree = fuse(self.tree(operator, instance))
            self._finished[key] = prune(tree, operator.body.part is Part.VALUE)
        return self._finished[key]

    def _read(self, operator: Operator, instance: Instance) -> _Reading:
        """A derivative shares the value's reading, if it can."""
        body = operator.body
        assert body
        is_functional = body.part is not Part.VALUE and _has_other_operands(operator)
        if (key := (body.original.full_name, instance, is_functional)) not in self._readings:
            try:
                tree, refusals = read_body(self._function(body), body, instance, is_functional)
            except RefusalError as error:
                refusals = [error]
            for each in refusals:
                self.diagnostics.error(each.location or body.location, each.message, each.hint)
            self._readings[key] = _Reading([] if refusals else tree)
        return self._readings[key]

    def _function(self, body: Body) -> Helper:
        path, _, name = body.function.rpartition(".")
        owner = ".".join(filter(None, (self.modules.package, path)))
        module = self.modules.require(owner)
        found = self.modules.member(owner, name)
        if not isinstance(found, Helper):
            hint = did_you_mean(name, getattr(module, "names", ()))
            raise RefusalError(f"the module '{owner}' has no function '{name}'", hint)
        return found


def _has_other_operands(derived: Operator) -> bool:
    """A derivative only reads what the body writes, and may be told the sizes of its results."""
    assert derived.body
    assert derived.contract
    arguments = derived.body.original.signature.arguments
    return bool(derived.contract.dimensions) or any(each.is_mutable for each in arguments)


def _through(passes: list[_Pass], tree: Block) -> Block:
    return reduce(lambda done, step: step(done), passes, tree)


def _gradients(body: Body, tree: Block) -> Block:
    seeds, wanted = body.named("seed", body.outputs), body.named("wanted", body.shared)
    return gradients(tree, body.named("gradient", body.inputs), seeds, wanted)


def _tangents(body: Body, tree: Block) -> Block:
    if body.part is Part.TANGENT:
        return tangents(
            tree, body.named("tangent", body.inputs), body.named("change", body.outputs), {}
        )
    seeds = list(body.named("seed", body.outputs).values())
    outputs = body.named("change", list(body.named("gradient", body.inputs).values()))
    return tangents(
        tree,
        body.named("tangent", [*body.inputs, *seeds]),
        outputs,
        dict.fromkeys(seeds, body.moves),
    )
