// Charts, on Chart.js. A chart's spec is a card's, with:
//   kind     "line" (the default), "curve" (with no markers), "bands" (a curve in its margins),
//            "steps", "areas" (stacked), "bars" or "points"
//   x, y     {label, min, max, log}; for bars, x has `categories`, and a point's x is an index.
//            A `column` takes the label's place in the CSV.
//   legend   its title
//   series   [{name, points: [[x, y, margin], ...], colour, dashed, kind}]
//   marks    [{x, label, brief}], drawn as upright lines; a brief one only points
"use strict";

// Okabe and Ito's colours for colour-blind readers. Markers and dashes tell series apart as well.
const INK = {
  blue: "#0072b2",
  red: "#d55e00",
  green: "#009e73",
  orange: "#e69f00",
  pink: "#cc79a7",
  sky: "#56b4e9",
  black: "#1c2430",
  yellow: "#f0e442",
  grey: "#9aa4b0",
  pale: "#dfe4ea",
};
const PALETTE = Object.values(INK);
const MARKERS = ["circle", "rect", "triangle", "rectRot", "crossRot", "star", "cross"];
const MARKED_POINT_LIMIT = 25;
const CATEGORY_LETTERS = 22;

Object.assign(Chart.defaults, { animation: false, maintainAspectRatio: false, color: "#3d4754", locale: "en" });
Object.assign(Chart.defaults.font, { family: "system-ui, sans-serif", size: 12 });
Chart.defaults.devicePixelRatio = Math.max(2, window.devicePixelRatio); // saved pictures stay sharp

const pixelOf = (scales, [x, y]) => [scales.x.getPixelForValue(x), scales.y.getPixelForValue(y)];

function strokePath(pen, colour, dashes, ...lines) {
  pen.save();
  Object.assign(pen, { strokeStyle: colour, lineWidth: 1.2 });
  pen.setLineDash(dashes);
  pen.beginPath();
  for (const [x0, y0, x1, y1] of lines) {
    pen.moveTo(x0, y0);
    pen.lineTo(x1, y1);
  }
  pen.stroke();
  pen.restore();
}

const whitePaper = {
  id: "whitePaper",
  beforeDraw({ ctx, width, height }) {
    ctx.fillStyle = "#fff";
    ctx.fillRect(0, 0, width, height);
  },
};

const errorBars = {
  id: "errorBars",
  afterDatasetDraw(chart, { index, meta }) {
    const { data, borderColor } = chart.data.datasets[index];
    const clamp = (y) => Math.min(Math.max(y, chart.chartArea.top), chart.chartArea.bottom);
    data.forEach(({ y, margin }, i) => {
      if (!margin) return;
      const { x } = meta.data[i];
      const [low, high] = [y - margin, y + margin].map((end) => clamp(chart.scales.y.getPixelForValue(end)));
      strokePath(
        chart.ctx,
        meta.type === "bar" ? INK.black : borderColor,
        [],
        [x, low, x, high],
        [x - 4, low, x + 4, low],
        [x - 4, high, x + 4, high],
      );
    });
  },
};

const errorBands = {
  id: "errorBands",
  beforeDatasetsDraw(chart) {
    const { ctx, chartArea, scales, data } = chart;
    Chart.helpers.clipArea(ctx, chartArea);
    ctx.globalAlpha = 0.18;
    for (const { data: points, borderColor } of data.datasets.filter((_, i) => chart.isDatasetVisible(i))) {
      const edge = (side) =>
        points.filter(({ margin }) => margin !== null).map(({ x, y, margin }) => [x, y + side * margin]);
      ctx.fillStyle = borderColor;
      ctx.beginPath();
      for (const point of [...edge(1), ...edge(-1).reverse()]) ctx.lineTo(...pixelOf(scales, point));
      ctx.fill();
    }
    Chart.helpers.unclipArea(ctx);
  },
};

// Chart.js thins ticks as if they were evenly spaced. Powers of ten, and then the ends, come first.
const tidyTicks = {
  id: "tidyTicks",
  afterLayout({ ctx, scales }) {
    ctx.save();
    ctx.font = Chart.helpers.toFont(Chart.defaults.font).string;
    for (const axis of Object.values(scales).filter(({ type }) => type !== "category")) {
      const place = ({ value }) => axis.getPixelForValue(value);
      const reach = ({ label }) => (axis.isHorizontal() ? ctx.measureText(label).width / 2 + 3 : 6.5);
      const rank = (tick) =>
        axis.type === "logarithmic" && Number.isInteger(Math.log10(tick.value))
          ? 0
          : tick === axis.ticks[0] || tick === axis.ticks.at(-1)
            ? 1
            : 2;
      const kept = [];
      for (const tick of axis.ticks.filter(({ label }) => label !== "").sort((a, b) => rank(a) - rank(b))) {
        if (kept.every((other) => Math.abs(place(tick) - place(other)) >= reach(tick) + reach(other))) kept.push(tick);
        else tick.label = "";
      }
    }
    ctx.restore();
  },
};

