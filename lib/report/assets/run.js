// A run's page, from its summary and its timeline (lib/report/timeline.c).
"use strict";

const CURVE_POINTS = 50;
const LEAST_POINT_SLOTS = 50;
const SHARE_SERIES_LIMIT = 8;
const PACKET_ROW_LIMIT = 30;
const LOSS_CAUSES = {
  jammer: "jammer",
  primary: "primary",
  collision: "collision",
  noise: "noise",
  echo: "echo",
  fading: "fading",
  doppler: "Doppler",
  link: "measured link",
  half_duplex: "half duplex",
  not_listening: "not listening",
  unfinished: "unfinished",
  ack: "Ack lost",
};

const talkers = { ...summary.nodes, ...summary.modems };
const senders = DATA.senders.filter(({ frames }) => sum(frames));
// Those whose Acks tell how they did. With relays, Acks tell only of the first hop.
const acked =
  DATA.network?.has_relayed || !time.slotted
    ? []
    : senders.filter(
        ({ name }) =>
          talkers[name].capacity_share !== null &&
          setting.actors.some((actor) => actor.name === name && (actor.send_to ?? "all") !== "all"),
      );

// Bins are joined into points, so that a curve shows the trend and not the noise.
const pointBins = Math.max(
  Math.ceil(bins.count / CURVE_POINTS),
  Math.ceil(Math.min(LEAST_POINT_SLOTS, summary.slots / 10) / bins.slots),
  1,
);
const groups = range(Math.ceil(bins.count / pointBins)).map((g) =>
  range(Math.min(pointBins, bins.count - g * pointBins)).map((i) => g * pointBins + i),
);
const groupSlots = (group) => sum(group.map(binSlots));
const middleOf = (group) => time.of(group[0] * bins.slots + groupSlots(group) / 2);
const rateOf = (count) => groups.map((group) => [middleOf(group), sum(group.map(count)) / time.of(groupSlots(group))]);
const inBin =
  (counts, from = 0, to = setting.channels) =>
  (bin) =>
    sum(counts.slice(bin * setting.channels + from, bin * setting.channels + to));

function addWarnings() {
  const warn = (text) => add(document.body, "p", text, "warning");
  if (!summary.complete)
    warn(
      `This run ended early, after ${time.span(summary.slots, summary.duration_s)}: ${summary.stopped_by ?? "it was killed, or is still going"}.`,
    );
  for (const { actor, from_slot: from, to_slot: to, from_s: since, to_s: until, cause } of summary.absences.slice(
    0,
    10,
  ))
    warn(
      `${actor} was absent from ${time.moment(from, since)}${to === null ? " on" : ` to ${time.moment(to, until)}`}: ${cause}.`,
    );
}

function addTiles() {
  const tiles = add(document.body, "div", "", "tiles");
  const tile = (value, label) => {
    const box = add(tiles, "div", "", "tile");
    add(box, "b", short(value));
    add(box, "span", label, "note");
  };
  if (DATA.network?.has_relayed || (!time.slotted && summary.network.offered)) {
    tile(summary.network.delivered, "packets delivered");
    tile(summary.network.delivery_ratio, "delivery ratio");
    tile(summary.network.delay_s, "mean delay (s)");
  } else if (acked.length === 1) {
    const { name } = acked[0];
    tile(talkers[name].throughput, `${name}: throughput`);
    tile(talkers[name].jam_probability, `${name}: jam probability`);
    tile(talkers[name].goodput_bps, `${name}: goodput (bit/s)`);
  } else {
    const total = (count) => sum(Object.values(talkers).map(count));
    tile(
      total(({ sent }) => sent),
      "frames sent",
    );
    tile(
      total(({ delivered }) => delivered),
      "frames delivered",
    );
    tile(
      total(({ lost }) => lost.jammer),
      "frames jammed",
    );
  }
  for (const [name, sniffer] of Object.entries(summary.sniffers).slice(0, 1)) {
    tile(sniffer.detection_rate, `${name}: detection rate`);
    tile(sniffer.false_alarm_rate, `${name}: false-alarm rate`);
  }
}

