#!/usr/bin/env python3
"""Measures the Sequence suite on PoCL: its speed, the faults that it catches, and how short its reproducers are."""

import argparse
import json
import os
import re
import statistics
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Check = dict[str, Any]

ONE_DEVICE = "Sequence.MatchesModel"
TWO_DEVICES = "Sequence.MatchesModelOnTwoDevices"
WITH_PEER = {"POCL_DEVICES": "pthread pthread"}


@dataclass
class Catch:
    case: str
    commands: int | None  # None if the failure did not repeat alone


class Clgate:
    def __init__(self, build: Path) -> None:
        self.build = build.resolve()
        self.selector = json.loads(self.output("bin/clgate", "devices", "--json"))["devices"][0]["selector"]

    def output(self, program: str, *arguments: str) -> str:
        return subprocess.check_output([self.build / program, *arguments], env=os.environ | WITH_PEER, text=True)

    def run(self, cases: list[str], fault: str = "") -> list[Check]:
        with tempfile.TemporaryDirectory() as out:
            variables = os.environ | WITH_PEER | {"CLGATE_LOCK_DIR": out}
            if fault:
                variables["OPENCL_LAYERS"] = str(self.build / "tests/bin/libclgate-faults.so")
                variables["FAULT_LAYER_MODES"] = fault
            command = [str(self.build / "bin/clgate"), "run", "--profile", "deep", "--out", out]
            command += ["--device", self.selector, "--filter", ":".join(cases)]
            done = subprocess.run(command, env=variables, capture_output=True, text=True, check=False)
            if done.returncode not in ((0, 1) if fault else (0,)):
                raise SystemExit(f"clgate exited with {done.returncode}:\n{done.stdout}{done.stderr}")
            results = json.loads(Path(out, "results.json").read_text())
        return list(results["runs"][0]["devices"][0]["checks"])

    def cases(self, family: str) -> list[str]:
        listed = json.loads(self.output("bin/clgate", "list", "--json", "--filter", family))
        return [check["id"] for check in listed["checks"]]

    def data_faults(self) -> list[str]:
        rows = [line.split("\t") for line in self.output("tests/bin/clgate-fault-list").splitlines()]
        return [row[0] for row in rows if row[4] == "data"]


def commands_a_second(clgate: Clgate) -> float:
    """Leaves out the cases with a buffer of 16 MiB or more, and the first, which builds the kernels."""
    cases = [case for index, case in enumerate(clgate.cases(ONE_DEVICE)[:12]) if index % 8 != 3]
    checks = clgate.run(cases)[1:]
    return sum(int(check["message"].split()[0]) for check in checks) / sum(float(check["seconds"]) for check in checks)


def batches_of(clgate: Clgate, most: int) -> list[list[str]]:
    """The deep profile's cases: the first of each check alone, since most faults show there, and then by eights."""
    families = [clgate.cases(family)[:most] for family in (ONE_DEVICE, TWO_DEVICES)]
    rest = [cases[first : first + 8] for cases in families for first in range(1, len(cases), 8)]
    return [cases[:1] for cases in families] + rest


def first_catch(clgate: Clgate, fault: str, batches: list[list[str]]) -> Catch | None:
    for batch in batches:
        for check in clgate.run(batch, fault):
            if check["verdict"] in ("fail", "error"):
                shrunk = re.search(r"shrunk to (\d+) command", check["message"])
                return Catch(check["id"], int(shrunk[1]) if shrunk else None)
    return None


def measure_detection(clgate: Clgate, faults: list[str], most_cases: int, jobs: int) -> None:
    batches = batches_of(clgate, most_cases)
    clgate.run([case for batch in batches for case in batch])  # a catch means nothing unless these pass without a fault
    catches = []
    with ThreadPoolExecutor(jobs) as pool:
        for fault, catch in zip(faults, pool.map(lambda fault: first_catch(clgate, fault, batches), faults)):
            print(fault, f"{catch.case}\t{catch.commands or 'not shrunk'}" if catch else "missed", sep="\t", flush=True)
            catches += [catch] if catch else []
    print(f"caught {len(catches)} of {len(faults)} faults ({len(catches) / len(faults):.0%})")
    if lengths := [catch.commands for catch in catches if catch.commands]:
        print(f"{len(lengths)} shrunk: median {statistics.median(lengths):g} commands, longest {max(lengths)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build folder")
    parser.add_argument("--speed-only", action="store_true", help="try no fault")
    parser.add_argument("--cases", type=int, default=1000, help="give a fault up after this many cases of each check")
    parser.add_argument("--jobs", type=int, default=1, help="faults to try at once")
    parser.add_argument("faults", nargs="*", help="default: every fault that damages data")
    options = parser.parse_args()
    clgate = Clgate(options.build)
    print(f"{commands_a_second(clgate):.0f} commands a second", flush=True)
    if not options.speed_only:
        measure_detection(clgate, options.faults or clgate.data_faults(), options.cases, options.jobs)


if __name__ == "__main__":
    main()
