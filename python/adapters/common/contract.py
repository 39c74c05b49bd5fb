"""Follows a plan's steps on sizes that may be symbolic, as csrc/core/contract does on numbers.

The compiled check runs again with the real sizes, so only what decides the results has to be
settled here. Anything else is refused if it is false for every size, and adds no guard.
"""

from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import Any

from .names import Expression, Missing, Names
from .patterns import ShapePattern
from .symbols import Operand


class _MismatchError(Exception):
    """Holds the error for the call, in case no other choice of alternatives fits."""


class Check:
    """`key` is the call's dispatch key."""

    def __init__(self, op: str, v: Names, key: str) -> None:
        self.op, self.v, self.key = op, v, key
        self._rows: dict[str, list[dict[str, str]]] = {}
        self._dtypes: dict[str | None, str] = {}
        self._first_dtype: str | None = None
        self._untried: list[int] = []
        self._chosen: dict[str, int] = {}
        # Whether another choice could follow if this one failed. A size must then be guarded on.
        self._is_open = False

    def dtypes(
        self,
        variables: Sequence[str],
        rows: Sequence[Sequence[str]],
        lacking: Sequence[Sequence[str]] = (),
    ) -> None:
        served = (row for row, keys in zip_longest(rows, lacking) if self.key not in (keys or ()))
        named = [dict(zip(variables, row, strict=True)) for row in served]
        self._rows |= dict.fromkeys(variables, named)

    def search(self, steps: Callable[[], None]) -> None:
        """Run the matching steps with each choice of alternatives in turn, until one fits."""
        errors = []
        while True:
            try:
                return steps()
            except _MismatchError as mismatch:
                errors.append(mismatch.args[0])
            if not self._chosen:
                raise errors[0]
            *earlier, latest = self._chosen.values()
            self._untried = [*earlier, latest + 1]
            self._chosen, self._dtypes, self.v.bound = {}, {}, {}
            self._first_dtype, self._is_open = None, False

    def choose(self, name: str, patterns: Sequence[ShapePattern]) -> None:
        for tensor in self.tensors(name)[:1]:
            depth, was_open = len(self._chosen), self._is_open
            start = self._untried[depth] if depth < len(self._untried) else 0
            viable = [
                i for i in range(start, len(patterns)) if self._takes(tensor, patterns[i], True)
            ]
            for index in viable:
                self._is_open = was_open or index != viable[-1]
                if self._takes(tensor, patterns[index]):
                    self._chosen[name] = index
                    return
            raise self._mismatch(name, tensor, patterns)

    def match(self, name: str, patterns: Sequence[ShapePattern], is_chosen: bool = False) -> None:
        for tensor in self.tensors(name):
            allowed = [patterns[self._chosen[name]]] if is_chosen else patterns
            if not any(self._takes(tensor, pattern) for pattern in allowed):
                raise self._mismatch(name, tensor, patterns)

    def broadcast(self, name: str, dtype: str | None) -> None:
        [tensor], symbols = self.tensors(name), self.v.symbols
        self.match(name, [ShapePattern(dtype, [None] * len(tensor.shape), "")])
        sizes = []
        for a, b in zip_longest(self.v.bound.get("...", ())[::-1], tensor.shape[::-1], fillvalue=1):
            is_widened = symbols.decide(a, "==", 1, otherwise=False)
            if not (is_widened or symbols.decide(b, "==", 1, otherwise=False)):
                if symbols.known(a, "==", b) is False:
                    expected = ShapePattern(dtype, (), "one that broadcasts")
                    raise self._mismatch(name, tensor, [expected])
                symbols.assume(a, "==", b)
            sizes.append(b if is_widened else a)
        self.v.bound["..."] = tuple(sizes[::-1])

    def bind(
        self,
        name: str,
        source: str,
        axis: Expression,
        alternative: int | None = None,
        line: tuple[Expression, Expression] | None = None,
    ) -> None:
        """With a `line`, the size is its scale times `name`, plus its offset."""
        v, tensors = self.v, self.tensors(source)
        if name in v.bound or not tensors or alternative != self._chosen.get(source):
            return
        size = tensors[0].shape[axis()]
        if line is None:
            v.bound[name] = size
            return
        scale, offset = map(v.evaluate, line)
        if scale is Missing.ABSENT or offset is Missing.ABSENT:
            return
        if not (isinstance(scale, Missing) or isinstance(offset, Missing)):
            is_flat = v.symbols.decide(scale, "==", 0, otherwise=False)
            whole = 0 if is_flat else (size - offset) // scale
            fits = self._may_hold(whole * scale + offset, "==", size)
            if fits and self._may_hold(whole, ">=", 0):
                v.bound[name] = whole
                return
        message = f"{self.op}(): {source} has shape {tuple(tensors[0].shape)}"
        raise _MismatchError(ValueError(f"{message}, but no whole {name} gives {size}"))

    def require(self, condition: Expression, text: str) -> None:
        holds = self.v.evaluate(condition, decides=False)
        if not isinstance(holds, Missing) and not self.v.symbols.is_symbolic(holds) and not holds:
            raise ValueError(f"{self.op}(): requires {text}, which is false")

    def dtype_of(self, result: ShapePattern) -> str:
        return (self._allowed(result.dtype) or [self._first_dtype or "float32"])[0]

    def tensors(self, name: str) -> list[Operand]:
        value = self.v.arguments[name]
        return [each for each in (value if isinstance(value, list) else [value]) if each]

    def _allowed(self, dtype: str | None) -> list[str] | None:
        """What a pattern's dtype may still be, in order, or None for any."""
        if dtype not in self._rows:
            return [dtype] if dtype else None
        bound = self._dtypes
        rows = self._rows[dtype]
        return [row[dtype] for row in rows if all(bound.get(k, d) == d for k, d in row.items())]

    def _may_hold(self, a: Any, comparison: str, b: Any, guards: bool = True) -> bool:
        answer = self.v.symbols.known(a, comparison, b)
        if answer is None and guards and self._is_open:
            return self.v.symbols.decide(a, comparison, b)
        return answer is not False

    def _takes(self, tensor: Operand, pattern: ShapePattern, is_trial: bool = False) -> bool:
        """Binds its dtype and runs if it fits. A trial binds nothing, and adds no guard."""
        allowed = self._allowed(pattern.dtype)
        if allowed is not None and tensor.dtype not in allowed:
            return False
        before = dict(self.v.bound)
        fits = self._has_sizes(tuple(tensor.shape), pattern, guards=not is_trial)
        if is_trial or not fits:
            self.v.bound = before
        else:
            self._dtypes[pattern.dtype] = tensor.dtype
            self._first_dtype = self._first_dtype or tensor.dtype
        return fits

    def _has_sizes(self, shape: tuple[Any, ...], pattern: ShapePattern, guards: bool) -> bool:
        v = self.v
        # C++ evaluates every size before it binds any run.
        sizes = {
            each: v.evaluate(each, decides=guards and self._is_open)
            for each in pattern.dimensions
            if callable(each)
        }
        for part in pattern.parts(len(shape), v):
            if part is None:
                return False
            dimension, actual = part[0], shape[part[1]]
            expected = [sizes[dimension]] if callable(dimension) else []
            if isinstance(dimension, str):
                if dimension not in v.arguments:
                    v.bound.setdefault(dimension, actual)
                expected = v.get(dimension) or []
            for size, wanted in zip(actual, expected, strict=False):
                if wanted is Missing.FAULT:
                    return False
                if wanted is not Missing.ABSENT and not self._may_hold(size, "==", wanted, guards):
                    return False
        return True

    def _mismatch(
        self, name: str, tensor: Operand, patterns: Sequence[ShapePattern]
    ) -> _MismatchError:
        subject = f"{self.op}(): {name} has"
        allowed = [self._allowed(pattern.dtype) or [tensor.dtype] for pattern in patterns]
        shapes = [f.text for f, each in zip(patterns, allowed, strict=True) if tensor.dtype in each]
        if not shapes:
            expected = " or ".join(dict.fromkeys(dtype for each in allowed for dtype in each))
            return _MismatchError(TypeError(f"{subject} dtype {tensor.dtype}, expected {expected}"))
        message = f"{subject} shape {tuple(tensor.shape)}, expected {' or '.join(shapes)}"
        return _MismatchError(ValueError(message))
