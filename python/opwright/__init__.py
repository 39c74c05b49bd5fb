"""Exact, fast conversion of tensors between dtypes, devices and memory formats.

The extension is loaded when one of its names is first used, so the command line, which lives in
this package too, works when the extension is missing or broken.
"""

import os as _os

from ._errors import BuildError as BuildError
from ._inline import load_inline as load_inline
from ._operator import operator as operator

TYPE_CHECKING = False  # Importing `typing` for this would cost more than the rest of the import.

if TYPE_CHECKING:
    from . import cuda as cuda
    from . import onnx as onnx
    from . import testing as testing
    from ._C import *  # noqa: F403
    from ._C import float as float
    from ._C import int as int
else:
    _NOT_BUILT = (
        "opwright's extension is not built: run `opwright build` in its checkout, "
        "or install that folder itself, and not its generator-only/"
    )

    def __getattr__(name):
        if name in ("_C", "codegen", "cuda", "onnx", "testing"):
            return _import(name)
        if name == "__all__" and not _is_built():
            raise ImportError(_NOT_BUILT)  # `import *` would ignore an AttributeError.
        if name == "__all__" or not name.startswith("__"):
            _load_extension()
        if name not in globals():
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return globals()[name]

    def __dir__():
        if _is_built():
            _load_extension()
        return list(globals())

    def _import(name):
        return __import__(f"{__name__}.{name}", fromlist=["__name__"])

    def _is_built():
        try:
            _import("_C")
        except ModuleNotFoundError:
            return False
        return True

    def _load_extension():
        if not _is_built():
            # Not an ImportError, since tools such as `torch.compile` probe modules with `hasattr`.
            raise AttributeError(_NOT_BUILT)
        extension = _import("_C")
        # `int` and `float` are not in `__all__`, so that `import *` does not hide Python's own.
        for name in (*extension.__all__, "__all__", "int", "float"):
            globals()[name] = getattr(extension, name)
        # CPython does not specialise attribute look-ups on a module that has a `__getattr__`.
        globals().pop("__getattr__", None)
        globals().pop("__dir__", None)
        for name in ("cuda", "onnx", "testing"):
            globals().setdefault(name, _placeholder(name))

    def _placeholder(name):
        """Stand for a submodule until it is used. Importing it puts the real one here."""
        module = type(_os)(f"{__name__}.{name}")
        module.__getattr__ = lambda attribute: getattr(_import(name), attribute)
        module.__dir__ = lambda: dir(_import(name))
        return module

    # An installed package holds the generator; a checkout keeps it at its root.
    _HERE = _os.path.dirname(_os.path.realpath(__file__))
    if not _os.path.isdir(_os.path.join(_HERE, "codegen")):
        __path__.append(_os.path.dirname(_os.path.dirname(_HERE)))

del TYPE_CHECKING
