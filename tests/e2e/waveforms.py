"""The detector's test signals, made in the time domain and sharing no code with seajam."""

import json
import struct
from pathlib import Path

import numpy as np

RATE = 48000
LENGTH = 4096
WIDTH = 4800
TIMES = np.arange(LENGTH) / RATE


def root_raised_cosine(t, rolloff=0.35):
    numerator = np.sin(np.pi * t * (1 - rolloff)) + 4 * rolloff * t * np.cos(
        np.pi * t * (1 + rolloff)
    )
    return numerator / (np.pi * t * (1 - (4 * rolloff * t) ** 2))


def psk(rng, kind, carrier, baud=2400):
    """An analytic function of time, whose real part has unit power. Echoes and Doppler are changes
    of its argument."""
    symbols = rng.choice([1, -1] if kind == "bpsk" else [1, 1j, -1, -1j], 512)
    timing, phase = rng.random(2)
    grid = np.linspace(-8, 8, 1600)
    pulse = root_raised_cosine(grid)

    def sound(t):
        clock = t * baud + timing
        nearby = np.floor(clock).astype(int) + np.arange(-7, 9)[:, None]
        shapes = pulse[np.rint((clock - nearby + 8) * (1599 / 16)).astype(int)]
        envelope = (symbols[nearby % 512] * shapes).sum(axis=0)
        return np.sqrt(2) * envelope * np.exp(2j * np.pi * (carrier * t + phase))

    return sound


def jammer(rng, kind, centre):
    phase, offset = rng.random(), rng.uniform(-240, 240)
    period = rng.uniform(0.005, 0.085)

    def tone(t):
        return np.sqrt(2) * np.exp(2j * np.pi * ((centre + offset) * t + phase))

    def chirp(t):
        since = (t + phase * period) % period
        turns = (centre - WIDTH / 2) * since + WIDTH * since**2 / (2 * period)
        return np.sqrt(2) * np.exp(2j * np.pi * turns)

    if kind != "noise":
        return {"tone": tone, "chirp": chirp}[kind]
    samples = coloured_noise(rng, lambda f: abs(f - centre) < WIDTH / 2, 2 * LENGTH)
    return lambda t: samples[np.rint(t * RATE).astype(int)]


def coloured_noise(rng, density, length=LENGTH):
    """Of unit power."""
    frequencies = np.fft.rfftfreq(length, 1 / RATE)
    samples = np.fft.irfft(np.fft.rfft(rng.normal(size=length)) * density(frequencies) ** 0.5)
    return samples / samples.std()


def through_ocean(rng, sound, times=TIMES):
    """A direct path and two echoes, each with a Doppler and a phase of its own."""
    paths = [(1, 0)] + [(rng.uniform(0.3, 0.7), rng.uniform(0, 0.005)) for _ in range(2)]
    return sum(
        gain
        * np.exp(2j * np.pi * rng.random())
        * sound(times * (1 + rng.uniform(-2, 2) / 1500) - delay)
        for gain, delay in paths
    )


def ocean_noise(rng):
    noise = coloured_noise(rng, lambda f: np.maximum(f, 200) ** -1.7)
    return noise + (rng.random(LENGTH) < 0.005) * rng.normal(0, 20, LENGTH)


def reference_window(rng, snr_db, jamming="tone", ocean=False):
    """One of the paper's three layouts, shuffled. Gives the samples and each sub-band's class."""
    bpsk, qpsk, free = rng.permutation(5)[:3]
    jammed = rng.choice([bpsk, qpsk, free])
    carriers = (np.arange(5) + 0.5) * WIDTH + rng.uniform(-50, 50, 5)
    sounds = [
        psk(rng, "bpsk", carriers[bpsk]),
        psk(rng, "qpsk", carriers[qpsk]),
        jammer(rng, jamming, carriers[jammed]),
    ]
    heard = [through_ocean(rng, sound) if ocean else sound(TIMES) for sound in sounds]
    noise = ocean_noise(rng) if ocean else rng.normal(size=LENGTH)
    gains = [1, 1, 10 ** (rng.uniform(0, 6) / 20), 10 ** (-snr_db / 20)]
    truth = ["empty"] * 5
    truth[bpsk], truth[qpsk] = "bpsk", "qpsk"
    truth[jammed] = "jammer" if jammed == free else f"{truth[jammed]}+jammer"
    return np.dot(gains, [*heard, noise]).real, truth


def reference_recording(windows, snr_db, seed=1, **options):
    """Unrelated windows end to end, and the class of each row that `detect --csv` should print."""
    rng = np.random.default_rng(seed)
    samples, truths = zip(
        *(reference_window(rng, snr_db, **options) for _ in range(windows)), strict=True
    )
    return np.concatenate(samples), np.concatenate(truths)


def write_wav(path, samples, rate=RATE):
    """As 32-bit floats; a column of `samples` is a channel."""
    body = np.asarray(samples, "<f4").tobytes()
    frame = len(body) // len(samples)
    header = struct.pack("<4sI4s4sI", b"RIFF", 36 + len(body), b"WAVE", b"fmt ", 16)
    header += struct.pack("<HHIIHH", 3, frame // 4, rate, rate * frame, frame, 32)
    Path(path).write_bytes(header + struct.pack("<4sI", b"data", len(body)) + body)
    return path


def write_sigmf(stem, body, fields, *later_captures, **first_capture):
    """The captures' keys go without their `core:`."""
    captures = [{"sample_start": 0} | first_capture, *later_captures]
    meta = {
        "global": {"core:version": "1.2.0", "core:sample_rate": RATE} | fields,
        "captures": [{f"core:{key}": value for key, value in each.items()} for each in captures],
        "annotations": [{"core:sample_start": 5000, "core:label": "the user's"}],
    }
    meta["global"] = {key: value for key, value in meta["global"].items() if value is not None}
    Path(f"{stem}.sigmf-meta").write_text(json.dumps(meta))
    Path(f"{stem}.sigmf-data").write_bytes(body)
    return f"{stem}.sigmf-meta"
