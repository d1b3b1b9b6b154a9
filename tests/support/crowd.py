"""Native clients that play all five games and one tournament after another, whatever befalls the servers.

    with Crowd([server.url], appoint_organiser(server), seed=1) as crowd:
        crowd.wait_for_play()
        server.restart()
        assert crowd.audit() == []

The servers must be new, and stay up until the first `wait_for_play` returns. The clients share no code with
the product. Each connects to an address chosen at random, and to another whenever its link fails.
"""

import asyncio
import json
import random
import threading
import time
from contextlib import suppress

import httpx
from websockets.asyncio.client import connect
from websockets.exceptions import WebSocketException

from tests.support.ledger import Ledger, audit_match, audit_tournaments

PATIENCE = 120
LONG = 600
TABLES = {
    "bomberman": (2, {"rounds": 20, "width": 7, "height": 7, "min_round_seconds": 0}),
    "hangman": (2, {}),
    "memory": (2, {}),
    "nope": (3, {}),
    "werewolf": (4, {"step_seconds": 0.05, "confirm_seconds": LONG, "day_seconds": LONG}),
}
TOURNAMENT_GAMES = ("memory", "hangman", "nope")
ENTRANTS = [f"entrant{number}" for number in range(4)]
ACTIVITIES = (*TABLES, "tournament")

_EXPECTED_ERRORS = {"stale_prompt", "unavailable"}
_RETRY_SECONDS = 0.05


def appoint_organiser(server):
    """A token that outlasts a restart, which the operator's does not."""
    return server.operate("POST", "/organisers", username="director").json()["token"]


class Player:
    """An entrant. It answers a repeated prompt afresh, so a move that the server forgot forks the match."""

    def __init__(self, crowd, what, **hello):
        self.crowd, self.what, self.hello = crowd, what, hello
        self.rng = random.Random(crowd.rng.random())
        self.last_move = None

    async def run(self):
        while True:
            url = self.rng.choice(self.crowd.addresses).replace("http", "ws", 1) + "/ws"
            with suppress(OSError, WebSocketException):
                async with connect(
                    url, proxy=None, max_size=None, ping_interval=5, ping_timeout=10, close_timeout=0.1
                ) as socket:
                    await self.converse(socket)
            await asyncio.sleep(_RETRY_SECONDS)

    async def converse(self, socket):
        self.answered = {}
        await socket.send(json.dumps({"type": "hello", **self.hello}))
        async for frame in socket:
            message = json.loads(frame)
            if message.get("code") == "unavailable":  # coming back brings the open prompts again
                return
            for request in getattr(self, f"on_{message['type']}", lambda _: ())(message):
                await socket.send(json.dumps(request))

    def on_welcome(self, welcome):
        self.hello = {"token": self.hello.get("token") or welcome["token"]}
        if self.last_move:  # whether or not it arrived the first time
            yield self.last_move

    def on_update(self, update):
        ledger, prompt = self.crowd.ledger, update.get("prompt")
        ledger.saw(update, self.what)
        if prompt and self.answered.get(update["match"]) != prompt["id"]:
            self.answered[update["match"]] = prompt["id"]
            words = [f"word{letter}" for letter in "abcxyz"]
            self.last_move = ledger.send(update, self.rng.choice(prompt.get("moves") or words))
            yield self.last_move

    def on_error(self, error):
        if error["code"] not in _EXPECTED_ERRORS and error.get("ref") != "rematch":
            self.crowd.ledger.problems.append(f"refused: {error} at {self.what}")
        return ()


class Regular(Player):
    """Stays in one room, and always wants a rematch. `room` is shared by all who are in it."""

    def __init__(self, crowd, game, room):
        super().__init__(crowd, game, name=game)
        self.room = room

    async def run(self):
        await self.room.opened.wait()
        await super().run()

    def on_welcome(self, welcome):
        yield from super().on_welcome(welcome)
        if not welcome["rooms"]:
            yield self.entry()

    def entry(self):
        return {"type": "join", "code": self.room.code}

    def on_update(self, update):
        yield from super().on_update(update)
        if "result" in update and "seat" in update and not self.crowd.ending:
            yield {"type": "rematch", "code": self.room.code, "ref": "rematch"}


class Watcher(Regular):
    def entry(self):
        return {"type": "watch", "code": self.room.code}


