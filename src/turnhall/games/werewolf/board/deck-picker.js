// The lobby's editor for the deck. The host's changes stay a draft here until the number of cards is right.

import { CARDS, CENTRE_CARDS, RECOMMENDED, ROLES, rolesIn, warningsFor } from "./box.js";
import { emblem } from "./emblems.js";
import { glossary } from "./roles.js";

const TABLE_SIZES = Object.keys(RECOMMENDED).map(Number);
/** @type {(role: string) => number[]} */
const cardsOf = (role) => [...CARDS.keys()].filter((index) => CARDS[index] === role);

/** @type {(toolkit: Toolkit, change: (deck: number[] | null) => void) => OptionEditor} */
export function createDeckPicker(toolkit, change) {
  const { h, t, fill } = toolkit;
  const presets = h("div", { class: "ww-presets", role: "group", "aria-label": t("werewolf.deck.presets") });
  const box = h("div", { class: "ww-box", role: "group", "aria-label": t("option.deck") });
  const count = h("strong", { class: "ww-count" });
  const summary = h("div", { class: "stack tight", role: "status" });
  const inPlay = h("div");
  const allRoles = h("details", null, h("summary", null, t("werewolf.deck.all")), glossary(toolkit, ROLES));
  /** @type {number[] | null} */
  let agreed = null;
  /** @type {number[] | undefined} */
  let draft;
  let present = 0;
  let editable = false;

  const seats = () => Math.max(agreed ? agreed.length - CENTRE_CARDS : Math.min(...TABLE_SIZES), present);
  const shown = () => draft ?? agreed ?? RECOMMENDED[seats()] ?? [];

  /** @param {number} card */
  function toggle(card) {
    const cards = CARDS[card] === "mason" ? cardsOf("mason") : [card];
    const others = shown().filter((index) => !cards.includes(index));
    draft = shown().includes(card) ? others : [...others, ...cards].sort((a, b) => a - b);
    if (draft.length === seats() + CENTRE_CARDS) change(draft);
    draw();
  }

  /** @param {number | null} size */
  function presetButton(size) {
    const tooSmall = size !== null && size < present;
    const onclick = () => {
      if (tooSmall) return;
      draft = undefined;
      change(size === null ? null : (RECOMMENDED[size] ?? null));
      draw();
    };
    const attributes = {
      type: "button",
      "data-key": `preset-${size}`,
      "aria-pressed": size === (agreed && seats()),
      "aria-disabled": tooSmall,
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

  function standing() {
    const missing = seats() + CENTRE_CARDS - shown().length;
    if (missing) return t(`werewolf.deck.${missing > 0 ? "add" : "remove"}`, { count: Math.abs(missing) });
    if (!agreed && !draft) return t("werewolf.deck.follows");
    return t(seats() > present ? "werewolf.deck.waits" : "werewolf.deck.fixed", { seats: seats(), present });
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
      h("p", { class: counts.have === counts.need ? "muted small" : "ww-warning" }, standing()),
      warningsFor(roles).map((warning) => h("p", { class: "ww-warning" }, t(`werewolf.warning.${warning}`))),
    );
    fill(inPlay, glossary(toolkit, roles));
    for (const part of [presets, box, allRoles]) part.hidden = !editable;
    inPlay.hidden = editable;
  }

  return {
    element: h(
      "div",
      { class: "werewolf ww-deck stack" },
      h("h3", null, t("option.deck")),
      presets,
      count,
      box,
      summary,
      inPlay,
      allRoles,
    ),
    update(value, room, mayEdit) {
      [agreed, present, editable] = [value, room.members.length, mayEdit];
      if (!editable || String(draft) === String(agreed)) draft = undefined;
      draw();
    },
  };
}
