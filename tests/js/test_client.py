"""The JavaScript client as a package: installed from its folder, checked by TypeScript, and run in Node."""

import re
import shutil
import subprocess
from importlib.metadata import version
from pathlib import Path

import pytest

from tests.js.protocol_types import protocol_types
from tests.support.example_games import INSTALLED
from tests.support.server import environment, wait_until
from turnhall import limits
from turnhall.web.pages import STATIC

CLIENT = STATIC / "client"
ROOT = Path(__file__).parents[2]
MODULES = ROOT / "node_modules"
KEY = {"TURNHALL_TICKET_KEY": "k" * 32}
TYPED = """
import { connect, Refused } from "turnhall-client";

const client = connect<{ view: { turn: number }; move: number; event: never }>("", { name: "A" });
const { code, members } = await client.create("memory", { private: true });
const { count } = await client.request("list_watchers", { code });
client.on("prompt", (update) => client.move(update, update.prompt.id + update.view.turn + count));
export const isFull = (error: unknown) => error instanceof Refused && error.code === "room_full";
// @ts-expect-error
client.on("prompt", (update) => client.move(update, "e4"));
// @ts-expect-error
client.request("kick", { code });
// @ts-expect-error
members[0].nickname;
// @ts-expect-error
client.getSnapshot().rooms.clear();
"""


def run(*command, cwd, **variables):
    done = subprocess.run(command, cwd=cwd, env=environment(**variables), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """It has a packed copy of the client, so it lacks whatever npm would leave out."""
    if not (MODULES / "ws").is_dir():
        pytest.skip("needs `npm install`")
    folder = tmp_path_factory.mktemp("project")
    (folder / "package.json").write_text('{"type": "module"}')
    run("npm", "install", "--install-links", "--offline", "--no-audit", CLIENT, cwd=folder)
    assert not (folder / "node_modules" / "turnhall-client").is_symlink()
    (folder / "node_modules" / "ws").symlink_to(MODULES / "ws")
    return folder


def test_the_golden_types_are_those_of_the_servers_structs(request):
    def without_comments(text):
        return re.sub(r" */\*\*.*?\*/\n", "", text, flags=re.DOTALL).splitlines()

    path = CLIENT / "protocol.d.ts"
    if request.config.getoption("--update-golden"):
        path.write_text(protocol_types(), "utf-8")
    assert without_comments(path.read_text("utf-8")) == without_comments(protocol_types()), (
        "run `make golden`"
    )


def test_the_package_has_the_servers_version_and_limit():
    assert f'"version": "{version("turnhall")}"' in (CLIENT / "package.json").read_text()
    assert f"MESSAGE_BYTES = {limits.MESSAGE_BYTES // 1024} * 1024;" in (CLIENT / "requests.js").read_text()


def test_typescript_checks_a_program_that_uses_it(project):
    (project / "typed.ts").write_text(TYPED)
    flags = "--noEmit --strict --module nodenext --target es2022 --lib es2022,dom"
    run(MODULES / ".bin" / "tsc", *flags.split(), "typed.ts", cwd=project)


def test_it_plays_in_node_and_lets_node_exit(project, start_server):
    server = start_server(**INSTALLED, **KEY)
    script = shutil.copy(Path(__file__).with_name("client.test.mjs"), project)
    variables = environment(HALL=server.url, HALL_PID=str(server.process.pid), **KEY)
    output = project / "output.txt"
    with output.open("w") as said:
        node = subprocess.Popen(["node", script], env=variables, stdout=said, stderr=said)
    try:
        wait_until(lambda: (server.process.poll(), node.poll()) != (None, None), "the server to be killed")
        server.restart()
        assert node.wait(60) == 0
    finally:
        node.kill()
        print(output.read_text())
    assert "Traceback" not in server.log

    # The first program in the docs, with Node's own WebSocket.
    page = (ROOT / "docs/reference/javascript-client.md").read_text("utf-8")
    program = re.search(r"```js\n(.*?)```", page, re.DOTALL)[1]
    (project / "bot.js").write_text(program.replace("http://127.0.0.1:4040", server.url))
    assert run("node", "--experimental-websocket", "bot.js", cwd=project).startswith("ranks: [")
