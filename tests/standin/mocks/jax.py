"""JAX, for vectors of float32: one stream for each device, which no caller can see."""

import sys
from functools import cache
from types import SimpleNamespace

from . import device

_pool = device.Pool()
_stream = cache(device.Stream)


class Array:
    itemsize = 4
    is_ready = False

    def __init__(self, memory, size, index):
        self.memory, self.size, self.index = memory, size, index

    def tolist(self):
        self.is_ready = True
        return _stream(self.index).download(self.memory.ptr, self.size)

    def __dlpack_device__(self):
        return 2, self.index

    def __dlpack__(self, *, stream=None, max_version=None):
        if stream is None and not self.is_ready:
            self.tolist()
        elif stream is not None:
            _stream(self.index).hold_up(stream)
        managed = device.export(self.memory, self.memory.ptr, self.index, [self.size], [1])
        return device.capsule_of(managed)


def _full(size, value, dtype, device):
    array = Array(_pool.allocate(_stream(device), 4 * size), size, device)
    _stream(device).fill(array.memory.ptr, size, value)
    return array


def _from_dlpack(array):
    index = array.__dlpack_device__()[1]
    memory = device.Imported(array, _stream(index))
    return Array(memory, memory.size, index)


def donate(array, value):
    """A compiled function that takes over its argument's buffer, and fills it."""
    if isinstance(array.memory, device.Imported):
        return _full(array.size, value, "float32", array.index)
    if device.is_exported(array.memory):
        raise RuntimeError("a buffer with an external reference cannot be donated")
    result = Array(array.memory, array.size, array.index)
    array.memory = None
    _stream(result.index).fill(result.memory.ptr, result.size, value)
    return result


def default_backend():
    return "gpu"


def devices():
    return [0, 1]


numpy = SimpleNamespace(full=_full, from_dlpack=_from_dlpack)
config = SimpleNamespace(jax_enable_x64=False)
core = SimpleNamespace(Tracer=type("Tracer", (), {}))
export = SimpleNamespace(is_symbolic_dim=lambda value: False)


def installed():
    return device.as_modules(
        {"jax": sys.modules[__name__], "jax.numpy": numpy, "jax.export": export}
    )
