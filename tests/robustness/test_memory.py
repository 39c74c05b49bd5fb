"""A conversion needs memory for its input and its output, and large results are given back."""

import pytest

from tests.python.samples import output_of
from tests.sanitizers import skip_if_sanitized

pytestmark = skip_if_sanitized("a sanitizer's own memory would be measured")

PRELUDE = """
        import numpy as np, opwright as ow
        from pathlib import Path
        def mebibytes(field):
            words = Path("/proc/self/status").read_text().split()
            return int(words[words.index(field + ":") + 1]) / 1024
        ow.to(np.ones(2**20), np.float32)
        ow.empty_cache()
"""


@pytest.mark.parametrize(
    "conversion",
    [
        "ow.to(x, np.float16)",
        "ow.to(x[::-1, ::2], np.complex128)",
        "ow.to(x.view(np.float64), np.float16)",
        "ow.contiguous(x.T)",
        "ow.to(x.view(np.uint8).T, np.int16, memory_format=ow.contiguous_format)",
    ],
)
def test_the_peak_is_the_input_plus_the_output(conversion):
    code = f"""
        x = np.ones((4096, 4096), np.float32)
        before = mebibytes("VmRSS")
        result = {conversion}
        print(mebibytes("VmHWM") - before - result.nbytes / 2**20)
    """
    assert abs(float(output_of(PRELUDE + code))) < 4


def test_large_results_of_every_size_return_to_the_system():
    code = """
        before = mebibytes("VmSize")
        for size in range(2**16, 2**26, 2**16 + 1):
            ow.empty(size, dtype=ow.uint8).numpy().__dlpack__()
        ow.empty_cache()
        print(mebibytes("VmSize") - before)
    """
    assert float(output_of(PRELUDE + code)) < 4
