"""The mixer, through `seajam replay`, against theory and against `seajam link`."""

import json
import math
import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from sea import loss_db
from waves import (
    FULL_SCALE_DB,
    LEVEL_DB,
    RATE,
    analytic,
    band_db,
    db,
    density,
    level_db,
    modems,
    ping,
    read_wav,
    save,
    tone,
    wenz,
    write_wav,
)

pytest_plugins = ["waves"]

CALM_OCEAN = {"depth": 100, "wind": 0, "fading": False}
GAIN_DB = LEVEL_DB - FULL_SCALE_DB
JAMMER = {"at": [500, 500, 50], "level": 170, "strategy": "static", "continuous": True}
ONE_CHANNEL = {"from": 9000, "to": 11000, "channels": 1}


def silence(seconds):
    return np.zeros(round(seconds * RATE))


def frequency_hz(samples):
    """At each sample, from the phase."""
    return np.diff(np.unwrap(np.angle(analytic(samples)))) * RATE / (2 * np.pi)


# ---- One path ----


@pytest.mark.parametrize("seed", range(8))
def test_a_pulse_has_its_paths_delay_and_loss(replay, seed):
    rng = np.random.default_rng(seed)
    rate = [4000, 8000, 11025, 44100, 48000, 48000, 96000, 384000][seed]
    hz, there = (
        rate * rng.uniform(0.15, 0.4),
        [10 ** rng.uniform(0.8, 3.5) * 8000 / max(rate, 8000) + 5, 3, 40],
    )
    sent = 0.5 * ping(hz, 40 / rate, rate=rate)
    heard = replay({"modems": modems(b=there)}, sent, rate=rate)
    delay_s = math.dist([0, 0, 50], there) / 1500
    energy = np.abs(analytic(heard)) ** 2
    arrival = np.sum(energy * np.arange(len(heard))) / np.sum(energy)
    assert arrival == pytest.approx(
        round(0.1 * rate) / 2 + delay_s * rate, abs=0.6 if rate == 11025 else 0.05
    )
    loss = GAIN_DB - db(np.sum(heard**2) / np.sum(sent**2))
    assert loss == pytest.approx(loss_db([0, 0, 50], there, hz / 1000), abs=0.05)
    assert len(heard) == pytest.approx(len(sent) + (delay_s + 0.001) * rate, abs=1)


def test_each_frequency_has_its_own_absorption(replay):
    frequencies = [1000, 6000, 14000, 22000]
    sent = sum(tone(hz, 1) for hz in frequencies) / 4
    heard = replay({"modems": modems(b=[6000, 0, 50])}, sent)[round(4.1 * RATE) : round(4.9 * RATE)]
    for hz in frequencies:
        expected = LEVEL_DB + db(1 / 16) - loss_db([0, 0, 0], [6000, 0, 0], hz / 1000)
        assert band_db(heard, hz - 100, hz + 100) == pytest.approx(expected, abs=0.1)


