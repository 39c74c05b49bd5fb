"""Pickling and copying keep a tensor whole, and a damaged pickle is refused."""

import binascii
import copy
import pickle
from pathlib import Path

import numpy as np
import pytest

import opwright as ow
from tests.python.samples import CASTABLE_NAMES, OPAQUE_NAMES, VIEWS, grid, read_only

FIXTURE = Path(__file__).with_name("format1.pickle")


def samples():
    """The objects in the fixture, which every later release must still read."""
    x = ow.from_dlpack(grid())
    scales, zero_points = ow.tensor([0.5, 0.25, 1.0], dtype=ow.float64), ow.tensor([1, 2, 3])
    return {
        "transposed": ow.from_dlpack(grid("bfloat16").T),
        "meta": ow.empty(2, 3, device="meta"),
        "sparse": x.to_sparse(),
        "per_tensor": ow.quantize_per_tensor(x, 0.5, 3, ow.quint8),
        "per_channel": ow.quantize_per_channel(x, scales, zero_points, 0, ow.qint8),
        "constants": (ow.float16, ow.sparse_coo, ow.channels_last, ow.device("cuda:1")),
    }


def through_pickle(value):
    return pickle.loads(pickle.dumps(value))


@pytest.mark.parametrize("duplicate", [through_pickle, copy.deepcopy])
class TestDuplicate:
    @pytest.mark.parametrize("name", CASTABLE_NAMES + OPAQUE_NAMES)
    def test_has_the_same_values_in_new_writable_memory(self, duplicate, name):
        for view in VIEWS.values():
            array = read_only(view(grid(name)))
            result = duplicate(ow.from_dlpack(array)).numpy()
            assert (result.dtype, result.shape) == (array.dtype, array.shape)
            assert result.tobytes() == array.tobytes()
            assert result.flags.writeable
            assert not np.shares_memory(result, array)

    def test_keeps_dense_strides_and_compacts_others(self, duplicate):
        assert duplicate(ow.from_dlpack(grid().T)).stride() == (1, 4)
        assert duplicate(ow.from_dlpack(grid()[:, ::2])).stride() == (2, 1)
        assert duplicate(ow.from_dlpack(grid()[:1][::-1])).tolist() == grid()[:1].tolist()

    def test_keeps_every_kind_of_tensor(self, duplicate):
        assert repr(duplicate(samples())) == repr(samples())

    def test_works_in_a_package_with_no_reference_operator(self, duplicate, guest):
        result = duplicate(guest.from_dlpack(grid()[::-1]))
        assert type(result) is guest.Tensor
        assert result.tolist() == grid()[::-1].tolist()


def test_a_shallow_copy_shares_the_memory():
    x = ow.ones(2)
    assert copy.copy(x) is not x
    assert copy.copy(x).data_ptr() == x.data_ptr()


def test_format_1_is_still_read():
    loaded = pickle.loads(FIXTURE.read_bytes())
    assert repr(loaded) == repr(samples())
    assert loaded["transposed"].stride() == (1, 4)
    assert loaded["per_channel"].tolist() == grid().tolist()


def with_each_leaf_replaced(value, replacement):
    yield replacement
    if isinstance(value, tuple):
        for i, item in enumerate(value):
            yield value[:i] + value[i + 1 :]
            for changed in with_each_leaf_replaced(item, replacement):
                yield (*value[:i], changed, *value[i + 1 :])


def signed(header, buffers):
    return 1, header, buffers, binascii.crc32(ascii(header).encode() + b"".join(buffers))


def test_a_change_to_any_field_or_byte_is_refused():
    rebuild, arguments = samples()["per_channel"].__reduce__()
    for changed in list(with_each_leaf_replaced(arguments, 99))[1:]:
        with pytest.raises(ValueError, match="corrupt"):
            rebuild(*changed)
    version, header, (data, *rest), checksum = arguments
    with pytest.raises(ValueError, match="checksum"):
        rebuild(version, header, (bytes([data[0] ^ 1]) + data[1:], *rest), checksum)


def test_a_later_format_is_named():
    rebuild, _ = ow.ones(1).__reduce__()
    with pytest.raises(ValueError, match="has format 2"):
        rebuild(2, "anything")


@pytest.mark.parametrize("kind", ["transposed", "sparse", "per_channel"])
@pytest.mark.parametrize("replacement", [-1, 2**40, 2**70, "qint8", None, (), (2**62, 4)])
def test_a_valid_checksum_does_not_excuse_a_false_header(kind, replacement):
    original = samples()[kind]
    rebuild, (_, header, buffers, _) = original.__reduce__()
    assert signed(header, buffers) == original.__reduce__()[1]
    for changed in with_each_leaf_replaced(header, replacement):
        try:
            result = rebuild(*signed(changed, buffers))
        except ValueError:
            continue
        # Some fields are free, such as a sparse tensor's size, but no element may change.
        values = ow.Tensor._values if original.is_sparse else lambda tensor: tensor
        assert values(result).tolist() == values(original).tolist()


def test_a_sparse_index_out_of_range_is_refused():
    rebuild, (_, header, (values, indices), _) = samples()["sparse"].__reduce__()
    with pytest.raises(ValueError, match="index 3 is outside"):
        rebuild(*signed(header, (values, b"\3" + indices[1:])))
