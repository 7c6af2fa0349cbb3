#!/usr/bin/env python3
"""Measures the rate gate on one device: false alarms, detection, time and memory. Run it on an idle machine.

CLGATE_DEVICE chooses the device. The defaults suit a CPU device; --gpu takes fewer runs and a smaller slowdown.
"""

import argparse
import math
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import ROOT, Check, Clgate, Finished, run_program

HOG = "a = bytearray(256 << 20); b = bytearray(256 << 20)\nwhile True: a[:] = b"
CUDA_COPY = """
import statistics, time, torch
source = torch.ones(256 << 20, dtype=torch.uint8, device="cuda")
target = torch.zeros(256 << 20, dtype=torch.uint8).pin_memory()
def once():
    torch.cuda.synchronize()
    start = time.perf_counter()
    target.copy_(source)
    torch.cuda.synchronize()
    return source.numel() / (time.perf_counter() - start) / 1e9
print(statistics.median(once() for _ in range(21)))
"""


def say(label: str, figure: str) -> None:
    print(f"{label}: {figure}", flush=True)


def large_rates(runs: list[Finished]) -> list[Check]:
    """Whatever is under 1 MiB is measured as a latency."""
    checks = (check for run in runs for check in run.checks)
    return [check for check in checks if check["observation"].get("measurement", {}).get("unit") == "GB/s"]


def unchanged_runs(clgate: Clgate, label: str, count: int, *options: str) -> list[Finished]:
    if count == 0:
        return []
    runs = [clgate.run("--strict", *options, out=f"{label}-{index}") for index in range(count)]
    statuses = [run.status for run in runs]
    say(f"false alarms, {label}", f"{statuses.count(1)} in {count} runs; exit 2 in {statuses.count(2)}")
    for check in (check for run in runs for check in run.red()):
        say(f"  {check['id']}", check["message"])
    rates = large_rates(runs)
    inconclusive = sum(check["verdict"] == "inconclusive" for check in rates)
    say(f"inconclusive rates from 1 MiB up, {label}", f"{inconclusive / max(len(rates), 1):.1%}")
    return runs


def beside_a_hog(clgate: Clgate, count: int, *options: str) -> None:
    with subprocess.Popen([sys.executable, "-c", HOG]) as hog:
        try:
            unchanged_runs(clgate, "hog", count, *options)
        finally:
            hog.kill()


def drift(runs: list[Finished]) -> None:
    """How far a rate's mean over all these runs lies from its baseline: what more processes cannot average away."""
    losses: dict[str, list[float]] = {}
    for check in large_rates(runs):
        if comparison := check.get("comparison"):
            losses.setdefault(check["id"], []).append(-math.log1p(-comparison["slowdown"]) / comparison["spread"])
    typical = statistics.median(abs(statistics.mean(values)) for values in losses.values())
    say("median drift of a rate since the baseline", f"{typical:.2f} of its spread")


def pinned_rate(clgate: Clgate, gpu: bool) -> None:
    """A host's rate drifts, so each of our samples is set against a copy made just beside it."""
    shares = []
    for _ in range(3):
        check = clgate.run("--filter", "Readback.RateHolds/Pinned_256MiB").checks[0]
        sample = check["observation"]["measurement"]["samples"][-1]
        cuda = float(subprocess.check_output([sys.executable, "-c", CUDA_COPY])) if gpu else None
        shares.append(sample["value"] / cuda if cuda else sample["host_ratio"])
    say("pinned read of 256 MiB", f"{statistics.median(shares):.3f} of {'a CUDA pinned copy' if gpu else 'memcpy'}")


def detection(clgate: Clgate, fault: str, checks: str, count: int, *options: str) -> None:
    runs = [clgate.run("--strict", "--filter", checks, *options, faults=fault) for _ in range(count)]
    caught = sum(any(check.get("cause") == "slower than the baseline" for check in run.checks) for run in runs)
    say(f"{fault} on {checks}", f"caught in {caught} of {count}")


def detections(clgate: Clgate, gpu: bool, count: int) -> None:
    if gpu:
        for checks in ("Readback.RateHolds/Pinned_*[0-9][0-9]MiB", "Readback.RateHolds/Pinned_64MiB"):
            detection(clgate, "slow-pinned-read:percent=8", checks, count, "--tolerance", "5")
        return
    for percent in (25, 15):
        detection(clgate, f"slow-read:percent={percent}", "Readback.RateHolds/P*_[14]MiB*", count)
        detection(clgate, f"slow-write:percent={percent}", "Upload.RateHolds/P*_[14]MiB*", count)
        detection(clgate, f"slow-read:percent={percent}", "Readback.RateHolds/Pinned_16MiB", count)


def times(clgate: Clgate, update: Finished, runs: list[Finished]) -> None:
    clpeak = run_program(["clpeak", "--transfer-bandwidth"], {}).seconds
    say("clpeak --transfer-bandwidth", f"{clpeak:.1f} s")
    quick = [clgate.run("--strict", "--profile", "quick") for _ in range(3)]
    for label, finished in (("quick", quick), ("standard", runs), ("baseline update", [update])):
        seconds = statistics.median(one.seconds for one in finished)
        say(label, f"{seconds:.1f} s, {seconds / clpeak:.2f} of clpeak")
    say("peak memory of standard", f"{max(run.peak_bytes for run in runs) / (1 << 30):.2f} GiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gpu", action="store_true", help="also needs PyTorch, for the CUDA copy")
    parser.add_argument("--runs", type=int, help="on the idle machine (default: 50, or 5 with --gpu)")
    parser.add_argument("--hog-runs", type=int, help="beside a memory hog (default: 20, or 0 with --gpu)")
    parser.add_argument("--fault-runs", type=int, help="for each slowdown (default: 20, or 10 with --gpu)")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--keep", type=Path, help="a new folder in which to keep the baseline and the results")
    parser.add_argument("--again", metavar="FILTER", help="only count false alarms, on the baseline in --keep")
    parser.set_defaults(runs=50, hog_runs=20, fault_runs=20)
    if parser.parse_args().gpu:
        parser.set_defaults(runs=5, hog_runs=0, fault_runs=10)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as work:
        clgate = Clgate(options.build, options.keep or Path(work))
        if options.again:
            unchanged_runs(clgate, "later", options.runs, "--filter", options.again)
            beside_a_hog(clgate, options.hog_runs, "--filter", options.again)
            return
        clgate.run("--no-timing")  # fills the driver's kernel cache
        update = clgate.record()
        if options.fault_runs:
            detections(clgate, options.gpu, options.fault_runs)
        runs = unchanged_runs(clgate, "idle", options.runs)
        drift(runs)
        pinned_rate(clgate, options.gpu)
        times(clgate, update, runs)
        beside_a_hog(clgate, options.hog_runs)


if __name__ == "__main__":
    main()
