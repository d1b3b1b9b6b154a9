"""Each target on its seeds and a few seeded changes of them, without atheris."""

import random

import pytest

from fuzz import api
from fuzz.mutation import mutate
from fuzz.targets import TARGETS
from turnhall.hall.rooms import lobby

CHANGES = 25


@pytest.mark.parametrize("name", TARGETS)
def test_seeds_get_through_and_changes_do_no_harm(name):
    target, chance = TARGETS[name], random.Random(name)
    seeds = target.seed_bytes()
    assert [seed for seed in seeds if not target.run(seed)] == []
    for _ in range(CHANGES):
        target.run(mutate(chance.choice(seeds), chance))


@pytest.mark.parametrize("name", ["native", "hangman", "terminal"])
def test_a_fault_that_the_hall_survives_is_still_found(name, monkeypatch):
    monkeypatch.setattr(lobby.Lobby, "create", lambda *_: 1 / 0)
    with pytest.raises(AssertionError, match="logged") as found:
        TARGETS[name].run(TARGETS[name].seed_bytes()[0])
    assert isinstance(found.value.__cause__, ZeroDivisionError)


def test_the_api_is_given_something_to_find(server):
    ids, tokens = api.prepare(server)
    assert server.get(f"/api/matches/{ids['match']}").json()["result"]
    assert server.get(f"/api/tournaments/{ids['tournament']}/pairings").json()
    assert server.connect().hello(token=tokens["player"]).id
