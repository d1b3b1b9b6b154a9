"""A session's life: connecting, saying hello, and ending, by its own choice or the server's."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from turnhall import limits
from turnhall.common.signals import Signal
from turnhall.engine.errors import Code, Refused
from turnhall.hall.accounts.bans import refusal_for
from turnhall.hall.accounts.identity import Identities
from turnhall.hall.accounts.registry import Accounts
from turnhall.hall.durability.barrier import Barrier
from turnhall.hall.peers import Peers
from turnhall.hall.rated.tournaments.registry import Tournaments
from turnhall.hall.rooms.lobby import Lobby
from turnhall.hall.sessions.outbox import Outbox
from turnhall.hall.sessions.players import Player, Session
from turnhall.hall.sessions.quotas import Quotas
from turnhall.hall.sessions.registry import Players
from turnhall.protocol.replies import PROTOCOL, Identity, Welcome
from turnhall.protocol.requests import Hello
from turnhall.room.commands import Expel
from turnhall.store.records import BanRecord, PlayerRecord


@dataclass(eq=False)
class Connections:
    """Ties sessions to players, and tells each player's rooms and tournaments as they come and go."""

    _clock: Callable[[], float]
    _peers: Peers
    _barrier: Barrier
    _outbox: Outbox
    _quotas: Quotas
    _players: Players
    _accounts: Accounts
    _identities: Identities
    _lobby: Lobby
    _tournaments: Tournaments

    def __post_init__(self) -> None:
        self.welcomed = Signal[[str]]()
        """Tells the id of a player who has said hello, and has been shown their rooms."""
        self._accounts.banned.subscribe(self.enforce)
        self._accounts.changed.subscribe(self._check_token)

    def identify(self, session: Session, hello: Hello) -> PlayerRecord:
        """The first half of a hello. A cluster looks for the player's rooms before the second."""
        if session.player or session.replaced:
            raise Refused(Code.NOT_ALLOWED, "this connection has said hello already")
        if hello.ticket is not None:
            record, token = self._identities.redeem_ticket(hello.ticket)
        elif hello.token is not None:
            record, token = self._identities.redeem(hello.token, hello.new_name)
        elif hello.name is not None:
            self._accounts.bans.check_newcomer(session.address)
            made_up = session.traits.cannot_reconnect or session.traits.operator
            record, token = self._identities.new_guest(hello.name, chosen=not made_up)
        else:
            raise Refused(Code.BAD_MESSAGE, "hello needs a name or a token")
        other = self._players.session_of(record.id) if hello.yields else None
        if other and not (hello.device and hello.device == other.device):
            raise Refused(Code.REPLACED, "another device's connection has your seats")
        session.device = hello.device
        record.cannot_reconnect = session.traits.cannot_reconnect
        session.history, session.turns_only, session.token = hello.history, hello.turns_only, token
        session.concurrency = min(hello.concurrency, limits.CONCURRENCY)
        return record

    def welcome(self, session: Session, record: PlayerRecord, elsewhere: Iterable[str] = ()) -> None:
        """`elsewhere` are the codes of the player's rooms on other nodes."""
        if record.id not in self._players and record.id not in self._accounts.by_id:
            self._quotas.guests.check(session.address, len(self._players) // self._peers.node_count)
            self._quotas.guests.add(record.id, session.address)
        player = self._players.find_or_add(record)
        rooms = list(player.rooms | dict.fromkeys(elsewhere))
        self._outbox.reply(session, Welcome(PROTOCOL, Identity(record.id, record.name), session.token, rooms))
        self.take_seats(session, player, record.name)
        self.welcomed(record.id)

    def take_seats(self, session: Session, player: Player, name: str) -> None:
        """Make this the player's connection, in place of any other."""
        self._outbox.evict(player, Refused(Code.REPLACED, "a newer connection has taken your seats"))
        session.player, player.session, player.name = player, session, name
        player.timeout_leaves = session.traits.timeout_leaves
        for live in self._lobby.rooms_of(player):
            live.connection_changed(player)
        self._tournaments.arrived(player)

    def disconnect(self, session: Session) -> None:
        self._tournaments.followers.discard(session)
        player, session.player = session.player, None
        if player is not None and not self._barrier.stopping:
            self._went_away(player)

    def enforce(self, ban: BanRecord) -> None:
        """Take a banned player out of their rooms, and end their connection."""
        if ban.erased:  # This comes first, since their removal may end a match, which is then stored.
            for live in self._lobby.rooms.values():
                live.erase(ban.player.id)
            self._barrier.trim_journal()
        if player := self._players.get(ban.player.id):
            for live in self._lobby.rooms_of(player):
                live.apply(Expel(player.id))
            self._dismiss(player, refusal_for(ban))
            player.name = ban.player.name
            if ban.erased:
                player.site_user = ""

    def _check_token(self, account_id: str) -> None:
        """A stand-in for another node's connection has no token, and is that node's to end."""
        session = self._players.session_of(account_id)
        if session and session.token and self._identities.is_revoked(session.token):
            why = Refused(Code.BAD_TOKEN, "this connection's token has been revoked")
            self._dismiss(self._players[account_id], why)

    def _dismiss(self, player: Player, why: Refused) -> None:
        if player.session:
            self._outbox.evict(player, why)
            self._went_away(player)

    def _went_away(self, player: Player) -> None:
        player.session, player.away_since = None, self._clock()
        for live in self._lobby.rooms_of(player):
            live.connection_changed(player)
        self._players.forget_if_idle(player)
