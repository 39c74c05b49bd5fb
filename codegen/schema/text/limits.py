"""Sizes past which a schema is refused, so that no input can exhaust time, memory or the stack."""

MAX_FILE_BYTES = 16 * 2**20
MAX_EXPANDED_BYTES = 64 * 2**20
MAX_NODES = 2_000_000
MAX_DEPTH = 32
MAX_ARGUMENTS = 255
MAX_OVERLOADS = 256
MAX_NAME = 200  # Files are named after operators and modules.
MAX_LIST_SIZE = 1024
MAX_TEXT = 65_536
MAX_OPERATIONS = 64
MAX_DIMENSIONS = 64
MAX_ALTERNATIVES = 16
MAX_INSTANCES = 1024

TOO_DEEP = f"nesting is deeper than the limit of {MAX_DEPTH} levels"
TOO_MANY_OPERATIONS = f"this expression has more than the limit of {MAX_OPERATIONS} operations"
