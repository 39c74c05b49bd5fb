"""Numbers and strings as schemas write them."""

from __future__ import annotations

import math
import re
from contextlib import suppress

from .diagnostics import ReadError
from .source import Location

_ESCAPES = dict(zip("\\'\"abfnrtv\n", "\\'\"\a\b\f\n\r\t\v\n", strict=True))
# A carriage return is written in octal, since PyTorch does not read `\r`.
_QUOTED = {code: f"\\{code:03o}" for code in (*range(32), 127)} | {
    ord(_ESCAPES[letter]): f"\\{letter}" for letter in '\\"abfntv'
}


def is_number(word: str) -> bool:
    return word.removeprefix(".")[:1].isdigit()


def is_string(word: str) -> bool:
    return word.startswith(("'", '"'))


def read_number(word: str, location: Location) -> int | float | complex:
    """A number, perhaps with a minus sign, that fits int64 or is a finite double."""
    value = _number(word)
    if value is None:
        raise ReadError(location, f"'{word}' is not a valid number")
    if isinstance(value, int) and not -(2**63) <= value < 2**63:
        raise ReadError(location, f"{word} does not fit a 64-bit integer")
    if not math.isfinite(abs(value)):
        raise ReadError(location, f"{word} does not fit a 64-bit float")
    return value


def _number(word: str) -> int | float | complex | None:
    digits = word.removeprefix("-").lower()
    if "_" in word or not word.isascii():
        return None
    with suppress(ValueError, OverflowError):
        if digits.startswith("0x"):
            return float.fromhex(word) if "p" in digits or "." in digits else int(word, 16)
        if digits.endswith("j"):
            return complex(0, float(word[:-1]))
        return int(word) if digits.isdigit() else float(word)
    return None


def read_string(word: str, location: Location) -> str:
    """A quoted string. As in PyTorch, an octal escape is one byte of its UTF-8."""
    pattern = r"""(\"\"\"|'''|"|')((?:[^\\]|\\.)*?)\1"""
    if not (match := re.fullmatch(pattern, word, re.DOTALL)):
        hint = "if it holds ' #', put the whole YAML value in quotes"
        raise ReadError(location, "this string is never closed", hint)
    data = bytearray()
    for index, part in enumerate(re.split(r"(?s)\\([0-3][0-7]{2}|.)", match[2])):
        if index % 2 == 0:
            data += part.encode()
        elif len(part) > 1:
            data.append(int(part, 8))
        elif part in _ESCAPES:
            data += _ESCAPES[part].encode()
        else:
            hint = "write '\\\\' for a backslash, or a byte as three octal digits"
            raise ReadError(location, f"unknown escape '\\{part}' in a string", hint)
    try:
        return data.decode()
    except UnicodeDecodeError:
        raise ReadError(location, "the octal escapes in this string are not UTF-8") from None


def spell(value: bool | float | complex | str | None) -> str:
    """The canonical spelling of a literal."""
    if isinstance(value, str):
        return f'"{value.translate(_QUOTED)}"'
    return f"{value.imag!r}j" if isinstance(value, complex) else repr(value)
