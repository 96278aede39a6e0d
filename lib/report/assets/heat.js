// Colours that stand for numbers, and a grid of them.
"use strict";

const SCALE_WIDTH = 78;
const SCALE_STEPS = 48;
// They darken steadily, so the order holds in grey and for colour-blind readers.
const HEAT_COLOURS = [
  [255, 247, 188],
  [150, 214, 130],
  [48, 160, 160],
  [44, 96, 160],
  [38, 32, 84],
];

function heatColour(share) {
  const place = Math.min(Math.max(share, 0), 1) * (HEAT_COLOURS.length - 1);
  const [from, to] = [Math.floor(place), Math.ceil(place)].map((i) => HEAT_COLOURS[i]);
  return `rgb(${from.map((level, i) => Math.round(level + (to[i] - level) * (place % 1)))})`;
}

// To the right of the axes. `ends` are the values of its palest and darkest colours.
function drawHeatScale(pen, { x: { right }, y: { top, height } }, { ends: [palest, darkest], label, isDarkOnTop }) {
  const level = (share) => top + height * (isDarkOnTop ? 1 - share : share);
  pen.save();
  for (const step of range(SCALE_STEPS)) {
    const [from, to] = [step, step + 1].map((edge) => Math.round(level(edge / SCALE_STEPS)));
    pen.fillStyle = heatColour((step + 0.5) / SCALE_STEPS);
    pen.fillRect(right + 8, from, 10, to - from);
  }
  Object.assign(pen, { fillStyle: INK.black, textAlign: "left", textBaseline: "middle", font: "12px system-ui" });
  const texts = [0, 0.25, 0.5, 0.75, 1].map((share) => [short(palest + share * (darkest - palest)), level(share)]);
  for (const [text, y] of texts) pen.fillText(text, right + 22, y);
  pen.translate(right + 33 + Math.max(...texts.map(([text]) => pen.measureText(text).width)), top + height / 2);
  pen.rotate(-Math.PI / 2);
  pen.textAlign = "center";
  wrap(label, 30).forEach((line, i) => pen.fillText(line, 0, 13 * i));
  pen.restore();
}

// Round limits that hold the values, a quarter of whose span is round too.
function heatEnds(values) {
  const [least, most] = [Math.min, Math.max].map((pick) => values.reduce((a, b) => pick(a, b), values[0] ?? 0));
  const span = Math.max(most - least, 0.04 * Math.abs(most)) || 1;
  const decade = 10 ** Math.floor(Math.log10(span / 4));
  const from = (step) => (step / 2) * Math.floor((2 * least) / step + 1e-9);
  const step = [1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10, 12, 20]
    .map((factor) => factor * decade)
    .find((size) => from(size) + 4 * size >= most);
  return [from(step), from(step) + 4 * step];
}

// Both axes have `categories`. `cells` are {i, j, mean, margin}, and `scale` has their `label`.
function addHeatMap(parent, given, cells) {
  const { x, y, scale } = given;
  const axis = (named, more) => ({ ...named, labels: named.categories, offset: true, ...more });
  const spec = {
    ...given,
    x: axis(x),
    y: axis(y, { reverse: true }),
    margin: SCALE_WIDTH + (scale.label.length > 30 ? 16 : 2),
  };
  const known = cells.filter(({ mean }) => Number.isFinite(mean));
  const ends = heatEnds(known.map(({ mean }) => mean));
  const rows = () => [
    [x.column, y.column, scale.label, "ci95"],
    ...cells.map(({ i, j, mean, margin }) => [x.categories[i], y.categories[j], mean, margin]),
  ];
  const paint = (pen, scales) => {
    const [width, height] = [scales.x.width / x.categories.length, scales.y.height / y.categories.length];
    const corner = (i, j) => [scales.x.left + i * width, scales.y.bottom - j * height];
    const shareOf = (mean) => (mean - ends[0]) / (ends[1] - ends[0]);
    for (const { i, j, mean } of known) {
      const [[left, bottom], [right, top]] = [corner(i, j), corner(i + 1, j + 1)].map((point) => point.map(Math.round));
      pen.fillStyle = heatColour(shareOf(mean));
      pen.fillRect(left, top, right - left, bottom - top);
    }
    Object.assign(pen, { textAlign: "center", textBaseline: "middle", font: "11px system-ui" });
    const largest = Math.max(...ends.map(Math.abs));
    const figure = (mean) =>
      Number.isFinite(mean) && largest < 100 ? mean.toFixed(2 - Math.floor(Math.log10(0.999 * largest))) : short(mean);
    if (height < 14 || known.some(({ mean }) => pen.measureText(figure(mean)).width > width - 3)) return;
    for (const { i, j, mean } of cells) {
      pen.fillStyle = Number.isFinite(mean) && shareOf(mean) > 0.55 ? "#fff" : "#000";
      pen.fillText(figure(mean), ...corner(i + 0.5, j + 0.5));
    }
  };
  addPicture(addCard(parent, spec, rows), spec, paint, [], (pen, scales) =>
    drawHeatScale(pen, scales, { ...scale, ends, isDarkOnTop: true }),
  );
}
