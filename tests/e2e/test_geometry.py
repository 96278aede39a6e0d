"""Timing and metrics away from the shipped scenarios: far apart, moving, and out of earshot."""

import json
import math
from pathlib import Path

import pytest
from sea import LINK, link, loss_db, rows

pytest_plugins = ["sea"]

ANY_SPEED = {"reception": {"doppler_tolerance": 1000}}
ONE_CHANNEL = {"band": {"from": 10000, "to": 12000, "channels": 1}, "sensing": {"model": "perfect"}}
FRAME_S, ACK_S = 8 * 93 / 2000, 8 * 29 / 2000


def slot_s(range_m):
    """The guard, sensing, the frame, the turnaround and the Ack."""
    return 3 * range_m / 1500 + 0.05 + FRAME_S + 0.02 + ACK_S


# ---- The slot ----


@pytest.mark.parametrize(
    "bystander",
    [
        {"jammers": {"x": {"at": [8000, 0, 50], "level": 220}}},
        {"primaries": {"x": {"at": [60000, 0, 50], "level": 120}}},
        {"primaries": {"x": {"at": [3000, 0, 50], "active": False}}},
        {"nodes": LINK | {"x": {"at": [5000, 0, 50], "send_to": "buoy", "active": False}}},
        {
            "nodes": LINK
            | {"x": {"at": [5000, 0, 50], "send_to": "buoy", "level": 60, "payload": 4096}}
        },
    ],
    ids=str,
)
def test_the_slot_is_the_links_alone(play, bystander):
    setting = play({"slots": 50, "nodes": LINK} | bystander)["setting"]
    assert (setting["guard_s"], setting["slot_s"], setting["warmup"]) == (0.2, 1.159, 0)


@pytest.mark.parametrize("speed", [0.001, 0.05, 0.2, 0.245])
def test_the_slot_follows_how_far_a_node_gets(play, speed):
    nodes = link(policy="aloha", load=1, level=190, waypoints=[[-20000, 0, 50]], speed=speed)
    result = play({"slots": 2000, "nodes": nodes})
    # The slot s solves s = slot(300 m + 1,999 s v), unless the route ends first.
    needed = min(slot_s(300) / (1 - 3 * 1999 * speed / 1500), slot_s(20300))
    assert needed <= result["setting"]["slot_s"] <= needed * 1.011 + 0.003
    assert result["nodes"]["auv"]["throughput"] == 1


def test_a_node_that_leaves_earshot_needs_no_time_beyond_it(play):
    nodes = link(level=140, waypoints=[[-90000, 0, 50]], speed=100)
    nodes["buoy"]["level"] = 140
    result = play(ONE_CHANNEL | ANY_SPEED | {"slots": 300, "nodes": nodes}, out="out")
    # 140 dB meets the noise of 78.4 dB at 4.6 km.
    assert loss_db([0], [4600], 11) == pytest.approx(140 - 78.4, abs=0.3)
    assert result["setting"]["slot_s"] == pytest.approx(slot_s(4600), rel=0.03)
    assert {row["fate"] for row in rows("trace")} == {"delivered", "noise"}


def test_nodes_that_pass_each_other_are_heard_in_between(play):
    route = {"at": [-30000, 100, 50], "waypoints": [[30000, 100, 50]], "speed": 100}
    nodes = link(level=140, **route)
    nodes["buoy"]["level"] = 140
    result = play(ONE_CHANNEL | ANY_SPEED | {"slots": 700, "nodes": nodes})
    assert result["setting"]["slot_s"] == pytest.approx(slot_s(4600), rel=0.03)
    assert result["nodes"]["auv"]["acked"] == result["nodes"]["auv"]["delivered"] > 0


