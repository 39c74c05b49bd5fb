"""Runs a body's trees as the Python that `opwright explain` prints, which needs no compiler."""

import re

from opwright.codegen.bodies.explain import as_python
from opwright.codegen.bodies.pipeline import Compiler
from opwright.codegen.bodies.reading.modules import Modules
from opwright.codegen.schema import Diagnostics
from opwright.codegen.schema.loader import loads
from opwright.codegen.schema.model.instances import instances_of


def compiler_of(module):
    return Compiler(Modules("", texts={"kernels": ("kernels.py", module)}), Diagnostics())


def printed(entry, module, parts=slice(None)):
    """Each of the entry's operators, the derived ones too, as a function of one position."""
    compiler = compiler_of(module)
    diagnostics = compiler.diagnostics
    operators = loads(entry, diagnostics).operators
    functions = []
    for operator in operators[parts]:
        instance = instances_of(operator)[0]
        tree = compiler.tree(operator, instance)
        diagnostics.raise_if_failed()
        # Memory that was never written must not pass for zeros.
        text = re.sub(r"np.empty\((.*), ", r"np.full(\1, 77, ", as_python(operator, instance, tree))
        functions.append(defined(text)[operator.name.lstrip("_")])
    diagnostics.raise_if_failed()
    return functions


def defined(text):
    names = {}
    exec(compile(text, "<text>", "exec"), names)
    return names
