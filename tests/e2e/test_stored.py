"""What users stored with each release opens whole."""

import csv
import json
import shutil
from pathlib import Path

import pytest
from pages import page_data
from rig import ROOT
from sea import rows

STORED = ROOT / "tests/stored"
FIRST = STORED / "0.1.0"
CAPTURE = FIRST / "run/watch.sigmf-meta"


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_a_runs_folder_gets_its_report(seajam, release):
    shutil.copytree(STORED / release / "run", "run")
    seajam("report", "run")
    stored = STORED / release / "run/summary.json"
    assert page_data("run")["summary"] == json.loads(stored.read_text())
    assert Path("run/summary.json").read_bytes() == stored.read_bytes()


def test_a_saved_scenario_plays_as_it_did(seajam):
    seajam("run", FIRST / "run/scenario.yaml", "--inline", "--out=again")
    for name in "trace", "emissions":
        stored = rows(name, FIRST / "run")
        assert [{key: row[key] for key in stored[0]} for row in rows(name, "again")] == stored


def test_a_saved_network_in_an_ocean_runs_with_its_saved_keys(seajam):
    keys = f"--keys={STORED / '0.2.0/keys'}"
    done = seajam("run", STORED / "0.2.0/run/scenario.yaml", keys, "--json", "--no-out")
    now, then = json.loads(done.stdout), json.loads((STORED / "0.2.0/run/summary.json").read_text())
    assert now["complete"] and now["network"]["delivered"] > 0
    assert now["setting"]["actors"] == then["setting"]["actors"]
    assert [e["metric"] for e in now["expectations"]] == ["network.delivery_ratio"]


@pytest.mark.parametrize(
    "folder", ["0.1.0/sweep", "0.2.0/sweep", "0.2.0/shards", "0.2.0/python-sweep"]
)
def test_a_sweeps_journals_give_its_results(seajam, folder):
    shutil.copytree(STORED / folder, "s", ignore=shutil.ignore_patterns("*.csv"))
    seajam("report", "s")
    for name in "results.csv", "means.csv":
        stored = (STORED / folder / name).read_text()
        in_seconds = stored.replace(",20 s,", ",20,").replace(",1 min,", ",60,")
        assert Path("s", name).read_text() == in_seconds
    has_curves = ";" in next(Path("s").glob("*.journal")).read_text().split("\n")[1]
    assert bool(page_data("s")["curves"]) == has_curves


def test_an_unfinished_sweep_is_told_for_one_and_never_mixed_with_new_runs(seajam):
    shutil.copytree(STORED / "0.2.0/shards", "s", ignore=shutil.ignore_patterns("*.csv", "*-1-of*"))
    assert "2 of 4 runs are missing" in seajam("report", "s", status=2).stderr
    again = ["reference", "--set=slots=100", "--set=warmup=0", "--seeds=2", "--out=s"]
    again += ["--vary=nodes.auv.policy=random,dodge"]
    assert "different build" in seajam("sweep", *again, status=2).stderr


def test_a_capture_shows_its_jammer(seajam):
    found = json.loads(seajam("detect", CAPTURE, "--json").stdout)["recordings"][0]
    truths = [row["truth"] for row in rows("verdicts", FIRST / "run")]
    jammed = sum(count for name, count in found["counts"].items() if "jammer" in name)
    assert jammed == sum("jammer" in truth for truth in truths) > 0


def test_a_model_gives_the_classes_that_it_did(seajam):
    text = seajam("detect", CAPTURE, "--model", FIRST / "model.json", "--csv").stdout
    classes = [row["class"] for row in csv.DictReader(text.splitlines())]
    assert classes == [row["class"] for row in rows("classes", FIRST)]


def test_a_sniffer_takes_a_model_file_as_processes_and_keeps_a_copy(seajam, summary):
    shutil.copy(FIRST / "model.json", "mine.json")
    settings = ["--set=slots=20", "--set=sniffers.watch.model=mine.json", "--set=expect=[]"]
    seajam("new", "closed-loop")
    first = json.loads(seajam("run", "closed-loop.yaml", *settings, "--json", "--out=out").stdout)
    Path("mine.json").unlink()
    assert first["sniffers"]["watch"]["detection_rate"] > 0.5
    assert summary("out/scenario.yaml")["digest"] == first["digest"]


def test_the_measured_site_runs(summary):
    assert summary(FIRST / "measured-site.yaml")["nodes"]["auv"]["lost"]["jammer"] == 0
