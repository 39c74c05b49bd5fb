"""One way to drive each framework: the real one on a GPU, and its mock on the stand-in.

Arrays are vectors of float32. Each framework keeps its own rules and knows nothing of the others.
"""

import importlib
import os
from contextlib import ExitStack, contextmanager

import pytest

import opwright as ow
from tests.cuda.support import ON_STANDIN, stall

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
SIZE = 256
JUNK = 0.5
DEVICES = range(min(ow.cuda.device_count(), 2))


class Framework:
    is_mutable = True
    mock = None

    def fill(self, array, value):
        array.fill_(value)

    def read(self, array):
        return array.tolist()

    def stall(self, device=0):
        """Keep the current stream busy. The stand-in puts all work off anyway."""

    def reuse_freed_memory(self, device=0):
        squatters = [self.full(JUNK, device) for _ in range(3)]
        squatters.clear()

    def switch_stream(self, device=0):
        """Go on with a new stream, after the work so far."""

    def settle(self):
        """Go back to the default streams."""

    def value_of(self, array):
        (value,) = set(self.read(array))
        return value


class Ours(Framework):
    def __init__(self):
        self.contexts = ExitStack()

    def full(self, value, device=0):
        return ow.full((SIZE,), value, dtype=ow.float32, device=f"cuda:{device}")

    def stall(self, device=0):
        with ow.cuda.device(device):
            stall()

    def switch_stream(self, device=0):
        stream = ow.cuda.Stream(device)
        stream.wait_stream(ow.cuda.current_stream(device))
        self.contexts.enter_context(ow.cuda.stream(stream))
        ow.cuda.set_device(0)

    def settle(self):
        self.contexts.close()


class Torch(Framework):
    def __init__(self):
        self.torch = pytest.importorskip("torch")
        if not self.torch.cuda.is_available():
            pytest.skip("PyTorch was built without CUDA")
        self.defaults = [self.torch.cuda.current_stream(index) for index in DEVICES]

    def full(self, value, device=0):
        if self.mock:
            return self.mock.full(SIZE, value, device)
        return self.torch.full((SIZE,), float(value), device=f"cuda:{device}")

    def fill(self, array, value):
        (self.mock.fill if self.mock else self.torch.Tensor.fill_)(array, value)

    def read(self, array):
        return self.mock.read(array) if self.mock else array.tolist()

    def stall(self, device=0):
        if not self.mock:
            with self.torch.cuda.device(device):
                self.torch.cuda._sleep(10**7)

    def switch_stream(self, device=0):
        stream = self.torch.cuda.Stream(device)
        stream.wait_stream(self.torch.cuda.current_stream(device))
        self._use(stream, device)

    def settle(self):
        for device, stream in enumerate(self.defaults):
            self._use(stream, device)

    def _use(self, stream, device):
        with self.torch.cuda.device(device):
            self.torch.cuda.set_stream(stream)

    def upload(self, host):
        return self.mock.upload(host) if self.mock else host.to("cuda", non_blocking=True)

    def capture(self, work):
        """Return what `work` returns, and a function that replays it."""
        graph = self.torch.cuda.CUDAGraph()
        with self.torch.cuda.graph(graph):
            result = work()
        return result, graph.replay


class CuPy(Framework):
    def __init__(self):
        self.cupy = pytest.importorskip("cupy")
        self.defaults = [self.cupy.cuda.get_current_stream(index) for index in DEVICES]
        self.streams = []

    def full(self, value, device=0):
        with self.cupy.cuda.Device(device):
            return self.cupy.full(SIZE, value, self.cupy.float32)

    def fill(self, array, value):
        with self.cupy.cuda.Device(array.device.id):
            array.fill(value)

    def read(self, array):
        with self.cupy.cuda.Device(array.device.id):
            return array.tolist()

    def stall(self, device=0):
        with self.cupy.cuda.Device(device):
            for _ in range(0 if self.mock else 20):
                self.cupy.full(2**26, 1, self.cupy.float32)

    def switch_stream(self, device=0, non_blocking=True):
        with self.cupy.cuda.Device(device):
            stream = self.cupy.cuda.Stream(non_blocking=non_blocking)
            stream.wait_event(self.cupy.cuda.get_current_stream(device).record())
            stream.use()
        self.streams.append(stream)

    def settle(self):
        for device, stream in enumerate(self.defaults):
            with self.cupy.cuda.Device(device):
                stream.use()

    def capture(self, work):
        """On CuPy's usual kind of stream, during whose capture the default one cannot be used."""
        self.switch_stream(non_blocking=False)
        self.streams[-1].begin_capture()
        try:
            result = work()
        finally:
            graph = self.streams[-1].end_capture()
        return result, graph.launch


class Jax(Framework):
    is_mutable = False

    def __init__(self):
        self.jax = pytest.importorskip("jax")
        if self.jax.default_backend() != "gpu":
            pytest.skip("JAX was built without CUDA")

    def full(self, value, device=0):
        return self.jax.numpy.full(SIZE, value, "float32", device=self.jax.devices()[device])

    def donate(self, array, value):
        if self.mock:
            return self.mock.donate(array, value)
        return self.jax.jit(lambda x: x * 0 + value, donate_argnums=0)(array)


KINDS = {"ours": Ours, "torch": Torch, "cupy": CuPy, "jax": Jax}


@contextmanager
def opened(name):
    """Skips the test where the framework is missing."""
    with ExitStack() as stack:
        mock = None
        if ON_STANDIN and name != "ours":
            mock = importlib.import_module(f"tests.standin.mocks.{name}")
            stack.enter_context(mock.installed())
        framework = KINDS[name]()
        framework.name, framework.mock = name, mock
        stack.callback(framework.settle)
        yield framework
