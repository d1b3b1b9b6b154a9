"""What a check comes to: a report, or an error."""

from dataclasses import dataclass, field
from typing import Literal

from turnhall.conformance.imagining import WorldTally


class ConformanceError(AssertionError):
    """A game broke the contract. The message has what is needed to reproduce it."""

    def __init__(self, message: str, steps: int = 0) -> None:
        super().__init__(message)
        self.steps = steps


@dataclass
class Report:
    """What a successful check has covered."""

    matches: int = 0
    steps: int = 0
    refusals: int = 0
    eager_probes: int = 0
    redeals: int = 0
    """How many redeals changed the state. With none, leaks are unchecked."""
    imagined_turns: int = 0
    """At how many turns the game's `imagine` was checked."""
    worlds: WorldTally = field(default_factory=WorldTally)
    leaks: Literal["none found", "no secrets", "unchecked"] = "unchecked"
    comparisons: int = 0
    """How often a viewer's updates in two matches were compared."""
    hidden: list[str] = field(default_factory=list)
    """The attributes that were seen to differ between two matches which looked the same to some viewer."""
    secret_from_seats: list[str] = field(default_factory=list)
    secret_from_spectators: list[str] = field(default_factory=list)
    never_secret: list[str] = field(default_factory=list)
    revealed: list[str] = field(default_factory=list)
    undecided: list[str] = field(default_factory=list)
    """A sentence for each thing that the check could not settle."""

    def note(self, sentence: str) -> None:
        if sentence not in self.undecided:
            self.undecided.append(sentence)

    def summary(self, game: str) -> str:
        verdict = "passes, except that its secrets are NOT CHECKED" if self.leaks == "unchecked" else "passes"
        lines = [f"{game} {verdict}: {self.matches} matches, {self.steps} steps, {self.refusals} refusals."]
        lines += self._about_leaks()
        if self.imagined_turns:
            lines.append(f"Imagined worlds: checked at {self.imagined_turns} turns.")
        else:
            lines.append("Imagined worlds: none. Define imagine() so that bots can think ahead.")
        return "\n".join([*lines, *(f"Not decided: {sentence}" for sentence in self.undecided)])

    def _about_leaks(self) -> list[str]:
        if self.leaks == "no secrets":
            return [
                "Leaks: no secrets. This is a game of perfect information: "
                "every viewer saw each move and each random draw that was varied."
            ]
        if self.leaks == "unchecked":
            hides = f"The game hides {', '.join(self.hidden)} from some viewers. " if self.hidden else ""
            return [
                f"Leaks: unchecked. {hides}Define redeal() so that it changes what a viewer cannot know.",
                "  In CI, run `turnhall check --strict`, which fails on this.",
            ]
        rows = {
            "Secret from a seat": self.secret_from_seats,
            "Secret from a spectator": self.secret_from_spectators,
            "Taken as known to all": self.never_secret,
            "Revealed on purpose": self.revealed,
            "Not compared": ["what is shown once the match is over"],
        }
        return [
            f"Leaks: none found in {self.comparisons} comparisons of views, events, moves, prompts, "
            "waits, clocks and refusals.",
            *(f"  {title}: {'; '.join(names) or 'nothing'}." for title, names in rows.items()),
        ]
