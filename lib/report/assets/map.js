// The actors of a run, seen from above.
"use strict";

const ROLE_STYLES = {
  node: [INK.blue, "circle"],
  modem: [INK.sky, "rectRounded"],
  primary: ["#566170", "rect"],
  jammer: [INK.red, "triangle"],
  sniffer: [INK.green, "rectRot"],
};
const NAMED_ACTOR_LIMIT = 16;

function drawPeers(pen, scales, actors) {
  const places = new Map(actors.map(({ name, at }) => [name, at]));
  for (const { at, send_to: peer } of actors)
    if (places.has(peer)) strokePath(pen, INK.sky, [], [...pixelOf(scales, at), ...pixelOf(scales, places.get(peer))]);
}

function drawCourses(pen, scales, actors) {
  for (const { role, at, waypoints } of actors)
    strokePath(
      pen,
      ROLE_STYLES[role][0],
      [2, 3],
      ...waypoints.map((to, i) => [...pixelOf(scales, waypoints[i - 1] ?? at), ...pixelOf(scales, to)]),
    );
}

// In a crowd, those that are not one of many in an entry.
const namedAmong = (actors) =>
  [actors, actors.filter(({ name }) => !/\.\d+$/.test(name))].find(({ length }) => length <= NAMED_ACTOR_LIMIT) ?? [];

// A name that would cover another moves down a line.
function drawNames(actors, { ctx, scales }) {
  Object.assign(ctx, {
    fillStyle: INK.black,
    textAlign: "center",
    textBaseline: "middle",
    font: "11px system-ui",
    strokeStyle: "#fff",
    lineWidth: 3,
    lineJoin: "round",
  });
  const taken = [];
  for (const { name, at } of actors) {
    const text = `${name} (${short(at[2])} m)`;
    const box = {
      x: scales.x.getPixelForValue(at[0]),
      y: scales.y.getPixelForValue(at[1]) - 14,
      width: ctx.measureText(text).width,
    };
    if (box.x < scales.x.left || box.x > scales.x.right || box.y + 14 < scales.y.top || box.y + 14 > scales.y.bottom)
      continue;
    box.x = Math.min(Math.max(box.x, scales.x.left + box.width / 2), scales.x.right - box.width / 2);
    const covers = (other) => Math.abs(other.y - box.y) < 13 && 2 * Math.abs(other.x - box.x) < other.width + box.width;
    for (let step = 28; taken.some(covers); step = 13) box.y += step;
    taken.push(box);
    ctx.strokeText(text, box.x, box.y);
    ctx.fillText(text, box.x, box.y);
  }
}

// Limits that hold every point, with a metre about as long on both axes.
function mapLimits(points, widthOverHeight) {
  const ends = [0, 1]
    .map((axis) => points.map((point) => point[axis]).sort((a, b) => a - b))
    .map((sorted) => [sorted[0], sorted.at(-1)]);
  const [across, up] = ends.map(([least, most]) => most - least);
  const half = 0.7 * Math.max(across / widthOverHeight, up, 10);
  return ends.map(([least, most], axis) => {
    const reach = axis ? half : half * widthOverHeight;
    return { label: `${"xy"[axis]} (m)`, min: (least + most) / 2 - reach, max: (least + most) / 2 + reach };
  });
}

// The two axes keep their metres, and are marked in round degrees as they lie through the origin.
function inDegrees(axes, { lat, lon }) {
  const [sine, cosine] = [Math.sin, Math.cos].map((of) => of((lat * Math.PI) / 180));
  const flattening = 1 - 0.00669438 * sine ** 2;
  const degreeM = ((6378137 / Math.sqrt(flattening)) * Math.PI) / 180;
  return [
    ["longitude (°E)", lon, degreeM * cosine],
    ["latitude (°N)", lat, (degreeM * 0.99330562) / flattening],
  ].map(([label, zero, metres], i) => {
    const stepOf = ({ min, max }) => {
      const least = (max - min) / metres / 6;
      return [1, 2, 5, 10].map((factor) => factor * 10 ** Math.floor(Math.log10(least))).find((step) => step >= least);
    };
    const afterBuildTicks = (axis) => {
      const step = stepOf(axis);
      const first = Math.ceil((zero + axis.min / metres) / step);
      axis.ticks = range(7)
        .map((k) => ({ value: ((first + k) * step - zero) * metres }))
        .filter(({ value }) => value <= axis.max);
    };
    function callback(value) {
      const degrees = ((zero + value / metres + 540) % 360) - 180;
      return degrees.toFixed(Math.max(0, -Math.floor(Math.log10(stepOf(this)) + 1e-9)));
    }
    return { ...axes[i], label, afterBuildTicks, ticks: { maxRotation: 0, callback } };
  });
}

