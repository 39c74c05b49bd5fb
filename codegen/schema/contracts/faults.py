"""Finds what is wrong with a contract as a whole, when each of its lines could be read."""

from __future__ import annotations

from collections.abc import Iterator

from ..model.contract import Contract
from ..model.expression import Builtin, Name, Role, names_in, walk
from ..model.operator import Operator
from ..model.shape import size_of
from ..text.diagnostics import did_you_mean
from ..text.source import Location
from .dtype_groups import differing_defaults
from .lines import Lines
from .names import Names
from .runs import in_divisible_order

_Fault = tuple[Location, str, str]

_HOW_TO_BIND = "it must stand alone in an argument's shape, or be the only unknown in 'a * n + b'"


def unbound_variables(lines: Lines) -> Iterator[_Fault]:
    """A variable is fixed by an argument, or by the others in its combinations."""
    taken = {name for line in lines.arguments.values() for name in line.mentions}
    used = taken.union(*(line.mentions for line in lines.results.values()))
    for group in lines.groups:
        columns = [index for index, name in enumerate(group.variables) if name in taken]
        distinct = {tuple(each[index] for index in columns) for each in group.combinations}
        if len(distinct) < len(group.combinations) or used.isdisjoint(group.variables):
            name = next(name for name in group.variables if name not in taken)
            hint = f"use it for an argument under 'tensors', as in 'x: {name}[...]'"
            yield group.location, f"dtype '{name}' is never bound", hint


def unbound_names(lines: Lines, names: Names) -> Iterator[_Fault]:
    arguments = [each.name for each in lines.signature.arguments]
    reported = {*lines.variables, *names.runs}
    every = (*lines.arguments.values(), *lines.results.values())
    for name, location in (pair for line in every for pair in line.mentions.items()):
        if name not in names.dimensions and name not in reported:
            near = did_you_mean(name, [*names.dimensions, *names.runs, *arguments])
            hint = "put it in an argument's shape" if name == "..." else near or _HOW_TO_BIND
            yield location, f"dimension '{name}' is never bound", hint
            reported.add(name)


def contract_faults(
    contract: Contract, operator: Operator, lines: Lines, names: Names
) -> Iterator[_Fault]:
    """Those that can be judged only once every name is bound."""
    arguments = operator.signature.arguments
    absent = {each.name for each in arguments if each.is_optional or not each.is_tensor}
    yield from _argument_faults(contract, lines, names, absent)
    yield from _result_faults(contract, lines, names)
    yield from _default_faults(contract, absent)
    yield from _copy_faults(contract, operator)


def _argument_faults(
    contract: Contract, lines: Lines, names: Names, absent: set[str]
) -> Iterator[_Fault]:
    divisible = in_divisible_order(contract.arguments, absent)
    for spec in contract.arguments:
        if spec not in divisible:
            hint = "put an 'e @ dim' between them, or bind all but one in another required tensor"
            yield (
                spec.location,
                "a shape can have only one '...' or '*name' of unknown length",
                hint,
            )
        argument = lines.signature.argument(spec.name)
        if argument and not argument.is_tensor and len(spec.shapes) > 1:
            # Only a list's first element binds anything.
            for name, location in lines.arguments[spec.name].mentions.items():
                is_in_all = all(shape.dtype.name == name for shape in spec.shapes)
                if name not in names.certain and not is_in_all:
                    hint = "use it in every alternative, or write '_'"
                    yield location, f"the elements of '{spec.name}' may not share '{name}'", hint


def _result_faults(contract: Contract, lines: Lines, names: Names) -> Iterator[_Fault]:
    for spec in contract.results:
        shape, (_, mentions, tokens) = spec.shapes[0], lines.results[spec.name]
        parts = [each.expression for each in filter(None, map(size_of, shape.dimensions))]
        parts += [run for run in shape.runs if run.role is Role.RUN]
        is_conditional = spec.condition or tokens.word
        absent = () if is_conditional else (name for p in parts for name in names.uncertain_in(p))
        for name in dict.fromkeys(absent):
            if name not in mentions:
                hint = f"write 'a if {name} is not None else b'"
                yield spec.location, f"a result's size cannot depend on the optional '{name}'", hint
            else:
                message = f"dimension '{name}' is not bound in every call"
                yield mentions[name], message, "bind it in a tensor that is required"
        model = contract.argument(spec.like or "")
        ranks = {each.rank for each in model.shapes} if model else {None}
        if shape.rank is not None and ranks.isdisjoint({None, shape.rank}):
            hint = "like() takes the order of as many dimensions"
            yield spec.location, f"'{spec.name}' and '{spec.like}' differ in rank", hint


def _default_faults(contract: Contract, absent: set[str]) -> Iterator[_Fault]:
    """A call on Meta tensors has no device to choose a result's dtype by."""
    for spec in contract.results:
        # A result that is made only when a tensor is given can rely on that tensor.
        asked = names_in(spec.condition.expression) if spec.condition else ()
        missing = absent.difference(each.name for each in asked)
        present = (each for each in contract.arguments if each.name not in missing)
        alternatives = ({shape.dtype.name for shape in each.shapes} for each in present)
        certain = {names.pop() for names in alternatives if len(names) == 1}
        name = spec.shapes[0].dtype.name
        for group in (each for each in contract.dtypes if name in each.variables):
            if defaults := differing_defaults(group, name, certain):
                found = " and ".join(f"{dtype} on {key}" for key, dtype in defaults.items())
                message = f"where no tensor binds '{name}', '{spec.name}' would be {found}"
                hint = "start every key's list with the same dtype, or bind it in a required tensor"
                yield spec.location, message, hint


def _copy_faults(contract: Contract, operator: Operator) -> Iterator[_Fault]:
    """What would hold of the caller's tensor, but not of the copy that the kernel may be given."""
    specs = (each for each in contract.arguments if each.name in operator.copied)
    restrided = {s.name: s for s in specs if s.contiguous or s.channels_last or s.strides}
    for requirement in contract.requires:
        for node in walk(requirement.expression):
            match node:
                case Builtin("stride", Name(name)) if name in restrided:
                    message = f"'{name}' may be copied to other strides"
                    yield requirement.location, message, "say which with 'strides(...)' instead"
    for result in contract.results:
        model = restrided.get(result.like or "")
        if model and not (model.contiguous or model.channels_last):
            message = f"'{model.name}' may be copied to another order, so nothing can be like it"
            yield result.location, message, "leave out like(), or the 'copy' under 'accepts'"
