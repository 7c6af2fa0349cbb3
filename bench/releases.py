#!/usr/bin/env python3
"""Runs clgate on real releases of PoCL and of Intel's CPU runtime: a first contact on each, an upgrade to the next.

Every verdict is held against the stand-alone programs in baselines/drivers/evidence. The table goes to the standard
output, and the status is 1 on any disagreement. It needs cc, and micromamba for releases that are not installed yet.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from harness import ROOT, Check, Clgate, Finished

LISTS = ROOT / "baselines/drivers"

# By the name of their list, oldest first. PoCL 1.3 is left out: it builds no kernel on a CPU that its LLVM predates.
# Intel's drivers are numbered unlike these packages: 2022.0.1 holds 2021.13, and 2026.2.0 holds 2026.22.
INTEL = "2022.0.1 2022.2.0 2023.1.0 2023.2.0 2024.2.0 2024.2.1 2025.1.0 2025.2.0 2025.3.2 2026.2.0"
PACKAGES = {
    "pocl": ["pocl=3.1", "pocl-cpu=5.0", "pocl-cpu=6.0", "pocl-cpu=7.1"],
    "intel-cpu": [f"intel-opencl-rt={version}" for version in INTEL.split()],
}

# A deviation that names devices is one of PoCL's, and needs its single-threaded device. That is then the first of two.
TWO_DEVICES = {"POCL_DEVICES": "basic pthread"}

FIXED = "a known failure now passes"
CHANGED = "trait changed"
UNRECORDED = "no baseline"  # a trait of a feature that the older release lacks
CANNOT_RUN = 2  # the status of an evidence program that never got as far as its bug
NEEDS_ANOTHER_CPU = 77
EVIDENCE_SECONDS = 120
TRIES_OF_A_RACE = 3


@dataclass(frozen=True)
class Deviation:
    reason: str
    evidence: str
    releases: tuple[str, ...]
    devices: tuple[str, ...]
    flaky: bool


@dataclass
class DriverList:
    releases: list[str]
    deviations: list[Deviation]

    @staticmethod
    def read(name: str) -> "DriverList":
        file = json.loads((LISTS / f"{name}.json").read_text())
        releases = file["releases"]
        deviations = []
        for entry in file["deviations"]:
            first, last = releases.index(entry.get("from", releases[0])), releases.index(entry.get("to", releases[-1]))
            within, devices = tuple(releases[first : last + 1]), tuple(entry.get("devices", ()))
            if "evidence" not in entry:
                continue
            deviations.append(Deviation(entry["reason"], entry["evidence"], within, devices, entry.get("flaky", False)))
        return DriverList(releases, deviations)

    def release_of(self, driver_version: str) -> str | None:
        numbers = re.search(r"\d+(\.\d+)+", driver_version)
        return next((name for name in self.releases if numbers and f"{numbers[0]}.".startswith(f"{name}.")), None)


@dataclass
class Release:
    package: str
    prefix: Path
    clgate: Clgate
    bugs: set[str] = field(default_factory=set)  # those that the evidence shows on the default device
    checks: list[Check] = field(default_factory=list)  # of its first contact

    def install(self) -> None:
        if any(self.prefix.glob("etc/OpenCL/vendors/*.icd")):
            return
        if shutil.which("micromamba") is None:
            raise SystemExit(f"{self.prefix} does not hold {self.package}, and micromamba is not on PATH")
        say(f"{self.package}: installing")
        channel = ["--override-channels", "-c", "conda-forge"]
        command = ["micromamba", "create", "-q", "-y", "-p", str(self.prefix), *channel, self.package]
        if subprocess.run(command, stdout=sys.stderr, check=False).returncode != 0:
            raise SystemExit(f"micromamba could not install {self.package}")

    def variables(self) -> dict[str, str]:
        variables = {
            "PATH": f"{self.prefix / 'bin'}{os.pathsep}{os.environ['PATH']}",  # PoCL calls its own linker
            "OCL_ICD_VENDORS": f"{self.prefix / 'etc/OpenCL/vendors'}/",
            "POCL_CACHE_DIR": str(self.clgate.work / "kernels"),
        }
        if self.package.startswith("intel"):
            variables["LD_LIBRARY_PATH"] = str(self.prefix / "lib")
        return variables

    def bugs_beyond(self, other: "Release") -> set[str]:
        """Its bugs that the other release cannot answer for: it skips or avoids every check that shows them."""
        skipped = {check["id"] for check in other.checks if check["verdict"] == "skip" or check["observation"].get("not_run")}
        known = [check for check in self.checks if check["verdict"] == "known"]
        return {bug_of(check) for check in known} - {bug_of(check) for check in known if check["id"] not in skipped}


@dataclass
class Changes:
    """The bugs that an upgrade names."""

    broke: set[str] = field(default_factory=set)
    fixed: set[str] = field(default_factory=set)
    changed: set[str] = field(default_factory=set)

    @staticmethod
    def of(finished: Finished) -> "Changes":
        changes = Changes(fixed={bug_of(check) for check in finished.checks if check.get("cause") == FIXED})
        for check in finished.red():
            # No program can confirm a rate, so a slower one counts as a change.
            if check.get("cause") == CHANGED or (check["kind"] == "rate" and check["verdict"] == "fail"):
                changes.changed.add(bug_of(check))
            elif check.get("cause") not in (FIXED, UNRECORDED):
                changes.broke.add(bug_of(check))
        return changes


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def bug_of(check: Check) -> str:
    return str(check.get("bug") or check.get("cause") or check["id"])


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def cell(bugs: set[str]) -> str:
    return "; ".join(sorted(bugs)).replace("|", "\\|").replace("\n", " ")


@dataclass
class Bench:
    programs: Path
    timing: bool
    disagreements: list[str] = field(default_factory=list)

    def disagree(self, release: Release, text: str) -> None:
        self.disagreements.append(f"{release.package}: {text}")
        say(f"DISAGREEMENT {self.disagreements[-1]}")

    def run(self, clgate: Clgate, release: Release, out: str, *options: str) -> Finished:
        timing = () if self.timing else ("--no-timing",)
        return clgate.run(*options, *timing, variables=release.variables(), out=out)

    def run_evidence(self, release: Release, deviation: Deviation) -> int | None:
        """The program's status, or None if it had to be killed."""
        source, *arguments = deviation.evidence.split()
        program = self.programs / Path(source).stem
        if not program.exists():
            subprocess.run(["cc", LISTS / "evidence" / source, "-o", program, "-lOpenCL", "-pthread"], check=True)
        variables = os.environ | release.variables() | (TWO_DEVICES if deviation.devices else {})
        try:
            return subprocess.run(
                [program, *arguments], env=variables, capture_output=True, timeout=EVIDENCE_SECONDS, check=False
            ).returncode
        except subprocess.TimeoutExpired:
            return None

    def check_list(self, release: Release, driver: DriverList, driver_version: str) -> None:
        """Each deviation's program must fail within its range of releases, and nowhere else."""
        name = driver.release_of(driver_version)
        if name is None:
            self.disagree(release, f"driver {driver_version} is not among the listed releases")
        for deviation in driver.deviations:
            # A bug that went and came back has two entries.
            listed = any(name in same.releases for same in driver.deviations if same.evidence == deviation.evidence)
            for _ in range(TRIES_OF_A_RACE if deviation.flaky and listed else 1):
                if (status := self.run_evidence(release, deviation)) != 0:
                    break
            if status == NEEDS_ANOTHER_CPU:
                continue
            if status in (None, CANNOT_RUN):
                self.disagree(release, f"{deviation.evidence} {'hung' if status is None else 'could not run'}")
                continue
            if status != 0 and not deviation.devices:
                release.bugs.add(deviation.reason)
            if name is not None and listed != (status != 0):
                problem = "passes, against the list" if listed else "fails, and is not listed"
                self.disagree(release, f"{deviation.evidence} {problem}: {deviation.reason}")

    def first_contact(self, release: Release, driver: DriverList) -> Finished:
        finished = self.run(release.clgate, release, "first", "--no-strict")
        say(f"{release.package}: the first contact exits with {finished.status}, in {finished.seconds:.0f} s")
        release.checks = finished.checks
        self.check_list(release, driver, finished.driver_version)
        if finished.status == 0:
            release.clgate.record("--from", str(release.clgate.work / "first"))
        else:
            failed = cell({bug_of(check) for check in finished.red()})
            self.disagree(release, f"the first contact exits with {finished.status}: {failed}")
        return finished

    def upgrade(self, old: Release, new: Release, driver: DriverList) -> Changes:
        ran = self.run(old.clgate, new, "upgrade", "--strict")
        compared = old.clgate.compare(old.clgate.work / "first", new.clgate.work / "first", "--strict")
        drivers = ("--icd", str(new.prefix), "--against", str(old.prefix), *(() if self.timing else ("--no-timing",)))
        paired = old.clgate.run("--strict", *drivers, out="against")
        say(f"{new.package}: run exits with {ran.status}, compare with {compared.status}, --against with {paired.status}")

        # A race need not show in every run.
        certain = {entry.reason for entry in driver.deviations if not entry.flaky}
        certain -= new.bugs_beyond(old) | old.bugs_beyond(new)
        by_run, by_compare = Changes.of(ran), Changes.of(compared)
        for command, finished in (("run", ran), ("compare", compared), ("--against", paired)):
            named = Changes.of(finished)
            sides = (("broke", named.broke, new.bugs - old.bugs), ("was fixed", named.fixed, old.bugs - new.bugs))
            for verb, said, shown in sides:
                for bug in sorted(said - shown):
                    self.disagree(new, f"{command} says that this {verb}, and no program confirms it: {bug}")
                for bug in sorted((shown & certain) - said):
                    self.disagree(new, f"{command} does not say that this {verb}: {bug}")
            is_red = named.broke or named.changed or (finished.red() and command == "run")
            if finished.status != (1 if is_red else 0):
                self.disagree(new, f"{command} exits with {finished.status}:\n{finished.output[-1500:]}")
            if not self.timing and named.changed != by_run.changed:
                differing = cell(named.changed ^ by_run.changed)
                self.disagree(new, f"only one of run and {command} says that this changed: {differing}")
        return Changes(by_run.broke | by_compare.broke, by_run.fixed | by_compare.fixed, by_run.changed)

    def rows(self, releases: list[Release], driver: DriverList) -> list[list[str]]:
        rows = []
        previous: Release | None = None
        for release in releases:
            contact = self.first_contact(release, driver)
            changes = self.upgrade(previous, release, driver) if previous else Changes()
            known = [bug_of(check) for check in contact.checks if check["verdict"] == "known"]
            excused = f"{counted(len(set(known)), 'bug')} in {counted(len(known), 'check')}"
            verdict = "green" if contact.status == 0 else f"exit {contact.status}"
            named = [cell(bugs) for bugs in (changes.broke, changes.fixed, changes.changed)]
            rows.append([f"`{release.package}`", contact.driver_version, verdict, excused, *named])
            previous = release if contact.status == 0 else None  # a red run leaves no baseline
        return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--prefixes", type=Path, required=True, metavar="DIR", help="where releases are installed")
    parser.add_argument(
        "--release", metavar="GLOB", action="append", help="only packages that match, as in 'pocl*'; may be repeated"
    )
    parser.add_argument("--timing", action="store_true", help="also run the rates, and traits that rest on timing")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--keep", type=Path, help="a folder for baselines and results; a release replaces its own")
    options = parser.parse_args()
    globs = options.release or ["*"]
    packages = [package for each in PACKAGES.values() for package in each]
    if not all(any(fnmatchcase(package, glob) for package in packages) for glob in globs):
        parser.error(f"--release matches none of: {' '.join(packages)}")
    if options.keep and options.keep.resolve() == options.prefixes.resolve():
        parser.error("--keep and --prefixes must be different folders")
    if not (options.build / "bin/clgate").exists():
        parser.error(f"there is no bin/clgate in {options.build}")

    rows = [["Release", "Driver version", "First contact", "Excused", "Broke", "Fixed", "Changed"]]
    with tempfile.TemporaryDirectory() as temporary:
        bench = Bench(Path(temporary), options.timing)
        for name, each in PACKAGES.items():
            releases = []
            for package in (package for package in each if any(fnmatchcase(package, glob) for glob in globs)):
                folder = package.replace("=", "-")
                work = (options.keep or Path(temporary)).resolve() / folder
                shutil.rmtree(work, ignore_errors=True)  # a first contact has no baseline
                work.mkdir(parents=True)
                releases.append(Release(package, options.prefixes.resolve() / folder, Clgate(options.build, work)))
                releases[-1].install()
            rows += bench.rows(releases, DriverList.read(name))

    lines = [f"| {' | '.join(row)} |" for row in rows]
    print(lines[0], "|" + "---|" * len(rows[0]), *lines[1:], sep="\n")
    if bench.disagreements:
        raise SystemExit("\n".join([f"{counted(len(bench.disagreements), 'disagreement')}:", *bench.disagreements]))


if __name__ == "__main__":
    main()