def test_a_measured_link_is_a_plain_delay_and_gain(replay):
    sent = np.random.default_rng(1).uniform(-1, 1, RATE)
    links = [{"between": ["a", "b"], "loss": 28, "delay": "250 ms"}]
    heard = replay({"links": links, "sea": {"depth": 100}}, sent)
    assert heard[RATE // 4 :][:RATE] == pytest.approx(sent / 10, abs=1e-5)


# ---- Echoes and fading ----


@pytest.mark.parametrize(
    "sea",
    [CALM_OCEAN, CALM_OCEAN | {"profile": [[0, 1525], [20, 1515], [100, 1489]], "wind": 12}],
    ids=["even", "summer"],
)
def test_the_response_in_an_ocean_is_that_of_link(replay, seajam, sea):
    sent = ping(12000, 0.0003)
    heard = replay({"sea": sea, "modems": modems([0, 0, 23], [700, 0, 61])}, sent)
    link = json.loads(seajam("link", "s.yaml", "a", "b", "--json", "-f", "12000").stdout)
    delays = np.array([path["delay_s"] for path in link["paths"]])
    envelope = np.abs(analytic(heard))
    lone = [
        path
        for path in link["paths"]
        if np.sum(np.abs(delays - path["delay_s"]) < 0.001) == 1
        and path["loss_db"] < link["loss_db"] + 30
    ]
    assert len(lone) >= 4
    for path in lone:
        place = (0.05 + path["delay_s"]) * RATE
        first = round(place) - 20
        assert first + np.argmax(envelope[first : first + 41]) == pytest.approx(place, abs=1)
        assert GAIN_DB - 2 * db(envelope[round(place)]) == pytest.approx(path["loss_db"], abs=0.2)
    energy_db = db(np.sum(heard**2) / np.sum(sent**2))
    assert GAIN_DB - energy_db == pytest.approx(link["loss_db"], abs=0.5)
    assert len(heard) >= len(sent) + delays.max() * RATE


def test_thousands_of_rays_keep_their_energy(replay, seajam):
    rock = {"speed": 5000, "density": 2.7, "attenuation": 0.05}
    sent = ping(2000, 0.0003, rate=8000)
    scenario = {"sea": CALM_OCEAN | {"depth": 20, "bottom": rock}}
    heard = replay(scenario | {"modems": modems([0, 0, 5], [3000, 0, 7])}, sent, rate=8000)
    link = json.loads(seajam("link", "s.yaml", "a", "b", "--json", "-f", "2000").stdout)
    assert len(link["paths"]) > 2000
    late = sum(10 ** (-path["loss_db"] / 10) for path in link["paths"] if path["delay_s"] > 3)
    energy_db = db(np.sum(heard[round(3.05 * 8000) :] ** 2) / np.sum(sent**2))
    assert energy_db - GAIN_DB == pytest.approx(db(late), abs=0.7)


def test_the_surface_turns_a_pulse_over(replay):
    heard = replay(
        {"sea": CALM_OCEAN | {"depth": 5000}, "modems": modems([0, 0, 30], [0, 0, 90])},
        ping(3000, 0.0005),
    )
    assert heard[round((0.05 + 60 / 1500) * RATE)] == pytest.approx(10 ** (GAIN_DB / 20) / 60, 0.01)
    assert heard[round((0.05 + 120 / 1500) * RATE)] == pytest.approx(
        -(10 ** (GAIN_DB / 20)) / 120, 0.01
    )


def test_rayleigh_fading_has_its_law_and_no_steps(replay):
    fading = {"slow": 0, "rice": 0, "fast_time": "0.25 s"}
    heard = replay({"sea": {"fading": fading}}, tone(1000, 200, 4000), rate=4000)[4000:-4000]
    envelope = analytic(heard)[400:-400]
    gain = np.abs(envelope) ** 2 / 10 ** ((GAIN_DB - loss_db([0] * 3, [500, 0, 0], 1)) / 10)
    assert db(gain.mean()) == pytest.approx(0, abs=0.5)
    assert np.mean(gain < 0.1) == pytest.approx(1 - math.exp(-0.1), abs=0.025)
    assert band_db(heard, 1200, 2000, 4000) < band_db(heard, 900, 1100, 4000) - 60


# ---- Motion ----


@pytest.mark.parametrize("mover, speed", [("a", 1.5), ("a", -20), ("b", 20), ("a", 100)])
def test_a_moving_end_shifts_a_tone_as_theory_says(replay, mover, speed):
    ends = modems(b=[1000, 0, 50])
    towards = 1 if mover == "a" else -1
    ends[mover] |= {
        "waypoints": [[math.copysign(9000, speed * towards), 0, 50]],
        "speed": abs(speed),
    }
    heard = replay({"modems": ends}, tone(10000, 4))
    ratio = 1500 / (1500 - speed) if mover == "a" else 1 + speed / 1500
    steady = heard[RATE : 3 * RATE]
    assert frequency_hz(steady * np.hanning(len(steady)))[RATE // 4 : -RATE // 4] == pytest.approx(
        10000 * ratio, abs=0.2
    )
    sounding = np.flatnonzero(np.abs(heard) > np.abs(steady).max() / 4)
    assert (sounding[-1] - sounding[0]) / RATE == pytest.approx(4 / ratio, abs=0.003)


def test_a_source_that_passes_by_keeps_its_phase(replay):
    ends = modems([-20, 0, 50], [0, 40, 50], waypoints=[[500, 0, 50]], speed=5)
    heard = replay({"modems": ends}, tone(8000, 8))
    sent_s = np.arange(0.5, 7.5, 0.001)
    heard_s = sent_s + np.hypot(5 * sent_s - 20, 40) / 1500
    phase = np.unwrap(np.angle(1j * analytic(heard)))
    slip = np.interp(heard_s * RATE, np.arange(len(heard)), phase) - 2 * np.pi * 8000 * sent_s
    assert np.abs(np.angle(np.exp(1j * slip))).max() < 0.06


def test_each_ray_has_a_doppler_of_its_own(replay):
    """Diving, the source nears the listener and leaves its mirror image in the surface."""
    ends = modems([0, 0, 100], [0, 0, 400], waypoints=[[0, 0, 300]], speed=6)
    heard = replay({"modems": ends, "sea": CALM_OCEAN | {"depth": 9000}}, tone(10000, 3))
    steady = heard[RATE : 3 * RATE]
    direct, mirrored = 10000 * 1500 / (1500 - 6), 10000 * 1500 / (1500 + 6)
    hz, values = density(steady, RATE)
    lines = [np.sum(values[np.abs(hz - line) < 4]) for line in (direct, mirrored)]
    assert db(lines[0] / lines[1]) == pytest.approx(2 * db(510 / 289) + 0.26, abs=0.3)
    assert sum(lines) > 0.9999 * np.sum(values)


def test_a_route_through_an_ocean_leaves_no_seams(replay):
    sea = {"profile": [[0, 1525], [20, 1515], [100, 1489]], "fading": False}
    ends = modems([0, 0, 30], [800, 0, 45], waypoints=[[300, 200, 90]], speed=2)
    heard = replay({"sea": sea, "modems": ends}, tone(10000, 60))[RATE : 60 * RATE]
    beside = max(band_db(heard, 100, 9900), band_db(heard, 10100, 24000))
    assert beside < band_db(heard, 9900, 10100) - 45


# ---- Noise ----


@pytest.mark.parametrize("rate, wind, shipping", [(48000, 5, 0.5), (8000, 0, 1), (192000, 15, 0)])
def test_the_noise_has_the_models_spectrum(replay, rate, wind, shipping):
    scenario = {"sea": {"wind": wind, "shipping": shipping}}
    heard = replay(scenario, np.zeros(20 * rate), rate=rate, noisy=True)
    hz, values = density(heard, rate // 2, rate)
    edges = np.geomspace(30, rate / 2, 14)
    for low, high in zip(edges, edges[1:], strict=False):
        band = (low <= hz) & (hz < high)
        assert db(values[band].sum() / wenz(hz[band], wind, shipping).sum()) == pytest.approx(
            0, abs=0.7
        )


def test_the_noise_follows_a_script_and_is_the_seeds(replay):
    scenario = {"timing": {"slot": "2 s"}, "script": [{"slot": 1, "set": {"sea.wind": 20}}]}
    heard, again, other = (
        replay(scenario, silence(4), f"--seed={seed}", noisy=True) for seed in (1, 1, 2)
    )
    rise = band_db(heard[-RATE:], 5000, 15000) - band_db(heard[:RATE], 5000, 15000)
    assert rise == pytest.approx(7.5 * (math.sqrt(20) - math.sqrt(5)), abs=0.3)
    assert np.array_equal(heard, again)
    assert abs(np.corrcoef(np.diff(heard), np.diff(other))[0, 1]) < 0.03


def test_a_recording_stands_in_for_the_noise_as_far_as_it_reaches(replay):
    hum = tone(700, 1.2345, 16000) / 4 + np.random.default_rng(1).normal(0, 0.002, 19752) + 0.3
    sea = {"noise": {"file": write_wav("hum.wav", hum, 16000), "level": 110}}
    heard = replay({"sea": sea}, silence(5), noisy=True)
    assert band_db(heard, 600, 800) == pytest.approx(110, abs=0.3)
    hiss_db = 110 + db(0.002**2 / (1 / 32) * 5000 / 8000)
    assert band_db(heard, 2000, 7000) == pytest.approx(hiss_db, abs=0.3)  # and no click as it loops
    assert band_db(heard, 9000, 20000) == pytest.approx(
        db(wenz(np.arange(9000, 20000)).sum()), abs=0.3
    )


# ---- The other actors ----


@pytest.mark.parametrize("waveform", ["tone", "noise", "chirp"])
def test_a_jammer_has_its_level_and_band_and_no_seams(replay, waveform):
    scenario = {
        "band": ONE_CHANNEL,
        "jammers": {"j": JAMMER | {"waveform": waveform, "level": 190}},
    }
    heard = replay(scenario, silence(6), noisy=True)[RATE:]
    expected = 190 - loss_db([0] * 3, [500, 0, 0], 10)
    assert level_db(heard) == pytest.approx(expected, abs=0.15)
    low, high = (9950, 10050) if waveform == "tone" else (8800, 11200)
    assert band_db(heard, low, high) == pytest.approx(expected, abs=0.15)
    if waveform != "chirp":  # whose sweeps end in a leap
        for hz in (np.arange(5000, 8600), np.arange(11400, 20000)):
            assert band_db(heard, hz[0], hz[-1]) == pytest.approx(db(wenz(hz).sum()), abs=1)
    if waveform == "tone":
        envelope = np.abs(analytic(heard))[RATE // 10 : -RATE // 10]
        assert np.ptp(envelope) < 0.05 * envelope.mean()


def test_sound_above_the_listeners_band_does_not_fold_into_it(replay):
    band = {"from": 3000, "to": 9000, "channels": 1}
    jammers = {"j": JAMMER | {"waveform": "noise", "level": 190}}
    heard = replay({"band": band, "jammers": jammers}, np.zeros(32000), rate=8000, noisy=True)[
        8000:
    ]
    assert band_db(heard, 3100, 3700, 8000) == pytest.approx(190 - 40.6 - 10, abs=0.5)
    assert band_db(heard, 500, 2500, 8000) == pytest.approx(
        db(wenz(np.arange(500, 2500)).sum()), abs=1
    )


def test_nodes_and_primaries_are_heard_at_their_levels(replay):
    scenario = {
        "band": {"from": 8000, "to": 12000, "channels": 2},
        "primaries": {
            "p": {"at": [500, 300, 50], "channel": 0, "busy_to_idle": 0, "idle_to_busy": 1}
        },
        "nodes": {
            "n": {
                "at": [500, -200, 50],
                "send_to": "all",
                "policy": "aloha",
                "channel": 1,
                "load": 1,
            }
        },
    }
    heard = replay(scenario, silence(4), noisy=True)[RATE:]
    assert band_db(heard, 8000, 10000) == pytest.approx(
        170 - loss_db([0] * 3, [300, 0, 0], 9), abs=0.3
    )
    levels = [band_db(part, 10000, 12000) for part in heard[: 3 * RATE].reshape(-1, RATE // 8)]
    assert max(levels) == pytest.approx(170 - loss_db([0] * 3, [200, 0, 0], 11), abs=0.7)


@pytest.mark.parametrize("hz, is_sensed", [(9200, True), (11500, False)])
def test_a_node_senses_the_sound_only_in_the_band_that_it_fills(replay, hz, is_sensed):
    node = {"at": [20, 0, 50], "send_to": "all", "policy": "random"}
    scenario = {"band": ONE_CHANNEL, "sensing": {"model": "perfect"}, "nodes": {"n": node}}
    heard = replay(scenario, tone(hz, 4) / 100, noisy=True)[RATE : 4 * RATE]
    assert (band_db(heard, 9600, 10400) < 90) == is_sensed


def test_a_jammer_plays_its_recording_on_its_own_frequencies_in_a_loop(replay):
    clip = np.concatenate([tone(1000, 0.3, 22050), tone(3000, 0.4, 22050)]) / 10
    jammer = JAMMER | {"recording": write_wav("ship.wav", clip, 22050)}
    heard = replay({"jammers": {"j": jammer}}, silence(6), noisy=True)
    start = np.flatnonzero(np.abs(heard) > 0.015)[0]
    for loop in range(6):
        for hz, from_s in ((1000, 0.05), (3000, 0.4)):
            part = heard[start + round((0.7 * loop + from_s) * RATE) :][: RATE // 5]
            expected = 170 - loss_db([0] * 3, [500, 0, 0], hz / 1000)
            assert band_db(part, hz - 100, hz + 100) == pytest.approx(expected, abs=0.1)


@pytest.mark.parametrize(
    ("link", "hz"),
    [
        ({"modems": {"a": {"at": [0, 0, 50]}, "b": {"at": [500, 0, 50]}}}, 28000),
        ({"nodes": {"a": {"at": [0, 0, 50], "send_to": "b"}, "b": {"at": [500, 0, 50]}}}, 9000),
    ],
)
def test_check_counts_only_the_part_of_a_recording_that_meets_the_link(seajam, link, hz):
    def check(*tones_hz):
        clip = sum(tone(each, 1, 96000) for each in tones_hz) / 4
        jammer = JAMMER | {"recording": write_wav("ship.wav", clip, 96000)}
        ends = {
            role: {name: end | {"level": 170} for name, end in ends.items()}
            for role, ends in link.items()
        }
        return seajam("check", save({"modems": {}, **ends, "jammers": {"j": jammer}})).stdout

    # It is as loud as the sender and as far from the receiver, and half of it is out of the band.
    margin = re.search(r"jammer j is (\S+) dB over the \w+ at b", check(hz, 2000))
    assert float(margin[1]) == pytest.approx(db(0.5), abs=0.15)
    assert "misses their band: its `recording` lies from" in check(2000)


def test_a_reactive_jammer_answers_on_the_channel_that_the_sound_fills(replay):
    jammer = {"at": [250, 100, 50], "strategy": "reactive", "waveform": "noise"}
    sent = np.concatenate([silence(1), ping(13000, 0.1, 0.3), silence(1.5)])
    heard = replay({"jammers": {"j": jammer}}, sent, noisy=True)
    during, before, after = (heard[round(at * RATE) :][: RATE // 5] for at in (1.55, 0.9, 2.3))
    expected = 170 - loss_db([0] * 3, [250, 100, 0], 13) + db(800 / 2000)
    assert band_db(during, 12100, 12900) == pytest.approx(expected, abs=1)
    assert band_db(during, 6000, 11500) < 90
    assert max(band_db(part, 6000, 22000) for part in (before, after)) < 90


@pytest.mark.parametrize("waveform", ["tone", "noise"])
def test_detect_finds_the_jammer_at_the_right_times(replay, seajam, waveform):
    scenario = {
        "timing": {"slot": "1 s"},
        "band": {"from": 9600, "to": 14400, "channels": 1},
        "jammers": {"j": JAMMER | {"waveform": waveform, "level": 150, "active": False}},
        "script": [
            {"slot": 6, "set": {"jammers.j.active": True}},
            {"slot": 12, "set": {"jammers.j.active": False}},
        ],
    }
    replay(scenario, silence(18), noisy=True)
    events = json.loads(seajam("detect", "out.wav", "--json").stdout)["recordings"][0]["events"]
    (event,) = [event for event in events if "jammer" in event["class"]]
    assert (event["low_hz"], event["high_hz"]) == (9600, 14400)
    assert event["start_s"] == pytest.approx(6 + 500 / 1500, abs=0.15)
    assert event["end_s"] == pytest.approx(12 + 500 / 1500, abs=0.15)


# ---- The command ----


def test_it_clips_at_full_scale_and_says_so(seajam):
    save({"modems": modems(b=[10, 0, 50])})
    write_wav("in.wav", tone(1000, 1), bits=16)
    done = seajam("replay", "s.yaml", "a", "b", "in.wav", "out.wav", "--full-scale=147 dB")
    assert "clipped" in done.stderr and "147 dB" in done.stdout
    heard = read_wav("out.wav")[2400:45600]
    assert np.mean(np.abs(heard) > 0.9999) == pytest.approx(2 / 3, abs=0.05)
    assert np.corrcoef(heard, tone(1000, 1)[2400 - 320 : 45600 - 320])[0, 1] > 0.95


def test_any_two_actors_will_do_and_it_outlasts_the_slots(seajam):
    write_wav("in.wav", tone(3000, 5) / 2, bits=16)
    seajam(
        "replay", "demo", "auv", "buoy", "in.wav", "out.wav", "--set=slots=2", "--set=script=null"
    )
    heard = read_wav("out.wav")
    assert len(heard) > 5 * RATE
    assert band_db(heard[4 * RATE : 5 * RATE], 2900, 3100) > 110


def test_pipes_give_what_files_do(seajam):
    command = ["seajam", "replay", "audio-bench", "auv", "buoy"]
    content = Path(write_wav("in.wav", tone(1000, 0.5), bits=16)).read_bytes()
    piped = subprocess.run([*command, "-", "-"], input=content, capture_output=True, check=True)
    seajam(*command[1:], "in.wav", "out.wav")
    assert np.array_equal(np.frombuffer(piped.stdout[24:], ">i2") / 32768, read_wav("out.wav"))


def test_its_memory_does_not_grow_with_the_recording():
    def peak_kib(seconds):
        write_wav("in.wav", tone(1000, seconds, 8000), 8000, bits=16)
        words = ["replay", "audio-bench", "auv", "buoy", "in.wav", "-"]
        words += [
            f"--set=jammers.intruder.{key}" for key in ("strategy=reactive", "continuous=false")
        ]
        # Sanitizers keep what is freed.
        env = os.environ | {"ASAN_OPTIONS": "quarantine_size_mb=0"}
        with subprocess.Popen(["seajam", *words], stdout=subprocess.PIPE, env=env) as process:
            process.stdout.read((seconds - 8) * 16000)
            status = Path(f"/proc/{process.pid}/status").read_text()
            process.stdout.read()
        return int(status.partition("VmHWM:")[2].split()[0])

    assert peak_kib(200) < peak_kib(20) + 1500  # the samples alone would take 5,600 more


@pytest.mark.parametrize(
    "words, cause",
    [
        ("a a in.wav new.wav", "two different actors"),
        ("a c in.wav new.wav", "unknown actor `c`"),
        ("watch b in.wav new.wav", "no `level`"),
        ("a b none.wav new.wav", "none.wav"),
        ("a b s.yaml new.wav", "not audio"),
        ("a b slow.wav new.wav", "sample rate of 100 Hz"),
        ("a b nan.wav new.wav", "NaN"),
        ("a b in.wav new.mp3", "must end in"),
        ("a b in.wav in.wav", "exists"),
        ("a b in.wav new.wav --channel=1", "no channel 1"),
        ("a b in.wav new.wav --set=jammers.j={at:[0,0,1],recording:still.wav}", "holds no sound"),
        ("a b in.wav new.wav --set=sea.noise.file=in.wav", "level"),
    ],
)
def test_bad_input_is_refused_and_leaves_no_file(seajam, words, cause):
    save({"sniffers": {"watch": {"at": [0, 9, 9]}}})
    content = Path(write_wav("in.wav", tone(1000, 0.1))).read_bytes()
    write_wav("slow.wav", tone(10, 1, 100), 100)
    write_wav("nan.wav", np.append(silence(0.5), np.nan))
    write_wav("still.wav", silence(0.1) + 0.25)
    words = [word.replace(":", ": ") for word in words.split()]
    assert cause in seajam("replay", "s.yaml", *words, status=2).stderr
    assert not list(Path().glob("new.*")) and Path("in.wav").read_bytes() == content


def test_a_janus_packet_is_heard_as_its_chips(seajam):
    talker = {"at": [500, 100, 50], "modem": "janus", "send_to": "all", "payload": 8}
    save({"nodes": {"talker": talker}, "network": {"mac": "pure-aloha"}, "duration": 60})
    seajam("replay", "s.yaml", "a", "b", write_wav("in.wav", silence(6), RATE), "out.wav")
    heard = read_wav("out.wav")
    envelope = np.abs(analytic(heard))
    start, chip = np.argmax(envelope > envelope.max() / 2), RATE // 160
    spectra = np.abs(np.fft.rfft(heard[start:][: 32 * chip].reshape(32, chip)))
    tones_hz = 160 * np.argmax(spectra, axis=1)
    # The reference transmitter's first tones. Each pair of tones stands for a 0 and a 1.
    assert list(tones_hz[:4]) == [10240, 10720, 12160, 10400]
    assert "".join(str((hz - 9440) // 160 % 2) for hz in tones_hz) == f"{0xAEC7CD20:b}"
