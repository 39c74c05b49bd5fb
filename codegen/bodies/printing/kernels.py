"""Each instance of a body as a struct with two functions, which the runtime's headers then run."""

from __future__ import annotations

from ..layout import Layout
from ..passes.prune import prune
from ..schedule.cpu import Schedule, schedule_for_cpu
from ..schedule.gpu import schedule_for_gpu
from ..schedule.positions import over_positions
from ..tree.nodes import Block, Value, reachable, sources_of, walk
from .accesses import Cpu
from .cpp import Cpp
from .cuda import Cuda

_FROM_TOOLKIT = ("expm1", "log1p", "tanh", "erf")


def needs_toolkit(tree: Block) -> bool:
    return any(isinstance(each, Value) and each.op in _FROM_TOOLKIT for each in walk(tree))


def print_for_cpu(tree: Block, layout: Layout, name: str, has_lanes: bool) -> str:
    schedule = schedule_for_cpu(over_positions(tree), has_lanes)
    printer = Cpu(tree := prune(schedule.tree), layout)
    with printer.indented("static void run([[maybe_unused]] const Call& call) {"), printer.owning():
        printer.block(tree)
    return _struct(name, _estimate(schedule, layout, "Estimate", "Call"), printer.lines)


def print_for_gpu(tree: Block, layout: Layout, name: str) -> str:
    schedule = schedule_for_gpu(tree)
    printer = Cuda(tree := prune(schedule.tree), layout)
    opener = "static __device__ void run(DeviceCall call, Turns turns, const Team& team) {"
    with printer.indented(opener), printer.owning(), printer.indented("while (turns.next(call)) {"):
        printer.block(tree)
    return _struct(name, _estimate(schedule, layout, "DeviceEstimate", "Arguments"), printer.lines)


def _estimate(schedule: Schedule, layout: Layout, result: str, call: str) -> list[str]:
    needed = reachable(schedule.estimates, sources_of(schedule.tree))
    printer = Cpp(values := [each for each in schedule.tree if each in needed], layout)
    with printer.indented(f"static {result} estimate([[maybe_unused]] const {call}& call) {{"):
        printer.block(values)
        printer.line(f"return {{{printer.listed(schedule.estimates)}}};")
    return printer.lines


def _struct(name: str, first: list[str], second: list[str]) -> str:
    lines = (f"  {each}".rstrip() for each in (*first, "", *second))
    return "\n".join([f"struct {name} {{", *lines, "};"])
