"""Runs in containers. Each test removes what it made, and nothing else."""

import os
import secrets
import shlex
import shutil
import signal
import subprocess
import time
from pathlib import Path
from types import SimpleNamespace
from urllib.request import ProxyHandler, build_opener

import pytest
import yaml
from conftest import BUILD, ROOT
from harness import (
    finish,
    free_port,
    read_until,
    saved_summary,
    wait_for_frames,
    wait_until,
    write_scenario,
)

pytest_plugins = ["harness"]


def succeeds(*words):
    return shutil.which(words[0]) and subprocess.run(words, capture_output=True).returncode == 0


COMPOSE = ["docker", "compose"] if succeeds("docker", "compose", "version") else ["docker-compose"]
pytestmark = [
    pytest.mark.docker,
    pytest.mark.skipif(not succeeds(*COMPOSE, "version"), reason="Compose is not installed"),
]


def output(*words, status=0, **options):
    done = subprocess.run(words, capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def made_for(project):
    label = f"--filter=label=com.docker.compose.project={project}"
    return output("docker", "ps", "-aq", label) + output("docker", "network", "ls", "-q", label)


@pytest.fixture(scope="module")
def image(docker, tmp_path_factory):
    """Programs that differ from all others by a few bytes, so their image is ours to remove."""
    folder = tmp_path_factory.mktemp("image")
    for program in BUILD.glob("seajam*"):
        if program.is_file():
            shutil.copy(program, folder)
    with open(folder / "seajam", "ab") as program:
        program.write(secrets.token_bytes(8))
    output(folder / "seajam", "compose", "demo", "--out", folder)
    name = yaml.safe_load((folder / "compose.yaml").read_text())["services"]["channel"]["image"]
    yield SimpleNamespace(name=name, folder=folder)
    succeeds("docker", "image", "rm", name)


def static_busybox():
    busybox = shutil.which("busybox")
    if not busybox or succeeds("ldd", busybox):
        pytest.skip("busybox-static is not installed")
    return busybox


@pytest.fixture(scope="module")
def guest(docker, tmp_path_factory):
    """A user's image, with none of seajam's libraries."""
    folder, name = tmp_path_factory.mktemp("guest"), f"seajam-test-{secrets.token_hex(4)}"
    shutil.copy(static_busybox(), folder)
    (folder / "Dockerfile").write_text('FROM scratch\nCOPY busybox /bin/\nCMD ["unused"]')
    output("docker", "build", "--tag", name, folder)
    yield name
    succeeds("docker", "image", "rm", name)


def ping(device):
    script = f"exec 3<>{device}; printf '$P002' >&3; head -n 2 <&3 | grep R002T16000"
    return ["busybox", "sh", "-c", script]


@pytest.fixture(autouse=True)
def programs_of_the_image(workspace, image, monkeypatch):
    monkeypatch.setenv("PATH", str(image.folder), prepend=os.pathsep)


@pytest.fixture
def compose():
    """Runs Compose in ./sea, under a project name of the test's own."""
    project = f"seajam-test-{secrets.token_hex(4)}"

    def run(*words, status=0):
        return output(*COMPOSE, "-p", project, *words, cwd=run.folder, status=status)

    run.folder, run.project = Path("sea").resolve(), project
    yield run
    if (run.folder / "compose.yaml").exists():
        run("down", "--volumes", "--timeout=0")


class DockerRun:
    """A `seajam run --docker`, which must leave nothing behind."""

    def __init__(self, stage, *words):
        Path("tmp").mkdir()
        environment = os.environ | {"TMPDIR": str(Path("tmp").resolve())}
        self.process = stage.start("seajam", "run", "--docker", "-oout", *words, env=environment)
        stage.cleanup.callback(self.process.wait)
        stage.cleanup.callback(self.process.terminate)  # so that it takes its containers down

        def read_project():
            for path in Path("tmp").glob("*/compose.yaml"):
                if written := yaml.safe_load(path.read_text()):
                    return written["services"]["buoy"]["container_name"].removesuffix("-buoy")

        self.project = wait_until(read_project)

    def finish(self, status):
        errors = self.process.communicate(timeout=300)[1]
        assert self.process.returncode == status, errors
        assert not made_for(self.project) and not list(Path("tmp").iterdir())
        assert {path.owner() for path in Path("out").iterdir()} == {Path().owner()}
        return errors


def test_same_digest_as_inline(stage, summary, image):
    DockerRun(stage, "demo", "--set=slots=200").finish(0)
    assert summary("demo", {"slots": 200})["digest"] == saved_summary()["digest"]
    assert int(output("docker", "image", "inspect", "--format={{.Size}}", image.name)) < 80e6


def test_awkward_names_and_a_model_file(seajam, summary, compose):
    """A second `up` keeps the results of the first."""
    model = Path('a $HOME: "b"/model.json')
    model.parent.mkdir()
    shutil.copy(ROOT / "lib/detection/models/paper.json", model)
    nodes = {"Channel": {"at": [0, 0, 9], "send_to": "007"}, "007": {"at": [90, 0, 9]}}
    sniffers = {"no": {"at": [0, 50, 9], "model": str(model)}}
    write_scenario(slots=20, nodes=nodes, jammers={}, sniffers=sniffers)
    seajam("compose", "sea.yaml", "--out=sea", umask=0o077)
    compose("up")
    compose("up")
    first, second = Path("sea/results").iterdir()
    digests = {saved_summary(first)["digest"], saved_summary(second)["digest"]}
    assert digests == {summary("sea.yaml")["digest"], summary(first / "scenario.yaml")["digest"]}
    assert len(digests) == 1


def test_host_process_joins_a_topology(stage, seajam, summary, compose):
    scenario = write_scenario(external=["auv"])
    invitation = seajam("compose", scenario, "--out=sea", "--bind=tcp://127.0.0.1:*").stderr
    compose("up", "--detach")
    finish(stage.start(*shlex.split(invitation.splitlines()[-1])), 0)
    [folder] = Path("sea/results").iterdir()
    wait_until(lambda: saved_summary(folder)["complete"])
    assert saved_summary(folder)["digest"] == summary(write_scenario())["digest"]


def test_pause_and_disconnection_lose_nothing(stage, summary):
    """The external node paces the test: nothing can finish while it is stopped."""
    run = DockerRun(stage, write_scenario(external=["auv"], slots=2500, deadline=30))
    auv = stage.start(*shlex.split(read_until(run.process, "--connect")))
    wait_for_frames("out/unfinished")
    network, buoy = f"{run.project}_sea", f"{run.project}-buoy"
    for fault, repair in [
        (["pause"], ["unpause"]),
        (["network", "disconnect", network], ["network", "connect", network]),
    ]:
        auv.send_signal(signal.SIGSTOP)
        output("docker", *fault, buoy)
        auv.send_signal(signal.SIGCONT)
        time.sleep(2.5)
        auv.send_signal(signal.SIGSTOP)
        output("docker", *repair, buoy)
        auv.send_signal(signal.SIGCONT)
        wait_for_frames("out/unfinished")
    finish(auv, 0)
    run.finish(0)
    assert saved_summary()["digest"] == summary(write_scenario(slots=2500))["digest"]


@pytest.mark.parametrize(
    ("fault", "cause"), [("kill", "exited with status 137"), ("pause", "did not answer")]
)
def test_lost_container_is_named(stage, fault, cause):
    run = DockerRun(stage, write_scenario(slots=10**8, deadline=2))
    wait_for_frames("out/unfinished")
    output("docker", fault, f"{run.project}-buoy")
    assert f"`buoy` {cause}" in run.finish(3)
    assert not saved_summary()["complete"]


def test_killed_container_may_rejoin_until_ctrl_c(stage):
    run = DockerRun(stage, write_scenario(slots=10**8, on_loss="continue"))
    wait_for_frames("out/unfinished")
    output("docker", "kill", f"{run.project}-intruder")
    read_until(run.process, "Going on without it")
    output("docker", "start", f"{run.project}-intruder")
    jamming = Path("out/unfinished/emissions.csv")
    size = jamming.stat().st_size
    wait_until(lambda: jamming.stat().st_size > size + 10_000)
    run.process.send_signal(signal.SIGINT)
    assert "Ctrl-C" in run.finish(3)
    [absence] = saved_summary()["absences"]
    assert absence["actor"] == "intruder" and absence["from_slot"] < absence["to_slot"]


def test_reader_that_leaves_ends_the_run_with_its_results(stage):
    run = DockerRun(stage, write_scenario(slots=10**8), "--live")
    read_until(run.process, "auv -> buoy")
    run.process.stderr.close()
    run.finish(3)
    assert "SIGPIPE" in saved_summary()["stopped_by"] and saved_summary()["slots"] > 0


def test_killed_launcher_leaves_only_its_results(stage):
    run = DockerRun(stage, write_scenario(slots=10**8))
    wait_for_frames("out/unfinished")
    run.process.kill()
    run.finish(-signal.SIGKILL)  # the janitor holds its output open
    assert saved_summary()["stopped_by"] and saved_summary()["slots"] > 0


def test_a_program_finds_its_serial_device_in_its_container(stage, guest):
    port = "--set=modems.auv.port=/dev/ttyUSB0"
    run = DockerRun(stage, "nm3-bench", port, f"--image={guest}", "--", *ping("/dev/ttyUSB0"))
    run.finish(0)
    assert saved_summary()["complete"] and saved_summary()["programs"]["command"]["status"] == 0
    assert "#R002T16000" in Path("out/command.log").read_text()


@pytest.mark.parametrize(("strategy", "status"), [("none", 0), ("static", 1)])
def test_a_topology_exits_with_the_verdict(seajam, compose, guest, strategy, status):
    options = [f"--set=jammers.intruder.strategy={strategy}", f"--image={guest}", "--realtime=5"]
    seajam("compose", "nm3-bench", "--out=sea", *options, "--", *ping("{auv}"))
    compose("up", "--exit-code-from=channel", status=status)
    [folder] = Path("sea/results").iterdir()
    assert saved_summary(folder)["complete"]
    assert f'failures="{status}"' in (folder / "junit.xml").read_text()


def test_a_run_in_containers_is_watched_and_steered_from_the_host(stage, seajam, summary):
    run = DockerRun(stage, write_scenario(slots="endless"), "--realtime=20", "--view")
    url = read_until(run.process, "The live page").split()[-1]
    wait_for_frames("out/unfinished")
    with build_opener(ProxyHandler({})).open(url.replace("/?", "/events?")) as events:
        assert any(b'"fate":"delivered"' in line for line in events)
    seajam("set", "out", "jammers.intruder.strategy=reactive")
    wait_for_frames("out/unfinished")
    run.process.send_signal(signal.SIGINT)
    run.finish(0)
    assert saved_summary()["setting"]["script"][0]["live"]
    assert summary("out/scenario.yaml")["digest"] == saved_summary()["digest"]


def test_a_topology_is_steered_from_the_host(seajam, compose, summary):
    seajam("compose", write_scenario(slots="endless"), "--out=sea", "--realtime=20")
    compose("up", "--detach")
    [folder] = wait_until(lambda: list(Path("sea/results").iterdir()))
    wait_for_frames(folder)
    seajam("set", "sea", "nodes.auv.at=[100, 0, 50]")
    wait_for_frames(folder)
    compose("kill", "-s", "SIGINT", "channel")
    wait_until(lambda: "stopped_by" in saved_summary(folder))
    assert summary(folder / "scenario.yaml")["digest"] == saved_summary(folder)["digest"]


@pytest.fixture
def shipped(stage, compose, image, monkeypatch):
    """compose/Dockerfile needs a registry, so this build's programs stand in for its own."""
    busybox = static_busybox()
    shutil.copytree(image.folder / "image", "image")
    for program in [busybox, ROOT / "compose/hand-out-keys"]:
        shutil.copy(program, "image/root/bin")
    output("docker", "build", "--tag", compose.project, "image")
    stage.cleanup.callback(succeeds, "docker", "image", "rm", compose.project)
    stage.cleanup.callback(compose, "down", "--timeout=0")
    shutil.copytree(ROOT / "compose", "compose", ignore=shutil.ignore_patterns("results", "key"))
    monkeypatch.setenv("SEAJAM_IMAGE", compose.project)
    monkeypatch.setenv("SEAJAM_USER", f"{os.getuid() or 1000}:{os.getgid() or 1000}")


def test_shipped_topology_with_a_node_on_a_virtual_modem(shipped, compose):
    compose.folder = Path("compose/trial").resolve()
    compose("up", "--exit-code-from=channel")
    assert Path("compose/trial/results/auv/frames.csv").read_text().count("acknowledged") >= 2


def test_shipped_topology(shipped, stage, summary, compose, monkeypatch):
    compose.folder = Path("compose/bench").resolve()
    port = free_port()
    monkeypatch.setenv("SEAJAM_PORT", str(port))
    words = [*COMPOSE, "-p", compose.project, "up", "--exit-code-from=channel"]
    up = stage.start(*words, cwd=compose.folder)
    wait_until(lambda: list(Path("compose/bench/results").glob("*")) or up.poll() is not None)
    node = ["seajam-node", f"--connect=tcp://127.0.0.1:{port}", "--key=compose/bench/key/key"]
    finish(stage.start(*node), 0)
    finish(up, 0)
    [folder] = Path("compose/bench/results").iterdir()
    assert saved_summary(folder)["complete"]
    inline = summary("compose/bench/scenario.yaml", {"nodes.auv.external": "false"})
    assert saved_summary(folder)["digest"] == inline["digest"]
