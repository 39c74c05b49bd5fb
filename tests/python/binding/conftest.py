"""One build: operators that echo their arguments, and a sample of PyTorch's with no kernels."""

from pathlib import Path

import pytest
import yaml

from tests.python.binding.pytorch_schema import read_entries, name_of

SAMPLE = """
    __and__ _cufft_clear_plan_cache _local_scalar_dense _pin_memory _test_string_default
    _test_optional_floatlist _to_cpu _fused_sgd _fused_sgd_ _sparse_coo_tensor_with_dims add add_ all
    arange avg_pool2d cat clamp convolution_backward fft_fft index lstm_mps_backward max
    native_layer_norm_backward promote_types q_scale qscheme random_ record_stream repeat
    select set_ squeeze sym_is_contiguous sym_size to where item
    equal logit
    _validate_sparse_compressed_tensor_args to_sparse _foreach_clamp_min
""".split()


@pytest.fixture(scope="session")
def sample_entries():
    return [entry for entry in read_entries() if name_of(entry) in SAMPLE]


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
