"""Motions, tracks and feeds, each against figures that are worked out here."""

import csv
import functools
import json
import math
import operator
import socket
import statistics
import time
from pathlib import Path

import pytest
from harness import finish, free_port, wait_for_frames
from pages import chromium_tab

pytest_plugins = ["harness"]

ORIGIN = {"lat": 56.5, "lon": -7.2}
NORTH_M, EAST_M = 111351, 61582  # in a degree there


def write(auv, **keys):
    nodes = {"auv": {"send_to": "buoy", "traffic": {"every": 10}} | auv}
    nodes |= {"buoy": {"at": [0, -300, 20]}}
    scenario = {"duration": 1000, "network": {"mac": "pure-aloha"}, "nodes": nodes} | keys
    Path("s.yaml").write_text(json.dumps(scenario))


def ways(folder="out"):
    found = {}
    for row in csv.DictReader(Path(folder, "positions.csv").read_text().splitlines()):
        found.setdefault(row.pop("name"), []).append(tuple(map(float, row.values())))
    return found


def near(rows, within=0.01):
    return [pytest.approx(row, abs=within) for row in rows]


@pytest.fixture
def play(seajam):
    def run(auv, **keys):
        write(auv, **keys)
        return json.loads(seajam("run", "s.yaml", "--inline", "--json", "--out=out").stdout)

    return run


# ---- Degrees ----


@pytest.mark.parametrize("lat", [0, 56.5, -80])
def test_degrees_are_true_across_the_date_line(play, lat):
    sine, cosine = math.sin(math.radians(lat)), math.cos(math.radians(lat))
    parallel_m = 6378137 * cosine / math.sqrt(1 - 0.00669438 * sine**2)
    turn = 20000 / parallel_m
    at = {"lat": lat, "lon": math.degrees(turn) - 180.01, "depth": 5}
    play({"at": at}, sea={"origin": {"lat": lat, "lon": 179.99}})
    _, x, y, _ = ways()["auv"][0]
    assert math.hypot(x, y) == pytest.approx(2 * parallel_m * math.sin(turn / 2), abs=0.1)


def test_drawn_metres_are_not_taken_for_degrees(seajam):
    nodes = {"near": {"at": [44.9112, 45.0398, 50]}, "far": {"at": [1203.5521, 77.1234, 50]}}
    Path("s.yaml").write_text(json.dumps({"slots": 1, "nodes": nodes}))
    assert "degrees" not in seajam("check", "s.yaml").stderr


def test_degrees_without_an_origin(seajam):
    write({"at": [41.52, -70.67, 10]})
    assert "looks like degrees" in seajam("check", "s.yaml").stderr
    write({"at": [41.5, -70, 10]})
    assert "degrees" not in seajam("check", "s.yaml").stderr
    write({"at": {"lat": 41.52, "lon": -70.67, "depth": 10}})
    assert "sea.origin" in seajam("check", "s.yaml", status=2).stderr


def test_a_script_takes_degrees(play):
    step = {"time": 500, "set": {"nodes.auv.at": {"lat": 56.501, "lon": -7.2, "depth": 9}}}
    play({"at": [0, 0, 5]}, sea={"origin": ORIGIN}, script=[step])
    assert ways()["auv"][1:3] == near([(500, 0, 0, 5), (500, 0, NORTH_M / 1000, 9)])


# ---- Tracks ----

POINT = '<trkpt lat="{}" lon="-7.2"><ele>{}</ele><time>2026-03-01T12:{}Z</time></trkpt>'
TRACKS = {
    "iso": "time,lat,lon,depth\n2026-03-01T12:00:00Z,56.5,-7.2,-0.3\n"
    "2026-03-01T13:01:40+01:00,56.501,-7.2,10\n",
    "unix, a gap and a repeat": "timestamp,longitude,latitude,depth_m\n1772366400,-7.2,56.5,0\n"
    "1772366400,-7.2,56.5,0\n1772366410,,,3\n1772366420,0,0,3\n1772366500,-7.2,56.501,10\n",
    "milliseconds, newest first": "time,lat,lon,depth\n1772366500000,56.501,-7.2,10\n"
    "1772366400000,56.5,-7.2,0\n",
    "spreadsheet": "\ufeffDive 3\r\n\r\nDate;Time;Lat (°N);Lon (°W);Depth (ft)\r\n"
    "2026-03-01;23:59:00;56,5;7,2;0\r\n2026-03-02;00:00:40;56,501;7,2;32,8084\r\n;;;;\r\n",
    "past midnight": "time\tlat\tlon\tdepth\n23:59:00\t56.5N\t7.2W\t0\n00:00:40\t56.501N\t7.2W\t10",
    "metres": "time,x,y,depth\n0,0,0,0\n100,0,111.351,10\n",
    "gpx": f"<gpx><trk><trkseg>{POINT.format(56.5, 4, '00:00')}</trkseg>"
    f"<trkseg>{POINT.format(56.501, -10, '01:40')}</trkseg></trk></gpx>",
}


