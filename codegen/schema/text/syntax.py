"""Has Python's `ast` read an expression, and finds its nodes among a schema's tokens."""

from __future__ import annotations

import ast
from collections.abc import Collection

from .diagnostics import ReadError
from .limits import MAX_DEPTH, TOO_DEEP, TOO_MANY_OPERATIONS
from .literals import is_number, is_string
from .source import Location
from .tokens import Tokens

# Python is shown each token in a field this wide, so that a column gives a token's index.
_FIELD = len("False ")
_CLOSERS = (")", "]")
_PREFIXES = ("-", "+", "~", "not")
_KEYWORDS = ("and", "or", "not", "is", "None", "True", "False")
# These are names wherever no operand stands before them.
_INFIX_KEYWORDS = ("if", "else", "in")


class Syntax:
    """The expression at a cursor, which runs to the end, or to one of `ends` outside its brackets.

    A schema may name an argument `from`, and spells numbers and strings as PyTorch does. So Python
    sees `_` for each name and `0` for each of those literals, and `word` gives what was written.
    """

    def __init__(self, tokens: Tokens, ends: Collection[str] = ()) -> None:
        self.tokens, self.first = tokens, tokens.index
        self._shown: list[str] = []
        self._scan(ends)
        if not ends:
            tokens.expect_end()
        if not self._shown:
            raise tokens.unexpected("an expression")
        try:
            source = "".join(each.ljust(_FIELD) for each in self._shown)
            self.root = ast.parse(source, mode="eval").body
        except SyntaxError as error:
            raise self._explained(error) from None
        except (RecursionError, MemoryError):
            raise ReadError(tokens.since(self.first), TOO_MANY_OPERATIONS) from None

    def location(self, node: ast.expr) -> Location:
        """Includes the parentheses that only group it."""
        start, end = self._range(node)
        while self._groups(start - 1) and self._shown[end : end + 1] == [")"]:
            start, end = start - 1, end + 1
        return Location(self.tokens, self.first + start, self.first + end)

    def word(self, node: ast.expr | ast.keyword) -> tuple[str, Location]:
        """A name, a literal or a keyword, or the name that ends an attribute."""
        start, end = self._range(node)
        return self._token(self.first + (end - 1 if isinstance(node, ast.Attribute) else start))

    def word_after(self, node: ast.expr) -> tuple[str, Location]:
        """The operator that follows an operand."""
        return self._token(self.location(node).end)

    def _scan(self, ends: Collection[str]) -> None:
        tokens, depth, prefixes = self.tokens, 0, 0
        while (word := tokens.word) and (depth or not (word in _CLOSERS or word in ends)):
            depth += (word in ("(", "[")) - (word in _CLOSERS)
            prefixes = prefixes + 1 if word in _PREFIXES else 0
            if depth + prefixes > MAX_DEPTH:
                raise ReadError(tokens.here(), TOO_DEEP)
            self._shown.append(self._take())

    def _take(self) -> str:
        """The current token as Python is to see it."""
        tokens, word = self.tokens, self.tokens.word
        is_label = self._shown[-1:] == ["."] or tokens.peek() == "="
        is_infix = word in _INFIX_KEYWORDS and self._ends_operand(len(self._shown) - 1)
        if word.isidentifier() and (is_label or not (is_infix or word in _KEYWORDS)):
            tokens.name("a name")
            return "_"
        if is_number(word) or is_string(word):
            word = "0"
        elif word in ("{", "}") or not (word.isascii() and word.isprintable()):
            raise ReadError(tokens.here(), f"{word!r} cannot be used in an expression")
        tokens.take()
        return word

    def _ends_operand(self, index: int) -> bool:
        operands = ("_", "0", "...", "None", "True", "False", *_CLOSERS)
        return index >= 0 and self._shown[index] in operands

    def _groups(self, index: int) -> bool:
        return index >= 0 and self._shown[index] == "(" and not self._ends_operand(index - 1)

    def _range(self, node: ast.expr | ast.keyword) -> tuple[int, int]:
        return node.col_offset // _FIELD, (node.end_col_offset or 0) // _FIELD + 1

    def _token(self, index: int) -> tuple[str, Location]:
        return self.tokens.words[index], Location(self.tokens, index, index + 1)

    def _explained(self, error: SyntaxError) -> ReadError:
        # Python marks the part that is unfinished, and what it lacks belongs after that.
        is_unfinished = error.msg.startswith("expected")
        column = (error.end_offset or 0) + _FIELD if is_unfinished else error.offset
        index = min((column - 1) // _FIELD, len(self._shown)) if column else len(self._shown)
        word, location = self._token(self.first + index)
        return ReadError(location, error.msg, "compare with '=='" if word == "=" else "")
