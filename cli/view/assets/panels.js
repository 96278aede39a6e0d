// The live page's figures and logs.
"use strict";

const LOG_LINE_LIMIT = 300;
const DIALOGUE_LIMIT = 16;

// So that a selection in it lasts.
function show(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

const talkersOf = ({ nodes, modems }) => Object.entries({ ...nodes, ...modems });

// Gives [value, label] for each tile. They are the same ones throughout a run.
function headlines({ metrics, setting, actors }) {
  const total = (count) => sum(talkersOf(metrics).map(([, talker]) => count(talker)));
  const senders = Object.keys(metrics.nodes).filter((name) => (actors[name]?.send_to ?? "all") !== "all");
  const counts = [
    [total(({ sent }) => sent), "frames sent"],
    [total(({ delivered }) => delivered), "frames delivered"],
    [total(({ lost }) => lost.jammer), "frames jammed"],
  ];
  const network =
    setting.relays || (senders.length && !timeScale(setting).slotted)
      ? [
          [metrics.network.delivery_ratio, "delivery ratio"],
          [metrics.network.delay_s, "mean delay (s)"],
        ]
      : senders.slice(0, 1).map((name) => [metrics.nodes[name].throughput, `${name}: throughput`]);
  const sniffers = Object.entries(metrics.sniffers)
    .slice(0, 1)
    .map(([name, sniffer]) => [sniffer.detection_rate, `${name}: detection rate`]);
  return [...(metrics.is_partial ? [] : counts), ...network, ...sniffers];
}

function addLiveTiles(run) {
  const row = add(document.body, "div", "", "tiles");
  const values = headlines(run.state).map(([, label]) => {
    const tile = add(row, "div", "", "tile");
    const value = add(tile, "b");
    add(tile, "span", label, "note");
    return value;
  });
  return () => headlines(run.state).forEach(([value], i) => show(values[i], short(value)));
}

function metricRows({ metrics }) {
  // An Ack that is still on its way counts as late, so those are left out.
  const losses = ({ lost, lost_acks: acks }) =>
    Object.entries({ ...lost, ack: acks && lost.ack - acks.late })
      .filter(([, count]) => count)
      .map(([cause, count]) => `${short(count)} ${cause === "ack" ? "with their Acks" : `to ${spaced(cause)}`}`)
      .join(", ");
  const talker = ([name, one]) => [
    name,
    `${short(one.delivered)} of ${plural(one.sent, "frame")} delivered${losses(one) && `; lost: ${losses(one)}`}`,
  ];
  return [
    ...talkersOf(metrics)
      .filter(([, { sent }]) => sent)
      .map(talker),
    ...Object.entries(metrics.jammers).map(([name, one]) => [
      name,
      `${plural(one.frames_destroyed, "frame")} destroyed, with ${short(one.energy_j)} J`,
    ]),
    ...Object.entries(metrics.sniffers).map(([name, one]) => [
      name,
      `${short(one.bursts_caught)} of ${plural(one.bursts, "burst")} caught; false-alarm rate ${short(one.false_alarm_rate)}`,
    ]),
    ...Object.entries(metrics.primaries).map(([name, one]) => [name, `occupancy ${short(one.occupancy)}`]),
  ];
}

function addLiveMetrics(grid, run) {
  const note = `A frame counts once its sound has died away.${run.state.metrics.is_partial ? " These are the first entries; summary.json has them all." : ""}`;
  const table = add(addCard(grid, { title: "Since the start", note }), "table");
  return () => {
    const rows = metricRows(run.state);
    while (table.rows.length > rows.length) table.deleteRow(-1);
    rows.forEach((cells, i) => {
      const row = table.rows[i] ?? table.insertRow();
      cells.forEach((text, j) => show(row.cells[j] ?? row.insertCell(), text));
    });
  };
}

// It follows its end, unless the reader has scrolled back.
function addLog(grid, spec) {
  const log = Object.assign(add(addCard(grid, spec), "div", "", "log"), { role: "log", tabIndex: 0 });
  let [follows, isDue] = [true, false];
  log.onscroll = () => {
    follows = log.scrollHeight - log.scrollTop - log.clientHeight < 30;
  };
  const append = (cells, className = "") => {
    const line = add(log, "div", "", className);
    for (const cell of cells) add(line, "span", cell);
    if (log.children.length > LOG_LINE_LIMIT) log.firstChild.remove();
    if (!follows || isDue) return;
    isDue = true;
    requestAnimationFrame(() => {
      isDue = false;
      log.scrollTop = log.scrollHeight;
    });
  };
  return { append, clear: () => log.replaceChildren() };
}

// By the modems' names.
function addDialogues(grid, run) {
  const modems = run.actors.filter(({ role }) => role === "modem").slice(0, DIALOGUE_LIMIT);
  return new Map(
    modems.map(({ name }) => [
      name,
      addLog(grid, { title: `${name} and its host`, note: "→ is from the host, and ← from the modem." }),
    ]),
  );
}
