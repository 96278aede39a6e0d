// `seajam locate`'s page: the source among the hydrophones, and its 90% region from close by.
"use strict";

const LOCATE_STYLES = Object.fromEntries(
  [
    ["source", INK.red, "triangle"],
    ["hydrophone", INK.green, "rectRot"],
    ["does not hear it", "#8a93a0", "rectRot"],
  ].map(([group, colour, pointStyle]) => [group, { pointStyle, backgroundColor: colour, borderColor: colour }]),
);

function regionOutline({ at, region }) {
  const bearing = (region.bearing_deg * Math.PI) / 180;
  return range(61).map((i) => {
    const [along, across] = [
      region.major_m * Math.cos((i * Math.PI) / 30),
      region.minor_m * Math.sin((i * Math.PI) / 30),
    ];
    return [
      at[0] + along * Math.sin(bearing) + across * Math.cos(bearing),
      at[1] + along * Math.cos(bearing) - across * Math.sin(bearing),
    ];
  });
}

function addSourceMap(grid, spec, actors, outline) {
  const card = addCard(grid, spec, () => [["x (m)", "y (m)"], ...outline]);
  const drawLines = (pen, scales) =>
    strokePath(
      pen,
      INK.red,
      [],
      ...outline.slice(1).map((to, i) => [...pixelOf(scales, outline[i]), ...pixelOf(scales, to)]),
    );
  addActors(card, spec, actors, { drawLines, within: outline, styles: LOCATE_STYLES, groupOf: ({ group }) => group });
}

function addLocation(found) {
  addHeading("locate", `A source at x = ${short(found.at[0])} m, y = ${short(found.at[1])} m`, [
    `within ${short(found.error_m)} m nine times in ten`,
    `${short(found.at[2])} ± ${short(found.depth_error_m)} m deep`,
    `${short(found.low_hz / 1000)} to ${short(found.high_hz / 1000)} kHz`,
    `${short(found.from_s)} to ${short(found.to_s)} s`,
  ]);
  if (found.actor)
    add(document.body, "p", `That is where ${found.actor} is, and no other source was found.`, "warning");
  const source = { name: "source", role: "jammer", group: "source", at: found.at, waypoints: [] };
  const hydrophones = found.hydrophones.map((each) => ({
    ...each,
    role: "sniffer",
    group: each.hears ? "hydrophone" : "does not hear it",
    waypoints: [],
  }));
  const [grid, outline] = [addSection(), regionOutline(found)];
  addSourceMap(
    grid,
    { title: "The source and the hydrophones", note: "Depths are in brackets.", height: 420 },
    [source, ...hydrophones],
    outline,
  );
  addSourceMap(
    grid,
    { title: "The 90% region", note: "The source lies within the ellipse nine times in ten.", height: 420 },
    [source],
    outline,
  );
  addTable(grid, {
    title: "Arrival times",
    note: "How much later each hydrophone heard it than this position predicts.",
    width: "whole",
    columns: ["hydrophone", "x (m)", "y (m)", "depth (m)", "late by (ms)"],
    rows: found.hydrophones.map(({ name, at, residual_s }) => [name, ...at, 1000 * residual_s]),
  });
}

addLocation(DATA);
