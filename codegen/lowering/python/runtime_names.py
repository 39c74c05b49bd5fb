"""The names that every extension has without declaring them. An operator cannot take one."""

from ...schema.model import tables
from ...schema.model.constants import CODES
from ...schema.model.signature import Kind

DTYPES = tuple(CODES[Kind.SCALAR_TYPE])
LAYOUTS = tuple(CODES[Kind.LAYOUT])
MEMORY_FORMATS = tuple(CODES[Kind.MEMORY_FORMAT])
# These alone give way to an operator of the same name.
DTYPE_ALIASES = tuple(tables.DTYPE_ALIASES)

MODULE_EXPORTS = (
    *("Tensor", "device", "dtype", "layout", "memory_format", "from_dlpack"),
    *("get_num_threads", "set_num_threads", "empty_cache", "memory_cached", "cpu_capability"),
    *("OutOfMemoryError", *DTYPES, *LAYOUTS, *MEMORY_FORMATS),
)

_OF_EVERY_OBJECT = """
    __class__ __del__ __delattr__ __dict__ __dir__ __doc__ __getattr__ __getattribute__ __init__
    __init_subclass__ __module__ __name__ __new__ __qualname__ __setattr__ __slots__
"""
_OF_THE_MODULE = """
    __all__ __file__ __loader__ __package__ __path__ __spec__ _C _bind _find_overload _operators
    _rebuild_constant _rebuild_device _rebuild_tensor _set_torch_route _copy_array _element_bytes
    _kept _mark_overridden _adapters _placeholder _infer _exports _bodies torch
    _run_in_test_memory _stray_writes _match_overload _built_at
    _call_in_jax _dtype_name _xla_handlers _notice_libraries _watch_libraries
"""
_OF_TENSOR = """
    shape dtype device layout ndim itemsize nbytes is_cpu is_cuda is_meta is_sparse is_quantized
    size stride is_contiguous dim numel element_size storage_offset data_ptr is_floating_point
    is_complex item tolist numpy
    __array__ __bool__ __bytes__ __complex__ __copy__ __deepcopy__ __dlpack__ __dlpack_device__
    __float__ __format__ __index__ __int__ __iter__ __len__ __reduce__ __repr__
    __buffer__ __release_buffer__ __dlpack_c_exchange_api__
    _add_tracer _identity _opwright_ _remove_tracer
"""

MODULE_NAMES = frozenset((*MODULE_EXPORTS, *_OF_EVERY_OBJECT.split(), *_OF_THE_MODULE.split()))
TENSOR_NAMES = frozenset((*_OF_EVERY_OBJECT.split(), *_OF_TENSOR.split()))
