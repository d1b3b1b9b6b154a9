"""The web port from the bytes of a request, and a proxy's headers on their own."""

import asyncio
import atexit
import re
from contextlib import ExitStack, suppress
from functools import cache
from ipaddress import ip_address, ip_network
from unittest.mock import patch

import jwt
import uvicorn
from uvicorn.server import ServerState

from fuzz.harness import ADDRESS, SocketlessServices, hall_with_accounts, populate, strict_store
from fuzz.target import Target
from fuzz.wires import StreamClient
from turnhall.cli.host import nope
from turnhall.cli.settings import GatewaySettings
from turnhall.common.user_text import clean_name
from turnhall.engine.errors import Code, Refused
from turnhall.hall.accounts.tickets import Tickets, hs256_key, site_user_id
from turnhall.hall.ids import is_player_id
from turnhall.net.admission import Admission
from turnhall.net.callers import Callers
from turnhall.net.http import HttpContext, HttpProtocol
from turnhall.web.app import create_app

_PROXY, _STRANGER = ip_address(ADDRESS), ip_address("192.0.2.1")
_PROXIES = [ip_network("127.0.0.0/8")]


def _headers(data):
    """A stranger's headers never change who he is, and a proxy's give only a plain address and link."""
    lines = [line.partition(b": ")[::2] for line in data[:16_000].split(b"\n")]
    assert Callers(_PROXIES, False, None, (), True).identify(_STRANGER, "http", lines).address == str(
        _STRANGER
    )
    private = Callers([], True, None, (), True)
    try:
        private.identify(_PROXY, "http", lines)
        private.check_origin(lines)
    except Refused as refusal:
        if refusal.code is not Code.NOT_ALLOWED:
            raise
    caller = Callers(_PROXIES, True, None).identify(_PROXY, "http", lines)
    ip_network(caller.address)
    assert caller.root is None or re.fullmatch(r"https?://[][\w.:-]+(/[\w.~%-]+)*", caller.root, re.ASCII)
    return caller.root is not None


_HEADERS = [
    "host: localhost:4040\norigin: http://localhost\nx-forwarded-for: 192.0.2.7:5, 127.0.0.2\n"
    "x-forwarded-host: example.org:8443\nx-forwarded-proto: wss\nx-forwarded-prefix: /games/",
    "host: [::1]:80\nx-forwarded-for: unknown\nx-forwarded-for: [2001:db8::1%1]:80, ::ffff:127.0.0.1",
]


class _Web:
    """One hall serves all inputs, since building the application takes as long as a hundred of them."""

    def __init__(self):
        opened = ExitStack()
        atexit.register(opened.close)
        self.runner = opened.enter_context(asyncio.Runner(loop_factory=asyncio.new_event_loop))
        self._local = opened.enter_context(hall_with_accounts(rate_limits=False))
        services = SocketlessServices(self._local)
        self.runner.run(self._finish(nope.for_serve(GatewaySettings()).open(services)))
        app = create_app(services.hall, services.routes, None, "http://localhost", rate_limits=False)
        self._config = uvicorn.Config(app, log_config=None, access_log=False, proxy_headers=False)
        self._entry = HttpContext(
            Admission(services.loop, by_address=False), Callers(_PROXIES, True, None), {}, []
        )
        self._names = populate(self._local, "turnhall_organiser")

    async def _finish(self, work):
        task = asyncio.ensure_future(work)
        await self._wait_while(lambda: not task.done())
        task.result()

    async def _wait_while(self, condition):
        while condition():
            await asyncio.sleep(0)
            self._local.advance(0)

    async def ask(self, request):
        for name, value in self._names.items():
            request = request.replace(f"${name.upper()}".encode(), value.encode())
        request = request.replace(b"$SIZE", b"%d" % len(request.partition(b"\r\n\r\n")[2]))
        state, loop = ServerState(), asyncio.get_running_loop()
        permit = self._entry.admission.admit(ADDRESS)
        protocol = HttpProtocol(
            self._entry, permit, _PROXY, config=self._config, server_state=state, app_state={}
        )
        client = StreamClient(protocol, loop)
        client.send(request)
        await self._wait_while(lambda: state.tasks and not (protocol._arriving or protocol._refused))
        heard = bytes(client.heard)
        client.hang_up()
        await asyncio.sleep(0)
        await self._wait_while(lambda: state.tasks)
        return heard


_web = cache(_Web)


def _http(data):
    # These are handed to other protocols, and a poll is held open.
    if re.search(rb"(?i)websocket|socket\.io", data):
        return False
    with strict_store():
        heard = _web().runner.run(_web().ask(data))
    assert not re.search(rb"HTTP/1.1 5\d\d", heard), data.partition(b"\r")[0][:20]
    return heard.startswith(b"HTTP/1.1 2")


def _http_seeds():
    def request(line, body="", kind="application/json", more=""):
        head = f"{line} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer turnhall_organiser\r\n{more}"
        return f"{head}Content-Type: {kind}\r\nContent-Length: $SIZE\r\n\r\n{body}"

    person = '{"username":"Zoë","password":"sesame","firstname":"Zoë","lastname":"Żak"}'
    h2c = "Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nOrigin: http://example.org\r\n"
    targets = [
        "/api/matches?game=memory&before=$MATCH&limit=5",
        "/api/matches/$MATCH/replay?seat=0&start=1",
        "/api/tournaments/$TOURNAMENT/standings?format=csv",
        "/api/tournament/$TOURNAMENT",
        "/api/player/ada/stats",
        "/r/ABCD",
        "/static/index.html",
    ]
    return [
        request("POST /api/auth/register", person),
        request(
            "POST /api/auth/login", "username=Zo%C3%AB&password=sesame", "application/x-www-form-urlencoded"
        ),
        request("POST /api/verify-token", '{"token":"turnhall_ada"}', more=h2c),
        request("POST /api/tournaments", '{"game":"memory","name":"Cup","best_of":3,"options":{"side":2}}'),
        request("POST /api/roster", '{"csv":"username\\nyan","pseudonyms":true}'),
        request("POST /api/admin/bans", '{"player":"yan","reason":"a test"}'),
        request("POST /api/qr", '{"text":"http://localhost"}'),
        *(request(f"GET {target}") for target in targets),
    ]


def _ticket(data):
    """The input is tried as a ticket, and then as the claims of one that is well signed."""
    key = "k" * 32
    tickets = Tickets(key, "secret")
    for ticket in (data.decode(errors="replace"), jwt.api_jws.encode(data, hs256_key(key))):
        with suppress(Refused), patch("time.time", return_value=1000):
            claims = tickets.read(ticket)
            assert clean_name(claims.name, "") == claims.name
            return is_player_id(site_user_id("secret", claims.sub, 0))
    return False


_CLAIMS = [
    '{"sub":"7","name":"Zoë","exp":1300}',
    '{"sub":"a@example.org","name":" Student One ","exp":1.3e3,"nbf":900,"aud":["turnhall"],"iss":{}}',
]

TARGETS = {
    "headers": Target(_headers, lambda: _HEADERS),
    "http": Target(_http, _http_seeds),
    "ticket": Target(_ticket, lambda: _CLAIMS),
}
