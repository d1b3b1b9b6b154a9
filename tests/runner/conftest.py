"""Bots' files in a working folder of their own, and the commands that run them."""

import json
import zipfile
from textwrap import dedent

import pytest
from click.testing import CliRunner

from turnhall.cli.simulate import simulate
from turnhall.cli.tournament.run import run


class Classroom:
    def __init__(self, folder):
        self.folder = folder

    def write(self, files):
        for name, content in files.items():
            path = self.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else dedent(content).encode())

    def zip(self, name, files):
        with zipfile.ZipFile(self.folder / name, "w", zipfile.ZIP_DEFLATED) as archive:
            for member, content in files.items():
                archive.writestr(member, content)

    def run(self, arguments):
        return CliRunner().invoke(run, f"{arguments} --seed 1 --cores 1".split(), catch_exceptions=False)

    def standings(self, arguments):
        """The rows by name."""
        result = self.run(f"{arguments} --json")
        assert result.exit_code == 0, result.stderr
        self.said = result.stderr
        return {row["name"]: row for row in json.loads(result.stdout)["standings"]}

    def forfeits(self, arguments):
        return {name: row["forfeits"] for name, row in self.standings(arguments).items()}

    def simulate(self, arguments):
        words = f"{arguments} --seed 1 --cores 1 --json".split()
        result = CliRunner().invoke(simulate, words, catch_exceptions=False)
        assert result.exit_code == 0, result.stderr
        return json.loads(result.stdout)["bots"]


@pytest.fixture
def classroom(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Classroom(tmp_path)
