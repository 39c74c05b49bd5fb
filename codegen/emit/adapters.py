"""Writes `<package>/_adapters`: the adapters as they are, and a description of the operators."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ..lowering.adapters.operators import (
    Entry,
    lone_value_count,
    out_parts,
    paths_in_kind,
    tensor_facts,
)
from ..lowering.python.model import Function, Overload, Parameter
from ..lowering.python.results import named_result
from ..paths import ADAPTERS
from ..schema.model.body import Part
from ..schema.model.operator import Operator
from ..schema.model.outputs import Output, outputs_of, returned_argument
from ..schema.model.signature import Argument, Kind, Signature, Value, plain_spelling
from .python_values import Code, block, column, literal, record
from .render import BANNER, render

# How much of a framework has annotations varies by version, which must not fail an author's mypy.
_HEADER = f"# {BANNER}\n# mypy: ignore-errors\n"


def emit_adapters(entries: Mapping[str, Entry], functions: Sequence[Function]) -> dict[str, str]:
    operators = {name: each.operator for name, each in entries.items()}
    files = {
        "package/_adapters/operators.py": render(
            "adapters/operators.py.jinja",
            operators=[_operator(each, operators) for each in entries.values()],
            has_bodies=any(each.body for each in operators.values()),
            functions=[_function(each, entries) for each in functions],
        )
    }
    for path in sorted(ADAPTERS.rglob("*.py")):
        name = path.relative_to(ADAPTERS).as_posix()
        files[f"package/_adapters/{name}"] = _HEADER + path.read_text(encoding="utf-8")
    return files


def _operator(entry: Entry, operators: Mapping[str, Operator]) -> Code:
    operator, signature = entry.operator, entry.operator.signature
    outputs, autocast = outputs_of(signature), operator.autocast
    formulas: dict[str, object] = {}
    if operator.backward or operator.tangents:
        from .formulas import formula_record

        for field, derivatives in (
            ("gradients", operator.backward),
            ("tangents", operator.tangents),
        ):
            formulas[field] = column([formula_record(d, signature, operators) for d in derivatives])
        formulas["linear"] = _linear(operator)
    parser_name = entry.overload.signature.full_name
    return block(
        "Operator",
        operator.full_name,
        column([_argument(operator, each) for each in signature.arguments]),
        outputs=tuple(_output(operator, each) for each in outputs),
        returns=_returns(signature, outputs),
        entry=parser_name if parser_name != operator.full_name else "",
        out=entry.out,
        **formulas,
        formula_advice=operator.formula_advice,
        batchable=operator.is_batchable,
        broadcasts=bool(operator.elementwise),
        autocast=autocast and record("Autocast", autocast.to, result_like=autocast.result_like),
        is_random=operator.is_random,
        is_cast=operator.is_cast,
        gufunc=operator.gufunc and _gufunc(operator),
    )


def _linear(operator: Operator) -> object:
    from ..lowering.adapters.linearity import linear_by_formulas

    if operator.body and operator.body.part is Part.VALUE:
        return Code(f"LINEAR[{operator.full_name!r}]")
    return linear_by_formulas(operator)


def _gufunc(operator: Operator) -> Code:
    from ..lowering.adapters.gufuncs import allowed_dtypes, takes_axis

    return record("Gufunc", allowed_dtypes(operator), takes_axis=takes_axis(operator))


def _argument(operator: Operator, argument: Argument) -> Code:
    name, type_ = argument.name, plain_spelling(argument.type)
    if argument.kind is not Kind.TENSOR:
        value = _default(argument)
        return record("Argument", name, type_, default=value is not None and Code(literal(value)))
    facts = tensor_facts(operator, name)
    return record(
        "Argument",
        name,
        type_,
        default=_default(argument) == [] and Code("[]"),
        written=argument.is_mutable,
        layout=facts.layout and record("Layout", *facts.layout * (facts.layout != (-1, 1))),
        dtype=facts.dtype,
        on_host=facts.on_host,
        leading=facts.leading,
    )


def _default(argument: Argument) -> object:
    def listed(value: Value) -> object:
        return [listed(each) for each in value] if isinstance(value, tuple) else value

    return listed(argument.default.value) if argument.default else None


def _output(operator: Operator, output: Output) -> Code:
    facts = tensor_facts(operator, output.writes or output.name, bool(output.writes))
    parts = output.name, output.type, output.gradient
    return record("Output", *parts, writes=output.writes, leading=facts.leading)


def _returns(signature: Signature, outputs: list[Output]) -> tuple[int, ...]:
    places = {each.writes or each.position: index for index, each in enumerate(outputs)}
    arguments = (returned_argument(signature, each) for each in signature.returns)
    return tuple(places[each.name if each else at] for at, each in enumerate(arguments))


def _function(function: Function, entries: Mapping[str, Entry]) -> Code:
    forms = column([_form(each, function, entries) for each in function.overloads])
    return block("Function", function.name, forms, paths=tuple(paths_in_kind(function)))


def _form(overload: Overload, function: Function, entries: Mapping[str, Entry]) -> Code:
    def declared(signature: Signature | None) -> str:
        return signature.full_name if signature and signature.full_name in entries else ""

    parts, result = out_parts(overload), named_result(overload, function)
    out = overload.parameters[-1] if parts else None
    own = [each.argument for each in overload.parameters if each is not out]
    spellings = {}
    for alias in overload.aliases:
        parameter = overload.parameters[alias.index]
        keyword = alias.name if alias.deprecation else parameter.name
        spellings[keyword] = parameter.argument.name
    return block(
        "Form",
        "" if overload.is_out else declared(overload.signature),
        tuple(_parameter(each, each is out) for each in overload.parameters),
        overload.positional,
        out=parts,
        out_overload=declared(overload.signature if overload.is_out else overload.out_twin),
        defaults=overload.deprecation and {a.name: _default(a) for a in own if a.default},
        spellings=spellings,
        deprecation=overload.deprecation,
        result_type=result and result.attribute,
    )


def _parameter(parameter: Parameter, is_out: bool) -> Code:
    argument, type_ = parameter.argument, plain_spelling(parameter.argument.type)
    if is_out:
        type_ = max((plain_spelling(each.type) for each in parameter.arguments), key=len)
        type_ += "[]" * (len(parameter.arguments) > 1) + "?" * (not parameter.required)
    return record(
        "Parameter",
        "out" if is_out else argument.name,
        type_,
        repeat=lone_value_count(argument.type),
        written=argument.is_mutable,
    )
