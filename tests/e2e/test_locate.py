"""`seajam locate`, on the emulator's own sound and on a sea that shares no code with it.

`pytest -s` prints the figures, and SEAJAM_TRIALS=30 takes enough trials to quote them.
"""

import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import sounds
from waveforms import RATE, write_wav

TRIALS = int(os.environ.get("SEAJAM_TRIALS", 1))
DEPTH_M, SECONDS = 100, 6
SUMMER = {"depth": DEPTH_M, "profile": [[0, 1520], [20, 1518], [40, 1495], [100, 1488]]}
SOURCES = {
    "noise": lambda rng, s: sounds.noise(rng, 9000, 13000, s),
    "bursts": lambda rng, s: sounds.in_bursts(sounds.noise(rng, 9000, 11000, s), 0.2, 0.9),
    "pulses": lambda rng, s: sounds.in_bursts(sounds.tone(rng.uniform(8e3, 15e3), s), 0.3, 1.1),
    "hops": lambda rng, s: sounds.fsk(rng, np.arange(8000, 16000), 3, s),
}


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def ring(rng, count=6):
    """About 2 km across."""
    angles = 2 * np.pi * np.arange(count) / count + rng.uniform(-0.3, 0.3, count)
    radii = rng.uniform(850, 1100, count)
    return np.c_[radii * np.cos(angles), radii * np.sin(angles), rng.uniform(15, 85, count)].round()


def inside(rng):
    return np.r_[rng.uniform(-600, 600, 2), rng.uniform(10, 90)].round()


def write_scenario(places, **more):
    sniffers = {f"h{i}": {"at": list(at)} for i, at in enumerate(places)}
    nodes = {"a": {"at": [700, 0, 20], "send_to": "b"}, "b": {"at": [700, 300, 20]}}
    scenario = {"slots": 40, "nodes": nodes, "sniffers": sniffers}
    Path("s.yaml").write_text(json.dumps(scenario | more))
    return "s.yaml"


def images(source, hydrophone):
    """The delay and gain of each mirror image, at 1,500 m/s over a bottom that keeps half."""
    range_m = np.hypot(*(source - hydrophone)[:2])
    for order in range(-3, 4):
        for sign in (1, -1):
            length_m = np.hypot(range_m, 2 * order * DEPTH_M + sign * source[2] - hydrophone[2])
            yield length_m / 1500, sign * (-0.5) ** abs(order) * 1000 / length_m


def record(rng, places, *sources, level_db=10, clock_s=0):
    """Each source is a place and a sound that began 3 s earlier. Gives the arguments."""
    words = []
    for i, at in enumerate(places):
        heard, error_s = rng.normal(size=SECONDS * RATE), rng.normal(0, clock_s)
        for source, sound in sources:
            for delay_s, gain in images(np.array(source), at):
                first = round((3 - delay_s + error_s) * RATE)
                heard += 10 ** (level_db / 20) * gain * sound[first : first + heard.size]
        words.append(f"h{i}={write_wav(f'h{i}.wav', heard / 1000)}")
    return words


@pytest.fixture
def locate(seajam):
    return lambda *args: json.loads(seajam("locate", "--json", *args).stdout)


def miss_m(found, truth):
    return np.hypot(*(np.array(found["at"]) - truth)[:2])


def check_figures(label, trials):
    """Each trial is what was found, and the truth."""
    misses = np.array([miss_m(*trial) for trial in trials])
    radii = np.array([found["error_m"] for found, _ in trials])
    median_m, most_m = np.percentile(misses, [50, 90])
    held = np.sum(misses <= radii)
    print(f"\n{label}: {median_m=:.1f} {most_m=:.1f} {held=} radius_m={np.median(radii):.1f}")
    assert median_m <= 15
    assert most_m <= 30
    assert np.median(radii) <= 40
    assert held >= 0.9 * len(trials) - 2.5 * np.sqrt(0.09 * len(trials))


@pytest.mark.parametrize("clock_s", [0, 0.005])
@pytest.mark.parametrize("kind", SOURCES)
def test_finds_a_source_among_mirror_images(locate, rng, kind, clock_s):
    trials = []
    for _ in range(TRIALS):
        places, source = ring(rng), inside(rng)
        files = record(rng, places, (source, SOURCES[kind](rng, 10)), clock_s=clock_s)
        trials.append((locate(write_scenario(places, sea={"depth": DEPTH_M}), *files), source))
    check_figures(f"{kind}, {clock_s=}", trials)


@pytest.mark.parametrize(("waveform", "continuous"), [("tone", False), ("noise", True)])
def test_a_runs_sniffers_find_its_jammer_in_refracting_water(locate, rng, waveform, continuous):
    trials = []
    for _ in range(TRIALS):
        source = inside(rng)
        jammer = {"at": list(source), "waveform": waveform, "continuous": continuous}
        jammers = {"j": jammer | {"strategy": "static", "channel": 3}}
        path = write_scenario(ring(rng), jammers=jammers, sea=SUMMER | {"fading": True, "wind": 5})
        trials.append((locate(path, "--from", 2, "--for", "10 s"), source))
    check_figures(f"{waveform}, {continuous=}", trials)


@pytest.mark.parametrize("period_s", [0.064, 0.25])
def test_a_sound_that_repeats_quickly_is_never_put_in_the_wrong_place(rng, period_s):
    places, source = ring(rng), inside(rng)
    files = record(rng, places, (source, sounds.sweeps(9000, 11000, period_s, 10)))
    command = ["seajam", "locate", "--json", write_scenario(places, sea={"depth": DEPTH_M}), *files]
    done = subprocess.run(command, capture_output=True, text=True)
    assert "no position" in done.stderr or miss_m(json.loads(done.stdout), source) < 15


