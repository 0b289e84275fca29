// The bird's-eye view. It is drawn in metres, with the road ahead to the right.

const LIGHTS = ["unknown", "green", "amber", "red"];
const AREAS = ["road", "margins", "crosswalks"];
const LINES = ["edges", "dashes", "solid_lines"];
const SMALLEST_M = 0.8;

function addShape(parent, tag, attributes) {
  const shape = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
  return parent.appendChild(shape);
}

const outline = (lines) => lines.map((line) => `M${line.join("L")}`).join("");
const degrees = (radians) => (radians * 180) / Math.PI;
const mix = (a, b, share) => a + (b - a) * share;
const turn = (a, b, share) => a + Math.atan2(Math.sin(b - a), Math.cos(b - a)) * share;

/** The pose part of the way from a frame to the next, or null where there is none. */
function poseAt(poses, frame, share) {
  const a = poses[frame];
  const b = poses[frame + 1] ?? a;
  return a && [mix(a[0], b[0], share), mix(a[1], b[1], share), turn(a[2], b[2], share)];
}

function addActor(world, { name, kind, size }) {
  const [length, width] = size.map((metres) => Math.max(metres, SMALLEST_M));
  const actor = addShape(world, "g", { class: `actor ${kind}` });
  addShape(actor, "title", {}).textContent = name;
  addShape(actor, "rect", { x: -length / 2, y: -width / 2, width: length, height: width, rx: 0.4 });
  if (kind === "vehicle" || kind === "ego") {
    const d = `M${length / 2 - 1.4} ${-0.38 * width}v${0.76 * width}`;
    addShape(actor, "path", { class: "windscreen", d });
  }
  return actor;
}

function place(actor, pose) {
  actor.style.display = pose ? "" : "none";
  if (!pose) return;
  const [x, y, heading] = pose;
  actor.setAttribute("transform", `translate(${x} ${y}) rotate(${degrees(heading)})`);
}

function createView(footage) {
  const world = document.getElementById("world");
  const addPath = (name, lines) => addShape(world, "path", { class: name, d: outline(lines) });
  for (const name of AREAS) addPath(name, footage.scenery[name].flat());
  for (const name of LINES) addPath(name, footage.scenery[name]);
  const signals = footage.signals.map((signal) => addPath("signal", [signal.line]));
  const trail = addPath("trail", []);
  const actors = footage.actors.map((actor) => addActor(world, actor));
  const ego = addActor(world, { name: "ego", kind: "ego", size: footage.ego_size });

  return function show(frame, share, watched) {
    const pose = poseAt(footage.ego, frame, share);
    const [x, y] = pose;
    const { camera_rad: camera, contacts } = footage;
    const facing = degrees(mix(camera[frame], camera[frame + 1] ?? camera[frame], share));
    world.setAttribute("transform", `scale(1 -1) rotate(${-facing}) translate(${-x} ${-y})`);
    place(ego, pose);
    trail.setAttribute("d", outline([footage.ego.slice(0, frame + 1).map(([x, y]) => [x, y])]));
    footage.signals.forEach(({ colours }, i) => {
      signals[i].dataset.colour = LIGHTS[colours[frame]];
    });
    footage.actors.forEach(({ track, poses }, i) => {
      const hit = contacts.some((contact) => contact.track === track && contact.frame <= frame);
      place(actors[i], poseAt(poses, frame, share));
      actors[i].classList.toggle("watched", watched.includes(track));
      actors[i].classList.toggle("hit", hit);
    });
  };
}