const uprightMarks = (marks) => ({
  id: "uprightMarks",
  afterDatasetsDraw({ ctx, chartArea, scales }) {
    let free = 0;
    for (const mark of marks) {
      const x = scales.x.getPixelForValue(mark.x);
      if (x < Math.max(chartArea.left, free) || x > chartArea.right) continue;
      strokePath(ctx, INK.black, [4, 3], [x, chartArea.top, x, mark.brief ? chartArea.top + 11 : chartArea.bottom]);
      Object.assign(ctx, {
        fillStyle: INK.black,
        textAlign: "center",
        textBaseline: "bottom",
        font: "600 11px system-ui",
      });
      ctx.fillText(mark.label, x, chartArea.top - 1);
      free = x + 8 + 7 * mark.label.length;
    }
  },
});

function axisOptions({ label, min, max, log, whole, categories, column, ...more }, upright) {
  const type = categories ? "category" : log ? "logarithmic" : "linear";
  const cut = (text) => (text.length > CATEGORY_LETTERS ? `${text.slice(0, CATEGORY_LETTERS - 1)}…` : text);
  const ticks = categories
    ? { autoSkip: categories.length > 12, maxRotation: 90, callback: (i) => cut(String(categories[i])) }
    : { maxRotation: 0, autoSkip: !log, autoSkipPadding: 14, includeBounds: false };
  if (whole) ticks.precision = 0;
  return {
    type,
    min,
    max,
    ticks,
    title: { display: true, text: wrap(label, upright ? 31 : 46) },
    grid: { color: "#edf0f3", display: !categories },
    ...more,
  };
}

// Puts a Chart.js configuration in a card, with all that every chart shares.
function addCanvas(card, spec, { type, data, options = {}, plugins = [] }) {
  const plot = add(card, "div", "", "plot");
  if (spec.height) plot.style.height = `${spec.height}px`;
  const canvas = add(plot, "canvas");
  canvas.setAttribute("role", "img");
  canvas.setAttribute("aria-label", spec.title);
  addDownload(card, "PNG", () => canvas.toDataURL());
  addDownload(card, "SVG", () => svgLink(paperSvg(chart, spec, COLUMN_WIDTH)), ", for one column of a paper");
  if (spec.width === "whole")
    addDownload(card, "SVG wide", () => svgLink(paperSvg(chart, spec, PAGE_WIDTH)), ", for both columns of a paper");
  const generateLabels = (drawn) =>
    Chart.defaults.plugins.legend.labels
      .generateLabels(drawn)
      .map((key) => ({
        ...key,
        lineDash: key.pointStyle === "line" ? drawn.data.datasets[key.datasetIndex].borderDash : [],
      }));
  const legend = {
    position: spec.legend ? "top" : "bottom",
    title: { display: Boolean(spec.legend), text: spec.legend, padding: 3 },
    labels: { usePointStyle: true, boxWidth: 8, boxHeight: 8, generateLabels },
    ...options.plugins?.legend,
  };
  const chart = new Chart(canvas, {
    type,
    data,
    options: {
      layout: { padding: { top: spec.marks?.length ? 14 : 8, right: spec.margin ?? 8 } },
      scales: { x: axisOptions(spec.x), y: axisOptions(spec.y, true) },
      ...options,
      plugins: { ...options.plugins, legend },
    },
    plugins: [whitePaper, tidyTicks, ...plugins, uprightMarks(spec.marks ?? [])],
  });
  return chart;
}

