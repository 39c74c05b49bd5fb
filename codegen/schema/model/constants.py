"""The names of dtypes, layouts and the like, with the numbers that PyTorch's schemas give them."""

from .signature import Kind

# fmt: off
DTYPE_CODES = {
    "uint8": 0, "int8": 1, "int16": 2, "int32": 3, "int64": 4,
    "float16": 5, "float32": 6, "float64": 7, "complex64": 9, "complex128": 10, "bool": 11,
    "qint8": 12, "quint8": 13, "qint32": 14, "bfloat16": 15,
    "float8_e5m2": 23, "float8_e4m3fn": 24, "float8_e5m2fnuz": 25, "float8_e4m3fnuz": 26,
    "uint16": 27, "uint32": 28, "uint64": 29, "float8_e8m0fnu": 44, "float4_e2m1fn_x2": 45,
}
_DTYPE_ALIASES = {
    "short": "int16", "int": "int32", "long": "int64",
    "half": "float16", "float": "float32", "double": "float64",
    "complex": "complex64", "cfloat": "complex64", "cdouble": "complex128",
}
# The only names that PyTorch's parser reads. It takes each for a number, in any numeric type.
PYTORCH_NAMES = {
    "Mean": 1, "strided": 0, "contiguous_format": 0,
    "int": 3, "long": 4, "float": 6, "float32": 6, "complex": 9,
}
# fmt: on
QUANTIZED_DTYPES = ("qint8", "quint8", "qint32")
# These can be passed and allocated, but have no arithmetic.
OPAQUE_DTYPES = ("float8_e5m2fnuz", "float8_e4m3fnuz", "float8_e8m0fnu", "float4_e2m1fn_x2")
DEVICE_TYPES = ("cpu", "cuda", "hip", "xla", "msnpu", "mkldnn", "opengl", "opencl", "ideep", "meta")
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
