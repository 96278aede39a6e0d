"""`seajam detect` as a program: what it reads, what it writes, and what it refuses."""

import csv
import io
import json
import os
import re
import select
import shutil
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from waveforms import LENGTH, RATE, write_sigmf, write_wav

WINDOWS = 12
CLASSES = ["empty", "empty", "empty", "jammer", "empty"] * WINDOWS
HOSTILE_NAME = '=1+1,"<!--<script><img src=x>.wav'


def tone_in_noise(frequency=16900, rate=RATE, length=WINDOWS * LENGTH):
    """Complex; its real part is the same scene."""
    noise = np.random.default_rng(1).normal(0, 0.05, (length, 2)) @ [1, 1j]
    return noise + 0.2 * np.exp(2j * np.pi * frequency * np.arange(length) / rate)


def table(done):
    return list(csv.DictReader(io.StringIO(done.stdout)))


def column(rows, name):
    return [row[name] for row in rows]


def sox(*args):
    if not shutil.which("sox"):
        pytest.skip("sox is not installed")
    subprocess.run(["sox", *args], check=True)


def validate(path):
    if not shutil.which("sigmf_validate"):
        pytest.skip("sigmf_validate (PyPI: sigmf) is not on the PATH")
    subprocess.run(["sigmf_validate", path], check=True)


@pytest.fixture
def rows(seajam):
    return lambda *args, **options: table(seajam("detect", "--csv", *args, **options))


@pytest.fixture
def tone():
    return write_wav("tone.wav", tone_in_noise().real)


def test_csv_has_a_row_for_each_window_and_subband(rows, tone):
    found = rows(tone)
    assert ",".join(found[0]) == "file,start_s,subband,low_hz,high_hz,class,confidence,channel"
    assert list(found[8].values())[:6] == [tone, "0.085333", "3", "14400", "19200", "jammer"]
    assert column(found, "class") == CLASSES


def test_an_event_says_when_and_where(seajam):
    samples = tone_in_noise()
    quiet = np.random.default_rng(2).normal(0, 0.05, 20 * LENGTH)
    write_wav("burst.wav", np.concatenate([quiet, samples.real, quiet]))
    assert re.search(r"1\.707 +2\.731 +14400 +19200 +jammer", seajam("detect", "burst.wav").stdout)
    (recording,) = json.loads(seajam("detect", "burst.wav", "--json").stdout)["recordings"]
    (event,) = recording["events"]
    assert (event["start_s"], event["end_s"]) == pytest.approx((1.70667, 2.73067), abs=1e-4)
    assert recording["counts"]["jammer"] == WINDOWS


@pytest.mark.parametrize("band", ["0:24k", "12 kHz:19kHz"])
@pytest.mark.parametrize(("gain", "offset"), [(1e-20, 0), (1e20, 0), (0.01, 0.9)])
def test_gain_and_offset_change_nothing(rows, tone, band, gain, offset):
    changed = write_wav("changed.wav", gain * tone_in_noise().real + offset)
    before, after = (rows(path, "--band", band) for path in (tone, changed))
    assert column(after, "class") == column(before, "class")
    assert np.array(column(after, "confidence"), float) == pytest.approx(
        np.array(column(before, "confidence"), float), abs=0.01
    )


@pytest.mark.parametrize("how", ["-b 8 a.wav", "-b 24 a.wav", "a.flac", "a.aiff", "a.w64"])
def test_reads_other_audio_formats(seajam, tone, how):
    sox(tone, *how.split())
    done = seajam("detect", "--csv", how.split()[-1])
    assert (column(table(done), "class"), done.stderr) == (CLASSES, "")


@pytest.mark.parametrize(("rate", "subbands"), [(44100, 1), (96000, 7), (192001, 2)])
def test_tunes_to_any_band_at_any_rate(rows, rate, subbands):
    write_wav("a.wav", tone_in_noise(10500, rate, rate).real, rate)
    found = rows("a.wav", "--band", f"10000:{10000 + 1000 * subbands}", "--subbands", subbands)
    assert column(found, "class") == (["jammer"] + ["empty"] * (subbands - 1)) * 2


@pytest.mark.parametrize("model", ["default", "paper"])
def test_digital_silence_is_empty_even_beside_sound(rows, model):
    write_wav("a.wav", np.concatenate([np.full(4 * LENGTH, 0.25), tone_in_noise().real]))
    for band, windows in (("0:24000", 4), ("6000:18000", 2)):
        found = rows("a.wav", "--model", model, "--band", band)
        assert set(column(found[: 5 * windows], "class")) == {"empty"}


