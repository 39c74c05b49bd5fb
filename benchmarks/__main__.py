"""Run benchmarks, and print their tables as Markdown."""

import argparse
import importlib

DEFAULT_TOPICS = (
    "calls",
    "training",
    "jax_calls",
    "hosts",
    "gufuncs",
    "cluster",
    "conversions",
    "pairs",
    "operators",
    "toolkit",
    "elementwise",
    "plain_loops",
    "threads",
    "generator",
    "builds",
    "inline",
    "bodies",
)


def main() -> None:
    topics = (*DEFAULT_TOPICS, "aten", "porting", "ported", "gpu")
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "topics", nargs="*", help=f"any of {', '.join(topics)}; all but the last four if none"
    )
    chosen = parser.parse_args().topics or DEFAULT_TOPICS
    if unknown := [topic for topic in chosen if topic not in topics]:
        parser.error(f"no such benchmark: {', '.join(unknown)}")
    for topic in chosen:
        for table in importlib.import_module(f"benchmarks.{topic}").run():
            print(table, flush=True)


if __name__ == "__main__":
    main()
