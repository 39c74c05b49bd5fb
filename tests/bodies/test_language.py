"""Each construct of the language against NumPy, with its gradient against finite differences.

The trees are run as printed Python, so that there can be hundreds. test_values.py and the random
bodies cover the way from a tree to a compiled kernel.
"""

import inspect
import textwrap

import numpy as np
import pytest

from opwright.codegen.bodies.reading import formulas
from opwright.codegen.errors import InputError
from tests.bodies import algorithms, trees

ENTRY = """
- func: f(Tensor x, Tensor a, Tensor p, int k) -> Tensor
  tensors: {x: "float64[n]", a: "float64[..., n, m]", p: "int32[n]", result: "float64[...]"}
  body: kernels.f
"""
# Weighing each element differently makes one number tell whole arrays apart.
MODULE = """\
import cmath
import math
import sys
import numpy as np
from math import *
from scipy import special

LOW, HIGH = -0.25, math.sqrt(2) / 3
TABLE = np.array([[1, 2], [3, 4]], dtype=np.int8)
GRID = np.linspace(0, 1, 3)
PLACES, SEED = [1, 2, 0], 3
np.random.seed(SEED)

@np.vectorize
def leaky(v, slope):
    return v if v > 0 else slope * v

def njit(function):
    return function

@njit
def bump(v, by=LOW, *, times=2):
    v += by * times
    return v[0]

def weighed(value):
    flat = np.asarray(value).astype(np.complex128).flatten()
    return np.sum((flat.real + 0.3 * flat.imag) * np.cos(np.arange(flat.size)))

def g(x, a, p, k):
{}

def f(x, a, p, k):
    return weighed(g(x, a, p, k))
"""
X = np.array([0.31, -0.72, 0.58, 0.13])
A = np.random.default_rng(0).uniform(0.1, 0.9, (4, 3))
P = np.array([2, -1, 0, 2], np.int32)

