// The page of `seajam reproduce`: a paper's claims, and then the cards that cli/reproduce/ made.
"use strict";

const SURFACE_RANGE_DB = 24;

// From white through blue to black, so that it darkens steadily for every reader.
const shade = (share) => `hsl(205 90% ${100 - 92 * Math.min(Math.max(share, 0), 1)}%)`;

// `cells` are rows of magnitudes, which fill the axes from the bottom left.
function addSurface(grid, spec) {
  const { cells, x, y } = spec;
  const [width, height] = [x.max / cells[0].length, y.max / cells.length];
  const places = cells.flatMap((row, j) => row.map((magnitude, i) => [(i + 0.5) * width, j * height, magnitude]));
  const most = Math.max(...cells.flat());
  const paint = (pen, scales) => {
    for (const [across, up, magnitude] of places.filter((place) => place[2] > 0)) {
      const [left, right] = [-0.5, 0.5].map((side) => Math.round(scales.x.getPixelForValue(across + side * width)));
      const [bottom, top] = [-0.5, 0.5].map((side) => Math.round(scales.y.getPixelForValue(up + side * height)));
      pen.fillStyle = shade(1 + (10 * Math.log10(magnitude / most)) / SURFACE_RANGE_DB);
      pen.fillRect(left, top, right - left, bottom - top);
    }
  };
  const key = [0, 6, 12, 18].map((down) => ({
    label: down ? `−${down} dB` : "the greatest magnitude",
    pointStyle: "rect",
    backgroundColor: shade(1 - down / SURFACE_RANGE_DB),
  }));
  addPicture(
    addCard(grid, spec, () => [[x.label, y.label, "magnitude"], ...places]),
    spec,
    paint,
    key,
  );
}

const held = DATA.claims.filter(({ holds }) => holds).length;
addHeading("reproduce", DATA.title, [
  `${held} of ${plural(DATA.claims.length, "claim")} hold`,
  "error bars are 95% confidence intervals",
]);
if (DATA.quick)
  add(document.body, "p", "This was made with --quick, which is too rough to judge the paper by.", "warning");
add(document.body, "p", DATA.method);
addTable(addSection(), {
  title: "The paper's claims",
  note: DATA.rules,
  width: "whole",
  columns: ["source", "the paper says", "measured", "verdict"],
  rows: DATA.claims.map(({ source, claim, measured, holds }) => [
    source.replace(" ", "\u00a0"),
    claim,
    measured,
    { text: holds ? "holds" : "does not hold", good: holds },
  ]),
});
for (const { title, note, cards } of DATA.sections) {
  add(document.body, "h2", title);
  add(document.body, "p", note, "quiet");
  const grid = addSection();
  for (const card of cards) (({ table: addTable, surface: addSurface })[card.kind] ?? addChart)(grid, card);
}
