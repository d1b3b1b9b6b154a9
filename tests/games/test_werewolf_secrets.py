"""Nothing that a viewer is sent, nor when it is sent, depends on what that viewer may not know."""

from itertools import product

import msgspec
import pytest

from tests.games.werewolf_table import answer, kind, table_with, until_asked, vote
from turnhall import Extend, OfflineMatch, Pause, Refused, Resume, Rng
from turnhall.conformance import ConformanceError, check_game
from turnhall.games.werewolf import Werewolf

# With the Villager of seat 0, these two decks hold every role.
CROWDS = [
    "doppelganger werewolf werewolf minion mason mason seer robber witch troublemaker drunk insomniac",
    "werewolf seer robber tanner hunter",
]


class Watcher:
    """Records each update of some viewers, with its time, after every command."""

    def __init__(self, table, viewers):
        self.table = table
        self.streams = {viewer: [] for viewer in viewers}
        apply = table.apply
        table.apply = lambda command: (apply(command), self.listen())
        self.listen()

    def listen(self):
        for viewer, stream in self.streams.items():
            if update := self.table.update(viewer):
                stream.append((self.table.now, msgspec.json.encode(update)))


def night_as_seen(crowd, seed, pace, confirm_seconds, confirms=True, leaver=None):
    rng = Rng(seed)
    cards = " ".join(["villager", *rng.shuffled(crowd.split())])
    table = table_with(cards, seed, step_seconds=8, confirm_seconds=confirm_seconds)
    watcher = Watcher(table, (0, None))
    if leaver is not None:
        table.leave(leaver)
    while (phase := table.view(None)["phase"]) != "day":
        if phase == "confirm" and confirms:
            table.advance(0.25)
            table.move(table.awaited[0], [])
        elif phase == "night" and table.awaited and pace != "never":
            table.advance(2.5 if pace == "late" else 0)
            (actor,) = table.awaited
            table.move(actor, rng.choice(table.moves(actor)))
        else:
            table.tick()
    return watcher.streams


@pytest.mark.parametrize("crowd", CROWDS, ids=["ten", "three"])
@pytest.mark.parametrize(
    "manner",
    [
        {"confirm_seconds": 0},
        {"confirm_seconds": 4},
        {"confirm_seconds": 4, "confirms": False},
        {"confirm_seconds": 4, "leaver": 1},
    ],
    ids=["no dialog", "confirmed", "unconfirmed", "a player leaves"],
)
def test_a_villager_and_a_spectator_get_the_same_night_whatever_the_deal_and_pace(crowd, manner):
    first, *others = (
        night_as_seen(crowd, str(seed), pace, **manner)
        for seed, pace in product(range(12), ("at once", "late", "never"))
    )
    assert all(len(stream) > 3 for stream in first.values())
    assert all(other == first for other in others)


@pytest.mark.parametrize("role", ["doppelganger", "seer", "robber", "witch", "troublemaker", "drunk"])
def test_a_refusal_is_the_same_whatever_the_hidden_cards(role):
    def refusals(shuffle):
        rest = CROWDS[0].split()
        rest.remove(role)
        table = table_with(" ".join([role, *Rng(shuffle).shuffled(rest)]), confirm_seconds=1)
        texts = {}
        while table.result is None:
            for move in ([0, 0], [-1], [12], [0, 1, 2], [1, 9], "x"):
                with pytest.raises(Refused) as refusal:
                    table.move(0, move)
                if kind(table, 0):
                    texts[kind(table, 0), str(move)] = str(refusal.value)
            if kind(table, 0):
                table.move(0, table.moves(0)[-1])
            else:
                table.tick()
        return texts

    by_question = {}
    for shuffle in range(6):
        for question, text in refusals(str(shuffle)).items():
            assert by_question.setdefault(question, text) == text
    assert len({asked for asked, _ in by_question}) >= 3


def test_a_sleeper_is_refused_alike_whether_or_not_the_called_role_is_in_play():
    texts = []
    for cards in ("seer villager villager tanner hunter", "villager villager tanner hunter seer"):
        table = table_with(f"villager {cards}")
        with pytest.raises(Refused) as refusal:
            table.move(0, [1])
        texts.append(str(refusal.value))
    assert texts[0] == texts[1]


def test_ten_votes_at_one_instant_are_each_acknowledged_and_none_is_shown_early():
    table = OfflineMatch(Werewolf, 10)
    until_asked(table, 0, "vote")
    watcher = Watcher(table, (*range(10), None))
    for seat in range(9):
        table.move(seat, [seat + 1])
    assert [len(stream) for stream in watcher.streams.values()] == [2] * 9 + [1, 1]
    assert [table.view(seat)["vote"] for seat in range(10)] == [*range(1, 10), None]
    table.move(9, [0])
    assert table.view(None)["reveal"]["votes"] == [*range(1, 10), 0]


