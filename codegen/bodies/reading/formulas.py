"""NumPy's elementwise functions that are not operations of the tree, in terms of those that are."""

COMPARISONS = ("less", "less_equal", "greater", "greater_equal", "equal", "not_equal")
BITWISE = ("bitwise_and", "bitwise_or", "bitwise_xor", "invert", "left_shift", "right_shift")
# These take an integer as a float.
INEXACT = (
    *("sqrt", "cbrt", "hypot", "exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "rint"),
    *("sin", "cos", "tan", "arcsin", "arccos", "arctan", "arctan2", "sinh", "cosh", "tanh"),
    *("arcsinh", "arccosh", "arctanh", "copysign", "nextafter", "fabs", "deg2rad", "rad2deg"),
    *("logaddexp", "logaddexp2", "heaviside", "signbit", "sinc", "angle"),
)
OTHERS = (
    *("add", "subtract", "multiply", "divide", "floor_divide", "remainder", "fmod", "power"),
    *("negative", "positive", "absolute", "sign", "square", "reciprocal", "floor", "ceil", "trunc"),
    *("minimum", "maximum", "fmin", "fmax", "isnan", "isinf", "isfinite", "conjugate"),
    *("isposinf", "isneginf", "logical_and", "logical_or", "logical_xor", "logical_not"),
)
UFUNCS = (*COMPARISONS, *BITWISE, *INEXACT, *OTHERS)
BINARY = (
    *COMPARISONS,
    *(each for each in BITWISE if each != "invert"),
    *("hypot", "arctan2", "copysign", "nextafter", "logaddexp", "logaddexp2", "heaviside"),
    *("add", "subtract", "multiply", "divide", "floor_divide", "remainder", "fmod", "power"),
    *("minimum", "maximum", "fmin", "fmax", "logical_and", "logical_or", "logical_xor"),
)

_ANY = {
    "positive": "a",
    "conjugate": "a",
    "isnan": "a != a",
    "logical_and": "a != 0 and b != 0",
    "logical_or": "a != 0 or b != 0",
    "logical_xor": "(a != 0) ^ (b != 0)",
    "logical_not": "a == 0",
}
_EXACT = {
    **_ANY,
    **dict.fromkeys(("floor", "ceil", "trunc"), "a"),
    **dict.fromkeys(("isinf", "isposinf", "isneginf"), "a != a"),
    "isfinite": "a == a",
}
_BOOLS = {
    **_EXACT,
    **dict.fromkeys(("add", "maximum", "fmax", "larger", "bitwise_or", "logical_or"), "a | b"),
    **dict.fromkeys(
        ("multiply", "minimum", "fmin", "smaller", "bitwise_and", "logical_and"), "a & b"
    ),
    **dict.fromkeys(("bitwise_xor", "logical_xor"), "a ^ b"),
    **dict.fromkeys(("invert", "logical_not"), "~a"),
    "absolute": "a",
}
_INTEGERS = {
    **_EXACT,
    "sign": "minimum(a, 1) if a >= 0 else -1",
    "square": "a * a",
    "reciprocal": "a if absolute(a) == 1 else 0",
    "fmin": "minimum(a, b)",
    "fmax": "maximum(a, b)",
    "fmod": "a % b - b if a % b != 0 and (a < 0) ^ (b < 0) else a % b",
    "power": "integer_power(a, b)",
}
_IS_ACROSS = "(fmod(a, b) != 0 and (fmod(a, b) < 0) ^ (b < 0))"
_FLOATS = {
    **_ANY,
    "sign": "1 if a > 0 else -1 if a < 0 else 0 if a == 0 else a",
    "square": "a * a",
    "reciprocal": "1 / a",
    "fabs": "absolute(a)",
    "fmin": "b if a != a else smaller(a, b)",
    "fmax": "b if a != a else larger(a, b)",
    "isinf": "absolute(a) == inf",
    "isposinf": "a == inf",
    "isneginf": "a == -inf",
    "isfinite": "absolute(a) < inf",
    "signbit": "copysign(1, a) < 0",
    "deg2rad": "a * 0.017453292519943295",
    "rad2deg": "a * 57.29577951308232",
    "angle": "arctan2(0, a)",
    "sinc": "1 - 1.6449340668482264 * a * a if absolute(a) < 1e-5 "
    "else sin(3.141592653589793 * a) / (3.141592653589793 * a)",
    "heaviside": "1 if a > 0 else 0 if a < 0 else b if a == 0 else a",
    "remainder": f"fmod(a, b) + b if {_IS_ACROSS} "
    "else fmod(a, b) + 0 if b > 0 else -(0 - fmod(a, b))",  # A zero takes the sign of b.
    "floor_divide": f"floor(a / b) if b == 0 "
    f"else copysign(rint((a - fmod(a, b)) / b) - (1 if {_IS_ACROSS} else 0), a / b)",
    "logaddexp": "a if a == b and absolute(a) == inf "
    "else maximum(a, b) + log1p(exp(a - b if a < b else b - a))",
    "logaddexp2": "a if a == b and absolute(a) == inf "
    "else maximum(a, b) + 1.4426950408889634 * log1p(exp2(a - b if a < b else b - a))",
}
REAL = (_BOOLS, _INTEGERS, _FLOATS)

# The operands are a + bi and c + di. Steps come first, and then the result's parts.
COMPLEX = {
    "positive": ("a; b",),
    "negative": ("-a; -b",),
    "conjugate": ("a; -b",),
    "add": ("a + c; b + d",),
    "subtract": ("a - c; b - d",),
    "multiply": ("a * c - b * d; a * d + b * c",),
    "square": ("a * a - b * b; 2 * a * b",),
    # Dividing through by the larger part keeps the squares from overflowing.
    "divide": (
        "k = absolute(c) < absolute(d)",
        "p = c / d if k else 1",
        "q = 1 if k else (0 if d == 0 else d / c) if c == 0 else d / c",
        "s = c * p + d * q",
        "(a * p + b * q) / s; (b * p - a * q) / s",
    ),
    "log2": ("log2(hypot(a, b)); arctan2(b, a) * 1.4426950408889634",),
    "log10": ("log10(hypot(a, b)); arctan2(b, a) * 0.4342944819032518",),
    "reciprocal": ("h = hypot(a, b)", "a / h / h; -b / h / h"),
    "absolute": ("hypot(a, b)",),
    "angle": ("arctan2(b, a)",),
    "sign": ("h = hypot(a, b)", "0 if h == 0 else a / h; 0 if h == 0 else b / h"),
    "rint": ("rint(a); rint(b)",),
    "equal": ("a == c and b == d",),
    "not_equal": ("a != c or b != d",),
    "isnan": ("a != a or b != b",),
    "isinf": ("absolute(a) == inf or absolute(b) == inf",),
    "isfinite": ("absolute(a) < inf and absolute(b) < inf",),
    "exp": ("exp(a) * cos(b); sin(b) @ exp(a)",),
    "log": ("log(hypot(a, b)); arctan2(b, a)",),
    "sqrt": (
        "t = sqrt(0.5 * (a if a >= 0 else -a) + 0.5 * hypot(a, b))",
        "u = 0 if t == 0 else b / (2 * t)",
        "t if a >= 0 else u * copysign(1, b); u if a >= 0 else copysign(t, b)",
    ),
    "sin": ("sin(a) * cosh(b); cos(a) * sinh(b)",),
    "cos": ("cos(a) * cosh(b); -sin(a) * sinh(b)",),
    "sinh": ("sinh(a) * cos(b); cosh(a) * sin(b)",),
    "cosh": ("cosh(a) * cos(b); sinh(a) * sin(b)",),
    "tanh": (
        "t = tanh(a)",
        "u = tan(b)",
        "s = 1 + t * t * u * u",
        "t * (1 + u * u) / s; u / cosh(a) / cosh(a) / s",
    ),
    "tan": (
        "t = tanh(b)",
        "u = tan(a)",
        "s = 1 + t * t * u * u",
        "u / cosh(b) / cosh(b) / s; t * (1 + u * u) / s",
    ),
}

# Where `math` raises and NumPy does not.
DOMAINS = {
    "sqrt": "a < 0",
    **dict.fromkeys(("log", "log2", "log10"), "a <= 0"),
    "log1p": "a <= -1",
    **dict.fromkeys(("arcsin", "arccos"), "absolute(a) > 1"),
    "arccosh": "a < 1",
    "arctanh": "absolute(a) >= 1",
    **dict.fromkeys(("gamma", "lgamma"), "(a <= 0 and a == floor(a))"),
    "power": "((a < 0 and b != floor(b)) or (a == 0 and b < 0))",
    "fmod": "b == 0",
}
