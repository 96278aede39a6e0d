"""What `seajam compose` writes. These need no Docker engine."""

import os
import subprocess
from pathlib import Path

import pytest
import yaml
from conftest import ROOT
from harness import write_scenario


@pytest.fixture
def topology(seajam):
    def write(scenario, *options):
        seajam("compose", scenario, "--out=sea", *options)
        return yaml.safe_load(Path("sea/compose.yaml").read_text())

    return write


def test_each_actor_is_confined_with_its_own_key(topology):
    written = topology("demo")
    actors = {"auv", "buoy", "intruder", "watch", *(f"licensee.{k}" for k in range(8))}
    assert set(written["services"]) == actors | {"channel"}
    assert written["networks"] == {"sea": {"internal": True}}
    for name, service in written["services"].items():
        assert service["read_only"] and service["cap_drop"] == ["ALL"]
        assert not service["user"].startswith("0:") and "ports" not in service
        if name != "channel":
            assert [mount["source"] for mount in service["volumes"]] == [f"./keys/{name}.key"]
    assert not list(Path("sea/image").rglob("*.key"))
    assert Path("sea/keys").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("options", "published"),
    [([], "127.0.0.1:5555:5555"), (["--bind=tcp://0.0.0.0:7000"], "0.0.0.0:7000:5555")],
)
def test_port_is_published_for_an_external_actor(topology, options, published):
    services = topology(write_scenario(external=["auv"]), *options)["services"]
    assert services["channel"]["ports"] == [published] and "auv" not in services


@pytest.mark.parametrize("bind", ["7000", 'tcp://x"y:1', "tcp://127.0.0.1:70000", "tcp://[::1"])
def test_bad_address_is_refused(seajam, bind):
    scenario = write_scenario(external=["auv"])
    errors = seajam("compose", scenario, "--out=sea", f"--bind={bind}", status=2).stderr
    assert "tcp://ADDRESS:PORT" in errors and not Path("sea").exists()


@pytest.mark.parametrize(
    ("entry", "value"),
    [("modems.m", "{at: [0, 9, 9]}"), ("nodes.c", "{at: [9, 9, 9], udp_out: 9}")],
)
def test_ports_are_within_the_topology_unless_external(seajam, entry, value):
    words = ["compose", write_scenario(), f"--set={entry}={value}"]
    assert "external: true" in seajam(*words, "--out=within").stderr
    assert "--connect" in seajam(*words, "--out=outside", f"--set={entry}.external=true").stderr


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        (["nm3-bench", "--", "true"], "needs an `image`"),
        (["nm3-bench", "--image=a", "--set=modems.auv.external=true", "--", "{auv}"], "external"),
        (["nm3-bench", '--image=a"b', "--", "true"], "not an image's name"),
        (["udp-link", "--set=nodes.*.tun=sea0"], "external: true"),
    ],
)
def test_what_cannot_work_in_containers_is_refused(seajam, words, advice):
    assert advice in seajam("compose", "--out=sea", *words, status=2).stderr
    assert not Path("sea").exists()


def test_a_program_is_a_service_whose_words_stay_words(topology):
    word = 'a "b" $HOME\n{{auv}} {auv}'
    options = ["--image=mine", "--set=programs.command.user=root"]
    service = topology("nm3-bench", *options, "--", "echo", word)["services"]["command"]
    assert (service["image"], service["user"]) == ("mine", "root")
    assert service["command"][-2:] == ["echo", 'a "b" $$HOME\n{auv} /dev/shm/auv.tty']
    assert {mount["source"] for mount in service["volumes"]} == {
        "./image/root",
        "./keys/command.key",
    }


def test_nothing_is_overwritten(seajam):
    Path("scenario.yaml").write_text(text := Path(write_scenario()).read_text())
    assert "exists" in seajam("compose", "scenario.yaml", "--out=.", status=2).stderr
    assert Path("scenario.yaml").read_text() == text and not Path("keys").exists()


def test_lasting_keys_are_used(seajam, topology):
    seajam("keys", write_scenario(), "--out=lasting")
    topology("sea.yaml", "--keys=lasting")
    for key in Path("lasting").glob("*.key"):
        assert Path("sea/keys", key.name).read_text() == key.read_text()


def test_no_engine_is_a_clear_error():
    programs_only = {"PATH": os.environ["PATH"].split(os.pathsep)[0]}
    words = ["seajam", "run", "demo", "--docker"]
    done = subprocess.run(words, env=programs_only, capture_output=True, text=True)
    assert done.returncode == 3 and "needs a Docker engine" in done.stderr


@pytest.mark.parametrize("name", ["link", "chaos", "bench", "modem", "jammer"])
def test_shipped_topology_has_a_place_for_each_key(seajam, name):
    folder = ROOT / "compose" / name
    seajam("keys", folder / "scenario.yaml")
    mounts = yaml.safe_load((folder / "compose.yaml").read_text())["services"]["keys"]["volumes"]
    places = {mount.split("/keys/")[1] for mount in mounts if "/keys/" in mount}
    assert places == {key.stem for key in Path("keys").glob("*.key")}
