// One Night Werewolf. At night nothing that depends on a card may change the layout, a colour or a delay:
// secrets are in the held card, and in one line of small print whose box never changes its size.

/** @import { Secrets, View } from "./types" */

import { Choice } from "./choice.js";
import { createDeckPicker } from "./deck-picker.js";
import { emblem } from "./emblems.js";
import { createOwnCard } from "./own-card.js";
import { createRetelling, fates, outcome } from "./reveal.js";
import { glossary, orderStrip } from "./roles.js";
import { aboutPlaces, retell } from "./story.js";
import { createTable } from "./table.js";
import { announcement, calledName, hintFor } from "./wording.js";

const EXTRA_SECONDS = 60;

export const soloOptions = { step_seconds: 10, day_seconds: 120 };
export const ownRanking = true;
export const replayPace = 1500;
export const optionEditors = { deck: createDeckPicker };

/** A live region is read out whenever it is written to. @type {(element: HTMLElement, text: string) => void} */
function say(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** @type {(context: BoardContext) => Board<View>} */
export function createBoard(context) {
  const { h, t, fill, players, replay } = context;
  /** @type {Frame<View>} */
  let frame;
  const choice = new Choice();
  const ownCard = createOwnCard(context);
  const table = createTable(context, (position) => {
    choice.tap(position);
    drawChoice();
  });

  /** @type {(name: string, label: string, onclick: () => void) => HTMLElement} */
  const button = (name, label, onclick) => h("button", { type: "button", class: name, onclick }, label);
  const order = h("div");
  const status = h("p", { class: "status", role: "status" });
  const about = h("p", { class: "ww-about" });
  const hint = h("p", { class: "ww-hint", "aria-live": "polite" });
  const skip = button("ww-skip", t("werewolf.skip"), () =>
    choice.declining ? answer(choice.declining) : say(hint, t("werewolf.hint.must")),
  );
  const confirm = button("ww-confirm primary grow", "", () => choice.move && answer(choice.move));
  const extend = button("ww-extend", t("werewolf.extend"), () => context.extend(EXTRA_SECONDS));
  const actions = h("div", { class: "row tight ww-actions" }, skip, extend, confirm);
  const closing = h("div", { class: "ww-closing" });
  const goOn = button("primary", t("werewolf.go_on"), () => context.move([]));
  const dialog = h("dialog", { "aria-label": t("werewolf.action_over") }, closing, goOn);
  const retelling = h("div");
  const play = h("div", { class: "ww-play" }, table.element, hint, actions);
  const scene = h(
    "div",
    { class: "ww-scene" },
    order,
    h("div", null, status, about),
    h("div", { class: "ww-stage" }, play, dialog, ownCard.sheet),
    ownCard.button,
    retelling,
  );
  const record = h("section", { class: "card" });
  const roles = h("section", { class: "card" });
  const element = h("div", { class: "werewolf stack" }, scene, record, roles);

  /** @param {number[]} move */
  function answer(move) {
    const real = choice.question?.real;
    choice.settle();
    if (real) context.move(move);
    else drawChoice();
  }

  function offerTime() {
    extend.hidden = scene.dataset.phase !== "day" || !context.isHost();
  }

  function drawChoice() {
    const { view, seat, result } = frame;
    /** @type {Secrets | undefined} */
    const secrets = frame.secrets;
    const playing = seat !== undefined && !replay && !result;
    const dark = view.phase === "night" || view.phase === "confirm";
    if (playing) choice.follow(frame, players.length);
    const swap = frame.animate ? secrets?.history.at(-1) : undefined;
    table.draw(
      {
        cards: secrets?.cards,
        votes: secrets?.votes,
        swapping: view.phase === "night" && swap?.step === view.step ? swap?.swapped : undefined,
        marked: choice.picked,
        open: playing ? (choice.question?.moves.flat() ?? []) : undefined,
      },
      seat,
    );
    say(hint, hintFor(t, frame, choice));
    const [place] = choice.picked;
    fill(
      confirm,
      h(
        "span",
        null,
        dark || place === undefined
          ? t("werewolf.confirm")
          : aboutPlaces(context, `werewolf.confirm.${view.phase}`, { place }),
      ),
    );
    confirm.setAttribute("aria-disabled", String(!choice.move));
    skip.hidden = !dark;
    offerTime();
    actions.hidden = !playing;
    hint.hidden = replay || Boolean(result);
  }

  /** It covers only the table, so that the night order, one's card and the host's tools stay in reach. */
  function drawDialog() {
    const { view, prompt } = frame;
    const wanted = prompt?.kind === "confirm";
    if (wanted === dialog.open) return;
    const focused = document.activeElement;
    const mayTakeFocus = focused === document.body || (element.contains(focused) && !ownCard.isHeld());
    fill(
      closing,
      wanted && [
        emblem(context, "moon"),
        h("strong", null, t("werewolf.closed", { role: calledName(t, view) })),
      ],
    );
    dialog.open = play.inert = wanted;
    if (mayTakeFocus) (wanted ? goOn : ownCard.button).focus({ preventScroll: true });
  }

  function drawRecord() {
    const { reveal } = frame.view;
    /** @type {Secrets["history"]} */
    const history = reveal?.history ?? frame.secrets?.history ?? [];
    fill(
      record,
      reveal && [h("h2", null, t("werewolf.fates")), fates(context, reveal)],
      history.length > 0 && [
        h("h2", null, t("werewolf.story")),
        h(
          "ol",
          { class: "list ww-story" },
          history.map((action) => h("li", null, retell(context, action))),
        ),
      ],
    );
    record.hidden = !record.hasChildNodes();
  }

  // The host can change in a long day, and that brings no frame.
  const hostWatch = setInterval(offerTime, 1000);

  return {
    element,
    render(next) {
      frame = next;
      const { view, seat } = frame;
      scene.dataset.phase = view.phase;
      fill(order, orderStrip(context, view.roles, view.step));
      fill(roles, h("h2", null, t("werewolf.order")), glossary(context, view.roles));
      const [headline, detail] = announcement(t, frame);
      say(status, headline);
      say(about, detail);
      ownCard.draw(view);
      drawChoice();
      drawDialog();
      drawRecord();
      fill(
        retelling,
        view.reveal && createRetelling(context, view.reveal, (spread) => table.draw(spread, seat)),
      );
    },
    headline: ({ view }) => (view.reveal ? outcome(t, view.reveal) : undefined),
    dispose() {
      clearInterval(hostWatch);
      ownCard.dispose();
    },
  };
}
