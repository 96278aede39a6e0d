"""Delivery against a jammer's level, for minimodem and Dire Wolf: audio_delivery.py [FIGURE.svg]

Each point is one `seajam replay` of `audio-bench`. Both modems send 1200-baud FSK on 1,200 and
2,200 Hz, at 168 dB, and the jammer is as far from the receiver as they are.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import wave
from pathlib import Path

import numpy as np

RATE, PACKETS = 48000, 50
LEVELS_DB = range(150, 171)
TEXTS = [f"packet {number:02} of fifty, by the sea.".encode() for number in range(PACKETS)]
JAMMERS = {
    "tone, 1,200 Hz": (
        "#d95f02",
        ["jammers.intruder.waveform=tone", "band={from: 1100, to: 1300, channels: 1}"],
    ),
    "tone, 1,700 Hz": ("#7570b3", ["jammers.intruder.waveform=tone"]),
    "noise, 500–2,900 Hz": ("#1b9e77", ["jammers.intruder.waveform=noise"]),
}
# The sender, what goes before each text, and the receiver.
MODEMS = {
    "minimodem": (
        "minimodem --tx -R 48000 -f one.wav 1200",
        b"\xff" * 4,
        "minimodem --rx -q -f heard.wav 1200",
    ),
    "Dire Wolf": ("gen_packets -r 48000 -o one.wav -", b"AUV>BUOY:", "atest heard.wav"),
}
Curves = dict[str, dict[str, list[float]]]


def run(words: list[str], given: bytes = b"") -> bytes:
    return subprocess.run(words, input=given, capture_output=True, check=True).stdout


def modulate(sender: str, start: bytes) -> None:
    """Each packet is brought to full scale, and follows a second or a quarter of silence."""
    with wave.open("sent.wav", "wb") as sent:
        sent.setparams((1, 2, RATE, 0, "NONE", ""))
        sent.writeframes(bytes(2 * RATE))
        for text in TEXTS:
            run(sender.split(), start + text)
            with wave.open("one.wav") as one:
                samples = np.frombuffer(one.readframes(one.getnframes()), "<i2").astype(float)
            sent.writeframes((samples * 32767 / np.abs(samples).max()).astype("<i2").tobytes())
            sent.writeframes(bytes(RATE // 2))


def delivery(receiver: str, settings: list[str], level_db: int) -> float:
    Path("heard.wav").unlink(missing_ok=True)
    settings = [*settings, "jammers.intruder.strategy=static", f"jammers.intruder.level={level_db}"]
    replay = ["seajam", "replay", "audio-bench", "auv", "buoy", "sent.wav", "heard.wav"]
    run(replay + [f"--set={setting}" for setting in settings])
    output = run(receiver.split())
    return sum(text in output for text in TEXTS) / PACKETS


def panel(title: str, curves: dict[str, list[float]]) -> list[str]:
    def x(level_db: float) -> float:
        return 55 + 300 * (level_db - LEVELS_DB[0]) / (LEVELS_DB[-1] - LEVELS_DB[0])

    def y(share: float) -> float:
        return 230 - 190 * share

    parts = [f'<text x="205" y="22" font-weight="bold">{title}: packets delivered</text>']
    parts.append('<text x="205" y="268">Jammer\'s level, dB (the sender\'s is 168)</text>')
    parts += [f'<text x="{x(level):g}" y="248">{level}</text>' for level in LEVELS_DB[::5]]
    for share in (0, 0.25, 0.5, 0.75, 1):
        parts.append(f'<path d="M55 {y(share):g}h300" stroke="#ddd"/>')
        parts.append(f'<text x="48" y="{y(share) + 4:g}" text-anchor="end">{share:.0%}</text>')
    for jammer, shares in curves.items():
        points = " ".join(f"{x(a):g},{y(b):g}" for a, b in zip(LEVELS_DB, shares, strict=True))
        style = f'fill="none" stroke="{JAMMERS[jammer][0]}" stroke-width="2"'
        parts.append(f'<polyline points="{points}" {style}/>')
    return parts


def figure(curves: Curves) -> str:
    parts = [
        '<svg xmlns="http://www.w3.org/2000/svg" width="760" height="310" font-size="13" '
        'font-family="sans-serif" text-anchor="middle">',
        '<rect width="760" height="310" fill="white"/>',
    ]
    for i, modem in enumerate(curves):
        parts += [f'<g transform="translate({380 * i})">', *panel(modem, curves[modem]), "</g>"]
    for i, (jammer, (colour, _)) in enumerate(JAMMERS.items()):
        parts.append(f'<path d="M{140 + 170 * i} 294h24" stroke="{colour}" stroke-width="2"/>')
        parts.append(f'<text x="{170 + 170 * i}" y="298" text-anchor="start">{jammer}</text>')
    return "\n".join([*parts, "</svg>\n"])


def main() -> None:
    if not (shutil.which("minimodem") and shutil.which("atest")):
        print("skipped: it needs minimodem and Dire Wolf")
        return
    svg = Path(sys.argv[1]).resolve() if sys.argv[1:] else None
    curves: Curves = {modem: {} for modem in MODEMS}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for modem, (sender, start, receiver) in MODEMS.items():
            modulate(sender, start)
            for jammer, (_, settings) in JAMMERS.items():
                shares = [delivery(receiver, settings, level) for level in LEVELS_DB]
                curves[modem][jammer] = shares
                bad = next(i for i, share in enumerate([*shares, 0]) if share < 0.9)
                print(f"{modem}, {jammer}: 90% arrive up to {LEVELS_DB[0] + bad - 1} dB")
    if svg:
        svg.write_text(figure(curves))


if __name__ == "__main__":
    main()
