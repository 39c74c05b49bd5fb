# The generator writes this module for each package.

REFUSED: dict[str, str]
CAPTURED: list[str]
CONSTANTS: dict[str, int]
