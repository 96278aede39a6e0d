// A pen that takes a canvas's drawing calls and writes SVG, with its text as text. It uses only the
// parts of SVG that converters to PDF agree on.
"use strict";

// At these widths, 12 units of text are 8 pt.
const UNITS_AN_INCH = 108;
const COLUMN_WIDTH = 3.5 * UNITS_AN_INCH;
const PAGE_WIDTH = Math.floor(7.16 * UNITS_AN_INCH);
const PAPER_FONT = "Helvetica, Arial, sans-serif";

// Each fills a tile of 6 by 6. With the plain fill, they tell areas apart in grey.
const HATCHES = [
  null,
  "M-1 1L1-1M0 6L6 0M5 7L7 5",
  "M1 1.5h1M4 4.5h1",
  "M-1 5L1 7M0 0L6 6M5-1L7 1",
  "M0 3H6",
  "M0 0L6 6M0 6L6 0",
  "M3 0V6",
  "M0 3H6M3 0V6",
  "M1 3h4",
  "M3 1v4",
];

function svgElement(parent, tag, attributes = {}) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) if (value !== undefined) element.setAttribute(name, value);
  return parent?.appendChild(element) ?? element;
}

const hundredths = (number) => Math.round(100 * number) / 100;
const xmlText = (text) => String(text).replace(/[^\t\n\r -\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu, "\ufffd");

class SvgPen {
  static #STYLE = {
    fillStyle: "#000",
    strokeStyle: "#000",
    lineWidth: 1,
    lineCap: "butt",
    lineJoin: "miter",
    globalAlpha: 1,
    font: "12px sans-serif",
    textAlign: "start",
    textBaseline: "alphabetic",
    dashes: [],
    matrix: new DOMMatrix(),
    clips: [],
  };

  #ruler = new OffscreenCanvas(1, 1).getContext("2d");
  #root = svgElement(null, "svg");
  #defs = svgElement(this.#root, "defs");
  #defined = new Map();
  #groups = []; // the open ones, one for each clip
  #saved = [];
  #path = "";
  #lastBox = null;

  // By colour: `hatches` has an index of HATCHES for fills, and `strokes` has {colour, dashes}.
  constructor(width, height, { hatches = new Map(), strokes = new Map() } = {}) {
    Object.assign(this, SvgPen.#STYLE, { hatches, strokes, size: [width, height] });
    this.canvas = { width, height, getContext: () => this };
  }

  toText(title) {
    const [width, height] = this.size;
    const inches = (units) => `${hundredths(units / UNITS_AN_INCH)}in`;
    const sheet = svgElement(null, "svg", {
      width: inches(width),
      height: inches(height),
      viewBox: `0 0 ${width} ${height}`,
      "font-family": PAPER_FONT,
    });
    svgElement(sheet, "title").textContent = xmlText(title);
    sheet.append(...this.#root.cloneNode(true).children);
    return `<?xml version="1.0" encoding="UTF-8"?>\n${new XMLSerializer().serializeToString(sheet)}\n`;
  }

  save() {
    this.#saved.push(Object.fromEntries(Object.keys(SvgPen.#STYLE).map((key) => [key, this[key]])));
  }
  restore() {
    Object.assign(this, this.#saved.pop());
  }
  setLineDash(dashes) {
    this.dashes = [...(dashes ?? [])];
  }
  setTransform(...numbers) {
    this.matrix = new DOMMatrix(numbers);
  }
  resetTransform() {
    this.matrix = new DOMMatrix();
  }
  translate(x, y) {
    this.matrix = this.matrix.translate(x, y);
  }
  rotate(angle) {
    this.matrix = this.matrix.rotate((180 * angle) / Math.PI);
  }

  // Charts clear only to begin again.
  clearRect() {
    this.#root.replaceChildren(this.#defs);
    [this.#groups, this.#lastBox] = [[], null];
  }

  // ---- Paths ----

  #point(x, y) {
    const point = this.matrix.transformPoint({ x, y });
    return `${hundredths(point.x)} ${hundredths(point.y)}`;
  }

  #box(x, y, width, height) {
    return `M${[
      [x, y],
      [x + width, y],
      [x + width, y + height],
      [x, y + height],
    ]
      .map((corner) => this.#point(...corner))
      .join("L")}Z`;
  }

  beginPath() {
    this.#path = "";
  }
  closePath() {
    this.#path += this.#path && "Z";
  }
  moveTo(x, y) {
    if (Number.isFinite(x + y)) this.#path += `M${this.#point(x, y)}`;
  }
  lineTo(x, y) {
    if (Number.isFinite(x + y)) this.#path += `${this.#path ? "L" : "M"}${this.#point(x, y)}`;
  }
  rect(...box) {
    if (box.every(Number.isFinite)) this.#path += this.#box(...box);
  }
  arc(x, y, radius, from, to, backwards) {
    this.ellipse(x, y, radius, radius, 0, from, to, backwards);
  }

  // In two halves, since one arc of SVG cannot close.
  ellipse(x, y, across, up, _, from, to, backwards = false) {
    const turn = 2 * Math.PI;
    const forwards = backwards ? from - to : to - from;
    const sweep = (backwards ? -1 : 1) * (forwards >= turn ? turn : ((forwards % turn) + turn) % turn);
    const at = (share) => [x + across * Math.cos(from + share * sweep), y + up * Math.sin(from + share * sweep)];
    if (!Number.isFinite(x + y + across + up)) return;
    this.lineTo(...at(0));
    for (const share of [0.5, 1])
      this.#path += `A${hundredths(across)} ${hundredths(up)} 0 0 ${Number(!backwards)} ${this.#point(...at(share))}`;
  }

  // ---- Ink ----

  // Its id comes from its content, so that figures in one document do not clash.
  #define(key, make) {
    if (!this.#defined.has(key)) {
      const hash = [...key].reduce((state, letter) => Math.imul(state ^ letter.charCodeAt(0), 16777619), 2166136261);
      this.#defined.set(key, `d${(hash >>> 0).toString(36)}`);
      make(this.#defined.get(key));
    }
    return `url(#${this.#defined.get(key)})`;
  }

  #paint(kind, colour) {
    this.#ruler.fillStyle = colour;
    const [, solid = this.#ruler.fillStyle, alpha = 1] = this.#ruler.fillStyle.match(/^rgba(\(.*), (.*)\)$/) ?? [];
    const opacity = hundredths(alpha * this.globalAlpha);
    return {
      [kind]: solid.startsWith("(") ? `rgb${solid})` : solid,
      [`${kind}-opacity`]: opacity < 1 ? opacity : undefined,
    };
  }

  #fillPaint() {
    const hatch = HATCHES[this.hatches.get(this.fillStyle) % HATCHES.length];
    if (!hatch) return this.#paint("fill", this.fillStyle);
    return {
      fill: this.#define(this.fillStyle + hatch, (id) => {
        const tile = svgElement(this.#defs, "pattern", { id, width: 6, height: 6, patternUnits: "userSpaceOnUse" });
        svgElement(tile, "path", { d: "M0 0H6V6H0Z", fill: "#fff" });
        svgElement(tile, "path", { d: "M0 0H6V6H0Z", fill: this.fillStyle, "fill-opacity": 0.6 });
        svgElement(tile, "path", { d: hatch, stroke: "#000", "stroke-width": 0.8 });
      }),
    };
  }

  #add(tag, attributes) {
    const kept = this.#groups.findIndex(({ clip }, i) => clip !== this.clips[i]);
    if (kept >= 0) this.#groups.length = kept;
    const parent = () => this.#groups.at(-1)?.element ?? this.#root;
    for (const clip of this.clips.slice(this.#groups.length)) {
      const outline = this.#define(clip, (id) =>
        svgElement(svgElement(this.#defs, "clipPath", { id }), "path", { d: clip }),
      );
      this.#groups.push({ clip, element: svgElement(parent(), "g", { "clip-path": outline }) });
    }
    this.#lastBox = null;
    return svgElement(parent(), tag, attributes);
  }

  clip() {
    this.clips = [...this.clips, this.#path];
  }
  fill(rule) {
    if (this.#path) this.#add("path", { d: this.#path, ...this.#fillPaint(), "fill-rule": rule });
  }

  #strokeAlong(d) {
    const { colour = this.strokeStyle, dashes = [] } = this.strokes.get(this.strokeStyle) ?? {};
    if (!d || !this.lineWidth) return;
    this.#add("path", {
      d,
      fill: "none",
      ...this.#paint("stroke", colour),
      "stroke-width": hundredths(this.lineWidth),
      "stroke-dasharray": (this.dashes.length ? this.dashes : dashes).join(" ") || undefined,
      "stroke-linejoin": "round",
    });
  }

  stroke() {
    this.#strokeAlong(this.#path);
  }
  strokeRect(...box) {
    this.#strokeAlong(this.#box(...box));
  }

  // A picture's cells show no seams, and those of one colour in a row make one path.
  fillRect(x, y, width, height) {
    if (!this.globalAlpha || !width || !height) return;
    const d = this.#box(Math.min(x, x + width), Math.min(y, y + height), Math.abs(width), Math.abs(height));
    const style = [this.fillStyle, this.globalAlpha, ...this.clips].join();
    const last = this.#lastBox;
    if (last?.style === style && last.count++ < 100) last.element.setAttribute("d", last.element.getAttribute("d") + d);
    else
      this.#lastBox = {
        element: this.#add("path", { d, ...this.#fillPaint(), "shape-rendering": "crispEdges" }),
        style,
        count: 1,
      };
  }

  drawImage(canvas, left, top, width, height, ...box) {
    const part = Object.assign(document.createElement("canvas"), { width: Math.ceil(width), height });
    part.getContext("2d").drawImage(canvas, -left, -top);
    const corner = this.matrix.transformPoint({ x: box[0], y: box[1] });
    this.#add("image", {
      x: corner.x,
      y: corner.y,
      width: box[2],
      height: box[3],
      preserveAspectRatio: "none",
    }).setAttributeNS("http://www.w3.org/1999/xlink", "xlink:href", part.toDataURL());
  }

  // ---- Text ----

  get #face() {
    return { size: Number(this.font.match(/([\d.]+)px/)[1]), isBold: /bold|\b[6-9]00 /.test(this.font) };
  }

  measureText(text) {
    const { size, isBold } = this.#face;
    this.#ruler.font = `${isBold ? "bold " : ""}${size}px ${PAPER_FONT}`;
    return this.#ruler.measureText(text);
  }

  #baseline(y) {
    return y + this.#face.size * ({ top: 0.8, middle: 0.35, bottom: -0.2 }[this.textBaseline] ?? 0);
  }

  fillText(text, x, y) {
    if (text === "") return;
    const { a, b } = this.matrix;
    const { size, isBold } = this.#face;
    const place = this.#point(x, this.#baseline(y));
    const [left, top] = place.split(" ");
    this.#add("text", {
      x: left,
      y: top,
      transform: b ? `rotate(${hundredths((180 * Math.atan2(b, a)) / Math.PI)} ${place})` : undefined,
      "font-size": size,
      "font-weight": isBold ? "bold" : undefined,
      "text-anchor": { center: "middle", right: "end" }[this.textAlign],
      ...this.#paint("fill", this.fillStyle),
    }).textContent = xmlText(text);
  }

  // A name's white edge becomes a patch under it, so that the name is in the file once.
  strokeText(text, x, y) {
    const [{ width }, { size }] = [this.measureText(text), this.#face];
    const left = x - width * ({ center: 0.5, right: 1 }[this.textAlign] ?? 0);
    if (text)
      this.#add("path", {
        d: this.#box(left - 1, this.#baseline(y) - 0.8 * size, width + 2, size),
        fill: "#fff",
        "fill-opacity": 0.8,
      });
  }
}

const svgLink = (text) => URL.createObjectURL(new Blob([text], { type: "image/svg+xml" }));
