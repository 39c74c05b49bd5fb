"""What the mocks share: streams, graphs, a caching allocator and DLPack."""

import ctypes
import math
import sys
import threading
from collections import defaultdict
from contextlib import contextmanager
from ctypes import byref, c_float, c_int, c_size_t, c_void_p

import pytest

from tests.cuda.support import extension
from tests.python.exchange.structures import DELETER, VERSIONED, Managed, managed_in, sizes

_new_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, c_void_p, ctypes.c_char_p, c_void_p)(
    ("PyCapsule_New", ctypes.pythonapi)
)
USED = b"used_dltensor_versioned"


class CudaError(RuntimeError):
    pass


def cuda(name, *arguments):
    if error := getattr(extension, f"mock_{name}")(*arguments):
        raise CudaError(f"{name} failed with CUDA error {error}")


@contextmanager
def as_modules(modules):
    with pytest.MonkeyPatch.context() as patch:
        for name, module in modules.items():
            patch.setitem(sys.modules, name, module)
        yield


def get_device():
    index = c_int()
    cuda("get_device", byref(index))
    return index.value


@contextmanager
def on_device(index):
    previous = get_device()
    cuda("set_device", index)
    try:
        yield
    finally:
        cuda("set_device", previous)


class Graph(c_void_p):
    def __del__(self, destroy=extension.mock_destroy_graph):
        destroy(self)


class Stream:
    def __init__(self, device, handle=None, blocking=False):
        if handle is None:
            made = c_void_p()
            with on_device(device):
                cuda("create_stream", byref(made), blocking)
            handle = made.value
        self.device, self.handle = device, handle

    def _queue(self, name, *arguments):
        with on_device(self.device):
            cuda(name, *arguments, c_void_p(self.handle))

    def fill(self, address, count, first, step=0):
        self._queue("fill", c_void_p(address), c_size_t(count), c_float(first), c_float(step))

    def download(self, address, count):
        values = (c_float * count)()
        self._queue("download", values, c_void_p(address), c_size_t(4 * count))
        return list(values)

    def upload(self, address, source, count):
        self._queue("upload", c_void_p(address), c_void_p(source), c_size_t(4 * count))

    def hold_up(self, waiter):
        """Make the stream with that handle wait for this one."""
        if waiter != self.handle:
            self._queue("wait_stream", c_void_p(waiter))

    def begin_capture(self):
        self._queue("begin_capture")

    def end_capture(self):
        graph = Graph()
        cuda("end_capture", c_void_p(self.handle), byref(graph))
        return graph

    def launch(self, graph):
        self._queue("launch_graph", graph)


class CurrentStreams(threading.local):
    def __init__(self):
        self.by_device = {}

    def get(self, device):
        return self.by_device.get(device) or Stream(device, handle=0)


class Pool:
    """Hands a freed block out again at once, to the stream that it was allocated for."""

    def __init__(self):
        self.free = defaultdict(list)

    def allocate(self, stream, nbytes):
        shelf = self.free[stream.device, stream.handle, nbytes]
        if shelf:
            return Block(shelf.pop(), shelf)
        address = c_void_p()
        with on_device(stream.device):
            cuda("allocate", byref(address), c_size_t(nbytes))
        return Block(address.value or 0, shelf)


class Block:
    def __init__(self, ptr, shelf):
        self.ptr, self.shelf = ptr, shelf

    def __del__(self):
        self.shelf.append(self.ptr)


_exports = {}
_forget = DELETER(lambda address, exports=_exports: exports.pop(address) and None)
ctypes.pythonapi.Py_IncRef(ctypes.py_object(_forget))  # A tensor may outlive this module.


def export(owner, address, device, shape, strides, code=2, bits=32):
    """A DLManagedTensorVersioned, which holds `owner` until its deleter is called."""
    managed = Managed(major=1, deleter=_forget, data=address, device_type=2, index=device)
    managed.ndim, managed.shape, managed.strides = len(shape), sizes(*shape), sizes(*strides)
    managed.code, managed.bits, managed.lanes = code, bits, 1
    _exports[ctypes.addressof(managed)] = (managed, owner)
    return managed


def is_exported(owner):
    return any(held is owner for _, held in list(_exports.values()))


def capsule_of(managed):
    return _new_capsule(ctypes.addressof(managed), VERSIONED, None)


class Imported:
    """Another framework's contiguous array, made ready for a stream and held."""

    def __init__(self, array, stream):
        capsule = array.__dlpack__(stream=stream.handle or 1, max_version=(1, 0))
        self.managed = managed_in(capsule)
        ctypes.pythonapi.PyCapsule_SetName(ctypes.py_object(capsule), USED)
        self.ptr = self.managed.data
        self.size = math.prod(self.managed.shape[: self.managed.ndim])

    def __del__(self, addressof=ctypes.addressof):
        self.managed.deleter(addressof(self.managed))
