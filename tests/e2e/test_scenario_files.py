"""Scenario files as people write them, well and badly."""

import json
from pathlib import Path

import pytest

CLEAN = """\
title: Baie
slots: 200
sea: {wind: 5 m/s}
band: {from: 6100 Hz, to: 22 kHz}
primaries:
  licensee: {at: [300, 120, 50], busy_to_idle: [0.2, 0.5]}
nodes:
  auv: {at: [0, 0, 50], level: 170 dB, send_to: buoy, policy: myopic}
  buoy: {at: [1000, 0, 50], level: 170 dB}
jammers:
  intruder: {at: [300, -100, 50], strategy: sweep}
"""


def edited(old, new):
    assert old in CLEAN
    return CLEAN.replace(old, new)


def digest(summary, content):
    Path("s.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return summary("s.yaml")["digest"]


SAME = {
    "bom": b"\xef\xbb\xbf" + CLEAN.encode(),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16-be": b"\xfe\xff" + CLEAN.encode("utf-16-be"),
    "accents": "# Rade de Brest, été\n" + edited("Baie", "Baie d'Écalgrain"),
    "no title": edited("Baie", ""),
    "exponent": edited("[1000,", "[1e3,"),
    "no space": edited("22 kHz", "22kHz"),
    "no-break space": edited("22 kHz", "22\u00a0kHz"),
    "other units": edited("6100 Hz", "6.1 kHz").replace("[1000,", "[1 km,"),
    "bare numbers": edited("5 m/s", "5").replace("170 dB", "170"),
    "per cent": edited("0.2, 0.5", "20%, 50 %"),
    "letter case": edited("kHz", "KHZ").replace("dB", "db").replace("myopic", "Myopic"),
    "quotes": edited("200", "'200'").replace("sweep", '"sweep"'),
    "tight lists": CLEAN.replace(", 0, 50", ",0,50").replace("0.2, 0.5", "0.2,0.5"),
    "document marks": "---\n" + CLEAN + "...\n",
    "empty sections": CLEAN + "sniffers:\nscript:\n",
    "merge keys": edited("auv: {", "auv: &n {")
    .replace(
        "buoy: {at: [1000, 0, 50], level: 170 dB}",
        "buoy: {<<: [{at: [1000, 0, 50]}, *base]}",
    )
    .replace("title:", "anchors: [&base {at: [5, 5, 5], level: 170 dB}]\ntitle:"),
    "reversed": "jammers:" + CLEAN.split("jammers:")[1] + CLEAN.split("jammers:")[0],
}


@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
def test_a_file_as_people_save_it_gives_the_same_digest(summary, content):
    assert digest(summary, content) == digest(summary, CLEAN)


BOMB = "a: &a [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"{name}: &{name} [{', '.join(['*' + before] * 9)}]\n"
    for before, name in zip("abcdefgh", "bcdefghi", strict=True)
)

