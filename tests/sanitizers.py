"""What tests need to know about `make sanitize`."""

import os

import pytest

SANITIZED = "-fsanitize" in os.environ.get("CXXFLAGS", "")


def skip_if_sanitized(reason):
    return pytest.mark.skipif(SANITIZED, reason=reason)
