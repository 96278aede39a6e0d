"""Casts as `sea.profile`, as instruments and people save them. All of them are made up."""

import gzip
import json
from pathlib import Path

import numpy as np
import pytest
import yaml
from bellhop_seas import find_link, write_link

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
    "fathoms": table(",", "depth_fathoms,speed\n", [[z / 1.8288, c] for z, c in POINTS]),
    "a row of units": table(
        ",", "depth,speed\nkm,ft/s\n", [[z / 1e3, c / 0.3048] for z, c in POINTS]
    ),
    "units in a comment": table(
        " ", "# depth ft speed m/s\n", [[z / 0.3048, c] for z, c in POINTS]
    ),
    "a comment in words": table(" ", "# Sound speed and depth\n"),
    "another language": table(";", "Tiefe [cm];Schall [m/s]\n", [[100 * z, c] for z, c in POINTS]),
    "thousands": "depth,speed\n" + "".join(f'{z},"{c:,}"\n' for z, c in POINTS),
    "other columns first": table(
        ",", "depth error,speed (kn),depth,sv_qc,sv\n", [[1, 2, z, 1, c] for z, c in POINTS]
    ),
    "sorted by something else": table(points=[POINTS[i] for i in (1, 3, 0, 2)]),
    "compressed": gzip.compress(table().encode()),
    "from the bottom up": table(points=POINTS[::-1]),
    "trailing junk": table() + "\n,\nEnd of cast\n\x1a",
}


@pytest.mark.parametrize("form", PLAIN)
def test_plain_columns_give_one_profile_however_they_are_saved(load, form):
    assert load(PLAIN[form])[0] == pytest.approx(np.array(POINTS))