function addThroughput(grid) {
  const series = acked.length
    ? acked.map(({ name, acks }) => ({ name, points: rateOf((bin) => acks[bin]) }))
    : [
        { name: "sent", points: rateOf((bin) => bins.sent[bin]) },
        { name: "delivered", points: rateOf((bin) => bins.delivered[bin]) },
      ];
  addChart(grid, {
    title: "Throughput over time",
    series,
    marks: scriptMarks,
    x: timeAxis(0, summary.slots),
    y: {
      label: acked.length ? "throughput (Acks a slot)" : `traffic (frames ${time.rate})`,
      min: 0,
      suggestedMax: time.slotted ? 1 : undefined,
    },
    note: `Each point covers ${time.span(pointBins * bins.slots)}.${scriptMarks.length ? " Dashed lines are the script's steps." : ""}`,
  });
}

function addShares(grid, { name, frames }, cardWidth) {
  const width = Math.ceil(setting.channels / SHARE_SERIES_LIMIT);
  const used = groups.filter((group) => sum(group.map(inBin(frames))));
  const series = range(Math.ceil(setting.channels / width)).map((i) => {
    const [from, to] = [i * width, Math.min((i + 1) * width, setting.channels)];
    const share = (group) => sum(group.map(inBin(frames, from, to))) / sum(group.map(inBin(frames)));
    return {
      name: to - from > 1 ? `channels ${from}–${to - 1}` : `channel ${from}`,
      points: used.map((group) => [middleOf(group), share(group)]),
    };
  });
  const policy = setting.actors.find((actor) => actor.name === name).behaviour;
  addChart(grid, {
    title: `Channel shares of ${name}${policy ? ` (${policy})` : ""}`,
    note: "The channels that its frames went on, lowest at the bottom.",
    width: cardWidth,
    kind: "areas",
    series,
    marks: scriptMarks,
    x: timeAxis(0, summary.slots),
    y: { label: "share of frames sent", min: 0, max: 1 },
  });
}

function addLosses(grid) {
  const everyone = Object.entries(talkers).filter(([, { sent }]) => sent);
  const parties =
    everyone.length > 4
      ? [["all senders", everyone.map(([, talker]) => talker)]]
      : everyone.map(([name, talker]) => [name, [talker]]);
  const lostTo = (cause, members) => sum(members.map(({ lost }) => lost[cause] ?? 0));
  const causes = Object.keys(LOSS_CAUSES).filter(
    (cause, i) => i < 4 || parties.some(([, members]) => lostTo(cause, members)),
  );
  const total = (key) => sum(everyone.map(([, talker]) => talker[key]));
  addChart(grid, {
    title: "Losses by cause",
    kind: "bars",
    note: `${short(total("delivered"))} of ${plural(total("sent"), "frame")} were delivered.`,
    x: { label: "cause", categories: causes.map((cause) => LOSS_CAUSES[cause]) },
    y: { label: "losses (frames)", whole: true },
    series: parties.map(([name, members]) => ({ name, points: causes.map((cause, i) => [i, lostTo(cause, members)]) })),
  });
}

function addDeliveries(grid) {
  const series = acked.map(({ name, delivery_cdf: points }) => ({ name, points }));
  if (!series.some(({ points }) => points.length)) return;
  addChart(grid, {
    title: "Time to deliver a message",
    note: "A message is 10 acknowledged packets.",
    kind: "steps",
    series,
    x: { label: "delivery time (slots)", min: 0 },
    y: { label: "share of messages (CDF)", min: 0, max: 1 },
  });
}

