// A trial's page: what its nodes logged, beside what the scenario gives inline.
"use strict";

addHeading("trial", DATA.title || "A trial", [plural(Object.keys(DATA.nodes).length, "node")]);
const grid = addSection();
const figures = {
  offered: "packets offered",
  delivered: "packets delivered",
  delivery_ratio: "delivery ratio",
  delay_s: "mean delay (s)",
};
addTable(grid, {
  title: "The network",
  columns: ["", "measured", ...(DATA.simulated ? ["simulated"] : [])],
  note: DATA.simulated
    ? "The simulated figures are of one run of the nodes' scenario."
    : "The scenario cannot run inline, so there is nothing to set beside these.",
  rows: Object.entries(figures).map(([key, words]) => [
    words,
    DATA.network[key],
    ...(DATA.simulated ? [DATA.simulated[key]] : []),
  ]),
});
addTable(grid, {
  title: "The links",
  note: "links.yaml has these, to rerun the trial with.",
  columns: ["from", "to", "frames sent", "share lost", "travel time (s)"],
  rows: DATA.links.map(({ from, to, sent, frame_loss: loss, delay_s: delay }) => [from, to, sent, loss, delay]),
});
addTable(grid, {
  title: "The nodes",
  width: "whole",
  note: "A frame is refused if it is a replay, or not authentic.",
  columns: [
    "node",
    "ran for (s)",
    "packets made",
    "frames sent",
    "heard",
    "damaged",
    "refused",
    "times that its modem was lost",
    "its clock is ahead by (s)",
  ],
  rows: Object.entries(DATA.nodes).map(([name, node]) => [
    name,
    node.duration_s,
    node.made,
    node.sent,
    node.heard,
    node.lost,
    node.refused,
    node.modem_losses,
    node.clock_offset_s,
  ]),
});
