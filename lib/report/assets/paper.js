// Draws a chart again as SVG, for a paper: at a column's width, in 8 pt, and legible in grey.
// A spec may have `hatched`, the colours of a picture that need a texture, and `onPaper(options,
// width, height)`, to suit its axes to the new size.
"use strict";

const LINE_DASHES = [
  [],
  [7, 3],
  [1.5, 2.5],
  [9, 2.5, 2, 2.5],
  [4, 4],
  [13, 3],
  [7, 2, 1.5, 2, 1.5, 2],
  [1.5, 5.5],
  [3, 1.5],
  [12, 7],
];
const DARKER_INK = new Map([
  ["#f0e442", "#857b00"],
  ["#dfe4ea", "#66707c"],
  ["#9aa4b0", "#77818d"],
  ["#56b4e9", "#2f8fc6"],
  ["#e69f00", "#bf8400"],
]);

const isLine = ({ pointStyle }) => pointStyle === "line";

// What colour alone would tell apart gets a dash or a hatch.
function greyStyles(spec, datasets) {
  const colours = (some, key) => [...new Set(some.map((dataset) => dataset[key]))];
  const lines = colours(
    datasets.filter((dataset) => isLine(dataset) && !dataset.borderDash?.length),
    "borderColor",
  );
  const fills = ["bars", "areas"].includes(spec.kind)
    ? colours(datasets, "backgroundColor")
    : [null, ...(spec.hatched ?? [])];
  const strokes = new Map(spec.series ? [...DARKER_INK].map(([pale, colour]) => [pale, { colour }]) : []);
  lines.forEach((colour, i) =>
    strokes.set(colour, { colour: DARKER_INK.get(colour), dashes: LINE_DASHES[i % LINE_DASHES.length] }),
  );
  return { strokes, hatches: new Map(fills.map((colour, i) => [colour, i]).filter(([colour]) => colour !== "#fff")) };
}

function drawOnPaper(chart, spec, width, height) {
  const { type, data, options: given, plugins } = chart.config;
  // Without `segment`, a line is drawn as a Path2D, which cannot be read back.
  const datasets = data.datasets.map((dataset, i) => ({
    ...dataset,
    data: [...dataset.data],
    segment: {},
    hidden: !chart.isDatasetVisible(i),
  }));
  if (spec.kind === "line" && !spec.series.some(({ dashed }) => dashed))
    datasets.forEach((dataset, i) => {
      dataset.borderDash = isLine(dataset) ? [] : LINE_DASHES[i % LINE_DASHES.length];
    });
  const options = { ...Chart.helpers.clone(given), responsive: false, devicePixelRatio: 1, events: [], color: "#000" };
  for (const axis of Object.values(options.scales)) axis.ticks.color = axis.title.color = "#000";
  const hasRoomyKeys =
    datasets.every(({ pointStyle }) => ["line", "rect"].includes(pointStyle)) &&
    (spec.kind !== "line" || datasets.every(isLine));
  Object.assign(options.plugins.legend.labels, {
    padding: 7,
    pointStyleWidth: hasRoomyKeys ? 26 : undefined,
    boxWidth: hasRoomyKeys ? 26 : 8,
    filter: ({ hidden }) => !hidden,
  });
  spec.onPaper?.(options, width, height);
  const pen = new SvgPen(width, height, greyStyles(spec, datasets));
  const copy = new Chart(pen.canvas, {
    type,
    data: { labels: data.labels && [...data.labels], datasets },
    options,
    plugins,
    platform: Chart.BasicPlatform,
  });
  const drawn = { text: pen.toText(spec.title), plotHeight: copy.chartArea.height };
  copy.destroy();
  return drawn;
}

// The legend and the labels take what room they need, and the plot keeps its height.
function paperSvg(chart, spec, width) {
  const plotHeight = spec.height ? Math.min(spec.height - 100, 0.62 * width) : Math.min(0.48 * width, 230);
  const roomy = 1000;
  return drawOnPaper(
    chart,
    spec,
    width,
    Math.round(roomy - drawOnPaper(chart, spec, width, roomy).plotHeight + plotHeight),
  ).text;
}
