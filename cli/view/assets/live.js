// The live page: it follows the run's stream (channel-emu/output/feed.c), and keeps the rest drawn.
"use strict";

const LAG_S = 0.2; // of wall time. The pictures run this far behind, and so move between updates.
const DRAWING_PERIOD_MS = 40;
const EVENT_LIMIT = 6000; // of each kind

const run = {
  state: {},
  actors: [],
  moves: 0,
  sounds: [],
  frames: [],
  flights: [],
  alarms: [],
  marks: [],
  isLive: true,
  hasOutsiders: false,
};
const clock = { told: 0, toldAt: 0, shown: 0, hasBegun: false, hasEnded: false };
let page = null;

function merge(state, changes) {
  for (const [key, value] of Object.entries(changes)) {
    if (value?.constructor === Object && Object.hasOwn(state, key) && state[key]) merge(state[key], value);
    else state[key] = value;
  }
}

// The members of an entry that lie together show as one.
function listActors() {
  const entries = new Map();
  for (const [name, actor] of Object.entries(run.state.actors)) {
    if (!entries.has(actor.entry)) entries.set(actor.entry, []);
    entries.get(actor.entry).push({ ...actor, name });
  }
  run.actors.length = 0;
  for (const [entry, members] of entries) {
    const together = members.every(({ at }) => String(at) === String(members[0].at));
    run.actors.push(...(together ? [{ ...members[0], name: entry }] : members));
  }
  run.moves++;
}

// It shows about the latest fifty frames, once the reader asks for it.
function addLiveFlights(grid) {
  const details = add(add(grid, "div", "", "card whole"), "details");
  add(details, "summary", "Space and time: frames, control frames and collisions");
  let showFlights = null;
  return (now) => {
    if (!details.open) return;
    showFlights ??= addSpaceTime(addSection("", details), "A frame shows once its sound has died away.")[1];
    showFlights(run.flights, Math.min(run.flights.at(-50)?.start_s ?? run.flights[0]?.start_s ?? 0, now - 1), now);
  };
}

function buildPage() {
  const { title, setting } = run.state;
  waiting.remove();
  addHeading("live", title || "A run", [
    ...(timeScale(setting).slotted ? [`slots of ${short(setting.slot_s)} s`] : []),
    plural(setting.channels, "channel"),
    setting.speed === 1 ? "in real time" : `at ${short(setting.speed)} times real time`,
  ]);
  document.body.lastChild.prepend(statusLine, " · ");
  const refreshTiles = addLiveTiles(run);
  const grid = addSection();
  const drawMap = addLiveMap(grid, run, (actor) => controls.reveal(actor));
  const controls = addControls(grid, run);
  const drawChannels = addLiveChannels(grid, run);
  const drawFlights = addLiveFlights(grid);
  const dialogues = addDialogues(grid, run);
  const refreshMetrics = addLiveMetrics(grid, run);
  const changes = addLog(grid, {
    title: "Changes",
    note: "The script's and the live ones, as they act. Each is a dashed line above.",
  });
  return {
    panels: [refreshTiles, refreshMetrics, controls.refresh],
    pictures: [drawMap, drawChannels, drawFlights],
    dialogues,
    changes,
  };
}

function takeSounds({ sounds = [], unsent = [], frames = [], alarms = [] }) {
  const { setting, actors } = run.state;
  run.sounds.push(...sounds.map((sound) => ({ ...sound, role: actors[sound.source].role })));
  run.hasOutsiders ||= sounds.some((sound) => rowsOf(sound, setting)[0] === setting.channels);
  for (const { source, start_s: cut } of unsent)
    for (const sound of run.sounds) if (sound.source === source) sound.end_s = Math.min(sound.end_s, cut);
  run.frames.push(
    ...frames.filter(
      ({ kind, fate }) =>
        !kind.startsWith("forged") && fate !== "unfinished" && (kind !== "ack" || fate !== "delivered"),
    ),
  );
  run.flights.push(...frames);
  run.alarms.push(
    ...alarms.map(({ slot, channel }) => ({
      start_s: slot * setting.slot_s,
      end_s: (slot + 1) * setting.slot_s,
      channel,
    })),
  );
}

