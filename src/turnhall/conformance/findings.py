"""Gathers what pairs of matches show over a whole check, and gives the verdict on leaks.

Some things can be told only from many pairs, such as that `redeal` never changes an attribute, or that an
event repeats a secret too often for chance. What is gathered does not depend on `check_reveals`, so a game
passes once it has the lines that it was told to add.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace

from turnhall.conformance.report import ConformanceError, Report
from turnhall.conformance.reveals import Case, Cases, Line, complaint
from turnhall.conformance.secrecy import Path
from turnhall.engine.game import Game, GameType

_BEYOND_CHANCE = 3
_USUALLY = 0.6
_OFTEN = 0.25
"""A part spells out a secret if it has its value so many times, and in these shares of hints and looks."""

Region = tuple[bool, Path]
"""Whether the viewer is a spectator, and a part of the state."""


@dataclass
class Findings:
    """All that one check has learnt about a game's secrets."""

    rules: GameType
    report: Report
    effort: int
    """The check's number of rounds."""
    cases: Cases = field(default_factory=Cases)
    spent: Counter[object] = field(default_factory=Counter)
    """How often each kind of probe has been wanted."""
    attributes: set[str] = field(default_factory=set)
    redealt: set[Region] = field(default_factory=set)
    """The regions that some redeal has changed."""
    hidden: set[str] = field(default_factory=set)
    """The attributes that differed between two matches which looked the same to some viewer."""
    left_alone: defaultdict[Region, list[Case]] = field(default_factory=lambda: defaultdict(list))
    """Cases that count only if no redeal ever changes the region."""
    looks: Counter[object] = field(default_factory=Counter)
    """By part, how often it differed and the states were looked into."""
    hints: Counter[object] = field(default_factory=Counter)
    """How often it then depended on something that stayed a secret."""
    spelt_out: defaultdict[object, list[Case]] = field(default_factory=lambda: defaultdict(list))
    """Those of the hints in which the part had the secret's own value."""
    mistakable: set[object] = field(default_factory=set)
    """The values of a move's field that a viewer has been unable to tell from some other."""
    told_apart: list[tuple[set[object], Case]] = field(default_factory=list)
    """Cases that count only if both values are mistakable. One that never is, such as a pass, is public."""
    pairs: Counter[str] = field(default_factory=Counter)
    """Counts of pairs, such as those `compared` over a step, and those that `failed` in the game's code."""
    known_moves: dict[str, object] = field(default_factory=dict)
    free_answers: defaultdict[str | None, list[object]] = field(default_factory=lambda: defaultdict(list))
    varied_kinds: set[str | None] = field(default_factory=set)
    """The kinds of free prompt for which a second legal answer was found."""

    def __post_init__(self) -> None:
        lines = self.rules.check_reveals
        try:
            self.declared = [Line.parse(line) for line in ([[lines]] if isinstance(lines, str) else lines)]
        except ValueError as error:
            raise ConformanceError(f"{self.rules.name}: {error}") from None
        self.has_redeal = self.rules.redeal is not Game.redeal

    def affords(self, what: object, times: int) -> bool:
        """Whether to do this again: so many times for each round of the check."""
        self.spent[what] += 1
        return self.spent[what] <= times * self.effort

    def is_redealt(self, region: Region) -> bool:
        is_spectator, path = region
        return region in self.redealt or any(
            who == is_spectator and all(a == b for a, b in zip(path, other, strict=False))
            for who, other in self.redealt
        )

    def conclude(self) -> None:
        """Fill in the report, or raise ConformanceError."""
        report = self.report
        report.hidden = sorted(self.hidden)
        if self.has_redeal:
            self._weigh()
            self._judge_reveals()
        if unvaried := self.free_answers.keys() - self.varied_kinds:
            report.note("a free prompt got the same answer every time, so what that gives away is unknown.")
        if not report.redeals:
            is_open = self.pairs["varied"] and not self.hidden and not unvaried
            report.leaks = "no secrets" if is_open else "unchecked"
            if report.leaks == "no secrets" and self.pairs["seen differently"]:
                report.note("seats get different views or events, though none was seen to hide anything.")
            return
        report.leaks = "none found"
        report.secret_from_seats, report.secret_from_spectators = self._names(False), self._names(True)
        report.never_secret = sorted(self.attributes - {"drawn"} - {path[0] for _, path in self.redealt})
        report.revealed = list(map(str, self.declared))
        for line in self.cases.unused(self.declared):
            report.note(f"check_reveals has '{line}', which was not seen to reveal anything.")
        if failed := self.pairs["failed"]:
            report.note(f"altered matches in which the rules raised were left out ({failed}).")
        if not self.pairs["compared"]:
            report.note(
                "no step could be compared after a redeal, since each ended the match or was refused."
            )

    def _judge_reveals(self) -> None:
        missing = self.cases.missing(self.declared)
        # A right guess ends many a game that reveals nothing else, and such a game needs no declaration.
        if any(self.declared or line.part != "ending" for line, _ in missing):
            raise ConformanceError(f"{self.rules.name}: {complaint(self.declared, missing)}")
        if missing:
            self.report.note(
                "whether a step ends the match depends on a secret. If so by the rules, put 'ending' in "
                "check_reveals."
            )

    def _weigh(self) -> None:
        for region, cases in self.left_alone.items():
            if len(cases) > 1 and not self.is_redealt(region):
                self.cases.add(min(cases, key=lambda case: case.steps))
        for key, cases in self.spelt_out.items():
            if len(cases) >= max(_BEYOND_CHANCE, _USUALLY * self.hints[key], _OFTEN * self.looks[key]):
                self.cases.add(replace(min(cases, key=lambda case: case.steps), in_spite=True))
        for values, case in self.told_apart:
            if values <= self.mistakable:
                self.cases.add(case)

    def _names(self, is_spectator: bool) -> list[str]:
        paths = [path for who, path in self.redealt if who == is_spectator]
        others = {path for path in paths if path[1:] and path[1][0] in "+#" and path[1] != "+0"}
        whole = {path[0] for path in paths if is_spectator or path not in others}
        return [name if name in whole else f"the others' {name}" for name in sorted({p[0] for p in paths})]
