// A network's routes, delays and energy (lib/report/network.c).
"use strict";

const BROADCAST = -1;
const WIDEST_HOP = 7;
const ENERGY_BAR_LIMIT = 40;
const FLAT_STYLE = { pointStyle: "circle", backgroundColor: "#fff", borderColor: INK.black };

// The setting has each entry once, and the field each of its nodes.
function everyActor() {
  const entries = new Map([...setting.actors, ...membersOf(setting.actors)].map((actor) => [actor.name, actor]));
  const nodes = summary.field.map((node) => ({
    role: "node",
    waypoints: [],
    ...(entries.get(node.name) ?? entries.get(node.name.replace(/\.\d+$/, ""))),
    ...node,
  }));
  return [...nodes, ...membersOf(setting.actors).filter(({ role }) => role !== "node")];
}

// A hop has an arrowhead, and a broadcast is a ring round its sender.
function drawHops(pen, scales, nodes, hops) {
  const most = hops.reduce((top, { frames }) => Math.max(top, frames), 1);
  pen.save();
  Object.assign(pen, { strokeStyle: INK.sky, fillStyle: INK.sky, lineCap: "round" });
  for (const { from, to, frames } of hops) {
    const [x, y] = pixelOf(scales, nodes[from].at);
    Object.assign(pen, {
      lineWidth: Math.max((WIDEST_HOP * frames) / most, 1),
      globalAlpha: 0.6 + 0.4 * Math.sqrt(frames / most),
    });
    pen.beginPath();
    if (to === BROADCAST) {
      pen.arc(x, y, 7 + pen.lineWidth / 2, 0, 2 * Math.PI);
      pen.stroke();
      continue;
    }
    const [endX, endY] = pixelOf(scales, nodes[to].at);
    const [length, way, size] = [
      Math.hypot(endX - x, endY - y),
      Math.atan2(endY - y, endX - x),
      3 + 0.7 * pen.lineWidth,
    ];
    const along = (ahead, aside) => [
      x + ahead * Math.cos(way) - aside * Math.sin(way),
      y + ahead * Math.sin(way) + aside * Math.cos(way),
    ];
    pen.moveTo(x, y);
    pen.lineTo(endX, endY);
    pen.stroke();
    if (length < 6 * size) continue;
    pen.beginPath();
    for (const [ahead, aside] of [
      [size, 0],
      [-size, size],
      [-size, -size],
    ])
      pen.lineTo(...along(0.6 * length + ahead, aside));
    pen.fill();
  }
  pen.restore();
}

function addRoutes(grid, { hops: all, part_starts: starts, hops_left_out: leftOut }) {
  const actors = everyActor();
  const view = { part: undefined };
  const hops = () =>
    all
      .map(([from, to, counts]) => ({ from, to, frames: counts[view.part] ?? sum(counts) }))
      .filter(({ frames }) => frames);
  const spec = {
    title: "The routes taken",
    origin: setting.origin,
    width: "whole",
    height: 520,
    note:
      "From above, with each actor where it starts. A hop's width follows the data frames delivered on it." +
      (all.some(([, to]) => to === BROADCAST) ? " A ring is for a node's broadcasts." : "") +
      (actors.some(({ waypoints }) => waypoints.length) ? " A dotted line is an actor's course." : "") +
      (leftOut ? ` ${plural(leftOut, "hop")} of little use are left out.` : ""),
  };
  const card = addCard(grid, spec, () => [
    ["from", "to", "frames"],
    ...hops().map(({ from, to, frames }) => [actors[from].name, actors[to]?.name ?? "all", frames]),
  ]);
  const destinations = new Set(actors.map(({ send_to: name }) => name));
  const groupOf = ({ role, name, flat_s: flat }) =>
    Number.isFinite(flat) ? "flat battery" : role === "node" && destinations.has(name) ? "destination" : role;
  const styles = {
    ...roleStyles(actors),
    destination: { pointStyle: "rect", backgroundColor: INK.black, borderColor: INK.black },
    "flat battery": { ...roleStyles(actors).node, ...FLAT_STYLE },
  };
  const chart = addActors(card, spec, actors, {
    styles,
    groupOf,
    drawLines: (pen, scales) => drawHops(pen, scales, actors, hops()),
  });
  if (starts.length < 2) return;
  addChoice(
    card,
    `Time (${time.unit})`,
    [
      "the whole run",
      ...starts.map((start, i) => `${time.number(start)} to ${time.number(starts[i + 1] ?? summary.slots)}`),
    ],
    0,
    (choice) => {
      view.part = choice ? choice - 1 : undefined;
      chart.update();
    },
  );
}

