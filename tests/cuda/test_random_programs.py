"""Random programs over several frameworks, streams and devices, against plain numbers.

Each framework orders only its own work, so all else is up to us. The stand-in runs work as late as
that ordering allows, and a GPU is stalled now and then to the same end.
"""

import random
from dataclasses import dataclass
from typing import Any

import pytest

import opwright as ow
from tests.cuda.frameworks import DEVICES, KINDS, Framework
from tests.cuda.support import ON_STANDIN


@dataclass(eq=False)
class Variable:
    owner: Framework
    array: Any
    device: int
    value: int


class Program:
    def __init__(self, frameworks, seed):
        self.frameworks, self.random = frameworks, random.Random(seed)
        self.variables, self.values = [], iter(range(1, 10**6))
        # PyTorch and CuPy free to the stream that allocated, so a program must not drop an array
        # that it has used on a later one.
        self.from_earlier_streams = []

    def fresh(self):
        owner, device = self.random.choice(self.frameworks), self.random.choice(DEVICES)
        value = next(self.values)
        return Variable(owner, owner.full(value, device), device, value)

    def pick(self):
        return self.random.choice(self.variables)

    def source(self):
        """An argument and its value: a variable, or a temporary that may be wrapped as ours."""
        form = self.random.choice(["variable", "temporary", "wrapped"])
        chosen = self.pick() if form == "variable" else self.fresh()
        return ow.from_dlpack(chosen.array) if form == "wrapped" else chosen.array, chosen.value

    def create(self):
        self.variables.append(self.fresh())

    def drop(self):
        if len(self.variables) > 3:
            self.variables.remove(self.pick())

    def overwrite(self):
        target = self.pick()
        target.value = next(self.values)
        if target.owner.is_mutable:
            target.owner.fill(target.array, target.value)
        else:
            target.array = target.owner.donate(target.array, target.value)

    def copy_into(self):
        if (target := self.pick()).owner.is_mutable:
            array, target.value = self.source()
            ow.copy_(target.array, array)

    def convert(self):
        source, device = self.pick(), self.random.choice(DEVICES)
        array = ow.to(source.array, f"cuda:{device}", copy=True)
        self.variables.append(Variable(source.owner, array, device, source.value))

    def make_ours(self):
        source = self.pick()
        array = ow.tensor(source.array)
        self.variables.append(Variable(self.frameworks[0], array, source.device, source.value))

    def reuse_memory(self):
        self.random.choice(self.frameworks).reuse_freed_memory(self.random.choice(DEVICES))

    def stall(self):
        self.random.choice(self.frameworks).stall(self.random.choice(DEVICES))

    def switch_stream(self):
        owner = self.random.choice(self.frameworks)
        if owner.name != "ours":
            self.from_earlier_streams += [v.array for v in self.variables if v.owner is owner]
        owner.switch_stream(self.random.choice(DEVICES))

    def check(self, variable=None):
        variable = variable or self.pick()
        assert variable.owner.value_of(variable.array) == variable.value, variable

    def run(self, steps):
        weights = {self.create: 2, self.drop: 5, self.overwrite: 4, self.copy_into: 8}
        weights |= {self.convert: 2, self.make_ours: 2, self.reuse_memory: 4, self.stall: 1}
        weights |= {self.switch_stream: 2, self.check: 1}
        self.create()
        for step in self.random.choices(list(weights), list(weights.values()), k=steps):
            step()
        for variable in self.random.sample(self.variables, len(self.variables)):
            self.check(variable)


@pytest.mark.parametrize("seed", range(60 if ON_STANDIN else 12))
def test_every_array_holds_what_the_program_put_there(framework, seed):
    frameworks = []
    # Some programs go without JAX, whose calls wait for the device and so can hide a fault.
    for name in list(KINDS)[: 3 + seed % 2]:
        try:
            frameworks.append(framework(name))
        except pytest.skip.Exception:
            continue
    Program(frameworks, seed).run(steps=120)
