"""One build: operators that echo their arguments, and a sample of PyTorch's with no kernels."""

import re
from pathlib import Path

import pytest
import yaml

from tests.python.binding.pytorch_schema import name_of, read_entries

# Between them, these have every type that the file uses, and its awkward overloads.
SAMPLE = re.compile(
    "__and__|_cufft_clear_plan_cache|_foreach_clamp_min|_fused_sgd_?|_local_scalar_dense|"
    "_pin_memory|_sparse_coo_tensor_with_dims|_test_optional_floatlist|_test_string_default|"
    "_to_cpu|_validate_sparse_compressed_tensor_args|add_?|all|arange|avg_pool2d|cat|clamp|"
    "convolution_backward|equal|fft_fft|index|item|logit|lstm_mps_backward|max|"
    "native_layer_norm_backward|promote_types|q_scale|qscheme|random_|record_stream|repeat|select|"
    "set_|squeeze|sym_is_contiguous|sym_size|to|to_sparse|where"
)


@pytest.fixture(scope="session")
def sample_entries():
    return [entry for entry in read_entries() if SAMPLE.fullmatch(name_of(entry))]


@pytest.fixture(scope="session")
def project(scratch, sample_entries):
    return scratch(
        "callforms",
        source=Path(__file__).parent / "callforms",
        files={"sample.yaml": yaml.safe_dump(sample_entries, width=1000)},
        schemas=["native_functions.yaml", "sample.yaml"],
        missing_kernels="raise",
    ).build()


@pytest.fixture(scope="session")
def ops(project):
    return project.load()
