// Asks for the present ten times a second, and draws it with the report page's shapes.

const PERIOD_MS = 100;
const LEVELS = ["good", "warn", "bad", "bad"];

const byId = (id) => document.getElementById(id);
const ask = async (path) => (await fetch(path)).json();

function writeLines(id, lines) {
  const paragraphs = lines.map(([className, textContent]) =>
    Object.assign(document.createElement("p"), { className, textContent }),
  );
  byId(id).replaceChildren(...paragraphs);
}

function setState(text, level) {
  Object.assign(byId("state"), { textContent: text, className: `badge ${level}` });
}

function drawScenery(scenery) {
  const layer = byId("scenery");
  layer.replaceChildren();
  for (const name of [...AREAS, ...LINES]) {
    const lines = AREAS.includes(name) ? scenery[name].flat() : scenery[name];
    addShape(layer, "path", { class: name, d: outline(lines) });
  }
}

function drawPicture({ ego, agents, signals, path, caption, alarm }) {
  const layer = byId("moving");
  layer.replaceChildren();
  for (const [colour, line] of signals) {
    addShape(layer, "path", { class: "signal", "data-colour": colour, d: outline([line]) });
  }
  if (path.length) {
    addShape(layer, "path", { class: alarm ? "trail alarm" : "trail", d: outline([path]) });
  }
  for (const [kind, x, y, heading, ...size] of [...agents, ego]) {
    place(addActor(layer, { name: kind, kind, size }), [x, y, heading]);
  }
  const [, x, y, heading] = ego;
  const camera = `scale(1 -1) rotate(${-degrees(heading)}) translate(${-x} ${-y})`;
  byId("world").setAttribute("transform", camera);
  Object.assign(byId("caption"), { textContent: caption.join(" · "), className: alarm ? "bad" : "" });
}

let drawnOrigin = "";

async function refresh() {
  const now = await ask("now");
  if (!now) return;
  writeLines("said", now.said);
  writeLines("health", now.health.map(([level, text]) => [LEVELS[level], text]));
  byId("script").textContent = now.script;
  if (!now.picture) return;
  if (`${now.picture.origin}` !== drawnOrigin) {
    const { origin, scenery } = await ask("scenery");
    if (`${origin}` !== `${now.picture.origin}`) return;
    drawScenery(scenery);
    drawnOrigin = `${origin}`;
  }
  drawPicture(now.picture);
  setState(now.fresh ? "live" : "no scene", now.fresh ? "good" : "bad");
}

for (;;) {
  const pause = new Promise((resolve) => setTimeout(resolve, PERIOD_MS));
  await refresh().catch(() => setState("ended", "warn"));
  await pause;
}
