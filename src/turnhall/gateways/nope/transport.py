"""Nope's Socket.IO handlers: logging in, the lobby's requests, and disconnecting."""

import logging
from functools import partial
from typing import Any

import msgspec
from socketio import exceptions  # type: ignore[import-untyped]

from turnhall.engine.errors import Code, Refused
from turnhall.gateways.nope import lobby
from turnhall.gateways.nope.cards import Json
from turnhall.gateways.nope.link import Link, SharedState
from turnhall.hall.api.accounts import Account, AccountsApi
from turnhall.net.admission import Admission
from turnhall.net.socket_io import SocketIoConnection, SocketIoServer
from turnhall.protocol.requests import Hello

log = logging.getLogger(__name__)


class NopeServer(SocketIoServer):
    """Gives each client that logs in a Link to the hall, and passes its requests to the lobby."""

    def __init__(self, shared: SharedState, admission: Admission) -> None:
        super().__init__(admission)
        self._shared = shared
        self._links: dict[str, tuple[Link, SocketIoConnection]] = {}
        self.server.on("connect", self._connect)
        self.server.on("disconnect", self._disconnect)
        for event in lobby.REQUESTS:
            self.server.on(event, partial(self._request, event))

    def is_logged_in(self, sid: str) -> bool:
        return sid in self._links

    async def _connect(self, sid: str, environ: Any, auth: object) -> None:
        token = auth.get("token") if isinstance(auth, dict) else None
        accounts, account, problem = self._shared.hall.api.accounts, None, "Authentication error"
        if isinstance(token, str) and token.isascii():
            try:
                account = accounts.account(accounts.authenticate(token).id)
            except Refused as refusal:
                if refusal.code is Code.NOT_ALLOWED:  # This is a ban, which logging in again would not mend.
                    problem = refusal.message
        if account is None:
            raise exceptions.ConnectionRefusedError(problem)
        socket = SocketIoConnection(self.server, self.tasks, sid, partial(_unmasked, accounts, account))
        link = Link(self._shared, account, socket, environ["asgi.scope"]["state"]["caller"].address)
        self._links[sid] = link, socket
        try:
            async with socket.turn:
                await link.ask(Hello(token=str(token)))
        except Refused as refusal:
            self._disconnect(sid)
            raise exceptions.ConnectionRefusedError(refusal.message) from None

    def _disconnect(self, sid: str, _reason: object = None) -> None:
        if sid in self._links:
            self._links.pop(sid)[0].dropped()

    async def _request(self, event: str, sid: str, argument: object = None, *_more: object) -> Json:
        link, socket = self._links[sid]
        async with socket.turn:
            try:
                return await lobby.answer(link, event, argument)
            except Exception:
                log.exception("A %s request failed", event)
                raise


def _unmasked(accounts: AccountsApi, account: Account, packet: str) -> str:
    """A bot finds itself by its username, so it alone sees that in place of its pseudonym."""
    account = accounts.account(account.id) or account  # It may have been given one since it connected.
    if not account.pseudonym:
        return packet
    field = '"username":'  # No name or message can hold this, as its quotes would be escaped.
    masked, real = (msgspec.json.encode(name).decode() for name in (account.pseudonym, account.username))
    return packet.replace(field + masked, field + real)