function takeLogs({ steps = [], serial = [] }) {
  for (const { slot, time_s: at = slot * run.state.setting.slot_s, change: text } of steps) {
    page.changes.append([timeScale(run.state.setting).moment(slot, at), "", text]);
    run.marks.push({ x: at, label: "", brief: /^[^,=]+\.at = /.test(text) });
  }
  for (const { modem, time_s: time, from, bytes } of serial)
    page.dialogues.get(modem)?.append([`${time.toFixed(3)} s`, from === "host" ? "→" : "←", bytes], from);
}

function forgetBefore(time) {
  for (const kind of ["sounds", "frames", "flights", "alarms"])
    run[kind] = run[kind].filter(({ end_s: end }) => end > time).slice(-EVENT_LIMIT);
  while (run.marks[0]?.x < time) run.marks.shift();
}

function take(update) {
  merge(run.state, update.state ?? {});
  if (!run.state.setting) return;
  if (Object.keys(update.state?.actors ?? {}).length) listActors();
  page ??= buildPage();
  if (update.is_opening) {
    // what was missed comes again, with what was not
    forgetBefore(Infinity);
    for (const log of [page.changes, ...page.dialogues.values()]) log.clear();
  }
  takeSounds(update);
  takeLogs(update);
  if (update.time_s === undefined) return;
  Object.assign(clock, {
    told: update.time_s,
    toldAt: performance.now(),
    hasBegun: clock.hasBegun || update.has_begun,
    hasEnded: update.has_ended,
  });
  if (update.left_out) clock.crowdedAt = clock.toldAt;
  if (document.hidden || run.sounds.length > 2 * EVENT_LIMIT)
    forgetBefore(clock.told - KEPT_SLOTS * run.state.setting.slot_s);
}

function statusText() {
  const { slot_s: slot, slots, duration_s: duration = slots * slot } = run.state.setting;
  if (clock.hasEnded) return `The run has ended, after ${short(Math.max(clock.told, 0))} s`;
  if (!run.isLive) return "The connection is lost; trying again";
  if (!clock.hasBegun) return "Waiting for the actors to join and warm up";
  const crowded = performance.now() - clock.crowdedAt < 3000 ? " (too many sounds to draw them all)" : "";
  const whole = (number) => Math.floor(Math.max(number, 0)).toLocaleString("en");
  if (!timeScale(run.state.setting).slotted)
    return `${whole(clock.told)}${duration ? ` of ${whole(duration)}` : ""} s${crowded}`;
  return `Slot ${whole(clock.told / slot)}${slots ? ` of ${whole(slots)}` : ""}${crowded}`;
}

function draw() {
  const { slot_s: slot, speed } = run.state.setting;
  const guess = clock.told + ((performance.now() - clock.toldAt) / 1000 - LAG_S) * speed;
  clock.shown = clock.hasEnded ? clock.told : Math.min(Math.max(clock.shown, guess), clock.told);
  forgetBefore(clock.shown - KEPT_SLOTS * slot);
  settleChanges(clock.hasEnded ? Infinity : clock.told / slot - 1e-5);
  show(statusLine, statusText());
  statusLine.className = `status ${clock.hasEnded ? "" : !run.isLive ? "lost" : clock.hasBegun ? "running" : ""}`;
  for (const refresh of page.panels) refresh();
  for (const drawAt of page.pictures) drawAt(clock.shown);
}

// A slow machine draws less often, and so still answers the user.
function keepDrawing() {
  const began = performance.now();
  if (page) draw();
  const rest = run.isLive ? Math.max(DRAWING_PERIOD_MS, 3 * (performance.now() - began)) : 500;
  setTimeout(() => requestAnimationFrame(keepDrawing), rest - 10);
}

const waiting = add(document.body, "p", "Waiting for the run to start…", "quiet");
const statusLine = Object.assign(document.createElement("span"), { className: "status" });
const stream = new EventSource(withSecret("events"));
stream.onmessage = ({ data }) => {
  take(JSON.parse(data));
  run.isLive = !clock.hasEnded;
  if (clock.hasEnded) stream.close();
};
stream.onerror = () => {
  run.isLive = false;
  show(waiting, "The run cannot be reached. See what seajam has printed.");
};
keepDrawing();