BAD = [
    (edited("wind", "wnid"), "s.yaml:3: sea.wnid: unknown key `wnid`; did you mean `wind`?"),
    (CLEAN + "slots: 5\n", "s.yaml:12: slots: duplicate key; it is first on line 2"),
    (edited("22 kHz", "22 m"), "s.yaml:4: band.to: `22 m` has the wrong unit; use Hz, kHz"),
    (edited("5 m/s", ".nan"), "s.yaml:3: sea.wind: `.nan` is not a number"),
    (edited("5 m/s", "1e999"), "sea.wind: `1e999` is outside the range"),
    (edited("200", "0x10"), "slots: `0x10` is not a plain number"),
    (edited("200", "2.5"), "slots: `2.5` is not a whole number"),
    (edited("200", ""), "s.yaml:2: slots: needs a number"),
    (edited("0.5]", "1.5]"), "s.yaml:6: primaries.licensee.busy_to_idle: `1.5` is outside"),
    (edited("send_to: buoy", "send_to: bouy"), "unknown node `bouy`; did you mean `buoy`?"),
    (edited("send_to: buoy", "send_to: auv"), "cannot send to itself"),
    (edited("myopic", "miopic"), "s.yaml:8: nodes.auv.policy: unknown choice `miopic`; did you"),
    (edited("intruder", "auv"), "the name is taken"),
    (edited("intruder", "=cmd"), "a name has up to 40"),
    (edited("at: [300, -100, 50], ", ""), "s.yaml:11: jammers.intruder: needs the key `at`"),
    (edited("[0, 0, 50]", "[0, 0, -50]"), "`-50` is outside the range of 0 to 11000 m"),
    (edited("{wind: 5 m/s}", "\n  shipping: 0,5"), "decimal comma"),
    (edited("wind: 5 m/s", "shipping: 0,5"), "decimal comma"),
    (edited("0.2, 0.5", "0,1, 0,1"), "decimal comma"),
    (edited("0.2, 0.5", "0,5"), "decimal comma"),
    (edited("[0, 0, 50]", "[0,5, 0, 50]"), "decimal comma"),
    (edited("policy: myopic", "payload: 64 b"), "could be bits or bytes"),
    (edited("170 dB", "170 dB re 20 µPa"), "s.yaml:8: nodes.auv.level: `170 dB re 20 µPa` is not"),
    (edited("170 dB", "170 dB re 1 Pa"), "`170 dB re 1 Pa` is not in dB re 1 µPa at 1 m"),
    (edited("170 dB", "170 dB re 1 uPa @ 10 m"), "@ 10 m` is not in dB re 1 µPa at 1 m"),
    (edited("170 dB", "170 dB re 1 uPa at 1 yd"), "1 yd` is not in dB re 1 µPa at 1 m"),
    (edited("170 dB", "170 dB re 1 uPa^2/Hz"), "/Hz` is not in dB re 1 µPa at 1 m"),
    (CLEAN + "links: [{between: [auv, buoy], loss: 5 dB re 1uPa}]\n", "a ratio has no reference"),
    (edited("sweep", "static, channel: 8"), "`8` is outside the range of 0 to 7"),
    (edited("sweep", "sweep, active: flase"), "did you mean `false`?"),
    (edited("22 kHz", "6 kHz"), "must be above `from`"),
    (CLEAN + "timing: {slot: 1 s}\n", "s.yaml:12: timing.slot: 1 s is too short for its frame"),
    (CLEAN + "---\nslots: 5\n", "a second YAML document"),
    (CLEAN + "format: 2\n", "needs a newer seajam"),
    (edited("Baie", "Été").encode("latin-1"), "s.yaml:1: not valid YAML"),
    (edited("  buoy", "\tbuoy"), "indent with spaces"),
    (edited("slots: ", "slots:\u00a0"), "no-break space after a colon"),
    (f"```yaml\n{CLEAN}```\n", "remove the backticks"),
    ("", "there are no actors"),
    ("- 1\n", "needs `key: value` pairs"),
    ("a: &a [*a]\n", "no anchor `&a`"),
    (BOMB, "limit of 1000000 values"),
    ("a: " + "[" * 100_000, "limit of 32 levels"),
    ("#" * 9_000_000, "larger than the limit"),
    (edited("sweep", "sweep, count: 9999"), "limit of 10000 actors"),
    (edited("22 kHz", "22 kHz, channels: 257"), "outside the range of 1 to 256"),
    (CLEAN + "script: [{slot: 200, set: {sea.wind: 1}}]\n", "200 is past the end"),
    (CLEAN + "script: [{slot: 5, set: {band.channels: 4}}]\n", "cannot change during a run"),
    (CLEAN + "script: [{slot: 5, set: {nodes.auv.policy: random}}]\n", "cannot change during"),
    (CLEAN + "script: [{slot: 5, set: {nodes.auv.mab_aca.training: 5}}]\n", "cannot change"),
    (CLEAN + "script: [{slot: 5, set: {nodes.avu.level: 5}}]\n", "did you mean `auv`?"),
    (CLEAN + "script: [{slot: 5, set: {sea.wind: fast}}]\n", "`fast` is not a number"),
    (CLEAN + "expect: [{metric: nodes.auv.thruput, min: 0}]\n", "`nodes.auv.throughput`?"),
    (CLEAN + "expect: [{metric: nodes.auv.lost, min: 0}]\n", "unknown metric"),
    (CLEAN + "expect: [{metric: receptions}]\n", "needs `min`, `max` or both"),
    (CLEAN + "expect: [{metric: receptions, min: 0, slots: [5, 5]}]\n", "nothing to measure"),
    (CLEAN + "expect: [{metric: receptions, min: 0, slots: [5, 201]}]\n", "outside the range"),
    (CLEAN + "script: [{slot: 5, set: {sniffers.*.active: no}}]\n", "active: `*` matches nothing"),
    (CLEAN + "expect: [{metric: sniffers.*.late, max: 0}]\n", "metric: `*` matches nothing"),
    (CLEAN + "expect: [{metric: nodes.*.snt, min: 0}]\n", "did you mean `nodes.auv.sent`?"),
    (CLEAN + f"expect: [{'{metric: nodes.*.sent, min: 0}, ' * 129}]\n", "limit of 256 expect"),
    (CLEAN + "links: [{between: [auv, bouy], loss: 5}]\n", "did you mean `buoy`?"),
    (CLEAN + "sniffers: {s: {at: [0, 0, 0], model: no.json}}\n", "No such file"),
]