EXPRESSIONS = """
x[1:] - x[:-1] | x[::-2] | x[k:-k:-1] | x[-9:9] | x[k::k] | x[3:1] | x[::-k] | x[p[0]:p[1]]
a[..., 0] | a[None, :, None, 1] | a[1][-1] | a.T[k] | a[p] | a[:, p[:1]] | a[p, p] | a[[0, 2], 1:]
a[p[:, None], p[None, 2:]] | a[None][0, :, p] | a * x[:, None] | a + x[:1] | a[:k] * a[: k - 1]
a.sum(0) | a.sum((0, 1)) | a.mean(-1, keepdims=True) | a.prod(1) | a.max(1) | a.min() | a.argmax()
a.argmin(0) | a.var() | a.std(1, ddof=1) | np.linalg.norm(x) | (x > 0).any() | (a > 0.3).all(1)
np.cumsum(a) | a.cumsum(1) | np.cumprod(x) | np.diff(a) | (p > 0).sum() | p.mean() | sum(a) | x @ a
a @ a[0] | a.T @ a | np.dot(x, x) | np.outer(x, x[:2]) | np.cross(a[0], a[1]) | a[None] @ a.T
np.where(x > 0, x, 2) | x.clip(LOW, HIGH) | np.clip(x, None, 0.2) | np.round(x, 1) | round(x[0] * 9)
np.zeros((k, 2)) + 1 | np.ones_like(p) / 2 | np.full(3, x[0]) | np.full_like(p, 2.7) | np.eye(k)
np.arange(1, 9, k) | np.arange(0, 1, 0.3) | np.array([x[0], k]) | np.stack([x, -x]) | np.flip(a, 0)
np.concatenate((x, a[0])) | a.reshape(2, -1) | x.reshape(2, 2).T | a.T.ravel() | a.transpose(1, 0)
TABLE[k - 2] * GRID[1] | a.shape + (a.ndim, a.size, len(a)) | a.shape[p[1]]
np.broadcast_to(x, (2, 4)) | (x * 9).astype(np.int8) | np.float32(k) / 8
np.int8(100) + np.int8(100) | p * 2**30 | p // -2 | np.uint8(3) - np.uint8(k + 3)
np.uint64(9223372036854775808) > p | ~p ^ (p << 2) | (p >> k) & 5 | p**k | 2.0**p
(-7 // k, -7 % k, 7 // -k, k**-1, divmod(k, 3)[1], True + True, int(-2.5), abs(-k), 1 << k) | x**-2
(0 < k < 2, k or 7, 0 and k, not k, k in (1, 2), a.shape == (4, 3), x.dtype == np.float64) | a**0.5
(min(x), max(x[0], x[1], 0), min((k, 2.5)), math.floor(x[1]), ceil(x[0]), float("inf") > k)
a**x[0]
(math.log(a[0, 0], 3), math.atan2(x[0], x[1]), math.erf(x[0]), pi, math.gamma(a[0, 0]), tan(x[0]))
special.gammaln(a) | special.erfc(x) | (np.finfo(x.dtype).eps * 1e16, np.iinfo(np.int16).min)
(x + 1j) ** 3 | (x + 1j) ** (0.5j + x) | np.sqrt(x - 0.5j) | np.log(x + 1j)
np.tanh(x + 1j) / (1j - x) | np.angle(x * 1j + 1) | np.sin(x + 1j).conj()
cmath.exp(complex(x[0], x[1])) | np.sum((x * 1j).imag) | np.sqrt(x[0] - 0.31 + 1j)
np.log10(x + 1j) | a[PLACES[:2]] | a[[0] + [1]] | (1, -1, 0, 2) == p | (0,) * SEED
leaky(x, a[0, 0]) | x[:: sys.maxsize] | sum((p * 60).astype(np.int8)) | sum(range(k + 2))
(x[0] in x, k in range(2)) | np.zeros(k, "i4") + 1
(2**-k, x[0] * 1e19 / 2**64, (2**63 - 1 - k) % 9, np.uint64(k) * 0x9E3779B97F4A7C15 % 1000)
(k * 2654435761 * 2654435761 + 1) & 0xFFFFFFFF | (-k * 2**62 * 3) % 2**40 | (k * 0.3 + x[0]) % 256
x[x > 0] | a[a > 0.4] | a[x > 0, 1:] | a[..., a[0] > 0.2] | a[p > 0, p[p > 0]] | np.nonzero(a > 0.5)
x.max(initial=0.9) | np.min(x[k:k], initial=1) | a.max(1, initial=0.5) | np.diff(a, axis=0)
a.T.flat[k] | np.linalg.norm(x, 1) | np.linalg.norm(a, np.inf, 1)
np.linspace(0, 1, k, endpoint=False) | np.eye(2, 3) | np.concatenate((a, x), None)
np.stack((a, -a), 1) | np.cumsum(p * 60, dtype=np.int8) | a.swapaxes(0, 1) | np.sort(a, 0)
np.sort(a, None) | (a - x[:, None]).argsort() | np.argsort(p, kind="stable") | np.ptp(a, 1)
np.argsort(np.where(p > 0, np.nan, x), kind="stable") | np.median(x) | np.median(a, 1)
np.median(p) | np.searchsorted(GRID, a) | np.searchsorted([0, 2, 2], p, side="right")
GRID.searchsorted(x[0]) | np.interp(x, GRID / 2, a[0]) | np.interp(0.5, GRID, a[0], right=3)
np.roll(a, k) | np.roll(a, -1, 1) | np.convolve(x, a[0]) | np.convolve(x[:2], x, "same")
np.convolve(x, p[:k], mode="valid") | np.trace(a) | np.flatnonzero(p) | np.count_nonzero(p)
np.nanmean(np.where(a > 0.6, np.nan, a)) | np.diag(x) | np.vdot(x * 1j, x) | np.vstack((x, a.T))
np.hstack((k, x)) | np.expand_dims(x, -1) * x | np.identity(k) | np.isclose(x, 0.3, 0.1)
np.nan_to_num(np.where(p > 0, np.inf, x), posinf=3) | np.divmod(x, 0.3) | np.modf(x * 9)
np.frexp(x) | np.ldexp(x, p) | np.float_power(p + 2, x) | np.gcd(p, 6) | np.lcm(p, 3)
(gcd(k, -6), lcm(k, 3), isqrt(k * 4), factorial(k + 2), comb(7, k), prod(x), isclose(x[0], 0.3))
(*frexp(x[0]), *modf(x[1] * 9), ldexp(x[0], -k), remainder(x[1], 0.2), remainder(k + 1, 2))
special.expit(x * 9) | special.xlogy(p * x, a[:, 0]) | special.logsumexp(a, 1)
special.logsumexp(x) | (x.shape == [4], [k] == [2]) | np.fmod((p * 64).astype(np.int8), -7)
np.signbit((p * 1.0) % -2) | np.signbit((p * -1.0) % 2)
np.signbit((p * -0.0) // 3) | np.signbit((p - 2.0) // -7)
np.unique(p) | (p.dtype.kind == "i", x.dtype.kind in ("i", "u"))
"""
PROGRAMS = """
y = x.copy(); y[1:] = y[:-1]; return y

y = x.copy(); y[::-1] += y; return y

y = x.copy(); y[p] += x; return y

y = x.copy(); y[y < 0] = k; return y

y = a.copy(); y[0] = x[0]; y[:, 1] *= x; np.add(y[1], 1, out=y[2]); y[3].fill(2); return y

y = x.copy(); z = y[1:]; z *= 2; return y

y = x.copy(); return y * 2 + bump(y) + y

y = x.copy(); y[0], y[1] = y[1], y[0]; return y

y = x.copy(); y[y < 0] *= 2; y[p > 0] = x[p > 0] * 3; return y

y = x.copy(); return y * 2 + np.add(y, 1, out=y)

y = x.copy(); change = bump; return y * 2 + change(y)

y = np.empty(3); np.dot(x, a, out=y); np.clip(y, 0, 1, out=y); return y

y = a.copy(); flat = y.ravel(); y[0, 0] = 5; return flat

y = a.copy(); y.reshape(-1)[1] = x[0]; y.reshape(2, 6)[1] *= 2; y.T.flat[k] = 3; return y

y = a.copy(); copy = y[:, 0].ravel(); other = y.T.reshape(-1); y[0, 0] = 5; return copy + other[:4]

y = a.copy(); part = y[:, : k + 1].ravel(); rest = y[:, :k].ravel(); y += 1; return part[:8] + rest

y = a.copy(); same, other = np.ascontiguousarray(y), np.ascontiguousarray(y.T); same[0] = x[0]
other[1] = 3; return y + other.T

y = a.copy(); middle, wide = np.diag(y[1:].T), np.broadcast_to(y[:1], (2, 2, 3)); y *= y
return middle + wide

y = x.copy(); same, copy = np.float64(y.conj()), y.clip(); y *= y; return same + 2 * copy

y = a.T.copy(); y.ravel()[1] = x[0]; return y

y = a.copy(); heads = y.T.reshape(2, 6); y *= 2; return heads

y, t = a.copy(), 0
for u in y.T.flat: t += u; y[-1, -1] = t
return t

y = a * 1j; flat = y[1:].ravel(); y.imag[1] = 2; return flat

y, t = a.copy(), 0; flat = np.zeros(12)
for i in range(3):
  y[i] += 1
  t += flat[3 * i]
  flat = y.ravel()
return t

*_, last = a.shape; first, *others = 1, k, 3; return first + last, len(others)

with np.errstate(divide="ignore"): y = np.log(a)
return y

u, v, w = a[0]; return u - v * w

y = z = np.zeros(2); y[0] = x[0]; return z

z = x * 1j; z.imag[0] = 3; z[1] = 2; return z

t = 0
for i, (u, row) in enumerate(zip(x, a[1:]), 1): t += i * u * row[0]
return t

t = 0
for u in reversed(x): t = t * 0.5 + u
return t, u

t = 0
for u in (x[0], 1, x[2], x[3]):
  if u > 0.9: break
  t += u
return t

for i in range(4):
  if x[i] > 5: break
else: return x[1]
return x[0]

for i in range(4):
  for j in range(3):
    if a[i, j] < 0.2: return a[i, j] * i
return 0

best = None
for u in x:
  if best is None or u > best: best = u
return best

t = x[0]
while True:
  t *= 2
  if t > 3: return t

y = x
while len(y) > 1: y = y[1:] * y[:-1]
return y

y = x[:1]
for i in range(k + 1): y = np.concatenate((y, y * 2))
return y

u, v = x.copy(), np.zeros(4)
for i in range(k + 1):
  v[:] = u[::-1] * u
  u, v = v, u
return u + 2 * v

u = x.copy(); v = u
if k > 1: v = np.ones(4)
v[0] = 5
return u + 2 * v

u = x.copy(); v = u
if k > 7: v = np.ones(4)
v[0] = 5
return u + 2 * v

old = h = x * 1; best = h
for i in range(4):
  old = h
  h = np.sin(h) + old
  if i == 1: best = h
return old + 2 * h + 3 * best

v = a[0] if k > 5 else a[:3, 1]; return v

v = x if k > 5 else a[:, 1]; return v

h = np.zeros(4, np.float32)
for i in range(k): h = h * 0.5 + x
return h

pair = (0, x[0])
for u in x: pair = (pair[1], pair[0] + u)
return pair

t = 0
for i in range(4):
  j = 0
  while a[i, j % 3] * j < 1: t += a[i, j % 3] * t + 1; j += 1
return t

best = None
for i in range(4):
  y = np.sin(x + i)
  if i == 1: best = y
return best

last = None
for i in range(3):
  y = x * i
  if last is not None: y += last[0] * last[1]
  last = y, x[i]
return y

for i in range(4):
  y = np.cos(x * i)
  if i < 2: kept = y
return kept + 2 * y
"""
UFUNCS = [
    f"np.{name}({', '.join(operands[: 1 + (name in formulas.BINARY)])})"
    for name in formulas.UFUNCS
    for operands in (
        (
            "a[:, 0] + 1"
            if name == "arccosh"
            else "a[:, 0]"
            if "log" in name or name in ("sqrt", "power")
            else "x",
            "a[:, 1]",
        ),
        ("p", "k"),
    )
    if operands[0] == "p" or name not in formulas.BITWISE
    if operands[0] != "p" or name not in (*formulas.INEXACT, "reciprocal")
]
TEXTS = [
    *(f"return {each}" for line in EXPRESSIONS.strip().splitlines() for each in line.split(" | ")),
    *(f"return {each}" for each in UFUNCS),
    *PROGRAMS.strip().split("\n\n"),
]
ALGORITHMS = inspect.getsource(algorithms).partition("\nALL =")[0]