REFUSED = {
    "an unknown unit": (table(",", "depth (cubits),speed\n"), "`depth (cubits)` is not known"),
    "an unknown unit, in a name": (table(",", "depth,speed_knots\n"), "`speed_knots` is not known"),
    "Fahrenheit, unsaid": ("depth,temperature,salinity\n0,50,35\n9,49,35\n", "give its unit"),
    "conductivity in either unit": ("depth,temp,cond\n0,15,4.2\n9,15,4.2\n", "`cond` is not known"),
    "absent sensors": ("depth,speed,temp,sal\n1,1810,0,0\n9,1811,0,0\n", "`speed` has no sound"),
    "bare thousands": ("depth,speed\n0,1520\n1,000,1482\n", "line 3: it has more than the 2"),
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


@pytest.mark.parametrize(
    "heading, cells",
    [
        ("Temperature (degF),Salinity", [50, 35]),
        ("Temperature (°F),Salinity (PSU)", [50, 35]),
        ("temp_k,sal", [283.15, 35]),
        ("temperature_qc,temperature,salinity", [1, 10, 35]),
        ("Air temperature,Potential temperature,T,S", [20, 9, 10, 35]),
        ("Temperature,Absolute salinity (g/kg)", [10, 35.165]),
        ("Temperature,Conductivity (S/m)", [10, 3.8087]),
        ("Temperature,Specific conductance (µS/cm),Conductivity (µS/cm)", [10, 53000, 38087]),
        ("Temperature,Salinity,Sound velocity", [10, 35, 0]),
    ],
)
def test_water_of_10_degrees_and_salinity_35_has_one_speed_however_it_is_headed(
    load, heading, cells
):
    profile, _ = load(table(",", f"Depth (m),{heading}\n", [[z, *cells] for z in (0, 1, 2)]))
    assert profile[0] == pytest.approx([0, 1489.803], abs=0.02)


@pytest.mark.parametrize("unit, per_dbar", [("bar", 0.1), ("kPa", 10), ("psi", 1.45038)])
def test_a_pressures_unit_is_converted(load, unit, per_dbar):
    profile, _ = load(
        table(",", f"pressure ({unit}),speed\n", [[0, 1500], [1000 * per_dbar, 1490]])
    )
    assert profile[-1, 0] == pytest.approx(989.5, abs=0.01)


@pytest.mark.parametrize("first", ["n/a,1520", "0,#N/A", ",1520"])
def test_a_spoilt_first_row_is_counted(load, first):
    assert "dropped 1 that were bad" in load(table(",", f"depth,speed\n{first}\n"))[1]


def test_thousands_separators_lose_no_row(load):
    profile, _ = load('depth,speed\n0,1520\n500,1490\n"1,000",1482\n"2,000",1490\n')
    assert list(profile[:, 0]) == [0, 500, 1000, 2000]


def test_the_atmosphere_is_taken_off_a_pressure_that_reads_it_in_air(load):
    rows = [[14, 10.13, 0], [10, 11.13, 35], [10, 25.13, 35], [10, 40.38, 35]]
    profile, _ = load(table(",", "Temperature,Pressure (dbar),Salinity\n", rows))
    assert profile[:, 0] == pytest.approx([1, 14.9, 30], abs=0.03)


CTD = "Depth (m),Temperature (C),Salinity\n"
CLEAN = [[z, min(19, 20 - z / 5), 35] for z in range(1, 31)]
SPOILT = {
    "a spike of salinity": ({9: [10, 18, 15]}, [], 1),
    "a spike of temperature": ({9: [10, 21, 35]}, [], 1),
    "two spikes together": ({9: [10, 25, 35], 10: [11, 26, 35]}, [], 2),
    "a spike of depth": ({9: [700, 18, 35]}, [], 1),
    "a fill value": ({9: [10, -999, 35]}, [], 1),
    "an impossible salinity with a possible speed": ({9: [10, 12, 51]}, [], 1),
    "a cell that fails for a while": ({i: [*CLEAN[i][:2], 28] for i in range(12, 19)}, [], 7),
    "an unflushed cell": ({i: [i + 1, 19, s] for i, s in enumerate([12, 22, 31])}, CLEAN[2::-1], 3),
}


@pytest.mark.parametrize("fault", SPOILT)
def test_cleaning_gives_the_clean_water_and_a_run_says_so(seajam, load, fault):
    changes, ascent, bad = SPOILT[fault]
    clean, _ = load(table(",", CTD, CLEAN))
    assert not seajam("run", "link.yaml", "--inline", "--set=slots=1", "--out=a").stderr.count(
        "cast"
    )
    Path("out").rename("clean")
    profile, account = load(
        table(",", CTD, [changes.get(i, row) for i, row in enumerate(CLEAN)] + ascent)
    )
    assert np.interp(clean[:, 0], *profile.T) == pytest.approx(clean[:, 1], abs=0.03)
    assert profile[-1, 0] == 30
    assert f"dropped {bad} that were bad" in account
    said = seajam("run", "link.yaml", "--inline", "--set=slots=1", "--out=b").stderr
    assert f"cast.txt: dropped {bad} bad row" in said


REAL = {
    "a river's plume": (CTD, [[z, 15, min(35, 5 + 6 * z)] for z in range(1, 20)]),
    "a sharp channel": ("", [[z, 1450 + 5 * min(abs(z - 20), 6)] for z in range(40)]),
    "a thermocline at each end": ("", list(enumerate([1530, 1520, 1505, *[1500] * 9, 1490, 1470]))),
    "a typed table": ("", [[0, 1520], [10, 1490], [20, 1490.2], [30, 1490.4], [40, 1490.6]]),
}


@pytest.mark.parametrize("water", REAL)
def test_cleaning_leaves_sharp_water_alone(load, water):
    heading, rows = REAL[water]
    profile, account = load(table(",", heading, rows))
    assert len(profile) == len(rows)
    assert "dropped 0 that were bad" in account


def test_a_broken_wire_ends_the_cast_and_a_run_says_where(seajam):
    rows = [[z, 1500 + z / 60 + min(60, 3 * max(0, z - 300) ** 2)] for z in range(400)]
    said = seajam("run", scenario_with(table(points=rows)), "--inline", "--set=slots=1", "--out=a")
    assert "ends at 300 m and not at 399 m" in said.stderr


@pytest.mark.parametrize("sea", [{}, {"absorption": "francois-garrison"}])
def test_fresh_water_absorbs_as_fresh_water_does(sea):
    """Francois-Garrison's pure water takes 0.124 dB/km at 20 kHz and 10 °C."""
    Path("lake.csv").write_text(table(",", CTD, [[z, 10, 0.1] for z in (0, 15, 30)]))
    lake, fixed = (
        find_link({"profile": "lake.csv", **keys}, 10, 10, 2000, "--frequency=20000")["loss_db"]
        for keys in (sea, {"absorption": "0.13 dB/km"})
    )
    assert lake == pytest.approx(fixed, abs=0.05)


# Each has 1500 m/s at 1 m and 1490 m/s at 20 m, within what pressure and a formula leave.
INSTRUMENTS = {
    "Sea-Bird, fused": "# name 0 = depSM: Depth [salt water, m]\n# name 1 = x: X\n"
    "# name 2 = svCM: Sound Velocity [Chen-Millero, m/s]\n# name 3 = flag:  0.000e+00\n"
    "# bad_flag = -9.990e-29\n*END*\n      1.000      0.000   1500.000  0.000e+00\n"
    "      9.000      0.000   1400.000 -9.990e-29\n     20.000-123.456789   1490.000  0.000e+00\n",
    "Sea-Bird, psi": "# name 0 = prDE: Pressure [psi]\n# name 1 = svDM: Sound Velocity\n*END*\n"
    "1.463 1500\n29.25 1490\n",
    "old XBT": "// This is a MK21 EXPORT DATA FILE\nDepth Coeff. 2   :  6.691\n"
    "Depth (ft) - Temperature (°F) - Sound Velocity (ft/s)\n3.28\t55\t4921.3\n65.6\t50\t4888.5\n",
    "new XBT": "Field1   :  Time (sec)\nField2   :  Depth (m)\nField3   :  Sound Velocity (m/s)\n"
    "// Data\n0.1\t1\t1500\n3.0\t20\t1490\n",
    "Valeport .vp2": "[DATA]\nDate/Time\tDepth\tSound Velocity\n\tm\tMs-1\n"
    "2024/10/28 02:31:21\t1\t1500\n2024/10/28 02:31:41\t20\t1490\n",
    "Valeport mini": "MiniSVP: S/N 1\nPressure units: ft\n00.1\t20.9\t0000.000\n3.28\t13\t1500\n"
    "65.6\t10\t1490\n",
    "Valeport MIDAS, untared": "Date / Time\tSOUND VELOCITY;DBAR\tPRESSURE;C\tTEMPERATURE;\n"
    "1/5/2012 11:08\t0.000\t9.8\t9\n1/5/2012 11:09\t1500\t10.81\t13\n"
    "1/5/2012 11:10\t1490\t29.97\t10\n",
    "AML": "[cast header]\n[data]\n2019-04-11,18:25:01,1500,0001.01,7.6\n"
    "2019-04-11,18:25:09,1490,0020.17,7.6\n",
    ".aml": "Columns=Date,Cond,SV,Pressure\nUnits=yyyy-mm-dd,mS/cm,m/s,dbar\n[MeasurementData]\n"
    "2020-06-23,0.000,1500,1.01\n2020-06-23,0.000,1490,20.17\n",
    ".asvp": "( SoundVelocity 1.0 0 20170510 34.6 -76.6 -1 P 4 )\n1 1500\n20 1490\n8500 1602\n"
    "12000 1669\n",
    "Kongsberg SSP": "$MVS12,00191,0002,200433,01,05,2018,1,1500,13,35,\n20,1490,10,35,\n"
    "5457.20,N,13432.37,W,0.0,AML*2D\n",
    "Caris": "[SVP_VERSION_2]\nx.svp\nSection 2012-126 14:33 43:51 -70:45\n1 1500\n20 1490\n"
    "Section 2012-127 09:00 43:51 -70:45\n0 1470\n300 1480\n",
    "CCHDO": "CTD,20200101\n# note\nLATITUDE = 45\n"
    "CTDPRS,CTDPRS_FLAG_W,CTDTMP,CTDTMP_FLAG_W,CTDSAL,\n"
    "DBAR,,ITS-90,,PSS-78,\n1.01,1,12.93,1,35,\n9,2,25,4,35,\n12,2,11,2,-999,\n"
    "20.17,2,9.96,6,35,\nEND_DATA\n",
    "Argo": "PLATFORM_CODE,DATE (YYYY-MM-DD),PRES (decibar),TEMP (degree_Celsius),TEMP_QC,"
    "PSAL (psu),"
    "PSAL_ADJUSTED (psu),TEMP_ADJUSTED (degree_Celsius)\n69,2020-01-01,1.01,12.93,1,30,35,\n"
    "69,2020-01-01,9,25,4,30,35,\n69,2020-01-01,20.17,9.96,1,30,35,\n69,2020-01-11,2,9,1,30,35,\n"
    "69,2020-01-11,900,4,1,30,35,\n",
    "Sea & Sun": "001 CTP 002 P Press dbar -5.2 1.7 4.4\n; Datasets  Press  SOUND\n"
    ";  [ dbar] [  m/s]\n;\n"
    "1  1.01  1500\n2  20.17  1490\n",
}


@pytest.mark.parametrize("instrument", INSTRUMENTS)
def test_each_instruments_file_gives_the_same_water(seajam, instrument):
    Path("cast").write_bytes(INSTRUMENTS[instrument].replace("\n", "\r\n").encode("latin-1"))
    profile = json.loads(seajam("cast", "cast", "--json").stdout)["profile"]
    assert np.array(profile) == pytest.approx(np.array([[1, 1500], [20, 1490]]), abs=0.1)


def test_another_cast_of_a_file_can_be_saved_for_a_scenario(seajam, load):
    Path("two.svp").write_text(INSTRUMENTS["Caris"])
    done = seajam("cast", "two.svp", "--number=2", "--csv")
    assert "holds 2 casts, and number 2 was read" in done.stderr
    assert load(done.stdout)[0].tolist() == [[0, 1470], [300, 1480]]
    assert "but only 2" in seajam("cast", "two.svp", "--number=3", status=2).stderr


def test_a_cast_of_temperature_alone_takes_the_salinity_that_is_given(load):
    profile, _ = load("depth,temperature\n0,10\n9,9\n", salinity=35)
    assert profile[0] == pytest.approx([0, 1489.803], abs=1e-3)


def cast_profile(seajam, text, *options):
    Path("cast.txt").write_text(text)
    return np.array(json.loads(seajam("cast", "cast.txt", "--json", *options).stdout)["profile"])


def test_a_cast_of_temperature_alone_takes_the_salinity_that_it_is_given(seajam):
    text = table(heading="depth,temperature\n", points=[[0, 10], [50, 10]])
    # The tables' speeds at 10 °C and the surface, in fresh water and in the open sea.
    assert cast_profile(seajam, text, "--salinity=0")[0, 1] == pytest.approx(1447.3, abs=1)
    assert cast_profile(seajam, text, "--salinity=35")[0, 1] == pytest.approx(1489.8, abs=0.3)


@pytest.mark.parametrize(("unit", "scale"), [("dbar", 1), ("kPa", 10), ("psi", 1.450377)])
def test_absolute_pressure_holds_the_atmospheres(seajam, unit, scale):
    points = [[scale * (10.1325 + dbar), 1500] for dbar in (1, 100)]
    text = table(heading=f"Absolute pressure ({unit}),Sound speed (m/s)\n", points=points)
    assert cast_profile(seajam, text)[:, 0] == pytest.approx([0.99, 99.2], abs=0.3)
