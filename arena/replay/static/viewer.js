// The replay: steps through a game's frames, and keeps its place and view in the address.
(() => {
  const { CardTable, blurIfClicked, drawTally, element, lineOf, pressesButton } = Escoba;
  const byId = (id) => document.getElementById(id);
  const words = byId("viewer").dataset;
  const { seats, bots, frames, notes } = JSON.parse(byId("game").textContent);
  const table = new CardTable(document.querySelector(".felt"), seats);
  const STEP_MS = 1300;
  const ICONS = { play: "M7 4l13 8-13 8z", pause: "M6 5h4v14H6zM14 5h4v14h-4z" };
  let at = 0;
  let view = null; // the seat whose view it is
  let timer = null;
  let coach = null; // once there is a review

  // In one seat's view the list ends at this move, since later ones name cards that it cannot see.
  function drawMoves(frame) {
    const list = byId("moves");
    const items = frames.flatMap((each, index) => {
      if (each.round !== frame.round || (view !== null && index > at)) return [];
      const button = element("button", "", lineOf(each), coach?.mark(each, view) ?? "");
      Object.assign(button, { type: "button", tabIndex: -1, onclick: () => jump(index) });
      if (index === at) button.setAttribute("aria-current", "step");
      return [element("li", "", button)];
    });
    list.replaceChildren(...items);
    list.scrollTop = list.querySelector("[aria-current]").offsetTop - list.clientHeight / 2;
  }

  function drawNote(frame) {
    const mayShow = frame.event === "play" && (view === null || view === frame.seat);
    const said = mayShow ? notes.filter(({ round, move }) => round === frame.round && move === frame.move) : [];
    byId("note").hidden = !said.length;
    byId("note").lastElementChild.textContent = said.map((note) => note.text).join("\n");
  }

  // Round and move count from 0 in a link, as in a record's faults.
  function placeOf({ event, round, move }) {
    if (event === "end") return "end";
    const within = { round: "", opening: "-opening", score: "-points", deal: `m${move}-deal`, fault: `m${move}-fault` };
    return `r${round}${within[event] ?? `m${move}`}`;
  }

  const anchor = () => `#${placeOf(frames[at])}${view === null ? "" : `&seat=${view}`}`;

  function show(index) {
    at = Math.max(0, Math.min(frames.length - 1, index));
    const frame = frames[at];
    table.draw(frame, { seat: view });
    drawTally(byId("tally"), frame);
    drawMoves(frame);
    drawNote(frame);
    coach?.draw(at, view);
    byId("view").value = view ?? "";
    byId("narration").textContent = frame.text;
    const label = ["play", "fault"].includes(frame.event) ? words.position : words.round;
    const position = label.replace("{round}", frame.round + 1).replace("{move}", frame.move + 1);
    Object.assign(byId("position"), { textContent: position, href: anchor() });
    // The same seat holds the same cards there, so its view gives nothing away.
    for (const link of document.querySelectorAll("[data-keep-seat]")) link.hash = view === null ? "" : `seat=${view}`;
    byId("slider").value = at;
    byId("slider").setAttribute("aria-valuetext", position);
    if (at === frames.length - 1) setPlaying(false);
    rememberSoon();
  }

  // Browsers refuse a flood of changes to the address, which a held key would cause.
  let remembering = null;
  function remember() {
    clearTimeout(remembering);
    history.replaceState(null, "", anchor());
  }
  function rememberSoon() {
    clearTimeout(remembering);
    remembering = setTimeout(remember, 200);
  }

  function setPlaying(playing) {
    clearInterval(timer);
    timer = playing ? setInterval(() => show(at + 1), STEP_MS) : null;
    const state = playing ? "pause" : "play";
    byId("play").title = words[state];
    byId("play").setAttribute("aria-label", words[state]);
    byId("play").querySelector("path").setAttribute("d", ICONS[state]);
  }

  function jump(index) {
    setPlaying(false);
    show(index);
  }

  const startOf = (round) => frames.findIndex((frame) => frame.round === round);
  const actions = {
    previous: () => jump(at - 1),
    next: () => jump(at + 1),
    "previous-round": () => jump(startOf(frames[Math.max(at - 1, 0)].round)),
    "next-round": () => jump((startOf(frames[at].round + 1) + frames.length) % frames.length),
    "next-mistake": () => coach?.goToMistake(at, view, 1),
    "previous-mistake": () => coach?.goToMistake(at, view, -1),
    first: () => jump(0),
    last: () => jump(frames.length - 1),
    play: () => {
      const start = !timer;
      setPlaying(start);
      if (start) show((at + 1) % frames.length);
    },
  };
  const KEYS = {
    ArrowLeft: "previous", ArrowRight: "next", PageUp: "previous-round", PageDown: "next-round",
    Home: "first", End: "last", " ": "play", m: "next-mistake", M: "previous-mistake",
  };

  // These keys mean the same wherever the focus is in the viewer, or a click would change them.
  // Up and down still choose a view.
  const isOurs = ({ key, target, altKey, ctrlKey, metaKey }) =>
    KEYS[key] && !(altKey || ctrlKey || metaKey || pressesButton({ key, target })) &&
    (target.closest("#viewer") || !target.matches("button, input, select, summary"));
  document.addEventListener("keydown", (event) => {
    if (!isOurs(event)) return;
    event.preventDefault();
    actions[KEYS[event.key]]();
  });
  document.addEventListener("keyup", (event) => isOurs(event) && event.preventDefault());

  for (const [id, action] of Object.entries(actions)) byId(id)?.addEventListener("click", action);
  byId("viewer").addEventListener("click", blurIfClicked);
  // Browsers lend their clipboard only to a page with TLS, a file, or this machine.
  let saying = null;
  byId("position").addEventListener("click", async ({ currentTarget: { href } }) => {
    const isCopied = await navigator.clipboard?.writeText(href).then(() => true, () => false);
    byId("copied").textContent = isCopied ? words.copied : words.notCopied;
    clearTimeout(saying);
    saying = setTimeout(() => (byId("copied").textContent = ""), 4000);
  });
  byId("slider").max = frames.length - 1;
  byId("slider").addEventListener("input", (event) => jump(+event.target.value));
  byId("view").addEventListener("change", ({ target }) => {
    view = target.value === "" ? null : +target.value;
    show(at);
    remember();
  });

  // As in #r0m2&seat=1. A list that knows no seats may say bot=NAME or bot=NAME@VERSION.
  function followLink() {
    const asked = new URLSearchParams(location.hash.slice(1));
    const [place] = asked.keys();
    const seat = bots.findIndex((names, each) => `${each}` === asked.get("seat") || names.includes(asked.get("bot")));
    view = seat < 0 ? null : seat;
    const find = (wanted) => frames.findIndex((frame) => placeOf(frame) === wanted);
    jump([find(place), find(`${place}-fault`), 0].find((index) => index >= 0));
  }
  addEventListener("hashchange", followLink);
  followLink();
  Escoba.loadReview(frames, jump, seats).then((loaded) => {
    coach = loaded;
    if (coach) show(at);
  });
})();
