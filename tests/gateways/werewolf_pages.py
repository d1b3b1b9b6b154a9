"""Clients of the Werewolf protocol: on a real socket, and on a hall whose deal and clock are chosen."""

import json
from collections import deque

from websockets.sync.client import connect

from tests.support.local import GAMES, LocalHall
from turnhall.games.werewolf import Werewolf
from turnhall.games.werewolf.cards import CARDS
from turnhall.gateways.werewolf.absentees import Absentees
from turnhall.gateways.werewolf.client import Client as WireClient
from turnhall.gateways.werewolf.gateway import WerewolfGateway
from turnhall.gateways.werewolf.messages import parse
from turnhall.hall.policy import Policy

STEP, CONFIRM, DAY, SHOT = 10, 5, 100, 60
NAMES = ["Ann", "Bo", "陈", "Di", "Ed", "Flo", "Gus", "Hal", "Io", "Jo"]


class Page:
    def __init__(self):
        self.heard = []

    def send(self, kind, **fields):
        self.send_text(json.dumps({"type": kind, **fields}))

    def next(self):
        self.heard.append(json.loads(self.receive()))
        return self.heard[-1]

    def expect(self, kind, condition=lambda frame: True):
        """Read up to the first such frame. An error on the way is a failure."""
        while True:
            frame = self.next()
            if frame["type"] == kind and condition(frame):
                return frame
            assert frame["type"] != "ERROR", frame

    def enter(self, name=None, **fields):
        self.send("DO_ENTER", name=name, **fields)
        self.welcome = self.expect("CONFIRM_ENTER")
        self.token = self.welcome["token"]
        self.lobby = self.expect("LOBBY")["players"]
        return self

    def get_ready(self, name):
        self.send("SET_READY", ready=True)
        self.expect("LOBBY", lambda lobby: any(p["name"] == name and p["ready"] for p in lobby["players"]))

    def select(self, *indexes, **fields):
        self.send("FINISH_SELECTION", selectedIndexes=indexes, **fields)

    def refusal(self, kind, /, **fields):
        self.send(kind, **fields)
        return self.expect("ERROR")["code"]


def gather(new_page, count):
    """A host, and others who are ready."""
    pages = [new_page().enter(name) for name in NAMES[:count]]
    for page, name in zip(pages[1:], NAMES[1:], strict=False):
        page.get_ready(name)
    return pages


class SocketPage(Page):
    def __init__(self, port, query=""):
        super().__init__()
        url = f"ws://127.0.0.1:{port}/werewolf{query}"
        self.socket = connect(url, proxy=None, max_queue=None, close_timeout=0.1).__enter__()

    def send_text(self, text):
        self.socket.send(text)

    def receive(self):
        frame = self.socket.recv(timeout=30)
        assert isinstance(frame, str)
        return frame

    def close(self):
        self.socket.close()


class LocalPage(Page):
    def __init__(self, village, code):
        super().__init__()
        self.timeline, self.closed = [], None
        self._unread = deque()
        self._loop = village.loop
        self.client = WireClient(
            village.hall, village.loop, village.absentees, village.seated, code, self._take, self._shut
        )

    def _take(self, frame):
        self._unread.append(frame)
        self.timeline.append((self._loop.now, frame))

    def _shut(self, reason):
        self.closed = reason

    def send_text(self, text):
        self.client.receive(parse(text.encode()))
        self._loop.advance()

    def burst(self, *messages):
        """All of them arrive before the hall has answered any."""
        for message in messages:
            self.client.receive(parse(json.dumps(message).encode()))
        self._loop.advance()

    def receive(self):
        assert self._unread, "nothing more has been sent"
        return self._unread.popleft()

    def news(self):
        return [self.next() for _ in range(len(self._unread))]

    def close(self):
        self.client.link_lost()
        self._loop.advance()


class Village(LocalHall):
    def __init__(self, folder, **options):
        self.cards = None
        self._options = {"step_seconds": STEP, "day_seconds": DAY, **options}
        super().__init__(folder)

    def start(self):
        village = self

        class Stacked(Werewolf):
            def deal(self, registry):
                return list(village.cards or registry.roles)

        walk_ins = WerewolfGateway(self._options).amend(Policy(GAMES)).walk_ins
        super().start(GAMES | {"werewolf": Stacked}, walk_ins=walk_ins)
        self.absentees, self.seated = Absentees(), {}

    def page(self, code=None):
        return LocalPage(self, code)

    def stack(self, cards):
        """Have these roles dealt to the seats and then the centre, and return their deck."""
        self.cards, deck = cards.split(), []
        for role in self.cards:
            deck.append(next(index for index, card in enumerate(CARDS) if card == role and index not in deck))
        return deck

    def deal(self, cards):
        """Pages by seat, each having read as far as GAME_START."""
        deck = self.stack(cards)
        pages = gather(self.page, len(deck) - 3)
        pages[0].select(*deck)
        for page in pages:
            page.expect("GAME_START")
        return pages

    def until(self, page, kind, **fields):
        """Let time pass until the page has been sent such a frame, and return it."""
        for _ in range(1000):
            while page._unread:
                frame = page.next()
                if frame["type"] == kind and fields.items() <= frame.items():
                    return frame
            self.advance(1)
        raise AssertionError(f"no {kind} came")

    def vote(self, pages, *targets):
        for page, target in zip(pages, targets, strict=False):
            self.until(page, "NIGHT_END")
            page.send("VOTE", index=target)
