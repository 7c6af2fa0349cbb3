#!/usr/bin/env python3
"""Prints docs/checks.md from `clgate list`. With --check, fails if that file is out of date."""

import argparse
import itertools
import json
import subprocess
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
PROFILES = ("quick", "standard", "deep")
INTRODUCTION = """# Checks

Generated from `clgate list` by `ci/catalogue.py`. An id is `Suite.Check/Case`, and `clgate list --filter Suite` shows every case. The counts are the cases in `quick`, `standard` and `deep`. A rule is a section of the OpenCL specification. A contract whose rule is "good sense" asks what the specification does not require, and what applications rely on.
"""


def counts(cases: list[dict[str, Any]]) -> str:
    per_profile = (sum(case["profile"] == profile for case in cases) for profile in PROFILES)
    return ", ".join(map(str, itertools.accumulate(per_profile)))


def catalogue(clgate: Path) -> str:
    checks = json.loads(subprocess.check_output([clgate, "list", "--json"]))["checks"]
    lines = [INTRODUCTION, f"In all: {counts(checks)} cases."]
    for suite, in_suite in itertools.groupby(checks, lambda check: check["id"].partition(".")[0]):
        lines += [f"\n## {suite}\n", "| Check | Kind | Cases | Purpose | Rule |", "|---|---|---|---|---|"]
        for name, group in itertools.groupby(in_suite, lambda check: check["id"].partition(".")[2].partition("/")[0]):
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
