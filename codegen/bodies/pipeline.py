"""From an entry with a body to the finished tree of one of its instances."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial, reduce

from ..schema.model.body import Body, Part
from ..schema.model.operator import Operator
from ..schema.text.diagnostics import Diagnostics, did_you_mean
from .derivatives.forward import tangents
from .derivatives.reverse import gradients, keep_decisions_in_order
from .derivatives.rules import without_derivatives
from .instances import Instance
from .passes.fuse import fuse
from .passes.prune import prune
from .passes.reductions import find_reductions
from .passes.results import write_results_in_place
from .passes.simplify import simplify
from .passes.zeros import spare_zeroing
from .reading.interface import read_body
from .reading.modules import Helper, Modules
from .reading.refusals import RefusalError
from .tree.nodes import Block

_Pass = Callable[[Block], Block]


class Compiler:
    """Faults go to `diagnostics`. A body that has any gives an empty tree."""

    def __init__(self, modules: Modules, diagnostics: Diagnostics) -> None:
        self.modules, self.diagnostics = modules, diagnostics
        self._read = cache(self._read_once)

    def tree(self, operator: Operator, instance: Instance) -> Block:
        body = operator.body
        assert body
        is_value = body.part is Part.VALUE
        tree = self._read(body.original.full_name, body, instance, not is_value)
        tidy = partial(prune, keeps_checks=is_value)
        passes: list[_Pass] = []
        if body.part in (Part.GRADIENT, Part.GRADIENT_TANGENT):
            passes += [partial(_gradients, body), tidy, simplify, tidy]
        if body.part in (Part.TANGENT, Part.GRADIENT_TANGENT):
            passes += [partial(_tangents, body), tidy]
        passes += [
            without_derivatives,
            tidy,
            simplify,
            tidy,
            find_reductions,
            tidy,
            spare_zeroing,
            write_results_in_place,
        ]
        tree = _through(passes, tree)
        keep_decisions_in_order(tree)
        return tree

    def for_machine(self, operator: Operator, instance: Instance) -> Block:
        assert operator.body
        return prune(fuse(self.tree(operator, instance)), operator.body.part is Part.VALUE)

    def _read_once(self, _: str, body: Body, instance: Instance, is_functional: bool) -> Block:
        try:
            tree, refusals = read_body(self._function(body), body, instance, is_functional)
        except RefusalError as error:
            refusals = [error]
        for each in refusals:
            self.diagnostics.error(each.location or body.location, each.message, each.hint)
        if refusals:
            return []
        # Sums are found first, while each read of a variable is still a load of its own.
        sums = partial(find_reductions, ops=("add",))
        return _through([sums, prune, simplify, prune, simplify, prune], tree)

    def _function(self, body: Body) -> Helper:
        path, _, name = body.function.rpartition(".")
        owner = ".".join(filter(None, (self.modules.package, path)))
        module = self.modules.require(owner)
        found = self.modules.member(owner, name)
        if not isinstance(found, Helper):
            hint = did_you_mean(name, getattr(module, "names", ()))
            raise RefusalError(f"the module '{owner}' has no function '{name}'", hint)
        return found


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
