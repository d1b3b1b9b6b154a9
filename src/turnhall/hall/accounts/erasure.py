"""Records without one player's name and notes. Moves and results stay, since they are the opponents' too."""

from collections.abc import Iterator, Mapping, Sequence

import msgspec

from turnhall.engine.commands import Move
from turnhall.engine.log import Entry, encode_entry, read_log
from turnhall.hall.rated.tournaments.prose_acts import erase_from_prose
from turnhall.store.records import MatchRecord, PlayerRecord, TournamentEntry, TournamentRecord

replace = msgspec.structs.replace


def erased_name(player_id: str) -> str:
    return f"Erased {player_id}"


def _renamed(player: PlayerRecord, player_id: str) -> PlayerRecord:
    return replace(player, name=erased_name(player_id)) if player.id == player_id else player


def without_notes(log: list[Entry], seat: int) -> list[Entry]:
    return [
        (at, replace(command, note=None) if type(command) is Move and command.seat == seat else command)
        for at, command in log
    ]


def erase_from_match(record: MatchRecord, player_id: str) -> MatchRecord:
    players = record.summary.players
    log = without_notes(read_log(record.log), [player.id for player in players].index(player_id))
    summary = replace(record.summary, players=[_renamed(player, player_id) for player in players])
    return replace(record, summary=summary, log=msgspec.Raw(encode_entry(log)))


def erase_from_tournament(record: TournamentRecord, player_id: str) -> TournamentRecord:
    entrants = [_renamed(entrant, player_id) for entrant in record.entrants]
    return replace(record, host=_renamed(record.host, player_id), entrants=entrants)


def erase_from_acts(
    record: TournamentRecord, log: Sequence[TournamentEntry], player: PlayerRecord, names: Mapping[str, str]
) -> Iterator[tuple[int, TournamentEntry]]:
    """The entries that change, each with its position. A reason goes with the name that it was about."""
    yield from erase_from_prose(record, log, player, erased_name(player.id), names)
    for position, entry in enumerate(log):
        if entry.about == (player.id,) and entry.detail:
            yield position, replace(entry, detail="")
