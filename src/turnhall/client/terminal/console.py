"""The person and the server as one stream of things that happen."""

from collections import deque
from collections.abc import Callable, Sequence
from queue import SimpleQueue
from typing import TypeVar

from turnhall.client.terminal.keyboard import Keyboard, Typed, say
from turnhall.client.terminal.line import Line, LinkLost
from turnhall.engine.errors import Code, Refused
from turnhall.protocol.replies import Error, Reply, Welcome
from turnhall.protocol.requests import Request

T = TypeVar("T")


class Quit(Exception):
    """The person has had enough, or the input has ended."""


class Console:
    def __init__(self, url: str) -> None:
        self._happenings: SimpleQueue[Reply | Typed | ConnectionError] = SimpleQueue()
        self._typed: deque[Typed] = deque()
        self._unheard: deque[Reply] = deque()
        self.line = Line(url, self._happenings.put)
        self.keyboard = Keyboard(self._happenings.put)
        self.me = ""

    def next(self, takes: Callable[[str], bool] | None) -> Reply | str:
        """The next reply, or the next thing typed if `takes` wants it. With None, anything typed is wanted.

        Piped input arrives long before its questions, so it waits for them. A terminal's is not kept.
        """
        while not self._unheard:
            if self._typed and self._happenings.empty():
                text = self._typed[0].text
                if text is None and (takes is None or self.keyboard.interactive):
                    raise Quit
                if text is not None and (takes is None or takes(text) or self.keyboard.interactive):
                    self._typed.popleft()
                    return text
            self._wait()
        return self._unheard.popleft()

    def _wait(self) -> None:
        match happening := self._happenings.get():
            case Typed():
                self._typed.append(happening)
            case LinkLost():
                say("\nThe connection is lost. Reconnecting...")
            case ConnectionError():
                raise happening
            case _:
                self.me = happening.player.id if isinstance(happening, Welcome) else self.me
                self._unheard.append(happening)

    def request(self, request: Request, answer: type[T]) -> T:
        """Outside a room, where nothing else arrives. Raises Refused."""
        self.line.send(request)
        while True:
            while not self._unheard:
                self._wait()
            reply = self._unheard.popleft()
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
        if not self.keyboard.interactive:  # so that a transcript reads as it would on a terminal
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
