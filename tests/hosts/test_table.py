"""The C operator table, as a host written in plain C sees it."""

import ctypes
from pathlib import Path

import pytest

from tests.scratch import REPOSITORY


@pytest.fixture(scope="module")
def call(hosted_project, hosted):
    flags = ("-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC")
    source, headers = Path(__file__).with_name("client.c"), f"-I{REPOSITORY}/csrc/hosts"
    hosted_project.run("cc", *flags, headers, source, "-o", "client.so", LD_PRELOAD="")
    client = ctypes.CDLL(str(hosted_project.root / "client.so")).call
    client.restype = ctypes.c_char_p

    def run(name, how, arguments="", *sizes):
        table, lengths = ctypes.c_void_p(hosted.table_address()), (ctypes.c_int64 * 8)(*sizes)
        return client(table, name.encode(), how.encode(), arguments.encode(), lengths).decode()

    return run


# Every vector is the start of (3, -1, 2, 13), and every float is 0.5.
@pytest.mark.parametrize(
    ("request_", "seen"),
    [
        (("weigh", "run", "ttf", 3, 3), "place 0.0 bits 32 shape 3; 13.5 -0.5 4"),
        (("weigh", "spread", "ttf", 2, 2), "place 0.0 bits 32 shape 2; 13.5 0 -0.5"),
        (("negate", "run", "t", 3), "place 0.0 bits 32 shape 3; -3 1 -2"),
        (("negate_twice", "run", "t", 3), "place 0.0 bits 32 shape 3; 3 -1 2"),
        (("positives", "run", "t", 3), "place 0.0 bits 32 shape 2; 3 2 0"),
        (("total", "run", "t", 3), "answer 0 4; 0 0 0"),
        (
            ("extremes", "run", "tb", 3),
            "place 0.0 bits 32 shape; answer 1 none; place 2.0 bits 32 shape; -1 0 0",
        ),
    ],
)
def test_results_arrive_in_the_hosts_memory(call, request_, seen):
    assert call(*request_) == seen


@pytest.mark.parametrize(
    ("request_", "seen"),
    [
        (("weigh", "infer", "ttf", 10**9, 10**9), "place 0.0 bits 32 shape 1000000000; "),
        (("negate", "infer", "t", 7), "place 0.0 bits 32 shape 7; "),
        (("negate_twice", "infer", "t", 7), "place 0.0 bits 32 shape 7; "),
        (("positives", "infer", "t", 7), "place 0.0 bits 32 shape -1; "),
        (("require_positive", "infer", "t", 2), ""),
        (
            ("extremes", "infer", "tb", 3),
            "place 0.0 bits 32 shape; answer 1 none; place 2.0 bits 32 shape; ",
        ),
    ],
)
def test_results_are_inferred_with_no_data(call, request_, seen):
    assert call(*request_) == seen


@pytest.mark.parametrize("how", ["run", "infer"])
def test_a_bad_call_gets_the_message_that_python_does(call, hosted, how):
    np = pytest.importorskip("numpy")
    with pytest.raises(ValueError, match="weight has shape") as plain:
        hosted.weigh(np.ones(3, "f4"), np.ones(2, "f4"))
    assert call("weigh", how, "ttf", 3, 2) == f"fail 2 {plain.value}; "


@pytest.mark.parametrize(
    ("request_", "seen"),
    [
        (("weigh", "run", "tt", 3, 3), "fail 3 weigh() takes 3 arguments, not 2"),
        (("weigh", "run", "tts", 3, 3), "fail 3 weigh(): argument 2 must be a float"),
        (("weigh", "run", "ftf", 3), "fail 3 weigh(): argument 0 must be a tensor"),
        (("weigh", "run", "ttf", -1, -1), "fail 2 weigh(): argument "),
        (
            ("weigh", "full", "ttf", 3, 3),
            "fail 1 weigh(): result 0 has no place: the arena is full",
        ),
        (("require_positive", "run", "t", 2), "fail 2 found -1, which is not positive"),
    ],
)
def test_any_failure_is_a_status_and_a_message(call, request_, seen):
    assert seen in call(*request_)


def test_the_table_lists_the_operators_whose_results_are_described(call):
    assert call("turn", "schema") == "turn(Tensor z, complex by) -> Tensor"
    assert call("undescribed", "schema") == "absent"
