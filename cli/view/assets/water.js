// The live page's two pictures: the map with its sound, and time against channel. Each add function
// gives one that draws the picture as it is at a time, in seconds.
"use strict";

const GRAB_PIXELS = 18;
const SPREADING_LIMIT = 24; // sounds drawn at once
const GLOW_S = 0.15; // of wall time
const WAKE_LIMIT = 400; // places
const SHADES = 10;
const SLOT_PIXELS = 22;
const LEAST_CROSSING_S = 6; // of wall time, for a sound to scroll through the picture
const KEPT_SLOTS = 400;
const FRAME_FILL = "#b5dcf3";

// ---- The map ----

// Each sound fills the ring between its front and its end, and pales with the distance.
function drawSounds(pen, scales, run, now) {
  const pixelsAMetre = scales.x.getPixelForValue(1) - scales.x.getPixelForValue(0);
  const reach = 0.7 * Math.max(scales.x.width, scales.y.height);
  const radius = (time) => Math.max(now - time, 0) * run.state.sound_speed_mps * pixelsAMetre;
  const spreading = new Map(
    run.sounds
      .filter(({ start_s: start, end_s: end }) => start < now && radius(end) < reach)
      .map((sound) => [`${sound.source} ${sound.start_s}`, sound]),
  );
  for (const sound of [...spreading.values()].slice(-SPREADING_LIMIT)) {
    const [back, front] = [radius(sound.end_s), radius(sound.start_s)];
    const ring = (middle, lineWidth, strength) => {
      Object.assign(pen, {
        lineWidth,
        globalAlpha: strength * Math.max(1 - middle / reach, 0) ** 2,
        strokeStyle: ROLE_STYLES[sound.role][0],
      });
      pen.beginPath();
      pen.arc(...pixelOf(scales, sound.at), middle, 0, 2 * Math.PI);
      if (pen.globalAlpha) pen.stroke();
    };
    // Primaries are seldom silent, and would grey the whole map.
    for (const shade of range(sound.role === "primary" ? 1 : SHADES)) {
      const [inner, outer] = [
        Math.max(back, (reach * shade) / SHADES),
        Math.min(front, (reach * (shade + 1)) / SHADES),
      ];
      if (outer > inner) ring((inner + outer) / 2, outer - inner, sound.role === "primary" ? 0.05 : 0.26);
    }
    ring(front, 1.5, 1);
  }
  pen.globalAlpha = 1;
}

// In a fast run, a sound may cross the map between two drawings. So its sender glows for a moment.
function drawGlows(pen, scales, run, now) {
  const isFresh = ({ role, start_s: start, end_s: end }) =>
    role !== "primary" && start < now && end > now - GLOW_S * run.state.setting.speed;
  for (const { role, at } of new Map(run.sounds.filter(isFresh).map((sound) => [sound.source, sound])).values()) {
    Object.assign(pen, { fillStyle: ROLE_STYLES[role][0], globalAlpha: 0.25 });
    Chart.helpers.drawPoint(pen, { radius: run.actors.length > 50 ? 6 : 13 }, ...pixelOf(scales, at));
  }
  pen.globalAlpha = 1;
}

// Where each actor has been since the page was opened. A full wake loses every other place.
function extendWakes(wakes, actors) {
  for (const { name, at } of actors) {
    const wake = wakes.get(name) ?? [];
    if (String(wake.at(-1)) !== String(at)) wake.push(at);
    wakes.set(name, wake.length > WAKE_LIMIT ? wake.filter((_, i) => i % 2 === 0) : wake);
  }
}

function drawWakes(pen, scales, wakes, actors) {
  pen.globalAlpha = 0.4;
  for (const { name, role } of actors) {
    const wake = (wakes.get(name) ?? []).map((at) => pixelOf(scales, at));
    strokePath(pen, ROLE_STYLES[role][0], [], ...wake.slice(1).map((to, i) => [...wake[i], ...to]));
  }
  pen.globalAlpha = 1;
}

function drawMove(pen, scales, actor, to) {
  const [fillStyle, pointStyle] = ROLE_STYLES[actor.role];
  strokePath(pen, INK.black, [4, 3], [...pixelOf(scales, actor.at), ...pixelOf(scales, to)]);
  Object.assign(pen, { fillStyle, globalAlpha: 0.55 });
  Chart.helpers.drawPoint(pen, { pointStyle, radius: 8 }, ...pixelOf(scales, to));
  pen.globalAlpha = 1;
}

