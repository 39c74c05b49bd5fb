"""CuPy, for vectors of float32. Its streams wait for the default one unless told not to."""

import sys
from types import SimpleNamespace

from . import device

_current = device.CurrentStreams()
_pool = device.Pool()
float32 = "float32"


class Stream(device.Stream):
    def __init__(self, non_blocking=False):
        super().__init__(device.get_device(), blocking=not non_blocking)
        self.ptr = self.handle

    def use(self):
        _current.by_device[self.device] = self

    def record(self):
        return self

    def wait_event(self, event):
        event.hold_up(self.handle)

    def end_capture(self):
        graph = super().end_capture()
        return SimpleNamespace(launch=lambda: _current.get(self.device).launch(graph))


def _get_current_stream(index):
    stream = Stream.__new__(Stream)
    stream.device = index
    stream.ptr = stream.handle = _current.get(index).handle
    return stream


cuda = SimpleNamespace(
    Stream=Stream,
    Device=device.on_device,
    get_current_stream=_get_current_stream,
    alloc=lambda nbytes: _pool.allocate(_current.get(device.get_device()), nbytes),
)


class ndarray:  # noqa: N801
    def __init__(self, memory, size, index, step=1):
        self.memory, self.size, self.step = memory, size, step
        self.device = SimpleNamespace(id=index)

    def __getitem__(self, key):
        assert key == slice(None, None, -1)
        return ndarray(self.memory, self.size, self.device.id, -self.step)

    def fill(self, value):
        _current.get(self.device.id).fill(self.memory.ptr, self.size, value)

    def tolist(self):
        return _current.get(self.device.id).download(self.memory.ptr, self.size)[:: self.step]

    def __dlpack_device__(self):
        return 2, self.device.id

    def __dlpack__(self, *, stream=None, max_version=None):
        if stream != -1:
            _current.get(self.device.id).hold_up(stream or 1)
        first = self.memory.ptr + (4 * (self.size - 1) if self.step < 0 else 0)
        unsigned = 4 * self.step % 2**64 // 4
        managed = device.export(self.memory, first, self.device.id, [self.size], [unsigned])
        return device.capsule_of(managed)


def arange(size, dtype):
    array = ndarray(cuda.alloc(4 * size), size, device.get_device())
    _current.get(array.device.id).fill(array.memory.ptr, size, 0, 1)
    return array


def full(size, value, dtype):
    array = arange(size, dtype)
    array.fill(value)
    return array


def from_dlpack(array):
    index = array.__dlpack_device__()[1]
    memory = device.Imported(array, _current.get(index))
    return ndarray(memory, memory.size, index)


ndarray.__module__ = "cupy"


def installed():
    return device.as_modules({"cupy": sys.modules[__name__], "cupy.cuda": cuda})
