"""Routes round a jammer, the shipped networks, and the pictures of them."""

import collections
import csv
import io
import itertools
import json
import random
import socket
from pathlib import Path

import pytest
from harness import PATIENCE_S
from pages import chromium_tab, page_data
from rig import Rig, free_udp_ports
from sea import link, rows

pytest_plugins = ["sea"]

ONE_CHANNEL = {"band": {"from": 10000, "to": 12000, "channels": 1}}
MACS = ["slotted", "tdma", "csma"]


def node(x_km, y_km, **keys):
    """In that band, it crosses 1 km nearly always, and a diagonal seldom."""
    return {"at": [1000 * x_km, 1000 * y_km, 50], "level": 134, "policy": "hop"} | keys


def grid(side, routing="etx", mac="slotted"):
    """The middle row's first node sends to its last."""
    middle = side // 2
    nodes = {f"n{x}{y}": node(x, y) for x, y in itertools.product(range(side), repeat=2)}
    gap_s = 15 * len(nodes) if mac == "tdma" else 100
    nodes[f"n0{middle}"] |= {"send_to": f"n{side - 1}{middle}", "traffic": {"every": gap_s}}
    for x in range(side - 2 if routing == "static" else 0):
        nodes[f"n{x}{middle}"]["via"] = f"n{x + 1}{middle}"
    network = {"routing": routing, "mac": mac, "retries": 5}
    return ONE_CHANNEL | {"slots": 10000, "network": network, "nodes": nodes}


def jammed(side, routing, mac):
    """The centre is deaf from the first third to the end, so no packet can wait the jammer out."""
    middle, third = side // 2, 6000 if mac == "tdma" else 2000
    jammer = {
        "at": [1000 * middle, 1000 * middle - 40, 50],
        "level": 120,
        "strategy": "static",
        "waveform": "noise",
        "continuous": True,
        "active": False,
    }
    return grid(side, routing, mac) | {
        "slots": 3 * third,
        "jammers": {"j": jammer},
        "script": [{"slot": third, "set": {"jammers.j.active": True}}],
        "expect": [
            {"metric": "network.delivery_ratio", "slots": slots, "min": 0}
            for slots in ([0, third - 300], [third, 3 * third])
        ],
    }


def values(summary):
    return [expected["value"] for expected in summary["expectations"]]


# ---- Detours ----


@pytest.mark.parametrize("mac", MACS)
@pytest.mark.parametrize("side", [3, 5])
def test_a_jammer_cuts_a_static_route(play, side, mac):
    before, during = values(play(jammed(side, "static", mac)))
    assert before > 0.95 and during < 0.2


@pytest.mark.parametrize("mac", MACS)
@pytest.mark.parametrize("side", [3, 5])
@pytest.mark.parametrize("seed", [1, 2])
def test_etx_goes_round_a_jammer(play, side, mac, seed):
    assert min(values(play(jammed(side, "etx", mac), {"seed": seed}))) >= 0.9


@pytest.mark.parametrize("mac", MACS)
@pytest.mark.parametrize("side", [3, 5])
def test_etx_comes_back_when_the_jammer_stops(play, side, mac):
    scenario = jammed(side, "etx", mac)
    third = scenario["slots"] // 3
    scenario["slots"] = 5 * third
    scenario["script"].append({"slot": 3 * third, "set": {"jammers.j.active": False}})
    scenario["expect"] = [
        {"metric": metric, "slots": [4 * third, 5 * third], "min": 0}
        for metric in ("network.delivered", f"nodes.n{side // 2}{side // 2}.acked")
    ]
    delivered, by_centre = values(play(scenario))
    assert by_centre > 0.9 * delivered > 40


def test_etx_goes_round_a_jammer_in_an_ocean(play):
    scenario = jammed(3, "etx", "slotted") | {"sea": {"depth": 100}}
    for actor in [*scenario["nodes"].values(), scenario["jammers"]["j"]]:
        actor["level"] += 10  # this water takes 8 dB more, and fades
    assert min(values(play(scenario))) >= 0.9


