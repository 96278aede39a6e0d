// A run's pictures of time against channel: close up, and the whole run in bins.
"use strict";

const { summary, bins, stretches, words } = DATA;
const { setting } = summary;
const time = timeScale(setting);
const scriptMarks = setting.script.map((step, i) => ({ x: time.of(step.slot, step.time_s), label: String(i + 1) }));

const PAPER_SLOT_WIDTH = 10; // a narrower slot could not be read, so a figure has fewer
const BLANK = "A".charCodeAt(0);

const timeAxis = (from, to) => ({
  label: time.slotted ? `slot (${short(setting.slot_s)} s each)` : "time (s)",
  min: time.of(from),
  max: time.of(to),
  whole: time.slotted,
});
const binSlots = (bin) => Math.min(bins.slots, summary.slots - bin * bins.slots);
const isIllicit = (verdict) => verdict?.includes("jammer");

// What each slot and channel of one stretch held.
function cellsOf(stretch, sniffer) {
  const first = stretch * stretches.stride;
  return range(Math.min(stretches.slots, summary.slots - first) * setting.channels).map((i) => {
    const word = (layer) =>
      layer && words[layer.charCodeAt(stretch * stretches.slots * setting.channels + i) - BLANK - 1];
    return {
      slot: first + Math.floor(i / setting.channels),
      channel: i % setting.channels,
      primary: Boolean(word(stretches.primaries)),
      jammer: Boolean(word(stretches.jammers)),
      fate: word(stretches.fates),
      verdict: word(sniffer?.verdicts),
      truth: word(sniffer?.truths),
    };
  });
}

function paintCells(pen, scales, cells, hasSniffer) {
  const {
    sound: [floor, ceiling],
    alarm,
  } = rowLanes(hasSniffer);
  const middle = (floor + ceiling) / 2;
  for (const { slot, channel, primary, jammer, verdict } of cells) {
    const box = (colour, low, high) =>
      fillBox(pen, scales, colour, [time.of(slot), time.of(slot + 1)], [channel + low, channel + high]);
    box(primary ? PRIMARY_FILL : EMPTY_FILL, floor, ceiling);
    if (jammer) box(JAMMER_FILL, primary ? middle : floor, ceiling);
    if (isIllicit(verdict)) box(INK.black, ...alarm);
  }
  for (const { slot, channel, fate } of cells)
    if (fate) drawSymbol(pen, scales, fate, [time.of(slot + 0.5), channel + middle], time.of(1));
}

function addCloseUp(grid) {
  const view = { stretch: 0, sniffer: DATA.sniffers[0] };
  const cells = () => cellsOf(view.stretch, view.sniffer);
  const spec = {
    title: time.slotted ? "Slot by slot" : "Close up",
    width: "whole",
    height: pictureHeight(setting.channels, 34),
    marks: scriptMarks,
    y: channelAxis(setting),
    hatched: [JAMMER_FILL],
    onPaper: ({ scales: { x } }, width) => {
      x.max = Math.min(x.max, x.min + time.of(Math.round(width / PAPER_SLOT_WIDTH)));
    },
    x: timeAxis(0, Math.min(stretches.slots, summary.slots)),
    note:
      stretches.stride > stretches.slots &&
      `This page keeps ${time.span(stretches.slots)} in every ${short(time.of(stretches.stride))}; trace.csv has them all.`,
  };
  const card = addCard(grid, spec, () => [
    [time.column, "channel", "primary", "jammer", "fate", "verdict", "truth"],
    ...cells().map((c) => [
      time.number(c.slot),
      c.channel,
      Number(c.primary),
      Number(c.jammer),
      c.fate,
      c.verdict,
      c.truth,
    ]),
  ]);
  const key = view.sniffer ? [...WATER_KEY, ALARM_KEY] : WATER_KEY;
  const chart = addPicture(card, spec, (pen, scales) => paintCells(pen, scales, cells(), view.sniffer), key);

  if (stretches.count > 1) {
    const slider = Object.assign(add(add(card, "label", "Move through the run"), "input"), {
      type: "range",
      max: stretches.count - 1,
      value: 0,
    });
    slider.oninput = () => {
      view.stretch = slider.valueAsNumber;
      const min = view.stretch * stretches.stride;
      Object.assign(chart.options.scales.x, { min: time.of(min), max: time.of(min + stretches.slots) });
      chart.update();
    };
  }
  if (DATA.sniffers.length > 1) {
    addChoice(
      card,
      "Sniffer",
      DATA.sniffers.map(({ name }) => name),
      0,
      (i) => {
        view.sniffer = DATA.sniffers[i];
        chart.update();
      },
    );
  }
}

function addRunPicture(grid) {
  const lanes = [
    ["primaries", INK.grey],
    ["jammers", INK.red],
    ["frames", INK.blue],
  ].filter(([name]) => sum(bins[name]));
  const places = range(bins.count * setting.channels).map((i) => [
    Math.floor(i / setting.channels),
    i % setting.channels,
    i,
  ]);
  const spec = {
    title: "The whole run",
    width: "whole",
    height: pictureHeight(setting.channels, 30),
    marks: scriptMarks,
    x: timeAxis(0, summary.slots),
    y: channelAxis(setting),
    note: `Each channel has a lane for each kind of sound: the darker, the more of those ${time.span(bins.slots)} it filled.`,
  };
  const rows = () => [
    [
      time.slotted ? "first slot" : "from (s)",
      "channel",
      ...lanes.map(([name]) => `${name} ${time.slotted ? "a slot" : `in each ${time.span(1)}`}`),
    ],
    ...places.map(([bin, channel, i]) => [
      time.number(bin * bins.slots),
      channel,
      ...lanes.map(([name]) => bins[name][i] / binSlots(bin)),
    ]),
  ];
  const paint = (pen, scales) => {
    for (const [bin, channel, i] of places) {
      lanes.forEach(([name, colour], lane) => {
        const edge = (n) => channel + 0.42 - (0.84 * n) / lanes.length;
        pen.globalAlpha = Math.min(bins[name][i] / binSlots(bin), 1);
        fillBox(
          pen,
          scales,
          colour,
          [time.of(bin * bins.slots), time.of(bin * bins.slots + binSlots(bin))],
          [edge(lane + 1), edge(lane)],
        );
      });
    }
    pen.globalAlpha = 1;
    const borders = range(setting.channels < 40 ? setting.channels : 0).map((channel) =>
      scales.y.getPixelForValue(channel + 0.5),
    );
    strokePath(pen, "#566170", [], ...borders.map((y) => [scales.x.left, y, scales.x.right, y]));
  };
  const laneNames = [[""], [" (upper)", " (lower)"], [" (upper)", " (middle)", " (lower)"]][lanes.length - 1];
  addPicture(
    addCard(grid, spec, rows),
    spec,
    paint,
    lanes.map(([name, colour], i) => swatch(name + laneNames[i], colour)),
  );
}
