"""Runs a built clgate for the benchmarks in this folder."""

import json
import os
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

    def _call(self, arguments: list[str], faults: str, variables: dict[str, str]) -> Finished:
        if faults:
            layer = self.build.resolve(strict=True) / "tests/bin/libclgate-faults.so"
            variables = variables | {"OPENCL_LAYERS": str(layer.resolve(strict=True)), "FAULT_LAYER_MODES": faults}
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
