// Shows a tournament's scenes in turn. The server draws each; this sets the pace, and moves the lines.
const byId = (id) => document.getElementById(id);
const scene = byId("scene");
const calm = matchMedia("(prefers-reduced-motion: reduce)");
const ICONS = { play: "M7 4l13 8-13 8z", pause: "M6 5h4v14H6zM14 5h4v14h-4z" };
const POLL_SECONDS = 1;

let sent = [...scene.children].map((part) => part.outerHTML); // as the server sent them
let wanted = +scene.dataset.number; // ahead of the scene on show while one is being fetched
let game = null; // a scene with steps of its own
let lineOf = new Map(); // where each bot stood in the last standings
let paused = false;
let timer = null;
let request = 0;

const number = () => +scene.dataset.number;
const isLast = () => number() === +scene.dataset.last;

function later(seconds, action) {
  clearTimeout(timer);
  timer = setTimeout(action, seconds * 1000);
}

// At the end of a story that goes on, the last scene is asked for again until another follows it.
function carryOn() {
  clearTimeout(timer);
  if (!isLast()) {
    if (!paused) later(game?.seconds ?? +scene.dataset.seconds, () => step(1));
  } else if (scene.dataset.over !== "true") later(POLL_SECONDS, () => go(number()));
}

function step(by) {
  if (wanted === number() && game?.step(by)) carryOn();
  else go(wanted + by, by < 0);
}

async function go(to, fromItsEnd = false) {
  clearTimeout(timer);
  const own = ++request;
  wanted = Math.max(to, 0);
  const response = await fetch(`${scene.dataset.address}?scene=${wanted}`).catch(() => null);
  if (response?.redirected) return location.reload();
  const html = response?.ok && (await response.text().catch(() => null));
  if (own !== request) return;
  byId("offline").hidden = Boolean(html);
  if (!html) return later(2 * POLL_SECONDS, () => go(to, fromItsEnd));

  const fresh = new DOMParser().parseFromString(html, "text/html").getElementById("scene");
  const before = sent;
  const parts = [...fresh.children];
  sent = parts.map((part) => part.outerHTML);
  parts.forEach((part, at) => sent[at] !== before[at] && scene.children[at].replaceWith(part));
  Object.assign(scene.dataset, fresh.dataset);
  wanted = number();
  if (parts[1].isConnected) begin(fromItsEnd);
  rememberSoon();
  carryOn();
}

function begin(fromItsEnd) {
  const showdown = scene.querySelector(".showdown");
  game = showdown && new Escoba.PlayedOut(showdown, fromItsEnd);
  slideLines();
}

// Each bot's line slides from where that bot stood before.
function slideLines() {
  const lines = [...scene.querySelectorAll(".board:not(.duels) .line")];
  if (!lines.length) return;
  const boxes = lines.map((line) => line.getBoundingClientRect());
  lines.forEach((line, at) => {
    const from = boxes[lineOf.get(line.dataset.bot)];
    if (!from || !line.dataset.bot || calm.matches) return;
    const translate = [`${from.x - boxes[at].x}px ${from.y - boxes[at].y}px`, "0 0"];
    line.animate({ translate }, { duration: 1300, delay: 200, easing: "ease-in-out", fill: "backwards" });
  });
  lineOf = new Map(lines.map((line, at) => [line.dataset.bot, at]));
}

// So that a reload resumes. Browsers refuse a flood of changes, which a held key would cause.
let remembering = null;
function rememberSoon() {
  clearTimeout(remembering);
  remembering = setTimeout(() => history.replaceState(null, "", `?scene=${number()}`), 200);
}

const actions = {
  previous: () => step(-1),
  next: () => step(1),
  "previous-part": () => go(+scene.dataset.before),
  "next-part": () => go(+scene.dataset.after),
  first: () => go(0),
  last: () => go(+scene.dataset.last),
  pause: () => {
    paused = !paused;
    byId("paused").hidden = !paused;
    byId("pause").setAttribute("aria-pressed", paused);
    byId("pause").querySelector("path").setAttribute("d", paused ? ICONS.play : ICONS.pause);
    if (wanted === number()) carryOn();
  },
  "full-screen": () => (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen?.()),
};
// A presenter's remote sends Page Up and Page Down.
const KEYS = {
  ArrowLeft: "previous", ArrowRight: "next", PageUp: "previous", PageDown: "next", ArrowUp: "previous-part",
  ArrowDown: "next-part", Home: "first", End: "last", " ": "pause", f: "full-screen", F: "full-screen",
};
const isOurs = ({ key, altKey, ctrlKey, metaKey }) => KEYS[key] && !(altKey || ctrlKey || metaKey);
document.addEventListener("keydown", (event) => {
  if (!isOurs(event) || Escoba.pressesButton(event)) return;
  event.preventDefault();
  actions[KEYS[event.key]]();
});
document.addEventListener("click", Escoba.blurIfClicked);
for (const [id, action] of Object.entries(actions)) byId(id)?.addEventListener("click", action);

begin(false);
carryOn();
