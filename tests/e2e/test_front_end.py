"""A sniffer's front end: what it clips, and what it cannot hear."""

import pytest

pytest_plugins = ["sea"]

BESIDE_A_PROJECTOR = {
    "slots": 40,
    "primaries": {"own": {"at": [0, 0, 50], "channel": 0, "busy_to_idle": 0, "idle_to_busy": 1}},
    "jammers": {"j": {"at": [100, 0, 50], "strategy": "static", "channel": 5, "level": 180}},
}


@pytest.mark.parametrize(("full_scale", "hears"), [(165, False), (185, True)])
def test_a_projector_beside_it_deafens_a_sniffer_and_is_no_jammer(play, full_scale, hears):
    sniffers = {"s": {"at": [0, 0, 50], "full_scale": full_scale}}
    sniffer = play(BESIDE_A_PROJECTOR | {"sniffers": sniffers})["sniffers"]["s"]
    assert sniffer["detection_rate"] == pytest.approx(float(hears), abs=0.05)
    assert hears or sniffer["false_alarm_rate"] == 0


@pytest.mark.parametrize(("dynamic_range", "hears"), [(40, False), (96, True)])
def test_a_sniffer_hears_nothing_under_its_own_noise(play, dynamic_range, hears):
    # The tone comes at 95 dB, and 165 - 40 dB puts 116 dB of noise on each channel.
    jammers = {"j": BESIDE_A_PROJECTOR["jammers"]["j"] | {"level": 125}}
    sniffers = {"s": {"at": [0, 0, 50], "dynamic_range": dynamic_range}}
    sniffer = play({"slots": 40, "jammers": jammers, "sniffers": sniffers})["sniffers"]["s"]
    assert sniffer["detection_rate"] == pytest.approx(float(hears), abs=0.05)
