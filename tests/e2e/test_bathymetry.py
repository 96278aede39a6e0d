"""A bottom that is not flat: its files, the rays over it, and who may stand where."""

import json
import math
import random
import re
from pathlib import Path

import numpy as np
import pytest
import yaml
from bellhop_seas import SLOPES, compare_slope, find_between, write_ends
from grids import write_esri, write_geotiff

SUMMER = [[0, 1525], [15, 1525], [40, 1495], [100, 1490]]
RIDGE = [[0, 100], [1000, 20], [2000, 100]]
# The middle cell is 50 m deep. It is shallower to the north, and more so to the east.
ROWS = [[-60, -40, -20], [-70, -50, -30], [-80, -60, -40]]


@pytest.mark.parametrize("file", SLOPES, ids=lambda file: file.stem)
def test_loss_and_delay_over_a_slope_are_bellhops(file):
    middle_db, ninety_db, timely = compare_slope(file)
    assert middle_db < 0.5
    assert ninety_db < 1.5
    assert timely >= 0.95


def test_a_bounce_off_a_slope_comes_from_the_sources_mirror_image():
    sea = {"bathymetry": [[0, 200], [1000, 100]], "absorption": "0 dB/km"}
    paths = find_between(sea, [0, 0, 50], [1000, 0, 30])["paths"]
    (path,) = (p for p in paths if (p["surface_bounces"], p["bottom_bounces"]) == (0, 1))
    normal = np.array([0.1, 1]) / math.hypot(0.1, 1)
    image = np.array([0, 50]) + 2 * 150 * normal[1] * normal
    assert path["delay_s"] == pytest.approx(math.dist(image, [1000, 30]) / 1500, abs=1e-5)


def test_links_on_a_rough_grid_are_the_same_both_ways():
    draw = random.Random(1)
    rows = [[-draw.randint(40, 120) for _ in range(12)] for _ in range(12)]
    sea = {"bathymetry": write_esri(rows, 0, 0, 300), "profile": SUMMER}
    for _ in range(10):
        a, b = (
            [draw.uniform(0, 3600), draw.uniform(0, 3600), draw.choice([5, 20, 39])] for _ in "ab"
        )
        forth, back = find_between(sea, a, b), find_between(sea, b, a)
        assert (forth["loss_db"], forth["first_delay_s"]) == (
            back["loss_db"],
            back["first_delay_s"],
        )
        assert forth["paths"][0]["launch_deg"] == -back["paths"][0]["arrival_deg"]
        assert forth["first_delay_s"] > math.dist(a, b) / 1525 - 1e-3


@pytest.mark.parametrize("tilt_m, within_db", [(0, 1e-9), (0.1, 0.3)])
def test_a_level_grid_is_the_flat_sea_and_a_nearly_level_one_is_close(tilt_m, within_db):
    grid = write_esri([[-100, -100 - tilt_m]] * 2, -3000, -3000, 3000)
    for far in [2000, 900, 60], [30, 0, 90], [0, 0, 90]:
        flat, level = (
            find_between({"profile": SUMMER, **keys}, [0, 0, 20], far)["loss_db"]
            for keys in ({"depth": 100}, {"bathymetry": grid})
        )
        assert level == pytest.approx(flat, abs=within_db)


def test_each_link_has_the_bottom_of_its_own_bearing():
    sea, flat = {"bathymetry": RIDGE, "bottom": "silt"}, {"depth": 100, "bottom": "silt"}
    start, north, east = [0, 0, 80], [0, 2000, 80], [2000, 0, 80]
    level_db = find_between(flat, start, north)["loss_db"]
    assert find_between(sea, start, north)["loss_db"] == pytest.approx(level_db)
    assert find_between(sea, start, east)["loss_db"] > level_db + 3


def test_no_sound_crosses_land(summary):
    link = find_between({"bathymetry": [[0, 50], [100, -1], [200, 50]]}, [0, 0, 9], [200, 0, 9])
    assert link["behind_land"]
    assert link["loss_db"] >= 300
    assert summary("link.yaml", {"nodes.a.send_to": "b", "slots": 20})["nodes"]["a"]["acked"] == 0


def bottom_at(seajam, sea, x_m, y_m):
    said = seajam("check", write_ends(sea, [x_m, y_m, 11000], [x_m, y_m, 1]), status=2).stderr
    assert "nodes.a.at" in said
    return float(re.search(r"under the bottom, which is at ([\d.]+) m", said)[1])


