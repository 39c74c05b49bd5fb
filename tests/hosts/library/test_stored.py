"""Models that an earlier release saved open in this one, and give the plain calls' values."""

import jax
import numpy as np
import onnx
import pytest
import torch

from tests.hosts.library.stored import models
from tests.hosts.library.test_onnxruntime import run, session_for

SIZES = pytest.mark.parametrize("sizes", [(4, 5), (10, 2)])
NEEDS_ITS_JAX = pytest.mark.skipif(jax.__version_info__ < (0, 10), reason="JAX 0.10 wrote the file")


def assert_same(found, expected):
    for ours, theirs in zip(found, expected, strict=True):
        np.testing.assert_array_equal(np.from_dlpack(ours), np.from_dlpack(theirs), strict=True)


def exported(name):
    __import__("deployed.jax")
    return jax.export.deserialize(bytearray((models.FOLDER / name).read_bytes()))


@SIZES
def test_onnx_nodes_of_format_1(deployed, library, sizes):
    session = session_for(onnx.load(models.FOLDER / "nodes1.onnx"), library)
    arrays = models.inputs(*sizes)
    expected = models.with_writes(deployed, deployed, models.WEIGHT, *arrays)
    assert_same(run(session, *arrays), expected)


@NEEDS_ITS_JAX
@SIZES
def test_jax_calls_of_format_1(deployed, sizes):
    with jax.enable_x64():
        given = *map(jax.numpy.asarray, models.inputs(*sizes)), jax.random.key(7)
        assert_same(exported("calls1.jax").call(*given), models.in_jax(deployed, *given))


@NEEDS_ITS_JAX
def test_a_jax_export_keeps_its_check(deployed):
    checked = exported("checked1.jax")
    assert checked.call(np.float32([1, 2])).tolist() == [1, 2]
    with pytest.raises((ValueError, jax.errors.JaxRuntimeError), match="not positive"):
        checked.call(np.float32([1, -2])).block_until_ready()


@SIZES
@pytest.mark.parametrize("name", ["program.pt2", "decomposed.pt2"])
def test_torch_export_programs(deployed, name, sizes):
    __import__("deployed.torch")
    program = torch.export.load(models.FOLDER / name).module()
    x, v = map(torch.tensor, models.inputs(*sizes))
    assert_same(program(x, v), models.torch_model(deployed)(x, v))
    with pytest.raises(ValueError, match="not positive"):
        program(x, 0 * v)
