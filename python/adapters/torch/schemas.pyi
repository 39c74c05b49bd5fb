# The generator writes this module for each package.

NAMESPACE: str
SCHEMAS: dict[str, str]
REFUSED: dict[str, str]
FALLBACKS: dict[str, str]