@pytest.mark.parametrize("mac", ["slotted", "csma"])
def test_etx_serves_more_destinations_than_a_beacon_holds(play, mac):
    scenario = grid(4, mac=mac)
    for x, y in itertools.product(range(4), repeat=2):
        scenario["nodes"][f"n{x}{y}"] |= {"send_to": f"n{3 - x}{3 - y}", "traffic": {"every": 2000}}
    result = play(scenario)
    assert result["network"]["delivery_ratio"] > 0.9
    assert min(node["delivery_ratio"] for node in result["nodes"].values()) > 0.7


def test_etx_leaves_a_relay_whose_battery_is_flat(play):
    scenario = grid(3)
    scenario["nodes"]["n11"] |= {"battery": "2000 J", "draw": {"listen": "100 mW"}}
    result = play(scenario)
    network = result["network"]
    assert network["lifetime_s"] < 0.5 * result["slots"] * result["setting"]["slot_s"]
    assert result["nodes"]["n11"]["acked"] > 0.3 * network["delivered"]
    assert network["delivery_ratio"] > 0.97


def test_etx_changes_to_the_relay_that_comes_as_the_other_goes(play):
    nodes = {
        "source": node(0, 0, send_to="sink", traffic={"every": 100}),
        "going": node(1, 0, waypoints=[[1000, 2000, 50]], speed=0.05),
        "coming": node(1, -1, waypoints=[[1000, 0, 50]], speed=0.05),
        "sink": node(2, 0),
    }
    result = play(grid(3) | {"nodes": nodes})
    assert result["network"]["delivery_ratio"] > 0.95
    for relay in ("going", "coming"):
        assert result["nodes"][relay]["acked"] > 0.1 * result["network"]["delivered"]


@pytest.mark.parametrize("mac", ["slotted", "csma"])
@pytest.mark.parametrize("routing", ["static", "etx"])
def test_a_udp_request_gets_its_reply_over_three_hops(routing, mac):
    way_in, way_out, way_back = free_udp_ports(3)
    nodes = {
        "client": node(0, 0, send_to="server", udp_in=way_in),
        "first": node(1, 0),
        "second": node(2, 0),
        "server": node(3, 0, send_to="client", udp_in=way_back, udp_out=way_out),
    }
    if routing == "static":
        nodes["client"]["via"], nodes["first"]["via"] = "first", "second"
    scenario = {"slots": "endless", "network": {"routing": routing, "mac": mac}, "nodes": nodes}
    Path("s.yaml").write_text(json.dumps(ONE_CHANNEL | scenario))
    request = random.Random(1).randbytes(300)  # five frames
    with (
        Rig("s.yaml", None, "--realtime=1000") as rig,
        socket.socket(type=socket.SOCK_DGRAM) as client,
        socket.socket(type=socket.SOCK_DGRAM) as server,
    ):
        rig.await_ports(2)
        client.settimeout(PATIENCE_S)
        server.settimeout(PATIENCE_S)
        server.bind(("127.0.0.1", way_out))
        client.sendto(request, ("127.0.0.1", way_in))
        heard, sender = server.recvfrom(999)
        assert heard == request
        server.sendto(request[::-1], sender)
        assert client.recv(999) == request[::-1]
        relays = rig.interrupt()["nodes"]
    assert min(relays[name]["acked"] for name in ("first", "second")) >= 9


# ---- Shipped scenarios ----


@pytest.mark.parametrize("name", ["chain", "field", "detour"])
def test_the_examples_hold_for_other_seeds(summary, name):
    for seed in range(2, 5):
        assert all(expected["met"] for expected in summary(name, {"seed": seed})["expectations"])