@pytest.mark.parametrize("bits", [16, 24])
def test_water_after_dithered_silence_is_no_barrage(seajam, bits):
    make = f"sox -R -n -r 48000 -b {bits}"
    subprocess.check_call(f"{make} a.wav trim 0 2 dither".split())
    subprocess.check_call(f"{make} b.wav synth 6 whitenoise vol 0.1".split())
    subprocess.check_call(["sox", "-D", "a.wav", "b.wav", "padded.wav"])
    (recording,) = json.loads(seajam("detect", "padded.wav", "--json").stdout)["recordings"]
    assert recording["events"] == []


@pytest.mark.parametrize(
    ("datatype", "dtype"),
    [("f32_le", "<f4"), ("f64_be", ">f8"), ("i16_be", ">i2"), ("u32_le", "<u4"), ("u8", "u1")],
)
def test_reads_real_and_complex_sigmf(rows, datatype, dtype):
    half_scale = 2.0 ** (8 * np.dtype(dtype).itemsize - 1)
    samples = half_scale * (2 * tone_in_noise(-16900) + (1 + 1j) * ("u" in dtype))
    write_sigmf("r", samples.real.astype(dtype).tobytes(), {"core:datatype": f"r{datatype}"})
    assert column(rows("r.sigmf-data"), "class") == CLASSES
    body = samples.view(float).astype(dtype).tobytes()
    write_sigmf("c", body, {"core:datatype": f"c{datatype}"}, frequency=1e6)
    for band in ([], ["--band", "976k:1MHz"], ["--band", "-24000:0"]):
        jammed = [row for row in rows("c", *band) if "jammer" in row["class"]]
        assert len(jammed) == WINDOWS * (1 if band else 2)
        assert all(float(row["low_hz"]) < 1e6 - 16900 < float(row["high_hz"]) for row in jammed)


def test_reports_a_live_stream_while_it_runs_and_ends_cleanly(tone):
    pipe = subprocess.PIPE
    with subprocess.Popen(["seajam", "detect", "-", "--json"], stdin=pipe, stdout=pipe) as live:
        # Far more samples follow than the header announces.
        live.stdin.write(Path(tone).read_bytes() + 3 * tone_in_noise().real.astype("<f4").tobytes())
        live.stdin.flush()
        heard = b""
        while b"jammer" not in heard:
            assert select.select([live.stdout], [], [], 60)[0]
            heard += os.read(live.stdout.fileno(), 4096) or pytest.fail("it ended early")
        live.send_signal(signal.SIGINT)
        heard += live.communicate(timeout=60)[0]
    assert live.returncode == 0
    assert json.loads(heard)["recordings"][0]["windows"] > WINDOWS


def test_reads_bare_samples_from_standard_input(rows):
    (20000 * tone_in_noise().real).astype("<i2").tofile("bare")
    with open("bare") as bare:
        assert (
            column(rows("-", "--raw", "ri16_le", "--rate", "48k", stdin=bare), "class") == CLASSES
        )


def test_each_bad_file_is_named_with_its_cause_and_the_rest_are_done(seajam, tone):
    Path("text.wav").write_text("not a sound\n")
    Path("broken.sigmf-meta").write_text("{")
    body = bytes(8 * LENGTH)
    causes = {
        "text.wav": "not audio",
        "absent.wav": "No such file",
        ".": "directory",
        write_wav("short.wav", np.ones(LENGTH - 1)): "shorter than one window",
        write_wav("nan.wav", np.append(np.ones(RATE), np.nan)): "NaN or infinity at 1.000 s",
        "broken.sigmf-meta": "not JSON",
        write_sigmf("a", body, {"core:datatype": "ri8", "core:sample_rate": None}): "sample rate",
        write_sigmf("b", body, {"core:datatype": "ri24"}): "not a SigMF datatype",
        write_sigmf("c", body, {"core:datatype": "ri8", "core:num_channels": 0}): "num_channels",
        write_sigmf(
            "d", body, {"core:datatype": "ri8", "core:dataset": "../x"}
        ): "without a folder",
    }
    done = seajam("detect", "--json", *causes, tone, status=2)
    for path, cause in causes.items():
        assert re.search(f"{re.escape(path)}: .*{cause}", done.stderr)
    recordings = json.loads(done.stdout)["recordings"]
    assert ["error" in each for each in recordings] == [True] * len(causes) + [False]
    assert recordings[-1]["counts"]["jammer"] == WINDOWS


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--band 0:24001", "Nyquist"),
        ("--band 9:3", "the lower first"),
        ("--band 0:nan", "LOW:HIGH"),
        ("--band 0:0.001", "too narrow"),
        ("--keep 0,5", "0.1 to 1"),
        ("--keep 0.05", "0.1 to 1"),
        ("--subbands 257", "1 to 256"),
        ("--channel 1", "no channel 1"),
        ("--iq", "channels in pairs"),
        ("--normal absent.wav --report new.html", "--normal: absent.wav: No such file"),
        ("--normal tone.wav --each-window", "needs evidence between windows"),
        ("--model nonesuch", "not `default`, `paper` or a file"),
        ("--model tone.wav", "not a model"),
        ("--csv --json", "choose one"),
        ("--report tone.wav", "File exists"),
        ("--report new.html --annotate tone.wav", "File exists"),
    ],
)
def test_bad_options_are_refused_and_no_file_is_touched(seajam, tone, options, cause):
    before = Path(tone).read_bytes()
    assert cause in seajam("detect", tone, *options.split(), status=2).stderr
    assert (os.listdir(), Path(tone).read_bytes()) == ([tone], before)


