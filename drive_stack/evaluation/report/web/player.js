// Holds the moment on show, and lets the play button, scrubber, keys, charts and events move it.

const FRAMES_PER_S = 10;

const run = JSON.parse(byId("run").textContent);
const lastFrame = run.time_s.length - 1;
const showView = createView(run.footage);
const [playButton, scrubber] = [byId("play"), byId("scrubber")];

let position = 0; // In frames, and between them while playing.
let shown = { frame: null, state: null };
let animation = null;

function show(wanted) {
  position = Math.min(Math.max(wanted, 0), lastFrame);
  const frame = Math.floor(position);
  if (frame !== shown.frame) {
    shown = { frame, state: showPanel(run, frame) };
    scrubber.value = frame;
    scrubber.ariaValueText = byId("clock").textContent = `${run.time_s[frame].toFixed(1)} s`;
  }
  showView(frame, position - frame, shown.state.watched);
  byId("charts").style.setProperty("--now", position / (lastFrame || 1));
}

function setAnimation(request) {
  animation = request;
  playButton.classList.toggle("playing", request !== null);
  playButton.ariaLabel = request === null ? "Play" : "Pause";
}

function seek(frame) {
  cancelAnimationFrame(animation);
  setAnimation(null);
  show(Math.round(frame));
}

function playOrPause() {
  if (animation !== null) return seek(shown.frame);
  if (position === lastFrame) show(0);
  let before = null;
  setAnimation(
    requestAnimationFrame(function advance(now) {
      // A tab that was hidden goes on from where it was.
      show(position + Math.min(((now - (before ?? now)) / 1000) * FRAMES_PER_S, FRAMES_PER_S));
      before = now;
      setAnimation(position < lastFrame ? requestAnimationFrame(advance) : null);
    }),
  );
}

function onKey(event) {
  const stride = event.shiftKey ? FRAMES_PER_S : 1;
  const action = {
    " ": playOrPause,
    ArrowLeft: () => seek(shown.frame - stride),
    ArrowRight: () => seek(shown.frame + stride),
    Home: () => seek(0),
    End: () => seek(lastFrame),
  }[event.key];
  const pressesButton = event.key === " " && event.target.matches("button");
  if (!action || pressesButton || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
}

function onPointer(event) {
  const { left, width } = event.currentTarget.getBoundingClientRect();
  if (event.buttons === 1) seek(((event.clientX - left) / width) * lastFrame);
}

function followAddress() {
  seek((Number(new URLSearchParams(location.hash.slice(1)).get("t")) || 0) * FRAMES_PER_S);
}

playButton.addEventListener("click", playOrPause);
scrubber.addEventListener("input", () => seek(scrubber.valueAsNumber));
addEventListener("keydown", onKey);
addEventListener("hashchange", followAddress);
for (const chart of document.querySelectorAll(".timed")) {
  chart.addEventListener("pointerdown", onPointer);
  chart.addEventListener("pointermove", onPointer);
}
document.querySelectorAll("#events button").forEach((button, i) => {
  button.addEventListener("click", () => {
    seek(run.events[i].time_s * FRAMES_PER_S);
    byId("world").ownerSVGElement.scrollIntoView({ block: "nearest" });
  });
});
followAddress();
