"""What only CUDA has. These run inside test_standin.py."""

import ctypes

import ml_dtypes
import numpy as np
import pytest


@pytest.mark.parametrize("block", [(1, 1), (20, 1), (32, 1), (100, 1), (1024, 1), (24, 5)])
def test_every_thread_gets_its_warps_and_its_blocks_result(kit, device, block):
    x = np.random.default_rng(0).permutation(block[0] * block[1]) - 7.0
    by_warp, total, lowest, best = device.get(kit.reduced(device.put(x), block))
    assert by_warp.tolist() == [x[i // 32 * 32 :][:32].sum() for i in range(x.size)]
    assert (set(total), set(lowest), set(best)) == ({x.sum()}, {x.min()}, {x.argmax()})


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16, np.float32])
@pytest.mark.parametrize("count", [0, 1, 20_001])
def test_a_grid_stride_loop_reaches_each_element_once_in_cudas_own_types(kit, device, dtype, count):
    x = np.random.default_rng(0).standard_normal(count).astype(dtype)
    assert device.get(kit.doubled(device.put(x))).tobytes() == (x + x).tobytes()


def test_the_properties_are_the_drivers(kit, device):
    assert list(kit.properties(device.put(np.ones(1)))) == [2, 1024, 32, 48 << 10, 96 << 10, 75]


def test_a_graph_cannot_freeze_a_seed(kit, device):
    with pytest.raises(RuntimeError, match="every replay would give the same numbers"):
        kit.draw_in_graph(x := device.put(np.ones(1)))
    assert len(kit.seeds(x, 1)) == 1


def test_nothing_passes_through_the_host(kit, device):
    def bus_bytes():
        device.get(device.put(np.ones(0)))
        return ctypes.CDLL(kit._C.__file__).standin_bus_bytes()

    values = np.ones((40, 50), np.float32)
    x, gapped = device.put(values.T), device.put(np.zeros((50, 80), np.float32)[:, ::2])
    cost_of_asking = -bus_bytes() + (before := bus_bytes())
    for how in ("zeros", "full", "zeros_like", "cast"):
        kit.made(x, how, kit.bfloat16, 3)
    kit.viewed(x, "reshape", [-1])
    kit.fill_with(gapped, 2)
    kit.copy_into(gapped, kit.viewed(gapped, "select", [0, 1]))
    kit.plain_copy(gapped, x)
    assert bus_bytes() == before + cost_of_asking
    assert (device.get(gapped) == 1).all()
    assert bus_bytes() > before + values.nbytes


def test_a_copy_casts_between_the_host_and_a_device(kit, device):
    values = np.arange(12.0).reshape(3, 4)
    there, back = device.put(np.zeros((4, 3), np.int16).T), np.zeros((3, 8), np.float16)[:, ::2]
    kit.copy_into(there, values)
    kit.copy_into(back, there)
    np.testing.assert_array_equal(back, values)
