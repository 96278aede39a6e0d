"""Audio files, and measurements of them that share no code with seajam.

Tests import it before pytest loads it as a plugin, so: PYTEST_DONT_REWRITE
"""

import json
import struct
from pathlib import Path

import numpy as np
import pytest

RATE = 48000
LEVEL_DB, FULL_SCALE_DB = 168, 160


def write_wav(name, samples, rate=RATE, bits=32):
    samples = np.asarray(samples)
    data = (
        samples.astype("<f4") if bits == 32 else np.round(samples * 32767).astype("<i2")
    ).tobytes()
    size = bits // 8
    header = struct.pack("<IHHIIHH", 16, 3 if bits == 32 else 1, 1, rate, rate * size, size, bits)
    body = b"WAVEfmt " + header + b"data" + struct.pack("<I", len(data)) + data
    Path(name).write_bytes(b"RIFF" + struct.pack("<I", len(body)) + body)
    return name


def read_wav(name):
    content = Path(name).read_bytes()
    data = content[content.index(b"data") + 8 :]
    if struct.unpack_from("<H", content, 34)[0] == 16:
        return np.frombuffer(data, "<i2") / 32768
    return np.frombuffer(data, "<f4").astype(float)


def tone(hz, seconds, rate=RATE):
    return np.sin(2 * np.pi * hz * np.arange(round(seconds * rate)) / rate)


def ping(hz, width_s, at_s=0.05, rate=RATE):
    """A tone under a Gaussian, which peaks at `at_s`."""
    t = np.arange(round(2 * at_s * rate)) / rate - at_s
    return np.cos(2 * np.pi * hz * t) * np.exp(-((t / width_s) ** 2))


def analytic(samples):
    spectrum = np.fft.fft(samples)
    return np.fft.ifft(2 * spectrum * (np.fft.fftfreq(len(samples)) > 0))


def db(power):
    return 10 * np.log10(power)


def level_db(samples):
    """In the water, for the usual full scale."""
    return db(2 * np.mean(samples**2)) + FULL_SCALE_DB


def density(samples, length=4800, rate=RATE):
    """Frequencies, and µPa² a hertz at each, for the usual full scale."""
    window = np.blackman(length) ** 2
    blocks = np.lib.stride_tricks.sliding_window_view(samples, length)[:: length // 4]
    powers = np.mean(np.abs(np.fft.rfft(blocks * window)) ** 2, axis=0)
    scale = 4 * 10 ** (FULL_SCALE_DB / 10) / (rate * np.sum(window**2))
    return np.fft.rfftfreq(length, 1 / rate), powers * scale


def band_db(samples, low_hz, high_hz, rate=RATE):
    hz, values = density(samples, rate // 10, rate)
    return db(np.sum(values[(low_hz <= hz) & (hz < high_hz)]) * hz[1])


def wenz(hz, wind=5, shipping=0.5):
    """Stojanovic's four terms, in µPa² a hertz."""
    khz = hz / 1000
    terms = [
        17 - 30 * np.log10(khz),
        40 + 20 * (shipping - 0.5) + 26 * np.log10(khz) - 60 * np.log10(khz + 0.03),
        50 + 7.5 * np.sqrt(wind) + 20 * np.log10(khz) - 40 * np.log10(khz + 0.4),
        -15 + 20 * np.log10(khz),
    ]
    return sum(10 ** (term / 10) for term in terms)


def modems(a=(0, 0, 50), b=(500, 0, 50), **sender):
    return {"a": {"model": "audio", "at": a, **sender}, "b": {"model": "audio", "at": b}}


def save(scenario):
    Path("s.yaml").write_text(json.dumps({"modems": modems(), **scenario}))
    return "s.yaml"


@pytest.fixture
def replay(seajam):
    """What `b` hears when `a` plays the samples. Unless `noisy`, the sea's noise is taken away."""

    def once(samples, rate, args):
        Path("out.wav").unlink(missing_ok=True)
        seajam("replay", "s.yaml", "a", "b", write_wav("in.wav", samples, rate), "out.wav", *args)
        return read_wav("out.wav")

    def run(scenario, samples, *args, rate=RATE, noisy=False):
        save(scenario)
        heard = once(samples, rate, args)
        return heard if noisy else heard - once(np.zeros(len(samples)), rate, args)

    return run
