"""Lowers `elementwise`: which scalar function to call, in which file, on which types."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping

from ...cxx.homes import ScalarFunction, find_scalar_function
from ...cxx.sources import Sources
from ...schema.model.operator import Operator
from ...schema.model.shape import DtypeSource
from .names import namespace_name
from .routes import split_kernel_name
from .table_model import Elementwise, Parameter
from .types import element_type


def lower_elementwise(
    operator: Operator,
    parameters: tuple[Parameter, ...],
    variables: Mapping[str, str],
    find: Callable[[str, str], ScalarFunction | None],
) -> Elementwise | None:
    """`parameters` end with the allocated result; `variables` names the template parameters."""
    contract = operator.contract
    if not (operator.elementwise and contract):
        return None
    elements = {}
    for spec in (*contract.arguments, *contract.results):
        dtype = spec.shapes[0].dtype
        is_variable = dtype.source is DtypeSource.VARIABLE
        elements[spec.name] = variables[dtype.name] if is_variable else element_type(dtype.name)
    arguments = parameters[: len(operator.signature.arguments)]
    output = next((each for each in arguments if each.argument.is_mutable), parameters[-1])
    # A keyword-only output is only written, while one that works in place is read as well.
    read = [each for each in arguments if each is not output or not each.argument.keyword_only]
    namespace, name = split_kernel_name(operator.elementwise)
    return Elementwise(
        qualified_namespace=namespace,
        name=name,
        source=find(namespace, name),
        template_parameters=tuple(variables.values()),
        arguments=tuple((each, elements.get(each.argument.name)) for each in read),
        output=output,
        output_type=elements[output.argument.name],
    )


def check_scalar_functions(operators: Iterable[Operator], package: str, sources: Sources) -> None:
    """Raise what lowering would for the scalar functions, without lowering anything."""
    for function in dict.fromkeys(each.elementwise for each in operators if each.elementwise):
        find_scalar_function(sources, namespace_name(package), *split_kernel_name(function))
