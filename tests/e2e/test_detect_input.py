"""`seajam detect` examines all of a recording, and says truly where and when a jammer was."""

import ctypes
import json
import os
import shutil
import struct
import subprocess
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import pytest
from sounds import clock, tone, water
from waveforms import RATE, write_sigmf, write_wav

QUIET = water(np.random.default_rng(1), 6)
JAMMED = water(np.random.default_rng(2), 6, (4, 5, tone(12000, 1)))
FLOATS = JAMMED.astype("<f4").tobytes()
REAL = {"core:datatype": "rf32_le"}


def baseband(offset_hz):
    """Complex, with a tone from 4 s to 5 s."""
    t = clock(6)
    return QUIET + 1j * QUIET[::-1] + (t // 1 == 4) * np.exp(2j * np.pi * offset_hz * t) / 300


@pytest.fixture
def examine(seajam):
    def run(*args, **options):
        return json.loads(seajam("detect", "--json", *args, **options).stdout)["recordings"]

    return run


def the_tone(recording, start_s=4, hz=12000):
    """Checks that it is the only jamming, and gives it."""
    (event,) = (event for event in recording["events"] if "jammer" in event["class"])
    assert (event["start_s"], event["end_s"]) == pytest.approx((start_s, start_s + 1), abs=0.15)
    assert event["low_hz"] < hz < event["high_hz"]
    return event


def restate_length(path, size):
    with open(path, "r+b") as file:
        for offset, value in ((4, size + 36), (40, size)):
            file.seek(offset)
            file.write(struct.pack("<I", value % 2**32))


def piped(examine, path):
    with subprocess.Popen(["cat", path], stdout=subprocess.PIPE) as source:
        return examine("-", stdin=source.stdout)


@pytest.mark.parametrize("stated_s", [0, 2])
def test_reads_on_past_a_header_that_understates_the_length(examine, stated_s):
    restate_length(write_wav("a.wav", JAMMED), 4 * RATE * stated_s)
    for (recording,) in (examine("a.wav"), piped(examine, "a.wav")):
        the_tone(recording)
        assert "understates" in recording["warning"]


def test_reads_past_4_gib(examine):
    """The file is sparse, and in memory, where its holes cost nothing to read."""
    channels = np.zeros((3 * RATE, 16))
    channels[:, 3] = JAMMED[3 * RATE :]
    sound = Path(write_wav("a.wav", channels)).read_bytes()
    with open(os.memfd_create("long"), "r+b", buffering=0) as file:
        file.write(sound[:44])
        file.seek(44 + 1400 * RATE * 64)
        file.write(sound[44:])
        path = f"/proc/self/fd/{file.fileno()}"
        restate_length(path, 1403 * RATE * 64)
        (recording,) = examine(path, "--channel", 3, pass_fds=[file.fileno()])
    the_tone(recording, 1401)


@pytest.mark.parametrize("size", [7, 1020, 60001])
def test_chunks_after_the_samples_are_not_sound(examine, size):
    chunk = b"note" + struct.pack("<I", size) + b"\xff" * (size + size % 2)
    with open(write_wav("a.wav", JAMMED), "ab") as file:
        file.write(2 * chunk)
    (from_file,), (from_pipe,) = examine("a.wav"), piped(examine, "a.wav")
    assert "warning" not in from_file | from_pipe
    assert from_pipe | {"file": "a.wav"} == from_file
    the_tone(from_file)


def encode_mp3(path, samples):
    """With a variable bit rate, by the library that seajam itself needs."""
    library = ctypes.CDLL("libsndfile.so.1")
    library.sf_open.restype = ctypes.c_void_p
    info = ctypes.create_string_buffer(struct.pack("=q5i", 0, RATE, 1, 0x230082, 0, 0), 32)
    sound = ctypes.c_void_p(library.sf_open(path.encode(), 0x20, info))
    library.sf_write_double(sound, samples.tobytes(), ctypes.c_int64(samples.size))
    library.sf_close(sound)


def test_reads_all_of_an_mp3_that_does_not_state_its_length(examine):
    # A loud start takes a high bit rate, so a guess from the first frame falls far short.
    encode_mp3("a.mp3", np.concatenate([200 * QUIET[:RATE], np.zeros(10 * RATE), 20 * JAMMED]))
    data = Path("a.mp3").read_bytes()
    Path("cut.mp3").write_bytes(data[: len(data) // 2])
    assert "truncated" in examine("cut.mp3")[0]["warning"]
    second_frame = data.index(data[:2], data.index(b"Xing") + 150)
    Path("a.mp3").write_bytes(data[second_frame:])
    (recording,) = examine("a.mp3")
    the_tone(recording, 15)
    assert "understates" in recording["warning"]


@pytest.mark.skipif(not shutil.which("sox"), reason="sox is not installed")
def test_says_so_when_it_cannot_read_on(seajam):
    subprocess.run(
        ["sox", write_wav("a.wav", 100 * JAMMED), "-e", "ima-adpcm", "b.wav"], check=True
    )
    data = Path("b.wav").read_bytes()
    size = data.index(b"data") + 4
    Path("b.wav").write_bytes(data[:size] + struct.pack("<I", 25600) + data[size + 4 :])
    done = seajam("detect", "b.wav")
    assert "which is not all of it" in done.stdout
    assert "was not examined" in done.stderr


@pytest.mark.parametrize("first", [QUIET, 0 * QUIET], ids=["quiet", "dead"])
def test_examines_every_channel_and_names_it(seajam, examine, first):
    write_wav("a.wav", np.stack([first, JAMMED], axis=1))
    (both,), (chosen,) = (
        examine("a.wav", "--keep=0.7"),
        examine("a.wav", "--keep=0.7", "--channel=1"),
    )
    assert the_tone(both)["channel"] == 1
    assert (chosen["events"], chosen["channels"]) == (both["events"], both["channels"][1:])
    text = seajam("detect", "a.wav").stdout
    assert "Channel 0: No jamming" in text
    assert "Channel 1: Jamming for 1." in text
    rows = [line.split(",") for line in seajam("detect", "--csv", "a.wav").stdout.splitlines()]
    assert {row[7] for row in rows if row[5] == "jammer"} == {"1"}


def test_reads_stereo_as_iq_when_told(examine):
    samples = baseband(-9000)
    (recording,) = examine(write_wav("a.wav", np.c_[samples.real, samples.imag]), "--iq")
    the_tone(recording, hz=-9000)


@pytest.mark.parametrize(
    ("first", "second", "start_s"),
    [
        ({}, {"global_index": 600 * RATE}, 601),
        ({"global_index": 10**12}, {"global_index": 10**12 + 4 * RATE}, 5),
        ({"datetime": "2020-12-31T23:55:00.25Z"}, {"datetime": "2021-01-01T00:05:00.75Z"}, 601.5),
        ({"datetime": "2020-01-01T00:00:00.000Z"}, {"datetime": "2020-01-01T00:00:03.002Z"}, 4),
    ],
)
def test_keeps_true_time_across_a_gap(examine, first, second, start_s):
    path = write_sigmf("a", FLOATS, REAL, {"sample_start": 3 * RATE} | second, **first)
    (recording,) = examine(path, "--annotate", "b.sigmf-meta")
    the_tone(recording, start_s)
    _, ours = json.loads(Path("b.sigmf-meta").read_text())["annotations"]
    assert ours["core:sample_start"] == pytest.approx(4 * RATE, abs=0.1 * RATE)


def test_keeps_true_frequency_across_a_retuning(seajam, examine):
    body, later = (
        baseband(9000).astype("<c8").tobytes(),
        {"sample_start": 3 * RATE, "frequency": 2e5},
    )
    path = write_sigmf("a", body, {"core:datatype": "cf32_le"}, later, frequency=1e5)
    for band, is_partial in (("", False), ("-12k:12k", False), ("195k:219k", True)):
        (recording,) = examine(path, *([f"--band={band}"] if band else []))
        the_tone(recording, hz=209000)
        assert ("tuned away" in recording.get("warning", "")) == is_partial
    assert "not within" in seajam("detect", path, "--band=140k:150k", status=2).stderr


def test_says_so_when_a_capture_is_too_short_to_examine(seajam):
    captures = [{"sample_start": RATE + i, "global_index": (9 + i) * RATE} for i in (0, 1000)]
    done = seajam("detect", write_sigmf("a", FLOATS, REAL, *captures))
    assert "shorter than a window, and were not examined" in done.stderr


def test_skips_the_headers_between_captures(examine):
    body = b"\xff" * 45 + FLOATS[: 4 * RATE] + b"\xff" * 7 + FLOATS[4 * RATE :]
    later = {"sample_start": RATE, "header_bytes": 7}
    the_tone(examine(write_sigmf("a", body, REAL, later, header_bytes=45))[0])


def test_annotations_count_from_an_offset_that_is_written_as_a_real(seajam):
    path = write_sigmf("a", FLOATS, REAL | {"core:offset": 1e6}, sample_start=10**6)
    seajam("detect", path, "--annotate", "b.sigmf-meta")
    _, ours = json.loads(Path("b.sigmf-meta").read_text())["annotations"]
    assert ours["core:sample_start"] == pytest.approx(1e6 + 4 * RATE, abs=0.1 * RATE)


def pack(name, *stems):
    with tarfile.open(name, "w:gz" if name.endswith("gz") else "w") as archive:
        for path in (f"{stem}.sigmf-{part}" for stem in stems for part in ("data", "meta")):
            archive.add(path, f"dive/{path}")
    return name


def test_reads_each_recording_in_an_archive(seajam, examine):
    write_sigmf("quiet", QUIET.astype("<f4").tobytes(), REAL)
    write_sigmf("jammed", FLOATS, REAL)
    the_tone(examine(pack("one.sigmf.gz", "jammed"))[0])
    with zipfile.ZipFile("one.sigmf.zip", "w") as archive:
        for part in ("meta", "data"):
            archive.write(f"jammed.sigmf-{part}", f"plongée.sigmf-{part}")
    the_tone(examine("one.sigmf.zip")[0])
    quiet, jammed = examine(pack("two.sigmf", "quiet", "jammed"))
    assert (quiet["file"], quiet["events"]) == ("two.sigmf:dive/quiet", [])
    the_tone(jammed)
    assert "one recording" in seajam("detect", "two.sigmf", "--annotate=x", status=2).stderr

    os.truncate("two.sigmf", 3 * len(FLOATS) // 2)
    assert "truncated or damaged" in seajam("detect", "two.sigmf", status=2).stderr
    assert "holds no .sigmf-meta" in seajam("detect", pack("none.sigmf"), status=2).stderr


def test_the_documented_live_example_has_no_wav_header_to_outgrow(examine):
    """arecord ends a WAV stream at 2 GiB, and never a raw one."""
    manual = (Path(__file__).parents[2] / "docs" / "detector.md").read_text()
    (example,) = (line for line in manual.splitlines() if line.startswith("arecord"))
    source, options = example.split("| seajam detect ")
    assert "-t raw" in source
    (1e6 * JAMMED).astype("<i2").tofile("bare")
    with open("bare") as bare:
        the_tone(examine(*options.split(), stdin=bare)[0])
