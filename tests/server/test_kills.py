"""A short run of `python -m soak.kills`, and proof that its audit can fail."""

from soak.kills import play_through_kills
from tests.support.server import ailing


def test_kills_under_all_five_games_and_a_tournament_lose_and_double_nothing(start_server):
    ledger, problems = play_through_kills(start_server(), rounds=3, seed=1, longest_seconds=0.2)
    assert problems == []
    assert len(ledger.acks) == 6


def test_the_audit_finds_a_server_that_forgets_moves_and_rates_twice(start_server):
    server = start_server(**ailing("forgotten_moves", "rated_twice"))
    _, problems = play_through_kills(server, rounds=1, seed=1, longest_seconds=0)
    assert {problem.partition(":")[0] for problem in problems} >= {"lost", "forked", "misrated"}
