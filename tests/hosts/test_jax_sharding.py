"""Sharded arrays. JAX fixes its devices when it starts, so sharded.py holds the checks."""

from pathlib import Path

import pytest


def test_operators_work_on_four_devices(hosted_project):
    script = Path(__file__).with_name("sharded.py")
    code = f"import runpy; runpy.run_path({str(script)!r}, run_name='__main__')"
    assert len(hosted_project.python(code, JAX_NUM_CPU_DEVICES="4").splitlines()) == 6


STEP = """
import hosted, jax, numpy as np
mesh = jax.sharding.Mesh(jax.devices(), "a")
sharding = jax.sharding.NamedSharding(mesh, jax.sharding.PartitionSpec("a"))
x = jax.device_put(np.ones((4, 2), "f4"), sharding)
for by in (2.0, 3.0):
    def step(x):
        return jax.value_and_grad(lambda x: hosted.weigh(x, np.ones(2, "f4"), by=by).sum())(x)
    value, gradient = jax.jit(step)(x)
    print(value, np.asarray(gradient).max())
"""


@pytest.mark.parametrize(
    "ignores_callbacks", ["false", pytest.param("true", marks=pytest.mark.slow)]
)
def test_the_disk_cache_knows_a_sharded_call_by_what_it_computes(
    hosted_project, tmp_path, ignores_callbacks
):
    settings = {
        "JAX_NUM_CPU_DEVICES": "2",
        "JAX_COMPILATION_CACHE_DIR": str(tmp_path),
        "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0",
        "JAX_REMOVE_CUSTOM_PARTITIONING_PTR_FROM_CACHE_KEY": ignores_callbacks,
    }
    for _ in range(2):
        assert hosted_project.python(STEP, **settings).split() == ["16.0", "4.0", "24.0", "6.0"]
        assert len(list(tmp_path.glob("jit_step-*-cache"))) == 2
