#!/usr/bin/env python3
"""Measures the rate gate on one device: false alarms, detection, time and memory. Run it on an idle machine.

CLGATE_DEVICE chooses the device. The defaults suit a CPU device.
"""

import argparse
import contextlib
import gzip
import json
import os
import shlex
import signal
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from harness import ROOT, Clgate, Finished, run_program

RATES = "*Holds/*:KernelMemory.*/*"
TRANSFERS = "Readback.*:Upload.*"

# The fault layer costs each command a few microseconds, so a baseline for its slowdowns is recorded through it too.
NO_SLOWDOWN = "slow-read:percent=0"

# Left out of the many runs that count detections on a CPU device, whose time they would double.
DEAREST = ("--exclude", "*_256MiB:*/Untouched_64MiB")

HOG = [sys.executable, "-c", "a = bytearray(256 << 20); b = bytearray(256 << 20)\nwhile True: a[:] = b"]
SOURCE = '#include <regex>\nstd::regex r("a");'
COMPILER = ["sh", "-c", f"while echo '{SOURCE}' | c++ -O2 -S -xc++ -o /dev/null -; do :; done"]
NEIGHBOURS = {"idle": [], "compiler": [COMPILER], "hog": [HOG], "crowd": [COMPILER] * 4 * len(os.sched_getaffinity(0))}


@dataclass(frozen=True)
class Slowdown:
    fault: str
    slowed: str  # a glob of the checks that may be blamed
    checks: str = TRANSFERS
    tolerance: int = 10


ON_CPU = [
    Slowdown("slow-read:percent=15", "Readback.*", "Readback.*"),
    Slowdown("slow-write:percent=15", "Upload.*", "Upload.*"),
    Slowdown("slow-read:percent=8", "Readback.*", "Readback.*", 5),
    Slowdown("slow-write:percent=8", "Upload.*", "Upload.*", 5),
    Slowdown("slow-read:percent=25,min=4M,max=4M", "Readback.*_4MiB*", "Readback.*"),
    Slowdown("slow-read:percent=20,min=16M", "Readback.*[0-9][0-9]MiB*", "Readback.*"),
    Slowdown("call-overhead:us=200", "*", "*.LatencyHolds/*"),
]

# A link that has become slower also slows the kernel that is the witness of its transfers.
SLOW_LINK = "slow-read:percent=20+slow-write:percent=20+slow-kernel:percent=20"
ON_GPU = [
    Slowdown(NO_SLOWDOWN, ""),
    Slowdown("slow-pinned-read:percent=5", "Readback.*/Pinned_*", tolerance=3),
    Slowdown("slow-pinned-read:percent=15", "Readback.*/Pinned_*", "Readback.*"),
    Slowdown("slow-pageable-write:percent=15", "Upload.*/[PU][an]*", "Upload.*"),
    Slowdown("slow-pageable-read:percent=15", "Readback.*/[PU][an]*", "Readback.*"),
    Slowdown(SLOW_LINK, "*", "Readback.*/Pinned_*:Upload.*/Pinned_*"),
]


def say(label: str, figure: str) -> None:
    print(f"{label}: {figure}", flush=True)


@contextlib.contextmanager
def beside(commands: list[list[str]]) -> Iterator[None]:
    children = [subprocess.Popen(command, start_new_session=True) for command in commands]
    try:
        yield
    finally:
        for child in children:
            os.killpg(child.pid, signal.SIGKILL)
            child.wait()


def record_once(clgate: Clgate, *options: str, faults: str = "") -> None:
    if not any(clgate.work.glob("*.json")):
        clgate.record(*options, faults=faults)


def count_alarms(clgate: Clgate, neighbour: str, count: int, *options: str) -> list[Finished]:
    with beside(NEIGHBOURS[neighbour]):
        runs = [clgate.run("--strict", *options, out=f"{neighbour}-{index}") for index in range(count)]
    statuses = [run.status for run in runs]
    figures = f"of {count} runs, {statuses.count(1)} red and {statuses.count(2)} too noisy"
    say(f"{neighbour}, against the baseline '{clgate.work.name}'", figures)
    for run in runs:
        if run.status != 0:
            print(run.output[-1500:])
    return runs


