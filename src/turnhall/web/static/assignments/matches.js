// One version's matches, a page at a time, and what its bot said in each.

import { asAccount } from "../account/login.js";
import { createProblemLine } from "../contest/forms.js";
import { drawer, hint, nothingYet, openOverLivePage } from "../contest/parts.js";
import { matchAddress } from "../lib/addresses.js";
import { button, h } from "../lib/dom.js";
import { dateOf, listOf } from "../lib/words.js";
import { t } from "./words.js";

const PAGE = 10;

/** @type {(label: string, text: string) => HTMLElement} */
function printed(label, text) {
  const attributes = { class: "printed", role: "group", "aria-label": label, tabindex: 0, dir: "ltr" };
  return h("div", { class: "field" }, h("span", null, label), h("pre", attributes, text));
}

/** How the bot behaved, its traceback, and its output. @type {(match: PlayedMatch) => Child} */
export function conductOf({ fault, error, output = "", moves, timeouts }) {
  return [
    fault
      ? h("p", { class: "problem" }, t(`fault.${fault}`))
      : h("p", { class: timeouts ? "caution" : null }, t("conduct", { moves, timeouts })),
    error && printed(t("conduct.error"), error.trim()),
    output.trim() ? printed(t("conduct.output"), output) : hint(t("conduct.silent")),
  ];
}

/** @param {PlayedMatch} match */
function resultOf({ ranks, seat, fault, teams, score }) {
  const own = ranks[seat] ?? 0;
  const ahead = ranks.filter((rank) => rank < own).length;
  if (fault) return h("span", { class: "tag is-broken" }, t("forfeited"));
  if (score !== undefined) return h("span", { class: "tag" }, t("table_score", { score }));
  const verdict = ranks.every((rank) => rank === own) ? "draw" : ahead ? "loss" : "win";
  const text =
    ranks.length > 2 && new Set(teams).size !== 2
      ? t("yours.rank", { rank: ahead + 1, seats: ranks.length })
      : t(`verdict.${verdict}`);
  return h("span", { class: verdict === "win" ? "tag good" : "tag" }, text);
}

/** @param {string} version The id of a hand-in. */
export function createMatchList(version) {
  const [list, problem] = [h("div", { class: "stack" }), createProblemLine()];
  /** The last match of each page that has been turned. @type {string[]} */
  let turned = [];
  let [asked, isWithheld] = [0, false];

  /** @type {(match: PlayedMatch, title: string) => Promise<void>} */
  async function showOutput({ match }, title) {
    const whole = await asAccount(`hand-ins/${version}/matches/${match}`);
    if (document.querySelector("dialog.output")) return; // A double click asks twice.
    openOverLivePage(title, conductOf(whole)).classList.add("wide", "output");
  }

  /** @type {(played: PlayedMatch, withheld: boolean) => HTMLElement} */
  function row(played, withheld) {
    const { match, purpose, at, opponents, seat, teams } = played;
    const others = teams?.filter((_, other) => other !== seat);
    const partners = opponents.filter((_, index) => others && others[index] === teams?.[seat]);
    const rivals = opponents.filter((_, index) => !others || others[index] !== teams?.[seat]);
    const title = [
      partners.length > 0 && t("with_partners", { names: listOf(partners) }),
      rivals.length > 0 && t("versus", { names: listOf(rivals) }),
    ]
      .filter(Boolean)
      .join(" · ");
    /** @type {(label: string) => Attributes} */
    const named = (label) => ({ "data-key": `${label} ${match}`, "aria-label": `${label}: ${title}` });
    const output = () => problem.attempt(() => showOutput(played, title));
    const ways = [
      h("a", { class: "button", href: matchAddress(match), ...named(t("replay")) }, t("replay")),
      button(t("output"), output, named(t("output"))),
    ];
    return h(
      "li",
      null,
      h(
        "div",
        { class: "grow" },
        h("div", { class: "row" }, h("bdi", null, title), resultOf(played)),
        hint(`${t(`purpose.${purpose}`)} · ${dateOf(at)}`),
      ),
      withheld ? h("span", { class: "tag" }, t("withheld")) : h("div", { class: "row tight" }, ways),
    );
  }

  /** @type {(label: string, pages: string[], possible: boolean) => HTMLElement} */
  function turner(label, pages, possible) {
    // A button that is disabled would drop the keyboard's focus on the last page.
    return button(label, () => possible && problem.attempt(() => load(pages)), {
      "aria-disabled": !possible,
    });
  }

  const draw = drawer(
    list,
    /** @type {(found: PlayedMatch[], pages: string[], withheld: boolean) => Child} */
    (found, pages, withheld) => {
      const shown = found.slice(0, PAGE);
      const hides = (/** @type {PlayedMatch} */ { purpose }) => withheld && purpose === "final";
      const rows = shown.map((match) => row(match, hides(match)));
      return [
        shown.some(hides) && h("p", { class: "caution" }, t("withheld.means")),
        rows.length ? h("ul", { class: "list wrapping" }, rows) : nothingYet(t("no_matches")),
        (pages.length > 0 || found.length > PAGE) &&
          h(
            "div",
            { class: "row" },
            turner(t("page.newer"), pages.slice(0, -1), pages.length > 0),
            turner(t("page.older"), [...pages, shown.at(-1)?.match ?? ""], found.length > PAGE),
          ),
      ];
    },
  );

  /** @param {string[]} pages */
  async function load(pages) {
    const [turn, before] = [++asked, pages.at(-1)];
    turned = pages;
    const query = new URLSearchParams({ limit: String(PAGE + 1), ...(before && { before }) });
    const found = await asAccount(`hand-ins/${version}/matches?${query}`);
    if (turn === asked) draw(found, pages, isWithheld);
  }

  return {
    element: h("div", { class: "stack tight" }, h("h3", null, t("column.matches")), problem.element, list),
    /** @param {boolean} withheld Whether the final's replays and output are kept from the reader. */
    refresh(withheld) {
      isWithheld = withheld;
      return load(turned);
    },
  };
}
