from ._C import *

MASK_DTYPE = bool
