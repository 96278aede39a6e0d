// What every report is built from: headings, cards, tables and downloads. All text goes in through
// textContent, so none of it is ever read as HTML.
"use strict";

const DATA = JSON.parse(document.querySelector('script[type="application/json"]').textContent);

function add(parent, tag, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

const range = (count) => Array.from({ length: count }, (_, i) => i);
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

// Three significant digits, or all of a large number's whole ones.
function short(number) {
  if (!Number.isFinite(number)) return "–";
  return Math.abs(number) >= 1000 ? Math.round(number).toLocaleString("en") : String(Number(number.toPrecision(3)));
}

// How a page tells time: in slots, or in seconds where nothing keeps to slots. A run is counted in
// cells of `slot_s` either way.
function timeScale({ slotted = true, slot_s: cell }) {
  const number = (time) => (slotted ? String(time) : String(Number(time.toFixed(3))));
  const of = (cells, seconds) => (slotted ? cells : (seconds ?? cells * cell));
  return {
    slotted,
    of,
    unit: slotted ? "slots" : "s",
    column: slotted ? "slot" : "time (s)",
    rate: slotted ? "a slot" : "a second",
    moment: (cells, seconds) => (slotted ? `slot ${cells}` : `${number(of(cells, seconds))} s`),
    span: (cells, seconds) => (slotted ? plural(cells, "slot") : `${short(of(cells, seconds))} s`),
    number: (cells, seconds) => number(of(cells, seconds)),
  };
}

// Into lines of about that many letters, with a unit in brackets kept whole.
function wrap(text, letters) {
  const lines = [];
  for (const word of text.match(/\([^)]*\)\S*|\S+/g) ?? []) {
    if (lines.length && lines.at(-1).length + word.length < letters) lines.push(`${lines.pop()} ${word}`);
    else lines.push(word);
  }
  return lines;
}

function withMargin(mean, margin) {
  if (!margin) return short(mean);
  const decimals = Math.min(Math.max(1 - Math.floor(Math.log10(margin)), 0), 8);
  return `${mean.toFixed(decimals)} ± ${margin.toFixed(decimals)}`;
}

function addHeading(kind, title, facts) {
  document.title = `${title} – seajam`;
  add(document.body, "div", `seajam ${kind}`, "kind");
  add(document.body, "h1", title);
  add(document.body, "p", facts.join(" · "), "quiet");
}

// Gives the grid that its cards go in.
function addSection(title, parent = document.body) {
  if (title) add(parent, "h2", title);
  return add(parent, "div", "", "grid");
}

// `options` are texts, and `onChange` is given the index of the chosen one.
function addChoice(parent, label, options, chosen, onChange) {
  const select = add(add(parent, "label", label), "select");
  for (const option of options) add(select, "option", option);
  select.selectedIndex = chosen;
  select.onchange = () => onChange(select.selectedIndex);
}

// Text that a spreadsheet would run as a formula gets a leading apostrophe.
function csvField(value) {
  if (typeof value !== "string") return Number.isFinite(value) ? String(value) : "";
  const text = /^[=+\-@\t\r]/.test(value) && Number.isNaN(Number(value)) ? `'${value}` : value;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function csvLink(rows) {
  const text = rows.map((row) => `${row.map(csvField).join(",")}\n`).join("");
  return URL.createObjectURL(new Blob([text], { type: "text/csv" }));
}

// `label` is the format, and then any word on its form.
function addDownload(card, label, makeLink, hint = "") {
  const [format, ...form] = label.toLowerCase().split(" ");
  const button = add(card.querySelector(".buttons"), "button", label);
  button.title = `Save as ${format.toUpperCase()}${hint}`;
  button.onclick = () => {
    const name =
      card
        .querySelector("h3")
        .textContent.toLowerCase()
        .match(/[a-z0-9]+/g)
        ?.join("-") ?? "data";
    Object.assign(document.createElement("a"), {
      href: makeLink(),
      download: `${[name, ...form].join("-")}.${format}`,
    }).click();
  };
}

// `width` is "third", "half" or "whole". `rows`, if there is one, gives the data behind the card, heading first.
function addCard(parent, { title, note, width = "half" }, rows) {
  const card = add(parent, "figure", "", `card ${width}`);
  const header = add(card, "header");
  add(header, "h3", title);
  add(header, "span", "", "buttons");
  if (note) add(card, "p", note, "note");
  if (rows) addDownload(card, "CSV", () => csvLink(rows()));
  return card;
}

// A cell is a text, a number, or {text, good} for a verdict.
function addTable(parent, spec) {
  const plain = () => [spec.columns, ...spec.rows.map((row) => row.map((cell) => cell?.text ?? cell))];
  const table = add(addCard(parent, spec, spec.csv ?? plain), "table");
  const heading = add(table, "tr");
  for (const column of spec.columns) add(heading, "th", column);
  for (const row of spec.rows) {
    const line = add(table, "tr");
    for (const cell of row) {
      if (cell?.text) add(line, "td", `${cell.good ? "✓" : "✗"} ${cell.text}`, cell.good ? "good" : "bad");
      else add(line, "td", typeof cell === "string" ? cell : short(cell));
    }
  }
}
