"""A pseudonym can be given after a name was stored, so stored names are checked against the accounts."""

import msgspec

from turnhall.hall.accounts.registry import Accounts
from turnhall.store.records import MatchSummary, PlayerRecord, TournamentRecord

replace = msgspec.structs.replace


def shown_player(accounts: Accounts, player: PlayerRecord) -> PlayerRecord:
    account = accounts.by_id.get(player.id)
    if account and account.pseudonym not in ("", player.name) and not accounts.bans.is_erased(player.id):
        return replace(player, name=account.pseudonym)
    return player


def shown_tournament(accounts: Accounts, record: TournamentRecord) -> TournamentRecord:
    return replace(
        record,
        host=shown_player(accounts, record.host),
        entrants=[shown_player(accounts, entrant) for entrant in record.entrants],
        former_guests=[shown_player(accounts, guest) for guest in record.former_guests],
    )


def shown_match(accounts: Accounts, summary: MatchSummary) -> MatchSummary:
    return replace(summary, players=[shown_player(accounts, player) for player in summary.players])
