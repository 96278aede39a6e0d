// The water between two actors (lib/report/ocean.c): its profile, rays, impulse response and loss.
"use strict";

const DRAWN_RAY_LIMIT = 12;
const RESPONSE_DB = 40; // how far under the strongest path the pictures go
const ARC_POINTS = 8;
const MOST_CROSSINGS = 20000;
const PATH_KINDS = [
  ["no bounce", INK.red],
  ["off surface", INK.sky],
  ["off bottom", INK.orange],
  ["off both", "#566170"],
];

const kindOfPath = (path) => Math.sign(path.surface_bounces) + 2 * Math.sign(path.bottom_bounces);
const depthAxis = (max) => ({ label: "depth (m)", min: 0, max, reverse: true });

// The profile with a point at that depth, and the point's index.
function profileThrough(profile, depth) {
  const at = profile.findIndex(([z]) => z >= depth);
  if (profile[at][0] === depth) return [profile, at];
  const [[z0, c0], [z1, c1]] = [profile[at - 1], profile[at]];
  return [[...profile.slice(0, at), [depth, c0 + ((c1 - c0) * (depth - z0)) / (z1 - z0)], ...profile.slice(at)], at];
}

// The model keeps a link's ends a centimetre from the boundaries and from each other. A ray that
// only grazes a layer takes another course from anywhere else.
function launchDepth({ from_depth_m: from, to_depth_m: to }, floor) {
  const upper = Math.min(Math.max(Math.min(from, to), 0.01), floor - 0.02);
  return from <= to ? upper : Math.min(Math.max(from, upper + 0.01), floor - 0.01);
}

// A ray keeps cos θ / c, so in a layer it is an arc, along which sin θ is linear in the range.
function traceRay(profile, link, path) {
  const [levels, start] = profileThrough(profile, launchDepth(link, profile.at(-1)[0]));
  const launch = (path.launch_deg * Math.PI) / 180;
  const p = Math.cos(launch) / levels[start][1];
  const cosine = (sine) => Math.sqrt(1 - sine * sine);
  const points = [[0, levels[start][0]]];
  for (let level = start, sine = Math.sin(launch), crossings = 0; crossings < MOST_CROSSINGS; crossings++) {
    if (!levels[level + Math.sign(sine)]) sine = -sine;
    const way = Math.sign(sine);
    const [[z0, c0], [z1, c1]] = [levels[level], levels[level + way]];
    const turns = p * c1 >= 1;
    const exit = turns ? -sine : way * cosine(p * c1);
    const reach = turns ? (2 * sine * (z1 - z0)) / (p * (c1 - c0)) : (p * (c0 + c1) * (z1 - z0)) / (sine + exit);
    const from = points.at(-1)[0];
    const covered = Math.min(reach, link.range_m - from);
    for (let i = 1; i <= ARC_POINTS; i++) {
      const run = (covered * i) / ARC_POINTS;
      const here = sine + ((exit - sine) * run) / reach;
      points.push([from + run, z0 + (run * (sine + here)) / (cosine(sine) + cosine(here))]);
    }
    if (!(covered >= reach)) break;
    [level, sine] = [turns ? level : level + way, exit];
  }
  return points;
}

// A vertical link's paths lie on one another, so they are spread out by the depth that they cover.
function unfoldRay(profile, link, path) {
  const bounces = range(path.surface_bounces + path.bottom_bounces).map((i) =>
    (i % 2 === 0) === path.launch_deg < 0 ? 0 : profile.at(-1)[0],
  );
  const points = [[0, link.from_depth_m]];
  for (const depth of [...bounces, link.to_depth_m])
    points.push([points.at(-1)[0] + Math.abs(depth - points.at(-1)[1]), depth]);
  return points;
}

// The loudest first, and none that is too faint to matter.
function loudPaths({ paths }) {
  const sorted = [...paths].sort((a, b) => a.loss_db - b.loss_db);
  return sorted.filter((path) => path.loss_db <= sorted[0].loss_db + RESPONSE_DB);
}

