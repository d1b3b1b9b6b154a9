"""The HTTP API of a real server under schemathesis: without a token, as a player, and as an organiser."""

import json
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from fuzz.harness import ACCOUNTS, populate
from tests.support.server import Server

_CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
    "ignored_auth",
]
_CONFIG = """
[dictionaries.match]
values = ["{match}"]
[dictionaries.tournament]
values = ["{tournament}"]
[dictionaries.code]
values = ["{code}"]
[dictionaries.game]
values = ["memory", "werewolf"]
[dictionaries.player]
values = ["bob"]

[parameters]
"path.match" = {{ dictionary = "match", probability = 0.8 }}
"path.tournament" = {{ dictionary = "tournament", probability = 0.8 }}
"path.code" = {{ dictionary = "code", probability = 0.5 }}
"path.game" = {{ dictionary = "game", probability = 0.8 }}
"path.name" = {{ dictionary = "game", probability = 0.5 }}
"body.game" = {{ dictionary = "game", probability = 0.8 }}
"body.player" = {{ dictionary = "player", probability = 0.3 }}
"body.username" = {{ dictionary = "player", probability = 0.3 }}
"""


def prepare(server):
    """Returns the ids of what the API can now find, and the token for each kind of caller."""
    organiser = server.operate("POST", "/organisers", username=ACCOUNTS[0]).json()["token"]
    server.operate("POST", "/roster", csv="\n".join(["username", *ACCOUNTS[1:]])).raise_for_status()
    # No request can revoke these two halfway through: a log-in's token, and the operator's.
    person = {"username": "player", "password": "sesame"}
    server.operate("POST", "/auth/register", **person, firstname="Zoë", lastname="Żak").raise_for_status()
    player = server.operate("POST", "/auth/login", **person).json()["accessToken"]
    operator = json.loads((server.data / "operator.json").read_text())["token"]
    return populate(server, organiser), {"nobody": None, "player": player, "organiser": operator}


def run(seconds, log):
    """Whether nothing was found. Each kind of caller gets the time."""
    with tempfile.TemporaryDirectory() as folder, closing(Server(Path(folder), "--no-rate-limits")) as server:
        ids, tokens = prepare(server)
        Path(folder, "schemathesis.toml").write_text(_CONFIG.format(**ids))
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/schema/openapi.json"]
        command += [f"--checks={','.join(_CHECKS)}", f"--max-time={seconds}", "--continue-on-failure"]
        statuses = []
        for caller, token in tokens.items():
            print(f"As {caller}:", file=log, flush=True)
            header = ["--header", f"Authorization: Bearer {token}"] if token else []
            statuses.append(subprocess.call([*command, *header], cwd=folder, stdout=log, stderr=log))
        logged = server.log.removeprefix(server.banner)
        log.write(logged)
        return not any(statuses) and not logged
