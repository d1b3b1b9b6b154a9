"""Records without one player's name and notes. Moves and results stay, since they are the opponents' too."""

from collections.abc import Iterator, Sequence

import msgspec

from turnhall.engine.commands import Move
from turnhall.engine.log import Entry, encode_entry, read_log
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
    log: Sequence[TournamentEntry], player: PlayerRecord
) -> Iterator[tuple[int, TournamentEntry]]:
    """The entries that change, each with its position. A reason goes with the name that it was about."""
    name, erased = player.name, erased_name(player.id)
    for position, entry in enumerate(log):
        detail = entry.detail
        if entry.act == "enrol":
            detail = f", {detail}, ".replace(f", {name}, ", f", {erased}, ")[2:-2]
        elif entry.act in ("leave", "disqualify") and f"{detail}: ".startswith(f"{name}: "):
            detail = erased
        if detail != entry.detail or entry.by == name:
            yield position, replace(entry, by=erased if entry.by == name else entry.by, detail=detail)
