"""Werewolf in a terminal."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from turnhall import TextBoard, Turn
from turnhall.games.werewolf.knowledge import copied_role, known_cards
from turnhall.games.werewolf.roles import ROLES
from turnhall.games.werewolf.talk import LONGEST_SPEECH

_DEEDS = {
    "copy": "copy {}",
    "peek": "look at {}",
    "see": "look at {}",
    "inspect": "look at {}",
    "plant": "give it to {}",
    "rob": "rob {}",
    "swap": "swap {}",
    "take": "swap with {}",
    "vote": "vote for {}",
    "shoot": "shoot {}",
}
_SILENCE = "-"
"""A terminal does not send an empty line."""
_TEAMS = {"village": "the village", "werewolf": "the werewolf team", "tanner": "the Tanner"}
_VILLAGE_GOAL = "You are with the village: you win if a werewolf dies, or, with no wolf here, if nobody does."
_GOALS = {
    "doppelganger": "You join the team of the role that you copy, and win as it does.",
    "werewolf": "You are on the werewolf team: you win if no werewolf dies, and no tanner.",
    "minion": "You are on the werewolf team: you win if no werewolf dies, and no tanner.\n"
    "With no wolf here, somebody who is not a minion must die.",
    "tanner": "You are on no team: you win only by dying.",
}
_HOW_IT_ENDS = "The card that you hold at dawn decides your team. The most votes kill, if two or more."


def _goal(view: Mapping[str, Any], seat: int) -> str:
    """For the last card that the seat knows to have been its own, or for the role that this has copied."""
    card = known_cards(view, seat).get(seat)
    if card is None:
        return "You have not seen your new card, and win with its team."
    if card == view["dealt"]:
        return _GOALS.get(copied_role(view) or card, _VILLAGE_GOAL)
    goal = (
        "You win as the role that it copied." if card == "doppelganger" else _GOALS.get(card, _VILLAGE_GOAL)
    )
    return f"Your card became the {card}. {goal}"


def _verdict(reveal: Mapping[str, Any], seat: int | None) -> list[str]:
    lines = [f"Winners: {' and '.join(_TEAMS[team] for team in reveal['teams']) or 'nobody'}."]
    if seat is not None and (reveal["winners"] or reveal["dead"]):  # Otherwise it ended before the count.
        role = reveal["roles"][seat]
        side = "on no team" if role == "tanner" else f"with {_TEAMS[ROLES[role].team]}"
        lines.append(f"You end as the {role}, {side}, and {'win' if seat in reveal['winners'] else 'lose'}.")
    return lines


class WerewolfText(TextBoard):
    """Tells a player their card and what they saw, and lists their choices in words."""

    def _places(self, positions: Sequence[int]) -> str:
        seats = len(self.names)
        return " and ".join(
            self.names[at] if at < seats else f"centre card {at - seats + 1}" for at in positions
        )

    def _account(self, action: Mapping[str, Any]) -> str:
        parts = [_DEEDS[action["kind"]].format(self._places(action["targets"]))] if action["targets"] else []
        verb = {"meet": "is", "rob": "now holds", "check": "now holds"}.get(action["kind"], "shows")
        parts += [f"{self._places([card['position']])} {verb} {card['role']}" for card in action["seen"]]
        group = "mason" if action["role"] == "mason" else "werewolf"
        otherwise = f"no other player is a {group}" if action["kind"] == "meet" else "do nothing"
        return f"as {action['role']}: {'; '.join(parts) or otherwise}"

    def draw(self, view: Any, seat: int | None) -> str:
        if reveal := view["reveal"]:
            return "\n".join([self._draw_reveal(reveal), *_verdict(reveal, seat)])
        lines = [f"In play: {', '.join(view['roles'])}"]
        if seat is not None:
            lines += [f"You were dealt the {view['dealt']}.", _goal(view, seat), _HOW_IT_ENDS]
        return "\n".join(lines + [f"In the night, {self._account(action)}" for action in view["actions"]])

    def _draw_reveal(self, reveal: Mapping[str, Any]) -> str:
        lines = [f"{self.names[action['seat']]}, {self._account(action)}" for action in reveal["history"]]
        for seat, name in enumerate(self.names):
            vote = reveal["votes"][seat]
            facts = [f"dealt {reveal['dealt'][seat]}", f"ends as {reveal['roles'][seat]}"]
            facts += [f"voted for {self.names[vote]}"] if vote is not None else []
            facts += ["dead"] * (seat in reveal["dead"]) + ["wins"] * (seat in reveal["winners"])
            lines.append(f"{name}: {', '.join(facts)}")
        return "\n".join([*lines, f"Centre: {', '.join(reveal['centre'])}"])

    def tell(self, event: Mapping[str, Any]) -> str | None:
        match event["type"]:
            case "step_began":
                return f"The {event['role']} is called ({event['seconds']:g} s)."
            case "woken":
                return f"You wake as the {event['role']}."
            case "talk_began":
                return f"It is day. Everyone speaks in turn, and then you vote. Rounds: {event['rounds']}."
            case "said":
                # The quotes and escapes of JSON keep a player's words apart from the game's own.
                words = json.dumps(event["text"], ensure_ascii=False) if event["text"] else "nothing."
                return f"{self.names[event['seat']]} says {words}"
            case "day_began":
                news = "The talk is over" if self.options.get("talk_rounds") else "It is day"
                return f"{news}. Vote within {event['seconds']:g} s."
            case "hunt_began":
                return "A hunter is dead, and takes aim."
        return None

    def label(self, move: Any, turn: Turn) -> str:
        if turn.kind == "talk":
            return str(move) or "say nothing"
        if not move:
            return "go on" if turn.kind == "confirm" else "do nothing"
        return _DEEDS[turn.kind or ""].format(self._places(move))

    def ask(self, turn: Turn) -> str:
        if turn.view["phase"] == "reading":
            return "Type 1 once you have read your card: "
        if turn.kind == "talk":
            this_round = len(turn.view["talk"]) // turn.seats + 1
            return (
                f"Round {this_round} of {self.options['talk_rounds']}. What you say to everyone "
                f"(up to {LONGEST_SPEECH} characters, or {_SILENCE} for nothing): "
            )
        if turn.kind == "confirm":
            return "The step is over. Type 1 to go on: "
        return super().ask(turn).replace(f"Your {turn.kind} (", "Your choice (")

    def read(self, text: str, turn: Turn) -> Any:
        if turn.kind == "talk":
            return "" if text == _SILENCE else text
        return super().read(text, turn)
