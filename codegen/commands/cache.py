"""``opwright cache``: shows what the cache of compiled work holds, or clears it."""

import argparse

from ..building import cache

_KINDS = {
    "runtime": "objects of the runtime",
    "project": "build folders of load_inline",
    "module": "modules of load_inline",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--clear", action="store_true", help="first remove all that is not in use")


def run(arguments: argparse.Namespace) -> int:
    entries = cache.trim(0) if arguments.clear else cache.entries()
    print(cache.folder())
    for kind, label in _KINDS.items():
        sizes = [entry.size for entry in entries if entry.kind == kind]
        print(f"{_mebibytes(sum(sizes)):>12}  {len(sizes)} {label}")
    total = sum(entry.size for entry in entries)
    print(f"{_mebibytes(total):>12}  in all, of at most {_mebibytes(cache.LIMIT)}")
    if arguments.clear and entries:
        print("What is left is in use by a running process.")
    return 0


def _mebibytes(size: int) -> str:
    return f"{size / 2**20:.1f} MiB"
