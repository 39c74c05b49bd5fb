"""The generator's list of the names that the runtime takes agrees with a real extension."""

import opwright
from codegen.lowering.python.runtime_names import DTYPE_ALIASES, MODULE_NAMES, TENSOR_NAMES
from codegen.schema import Diagnostics, load
from tests.scratch import REPOSITORY

SCHEMA = load([REPOSITORY / "native_functions.yaml"], Diagnostics())
OPERATORS = {operator.name for operator in SCHEMA.operators}


def test_every_name_of_the_module_is_declared_or_reserved():
    assert set(vars(opwright._C)) - OPERATORS - {"_cuda"} <= {*MODULE_NAMES, *DTYPE_ALIASES}


def test_every_name_of_tensor_is_declared_or_reserved():
    assert set(vars(opwright.Tensor)) - OPERATORS <= TENSOR_NAMES
