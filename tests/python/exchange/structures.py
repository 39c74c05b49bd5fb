"""DLPack's structures in ctypes, to play a producer or a consumer that is not a framework."""

import ctypes
from ctypes import POINTER, c_int, c_int32, c_int64, c_uint8, c_uint16, c_uint32, c_uint64, c_void_p

DELETER = ctypes.CFUNCTYPE(None, c_void_p)


class Managed(ctypes.Structure):
    _fields_ = (
        *[("major", c_uint32), ("minor", c_uint32), ("context", c_void_p), ("deleter", DELETER)],
        *[("flags", c_uint64), ("data", c_void_p), ("device_type", c_int32), ("index", c_int32)],
        *[("ndim", c_int32), ("code", c_uint8), ("bits", c_uint8), ("lanes", c_uint16)],
        *[("shape", POINTER(c_int64)), ("strides", POINTER(c_int64)), ("byte_offset", c_uint64)],
    )

    def view_address(self):
        return ctypes.addressof(self) + Managed.data.offset


SET_ERROR = ctypes.CFUNCTYPE(None, c_void_p, ctypes.c_char_p, ctypes.c_char_p)
OUT = POINTER(POINTER(Managed))


class Table(ctypes.Structure):
    _fields_ = (
        *[("major", c_uint32), ("minor", c_uint32), ("older", c_void_p)],
        ("allocate", ctypes.CFUNCTYPE(c_int, c_void_p, OUT, c_void_p, SET_ERROR)),
        ("from_object", ctypes.PYFUNCTYPE(c_int, ctypes.py_object, OUT)),
        ("to_object", ctypes.PYFUNCTYPE(c_int, POINTER(Managed), POINTER(ctypes.py_object))),
        ("view_object", ctypes.PYFUNCTYPE(c_int, ctypes.py_object, c_void_p)),
        ("current_stream", ctypes.PYFUNCTYPE(c_int, c_int32, c_int32, POINTER(c_void_p))),
    )


VERSIONED = b"dltensor_versioned"
_get_pointer = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
_new_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, c_void_p, ctypes.c_char_p, c_void_p)(
    ("PyCapsule_New", ctypes.pythonapi)
)


def managed_in(capsule):
    return Managed.from_address(_get_pointer(capsule, VERSIONED))


def table_of(kind):
    return Table.from_address(_get_pointer(kind.__dlpack_c_exchange_api__, b"dlpack_exchange_api"))


def sizes(*values):
    return (c_int64 * len(values))(*values)


class Producer:
    """Exports the float32 values 0 to 7 as a 2x3 array, with any field overridden."""

    def __init__(self, **fields):
        self.values = (ctypes.c_float * 8)(*range(8))
        self.deletions = []
        usual = {"major": 1, "data": ctypes.addressof(self.values), "device_type": 1, "ndim": 2}
        usual |= {"code": 2, "bits": 32, "lanes": 1, "shape": sizes(2, 3)}
        self.managed = Managed(**{"deleter": DELETER(self.deletions.append), **usual, **fields})

    def __dlpack_device__(self):
        return 1, 0

    def __dlpack__(self, **options):
        return _new_capsule(ctypes.addressof(self.managed), VERSIONED, None)
