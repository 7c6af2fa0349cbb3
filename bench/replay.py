#!/usr/bin/env python3
"""Replays recorded runs through `clgate compare --strict`, with and without a slowdown, and counts the verdicts.

Each FOLDER holds results of one host with an unchanged driver, as N.json.gz. Each run is the baseline of each other run
of its host, and of each run of the other hosts that have its device and host class.
"""

import argparse
import copy
import gzip
import itertools
import json
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from harness import ROOT

Results = dict[str, Any]
Pair = tuple[Results, Results]


@dataclass(frozen=True)
class Slowdown:
    name: str
    checks: str = ""
    percent: float = 0
    from_bytes: int = 0
    tolerance: int = 10


UNCHANGED = Slowdown("unchanged")
SLOW_READS = Slowdown("reads 15% slower", "Readback.*", 15)
SLOW_LARGE_READS = Slowdown("reads 20% slower from 16 MiB", "Readback.*", 20, 16 << 20)
SLOW_PINNED_UPLOADS = Slowdown("pinned uploads 40% slower", "Upload.*/Pinned_*", 40)
OF_ONE_KIND_OF_MEMORY = (
    Slowdown("pinned reads 5% slower, --tolerance 3", "Readback.*/Pinned_*", 5, tolerance=3),
    Slowdown("pinned reads 15% slower from 16 MiB", "Readback.*/Pinned_*", 15, 16 << 20),
    Slowdown("pageable reads 15% slower", "Readback.*/[PU][an]*", 15),
)


def device_of(results: Results) -> dict[str, Any]:
    return results["runs"][0]["devices"][0]


def load(folder: Path) -> list[Results]:
    runs = [json.loads(gzip.decompress(path.read_bytes())) for path in sorted(folder.glob("*.json.gz"))]
    if len(runs) < 2:
        raise SystemExit(f"{folder} needs at least two files named N.json.gz")
    return runs


def slowed(results: Results, slowdown: Slowdown) -> Results:
    """The driver takes longer, and its witnesses stay as they were."""
    results = copy.deepcopy(results)
    speed = 1 - slowdown.percent / 100
    for check in device_of(results)["checks"]:
        measurement = check["observation"].get("measurement", {"bytes": 0, "samples": []})
        if not fnmatchcase(check["id"], slowdown.checks) or measurement["bytes"] < slowdown.from_bytes:
            continue
        if measurement.get("curve", {}).get("aspect") in ("EndOfRun", "IdleAfter"):
            continue
        for sample in measurement["samples"]:
            for key in sample.keys() & {"value", "event_value", "host_ratio", "link_ratio", "store_ratio"}:
                sample[key] *= 1 / speed if measurement["unit"] == "us" and key.endswith("value") else speed
    return results


def verdict_of(clgate: Path, pair: Pair, slowdown: Slowdown) -> str:
    """One of "green", "doubt" and "red", or "blamed" if a check failed that was not slowed."""
    with tempfile.TemporaryDirectory() as folder:
        old, new, out = (Path(folder) / name for name in ("old.json", "new.json", "out"))
        old.write_text(json.dumps(pair[0]))
        new.write_text(json.dumps(slowed(pair[1], slowdown)))
        command = [clgate, "compare", "--strict", "--tolerance", str(slowdown.tolerance), old, new, "--out", out]
        finished = subprocess.run(command, capture_output=True, text=True)
        judged = device_of(json.loads((out / "results.json").read_text()))
    if finished.returncode == 2 and not any(curve["verdict"] == "inconclusive" for curve in judged["curves"]):
        raise SystemExit(finished.stdout + finished.stderr)
    failed = [check["id"] for check in judged["checks"] if check["verdict"] == "fail"]
    if slowdown.checks and not all(fnmatchcase(check, slowdown.checks) for check in failed):
        return "blamed"
    return ("green", "red", "doubt")[finished.returncode]


def replay(clgate: Path, pairs: Iterable[Pair], slowdown: Slowdown) -> Counter[str]:
    return Counter(verdict_of(clgate, pair, slowdown) for pair in pairs)


def pairs_within(runs: list[Results]) -> list[Pair]:
    return list(itertools.permutations(runs, 2))


def pairs_between(old: list[Results], new: list[Results]) -> list[Pair]:
    """Empty for hosts that no baseline would set against each other."""
    kinds = {(device_of(run)["key"], device_of(run)["host_class"]) for run in old + new}
    return list(itertools.product(old, new)) if len(kinds) == 1 else []


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", metavar="FOLDER", type=Path, nargs="+")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    options = parser.parse_args()
    hosts = {str(folder): load(folder) for folder in options.folders}

    def print_rows(name: str, pairs: list[Pair], *slowdowns: Slowdown) -> None:
        for slowdown in slowdowns if pairs else ():
            counts = replay(options.build / "bin/clgate", pairs, slowdown)
            figures = " | ".join(str(counts[verdict]) for verdict in ("green", "doubt", "red", "blamed"))
            print(f"| {name} | {slowdown.name} | {len(pairs)} | {figures} |", flush=True)

    print("| Runs | Driver | Pairs | Green | Could not tell | Red | Red, and more was blamed |")
    for name, runs in hosts.items():
        print_rows(name, pairs_within(runs), UNCHANGED, SLOW_READS, SLOW_LARGE_READS, *OF_ONE_KIND_OF_MEMORY)
    for old, new in itertools.permutations(hosts, 2):
        print_rows(f"{new} against {old}", pairs_between(hosts[old], hosts[new]), UNCHANGED, SLOW_PINNED_UPLOADS)


if __name__ == "__main__":
    main()
