"""What the person types and what the server sends, merged into one stream."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from queue import SimpleQueue
from typing import TypeVar

from turnhall.client.connection import Connection
from turnhall.client.terminal.keyboard import Keyboard, Typed, say
from turnhall.engine.errors import Code, Refused
from turnhall.protocol.replies import Error, Reply, Welcome
from turnhall.protocol.requests import Hello, Request

T = TypeVar("T")

_RECONNECT_SECONDS = 15


class Quit(Exception):
    """The person has had enough, or the input has ended."""


class Console:
    """Asks the person and the server, and waits for whichever speaks next. Each is read by its own thread."""

    connection: Connection
    """It exists once `sign_in` has succeeded."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._inbox: SimpleQueue[Reply | Typed | ConnectionError | str] = SimpleQueue()
        """A string in it is a notice to be printed."""
        self._typed: deque[Typed] = deque()
        self._replies: deque[Reply] = deque()
        self.keyboard = Keyboard(self._inbox.put)
        self.me = ""
        self.way_back = ""
        """The command with which the person comes back as the same player."""

    def sign_in(self, hello: Hello) -> Welcome:
        """Raises Refused if the name or the token will not do."""
        notice = "\nThe connection is lost. Reconnecting..."
        self.connection = Connection(self._url, hello, lambda _: self._inbox.put(notice), _RECONNECT_SECONDS)
        welcome, *state = self.connection.receive()
        assert isinstance(welcome, Welcome)
        self.me, self.way_back = welcome.player.id, f"turnhall play {self._url} --resume {welcome.token}"
        self._replies += state
        threading.Thread(target=self._listen, daemon=True).start()
        return welcome

    def _listen(self) -> None:
        try:
            while True:
                for reply in self.connection.receive():
                    self._inbox.put(reply)
        except (ConnectionError, Refused) as error:
            self._inbox.put(ConnectionError(str(error)))

    def next(self, takes: Callable[[str], bool] | None) -> Reply | str:
        """The next reply, or the next thing typed if `takes` wants it. With None, anything typed is wanted.

        Piped input arrives long before its questions, so it waits for them. What is typed at a terminal
        is never kept for later.
        """
        while not self._replies:
            if self._typed and self._inbox.empty():
                text = self._typed[0].text
                if text is None and (takes is None or self.keyboard.interactive):
                    raise Quit
                if text is not None and (takes is None or takes(text) or self.keyboard.interactive):
                    self._typed.popleft()
                    return text
            self._wait()
        return self._replies.popleft()

    def _wait(self) -> None:
        match arrival := self._inbox.get():
            case Typed():
                self._typed.append(arrival)
            case str():
                say(arrival)
            case ConnectionError():
                raise arrival
            case _:
                self._replies.append(arrival)

    def request(self, request: Request, answer: type[T]) -> T:
        """Send a request and return its answer, or raise Refused. Other replies are dropped."""
        self.connection.send(request)
        return self.expect(answer)

    def expect(self, answer: type[T]) -> T:
        while True:
            while not self._replies:
                self._wait()
            reply = self._replies.popleft()
            if isinstance(reply, answer):
                return reply
            if isinstance(reply, Error):
                raise Refused(reply.code, reply.message)
            if isinstance(reply, Welcome):
                raise Refused(Code.UNAVAILABLE, "the connection is back; try again")

    def ask(self, question: str) -> str:
        say(question, end="")
        while not isinstance(answer := self.next(None), str):
            pass
        self.echo(answer)
        return answer

    def echo(self, text: str) -> None:
        if not self.keyboard.interactive:  # A transcript should read as it would on a terminal.
            say(text)

    def choose(self, question: str, labels: Sequence[str]) -> int | None:
        """The index of a choice, or None to go back."""
        for number, label in enumerate(labels, 1):
            say(f"{number:>3}  {label}")
        while (answer := self.ask(f"{question} (1 to {len(labels)}, or q): ").lower()) != "q":
            if answer in map(str, range(1, len(labels) + 1)):
                return int(answer) - 1
            say("That is not one of the choices.")
        return None
