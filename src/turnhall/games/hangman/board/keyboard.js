// The ways to guess: keys on the screen, a real keyboard, and a field for a letter that has no key.

const LATIN = "abcdefghijklmnopqrstuvwxyz";
/** The keys to draw, also for those who have no prompt. What may be pressed comes from the prompt. */
export const ALPHABETS = {
  en: LATIN,
  de: `${LATIN}äöüß`,
  pl: "aąbcćdeęfghijklłmnńoópqrsśtuvwxyzźż",
  pt: "aáàâãbcçdeéêfghiíjklmnoóôõpqrstuúvwxyz",
};
const ROWS_ON_A_PHONE = 4;
const MOST_COLUMNS_ON_A_PHONE = 8;
const MARKS = { hit: "M2 6.5l3 3 5-7", miss: "M2.5 2.5l7 7m0-7l-7 7" };

/** A letter whose capital would read as another, such as ß or ı, stays small. @param {string} letter */
export function capital(letter) {
  return letter.toUpperCase().toLowerCase() === letter ? letter.toUpperCase() : letter;
}

export function isTyping() {
  return Boolean(document.querySelector(":is(input, textarea, select):focus, dialog[open]"));
}

/** AltGr and Option type letters such as ą, and may arrive as Ctrl with Alt. @param {KeyboardEvent} event */
function isShortcut({ key, ctrlKey, altKey, metaKey }) {
  return metaKey || (altKey ? LATIN.includes(key.toLowerCase()) : ctrlKey);
}

/** @param {BoardContext} context */
export function createKeyboard({ h, svg, t, fill, move, options }) {
  const alphabet = [...ALPHABETS[/** @type {keyof typeof ALPHABETS} */ (options.language)]];
  /** @type {Prompt | undefined} */
  let open;
  let tabStop = alphabet[0];

  /** @param {string} letter */
  const guess = (letter) => open?.moves?.includes(letter) && move(letter);

  /** @param {KeyboardEvent} event */
  function onRealKey(event) {
    const letter = event.key?.toLowerCase();
    if (isTyping() || isShortcut(event) || !open?.moves?.includes(letter)) return;
    event.preventDefault();
    move(letter);
  }
  document.addEventListener("keydown", onRealKey);

  /** @param {KeyboardEvent} event */
  function steer(event) {
    const columns = getComputedStyle(keys).gridTemplateColumns.split(" ").length;
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
    if (!step || event.altKey) return;
    event.preventDefault();
    const buttons = [...keys.querySelectorAll("button")];
    buttons[buttons.indexOf(/** @type {HTMLButtonElement} */ (event.target)) + step]?.focus();
  }

  /** All the keys are one stop for the Tab key. @param {string} letter */
  function makeTabStop(letter) {
    tabStop = letter;
    for (const key of keys.querySelectorAll("button")) key.tabIndex = key.dataset.key === letter ? 0 : -1;
  }

  const columns = {
    "--narrow": Math.min(Math.ceil(alphabet.length / ROWS_ON_A_PHONE), MOST_COLUMNS_ON_A_PHONE),
    "--wide": Math.ceil(alphabet.length / (alphabet.length > LATIN.length ? 3 : 2)),
  };
  const keys = h("div", {
    class: "keys",
    role: "group",
    "aria-label": t("hangman.letters"),
    style: columns,
    onkeydown: steer,
  });
  const other = h("input", {
    required: true,
    autocomplete: "off",
    autocapitalize: "none",
    spellcheck: "false",
    "aria-describedby": "hangman-unlisted",
    "aria-label": t("hangman.other"),
  });
  const submit = h("button", null, t("hangman.guess"));
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    if (!open) return;
    move(other.value.trim());
    other.value = "";
  };
  const sign = h("p", { id: "hangman-unlisted", class: "grow" }, t("hangman.unlisted"));
  const form = h("form", { class: "row tight other", onsubmit }, sign, other, submit);

  return {
    element: h("div", { class: "keyboard" }, keys, form),
    /** @type {(board: {guessed: string[], wrong: string[], unlisted: boolean}, guessing: boolean, prompt?: Prompt) => void} */
    draw({ guessed, wrong, unlisted }, guessing, prompt) {
      open = prompt?.kind === "letter" ? prompt : undefined;
      const buttons = [...new Set([...alphabet, ...guessed])].map((letter) => {
        const outcome = guessed.includes(letter) && (wrong.includes(letter) ? "miss" : "hit");
        return h(
          "button",
          {
            type: "button",
            class: `key ${outcome || ""}`,
            "data-key": letter,
            tabindex: letter === tabStop ? 0 : -1,
            "aria-label": outcome ? t(`hangman.${outcome}`, { letter: capital(letter) }) : null,
            "aria-disabled": !open?.moves?.includes(letter),
            onclick: () => guess(letter),
            onfocus: () => makeTabStop(letter),
          },
          capital(letter),
          outcome && svg("svg", { viewBox: "0 0 12 12" }, svg("path", { d: MARKS[outcome] })),
        );
      });
      fill(keys, buttons);
      keys.style.setProperty("--rows", String(Math.ceil(buttons.length / columns["--narrow"])));
      keys.classList.toggle("watched", !guessing);
      form.hidden = !guessing || !unlisted;
      submit.setAttribute("aria-disabled", String(!open));
    },
    dispose: () => document.removeEventListener("keydown", onRealKey),
  };
}
