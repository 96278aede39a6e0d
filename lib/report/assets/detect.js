// Draws each recording's block of JSON: each channel's spectrogram under its verdicts, and the events.
"use strict";

// From Okabe and Ito's palette for colour-blind readers: warm for jamming, cool for licit signals.
const COLOURS = {
  bpsk: "#56b4e9",
  qpsk: "#009e73",
  jammer: "#d55e00",
  "bpsk+jammer": "#cc79a7",
  "qpsk+jammer": "#e69f00",
};
const SIZE = { width: 1100, height: 440 };
const PAPER_HEIGHT = 250;
const KEY_HEIGHT = 16;

const plotIn = (width, height) => ({
  left: width > COLUMN_WIDTH ? 84 : 66,
  top: 10,
  width: width - (width > COLUMN_WIDTH ? 100 : 80),
  height: height - 60,
});

function add(parent, tag, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

const decode = (strip) => Uint8Array.from(atob(strip.bytes), (letter) => letter.charCodeAt(0));
const short = (number) => String(Number(number.toPrecision(3)));
const duration = (recording) => recording.windows * recording.window_s;

// Gives the decibels from white to black.
function drawSpectrogram(pen, plot, strip) {
  const levels = decode(strip);
  const sorted = levels.slice().sort();
  const loud = sorted[Math.floor(0.999 * sorted.length)];
  const white = Math.max(sorted[Math.floor(0.03 * sorted.length)], loud - 140);
  const black = Math.max(loud, white + 60);
  const image = new ImageData(levels.length / strip.height, strip.height);
  levels.forEach((level, i) => {
    const grey = (255 * (black - level)) / (black - white);
    const [x, y] = [Math.floor(i / strip.height), strip.height - 1 - (i % strip.height)];
    image.data.set([grey, grey, grey, 255], 4 * (y * image.width + x));
  });
  const sheet = Object.assign(document.createElement("canvas"), { width: image.width, height: image.height });
  sheet.getContext("2d").putImageData(image, 0, 0);
  pen.drawImage(sheet, 0, 0, strip.columns, strip.height, 0, 0, plot.width, plot.height);
  return (black - white) / 2;
}

// A column may hold many windows. Any jamming among them shows, so that a brief jammer is not lost.
function shownClass(classes, shares) {
  const present = classes.map((name, i) => ({ name, share: shares[i] })).filter((c) => c.share > 0);
  const jamming = present.filter((c) => c.name.includes("jammer"));
  return (jamming.length ? jamming : present).sort((a, b) => b.share - a.share)[0].name;
}

function drawVerdicts(pen, plot, recording) {
  const { verdicts, subbands } = recording;
  const [shares, classes] = [decode(verdicts), Object.keys(recording.counts)];
  const [height, columns] = [plot.height / subbands, shares.length / verdicts.height];
  const x = (column) => Math.min(column / verdicts.columns, 1) * plot.width;
  for (let subband = 0; subband < subbands; subband++) {
    const top = plot.height - (subband + 1) * height;
    const names = Array.from({ length: columns }, (_, column) =>
      shownClass(classes, shares.subarray(column * verdicts.height + subband * classes.length)),
    );
    for (let first = 0, end = 1; first < columns; first = end++) {
      while (names[end] === names[first]) end++;
      const colour = COLOURS[names[first]];
      if (!colour) continue;
      const width = Math.max(x(end) - x(first), 1.5);
      pen.fillStyle = `${colour}48`;
      pen.fillRect(x(first), top, width, height);
      pen.fillStyle = colour;
      pen.fillRect(x(first), top + height, width, -Math.min(7, height / 2));
    }
    pen.fillStyle = "#1c243060";
    if (height > 6) pen.fillRect(0, top, plot.width, 0.7);
  }
}

function ticks(low, high, most) {
  const decade = 10 ** Math.floor(Math.log10((high - low) / most));
  const step = decade * [1, 2, 5, 10].find((factor) => (high - low) / (factor * decade) <= most + 1e-9);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step);
}

function drawAxes(pen, plot, recording) {
  const [unit, hz] = recording.high_hz >= 1e6 ? ["MHz", 1e6] : ["kHz", 1e3];
  const origin = recording.is_retuned ? recording.low_hz : 0;
  const [low, high] = [(recording.low_hz - origin) / hz, (recording.high_hz - origin) / hz];
  const label = (value) => Number(value.toPrecision(10));
  Object.assign(pen, { fillStyle: "#1c2430", font: "12px system-ui, sans-serif", textBaseline: "middle" });
  pen.strokeRect(0, 0, plot.width, plot.height);
  pen.textAlign = "right";
  for (const value of ticks(low, high, 10)) {
    const y = (plot.height * (high - value)) / (high - low);
    pen.fillRect(-4, y, 4, 1);
    pen.fillText(label(value), -7, y);
  }
  pen.textAlign = "center";
  for (const value of ticks(0, duration(recording), Math.min(plot.width / 45, 10))) {
    const x = (plot.width * value) / duration(recording);
    pen.fillRect(x, plot.height, 1, 4);
    pen.fillText(label(value), x, plot.height + 15);
  }
  pen.fillText(recording.has_gaps ? "Time without the gaps, s" : "Time, s", plot.width / 2, plot.height + 36);
  pen.rotate(-Math.PI / 2);
  pen.fillText(
    `${recording.is_retuned ? "Above the band's lower edge" : "Frequency"}, ${unit}`,
    -plot.height / 2,
    10 - plot.left,
  );
}