def full_runs(calm: Clgate, crowded: Clgate, count: int) -> None:
    """Half of them idle, and a quarter beside each neighbour. Half are against a baseline made beside a compiler."""
    with beside([COMPILER]):
        crowded.record()
    for clgate in (calm, crowded):
        for neighbour, share in (("idle", 4), ("compiler", 8), ("hog", 8)):
            count_alarms(clgate, neighbour, count // share)


def detect(clgate: Clgate, slowdown: Slowdown, count: int, *exclusions: str) -> None:
    options = ("--strict", "--filter", slowdown.checks, *exclusions, "--tolerance", str(slowdown.tolerance))
    runs = [clgate.run(*options, faults=slowdown.fault, out=f"{slowdown.fault}-{index}") for index in range(count)]
    blamed = [[fnmatchcase(check["id"], slowdown.slowed) for check in run.red()] for run in runs]
    say(
        f"{slowdown.fault}, tolerance {slowdown.tolerance}%",
        f"caught in {sum(map(any, blamed))} of {count}; green in {sum(run.status == 0 for run in runs)}; "
        f"too noisy in {sum(run.status == 2 for run in runs)}; "
        f"more was blamed in {count - sum(map(all, blamed))}; "
        f"{statistics.median(run.seconds for run in runs):.0f} s a run",
    )


def against(clgate: Clgate, is_gpu: bool, count: int) -> None:
    """The new side is a library that only loads the driver. The fault layer knows that side by its name."""
    listed = subprocess.check_output([clgate.build / "bin/clgate", "devices", "--json"])
    library = json.loads(listed)["devices"][0]["library"]
    wrapper = clgate.work / "new-side.so"
    clgate.work.mkdir(parents=True, exist_ok=True)
    subprocess.run(["cc", "-shared", "-o", wrapper, "-Wl,--no-as-needed", library, "-xc", "/dev/null"], check=True)
    sides = ("--icd", str(wrapper), "--against", library, "--profile", "quick")
    say("--against, quick", f"{clgate.run('--strict', *sides).seconds:.1f} s")
    percent, tolerance = (3, 2) if is_gpu else (8, 5)
    fault = f"slow-read:percent={percent},driver={wrapper.name}"
    detect(clgate, Slowdown(fault, "Readback.*", "Readback.*", tolerance), count, *sides)
    if not is_gpu:
        count_alarms(clgate, "compiler", count, *sides)


def times(clgate: Clgate, update: Finished) -> None:
    """A host's speed drifts, so each round is set against a clpeak of its own."""
    rounds: dict[str, list[tuple[float, float]]] = {"quick": [], "standard": [], "baseline update": []}
    for _ in range(3):
        clpeak = run_program(["clpeak", "--transfer-bandwidth"], {}).seconds
        standard = clgate.run("--strict")
        for label, run in zip(rounds, (clgate.run("--strict", "--profile", "quick"), standard, update), strict=True):
            rounds[label].append((run.seconds / clpeak, run.seconds))
    for label, figures in rounds.items():
        ratio, seconds = statistics.median_low(figures)
        say(label, f"{seconds:.1f} s, {ratio:.2f} of clpeak --transfer-bandwidth")
    say("peak memory of standard", f"{standard.peak_bytes / (1 << 30):.2f} GiB")


def record_noise(clgate: Clgate, count: int) -> None:
    """For replay.py. With no baseline, each rate is measured in three processes."""
    for index in range(count):
        clgate.run("--filter", TRANSFERS)
        results = json.loads((clgate.work / "out/results.json").read_text())
        results["runs"][0]["host"] = "recorded"
        results["runs"][0]["options"]["baselines"] = "baselines"
        text = json.dumps(results, separators=(",", ":"))
        (clgate.work / f"{index + 1}.json.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


def main() -> None:
    steps = ("times", "full", "compiler", "rates", "crowd", "detect", "against", "noise")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("steps", metavar="STEP", nargs="+", choices=steps, help=f"any of {', '.join(steps)}")
    parser.add_argument("--gpu", action="store_true", help="detect the slowdowns that suit a GPU")
    parser.add_argument("--fault", metavar="GLOB", default="*", help="detect only the slowdowns whose fault matches")
    parser.add_argument("--hogs", type=int, default=0, help="programs that load the memory during detect")
    parser.add_argument("--hog", metavar="COMMAND", type=shlex.split, default=HOG, help="another such program")
    parser.add_argument("--runs", type=int, help="(default: 40 full, 20 for compiler, each slowdown and against, and else 4)")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--keep", type=Path, help="a folder for baselines and results; a baseline in it is used again")
    options = parser.parse_args()
    checks, slowdowns, exclusions = (TRANSFERS, ON_GPU, ()) if options.gpu else (RATES, ON_CPU, DEAREST)
    chosen = [slowdown for slowdown in slowdowns if fnmatchcase(slowdown.fault, options.fault)]
    if not chosen:
        parser.error(f"--fault matches none of: {' '.join(slowdown.fault for slowdown in slowdowns)}")

    with tempfile.TemporaryDirectory() as work:
        names = ("calm", "crowded", "layered", "noise")
        calm, crowded, layered, bare = (Clgate(options.build, (options.keep or Path(work)) / name) for name in names)
        if "times" in options.steps:
            calm.run("--no-timing")  # fills the driver's kernel cache
            times(calm, calm.record())
        if "full" in options.steps:
            record_once(calm)
            full_runs(calm, crowded, options.runs or 40)
        if "compiler" in options.steps:
            record_once(calm)
            for neighbour in ("idle", "compiler"):
                count_alarms(calm, neighbour, (options.runs or 20) // 2)
        for step, neighbour in (("rates", "idle"), ("crowd", "crowd")):
            if step in options.steps:
                record_once(calm, "--filter", RATES)
                count_alarms(calm, neighbour, options.runs or 4, "--filter", RATES)
        if "detect" in options.steps:
            record_once(layered, "--filter", checks, *exclusions, faults=NO_SLOWDOWN)
            with beside([options.hog] * options.hogs):
                for slowdown in chosen:
                    detect(layered, slowdown, options.runs or 20, *exclusions)
        if "against" in options.steps:
            against(bare, options.gpu, options.runs or 20)
        if "noise" in options.steps:
            record_noise(bare, options.runs or 4)


if __name__ == "__main__":
    main()