def test_the_hunt_shows_nothing_of_the_votes_the_hunters_or_a_second_shot():
    def hunt_as_seen(cards, votes, shots):
        table = table_with(f"{cards} werewolf werewolf seer")
        answer(table, cards.split().index("doppelganger"), "copy", [cards.split().index("hunter")])
        watcher = Watcher(table, (0, None))
        vote(table, *votes)
        for hunter, victim in shots:
            assert table.moves(hunter) == [[seat] for seat in range(4) if seat != hunter]
            table.move(hunter, [victim])
        assert len(table.awaited) == 1
        return watcher.streams

    alone = hunt_as_seen("villager hunter doppelganger tanner", (1, 2, 1, 1), [])
    assert hunt_as_seen("villager tanner hunter doppelganger", (1, 3, 3, 0), []) == alone
    assert hunt_as_seen("villager hunter doppelganger tanner", (1, 2, 1, 1), [(1, 2)]) == alone
    assert hunt_as_seen("villager hunter doppelganger tanner", (1, 2, 1, 2), [(2, 3)]) == alone


def test_more_time_is_refused_all_night_but_a_pause_is_not():
    table = table_with("seer villager villager werewolf werewolf robber", confirm_seconds=5)
    while table.view(None)["phase"] != "day":
        with pytest.raises(Refused, match="at night"):
            table.apply(Extend(10))
        table.apply(Pause())
        table.apply(Resume())
        table.tick()
    table.apply(Extend(10))
    assert table.update(None).wait.ms == 310_000


def test_a_redeal_keeps_what_the_viewer_saw_and_changes_the_rest():
    table = table_with("seer werewolf robber villager werewolf troublemaker hunter")
    answer(table, 0, "see", [1])
    answer(table, 2, "rob", [3])
    until_asked(table, 0, "vote")
    table.move(1, [2])
    view, rng, worlds = table.view(0), Rng("redeal"), []
    for _ in range(30):
        game = table.game
        game.redeal(0, rng)
        assert table.view(0) == view
        assert game.deck.dealt[:2] == ["seer", "werewolf"]
        worlds.append((game.deck.dealt[2], game.deck.cards[0], game.ballot.votes[1], 1 in table.awaited))
    assert all(len(set(secret)) > 1 for secret in zip(*worlds, strict=True))


@pytest.mark.parametrize("viewer", [0, 1, 2, 3, None])
def test_a_match_can_be_redealt_at_any_moment_and_played_on(viewer):
    table = table_with("doppelganger hunter witch werewolf robber insomniac drunk", confirm_seconds=1)
    rng = Rng("redeal")
    answer(table, 0, "copy", [1])
    while table.result is None:
        before = table.view(viewer), viewer in table.awaited
        table.game.redeal(viewer, rng)
        assert (table.view(viewer), viewer in table.awaited) == before
        if table.awaited:
            seat = rng.choice(table.awaited)
            table.move(seat, rng.choice(table.moves(seat)))
        else:
            table.tick()
    assert table.result.ending == "played"


@pytest.mark.parametrize("viewer", [0, 1, 3, None])
def test_a_redeal_during_the_hunt_keeps_a_hunter_to_ask(viewer):
    table = table_with("doppelganger hunter werewolf villager werewolf seer robber")
    answer(table, 0, "copy", [1])
    vote(table, 1, 0, 0, 1)
    table.move(0, [2])
    view, rng, votes = table.view(viewer), Rng("redeal"), set()
    for _ in range(8):
        table.game.redeal(viewer, rng)
        assert table.view(viewer) == view
        assert (viewer in table.awaited) == (viewer == 1)
        assert {table.game.deck.final_roles()[seat] for seat in table.awaited} == {"hunter"}
        votes.add(tuple(table.game.ballot.votes))
    assert len(votes) > 1


@pytest.mark.parametrize(
    "secret",
    [
        lambda game: game.deck.cards[-1],
        lambda game: game.deck.copied,
        lambda game: len(game.deck.history.actions),
        lambda game: game.ballot.votes,
        lambda game: sorted(game.awaited),
    ],
    ids=["a centre card", "the copied role", "the count of actions", "the votes", "who is awaited"],
)
def test_the_leak_check_catches_a_view_that_shows(secret):
    class Leaky(Werewolf):
        def view(self, seat):
            return [super().view(seat), secret(self)]

    with pytest.raises(ConformanceError, match="depends on hidden state"):
        check_game(Leaky)


def test_a_replay_is_given_the_cards_as_they_lie_the_actions_and_the_votes_so_far():
    table = table_with("robber werewolf villager seer tanner hunter")

    def secrets():
        return msgspec.json.decode(table.match.secrets())

    assert secrets()["cards"] == ["robber", "werewolf", "villager", "seer", "tanner", "hunter"]
    answer(table, 0, "rob", [1])
    assert secrets()["cards"][:2] == ["werewolf", "robber"]
    assert [action["kind"] for action in secrets()["history"]] == ["meet", "peek", "rob"]
    answer(table, 2, "vote", [0])
    assert secrets()["votes"] == [None, None, 0]
