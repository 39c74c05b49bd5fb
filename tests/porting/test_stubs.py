"""Whatever names a library happens to use, their stubs compile and lead to an operator."""

import operator
import re

import pytest
import torch

from codegen.porting.headers import stub_headers
from tests.scratch import REPOSITORY, Scratch


class EveryWord:
    def __contains__(self, word):
        return True


@pytest.mark.slow
@pytest.mark.parametrize("flags", [[], ["-DOPWRIGHT_PORTED"]], ids=["project", "ported"])
def test_every_stub_compiles_and_has_an_operator(tmp_path, flags):
    headers = stub_headers(EveryWord())
    names = set(re.findall(r'"torch:(ops\.aten\.[\w.]+)"', headers["opwright_stubs.h"]))
    assert len(names) > 2000
    for name in names:
        operator.attrgetter(name)(torch)

    (tmp_path / "opwright").symlink_to(REPOSITORY / "csrc")
    project = Scratch(tmp_path).write(
        {**headers, "all.cpp": '#include "opwright/toolkit/aten/aten.h"'}
    )
    command = ["c++", "-std=c++20", "-fsyntax-only", "-Wall", "-Werror", "-I.", *flags, "all.cpp"]
    project.run(*command, LD_PRELOAD="")