WRITERS = {
    "ESRI": write_esri,
    "strips": write_geotiff,
    "big-endian floats in tiles": lambda *grid: write_geotiff(*grid, ">f4", tiled=True),
}
# The latitude and longitude of the middle, and WGS 84's metres in 0.01° there, north and east.
SITES = [(0, 0, 1105.74, 1113.19), (-45, 180, 1111.32, 788.47), (80, -7, 1116.60, 193.93)]


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("lat, lon, north_m, east_m", SITES)
def test_a_grid_in_degrees_lies_where_it_says(seajam, writer, lat, lon, north_m, east_m):
    sea = {"bathymetry": WRITERS[writer](ROWS, lon - 0.015, lat - 0.015, 0.01)}
    assert bottom_at(seajam, sea, 0, 0) == 50
    assert bottom_at(seajam, sea, 0, north_m) == 40
    assert bottom_at(seajam, sea, east_m / 2, -north_m / 2) == 45
    origin = {"lat": lat, "lon": (lon + 0.01 + 180) % 360 - 180}
    assert bottom_at(seajam, sea | {"origin": origin}, -2 * east_m, 0) == 70


@pytest.mark.parametrize("writer", WRITERS)
def test_a_grid_in_metres_is_in_the_actors_own_coordinates(seajam, writer):
    sea = {"bathymetry": WRITERS[writer](ROWS, 500_000, 6_000_000, 100)}
    assert bottom_at(seajam, sea, 500_250, 6_000_050) == 40


@pytest.mark.parametrize(
    ("more", "middle_m"),
    [
        ({34735: ("H", [1, 1, 0, 1, 1025, 0, 1, 2])}, (100, 200)),  # its corner is a cell's middle
        ({33550: None, 34264: ("d", [100, 0, 0, 0, 0, -100, 0, 300, *[0] * 7, 1])}, (150, 150)),
    ],
    ids=["points", "matrix"],
)
def test_a_geotiff_may_be_placed_in_other_ways(seajam, more, middle_m):
    sea = {"bathymetry": write_geotiff(ROWS, 0, 0, 100, more=more)}
    assert bottom_at(seajam, sea, *middle_m) == 50


def gdal_items(**items):
    text = "".join(f'<Item sample="0" role="{role}">{item}</Item>' for role, item in items.items())
    return {42112: ("B", [*f"<GDALMetadata>{text}</GDALMetadata>\0".encode()])}


@pytest.mark.parametrize(
    "more",
    [
        gdal_items(scale=0.5, offset=-2, unittype="metre"),
        {
            33550: ("d", [100, 100, 0.5]),
            33922: ("d", [0, 0, 0, 0, 300, -2]),
            34735: ("H", [1, 1, 1, 1, 4096, 0, 1, 5773]),
        },
    ],
    ids=["metadata", "vertical datum"],
)
def test_a_packed_geotiff_is_scaled(seajam, more):
    sea = {"bathymetry": write_geotiff(ROWS, 0, 0, 100, more=more)}
    assert bottom_at(seajam, sea, 150, 150) == 50 / 2 + 2


@pytest.mark.parametrize(
    "more",
    [
        gdal_items(unittype="ft"),
        {34735: ("H", [1, 1, 0, 1, 3076, 0, 1, 9003])},
        {34737: ("B", [*b"WGS 84 + NAVD88 height (ftUS)|\0"])},
    ],
    ids=["elevations", "state plane", "vertical datum"],
)
def test_a_geotiff_in_feet_is_refused(seajam, more):
    sea = {"bathymetry": write_geotiff(ROWS, 0, 0, 100, more=more)}
    scenario = write_ends(sea, [100, 100, 5], [200, 200, 5])
    assert "in feet" in seajam("check", scenario, status=2).stderr


def test_an_esri_grid_may_be_saved_in_other_ways(seajam):
    text = "NCOLS 2\r\nNROWS 2\r\nXLLCENTER 0\r\nYLLCENTER 0\r\nDX 100\r\nDY 50\r\n"
    text += "-1,5 -2 -3\r\n-4\r\n"
    Path("grid.asc").write_text("\ufeff" + text, newline="")
    assert bottom_at(seajam, {"bathymetry": "grid.asc"}, 0, 50) == 1.5


