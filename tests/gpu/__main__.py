"""Build with nvcc, run everything that needs a GPU, and end with a table of what happened."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

from tests.scratch import REPOSITORY

from .runner import log_of, run_steps, table, transcript
from .steps import Visit, missing_requirements

EXCERPT_LINES = 25


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.gpu", description=__doc__)
    parser.add_argument("--rehearse", action="store_true", help="on the stand-in, with no GPU")
    parser.add_argument("--seconds", type=float, default=540, help="the limit on the whole run")
    parser.add_argument("--logs", type=Path, help="a folder in which to keep all the output")
    parser.add_argument("--bench", action="store_true", help="run the benchmarks, not the tests")
    parser.add_argument("only", nargs="*", help="run only the tests whose names hold one of these")
    options = parser.parse_args()
    if missing := missing_requirements(options.rehearse):
        sys.exit(f"this machine lacks {', '.join(missing)}")
    if not options.rehearse:
        fields = "--query-gpu=name,compute_cap,driver_version"
        subprocess.run(["nvidia-smi", fields, "--format=csv"], check=False)

    folder = REPOSITORY / "build" / ("rehearsal" if options.rehearse else "visit")
    logs, visit = folder / "logs", Visit(folder, options.rehearse)
    if options.logs:
        options.logs.mkdir(parents=True, exist_ok=True)
    visit.copy_projects()
    steps = visit.benchmarks() if options.bench else chosen(visit.steps(), options.only)
    outcomes = run_steps(steps, logs, options.seconds, max(len(os.sched_getaffinity(0)) // 2, 2))

    failed = [step for step in steps if not outcomes[step.name].is_good]
    for log in filter(Path.exists, (log_of(step, logs) for step in failed)):
        print(
            f"\n--- {log}", *log.read_text(errors="replace").splitlines()[-EXCERPT_LINES:], sep="\n"
        )
    if options.bench:
        print(transcript(steps[-1:], logs))
    if options.logs:
        kept = options.logs / ("gpu-bench.log" if options.bench else "gpu-test.log")
        kept.write_text(f"{table(outcomes)}\n{transcript(steps, logs)}", encoding="utf-8")
    print(f"\nEach step's output is in {logs}\n\n{table(outcomes)}")
    sys.exit(bool(failed))


def chosen(steps, words):
    wanted = [step for step in steps if any(word in step.name for word in words or [""])]
    if not wanted:
        sys.exit(f"no step is named like that; there are: {', '.join(each.name for each in steps)}")
    names = {name for step in wanted for name in (step.name, *step.after)}
    return [step for step in steps if step.name in names]


main()
