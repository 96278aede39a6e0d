"""Whole runs against theory, and against an independent slot-level simulation."""

import csv
import json
import math
from pathlib import Path
from statistics import mean

import pytest
import yaml
from sea import LINK

pytest_plugins = ["sea"]


def trace_of(seajam, *args):
    seajam("run", *args, "--inline", "--out=out")
    with open("out/trace.csv") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    ("policy", "strategy", "throughput", "jam_probability", "collision_rate"),
    [
        ("random", "static", 0.358, 0.201, 0.069),
        ("myopic", "none", 0.763, 0, 0.024),
        ("myopic", "myopic", 0.262, 0.657, 0.024),
        ("myopic", "adaptive", 0.334, 0.563, 0.024),
        ("myopic", "follower", 0.093, 0.878, 0.024),
        ("myopic", "predictor", 0.060, 0.921, 0.024),
        ("mab-aca", "static", 0.540, 0.018, 0.070),
        ("mab-aca", "adaptive", 0.422, 0.256, 0.056),
    ],
)
def test_reference_gives_the_independent_figures(
    summary, policy, strategy, throughput, jam_probability, collision_rate
):
    settings = {"nodes.auv.policy": policy, "jammers.intruder.strategy": strategy}
    runs = [summary("reference", settings | {"seed": s})["nodes"]["auv"] for s in range(1, 5)]
    assert mean(r["throughput"] for r in runs) == pytest.approx(throughput, abs=0.025)
    assert mean(r["jam_probability"] for r in runs) == pytest.approx(jam_probability, abs=0.03)
    assert mean(r["collision_rate"] for r in runs) == pytest.approx(collision_rate, abs=0.01)


@pytest.mark.parametrize(("senders", "load"), [(2, 0.5), (5, 0.2), (10, 0.3)])
def test_slotted_aloha_follows_theory(play, senders, load):
    nodes = {"sink": {"at": [0, 0, 50]}}
    for i in range(senders):
        angle = 2 * math.pi * i / senders
        at = [500 * math.cos(angle), 500 * math.sin(angle), 50]
        nodes[f"n{i}"] = {"at": at, "send_to": "sink", "policy": "aloha", "load": load}
    result = play({"slots": 10000, "nodes": nodes})
    expected = senders * load * (1 - load) ** (senders - 1)
    assert result["receptions"] / 10000 == pytest.approx(expected, abs=0.015)
    assert result["transmissions"] / 10000 == pytest.approx(senders * load, rel=0.02)


def test_a_clean_link_has_the_metrics_of_arithmetic(play):
    result = play({"slots": 100, "sensing": {"model": "perfect"}, "nodes": LINK})
    auv = result["nodes"]["auv"]
    assert result["setting"]["slot_s"] == 1.159
    assert (auv["throughput"], auv["message_slots"], auv["regret"]) == (1, 10, 0)
    assert auv["latency_s"] == pytest.approx(0.372 + 0.2)
    assert auv["goodput_bps"] == pytest.approx(512 / 1.159)
    assert set(auv["lost"].values()) == {0}
    # It is still training, on channel 0, whose capacity is 33.69 of the best one's 38.85 kbit/s.
    assert auv["capacity_share"] == pytest.approx(33.69 / 38.85, abs=1e-3)


def test_a_retry_counts_in_latency_and_regret(play):
    jammers = {"j": {"at": [300, 100, 50], "strategy": "pattern", "channels": [0, 1]}}
    settings = {"nodes.auv.policy": "aloha", "nodes.auv.load": 1, "sensing.model": "perfect"}
    result = play({"slots": 100, "nodes": LINK, "jammers": jammers}, settings)
    auv, slot_s = result["nodes"]["auv"], result["setting"]["slot_s"]
    assert (auv["throughput"], auv["message_slots"], auv["regret"]) == (0.5, 20, 50)
    assert auv["latency_s"] == pytest.approx(slot_s + 0.572)
    # 170 dB is 0.8318 W, for the 0.909 s from each slot's data to its end; every other one hits.
    assert result["jammers"]["j"]["energy_per_frame_j"] == pytest.approx(2 * 0.8318 * 0.909, 1e-3)


def test_an_ack_crosses_the_water_and_can_be_lost(play):
    result = play({"slots": 100, "nodes": LINK}, {"nodes.buoy.level": "100 dB"})
    auv = result["nodes"]["auv"]
    assert auv["throughput"] == 0
    assert auv["lost"]["ack"] == auv["delivered"] == auv["sent"] > 80
    # The same payload over and over is delivered only once.
    assert auv["goodput_bps"] == pytest.approx(512 / 115.9)


def test_several_senders_share_a_receiver(play):
    nodes = {"sink": {"at": [0, 0, 50]}}
    for i in range(3):
        aloha = {"policy": "aloha", "load": 1, "channel": i}
        nodes[f"n{i}"] = {"at": [200 + 300 * i, 0, 50], "send_to": "sink", **aloha}
    result = play({"slots": 50, "nodes": nodes})
    assert [result["nodes"][f"n{i}"]["throughput"] for i in range(3)] == [1, 1, 1]


