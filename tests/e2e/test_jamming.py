"""Where and when a jammer's sound lands, and whether a sniffer catches it."""

import itertools
import math

import pytest
import seajam as client
from sea import LINK, link, loss_db, noise_db, rows

pytest_plugins = ["sea"]

ONE_CHANNEL = {"band": {"from": 10000, "to": 12000, "channels": 1}, "sensing": {"model": "perfect"}}
STEADY = link(policy="aloha", load=1, channel=3)


def jammer_over_frame(link_m, range_m, degrees, margin_db=20, khz=11):
    """That far from the buoy; at 180 degrees it is on the sender's side."""
    buoy, angle = [link_m, 0, 50], math.radians(degrees)
    at = [link_m + range_m * math.cos(angle), range_m * math.sin(angle), 50]
    level = 170 - loss_db([0, 0, 50], buoy, khz) + loss_db(at, buoy, khz) + margin_db
    return {"at": at, "level": level, "strategy": "static"}


@pytest.mark.parametrize("link_m", [250, 1000, 5000])
@pytest.mark.parametrize("range_m", [100, 1400, 10000])
def test_a_static_jammer_destroys_frames_from_any_range_unsensed(play, link_m, range_m):
    for degrees in 0, 70, 130, 180:
        jammers = {"j": jammer_over_frame(link_m, range_m, degrees)}
        auv = play(ONE_CHANNEL | {"nodes": link(link_m), "jammers": jammers})["nodes"]["auv"]
        # Only the frames that are sent before its first sound can arrive get through.
        assert auv["acked"] <= math.ceil(range_m / 1500 / (0.558 + link_m / 500))
        assert auv["sent"] >= 999


@pytest.mark.parametrize("speed", [-8, 8])
@pytest.mark.parametrize("continuous", [False, True])
def test_a_jammer_keeps_its_aim_as_it_moves(play, speed, continuous):
    route = {"waypoints": [[-6000 + 600 * speed, 0, 50]], "speed": 8, "continuous": continuous}
    jammer = {"at": [-6000, 0, 50], "level": 225, "strategy": "static"} | route
    nodes = link(policy="aloha", load=1) if continuous else LINK
    result = play(ONE_CHANNEL | {"slots": 500, "nodes": nodes, "jammers": {"j": jammer}})
    assert result["nodes"]["auv"]["acked"] <= 4
    assert result["nodes"]["auv"]["sent"] >= 499
    assert (result["jammers"]["j"]["airtime_share"] == 1) == continuous


def test_a_jammer_covers_victims_at_different_ranges(play):
    pairs = {}
    for i, x in enumerate([0, 1500, 4000]):
        pairs[f"a{i}"] = {"at": [x, 0, 50], "send_to": f"b{i}", "policy": "aloha", "load": 1}
        pairs[f"b{i}"] = {"at": [x, 250, 50]}
    scenario = ONE_CHANNEL | {"slots": 100, "nodes": pairs}
    jammers = {"j": {"at": [-500, 0, 50], "level": 220, "strategy": "static"}}
    clear, jammed = play(scenario), play(scenario | {"jammers": jammers})
    for name in "a0", "a1", "a2":
        assert (clear["nodes"][name]["acked"], jammed["nodes"][name]["acked"]) == (100, 0)


def test_sound_stays_behind_when_its_source_is_moved(play):
    jammer = jammer_over_frame(300, 9000, 90)
    script = [{"slot": 50, "set": {"jammers.j.at": [300, 900000, 50]}}]
    play(
        ONE_CHANNEL | {"slots": 70, "nodes": LINK, "jammers": {"j": jammer}, "script": script},
        out="out",
    )
    jammed = [int(row["slot"]) for row in rows("trace") if row["fate"] == "jammer"]
    # Six seconds of sound, or five slots, are still on their way.
    assert jammed == list(range(5, 55))


def test_a_far_follower_acts_on_older_knowledge(play):
    class Hopper(client.Policy):
        def choose(self, slot):
            return slot // 20 % 2

    band = {"from": 10000, "to": 14000, "channels": 2}
    for range_m, slots_late in (100, 1), (3000, 4), (6000, 8):
        jammer = jammer_over_frame(300, range_m, 90, khz=13) | {"strategy": "follower"}
        play(ONE_CHANNEL | {"band": band, "slots": 1, "nodes": LINK, "jammers": {"j": jammer}})
        result = client.run("s.yaml", {"auv": Hopper()}, {"slots": 400})
        # After each of the 20 hops, the news must go there and the sound come back.
        assert result["nodes"]["auv"]["acked"] == pytest.approx(19.5 * slots_late, abs=20)


