"""Casts as `sea.profile`, as instruments and people save them. All of them are made up."""

from pathlib import Path

import numpy as np
import pytest
import yaml
from bellhop_seas import write_link

POINTS = [[0.5, 1520.25], [10.5, 1519.5], [30.25, 1495.75], [80, 1488.5]]


def table(separator=",", heading="", points=POINTS):
    return heading + "".join(separator.join(map(str, point)) + "\n" for point in points)


def scenario_with(cast, **sea):
    Path("cast.txt").write_bytes(cast if isinstance(cast, bytes) else cast.encode())
    return write_link({"profile": "cast.txt", **sea}, 1, 2, 100)


@pytest.fixture
def load(seajam):
    """Gives the profile that a run saves, and what `check` says."""

    def run(cast, **sea):
        scenario = scenario_with(cast, **sea)
        seajam("run", scenario, "--inline", "--set=slots=1", "--out=out")
        saved = yaml.safe_load(Path("out/scenario.yaml").read_text())
        return np.array(saved["sea"]["profile"]), seajam("check", scenario).stdout

    return run


PLAIN = {
    "commas": table(),
    "tabs and comments": table("\t", "# station 4\n"),
    "blanks": table("   "),
    "CRLF": table().replace("\n", "\r\n"),
    "CR": table().replace("\n", "\r"),
    "BOM": "\ufeff" + table(),
    "semicolons and decimal commas": table(";", "Depth;Speed\n").replace(".", ","),
    "blanks and decimal commas": table(" ").replace(".", ","),
    "Latin-1": table(",", "Søndre fjord, 4 °C\nDepth,Speed\n").encode("latin-1"),
    "headings with blanks in them": table(" ", "Depth (m)  Sound speed (m/s)\n"),
    "swapped, with headings": table(",", "speed,depth\n", [point[::-1] for point in POINTS]),
    "feet": table(",", "Depth (ft),Speed (m/s)\n", [[z / 0.3048, c] for z, c in POINTS]),
    "from the bottom up": table(points=POINTS[::-1]),
    "trailing junk": table() + "\n,\nEnd of cast\n\x1a",
}


@pytest.mark.parametrize("form", PLAIN)
def test_plain_columns_give_one_profile_however_they_are_saved(load, form):
    assert load(PLAIN[form])[0] == pytest.approx(np.array(POINTS))


REFUSED = {
    "UTF-16": (table().encode("utf-16"), "UTF-16"),
    "swapped": (table(points=[point[::-1] for point in POINTS]), "the depth comes first"),
    "negative depths": (table(points=[[-z, c] for z, c in POINTS]), "positive downward"),
    "km/s": (table(points=[[z, c / 1000] for z, c in POINTS]), "1300 to 1800 m/s"),
    "commas for both": (table().replace(".", ","), "with decimal points"),
    "units": (table(" m,").replace("\n", " m/s\n"), "no units"),
    "no salinity": (table(",", "depth,temperature\n"), "no `temperature` and `salinity`"),
    "empty": ("", "no row"),
}


@pytest.mark.parametrize("form", REFUSED)
def test_a_cast_that_cannot_be_read_is_refused_with_the_cause(seajam, form):
    cast, cause = REFUSED[form]
    message = seajam("check", scenario_with(cast), status=2).stderr
    assert "cast.txt" in message
    assert cause in message


SEA_BIRD = """* Sea-Bird SBE 9 Data File:
* NMEA Latitude = 45 00.00 N
# name 0 = scan: Scan Count
# name 1 = prDM: Pressure, Digiquartz [db]
# name 2 = potemp090C: Potential Temperature [ITS-90, deg C]
# name 3 = t068C: Temperature [ITS-68, deg C]
# name 4 = sal00: Salinity, Practical [PSU]
# name 5 = sigma-é00: Density [sigma-theta, Kg/m^3]
# bad_flag = -9.990e-29
*END*
"""


def test_sea_birds_descent_is_kept_without_the_air_the_soak_or_the_ascent(load):
    air = [(-0.02, 22, 0.05), (0.01, 22, 0.1)]
    soak = [(3, 15, 35), (10, 15, 35), (5, 15, 35)]
    descent = [(0, 10.0024, 35), (500, "-9.990e-29", 35), (1000, 25.006, 35)]
    ascent = [(600, 5, 35), (1, 5, 35)]
    rows = [(i, p, 3, t, s, 26) for i, (p, t, s) in enumerate(air + soak + descent + ascent)]
    profile, account = load(table("   ", SEA_BIRD, rows).replace("\n", "\r\n").encode("latin-1"))
    # Mackenzie has 1550.744 m/s at 1000 m, and 0.175 less 10.5 m above that.
    assert profile == pytest.approx(np.array([[0, 1489.803], [989.5, 1550.569]]), abs=2e-3)
    assert "10 rows in Sea-Bird format, with depth from pressure, with speed from" in account
    assert "Kept 2 of its descent; dropped 1 that were bad, 2 in air, and 5 of a soak" in account


def test_castaways_own_depth_and_speed_are_taken(load):
    heading = (
        "% Device,CC0000001\n% Start latitude,-36.2\n% End latitude,\n% \n"
        "Pressure (Decibar),Depth (Meter),Temperature (Celsius),"
        "Salinity (Practical Salinity Scale),Sound velocity (Meters per Second)\n"
    )
    profile, account = load(table(",", heading, [[2 * z, z, 9, 30, c, 1026] for z, c in POINTS]))
    assert profile == pytest.approx(np.array(POINTS))
    assert "CastAway format" in account


@pytest.mark.parametrize("depth_heading, scale", [("Depth", 1), ("Other", 0.9918)])
def test_rbrs_pressure_with_the_atmosphere_is_passed_over(load, depth_heading, scale):
    heading = f"Time,Temperature,Pressure,Temperature,Sea pressure,{depth_heading},Speed of sound\n"
    rows = [["2020-01-02 03:04:05.000", 9, z + 10.13, 9, z, z, c] for z, c in POINTS]
    profile, account = load(table(",", heading, rows))
    assert profile == pytest.approx(np.array(POINTS) * [scale, 1], abs=0.02)
    assert "RBR format" in account


def test_a_long_cast_is_thinned_and_extended_and_says_so(load):
    depths = np.arange(2, 300, 0.5)
    speeds = 1500 - 15 * np.tanh((depths - 60) / 20)
    profile, account = load(table(points=zip(depths, speeds, strict=True)), depth=400)
    assert len(profile) < 30
    assert np.interp(depths, *profile.T) == pytest.approx(speeds, abs=0.1)
    assert f"from 596 points to {len(profile)}, within 0.1 m/s" in account
    assert "from 2 m to the surface" in account
    assert "from 299.5 m to the bottom" in account
