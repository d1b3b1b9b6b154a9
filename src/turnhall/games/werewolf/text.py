"""Werewolf in a terminal."""

from collections.abc import Mapping, Sequence
from typing import Any

from turnhall import TextBoard, Turn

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


class WerewolfText(TextBoard):
    """Tells a player their card and what they saw, and lists their choices in words."""

    def _places(self, positions: Sequence[int]) -> str:
        seats = len(self.names)
        return " and ".join(
            self.names[at] if at < seats else f"centre card {at - seats + 1}" for at in positions
        )

    def _account(self, action: Mapping[str, Any]) -> str:
        parts = [_DEEDS[action["kind"]].format(self._places(action["targets"]))] if action["targets"] else []
        parts += [f"{self._places([card['position']])}: {card['role']}" for card in action["seen"]]
        otherwise = "nobody" if action["kind"] == "meet" else "nothing"
        return f"as {action['role']}: {'; '.join(parts) or otherwise}"

    def draw(self, view: Any, seat: int | None) -> str:
        if reveal := view["reveal"]:
            return self._draw_reveal(reveal)
        lines = [f"In play: {', '.join(view['roles'])}"]
        if view["dealt"]:
            lines.append(f"You were dealt the {view['dealt']}.")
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
            case "day_began":
                return f"It is day. Talk with /say, and vote within {event['seconds']:g} s."
            case "hunt_began":
                return "A hunter is dead, and takes aim."
        return None

    def label(self, move: Any, turn: Turn) -> str:
        if not move:
            return "go on" if turn.kind == "confirm" else "do nothing"
        return _DEEDS[turn.kind or ""].format(self._places(move))

    def ask(self, turn: Turn) -> str:
        if turn.kind == "confirm":
            return "The step is over. Type 1 to go on: "
        return super().ask(turn).replace(f"Your {turn.kind} (", "Your choice (")
