"""The shipped scenarios, and `seajam test`."""

from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

SHIPPED = Path(__file__).resolve().parents[2] / "compose" / "scenarios"
JUDGED = sorted(p.stem for p in SHIPPED.glob("*.yaml") if "expect" in yaml.safe_load(p.read_text()))

BUSY_SCRIPT = """[
  {slot: 20, set: {jammers.intruder.strategy: reactive, sea.wind: 15 m/s}},
  {slot: 40, set: {jammers.intruder: {strategy: ack-forger, waveform: chirp}}},
  {slot: 60, set: {primaries.licensee.idle_to_busy: 0.5, nodes.auv.at: [-200, 0, 80]}},
  {slot: 80, set: {jammers.intruder.strategy: deceptive, nodes.buoy.active: false}},
  {slot: 90, set: {nodes.buoy: {active: true, waypoints: [[400, 0, 20]]}}},
  {slot: 100, set: {jammers.intruder.strategy: mimic, sniffers.watch.active: false}},
  {slot: 104, set: {jammers.intruder.strategy: learner}},
  {slot: 110, set: {jammers.intruder.strategy: predictor, sniffers.watch.active: true}}]"""


@pytest.mark.parametrize("name", JUDGED)
def test_a_shipped_scenario_meets_its_expectations(seajam, name):
    assert ", 0 failed" in seajam("test", name, "--inline").stdout


def test_every_shipped_scenario_is_listed_and_valid(seajam):
    listing = seajam("new").stdout
    for path in SHIPPED.glob("*.yaml"):
        assert f"\n{path.stem} " in "\n" + listing
        seajam("check", path.stem)


def test_a_scripted_run_is_the_same_as_processes(summary):
    settings = {
        "slots": 130,
        "warmup": 20,
        "script": BUSY_SCRIPT,
        "expect": "[]",
        "band.channels": 3,
        "jammers.intruder.count": 2,
        "nodes.auv.mab_aca.training": 10,
    }
    inline = summary("demo", settings)
    assert summary("demo", settings, transport="processes") == inline == summary("demo", settings)
    assert summary("demo", settings | {"seed": 2})["digest"] != inline["digest"]


def test_a_miss_fails_the_test_and_shows_in_junit(seajam):
    Path("a&<b>.yaml").write_text((SHIPPED / "vs-sweep.yaml").read_text())
    expect = "[{metric: nodes.auv.jam_probability, max: 0.1}, {metric: transmissions, min: 80}]"
    done = seajam(
        "test", "a&<b>.yaml", "--set=slots=80", f"--set=expect={expect}", "--junit=j.xml", status=1
    )
    assert "MISSED nodes.auv.jam_probability = 0.125 (max 0.1" in done.stdout
    assert "ok     transmissions = 80" in done.stdout
    suite = ElementTree.parse("j.xml").find("testsuite")
    assert suite.attrib == {"name": "a&<b>.yaml", "tests": "2", "failures": "1", "errors": "0"}
    assert "0.125" in suite.find("testcase/failure").get("message")


def test_the_mean_is_over_the_seeds_from_the_scenarios_own(seajam, summary):
    sent = [summary("reference", {"slots": 50, "seed": seed})["transmissions"] for seed in (5, 6)]
    assert sent[0] != sent[1]
    mean = sum(sent) / 2
    expect = f"[{{metric: transmissions, seeds: 2, min: {mean}, max: {mean}}}]"
    seajam("test", "reference", "--inline", "--seed=5", "--set=slots=50", f"--set=expect={expect}")


def test_nothing_to_measure_is_an_error_and_never_a_pass(seajam):
    expect = "--set=expect=[{metric: nodes.buoy.jam_probability, max: 1}]"
    assert "nothing to measure" in seajam("test", "stale", "--inline", expect, status=2).stdout
    assert "tests nothing" in seajam("test", "reference", status=2).stderr


def test_one_bad_scenario_does_not_hide_the_others(seajam):
    done = seajam("test", "missing.yaml", "vs-sweep", "--inline", "--junit=j.xml", status=2)
    assert "1 passed, 1 failed" in done.stdout
    assert ElementTree.parse("j.xml").getroot().get("errors") == "1"
