// Draws the frames that the server worked out, for the replay and for any other page with a table.
// It knows no rules, and only ever sets text as text.
globalThis.Escoba = (() => {
  const SVG = "http://www.w3.org/2000/svg";
  const SEVENS_ROW = 2; // of the tally

  function element(tag, className, ...children) {
    const made = document.createElement(tag);
    if (className) made.className = className;
    made.append(...children);
    return made;
  }

  function shape(tag, attributes, ...children) {
    const made = document.createElementNS(SVG, tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    made.append(...children);
    return made;
  }

  const cardName = (name) => document.getElementById(`card-${name}`).dataset.name;

  // Long names often differ only at the end.
  function shortened(name) {
    const letters = [...name];
    return letters.length > 40 ? `${letters.slice(0, 24).join("")}…${letters.slice(-10).join("")}` : name;
  }

  // With no name it lies face down.
  function card(name, ...classes) {
    const label = name ? cardName(name) : document.querySelector(".felt").dataset.hiddenCard;
    const face = shape("use", { href: `#card-${name ?? "back"}` });
    const svg = shape("svg", { viewBox: "0 0 200 310", role: "img", "aria-label": label }, face);
    svg.classList.add("playing-card", ...classes.filter(Boolean));
    return svg;
  }

  function sideMark(side) {
    const mark = element("span", `side-mark side-${side}`, "ABCD"[side]);
    mark.setAttribute("aria-hidden", "true");
    return mark;
  }

  // `felt` is the element that felt.html makes, and `seats` holds the names.
  class CardTable {
    constructor(felt, seats) {
      Object.assign(this, { felt, seats });
      felt.dataset.seats = seats.length;
    }

    // With `seat`, the other hands lie face down. `offer(drawn, name, place)` may wrap each card of
    // that seat's hand and of the table, for a person to pick.
    draw(frame, { seat = null, offer = (drawn) => drawn } = {}) {
      this.#drawSeats(frame, seat, offer);
      const sweeps = ["score", "opening"].includes(frame.event);
      const captures = frame.takes.length > 0;
      const cards = frame.table.map((name) => {
        const look = sweeps || frame.takes.includes(name) ? "taken" : captures && "idle";
        return offer(card(name, look), name, "table");
      });
      if (frame.card) cards.push(card(frame.card, "arriving", captures ? "capturing" : "discarded"));
      this.#part("table-cards").replaceChildren(...cards);
      this.#part("table-cards").dataset.crowd = [5, 8, 12].filter((most) => cards.length > most).length;
      this.#part("stock").replaceChildren(...(frame.deck ? [card(null)] : []));
      this.#part("deck-size").textContent = frame.deck;
      this.#part("stamp").hidden = !frame.escoba;
    }

    #drawSeats(frame, view, offer) {
      const near = view ?? 0;
      const sides = frame.scores.length;
      const drawn = this.seats.map((name, seat) => {
        const side = seat % sides;
        const hand = frame.hands[seat].map((held) => {
          if (view === null) return card(held);
          return seat === view ? offer(card(held), held, "hand") : card(null);
        });
        const label = Object.assign(element("span", "name", shortened(name)), { title: name, translate: false });
        const plate = element("div", "plate", sideMark(side), label);
        if (frame.faulted[side]) plate.append(element("i", "forfeited", this.felt.dataset.forfeited));
        else if (seat !== near && side === near % sides) plate.append(element("i", "partner", this.felt.dataset.partner));
        plate.append(element("b", "", frame.scores[side]));
        return element("div", seat === frame.seat ? "seat active" : "seat", plate, element("div", "hand", ...hand));
      });
      // Play goes to the right, so the next seat is at the right-hand end.
      this.#part("far-seats").replaceChildren(...[...drawn.slice(near + 1), ...drawn.slice(0, near)].reverse());
      this.#part("near-seat").replaceChildren(drawn[near]);
    }

    #part(id) {
      return this.felt.querySelector(`#${id}`);
    }
  }

  // `table` is the element that tally.html makes. Once a round is scored, points stand beside counts.
  function drawTally(table, frame) {
    table.classList.toggle("scored", frame.points.length > 0);
    frame.piles.forEach((counts, side) => {
      [...table.tBodies[0].rows].forEach((row, kind) => {
        const points = frame.points[side]?.[kind];
        const isTotal = kind === counts.length;
        const won = points || (isTotal && points === 0) ? [element("b", "won", `+${points}`)] : [];
        row.cells[side + 1].replaceChildren(counts[kind] ?? "", ...won);
        const behind = kind === SEVENS_ROW && frame.setenta[side];
        if (behind) row.cells[side + 1].append(element("span", "setenta", ...behind.map((name) => card(name))));
      });
      table.tFoot.rows[0].cells[side + 1].textContent = frame.scores[side];
    });
  }

  // Space presses a button that was reached by keyboard. One that is clicked gives the focus back,
  // so that Space is still the page's.
  const pressesButton = ({ key, target }) => key === " " && target.matches("button");
  const blurIfClicked = ({ detail, target }) => detail && target.closest("button")?.blur();

  const lineOf = (frame) => (frame.event === "play" ? `${frame.move + 1}. ${frame.text}` : frame.text);

  return { CardTable, blurIfClicked, card, cardName, drawTally, element, lineOf, pressesButton, shape, shortened, sideMark };
})();