def test_two_nodes_that_send_to_each_other_take_turns(play):
    settings = {"nodes.buoy.send_to": "auv", "sensing.model": "perfect"}
    nodes = play({"slots": 100, "nodes": LINK}, settings)["nodes"]
    assert nodes["auv"]["throughput"] == nodes["buoy"]["throughput"] == 0.5


def test_the_derived_guard_waits_out_a_far_primary(summary):
    assert summary("stale", {"timing": "null"})["nodes"]["auv"]["collision_rate"] == 0


def test_the_energy_detector_misses_a_faint_primary_as_theory_says(play):
    # The primary is 10 dB under the noise, and the window is 50 ms x 2 kHz = 100 complex samples.
    busy = {"at": [0, 50, 50], "busy_to_idle": 0, "idle_to_busy": 1, "level": "131.99 dB"}
    scenario = {
        "slots": 5000,
        "band": {"to": "8 kHz", "channels": 1},
        "sensing": {"model": "energy", "false_alarm": 0.1},
        "primaries": {"p": busy},
        "nodes": LINK,
        "links": [{"between": ["p", "auv"], "loss": "60 dB"}],
    }
    expected = math.erfc((1.2816 - 0.1 * 10) / 1.1 / math.sqrt(2)) / 2
    sent = play(scenario)["nodes"]["auv"]["sent"]
    assert 1 - sent / 5000 == pytest.approx(expected, abs=0.03)


@pytest.mark.parametrize(("detour_s", "jammed"), [(0.05, 1), (0.352, 1), (0.373, 0), (0.6, 0)])
def test_a_reactive_jammer_is_in_time_only_if_its_detour_is_shorter_than_the_frame(
    summary, detour_s, jammed
):
    offset = math.sqrt(((300 + 1500 * detour_s) / 2) ** 2 - 150**2)
    settings = {"script": "[]", "expect": "[]", "jammers.intruder.at": [150, offset, 50]}
    auv = summary("vs-reactive", settings)["nodes"]["auv"]
    assert auv["lost"]["jammer"] == jammed * auv["sent"]


def test_delay_and_loss_follow_a_moving_node(seajam):
    nodes = {**LINK, "buoy": {"at": [300, 0, 50], "waypoints": [[900, 0, 50]], "speed": 3}}
    nodes["auv"] = {**LINK["auv"], "policy": "aloha", "load": 1}
    Path("s.yaml").write_text(
        yaml.safe_dump({"slots": 150, "timing": {"slot": 2.5}, "nodes": nodes})
    )
    rows = trace_of(seajam, "s.yaml")
    for slot, range_m in [(0, 300), (40, 600), (149, 900)]:
        frame, ack = [row for row in rows if int(row["slot"]) == slot]
        travel_s = float(ack["start_s"]) - float(frame["start_s"]) - 0.372 - 0.02
        assert travel_s == pytest.approx(range_m / 1500, abs=1e-5)
        loss_db = 15 * math.log10(range_m) + 0.644 * range_m / 1000
        assert float(frame["snr_db"]) == pytest.approx(170 - loss_db - 81.99, abs=0.02)


def test_the_trace_accounts_for_every_frame(seajam):
    rows = trace_of(seajam, "reference", "--set=slots=500")
    auv = json.loads(Path("out/summary.json").read_text())["nodes"]["auv"]
    fates = [(row["fate"], row["culprit"]) for row in rows if row["kind"] == "data"]
    assert len(fates) == auv["sent"]
    assert fates.count(("delivered", "")) == auv["delivered"]
    assert fates.count(("jammer", "intruder")) == auv["lost"]["jammer"] > 0


def test_a_script_changes_primaries_from_its_slot_and_not_before(seajam):
    script = "[{slot: 100, set: {primaries.licensee: {busy_to_idle: 0, idle_to_busy: 1}}}]"
    script = script[:-1] + ", {slot: 200, set: {primaries.licensee.active: false}}]"
    occupancy = "{metric: primaries.licensee.occupancy, slots: [%d, %d], min: %s, max: %s}"
    ranges = [(0, 100, 0.3, 0.7), (100, 200, 0.999999, 1.000001), (200, 300, 0, 0)]
    expect = ", ".join(occupancy % values for values in ranges)
    seajam(
        "test",
        "reference",
        "--inline",
        "--set=slots=300",
        f"--set=script={script}",
        f"--set=expect=[{expect}]",
    )


def test_two_policies_meet_the_same_primaries(summary):
    random, myopic = (
        summary("reference", {"slots": 500, "nodes.auv.policy": policy})
        for policy in ("random", "myopic")
    )
    assert random["primaries"] == myopic["primaries"]
    assert random["digest"] != myopic["digest"]


def test_a_passive_listener_changes_nothing(summary):
    listeners = {
        "nodes.aa.at": "[9000, 0, 10]",
        "nodes.zz.at": "[10, 0, 10]",
        "sniffers.ab.at": "[0, 5000, 10]",
    }
    alone, watched = (
        summary("reference", {"slots": 100}),
        summary("reference", {"slots": 100} | listeners),
    )
    assert alone["digest"] == watched["digest"]
    assert alone["nodes"]["auv"] == watched["nodes"]["auv"]
