// The top of `seajam link`'s page. ocean.js draws the rest.
"use strict";

function addLinkFigures({ link }) {
  addHeading("link", `From ${link.from} to ${link.to}`, [
    `${short(link.range_m)} m over the ground`,
    `from ${short(link.from_depth_m)} to ${short(link.to_depth_m)} m deep`,
    `${short(link.frequency_hz / 1000)} kHz`,
  ]);
  const tiles = add(document.body, "div", "", "tiles");
  for (const [value, label] of [
    [link.loss_db, "loss with no fading (dB)"],
    [1000 * link.first_delay_s, "first delay (ms)"],
    [1000 * link.rms_spread_s, "delay spread (ms)"],
    [link.paths.length, "paths"],
  ]) {
    const tile = add(tiles, "div", "", "tile");
    add(tile, "b", short(value));
    add(tile, "span", label, "note");
  }
}

addLinkFigures(DATA.ocean);
