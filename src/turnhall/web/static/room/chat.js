// A room's chat. On a phone it lies below the match, so a button above the board opens it and counts the news.

import { button, checkbox, fill, form, h, svg } from "../lib/dom.js";
import { notify } from "../lib/notices.js";
import { t } from "../lib/words.js";

const KEPT_LINES = 200;
const BUBBLE = "M4 4h16a2 2 0 0 1 2 2v9a2 2 0 0 1-2 2h-9l-5 4v-4H4a2 2 0 0 1-2-2V6a2 2 0 0 1 2-2z";

/** @typedef {{player: Identity, text: string, team?: boolean}} Line */

/** @param {Line} line */
function drawLine({ player, text, team }) {
  const mark = team && [h("span", { class: "tag good" }, t("chat.team_line")), " "];
  return h("p", null, mark, h("strong", null, h("bdi", null, player.name)), " ", h("bdi", null, text));
}

/** @param {(text: string, team: boolean) => boolean} say */
export function createChat(say) {
  const lines = h("div", { class: "chat-lines", role: "log", tabindex: 0, "aria-label": t("chat") });
  const input = h("input", {
    maxlength: 500,
    autocomplete: "off",
    "aria-label": t("chat.message"),
    placeholder: t("chat.message"),
  });
  let hasTeam = false;
  // It stays while it is ticked, or a line that is meant for a partner could go to everybody.
  const showChoice = () => Object.assign(teamChoice, { hidden: !hasTeam && !forTeam.checked });
  /** @type {HTMLInputElement} */
  const forTeam = h("input", { type: "checkbox", onchange: showChoice });
  const teamChoice = checkbox(t("chat.team"), forTeam);
  const submit = () => {
    if (forTeam.checked && !hasTeam) notify(t("refusal.no_team"));
    else if (!input.value.trim() || say(input.value, forTeam.checked)) input.value = "";
  };
  const badge = h("span", { class: "badge", hidden: true });
  const picture = svg("svg", { viewBox: "0 0 24 24", "aria-hidden": true }, svg("path", { d: BUBBLE }));
  const opener = button([picture, badge], () => setOpen(!element.classList.contains("open")), {
    class: "chat-opener",
    "data-key": "chat",
  });
  const closer = button("✕", () => setOpen(false), { class: "quiet icon", "aria-label": t("close") });
  const element = h(
    "section",
    { class: "card chat" },
    h("div", { class: "row" }, h("h2", { class: "grow" }, t("chat")), closer),
    lines,
    form(submit, { class: "row tight" }, input, h("button", null, t("chat.send"))),
    teamChoice,
  );
  let inSight = false;
  let unread = 0;

  /** @param {number} count */
  function setUnread(count) {
    unread = count;
    Object.assign(badge, { textContent: count > 9 ? "9+" : count, hidden: !count });
    opener.setAttribute("aria-label", count ? t("chat.unread", { count }) : t("chat"));
  }

  /** @param {boolean} open */
  function setOpen(open) {
    element.classList.toggle("open", open);
    opener.setAttribute("aria-expanded", String(open));
    lines.scrollTop = lines.scrollHeight;
    if (open) lines.focus({ preventScroll: true }); // Not the field, whose keyboard would hide the board.
  }

  const onSight = (/** @type {IntersectionObserverEntry[]} */ entries) => {
    inSight = Boolean(entries.at(-1)?.isIntersecting);
    if (inSight) setUnread(0);
  };
  new IntersectionObserver(onSight).observe(input);
  setUnread(0);
  setOpen(false);
  return {
    element,
    opener,
    close: () => setOpen(false),
    /** @param {boolean} allowed */
    allowTeam(allowed) {
      hasTeam = allowed;
      showChoice();
    },
    /** @param {Line} line */
    add(line) {
      lines.append(drawLine(line));
      if (lines.childElementCount > KEPT_LINES) lines.firstElementChild?.remove();
      lines.scrollTop = lines.scrollHeight;
      if (!inSight) setUnread(unread + 1);
    },
    /** A restarted server has forgotten what is still on the screen. @param {Line[]} history */
    restore(history) {
      if (history.length) fill(lines, history.map(drawLine));
      lines.scrollTop = lines.scrollHeight;
    },
  };
}
