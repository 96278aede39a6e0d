"""The ocean's pictures, and the shipped scenarios that show it off."""

import csv
import io
import json
import math
from collections import Counter, defaultdict
from pathlib import Path

import pytest
import yaml
from pages import chromium_tab, page_data

PICTURES = ["Sound speed", "Impulse response", "Rays", "Loss from a"]
MUNK = [
    [z, round(1500 * (1 + 0.00737 * ((z - 1300) / 650 - 1 + math.exp((1300 - z) / 650))), 2)]
    for z in range(0, 5001, 250)
]
SUMMER = [[0, 1525], [15, 1525], [40, 1495], [100, 1490]]
# One source depth, two receiver depths and two ranges, with one path to each place.
ARRIVALS = "'2D'\n14000\n1 20\n2 30 60\n2 500 1000\n1\n" + "1\n1e-3 0 0.6 -1e-7 2 2 0 0\n" * 4


@pytest.fixture(scope="module")
def tab(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("browser"))
        with chromium_tab() as opened:
            patch.undo()
            yield opened


@pytest.fixture
def draw(seajam, tab):
    """Opens the page of the link from `a` to `b`, and gives the titles of its charts."""

    def page(sea, a, b, others=None, **keys):
        nodes = {"a": {"at": a}, **(others or {}), "b": {"at": b}}
        Path("sea.yaml").write_text(json.dumps({"sea": sea, "nodes": nodes, **keys}))
        seajam("link", "sea.yaml", "a", "b", "--report=r")
        return tab.open("r")

    return page


def saved_rows(tab, title):
    return list(csv.reader(io.StringIO(tab.saved_csv(title))))[1:]


def drawn_rays(tab):
    rays = defaultdict(list)
    for ray, *point in saved_rows(tab, "Rays"):
        rays[ray].append([float(number) for number in point])
    return list(rays.values())


@pytest.mark.parametrize(
    ("sea", "from_m", "range_m", "to_m"),
    [
        ({"depth": 100}, 50, 1000, 50),
        ({"depth": 100}, 0, 300, 100),
        ({"profile": SUMMER}, 70, 3000, 10),
        ({"profile": SUMMER}, 40, 2000, 40),
        ({"profile": MUNK, "absorption": 0.05}, 1000, 100_000, 800),
    ],
)
def test_the_rays_stay_in_the_water_and_land_on_the_receiver(draw, tab, sea, from_m, range_m, to_m):
    assert draw(sea, [0, 0, from_m], [range_m, 0, to_m]) == PICTURES
    floor_m, rays = page_data("r")["ocean"]["depth_m"], drawn_rays(tab)
    assert len(rays) >= 4
    for ray in rays:
        assert ray[0] == pytest.approx([0, from_m], abs=0.02)
        assert ray[-1] == pytest.approx([range_m, to_m], abs=0.5)
        assert all(-1e-6 <= depth_m <= floor_m + 1e-6 for _, depth_m in ray)


def test_a_vertical_links_paths_are_as_long_as_their_delays(draw, tab):
    assert draw({"depth": 100}, [0, 0, 80], [0, 0, 10]) == PICTURES
    paths = sorted(page_data("r")["ocean"]["link"]["paths"], key=lambda path: path["loss_db"])
    ends = [ray[-1] for ray in drawn_rays(tab)]
    assert len(ends) >= 4
    for end, path in zip(ends, paths, strict=False):
        assert end == pytest.approx([1500 * path["delay_s"], 10], abs=0.1)


def test_straight_lines_have_only_a_response_and_a_map(draw, tab):
    assert draw({"absorption": 0}, [0, 0, 20], [900, 0, 60]) == ["Impulse response", "Loss from a"]
    for range_m, depth_m, loss_db in saved_rows(tab, "Loss from a"):
        distance_m = math.hypot(float(range_m), float(depth_m) - 20)
        assert float(loss_db) == pytest.approx(15 * math.log10(distance_m), abs=0.06)


def test_the_map_is_blank_outside_the_grid_of_arrivals(draw, tab):
    Path("sea.arr").write_text(ARRIVALS)
    assert draw({"arrivals": "sea.arr"}, [0, 0, 20], [900, 0, 50]) == PICTURES[1::2]
    known = [float(x) for x, _, loss_db in saved_rows(tab, "Loss from a") if loss_db]
    assert min(known) > 400 and "outside the grid" in tab.text()


def test_a_measured_link_has_no_rays_to_draw(draw, tab):
    links = [{"between": ["a", "b"], "loss": 60}]
    assert "Rays" not in draw({"depth": 100}, [0, 0, 20], [900, 0, 60], links=links)
    assert "measured loss" in tab.text()


