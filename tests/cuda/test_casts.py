"""A cast on the device gives the CPU's result."""

import numpy as np
import pytest

import opwright as ow
from tests.cuda.support import DTYPES, download, numbered, upload
from tests.ops.cpu.oracle import mismatches

pytestmark = pytest.mark.filterwarnings("ignore:.*imaginary", "ignore::RuntimeWarning")


def hard_values(dtype):
    """Every value of a narrow type; of a wide one, random bits and the edges of every rounding."""
    if dtype.itemsize <= 2:
        return np.arange(256**dtype.itemsize).astype(f"u{dtype.itemsize}").view(dtype)
    random = np.random.default_rng(0).integers(0, 256, 2048 * dtype.itemsize, np.uint8).view(dtype)
    if dtype.kind in "iu":
        ties = [(1 << top) + (1 << top >> bits) for top in range(63) for bits in (3, 4, 8, 11, 24)]
        edges = np.add.outer(ties, [-1, 0, 1]).ravel()
    else:
        ties = np.outer(2.0 ** np.arange(-150, 130), 1 + 2.0 ** -np.array([3, 4, 8, 11, 24, 60]))
        edges = np.outer(ties, [1 - 2**-40, 1, 1 + 2**-40]).ravel()
        edges = np.append(edges, [0, 448, 464, 65520, np.inf, np.nan])
    return np.concatenate([random, edges.astype(dtype), (-edges).astype(dtype)])


@pytest.mark.parametrize("source", DTYPES)
def test_every_cast_matches_the_cpu_bit_for_bit(source):
    values = hard_values(DTYPES[source])
    on_device = upload(values)
    misaligned = on_device.as_strided((len(values) - 1,), (1,), 1)
    for target in DTYPES.keys() - {source}:
        expected = ow.from_numpy(values).to(target).numpy()
        for tensor, wanted in [(on_device, expected), (misaligned, expected[1:])]:
            got = download(tensor.to(target))
            assert not mismatches(got, wanted).any(), target


def test_casts_round_once_and_saturate():
    assert upload(np.array([2049 + 2**-30])).to(ow.float16).tolist() == [2050]
    wild = upload(np.array([3e9, np.nan, -7.5], np.float32))
    assert wild.to(ow.int32).tolist() == [2**31 - 1, 0, -7]
    assert wild.to(ow.uint8).tolist() == [255, 0, 0]
    assert upload(np.array([0, 2, 128], np.uint8).view(bool)).to(ow.int32).tolist() == [0, 1, 1]


@pytest.mark.parametrize("length", [0, 1, 3, 4, 7, 9, 4095, 4096, 4097, 8199, 16385])
@pytest.mark.parametrize(
    ("source", "target"),
    [("float32", "float16"), ("uint8", "bfloat16"), ("int8", "uint8"), ("int16", "complex128")],
)
def test_lengths_that_end_inside_a_pack_or_a_block(length, source, target):
    values = numbered(length, source)
    assert np.array_equal(download(upload(values).to(target)), values.astype(DTYPES[target]))


def test_a_cast_stays_on_its_device_and_a_no_op_returns_self():
    x = ow.ones((3,), device="cuda")
    assert x.to(ow.float16).device == ow.device("cuda:0")
    assert x.to("cuda") is x
    assert x.cuda() is x