// `drag` gets {actor, to} while an actor is held. A press with no move is a click.
function allowDragging(chart, run, drag, onClick) {
  const { canvas } = chart;
  const pointer = (event) => {
    const { left, top } = canvas.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  };
  const actorUnder = (event) => {
    const distance = ({ at }) =>
      Math.hypot(...pixelOf(chart.scales, at).map((pixel, axis) => pixel - pointer(event)[axis]));
    return run.actors.filter((actor) => distance(actor) < GRAB_PIXELS).sort((a, b) => distance(a) - distance(b))[0];
  };
  const isMovable = (actor) => actor && run.isLive;
  canvas.addEventListener("touchstart", (event) => isMovable(actorUnder(event.touches[0])) && event.preventDefault(), {
    passive: false,
  });
  canvas.onpointerdown = (event) => {
    Object.assign(drag, { actor: event.button ? null : actorUnder(event), from: pointer(event), to: null });
    if (drag.actor) canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = (event) => {
    canvas.style.cursor = drag.to ? "grabbing" : isMovable(actorUnder(event)) ? "grab" : "";
    const [x, y] = pointer(event);
    if (!isMovable(drag.actor) || (!drag.to && Math.hypot(x - drag.from[0], y - drag.from[1]) < 4)) return;
    const decimals = chart.scales.x.max - chart.scales.x.min < 200 ? 1 : 0;
    drag.to = [chart.scales.x.getValueForPixel(x), chart.scales.y.getValueForPixel(y)].map((metres) =>
      Number(metres.toFixed(decimals)),
    );
  };
  const letGo = () => Object.assign(drag, { actor: null, to: null });
  canvas.onpointercancel = letGo;
  canvas.onpointerup = () => {
    if (drag.to) change(placePath(drag.actor), [...drag.to, drag.actor.at[2]]);
    else if (drag.actor) onClick(drag.actor);
    letGo();
  };
  addEventListener("keydown", ({ key }) => key === "Escape" && letGo());
}

// Of the box around the actors and their routes.
const cornersOf = (actors) =>
  [Math.min, Math.max].map((pick) => placesOf(actors).reduce((a, b) => [pick(a[0], b[0]), pick(a[1], b[1])]));

function addLiveMap(grid, run, onClick) {
  const spec = {
    title: "The sea, from above",
    origin: run.state.setting.origin,
    width: "most",
    height: Math.min(400, 0.9 * innerWidth),
    note: "Drag an actor to move it, or click it for its controls. Depths are in brackets.",
  };
  const card = addCard(grid, spec);
  const view = { zoom: 1, places: cornersOf(run.actors), fits: 0, now: 0, shown: "" };
  const drag = {};
  const wakes = new Map();
  for (const [label, title, factor] of [
    ["−", "Zoom out", 2],
    ["+", "Zoom in", 0.5],
    ["Fit", "Show every actor", 0],
  ]) {
    Object.assign(add(card.querySelector(".buttons"), "button", label, "zoom"), { title }).onclick = () =>
      Object.assign(
        view,
        factor
          ? { zoom: Math.min(Math.max(view.zoom * factor, 1 / 64), 1024) }
          : { zoom: 1, places: cornersOf(run.actors), fits: view.fits + 1 },
      );
  }
  const grouping = {
    styles: {
      ...roleStyles(run.actors),
      "switched off": { pointStyle: "circle", backgroundColor: "#fff", borderColor: INK.grey, borderWidth: 2 },
    },
    groupOf: ({ role, active }) => (active ? role : "switched off"),
  };
  const drawLines = (pen, scales) => {
    drawSounds(pen, scales, run, view.now);
    drawGlows(pen, scales, run, view.now);
    drawWakes(pen, scales, wakes, run.actors);
    drawPeers(pen, scales, run.actors);
    for (const actor of run.actors) {
      const to = (drag.actor?.name === actor.name && drag.to) || (awaited.size && awaited.get(placePath(actor))?.value);
      if (Array.isArray(to)) drawMove(pen, scales, actor, to);
    }
  };
  const chart = addActors(card, spec, run.actors, { drawLines, ...grouping });
  chart.options.plugins.legend.onClick = null;
  allowDragging(chart, run, drag, onClick);

  const limits = () =>
    mapLimits(view.places, chart.chartArea.width / chart.chartArea.height).map(({ min, max }) => ({
      min: (min + max - view.zoom * (max - min)) / 2,
      max: (min + max + view.zoom * (max - min)) / 2,
    }));
  const isOutside = (at) => limits().some(({ min, max }, axis) => at[axis] < min || at[axis] > max);
  return (now) => {
    view.now = now;
    const shown = [run.moves, view.zoom, view.fits, chart.width, Boolean(drag.actor)].join();
    if (shown === view.shown) return chart.draw();
    view.shown = shown;
    extendWakes(wakes, run.actors);
    if (view.zoom >= 1 && !drag.actor && cornersOf(run.actors).some(isOutside)) view.places = cornersOf(run.actors);
    chart.data.datasets = actorDatasets(run.actors, grouping);
    limits().forEach((ends, i) => Object.assign(chart.options.scales["xy"[i]], ends));
    return chart.update();
  };
}

// ---- Time against channel ----

// The channels that a sound covers, as the first and last row. Outside the band, it has the top row.
function rowsOf({ low_hz: low, high_hz: high }, { low_hz: edge, channel_hz: width, channels }) {
  const [first, last] = [Math.floor((low - edge) / width + 0.01), Math.ceil((high - edge) / width - 0.01) - 1];
  return last < 0 || first >= channels
    ? [channels, channels]
    : [Math.max(first, 0), Math.min(Math.max(first, last), channels - 1)];
}

function paintWater(pen, scales, run, lanes, now) {
  const { setting } = run.state;
  const [floor, ceiling] = lanes.sound;
  const middle = (floor + ceiling) / 2;
  const isShown = ({ start_s: start, end_s: end }) => end > scales.x.min && start < now;
  const least = (scales.x.max - scales.x.min) / scales.x.width;
  const box = (colour, [start, end], row, [low, high]) =>
    fillBox(pen, scales, colour, [start, Math.max(Math.min(end, now), start + least)], [row + low, row + high]);
  for (const row of range(scales.y.max + 0.5)) box(EMPTY_FILL, [scales.x.min, now], row, lanes.sound);
  const layers = [
    [["primary"], PRIMARY_FILL, [floor, ceiling]],
    [["jammer"], JAMMER_FILL, [floor, ceiling]],
    [["node", "modem"], FRAME_FILL, [(floor + middle) / 2, (middle + ceiling) / 2]],
  ];
  const sounds = run.sounds.filter(isShown);
  for (const [roles, colour, lane] of layers) {
    for (const sound of sounds.filter(({ role }) => roles.includes(role))) {
      const [first, last] = rowsOf(sound, setting);
      for (let row = first; row <= last; row++) box(colour, [sound.start_s, sound.end_s], row, lane);
    }
  }
  for (const { start_s: start, end_s: end, channel } of run.alarms.filter(isShown))
    box(INK.black, [start, end], channel, lanes.alarm);
  for (const frame of run.frames.filter(isShown)) {
    const [first, last] = rowsOf(frame, setting);
    const fate = frame.kind === "ack" ? "lost" : frame.fate;
    drawSymbol(
      pen,
      scales,
      fate,
      [(frame.start_s + frame.end_s) / 2, Math.round((first + last) / 2) + middle],
      setting.slot_s,
    );
  }
}

function addLiveChannels(grid, run) {
  const { setting } = run.state;
  const hasSniffer = run.actors.some(({ role }) => role === "sniffer");
  const axis = channelAxis(setting);
  const y = {
    ...axis,
    ticks: { ...axis.ticks, callback: (row) => (row < setting.channels ? axis.ticks.callback(row) : "outside") },
    afterBuildTicks: (built) => {
      axis.afterBuildTicks(built);
      if (run.hasOutsiders) built.ticks.push({ value: setting.channels });
    },
  };
  const view = { now: 0 };
  const spec = {
    title: "In the water",
    width: "whole",
    height: pictureHeight(setting.channels, 24) + (innerWidth < 700 ? 40 : 0),
    marks: run.marks,
    hatched: [JAMMER_FILL],
    x: {
      label: "time (s)",
      min: 0,
      max: 1,
      afterFit: (built) => Object.assign(built, { paddingLeft: 0, paddingRight: 14 }),
    },
    y,
  };
  const key = [
    ...WATER_KEY.slice(0, 2),
    swatch("frame or Ack", FRAME_FILL),
    ...WATER_KEY.slice(2),
    ...(hasSniffer ? [ALARM_KEY] : []),
  ];
  const chart = addPicture(
    addCard(grid, spec),
    spec,
    (pen, scales) => paintWater(pen, scales, run, rowLanes(hasSniffer), view.now),
    key,
  );
  chart.options.layout.padding.top = 14;
  return (now) => {
    const slots = Math.min(
      Math.max(chart.width / SLOT_PIXELS, (LEAST_CROSSING_S * setting.speed) / setting.slot_s),
      KEPT_SLOTS,
    );
    const max = Math.max(now, slots * setting.slot_s);
    view.now = now;
    Object.assign(chart.options.scales.x, { min: max - slots * setting.slot_s, max });
    chart.options.scales.y.max = setting.channels + (run.hasOutsiders ? 0.5 : -0.5);
    chart.update();
  };
}
