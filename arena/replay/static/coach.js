// Draws what the coach says: a move's alternatives, and the chance of winning. It needs table.js.
(() => {
  const { card, element, shape } = Escoba;
  const MOST_LISTED = 4;
  const PLAYS_IN_A_ROUND = 36;
  const RETRY_MS = 2000;
  const formatter = (options) => new Intl.NumberFormat(document.documentElement.lang, options).format;
  const signed = formatter({ minimumFractionDigits: 2, maximumFractionDigits: 2, signDisplay: "exceptZero" });
  const percent = formatter({ style: "percent", minimumFractionDigits: 1, maximumFractionDigits: 1 });

  function drawn(move) {
    const [played, takes] = move.split(":");
    const taken = takes?.split("+").map((name) => card(name));
    const parts = taken ? [card(played), "+", ...taken] : [document.querySelector(".felt").dataset.discard, card(played)];
    return element("span", "drawn-move", ...parts);
  }

  // The best of `moves`, each with its chance and its lead, and `played` among them however bad it was.
  function alternatives(moves, played = null) {
    const others = MOST_LISTED - moves.slice(MOST_LISTED).some(({ move }) => move === played);
    const items = moves.flatMap(({ move, chance, lead }, place) => {
      if (place >= others && move !== played) return [];
      const item = element("li", "", drawn(move), element("b", "", percent(chance)), element("span", "lead", signed(lead)));
      if (move === played) item.setAttribute("aria-current", "true");
      return [item];
    });
    return element("ol", "alternatives", ...items);
  }

  // Waits for a busy coach or a restarting arena. Null if there is no review to be had.
  async function askCoach(address, isWanted = () => true) {
    while (isWanted()) {
      const answer = await fetch(address).catch(() => null);
      const mayPass = !answer || [429, 502, 503, 504].includes(answer.status);
      if (!mayPass) return answer.ok && !answer.redirected ? answer.json() : null;
      await new Promise((wake) => setTimeout(wake, RETRY_MS));
    }
    return null;
  }

  // By side, the chance of winning that forfeits have settled, or null. A review has only plays.
  function settledChances({ faulted }) {
    const isAlone = faulted.filter((out) => !out).length === 1;
    return faulted.map((out) => (out ? 0 : isAlone ? 1 : null));
  }

  // A line for each side, through its own plays, each as the seat that made it saw the game.
  // `at` counts the plays made so far. With `hideLater`, the lines end there. With `seat`, only
  // that seat's plays are drawn, so that nothing hints at another hand. `settled` is as at their end.
  // Returns how many plays wide it is: with `hideLater`, only as far as the end of this round.
  function drawChances(svg, { plays, sides }, { at = plays.length, seat = null, hideLater = false, settled = [] } = {}) {
    const roundStart = at && at - 1 - plays[at - 1].move;
    const width = hideLater ? roundStart + PLAYS_IN_A_ROUND : Math.max(plays.length, 1); // a forfeit may come before any play
    const x = (count) => `${(100 * count) / width}%`;
    const y = (chance) => `${96 - 92 * chance}%`;
    const upright = (count, name) => shape("line", { class: name, x1: x(count), x2: x(count), y1: "0%", y2: "100%" });
    const rounds = plays.flatMap((play, index) => (index && index < width && !play.move ? [upright(index, "grid")] : []));
    const even = shape("line", { class: "grid", x1: "0%", x2: "100%", y1: y(0.5), y2: y(0.5) });
    const known = plays
      .map((play, index) => ({ ...play, count: index + 1 }))
      .filter((play) => (seat === null || play.seat === seat) && !(hideLater && play.count > at));
    const lines = Array.from({ length: sides }, (_, side) => {
      const own = known.filter((play) => play.seat % sides === side);
      if (own.length && settled[side] != null) own.push({ count: hideLater ? at : plays.length, chance: settled[side] });
      const points = own.map((play) => `${play.count},${96 - 92 * play.chance}`).join(" ");
      const stretched = { viewBox: `0 0 ${width} 100`, preserveAspectRatio: "none", class: `side-${side}` };
      return shape("svg", stretched, shape("polyline", { points }));
    });
    const marks = known
      .filter((play) => play.mistake)
      .map((play) => shape("circle", { class: `side-${play.seat % sides}`, cx: x(play.count), cy: y(play.chance), r: 4 }));
    svg.classList.add("chances");
    svg.replaceChildren(even, ...rounds, ...lines, ...marks, upright(at, "now"));
    return width;
  }

  Object.assign(Escoba, { alternatives, askCoach, drawChances, formatter, percent, settledChances });
})();