def test_the_detour_needs_etx(summary):
    fixed = {"network.routing": "static", "nodes.west.via": "centre"}
    assert values(summary("detour", fixed))[0] < 0.2


# ---- Pictures ----


@pytest.fixture(scope="module")
def tab(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("browser"))
        with chromium_tab() as opened:
            patch.undo()
            yield opened


def saved_rows(tab, title):
    return list(csv.reader(io.StringIO(tab.saved_csv(title))))[1:]


def drawn_hops(tab):
    return {(a, b): int(frames) for a, b, frames in saved_rows(tab, "The routes taken")}


def traced_hops(first_slot=0, end_slot=10**9):
    return collections.Counter(
        (row["sender"], row["receiver"])
        for row in rows("trace")
        if (row["kind"], row["fate"]) == ("data", "delivered")
        and first_slot <= int(row["slot"]) < end_slot
    )


def test_the_report_draws_the_traces_hops_and_delays(seajam, tab):
    seajam("run", "detour", "--inline", "--out=out")
    assert tab.open("out")[:4] == ["The routes taken", "Delay", "Delay over time", "Energy drawn"]
    assert drawn_hops(tab) == traced_hops()
    tab.evaluate(
        "{ const s = document.querySelector('select'); s.selectedIndex = 2; s.onchange() }"
    )
    assert drawn_hops(tab) == traced_hops(2000, 6000)

    delays = [float(row["delay_s"]) for row in rows("trace") if row["delay_s"]]
    for _, delay_s, share in saved_rows(tab, "Delay"):
        shorter = sum(other <= float(delay_s) + 1e-9 for other in delays)
        assert float(share) == pytest.approx(shorter / len(delays))
    kinds = collections.Counter(row["kind"] for row in rows("trace"))
    assert kinds["beacon"] and sum(page_data("out")["bins"]["frames"]) == kinds["data"]


def test_the_report_draws_each_node_of_a_field_and_its_battery(seajam, tab):
    seajam("run", "field", "--inline", "--out=out", "--set=slots=1000", "--set=expect=[]")
    tab.open("out")
    assert drawn_hops(tab) == traced_hops()
    left = {name: float(share) for _, name, share in saved_rows(tab, "Energy left")}
    sensors = page_data("out")["summary"]["field"][:-1]
    assert left == pytest.approx({s["name"]: 100 - s["energy_j"] / 72 for s in sensors})

    markup = "</script><img src=x onerror=document.title=1>"
    for path in (Path("out/summary.json"), Path("out/trace.csv")):
        path.write_text(path.read_text().replace("sink", markup))
    seajam("report", "out")
    tab.open("out")
    assert markup in {to for _, to in drawn_hops(tab)}
    assert tab.evaluate("document.images.length") == 0


def test_results_with_no_field_open_without_the_networks_pictures(seajam, play, tab):
    nodes, jammers = link(battery="1 Wh", policy="random"), {"j": {"at": [300, 50, 50]}}
    summary = play({"slots": 200, "nodes": nodes, "jammers": jammers}, out="out")
    assert {"Energy left", "Time to deliver a message"} <= set(tab.open("out"))
    del summary["field"], summary["network"]
    Path("out/summary.json").write_text(json.dumps(summary))
    trace = Path("out/trace.csv")
    lines = trace.read_text().splitlines()
    trace.write_text("".join(line.rsplit(",", 2)[0] + "\n" for line in lines))
    seajam("report", "out")
    charts = tab.open("out")
    assert "The actors, from above" in charts and "The routes taken" not in charts


@pytest.mark.parametrize("mac", MACS)
def test_the_curve_of_throughput_has_every_ack(play, mac):
    scenario = {"slots": 300, "network": {"mac": mac}, "nodes": link(policy="random")}
    acked = play(scenario, out="out")["nodes"]["auv"]["acked"]
    assert sum(page_data("out")["senders"][0]["acks"]) == pytest.approx(acked, abs=1)
