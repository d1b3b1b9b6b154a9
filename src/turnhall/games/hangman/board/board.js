// Hangman: one board to follow and, when the server sets the word, everyone's once they may be seen.

import { createGallows } from "./gallows.js";
import { ALPHABETS, capital, createKeyboard } from "./keyboard.js";
import { createSecretForm } from "./secret-form.js";
import { drawWord } from "./word.js";
import { createWording, GUESSER, SETTER } from "./wording.js";

/** @typedef {{status: string, mask: (string | null)[], lives: number, guessed: string[], wrong: string[]}} Progress */
/** @typedef {{setter: number | null, solution: string[] | null, boards: (Progress | null)[] | null}} Common */
/** @typedef {Progress & Common & {unlisted: boolean, stand_in: boolean}} View */

const GUESS_MS = 1000;
const HEARTS_IN_A_ROW = 13;
const HEART = "M12 21C5 16 2 12.5 2 8.5A5.3 5.3 0 0 1 12 6a5.3 5.3 0 0 1 10 2.5c0 4-3 7.5-10 12.5z";

const pageLanguage = document.documentElement.lang;
export const roomOptions = {
  secret_seconds: 180,
  ...(pageLanguage in ALPHABETS && { language: pageLanguage }),
};
export const optionBounds = {
  move_seconds: { minimum: 5 },
  secret_seconds: { minimum: 10 },
};
export const soloOptions = { setter: "server" };
export const replayPace = GUESS_MS;

/** In a race everybody moves at once. @param {View} view */
export function turnOf({ setter, status }) {
  if (setter === null) return null;
  return status === "setting" ? SETTER : GUESSER;
}

/** @type {(frame: Frame<View>, t: Translate) => string} */
export function timeoutNotice({ view, seat }, t) {
  return t(seat === view.setter ? "hangman.your_stand_in" : "hangman.you_stalled");
}

/** The seat whose board this step of a race's replay has changed. @param {Frame<View>} frame */
function moverOf({ secrets, past }) {
  /** @type {Progress[] | undefined} */
  const before = past?.().at(-1)?.secrets?.boards;
  return before?.findIndex(({ lives, guessed }, seat) => {
    const now = secrets.boards[seat];
    return lives !== now.lives || guessed.length !== now.guessed.length;
  });
}

/** @type {BoardModule["createBoard"]} */
export function createBoard(context) {
  const { h, svg, t, fill, avatar, players, shortNames, options, replay } = context;
  const wording = createWording(context);
  const gallows = createGallows(context);
  const keyboard = createKeyboard(context);
  const secretForm = createSecretForm(context);
  const status = h("p", { class: "status", tabindex: -1 });
  const news = h("p", { class: "news muted small" });
  const standing = h("div", { class: "standing" });
  const scene = h("div", { class: "scene" }, gallows.element, standing);
  const word = h("div", { class: "puzzle" });
  const everyone = h("ul", { class: "boards", "aria-label": t("hangman.boards") });
  const announced = h("div", { class: "announced", role: "status" }, status, news);
  const play = h("div", { class: "play" }, scene, announced, word, secretForm.element, keyboard.element);
  const element = h("div", { class: "hangman" }, play, everyone);

  /** @type {(seat: number, detail: string, tight?: boolean) => HTMLElement} */
  function person(seat, detail, tight = false) {
    const name = players[seat]?.name ?? "";
    const shown = h("bdi", { title: name }, tight ? shortNames[seat] : name);
    const lines = h("span", null, shown, h("small", null, detail));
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
    const columns = Math.min(options.lives, HEARTS_IN_A_ROW);
    const rivals = players.length - 1;
    const people =
      view.setter === null
        ? seat !== undefined &&
          person(seat, rivals ? t("hangman.rivals", { count: rivals }) : t("hangman.guesser"))
        : [
            person(SETTER, t(view.stand_in ? "hangman.too_late" : "hangman.setter")),
            person(GUESSER, t("hangman.guesser")),
          ];
    fill(
      standing,
      people,
      h(
        "div",
        null,
        h("strong", { class: "lives" }, livesLeft(view)),
        h("div", { class: "hearts", "aria-hidden": true, style: { "--columns": columns } }, hearts),
      ),
    );
  }

  /** @type {(board: Progress | null, seat: number, moved: boolean) => Child} */
  function smallBoard(board, seat, moved) {
    if (!board) return null;
    const picture = createGallows(context);
    picture.draw(1 - board.lives / options.lives, board.status);
    const verdict = board.status === "solved" && t("hangman.solved");
    const letters = board.wrong.map(capital).join(" ");
    const misses = letters ? t("hangman.misses", { letters }) : t("hangman.no_misses");
    return h(
      "li",
      { class: "card", "aria-current": moved },
      picture.element,
      person(seat, livesLeft(board), players.length > 2),
      h("p", { class: "muted small" }, [verdict, misses].filter(Boolean).join(" · ")),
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
      const playing = !replay && !result && !frame.left;
      /** @type {View["boards"] | undefined} */
      const boards = race ? (view.boards ?? secrets?.boards) : undefined;
      // A spectator of a race follows no one board, and at its end each has a card of its own.
      const followed = !race || (seat !== undefined && !result);
      const wasSetting = secretForm.element.contains(document.activeElement);

      element.classList.toggle("still", !frame.animate);
      element.classList.toggle("followed", followed);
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
      const mover = race ? moverOf(frame) : undefined;
      fill(
        everyone,
        boards?.map((board, index) => smallBoard(board, index, index === mover)),
      );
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