@pytest.mark.parametrize("strategy", ["deceptive", "ack-forger", "mimic"])
@pytest.mark.parametrize(("link_m", "range_m"), [(300, 5000), (5000, 100)])
def test_every_attack_lands_from_afar(play, strategy, link_m, range_m):
    margin_db = -10 if strategy == "deceptive" else 20
    jammer = jammer_over_frame(link_m, range_m, 90, margin_db) | {"strategy": strategy}
    result = play(ONE_CHANNEL | {"slots": 200, "nodes": link(link_m), "jammers": {"j": jammer}})
    assert result["nodes"]["auv"]["acked"] <= 8


@pytest.mark.parametrize("replay", [False, True])
def test_a_forger_makes_its_acks_up_or_replays_them(play, replay):
    jammer = {"at": [300, -100, 50], "strategy": "ack-forger", "channel": 3, "replay": replay}
    play({"slots": 9, "nodes": STEADY, "jammers": {"j": jammer}}, out="out")
    # Only the first payload gets through, and only its Ack can be recorded.
    forged = [row["payload"] for row in rows("trace") if row["kind"] == "forged_ack"]
    assert forged == ["0" if replay else "1"] * 8


def test_a_jammer_that_must_pause_cannot_be_continuous(seajam):
    continuous = "--set=jammers.intruder.continuous=true"
    assert "only in answer" in seajam("check", "vs-reactive", continuous, status=2).stderr
    step = "--set=script=[{slot: 5, set: {jammers.intruder.strategy: ack-forger}}]"
    assert "`continuous`" in seajam("check", "vs-static", continuous, step, status=2).stderr


def test_a_continuous_jammer_never_pauses_and_is_sensed(play):
    primary = {"at": [300, 120, 50], "busy_to_idle": 0.5, "idle_to_busy": 0.5}
    jammer = {"at": [300, -100, 50], "strategy": "static", "continuous": True}
    result = play(
        ONE_CHANNEL | {"primaries": {"p": primary}, "nodes": LINK, "jammers": {"j": jammer}}
    )
    assert result["jammers"]["j"]["airtime_share"] == 1
    assert result["jammers"]["j"]["energy_j"] == pytest.approx(10**-0.08 * 1000 * 1.175)
    assert result["nodes"]["auv"]["sent"] == 0


@pytest.mark.parametrize(("channel", "covered"), [(4, {3, 4, 5}), (0, {0, 1, 2}), (7, {5, 6, 7})])
@pytest.mark.parametrize("waveform", ["tone", "noise"])
def test_a_wide_jammer_shares_its_level_among_its_channels(play, channel, covered, waveform):
    jammer = {"at": [300, -100, 50], "strategy": "static", "channel": channel, "waveform": waveform}
    scenario = {"slots": 200, "nodes": link(policy="random")}
    narrow = play(scenario | {"jammers": {"j": jammer}})["jammers"]["j"]
    wide = play(scenario | {"jammers": {"j": jammer | {"width": 3}}}, out="out")["jammers"]["j"]
    assert (wide["energy_j"], wide["airtime_share"]) == pytest.approx(
        (narrow["energy_j"], narrow["airtime_share"])
    )
    assert {row["level_db"] for row in rows("emissions")} == {f"{170 - 10 * math.log10(3):.2f}"}
    for row in rows("trace"):
        assert (row["fate"] == "jammer") == (int(row["channel"]) in covered)


def test_a_wide_jammer_spares_just_the_channels_that_have_a_primary(play):
    always = {"at": [300, 120, 50], "channel": 2, "busy_to_idle": 0, "idle_to_busy": 1}
    jammer = {"at": [300, -100, 50], "strategy": "static", "channel": 2, "width": 4, "energy": 10}
    result = play(
        {"slots": 50, "primaries": {"p": always}, "nodes": LINK, "jammers": {"j": jammer}},
        out="out",
    )
    assert {row["channel"] for row in rows("emissions") if row["source"] == "j"} == {"1", "3", "4"}
    assert 10 - 10**-0.08 * 0.909 < result["jammers"]["j"]["energy_j"] <= 10


@pytest.mark.parametrize(
    "options", [{}, {"width": 3, "duty_cycle": 0.6}, {"continuous": True, "energy": 5e4}]
)
def test_a_python_jammer_aims_as_a_shipped_one_does(play, options):
    class Sweep(client.Jammer):
        def choose(self, slot):
            return slot % self.channels

    route = {"at": [300, 4000, 50], "waypoints": [[300, 0, 50]], "speed": 20}
    jammer = route | {"strategy": "sweep", "level": 200} | options
    primaries = {"p": {"at": [300, 120, 50]}}
    shipped = play(
        {"slots": 150, "warmup": 3, "primaries": primaries, "nodes": LINK, "jammers": {"j": jammer}}
    )
    assert client.run("s.yaml", {"j": Sweep()})["digest"] == shipped["digest"]


