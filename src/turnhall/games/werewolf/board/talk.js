// The rounds of talk: all that has been said, and the form for one's own turn.

/** @import { Speech, View } from "./types" */

/** The rules count code points, of which a field's `maxlength` never lets in more. */
const LONGEST_SPEECH = 500;

/** @type {(view: View, seats: number) => {round: number, seat: number}} */
export function nextTurn({ talk = [] }, seats) {
  return { round: Math.floor(talk.length / seats) + 1, seat: talk.length % seats };
}

/** A screen reader reads out what is added to it, so no line is drawn twice. @param {BoardContext} context */
export function createTalkLog({ h, t, avatar, players }) {
  const attributes = { class: "ww-talk", role: "log", tabindex: 0, "aria-label": t("werewolf.talk") };
  const element = h("div", attributes);

  /** @param {Speech} speech */
  function line({ round, seat, text }) {
    const name = players[seat]?.name ?? "";
    const words = text
      ? h("p", { dir: "auto" }, text)
      : h("p", { class: "muted" }, t("werewolf.talk.silent"));
    return h(
      "div",
      null,
      seat === 0 && h("p", { class: "ww-round muted small" }, t("werewolf.talk.round", { round })),
      h(
        "div",
        { class: text ? "ww-speech" : "ww-speech ww-silent" },
        avatar(name, seat),
        h("div", null, h("strong", null, h("bdi", null, name)), " ", words),
      ),
    );
  }

  return {
    element,
    /** @param {Speech[]} talk */
    draw(talk) {
      const follows = element.scrollHeight - element.scrollTop - element.clientHeight < 24;
      while (element.children.length > talk.length) element.lastElementChild?.remove();
      const added = talk.slice(element.children.length).map(line);
      element.append(...added);
      // The board may not be on the page until this frame has been drawn.
      if (follows && added.length) queueMicrotask(() => element.scrollTo(0, element.scrollHeight));
    },
  };
}

/**
 * A speech can be written while others speak. It stays in the field until the table has heard it.
 * @param {BoardContext} context @param {HTMLElement} extend
 */
export function createSpeechForm({ h, t, move }, extend) {
  let [asked, heard, sent] = [false, 0, ""];
  const field = h("textarea", {
    rows: 2,
    dir: "auto",
    maxlength: LONGEST_SPEECH,
    enterkeyhint: "send",
    "aria-label": t("werewolf.talk.field"),
    oninput: enable,
    onkeydown(/** @type {KeyboardEvent} */ event) {
      if (event.key !== "Enter" || event.isComposing) return;
      event.preventDefault();
      say();
    },
  });
  const pass = h("button", { type: "button", onclick: () => asked && move("") }, t("werewolf.skip"));
  const send = h("button", { type: "button", class: "primary grow", onclick: say }, t("werewolf.talk.say"));
  const buttons = h("div", { class: "row tight ww-actions" }, pass, extend, send);
  const element = h("div", { class: "ww-speak" }, field, buttons);

  function say() {
    if (!asked || !field.value.trim()) return;
    sent = field.value;
    move(sent);
  }

  function enable() {
    pass.setAttribute("aria-disabled", String(!asked));
    send.setAttribute("aria-disabled", String(!asked || !field.value.trim()));
  }

  return {
    element,
    /** @type {(frame: Frame<View>, playing: boolean) => void} */
    draw({ view, seat, prompt }, playing) {
      const own = view.talk?.filter((speech) => speech.seat === seat && speech.text).length ?? 0;
      if (own > heard && field.value.startsWith(sent)) field.value = field.value.slice(sent.length);
      [asked, heard] = [prompt?.kind === "talk", own];
      element.hidden = !playing || view.phase !== "talk";
      field.placeholder = t(asked ? "werewolf.talk.field" : "werewolf.talk.draft");
      enable();
    },
  };
}
