// Plays a game out on the projector, with the coach's graph. It needs table.js and coach.js.
const { CardTable, askCoach, drawChances, drawTally, formatter, settledChances, shortened, sideMark } = Escoba;
const percent = formatter({ style: "percent" });
const SECONDS = { play: 1.2, deal: 1, round: 2, opening: 2.5, score: 3, fault: 4, end: 6 };
const ESCOBA_SECONDS = 2.2;

Escoba.PlayedOut = class {
  #review = null;

  // `root` is what scenes/game.html makes. A whole game would take five minutes, so of the rounds
  // before the last only the escobas and the points are shown.
  constructor(root, fromItsEnd) {
    const { seats, frames } = JSON.parse(root.querySelector("script").textContent);
    const isShown = (frame, at) => !at || frame.round === frames.at(-1).round || frame.escoba || ["score", "fault"].includes(frame.event);
    Object.assign(this, { root, seats, frames, shown: frames.filter(isShown) });
    this.table = new CardTable(root.querySelector(".felt"), seats);
    this.at = fromItsEnd ? this.shown.length - 1 : 0;
    this.#draw();
    if (root.dataset.review) this.#askCoach();
  }

  get seconds() {
    const frame = this.shown[this.at];
    return frame.escoba ? ESCOBA_SECONDS : SECONDS[frame.event];
  }

  // False at either end.
  step(by) {
    if (!this.shown[this.at + by]) return false;
    this.at += by;
    this.#draw();
    return true;
  }

  // The game never waits for the coach, and goes on without a graph until it answers.
  async #askCoach() {
    this.#review = await askCoach(this.root.dataset.review, () => this.root.isConnected);
    if (this.root.isConnected) this.#draw();
  }

  #draw() {
    const frame = this.shown[this.at];
    const part = (selector) => this.root.querySelector(selector);
    this.table.draw(frame);
    drawTally(part("#tally"), frame);
    part("#round").textContent = this.root.dataset.round.replace("{round}", frame.round + 1);
    part("#narration").textContent = this.seats.reduce((text, name) => text.replaceAll(name, () => shortened(name)), frame.text);
    if (!this.#review) return;

    const made = this.frames.slice(0, this.frames.indexOf(frame) + 1).filter((each) => each.event === "play").length;
    part("figure").hidden = false;
    const settled = settledChances(frame);
    drawChances(part("#chances"), this.#review, { at: made, hideLater: true, settled });
    // Each of the two sides judges by its own cards, but a room expects figures that add up to 100.
    const plays = this.#review.plays.slice(0, made);
    const [first, second] = [0, 1].map((side) => settled[side] ?? plays.findLast((each) => each.seat % 2 === side)?.chance ?? 0.5);
    const share = Math.round(50 * (first + 1 - second)) / 100;
    part("#chances-now").replaceChildren(sideMark(0), percent(share), sideMark(1), percent(1 - share));
  }
};
