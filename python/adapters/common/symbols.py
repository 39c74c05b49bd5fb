"""How a framework's arrays and symbolic sizes look to a contract."""

import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class Operand(NamedTuple):
    """A tensor without its elements. With no `strides` it is contiguous.

    `device` is spelt as in "cuda:0". Only operands with the same `storage` object can overlap.
    """

    shape: Sequence[Any]
    dtype: str
    device: str = "cpu"
    strides: Sequence[Any] | None = None
    offset: Any = 0
    storage: object = None


class Symbols:
    """A framework overrides what its symbols need. As it stands, this serves concrete numbers."""

    def neutral(self, value: Any) -> Any:
        """An array as an `Operand`, a dtype as its name, and anything else as it is."""
        return value

    def is_symbolic(self, value: Any) -> bool:
        return False

    def example(self, symbol: Any) -> Any:
        """Its value in the call that is being traced, or None. Asking must not fix it."""
        return None

    def fix(self, symbol: Any) -> Any:
        """Make the trace hold only for the example's value, and return that."""
        return symbol

    def known(self, a: Any, comparison: str, b: Any) -> bool | None:
        """The answer, if it is the same for every value of the symbols."""
        return bool(COMPARISONS[comparison](a, b))

    def decide(self, a: Any, comparison: str, b: Any, otherwise: bool | None = None) -> bool:
        """The example's answer, for which alone the trace then holds.

        With no example, it is `otherwise`, and an error if that is None.
        """
        return bool(COMPARISONS[comparison](a, b))

    def assume(self, a: Any, comparison: str, b: Any) -> None:
        """Have the trace rely on something that is not known to be false."""

    def min(self, a: Any, b: Any) -> Any:
        return min(a, b)

    def max(self, a: Any, b: Any) -> Any:
        return max(a, b)
