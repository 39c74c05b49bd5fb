"""The ATen headers beside libtorch, on one device. A rehearsal runs this on the CPU."""

import os

import port

from tests.toolkit.aten.probes import build_against_libtorch, differences

DEVICE = os.environ["OPWRIGHT_VISIT_DEVICE"]


def test_one_source_reports_the_same_when_built_against_libtorch(tmp_path):
    theirs = build_against_libtorch(tmp_path).probe(DEVICE)
    assert differences(port.probe(DEVICE), theirs) == []
