"""An ordered stream between two nodes, over messages that may be lost, repeated or reordered. No I/O."""

from collections import deque
from collections.abc import Callable

import msgspec

PART_BYTES = 256 * 1024
_WINDOW_BYTES = 16 * PART_BYTES
"""So much may be sent and not yet acknowledged. More would make NATS drop a slow receiver."""
_RESEND_TICKS = 3


class Frame(msgspec.Struct, array_like=True, gc=False):
    """One message over NATS: a numbered part of the stream, and an acknowledgement of the other way."""

    sender: int
    heard: int
    """The sender has every frame up to this number."""
    number: int = 0
    """The number is 0 if the frame is only a sign of life."""
    part: bytes = b""
    more: bool = False


class Link:
    """This node's end of the stream. It numbers what it sends, and repeats what is not acknowledged."""

    def __init__(self, sender: int, publish: Callable[[Frame], None]) -> None:
        self.backlog = 0
        """Bytes that the other end has not acknowledged."""
        self.silent_ticks = 0
        self._sender = sender
        self._publish = publish
        self._numbered = 0
        self._waiting: deque[Frame] = deque()
        self._in_flight: deque[Frame] = deque()
        self._in_flight_bytes = 0
        self._stuck_ticks = 0
        self._heard = 0
        self._unreported_bytes = 0
        self._early: dict[int, Frame] = {}
        self._parts: list[bytes] = []

    def send(self, payload: bytes) -> None:
        self.backlog += len(payload)
        for start in range(0, len(payload), PART_BYTES):
            self._numbered += 1
            end = start + PART_BYTES
            self._waiting.append(
                Frame(self._sender, 0, self._numbered, payload[start:end], end < len(payload))
            )
        self._fill_window()

    def receive(self, frame: Frame) -> list[bytes]:
        """Returns the payloads that are now whole and in turn."""
        self.silent_ticks = 0
        while self._in_flight and self._in_flight[0].number <= frame.heard:
            size = len(self._in_flight.popleft().part)
            self._in_flight_bytes -= size
            self.backlog -= size
            self._stuck_ticks = 0
        if frame.number > self._heard:
            self._early[frame.number] = frame
        payloads = []
        while following := self._early.pop(self._heard + 1, None):
            self._heard += 1
            self._unreported_bytes += len(following.part)
            self._parts.append(following.part)
            if not following.more:
                payloads.append(b"".join(self._parts))
                self._parts.clear()
        self._fill_window()
        if self._unreported_bytes >= PART_BYTES:
            self.acknowledge()
        return payloads

    def tick(self) -> None:
        self.silent_ticks += 1
        self._stuck_ticks = self._stuck_ticks + 1 if self._in_flight else 0
        if self._stuck_ticks >= _RESEND_TICKS >= self.silent_ticks:
            self._stuck_ticks = 0
            for frame in self._in_flight:
                self._emit(frame)
        self.acknowledge()

    def acknowledge(self) -> None:
        self._emit(Frame(self._sender, 0))

    def _fill_window(self) -> None:
        while self._waiting and self._in_flight_bytes < _WINDOW_BYTES:
            frame = self._waiting.popleft()
            self._in_flight.append(frame)
            self._in_flight_bytes += len(frame.part)
            self._emit(frame)

    def _emit(self, frame: Frame) -> None:
        frame.heard, self._unreported_bytes = self._heard, 0
        self._publish(frame)
