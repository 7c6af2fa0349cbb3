#!/usr/bin/env python3
"""Measures how soon `clgate run --fail-fast` ends under faults that damage data, against a whole untimed run."""

import argparse
import random
import shutil
import statistics
import tempfile
from pathlib import Path

from harness import ROOT, Clgate, detections

WRONG_DATA = ("data did not arrive", "data in the wrong place", "bytes beyond the range changed")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--pair", nargs=2, metavar=("OLD", "NEW"), help="two copies of PoCL; the faults are in NEW")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    options = parser.parse_args()

    rows = [row for row in detections() if row.is_contract_on_system_pocl() and not row.extra]
    faults = sorted({row.faults for row in rows if row.signature in WRONG_DATA})
    common = ["--no-strict", "--no-timing"]
    if options.pair:
        common += ["--against", options.pair[0], "--icd", options.pair[1]]
        faults = [f"{fault}{',' if ':' in fault else ':'}driver={options.pair[1]}" for fault in faults]
    with tempfile.TemporaryDirectory() as work:
        clgate = Clgate(options.build, Path(work))
        whole = clgate.run(*common).seconds
        seconds = []
        for fault in random.Random(options.seed).sample(faults, options.count):
            shutil.rmtree(Path(work) / "out")  # or what failed last time would come first
            run = clgate.run(*common, "--fail-fast", faults=fault)
            seconds.append(run.seconds)
            print(f"{run.seconds:5.1f} s {fault}: {run.red()[0]['id'] if run.red() else 'MISSED'}", flush=True)
    median = statistics.median(seconds)
    print(f"median {median:.1f} s, {median / whole:.2f} of the {whole:.1f} s of a whole run")


if __name__ == "__main__":
    main()
