"""Construction, indexing, sparse and quantized operators on the CPU, beside PyTorch."""

import warnings
from types import ModuleType
from typing import Any

import numpy as np
import torch

import opwright as ow

from .harness import Table, duration, race, repeated

SIDE = 1024
STATEMENTS = (
    "x[3, 1:]",
    "x[rows]",
    "x[:, rows]",
    "x[mask]",
    "m.quantize_per_tensor(x, 0.1, 3, m.qint8)",
    "m.quantize_per_tensor(x, 0.1, 3, m.qint32)",
    "m.quantize_per_channel(x, scales, points, 0, m.quint8)",
    "quantized.dequantize()",
    "wide.dequantize()",
    "by_channel.dequantize()",
    "mask.to_sparse()",
    "sparse.to_dense()",
)


def run() -> list[Table]:
    warnings.filterwarnings("ignore", module="benchmarks|timeit")
    torch.set_num_threads(ow.get_num_threads())
    return [_construction(), _operators()]


def _construction() -> Table:
    floats = np.random.default_rng(0).random(1_000_000).tolist()
    times = race(
        {"ours": repeated(lambda: ow.tensor(floats)), "peer": repeated(lambda: np.array(floats))}
    )
    columns = ("data", "opwright.tensor", "numpy.array", "ratio")
    return Table("Construction", columns, [("a million floats", *_cells(times))])


def _operators() -> Table:
    names = {"ours": _operands(ow), "peer": _operands(torch)}
    rows = []
    for statement in STATEMENTS:
        ours, theirs = (_values(eval(statement, scope)) for scope in names.values())
        np.testing.assert_allclose(ours, theirs, atol=0.11)  # one step of quantization
        samples = {name: repeated(statement, scope) for name, scope in names.items()}
        rows.append((f"`{statement}`", *_cells(race(samples, pause=0.02))))
    columns = ("call", "Opwright", "PyTorch", "ratio")
    return Table(f"Operators on {SIDE} x {SIDE} float32", columns, rows)


def _operands(module: ModuleType) -> dict[str, Any]:
    rng = np.random.default_rng(0)
    values = rng.standard_normal((SIDE, SIDE), np.float32)
    x = module.tensor(values)
    scales = module.tensor(rng.uniform(0.05, 0.1, SIDE))
    points = module.tensor(rng.integers(100, 150, SIDE))
    return {
        "m": module,
        "scales": scales,
        "points": points,
        "x": x,
        "rows": module.tensor(rng.permutation(SIDE)),
        "mask": module.tensor(values > 1),
        "quantized": module.quantize_per_tensor(x, 0.1, 3, module.qint8),
        "wide": module.quantize_per_tensor(x, 0.1, 3, module.qint32),
        "by_channel": module.quantize_per_channel(x, scales, points, 0, module.quint8),
        "sparse": module.tensor(values * (values > 1)).to_sparse(),
    }


def _values(result: Any) -> Any:
    return result.to_dense().dequantize().numpy()


def _cells(times: dict[str, float]) -> tuple[str, str, str]:
    return duration(times["ours"]), duration(times["peer"]), f"{times['ours'] / times['peer']:.2f}"
