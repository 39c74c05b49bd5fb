"""One build of the test library passes this folder's tests on each supported PyTorch."""

import pytest

from tests.torch_versions import VERSIONS, run_tests_beside

# These run the generator or a compiler, which has nothing to do with PyTorch's version.
NOT_ABOUT_PYTORCH = "not faulty_cuda and not reported_with_the_reason and not check_notes"


@pytest.mark.slow
@pytest.mark.packaging
@pytest.mark.parametrize("version", VERSIONS)
def test_the_same_build_passes(project, version):
    tests = "tests/pytorch", "-k", NOT_ABOUT_PYTORCH
    run_tests_beside(version, *tests, OPWRIGHT_TRACED_PROJECT=str(project.root))
