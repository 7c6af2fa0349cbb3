#!/usr/bin/env python3
"""Prints docs/checks.md from `clgate list`. With --check, fails if that file is out of date."""

import argparse
import itertools
import json
import re
import subprocess
from pathlib import Path
from string import ascii_lowercase
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
PROFILES = ("quick", "standard", "deep")
INTRODUCTION = """# Checks

Generated from `clgate list` by `ci/catalogue.py`. An id is `Suite.Check/Case`, and `clgate list --filter Suite` shows every case. The counts are the cases in `quick`, `standard` and `deep`. A rule is a section of the OpenCL specification. A contract whose rule is "good sense" asks what the specification does not require, and what applications rely on.
"""


MATRIX_INTRODUCTION = """
## The matrix

Each kind of object meets each property, with every command that it takes. A cell counts the cases in `standard` and in `deep`, and a letter says why a cell is empty. A case is skipped on a device that lacks its kind of object, and is left out where a [known bug](known-bugs.md) would make it hang or crash.
"""
LEFT_OUT = """
These commands are not valid on a kind, and so are in no cell: a map of device USM, a migration or a queued free of system SVM, and a migration of host or device USM. USM has no map and no queued free, command buffers take it only as a kernel's argument, and images and pointers have no rectangular commands.
"""

# Each kind of object, by a pattern that finds it in an id. The last that matches counts.
KINDS = {
    "buffer": r"",
    "sub-buffer": r"SubBuffer",
    "2D image": r"Image",
    "3D image": r"3D",
    "1D image": r"Image1D|[/_]1D",
    "2D array": r"2DArray|[/_]Array\d",
    "1D array": r"1DArray",
    "2D image over a buffer": r"2DBuffer",
    "1D image over a buffer": r"1DBuffer|LastHolderDestroys/.*Image",
    "coarse SVM": r"SvmCoarse|Svm\.\w+/Coarse",
    "fine SVM": r"SvmFine|Svm\.\w+/Fine",
    "system SVM": r"SvmSystem|Svm\.\w+/System",
    "device USM": r"UsmDevice|Usm\.\w+/Device",
    "host USM": r"UsmHost|Usm\.\w+/Host",
    "shared USM": r"UsmShared|Usm\.\w+/Shared",
}

# Each property, by a pattern that finds its checks.
PROPERTIES = {
    "Data": r"Transfer|Mapping\.Keeps|SubBuffer\.(Writes|Reads|Siblings)|Image\.(Writer|Reader|Writes|Reads|Copy)|\w+\.ReaderSeesWriter",
    "Order": r"Ordering\.(?!Threads|Stream)",
    "Callbacks": r"Callback",
    "Event times": r"Profiling",
    "Leaks": r"Heap|Lifetime\.\w+LevelOff",
    "References": r"Lifetime\.(?!\w+LevelOff)|Svm\.QueuedFree|Usm\.BlockingFree",
    "Arguments": r"Arguments",
    "Threads": r"Threads",
    "Bad ranges": r"\w+\.\w+BeyondEndIsRefused|SharedMemory\.InvalidCall",
    "Queries": r"Query|\w+\.QueriesDescribe",
    "Replay": r"CommandBuffer",
    "Allocation": r"Allocation",
    "Visibility": r"Visibility|\w+\.ReaderSeesWriter/(Fine|System|Host|Shared)_\w+_Host_",
    "Rates": r"(Readback|Upload|Rectangle|Crowd|MapCost|Image|Svm|Usm)\.\w+Holds",
    "Ceiling": r"BusLimit",
}

# Why a cell may be empty: patterns of its property and of its kind, and the reason.
REASONS = [
    ("References", "system SVM", "The application owns this memory, and the driver neither counts references to it nor frees it."),
    ("Bad ranges", "SVM|USM", "A pointer has no bounds that the driver must check. Invalid copies and fills are tried on one kind of SVM and one of USM, since the calls are the same."),
    ("Allocation", "over a buffer|sub-buffer|system SVM", "Its memory is that of its buffer, or the application's own."),
    ("Allocation|Rates|Ceiling", "1D", "The least size limits of its type are too small for the memory counters or for a rate."),
    ("Allocation", "2D array", "The 3D image stands for it, since each case takes 32 MiB."),
    ("Visibility|Rates|Ceiling", "sub-buffer", "These belong to the buffer that it is a part of."),
]  # fmt: skip


def matrix(checks: list[dict[str, Any]]) -> list[str]:
    by_kind: dict[str, list[dict[str, Any]]] = {kind: [] for kind in KINDS}
    for check in checks:
        by_kind[next(kind for kind, pattern in reversed(KINDS.items()) if re.search(pattern, check["id"]))].append(check)

    def cell(kind: str, name: str) -> str:
        if cases := [check for check in by_kind[kind] if re.match(PROPERTIES[name], check["id"])]:
            return counts(cases).partition(", ")[2]
        for letter, (names, kinds, _) in zip(ascii_lowercase, REASONS):
            if re.fullmatch(names, name) and re.search(kinds, kind):
                return f"({letter})"
        raise SystemExit(f"no check has the property '{name}' of a {kind}, and ci/catalogue.py gives no reason")

    lines = [MATRIX_INTRODUCTION, f"| Object | {' | '.join(PROPERTIES)} |", "|---" * (len(PROPERTIES) + 1) + "|"]
    for kind in KINDS:
        lines.append(f"| {kind} | {' | '.join(cell(kind, name) for name in PROPERTIES)} |")
    reasons = [f"- ({letter}) {reason}" for letter, (_, _, reason) in zip(ascii_lowercase, REASONS)]
    return [*lines, "", *reasons, LEFT_OUT.rstrip()]


def counts(cases: list[dict[str, Any]]) -> str:
    per_profile = (sum(case["profile"] == profile for case in cases) for profile in PROFILES)
    return ", ".join(map(str, itertools.accumulate(per_profile)))


def name_and_purpose(check: dict[str, Any]) -> tuple[str, str]:
    return check["id"].partition(".")[2].partition("/")[0], check["purpose"]


def catalogue(clgate: Path) -> str:
    checks = json.loads(subprocess.check_output([clgate, "list", "--json"]))["checks"]
    lines = [INTRODUCTION, f"In all: {counts(checks)} cases.", *matrix(checks)]
    for suite, in_suite in itertools.groupby(checks, lambda check: check["id"].partition(".")[0]):
        lines += [f"\n## {suite}\n", "| Check | Kind | Cases | Purpose | Rule |", "|---|---|---|---|---|"]
        for (name, _), group in itertools.groupby(in_suite, name_and_purpose):
            cases = list(group)
            first = cases[0]
            purpose = first["purpose"] + (" (with `--exhaust-memory`)" if first.get("exhausts_memory") else "")
            rule = first.get("rule", "good sense" if first["kind"] == "contract" else "")
            lines.append(f"| {name} | {first['kind']} | {counts(cases)} | {purpose} | {rule} |")
    return "\n".join(lines) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clgate", type=Path, default=ROOT / "build/bin/clgate")
    parser.add_argument("--check", action="store_true")
    options = parser.parse_args()
    text = catalogue(options.clgate)
    if not options.check:
        print(text, end="")
    elif text != (ROOT / "docs/checks.md").read_text():
        raise SystemExit("docs/checks.md is out of date; run: ci/catalogue.py > docs/checks.md")


if __name__ == "__main__":
    main()