function dataset({ kind: usual, x: { categories } }, { name, points, colour, dashed, kind = usual }, i) {
  const ink = INK[colour] ?? PALETTE[colour ?? i % PALETTE.length];
  const marked = kind === "points" || (kind === "line" && points.length <= MARKED_POINT_LIMIT);
  return {
    label: name,
    data: points.map(([x, y, margin]) => ({ x: categories ? categories[x] : x, y, margin })),
    borderColor: ink,
    backgroundColor: dashed ? "#fff" : ink,
    borderWidth: kind === "areas" ? 0 : kind === "bars" && !dashed ? 0 : 1.8,
    borderDash: dashed ? [5, 4] : [],
    pointStyle:
      kind === "bars" || kind === "areas"
        ? "rect"
        : !marked
          ? "line"
          : MARKERS[(Number.isInteger(colour) ? colour : i) % MARKERS.length],
    pointRadius: marked ? 3.5 : 0,
    showLine: kind !== "points",
    stepped: kind === "steps",
    fill: kind === "areas" && (i ? "-1" : "origin"),
    maxBarThickness: 56,
    clip: kind === "bars" ? 0 : 6,
  };
}

function chartRows({ x, y, series }) {
  const margins = series.some(({ points }) => points.some((point) => point[2] != null));
  const rows = series.flatMap(({ name, points }) =>
    points.map(([at, value, margin]) => [name, x.categories?.[at] ?? at, value, ...(margins ? [margin] : [])]),
  );
  return [["series", x.column ?? x.label, y.label, ...(margins ? ["ci95"] : [])], ...rows];
}

// A line through a few measured places has its ticks at just those.
function ticksAtPoints({ x, series }) {
  const places = [...new Set(series.flatMap(({ points }) => points.map(([at]) => at)))].sort((a, b) => a - b);
  if (places.length < 2 || places.length > 8 || x.min !== undefined) return x;
  const spare = 0.05 * (places.at(-1) - places[0]);
  const [min, max] = x.log ? [places[0] / 1.25, places.at(-1) * 1.25] : [places[0] - spare, places.at(-1) + spare];
  return {
    ...x,
    min,
    max,
    ticks: {
      autoSkip: false,
      maxRotation: 0,
      callback: (value) => value.toLocaleString("en", { maximumSignificantDigits: 6 }),
    },
    afterBuildTicks: (axis) => {
      axis.ticks = places.map((value) => ({ value }));
    },
  };
}

function addChart(parent, given) {
  const spec = { kind: "line", ...given };
  if (spec.kind === "line") spec.x = ticksAtPoints(spec);
  const ends = spec.series.flatMap(({ points }) =>
    points.filter((p) => p[2]).flatMap(([, y, margin]) => [y - margin, y + margin]),
  );
  const everNegative = spec.series.some(({ points }) => points.some(([, y]) => y < 0));
  const isFlat =
    new Set(spec.series.flatMap(({ points }) => points.map(([, y]) => y).filter(Number.isFinite))).size < 2;
  spec.y = {
    stacked: spec.kind === "areas",
    ...(isFlat && { beginAtZero: true }),
    suggestedMax: ends.length ? Math.max(...ends) : undefined,
    suggestedMin: ends.length ? Math.max(Math.min(...ends), everNegative ? -Infinity : 0) : undefined,
    ...spec.y,
  };
  const label = ({ dataset: { label: name }, raw }) => `${name}: ${withMargin(raw.y, raw.margin)}`;
  return addCanvas(
    addCard(parent, spec, () => chartRows(spec)),
    spec,
    {
      type: spec.kind === "bars" ? "bar" : "line",
      data: { labels: spec.x.categories, datasets: spec.series.map((series, i) => dataset(spec, series, i)) },
      options: {
        interaction: { mode: "nearest", intersect: false },
        plugins: {
          legend: { display: spec.series.length > 1 && spec.series.length <= 24 },
          tooltip: { callbacks: { label } },
        },
      },
      plugins: [spec.kind === "bands" ? errorBands : errorBars],
    },
  );
}

// A picture inside a chart's axes. `paint(pen, scales)` draws it, and `key` styles the legend.
// `annotate` may draw over the axes, and in the spec's `margin` to their right.
function addPicture(card, spec, paint, key = [], annotate = null) {
  const datasets = key.map((style) => ({ ...style, data: [] }));
  const painter = {
    id: "painter",
    beforeDatasetsDraw({ ctx, chartArea, scales }) {
      Chart.helpers.clipArea(ctx, chartArea);
      paint(ctx, scales);
      Chart.helpers.unclipArea(ctx);
    },
    afterDatasetsDraw: ({ ctx, scales }) => {
      annotate?.(ctx, scales);
    },
  };
  const options = { events: [], plugins: { legend: { display: key.length > 0 } } };
  return addCanvas(card, spec, { type: "scatter", data: { datasets }, options, plugins: [painter] });
}
