# The generator writes this module for each package.

REFUSED: dict[str, str]
CASTS: list[str]
CAPTURED: list[str]
CONSTANTS: dict[str, int]
