"""`opwright cache`, and the bound on what the cache holds."""

import os

import pytest

from codegen.building import cache
from codegen.building.locks import LOCK, exclusive
from codegen.cli import main


@pytest.fixture(autouse=True)
def entries(tmp_path, monkeypatch):
    """Four of a mebibyte each, from the oldest to the newest."""
    monkeypatch.setenv("OPWRIGHT_CACHE", str(tmp_path))
    paths = [cache.entry_for("runtime", age) for age in range(4)]
    for age, path in enumerate(paths):
        with exclusive(path):
            (path / "object").write_bytes(bytes(2**20))
            cache.seal(path)
        os.utime(path / LOCK, (age, age))
    return paths


def test_it_shows_the_folder_the_size_and_the_bound(tmp_path, capsys):
    assert main(["cache"]) == 0
    report = capsys.readouterr().out
    assert report.startswith(f"{tmp_path}\n")
    assert "4.0 MiB  4 objects of the runtime" in report
    assert "of at most 1024.0 MiB" in report


def test_the_least_recently_used_entries_make_room(entries):
    assert cache.is_sound(entries[0])
    cache.trim(2 * 2**20)
    assert [path.exists() for path in entries] == [True, False, False, True]


def test_clearing_spares_what_is_in_use_and_what_is_not_ours(tmp_path, entries, capsys):
    (tmp_path / "project-notes").mkdir()
    (tmp_path / "project-notes/a.txt").write_text("mine")
    with exclusive(entries[1]):
        assert main(["cache", "--clear"]) == 0
    assert {*tmp_path.iterdir()} == {entries[1], tmp_path / "project-notes"}
    assert "in use" in capsys.readouterr().out
