"""A seed comes from the caller's generator, or else from their framework's."""

import numpy as np
import pytest
import torch

LARGE = 1 << 20  # The GIL is released for a tensor of this size.


def from_torch(generator, count):
    return torch.empty(count, dtype=torch.int64).random_(generator=generator).tolist()


def from_numpy(generator, count):
    return [int.from_bytes(generator.bytes(8), "little", signed=True) for _ in range(count)]


@pytest.mark.parametrize("like", [None, np.ones(1), torch.ones(1), torch.ones(LARGE)])
@pytest.mark.parametrize(
    ("make", "oracle"),
    [
        (lambda: torch.Generator().manual_seed(3), from_torch),
        (lambda: np.random.default_rng(3), from_numpy),
    ],
    ids=["torch", "numpy"],
)
def test_a_generator_advances_once_for_each_draw(kit, like, make, oracle):
    generator, default = make(), torch.get_rng_state()
    drawn = [seed for count in (2, 0, 1) for seed in kit.seeds(like, count, generator)]
    assert drawn == oracle(make(), 3)
    assert torch.equal(torch.get_rng_state(), default)


@pytest.mark.parametrize("like", [None, torch.ones(1), torch.ones(LARGE)])
def test_manual_seed_repeats_a_run(kit, like):
    torch.manual_seed(7)
    with torch.device("meta"):
        drawn = [*kit.seeds(like, 2), *kit.seeds(like, 1, None)]
    assert drawn == from_torch(torch.Generator().manual_seed(7), 3)


def test_a_call_on_numpy_arrays_follows_numpys_seed(kit):
    np.random.seed(7)
    assert list(kit.seeds(np.ones(1), 3)) == from_numpy(np.random.RandomState(7), 3)


def test_with_no_framework_each_seed_is_new_and_none_is_imported(kit_project):
    code = """
        import sys, kit
        print(*kit.seeds(None, 2))
        assert not {"numpy", "torch"} & sys.modules.keys()
    """
    assert len({*kit_project.python(code).split(), *kit_project.python(code).split()}) == 4


def test_a_generators_own_error_reaches_the_caller(kit):
    class Broken(np.random.Generator):
        def bytes(self, length):
            raise ZeroDivisionError(length)

    with pytest.raises(ZeroDivisionError):
        kit.seeds(np.ones(LARGE), 1, Broken(np.random.PCG64()))


def test_a_number_stands_for_a_generator_in_cpp(kit):
    drawn = list(kit.fixed_seeds(41, 50))
    assert drawn[0] == 41
    assert drawn == list(kit.fixed_seeds(41, 50))
    assert len({*drawn, *kit.fixed_seeds(42, 50)}) == 100
