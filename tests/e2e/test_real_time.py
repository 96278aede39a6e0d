"""Pacing by the wall clock, external actors, and the keys that match a real site."""

import csv
import signal
import subprocess
import time
from pathlib import Path

import pytest
from harness import PATIENCE_S
from rig import EXAMPLES, Rig

SITE = EXAMPLES / "measured-site.yaml"
PAIRS = """
slots: endless
deadline: 600 s
nodes:
  auv: {at: [0, 0, 50], send_to: buoy}
  buoy: {at: [300, 0, 50]}
  rov: {at: [0, 100, 50], send_to: ship, external: true}
  ship: {at: [300, 100, 50]}
"""


def test_pacing_takes_its_time_and_changes_nothing(summary):
    # Were this warm-up paced, it would outlast the test's patience.
    settings = {"slots": 30, "warmup": 20_000, "timing.slot": "4 s"}
    began = time.monotonic()
    paced = summary(SITE, settings, "--realtime=200", transport="processes")
    assert time.monotonic() - began > 30 * 4 / 200
    assert paced["realtime"]["wakeups"] > 30
    assert paced["digest"] == summary(SITE, settings)["digest"]


def test_the_emulator_says_when_it_cannot_keep_up():
    with Rig(SITE, {"slots": "endless"}, "--realtime=1000000") as rig:
        rig.await_message("cannot keep up")
        pace = rig.interrupt()["realtime"]
    assert not pace["kept_up"] and pace["late_wakeups"] > 0


def test_live_prints_each_frame_and_its_fate(seajam):
    done = seajam("run", "reference", "--inline", "--live", "--set=slots=200", "--out", "out")
    frames = list(csv.DictReader(Path("out/trace.csv").read_text().splitlines()))
    lines = [line for line in done.stderr.splitlines() if " -> " in line]
    assert len(lines) == len(frames) and "lost to jammer intruder" in done.stderr
    assert all(frame["fate"] in line for frame, line in zip(frames, lines, strict=True))


@pytest.mark.parametrize("actor", ["nodes.auv", "jammers.intruder", "sniffers.watch"])
def test_the_printed_command_joins_as_an_external_actor(summary, actor):
    short = {"slots": 20, "warmup": 40}
    with Rig("demo", short | {f"{actor}.external": True}) as rig:
        rig.await_message(f"Waiting for {actor.split('.')[1]}")
        subprocess.run(rig.invitation(), check=True, timeout=PATIENCE_S)
        assert rig.summary()["digest"] == summary("demo", short)["digest"]


def test_a_stalled_node_stalls_nobody_and_is_counted_as_late():
    Path("pairs.yaml").write_text(PAIRS)
    with Rig("pairs.yaml", {}, "--realtime=20") as rig, subprocess.Popen(rig.invitation()) as rov:
        try:
            rig.await_message("rov -> ship")
            rov.send_signal(signal.SIGSTOP)
            rig.skip_messages()
            for _ in range(10):
                rig.await_message("auv -> buoy")
            rov.send_signal(signal.SIGCONT)
            for _ in range(5):
                rig.await_message("rov -> ship")
            nodes = rig.interrupt()["nodes"]
            assert rov.wait(PATIENCE_S) == 0
        finally:
            rov.kill()
    assert nodes["rov"]["late"] > 0 and nodes["auv"]["late"] == 0


def test_links_replace_the_models_loss_and_delay(seajam, summary):
    seajam("test", SITE, "--inline")
    assert summary(SITE, {"links": "[]"})["nodes"]["auv"]["jam_probability"] > 0.05

    def first_exchange(loss_db):
        link = f"--set=links=[{{between: [quay, auv], loss: {loss_db}, delay: 320 ms}}]"
        settings = [link, "--set=jammers.dredger.strategy=none", "--set=slots=20"]
        seajam("run", SITE, "--inline", *settings, "--out", loss_db)
        return list(csv.DictReader(Path(f"{loss_db}/trace.csv").read_text().splitlines()))[:2]

    (frame, ack), (fainter, _) = first_exchange(55), first_exchange(65)
    assert float(frame["duration_s"]) == 8 * (64 + 29) / 500
    gap_s = float(ack["start_s"]) - float(frame["start_s"]) - float(frame["duration_s"])
    assert gap_s == pytest.approx(0.32 + 0.02)
    assert float(frame["snr_db"]) - float(fainter["snr_db"]) == pytest.approx(10, abs=0.011)


def test_bpsk_outlasts_a_tone_that_qpsk_does_not(summary):
    # A tone 1.5 dB under the signal can flip a QPSK component, which has half of the power.
    links = "[{between: [auv, quay], loss: 50}, {between: [dredger, quay], loss: 51.5}]"
    settings = {"band.channels": 1, "jammers.dredger.waveform": "tone", "links": links, "slots": 50}
    jammed = {
        name: summary(SITE, settings | {"nodes.auv.modulation": name})["nodes"]["auv"]
        for name in ("bpsk", "qpsk")
    }
    assert (
        jammed["bpsk"]["lost"]["jammer"]
        == jammed["qpsk"]["delivered"]
        == 0
        < jammed["qpsk"]["sent"]
    )
