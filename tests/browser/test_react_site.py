"""The example site, on a port of its own: its log-in, the JavaScript client in React, and its webhook."""

import json
import shutil
import socket
import subprocess
import time
from base64 import b64encode
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect

from tests.browser.visitors import button
from tests.support.server import Server, environment
from turnhall.web.pages import STATIC

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "react-site"
SECRETS = {
    "TURNHALL_TICKET_KEY": "k" * 32,
    "TURNHALL_WEBHOOK_SECRET": f"whsec_{b64encode(b's' * 32).decode()}",
}
# Flips the first tile that it may, or the twin of the one that is up once it has seen that.
PLAY_ON = """() => {
  const tiles = [...document.querySelectorAll(".tiles button")];
  const seen = new Map();
  let up;
  window.playing = setInterval(() => {
    for (const tile of tiles) if (tile.textContent) seen.set(tile, tile.textContent);
    const free = tiles.filter((tile) => !tile.disabled);
    const twin = up?.disabled && free.find((tile) => seen.has(tile) && seen.get(tile) === seen.get(up));
    if (free.length) (up = twin || free.find((tile) => !seen.has(tile)) || free[0]).click();
  }, 10);
}"""


@pytest.fixture
def site_port():
    # It is held without listening, so that it stays ours until the site shares it.
    with socket.socket() as held:
        held.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.fixture
def server(site_port, tmp_path):
    origin = f"http://127.0.0.1:{site_port}"
    server = Server(tmp_path, "--allow-origin", origin, "--webhook", f"{origin}/webhook", **SECRETS)
    yield server
    server.close()


@pytest.fixture
def site(chromium, server, site_port, tmp_path):
    """Built by its own script. Its packages are the project's, of the same versions, linked as npm would."""
    folder = shutil.copytree(EXAMPLE, tmp_path / "site", ignore=shutil.ignore_patterns("node_modules"))
    package = json.loads((EXAMPLE / "package.json").read_text())
    client = package["dependencies"].pop("turnhall-client")
    assert (EXAMPLE / client.removeprefix("file:")).resolve() == (STATIC / "client").resolve()
    ours = json.loads((ROOT / "package.json").read_text())["devDependencies"]
    assert package["dependencies"].items() <= ours.items()
    (tmp_path / "node_modules").symlink_to(ROOT / "node_modules")
    (folder / "node_modules").mkdir()
    (folder / "node_modules" / "turnhall-client").symlink_to(STATIC / "client")
    subprocess.run(["npm", "run", "--silent", "build"], cwd=folder, check=True)
    variables = environment(HALL=server.url, PORT=str(site_port), **SECRETS)
    with subprocess.Popen(["node", "server.mjs"], cwd=folder, env=variables, stdout=subprocess.PIPE) as node:
        try:
            yield node.stdout.readline().decode().split()[-1]
        finally:
            node.kill()


def test_a_sites_user_plays_across_a_crash_and_the_site_gets_the_result(visitors, server, site):
    visitors.url, visitors.tolerated = site, "WebSocket connection"
    page = visitors.open()
    page.get_by_label("Your name").fill("Student One")
    button(page, "Log in").click()
    expect(page.get_by_role("status")).to_have_text("Playing as Student One")
    button(page, "New match").click()
    expect(button(page, "Tile 6")).to_be_enabled()

    server.kill()
    expect(page.get_by_role("status")).to_have_text("Connecting…")
    button(page, "Tile 6").click()
    server.start()
    expect(page.locator(".tiles .shown")).to_have_count(1)
    page.reload()
    expect(page.locator(".tiles .shown")).to_have_count(1)
    visitors.inspect(page, "react-site")
    page.evaluate(PLAY_ON)

    expect(page.get_by_role("listitem")).to_have_count(1)
    expect(page.get_by_role("alert")).to_be_empty()
    [result] = page.evaluate("fetch('results').then((answer) => answer.json())")
    stored = server.get(f"/api/matches/{result['match']}").json()
    assert stored["log"][0]["move"] == 5
    assert (result["score"], result["url"]) == (
        stored["result"]["scores"][0],
        f"{server.url}/m/{result['match']}",
    )

    headers = {"webhook-id": "1", "webhook-timestamp": str(int(time.time()))}
    headers["webhook-signature"] = f"v1,{b64encode(bytes(32)).decode()}"
    unsigned = httpx.post(f"{site}/webhook", json={"type": "other"}, headers=headers, trust_env=False)
    assert unsigned.status_code == 401

    # The hall serves the same module to a site that has no build.
    rooms = page.evaluate(
        """async (hall) => {
          const { connect } = await import(`${hall}/static/client/index.js`);
          const ticket = async () => (await fetch("ticket", { method: "POST" })).json();
          const client = connect(hall, { ticket });
          await client.request("ping", {});
          return client.getSnapshot().rooms.size;
        }""",
        server.url,
    )
    assert rooms == 1
    expect(button(page, "Play in this tab")).to_be_visible()
