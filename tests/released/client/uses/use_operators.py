import subprocess

import numpy as np
import pytest

import client
import client.inner

X = np.array([-2, 0, 4], np.float32)


def test_a_program_with_no_python():
    assert subprocess.check_output(["build/program"], text=True).endswith("how is 0\n")


def test_pybind11():
    from client import extras

    assert extras.four_times(X).tolist() == [-8, 0, 16]


def test_functions_methods_and_deprecations():
    x = client.ramp(3)
    assert (x.total(), client.total([1.0, 2.0], 4), x.total(non_blocking=True)) == (30, 7, 30)
    assert "Count up in steps." in client.ramp.__doc__
    for call in (lambda: x.total(begin=1), lambda: client.total(1, x)):
        with pytest.warns(DeprecationWarning):
            assert call() == 31


def test_every_type_and_default():
    result = client.inner.echo()
    assert result[:4] == ([1, 1], "a", 2j, None)
    assert result[4:] == (
        client.float16,
        client.strided,
        client.channels_last,
        client.device("cpu"),
        1,
    )
    assert client.inner.echo(dtype=np.int8, maybe=1).dtype == client.int8


def test_what_arguments_accept():
    assert client.count(X.astype(">f4")) == client.count([X, X], X) == client.count_array(X) == 3


def test_out_variants():
    out = np.zeros(3, np.float32)
    assert client.reversed(X, out=out) is out and out.tolist() == [4, 0, -2]
    assert client.shift(X, 1).tolist() == client.shift(X, 1, out=out).tolist() == [-1, 1, 5]
    assert client.shift_(out, 1) is out and out.tolist() == [0, 2, 6]
    assert client.gain(X, out=out).tolist() == [-4, 0, 8]


def test_contracts():
    rows = np.arange(8, dtype=np.float32).reshape(2, 4)
    for x in (rows, rows.reshape(2, 2, 2)):
        result = client.halves(x, np.ones((2, 5), bool))
        assert (result.dtype, result.tolist()) == (np.float16, [[0, 1], [4, 5]])
    assert client.leaky(X.astype(np.float16)[::-1]).tolist() == [4, 0, -1]
    assert client.positives(X).tolist() == [4]
    assert client.blank((1, 2), dtype="int8").tolist() == [[0, 0]]
    assert client.gain(client.blank((5,), device="meta")).shape == (5,)
    assert client.blank((2,), device="hip:1").tolist() == [0, 0]


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda: client.gain(X.astype(np.int32)), TypeError),
        (lambda: client.gain(X[::2]), ValueError),
        (lambda: client.halves(X.reshape(1, 3)), ValueError),
        (
            lambda: client.halves(np.ones((1, 2), np.float32), np.ones((1, 1), bool), "no"),
            ValueError,
        ),
        (lambda: client.count_array(client.ramp(1)), TypeError),
        (lambda: client.unported(X), NotImplementedError),
        (lambda: client.ramp(2)[0], NotImplementedError),
        (lambda: client.complain(0), ValueError),
        (lambda: client.complain(1), TypeError),
        (lambda: client.complain(2), IndexError),
        (lambda: client.complain(3), client.OutOfMemoryError),
    ],
)
def test_errors(call, error):
    with pytest.raises(error):
        call()


def test_warnings():
    with pytest.warns(UserWarning, match="take care"):
        client.complain(4)