@pytest.mark.parametrize("form", TRACKS)
def test_a_track_is_followed_however_it_is_saved(play, form):
    Path("dive").write_text(TRACKS[form])
    play({"track": "dive"}, sea={"origin": ORIGIN})
    assert ways()["auv"] == near([(0, 0, 0, 0), (100, 0, 111.351, 10), (1000, 0, 111.351, 10)])


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("01/02/2026 12:00:00,0,0,5", "line 2: `01/02/2026 12:00:00` is no time"),
        ("0,0,0,5\n20,1,0,5\n10,2,0,5", "line 4: the time goes back"),
        ("0,0,0,5\n0,500,0,5", "line 3: it is 500 m from the fix before"),
        ("0,0,0,-30", "line 2: a depth of -30 m is above the surface"),
        ("0,0,0,5\n1,1,5,0,5", "line 3 has 5 values"),
        ("0,0,0,5\n1,far,0,5", "line 3: `far` is not a number"),
    ],
)
def test_what_is_ambiguous_is_refused_by_line(seajam, rows, cause):
    Path("dive").write_text("time,x,y,depth\n" + rows)
    write({"track": "dive"})
    assert cause in seajam("check", "s.yaml", status=2).stderr


@pytest.mark.parametrize(("tolerance", "arrives"), [(1.9, False), (2.1, True)])
def test_a_track_has_its_doppler(play, tolerance, arrives):
    Path("dive").write_text(
        "time,x,y,depth\n" + "".join(f"{t},0,{2 * t},20\n" for t in range(1100))
    )
    result = play({"track": "dive"}, reception={"doppler_tolerance": tolerance})
    assert (result["network"]["delivery_ratio"] > 0.5) == arrives


def test_tracks_keep_in_step_and_rerun(play, seajam):
    Path("a").write_text("time,x,y,depth\n1772366400,0,0,5\n1772366500,100,0,5\n")
    Path("b").write_text("time,x,y,depth\n1772366450,0,9,5\n1772366550,100,9,5\n")
    result = play({"count": 2, "track": ["a", "b"]})
    assert [row[0] for row in ways()["auv.1"]] == [0, 50, 150, 1000]
    Path("a").unlink()
    again = seajam("run", "out/scenario.yaml", "--inline", "--json", "--no-out")
    assert json.loads(again.stdout)["digest"] == result["digest"]


@pytest.mark.parametrize("start", ["2026-03-01T13:00:30.5+01:00", "1772366430.5"])
def test_a_run_starts_within_a_track_and_the_others_follow(play, start):
    Path("a").write_text("time,x,y,depth\n2026-03-01T12:00:00.5Z,0,0,5\n1772366500.5,100,0,5\n")
    Path("b").write_text("time,x,y,depth\n1772366450.5,0,9,5\n1772366550.5,100,9,5\n")
    play({"count": 2, "track": [{"file": "a", "start": start}, "b"]})
    assert ways()["auv.0"][:2] == near([(0, 30, 0, 5), (70, 100, 0, 5)])
    assert [row[0] for row in ways()["auv.1"]] == [0, 20, 120, 1000]


def test_missing_depths_are_interpolated_and_held_at_the_ends(play):
    rows = "0,0,0,\n10,9,5,20\n20,20,0,NaN\n50,50,9,60\n60,70,0,"
    Path("dive").write_text("time,x,y,depth\n" + rows)
    play({"track": "dive"})
    assert [row[3] for row in ways()["auv"]] == [20, 20, 30, 60, 60, 60]


