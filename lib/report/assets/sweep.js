// A sweep's page: each metric against the varied keys. `DATA.means[metric][setting]` is
// [mean, margin, runs], with the last key changing fastest among the settings.
"use strict";

const UNITS = {
  throughput: "Acks a slot", jam_probability: "share of frames", collision_rate: "frames a slot",
  capacity_share: "share of the best channel's", goodput_bps: "bit/s", latency_s: "s",
  message_slots: "slots for 10 packets", regret: "Acks", acked: "Acks", occupancy: "share of time",
  airtime_share: "share of time", energy_j: "J", energy_per_frame_j: "J", detection_rate: "share of jammed windows",
  false_alarm_rate: "share of other windows", jammed_windows: "windows", other_windows: "windows",
  emissions: "count", late: "commands", slot_s: "s",
};
const ROW_LIMIT = 200;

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

function horizontalAxis(axis) {
  const scale = quantities(axis);
  if (!scale) return { label: axis.key, categories: axis.values };
  const [least, most] = [Math.min(...scale.numbers), Math.max(...scale.numbers)];
  return { label: scale.unit ? `${axis.key} (${scale.unit})` : axis.key, log: least > 0 && most >= 100 * least,
    whole: scale.numbers.every(Number.isInteger) };
}

// Which key runs across, which makes the series, and the value at which each other key is held.
const view = { across: Math.max(axes.findLastIndex(quantities), 0), held: axes.map(() => 0) };
const otherThan = (i) => axes.findIndex((_, j) => j !== i);
view.within = otherThan(view.across);

function addMetric(grid, metric, width) {
  const [across, within] = [axes[view.across], axes[view.within]];
  const [path, scale] = [DATA.metrics[metric], quantities(across)];
  const name = path.split(".").slice(2).join(".") || path.split(".").at(-1);
  const point = (i, j) => {
    const choices = Object.assign([...view.held], { [view.across]: i, [view.within]: j });
    return [scale ? scale.numbers[i] : i, ...DATA.means[metric][settingOf(choices)].slice(0, 2)];
  };
  const series = (within?.values ?? [name]).map((value, j) => ({
    name: value, points: across.values.map((_, i) => point(i, j)).sort((a, b) => a[0] - b[0]),
  }));
  addChart(grid, { title: path, note: within && `By ${within.key}`, width, kind: scale ? "line" : "bars", series,
    x: horizontalAxis(across), y: { label: `${name.replace(/_(s|j|bps)$/, "").replaceAll("_", " ")} (${UNITS[name] ?? "frames"})` } });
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
  const settings = range(DATA.means[0].length);
  const [keys, names] = [axes.map((axis) => axis.key), DATA.headlines.map((metric) => DATA.metrics[metric])];
  const row = (format) => (setting) => [...valuesOf(setting), ...DATA.headlines.flatMap((metric) => format(DATA.means[metric][setting]))];
  addTable(grid, {
    title: "Means",
    note: `${settings.length > ROW_LIMIT ? `The first ${ROW_LIMIT} settings. ` : ""}means.csv has every metric, and results.csv every run.`,
    width: "whole",
    columns: [...keys, ...names],
    rows: settings.slice(0, ROW_LIMIT).map(row(([mean, margin]) => withMargin(mean, margin))),
    csv: () => [[...keys, ...names.flatMap((name) => [name, `${name} ci95`])], ...settings.map(row((cell) => cell.slice(0, 2)))],
  });
}

// Charts are drawn when their group is opened, since a crowd has thousands.
function addGroup(parent, title, metrics, open) {
  const details = add(parent, "details");
  add(details, "summary", title);
  const isFlat = (metric) => DATA.means[metric].every(([mean]) => !mean);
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
  for (const chart of Object.values(Chart.instances)) chart.destroy();
  main.replaceChildren();
  if (axes.length > 1) addControls(main);
  const grid = addSection("", main);
  for (const metric of DATA.headlines) addMetric(grid, metric, DATA.headlines.length % 3 === 0 ? "third" : "half");
  addMeans(grid);
  add(main, "h2", "The other metrics");
  const groups = new Map();
  const others = range(DATA.metrics.length).filter((metric) => !DATA.headlines.includes(metric));
  for (const metric of others) groups.set(groupOf(metric), [...(groups.get(groupOf(metric)) ?? []), metric]);
  for (const [title, metrics] of groups) addGroup(main, title, metrics, title === groupOf(DATA.headlines[0]));
}

addHeading("sweep", DATA.title || "A sweep", [
  plural(DATA.means[0].length, "setting"),
  `${plural(DATA.seeds, "seed")} each, from seed ${DATA.first_seed}`,
  DATA.seeds > 1 ? "error bars are 95% confidence intervals (Student's t)" : "one seed gives no confidence interval",
]);
const main = add(document.body, "main");
draw();
