#!/usr/bin/env python3
"""Draws faults of contracts from the detection tables, and tries the C program that clgate writes for each.

A program is right if it fails under the fault and passes without it. One that fails without it is wrong, which is
worse than none, and makes the exit status 1.
"""

import argparse
import random
import shlex
import subprocess
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import ROOT, Clgate, Detection, detections, run_program


def try_program(build: Path, work: Path, row: Detection) -> tuple[str, str]:
    """The outcome, and what there is to say of it."""
    clgate = Clgate(build, work)
    variables = row.variables() | {"CLGATE_LOCK_DIR": str(work)}
    run = clgate.run("--no-strict", "--filter", row.check, *row.options(), faults=row.faults, variables=variables)
    red = run.red()
    if not red or "reproducer" not in red[0]:
        return "none", red[0].get("why_no_reproducer", "") if red else "the check passed"
    source, program = work / "out" / red[0]["reproducer"], work / "program"
    command = shlex.split("cc -std=c11 -Wall -Wextra -Wpedantic -Werror") + [
        str(source),
        "-lOpenCL",
        "-o",
        str(program),
    ]
    built = subprocess.run(command, capture_output=True, text=True, check=False)
    if built.returncode != 0:
        return "wrong", built.stderr
    sound = run_program([str(program)], variables)
    if sound.status != 0:
        own = clgate.run("--no-built-in", "--filter", row.check, *row.options(), variables=variables, out="own")
        return "wrong" if own.status == 0 else "PoCL cannot pass", f"without the fault: {sound.output.strip()}"
    faulty = run_program([str(program)], variables | clgate.with_faults(row.faults))
    lines = len(source.read_text().partition("int main")[2].splitlines())
    return "right" if faulty.status not in (
        0,
        2,
    ) else "weak", f"{lines} lines in main, {run.seconds:.1f} s: {faulty.output.strip()}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("faults", nargs="*", help="take these faults, and draw none")
    parser.add_argument("--count", type=int, default=30)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="a folder for the runs")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    options = parser.parse_args()

    by_fault = {row.faults: row for row in reversed(detections()) if row.is_contract_on_system_pocl()}
    names = options.faults or random.Random(options.seed).sample(sorted(by_fault), min(options.count, len(by_fault)))
    outcomes: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as temporary, ThreadPoolExecutor(2) as pool:
        folders = [(options.keep or Path(temporary)) / name for name in names]
        for folder in folders:
            folder.mkdir(parents=True, exist_ok=True)
        tries = pool.map(lambda name, folder: try_program(options.build, folder, by_fault[name]), names, folders)
        for name, (outcome, detail) in zip(names, tries, strict=True):
            outcomes[outcome] += 1
            print(f"{outcome:5} {name} in {by_fault[name].check}: {detail}", flush=True)
    print(", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common()))
    return 1 if outcomes["wrong"] else 0


if __name__ == "__main__":
    raise SystemExit(main())
