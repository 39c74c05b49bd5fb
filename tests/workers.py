"""Divides the tests among pytest-xdist's workers, so that no two of them build one project."""

import pytest


def group_for_workers(items):
    """Group by the first project that a test shares with others, or else by its file.

    Those that build go first, so that the run does not end with one worker still compiling.
    """
    for item in items:
        item.add_marker(pytest.mark.xdist_group(_shared_project(item) or _file(item)))
    items.sort(key=lambda item: not _builds(item))


def _shared_project(item):
    for definition in _fixtures(item):
        if definition.scope == "session" and "scratch" in definition.argnames:
            return f"{definition.baseid}/{definition.argname}"
    return None


def _builds(item):
    names = {definition.argname for definition in _fixtures(item)}
    return "scratch" in names or item.get_closest_marker("packaging") or "standin" in _file(item)


def _fixtures(item):
    """Doctests and other items have none."""
    known = getattr(item, "_fixtureinfo", None)
    return [each for stack in known.name2fixturedefs.values() for each in stack] if known else []


def _file(item):
    return item.nodeid.partition("::")[0]
