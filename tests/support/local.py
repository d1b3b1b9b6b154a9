"""A hall in this process, on a clock and a disk that the test controls."""

import heapq
import itertools
import json
from collections import deque
from concurrent.futures import Future
from types import SimpleNamespace
from unittest.mock import patch

from tests.support.client import ClientFactory, Conversation
from tests.support.plugins.trial_games import TicTacToe
from turnhall.catalog import installed_games
from turnhall.gateways.native.parsing import parse
from turnhall.hall.builder import open_single_hall
from turnhall.hall.policy import Policy
from turnhall.hall.sessions.players import Traits
from turnhall.store.sqlite import SqliteStore

GAMES = installed_games() | {"tictactoe": TicTacToe}


class Timer:
    def __init__(self, callback, arguments):
        self.run = lambda: callback(*arguments)

    def cancel(self):
        self.run = lambda: None


class ManualLoop:
    """As much of an event loop as the hall uses."""

    def __init__(self):
        self.now = 1000.0
        self.disk_stalled = False
        self._timers = []
        self._order = itertools.count()
        self._jobs = deque()

    def time(self):
        return self.now

    def call_soon(self, callback, *arguments):
        return self.call_later(0, callback, *arguments)

    def call_later(self, delay, callback, *arguments):
        timer = Timer(callback, arguments)
        heapq.heappush(self._timers, (self.now + max(delay, 0), next(self._order), timer))
        return timer

    def run_in_executor(self, _executor, function, *arguments):
        future = Future()
        self._jobs.append((future, function, arguments))
        return future

    def run_job(self):
        future, function, arguments = self._jobs.popleft()
        try:
            result = function(*arguments)
        except Exception as error:
            future.set_exception(error)
        else:
            future.set_result(result)

    def advance(self, seconds=0.0):
        end = self.now + seconds
        while True:
            if self._jobs and not self.disk_stalled:
                self.run_job()
            elif self._timers and self._timers[0][0] <= end:
                when, _, timer = heapq.heappop(self._timers)
                self.now = max(self.now, when)
                timer.run()
            else:
                self.now = end
                return


class ManualCommitter:
    def __init__(self, store, loop):
        self._store, self._loop = store, loop

    def commit(self, changes, done):
        job = self._loop.run_in_executor(None, self._store.commit, changes)
        job.add_done_callback(lambda finished: done(finished.exception()))

    def close(self):
        pass


class LocalClient(Conversation):
    def __init__(self, local, traits, address):
        super().__init__()
        self.unread = deque()
        self._hall, self._loop = local.hall, local.loop
        self.session = local.hall.connect(
            lambda reply: self.unread.append(json.loads(reply)), lambda: None, traits, address
        )

    def send_text(self, text):
        request = parse(text.encode())
        assert not isinstance(request, tuple), request
        self.request(request)

    def request(self, request):
        self._hall.handle(self.session, request)
        self._loop.advance()

    def receive(self):
        assert self.unread, "nothing more has been sent"
        return self.unread.popleft()

    def close(self):
        self._hall.disconnect(self.session)
        self._loop.advance()


class LocalHall(ClientFactory):
    def __init__(self, folder, open_store=None, **policy):
        self.folder = folder
        self._open_store = open_store or (lambda: SqliteStore(folder))
        self.start(**policy)

    def start(self, games=GAMES, **policy):
        self.loop = ManualLoop()
        self.store = self._open_store()
        holds = []
        self.clock = SimpleNamespace(
            now=self.loop.time, holds=holds, stop_while=holds.append, lost=0.0
        )  # this loop never stalls
        with patch("turnhall.hall.builder.Committer", ManualCommitter):
            self.hall = open_single_hall(Policy(games, **policy), self.store, self.loop, self.clock)
        self.loop.advance()

    def restart(self, **policy):
        """As after a crash: whatever was not committed is gone."""
        self.store.close()
        self.start(**policy)

    def advance(self, seconds):
        self.loop.advance(seconds)

    def skip(self, seconds):
        """Let days go by without the sweeps of each second, but for the last few minutes'."""
        self.loop.now += seconds - 150
        self.advance(150)

    def connect(self, traits=Traits(), address=""):
        return LocalClient(self, traits, address)
