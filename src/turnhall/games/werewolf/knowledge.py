"""What a seat can tell of the cards from its own plain view."""

from collections.abc import Mapping
from typing import Any


def known_cards(view: Mapping[str, Any], seat: int) -> dict[int, str]:
    """Where the cards that it saw would lie if nobody else had moved them."""
    known: dict[int, str] = {seat: view["dealt"]}
    for action in view["actions"]:
        if action["swapped"]:
            first, second = action["swapped"]
            moved = {first: second, second: first}
            known = {moved.get(position, position): role for position, role in known.items()}
        for card in action["seen"]:
            known[card["position"]] = card["role"]
    return known


def copied_role(view: Mapping[str, Any]) -> str | None:
    """What the seat has copied as the Doppelganger."""
    return next((action["seen"][0]["role"] for action in view["actions"] if action["kind"] == "copy"), None)
