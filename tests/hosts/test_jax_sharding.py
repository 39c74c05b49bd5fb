"""Sharded arrays. JAX fixes its devices when it starts, so sharded.py holds the checks."""

from pathlib import Path


def test_operators_work_on_four_devices(hosted_project):
    script = Path(__file__).with_name("sharded.py")
    code = f"import runpy; runpy.run_path({str(script)!r}, run_name='__main__')"
    assert len(hosted_project.python(code, JAX_NUM_CPU_DEVICES="4").splitlines()) == 6
