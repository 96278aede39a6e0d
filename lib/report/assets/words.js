// Metrics and scenario keys in words, with their units, for axes and headings.
"use strict";

const METRIC_WORDS = {
  throughput: "throughput (Acks a slot)",
  jam_probability: "jam probability (share of frames)",
  collision_rate: "collision rate (frames a slot)",
  capacity_share: "capacity (share of the best channel's)",
  message_slots: "time for 10 packets (slots)",
  regret: "regret (Acks)",
  acked: "acknowledged (frames)",
  occupancy: "occupancy (share of time)",
  airtime_share: "airtime (share of time)",
  detection_rate: "detection rate (share of jammed windows)",
  false_alarm_rate: "false-alarm rate (share of other windows)",
  jammed_windows: "jammed (windows)",
  other_windows: "not jammed (windows)",
  emissions: "emissions (bursts)",
  late: "late (commands)",
  slot_s: "length of a slot (s)",
  delivery_ratio: "delivery ratio (share of packets)",
  fairness: "fairness (Jain's index)",
  utilisation: "utilisation (share of time)",
  offered_load: "offered load (air time over time)",
  throughput_bps: "goodput (bit/s)",
  offered: "offered (packets)",
  queued: "still queued (packets)",
  control_frames: "control (frames)",
  "network.delivered": "delivered (packets)",
  bursts: "jammers' bursts (count)",
  bursts_caught: "bursts caught (count)",
  absent_slots: "absence (slots)",
  frames_destroyed: "destroyed (frames)",
  "lost.ack": "Acks lost (frames)",
};
// Where nothing keeps to slots, these are shares of the time.
const UNSLOTTED_WORDS = { throughput: "throughput (share of time)", collision_rate: "collision rate (share of time)" };
const SUFFIX_UNITS = { s: "s", j: "J", bps: "bit/s", db: "dB", hz: "Hz", m: "m" };
const spaced = (path) => path.replace(/[._]/g, " ");

// `path` is as in the summary.
function metricLabel(path) {
  // A program's own numbers have no unit that is known here.
  if (path.startsWith("programs."))
    return path.endsWith(".failed") ? "failed (share of runs)" : spaced(path.split(".").at(-1));
  const name =
    path
      .split(".")
      .slice(/^(network|setting)\./.test(path) ? 1 : 2)
      .join(".") || path;
  const [, kind, cause] = name.match(/^(lost|lost_acks|dropped)\.(.*)/) ?? [];
  const [, stem, suffix] = name.match(/(.*)_([a-z]+)$/) ?? [];
  const counted = { lost: "lost to @ (frames)", lost_acks: "lost to @ (Acks)", dropped: "dropped for @ (packets)" }[
    kind
  ];
  return (
    (DATA.slotted === false ? UNSLOTTED_WORDS[name] : null) ??
    METRIC_WORDS[path] ??
    METRIC_WORDS[name] ??
    counted?.replace("@", spaced(cause)) ??
    (SUFFIX_UNITS[suffix] ? `${spaced(stem)} (${SUFFIX_UNITS[suffix]})` : `${spaced(name)} (frames)`)
  );
}

// By a key's path, less any actor: its words, and the unit of a bare number.
const KEY_WORDS = {
  duration: ["length of the run", "s"],
  slots: ["length of the run", "slots"],
  warmup: ["warm-up", "slots"],
  stop: ["length of the run", "s"],
  authenticate: ["authentication"],
  "timing.slot": ["length of a slot", "s"],
  "timing.guard": ["guard time", "s"],
  "timing.sense": ["sensing time", "s"],
  "band.from": ["lower edge of the band", "Hz"],
  "band.to": ["upper edge of the band", "Hz"],
  "band.channels": ["number of channels"],
  "sensing.false_alarm": ["false-alarm probability"],
  "sensing.miss": ["miss probability"],
  "sea.wind": ["wind speed", "m/s"],
  "sea.shipping": ["shipping activity"],
  "sea.sound_speed": ["sound speed", "m/s"],
  "sea.spreading": ["spreading exponent"],
  "sea.depth": ["water depth", "m"],
  "sea.bottom": ["bottom"],
  "sea.bottom.speed": ["sound speed in the bottom", "m/s"],
  "sea.bottom.density": ["bottom's density over the water's"],
  "sea.bottom.attenuation": ["attenuation in the bottom", "dB a wavelength"],
  "sea.absorption": ["absorption", "dB/km"],
  "sea.temperature": ["temperature", "°C"],
  "sea.salinity": ["salinity", "PSU"],
  "sea.ph": ["pH"],
  "sea.fading": ["fading"],
  "sea.fading.slow": ["slow fading's deviation", "dB"],
  "sea.fading.slow_time": ["slow fading's correlation time", "s"],
  "sea.fading.fast_time": ["fast fading's correlation time", "s"],
  "sea.fading.rice": ["Rice factor"],
  "reception.equaliser": ["equaliser's span", "s"],
  "reception.doppler_tolerance": ["Doppler tolerance", "m/s"],
  "network.mac": ["MAC"],
  "network.routing": ["routing"],
  "network.retries": ["retries on a hop"],
  "network.queue": ["queue length", "packets"],
  "network.max_delay": ["longest delay allowed for", "s"],
  "network.guard": ["guard time", "s"],
  "network.pipe": ["pipe's radius", "m"],
  preamble: ["preamble", "s"],
  reaction: ["reaction time", "s"],
  burst: ["burst length", "s"],
  period: ["pulse period", "s"],
  propulsion: ["propulsion at 1 m/s", "W"],
  "network.backoff": ["backoff", "s"],
  "network.beacon": ["beacon interval", "s"],
  at: ["position", "m"],
  "at.0": ["x position", "m"],
  "at.1": ["y position", "m"],
  "at.2": ["depth", "m"],
  speed: ["speed", "m/s"],
  level: ["source level", "dB"],
  levels: ["source levels", "dB"],
  count: ["number"],
  payload: ["payload", "B"],
  bit_rate: ["bit rate", "bit/s"],
  "code.gain": ["coding gain", "dB"],
  "traffic.poisson": ["mean packet interval", "s"],
  "traffic.every": ["packet interval", "s"],
  battery: ["battery", "J"],
  energy: ["energy", "J"],
  "draw.transmit": ["power to transmit", "W"],
  "draw.listen": ["power to listen", "W"],
  "draw.sleep": ["power asleep", "W"],
  busy_to_idle: ["chance of busy → idle"],
  idle_to_busy: ["chance of idle → busy"],
  width: ["width", "channels"],
  dwell: ["dwell", "slots"],
  keep: ["share of samples kept"],
  full_scale: ["full scale", "dB"],
  dynamic_range: ["dynamic range", "dB"],
  "mab_aca.training": ["training", "slots"],
  loss: ["loss", "dB"],
  delay: ["delay", "s"],
};

// Gives {words, unit}. `path` is as for --set.
function keyWords(path) {
  const [, section, name, rest = path] =
    path.match(/^(primaries|nodes|jammers|sniffers|modems|links)\.([^.]+)\.(.+)/) ?? [];
  const [words = spaced(rest), unit] = Object.hasOwn(KEY_WORDS, rest) ? KEY_WORDS[rest] : [];
  if (section && rest === "count")
    return { words: name === "*" ? `${section} in each entry` : `number of ${section} (${name})` };
  const owner = name === "*" ? `all ${section}` : section === "links" ? `link ${name}` : name;
  return { words: section ? `${words} of ${owner}` : words, unit };
}