def test_frames_that_come_one_after_another_all_get_their_acks(play):
    ranges = {"near": 300, "middle": 1000, "far": 1700}
    senders = {name: {"at": [m, 0, 50], "send_to": "buoy"} for name, m in ranges.items()}
    result = play(ONE_CHANNEL | {"slots": 100, "nodes": senders | {"buoy": {"at": [0, 0, 50]}}})
    assert [result["nodes"][name]["throughput"] for name in ranges] == [1, 1, 1]


def test_an_ack_that_a_set_slot_has_no_room_for_is_late(play):
    senders = {name: {"at": [m, 0, 50], "send_to": "buoy"} for name, m in [("a", 300), ("b", 1000)]}
    nodes = senders | {"buoy": {"at": [0, 0, 50]}}
    timing = {"slot": round(slot_s(1000) + 0.01, 3)}
    result = play(ONE_CHANNEL | {"slots": 20, "nodes": nodes, "timing": timing}, out="out")
    assert result["nodes"]["b"]["lost_acks"]["late"] == result["nodes"]["b"]["lost"]["ack"] == 20
    assert {row["fate"] for row in rows("trace") if row["receiver"] == "b"} == {"late"}


def test_a_frame_that_nobody_hears_may_outlast_the_slot(play):
    nodes = link(60000, payload=4096, policy="random")
    auv = play(ONE_CHANNEL | {"slots": 160, "nodes": nodes})["nodes"]["auv"]
    assert auv["sent"] == auv["lost"]["noise"] == math.ceil(160 / math.ceil(16.55 / 1.05))


def test_moving_the_jammer_away_raises_the_goodput(summary):
    near, far = (
        summary("reference", {"nodes.auv.policy": "dodge", "jammers.intruder.at": [300, -m, 50]})
        for m in (100, 8000)
    )
    assert far["setting"]["slot_s"] == near["setting"]["slot_s"]
    assert far["nodes"]["auv"]["goodput_bps"] > 1.1 * near["nodes"]["auv"]["goodput_bps"]


# ---- Metrics ----


def test_a_primary_that_nobody_hears_is_not_collided_with(play):
    far = {"far": {"at": [60000, 0, 50], "level": 120}}
    auv = play({"primaries": far, "nodes": link(policy="random")})["nodes"]["auv"]
    assert auv["collision_rate"] == 0
    assert auv["goodput_bps"] == pytest.approx(0.9 * 512 / 1.159, rel=0.03)


def test_a_primary_that_only_the_receiver_hears_is(play):
    hidden = {"at": [310, 0, 50], "level": 110, "busy_to_idle": 0, "idle_to_busy": 1}
    result = play(ONE_CHANNEL | {"slots": 50, "primaries": {"p": hidden}, "nodes": LINK})
    assert result["nodes"]["auv"]["collision_rate"] == 1


def test_a_jammed_ack_counts_against_the_jammer(play, seajam):
    jammer = {"at": [-20, 0, 50], "strategy": "static", "channel": 0, "level": 155}
    expect = [{"metric": "nodes.auv.jam_probability", "max": 0.01}]
    nodes = link(1000, policy="aloha", load=1)
    result = play({"slots": 200, "nodes": nodes, "jammers": {"j": jammer}, "expect": expect})
    auv = result["nodes"]["auv"]
    assert (auv["delivered"], auv["lost"]["ack"], auv["lost_acks"]["jammer"]) == (200, 200, 200)
    assert (auv["jam_probability"], result["jammers"]["j"]["frames_destroyed"]) == (1, 200)
    seajam("test", "s.yaml", "--inline", status=1)


