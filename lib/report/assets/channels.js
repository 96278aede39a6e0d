// What pictures of time against channel are drawn with, in a report and on the live page.
"use strict";

const EMPTY_FILL = "#f6f8fa";
const PRIMARY_FILL = "#cfd6de";
const JAMMER_FILL = "#f4b678";

function channelAxis(setting) {
  const step = Math.ceil(setting.channels / 16);
  const kilohertz = (channel) => Number(((setting.low_hz + (channel + 0.5) * setting.channel_hz) / 1000).toFixed(2));
  return {
    label: "channel (centre in kHz)",
    min: -0.5,
    max: setting.channels - 0.5,
    grid: { display: false },
    afterBuildTicks: (axis) => {
      axis.ticks = range(setting.channels)
        .filter((k) => k % step === 0)
        .map((value) => ({ value }));
    },
    ticks: { autoSkip: false, callback: (channel) => `${channel} (${kilohertz(channel)})` },
  };
}

const pictureHeight = (rows, rowHeight) => 110 + Math.min(Math.max(rowHeight * rows, 110), 520);

// On whole pixels, so that neighbours meet without a seam.
function fillBox(pen, scales, colour, [from, to], [low, high]) {
  const [left, right] = [from, to].map((time) => Math.round(scales.x.getPixelForValue(time)));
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
const swatch = (label, backgroundColor) => ({
  label,
  backgroundColor,
  borderColor: backgroundColor,
  pointStyle: "rect",
});

const ALARM_KEY = { label: "sniffer says “jammed”", pointStyle: "line", borderColor: INK.black, borderWidth: 4 };
const WATER_KEY = [swatch("primary", PRIMARY_FILL), swatch("jammer", JAMMER_FILL), ...Object.values(SYMBOLS)];

// Where a channel's row begins and ends, about its number. A sniffer has a thin lane under it.
const rowLanes = (hasSniffer) => ({ sound: [hasSniffer ? -0.2 : -0.42, 0.42], alarm: [-0.36, -0.24] });

// `slotLength` is in the unit of the time axis.
function drawSymbol(pen, scales, fate, [time, channel], slotLength = 1) {
  const symbol = SYMBOLS[fate] ?? SYMBOLS.lost;
  const width = scales.x.getPixelForValue(slotLength) - scales.x.getPixelForValue(0);
  const height = scales.y.getPixelForValue(0) - scales.y.getPixelForValue(1);
  const { pointStyle, backgroundColor, borderColor, borderWidth = 1 } = symbol;
  const radius = Math.max(1, Math.min(width, height, 16) * (pointStyle === "circle" ? 0.32 : 0.5));
  if (pen instanceof SvgPen && !backgroundColor) {
    // or it would be lost in the hatching
    pen.fillStyle = "#fff";
    Chart.helpers.drawPoint(pen, { pointStyle: "rect", radius: 1.3 * radius }, ...pixelOf(scales, [time, channel]));
  }
  Object.assign(pen, { fillStyle: backgroundColor, strokeStyle: borderColor, lineWidth: borderWidth });
  Chart.helpers.drawPoint(pen, { pointStyle, radius, borderWidth }, ...pixelOf(scales, [time, channel]));
}
