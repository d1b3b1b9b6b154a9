// Hangman: one board to follow and, when the server sets the word, everyone's once they may be seen.

import { createGallows } from "./gallows.js";
import { ALPHABETS, capital, createKeyboard } from "./keyboard.js";
import { createSecretForm } from "./secret-form.js";
import { drawWord } from "./word.js";
import { createWording, GUESSER, SETTER } from "./wording.js";

/** @typedef {{status: string, mask: (string | null)[], lives: number, guessed: string[], wrong: string[]}} Progress */
/** @typedef {Progress & {setter: number | null, solution: string[] | null, boards: (Progress | null)[] | null}} View */

const GUESS_MS = 1000;
const HEART = "M12 21C5 16 2 12.5 2 8.5A5.3 5.3 0 0 1 12 6a5.3 5.3 0 0 1 10 2.5c0 4-3 7.5-10 12.5z";

const pageLanguage = document.documentElement.lang;
export const roomOptions = pageLanguage in ALPHABETS ? { language: pageLanguage } : {};
export const soloOptions = { setter: "server" };
export const replayPace = GUESS_MS;

/** @type {BoardModule["createBoard"]} */
export function createBoard(context) {
  const { h, svg, t, fill, avatar, players, options, replay } = context;
  const wording = createWording(context);
  const gallows = createGallows(context);
  const keyboard = createKeyboard(context);
  const secretForm = createSecretForm(context);
  const status = h("p", { class: "status", tabindex: -1 });
  const news = h("p", { class: "news muted small" });
  const standing = h("div", { class: "standing" });
  const scene = h("div", { class: "scene" }, gallows.element, standing);
  const word = h("div");
  const everyone = h("ul", { class: "boards", "aria-label": t("hangman.boards") });
  const announced = h("div", { role: "status" }, status, news);
  const element = h(
    "div",
    { class: "hangman" },
    scene,
    announced,
    word,
    secretForm.element,
    keyboard.element,
    everyone,
  );

  /** @type {(seat: number, detail: string) => HTMLElement} */
  function person(seat, detail) {
    const name = players[seat]?.name ?? "";
    const lines = h("span", null, h("bdi", null, name), h("small", null, detail));
    return h("div", { class: "person" }, avatar(name, seat), lines);
  }

  /** @param {Progress} board */
  const livesLeft = ({ lives }) => t("hangman.lives", { count: lives });

  /** @param {Frame<View>} frame */
  function drawScene({ view, seat }) {
    gallows.draw(1 - view.lives / options.lives, view.status);
    const hearts = Array.from({ length: options.lives }, (_, index) =>
      svg(
        "svg",
        { viewBox: "0 0 24 24", class: index < view.lives ? null : "lost" },
        svg("path", { d: HEART }),
      ),
    );
    const rivals = players.length - 1;
    const people =
      view.setter === null
        ? seat !== undefined &&
          person(seat, rivals ? t("hangman.rivals", { count: rivals }) : t("hangman.guesser"))
        : [person(SETTER, t("hangman.setter")), person(GUESSER, t("hangman.guesser"))];
    fill(
      standing,
      people,
      h(
        "div",
        null,
        h("strong", { class: "lives" }, livesLeft(view)),
        h("div", { class: "hearts", "aria-hidden": true }, hearts),
      ),
    );
  }

  /** @type {(board: Progress | null, seat: number) => Child} */
  function smallBoard(board, seat) {
    if (!board) return null;
    const picture = createGallows(context);
    picture.draw(1 - board.lives / options.lives, board.status);
    const verdict = board.status === "solved" && t("hangman.solved");
    const misses = board.wrong.map(capital).join(" ");
    return h(
      "li",
      { class: "card" },
      picture.element,
      person(seat, [verdict, livesLeft(board)].filter(Boolean).join(" · ")),
      h(
        "p",
        { class: "muted small" },
        misses ? t("hangman.misses", { letters: misses }) : t("hangman.no_misses"),
      ),
      drawWord(context, board.mask),
    );
  }

  return {
    element,
    /** @param {Frame<View>} frame */
    render(frame) {
      const { view, seat, prompt, events, result, secrets } = frame;
      const race = view.setter === null;
      const setting = view.status === "setting";
      const playing = !replay && !result;
      const boards = race ? (view.boards ?? secrets?.boards) : undefined;
      // A spectator of a race follows no one board, and at its end each has a card of its own.
      const followed = !race || (seat !== undefined && !result);
      const wasSetting = secretForm.element.contains(document.activeElement);

      element.classList.toggle("still", !frame.animate);
      element.classList.toggle("lengthy", view.mask.length > 30);
      scene.hidden = !followed && Boolean(boards);
      standing.hidden = !followed;
      drawScene(frame);
      fill(status, wording.status(frame));
      // Lives are spoken with the news, since they stand outside the live region.
      fill(
        news,
        wording.news(frame),
        followed && !setting && h("span", { class: "unseen" }, `. ${livesLeft(view)}`),
      );

      const solution = view.solution ?? secrets?.solution;
      const fresh = result ? [] : events.flatMap((event) => event.positions ?? []);
      word.hidden = setting;
      fill(word, drawWord(context, race && result && solution ? solution : view.mask, solution, fresh));

      secretForm.draw(playing && setting && seat === SETTER, prompt);
      if (wasSetting && !setting && !result) status.focus({ preventScroll: true });
      const guessing = playing && view.status === "guessing" && seat !== undefined && seat !== view.setter;
      keyboard.draw(view, guessing, prompt);
      keyboard.element.hidden = setting || !followed;
      everyone.hidden = !boards;
      fill(everyone, boards?.map(smallBoard));
    },
    /** One's own guesses need no time to be followed. @param {Frame<View>} frame */
    linger: ({ events, seat, prompt }) =>
      !prompt &&
      events.some((event) => event.type === "secret_set" || (event.type === "guessed" && event.seat !== seat))
        ? GUESS_MS
        : 0,
    headline: wording.headline,
    dispose: keyboard.dispose,
  };
}
