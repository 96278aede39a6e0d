"""`programs`, and `seajam test SCENARIO -- COMMAND`, with everything on the host."""

import csv
import json
import os
import secrets
import signal
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from conftest import ROOT
from harness import finish, free_port, read_until, saved_summary, wait_until, write_scenario
from rig import EXAMPLES

pytest_plugins = ["harness"]

PING = [sys.executable, str(EXAMPLES / "nm3_ping.py"), "{auv}"]
JAMMER = [sys.executable, str(EXAMPLES / "sweep_jammer.py")]
JAMMED = "--set=jammers.intruder.strategy=static"


@pytest.fixture(autouse=True)
def python_client(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "python"), prepend=os.pathsep)


@pytest.fixture
def survivors(monkeypatch):
    """Lists the processes that the test started, however indirectly, and that are still there."""
    mark = secrets.token_hex(8)
    monkeypatch.setenv("SEAJAM_TEST_MARK", mark)

    def has_mark(process):
        try:
            return mark.encode() in (process / "environ").read_bytes()
        except OSError:
            return False

    return lambda: [int(path.name) for path in Path("/proc").glob("[0-9]*") if has_mark(path)]


def shell(script, **keys):
    return {"command": ["sh", "-c", script], **keys}


def outcome(name="command"):
    return saved_summary()["programs"][name]


@pytest.mark.parametrize(
    ("options", "address", "status"), [([], 2, 0), ([JAMMED], 2, 1), ([], 9, 1)]
)
def test_a_ping_is_the_verdict(seajam, options, address, status):
    words = ["nm3-bench", "--realtime=10", "-oout", "-jj.xml", *options, "--", *PING, address]
    done = seajam("test", *words, status=status)
    assert f"Starting program command: {sys.executable}" in done.stderr
    assert saved_summary()["complete"] and outcome()["status"] == status
    said = "no range: b'#TO\\r\\n'" if status else "750.0 m"
    assert Path("out/command.log").read_text().startswith(said)
    [case] = ElementTree.parse("j.xml").iter("testcase")
    assert case.get("name") == "program command" and said in case.findtext("system-out")
    assert len(case.findall("failure")) == status
    assert not list(Path().glob("*.tty"))


def test_the_dialogue_and_the_packets_are_saved(seajam):
    seajam("run", "nm3-bench", "--realtime=10", "-oout", "--", *PING, 2)
    rows = list(csv.DictReader(Path("out/serial.csv").read_text().splitlines()))
    assert [(row["modem"], row["from"], row["bytes"]) for row in rows] == [
        ("auv", "host", "$P002"),
        ("auv", "modem", r"$P002\r\n"),
        ("auv", "modem", r"#R002T16000\r\n"),
    ]
    trace = list(csv.DictReader(Path("out/trace.csv").read_text().splitlines()))
    assert [(row["packet"], row["addressee"]) for row in trace] == [("ping", "2"), ("ack", "1")]
    assert float(rows[2]["time_s"]) > float(trace[1]["start_s"]) + 0.5
    assert saved_summary()["packets"][0] == {
        "sender": "auv",
        "kind": "ping",
        "to": 2,
        "sent": 1,
        "decoded": 1,
    }


def test_words_meet_no_shell_and_start_from_their_file(seajam):
    words = ["$HOME; *", "", "null", 'a"\\\n', "é", "{{auv}}", "{nobody}", "--help", "x{buoy}"]
    show = [sys.executable, "-c", "import json, sys; print(json.dumps(sys.argv[1:]))"]
    seajam("new", "nm3-bench")
    Path("sub").mkdir()
    text = Path("nm3-bench.yaml").read_text() + "programs: {where: {command: [pwd, -P]}}"
    Path("sub/bench.yaml").write_text(text)
    port = f"tcp://127.0.0.1:{free_port()}"
    options = ["-oout", f"--set=modems.buoy.port={port}"]
    done = seajam("test", "sub/bench.yaml", *options, "--", *show, *words)
    assert "`nobody` is no modem" in done.stderr
    expected = [*words[:5], "{auv}", "{nobody}", "--help", f"x{port}"]
    assert json.loads(Path("out/command.log").read_text()) == expected
    assert Path("out/where.log").read_text() == f"{Path('sub').resolve()}\n"


@pytest.mark.parametrize(
    ("program", "status", "message"),
    [
        ({"command": ["./absent"]}, 1, "could not be started: ./absent: No such file"),
        (shell("kill -ABRT $$"), 1, "was killed by SIGABRT"),
        (shell("sleep 999 & sleep 999", timeout=0.3), 1, "still running at its `timeout`"),
        (shell("setsid sleep 999 & sleep 999 &"), 0, "left 2 of its children running"),
        (shell("trap '' TERM; (setsid sleep 999 &)"), 0, "left 1 of its children running"),
        (shell("setsid sleep 999 & kill -KILL $PPID; wait"), 3, "its runner was killed"),
        (shell("yes | head -c 200000000; echo the end"), 0, "floods its output"),
    ],
)
def test_an_unruly_program_is_named_and_leaves_nothing(seajam, survivors, program, status, message):
    write_scenario(slots="endless", programs={"mine": program})
    done = seajam("test", "sea.yaml", "-oout", "-jj.xml", status=status)
    assert message in done.stdout + done.stderr and not survivors()
    assert len(done.stderr) < 1e6 and Path("out/mine.log").stat().st_size < 17 << 20
    assert "flood" not in message or Path("out/mine.log").read_text().endswith("the end\n")
    assert len(list(ElementTree.parse("j.xml").iter("failure"))) == bool(status)


