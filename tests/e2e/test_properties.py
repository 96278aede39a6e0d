"""What must hold of any run, on scenarios drawn from seeds. SEAJAM_DRAWS sets how many."""

import collections
import os

import pytest
from drawn import SECTIONS, Draw
from sea import rows

pytest_plugins = ["sea"]

SEEDS = range(int(os.environ.get("SEAJAM_DRAWS", "60")))
each_seed = pytest.mark.parametrize("seed", SEEDS)


def entry_of(name):
    return name.partition(".")[0]


def nonzero(counts):
    return {key: count for key, count in counts.items() if count}


def metrics(summary, scenario):
    return {
        section: {name: summary[section][name] for name in scenario[section]}
        for section in SECTIONS
    }


def true_acks(trace):
    """Those that answer a frame which arrived: without authentication, a forgery draws one too."""
    waiting = set()
    for row in trace:
        if row["kind"] == "data" and row["fate"] == "delivered":
            waiting.add((row["slot"], row["sender"], row["receiver"]))
        elif (
            row["kind"] == "ack"
            and (key := (row["slot"], row["receiver"], row["sender"])) in waiting
        ):
            waiting.remove(key)
            yield row


def check_node(name, node, spec, data, acks, slots):
    fates = collections.Counter(row["fate"] for row in data if row["sender"] == name)
    lost = node["lost"].copy()
    assert lost.pop("ack") == sum(node["lost_acks"].values())
    assert nonzero(lost | {"delivered": node["delivered"]}) == fates
    assert node["sent"] == fates.total()
    if spec.get("send_to", "all") == "all":
        return
    fates = collections.Counter(row["fate"] for row in acks if row["receiver"] == name)
    fates["late"] += node["delivered"] - fates.total()  # never sent, for want of room
    assert nonzero(node["lost_acks"] | {"delivered": node["acked"]}) == nonzero(fates)
    assert node["throughput"] == pytest.approx(node["acked"] / slots)
    assert 0 <= node["capacity_share"] <= node["throughput"] + 1e-9
    assert 0 <= (node["jam_probability"] or 0) <= 1
    assert node["regret"] + node["acked"] <= slots + 1e-6


def check_jammer(name, jammer, spec, exchanges, sounds, summary):
    blamed = [
        row for row in exchanges if row["fate"] == "jammer" and entry_of(row["culprit"]) == name
    ]
    assert jammer["frames_destroyed"] == len(blamed)
    own = [row for row in sounds if entry_of(row["source"]) == name]
    assert jammer["emissions"] == len(own)
    count, slots = spec.get("count", 1), summary["slots"]
    assert 0 <= jammer["airtime_share"] <= 1 + 1e-9
    assert jammer["energy_j"] <= count * spec.get("energy", 1e99) * (1 + 1e-9)
    used = len({(row["source"], row["slot"]) for row in own})
    assert used <= count * (spec.get("duty_cycle", 1) * slots + 1)


def check_sniffer(name, sniffer, verdicts, scenario):
    own = [row for row in verdicts if row["sniffer"] == name]
    jammed = [row["verdict"] for row in own if "jammer" in row["truth"]]
    assert (sniffer["jammed_windows"], sniffer["other_windows"]) == (
        len(jammed),
        len(own) - len(jammed),
    )
    if jammed:
        assert sniffer["detection_rate"] == pytest.approx(
            sum("jammer" in v for v in jammed) / len(jammed)
        )
    assert sniffer["bursts_caught"] <= sniffer["bursts"]
    switched = any(f"sniffers.{name}.active" in step["set"] for step in scenario["script"])
    if not switched and scenario["sniffers"][name].get("active", True):
        assert [int(row["slot"]) for row in own if row["channel"] == "0"] == [
            *range(scenario["slots"])
        ]