@pytest.mark.parametrize(
    "spoil, cause",
    [
        (lambda text: text[:-8], "fewer values than its header's 3 by 3"),
        (lambda text: text + "-5\n", "more values"),
        (lambda text: text.replace("-50", "deep"), "row 2, column 2 is not a number"),
        (lambda text: text.replace(" -", " "), "negative under water"),
        (lambda text: text.replace("cellsize 100\n", ""), "a cell's size"),
        (lambda text: "x,y,z\n", "neither a GeoTIFF nor an ESRI"),
        (lambda text: "CDF\x01", "gdal_translate"),
        (lambda text: "II*\0\x08", "damaged"),
    ],
)
def test_a_grid_that_cannot_be_read_is_refused_with_the_cause(seajam, spoil, cause):
    grid = Path(write_esri(ROWS, 0, 0, 100))
    grid.write_text(spoil(grid.read_text()))
    scenario = write_ends({"bathymetry": grid.name}, [50, 50, 1], [90, 50, 1])
    assert cause in seajam("check", scenario, status=2).stderr


def write_site(**auv):
    rows = [[-50, -50, 10], [-50, -5, -50], [-50, -50, -32767]]
    nodes = {"auv": {"at": [50, 150, 30], "send_to": "buoy", **auv}, "buoy": {"at": [50, 50, 5]}}
    sea = {"bathymetry": write_esri(rows, 0, 0, 100)}
    Path("site.yaml").write_text(json.dumps({"slots": 200, "sea": sea, "nodes": nodes}))
    return "site.yaml"


@pytest.mark.parametrize(
    "keys, cause",
    [
        ({"at": [150, 150, 30]}, "under the bottom, which is at 5.0 m"),
        ({"at": [250, 250, 0]}, "on land, 10 m high"),
        ({"at": [250, 50, 0]}, "no data"),
        ({"at": [-10, 50, 0]}, "outside the grid"),
        ({"waypoints": [[150, 150, 30]]}, "under the bottom"),
        ({"waypoints": [[250, 150, 30]]}, "under the bottom"),  # on its way there
        ({"area": [[50, 250], [140, 160], 30]}, "under the bottom"),
        ({"at": [[140, 160], [140, 160], 30]}, "under the bottom"),
    ],
)
def test_an_actor_out_of_the_water_is_an_error_that_names_it(seajam, keys, cause):
    said = seajam("check", write_site(**keys), status=2).stderr
    assert cause in said
    assert "auv" in said


def test_drawn_places_are_all_in_the_water(seajam):
    seajam("check", write_site(count=40, at=[[0, 300], [0, 300], [0, 50]]))


def test_saved_results_run_again_without_the_grid(seajam):
    first = seajam("run", write_site(), "--inline", "--json", "--out=out").stdout
    Path("grid.asc").unlink()
    again = seajam("run", "out/scenario.yaml", "--inline", "--json", "--no-out").stdout
    assert json.loads(again)["digest"] == json.loads(first)["digest"]


def test_what_link_writes_for_bellhop_reads_back_as_the_same_link():
    sea = {"bathymetry": write_esri(ROWS, 0, 0, 1000), "profile": SUMMER, "wind": 0}
    own = find_between(sea, [500, 500, 30], [2300, 2900, 12], "--env=site.env")
    back = find_between({"bellhop": "site.env", "wind": 0}, [0, 0, 30], [3000, 0, 12])
    assert back["loss_db"] == pytest.approx(own["loss_db"], abs=0.1)
    assert Path("site.bty").read_text().split()[2:4] == ["0", "80"]


def test_the_relays_place_on_the_ridge_decides(seajam, summary):
    seajam("test", "ridge", "--inline")
    at_the_foot = summary("ridge", {"nodes.relay.at": [2700, 0, 110]})
    assert at_the_foot["network"]["delivery_ratio"] < 0.2


# ---- Bellhop's input ----

ENV = """'A site'   ! title
12000.0
1
'CVWT'
51 0.0 100.0
  0.0 1520.0 /
 20.0, 1.515D3, 0.0, 1.0, 0.0, 0.0 ! a full row needs no slash

 50.0 1495.0 / the thermocline
100.0 /
'A' 0.0
100.0 1650.0 0.0 1.9 0.8 /
1
20 /
"""