def test_a_program_must_end_before_the_slots_do(seajam, survivors):
    words = [write_scenario(slots=20), "--realtime=50", "-oout", "--", "sleep", 999]
    assert "still running when the slots ran out" in seajam("test", *words, status=1).stdout
    assert saved_summary()["complete"] and not survivors()


@pytest.mark.parametrize(("server", "status"), [("exec sleep 999", 0), ("exit 7", 1)])
def test_a_background_program_is_stopped_but_may_not_fail(seajam, survivors, server, status):
    client = "until [ -e up ]; do sleep 0.05; done; sleep 0.5"
    programs = {"server": shell(f"touch up; {server}", background=True), "client": shell(client)}
    seajam("test", write_scenario(programs=programs), "-oout", status=status)
    assert outcome("server")["status"] == (7 if status else 128 + signal.SIGTERM)
    assert saved_summary()["complete"] and saved_summary()["slots"] < 200 and not survivors()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_nothing_outlives_an_interrupted_test(stage, survivors, number):
    script = "setsid sleep 999 & echo going; sleep 999"
    test = stage.start("seajam", "test", "nm3-bench", "-oout", "--", "sh", "-c", script)
    read_until(test, "command | going")
    test.send_signal(number)
    finish(test, 3 if number == signal.SIGINT else -number)
    wait_until(lambda: not survivors())
    assert not saved_summary()["complete"]


@pytest.mark.parametrize(
    ("expectation", "command", "status"),
    [
        ({"metric": "nodes.auv.absent_slots", "max": 0}, "true", 0),
        ({"metric": "nodes.auv.absent_slots", "min": 1}, "true", 1),
        ({"metric": "nodes.auv.absent_slots", "max": 0, "slots": [0, 150]}, "true", 2),
        ({"metric": "programs.command.status", "min": 1, "max": 1}, "false", 0),
        ({"metric": "programs.command.status", "min": 1, "max": 1}, "true", 1),
        ({"metric": "programs.command.status", "min": 1}, "./absent", 1),
    ],
)
def test_expectations_are_judged_on_what_ran(seajam, expectation, command, status):
    seajam("test", write_scenario(expect=[expectation]), "--", command, status=status)


def test_a_program_plays_an_actor(seajam, summary):
    write_scenario(programs={"agent": {"command": JAMMER, "plays": "intruder"}})
    assert "To join" not in seajam("test", "sea.yaml", "-oout").stderr
    shipped = summary("sea.yaml", {"programs": "null", "jammers.intruder.strategy": "sweep"})
    assert saved_summary()["nodes"] == shipped["nodes"] and outcome("agent")["status"] == 0


@pytest.mark.parametrize("command", ["true", "false"])
def test_a_player_that_never_joins_fails_at_once(seajam, command):
    write_scenario(programs={"agent": {"command": [command], "plays": "intruder"}})
    assert "`intruder` lost its program `agent`" in seajam("test", "sea.yaml", status=3).stderr


def test_other_commands_start_nothing(seajam):
    write_scenario(slots=20, programs={"mine": shell("touch started")})
    seajam("check", "sea.yaml")
    seajam("sweep", "sea.yaml", "--vary=slots=10,20", "--out=swept")
    seajam("report", "swept")
    assert "starts no program" in seajam("run", "sea.yaml", "--inline", status=2).stderr
    assert not Path("started").exists()


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("a: {command: ./x -v}", "a command is a list of words"),
        ("a: {command: [x, {auv}]}", "put this word in quotes"),
        ("a: {command: [x], plays: intrder}", "did you mean `intruder`"),
        ("a: {command: [x], plays: auv}, b: {command: [x], plays: auv}", "`a` plays it already"),
        ("auv: {command: [x]}", "the name is taken in `nodes`"),
        ("../a: {command: [x]}", "a name has up to"),
    ],
)
def test_bad_programs_are_refused(seajam, entry, message):
    done = seajam("check", write_scenario(), f"--set=programs={{{entry}}}", status=2)
    assert message in done.stderr


def test_a_drawn_seed_is_printed(seajam):
    write_scenario(slots=5, seed="random", expect=[{"metric": "transmissions", "min": 0}])
    said = seajam("test", "sea.yaml", "--inline", "-oout").stdout
    assert f"Drew the seed {saved_summary()['seed']}\n" in said


@pytest.mark.parametrize(("bound", "status"), [("min", 0), ("max", 1)])
def test_a_served_run_is_judged_over_all_its_seeds(seajam, stage, bound, status):
    stage.prepare(slots=50, expect=[{"metric": "nodes.auv.throughput", bound: 0.1, "seeds": 3}])
    served = stage.start("seajam", "test", "sea.yaml", "--serve=keys/_channel.key")
    stage.endpoint = next(line for line in served.stdout if "tcp://" in line).split()[-1]
    stage.actors()
    verdict = seajam("test", "sea.yaml", "--inline", status=status).stdout.splitlines()[1]
    assert verdict in served.stdout.read()
    finish(served, status)
