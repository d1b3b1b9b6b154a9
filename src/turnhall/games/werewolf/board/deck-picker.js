// The lobby's editor for the deck. Every deck that seats those who are here is saved at once, so the cards
// that are shown are those that will be dealt. Any other is a draft, on which no match starts.

import { CARDS, CENTRE_CARDS, RECOMMENDED, ROLES, rolesIn, warningsFor } from "./box.js";
import { emblem } from "./emblems.js";
import { glossary } from "./roles.js";

const TABLE_SIZES = Object.keys(RECOMMENDED).map(Number);
const [FEWEST, MOST] = [Math.min(...TABLE_SIZES), Math.max(...TABLE_SIZES)];
/** @type {(role: string) => number[]} */
const cardsOf = (role) => [...CARDS.keys()].filter((index) => CARDS[index] === role);

/** @type {(toolkit: Toolkit, change: (deck: number[] | null) => Promise<void>) => OptionEditor} */
export function createDeckPicker(toolkit, change) {
  const { h, t, fill } = toolkit;
  const presets = h("div", { class: "ww-presets", role: "group", "aria-label": t("werewolf.deck.presets") });
  const box = h("div", { class: "ww-box", role: "group", "aria-label": t("option.deck") });
  const count = h("strong", { class: "ww-count" });
  const summary = h("div", { class: "stack tight", role: "status" });
  const inPlay = h("div");
  const allRoles = h("details", null, h("summary", null, t("werewolf.deck.all")), glossary(toolkit, ROLES));
  const element = h(
    "div",
    { class: "werewolf ww-deck stack" },
    h("h3", null, t("option.deck")),
    presets,
    count,
    box,
    summary,
    inPlay,
    allRoles,
  );
  /** @type {number[] | null} */
  let saved = null;
  /** @type {number[] | undefined} The cards as the host has picked them, until the server has answered. */
  let draft;
  /** @type {number[] | undefined} */
  let sent;
  let present = 0;
  /** The number of players for which the automatic deck would be dealt. */
  let expected = FEWEST;
  let most = MOST;
  let withBots = false;
  let editable = false;

  const shown = () => draft ?? saved ?? RECOMMENDED[expected] ?? [];
  /** The table that is nearest to suiting the shown cards. */
  const seats = () => Math.max(Math.min(shown().length - CENTRE_CARDS, most), present, FEWEST);
  const missingCards = () => seats() + CENTRE_CARDS - shown().length;

  async function saveDraft() {
    const deck = draft;
    if (!deck || deck === sent || missingCards()) return;
    sent = deck;
    await change(deck);
    // If it was refused, the saved deck is shown again.
    if (draft === deck) pick(undefined);
  }

  /** @param {number[] | undefined} deck */
  function pick(deck) {
    draft = deck;
    draw();
    element.dispatchEvent(new Event("input", { bubbles: true }));
    saveDraft();
  }

  /** @param {number} card */
  function toggle(card) {
    const cards = CARDS[card] === "mason" ? cardsOf("mason") : [card];
    const others = shown().filter((index) => !cards.includes(index));
    pick(shown().includes(card) ? others : [...others, ...cards].sort((a, b) => a - b));
  }

  /** @param {number | null} size */
  function presetButton(size) {
    const unfit = size !== null && (size < present || size > most);
    const onclick = () => {
      if (unfit) return;
      pick(size === null ? undefined : RECOMMENDED[size]?.slice());
      if (size === null) change(null);
    };
    const attributes = {
      type: "button",
      "data-key": `preset-${size}`,
      "aria-pressed": size === null ? !saved && !draft : String(draft ?? saved) === String(RECOMMENDED[size]),
      "aria-disabled": unfit,
      "aria-label": size && t("werewolf.deck.players", { count: size }),
      onclick,
    };
    return h("button", attributes, size ?? t("werewolf.deck.auto"));
  }

  /** @type {(role: string, card: number) => HTMLElement} */
  function cardButton(role, card) {
    const pressed = shown().includes(card);
    return h(
      "button",
      { type: "button", "data-key": `card-${card}`, "aria-pressed": pressed, onclick: () => toggle(card) },
      emblem(toolkit, role),
      h("span", null, t(`werewolf.role.${role}`)),
    );
  }

  function problem() {
    const missing = missingCards();
    return missing
      ? t(`werewolf.deck.${missing > 0 ? "add" : "remove"}`, { count: Math.abs(missing) })
      : undefined;
  }

  /** What the deck means for who can play. */
  function standing() {
    if (!saved && !draft) return h("p", { class: "muted small" }, t("werewolf.deck.follows"));
    const spare = seats() - present;
    const advice = spare
      ? present >= FEWEST && t("werewolf.deck.shrink", { count: spare })
      : seats() < most && t("werewolf.deck.grow");
    const fact = t(spare ? "werewolf.deck.waits" : "werewolf.deck.fixed", { seats: seats(), present });
    return h("p", { class: "ww-warning" }, fact, editable && advice && [" ", advice]);
  }

  function draw() {
    const roles = rolesIn(shown());
    const counts = { have: roles.length, need: seats() + CENTRE_CARDS };
    fill(
      presets,
      h("span", { class: "muted small" }, t("werewolf.deck.presets")),
      [null, ...TABLE_SIZES].map(presetButton),
    );
    fill(
      box,
      ROLES.map((role) => cardsOf(role).map((card) => cardButton(role, card))),
    );
    fill(count, t("werewolf.deck.count", counts), " · ", t("werewolf.deck.players", { count: seats() }));
    fill(
      summary,
      !missingCards() && standing(),
      warningsFor(roles).map((warning) => h("p", { class: "ww-warning" }, t(`werewolf.warning.${warning}`))),
      withBots && h("p", { class: "muted small" }, t("werewolf.about.bots")),
    );
    fill(inPlay, glossary(toolkit, roles));
    for (const part of [presets, box, allRoles]) part.hidden = !editable;
    inPlay.hidden = editable;
  }

  return {
    element,
    problem,
    update(value, room, mayEdit) {
      [saved, present, editable] = [value, room.members.length, mayEdit];
      expected = Math.max(present + (room.missing ?? 0), FEWEST);
      // A tournament's form has no room that more players could join.
      most = room.code ? MOST : present;
      withBots = room.members.some(({ bot }) => bot);
      if (!editable) draft = undefined;
      draw();
      saveDraft();
    },
  };
}
