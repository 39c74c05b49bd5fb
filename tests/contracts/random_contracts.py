"""Seeded contracts, and calls that are made to fit them or very nearly to."""

import math
import random
from dataclasses import dataclass, field

import torch
import yaml

from codegen.schema import Diagnostics, loads

ARGUMENTS = (
    "Tensor x, Tensor y, Tensor? b, Tensor[] ts, int k, int? g, int dim, int[] sizes, "
    "float scale, bool flag, ScalarType? dtype"
)
FUNCTIONS = {
    "ceil_div": lambda a, b: -(-a // b),
    "prod": math.prod,
    "ceil": math.ceil,
    "floor": math.floor,
}
SIZES = [
    *["n", "m", "d"] * 5,
    *["1", "2", "3", "_", "k", "g", "2 * n", "2 * n + 1", "n + k", "n * d", "k * m", "n // k"],
    *["m + g", "d % 2", "max(n, m)", "n if flag else m", "sizes[0]", "len(sizes)", "prod(a)"],
    *["n if n > m else d", "n // k + g"],
]
RESULT_SIZES = [
    *["n", "m", "d"] * 3,
    *["2", "k", "n + m", "n - 2", "ceil_div(n, k)", "min(n, 3)", "floor(n * scale)", "len(ts)"],
    *[
        "ceil(n / 2)",
        "floor(n * 0.1 * 7)",
        "prod(a)",
        "prod(...)",
        "a[-1]",
        "g if g is not None else n",
        "n + (m > 2)",
    ],
]
RUNS = ["...", "...", "*a", "*a", "*z", "*sizes"]
REQUIREMENTS = [
    *["n % 2 == 0", "b is not None or k == 1", "g is None or g < n", "0 < m <= 4", "n // k != 2"],
    *["x.stride(-1) == 1", "len(a) < 2", "dtype != float16", "scale * d < 5", "not flag or d > 1"],
]
CONDITIONS = ["b is not None", "flag", "n > 2", "g is not None and k > 0"]
DTYPES = [
    {"T": ["float32", "float16"], "U": ["int32", "float32"]},
    {"T, U": [["float32", "float32"], ["float32", "int32"], ["float16", "int32"]]},
    {"T": {"CPU": ["float32", "float16"], "CUDA": ["int32"]}, "U": ["int32"]},
]


@dataclass
class Contract:
    """`shapes` has, for each tensor, its alternatives as a dtype and a list of dimensions."""

    name: str
    shapes: dict = field(default_factory=dict)
    entry: dict = field(default_factory=dict)

    @property
    def depends_on_data(self):
        return "?" in str(self.entry["tensors"])

    def __str__(self):
        return yaml.safe_dump([self.entry], sort_keys=False, width=1000)


def random_contracts(seed, count):
    rng = random.Random(seed)
    contracts = []
    while len(contracts) < count:
        contract = _contract(rng, f"op{len(contracts)}")
        diagnostics = Diagnostics()
        loads(str(contract), diagnostics)
        if not diagnostics.failed:
            contracts.append(contract)
    return contracts


def _contract(rng, name):
    contract = Contract(name)
    lines = {}
    for tensor in ["x", "y", *rng.sample(["b", "ts"], rng.randrange(3))]:
        contract.shapes[tensor] = _alternatives(rng, tensor)
        modifier = rng.choice([""] * 9 + [" contiguous", " strides(1)", " aligned(8)"])
        lines[tensor] = " | ".join(map(_spell, contract.shapes[tensor])) + modifier
    for result in ("first", "second"):
        dimensions = _with_run(rng, rng.choices(RESULT_SIZES, k=rng.randrange(4)), 0.4)
        contract.shapes[result] = [(rng.choice(["T", "U", "dtype", "int8"]), dimensions)]
        modifier = rng.choice([""] * 8 + [" zeroed", " returned"])
        if rng.random() < 0.3:
            contract.shapes[result] = [
                ("T", [_result_size(each) for each in contract.shapes["x"][0][1]])
            ]
            modifier = rng.choice([" like(x)", " like(x)", " like(y)", " channels_last"])
        elif rng.random() < 0.1:
            dimensions.append(rng.choice(["?", "? <= n + 2"]))
        lines[result] = _spell(contract.shapes[result][0]) + modifier
    is_optional = rng.random() < 0.3
    lines["second"] += f" if {rng.choice(CONDITIONS)}" * is_optional
    contract.entry = {
        "func": f"{name}({ARGUMENTS}) -> (Tensor first, Tensor{'?' * is_optional} second)",
        "dtypes": rng.choice(DTYPES),
        "tensors": lines,
        "requires": rng.sample(REQUIREMENTS, rng.choice([0, 0, 1])),
        "accepts": dict.fromkeys(rng.sample(["x", "y", "b", "ts"], 2), "copy"),
        "dimensions": rng.choice([[], [], ["n"], {"rows": "n * k"}]),
        "specialize": rng.choice([{}] * 6 + [{"flag": [False, True]}, {"d": [2, 3]}]),
        "dispatch": {"CPU": f"{name}_cpu", "CUDA": f"{name}_cuda"},
    }
    return contract


def _alternatives(rng, tensor):
    """Most have one rank, which leaves the sizes to tell them apart."""
    rank = rng.randint(1, 3)
    if tensor == "x" and rng.random() < 0.2:
        return [("T", ["*a", f"{rng.choice(['n', '_', '2 * d'])} @ dim", "*z"])]
    shapes = []
    for _ in range(rng.choice([1, 1, 2, 2, 3])):
        dimensions = rng.choices(SIZES, k=rank if rng.random() < 0.8 else rng.randrange(4))
        dtype = rng.choice(["T"] * 4 + ["U", "U", "dtype", "float32"])
        shapes.append((dtype, _with_run(rng, _with_run(rng, dimensions, 0.3), 0.1)))
    return shapes


def _with_run(rng, dimensions, chance):
    at = rng.randint(0, len(dimensions))
    return dimensions[:at] + [rng.choice(RUNS)] * (rng.random() < chance) + dimensions[at:]


def _result_size(dimension):
    return dimension.removesuffix(" @ dim").replace("_", "2")


def _spell(shape):
    return f"{shape[0]}[{', '.join(shape[1])}]"


def random_names(rng):
    """A value for each name and each plain argument."""

    def size():
        return rng.choice([0, 1, 2, 2, 2, 3, 3, 3, 4, 4, 5])

    def run():
        return [size() for _ in range(rng.randrange(3))]

    names = {"n": size(), "m": size(), "d": size(), "a": run(), "z": run(), "leading": run()}
    rank = len(names["a"]) + 1 + len(names["z"])
    return names | {
        "k": rng.choice([0, 1, 1, 2, 2, 3]),
        "g": rng.choice([None, 2, 3]),
        "dim": len(names["a"]) - rng.choice([0, rank]),
        "sizes": run(),
        "scale": rng.choice([0.5, 1.25]),
        "flag": rng.random() < 0.5,
        "dtype": rng.choice([None, torch.float32, torch.float16]),
        "T": rng.choice([torch.float32, torch.float16]),
        "U": torch.int32,
        "ts": [None] * rng.randrange(3),
    }


def evaluate(dimensions, names):
    """A shape, by Python's own arithmetic. A size that cannot be worked out is None."""
    sizes = []
    for dimension in dimensions:
        text = dimension.removesuffix(" @ dim").replace("...", "leading")
        try:
            value = 2 if text == "_" else eval(text.lstrip("*"), FUNCTIONS | names)
        except (TypeError, ZeroDivisionError, IndexError):
            value = None
        sizes += value if isinstance(value, list) else [value]
    return sizes


def random_call(contract, names, seed, is_spoilt):
    """The same seed makes the same choices of alternative, presence and layout."""
    rng = random.Random(seed)

    def tensor(name):
        dtype, dimensions = rng.choice(contract.shapes.get(name, [("T", ["n"])]))
        dtype = names.get(dtype) or torch.float32
        shape = [3 if size is None else size for size in evaluate(dimensions, names)]
        fault = rng.randrange(10) if is_spoilt else None
        shape = {0: [*shape, 2], 1: shape[1:], 2: shape[::-1], 3: [s + 1 for s in shape]}.get(
            fault, shape
        )
        return _laid_out(random.Random(rng.random()), shape, torch.int32 if fault == 4 else dtype)

    call = {"x": tensor("x"), "y": tensor("y"), "b": tensor("b") if rng.random() < 0.6 else None}
    call["ts"] = [tensor("ts") for _ in names["ts"]]
    call |= {name: names[name] for name in ("k", "g", "dim", "sizes", "scale", "flag", "dtype")}
    call["dim"] += rng.choice([0, 0, 1, 9]) if is_spoilt else 0
    return call


def random_out(rng, results):
    """Tensors for `out=`, of which one in five is unfit, or present when it should not be."""

    def tensor(result):
        if rng.random() > 0.2:
            return result and torch.empty_strided(result.shape, result.strides, dtype=result.dtype)
        shape = [*result.shape, *rng.choice([[], [], [2]])] if result else [2]
        return _laid_out(rng, shape, result.dtype if result and rng.random() < 0.7 else torch.int16)

    return tuple(map(tensor, results))


def _laid_out(rng, shape, dtype):
    layout = rng.choice(["dense"] * 5 + ["permuted"] * 3 + ["gaps", "offset", "repeated"])
    if layout == "permuted":
        return torch.empty_permuted(shape, rng.sample(range(len(shape)), len(shape)), dtype=dtype)
    if layout == "gaps":
        return torch.empty([*shape, 2], dtype=dtype)[..., 0]
    if layout == "offset":
        return torch.empty(math.prod(shape) + 1, dtype=dtype)[1:].view(shape)
    if layout == "repeated" and shape:
        return torch.empty(shape[1:], dtype=dtype).expand(shape)
    return torch.empty(shape, dtype=dtype)