function addModels(name, channels) {
  const parameters = {
    busy_to_idle: "busy → idle",
    idle_to_busy: "idle → busy",
    false_alarm: "false alarm",
    miss: "miss",
  };
  const keys = Object.keys(parameters);
  const grid = addSection(`The channel models that ${name} fitted`);
  const most = Math.max(...channels.flatMap((channel) => keys.map((key) => channel.true[key])));
  addChart(grid, {
    title: "Fitted against true",
    note: "A point for each channel and HMM parameter. A perfect fit is on the line.",
    x: { label: "true probability", min: 0 },
    y: { label: "fitted probability", min: 0 },
    series: [
      ...keys.map((key) => ({
        name: parameters[key],
        kind: "points",
        points: channels.map((channel) => [channel.true[key], channel.fitted[key]]),
      })),
      {
        name: "perfect fit",
        kind: "curve",
        colour: "grey",
        dashed: true,
        points: [
          [0, 0],
          [most, most],
        ],
      },
    ],
  });
  addTable(grid, {
    title: "HMM parameters",
    note: "Fitted (true).",
    columns: ["channel", ...Object.values(parameters)],
    rows: channels.map((channel, k) => [
      k,
      ...keys.map((key) => `${channel.fitted[key].toFixed(2)} (${channel.true[key].toFixed(2)})`),
    ]),
    csv: () => [
      ["channel", "parameter", "fitted", "true"],
      ...channels.flatMap((channel, k) => keys.map((key) => [k, key, channel.fitted[key], channel.true[key]])),
    ],
  });
}

function addConfusion(grid, { name, confusion }) {
  const isUsed = (i) => sum(confusion[i]) + sum(confusion.map((row) => row[i]));
  const classes = range(words.length)
    .filter(isUsed)
    .sort((a, b) => isIllicit(words[a]) - isIllicit(words[b]) || words[a].localeCompare(words[b]));
  addTable(grid, {
    title: `What ${name} said`,
    note: `Windows of one channel and ${time.slotted ? "slot" : time.span(1)}: the truth down the side, its verdict across.`,
    width: "whole",
    columns: ["truth", ...classes.map((i) => words[i])],
    rows: classes.filter((i) => sum(confusion[i])).map((i) => [words[i], ...classes.map((j) => confusion[i][j])]),
  });
}

function addExpectations(grid) {
  const bounds = ({ min, max }) =>
    min === null ? `at most ${max}` : max === null ? `at least ${min}` : `${min} to ${max}`;
  // Summaries from 0.1.0 have a verdict even for a range that the run did not finish.
  const verdict = ({ met, value, slots }) =>
    met === null || slots?.[1] > summary.slots
      ? "not judged"
      : { text: met ? "met" : value === null ? "nothing to measure" : "missed", good: met };
  const averaged = summary.expectations.some(({ seeds }) => seeds > 1);
  addTable(grid, {
    title: "Expectations",
    width: "whole",
    columns: ["metric", time.slotted ? "slots" : "during (s)", "expected", "measured", "verdict"],
    note: !summary.complete
      ? "Measured on the part that was played."
      : averaged &&
        "These are this one seed's values; seajam test judges the mean where an expectation names several seeds.",
    rows: summary.expectations.map((e) => [
      e.metric,
      `[${[0, 1].map((i) => time.number(e.slots?.[i], e.during?.[i])).join(", ")})`,
      bounds(e),
      e.value,
      verdict(e),
    ]),
  });
}

function addPrograms(grid) {
  addTable(grid, {
    title: "Programs",
    width: "whole",
    columns: ["program", "status", "verdict"],
    note: "Each one's output is in NAME.log.",
    rows: Object.entries(summary.programs).map(([name, { status, ending, failed }]) => [
      name,
      status,
      ending ? { text: ending, good: !failed } : "not seen to end",
    ]),
  });
}