@pytest.mark.filterwarnings("ignore:overflow")
@pytest.mark.parametrize("text", TEXTS)
def test_it_means_what_it_does_in_numpy(text):
    check(MODULE.format(textwrap.indent(text, "    ")))


@pytest.mark.filterwarnings("ignore:overflow")
@pytest.mark.parametrize("function", algorithms.ALL)
def test_an_algorithm_as_people_write_it(function):
    check(MODULE.format(f"    return {function.__name__}(x, a, p, k)") + ALGORITHMS)


def check(module):
    function, (value, _, gradient) = trees.defined(module)["f"], trees.printed(ENTRY, module)
    assert value(X, A, P, 2) == pytest.approx(function(X, A, P, 2), 1e-12)
    by_x, by_a = gradient(X, A, P, 2, 1.0, True)
    assert by_a.shape == A.shape
    ends = [function(X + step * A[:, 2], A + step * A[::-1], P, 2) for step in (1e-6, -1e-6)]
    slope = by_x @ A[:, 2] + np.sum(by_a * A[::-1])
    assert slope == pytest.approx((ends[0] - ends[1]) / 2e-6, rel=1e-5, abs=1e-6)


@pytest.mark.parametrize(
    "text",
    [
        "return x[k + 2]",
        "return a[0, -2 * k]",
        "return x + a[0]",
        "return 1 / (k - 2)",
        "return math.sqrt(x[1])",
        "return int(x[0] / (x[0] - x[0]))",
        "return np.zeros(1 - k)",
        "return math.pow(x[1], 0.5)",
        "return (k - 2.0) ** -1",
        "return x[a[0] > 0]",
        "return np.convolve(x, x[k:k])",
        "return x[:: k - 2]",
        "return p.astype(np.int8) + 100 * k",
        "return x[k:k].min()",
        "u, v = x\nreturn u",
        "y = x.copy()\ny[:k] = x\nreturn y",
        "t = None\nif k > 5: t = 1\nreturn t + 1",
    ],
)
@pytest.mark.filterwarnings("ignore:divide")
def test_it_raises_what_python_raises(text):
    module = MODULE.format(textwrap.indent(text, "    "))
    with pytest.raises(Exception) as expected:  # noqa: PT011
        trees.defined(module)["f"](X, A, P, 2)
    with pytest.raises(expected.type, match="at kernels.py:3"):
        trees.printed(ENTRY, module)[0](X, A, P, 2)


