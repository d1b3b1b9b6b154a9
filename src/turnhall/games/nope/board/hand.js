// One's own cards, and under them all that a move needs: the set being built, its choices and the buttons.

import { byColor } from "./cards.js";
import { createKeys } from "./keys.js";
import { nameTag } from "./names.js";
import { obstacleTo } from "./obstacles.js";
import { putsOf, putsWith } from "./picks.js";

/** @import { Kit } from "./cards.js" */
/** @import { Card, Choice, Color, Move, View } from "./types.js" */
/** @typedef {{card: Card, place: number}} Held A card and its place in the view's hand, which tells copies apart. */
/** @typedef {{main: string, hint?: string, refused?: boolean}} Advice */

/** @type {(keyof Choice)[]} */
const CHOICES = ["select", "selectValue", "selectedColor"];
const MUST_PUT = "refusal.you can serve the demand, so you must put";
const WRONG_COUNT = "refusal.put exactly {count} {cards}, or one action card";

/** @type {(held: Held[]) => Card[]} */
const cardsOf = (held) => held.map(({ card }) => card);

/** The styles take whichever of these numbers of rows gives the largest cards. */
const ROWS = [1, 2, 3, 4, 5];

export class Hand {
  /** In the order that they will land. @type {Held[]} */
  #picked = [];
  /** @type {Choice} */
  #wishes = {};
  /** @type {Held[]} */
  #held = [];
  /** @type {Move[]} */
  #moves = [];
  /** @type {View | undefined} */
  #view;
  #drawn = false;
  #situation = "";
  /** Why the last press did nothing. */
  #obstacle = "";

  /** @param {Kit} kit @param {() => void} onChange */
  constructor(kit, onChange) {
    this.kit = kit;
    this.onChange = onChange;
    this.cards = kit.h("div", { class: "hand", role: "group", "aria-label": kit.t("nope.hand") });
    this.choices = kit.h("div", { class: "choices" });
    this.dock = kit.h("div", { class: "dock" });
    this.keys = createKeys(this.cards, this.choices, this.dock);
  }

