#!/usr/bin/env python3
"""Measures how much longer a program takes under `clgate capture`, and how much more memory, in alternating runs."""

import argparse
import statistics
import tempfile
from pathlib import Path

from harness import ROOT, run_program


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=9)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("program", nargs="+")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as work:
        capture = [str(options.build / "bin/clgate"), "capture", "--to", f"{work}/app.seq", "--"]
        run_program(options.program, {})  # fills the driver's cache of kernels
        pairs = [
            (run_program(options.program, {}), run_program(capture + options.program, {})) for _ in range(options.runs)
        ]
    if any(other.status != plain.status or not other.output.startswith(plain.output) for plain, other in pairs):
        raise SystemExit("the program's status or output differs under capture")
    plain, captured = pairs[-1]
    print(captured.output.removeprefix(plain.output).splitlines()[0])
    ratio = statistics.median(captured.seconds / plain.seconds for plain, captured in pairs)
    print(f"{ratio:.2f} times as long as {statistics.median(plain.seconds for plain, _ in pairs):.2f} s")
    print(f"the largest process takes {captured.peak_bytes >> 20} MiB, and otherwise {plain.peak_bytes >> 20} MiB")


if __name__ == "__main__":
    main()
