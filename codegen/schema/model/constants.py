"""The names of dtypes, layouts and the like, with the numbers that PyTorch's schemas give them."""

from .signature import Kind
from .tables import DTYPE_ALIASES, DTYPES

DTYPE_CODES = {name: dtype.number for name, dtype in DTYPES.items()}
_DTYPE_ALIASES = {**DTYPE_ALIASES, "complex": "complex64"}
# fmt: off
# The only names that PyTorch's parser reads. It takes each for a number, in any numeric type.
PYTORCH_NAMES = {
    "Mean": 1, "strided": 0, "contiguous_format": 0,
    "int": 3, "long": 4, "float": 6, "float32": 6, "complex": 9,
}
# fmt: on
QUANTIZED_DTYPES = tuple(name for name, dtype in DTYPES.items() if dtype.category == "Quantized")
# These can be passed and allocated, but have no arithmetic.
OPAQUE_DTYPES = tuple(name for name, dtype in DTYPES.items() if dtype.category == "Opaque")
CODES = {
    Kind.SCALAR_TYPE: DTYPE_CODES,
    Kind.LAYOUT: {"strided": 0, "sparse_coo": 1},
    Kind.MEMORY_FORMAT: {
        "contiguous_format": 0,
        "preserve_format": 1,
        "channels_last": 2,
        "channels_last_3d": 3,
    },
    Kind.QSCHEME: {
        "per_tensor_affine": 0,
        "per_channel_affine": 1,
        "per_tensor_symmetric": 2,
        "per_channel_symmetric": 3,
    },
}


def constant_named(kind: Kind, word: str) -> str | None:
    """The usual name of the dtype, layout, memory format or scheme that a word stands for."""
    name = _DTYPE_ALIASES.get(word, word)
    return name if name in CODES.get(kind, ()) else None