def test_a_crowd_hides_neither_the_link_nor_the_jammer(draw, tab):
    crowd = {f"a{i}": {"at": [7 * i, 0, 37 * i % 100]} for i in range(150)}
    jammers = {"j": {"at": [0, 1500, 30]}}
    assert draw({"depth": 100}, [0, 0, 20], [2000, 0, 60], crowd, jammers=jammers) == PICTURES
    assert [actor["name"] for actor in page_data("r")["ocean"]["actors"][:3]] == ["a", "b", "j"]
    assert "53 more are left out" in tab.text()


def test_a_run_draws_its_ocean_from_a_file_that_it_can_do_without(seajam, tab):
    seajam("run", "duct", "--inline", "--out=r")
    assert tab.open("r")[-4:] == [*PICTURES[:3], "Loss from auv"]

    saved, markup = Path("r/ocean.json"), '</script><img src=x onerror="document.title=1">'
    saved.write_text(saved.read_text().replace('"auv"', json.dumps(markup)))
    seajam("report", "r")
    assert f"Loss from {markup}" in tab.open("r")
    assert tab.evaluate("document.images.length") == 0

    saved.write_text("{")
    assert "ocean.json" in seajam("report", "r", status=2).stderr
    saved.unlink()
    seajam("report", "r")
    assert "Rays" not in tab.open("r")


def test_a_runs_page_counts_the_oceans_losses(seajam, tab):
    scenario = {
        "slots": 300,
        "sea": {"depth": 100, "fading": {"slow": 8}},
        "reception": {"equaliser": "60 ms", "doppler_tolerance": 1},
        "nodes": {
            "a": {"at": [0, 0, 20], "send_to": "b", "policy": "random"},
            "b": {"at": [1000, 0, 60]},
        },
        "links": [{"from": "a", "to": "b", "frame_loss": 0.3}],
        "script": [
            {"slot": 100, "set": {"nodes.a.level": 138}},
            {"slot": 280, "set": {"nodes.a": {"level": 170, "waypoints": [[900, 0, 20]]}}},
        ],
    }
    Path("sea.yaml").write_text(json.dumps(scenario))
    seajam("run", "sea.yaml", "--inline", "--out=r")
    tab.open("r")
    bars = {cause: int(count) for _, cause, count in saved_rows(tab, "Losses by cause")}
    lost = page_data("r")["summary"]["nodes"]["a"]["lost"]
    for label, cause in zip(
        ["echo", "fading", "Doppler", "measured link"],
        ["echo", "fading", "doppler", "link"],
        strict=True,
    ):
        assert bars[label] == lost[cause] > 0
    assert sum(bars.values()) == sum(lost.values())


def test_each_way_of_mission_2012_loses_what_was_measured(seajam):
    seajam("run", "mission-2012", "--inline", "--out=r")
    with open("r/trace.csv", newline="") as file:
        frames = list(csv.DictReader(file))
    senders, fates = defaultdict(set), defaultdict(Counter)
    for frame in frames:
        senders[frame["slot"]].add(frame["sender"])
    for frame in frames:
        (other,) = senders[frame["slot"]] - {frame["sender"]}
        fates[frame["sender"], other][frame["fate"]] += 1

    links = yaml.safe_load(Path("r/scenario.yaml").read_text())["links"]
    assert len(links) == len(fates) == 20
    for link in links:
        counts, chance = fates[link["from"], link["to"]], float(link["frame_loss"])
        assert counts["link"] + counts["delivered"] == counts.total() == 500
        assert abs(counts["link"] - 500 * chance) < 3.5 * math.sqrt(500 * chance * (1 - chance))


def jamming_before_and_after(summary, scenario, settings=None):
    return [expected["value"] for expected in summary(scenario, settings)["expectations"][:2]]


@pytest.mark.parametrize("name", ["mission-2012", "shadow-zone", "duct"])
def test_the_examples_hold_for_other_seeds(summary, name):
    for seed in range(2, 6):
        assert all(expected["met"] for expected in summary(name, {"seed": seed})["expectations"])


@pytest.mark.parametrize("change", [{"sea": "null"}, {"script": "[]"}])
def test_the_escape_needs_both_the_shadow_and_the_dive(summary, change):
    assert min(jamming_before_and_after(summary, "shadow-zone", change)) > 0.75


def test_without_its_duct_the_jammer_is_out_of_reach(summary):
    mixed = {"sea.profile": "null", "sea.depth": 200}
    assert max(jamming_before_and_after(summary, "duct", mixed)) < 0.5
