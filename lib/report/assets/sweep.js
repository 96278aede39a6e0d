// A sweep's page: each metric against the varied keys. `DATA.means[setting][metric]` is
// [mean, margin, runs], with the last key changing fastest among the settings.
"use strict";

const ROW_LIMIT = 200;
const CURVE_CHART_LIMIT = 6;

// With nothing varied, there is still one bar to draw.
const axes = DATA.axes.length ? DATA.axes : [{ key: "scenario", values: ["as written"] }];
const settingOf = (choices) => axes.reduce((setting, axis, i) => setting * axis.values.length + choices[i], 0);

function valuesOf(setting) {
  const stride = (i) => axes.slice(i + 1).reduce((product, axis) => product * axis.values.length, 1);
  return axes.map((axis, i) => axis.values[Math.floor(setting / stride(i)) % axis.values.length]);
}

// The values as numbers, if they are all numbers in one unit.
function quantities({ values }) {
  const parts = values.map((value) => value.match(/^([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*([a-z%/]*)$/i));
  if (values.length < 2 || !parts.every((part) => part && part[2] === parts[0][2])) return null;
  return { numbers: parts.map((part) => Number(part[1])), unit: parts[0][2] };
}

// Values that carry their own unit, as on bars and in legends, need none in the label.
function axisLabel(axis, showsUnits) {
  const { words, unit } = keyWords(axis.key);
  const isBare = axis.values.some((value) => !/[a-df-z%]/i.test(value));
  const shown = (!showsUnits && quantities(axis)?.unit) || (isBare && unit);
  return shown ? `${words} (${shown})` : words;
}

const categoryAxis = (axis) => ({ label: axisLabel(axis, true), column: axis.key, categories: axis.values });

function horizontalAxis(axis) {
  const scale = quantities(axis);
  if (!scale) return categoryAxis(axis);
  const [least, most] = [Math.min(...scale.numbers), Math.max(...scale.numbers)];
  return {
    label: axisLabel(axis, false),
    column: scale.unit ? `${axis.key} (${scale.unit})` : axis.key,
    log: least > 0 && most >= 100 * least,
    whole: scale.numbers.every(Number.isInteger),
  };
}

// Which key runs across, which makes the series, and the value at which each other key is held.
const view = { across: Math.max(axes.findLastIndex(quantities), 0), held: axes.map(() => 0), panel: 0 };
const otherThan = (i) => axes.findIndex((_, j) => j !== i);
view.within = otherThan(view.across);

// The setting with the `i`th value across and the `j`th among the series.
const settingAt = (i, j) => settingOf(Object.assign([...view.held], { [view.across]: i, [view.within]: j }));

function addMetric(grid, metric, width) {
  const [across, within] = [axes[view.across], axes[view.within]];
  const [path, scale] = [DATA.metrics[metric], quantities(across)];
  const point = (i, j) => [scale ? scale.numbers[i] : i, ...DATA.means[settingAt(i, j)][metric].slice(0, 2)];
  const series = (within?.values ?? [path.split(".").slice(2).join(".") || path.split(".").at(-1)]).map((value, j) => ({
    name: value,
    points: across.values.map((_, i) => point(i, j)).sort((a, b) => a[0] - b[0]),
  }));
  addChart(grid, {
    title: path,
    legend: within && axisLabel(within, true),
    width,
    kind: scale ? "line" : "bars",
    series,
    x: horizontalAxis(across),
    y: { label: metricLabel(path) },
  });
}

// S against G, by which MACs are compared.
function addLoadCurve(grid) {
  const [across, within] = [axes[view.across], axes[view.within]];
  const [load, used] = ["offered_load", "utilisation"].map((name) => DATA.metrics.indexOf(`network.${name}`));
  if (load < 0 || !DATA.headlines.includes(used) || !quantities(across)) return;
  const point = (setting) => [DATA.means[setting][load][0], ...DATA.means[setting][used].slice(0, 2)];
  const series = (within?.values ?? ["utilisation"]).map((name, j) => ({
    name,
    points: across.values.map((_, i) => point(settingAt(i, j))).sort((a, b) => a[0] - b[0]),
  }));
  addChart(grid, {
    title: "Utilisation against offered load",
    legend: within && axisLabel(within, true),
    width: "whole",
    series,
    x: { label: metricLabel(DATA.metrics[load]), min: 0 },
    y: { label: metricLabel(DATA.metrics[used]) },
  });
}

// Numbers go in their order, whichever way they were given.
function heatAxis(axis) {
  const numbers = quantities(axis)?.numbers;
  const order = range(axis.values.length).sort((a, b) => (numbers ? numbers[a] - numbers[b] : 0));
  return {
    ...categoryAxis(axis),
    label: axisLabel(axis, false),
    order,
    categories: order.map((i) => String(numbers?.[i] ?? axis.values[i])),
  };
}

function addHeatMaps(parent) {
  const [x, y] = [axes[view.across], axes[view.within]].map(heatAxis);
  const grid = addSection("Both keys at once", parent);
  for (const metric of DATA.headlines) {
    const cells = y.order.flatMap((within, j) =>
      x.order.map((across, i) => {
        const [mean, margin] = DATA.means[settingAt(across, within)][metric];
        return { i, j, mean, margin };
      }),
    );
    const path = DATA.metrics[metric];
    addHeatMap(grid, { title: `Heat map of ${path}`, x, y, scale: { label: metricLabel(path) } }, cells);
  }
}

// A curve for each value of the series' key, or of the only key; and a chart for each value across.
function addCurves(parent) {
  const [across, within] = [axes[view.across], axes[view.within]];
  const curved = within ?? across;
  const panels = within ? range(across.values.length) : [0];
  add(parent, "h2", "Learning curves");
  const isCrowd = panels.length * DATA.curves.length > CURVE_CHART_LIMIT;
  view.panel = Math.min(view.panel, panels.length - 1);
  if (isCrowd && within) {
    addChoice(parent, `With ${across.key} at`, across.values, view.panel, (choice) => {
      view.panel = choice;
      draw();
    });
  }
  const grid = addSection("", parent);
  const shown = isCrowd ? [view.panel] : panels;
  for (const { metric, settings } of DATA.curves) {
    for (const i of shown) {
      const series = curved.values
        .map((name, j) => ({ name, colour: j % PALETTE.length, points: settings[within ? settingAt(i, j) : j] }))
        .filter(({ points }) => points);
      const tops = shown
        .flatMap((panel) => curved.values.flatMap((_, j) => settings[within ? settingAt(panel, j) : j] ?? []))
        .map(([, mean, margin]) => mean + margin);
      const path = DATA.metrics[metric];
      if (!series.length) continue;
      addChart(grid, {
        title: `${path} over time${within ? `, with ${across.key} at ${across.values[i]}` : ""}`,
        kind: "bands",
        series,
        width: shown.length * DATA.curves.length === 1 ? "whole" : "half",
        legend: axisLabel(curved, true),
        note: DATA.seeds > 1 && "Each point is the mean over the seeds, and a band is its 95% confidence interval.",
        x: { label: `time (${timeScale(DATA).unit})`, min: 0 },
        y: { label: metricLabel(path), min: 0, suggestedMax: tops.reduce((a, b) => Math.max(a, b), 0) },
      });
    }
  }
}

function addControls(parent) {
  const keys = axes.map((axis) => axis.key);
  const choose = (role, otherRole) => (i) => {
    if (view[otherRole] === i) view[otherRole] = view[role];
    view[role] = i;
    draw();
  };
  addChoice(parent, "Across", keys, view.across, choose("across", "within"));
  addChoice(parent, "A series for each", keys, view.within, choose("within", "across"));
  axes.forEach((axis, i) => {
    if (i === view.across || i === view.within) return;
    addChoice(parent, `With ${axis.key} at`, axis.values, view.held[i], (choice) => {
      view.held[i] = choice;
      draw();
    });
  });
}

function addMeans(grid) {
  const settings = range(DATA.means.length);
  const [keys, names] = [axes.map((axis) => axis.key), DATA.headlines.map((metric) => DATA.metrics[metric])];
  const row = (format) => (setting) => [
    ...valuesOf(setting),
    ...DATA.headlines.flatMap((metric) => format(DATA.means[setting][metric])),
  ];
  addTable(grid, {
    title: "Means",
    note: `${settings.length > ROW_LIMIT ? `The first ${ROW_LIMIT} settings. ` : ""}means.csv has every metric, and results.csv every run.`,
    width: "whole",
    columns: [...keys, ...names],
    rows: settings.slice(0, ROW_LIMIT).map(row(([mean, margin]) => withMargin(mean, margin))),
    csv: () => [
      [...keys, ...names.flatMap((name) => [name, `${name} ci95`])],
      ...settings.map(row((cell) => cell.slice(0, 2))),
    ],
  });
}

// Charts are drawn when their group is opened, since a crowd has thousands.
function addGroup(parent, title, metrics, open) {
  const details = add(parent, "details");
  add(details, "summary", title);
  const isFlat = (metric) => DATA.means.every((row) => !row[metric][0]);
  const fill = () => {
    details.ontoggle = null;
    const grid = addSection("", details);
    for (const metric of metrics.filter((m) => !isFlat(m))) addMetric(grid, metric, "third");
    const flat = metrics.filter(isFlat).map((metric) => DATA.metrics[metric].replace(`${title}.`, ""));
    if (flat.length) add(details, "p", `Zero, or with nothing to measure, in every run: ${flat.join(", ")}.`, "note");
  };
  details.open = open;
  if (open) fill();
  else details.ontoggle = fill;
}

const groupOf = (metric) => DATA.metrics[metric].match(/^setting|^[^.]+\.[^.]+/)?.[0] ?? "totals";

function draw() {
  main.style.minHeight = `${main.offsetHeight}px`; // or the page would jump to its top
  for (const chart of Object.values(Chart.instances)) chart.destroy();
  main.replaceChildren();
  if (axes.length > 1) addControls(main);
  const grid = addSection("", main);
  for (const metric of DATA.headlines) addMetric(grid, metric, DATA.headlines.length % 3 === 0 ? "third" : "half");
  addLoadCurve(grid);
  addMeans(grid);
  if (DATA.curves.length) addCurves(main);
  if (axes.length > 1) addHeatMaps(main);
  add(main, "h2", "The other metrics");
  const groups = new Map();
  const others = range(DATA.metrics.length).filter((metric) => !DATA.headlines.includes(metric));
  for (const metric of others) groups.set(groupOf(metric), [...(groups.get(groupOf(metric)) ?? []), metric]);
  for (const [title, metrics] of groups) addGroup(main, title, metrics, title === groupOf(DATA.headlines[0]));
  main.style.minHeight = "";
}

addHeading("sweep", DATA.title || "A sweep", [
  plural(DATA.means.length, "setting"),
  `${plural(DATA.seeds, "seed")} each, from seed ${DATA.first_seed}`,
  DATA.seeds > 1 ? "error bars are 95% confidence intervals (Student's t)" : "one seed gives no confidence interval",
]);
const main = add(document.body, "main");
draw();
