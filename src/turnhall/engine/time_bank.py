"""The time bank: spare time that each seat keeps from move to move.

- A prompt lasts for its own time, and then for as long as its seat's bank does.
- An answer costs the bank what it took beyond the prompt's own time, and then earns the increment.
  A timeout costs all that the prompt was lent, and earns nothing. A withdrawn prompt costs nothing.
- A wait is never lengthened. A prompt that ends with one is outside the bank altogether: it earns nothing
  either, or the length of a later prompt would show how often its seat had been asked in secret.
- The balances follow from the log, which has the time that each move took. So a replay restores them.
"""

from turnhall.engine.stage import Clock, Prompt, Stage
from turnhall.engine.updates import SeatClock


class TimeBanks:
    """The banks of one match's seats. A match without a bank or an increment has none of these."""

    __slots__ = ("_increment_ms", "_lent_to", "_wait", "balances_ms", "secret")

    def __init__(self, seats: int, bank_seconds: float, increment_seconds: float, secret: bool) -> None:
        self.balances_ms = [round(bank_seconds * 1000)] * seats
        """By seat, and not counting the time for which an open prompt has run."""
        self._increment_ms = round(increment_seconds * 1000)
        self._lent_to = [0] * seats
        """The id of each seat's last prompt that was offered its bank."""
        self._wait: Clock | None = None
        self.secret = secret
        """Whether the clocks would give away who is asked, or who has answered a sealed prompt."""

    def lend(self, stage: Stage) -> None:
        """Add the banks to the prompts that the last command opened."""
        new_wait = None if stage.wait is self._wait else stage.wait
        self._wait = stage.wait
        for seat, prompt in stage.prompts.items():
            self.secret = self.secret or prompt.sealed
            if prompt.id == self._lent_to[seat] or prompt.until_wake:
                continue
            self._lent_to[seat] = prompt.id
            seconds = prompt.allowed + self.balances_ms[seat] / 1000
            # The game may count on a prompt being closed when a wait that it opened with it is over.
            if new_wait and prompt.allowed <= new_wait.allowed:
                seconds = min(seconds, new_wait.allowed)
            prompt.lent = seconds - prompt.allowed
            prompt.allowed = prompt.seconds = seconds

    def clocks(self, stage: Stage, now: float) -> list[SeatClock]:
        clocks = [SeatClock(balance) for balance in self.balances_ms]
        for seat, prompt in stage.prompts.items():
            if not prompt.until_wake:
                clocks[seat] = SeatClock(round(prompt.left(now) * 1000), running=True)
        return clocks

    def charge_answer(self, seat: int, prompt: Prompt, took_ms: int) -> None:
        if not prompt.until_wake:
            lent_ms = round(prompt.lent * 1000)
            overtime_ms = took_ms - (round(prompt.allowed * 1000) - lent_ms)
            self.balances_ms[seat] += self._increment_ms - min(max(overtime_ms, 0), lent_ms)

    def charge_timeout(self, seat: int, prompt: Prompt) -> None:
        self.balances_ms[seat] -= round(prompt.lent * 1000)
