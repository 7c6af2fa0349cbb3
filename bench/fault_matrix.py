#!/usr/bin/env python3
"""Prints which checks each fault of the fault layer turns red. Exits 1 if one is missed."""

import argparse
import fnmatch
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from harness import ROOT, Clgate, detections

TWO_DEVICES = {"POCL_DEVICES": "pthread basic", "CLGATE_DEVICE": "pthread"}


def listed_suites() -> dict[str, set[str]]:
    """For each mode, the suites that the detection tables name for it."""
    suites: dict[str, set[str]] = {}
    for row in detections():
        for mode in row.faults.split("+"):
            suites.setdefault(mode.partition(":")[0], set()).add(row.check.partition(".")[0])
    return suites


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("faults", nargs="*", default=["*"], help="globs of fault names (default: all)")
    parser.add_argument("--all-suites", action="store_true", help="run all of `standard` on each fault: about an hour")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    options = parser.parse_args()

    table = subprocess.check_output([options.build / "tests/bin/clgate-fault-list"], text=True)
    rows = [line.split("\t") for line in table.splitlines()]
    faults = [row for row in rows if row[1] == "fault" and any(fnmatch.fnmatch(row[0], glob) for glob in options.faults)]
    suites = listed_suites()
    filters = {row[0]: "*" if options.all_suites else ":".join(sorted(suites[row[0]])) for row in faults}
    missed = 0
    with tempfile.TemporaryDirectory() as work:
        clgate = Clgate(options.build, Path(work))
        clgate.record("--filter", ":".join(set(filters.values())), variables=TWO_DEVICES)
        for name, _, kind, *_ in faults:
            run = clgate.run("--filter", filters[name], "--timeout", "5", faults=name, variables=TWO_DEVICES)
            red = Counter(check["id"].partition("/")[0] for check in run.red())
            missed += not red
            print(f"{name} ({kind}): {', '.join(f'{check} x{count}' for check, count in red.items()) or 'MISSED'}", flush=True)
    print(f"{len(faults) - missed} of {len(faults)} faults caught by the standard profile")
    return 1 if missed else 0


if __name__ == "__main__":
    raise SystemExit(main())
