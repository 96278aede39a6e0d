"""Scenarios as dictionaries, and the sea's arithmetic worked apart from the product's.

Tests import it before pytest loads it as a plugin, so: PYTEST_DONT_REWRITE
"""

import csv
import json
import math
from pathlib import Path

import pytest

LINK = {"auv": {"at": [0, 0, 50], "send_to": "buoy"}, "buoy": {"at": [300, 0, 50]}}


def link(range_m=300, **sender):
    return {"auv": LINK["auv"] | sender, "buoy": {"at": [range_m, 0, 50]}}


def loss_db(a, b, khz):
    square, range_m = khz * khz, math.dist(a, b)
    thorp = 0.11 * square / (1 + square) + 44 * square / (4100 + square) + 2.75e-4 * square + 0.003
    return 15 * math.log10(range_m) + thorp * range_m / 1000


def noise_db(khz, width_hz):
    """Of the waves alone, at the default wind: from 6 kHz up, the rest adds under 0.1 dB."""
    density = 50 + 7.5 * math.sqrt(5) + 20 * math.log10(khz) - 40 * math.log10(khz + 0.4)
    return density + 10 * math.log10(width_hz)


def rows(name, folder="out"):
    with open(Path(folder, f"{name}.csv")) as file:
        return list(csv.DictReader(file))


@pytest.fixture
def play(seajam, summary):
    """Runs a scenario and gives its summary. With `out`, the results are kept there."""

    def run(scenario, settings=None, out=None, **options):
        Path("s.yaml").write_text(json.dumps(scenario))
        if out:
            return json.loads(seajam("run", "s.yaml", "--inline", "--json", "--out", out).stdout)
        return summary("s.yaml", settings, **options)

    return run
