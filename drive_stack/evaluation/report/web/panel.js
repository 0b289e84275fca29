// The chain from words to planner at one moment. Text only ever enters the page as text.

const byId = (id) => document.getElementById(id);

function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

function amount(value, unit) {
  if (value === null) return unit === "m_s" ? "nobody" : "∞";
  return `${value.toFixed(2)} ${unit === "m_s" ? "m/s" : unit}`;
}

/** The latest tick at a time, as its phase and its place in that. */
function tickAt(phases, time) {
  const phase = phases.findLast(({ time_s }) => time_s[0] <= time) ?? phases[0];
  return { phase, tick: Math.max(phase.time_s.findLastIndex((t) => t <= time), 0) };
}

function showDialogue(events, time) {
  const latest = (kind) => events.findLast((e) => e.kind === kind && e.time_s <= time);
  const [words, reply] = [latest("words"), latest("reply")];
  byId("words").textContent = words ? `“${words.text}”` : "";
  byId("reply").textContent = reply ? `Car, at ${reply.time_s.toFixed(1)} s: ${reply.text}` : "";
  events.forEach((event, i) => {
    byId("events").children[i].classList.toggle("later", event.time_s > time);
  });
}

function showPlan(steps, { step, outcome }) {
  const present = outcome ? (outcome === "done" ? "done" : "failed") : "current";
  const stage = (i) => (i < step ? "done" : i === step ? present : "");
  byId("plan").replaceChildren(...steps.map((text, i) => element("li", stage(i), text)));
}

function showScript({ script, line, fired }, predicates, tick) {
  const lines = script ? script.split("\n") : [];
  const stage = (i) => (i < line ? "passed" : i > line ? "" : fired ? "active fired" : "active");
  byId("script").replaceChildren(...lines.map((text, i) => element("li", stage(i), text)));
  const rows = predicates.map(({ text, unit, values, truths }) => {
    const truth = String(Boolean(truths[tick]));
    const cells = [text, unit ? amount(values[tick], unit) : "", truth];
    return element("tr", truth, ...cells.map((cell) => element("td", "", cell)));
  });
  byId("predicates").replaceChildren(...rows);
}

function showDecision({ requested, planner, reason, binding, emergency, fault }) {
  const rows = [
    ["Requested", requested, ""],
    ["Granted", planner, planner === requested ? "" : "warn"],
    ["Bound by", binding || "nothing", ""],
    ["Reason", reason, ""],
    ["Emergency", emergency, "bad"],
    ["Fault", fault, "bad"],
  ].filter(([, text]) => text);
  byId("decision").replaceChildren(
    ...rows.flatMap(([name, text, style]) => [element("dt", "", name), element("dd", style, text)]),
  );
}

/** Returns the inner loop's state at that frame. */
function showPanel(run, frame) {
  const time = run.time_s[frame];
  const speed = run.speed_mps[frame];
  const { phase, tick } = tickAt(run.phases, time);
  showDialogue(run.events, time);
  showPlan(run.plans[phase.state.task] ?? [], phase.state);
  showScript(phase.state, phase.predicates, tick);
  showDecision(phase.state);
  byId("now-speed").textContent = `${speed.toFixed(1)} m/s (${(speed * 3.6).toFixed(0)} km/h)`;
  const scored = run.footage.ttc_s[frame];
  byId("now-ttc").textContent =
    amount(phase.ttc_front_s[tick], "s") + (scored === null ? "" : `, ${scored} s as scored`);
  return phase.state;
}
