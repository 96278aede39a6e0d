"""The built-in rays against Bellhop, `seajam link`, and frames in fading."""

import math
from pathlib import Path

import pytest
from bellhop_seas import SEAS, compare, find_link, write_link
from sea import link, loss_db, noise_db

pytest_plugins = ["sea"]


@pytest.mark.parametrize("file", SEAS, ids=lambda file: file.stem)
def test_rays_agree_with_bellhop(file):
    median, ninety, shadows_db = compare(file)
    assert all(median <= [0.3, 0.1, 3]), median
    assert all(ninety <= [1.5, 3, 25]), ninety
    assert all(db >= 25 for db in shadows_db)


def test_a_vertical_link_hears_the_direct_path_and_then_each_boundary():
    paths = find_link({"depth": 100, "wind": 0, "absorption": 0}, 70, 10, 0)["paths"][:3]
    assert [path["delay_s"] * 1500 for path in paths] == pytest.approx([60, 80, 120], abs=0.01)
    assert [path["launch_deg"] for path in paths] == pytest.approx([-90, -90, 90], abs=0.05)
    assert [(p["surface_bounces"], p["bottom_bounces"]) for p in paths] == [(0, 0), (1, 0), (0, 1)]
    losses_db = [20 * math.log10(60), 20 * math.log10(80), 20 * math.log10(120) + 9.05]
    assert [path["loss_db"] for path in paths] == pytest.approx(losses_db, abs=0.02)


def test_wind_takes_from_the_paths_that_meet_the_surface():
    calm, windy = (
        find_link({"depth": 1000, "wind": wind}, 50, 50, 100 / math.tan(math.radians(10)), "-f10e3")
        for wind in (0, 10)
    )
    taken = [
        b["loss_db"] - a["loss_db"] for a, b in zip(calm["paths"], windy["paths"], strict=False)
    ]
    assert taken[:2] == pytest.approx([0, 1.9085], abs=0.01)


def test_francois_garrison_takes_the_waters_own_figures():
    water = {"absorption": "francois-garrison", "temperature": 6, "salinity": 8, "ph": 7.9}
    found = find_link(water, 45, 45, 1000, "--frequency=25 kHz")
    assert found["loss_db"] == pytest.approx(45 + 1.4326, abs=1e-3)


def test_a_shadow_says_that_it_is_one(seajam):
    sea = {"profile": [[0, 1520], [80, 1488]], "bottom": "clay", "absorption": 0}
    output = seajam("link", write_link(sea, 1, 2, 100_000), "a", "b").stdout
    assert "Loss 140.00 dB" in output
    assert "No ray arrives" in output


def test_bellhops_input_holds_the_sea_and_keeps_its_ends_in_the_water():
    sea = {"profile": [[0, 1500], [80, 1490]], "bottom": "silt", "absorption": 2}
    find_link(sea, 0, 80, 1500, "--frequency=10 kHz", "--env=link.env")
    lines = Path("link.env").read_text().replace("/", "").splitlines()
    assert [lines[3], lines[7], lines[15]] == ["'CVW'", "'A' 0.0", "'AG'"]
    numbers = [[float(word) for word in line.split()] for line in lines[4:7] + lines[8:15]]
    assert numbers == [
        [0, 0, 80],
        [0, 1500, 0, 1, 3e-4],  # 2 dB/km is this much a wavelength
        [80, 1490, 0, 1, 2.98e-4],
        [80, 1575, 0, 1.7, 1],
        *([1], [0.01], [1], [79.99], [1], [1.5]),
    ]


@pytest.mark.parametrize(
    "sea, words, message",
    [
        ({"depth": 100}, ["a", "c"], "unknown actor `c`"),
        ({"depth": 100}, ["a", "a"], "two different actors"),
        ({"depth": 100}, ["a", "b", "--frequency=0"], "--frequency"),
        ({}, ["a", "b", "--env=link.env"], "needs a scenario with `sea.depth`"),
        ({"profile": [[10, 1500], [5, 1490]]}, ["a", "b"], "deeper than the one before"),
    ],
)
def test_a_bad_request_names_its_fault(seajam, sea, words, message):
    assert message in seajam("link", write_link(sea, 1, 2, 100), *words, status=2).stderr


@pytest.mark.parametrize("rice, frame_errors", [(0, 0.3302), (3, 0.1887), (10, 0.06547)])
def test_frames_in_fading_are_lost_as_the_closed_forms_say(play, rice, frame_errors):
    # 256 bits at a mean Eb/N0 of 10 dB.
    level_db = 10 + noise_db(14, 1000) + loss_db([0], [300], 14)
    scenario = {
        "slots": 40_000,
        "sea": {"fading": {"rice": rice, "slow": "0 dB", "fast_time": "100 ms"}},
        "band": {"from": 13000, "to": 15000, "channels": 1},
        "sensing": {"model": "perfect"},
        "nodes": link(policy="random", payload=32 - 29, bit_rate=1000, level=level_db),
    }
    auv = play(scenario)["nodes"]["auv"]
    assert sum(auv["lost"].values()) / auv["sent"] == pytest.approx(frame_errors, abs=0.01)