const keyOfPaths = (paths) =>
  PATH_KINDS.filter((_, kind) => paths.some((path) => kindOfPath(path) === kind)).map(([label, borderColor]) => ({
    label,
    borderColor,
    borderWidth: 2,
    pointStyle: "line",
  }));

// Each mark and name has a white edge, to stand out on any colour. A name with no room is left out.
function drawActors(pen, scales, actors) {
  Object.assign(pen, {
    strokeStyle: "#fff",
    lineJoin: "round",
    textAlign: "left",
    textBaseline: "middle",
    font: "600 11px system-ui",
  });
  for (const { role, at } of [...actors].reverse()) {
    const [fillStyle, pointStyle] = ROLE_STYLES[role];
    Object.assign(pen, { fillStyle, lineWidth: 1.5 });
    Chart.helpers.drawPoint(
      pen,
      { pointStyle, radius: actors.length > NAMED_ACTOR_LIMIT ? 4 : 6, borderWidth: 1.5 },
      ...pixelOf(scales, at),
    );
  }
  Object.assign(pen, { fillStyle: INK.black, lineWidth: 3 });
  const taken = [];
  for (const { name, at } of actors.slice(0, actors.length > NAMED_ACTOR_LIMIT ? 2 : undefined)) {
    const [[x, y], { width }] = [pixelOf(scales, at), pen.measureText(name)];
    const left = x + 6 + width > scales.x.right ? x - 6 - width : x + 6;
    const isFree = (row) =>
      row > scales.y.top + 6 &&
      row < scales.y.bottom - 6 &&
      !taken.some((box) => Math.abs(box.row - row) < 12 && box.left < left + width && left < box.left + box.width);
    const row = [-11, 11, 24, -24, 37, -37].map((shift) => y + shift).find(isFree);
    if (row === undefined) continue;
    taken.push({ left, row, width });
    pen.strokeText(name, left, row);
    pen.fillText(name, left, row);
  }
}

function addProfile(grid, { profile }) {
  const speeds = profile.map(([, speed]) => speed);
  const [least, most] = [Math.min(...speeds), Math.max(...speeds)];
  const spare = Math.max(0.08 * (most - least), most > least ? 0.5 : 10);
  addChart(grid, {
    title: "Sound speed",
    note: "Sound bends towards where it is slower.",
    kind: "curve",
    x: { label: "sound speed (m/s)", min: least - spare, max: most + spare },
    y: depthAxis(profile.at(-1)[0]),
    series: [{ name: "depth (m)", points: profile.map(([depth, speed]) => [speed, depth]) }],
  });
}

// Fills what lies under a list of [range, depth].
function drawBottom(pen, scales, bottom) {
  Object.assign(pen, { fillStyle: "#d9cdb4", strokeStyle: "#7a6a48", lineWidth: 1, globalAlpha: 1 });
  const under = 2 * Math.max(scales.y.max, 1);
  pen.beginPath();
  for (const point of [[bottom[0][0], under], ...bottom, [bottom.at(-1)[0], under]])
    pen.lineTo(...pixelOf(scales, point));
  pen.fill();
  pen.stroke();
}

