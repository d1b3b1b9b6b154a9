"""How an assignment's final is played. An organiser sends this struct, and it is stored as it is."""

from typing import Any

import msgspec

from turnhall.contest.model import Format


class FinalTerms(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """How the final is played. What is left out is chosen to suit the class."""

    format: Format | None = None
    best_of: int | None = None
    rounds: int | None = None
    until_sure: bool | None = None
    budget: int | None = None
    together: bool | None = None
    """Whether each hand-in plays a whole team, as it always does in a knockout or a gauntlet of teams."""


def revised(earlier: FinalTerms, given: FinalTerms) -> FinalTerms:
    """What is given replaces the earlier terms, and those go that cannot stand beside it."""
    changes: dict[str, Any] = {}
    if given.format not in (None, "swiss"):
        changes["rounds"] = None
    if given.format == "knockout" or given.budget is not None:
        changes |= {"until_sure": None, "budget": None}
    changes |= {name: value for name, value in msgspec.structs.asdict(given).items() if value is not None}
    return msgspec.structs.replace(earlier, **changes)
