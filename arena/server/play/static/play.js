// A person's game against a bot. The server knows the rules, and sends only what this seat may see.
(() => {
  const { CardTable, drawTally, element, lineOf } = Escoba;
  const byId = (id) => document.getElementById(id);
  const root = byId("friendly");
  const words = root.dataset;
  const table = new CardTable(document.querySelector(".felt"), JSON.parse(words.seats));
  const PAUSES_MS = { own: 600, other: 1300, deal: 500 };
  const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));
  const told = [];
  let game = null;
  let choosing = false;
  let card = null;
  let takes = new Set();

  // Waits out a restart of the arena. Sending a move again is safe, since it names its turn.
  async function ask(path, fields) {
    const options = fields && { method: "POST", body: new URLSearchParams({ key: words.key, ...fields }) };
    for (;;) {
      const response = await fetch(`${words.address}/${path}?since=${told.length}`, options).catch(() => null);
      const answered = response && response.status < 500;
      byId("offline").hidden = Boolean(answered);
      if (answered && (!response.ok || response.redirected)) location.reload(); // the page says why
      const reply = answered && (await response.json().catch(() => null));
      if (reply) return reply;
      await sleep(1500);
    }
  }

  function draw(frame, offer) {
    table.draw(frame, { seat: 0, offer });
    drawTally(byId("tally"), frame);
    const lines = told.filter((each) => each.round === frame.round).map(lineOf);
    byId("moves").replaceChildren(...lines.map((line) => element("li", "", element("span", "", line))));
    byId("moves").scrollTop = byId("moves").scrollHeight;
  }

  function say(text, isRefusal = false) {
    byId("narration").textContent = text;
    byId("narration").classList.toggle("refusal", isRefusal);
  }

  function showButtons(state) {
    root.dataset.state = state;
    for (const button of root.querySelectorAll("[data-when]")) button.hidden = !button.dataset.when.split(" ").includes(state);
    for (const button of root.querySelectorAll("#send, #hint")) button.disabled = state !== "your_turn";
  }

  async function tell(frame) {
    told.push(frame);
    if (frame.event === "end") return;
    if (frame.event === "score" && !(game.state === "over" && frame.round === game.position.round)) {
      draw(frame);
      say(frame.text);
      showButtons("scored");
      byId("go-on").focus();
      await new Promise((goOn) => (byId("go-on").onclick = goOn));
      showButtons("waiting");
    } else if (!byId("hurry").checked) {
      draw(frame);
      say(frame.text);
      await sleep(PAUSES_MS[["deal", "round"].includes(frame.event) ? "deal" : frame.seat === 0 ? "own" : "other"]);
    }
  }

  async function follow(reply) {
    for (;;) {
      game = reply.game;
      for (const frame of game.frames) await tell(frame);
      if (game.state !== "waiting") break;
      draw(game.position);
      say(game.waiting_for ?? game.position.text);
      reply = await ask("state");
    }
    showButtons(game.state);
    if (game.state === "over") {
      draw(game.position);
      say(game.position.text);
      byId("review").focus({ preventScroll: true });
    } else {
      offerChoice(reply.refusal);
    }
  }

  function offerChoice(refusal) {
    const { hands: [hand], table: lying } = game.position;
    const kept = refusal && hand.includes(card);
    takes = new Set(kept ? lying.filter((name) => takes.has(name)) : []);
    if (!kept) card = hand.length === 1 ? hand[0] : null;
    choosing = true;
    draw(game.position, (drawn, name, place) => {
      const button = element("button", "pick", drawn);
      Object.assign(button, { type: "button", value: name, onclick: () => pick(name, place) });
      return button;
    });
    showChoice();
    const last = told.findLast((frame) => frame.event === "play" && frame.round === game.position.round);
    say(refusal ?? `${last?.text ?? ""} ${words.yourTurn}`, Boolean(refusal));
    root.querySelector(".hand .pick").focus({ preventScroll: true });
  }

  function pick(name, place) {
    if (!choosing) return;
    if (place === "hand") card = card === name ? null : name;
    else if (!takes.delete(name)) takes.add(name);
    showChoice();
  }

  function showChoice() {
    for (const button of root.querySelectorAll(".pick")) {
      button.setAttribute("aria-pressed", button.value === card || takes.has(button.value));
    }
    const worth = [card, ...takes].filter(Boolean).map((name) => +byId(`card-${name}`).dataset.value);
    const sum = worth.reduce((total, value) => total + value, 0);
    byId("sum").textContent = worth.length > 1 ? `${worth.join(" + ")} = ${sum}` : worth.join();
    byId("send").textContent = takes.size ? words.capture : card ? words.discard : words.playCard;
  }

  async function send() {
    if (!choosing) return;
    if (!card) return say(words.pickFirst, true);
    choosing = false;
    showButtons("waiting");
    byId("hints")?.replaceChildren();
    const move = takes.size ? `${card}:${[...takes].join("+")}` : card;
    const reply = await ask("moves", { move, plays: game.plays });
    byId("sum").textContent = "";
    follow(reply);
  }

  async function hint() {
    if (!choosing) return;
    const { plays } = game;
    const reply = await ask("hint");
    if (!choosing || plays !== game.plays) return;
    if (reply.refusal) return say(reply.refusal, true);
    const [played, taken] = reply.moves[0].move.split(":");
    [card, takes] = [played, new Set(taken?.split("+"))];
    showChoice();
    byId("hints").replaceChildren(Escoba.alternatives(reply.moves));
    say(words.hinted);
  }

  function moveFocus(step) {
    const stops = [...root.querySelectorAll(".hand .pick"), ...root.querySelectorAll("#table-cards .pick"), byId("send")];
    stops.at((stops.indexOf(document.activeElement) + step) % stops.length).focus();
  }

  document.addEventListener("keydown", (event) => {
    if (!choosing || event.altKey || event.ctrlKey || event.metaKey) return;
    const held = game.position.hands[0][event.key - 1];
    const actions = { arrowleft: () => moveFocus(-1), arrowright: () => moveFocus(1), p: send, h: byId("hint") && hint };
    const action = held ? () => pick(held, "hand") : actions[event.key.toLowerCase()];
    if (!action) return;
    event.preventDefault();
    action();
  });
  byId("send").addEventListener("click", send);
  byId("hint")?.addEventListener("click", hint);
  byId("hurry").checked = localStorage.hurry === "true";
  byId("hurry").addEventListener("change", ({ target }) => (localStorage.hurry = target.checked));

  // What happened before this page opened is listed, not played out again.
  ask("state").then((reply) => {
    told.push(...reply.game.frames.splice(0));
    follow(reply);
  });
})();