@pytest.mark.parametrize(
    ("point", "cause"),
    [
        (
            '<trkpt lat="56.5"><time>2026-03-01T12:00:00Z</time></trkpt>',
            "line 2: a point needs a `lat`",
        ),
        ('<trkpt lat="56.5" lon="-7.2"/>', "line 2: a point needs a `time`"),
        ('<trkpt lat="56.5" lon="-7.2">', "line 3: mismatched tag"),
    ],
)
def test_a_broken_gpx_is_refused_by_line(seajam, point, cause):
    Path("dive").write_text(f"<gpx>\n{point}\n</gpx>")
    write({"track": "dive"}, sea={"origin": ORIGIN})
    assert cause in seajam("check", "s.yaml", status=2).stderr


def test_the_slot_holds_a_brief_excursion_of_a_long_track(play):
    away = lambda t: max(0, 900 - 10 * abs(t - 7001))  # noqa: E731
    rows = "".join(f"{t},{30 * math.sin(t / 3):.2f},{away(t)},20\n" for t in range(20000))
    Path("dive").write_text("time,x,y,depth\n" + rows)
    keys = {"network": {"mac": "slotted"}, "duration": 20000}
    moving = play({"track": "dive"}, **keys)["setting"]["slot_s"]
    Path("out").rename("moving")
    assert 0 <= moving - play({"at": [0, 900, 20]}, **keys)["setting"]["slot_s"] < 0.3


# ---- Patterns ----


def test_a_loop(play):
    play({"at": [0, 0, 5], "waypoints": [[300, 0, 5], [300, 400, 5]], "speed": 2, "motion": "loop"})
    corners = [(0, 0, 0), (150, 300, 0), (350, 300, 400), (600, 0, 0), (750, 300, 0)]
    assert [row[:3] for row in ways()["auv"][:5]] == near(corners)


def test_a_survey_is_retraced(play):
    survey = {"length": 200, "spacing": 50, "lines": 2, "heading": 90}
    play({"at": [10, 0, 5], "speed": 1, "motion": {"survey": survey}})
    there = [(10, 0), (210, 0), (210, -50), (10, -50)]
    assert [row[1:3] for row in ways()["auv"]] == near(there + there[2::-1] + [(110, 0)])


def test_floats_drift_up_to_the_surface(play):
    play({"at": [0, 0, 5], "motion": "drift", "propulsion": 9}, sea={"current": [0.3, 0.1, -0.01]})
    assert ways()["auv"] == near([(0, 0, 0, 5), (500, 150, 50, 0), (1000, 300, 100, 0)])


def test_each_of_a_count_has_its_own_random_waypoints(play):
    play({"count": 3, "at": [0, 0, 5], "motion": "random", "area": [[0, 99], [0, 99], 5]})
    routes = [ways()[f"auv.{i}"] for i in range(3)]
    assert len({route[1] for route in routes}) == 3
    for route in routes:
        assert all(0 <= x <= 99 and 0 <= y <= 99 for _, x, y, _ in route)
        assert sum(map(math.dist, [r[1:] for r in route], [r[1:] for r in route[1:]])) == (
            pytest.approx(1500, abs=0.1)
        )


def test_each_of_a_count_has_its_own_waypoints(play):
    play({"count": 2, "at": [0, 0, 5], "waypoints": [[[90, 0, 5]], [[0, 30, 5]]]})
    assert [ways()[name][1] for name in ("auv.0", "auv.1")] == [(60, 90, 0, 5), (20, 0, 30, 5)]


def test_moving_costs_the_cube_of_the_speed_through_the_water(play):
    auv = {"at": [0, 0, 5], "waypoints": [[5000, 0, 5]], "propulsion": 10, "battery": "40 kJ"}
    auv |= {"draw": {"listen": 0, "sleep": 0}, "traffic": {"every": 5000}, "level": 130}
    slot_s = play(auv, sea={"current": [-0.5, 0, 0]})["setting"]["slot_s"]
    assert ways()["auv"][-1][1] == pytest.approx(1.5 * 40000 / (10 * 2**3), abs=1.5 * slot_s)


@pytest.mark.parametrize(("level", "reaches"), [(170, True), (60, False)])
def test_a_pursuer_goes_only_by_what_it_hears(play, level, reaches):
    hunter = {"at": [800, 600, 20], "motion": "pursuit", "speed": 3, "level": 0}
    hunter["area"] = [[-2000, 2000], [-2000, 2000], 20]
    auv = {"at": [0, 0, 20], "waypoints": [[-500, 0, 20]], "level": level}
    play(auv, jammers={"hunter": hunter}, network={"mac": "pure-aloha", "acks": False})
    end = ways()["hunter"][-1][1:3]
    assert math.dist(end, (-500, 0)) < 40 if reaches else end == (800, 600)


