"""The tangents of a tree's outputs: each value that varies is followed by its own tangent."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import partial, reduce

from ..tree.dtypes import BOOL, constant
from ..tree.nodes import Array, Block, Grow, Role, Store, Value
from ..tree.rewriter import Rewriter
from .rules import share, varying


def tangents(
    tree: Block, inputs: Mapping[str, str], outputs: Mapping[str, str], switches: Mapping[str, str]
) -> Block:
    """`inputs` and `outputs` name the tangent of each operand. The outputs themselves are dropped.

    The tangent of an input in `switches` counts as zero unless that `bool` argument is true.
    """
    return _Forward(tree, inputs, outputs, switches).run(tree)


class _Forward(Rewriter):
    def __init__(
        self,
        tree: Block,
        inputs: Mapping[str, str],
        outputs: Mapping[str, str],
        switches: Mapping[str, str],
    ) -> None:
        super().__init__()
        self.inputs, self.outputs, self.switches = inputs, outputs, switches
        self.varying = varying(tree, inputs)
        self.tangents: dict[Value, Value] = {}
        self.shadows: dict[Array, Array] = {}

    def declare(self, array: Array) -> None:
        super().declare(array)
        names = self.inputs if array.role is Role.INPUT else self.outputs
        name = names.get(array.name) if array.is_operand else None
        if name or (array in self.varying and not array.is_operand):
            self.shadows[array] = replace(self.arrays[array], name=name or f"{array.name}_tangent")
            self.b.add(self.shadows[array])

    def load(self, load: Value) -> Value:
        array = load.detail
        if load in self.varying:
            tangent = self.b.load(self.shadows[array], self.get_all(load.operands))
            if array.is_operand and (switch := self.switches.get(array.name)):
                is_on = self.b.parameter("number", BOOL, (switch, 0), switch)
                tangent = self.b.formula("t if is_on else 0", is_on=is_on, t=tangent)
            self.tangents[load] = tangent
        return super().load(load)

    def value(self, value: Value) -> Value:
        self.values[value] = super().value(value)
        if value in self.varying:
            shares = (
                share(self, value, position, self.tangents[operand], value.dtype)
                for position, operand in enumerate(value.operands)
                if operand in self.varying
            )
            self.tangents[value] = reduce(partial(self.b.apply, "add"), filter(None, shares))
        return self.values[value]

    def store(self, store: Store) -> None:
        if not store.array.is_operand:
            super().store(store)
        is_varying = store.value in self.varying
        if store.array in self.shadows and (is_varying or not store.combine):
            tangent = self.tangents[store.value] if is_varying else constant(0, store.value.dtype)
            self.b.store(
                self.shadows[store.array], self.get_all(store.indices), tangent, store.combine
            )

    def grow(self, grow: Grow) -> None:
        super().grow(grow)
        if grow.array in self.shadows:
            self.b.grow(self.shadows[grow.array], self.get(grow.size))
