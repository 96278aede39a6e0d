// Changes to the run: a form for the sea and for each entry, and word of how each change went.
"use strict";

const SECTIONS = { jammer: "jammers", node: "nodes", modem: "modems", primary: "primaries", sniffer: "sniffers" };

const entryPath = ({ role, entry }) => `${SECTIONS[role]}.${entry}`;
const placePath = ({ role, name }) => `${SECTIONS[role]}.${name}.at`;
const withSecret = (path) => `${path}${location.search}`;

const notice = Object.assign(add(document.body, "div", "", "notice"), { role: "status" });

// A warning stays until it is closed, or until the next change.
function tell(text, isWarning) {
  Object.assign(notice, { textContent: text, className: isWarning ? "notice warning" : "notice" });
  clearTimeout(tell.timer);
  if (isWarning) add(notice, "button", "Close").onclick = () => notice.replaceChildren();
  else tell.timer = setTimeout(() => notice.replaceChildren(), 3000);
}

// By path: {value, slot}, until the run has got there. The slot is Infinity until the run answers.
const awaited = new Map();

async function change(path, value) {
  const wish = { value, slot: Infinity };
  awaited.set(path, wish);
  const reply = await fetch(withSecret("set"), { method: "POST", body: JSON.stringify({ [path]: value }) })
    .then((response) => response.json())
    .catch(() => ({ error: "the run cannot be reached" }));
  const time = timeScale(run.state.setting);
  wish.slot = reply.slot ?? -Infinity;
  if (reply.error) tell(`Not changed: ${reply.error.replace(/^refused: /, "")}.`, true);
  else
    tell(
      `${path} changes ${time.slotted ? "in" : "at"} ${time.moment(reply.slot, reply.time_s)}${reply.warnings.map((warning) => `, but ${warning}`).join("")}.`,
      reply.warnings.length > 0,
    );
}

function settleChanges(slotsPlayed) {
  for (const [path, { slot }] of awaited) if (slotsPlayed > slot) awaited.delete(path);
}

function valueText(value) {
  if (!Array.isArray(value)) return String(value ?? "");
  return value.length === 1 && !Array.isArray(value[0])
    ? String(value[0])
    : JSON.stringify(value).replaceAll(",", ", ");
}

// Gives a function that shows the run's value, unless the user's own is on its way or being typed.
function addInput(label, path, { value, choices }) {
  const isFlag = typeof value === "boolean";
  const input = Object.assign(add(label, choices ? "select" : "input"), { name: path });
  for (const choice of choices ?? []) add(input, "option", choice);
  if (!choices) Object.assign(input, { type: isFlag ? "checkbox" : "text", spellcheck: false, autocomplete: "off" });
  let isTyped = false;
  input.oninput = () => {
    isTyped = true;
  };
  input.onblur = () => {
    isTyped = false;
  };
  input.onchange = () => {
    isTyped = false;
    const text = input.value.trim() || "null";
    // A list may be typed without its brackets, as long as its commas cannot be decimal ones.
    change(path, isFlag ? input.checked : /^[^[].*, /.test(text) ? `[${text}]` : text);
  };
  return (now) => {
    if (isTyped || awaited.has(path)) return;
    if (isFlag) input.checked = now;
    else if (input.value !== valueText(now)) input.value = valueText(now);
  };
}

// The members of an entry change together, so a form cannot place those that lie apart.
function controlsOf(state, path, place) {
  const moving = place ? { at: place.at, waypoints: place.waypoints } : {};
  const isOffered = ({ key }) => key !== "active" && (place || !["at", "waypoints", "speed"].includes(key));
  return state.controls[path]
    .filter(isOffered)
    .map((control) => (control.key in moving ? { ...control, value: moving[control.key] } : control));
}

function controlName(path, { key, unit }) {
  const words = key === "at" ? "x, y, depth" : spaced(key);
  const shownUnit = unit || (key === "waypoints" ? "m" : keyWords(`${path}.${key}`).unit);
  return shownUnit ? `${words} (${shownUnit})` : words;
}

// Gives {details, refresh(state, place)}. Its form is made when it is opened.
function addEntry(list, path, title, kind) {
  const box = add(list, "div", "", "entry");
  const details = add(box, "details");
  const note = add(add(details, "summary", `${title} `), "span", kind, "note");
  const form = add(details, "div");
  const switchLabel = kind && add(box, "label");
  const showActive = kind && addInput(switchLabel, `${path}.active`, { value: true });
  if (kind) switchLabel.append("on");
  const inputs = new Map();
  const refresh = (state, place) => {
    const valueOf = (wanted) => state.controls[path].find(({ key }) => key === wanted)?.value;
    if (kind) showActive(valueOf("active"));
    if (kind === "jammer") show(note, valueOf("strategy") === "none" ? "silent: choose a strategy" : kind);
    if (!details.open) return;
    const controls = controlsOf(state, path, place);
    for (const [key, { label }] of inputs)
      label.style.display = controls.some((control) => control.key === key) ? "" : "none";
    for (const control of controls) {
      if (!inputs.has(control.key)) {
        const label = add(form, "label", controlName(path, control));
        inputs.set(control.key, { label, show: addInput(label, `${path}.${control.key}`, control) });
      }
      inputs.get(control.key).show(control.value);
    }
  };
  return { details, refresh };
}

function addControls(grid, run) {
  const card = addCard(grid, {
    title: "Controls",
    width: "third controls",
    note: `A change acts ${timeScale(run.state.setting).slotted ? "at the next slot" : "shortly"}, and joins the saved scenario.`,
  });
  const fieldset = add(card, "fieldset", "", "entries");
  const entries = new Map();
  for (const role of Object.keys(SECTIONS)) {
    for (const actor of run.actors.filter((one) => one.role === role)) {
      if (entries.has(entryPath(actor))) continue;
      const entry = addEntry(fieldset, entryPath(actor), actor.entry, role);
      entry.details.open = role === "jammer" && !entries.size;
      entries.set(entryPath(actor), entry);
    }
  }
  entries.set("sea", addEntry(fieldset, "sea", "The sea", ""));
  const refresh = () => {
    const places = new Map(
      run.actors.filter(({ name, entry }) => name === entry).map((actor) => [entryPath(actor), actor]),
    );
    for (const [path, entry] of entries) entry.refresh(run.state, places.get(path));
    fieldset.disabled = !run.isLive;
  };
  fieldset.addEventListener("toggle", refresh, true);
  const reveal = (actor) => {
    for (const [path, { details }] of entries) details.open = path === entryPath(actor);
    fieldset.scrollTop +=
      entries.get(entryPath(actor)).details.getBoundingClientRect().top - fieldset.getBoundingClientRect().top - 8;
  };
  return { refresh, reveal };
}
