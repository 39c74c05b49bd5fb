"""Entry points choose a kernel, check devices and pass C++ what the schema says."""

import numpy as np
import pytest


def test_a_kernel_has_the_schemas_own_signature(lab):
    assert lab.count(np.zeros((2, 3))) == 6
    assert lab.blank([2, 3]).count(times=4) == 24


def test_a_missing_key_lists_those_that_have_a_kernel(lab, meta):
    with pytest.raises(NotImplementedError, match="count has no kernel for Meta.*CPU"):
        lab.count(meta(2))


def test_the_highest_key_wins_and_a_composite_serves_the_rest(lab, meta):
    on_cpu = lab.blank([1])
    assert lab.served_by(on_cpu, [on_cpu]) == "CPU"
    assert lab.served_by(on_cpu, [on_cpu, meta(1)]) == "composite"


def test_a_hip_kernel_gets_its_backends_stream(lab):
    assert lab.stream_of(device="hip") == 7


@pytest.mark.parametrize("shape", [(0, 3, 4, 5), (2, 0, 4, 5), (2, 3, 4, 0)])
def test_an_empty_tensor_that_met_channels_last_is_so_in_the_kernel(lab, shape):
    assert lab.last_again(np.zeros(shape, "f4")).shape == shape


def test_a_factory_dispatches_on_its_options(lab):
    assert lab.made_by() == lab.made_by(device="meta") == "dense"
    assert lab.made_by(layout=lab.sparse_coo) == "sparse"
    with pytest.raises(NotImplementedError, match="no kernel for QuantizedCPU"):
        lab.made_by(dtype=lab.qint8)
    with pytest.raises(NotImplementedError, match="sparse_coo.*xla"):
        lab.made_by(layout=lab.sparse_coo, device="xla")


def test_tensors_must_share_a_device_however_they_are_passed(lab, meta):
    on_cpu = lab.blank([1])
    lab.together(on_cpu, None, [on_cpu])
    with pytest.raises(RuntimeError, match="b is on meta, expected cpu, the same device as a"):
        lab.together(on_cpu, meta(1), [])
    with pytest.raises(RuntimeError, match="rest is on meta"):
        lab.together(on_cpu, on_cpu, [on_cpu, meta(1)])


def test_scratch_space_is_on_the_device_of_the_call(lab, meta):
    assert lab.scratch_like(meta(2)).device == lab.device("meta")
    assert lab.scratch_like(lab.blank([2])).device == lab.device("cpu")


def test_reserved_names_and_awkward_defaults_reach_the_kernel(lab):
    expected = '-9223372036854775808|0.001|a "b" \\ */ ??/|(3, 3)|True|2.5|int64|meta'
    assert lab.describe() == expected
    assert lab.delete(np.zeros(1), new=7, new_=2) == 5


def test_a_kernel_with_no_contract_cannot_misread_its_tensor(lab, meta):
    assert lab.first_float(np.full(1, 2.5, np.float32)) == 2.5
    with pytest.raises(TypeError, match="another dtype than this tensor's int32"):
        lab.first_float(np.ones(1, np.int32))
    with pytest.raises(NotImplementedError, match="a Meta tensor"):
        lab.first_float(meta(1))


def test_cpp_callers_get_functions_methods_and_the_same_defaults(lab):
    assert lab.from_cpp(np.zeros(3)) == (33, 2, lab.describe())


@pytest.mark.parametrize(
    ("name", "overload"),
    [
        ("unwritten", "unwritten.some"),
        ("unwritten_template", "unwritten_template"),
        ("unwritten_structured_", "unwritten_structured_.some"),
        ("unwritten_elementwise", "unwritten_elementwise"),
    ],
)
def test_a_kernel_that_is_not_written_yet_raises_by_name(lab, name, overload):
    with pytest.raises(NotImplementedError, match=overload):
        getattr(lab, name)(np.zeros(2, np.float32))
