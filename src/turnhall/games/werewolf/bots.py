"""The strong house bot. It neither talks nor listens, so it has only its own night and its vote."""

from collections import Counter
from typing import Any

from turnhall import Turn
from turnhall.games.werewolf.knowledge import copied_role, known_cards


def follow_the_cards(turn: Turn) -> Any:
    """Looks at players' cards whenever it can, then votes for or away from the likeliest wolf."""
    if turn.kind == "talk":
        return ""
    if turn.kind in ("vote", "shoot"):
        appeal = _appeal_as_victim(turn)
        return max(turn.rng.shuffled(turn.moves), key=lambda move: appeal[move[0]])
    # A single card is a player's for the Seer, and a pair would be a blind swap for the Troublemaker.
    single = [move for move in turn.moves if len(move) == 1 and move[0] != turn.seat]
    known = known_cards(turn.view, turn.seat)
    return turn.rng.choice([move for move in single if move[0] not in known] or single or [[]])


def _appeal_as_victim(turn: Turn) -> list[float]:
    known = known_cards(turn.view, turn.seat)
    unseen = Counter(turn.view["roles"]) - Counter(known.values())
    counts_as = {"doppelganger": copied_role(turn.view)}

    def chance(seat: int, role: str) -> float:
        if seat in known:
            return float(counts_as.get(known[seat], known[seat]) == role)
        return unseen[role] / unseen.total()

    # Whoever is asked to shoot holds the Hunter's card, whatever it saw earlier.
    wolfish = turn.kind == "vote" and chance(turn.seat, "werewolf") + chance(turn.seat, "minion") > 0.5
    wolf_worth = -1 if wolfish else 1
    return [wolf_worth * chance(seat, "werewolf") - chance(seat, "tanner") / 2 for seat in range(turn.seats)]