@pytest.mark.parametrize("name", ["cut.wav", "cut.aiff", "cut.flac", "cut.sigmf-data"])
def test_a_truncated_recording_is_read_as_far_as_it_goes(seajam, tone, name):
    if "sigmf" in name:
        write_sigmf("cut", Path(tone).read_bytes()[44:], {"core:datatype": "rf32_le"})
    else:
        sox(tone, "-b", "16", name)
    os.truncate(name, os.path.getsize(name) // 2 | 1)
    done = seajam("detect", "--csv", name)
    assert "truncated" in done.stderr
    assert column(table(done), "class") in (CLASSES[:25], CLASSES[:30])


def test_annotations_join_the_recordings_own(seajam, tone):
    meta = write_sigmf("a", Path(tone).read_bytes()[44:], {"core:datatype": "rf32_le"})
    for _ in range(2):  # the second run's events replace the first's
        seajam("detect", meta, "--annotate", "new.sigmf-meta")
        os.replace("new.sigmf-meta", meta)
    ours, theirs = json.loads(Path(meta).read_text())["annotations"]
    assert (ours["core:label"], theirs["core:label"]) == ("jammer", "the user's")
    assert (ours["core:sample_count"], ours["core:freq_lower_edge"]) == (WINDOWS * LENGTH, 14400)
    seajam("detect", tone, "--annotate", "audio.sigmf-meta")
    validate(meta)
    validate("audio.sigmf-meta")


def test_a_sniffers_saved_windows_are_read_back_with_their_truth(seajam, rows):
    settings = ["--set=slots=60", "--set=sniffers.watch.save=true", "--set=expect=[]"]
    seajam("run", "demo", "--inline", "--out", "run", *settings)
    (meta,) = Path("run").glob("*.sigmf-meta")
    truth, found = json.loads(meta.read_text())["annotations"], rows(meta)
    assert [float(row["low_hz"]) for row in found] == column(truth, "core:freq_lower_edge")
    assert any("jammer" in label for label in column(truth, "core:label"))
    assert np.mean(np.array(column(found, "class")) == column(truth, "core:label")) > 0.95
    validate(meta)


def test_file_names_stay_text(rows, tone):
    os.rename(tone, HOSTILE_NAME)
    assert rows(HOSTILE_NAME, "--report", "page.html")[0]["file"] == f"'{HOSTILE_NAME}"
    assert not re.search(r"<img|http(?!://www.w3.org/)", Path("page.html").read_text())


@pytest.mark.browser
@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")
def test_the_report_draws(seajam):
    page = Path("page.html").resolve()
    write_wav(HOSTILE_NAME, np.stack([np.zeros(WINDOWS * LENGTH), tone_in_noise().real], axis=1))
    seajam("detect", HOSTILE_NAME, "--report", page)
    browser = ["chromium", "--headless", "--no-sandbox", "--user-data-dir=profile", "--dump-dom"]
    drawn = subprocess.run([*browser, page.as_uri()], capture_output=True, text=True, timeout=120)
    assert "&lt;img src=x&gt;.wav</h2>" in drawn.stdout
    assert drawn.stdout.count("<canvas") == 2
    assert "Channel 1: jamming for 1.02 s" in drawn.stdout
    assert '<td class="">jammer</td>' in drawn.stdout


def test_a_long_recording_makes_a_small_report(seajam):
    write_wav("long.wav", np.tile(tone_in_noise().real, 30))
    seajam("detect", "long.wav", "--report", "page.html")
    assert os.path.getsize("page.html") < 500_000


@pytest.mark.parametrize("model", ["default", "paper"])
def test_training_is_reproducible_and_gives_a_usable_model(seajam, rows, tone, model):
    small = ["train", "--model", model, "--examples", 600, "--epochs", 40, "--hidden", 16]
    for name, seed in (("a", 7), ("b", 7), ("c", 8)):
        seajam(*small, "--seed", seed, "--out", name)
    a, b, c = (json.loads(Path(name).read_text()) for name in "abc")
    assert a == b
    assert a["layers"] != c["layers"]
    assert (a["training"]["seed"], len(a["layers"][0][0])) == (7, 16)
    assert all("jammer" in name for name in column(rows(tone, "--model", "a"), "class")[3::5])
    assert "File exists" in seajam(*small, "--out", "a", status=2).stderr
