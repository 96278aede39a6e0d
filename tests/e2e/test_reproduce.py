"""seajam reproduce, at its smallest size."""

import csv
import json
import math
import subprocess
from pathlib import Path

import pytest
from conftest import BUILD
from pages import chromium_tab


def redo(paper, tmp_path_factory):
    folder = tmp_path_factory.mktemp(paper)
    command = [BUILD / "seajam", "reproduce", paper, "--quick", "--out", folder]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "warning" not in done.stderr
    with open(folder / "claims.csv", newline="") as file:
        claims = list(csv.DictReader(file))
    assert done.stdout.count("DOES NOT HOLD") == sum(claim["holds"] == "false" for claim in claims)
    sections = json.loads((folder / "figures.json").read_text())
    return folder, claims, {card["title"]: card for s in sections for card in s["cards"]}


def curve(card, name):
    (series,) = [series for series in card["series"] if series["name"] == name]
    return {x: y for x, y, _ in series["points"]}


def verdicts(claims, words):
    return [claim["holds"] for claim in claims if words in claim["claim"]]


def check_page(folder, claims, cards):
    with chromium_tab() as tab:
        assert tab.open(folder) == [t for t, card in cards.items() if card["kind"] != "table"]
        assert all(claim["claim"] in tab.text() for claim in claims)
        assert "too rough" in tab.text()


@pytest.fixture(scope="module")
def access(tmp_path_factory):
    return redo("access", tmp_path_factory)


@pytest.fixture(scope="module")
def detector(tmp_path_factory):
    return redo("detector", tmp_path_factory)


def test_access(access, summary):
    _, claims, cards = access
    for channels, jammed in curve(cards["2b. random access"], "random jammer").items():
        assert jammed == pytest.approx(1 / channels, abs=0.015)
    runs = [summary("reference", {"seed": seed})["nodes"]["auv"] for seed in (1, 2)]
    plotted = curve(cards["6. Number of channels"], "adaptive jammer")[8]
    assert plotted == pytest.approx((runs[0]["throughput"] + runs[1]["throughput"]) / 2)

    # Random access against a random jammer wins each slot with the same chance, 0.392.
    within_25 = sum(math.comb(25, k) * 0.392**k * 0.608 ** (25 - k) for k in range(10, 26))
    cdf = curve(cards["4b. random access"], "random jammer")
    assert (cdf[9], cdf[25]) == (0, pytest.approx(within_25, abs=0.06))
    bound = curve(cards["Regret against Theorem 2's bound"], "bound (eq. 41)")
    assert bound[10000] == pytest.approx(0.1069, abs=1e-4)
    assert curve(cards["The same on channels with no memory"], "myopic")[2] < 0.08
    assert curve(cards["Starts for Baum-Welch"], "genetic search")[10000] < 0.03
    assert verdicts(claims, "times the throughput") == ["false", "false"]
    assert verdicts(claims, "Regret stays under") == ["true"]


def test_detector(detector):
    _, claims, cards = detector
    profile = curve(cards["4. The α-profile"], "α-profile")
    bpsk, tone, qpsk = (
        max(y for x, y in profile.items() if abs(x - 2 * carrier_khz) < 0.6)
        for carrier_khz in (2.4, 12, 21.6)
    )
    assert tone > bpsk > 3 * qpsk
    errors = curve(cards["Its error term"], "error")
    assert list(errors) == list(range(1, 21))
    assert errors[1] > errors[18] + 0.1
    for name in ("trained at mixed K/N", "nearest template", "seajam's default model"):
        assert curve(cards["12. Accuracy at 0 dB"], name)[1] > 0.55  # chance is 0.2
    for _, *counts in cards["Table 1. K/N = 0.4 at -5 dB"]["rows"]:
        assert sum(int(count.split()[0]) for count in counts) == pytest.approx(1000, abs=3)
    assert {claim["source"] for claim in claims} == {
        *(f"Fig. {number}" for number in (5, 8, 9, 10, 11, 12, 13)),
        *("Table 1", "Table 2"),
    }


@pytest.mark.browser
def test_the_pages_in_a_browser(access, detector):
    check_page(*access)
    check_page(*detector)


def test_bad_input_is_refused_at_once(seajam):
    assert "`access` and `detector`" in seajam("reproduce", "acess", "--out=r", status=2).stderr
    assert "--out" in seajam("reproduce", "access", status=2).stderr
    Path("report.html").write_text("mine")
    assert "never overwrite" in seajam("reproduce", "access", "--full", "--out=.", status=2).stderr
