#!/usr/bin/env python3
"""Makes fleets of recorded runs, and measures `clgate report` and `clgate compare` on them. Run it on an idle machine.

The hosts take turns among the folders of recordings. Each card gets one run of its host's folder, drawn at random.
"""

import argparse
import gzip
import json
import random
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import ROOT, Check, Finished, run_program

Json = dict[str, Any]
SLOWED_TO = 0.8


def slowed(check: Check) -> Check:
    measurement = check["observation"].get("measurement")
    if measurement is None:
        return check
    factor = SLOWED_TO if measurement["unit"] == "GB/s" else 1 / SLOWED_TO
    factors = {"value": factor, "event_value": factor} | dict.fromkeys(("host_ratio", "link_ratio", "store_ratio"), SLOWED_TO)
    samples = [{name: value * factors.get(name, 1) for name, value in each.items()} for each in measurement["samples"]]
    return check | {"observation": check["observation"] | {"measurement": measurement | {"samples": samples}}}


@dataclass
class Recording:
    run: Json
    checks: str  # as JSON
    slow_checks: str

    @staticmethod
    def read(file: Path, others: list[Check]) -> "Recording":
        run = json.loads(gzip.decompress(file.read_bytes()))["runs"][0]
        recorded = run["devices"][0]["checks"]
        ids = {check["id"] for check in recorded}
        rest = [check for check in others if check["id"] not in ids]
        texts = (json.dumps(checks + rest, separators=(",", ":")) for checks in (recorded, list(map(slowed, recorded))))
        return Recording(run, *texts)


@dataclass
class Fleet:
    kinds: list[list[Recording]]
    hosts: int
    cards: int

    def write(self, folder: Path, seed: int, slow: tuple[int, int] | None = None) -> Path:
        draw = random.Random(seed)
        shutil.rmtree(folder, ignore_errors=True)
        for host in range(self.hosts):
            cards = []
            for card in range(self.cards):
                recording = draw.choice(self.kinds[host % len(self.kinds)])
                address = address_of(card)
                own = {"selector": address, "pci_address": address, "uuid": f"{host}-{card}", "checks": "CHECKS"}
                checks = recording.slow_checks if (host, card) == slow else recording.checks
                cards.append(json.dumps(recording.run["devices"][0] | own).replace('"CHECKS"', checks))
            run = self.kinds[0][0].run | {"host": name_of(host), "devices": "CARDS"}
            (folder / name_of(host)).mkdir(parents=True)
            text = json.dumps({"format": 1, "runs": [run]}).replace('"CARDS"', f"[{','.join(cards)}]")
            (folder / name_of(host) / "results.json").write_text(text)
        return folder


def name_of(host: int) -> str:
    return f"node{host + 1:03}"


def address_of(card: int) -> str:
    return f"0000:{0x10 + card:02x}:00.0"


def call(build: Path, out: Path, *arguments: str | Path) -> tuple[Finished, set[tuple[str, str]]]:
    """Also gives the hosts and cards that are red, or outliers."""
    finished = run_program([str(build / "bin/clgate"), *map(str, arguments), "--out", str(out)], {})
    results = json.loads((out / "results.json").read_text())
    found = {(outlier["host"], outlier["device"]) for outlier in results["outliers"]}
    for run in results["runs"]:
        for holder in (run, *run["devices"]):
            if any(one["verdict"] in ("fail", "error") for one in holder.get("checks", []) + holder.get("problems", [])):
                found.add((run["host"], holder.get("selector", "")))
    return finished, found


def costs(build: Path, work: Path, fleet: Fleet) -> None:
    before, after = fleet.write(work / "before", 1), fleet.write(work / "after", 2)
    print(f"{sum(file.stat().st_size for file in before.glob('*/results.json')) / 1e9:.2f} GB a side")
    steps = (("merged", "report", before), ("rollout", "compare", before, after), ("again", "report", work / "rollout"))
    for out, *arguments in steps:
        finished, found = call(build, work / str(out), *arguments)
        figures = f"{finished.seconds:.1f} s, {finished.peak_bytes >> 20} MiB, status {finished.status}"
        print(f"{arguments[0]} into {out}: {figures}, {len(found)} cards named", flush=True)


def rollouts(build: Path, work: Path, fleet: Fleet, count: int) -> None:
    only = {"compare": 0, "report": 0}
    for seed in range(count):
        draw = random.Random(seed)
        host, card = draw.randrange(fleet.hosts), draw.randrange(fleet.cards)
        before = fleet.write(work / "before", 2 * seed + 100)
        after = fleet.write(work / "after", 2 * seed + 101, (host, card))
        for command, *inputs in (("compare", before, after), ("report", after)):
            _, found = call(build, work / "out", command, *inputs)
            only[str(command)] += found == {(name_of(host), address_of(card))}
            if found != {(name_of(host), address_of(card))}:
                print(f"{command}, seed {seed}: {name_of(host)} {address_of(card)} is slow, found {sorted(found)[:5]}")
    for command, number in only.items():
        print(f"{command}: the slow card is the only finding in {number} of {count}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", type=Path, nargs="+", help="folders of N.json.gz, as in tests/replay")
    parser.add_argument("--full", type=Path, metavar="RESULTS", help="measure the costs, with this run's other checks")
    parser.add_argument("--rollouts", type=int, default=20, help="with one slow card, and only the recorded checks")
    parser.add_argument("--hosts", type=int, default=200)
    parser.add_argument("--cards", type=int, default=8)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--keep", type=Path, help="a folder for the fleets and the reports")
    options = parser.parse_args()

    def fleet_with(others: list[Check]) -> Fleet:
        kinds = [[Recording.read(file, others) for file in sorted(one.glob("*.json.gz"))] for one in options.recordings]
        return Fleet(kinds, options.hosts, options.cards)

    with tempfile.TemporaryDirectory() as temporary:
        work = options.keep or Path(temporary)
        if options.full:
            costs(options.build, work, fleet_with(json.loads(options.full.read_text())["runs"][0]["devices"][0]["checks"]))
        if options.rollouts:
            rollouts(options.build, work, fleet_with([]), options.rollouts)


if __name__ == "__main__":
    main()
