// Calls the player from any page to a room that needs them, and puts their turn in the tab's title.

import { call } from "./calls.js";
import { framed } from "./embedding.js";
import { goTo, recall, remember } from "./storage.js";
import { followSituations } from "./turns.js";
import { t } from "./words.js";

const REMEMBERED_MATCHES = 20;
/** A tab that is out of sight waits so long, so that one in sight goes to the match in its place. */
const HIDDEN_TAB_MS = 700;

/** The code of the room in which this page seats the player. */
let shown = "";
/** @type {string[]} */
let calling = [];
let titlePrefix = "";

/** @param {string} code */
export function showsRoom(code) {
  shown = code;
}

/** Each match fetches its player only once, so that they can leave its page again. @param {string} match */
function isFirstCall(match) {
  const called = recall("called")?.split(" ") ?? [];
  if (called.includes(match)) return false;
  remember("called", [match, ...called].slice(0, REMEMBERED_MATCHES).join(" "));
  return true;
}

/** The player has seen this match, so it does not fetch them back. @param {string} match */
export function showsMatch(match) {
  isFirstCall(match);
}

/** A slow match can wait until they choose to go there. @param {import("./turns.js").Situation[]} situations */
function fetchPlayer(situations) {
  const playing = situations.filter(({ plays }) => plays).map(({ room }) => room);
  if (playing.some(({ code, slow }) => code === shown && !slow)) return;
  const go = () => {
    const room = playing.find(({ match, slow }) => match && !slow && isFirstCall(match.id));
    if (room) goTo(`r/${room.code}`);
  };
  if (document.hidden) setTimeout(go, HIDDEN_TAB_MS);
  else go();
}

/** @param {string} prefix */
function markTitle(prefix) {
  const plain = document.title.startsWith(titlePrefix)
    ? document.title.slice(titlePrefix.length)
    : document.title;
  titlePrefix = prefix;
  if (document.title !== prefix + plain) document.title = prefix + plain;
}

export function startRoomCalls() {
  // Pages set their titles whenever they like.
  new MutationObserver(() => markTitle(titlePrefix)).observe(
    /** @type {Node} */ (document.querySelector("title")),
    { childList: true },
  );
  followSituations((all) => {
    // A site decides which room its frame shows, but it cannot know where a tournament's next match is.
    const situations = all.filter(({ room }) => !framed || room.rated || room.code === shown);
    const needed = situations.filter(
      ({ room, plays, awaited }) => room.code !== shown && (awaited || (plays && !room.slow)),
    );
    const codes = needed.map(({ room }) => room.code);
    for (const code of calling) if (!codes.includes(code)) call(code, null);
    for (const { room, title, text } of needed)
      call(room.code, { text: `${title}: ${text}`, href: `r/${room.code}` });
    calling = codes;
    markTitle(situations.some(({ plays, awaited }) => plays && awaited) ? `● ${t("turn.yours")} · ` : "");
    fetchPlayer(situations);
  });
}
