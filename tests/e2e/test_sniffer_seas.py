"""A sniffer among echoes, and among modems' packets."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
import seajam as client
from sea import link, noise_db, rows

pytest_plugins = ["sea"]

SHALLOW = {"sea.depth": 100}
SEAS = {
    "shallow": SHALLOW,
    "very shallow": {"sea.depth": 60, "sniffers.watch.at": "[150, 400, 20]"},
    "deep": {"sea.depth": 400, "sniffers.watch.at": "[150, -300, 200]"},
    "moving": SHALLOW | {"sniffers.watch.waypoints": "[[200, 600, 30]]", "sniffers.watch.speed": 2},
    "noise": SHALLOW | {"jammers.intruder.waveform": "noise"},
}


@pytest.mark.parametrize("sea", SEAS)
def test_a_sniffer_sees_through_echoes(summary, sea):
    watch = summary("closed-loop", SEAS[sea] | {"slots": 120, "expect": "[]"})["sniffers"]["watch"]
    print(f"\n{sea}: {watch}")
    assert watch["bursts_caught"] >= 0.95 * watch["bursts"] > 60
    assert watch["detection_rate"] >= 0.85
    assert watch["false_alarm_rate"] <= 0.012


def saved_windows():
    """The samples of each slot's first window."""
    captures = json.loads(Path("out/watch.sigmf-meta").read_text())["captures"]
    return np.fromfile("out/watch.sigmf-data", "<f4").reshape(len(captures), -1)


def test_the_truth_follows_a_tone_as_its_rays_cancel(play):
    """On average it is as loud as the noise. NumPy measures it in the saved samples."""
    jammer = {"at": [0, 0, 50], "strategy": "static", "channel": 3, "continuous": True}
    play(
        {
            "slots": 150,
            "sea": {"depth": 100},
            "jammers": {"j": jammer | {"level": noise_db(13, 2000) + 46}},
            "sniffers": {"watch": {"at": [300, 0, 50], "save": True}},
        },
        out="out",
    )
    windows = saved_windows()
    powers = 2 * abs(np.fft.rfft(windows) / windows.shape[1]) ** 2
    near = abs(np.fft.rfftfreq(windows.shape[1], 1 / 32000) - 7000) < 30
    over_db = 10 * np.log10(powers[:, near].sum(axis=1)) - noise_db(13, 2000)
    jammed = np.array(
        [row["truth"] == "jammer" for row in rows("verdicts") if row["channel"] == "3"]
    )
    assert min((over_db > 1.5).sum(), (over_db < -1.5).sum()) > 20
    assert jammed[over_db > 1.5].all()
    assert not jammed[over_db < -1.5].any()


def test_a_loud_frame_does_not_ring_on(play):
    """The first window of a slot follows close on a frame that is 80 dB over the sea."""
    jammer = {"at": [300, -400, 50], "level": 128, "strategy": "static", "channel": 3}
    scenario = {"slots": 10, "nodes": link(policy="aloha", load=1, channel=3)}
    scenario |= {"jammers": {"j": jammer}, "sniffers": {"watch": {"at": [0, 0, 50], "save": True}}}
    play(scenario, out="out")
    powers = saved_windows() ** 2
    assert powers[:, 64:640].mean() < 1.3 * powers[:, 640:].mean()


# ---- Modems' packets ----

PACKETS = {
    "nm3": (client.wire.SPREAD, (24e3, 32e3)),
    "micromodem psk": (client.wire.CODED_PSK, (22.5e3, 27.5e3)),
    "micromodem fsk": (client.wire.HOPPED_FSK, (23e3, 27e3)),
    "evologics": (client.wire.SWEEP_SPREAD, (18e3, 34e3)),
}


def sniff(sounds, channels=12, sea=None, lengths_s=(0.105, 1), **sniffer):
    """Plays each sound once in every two slots, and gives the verdicts where there was any.

    Only a jammer may send what it likes, so the truth cannot tell packets from jamming here.
    """

    class Player(client.Actor):
        role = client.wire.JAMMER

        def __init__(self, waveform, span):
            super().__init__()
            self.sound = span, waveform

        def wake(self, wake):
            # Each player keeps to the same times.
            times = np.random.default_rng(wake.now_ns)
            start_ns = wake.now_ns + int(1e9 * times.uniform())
            self.transmit(*self.sound, start_ns, int(1e9 * times.uniform(*lengths_s)))
            self.plan.wake_ns = wake.now_ns + 2 * 10**9

    scenario = {
        "slots": 24,
        "timing": {"slot": "1 s"},
        "sea": sea or {},
        "band": {"from": "14 kHz", "to": "38 kHz", "channels": channels},
        "jammers": {
            f"j{i}": {"at": [0, 0, 50], "strategy": "static", "level": 170 + 6 * i}
            for i in range(len(sounds))
        },
        "sniffers": {"watch": {"at": [400, 100, 30]} | sniffer},
    }
    Path("s.yaml").write_text(json.dumps(scenario))
    client.run("s.yaml", {f"j{i}": Player(*sound) for i, sound in enumerate(sounds)}, out="out")
    return [row for row in rows("verdicts") if row["truth"] != "empty"]


def share_jammed(verdicts):
    assert len(verdicts) >= 10
    return sum("jammer" in row["verdict"] for row in verdicts) / len(verdicts)


@pytest.mark.parametrize("sea", [{}, {"depth": 100}], ids=["straight", "ocean"])
@pytest.mark.parametrize(("channels", "keep"), [(5, 1), (12, 1), (12, 0.7), (32, 1)])
@pytest.mark.parametrize("packet", PACKETS)
def test_a_modems_packets_are_licit(packet, channels, keep, sea):
    # A window of 85 ms is too short for the echoes of its own start.
    most = 0.2 if sea and channels == 5 else 0.1 if sea else 0.05
    assert share_jammed(sniff([PACKETS[packet]], channels, sea, keep=keep)) <= most


@pytest.mark.parametrize("waveform", [client.wire.NOISE, client.wire.TONE])
@pytest.mark.parametrize("packets", [[], [PACKETS["nm3"]]], ids=["alone", "on a packet"])
def test_jamming_in_a_modems_band_is_not(packets, waveform):
    verdicts = sniff([*packets, (waveform, (24e3, 31e3))])
    assert share_jammed([row for row in verdicts if row["channel"] == "6"]) >= 0.9


def test_hopped_fsk_is_one_of_25_tones_at_a_time():
    sniff([PACKETS["micromodem fsk"]], lengths_s=(0.99, 1), save=True)
    windows = max(saved_windows(), key=lambda window: np.sum(window**2))
    spectrum = np.fft.fft(windows * np.hanning(len(windows)))
    spectrum[len(spectrum) // 2 :] = 0
    analytic = np.fft.ifft(spectrum)[1000:-1000]
    turns = np.unwrap(np.angle(analytic)) / (2 * math.pi)
    hz = 14000 + (turns[24:] - turns[:-24]) * 48000 / 24
    tones = (hz - 25000) / 160
    assert np.mean(abs(tones - np.round(tones)) < 0.1) > 0.85
    assert abs(np.round(tones)).max() <= 12
    assert len(np.unique(np.round(tones[::600]))) >= 6