@pytest.mark.browser
def test_the_map_has_each_track_and_degrees(play):
    auv = {"count": 2, "at": {"disc": 200, "depth": 5}, "motion": "survey"}
    play(auv, sea={"origin": ORIGIN})
    with chromium_tab() as tab:
        tab.open("out")
        ticks = "Object.values(Chart.instances).map(({scales}) => scales.y.ticks[1]?.label).join()"
        assert "56.50" in tab.evaluate(ticks)
        assert (
            tab.evaluate("membersOf(setting.actors).filter((a) => a.waypoints.length).length") == 2
        )


# ---- Drawn fields ----


def coverage(mean, radius=3000, height=500, link=200, threshold=10**0.685):
    reach = threshold * link**2
    return math.exp(-mean * reach / radius**2 * math.log(1 + radius**2 / (reach + height**2)))


def test_coverage_against_poisson_jammers_meets_its_closed_form(seajam):
    vary = "--vary=jammers.field.count.poisson=1,16"
    seajam("sweep", "poisson-jammers", vary, "--seeds=150", "--jobs=1", "--out=out")
    runs = list(csv.DictReader(Path("out/results.csv").read_text().splitlines()))
    for mean in (1, 16):
        own = [run for run in runs if float(run["jammers.field.count.poisson"]) == mean]
        shares = [float(run["network.delivery_ratio"]) for run in own]
        error = statistics.stdev(shares) / math.sqrt(len(shares))
        assert statistics.mean(shares) == pytest.approx(coverage(mean), abs=3.5 * error)


def test_a_disc_is_filled_evenly(play):
    field = {"count": {"poisson": 400}, "at": {"disc": 1000, "depth": 50}, "active": False}
    play({"at": [0, 0, 5]}, jammers={"field": field}, duration=1)
    ranges = [math.hypot(*way[0][1:3]) for name, way in ways().items() if "field" in name]
    assert 330 < len(ranges) < 470 and max(ranges) <= 1000
    assert statistics.median(ranges) == pytest.approx(707, abs=60)


# ---- A feed ----


def nmea(body):
    return f"${body}*{functools.reduce(operator.xor, body.encode()):02X}\r\n"


def sentence(form, seconds):
    """Of a vehicle that goes east from the origin at 2 m/s."""
    lon = 7.2 - 2 * seconds / EAST_M
    place = f"5630.0000,N,007{(lon - 7) * 60:09.6f},W"
    return {
        "rmc": nmea(f"GPRMC,1200{seconds:05.2f},A,{place},3.8877,90.0,010326,,"),
        "gga": nmea(f"GNGGA,1200{seconds:05.2f},{place},1,08,0.9,1.0,M,50.0,M,,"),
        "moos": f"NAME=auv,TIME={seconds},LAT=56.5,LON={-lon},DEPTH=20,SPD=2,HDG=90",
    }[form].encode()


@pytest.mark.parametrize("form", ["rmc", "gga", "moos"])
def test_a_feed_is_reckoned_forward_and_rerun(stage, seajam, form):
    port = free_port()
    auv = {"at": [0, 0, 20], "position_in": port, "traffic": {"every": 1}}
    write(auv, sea={"origin": ORIGIN}, duration=12)
    run = stage.start("seajam", "run", "s.yaml", "--realtime=3", "--out=out")
    wait_for_frames()
    began = time.monotonic()
    with socket.socket(type=socket.SOCK_DGRAM) as sender:
        for line in (b"$GPGGA,1,5630.0,N*00", b"\xff\xfe", nmea("GPVTG,90,T").encode()):
            sender.sendto(line, ("127.0.0.1", port))
        for _ in range(3):
            sender.sendto(sentence(form, 3 * (time.monotonic() - began)), ("127.0.0.1", port))
            time.sleep(0.4)
    finish(run, 0)
    result = json.loads(Path("out/summary.json").read_text())
    assert result["position_in"] == {"auv": {"fixes": 3, "bad": 2, "ignored": 1}}
    (then, was, _, _), (now, x, y, depth) = ways()["auv"][-2:]
    assert ((x - was) / (now - then), y, depth) == pytest.approx((2, 0, 20), abs=0.05)
    again = seajam("run", "out/scenario.yaml", "--inline", "--json", "--out=again")
    assert ways("again") == ways() and json.loads(again.stdout)["complete"]