class Host(Regular):
    async def run(self):
        await Player.run(self)

    def entry(self):
        seats, options = TABLES[self.what]
        options = options | {"move_seconds": LONG}
        return {"type": "create", "game": self.what, "seats": seats, "options": options, "auto_start": True}

    def on_room(self, room):
        if self.room.code not in (None, room["code"]):
            self.crowd.ledger.problems.append(f"lost: the {self.what} room")
        self.room.code = room["code"]
        self.room.opened.set()
        return ()


class Room:
    def __init__(self):
        self.code, self.opened = None, asyncio.Event()


class Crowd:
    def __init__(self, addresses, organiser, seed, rooms_each=1):
        """`addresses` is a list such as ["http://127.0.0.1:4040"], which may be changed during play."""
        self.addresses = addresses
        self.ledger = Ledger()
        self.rng = random.Random(seed)
        self.ending = False
        self._rooms_each = rooms_each
        self._http = httpx.Client(
            headers={"Authorization": f"Bearer {organiser}"}, timeout=30, trust_env=False, verify=False
        )
        self._last_tournament_over = threading.Event()
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._play()), daemon=True)

    def __enter__(self):
        self._roster = self._call("POST", "/roster", {"csv": "\n".join(["username", *ENTRANTS])}).json()
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stop()
        self._http.close()

    def wait_for_play(self):
        """Until a further move is acknowledged in every game and in a tournament."""
        before = {what: self.ledger.acks[what] for what in ACTIVITIES}
        for what, count in before.items():
            self._wait(lambda: self.ledger.acks[what] > count, f"a move at {what}")  # noqa: B023

    def audit(self):
        """Play what has begun to its end, and return all that is wrong. Some server must be up."""
        self.ending = True
        self._wait(self._last_tournament_over.is_set, "the last tournament")
        ledger, finished = self.ledger, []
        for match in list(ledger.matches):
            if self._wait(lambda: self._fate(match), f"the end of {match}") == "finished":  # noqa: B023
                finished.append(match)
            else:
                ledger.problems.append(f"lost: the whole of match {match}")
        self._stop()
        for match in finished:
            ledger.problems += audit_match(self.get, match, ledger.matches[match])
        return [*ledger.problems, *audit_tournaments(self.get)]

    def get(self, path, **params):
        return self._wait(lambda: self._call("GET", path, params=params), path).raise_for_status().json()

    def _fate(self, match):
        state = self._wait(lambda: self._call("GET", f"/matches/{match}/state"), "a server")
        return "unknown" if state.status_code == 404 else not state.json()["room"] and "finished"

    def _call(self, method, path, body=None, params=None):
        """The response, or None if that server is down."""
        with suppress(httpx.TransportError):
            url = f"{random.choice(self.addresses)}/api{path}"
            response = self._http.request(method, url, json=body, params=params)
            return None if response.status_code == 503 else response

    def _wait(self, condition, what):
        deadline = time.monotonic() + PATIENCE
        while not (value := condition()):
            assert self._thread.is_alive() or self._stopped.is_set(), "a client has crashed"
            assert time.monotonic() < deadline, f"gave up waiting for {what}: {self.ledger.problems}"
            time.sleep(0.01)
        return value

    def _stop(self):
        self._stopped.set()
        self._thread.join()

    async def _play(self):
        players = [Player(self, "tournament", token=row["token"]) for row in self._roster]
        for game in [*TABLES] * self._rooms_each:
            room, guests = Room(), TABLES[game][0] - 1
            players += [kind(self, game, room) for kind in (Host, Watcher, *[Regular] * guests)]
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(player.run()) for player in players]
            while not self._stopped.is_set():
                await asyncio.to_thread(self._direct)
                await asyncio.sleep(_RETRY_SECONDS)
            for task in tasks:
                task.cancel()

    def _direct(self):
        """Take the next step that the stored tournaments call for, as any answer may be lost."""
        ending = self.ending
        if not (listed := self._call("GET", "/tournaments", params={"limit": 3})):
            return
        tournaments = listed.raise_for_status().json()
        live = [tournament for tournament in tournaments if tournament["status"] != "finished"]
        if not live and ending:
            self._last_tournament_over.set()
        elif not live:
            following = TOURNAMENT_GAMES.index(tournaments[0]["game"]) + 1 if tournaments else 0
            game = TOURNAMENT_GAMES[following % len(TOURNAMENT_GAMES)]
            terms = {"game": game, "no_show_seconds": LONG, "options": {"move_seconds": LONG}}
            self._call("POST", "/tournaments", terms)
        elif live[-1]["status"] == "waiting":
            action = "start" if live[-1]["size"] else "enrol"
            self._call("POST", f"/tournaments/{live[-1]['id']}/actions/{action}", {"names": ENTRANTS})
