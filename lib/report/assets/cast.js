// `seajam cast`'s page: each row of the file, coloured by what became of it.
"use strict";

// In the order of RowFate.
const ROW_FATES = [
  ["kept", INK.sky],
  ["bad", INK.red],
  ["in air", INK.orange],
  ["soak, loops or the other direction", "#a9b2bd"],
];

function spanOf(values) {
  const [least, most] = [Math.min, Math.max].map((pick) => values.filter(Number.isFinite).reduce((a, b) => pick(a, b)));
  const spare = Math.max(0.04 * (most - least), 0.5);
  return { min: least - spare, max: most + spare };
}

// `placeOf` gives a row's [x, y], and `line` is drawn over the rows.
function addRows(grid, spec, rows, placeOf, line = []) {
  const placed = rows.filter((row) => placeOf(row).every(Number.isFinite));
  const card = addCard(grid, spec, () => [
    ["row", "depth (m)", "speed (m/s)", "fate"],
    ...rows.map(([n, z, c, fate]) => [n, z, c, ROW_FATES[fate][0]]),
  ]);
  const paint = (pen, scales) => {
    for (const fate of [3, 0, 2, 1]) {
      pen.fillStyle = ROW_FATES[fate][1];
      const size = fate === 1 || placed.length < 200 ? 5 : 3;
      for (const row of placed.filter((one) => one[3] === fate))
        pen.fillRect(...pixelOf(scales, placeOf(row)).map((at) => at - size / 2), size, size);
    }
    Object.assign(pen, { strokeStyle: INK.black, lineWidth: 1 });
    pen.beginPath();
    for (const point of line) pen.lineTo(...pixelOf(scales, point));
    pen.stroke();
  };
  const key = ROW_FATES.filter((_, fate) => placed.some((row) => row[3] === fate)).map(([label, backgroundColor]) => ({
    label,
    backgroundColor,
    borderColor: backgroundColor,
    pointStyle: "rect",
  }));
  addPicture(card, spec, paint, key);
}

function addCast({ cast, rows }) {
  addHeading(
    "cast",
    cast.file,
    Object.entries(cast.columns).map(([quantity, heading]) => `${quantity} from “${heading}”`),
  );
  add(document.body, "p", `It is ${cast.account}.`);
  if (cast.warning) add(document.body, "p", `Cleaning changed it: ${cast.warning}.`, "warning");
  const grid = addSection();
  const y = { label: "depth (m)", ...spanOf(rows.map(([, depth]) => depth)), reverse: true };
  addRows(
    grid,
    {
      title: "Sound speed",
      note: "The line is the profile that a scenario gets.",
      height: 460,
      y,
      x: {
        label: "sound speed (m/s)",
        ...spanOf(rows.filter(([, , , fate]) => fate !== 2).map(([, , speed]) => speed)),
      },
    },
    rows,
    ([, depth, speed]) => [speed, depth],
    cast.profile.map(([depth, speed]) => [speed, depth]),
  );
  addRows(
    grid,
    {
      title: "The instrument's course",
      note: "A row with no depth is not drawn.",
      height: 460,
      y,
      x: { label: "row", min: 0, max: cast.rows + 1 },
    },
    rows,
    ([row, depth]) => [row, depth],
  );
}

addCast(DATA);
