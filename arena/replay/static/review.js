// The coach's part of the replay. In one seat's view it speaks only of that seat's own plays.
(() => {
  const { alternatives, askCoach, drawChances, element, formatter, percent, settledChances, sideMark } = Escoba;
  const byId = (id) => document.getElementById(id);
  const roughly = formatter({ style: "percent" });
  const isSeen = (play, view) => view === null || play.seat === view;

  class Review {
    // `jump(index)` shows a frame, and `seats` holds the names.
    constructor(review, frames, jump, seats) {
      Object.assign(this, { review, frames, jump, seats, words: byId("coach").dataset });
      const places = frames.flatMap((frame, index) => (frame.event === "play" ? [index] : []));
      this.plays = review.plays.map((play, count) => ({ ...play, index: places[count] }));
      this.playOf = new Map(this.plays.map((play) => [frames[play.index], play]));
      byId("outlook").hidden = byId("next-mistake").hidden = false;
      byId("chances").addEventListener("click", ({ clientX }) => {
        const { left, width } = byId("chances").getBoundingClientRect();
        const count = Math.min(Math.round((this.playsWide * (clientX - left)) / width), places.length);
        jump(places[count - 1] ?? 0);
      });
    }

    draw(at, view) {
      const { review, words } = this;
      const made = this.plays.filter((play) => play.index <= at);
      this.hasSeenTheEnd ||= at === this.frames.length - 1;
      const hideLater = view !== null || !this.hasSeenTheEnd;
      const settled = settledChances(this.frames.at(hideLater ? at : -1));
      this.playsWide = drawChances(byId("chances"), review, { at: made.length, seat: view, hideLater, settled });
      const latest = Array.from({ length: review.sides }, (_, side) => {
        const play = made.findLast((each) => isSeen(each, view) && each.seat % review.sides === side);
        const chance = settledChances(this.frames[at])[side] ?? play?.chance;
        return chance === undefined ? [] : [sideMark(side), roughly(chance)];
      });
      byId("chances-now").replaceChildren(...latest.flat());
      byId("mistakes").textContent = `(${this.#mistakes(view).length})`;

      const play = this.playOf.get(this.frames[at]);
      const shown = play && isSeen(play, view) ? play : null;
      byId("verdict").textContent = shown ? this.#verdict(shown) : play ? words.unseen : words.idle;
      byId("verdict").classList.toggle("mistake", Boolean(shown?.mistake));
      byId("why").textContent = shown?.mistake ? shown.why : "";
      byId("figures").hidden = !shown?.moves.length;
      byId("alternatives").replaceChildren(shown?.moves.length ? alternatives(shown.moves, shown.played) : "");
    }

    // For a line of the list of moves.
    mark(frame, view) {
      const play = this.playOf.get(frame);
      return play?.mistake && isSeen(play, view) ? element("span", "lost", ` ○ −${percent(play.chance_lost)}`) : "";
    }

    // `step` is 1 or -1. It goes round from the last to the first.
    goToMistake(at, view, step) {
      const places = this.#mistakes(view).map((play) => play.index);
      if (step < 0) places.reverse();
      if (places.length) this.jump(places.find((index) => step * (index - at) > 0) ?? places[0]);
      else byId("verdict").textContent = this.words.noMore;
      byId("coach").scrollIntoView({ block: "nearest" }); // on a phone it lies below the table
    }

    #mistakes(view) {
      return this.plays.filter((play) => play.mistake && isSeen(play, view));
    }

    #verdict({ moves, chance_lost: lost, mistake, theme, method, seat }) {
      const { words, review } = this;
      if (!moves.length) return words.noChoice;
      const said = mistake ? words.mistake.replace("{theme}", review.themes[theme].name) : lost >= 0.0005 ? words.close : words.best;
      const whose = mistake ? `${this.seats[seat]} · ` : "";
      return whose + said.replace("{lost}", percent(lost)) + (method === "exact" ? ` ${words.exact}` : "");
    }
  }

  // The single file holds its review. The site's page asks for it, and so never waits for it.
  Escoba.loadReview = async (frames, jump, seats) => {
    if (!byId("coach")) return null;
    const { address, failed } = byId("coach").dataset;
    const review = address ? await askCoach(address) : JSON.parse(byId("review").textContent);
    if (!review) byId("verdict").textContent = failed;
    return review && new Review(review, frames, jump, seats);
  };
})();
