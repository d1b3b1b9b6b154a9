"""Chromium through a real nginx with TLS at a sub-path, and a page of another site."""

import json
import subprocess
from pathlib import Path

import httpx
import pytest
import segno
from playwright.sync_api import expect

from tests.browser.visitors import Visitors, room_code
from tests.gateways.nope_clients import sign_up
from tests.support.proxy import nginx
from tests.support.server import PATIENCE, Server, environment
from tests.support.tls import Certificates

READ_TIMEOUT = 3
UPGRADE = Path(__file__).parents[1] / "js" / "upgrade.mjs"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    limits = {"PING_SECONDS": 0.2, "SILENT_PINGS": 200}
    running = Server(tmp_path_factory.mktemp("server"), "--proxy", "127.0.0.1", plugins=True, limits=limits)
    yield running
    running.close()


class Trusting:
    """Chromium has no flag that adds one authority."""

    def __init__(self, browser):
        self._browser = browser

    def new_context(self, **settings):
        return self._browser.new_context(**settings, ignore_https_errors=True)


def socket_io_bot(port, token, files):
    """In Node, since Python's client uses one TLS socket from two threads, and at times reads a false end."""
    command = ["node", UPGRADE, f"https://127.0.0.1:{port}", "/games/socket.io", token]
    variables = environment(NODE_EXTRA_CA_CERTS=str(files.authority))
    run = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, env=variables)
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout)


def test_play_behind_nginx_keeps_the_scheme_and_prefix_and_outlasts_its_timeout(chromium, server, tmp_path):
    files = Certificates(tmp_path, "127.0.0.1")
    with nginx(tmp_path, server, files.certificate, files.key, f"{READ_TIMEOUT}s") as port:
        people = Visitors(Trusting(chromium), server, "")
        url = people.url = f"https://127.0.0.1:{port}/games"
        host = people.host("tictactoe")
        asked, sockets = [], []
        host.on("request", lambda request: asked.append(request.url))
        host.on("websocket", lambda socket: sockets.append(socket))
        host.reload()
        link = f"{url}/r/{room_code(host)}"
        expect(host.locator(".share input")).to_have_value(link)
        code = segno.make(link, micro=False).svg_data_uri(scale=6, border=3, light="white")
        expect(host.locator(".qr")).to_have_attribute("src", code)

        guest = people.join(room_code(host), "Bo")
        guest.get_by_role("button", name="I’m ready").click()
        host.wait_for_timeout(1000 * (READ_TIMEOUT + 1))
        host.get_by_role("button", name="Start").click()
        host.locator(".board").get_by_role("button", name="4", exact=True).click()
        expect(guest.locator(".plain-cells")).to_have_text("····0····")

        assert [(socket.url, socket.is_closed()) for socket in sockets] == [(f"wss{url[5:]}/ws", False)]
        assert len(asked) > 10
        assert [each for each in asked if not each.startswith((f"{url}/", "data:"))] == []
        people.close()
        assert people.errors == []

        with httpx.Client(verify=files.trust, trust_env=False, timeout=PATIENCE) as client:
            lies = {"X-Forwarded-Host": "example.net", "X-Forwarded-Prefix": "/x"}
            lies["X-Forwarded-Proto"] = "http"
            answer = client.get(f"{url}/api/site", headers={"Host": "example.org", **lies})
            assert answer.json() == {"url": "https://example.org/games"}
            assert client.get(url).headers["location"] == f"{url}/"

        assert socket_io_bot(port, sign_up(server)["accessToken"], files) == {
            "transports": ["polling", "websocket"],
            "success": False,
        }
    assert server.log == server.banner


TRY_EVERYTHING = """async (url) => {
  const attempt = (path, request) =>
    fetch(url + path, { credentials: "include", ...request }).then((reply) => reply.status, () => "blocked");
  const forged = { method: "POST", mode: "no-cors", body: JSON.stringify({ game: "memory", name: "Fake" }) };
  await attempt("/api/tournaments", forged);
  const socket = new WebSocket(url.replace("http", "ws") + "/ws");
  socket.onopen = () => socket.send('{"type":"hello"}');
  const hello = await new Promise((resolve) => (socket.onmessage = ({ data }) => resolve(JSON.parse(data))));
  const frame = Object.assign(document.createElement("iframe"), { src: url + "/account" });
  await new Promise((resolve) => ((frame.onload = resolve), document.body.append(frame)));
  return {
    me: await attempt("/api/me"),
    verify: await attempt("/api/verify-token", { method: "POST", body: "{}" }),
    hello: hello.message,
    storage: localStorage.length,
  };
}"""


def test_a_page_on_another_origin_cannot_act_as_a_logged_in_player(chromium, server):
    name = sign_up(server)["user"]["username"]
    with chromium.new_context() as context:
        own = context.new_page()
        own.goto(f"{server.url}/account")
        form = own.get_by_role("tabpanel")
        form.get_by_label("Username").fill(name)
        form.get_by_label("Password").fill("secret-word")
        form.get_by_role("button", name="Log in").click()
        expect(own.get_by_role("button", name="Log out")).to_be_visible()

        other = context.new_page()
        other.goto(f"http://localhost:{server.port}/healthz")  # another origin, with no policy of its own
        found = other.evaluate(TRY_EVERYTHING, server.url)
        assert found == {
            "me": "blocked",
            "verify": 400,
            "hello": "hello needs a name or a token",
            "storage": 0,
        }
        assert other.frames[1].locator(".masthead").count() == 0
        assert context.cookies() == []
    assert server.get("/api/tournaments").json() == []