function addRays(grid, { link, profile, actors, bottom }) {
  const floor = profile.at(-1)[0];
  const isVertical = !bottom && link.range_m < Math.max(0.1 * Math.abs(link.to_depth_m - link.from_depth_m), 1);
  const paths = loudPaths(link)
    .filter((path) => !path.is_floor)
    .slice(0, DRAWN_RAY_LIMIT);
  const courses = paths.map((path) => path.course ?? (isVertical ? unfoldRay : traceRay)(profile, link, path));
  const ends =
    courses.length && isVertical ? courses.map((points) => points.at(-1)) : [[link.range_m, link.to_depth_m]];
  const spec = {
    title: "Rays",
    width: "whole",
    height: 330,
    y: depthAxis(floor),
    x: { label: isVertical ? "depth covered (m)" : "range (m)", min: 0, max: Math.max(...ends.map(([x]) => x), 1) },
    note: `The loudest ${paths.length} of ${plural(link.paths.length, "path")}; the paler, the fainter.${isVertical ? " The link is vertical, so they are unfolded." : ""}`,
  };
  if (!paths.length) spec.note = "No ray of any strength joins the two.";
  const card = addCard(grid, spec, () => [
    ["path", spec.x.label, "depth (m)"],
    ...courses.flatMap((points, i) => points.map((point) => [i + 1, ...point])),
  ]);
  const paint = (pen, scales) => {
    for (const i of range(paths.length).reverse()) {
      const strength = 1 - (paths[i].loss_db - paths[0].loss_db) / RESPONSE_DB;
      Object.assign(pen, {
        strokeStyle: PATH_KINDS[kindOfPath(paths[i])][1],
        globalAlpha: 0.15 + 0.85 * strength ** 3,
        lineWidth: 0.8 + strength ** 3,
      });
      pen.beginPath();
      for (const point of courses[i]) pen.lineTo(...pixelOf(scales, point));
      pen.stroke();
    }
    if (bottom) drawBottom(pen, scales, bottom);
  };
  const [source, listener] = actors;
  const marks = [source, ...ends.map((at, i) => ({ ...listener, at, name: i ? "" : listener.name }))];
  addPicture(card, spec, paint, keyOfPaths(paths), (pen, scales) => drawActors(pen, scales, marks));
}

function addResponse(grid, { link }, width) {
  const paths = loudPaths(link);
  const [opens, closes] = link.gathered_s.map((seconds) => 1000 * seconds);
  const delays = paths.map((path) => 1000 * path.delay_s);
  const [first, last] = [Math.min(opens, ...delays), Math.max(closes, ...delays)];
  const spare = Math.max(0.04 * (last - first), 1);
  const power = (some) => sum(some.map((path) => 10 ** ((paths[0].loss_db - path.loss_db) / 10)));
  const gathered = link.paths.filter(
    ({ delay_s: delay }) => delay > link.gathered_s[0] - 1e-6 && delay < link.gathered_s[1] + 1e-6,
  );
  const top = 5 * Math.ceil((1 - paths[0].loss_db) / 5);
  const spec = {
    title: "Impulse response",
    width,
    note:
      closes > opens
        ? `With no fading. The receiver gathers ${short((100 * power(gathered)) / power(link.paths))}% of the power.`
        : "A straight line is one path.",
    x: { label: "delay (ms)", min: first - spare, max: last + spare },
    y: { label: "gain (dB)", min: top - RESPONSE_DB - 5, max: top },
  };
  const columns = ["delay_s", "loss_db", "launch_deg", "arrival_deg", "surface_bounces", "bottom_bounces"];
  const card = addCard(grid, spec, () => [columns, ...link.paths.map((path) => columns.map((column) => path[column]))]);
  const span = {
    label: `gathered (${short(closes - opens)} ms)`,
    backgroundColor: "#e3f0f9",
    borderColor: INK.sky,
    pointStyle: "rect",
  };
  const paint = (pen, scales) => {
    const [left, right] = [opens, closes].map((ms) => scales.x.getPixelForValue(ms));
    pen.fillStyle = span.backgroundColor;
    pen.fillRect(left, scales.y.top, right - left, scales.y.height);
    for (const path of [...paths].reverse()) {
      const [x, y] = pixelOf(scales, [1000 * path.delay_s, -path.loss_db]);
      pen.fillStyle = PATH_KINDS[kindOfPath(path)][1];
      strokePath(pen, pen.fillStyle, [], [x, scales.y.bottom, x, y]);
      Chart.helpers.drawPoint(pen, { radius: 2.5 }, x, y);
    }
  };
  addPicture(card, spec, paint, closes > opens ? [span, ...keyOfPaths(paths)] : []);
}

