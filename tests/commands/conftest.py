"""Runs the command line in this process, in an empty folder."""

from types import SimpleNamespace

import pytest

from codegen.cli import main


@pytest.fixture
def opwright(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*words, status=0):
        try:
            actual = main([str(word) for word in words])
        except SystemExit as stop:
            actual = stop.code
        stdout, stderr = capsys.readouterr()
        assert actual == status, stderr
        return SimpleNamespace(stdout=stdout, stderr=stderr)

    return run