function addPackets(grid) {
  const shown = [...summary.packets].sort((a, b) => b.sent - a.sent).slice(0, PACKET_ROW_LIMIT);
  const row = ({ sender, kind, to, sent, decoded }) => [
    sender,
    kind.replaceAll("_", " "),
    String(to).padStart(3, "0"),
    sent,
    decoded,
  ];
  const columns = ["sender", "kind", "addressee", "sent", "decoded there"];
  addTable(grid, {
    title: "Modem packets",
    width: "whole",
    columns,
    rows: shown.map(row),
    csv: () => [columns, ...summary.packets.map(row)],
    note: `${shown.length < summary.packets.length ? `The ${shown.length} most frequent. ` : ""}trace.csv has each packet, and serial.csv each modem's dialogue with its host.`,
  });
}

function addFlights(grid) {
  const PAGE = 50;
  const flights = DATA.flights.map(([source, receiver, kind, fate, start, lasts, arrival]) => ({
    source,
    receiver,
    kind,
    fate,
    start_s: start,
    end_s: start + lasts,
    arrival_s: arrival,
  }));
  const pages = range(Math.ceil(flights.length / PAGE))
    .map((page) => flights.slice(PAGE * page, PAGE * (page + 1)))
    .map((some) => [some[0].start_s, Math.max(...some.map(lastSound))]);
  const [card, showFlights] = addSpaceTime(
    grid,
    `These are the first ${plural(flights.length, "frame")}, and trace.csv has them all.`,
  );
  addChoice(
    card,
    "Show",
    pages.map(([from, to]) => `${short(from)} to ${short(to)} s`),
    0,
    (page) => showFlights(flights, ...pages[page]),
  );
  showFlights(flights, ...pages[0]);
}

const scriptRow = ({ slot, time_s: at, change, live, steps, last_slot: last, last_s: until }, i) => [
  i + 1,
  time.number(slot, at),
  steps > 1
    ? `live, in ${plural(steps, "step")} until ${time.moment(last, until)}; the last: ${change}`
    : `${live ? "live: " : ""}${change}`,
];

addHeading("run", summary.title || "A run", [
  time.span(summary.slots, summary.duration_s) + (time.slotted ? ` of ${short(setting.slot_s)} s` : ""),
  plural(setting.channels, "channel"),
  `seed ${summary.seed}`,
  `digest ${summary.digest}`,
]);
addWarnings();
addTiles();
if (summary.programs) addPrograms(addSection());
if (summary.expectations.length) addExpectations(addSection());
if (DATA.network) addNetwork(DATA.network);
if (sum(bins.primaries) + sum(bins.jammers) + sum(bins.frames)) {
  const grid = addSection("In the water");
  addCloseUp(grid);
  if (stretches.count > 1) addRunPicture(grid);
}
if (DATA.flights.length) addFlights(addSection());
if (summary.packets?.length) addPackets(addSection());
if (setting.script.length)
  addTable(addSection(), {
    title: "The script",
    width: "whole",
    columns: ["step", time.column, "change"],
    rows: setting.script.map(scriptRow),
  });
const links = addSection(!DATA.network || sum(bins.sent) ? "The links" : "");
const unfollowed = Object.values(talkers).filter(({ sent }) => sent).length - senders.length;
if (acked.length && unfollowed > 0)
  links.before(
    add(
      document.body,
      "p",
      `The curves leave out ${plural(unfollowed, "more sender")}; summary.json has them all.`,
      "note",
    ),
  );
if (setting.actors.length && !DATA.network) addMap(links, setting.actors, setting.origin);
if (sum(bins.sent)) {
  addThroughput(links);
  addLosses(links);
  addDeliveries(links);
  const hops = ({ frames }) => new Set(frames.flatMap((count, i) => (count ? [i % setting.channels] : []))).size > 1;
  const shown = senders.filter(hops);
  for (const sender of shown) addShares(links, sender, shown.length === 1 ? "whole" : "half");
}
const fitters = Object.entries(summary.nodes).filter(([, { hmm }]) => hmm);
for (const [name, { hmm }] of fitters.slice(0, 2)) addModels(name, hmm);
if (summary.slots && DATA.sniffers.length) {
  const grid = addSection("Detection");
  for (const sniffer of DATA.sniffers) addConfusion(grid, sniffer);
}