function addDelays(grid, { by_delay: steps, by_time: times, bin_slots: width }) {
  const total = sum(steps.map(([, packets]) => packets));
  let arrived = 0;
  const shares = steps.map(([, packets, , longest]) => [longest, (arrived += packets) / total]);
  addChart(grid, {
    title: "Delay",
    note: "From a packet's making to its destination, of those that got there.",
    kind: "steps",
    series: [{ name: "packets", points: [[0, 0], ...shares] }],
    x: { label: "delay (s)", min: 0 },
    y: { label: "share of packets (CDF)", min: 0, max: 1 },
  });
  const middle = (bin) => time.of(bin * width + Math.min((bin + 1) * width, summary.slots)) / 2;
  addChart(grid, {
    title: "Delay over time",
    note: `Of the packets that arrived in each ${time.span(width)}; where none did, there is no point.`,
    kind: "points",
    series: [
      { name: "mean", points: times.map(([bin, , mean]) => [middle(bin), mean]) },
      { name: "longest", points: times.map(([bin, , , longest]) => [middle(bin), longest]) },
    ],
    marks: scriptMarks,
    x: timeAxis(0, summary.slots),
    y: { label: "delay (s)", min: 0 },
  });
}

function addEnergy(grid) {
  const powered = summary.field.filter(({ battery_j: battery }) => battery);
  const left = ({ energy_j: drawn, battery_j: battery, flat_s: flat }) =>
    Number.isFinite(flat) ? 0 : 100 * (1 - drawn / battery);
  const bars = powered.length
    ? powered.map((node) => [node.name, left(node)]).sort((a, b) => a[1] - b[1])
    : summary.field.map(({ name, energy_j: drawn }) => [name, drawn]).sort((a, b) => b[1] - a[1]);
  const flat = powered.filter(({ flat_s: moment }) => Number.isFinite(moment)).length;
  const [title, label] = powered.length ? ["Energy left", "battery left (%)"] : ["Energy drawn", "energy (J)"];
  const isCrowd = bars.length > ENERGY_BAR_LIMIT;
  addChart(grid, {
    title,
    kind: isCrowd ? "curve" : "bars",
    note: powered.length
      ? `At the end, of the ${plural(powered.length, "node")} with a battery; ${flat || "none"} went flat.`
      : "In all states. No node has a battery.",
    x: isCrowd
      ? { label: "nodes, the most drained first", min: 1, max: bars.length, whole: true }
      : { label: "node", categories: bars.map(([name]) => name) },
    y: { label, min: 0, max: powered.length ? 100 : undefined },
    series: [{ name: label, points: bars.map(([, value], i) => [isCrowd ? i + 1 : i, value]) }],
  });
}

function addNetworkFigures(grid) {
  const { dropped, ...figures } = summary.network;
  const rows = [
    ...Object.entries(figures),
    ...Object.entries(dropped)
      .filter(([, count]) => count)
      .map(([cause, count]) => [`dropped.${cause}`, count]),
  ];
  addTable(grid, {
    title: "The network's figures",
    columns: ["metric", "value"],
    rows: rows.map(([name, value]) => [`network.${name}`, value]),
  });
}

function addNetwork(network) {
  const grid = addSection("The network");
  addRoutes(grid, network);
  if (network.by_delay.length) addDelays(grid, network);
  addEnergy(grid);
  addNetworkFigures(grid);
}
