"""The CUDA handlers, on the stand-in, called by xla_runtime.cpp as XLA would call them."""

from pathlib import Path

import pytest

from tests.scratch import REPOSITORY
from tests.standin import build_package

CODE = """
    import ctypes, sys
    sys.path.insert(0, {package!r})
    import hosted, numpy as np

    pointer = ctypes.pythonapi.PyCapsule_GetPointer
    pointer.restype, pointer.argtypes = ctypes.c_size_t, [ctypes.py_object, ctypes.c_char_p]
    capsules, _ = hosted._C._xla_handlers()
    handlers = {{name: ctypes.c_void_p(pointer(each, None)) for name, each in capsules.items()}}
    xla = ctypes.CDLL("./xla_runtime.so")
    xla.call.restype = ctypes.c_char_p
    print(*(xla.traits(handlers[name]) for name in ("cpu", "cuda", "captured_cuda")))

    calls = [("product", 0), ("reversed_product", 512), ("reversed_product", 0)]
    for name, spare in [*calls, ("previous_product", 512), ("previous_product", 512)]:
        rows = [1, 2, 3], [4, 5, 6], [0, 0, 0], [0] * 128
        arrays = [hosted.from_dlpack(np.array(row, "f4"), device="cuda") for row in rows]
        data = (ctypes.c_void_p * 4)(*(each.data_ptr() for each in arrays))
        diary = xla.call(handlers["cuda"], name.encode(), data, spare).decode()
        print(diary, arrays[2].tolist())
        del arrays

    client = ctypes.CDLL("./client.so").call
    client.restype, table = ctypes.c_char_p, ctypes.c_void_p(hosted.table_address())
    print(client(table, b"device_index", b"run", b"td", (ctypes.c_int64 * 1)(1)).decode())
"""


@pytest.mark.slow
def test_a_kernel_gets_xlas_stream_and_scratch_memory(hosted_project, tmp_path):
    (tmp_path / "opwright").symlink_to(REPOSITORY / "csrc")
    source = Path(__file__).with_name("xla_runtime.cpp")
    flags = ("-std=c++20", "-shared", "-fPIC", f"-I{tmp_path}")
    hosted_project.run("c++", *flags, source, "-o", "xla_runtime.so", LD_PRELOAD="")
    client, headers = source.with_name("client.c"), f"-I{REPOSITORY}/csrc/hosts"
    hosted_project.run("cc", "-shared", "-fPIC", headers, client, "-o", "client.so", LD_PRELOAD="")
    package = str(build_package(hosted_project.root, "hosted"))
    traits, plain, with_scratch, starved, first, second, index = hosted_project.python(
        CODE.format(package=package)
    ).splitlines()
    assert traits == "0 0 1"
    assert plain == " [4.0, 10.0, 18.0]"
    assert with_scratch == "allocate; free; [18.0, 10.0, 4.0]"
    assert starved == "allocate; fail 8 XLA's own words; [0.0, 0.0, 0.0]"
    assert first == "allocate; free; " * 3 + "[0.0, 0.0, 0.0]"
    assert second == "allocate; free; " * 2 + "[4.0, 10.0, 18.0]"
    assert index == "place 0.0 bits 32 shape 1; -1 0 0"