@pytest.mark.parametrize(("content", "message"), BAD, ids=[message for _, message in BAD])
def test_bad_input_is_named_before_anything_starts(seajam, content, message):
    Path("s.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
    assert message in seajam("run", "s.yaml", status=2).stderr
    assert not Path("runs").exists()


def check(seajam, *settings, status=0):
    return seajam("check", "reference", *(f"--set={text}" for text in settings), status=status)


SPELLINGS = {
    "nodes.auv.level": [
        "150",
        "150 dB re 1uPa",
        "150 dB re 1 \u00b5Pa @ 1 m",
        "150 dB re. 1 \u03bcPa at 1m",
        "150dB//1\u00b5Pa",
        "150 DB RE 1 UPA",
        "150 dB (ref 1\u00a0microPa, 1 m)",
        "150 dB re \u00b5Pa·m",
    ],
    "timing.sense": ["0.08", "80000 us", "80000 \u00b5s", "80000 \u03bcs", "80 MS"],
    "nodes.auv.bit_rate": ["1000", "1000 bps", "1000 BPS", "1 Kbps", "1 KBPS", "1000 Bit/s"],
    "nodes.auv.payload": ["1024", "1 KiB", "1 KIB", "1 kib", "1.024 KB", "1024 Bytes"],
}


@pytest.mark.parametrize("key", SPELLINGS)
def test_spellings_of_a_unit_mean_the_same(seajam, key):
    reports = {check(seajam, f"{key}={value}").stdout for value in SPELLINGS[key]}
    assert len(reports) == 1
    assert check(seajam).stdout not in reports


@pytest.mark.parametrize(
    ("key", "units", "fix"),
    [
        ("bit_rate", ["Bps", "kBps", "KBps", "B/s", "kB/s", "KiB/s", "b/s"], "as bit/s or kbit/s"),
        ("payload", ["b", "kb", "Kb", "Kib"], "as B, kB or KiB"),
    ],
)
def test_units_that_could_be_bits_or_bytes_are_refused(seajam, key, units, fix):
    for unit in units:
        message = check(seajam, f"nodes.auv.{key}=1 {unit}", status=2).stderr
        assert f"`1 {unit}` could be bits or bytes" in message
        assert fix in message


@pytest.mark.parametrize(
    ("modulation", "channels", "most"),
    [("qpsk", 8, 4000), ("bpsk", 8, 2000), ("qpsk", 64, 500), ("qpsk", 12, 2666.66)],
)
def test_the_symbol_rate_must_fit_the_channel(seajam, modulation, channels, most):
    link = [f"nodes.auv.modulation={modulation}", f"band.channels={channels}"]
    check(seajam, *link, f"nodes.auv.bit_rate={most}")
    refusal = check(seajam, *link, f"nodes.auv.bit_rate={most + 0.01}", status=2).stderr
    assert f"with {modulation}, the most that fits is {most} bit/s" in refusal


def test_settings_are_checked_like_the_file(seajam):
    def refusal(setting):
        return seajam("check", "reference", "--set", setting, status=2).stderr

    assert "--set sea.wnd=3: sea.wnd: unknown key `wnd`; did you mean" in refusal("sea.wnd=3")
    assert "decimal comma" in refusal("sea.shipping=0,5")
    assert "unknown actor `avu`; did you mean `auv`?" in refusal("nodes.avu.policy=random")
    assert "write KEY=VALUE" in refusal("slots")
    assert "there is no `x` to set" in refusal("slots.x=3")
    assert "unknown key `wnd`" in refusal("sea.wnd=null")
    assert "unknown key `levl`" in refusal("nodes.*.levl=3")
    assert "`*` matches nothing" in refusal("sniffers.*.keep=0.5")
    assert "`*` matches nothing" in refusal("nodes.*.waypoints.*.2=80")
    assert "`*` matches nothing" in refusal("slots.*=3")
    assert "as in nodes.*.policy" in refusal("anchors.n.policy=dodge")
    assert "limit of 32 levels" in refusal("a." * 40 + "a=1")


def test_settings_add_replace_and_remove(summary):
    result = summary(
        "reference",
        {
            "slots": 10,
            "jammers.intruder": "null",
            "nodes.ear.at": "[5, 5, 5]",
            "nodes.buoy.at.0": 90,
        },
    )
    assert result["jammers"] == {}
    places = {actor["name"]: actor["at"] for actor in result["setting"]["actors"]}
    assert (places["ear"], places["buoy"]) == ([5, 5, 5], [90, 0, 50])


@pytest.mark.parametrize("key", ["model", "false_alarm", "miss"])
def test_removing_a_key_that_the_file_lacks_leaves_its_default(summary, key):
    Path("s.yaml").write_text(CLEAN)
    assert summary("s.yaml", {f"sensing.{key}": "null"}) == summary("s.yaml")


@pytest.mark.parametrize(
    ("starred", "spelt_out"),
    [
        ({"nodes.*.level": 120}, {"nodes.auv.level": 120, "nodes.buoy.level": 120}),
        ({"nodes.*.at.2": 9}, {"nodes.auv.at.2": 9, "nodes.buoy.at.2": 9}),
        ({"nodes.*.sensing.miss": 0.9}, {"nodes.auv.sensing.miss": 0.9}),
        ({"primaries.*.busy_to_idle.*": 0.9}, {"primaries.licensee.busy_to_idle": 0.9}),
        ({"nodes.*": "null"}, {"nodes": "null"}),
        (
            {"nodes.auv.waypoints": "[[1, 2, 3], [4, 5, 6]]", "nodes.*.waypoints.*.2": 80},
            {"nodes.auv.waypoints": "[[1, 2, 80], [4, 5, 80]]"},
        ),
        (
            {"script": "[{slot: 9, set: {nodes.*.level: 99}}]"},
            {"script": "[{slot: 9, set: {nodes.auv.level: 99, nodes.buoy.level: 99}}]"},
        ),
        (
            {"script": "[{slot: 9, set: {primaries: {'*': {active: no}}}}]"},
            {"script": "[{slot: 9, set: {primaries.licensee.active: no}}]"},
        ),
    ],
    ids=str,
)
def test_a_star_stands_for_every_name(seajam, summary, starred, spelt_out):
    Path("s.yaml").write_text(CLEAN)
    seajam("run", "s.yaml", "--inline", "--out=a", *(f"--set={k}={v}" for k, v in starred.items()))
    first = json.loads(Path("a/summary.json").read_text())
    assert first["digest"] == summary("s.yaml", spelt_out)["digest"] != summary("s.yaml")["digest"]
    assert summary("a/scenario.yaml") == first


def test_a_star_in_a_metric_gives_an_expectation_for_each_entry(seajam, summary):
    expect = "expect: [{metric: nodes.*.sent, min: 1}, {metric: primaries.*.occupancy, max: 1}]"
    Path("s.yaml").write_text(CLEAN + expect)
    seajam("run", "s.yaml", "--inline", "--out=a")
    assert [
        (item["metric"], item["met"]) for item in summary("a/scenario.yaml")["expectations"]
    ] == [
        ("nodes.auv.sent", True),
        ("nodes.buoy.sent", False),
        ("primaries.licensee.occupancy", True),
    ]


def test_a_star_cannot_fill_the_memory(seajam):
    Path("s.yaml").write_text(json.dumps({"nodes": {f"n{i}": None for i in range(2000)}}))
    route = f"--set=nodes.*.waypoints={[[1, 2, 3]] * 2000}"
    assert "limit of 1000000 values" in seajam("check", "s.yaml", route, status=2).stderr


@pytest.mark.parametrize("moved", ["nodes.buoy.at", "primaries.licensee.at"])
def test_a_saved_scenario_derives_its_timing_again(seajam, summary, moved):
    Path("s.yaml").write_text(CLEAN)
    seajam("run", "s.yaml", "--inline", "--out=a")
    change = {moved: "[1800, 0, 50]", "band.channels": 4}
    before, saved = summary("s.yaml")["setting"], summary("a/scenario.yaml", change)
    assert saved == summary("s.yaml", change)
    assert all(saved["setting"][key] != before[key] for key in ("guard_s", "slot_s", "warmup"))


@pytest.mark.parametrize("transport", [[], ["--inline"]], ids=["processes", "inline"])
def test_a_list_with_more_values_than_channels_is_warned_of_once(seajam, transport):
    script = "script: [{slot: 5, set: {primaries.*.idle_to_busy: [0.1, 0.2, 0.3, 0.4]}}]\n"
    Path("s.yaml").write_text(CLEAN + "sensing: {miss: [0.1, 0.2, 0.3]}\n" + script)
    run = ["run", "s.yaml", "--set=slots=10", "--set=warmup=0", *transport]
    assert seajam(*run, "--set=band.channels=2").stderr.splitlines() == [
        f"seajam: warning: s.yaml:{place} values, but `band.channels` is 2; the rest are unused"
        for place in ("12: sensing.miss: has 3", "13: script.set.primaries.*.idle_to_busy: has 4")
    ]
    assert seajam(*run, "--set=band.channels=4").stderr == ""


def test_the_resolved_scenario_reruns_to_the_same_digest(seajam, summary):
    first = seajam(
        "run", "vs-switch", "--inline", "--json", "--out=a", "--seed=7", "--set=title='~'"
    )
    again = summary("a/scenario.yaml")
    assert again == json.loads(first.stdout) == json.loads(Path("a/summary.json").read_text())
    assert (again["seed"], again["title"]) == (7, "~")


def test_results_and_scenarios_are_never_overwritten(seajam):
    seajam("new", "stale")
    assert "File exists" in seajam("new", "stale", status=2).stderr
    Path("stale.yaml").rename("scenario.yaml")
    before = Path("scenario.yaml").read_text()
    assert "never overwrite" in seajam("run", "scenario.yaml", "--out=.", status=2).stderr
    assert Path("scenario.yaml").read_text() == before
    for _ in range(3):
        seajam("run", "stale", "--inline", "--set=slots=5")
    assert len(list(Path("runs").glob("*/summary.json"))) == 3


def test_check_gives_the_timing_and_the_link_budget(seajam):
    report = seajam("check", "reference").stdout
    # 323 m to the primary; 0.372 s of frame, 0.116 s of Ack, 0.4 s of water, and the turnaround.
    assert "A slot is 1.175 s: guard 0.216 s, sense 0.05 s" in report
    assert "auv -> buoy: 300 m, 0.200 s" in report
    assert " 37.35 " in report  # 15 log 300 + 0.3 km of Thorp at 7 kHz