// Gives the decibels from white to black.
function drawPicture(pen, plot, recording) {
  pen.save();
  pen.translate(plot.left, plot.top);
  const rangeDb = drawSpectrogram(pen, plot, recording.spectra);
  drawVerdicts(pen, plot, recording);
  drawAxes(pen, plot, recording);
  pen.restore();
  return rangeDb;
}

function pictureSvg(recording) {
  const names = Object.keys(COLOURS).filter((name) => recording.counts[name] > 0);
  const pen = new SvgPen(COLUMN_WIDTH, PAPER_HEIGHT + KEY_HEIGHT * Math.ceil(names.length / 3), {
    hatches: new Map(Object.values(COLOURS).map((colour, i) => [colour, i + 1])),
  });
  pen.fillStyle = "#fff";
  pen.fillRect(0, 0, ...pen.size);
  drawPicture(pen, plotIn(COLUMN_WIDTH, PAPER_HEIGHT), recording);
  pen.textBaseline = "middle";
  names.forEach((name, i) => {
    const [x, y] = [16 + 120 * (i % 3), PAPER_HEIGHT + KEY_HEIGHT * Math.floor(i / 3)];
    pen.fillStyle = COLOURS[name];
    pen.fillRect(x, y, 22, 10);
    pen.fillStyle = "#000";
    pen.fillText(name, x + 27, y + 5);
  });
  return pen.toText(recording.file);
}

function addPicture(section, recording) {
  const canvas = Object.assign(add(section, "canvas"), { width: 2 * SIZE.width, height: 2 * SIZE.height });
  Object.assign(canvas, { role: "img", ariaLabel: "Spectrogram, coloured by verdict" });
  const pen = canvas.getContext("2d");
  pen.scale(2, 2);
  const rangeDb = drawPicture(pen, plotIn(SIZE.width, SIZE.height), recording);

  const keys = add(section, "p");
  for (const [name, count] of Object.entries(recording.counts).filter(([, count]) => count > 0)) {
    const key = add(keys, "span", "", "key");
    add(key, "i").style.background = COLOURS[name] ?? "none";
    key.append(`${name} ${short((100 * count) / (recording.windows * recording.subbands))}%`);
    keys.append(" ");
  }
  const save = Object.assign(add(keys, "button", "SVG"), { title: "Save as SVG, for one column of a paper" });
  save.onclick = () =>
    Object.assign(document.createElement("a"), {
      href: svgLink(pictureSvg(recording)),
      download: "spectrogram.svg",
    }).click();
  add(section, "p", `Darker is louder: ${rangeDb} dB from white to black. Colours are the windows' classes.`, "quiet");
}

function addChannel(section, recording, channel, picture) {
  const examined = `the ${short(duration(recording))} s examined`;
  const finding = channel.jammed_s ? `jamming for ${short(channel.jammed_s)} s of` : "no jamming in";
  add(section, "p", `Channel ${channel.channel}: ${finding} ${examined}.`, channel.jammed_s ? "fault" : "");
  if (channel.noise_rose_s)
    add(section, "p", `The noise rose for ${short(channel.noise_rose_s)} s. That is neither jamming nor an all-clear.`);
  if (channel.unknown_transmitter_s)
    add(
      section,
      "p",
      `An unknown transmitter sent for ${short(channel.unknown_transmitter_s)} s. That is neither jamming nor an all-clear.`,
    );
  if (picture) addPicture(section, { ...recording, ...channel, ...picture });
}

function addEvents(section, recording) {
  const events = [...recording.events, ...recording.notices];
  const count = recording.event_count + recording.notices.length;
  if (!count) return;
  const details = Object.assign(add(section, "details"), { open: count <= 12 });
  const listed = count > events.length ? `; ${events.length} are listed` : "";
  add(details, "summary", `${count} event${count === 1 ? "" : "s"}${listed}`);
  const table = add(details, "table");
  const addRow = (tag, cells) => {
    const row = add(table, "tr");
    cells.forEach((cell) => add(row, tag, cell));
  };
  addRow("th", ["From, s", "To, s", "Low, Hz", "High, Hz", "Class", "Pattern", "Confidence", "Reported, s", "Channel"]);
  for (const e of events.sort((a, b) => a.start_s - b.start_s || a.subband - b.subband)) {
    const span = [e.start_s.toFixed(3), e.end_s.toFixed(3), e.low_hz.toFixed(0), e.high_hz.toFixed(0)];
    addRow("td", [
      ...span,
      e.class ?? e.notice,
      e.pattern ?? "",
      e.confidence?.toFixed(2) ?? "",
      e.reported_s.toFixed(3),
      e.channel,
    ]);
  }
}

for (const block of document.querySelectorAll('script[type="application/json"]')) {
  const recording = JSON.parse(block.textContent);
  const section = add(document.body, "section");
  add(section, "h2", recording.file);
  if (recording.error) add(section, "p", `Error: ${recording.error}.`, "fault");
  if (recording.warning) add(section, "p", `Warning: ${recording.warning}.`, "fault");
  if (!recording.windows) continue;
  const { subbands, window_s, model, keep } = recording;
  const parts = `${subbands} sub-band${subbands === 1 ? "" : "s"}`;
  add(section, "p", `${parts}, windows of ${short(1e3 * window_s)} ms, model ${model}, K/N ${short(keep)}`, "quiet");
  recording.channels.forEach((channel, i) => addChannel(section, recording, channel, recording.pictures[i]));
  addEvents(section, recording);
}