@pytest.mark.parametrize(
    "scenario",
    [
        {"nodes": {"auv": LINK["auv"], "buoy": LINK["buoy"] | {"send_to": "auv"}}},
        {"nodes": link(policy="aloha", load=1), "sensing": {"false_alarm": 0.5}},
        {"nodes": link(60000)},
        {"nodes": LINK, "script": [{"slot": 100, "set": {"nodes.buoy.active": False}}]},
        {"nodes": LINK, "script": [{"slot": 100, "set": {"nodes.auv.active": False}}]},
        {"nodes": LINK, "jammers": {"j": {"at": [300, 9, 50], "level": 120}}},
        {"nodes": LINK, "jammers": {"j": {"at": [300, 9, 50], "strategy": "static"}}},
        {"nodes": LINK, "jammers": {"j": {"at": [0, 9, 50], "strategy": "mimic"}}},
        {"nodes": LINK | {"rival": {"at": [300, 200, 50], "send_to": "buoy"}}},
    ],
    ids=str,
)
def test_a_node_that_could_have_done_no_better_has_no_regret(play, scenario):
    auv = play(ONE_CHANNEL | {"slots": 200} | scenario)["nodes"]["auv"]
    assert auv["regret"] == pytest.approx(0, abs=0.01)


def test_regret_reckons_with_the_chance_of_a_frame_in_noise(play):
    # Of two channels only the lower reaches 12 km well, and `random` wastes half its slots.
    band = {"from": 6000, "to": 26000, "channels": 2}
    nodes = link(12000, policy="random", bit_rate=2000)
    auv = play(ONE_CHANNEL | {"band": band, "slots": 400, "nodes": nodes})["nodes"]["auv"]
    assert auv["regret"] == pytest.approx(400 - auv["acked"], abs=1)
    assert auv["acked"] == pytest.approx(200, abs=30)


def test_a_broadcast_has_no_throughput(play):
    auv = play({"slots": 50, "nodes": link(send_to="all")})["nodes"]["auv"]
    assert auv["throughput"] is auv["capacity_share"] is auv["regret"] is None
    assert auv["goodput_bps"] > 0


def test_capacity_follows_a_route_whatever_the_script(play):
    mover = {"at": [100, 0, 50], "waypoints": [[12000, 0, 50]], "speed": 2, "policy": "random"}
    scenario = {"slots": 2000, "nodes": link(0, **mover)}
    idle_steps = [{"slot": slot, "set": {"sea.wind": 5}} for slot in range(1, 2000, 7)]
    plain, scripted = play(scenario), play(scenario | {"script": idle_steps})
    assert plain["nodes"]["auv"]["capacity_share"] == pytest.approx(0.393, abs=0.002)
    assert (plain["digest"], plain["nodes"]) == (scripted["digest"], scripted["nodes"])


def test_check_gives_a_jammers_margin_at_both_ends_and_along_its_route(seajam):
    start, nearest, auv, buoy = [900, -400, 50], [100, -400, 50], [0, 0, 50], [100, 0, 50]
    jammer = {"at": start, "waypoints": [[-900, -400, 50]], "speed": 5}
    jammer |= {"strategy": "static", "channel": 3}
    Path("s.yaml").write_text(json.dumps({"nodes": link(100), "jammers": {"j": jammer}}))
    text = seajam("check", "s.yaml").stdout

    def margin(at, end):
        return f"{loss_db(auv, buoy, 13) - loss_db(at, end, 13):+.1f}"

    assert f"{margin(start, buoy)} dB over the frame at buoy" in text
    assert f"{margin(start, auv)} dB over the Ack at auv" in text
    assert f"from {margin([-900, -400, 50], buoy)} to {margin(nearest, buoy)} dB at buoy" in text


def test_several_items_may_give_a_link_its_figures_but_each_only_once(play, seajam):
    ends = {"between": ["auv", "buoy"]}
    whole = play({"slots": 50, "nodes": LINK, "links": [ends | {"loss": 90, "delay": 2}]})
    parts = [ends | {"loss": 90}, ends | {"delay": 2}]
    assert play({"slots": 50, "nodes": LINK, "links": parts})["digest"] == whole["digest"]
    again = "--set=links.1={from: buoy, to: auv, loss: 80}"
    assert "has a link on line" in seajam("check", "s.yaml", again, status=2).stderr
