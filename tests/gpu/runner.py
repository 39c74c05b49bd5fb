"""Runs steps side by side within one time limit, goes on past failures, and tabulates them."""

import os
import re
import signal
import subprocess
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

# Read from pytest's progress rather than its summary, which a crash or the limit would cut off.
VERDICT = re.compile(r"^(\S+::.*?) (PASSED|XFAIL|FAILED|ERROR|SKIPPED)\b", re.MULTILINE)
COLUMNS = {"PASSED": "passed", "XFAIL": "passed", "SKIPPED": "skipped"}
NO_TESTS = 5  # pytest's status when a whole file skips itself


@dataclass(frozen=True)
class Step:
    name: str
    command: list
    folder: Path
    variables: dict = field(default_factory=dict)
    after: tuple = ()  # the names of earlier steps that must pass first
    missing: str = ""  # why it cannot run here
    refusal: str = ""  # what its program prints when it does not support this machine


@dataclass
class Outcome:
    counts: Counter
    seconds: float = 0
    note: str = ""

    @property
    def is_good(self):
        return not self.counts["failed"]


def run_steps(steps, logs, seconds, width):
    """Return an Outcome for each step's name. Up to `width` steps run at once."""
    logs.mkdir(parents=True, exist_ok=True)
    for step in steps:
        log_of(step, logs).unlink(missing_ok=True)
    deadline, slots, futures = time.monotonic() + seconds, threading.Semaphore(width), {}

    def run(step):
        for name in step.after:
            if not futures[name].result().counts["passed"] or not futures[name].result().is_good:
                return Outcome(Counter(skipped=1), note=f"needs '{name}'")
        if step.missing:
            return Outcome(Counter(skipped=1), note=step.missing)
        with slots:
            outcome = _run(step, log_of(step, logs), deadline)
        print(f"{'ok  ' if outcome.is_good else 'FAIL'} {step.name}", flush=True)
        return outcome

    with ThreadPoolExecutor(len(steps)) as threads:
        for step in steps:
            futures[step.name] = threads.submit(run, step)
    return {name: future.result() for name, future in futures.items()}


def log_of(step, logs):
    return logs / (re.sub(r"\W+", "-", step.name) + ".log")


def transcript(steps, logs):
    """Every step's output, under its name."""
    found = ((step.name, log_of(step, logs)) for step in steps)
    return "".join(
        f"\n--- {name}\n{log.read_text(errors='replace')}" for name, log in found if log.exists()
    )


def _run(step, log, deadline):
    start = time.monotonic()
    with log.open("w") as output:
        try:
            status = _wait_for(step, output, deadline - start)
        except OSError as error:
            return Outcome(Counter(failed=1), note=str(error))
    text = log.read_text(errors="replace")
    if step.refusal and step.refusal in text:
        return Outcome(Counter(skipped=1), time.monotonic() - start, step.refusal)
    verdicts = VERDICT.findall(text)
    counts = Counter(COLUMNS.get(verdict, "failed") for _, verdict in verdicts)
    failures = [test for test, verdict in verdicts if verdict not in COLUMNS]
    note = failures[0].rpartition("::")[2] if failures else ""
    if status == NO_TESTS and "pytest" in step.command and " skipped" in text:
        counts["skipped"] += 1
    elif status != 0 and (status != 1 or not failures):
        counts["failed"] += 1
        note = "ran out of time" if status is None else f"exit status {status}"
    elif not verdicts:
        counts["passed"] += 1
    return Outcome(counts, time.monotonic() - start, note)


def _wait_for(step, output, seconds):
    """The exit status, or None if the time ran out."""
    if seconds <= 0:
        return None
    with subprocess.Popen(
        list(map(str, step.command)),
        cwd=step.folder,
        env={**os.environ, "PYTHONUNBUFFERED": "1", **step.variables},
        stdin=subprocess.DEVNULL,
        stdout=output,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    ) as process:
        try:
            return process.wait(seconds)
        except subprocess.TimeoutExpired:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            return None


def table(outcomes):
    columns = ("passed", "failed", "skipped")
    total = Outcome(sum((each.counts for each in outcomes.values()), Counter()))
    width = max(map(len, outcomes))
    lines = [f"{'':{width}}  passed  failed  skipped  seconds"]
    for name, each in {**outcomes, "total": total}.items():
        passed, failed, skipped = (each.counts[column] for column in columns)
        seconds = f"{each.seconds:.0f}" if each.seconds else ""
        lines.append(
            f"{name:{width}}  {passed:6}  {failed:6}  {skipped:7}  {seconds:>7}  {each.note}"
        )
    return "\n".join(line.rstrip() for line in lines)
