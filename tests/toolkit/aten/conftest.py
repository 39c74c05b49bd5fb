"""The oracle for ATen's names: the same sources, as libtorch runs them."""

import pytest

from tests.toolkit.aten.probes import build_against_libtorch


@pytest.fixture(scope="session")
def libtorch_probe(tmp_path_factory):
    return build_against_libtorch(tmp_path_factory.mktemp("libtorch_probe"))