// An entry whose actors lie apart lists them.
const membersOf = (entries) =>
  entries.flatMap((entry) => entry.members?.map((member) => ({ ...entry, ...member })) ?? [entry]);

const roleStyles = (actors) =>
  Object.fromEntries(
    Object.entries(ROLE_STYLES).map(([role, [colour, pointStyle]]) => [
      role,
      {
        pointStyle,
        backgroundColor: colour,
        borderColor: colour,
        pointRadius: actors.length > 50 && role === "node" ? 2.5 : 6,
        order: role === "node" ? 1 : 0,
      },
    ]),
  );

const placesOf = (actors) => actors.flatMap(({ at, waypoints }) => [at, ...waypoints]);

// Each actor has the style of its group.
function actorDatasets(actors, { styles = roleStyles(actors), groupOf = ({ role }) => role }) {
  return Object.entries(styles)
    .map(([label, style]) => ({
      label,
      pointRadius: 6,
      ...style,
      data: actors
        .filter((actor) => groupOf(actor) === label)
        .map(({ name, at }) => ({ x: at[0], y: at[1], name, depth: at[2] })),
    }))
    .filter(({ data }) => data.length);
}

// `drawLines(pen, scales)` draws under the actors. The map also holds the points in `within`.
function addActors(card, spec, actors, { drawLines, within = [], ...grouping }) {
  const places = [...placesOf(actors), ...within];
  const axes = mapLimits(places, Math.max(card.clientWidth - 100, 200) / (spec.height ? spec.height - 85 : 205));
  const [x, y] = spec.origin ? inDegrees(axes, spec.origin) : axes;
  const onPaper = ({ scales }, width, height) =>
    mapLimits(places, (width - 65) / (height - 80)).forEach(({ min, max }, i) =>
      Object.assign(scales["xy"[i]], { min, max }),
    );
  return addCanvas(
    card,
    { ...spec, x, y, onPaper },
    {
      type: "scatter",
      data: { datasets: actorDatasets(actors, grouping) },
      options: {
        plugins: {
          tooltip: {
            callbacks: {
              label: ({ raw }) =>
                `${raw.name}: [${[raw.x, raw.y, raw.depth].map((metres) => Number(metres.toFixed(2))).join(", ")}] m`,
            },
          },
        },
      },
      plugins: [
        {
          id: "actors",
          beforeDatasetsDraw({ ctx, chartArea, scales }) {
            Chart.helpers.clipArea(ctx, chartArea);
            drawLines(ctx, scales);
            drawCourses(ctx, scales, actors);
            Chart.helpers.unclipArea(ctx);
          },
          afterDatasetsDraw: (chart) => drawNames(namedAmong(actors), chart),
        },
      ],
    },
  );
}

function addMap(grid, entries, origin) {
  const actors = membersOf(entries);
  const spec = {
    title: "The actors, from above",
    origin,
    note: "Depths are in brackets. A line joins a sender to its peer; a dotted one is a route.",
  };
  const card = addCard(grid, spec, () => [
    ["name", "role", "behaviour", "x (m)", "y (m)", "depth (m)"],
    ...actors.map(({ name, role, behaviour, at }) => [name, role, behaviour, ...at]),
  ]);
  addActors(card, spec, actors, { drawLines: (pen, scales) => drawPeers(pen, scales, actors) });
}
