"""Audio modems in live runs: their ports, their hosts' faults, and who meets their sound."""

import contextlib
import json
import os
import shutil
import signal
import socket
import subprocess
import threading
from pathlib import Path

import numpy as np
import pytest
from harness import PATIENCE_S, Puppet, finish, free_port, wait_until
from rig import Rig
from sea import loss_db, rows
from seajam import wire
from waves import (
    FULL_SCALE_DB,
    LEVEL_DB,
    RATE,
    band_db,
    db,
    modems,
    read_wav,
    save,
    tone,
    wenz,
    write_wav,
)

pytest_plugins = ["harness", "waves"]

needs_minimodem = pytest.mark.skipif(not shutil.which("minimodem"), reason="no minimodem")
TEXT = "The quick brown fox, 0123456789."
RAW = "-t raw -r 48000 -c 1 -b 16 -e signed"


def pcm(samples):
    return np.round(samples * 32767).astype("<i2").tobytes()


def hear_until_it_stops(read, threshold=0.01, encoding="<i2", rate=RATE):
    """Reads until a sound has come and half a second of quiet after it; gives that sound."""
    scale, blocks, quiet = 32768 if encoding == "<i2" else 1, [], 0
    while quiet < 5:
        block = np.frombuffer(read(rate // 10 * np.dtype(encoding).itemsize), encoding) / scale
        is_loud = np.abs(block).max() > threshold
        blocks += [block] if is_loud or blocks else []
        quiet = 0 if is_loud or not blocks else quiet + 1
    heard = np.concatenate(blocks)
    loud = np.flatnonzero(np.abs(heard) > threshold)
    return heard[loud[0] : loud[-1] + 1]


@contextlib.contextmanager
def live(scenario, *args, ports=2):
    with Rig(save({"slots": "endless", **scenario}), None, *args) as rig:
        rig.await_ports(ports)
        yield rig


# ---- Ports ----


def test_a_tone_crosses_from_pipe_to_pipe_whole_and_at_its_level():
    with live({"modems": modems(buffer="1 s")}, "--realtime=2") as rig, open("b.rx", "rb") as rx:
        sender = threading.Thread(target=Path("a.tx").write_bytes, args=[pcm(tone(5000, 2) / 2)])
        sender.start()
        heard = hear_until_it_stops(rx.read, 0.005)
        sender.join()
        audio = rig.interrupt()["modems"]["a"]["audio"]
    expected = LEVEL_DB + db(1 / 4) - loss_db([0] * 3, [500, 0, 0], 5)
    assert len(heard) == pytest.approx(2 * RATE + audio["gap_s"] * RATE, abs=10)
    assert band_db(heard, 4000, 6000) == pytest.approx(
        expected - db(len(heard) / RATE / 2), abs=0.3
    )
    assert audio["sent_s"] == pytest.approx(2, abs=0.03 + 0.02 * audio["gaps"])
    assert not list(Path().glob("*.[rt]x"))


def test_sockets_carry_each_modems_rate_and_encoding():
    ports, ends = [free_port(), free_port()], modems(rate="44.1 kHz")
    ends["b"] |= {"rate": 16000, "encoding": "f32le", "full_scale": 150}
    for end, port in zip(ends.values(), ports, strict=True):
        end["port"] = f"tcp://127.0.0.1:{port}"
    with live({"modems": ends}, "--realtime=2") as rig:
        a, b = (socket.create_connection(("127.0.0.1", port), PATIENCE_S) for port in ports)
        with a, b, b.makefile("rb") as rx:
            rx.read(4)
            a.sendall(pcm((tone(3000, 1, 44100) + tone(11000, 1, 44100)) / 2))
            heard = hear_until_it_stops(rx.read, 0.02, "<f4", 16000)
        rig.interrupt()
    expected = LEVEL_DB + db(1 / 4) - loss_db([0] * 3, [500, 0, 0], 3) + FULL_SCALE_DB - 150
    assert band_db(heard, 2000, 4000, 16000) == pytest.approx(expected, abs=0.3)
    assert band_db(heard, 4900, 5100, 16000) < expected - 40  # where 11 kHz would fold to


def test_part_of_a_sample_does_not_put_the_next_host_out_of_step():
    ends = modems(port=f"tcp://127.0.0.1:{(port := free_port())}")
    with live({"modems": ends}, "--realtime=2") as rig, open("b.rx", "rb") as rx:
        for content in (bytes(3), pcm(tone(2000, 0.3))):
            with socket.create_connection(("127.0.0.1", port)) as host:
                host.sendall(content)
        heard = hear_until_it_stops(rx.read)
        assert rig.interrupt()["modems"]["a"]["audio"]["gaps"] == 0
    assert band_db(heard, 1900, 2100) > band_db(heard, 3000, 24000) + 30


def test_a_pipe_never_replaces_a_file_nor_is_shared(seajam):
    Path("b.rx").write_text("mine")
    assert "b.rx is there already" in seajam("run", save({}), "--no-out", status=3).stderr
    assert Path("b.rx").read_text() == "mine" and not Path("b.tx").exists()
    Path("b.rx").unlink()
    os.mkfifo("a.tx")  # as a killed modem leaves it
    with live({}) as rig:
        assert "in use" in seajam("run", "s.yaml", "--no-out", status=3).stderr
        assert Path("b.tx").is_fifo() and Path("b.rx").is_fifo()
        rig.interrupt()


@pytest.mark.parametrize(
    "setting, cause",
    [
        ("modems.a.port=pty:x", "samples need pipe:PATH"),
        ("modems.a={at: [0, 0, 1], port: 'pipe:x'}", "pipes are for"),
        ("modems.a.rate=1 kHz", "rate"),
        ("modems.b.port=pipe:a", "has this port too"),
    ],
)
def test_a_wrong_port_or_rate_is_refused(seajam, setting, cause):
    assert cause in seajam("check", save({}), "--set", setting, status=2).stderr


def test_a_topology_refuses_pipes(seajam):
    assert "tcp://" in seajam("compose", save({}), "--out=sea", status=2).stderr


# ---- Hosts' faults ----


def test_a_host_that_stalls_in_mid_sound_makes_a_gap_and_one_that_pauses_does_not():
    burst = pcm(tone(2000, 0.2))
    with (
        live({"modems": modems(buffer="10 ms")}, "--realtime=2") as rig,
        open("a.tx", "wb", 0) as tx,
        open("b.rx", "rb") as rx,
    ):
        for content in (burst, burst + bytes(8), burst + bytes(8)):
            tx.write(content)
            hear_until_it_stops(rx.read)
        audio = rig.interrupt()["modems"]["a"]["audio"]
    assert audio["gaps"] == 1 and audio["gap_s"] > 0.5


def test_hosts_that_do_not_read_stall_nothing_and_their_losses_are_counted():
    ends = modems(port=f"tcp://127.0.0.1:{(port := free_port())}")
    ends["c"] = {"model": "audio", "at": [9, 9, 9]}
    with (
        live({"modems": ends}, "--realtime=50", ports=3) as rig,
        socket.create_connection(("127.0.0.1", port)),
        open("b.rx", "rb"),
    ):
        with open("c.rx", "rb") as rx:
            rx.read(2 * 10 * RATE)
        result = rig.interrupt()["modems"]
    for name in "ab":
        assert result[name]["audio"]["overruns"] >= 1 and result[name]["audio"]["overrun_s"] > 4


def test_an_external_modem_that_stands_still_holds_nothing_up(stage):
    with Rig(
        save({"slots": "endless", "modems": modems(external=True)}), None, "--realtime=5"
    ) as rig:
        modem = stage.start(*rig.invitation())
        rig.await_ports(1)
        with open("b.rx", "rb") as rx:
            rx.read(2)
            modem.send_signal(signal.SIGSTOP)
            rx.read(2 * 4 * RATE)
            modem.send_signal(signal.SIGCONT)
        audio = rig.interrupt()["modems"]["a"]["audio"]
    assert audio["overruns"] >= 1 and audio["overrun_s"] > 1


def test_a_modem_with_no_host_loses_nothing_and_draws_its_listening_power(summary):
    result = summary(
        save({"slots": 4, "timing": {"slot": 1}}), {}, "--realtime=50", transport="processes"
    )
    assert set(result["modems"]["a"]["audio"].values()) == {0}
    assert result["modems"]["a"]["energy_j"] == pytest.approx(0.4)


@pytest.mark.parametrize(
    "name, role, samples, cause",
    [
        ("a", wire.MODEM, [np.nan], "no number"),
        ("a", wire.MODEM, [0] * RATE, "queued more than"),
        ("j", wire.JAMMER, [0], "only an audio modem"),
    ],
)
def test_samples_that_break_the_rules_lose_their_sender(stage, name, role, samples, cause):
    actor = {"at": [0, 0, 9], "external": True}
    section = (
        {"modems": {"a": actor | {"model": "audio"}}} if name == "a" else {"jammers": {"j": actor}}
    )
    Path("sea.yaml").write_text(json.dumps(section))
    subprocess.run(["seajam", "keys", "sea.yaml", "--out=keys"], check=True)
    channel, puppet = stage.channel(), Puppet(stage, name, role)
    puppet.send(
        plan=wire.Plan(turn=puppet.expect("wake").turn, audio=wire.AudioOut(samples=samples))
    )
    assert cause in finish(channel, 3)


# ---- Its sound among the others' ----

NODES = {
    "auv": {"at": [0, 100, 50], "send_to": "buoy", "policy": "aloha", "channel": 2, "load": 1},
    "buoy": {"at": [300, 100, 50]},
}


def play_throughout(scenario, samples, slots=12):
    """`a` sends the samples in a loop. Gives the summary, and keeps the results."""
    Path("sound").write_bytes(pcm(samples))
    host = {
        "command": ["sh", "-c", "while cat sound; do :; done > {a}.tx; true"],
        "background": True,
    }
    scenario = {"modems": {"a": modems(b=[0, 0, 0], level=190)["a"]}, **scenario}
    scenario |= {"slots": "endless", "programs": {"host": host}}
    with Rig(save(scenario), None, "--realtime=10", "--out", "out") as rig:
        wait_until(
            lambda: Path("out/emissions.csv").exists() and len(rows("emissions")) > 60 * slots
        )
        return rig.interrupt()


@pytest.mark.parametrize("frequencies, harms", [([11000], True), ([9000, 13000], False)])
def test_its_sound_harms_frames_only_in_the_band_that_it_fills(frequencies, harms):
    play_throughout({"nodes": NODES}, sum(tone(hz, 5) for hz in frequencies) / 2, slots=8)
    times = [float(row["start_s"]) for row in rows("emissions")]
    fates = [
        row["fate"]
        for row in rows("trace")
        if row["sender"] == "auv"
        and sum(0 < float(row["start_s"]) + 0.3 - time < 0.2 for time in times) >= 9
        and row["fate"] != "unfinished"
    ]
    assert len(fates) >= 3 and set(fates) == {"collision" if harms else "delivered"}


def test_a_sniffer_hears_its_very_samples():
    frequencies = [7013, 12345, 20001]
    sent = sum(tone(hz, 5) * size for hz, size in zip(frequencies, [0.01, 0.02, 0.04], strict=True))
    play_throughout({"sniffers": {"s": {"at": [300, 0, 50], "save": True}}}, sent, slots=5)
    meta = json.loads(Path("out/s.sigmf-meta").read_text())
    windows = np.fromfile("out/s.sigmf-data", "<f4").reshape(len(meta["captures"]), -1)
    windows = windows.astype(float) / np.sqrt(2 * 10 ** (FULL_SCALE_DB / 10))
    for hz, size in zip(frequencies, [0.01, 0.02, 0.04], strict=True):
        level = max(band_db(window, hz - 6040, hz - 5960, 32000) for window in windows)
        expected = 190 + 2 * db(size) - loss_db([0] * 3, [300, 0, 0], hz / 1000)
        assert level == pytest.approx(expected, abs=0.1)


@pytest.mark.parametrize("hz, sent", [(11000, False), (15000, True)])
def test_nodes_sense_a_recording_where_it_lies(summary, hz, sent):
    jammer = {"at": [0, 0, 50], "strategy": "static", "channel": 0, "continuous": True}
    jammer["recording"] = write_wav("tone.wav", tone(hz, 0.1))
    nodes = NODES | {"auv": NODES["auv"] | {"policy": "hop"}}
    scenario = {"modems": {}, "nodes": nodes, "jammers": {"j": jammer}, "slots": 50}
    scenario |= {
        "band": {"from": 10000, "to": 12000, "channels": 1},
        "sensing": {"model": "perfect"},
    }
    del nodes["auv"]["channel"]
    assert (summary(save(scenario))["nodes"]["auv"]["sent"] > 40) == sent


def test_frames_meet_the_recorded_noise_and_results_keep_the_recordings(seajam, summary):
    hiss = np.random.default_rng(1).normal(0, 0.1, RATE)
    scenario = {"modems": {}, "nodes": NODES, "slots": 5}
    scenario["sea"] = {"noise": {"file": write_wav("hiss.wav", hiss), "level": 120}}
    scenario["jammers"] = {
        "j": {"at": [9000, 0, 50], "recording": write_wav("j.wav", tone(900, 1))}
    }
    result = json.loads(seajam("run", save(scenario), "--inline", "--json", "--out=out").stdout)
    expected = 170 - loss_db([0] * 3, [300, 0, 0], 11) - (120 + db(2000 / 24000))
    assert float(rows("trace")[0]["snr_db"]) == pytest.approx(expected, abs=0.3)
    write_wav("hiss.wav", hiss[::-1])
    assert summary("out/scenario.yaml", transport="processes")["digest"] == result["digest"]
    assert summary("s.yaml")["digest"] != result["digest"]


# ---- Real modems ----


def modulate(text):
    """Four bytes of ones go first, or noise can spoil the start."""
    command = ["minimodem", "--tx", "-R", str(RATE), "-f", "sent.wav", "1200"]
    subprocess.run(command, input=b"\xff" * 4 + text.encode(), check=True)
    return read_wav("sent.wav")


@needs_minimodem
@pytest.mark.parametrize("strategy", ["none", "static"])
def test_minimodem_sends_a_text_through_a_live_run_unless_it_is_jammed(strategy):
    """Both ends work on pipes, and sox only changes their headers."""
    os.symlink("/dev/stdout", "out.au")
    receive = f"sox -V1 {RAW} - -t au - | minimodem --rx -q -f - 1200 > heard.txt"
    send = f"minimodem --tx -R 48000 -f out.au 1200 | sox -V1 -t au - {RAW} - > auv.tx"
    settings = {"jammers.intruder.strategy": strategy, "modems.auv.buffer": "1 s"}
    with Rig("audio-bench", settings, "--realtime=2") as rig:
        rig.await_ports(2)
        with (
            subprocess.Popen(receive, shell=True, stdin=subprocess.PIPE) as receiver,
            open("buoy.rx", "rb") as rx,
        ):
            subprocess.run(send, shell=True, input=b"\xff" * 4 + TEXT.encode(), check=True)
            for _ in range(200):
                receiver.stdin.write(rx.read(RATE // 25))
        assert rig.interrupt()["modems"]["auv"]["audio"]["sent_s"] > 0.3
    assert (TEXT.encode() in Path("heard.txt").read_bytes()) == (strategy == "none")


@needs_minimodem
def test_minimodems_least_snr_is_that_of_plain_added_noise(replay):
    """Both noises have the model's colour, and the SNR is over 500 to 3,500 Hz."""
    sent = np.tile(np.append(modulate(TEXT), np.zeros(RATE // 10)), 20)
    hz = np.fft.rfftfreq(len(sent), 1 / RATE)
    noise_db = db(wenz(np.arange(500, 3500)).sum())
    white = np.fft.rfft(np.random.default_rng(1).normal(size=len(sent)))
    noise = np.fft.irfft(white * np.sqrt(wenz(np.maximum(hz, 10)) * RATE / 2), len(sent))

    def delivered(samples):
        write_wav("heard.wav", samples / np.abs(samples).max())
        output = subprocess.check_output(["minimodem", "--rx", "-q", "-f", "heard.wav", "1200"])
        return output.count(TEXT.encode())

    def through_sea(snr_db):
        level = snr_db + noise_db + loss_db([0] * 3, [500, 0, 0], 1.7)
        return replay({"modems": modems(level=level)}, sent, noisy=True)

    def plain(snr_db):
        return sent * np.sqrt(2 * 10 ** ((snr_db + noise_db) / 10)) + noise

    least = [
        next(snr for snr in range(5, 16) if delivered(channel(snr)) >= 18)
        for channel in (through_sea, plain)
    ]
    print("least SNR through the sea, and with plain noise:", least)
    assert min(least) > 5 and abs(least[0] - least[1]) <= 2


@pytest.mark.skipif(not shutil.which("atest"), reason="no Dire Wolf")
def test_a_recorded_packet_can_be_replayed_at_dire_wolf(seajam):
    packet = "AUV>BUOY:open the valve"
    subprocess.run(
        ["gen_packets", "-r", "48000", "-o", "sent.wav", "-"], input=packet.encode(), check=True
    )
    seajam("replay", "audio-bench", "auv", "intruder", "sent.wav", "stolen.wav")
    attack = [
        f"--set=jammers.intruder.{key}" for key in ("strategy=static", "recording=stolen.wav")
    ]
    seajam(
        "replay",
        "audio-bench",
        "auv",
        "buoy",
        write_wav("none.wav", np.zeros(5 * RATE), bits=16),
        "heard.wav",
        *attack,
    )
    assert subprocess.check_output(["atest", "heard.wav"]).count(packet.encode()) >= 3
