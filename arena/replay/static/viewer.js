// Draws the frames that the server worked out. Text is only ever set as text.
(() => {
  const byId = (id) => document.getElementById(id);
  const words = byId("viewer").dataset;
  const { seats, cardNames, frames } = JSON.parse(byId("game").textContent);
  const SVG = "http://www.w3.org/2000/svg";
  const STEP_MS = 1300;
  const ICONS = { play: "M7 4l13 8-13 8z", pause: "M6 5h4v14H6zM14 5h4v14h-4z" };
  let at = 0;
  let timer = null;
  let listedRound = null;

  function element(tag, className, ...children) {
    const made = document.createElement(tag);
    if (className) made.className = className;
    made.append(...children);
    return made;
  }

  function card(name, ...classes) {
    const svg = document.createElementNS(SVG, "svg");
    svg.setAttribute("viewBox", "0 0 200 310");
    svg.setAttribute("role", "img");
    svg.setAttribute("aria-label", name ? cardNames[name] : words.hiddenCard);
    svg.classList.add("playing-card", ...classes.filter(Boolean));
    svg.appendChild(document.createElementNS(SVG, "use")).setAttribute("href", `#card-${name ?? "back"}`);
    return svg;
  }

  function drawSeats(frame) {
    const view = byId("view").value;
    const drawn = seats.map((name, seat) => {
      const hand = frame.hands[seat].map((held) => card(view === "" || +view === seat ? held : null));
      const score = frame.scores[seat % frame.scores.length];
      const plate = element("div", "plate", element("span", "", name), element("b", "", score));
      return element("div", seat === frame.seat ? "seat active" : "seat", plate, element("div", "hand", ...hand));
    });
    const near = +view;
    // Play goes to the right, so the next seat is at the right-hand end.
    const far = [...drawn.slice(near + 1), ...drawn.slice(0, near)].reverse();
    byId("far-seats").classList.toggle("many", far.length > 1);
    byId("far-seats").replaceChildren(...far);
    byId("near-seat").replaceChildren(drawn[near]);
  }

  function drawTable(frame) {
    const captures = frame.takes.length > 0;
    const cards = frame.table.map((name) => {
      const taken = frame.takes.includes(name) || frame.event === "score";
      return card(name, taken ? "taken" : captures && "idle");
    });
    if (frame.card) cards.push(card(frame.card, "arriving", captures ? "capturing" : "discarded"));
    byId("table-cards").replaceChildren(...cards);
    byId("stock").replaceChildren(...(frame.deck ? [card(null)] : []));
    byId("deck-size").textContent = frame.deck;
    byId("stamp").hidden = !frame.escoba;
  }

  function drawTally(frame) {
    const scored = frame.points.length > 0;
    const fill = (row, values) => values.forEach((value, side) => (row.cells[side + 1].textContent = value ?? ""));
    [...byId("kinds").rows].forEach((row, kind) => fill(row, (scored ? frame.points : frame.piles).map((side) => side[kind])));
    fill(byId("scores"), frame.scores);
    byId("kinds").closest("table").classList.toggle("scored", scored);
    byId("kinds").lastElementChild.hidden = !scored;
    byId("piles-title").hidden = scored;
    byId("points-title").hidden = !scored;
  }

  function drawMoves(frame) {
    const list = byId("moves");
    if (listedRound !== frame.round) {
      listedRound = frame.round;
      const items = frames.flatMap((each, index) => {
        if (each.round !== frame.round) return [];
        const button = element("button", "", each.event === "play" ? `${each.move + 1}. ${each.text}` : each.text);
        Object.assign(button, { type: "button", value: index, tabIndex: -1, onclick: () => jump(index) });
        return [element("li", "", button)];
      });
      list.replaceChildren(...items);
    }
    list.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const current = list.querySelector(`[value="${at}"]`);
    current.setAttribute("aria-current", "step");
    list.scrollTop = current.offsetTop - list.clientHeight / 2;
  }

  // Round and move count from 0 in a link, as in a record's faults.
  function anchor({ event, round, move }) {
    if (event === "end") return "#end";
    return `#r${round}` + ({ round: "", score: "-points", deal: `m${move}-deal`, fault: `m${move}-fault` }[event] ?? `m${move}`);
  }

  function show(index) {
    at = Math.max(0, Math.min(frames.length - 1, index));
    const frame = frames[at];
    drawSeats(frame);
    drawTable(frame);
    drawTally(frame);
    drawMoves(frame);
    byId("narration").textContent = frame.text;
    const label = ["play", "fault"].includes(frame.event) ? words.position : words.round;
    const position = label.replace("{round}", frame.round + 1).replace("{move}", frame.move + 1);
    Object.assign(byId("position"), { textContent: position, href: anchor(frame) });
    byId("slider").value = at;
    byId("slider").setAttribute("aria-valuetext", position);
    if (at === frames.length - 1) setPlaying(false);
    rememberSoon();
  }

  // Browsers refuse a flood of changes to the address, which a held key would cause.
  let remembering = null;
  function rememberSoon() {
    clearTimeout(remembering);
    remembering = setTimeout(() => history.replaceState(null, "", anchor(frames[at])), 200);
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
    Home: "first", End: "last", " ": "play",
  };

  for (const [id, action] of Object.entries(actions)) byId(id)?.addEventListener("click", action);
  document.addEventListener("keydown", (event) => {
    const ownsKey = event.target.matches(event.key === " " ? "select, button, summary" : "select");
    if (!KEYS[event.key] || ownsKey || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    actions[KEYS[event.key]]();
  });
  byId("slider").max = frames.length - 1;
  byId("slider").addEventListener("input", (event) => jump(+event.target.value));
  byId("view").addEventListener("change", () => show(at));

  function followLink() {
    const find = (hash) => frames.findIndex((frame) => anchor(frame) === hash);
    jump([find(location.hash), find(`${location.hash}-fault`), 0].find((index) => index >= 0));
  }
  addEventListener("hashchange", followLink);
  followLink();
})();
