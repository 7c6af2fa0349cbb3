#!/usr/bin/env python3
"""Sends recorded runs through the real judge. Each folder here is one host, from `bench/rates.py noise --keep DIR`."""

import os
import unittest
from pathlib import Path

import replay

# The share of unchanged pairs that must be green. The H200's host changed its speed by a fifth between runs.
LEAST_GREEN = {"pocl": 0.9, "h200": 1 / 3}


class Replay(unittest.TestCase):
    def shares(self, host, slowdown):
        pairs = replay.pairs_within(replay.load(Path(__file__).parent / host))
        counts = replay.replay(Path(os.environ["CLGATE"]), pairs, slowdown)
        return {verdict: counts[verdict] / len(pairs) for verdict in ("green", "doubt", "red", "blamed")}

    def assert_caught(self, slowdown):
        for host in LEAST_GREEN:
            with self.subTest(host):
                shares = self.shares(host, slowdown)
                self.assertGreaterEqual(shares["red"], 0.9, shares)
                self.assertEqual(shares["green"] + shares["blamed"], 0, shares)

    def test_unchanged(self):
        for host, least_green in LEAST_GREEN.items():
            with self.subTest(host):
                shares = self.shares(host, replay.UNCHANGED)
                self.assertEqual(shares["red"], 0, shares)
                self.assertGreaterEqual(shares["green"], least_green, shares)

    def test_slow_reads(self):
        self.assert_caught(replay.SLOW_READS)

    def test_slow_large_reads(self):
        self.assert_caught(replay.SLOW_LARGE_READS)


if __name__ == "__main__":
    unittest.main()