def test_looks_past_the_scenarios_own_senders(seajam, locate, rng):
    places, source, node = ring(rng), [-300, 200, 40], [350, -100, 60]
    path = write_scenario(places, nodes={"auv": {"at": node}, "b": {"at": [0, 900, 9]}})
    friendly = (node, 2 * SOURCES["noise"](rng, 10))
    found = locate(path, *record(rng, places, friendly, (source, SOURCES["noise"](rng, 10))))
    assert (miss_m(found, source) < 15, found.get("actor")) == (True, None)
    assert "where `auv` is" in seajam("locate", path, *record(rng, places, friendly)).stdout


def test_leaves_out_a_deaf_hydrophone_and_takes_channels_of_one_file(locate, rng):
    places, source = ring(rng), inside(rng)
    record(rng, places, (source, SOURCES["noise"](rng, 10)))
    channels = [np.fromfile(f"h{i}.wav", "<f4", offset=44) for i in range(5)]
    write_wav("all.wav", np.stack([*channels, 0 * channels[0]], axis=1))
    found = locate(write_scenario(places), *(f"h{i}=all.wav" for i in range(6)))
    assert miss_m(found, source) < 15
    assert [each["hears"] for each in found["hydrophones"]] == 5 * [True] + [False]


LINE = np.c_[np.linspace(-900, 900, 6), np.zeros(6), np.full(6, 50)]


@pytest.mark.parametrize(
    ("layout", "kind", "cause"),
    [
        (lambda places: LINE, "noise", "layout"),
        (lambda places: LINE + [0, 1, 0] * places / 400, "pulses", "layout"),
        (lambda places: places * [0.01, 0.01, 1], "noise", "layout"),
        (lambda places: places * [0, 0, 1], "noise", "layout"),
        (lambda places: places, "nothing", "no source is heard"),
        (lambda places: places, "tone", "no source is heard"),
    ],
)
def test_gives_no_point_where_it_cannot_know(seajam, rng, layout, kind, cause):
    others = {
        "nothing": lambda rng, s: 0 * sounds.clock(s),
        "tone": lambda rng, s: sounds.tone(9e3, s),
    }
    places = layout(ring(rng))
    files = record(rng, places, ([300, 700, 40], (SOURCES | others)[kind](rng, 10)))
    done = seajam("locate", write_scenario(places), *files, "--json", status=1)
    assert (done.stdout, cause in done.stderr) == ("", True)


def test_recordings_that_did_not_begin_together_are_refused(seajam, rng):
    places = ring(rng)
    files = record(rng, places, (inside(rng), SOURCES["noise"](rng, 10)), clock_s=0.15)
    assert "began together" in seajam("locate", write_scenario(places), *files, status=1).stderr


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("h0=a.wav h1=a.wav h2=a.wav", "4 to 32 recordings"),
        ("h0=a.wav h0=a.wav", "two recordings"),
        ("a.wav", "NAME=FILE"),
        ("h0=a.wav h1=a.wav h2=a.wav x=a.wav", "no actor `x`"),
        ("h0=a.wav h1=a.wav h2=a.wav h3=absent.wav", "absent.wav: No such file"),
        ("h0=a.wav h1=a.wav h2=a.wav h3=a.wav h4=a.wav", "no channel 4"),
        ("h0=a.wav h1=a.wav h2=a.wav h3=a.wav --from 1.5", "under a second"),
        ("h0=a.wav h1=a.wav h2=a.wav h3=a.wav --band 30k:40k", "reaches 24000 Hz"),
    ],
)
def test_bad_input_is_named(seajam, rng, words, cause):
    write_wav("a.wav", rng.normal(0, 0.1, (2 * RATE, 4)))
    assert cause in seajam("locate", write_scenario(ring(rng)), *words.split(), status=2).stderr


@pytest.mark.parametrize("motion", ["waypoints=[[0, 0, 9]]", "motion=drift", "motion=survey"])
def test_a_hydrophone_that_moves_is_refused(seajam, rng, motion):
    path = write_scenario(ring(rng), sea={"current": [0.5, 0, 0]})
    assert "`h2` moves" in seajam("locate", path, f"--set=sniffers.h2.{motion}", status=2).stderr


def test_a_hydrophone_is_where_the_script_has_put_it(locate, rng):
    places, source = ring(rng), inside(rng)
    files = record(rng, places, (source, SOURCES["noise"](rng, 10)))
    script = [{"time": 0, "set": {"sniffers.h0.at": list(places[0])}}]
    path = write_scenario([places[0] + [300, 0, 0], *places[1:]], script=script)
    assert miss_m(locate(path, *files), source) < 15


@pytest.mark.browser
@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")
def test_the_map_draws(seajam, rng):
    places = ring(rng)
    files = record(rng, places, ([100, 200, 40], SOURCES["noise"](rng, 10)))
    seajam("locate", write_scenario(places), *files, "--report", "map")
    page = Path("map/report.html").resolve().as_uri()
    browser = ["chromium", "--headless", "--no-sandbox", "--user-data-dir=profile", "--dump-dom"]
    drawn = subprocess.run([*browser, page], capture_output=True, text=True, timeout=120).stdout
    assert drawn.count("<canvas") == 2
    assert ">h5</td>" in drawn