# ---- Sniffers ----


def caught_share(sniffer):
    assert sniffer["bursts"] >= 40
    return sniffer["bursts_caught"] / sniffer["bursts"]


@pytest.mark.parametrize("at", [[150, -20, 250], [0, 0, 50], [300, -1500, 50]])
@pytest.mark.parametrize("strategy", ["static", "reactive"])
def test_a_sniffer_catches_bursts_10_db_over_the_noise(play, at, strategy):
    for waveform, band in itertools.product(
        ["tone", "noise", "chirp"], [{}, {"from": 12000, "to": 14000, "channels": 1}]
    ):
        channel, place = 0 if band else 3, [300, -400, 50]
        jammer = {"at": place, "level": noise_db(13, 2000) + 10 + loss_db(place, at, 13)}
        jammer |= {"strategy": strategy, "waveform": waveform, "channel": channel}
        if strategy == "reactive" and at[1] < -400:
            # In line behind it, the burst comes with the frame, and must not be far under that.
            jammer["level"] = 170
        nodes = link(policy="aloha", load=1, channel=channel)
        scenario = {"slots": 50, "band": band, "nodes": nodes, "jammers": {"j": jammer}}
        watch = play(scenario | {"sniffers": {"watch": {"at": at}}})["sniffers"]["watch"]
        # Briefly, and with no other channel to compare with, noise is like any other sound.
        if not (band and waveform == "noise" and strategy == "reactive"):
            assert caught_share(watch) >= 0.95, (waveform, band)
        assert (watch["false_alarm_rate"] or 0) < 0.01


@pytest.mark.parametrize(
    "change",
    [{"strategy": "reactive"}, {"waypoints": [[300, -900, 50]], "speed": 5}, {"width": 8}],
    ids=str,
)
def test_the_demos_sniffer_catches_other_jammers(summary, change):
    settings = {f"jammers.intruder.{key}": value for key, value in change.items()}
    watch = summary("demo", settings | {"slots": 200})["sniffers"]["watch"]
    assert caught_share(watch) >= 0.95
    assert watch["false_alarm_rate"] < 0.01


def test_a_sniffer_sees_every_burst_whatever_other_jammers_there_are(play):
    intruder = {"at": [300, -100, 50], "strategy": "static", "channel": 0}
    scenario = {
        "slots": 100,
        "nodes": link(policy="random"),
        "sniffers": {"watch": {"at": [150, 0, 50]}},
    }
    spare = {"at": [3000, 0, 50], "active": False}
    alone, beside = (
        play(scenario | {"jammers": {"intruder": intruder} | more})["sniffers"]["watch"]
        for more in ({}, {"spare": spare})
    )
    assert alone == beside
    assert alone["bursts"] == alone["bursts_caught"] == alone["jammed_windows"] == 100


def test_bursts_are_counted_whether_or_not_they_are_caught(play):
    jammers = {
        "licit": {"at": [300, -100, 50], "strategy": "mimic", "channel": 0},
        "faint": {"at": [300, -100, 50], "strategy": "static", "channel": 7, "level": 100},
    }
    scenario = {"slots": 60, "nodes": STEADY, "jammers": jammers}
    watch = play(scenario | {"sniffers": {"watch": {"at": [150, 0, 50]}}})["sniffers"]["watch"]
    assert watch["bursts"] == 60
    assert watch["bursts_caught"] <= 3


def test_a_sniffer_judges_every_slot_though_a_window_is_longer(play):
    nodes = link(30, policy="random", bit_rate=500, payload=1)
    jammers = {"j": {"at": [30, -10, 50], "strategy": "static", "channel": 9}}
    scenario = {"slots": 12, "band": {"channels": 64}, "nodes": nodes, "jammers": jammers}
    result = play(scenario | {"sniffers": {"watch": {"at": [15, 0, 50]}}}, out="out")
    assert result["setting"]["slot_s"] < 401 / 250
    assert [int(row["slot"]) for row in rows("verdicts") if row["channel"] == "9"] == [*range(12)]
    assert result["sniffers"]["watch"]["bursts_caught"] >= 11


@pytest.mark.parametrize("strategy", ["static", "mimic"])
def test_a_burst_lasts_as_long_as_it_is_told_to(play, strategy):
    jammer = {"at": [300, -100, 50], "strategy": strategy, "channel": 0, "burst": "30 ms"}
    nodes = link(policy="aloha", channel=0, load=1)
    play({"slots": 20, "nodes": nodes, "jammers": {"j": jammer}}, out="out")
    assert [float(row["duration_s"]) for row in rows("emissions")] == [0.03] * 20
