"""The values of a contract's names, and the operations of its expressions."""

import math
from collections.abc import Callable
from enum import Enum
from typing import Any

from .symbols import Operand, Symbols

Expression = Callable[[], Any]


class Missing(Enum):
    """Why an expression has no value."""

    ABSENT = "rests on something that is None, empty or undecided"
    FAULT = "divides by zero, or has an index out of range"


class _AbsentError(Exception):
    pass


class Names:
    """What a generated rule calls `v`. It means what csrc/core/contract/value.h does."""

    def __init__(self, arguments: dict[str, Any], symbols: Symbols) -> None:
        self.arguments, self.symbols = arguments, symbols
        self.bound: dict[str, Any] = {}
        self._decides = self._has_fault = False

    def evaluate(self, expression: Expression, decides: bool = True) -> Any:
        """Unless it `decides`, a comparison that rests on a symbol leaves the whole absent."""
        self._decides, self._has_fault = decides, False
        try:
            value = expression()
        except _AbsentError:
            return Missing.ABSENT
        return Missing.FAULT if self._has_fault else value

    def get(self, name: str) -> Any:
        return self.arguments[name] if name in self.arguments else self.bound.get(name)

    def __getitem__(self, name: str) -> Any:
        value = self.get(name)
        if value is None:
            raise _AbsentError
        return value.real if isinstance(value, complex) else value

    def compare(self, a: Any, comparison: str, b: Any) -> bool:
        answer = self.symbols.known(a, comparison, b)
        if answer is None and not self._decides:
            raise _AbsentError
        return self.symbols.decide(a, comparison, b) if answer is None else answer

    def fixed(self, value: Any) -> Any:
        if self.symbols.is_symbolic(value) and not self._decides:
            raise _AbsentError
        return self.symbols.fix(value)

    # Adding zero makes a number of a bool, which no symbol compares with.
    def min(self, a: Any, b: Any) -> Any:
        return self.symbols.min(a + 0, b + 0)

    def max(self, a: Any, b: Any) -> Any:
        return self.symbols.max(a + 0, b + 0)

    def divisor(self, value: Any) -> Any:
        is_zero = self.symbols.known(value, "==", 0)
        if is_zero is None and self.symbols.example(value) == 0:
            is_zero = self.compare(value, "==", 0)
        return self._fault() if is_zero else value

    def ceil_div(self, a: Any, b: Any) -> Any:
        return -(-a // self.divisor(b))

    def floor(self, value: Any) -> Any:
        return self._fault() if _is_unbounded(value) else math.floor(value)

    def ceil(self, value: Any) -> Any:
        return self._fault() if _is_unbounded(value) else math.ceil(value)

    def prod(self, sizes: Any) -> Any:
        return math.prod(sizes)

    def item(self, values: Any, index: Any) -> Any:
        index = self.symbols.fix(index)
        return values[index] if -len(values) <= index < len(values) else self._fault()

    def stride(self, tensor: Operand, axis: Any) -> Any:
        """One that is never used is absent, since frameworks set it as they please."""
        shape, axis = tensor.shape, self.symbols.fix(axis)
        if not -len(shape) <= axis < len(shape):
            return self._fault()
        if self.compare(shape[axis], "<=", 1) or self.compare(math.prod(shape), "==", 0):
            raise _AbsentError
        return tensor.strides[axis] if tensor.strides else math.prod(shape[axis:][1:])

    def _fault(self) -> int:
        """Evaluation goes on with any number, because something absent would outrank the fault."""
        self._has_fault = True
        return 1


def _is_unbounded(value: Any) -> bool:
    return isinstance(value, float) and not math.isfinite(value)