// Limits that give the scale whole decibels. The few cells beside the source, or in the deepest
// shadow, must not use up the colours.
function lossLimits(losses) {
  const sorted = losses
    .flat()
    .filter(Number.isFinite)
    .sort((a, b) => a - b);
  const at = (share) => sorted[Math.floor(share * sorted.length)] ?? 0;
  const least = Math.floor(at(0.04));
  return [least, least + 4 * Math.max(Math.ceil((at(0.99) - least) / 4), 1)];
}

function addLossMap(grid, { link, actors, entries, range_m: reach, depth_m: depth, losses_db: losses, bottom }) {
  const [cellWidth, cellHeight] = [reach / losses[0].length, depth / losses.length];
  const cells = losses.flatMap((row, j) => row.map((loss, i) => ({ i, j, loss })));
  const limits = lossLimits(losses);
  const spec = {
    title: `Loss from ${link.from}`,
    width: "whole",
    height: 380,
    margin: SCALE_WIDTH,
    note:
      `With no fading. Each actor is where it starts, at its range from ${link.from}, whatever its bearing.` +
      (actors.some(({ route }) => route.length) ? " A dotted line is a route." : "") +
      (entries > actors.length ? ` ${short(entries - actors.length)} more are left out.` : "") +
      (bottom ? ` The bottom and the loss are those toward ${link.to}.` : "") +
      (!bottom && cells.some(({ loss }) => loss === null) ? " Grey is outside the grid of the arrivals." : ""),
    x: { label: "range (m)", min: 0, max: reach },
    y: depthAxis(depth),
  };
  const card = addCard(grid, spec, () => [
    ["range (m)", "depth (m)", "loss (dB)"],
    ...cells.map(({ i, j, loss }) => [(i + 0.5) * cellWidth, (j + 0.5) * cellHeight, loss]),
  ]);
  const paint = (pen, scales) => {
    const corner = (i, j) => pixelOf(scales, [i * cellWidth, j * cellHeight]).map(Math.round);
    for (const { i, j, loss } of cells) {
      const [[left, top], [right, bottom]] = [corner(i, j), corner(i + 1, j + 1)];
      pen.fillStyle = loss === null ? INK.pale : heatColour((loss - limits[0]) / (limits[1] - limits[0]));
      pen.fillRect(left, top, right - left, bottom - top);
    }
    if (bottom) drawBottom(pen, scales, bottom);
    for (const { at, route } of actors) {
      const legs = route.map((to, i) => [...pixelOf(scales, route[i - 1] ?? at), ...pixelOf(scales, to)]);
      strokePath(pen, "#fff", [], ...legs);
      strokePath(pen, INK.black, [3, 3], ...legs);
    }
  };
  const annotate = (pen, scales) => {
    drawHeatScale(pen, scales, { ends: limits, label: "loss (dB)" });
    drawActors(pen, scales, actors);
  };
  const key = Object.entries(ROLE_STYLES)
    .filter(([label]) => actors.some(({ role }) => role === label))
    .map(([label, [backgroundColor, pointStyle]]) => ({
      label,
      backgroundColor,
      borderColor: backgroundColor,
      pointStyle,
    }));
  addPicture(card, spec, paint, key, annotate);
}

function addOcean(ocean) {
  const { link, profile, has_rays: hasRays } = ocean;
  const grid = addSection(
    DATA.summary &&
      `The water from ${link.from} to ${link.to}, as the run starts, at ${short(link.frequency_hz / 1000)} kHz`,
  );
  const warn = (text) => grid.before(add(document.body, "p", text, "warning"));
  if (link.behind_land) warn(`Land stands between them, so no sound reaches ${link.to}.`);
  else if (link.in_shadow)
    warn(`No ray reaches ${link.to}, so the loss is held to 40 dB more than spherical spreading.`);
  if (link.is_measured)
    warn("This link has a measured loss, which stands in for its paths. The map shows the model's.");
  if (profile.length) addProfile(grid, ocean);
  addResponse(grid, ocean, profile.length ? "half" : "whole");
  if (hasRays && !link.is_measured) addRays(grid, ocean);
  addLossMap(grid, ocean);
}

if (DATA.ocean) addOcean(DATA.ocean);
