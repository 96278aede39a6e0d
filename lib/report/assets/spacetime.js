// The space-time diagram: a row for each actor, and each frame as a band from its sender's row to
// its receiver's. A flight is {source, receiver, kind, fate, start_s, end_s, arrival_s}.
"use strict";

const FLIGHT_ROW_LIMIT = 24;
const FLIGHT_INKS = { data: INK.blue, control: INK.orange, Ack: INK.green, beacon: INK.grey, forgery: INK.pink };
const LOSS_INKS = { collided: INK.red, "otherwise lost": INK.black };
const FLIGHT_KINDS = { packet: "data", ack: "Ack", forged_data: "forgery", forged_ack: "forgery" };

const lossOf = ({ fate }) =>
  ["collision", "half_duplex"].includes(fate)
    ? "collided"
    : ["delivered", "unfinished"].includes(fate)
      ? null
      : "otherwise lost";
const lastSound = ({ start_s: start, end_s: end, arrival_s: arrival }) => end + ((arrival ?? start) - start);

// The busiest receiver goes in the middle, so that its frames meet there from both sides.
function flightRows(flights) {
  const counts = new Map();
  for (const { source, receiver, arrival_s: arrival } of flights)
    for (const name of arrival == null ? [source] : [source, receiver]) counts.set(name, (counts.get(name) ?? 0) + 1);
  const [busiest, ...others] = [...counts.keys()]
    .sort((a, b) => counts.get(b) - counts.get(a))
    .slice(0, FLIGHT_ROW_LIMIT);
  others.sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  others.splice(others.length >> 1, 0, ...(busiest === undefined ? [] : [busiest]));
  return others;
}

function paintFlight(pen, scales, flight, rows) {
  const [from, to] = [flight.source, flight.receiver].map((name) => rows.indexOf(name));
  const { start_s: start, end_s: end, arrival_s: arrival } = flight;
  const bar = (row, left, right, colour) => {
    const [[x0, y], [x1]] = [left, right].map((at) => pixelOf(scales, [at, row]));
    pen.fillStyle = colour;
    pen.fillRect(x0, y - 3, Math.max(x1 - x0, 1.5), 6);
    return [x0, y];
  };
  const ink = FLIGHT_INKS[FLIGHT_KINDS[flight.kind] ?? flight.kind];
  if (from < 0) return;
  let landing = bar(from, start, end, ink);
  if (to >= 0 && arrival != null) {
    Object.assign(pen, { fillStyle: ink, globalAlpha: 0.22 });
    pen.beginPath();
    for (const corner of [
      [start, from],
      [end, from],
      [lastSound(flight), to],
      [arrival, to],
    ])
      pen.lineTo(...pixelOf(scales, corner));
    pen.fill();
    pen.globalAlpha = 1;
    landing = bar(to, arrival, lastSound(flight), LOSS_INKS[lossOf(flight)] ?? ink);
  }
  const [x, y] = landing;
  if (lossOf(flight))
    strokePath(pen, LOSS_INKS[lossOf(flight)], [], [x - 5, y - 7, x + 5, y + 7], [x - 5, y + 7, x + 5, y - 7]);
}

// Gives the card, and a function that shows those flights between two times.
function addSpaceTime(grid, note) {
  const shown = { flights: [], rows: [] };
  const afterBuildTicks = (axis) => {
    axis.ticks = shown.rows.map((_, value) => ({ value }));
  };
  const spec = {
    title: "Space and time",
    width: "whole",
    height: 420,
    note: `A band slants by its frame's travel time, and a cross marks a loss. ${note}`,
    x: { label: "time (s)", min: 0, max: 1 },
    y: {
      label: "actor",
      min: -0.5,
      max: 0.5,
      reverse: true,
      afterBuildTicks,
      ticks: { autoSkip: false, callback: (row) => shown.rows[row] },
    },
  };
  const key = [
    ...Object.entries(FLIGHT_INKS).map(([label, ink]) => ({
      label,
      pointStyle: "rect",
      backgroundColor: ink,
      borderColor: ink,
    })),
    ...Object.entries(LOSS_INKS).map(([label, ink]) => ({ label, pointStyle: "crossRot", borderColor: ink })),
  ];
  const columns = ["source", "receiver", "kind", "fate", "start_s", "end_s", "arrival_s"];
  const card = addCard(grid, spec, () => [
    columns,
    ...shown.flights.map((flight) => columns.map((name) => flight[name])),
  ]);
  const chart = addPicture(
    card,
    spec,
    (pen, scales) => shown.flights.forEach((flight) => paintFlight(pen, scales, flight, shown.rows)),
    key,
  );
  return [
    card,
    (flights, min, max) => {
      Object.assign(shown, {
        rows: flightRows(flights),
        flights: flights.filter((flight) => flight.start_s < max && lastSound(flight) > min),
      });
      Object.assign(chart.options.scales.x, { min, max });
      chart.options.scales.y.max = Math.max(shown.rows.length, 1) - 0.5;
      chart.update();
    },
  ];
}
