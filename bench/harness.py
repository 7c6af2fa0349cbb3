"""Runs a built clgate for the benchmarks in this folder."""

import json
import os
import shlex
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
Check = dict[str, Any]


@dataclass
class Finished:
    status: int
    seconds: float
    peak_bytes: int
    output: str
    checks: list[Check]
    driver_version: str = ""

    def red(self) -> list[Check]:
        return [check for check in self.checks if check["verdict"] in ("fail", "error")]


@dataclass
class Detection:
    """A line of a table in tests/detection, whose README gives the columns."""

    table: str
    faults: str
    check: str
    signature: str
    extra: str = ""
    baseline_faults: str = ""

    def options(self) -> list[str]:
        return shlex.split(self.extra) if self.extra.startswith("--") else []

    def variables(self) -> dict[str, str]:
        return dict(word.split("=", 1) for word in shlex.split(self.extra) if "=" in word)

    def is_contract_on_system_pocl(self) -> bool:
        """With --no-built-in, PoCL may fail the check by a bug of its own."""
        needs_more = self.baseline_faults or "pocl-7.1" in self.extra or "--no-built-in" in self.extra
        is_contract = self.table not in ("rates", "traits", "nvidia", "sequence") and "Limit." not in self.check
        return self.faults != "none" and is_contract and not needs_more


def detections() -> list[Detection]:
    rows = []
    for table in sorted((ROOT / "tests/detection").glob("*.tsv")):
        lines = [line for line in table.read_text().splitlines() if "\t" in line and not line.startswith("#")]
        rows += [Detection(table.stem, *line.split("\t")) for line in lines]
    return rows


def run_program(command: list[str], variables: dict[str, str]) -> Finished:
    """The peak memory is that of the largest process, which for clgate is a worker."""
    start = time.monotonic()
    child = subprocess.Popen(command, env=os.environ | variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert child.stdout is not None
    output = child.stdout.read().decode()
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    return Finished(child.returncode, time.monotonic() - start, usage.ru_maxrss * 1024, output, [])


@dataclass
class Clgate:
    build: Path
    work: Path

    def with_faults(self, faults: str) -> dict[str, str]:
        layer = self.build / "tests/bin/libclgate-faults.so"
        return {"OPENCL_LAYERS": str(layer.resolve(strict=True)), "FAULT_LAYER_MODES": faults}

    def _call(self, arguments: list[str], faults: str, variables: dict[str, str]) -> Finished:
        if faults:
            variables = variables | self.with_faults(faults)
        return run_program([str(self.build / "bin/clgate"), *arguments, "--baselines", str(self.work)], variables)

    def record(self, *options: str, faults: str = "", variables: dict[str, str] | None = None) -> Finished:
        finished = self._call(["baseline", "update", *options], faults, variables or {})
        if finished.status != 0:
            raise SystemExit(f"{finished.output[-3000:]}\nclgate baseline update exited with {finished.status}")
        return finished

    def run(
        self, *options: str, faults: str = "", variables: dict[str, str] | None = None, out: str = "out"
    ) -> Finished:
        finished = self._call(["run", *options, "--out", str(self.work / out)], faults, variables or {})
        return self._with_results(finished, out)

    def compare(self, old: Path, new: Path, *options: str, out: str = "compared") -> Finished:
        arguments = ["compare", str(old), str(new), *options, "--out", str(self.work / out)]
        return self._with_results(run_program([str(self.build / "bin/clgate"), *arguments], {}), out)

    def _with_results(self, finished: Finished, out: str) -> Finished:
        path = self.work / out / "results.json"
        if not path.exists():
            raise SystemExit(f"{finished.output[-3000:]}\nclgate exited with {finished.status} and wrote no results")
        devices = json.loads(path.read_text())["runs"][0]["devices"]
        finished.checks = [check for device in devices for check in device["checks"]]
        finished.driver_version = devices[0]["driver_version"] if devices else ""
        return finished
