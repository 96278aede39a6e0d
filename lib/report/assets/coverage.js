// `seajam map`'s page: where a node's frames arrive, from above and in a section.
"use strict";

const [LAND_COLOUR, SHOAL_COLOUR] = ["#b3a07a", "#d9cdb4"];

// Each cell of a view, with its middle in the view's own axes.
function cellsOf(view, points, shares) {
  const [width, height] = [view.x_m, view.y_m].map(([from, to]) => (to - from) / points);
  return shares.map((share, index) => ({
    index,
    share,
    width,
    height,
    x: view.x_m[0] + ((index % points) + 0.5) * width,
    y: view.y_m[0] + (Math.floor(index / points) + 0.5) * height,
  }));
}

function paintCells(pen, scales, cells, emptyColour) {
  for (const { index, share, x, y, width, height } of cells) {
    const [[left, top], [right, bottom]] = [-0.5, 0.5].map((side) =>
      pixelOf(scales, [x + side * width, y + side * height]).map(Math.round),
    );
    pen.fillStyle = share === null ? emptyColour(index) : heatColour(1 - share);
    pen.fillRect(left, top, right - left, bottom - top);
  }
}

// Dashes along the edges of cells on either side of which the bottom passes a round depth.
function drawContours(pen, scales, cells, depths, points, step) {
  const band = (index) => Math.floor(depths[index] / step);
  Object.assign(pen, { strokeStyle: "rgba(90, 80, 60, 0.55)", lineWidth: 0.7 });
  pen.beginPath();
  for (const { index, x, y, width, height } of cells) {
    for (const [next, [dx, dy]] of [
      [(index + 1) % points ? index + 1 : -1, [0, 1]],
      [index + points, [1, 0]],
    ]) {
      if (!Number.isFinite(depths[index]) || !Number.isFinite(depths[next]) || band(index) === band(next)) continue;
      pen.moveTo(...pixelOf(scales, [x + (0.5 - dx) * width, y + (0.5 - dy) * height]));
      pen.lineTo(...pixelOf(scales, [x + width / 2, y + height / 2]));
    }
  }
  pen.stroke();
}

function addView(grid, spec, cells, actors, paint) {
  const card = addCard(grid, spec, () => [
    [spec.x.label, spec.y.label, "delivery"],
    ...cells.map(({ x, y, share }) => [x, y, share]),
  ]);
  const isShown = ({ at }) => [spec.x, spec.y].every(({ min, max }, axis) => at[axis] >= min && at[axis] <= max);
  addPicture(card, { ...spec, margin: SCALE_WIDTH }, paint, [], (pen, scales) => {
    drawHeatScale(pen, scales, { ends: [100, 0], label: "frames that arrive (%)" });
    drawActors(pen, scales, actors.filter(isShown));
  });
}

function addPlan(grid, { plan, points, section, heading, actors: [source] }, { title, member, actors }) {
  const cells = cellsOf(plan, points, plan[member]);
  const step =
    plan.bottom_m.length && (([from, to]) => (to - from) / 4)(heatEnds(plan.bottom_m.filter(Number.isFinite)));
  const spec = {
    title,
    height: 440,
    x: { label: "x, east (m)", min: plan.x_m[0], max: plan.x_m[1] },
    y: { label: "y, north (m)", min: plan.y_m[0], max: plan.y_m[1] },
    note: `The dotted line is the section.${step ? ` Contours are ${short(step)} m apart. Sand is a bottom above this depth, and brown is land.` : ""}`,
  };
  const emptyColour = (index) =>
    Number.isFinite(plan.bottom_m[index]) ? (plan.bottom_m[index] > 0 ? SHOAL_COLOUR : LAND_COLOUR) : INK.pale;
  addView(grid, spec, cells, actors, (pen, scales) => {
    paintCells(pen, scales, cells, emptyColour);
    if (step) drawContours(pen, scales, cells, plan.bottom_m, points, step);
    const line = section.x_m.flatMap((reach) =>
      pixelOf(
        scales,
        heading.map((part, axis) => source.at[axis] + reach * part),
      ),
    );
    strokePath(pen, "#fff", [], line);
    strokePath(pen, INK.black, [3, 3], line);
  });
}

// Only the actors that are near the section are marked on it.
function addCut(
  grid,
  { section, points, heading: [east, north], actors: [source, toward] },
  { title, member, actors },
) {
  const cells = cellsOf(section, points, section[member]);
  const spec = {
    title,
    height: 300,
    x: { label: `range from ${source.name} toward ${toward.name} (m)`, min: section.x_m[0], max: section.x_m[1] },
    y: depthAxis(section.y_m[1]),
  };
  const near = actors
    .map((actor) => ({ actor, x: actor.at[0] - source.at[0], y: actor.at[1] - source.at[1] }))
    .filter(({ x, y }) => Math.abs(y * east - x * north) < (spec.x.max - spec.x.min) / 20)
    .map(({ actor, x, y }) => ({ ...actor, at: [x * east + y * north, actor.at[2]] }));
  const bottom = section.bottom_m.map((depth, i) => [cells[i].x, depth]).filter(([, depth]) => depth !== null);
  addView(grid, spec, cells, near, (pen, scales) => {
    paintCells(pen, scales, cells, (index) =>
      Number.isFinite(section.bottom_m[index % points]) ? SHOAL_COLOUR : INK.pale,
    );
    if (bottom.length) drawBottom(pen, scales, bottom);
  });
}

function addCoverage(coverage) {
  const { actors, jammers, frames, depth_m: depth } = coverage;
  addHeading("map", `Where ${actors[0].name}'s frames arrive`, [
    `from ${plural(frames, "frame")} of a run`,
    jammers
      ? `${plural(jammers, "jammer")}, as ${jammers === 1 ? "it" : "they"} acted in it`
      : "no jammer sounded on their frequencies",
    "every actor where it starts",
  ]);
  const cases = [
    {
      title: jammers ? "Without the jammers" : "Delivery",
      member: "delivery",
      actors: actors.filter(({ role }) => role !== "jammer"),
    },
    { title: "With the jammers", member: "jammed_delivery", actors },
  ].slice(0, jammers ? 2 : 1);
  for (const [title, addOne] of [
    [`From above, at ${short(depth)} m deep`, addPlan],
    ["In a section", addCut],
  ]) {
    const grid = addSection(title);
    for (const one of cases) addOne(grid, coverage, one);
  }
}

addCoverage(DATA.coverage);