@each_seed
def test_the_summary_agrees_with_the_trace(play, seed):
    scenario = Draw(seed).scenario()
    summary = play(scenario, out="out")
    trace = rows("trace")
    data, acks = [row for row in trace if row["kind"] == "data"], list(true_acks(trace))
    assert summary["complete"]
    assert summary["transmissions"] == len(data)
    assert summary["receptions"] == sum(int(row["receivers"]) for row in data)
    for name, spec in scenario["nodes"].items():
        node = summary["nodes"][name]
        check_node(name, node, spec, data, acks, scenario["slots"])
        if scenario.get("authenticate", True):
            assert node["forgeries_accepted"] == node["lost_acks"]["late"] == 0
    sounds = rows("emissions") + [row | {"source": row["sender"]} for row in trace]
    for name, spec in scenario["jammers"].items():
        check_jammer(name, summary["jammers"][name], spec, data + acks, sounds, summary)
    for name in scenario["sniffers"]:
        check_sniffer(name, summary["sniffers"][name], rows("verdicts"), scenario)


@each_seed
def test_an_inactive_or_inaudible_actor_changes_no_metric(play, seed):
    draw = Draw(seed)
    scenario = draw.scenario()
    before = play(scenario)
    for name in "a", "o", "z":
        section, actor = draw.bystander(sorted(scenario["nodes"]))
        if section == "nodes" and any(
            n.get("send_to") == "all" for n in scenario["nodes"].values()
        ):
            actor["active"] = False  # or it would be one more that a broadcast is for
        after = play(scenario | {section: scenario[section] | {name: actor}})
        assert metrics(after, scenario) == metrics(before, scenario), actor
        assert after["setting"]["slot_s"] == before["setting"]["slot_s"]
        assert actor.get("active", True) or after["digest"] == before["digest"]


def idle_changes(scenario):
    """Settings that restate what no step of the script changes."""
    changed = {path for step in scenario["script"] for path in step["set"]}
    restated = {"sea.shipping": 0.5, "sea.wind": 5}
    for section in SECTIONS:
        for name, actor in scenario[section].items():
            values = {"active": True, "speed": 1.5} | (
                {} if section == "sniffers" else {"level": 170}
            )
            if "waypoints" not in actor and f"{section}.{name}.waypoints" not in changed:
                values["at"] = None
            if section == "jammers":
                values["strategy"] = None
            restated |= {
                f"{section}.{name}.{key}": actor.get(key, value) for key, value in values.items()
            }
    return [{path: value} for path, value in restated.items() if path not in changed]


@each_seed
def test_a_step_that_changes_nothing_changes_nothing(play, seed):
    draw = Draw(seed)
    scenario = draw.scenario()
    steps = [
        {"slot": draw.randrange(draw.slots), "set": change} for change in idle_changes(scenario)
    ]
    before, after = play(scenario), play(scenario | {"script": scenario["script"] + steps})
    assert metrics(after, scenario) == metrics(before, scenario)
    assert after["digest"] == before["digest"]


@each_seed
def test_a_saved_scenario_reruns_to_its_digest(play, summary, seed):
    scenario = Draw(seed).scenario()
    first = play(scenario, out="out")
    again = summary("out/scenario.yaml", transport="inline" if seed % 10 else "processes")
    assert again["digest"] == first["digest"]
    assert metrics(again, scenario) == metrics(first, scenario)


@each_seed
def test_a_networks_metrics_agree_with_its_trace(play, summary, seed):
    scenario = Draw(seed).networked()
    result = play(scenario, out="out")
    network, nodes, trace = result["network"], result["nodes"], rows("trace")
    assert result["complete"]
    assert network["delivered"] <= network["offered"]
    delays = [float(row["delay_s"]) for row in trace if row["delay_s"]]
    if all(row["origin"] for row in trace if row["kind"] == "data"):
        assert len(delays) == network["delivered"]
        assert sum(delays) == pytest.approx(len(delays) * (network["delay_s"] or 0), abs=1e-3)
    for name, spec in scenario["nodes"].items():
        sent = [row for row in trace if row["sender"] == name and row["kind"] != "ack"]
        assert nodes[name]["sent"] == len(sent)
        assert 0 < nodes[name]["energy_j"] <= spec.get("battery", 1e99) * (1 + 1e-6)
        assert min(nodes[name]["lost_acks"].values()) >= 0
        assert nodes[name]["forgeries_accepted"] == 0 or not scenario.get("authenticate", True)
    again = summary("out/scenario.yaml", transport="inline" if seed % 6 else "processes")
    assert (again["digest"], again["network"]) == (result["digest"], network)
