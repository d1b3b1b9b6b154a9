"""A class on a real server, as its students and its lecturer reach it over HTTP."""

from base64 import b64encode
from itertools import count

import httpx

from tests.support.server import PATIENCE, wait_until

WORKS = "def play(turn):\n    print('said by {}')\n    return turn.rng.choice(turn.moves)\n"
RAISES = "def play(turn):\n    return secret_of_{}\n"
_numbers = count()


def upload(**files):
    encoded = {name.replace("_py", ".py"): b64encode(text.encode()).decode() for name, text in files.items()}
    return {"files": encoded}


class Course:
    def __init__(self, server, roster, **terms):
        self.server = server
        terms["class_name"] = name = f"Course {next(_numbers)}"
        rows = server.operate("POST", "/roster", csv=roster, class_name=name).raise_for_status().json()
        self.tokens = {row["username"]: row["token"] for row in rows}
        created = server.operate("POST", "/assignments", **{"game": "memory", "practice": False, **terms})
        self.id = created.raise_for_status().json()["id"]
        self.path = f"/assignments/{self.id}"

    def call(self, who, method, path, body=None, **query):
        """`who` is a student's username, or a token."""
        headers = {"Authorization": f"Bearer {self.tokens.get(who, who)}"}
        url = f"{self.server.url}/api{path}"
        return httpx.request(
            method,
            url,
            json=body,
            params=query,
            headers=headers,
            timeout=PATIENCE,
            trust_env=False,
            verify=False,
        )

    def send(self, who, code=WORKS):
        return self.call(who, "POST", f"{self.path}/hand-ins", upload(bot_py=code.format(who)))

    def hand_in(self, who, code=WORKS):
        """Returns the version once it has had its trial."""
        return self.tried(self.send(who, code).raise_for_status().json())

    def tried(self, hand_in):
        def verdict():
            found = self.server.operate("GET", f"/hand-ins/{hand_in['id']}").json()
            return found.get("verdict", "waiting") != "waiting" and found

        return wait_until(verdict, "a trial")

    def board(self):
        return self.server.operate("GET", self.path).json()

    def entry(self, who):
        (own,) = self.call(who, "GET", self.path).json()["entries"]
        return own

    def play_final(self, query="", **terms):
        self.server.operate("POST", f"{self.path}/final{query}", **terms).raise_for_status()
        return self.await_final()

    def await_final(self):
        def is_over():
            board = self.board()
            return board.get("final_status") == "finished" and not board["assignment"]["starting"]

        # A final is many matches, and its workers have a lower priority than the tests beside them.
        wait_until(is_over, "the final", seconds=4 * PATIENCE)
        return {row["username"]: row for row in self.server.operate("GET", f"{self.path}/grades").json()}