  /** @type {(frame: Frame<View>, drawn: boolean) => void} `drawn`: the hand's last card is new. */
  show({ view, prompt, result }, drawn) {
    // A pause or a lost link takes the prompt away for a while, and must not undo a half-built set.
    const situation = JSON.stringify([view.hand, view.turn, view.taken]);
    if (situation !== this.#situation) {
      this.#picked = [];
      this.#wishes = {};
      this.#held = (view.hand ?? []).map((card, place) => ({ card, place }));
      this.#held.sort((a, b) => byColor(a.card, b.card));
    }
    const isNew = situation !== this.#situation || Boolean(prompt) !== this.#moves.length > 0;
    if (isNew) this.#obstacle = "";
    this.#situation = situation;
    this.#view = view;
    this.#drawn = drawn;
    this.#moves = prompt?.moves ?? [];
    this.cards.hidden = !this.#held.length;
    this.dock.hidden = !this.#held.length || Boolean(result);
    for (const rows of ROWS) {
      this.cards.style.setProperty(`--across-${rows}`, String(Math.ceil(this.#held.length / rows)));
    }
    this.#draw();
    if (isNew && prompt) this.keys.toFirstStep();
  }

  /** What to do next, or `standing` without a prompt. @type {(standing: Advice) => Advice} */
  advice(standing) {
    const advice = this.#moves.length ? this.#nextStep() : standing;
    return this.#obstacle ? { main: advice.main, hint: this.#obstacle, refused: true } : advice;
  }

  /** @returns {Advice} */
  #nextStep() {
    const { t, art } = this.kit;
    const top = this.#picked.at(-1)?.card;
    const count = this.#demanded;
    if (!top) {
      const pass = this.#pass?.type;
      const hasSet = this.#moves.some((move) => move.cards?.length === count);
      if (!pass)
        return { main: t("nope.must_put"), hint: t(hasSet ? "nope.choose" : "nope.must_act", { count }) };
      const mayPut = this.#moves.length > 1;
      return { main: t(`nope.do.${pass}`), hint: t(mayPut ? "nope.may_put" : "nope.cannot_put") };
    }
    if (!this.#put) {
      return { main: t("nope.more", { count: count - this.#picked.length }), hint: t("nope.last_on_top") };
    }
    const main = t("nope.on_top", { card: art.name(top) });
    if (this.#picked.length === this.#held.length) return { main, hint: t("nope.last_cards") };
    if (this.#picked.length > 1) return { main, hint: t("nope.reorder") };
    return { main, hint: t(`nope.effect.${top.type}`) };
  }

  get #demanded() {
    return this.#view?.demand.count ?? 1;
  }

  get #pass() {
    return this.#moves.find((move) => move.type !== "put");
  }

  /** The listed puts of the picked cards. A lone selection card has one for each way to choose. */
  get #variants() {
    return putsOf(this.#moves, cardsOf(this.#picked));
  }

  /** @returns {Move | undefined} */
  get #put() {
    const wished = (/** @type {Move} */ move) =>
      CHOICES.every((field) => !(field in move) || (this.#wishes[field] ?? move[field]) === move[field]);
    const listed = this.#variants.find(wished);
    return listed && { ...listed, cards: cardsOf(this.#picked) };
  }

  /** @param {Held[]} held */
  #fits(held) {
    return putsWith(this.#moves, cardsOf(held)).length > 0;
  }

  /** @param {Held[]} picked */
  #pick(picked) {
    this.#picked = picked;
    this.#obstacle = "";
    this.#draw();
    this.onChange();
  }

  /** @param {string} key */
  #refuse(key) {
    this.#obstacle = this.kit.t(this.#moves.length ? key : "nope.not_now", { count: this.#demanded });
    this.onChange();
  }

  /** @param {Held} held @param {MouseEvent} event */
  #toggle(held, event) {
    const others = this.#picked.filter((each) => each !== held);
    if (others.length === this.#picked.length) {
      // One card too many pushes out the earliest.
      while (others.length && !this.#fits([...others, held])) others.shift();
      others.push(held);
    }
    this.#pick(others);
    const byKeyboard = event.detail === 0;
    if (byKeyboard && this.#put) this.keys.toLastStep();
  }

  /**
   * A string for `action` is the key of the words that say why the button cannot be used. Such a button
   * is only marked as disabled, so that it keeps the focus and can give that reason when pressed.
   * @type {(key: string, action: ((event: MouseEvent) => void) | string, attributes: Attributes, ...label: Child[]) => HTMLElement}
   */
  #button(key, action, attributes, ...label) {
    const onclick = typeof action === "string" ? () => this.#refuse(action) : action;
    const own = { type: "button", "data-key": key, "aria-disabled": onclick !== action, onclick };
    return this.kit.h("button", { ...own, ...attributes }, label);
  }

  #draw() {
    const { t, fill, move } = this.kit;
    const [put, pass] = [this.#put, this.#pass];
    const picked = this.#moves.length ? this.#picked : [];
    this.cards.classList.toggle("asked", this.#moves.length > 0);
    fill(
      this.cards,
      this.#held.map((held) => this.#handCard(held, picked, put ? [] : picked)),
    );
    const passing = { class: pass && !picked.length ? "primary" : null };
    const passWord = t(this.#view?.taken && this.#moves.length ? "nope.nope" : "nope.take");
    const putAction = put ? () => move(put) : WRONG_COUNT;
    fill(this.choices, put?.select && this.#choices(put));
    fill(
      this.dock,
      this.#tray(picked, Boolean(put)),
      this.#button("put", putAction, { class: put ? "primary" : null }, t("nope.put")),
      this.#button("pass", pass ? () => move(pass) : MUST_PUT, passing, passWord),
    );
  }

  /** @type {(held: Held, picked: Held[], unfinished: Held[]) => HTMLElement} */
  #handCard(held, picked, unfinished) {
    const { h, t, art, options } = this.kit;
    const { demand } = /** @type {View} */ (this.#view);
    const chosen = picked.includes(held);
    const playable = chosen || this.#fits([...unfinished, held]);
    const isNew = this.#drawn && held.place === this.#held.length - 1;
    return this.#button(
      `card-${held.place}`,
      playable
        ? (event) => this.#toggle(held, event)
        : obstacleTo(held.card, cardsOf(unfinished), demand, options.rules),
      { "aria-pressed": chosen, tabindex: playable ? null : -1 },
      art.face(held.card),
      chosen && h("span", { class: "tick", "aria-hidden": true }, "✓"),
      isNew && h("span", { class: "flag" }, t("nope.new")),
    );
  }

  /** @type {(picked: Held[], complete: boolean) => HTMLElement} */
  #tray(picked, complete) {
    const { h, t, art } = this.kit;
    const places = complete ? picked.length : this.#demanded;
    const slots = Array.from({ length: this.#moves.length ? places : 0 }, (_, index) => {
      const held = picked[index];
      const flag = index === places - 1 && h("span", { class: "flag" }, t("nope.top"));
      if (!held) return h("span", { class: "slot", "aria-hidden": true }, flag);
      const others = picked.filter((each) => each !== held);
      const isLast = index === picked.length - 1;
      const label = t(isLast ? "nope.take_back" : "nope.raise", { card: art.name(held.card) });
      const tap = () => {
        // The slot is about to go, and would take the focus with it.
        if (isLast) /** @type {HTMLElement} */ (this.cards.children[this.#held.indexOf(held)]).focus();
        this.#pick(isLast ? others : [...others, held]);
      };
      const attributes = { class: "slot", "aria-label": flag ? `${label}, ${t("nope.top")}` : label };
      return this.#button(`set-${held.place}`, tap, attributes, art.face(held.card), flag);
    });
    return h("div", { class: "tray", role: "group", "aria-label": t("nope.set") }, slots);
  }

  /** @param {Move} put */
  #choices(put) {
    const { h, t } = this.kit;
    return CHOICES.map((field) => {
      const values = [...new Set(this.#variants.map((move) => move[field]))];
      const onlyRival = field === "select" && this.#neighbour(1) === this.#neighbour(-1);
      if (values.length < 2 || onlyRival) return null;
      const option = (/** @type {Choice[keyof Choice]} */ value) => {
        const wish = () => {
          this.#wishes = { ...this.#wishes, [field]: value };
          this.#draw();
        };
        const pressed = { "aria-pressed": put[field] === value };
        return this.#button(`${field}-${value}`, wish, pressed, this.#wording(field, value));
      };
      const label = t(`nope.choice.${field}`);
      return h(
        "div",
        { class: field, role: "group", "aria-label": label },
        h("span", { "aria-hidden": true }, label),
        values.map(option),
      );
    });
  }

  /** @type {(field: keyof Choice, value: Choice[keyof Choice]) => Child} */
  #wording(field, value) {
    const { h, t, art, players, avatar } = this.kit;
    if (field === "selectValue") return value;
    if (field === "selectedColor") {
      return [art.wanted([/** @type {Color} */ (value)]), h("span", { class: "unseen" }, t(`nope.${value}`))];
    }
    const seat = this.#neighbour(Number(value));
    return [avatar(players[seat]?.name ?? "", seat), nameTag(this.kit, seat)];
  }

  /** Whom a direction means: the nearest seat that way with cards. @param {number} step */
  #neighbour(step) {
    const { hand_sizes: sizes, turn } = /** @type {View} */ (this.#view);
    const around = sizes.map((_, distance) => (turn + step * (distance + 1) + sizes.length) % sizes.length);
    return around.find((seat) => sizes[seat]) ?? turn;
  }
}
