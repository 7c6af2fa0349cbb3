#!/usr/bin/env python3
"""layers_test.py CLGATE CLGATE_SUITES LAYER...: holds the layout that docs/architecture.md describes."""

import re
import subprocess
import sys
import tempfile
import unittest
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PARENT, WORKER, *LAYERS = sys.argv[1:]
FIRST_WITH_OPENCL = "device"
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)', re.MULTILINE)


def wrong_includes(root: Path, sources: list[Path], allowed: list[str]) -> Iterator[str]:
    for source in sorted(source for source in sources if source.suffix in (".cpp", ".hpp")):
        for header in INCLUDE.findall(source.read_text(encoding="utf-8")):
            folder = header.split("/")[0] if "/" in header else ""
            is_too_late = folder in (*LAYERS, "..") and folder not in allowed
            if is_too_late or (folder == "CL" and FIRST_WITH_OPENCL not in allowed):
                yield f"{source.relative_to(root)} includes {header}"


def violations(root: Path) -> Iterator[str]:
    for folder in sorted(root.glob("harness/*/")):
        if folder.is_dir() and folder.name not in LAYERS:
            yield f"harness/{folder.name} is not in the list of layers"
    for index, layer in enumerate(LAYERS):
        yield from wrong_includes(root, list(root.glob(f"harness/{layer}/**/*")), LAYERS[: index + 1])
    of_parent = [*root.glob("tools/*"), *root.glob("tools/options/*")]
    yield from wrong_includes(root, of_parent, LAYERS[: LAYERS.index(FIRST_WITH_OPENCL)])
    for folder in sorted(root.glob("suites/*")):
        if folder.is_dir():
            yield f"suites/{folder.name} is a folder"


def links_opencl(program: str) -> bool:
    return "libOpenCL" in subprocess.check_output(["readelf", "--dynamic", program], text=True)


class Layers(unittest.TestCase):
    def test_sources_keep_the_order(self) -> None:
        self.assertEqual(list(violations(ROOT)), [])

    def test_only_the_worker_links_opencl(self) -> None:
        self.assertFalse(links_opencl(PARENT))
        self.assertTrue(links_opencl(WORKER))

    def test_each_kind_of_violation_is_found(self) -> None:
        for name, header, expected in [
            ("harness/judge/a.cpp", '"model/a.hpp"', None),
            ("harness/device/a.hpp", "<CL/cl.h>", None),
            ("harness/os/a.hpp", "<memory>", None),
            ("tools/worker/a.cpp", '"check/a.hpp"', None),
            ("harness/model/a.cpp", '"judge/a.hpp"', "harness/model/a.cpp includes judge/a.hpp"),
            ("harness/model/a.cpp", '"../judge/a.hpp"', "harness/model/a.cpp includes ../judge/a.hpp"),
            ("harness/host/a.hpp", "<CL/cl.h>", "harness/host/a.hpp includes CL/cl.h"),
            ("tools/a.cpp", '"device/a.hpp"', "tools/a.cpp includes device/a.hpp"),
            ("harness/other/a.cpp", "<string>", "harness/other is not in the list of layers"),
            ("suites/support/a.cpp", "<string>", "suites/support is a folder"),
        ]:
            with self.subTest(name=name, header=header), tempfile.TemporaryDirectory() as root:
                source = Path(root, name)
                source.parent.mkdir(parents=True)
                source.write_text(f"#include {header}\n", encoding="utf-8")
                self.assertEqual(list(violations(Path(root))), [expected] if expected else [])


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
