// `seajam attack`'s page: where jammers hurt the network, and the worst that were found.
"use strict";

const HARMS = [
  ["leaves under a quarter", 0.25, INK.red],
  ["under half", 0.5, INK.orange],
  ["under nine tenths", 0.9, INK.yellow],
  ["does little", Infinity, INK.grey],
];

const { findings, baseline } = DATA;
const harmOf = ({ value }) => HARMS.find(([, share]) => (value ?? baseline) < share * baseline)[0];
const figure = ({ mean, ci95 }) => withMargin(mean, ci95);
const atBudget = DATA.tried
  .filter(({ budget_db: budget }) => budget === findings.budget_db)
  .sort((a, b) => (a.value ?? Infinity) - (b.value ?? Infinity));

function addWeakSpots(grid) {
  const dot = (colour, pointRadius, pointStyle = "circle") => ({
    pointStyle,
    pointRadius,
    backgroundColor: colour,
    borderColor: colour,
  });
  const styles = {
    "the worst": dot(INK.black, 8, "triangle"),
    network: dot(INK.blue, 5, "rect"),
    ...Object.fromEntries(HARMS.map(([name, , colour]) => [name, dot(colour, 3.5)])),
  };
  const places = [
    ...DATA.actors.map((actor) => ({ ...actor, group: "network" })),
    { name: "attacker", role: "jammer", at: findings.at, waypoints: [], group: "the worst" },
    ...atBudget.map((jammer, i) => ({
      name: `jammer.${i}`,
      role: "jammer",
      at: jammer.at,
      waypoints: [],
      group: harmOf(jammer),
    })),
  ];
  const spec = {
    title: "Where the network is weak",
    width: "whole",
    height: 520,
    note: "Each dot is a jammer that was tried, with the scenario's own seed. Depths are in brackets.",
  };
  const card = addCard(grid, spec, () => [
    ["x (m)", "y (m)", "depth (m)", findings.metric, "jammer"],
    ...atBudget.map(({ at, value, jammer }) => [...at, value, jammer]),
  ]);
  addActors(card, spec, places, { drawLines: () => {}, styles, groupOf: ({ group }) => group });
}

// Against the budget, if several were tried; otherwise as the search went.
function addProgress(grid) {
  const isOneBudget = atBudget.length === DATA.tried.length;
  const points = DATA.tried.map(({ budget_db: budget, value }, i) => [isOneBudget ? i + 1 : budget, value]);
  addChart(grid, {
    title: "Every jammer that was tried",
    kind: "points",
    width: "whole",
    series: [{ name: findings.metric, points }],
    x: { label: isOneBudget ? "jammer, round by round" : "budget (dB)" },
    y: { label: metricLabel(findings.metric), min: 0 },
  });
}

addHeading("attack", DATA.title || "An attack", [
  `a budget of ${short(findings.budget_db)} dB, or ${short(findings.energy_j)} J`,
  `${short(findings.standoff_m)} m from every node`,
  plural(findings.runs, "run"),
]);
addTable(addSection(), {
  title: `The worst jammer, on ${findings.fresh_seeds} seeds that the search did not use`,
  width: "whole",
  note: findings.jammer,
  columns: ["metric", "without it", "with it"],
  rows: [[findings.metric, figure(findings.without), figure(findings.with)]],
});
const grid = addSection();
addWeakSpots(grid);
addProgress(grid);
addTable(grid, {
  title: "The ten worst",
  width: "whole",
  columns: [findings.metric, "jammer"],
  rows: atBudget.slice(0, 10).map(({ value, jammer }) => [value, jammer]),
});
