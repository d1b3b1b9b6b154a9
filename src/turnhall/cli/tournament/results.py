"""What `tournament run` writes and prints, when it ends or is stopped."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import inf
from pathlib import Path

import click
import msgspec

from turnhall.cli.output import print_note
from turnhall.cli.tournament.standings import print_budget, print_standings, shares_a_tier
from turnhall.client.tournament import LocalTournament
from turnhall.contest.reports import match_columns, to_csv
from turnhall.engine.game import GameType
from turnhall.evidence.folder import REPORT, FolderError, ResultsFolder, match_file
from turnhall.evidence.report import write_report

_COLUMNS = ("rank", "name", "points", "wins", "draws", "losses", "timeouts", "illegal", "forfeits")
_HURRIED_SECONDS = 2.0
"""Somebody who has pressed Ctrl-C waits only this long for the report's replays."""


@contextmanager
def folder_errors() -> Iterator[None]:
    try:
        yield
    except FolderError as error:
        raise click.ClickException(str(error)) from None


@dataclass(frozen=True)
class Results:
    """A local tournament, and the places where its results go."""

    rules: GameType
    event: LocalTournament
    seed: str
    folder: ResultsFolder | None
    standings_file: Path | None
    matches_file: Path | None
    as_json: bool

    def check_files(self) -> None:
        """Check that the files can be written, but leave them as they are until the results are in."""
        paths = [path for path in (self.standings_file, self.matches_file) if path]
        if len({path.resolve() for path in paths}) < len(paths):
            raise click.UsageError("--csv and --matches-csv name the same file")
        for path in paths:
            existed = os.path.lexists(path)
            _write(path, "ab", b"")
            if not existed:
                path.unlink()

    def announce_resuming(self) -> None:
        if self.folder and self.event.contest.finished:
            print_note(f"The tournament in {self.folder.path} is over, so nothing is played.")
        elif self.folder and self.folder.legs:
            print_note(f"Resuming after {_matches(self.event.legs_played)}.")

    def hand_over_so_far(self, seconds: float) -> None:
        """The seed comes first, since a second Ctrl-C ends all this."""
        again = "The same command goes on from here." if self.folder else "With --out, it could be resumed."
        seed = f", with seed {self.seed}"
        if self.event.withholds:
            seed = ". The seed and the report are withheld until the gauntlet ends."
        print_note(f"\nStopped after {_matches(self.event.legs_played)}{seed}\n{again}")
        if self.event.legs_played:
            self.hand_over(seconds, _HURRIED_SECONDS)

    def hand_over(self, seconds: float, replay_seconds: float = inf) -> None:
        """A closed pipe ends the command, so no file may depend on what is printed."""
        self._write_tables()
        try:
            self._print(seconds)
        finally:
            if self.folder and not self.event.withholds:
                self._write_report(self.folder, replay_seconds)

    def _write_tables(self) -> None:
        event, folder, columns = self.event, self.folder, match_columns(["name"])
        if self.standings_file:
            _write(self.standings_file, "wb", to_csv(event.standings()))
        if self.matches_file:
            rows = event.matches(lambda match: str(folder.path / match_file(match)) if folder else "")
            _write(self.matches_file, "wb", to_csv(rows, columns))
        if folder:
            folder.replace("standings.csv", to_csv(event.standings()))
            folder.replace("matches.csv", to_csv(event.matches(match_file), columns))

    def _print(self, seconds: float) -> None:
        contest, standings = self.event.contest, self.event.standings()
        plan, seed = contest.plan, None if self.event.withholds else self.seed
        if self.as_json:
            facts = {"game": self.rules.name, "seed": seed, "seconds": seconds, "standings": standings}
            spent = {"matches_used": contest.matches_used, "budget": plan.budget, "stop": contest.stop}
            click.echo(msgspec.json.encode(facts | {"finished": contest.finished} | spent))
            return
        columns = [*_COLUMNS]
        if plan.format == "round-robin" and plan.seats > 2 and plan.budget is None and not plan.cooperative:
            columns.insert(2, "average")  # Not all sit at equally many tables, so this ranks them.
        print_standings(standings, columns, plan.format, plan.cooperative)
        if any(plan.teams):
            click.echo("Each bot played a whole team." if plan.together else "Partners rotated.")
        if plan.budget is None and shares_a_tier(standings):
            remedy = "A higher --best-of" if plan.format == "knockout" else "--until-sure"
            click.echo(f"{remedy} plays more matches.")
        elif plan.budget is not None and contest.stop:
            print_budget(contest.matches_used, plan.budget, contest.stop)
        decided, total = contest.progress()
        count = decided if contest.finished else f"{decided} of {total}"
        pairings = "1 pairing" if count == 1 else f"{count} pairings"
        click.echo(f"{pairings}, {seconds:.1f} s, seed {'withheld' if seed is None else seed}")

    def _write_report(self, folder: ResultsFolder, seconds: float) -> None:
        with click.progressbar(
            length=len(folder.legs), label="Replays", file=sys.stderr, hidden=not sys.stderr.isatty()
        ) as bar:
            write_report(folder, self.rules, self.event.contest, seconds, lambda: bar.update(1))
        print_note(f"The report is {folder.path / REPORT}")


def _matches(count: int) -> str:
    return "1 match" if count == 1 else f"{count} matches"


def _write(path: Path, mode: str, content: bytes) -> None:
    try:
        with path.open(mode) as file:
            file.write(content)
    except OSError as error:
        raise click.UsageError(f"cannot write {path}: {error.strerror}") from None
