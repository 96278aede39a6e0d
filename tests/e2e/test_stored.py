"""What users stored with 0.1.0 opens whole, and its examples still run."""

import csv
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from rig import ROOT, Rig, free_udp_ports
from sea import rows

STORED = ROOT / "tests/stored/0.1.0"
CAPTURE = STORED / "run/watch.sigmf-meta"


def example(name, *words):
    environment = os.environ | {"PYTHONPATH": str(ROOT / "python")}
    command = [sys.executable, STORED / "examples" / name, *map(str, words)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, env=environment)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_runs_folder_gets_its_report(seajam):
    shutil.copytree(STORED / "run", "run")
    seajam("report", "run")
    stored = json.loads(Path("run/summary.json").read_text())
    assert stored["digest"] in Path("run/report.html").read_text()
    assert Path("run/summary.json").read_bytes() == (STORED / "run/summary.json").read_bytes()


def test_a_saved_scenario_plays_as_it_did(seajam):
    seajam("run", STORED / "run/scenario.yaml", "--inline", "--out=again")
    for name in "trace", "emissions":
        stored = rows(name, STORED / "run")
        assert [{key: row[key] for key in stored[0]} for row in rows(name, "again")] == stored


def test_a_capture_shows_its_jammer(seajam):
    found = json.loads(seajam("detect", CAPTURE, "--json").stdout)["recordings"][0]
    truths = [row["truth"] for row in rows("verdicts", STORED / "run")]
    jammed = sum(count for name, count in found["counts"].items() if "jammer" in name)
    assert jammed == sum("jammer" in truth for truth in truths) > 0


def test_a_model_gives_the_classes_that_it_did(seajam):
    text = seajam("detect", CAPTURE, "--model", STORED / "model.json", "--csv").stdout
    classes = [row["class"] for row in csv.DictReader(text.splitlines())]
    assert classes == [row["class"] for row in rows("classes", STORED)]


def test_the_duel_runs():
    assert 0.2 < float(example("duel.py").split()[1].rstrip(",")) < 0.8


def test_the_gymnasium_agent_runs():
    pytest.importorskip("gymnasium")
    assert example("gym_agent.py")


def test_the_measured_site_runs(summary):
    assert summary(STORED / "examples/measured-site.yaml")["nodes"]["auv"]["lost"]["jammer"] == 0


def test_the_external_jammer_joins(summary):
    settings = {"slots": 200, "jammers.intruder.waveform": "tone"}
    with Rig("vs-sweep", settings | {"expect": "[]", "jammers.intruder.external": True}) as rig:
        example("sweep_jammer.py", *rig.invitation()[1:])
        assert rig.summary()["nodes"]["auv"]["jam_probability"] == 0.125


def test_the_modem_is_pinged():
    with Rig("nm3-bench", {}, "--realtime=4") as rig:
        rig.await_ports(2)
        assert " m" in example("nm3_ping.py", "auv.tty", 2)


def test_the_datagram_is_answered():
    way_in, way_out = free_udp_ports(2)
    ports = {"nodes.auv.udp_in": way_in, "nodes.buoy.udp_out": way_out}
    with Rig("udp-link", ports, "--realtime=20") as rig:
        rig.await_ports(2)
        assert example("udp_request.py", way_in, way_out)