def saved_sea(seajam, text, **keys):
    Path("site.env").write_text(text)
    scenario = write_ends({"bellhop": "site.env", **keys}, [0, 0, 9], [500, 0, 9])
    seajam("run", scenario, "--inline", "--set=slots=1", "--out=out")
    return yaml.safe_load(Path("out/scenario.yaml").read_text())["sea"]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_an_env_gives_the_profile_the_depth_and_the_bottom(seajam, line_end):
    sea = saved_sea(seajam, ENV.replace("\n", line_end))
    assert sea["profile"] == [[0, 1520], [20, 1515], [50, 1495], [100, 1495]]
    assert sea["bottom"] == {"speed": 1650, "density": 1.9, "attenuation": 0.8}
    assert (sea["depth"], sea["absorption"], "bellhop" in sea) == (100, "thorp", False)


@pytest.mark.parametrize(("interpolation", "overshoots"), [("S", True), ("P", False)])
def test_a_spline_overshoots_a_flat_layer_and_pchip_does_not(seajam, interpolation, overshoots):
    profile = saved_sea(seajam, ENV.replace("CVWT", f"{interpolation}VWT"))["profile"]
    speeds = [speed for _, speed in profile]
    assert (min(speeds) < 1494.9) == overshoots
    assert np.interp([0, 20, 50, 100], *zip(*profile, strict=True)) == pytest.approx(
        [1520, 1515, 1495, 1495], abs=0.1
    )


def test_the_scenarios_own_keys_stand(seajam):
    sea = saved_sea(seajam, ENV, bottom="clay", depth=80)
    assert (sea["bottom"], sea["depth"]) == ("clay", 80)


def test_a_bty_is_read_along_x_in_kilometres(seajam):
    Path("site.bty").write_text("'L'\n3\n0 100\n0.25, 40 /\n1.5 0\n")
    sea = saved_sea(seajam, ENV.replace("'A' ", "'A~' "))
    assert sea["bathymetry"] == [[0, 100], [250, 40], [1500, 0]]


@pytest.mark.parametrize("unit, per_wavelength", [("F", 1.65), ("M", 0.1375), ("N", 1.19431)])
def test_the_bottoms_attenuation_is_converted(seajam, unit, per_wavelength):
    sea = saved_sea(seajam, ENV.replace("CVWT", f"CV{unit}T"))
    assert sea["bottom"]["attenuation"] == pytest.approx(0.8 * per_wavelength, rel=1e-5)


def test_francois_garrisons_line_is_read(seajam):
    sea = saved_sea(seajam, ENV.replace("'CVWT'", "'CVWF'\n4 8 7.9 50"))
    assert [sea[key] for key in ("temperature", "salinity", "ph")] == [4, 8, 7.9]


def test_a_spline_through_a_cubic_is_that_cubic(seajam):
    def speed(depth):
        return 1520 - 0.9 * depth + 1e-2 * depth**2 - 4e-5 * depth**3

    rows = "".join(f"{depth} {speed(depth)} /\n" for depth in (0, 10, 35, 70, 100))
    text = f"''\n9000\n1\n'SVWT'\n0 0 100\n{rows}'A' 0\n100 1650 0 1.9 0.8 /\n"
    depths, speeds = np.array(saved_sea(seajam, text)["profile"]).T
    assert len(depths) > 30
    assert speeds == pytest.approx(speed(depths), abs=1e-4)


@pytest.mark.parametrize(
    "old, new, cause",
    [
        ("\n1\n'CV", "\n2\n'CV", "several media"),
        ("CVWT", "QVWT", "water that changes with range"),
        ("CVWT", "CRWT", "a surface other than a vacuum"),
        ("CVWT", "CVWT*", ".ati"),
        ("'A' ", "'R' ", "a bottom other than a half-space"),
        ("1650.0 0.0", "1650.0 400", "shear"),
        ("'A' ", "'A*' ", "site.bty"),
        ("100.0 /", "40.0 /", "line 10: the depths must rise"),
        (ENV[ENV.index("'A' ") :], "", "it ends before the bottom's option"),
    ],
)
def test_what_seajam_cannot_model_or_read_is_refused_by_name(seajam, old, new, cause):
    Path("site.env").write_text(ENV.replace(old, new))
    scenario = write_ends({"bellhop": "site.env"}, [0, 0, 9], [500, 0, 9])
    assert cause in seajam("check", scenario, status=2).stderr
