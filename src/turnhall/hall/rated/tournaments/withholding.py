"""A gauntlet gives every entrant the same deals, so until it ends only organisers may look into its matches.

A finished match is judged by what the store says of its tournament, however it was played. A running one
has `withheld` in its room's fixture.
"""

from turnhall.engine.errors import Code, Refused
from turnhall.store.interface import Store
from turnhall.store.records import TournamentRecord

_PAST_THE_LOG = 2**31 - 1


def withholds(record: TournamentRecord) -> bool:
    return record.plan.format == "gauntlet" and record.live


def is_withheld(store: Store, tournament_id: str | None) -> bool:
    """It blocks, as the store does."""
    stored = store.tournament(tournament_id, _PAST_THE_LOG) if tournament_id else None
    return stored is not None and withholds(stored[0])


def withheld() -> Refused:
    why = (
        "every entrant of this gauntlet gets the same deals, so only organisers see its matches until it ends"
    )
    return Refused(Code.NOT_ALLOWED, why, "withheld")
