"""A tournament's names as they are read, checked against the accounts.

A later pseudonym is written into old records too, but that takes a while, and a crash can cut it short.
"""

import msgspec

from turnhall.hall.accounts.registry import Accounts
from turnhall.store.records import PlayerRecord, TournamentRecord

replace = msgspec.structs.replace


def _shown(accounts: Accounts, player: PlayerRecord) -> PlayerRecord:
    account = accounts.by_id.get(player.id)
    if account and account.pseudonym not in ("", player.name) and not accounts.bans.is_erased(player.id):
        return replace(player, name=account.pseudonym)
    return player


def shown_tournament(accounts: Accounts, record: TournamentRecord) -> TournamentRecord:
    return replace(
        record,
        host=_shown(accounts, record.host),
        entrants=[_shown(accounts, entrant) for entrant in record.entrants],
        partners={key: [_shown(accounts, one) for one in team] for key, team in record.partners.items()},
        former_guests=[_shown(accounts, guest) for guest in record.former_guests],
    )
