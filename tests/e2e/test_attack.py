"""`seajam attack`: what it finds, and the limits that its jammer keeps to."""

import json
import math
import sys
from pathlib import Path

import pytest
import seajam as client
from pages import chromium_tab
from rig import EXAMPLES
from sea import link, rows

pytest_plugins = ["sea"]

SENSOR = {"policy": "random", "level": 150, "traffic": {"every": 20}}
LINK = {"duration": 600, "band": {"from": 10000, "to": 12000, "channels": 1}}
LINK |= {"network": {"mac": "csma", "retries": 2}, "nodes": link(600, **SENSOR)}


@pytest.fixture
def attack(seajam):
    def run(*words, scenario=LINK, out="out", status=0):
        Path("s.yaml").write_text(json.dumps(scenario))
        words = ["--standoff=200", "--runs=60", "--json", f"--out={out}", *words]
        done = seajam("attack", "s.yaml", *words, status=status)
        return done.stderr if status else json.loads(done.stdout)

    return run


def test_its_jammer_keeps_to_the_limits_and_is_a_regression_test(attack, seajam):
    drawn = {"count": 3, "at": [[0, 600], [-400, 400], 50], "send_to": "buoy"} | SENSOR
    nodes = link(600, **SENSOR, waypoints=[[300, 500, 50]]) | {"drawn": drawn}
    found = attack("--budget=135", scenario=LINK | {"nodes": nodes, "sea": {"depth": 100}})
    assert found["with"]["mean"] < 0.1 < 0.9 < found["without"]["mean"] and found["runs"] <= 60
    ratios = []
    for seed in range(found["first_fresh_seed"], found["first_fresh_seed"] + found["fresh_seeds"]):
        words = ["out/worst.yaml", "--inline", "--json", f"--seed={seed}", f"--out={seed}"]
        result = json.loads(seajam("run", *words).stdout)
        ratios.append(result["network"]["delivery_ratio"])
        assert result["jammers"]["attacker"]["energy_j"] <= 10 ** ((135 - 170.8) / 10) * 600
        for row in rows("positions", str(seed)):
            at = [float(row[key]) for key in ("x_m", "y_m", "depth_m")]
            assert row["name"] == "attacker" or math.dist(at, found["at"]) >= 200
    assert sum(ratios) / len(ratios) == pytest.approx(found["with"]["mean"])
    assert found["first_fresh_seed"] > 4
    assert "MISSED" in seajam("test", "out/worst.yaml", "--inline", status=1).stdout


def test_it_resumes_to_the_same_jammer(attack):
    whole = attack("--budget=115")
    [journal] = Path("out/rounds/01").glob("*.journal")
    journal.write_text("".join(journal.read_text().splitlines(keepends=True)[:-3]))
    assert attack("--budget=115") == whole == attack("--budget=115", "--jobs=1", out="again")


def test_the_least_budget_is_under_that_of_plain_noise_and_an_expectation_holds_it(attack, seajam):
    found = attack("--halve")
    assert found["with"]["mean"] < 0.65 * found["without"]["mean"]
    # Steady noise from 200 m must come within 7 dB of a frame from 600 m.
    assert 90 < found["budget_db"] < 150 - 15 * math.log10(3) - 7
    search = {"standoff": 200, "runs": 60}
    expect = [
        {"metric": "network.delivery_ratio", "attack": search, "min": found["budget_db"] - 1},
        {"metric": "network.delivery_ratio", "attack": search | {"budget": 135}, "min": 0.5},
    ]
    Path("s.yaml").write_text(json.dumps(LINK | {"expect": expect}))
    verdicts = seajam("test", "s.yaml", "--inline", status=1).stdout
    assert (
        "ok     the least budget" in verdicts and "MISSED network.delivery_ratio under" in verdicts
    )


def test_it_takes_a_modems_band(attack):
    nodes = link(600, **SENSOR, modem="nm3", payload=20)
    nodes["buoy"]["modem"] = "nm3"
    found = attack(
        "--budget=150", scenario=LINK | {"nodes": nodes, "network": {"mac": "pure-aloha"}}
    )
    assert "target" in found["jammer"] and found["with"]["mean"] < 0.1


def test_a_class_may_be_the_victim():
    class Sitter(client.Policy):
        def choose(self, slot):
            return 0

    Path("s.yaml").write_text(json.dumps(LINK))
    found = client.attack("s.yaml", 135, 200, "out", runs=40, actors={"auv": Sitter})
    assert found["with"]["mean"] < 0.1
    with pytest.raises(TypeError, match="no channel"):
        Sitter.choose = lambda self, slot: "first"
        client.attack("s.yaml", 135, 200, "failed", runs=40, actors={"auv": Sitter}, jobs=1)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "either --budget"),
        (["--budget=120", "--metric=network.delivery"], "no metric"),
        (["--budget=120", "--set=nodes.auv.level=20"], "nothing to lower"),
        (["--budget=120", "--runs=3"], "--runs"),
    ],
)
def test_bad_input_is_named(attack, words, cause):
    assert cause in attack(*words, status=2)


@pytest.mark.browser
def test_its_page_has_a_dot_for_each_jammer(attack):
    found = attack("--budget=115")
    with chromium_tab() as tab:
        tab.open("out")
        dots = tab.evaluate("Chart.instances[0].data.datasets.flatMap(({data}) => data).length")
    assert dots == 2 + 1 + found["runs"] - 1 - 4 * 3


def test_a_program_in_lock_step_may_be_the_victim(seajam):
    ranger = [sys.executable, str(EXAMPLES / "nm3_mission.py"), "{auv}", "2", "20"]
    settings = [
        f"--set=programs={json.dumps({'ranger': {'command': ranger}})}",
        "--set=duration=300",
    ]
    search = [
        "--metric=programs.ranger.metrics.answered",
        "--budget=165",
        "--standoff=300",
        "--runs=30",
    ]
    seajam("attack", "nm3-bench", *settings, *search, "--out=out")
    found = json.loads(Path("out/attack.json").read_text())
    assert found["without"]["mean"] == 1 and found["with"]["mean"] < 0.2


def test_it_stands_off_from_all_of_a_wanderers_area(attack):
    wanderer = {"motion": "random", "area": [[-300, 300], [-400, 400], 50]}
    x, y, depth = attack(
        "--budget=135", scenario=LINK | {"nodes": link(600, **SENSOR, **wanderer)}
    )["at"]
    assert math.hypot(max(abs(x) - 300, 0), max(abs(y) - 400, 0), depth - 50) >= 200