@pytest.mark.parametrize(
    "text",
    [
        "k**70",
        "k << 63",
        "(k * 2**61) + (k * 2**61)",
        "k * 2**40 * 2**40",
        "sys.maxsize + k",
        "-(-sys.maxsize - k // 2)",
        "t = sys.maxsize\n    for u in x: t += 1\n    return t",
    ],
)
def test_a_python_integer_never_wraps(text):
    with pytest.raises(OverflowError, match="too large for 64 bits"):
        trees.printed(ENTRY, MODULE.format(f"    {'return ' * ('return' not in text)}{text}"))[0](
            X, A, P, 2
        )


def test_a_view_that_a_body_cannot_make_is_not_replaced_by_a_stale_copy():
    text = "    y = a.copy(); part = y[:, :2].reshape(2, 2, 2); y += 1; return part"
    with pytest.raises(ValueError, match="reshape a .copy"):
        trees.printed(ENTRY, MODULE.format(text))[0](X, A, P, 2)


@pytest.mark.parametrize("made", ["a.T * 2", "np.zeros_like(a.T)", "np.array(a.T) + 1"])
def test_nor_is_a_view_made_where_numpy_would_copy(made):
    with pytest.raises(InputError, match="as a transposed one"):
        trees.printed(ENTRY, MODULE.format(f"    y = {made}; y.ravel()[1] = 9; return y"))


def test_a_power_that_python_makes_complex_is_not_nan():
    with pytest.raises(ValueError, match="is complex"):
        trees.printed(ENTRY, MODULE.format("    return (-k) ** 0.5"))[0](X, A, P, 2)


def test_a_derivative_is_told_a_size_that_only_the_contract_can_solve():
    entry = """
    - func: f(Tensor x, int heads) -> Tensor
      dtypes: {T: {CPU: [float64], CUDA: [float32]}}
      tensors: {x: "T[..., heads * d]", result: "T[..., d]"}
      body: kernels.f
    """
    module = "def f(x, heads):\n    return x.reshape(heads, -1).sum(0)"
    [gradient] = trees.printed(textwrap.dedent(entry), module, slice(2, 3))
    assert gradient(X, 2, np.array([3.0, 4.0]), 2).tolist() == [3, 4, 3, 4]
