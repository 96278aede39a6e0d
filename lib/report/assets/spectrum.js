// A run's pictures of time against channel: slot by slot, and the whole run in bins.
"use strict";

const { summary, bins, stretches, words } = DATA;
const { setting } = summary;
const scriptMarks = setting.script.map((step, i) => ({ x: step.slot, label: String(i + 1) }));

const PRIMARY_FILL = "#cfd6de";
const JAMMER_FILL = "#f4b678";
const BLANK = "A".charCodeAt(0);

const slotAxis = (min, max) => ({ label: `slot (${short(setting.slot_s)} s each)`, min, max, whole: true });
const binSlots = (bin) => Math.min(bins.slots, summary.slots - bin * bins.slots);
const isIllicit = (verdict) => verdict?.includes("jammer");

function channelAxis() {
  const step = Math.ceil(setting.channels / 16);
  const kilohertz = (channel) => Number(((setting.low_hz + (channel + 0.5) * setting.channel_hz) / 1000).toFixed(2));
  return {
    label: "channel (centre in kHz)", min: -0.5, max: setting.channels - 0.5, grid: { display: false },
    afterBuildTicks: (axis) => { axis.ticks = range(setting.channels).filter((k) => k % step === 0).map((value) => ({ value })); },
    ticks: { callback: (channel) => `${channel} (${kilohertz(channel)})` },
  };
}

const pictureHeight = (rowHeight) => 110 + Math.min(Math.max(rowHeight * setting.channels, 110), 520);

// On whole pixels, so that neighbours meet without a seam.
function fillBox(pen, scales, colour, [fromSlot, toSlot], [low, high]) {
  const [left, right] = [fromSlot, toSlot].map((slot) => Math.round(scales.x.getPixelForValue(slot)));
  const [bottom, top] = [low, high].map((channel) => Math.round(2 * scales.y.getPixelForValue(channel)) / 2);
  pen.fillStyle = colour;
  pen.fillRect(left, top, right - left, bottom - top);
}

// The shapes are Chart.js's own, so the key shows the same ones.
const SYMBOLS = {
  delivered: { label: "frame delivered", pointStyle: "circle", backgroundColor: INK.blue, borderColor: INK.blue },
  jammer: { label: "frame jammed", pointStyle: "crossRot", borderColor: "#8f2d00", borderWidth: 2 },
  lost: { label: "frame or Ack lost otherwise", pointStyle: "circle", backgroundColor: "#fff", borderColor: INK.black },
};
const swatch = (label, backgroundColor) => ({ label, backgroundColor, borderColor: backgroundColor, pointStyle: "rect" });

function drawSymbol(pen, scales, symbol, slot, channel) {
  const width = scales.x.getPixelForValue(1) - scales.x.getPixelForValue(0);
  const height = scales.y.getPixelForValue(0) - scales.y.getPixelForValue(1);
  const { pointStyle, backgroundColor, borderColor, borderWidth = 1 } = symbol;
  const radius = Math.max(1, Math.min(width, height, 16) * (pointStyle === "circle" ? 0.32 : 0.5));
  Object.assign(pen, { fillStyle: backgroundColor, strokeStyle: borderColor, lineWidth: borderWidth });
  Chart.helpers.drawPoint(pen, { pointStyle, radius, borderWidth }, scales.x.getPixelForValue(slot + 0.5), scales.y.getPixelForValue(channel));
}

// What each slot and channel of one stretch held.
function cellsOf(stretch, sniffer) {
  const first = stretch * stretches.stride;
  return range(Math.min(stretches.slots, summary.slots - first) * setting.channels).map((i) => {
    const word = (layer) => layer && words[layer.charCodeAt(stretch * stretches.slots * setting.channels + i) - BLANK - 1];
    return { slot: first + Math.floor(i / setting.channels), channel: i % setting.channels,
      primary: Boolean(word(stretches.primaries)), jammer: Boolean(word(stretches.jammers)),
      fate: word(stretches.fates), verdict: word(sniffer?.verdicts), truth: word(sniffer?.truths) };
  });
}

