"""Changes players' names in records, or erases a name and its notes. Moves and results stay."""

from collections.abc import Iterator, Mapping, Sequence

import msgspec

from turnhall.engine.commands import Move
from turnhall.engine.log import Entry, encode_entry, read_log
from turnhall.hall.rated.tournaments.prose_acts import rename_in_prose
from turnhall.store.log_blocks import join_log, split_log
from turnhall.store.records import MatchRecord, PlayerRecord, TournamentEntry, TournamentRecord

replace = msgspec.structs.replace


def erased_name(player_id: str) -> str:
    return f"Erased {player_id}"


def _renamed(player: PlayerRecord, names: Mapping[str, str]) -> PlayerRecord:
    """A site's user is renamed only by an erasure, so the site's id for them is dropped too."""
    return replace(player.public(), name=names[player.id]) if player.id in names else player


def rename_in_match(record: MatchRecord, names: Mapping[str, str]) -> MatchRecord:
    """`names` has the new names, by id. If none is new to the match, the very same record comes back."""
    players = [_renamed(player, names) for player in record.summary.players]
    if players == record.summary.players:
        return record
    return replace(record, summary=replace(record.summary, players=players))


def rename_in_tournament(record: TournamentRecord, names: Mapping[str, str]) -> TournamentRecord:
    entrants = [_renamed(entrant, names) for entrant in record.entrants]
    partners = {key: [_renamed(one, names) for one in team] for key, team in record.partners.items()}
    host, former = _renamed(record.host, names), [_renamed(guest, names) for guest in record.former_guests]
    return replace(record, host=host, entrants=entrants, partners=partners, former_guests=former)


def without_notes(log: list[Entry], *seats: int) -> list[Entry]:
    return [
        (at, replace(command, note=None) if type(command) is Move and command.seat in seats else command)
        for at, command in log
    ]


def erase_from_match(record: MatchRecord, player_id: str) -> MatchRecord:
    players = record.summary.players
    seats = [seat for seat, player in enumerate(players) if player.id == player_id]
    # The log is rewritten a piece at a time, because it takes ten times the memory once it is decoded.
    log = join_log(encode_entry(without_notes(read_log(piece), *seats)) for piece in split_log(record.log))
    return replace(rename_in_match(record, {player_id: erased_name(player_id)}), log=log)


def erase_from_tournament(record: TournamentRecord, player_id: str) -> TournamentRecord:
    return rename_in_tournament(record, {player_id: erased_name(player_id)})


def erase_from_acts(
    record: TournamentRecord, log: Sequence[TournamentEntry], player: PlayerRecord, names: Mapping[str, str]
) -> Iterator[tuple[int, TournamentEntry]]:
    """Yields each entry that changes, with its position. A reason given about the player is erased too."""
    yield from rename_in_prose(record, log, [(player, erased_name(player.id))], names)
    for position, entry in enumerate(log):
        if entry.about == (player.id,) and entry.detail:
            yield position, replace(entry, detail="")
