// One Night Werewolf. At night nothing that depends on a card may change the layout, a colour or a delay:
// secrets are in the held card, and in one line of small print whose box never changes its size.

/** @import { Secrets, View } from "./types" */

import { Choice } from "./choice.js";
import { createDeckPicker } from "./deck-picker.js";
import { createOwnCard } from "./own-card.js";
import { createRetelling, fates, outcome } from "./reveal.js";
import { glossary, orderStrip } from "./roles.js";
import { createStepDialog } from "./step-dialog.js";
import { aboutPlaces, retell } from "./story.js";
import { createTable } from "./table.js";
import { createSpeechForm, createTalkLog } from "./talk.js";
import { announcement, hintFor } from "./wording.js";

export { timeoutNotice } from "./wording.js";

const EXTRA_SECONDS = 60;
const READING_MS_A_CHARACTER = 40;

export const roomOptions = { reading_seconds: 90 };
export const walkInOptions = roomOptions;
export const soloOptions = { step_seconds: 10, day_seconds: 120 };
export const optionBounds = {
  step_seconds: { minimum: 5, maximum: 600 },
  day_seconds: { minimum: 30, maximum: 3600 },
  move_seconds: { minimum: 10, maximum: 600 },
};
export const ownRanking = true;
export const replayPace = 1500;
export const optionEditors = { deck: createDeckPicker };

/** In these phases all know who is asked, and the host may give more time. @param {View | null} view */
const isPublic = (view) => ["reading", "talk", "day"].includes(view?.phase ?? "");

/** Who is awake is a secret, and so is which player holds the Hunter. @param {Update<View>} update */
export const askedInSecret = ({ view }) => !isPublic(view);

/** A live region is read out whenever it is written to. @type {(element: HTMLElement, text: string) => void} */
function say(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** @type {(context: BoardContext) => Board<View>} */
export function createBoard(context) {
  const { h, t, fill, players, options, replay } = context;
  /** @type {Frame<View>} */
  let frame;
  const choice = new Choice();
  const ownCard = createOwnCard(context);
  const dialog = createStepDialog(context);
  const table = createTable(context, (position) => {
    choice.tap(position);
    drawChoice();
  });

  /** @type {(name: string, label: string, onclick: () => void) => HTMLElement} */
  const button = (name, label, onclick) => h("button", { type: "button", class: name, onclick }, label);
  const order = h("div", { class: "ww-strip" });
  const status = h("p", { class: "status", role: "status" });
  const about = h("p", { class: "ww-about" });
  const hint = h("p", { class: "ww-hint", "aria-live": "polite" });
  const skip = button("ww-skip", t("werewolf.skip"), () =>
    choice.declining ? answer(choice.declining) : choice.question && say(hint, t("werewolf.hint.must")),
  );
  const confirm = button("ww-confirm primary grow", "", () => choice.move && answer(choice.move));
  const extendButton = () => button("ww-extend", t("werewolf.extend"), () => context.extend(EXTRA_SECONDS));
  const [extend, extendSpeech] = [extendButton(), extendButton()];
  const speechForm = createSpeechForm(context, extendSpeech);
  const talkLog = createTalkLog(context);
  const stage = h("div", { class: "ww-stage" }, table.element, dialog.element);
  const actions = h("div", { class: "row tight ww-actions" }, skip, extend, confirm);
  const retelling = h("div");
  const scene = h(
    "div",
    { class: "ww-scene" },
    order,
    h("div", { class: "ww-news" }, status, about),
    stage,
    h(
      "div",
      { class: "ww-controls" },
      hint,
      options.talk_rounds > 0 && speechForm.element,
      actions,
      ownCard.button,
      retelling,
    ),
    ownCard.sheet,
  );
  const minutes = h("section", { class: "card" }, h("h2", null, t("werewolf.talk")));
  const record = h("section", { class: "card" });
  const roles = h("section", { class: "card" });
  const element = h("div", { class: "werewolf stack" }, scene, minutes, record, roles);

  /** The seat that is spoken to as "you" about the result. A replay may be anybody's to watch. */
  const me = () => (replay ? undefined : frame.seat);

  /** @param {number[]} move */
  function answer(move) {
    const real = choice.question?.real;
    choice.settle();
    if (real) context.move(move);
    else drawChoice();
  }

  /** @returns {Child} */
  function confirmLabel() {
    const { phase } = frame.view;
    const [place] = choice.picked;
    if (phase === "reading") return t("werewolf.confirm.reading");
    if (phase === "night" || place === undefined) return t("werewolf.confirm");
    return aboutPlaces(context, `werewolf.confirm.${phase}`, { place });
  }

  function drawChoice() {
    const { view, seat, result, left } = frame;
    /** @type {Secrets | undefined} */
    const secrets = frame.secrets;
    const playing = seat !== undefined && !replay && !result && !left;
    choice.follow(frame, players.length, playing);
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
    say(hint, replay || result ? "" : hintFor(t, frame, choice));
    hint.hidden = !hint.textContent;
    fill(confirm, h("span", null, confirmLabel()));
    confirm.setAttribute("aria-disabled", String(!choice.move));
    skip.setAttribute("aria-disabled", String(!choice.question));
    skip.hidden = view.phase !== "night" && view.phase !== "confirm";
    extend.hidden = !isPublic(view) || !context.isHost();
    extendSpeech.hidden = extend.hidden;
    actions.hidden = !playing || view.phase === "talk";
    speechForm.draw(frame, playing);
  }

  function drawTalk() {
    const { phase, talk = [] } = frame.view;
    const place = phase === "talk" ? stage : minutes;
    if (talkLog.element.parentElement !== place) place.append(talkLog.element);
    table.element.hidden = phase === "talk" && !frame.secrets;
    minutes.hidden = phase === "talk" || !talk.length;
    talkLog.draw(talk);
  }

  function drawDialog() {
    const focused = document.activeElement;
    const mayTakeFocus = focused === document.body || (element.contains(focused) && !ownCard.isHeld());
    if (!dialog.draw(frame)) return;
    const { open } = dialog.element;
    table.element.toggleAttribute("inert", open);
    if (mayTakeFocus) (open ? dialog.goOn : ownCard.button).focus({ preventScroll: true });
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
          history.map((action) => h("li", null, retell(context, action, me()))),
        ),
      ],
    );
    record.hidden = !record.hasChildNodes();
  }

  return {
    element,
    render(next) {
      frame = next;
      const { view, seat } = frame;
      scene.dataset.phase = view.phase;
      fill(order, orderStrip(context, view.roles, view.step));
      fill(roles, h("h2", null, t("werewolf.order")), glossary(context, view.roles));
      const [headline, detail] = announcement(context, { ...frame, seat: me() });
      say(status, headline);
      say(about, detail);
      ownCard.draw(frame);
      drawChoice();
      drawDialog();
      drawTalk();
      drawRecord();
      fill(
        retelling,
        view.reveal && createRetelling(context, view.reveal, (spread) => table.draw(spread, seat), me()),
      );
    },
    linger: ({ events }) =>
      replay ? (events.find(({ text }) => text)?.text.length ?? 0) * READING_MS_A_CHARACTER : 0,
    // Whoever has left is ranked last, even if their team wins.
    headline: ({ view, left, result }) =>
      view.reveal ? outcome(t, view.reveal, left || result?.ending ? undefined : me()) : undefined,
    dispose: ownCard.dispose,
  };
}