// The sniffer has a thin lane under each channel's row.
function paintCells(pen, scales, cells, hasSniffer) {
  const floor = hasSniffer ? -0.2 : -0.42;
  for (const { slot, channel, primary, jammer, verdict } of cells) {
    const box = (colour, low, high) => fillBox(pen, scales, colour, [slot, slot + 1], [channel + low, channel + high]);
    box(primary ? PRIMARY_FILL : "#f6f8fa", floor, 0.42);
    if (jammer) box(JAMMER_FILL, primary ? (floor + 0.42) / 2 : floor, 0.42);
    if (isIllicit(verdict)) box(INK.black, -0.36, -0.24);
  }
  for (const { slot, channel, fate } of cells)
    if (fate) drawSymbol(pen, scales, SYMBOLS[fate] ?? SYMBOLS.lost, slot, channel + (floor + 0.42) / 2);
}

function addSlotPicture(grid) {
  const view = { stretch: 0, sniffer: DATA.sniffers[0] };
  const cells = () => cellsOf(view.stretch, view.sniffer);
  const spec = {
    title: "Slot by slot", width: "whole", height: pictureHeight(34), marks: scriptMarks, y: channelAxis(),
    x: slotAxis(0, Math.min(stretches.slots, summary.slots)),
    note: stretches.stride > stretches.slots &&
      `This page keeps ${stretches.slots} slots in every ${short(stretches.stride)}; trace.csv has them all.`,
  };
  const card = addCard(grid, spec, () => [["slot", "channel", "primary", "jammer", "fate", "verdict", "truth"],
    ...cells().map((c) => [c.slot, c.channel, Number(c.primary), Number(c.jammer), c.fate, c.verdict, c.truth])]);
  const key = [swatch("primary", PRIMARY_FILL), swatch("jammer", JAMMER_FILL), ...Object.values(SYMBOLS)];
  if (view.sniffer) key.push({ label: "sniffer says “jammed”", pointStyle: "line", borderColor: INK.black, borderWidth: 4 });
  const chart = addPicture(card, spec, (pen, scales) => paintCells(pen, scales, cells(), view.sniffer), key);

  if (stretches.count > 1) {
    const slider = Object.assign(add(add(card, "label", "Move through the run"), "input"), { type: "range", max: stretches.count - 1, value: 0 });
    slider.oninput = () => {
      view.stretch = slider.valueAsNumber;
      const min = view.stretch * stretches.stride;
      Object.assign(chart.options.scales.x, { min, max: min + stretches.slots });
      chart.update();
    };
  }
  if (DATA.sniffers.length > 1) {
    addChoice(card, "Sniffer", DATA.sniffers.map(({ name }) => name), 0, (i) => {
      view.sniffer = DATA.sniffers[i];
      chart.update();
    });
  }
}

function addRunPicture(grid) {
  const lanes = [["primaries", INK.grey], ["jammers", INK.red], ["frames", INK.blue]].filter(([name]) => sum(bins[name]));
  const places = range(bins.count * setting.channels).map((i) => [Math.floor(i / setting.channels), i % setting.channels, i]);
  const spec = {
    title: "The whole run", width: "whole", height: pictureHeight(30), marks: scriptMarks, x: slotAxis(0, summary.slots), y: channelAxis(),
    note: `Each channel has a lane for each kind of sound: the darker, the more of those ${plural(bins.slots, "slot")} it filled.`,
  };
  const rows = () => [["first slot", "channel", ...lanes.map(([name]) => `${name} a slot`)],
    ...places.map(([bin, channel, i]) => [bin * bins.slots, channel, ...lanes.map(([name]) => bins[name][i] / binSlots(bin))])];
  const paint = (pen, scales) => {
    for (const [bin, channel, i] of places) {
      lanes.forEach(([name, colour], lane) => {
        const edge = (n) => channel + 0.42 - (0.84 * n) / lanes.length;
        pen.globalAlpha = Math.min(bins[name][i] / binSlots(bin), 1);
        fillBox(pen, scales, colour, [bin * bins.slots, bin * bins.slots + binSlots(bin)], [edge(lane + 1), edge(lane)]);
      });
    }
    pen.globalAlpha = 1;
    const borders = range(setting.channels < 40 ? setting.channels : 0).map((channel) => scales.y.getPixelForValue(channel + 0.5));
    strokePath(pen, "#566170", [], ...borders.map((y) => [scales.x.left, y, scales.x.right, y]));
  };
  addPicture(addCard(grid, spec, rows), spec, paint, lanes.map(([name, colour]) => swatch(name, colour)));
}
