// One pairing: how it went, and the way from it to its matches.

import { matchAddress } from "../lib/addresses.js";
import { button, h } from "../lib/dom.js";
import { listOf } from "../lib/words.js";
import { openOverLivePage, youTag } from "./parts.js";
import { hasPlayer, isCooperative } from "./teams.js";
import { figure, t } from "./words.js";

/** The mean of a cooperative game's scores. @param {Leg[]} legs */
export function meanScore(legs) {
  const scores = legs.flatMap(({ score }) => score ?? []);
  return scores.length > 0 && figure(scores.reduce((sum, score) => sum + score) / scores.length);
}

export class Series {
  /** @param {Pairing} pairing @param {Scoreboard} board @param {VoidMatch} [voidMatch] */
  constructor(pairing, board, voidMatch) {
    this.pairing = pairing;
    this.board = board;
    this.voidMatch = voidMatch;
    this.names = pairing.entrants.map((entrant) => board.tournament.entrants[entrant]?.name ?? "");
    this.running = board.live.find((match) => match.pairing === pairing.pairing)?.match;
    /** Only an organiser can void, and only an organiser can replay what is withheld. */
    this.mayReplay = !board.tournament.withheld || Boolean(voidMatch);
    this.begun = Boolean(pairing.legs.length || this.running);
  }

  /** @type {(entrant: number) => "win" | "draw" | "loss" | "open"} */
  verdict(entrant) {
    const { decided, winners, legs, leg_wins } = this.pairing;
    if (!decided || isCooperative(this.board.tournament)) return "open";
    if (winners.length) return winners.includes(entrant) ? "win" : "loss";
    const nobodyCame = legs.every(({ ending }) => ending === "walkover") && !leg_wins.some(Boolean);
    const struck = this.board.standings.some(
      (row) => row.entrant === entrant && row.status === "disqualified",
    );
    return nobodyCame || struck || this.board.tournament.format === "knockout" ? "loss" : "draw";
  }

  /** A link to the only match, or a button that lists them. @type {(label: Child, attributes?: Attributes) => HTMLElement} */
  opener(label, attributes) {
    const shared = { "data-key": `pairing-${this.pairing.pairing}`, ...attributes };
    const only = this.#onlyMatch;
    return only
      ? h("a", { href: matchAddress(only), ...shared }, label)
      : button(label, () => this.#list(), shared);
  }

  get #onlyMatch() {
    const matches = [...this.pairing.legs.map(({ match }) => match), ...(this.running ? [this.running] : [])];
    return matches.length === 1 && !this.voidMatch && this.mayReplay ? matches[0] : undefined;
  }

  /** @param {Leg} leg */
  #outcome(leg) {
    const { ending, score, teams = [] } = leg;
    const sides = [...new Set(teams)].map((team) => this.names.filter((_, index) => teams[index] === team));
    return [
      sides.map((names) => names.join(" + ")).join(" – "),
      score === undefined ? this.#winners(leg) : t("table_score", { score: figure(score) }),
      ending === "resigned" && t("yours.resigned"),
    ]
      .filter(Boolean)
      .join(" · ");
  }

  /** @param {Leg} leg */
  #winners({ ranks, ending }) {
    if (ending === "walkover" && isCooperative(this.board.tournament)) return t("walkover");
    const best = this.names.filter((_, index) => ranks[index] === Math.min(...ranks));
    const won = best.length < ranks.length && t("result.wins", { names: listOf(best), count: best.length });
    if (ending === "aborted") return t("result.aborted");
    if (ending === "walkover") return won ? `${won} · ${t("walkover")}` : t("nobody_came");
    return won || t("result.draw");
  }

  #list() {
    const { pairing, legs } = this.pairing;
    /** @type {(leg: number, text: string, way: string | false, match?: string) => HTMLElement} */
    const row = (leg, text, way, match) => {
      const strike = () => {
        dialog.close();
        this.voidMatch?.(match ? { match } : { pairing, leg }, this.names);
      };
      return h(
        "li",
        null,
        h(
          "div",
          { class: "grow" },
          h("strong", null, t("leg", { number: leg + 1 })),
          h("p", { class: "muted small" }, text),
        ),
        match && way && h("a", { class: "button", href: matchAddress(match) }, way),
        this.voidMatch && this.board.tournament.status !== "cancelled" && button(t("void"), strike),
      );
    };
    // A voided leg leaves a gap, which is played next.
    const gap = legs.findIndex(({ leg }, index) => leg !== index);
    const rows = [
      legs.map((leg) => row(leg.leg, this.#outcome(leg), this.mayReplay && t("replay"), leg.match)),
      this.running &&
        row(
          gap < 0 ? legs.length : gap,
          t("status.running"),
          !this.board.tournament.withheld && t("watch"),
          this.running,
        ),
    ];
    const dialog = openOverLivePage(this.names.join(" – "), h("ul", { class: "list" }, rows));
  }

  /** @param {string} [caption] */
  card(caption) {
    const { entrants, legs, leg_wins, winners } = this.pairing;
    const placings = entrants.length > 2 && legs.length === 1 && legs[0]?.ranks;
    const rows = entrants.map((entrant, index) =>
      h(
        "li",
        { class: this.verdict(entrant) },
        h("bdi", { class: "grow" }, this.names[index]),
        hasPlayer(this.board.tournament.entrants[entrant], this.board.you) && youTag(),
        winners.includes(entrant) &&
          h("span", { class: "tick", role: "img", "aria-label": t("verdict.win") }),
        legs.length > 0 &&
          !isCooperative(this.board.tournament) &&
          h("span", null, placings ? `#${placings[index]}` : leg_wins[index]),
      ),
    );
    const score = meanScore(legs);
    const bye = entrants.length === 1;
    const idle = h("span", null, t(bye ? "bye" : "not_begun"));
    const foot = h(
      "div",
      { class: "foot" },
      this.begun ? this.opener(this.#way(), { class: "as-link" }) : idle,
      score && h("strong", null, t("table_score", { score })),
      caption,
    );
    return h(
      "div",
      { class: `pairing ${bye ? "bye" : ""} ${this.running ? "running" : ""}` },
      h("ul", null, rows),
      foot,
    );
  }

  #way() {
    const { legs } = this.pairing;
    if (this.running) return t(this.board.tournament.withheld ? "status.running" : "watch");
    if (legs.every(({ ending }) => ending === "walkover")) return t("walkover");
    return this.#onlyMatch ? t("replay") : t("matches", { count: legs.length });
  }
}
