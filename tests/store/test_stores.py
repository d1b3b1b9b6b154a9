"""What every store must do. Each test runs on SQLite and on PostgreSQL."""

import msgspec

from tests.hall.test_tournaments import Field
from tests.store.samples import entries, record, room
from tests.support.local import LocalHall
from turnhall.contest.model import Plan
from turnhall.engine.result import Result
from turnhall.store.interface import Changes
from turnhall.store.records import AccountRecord, BanRecord, PlayerRecord, TournamentEntry, TournamentRecord

DONE = Result([1], [0])
ANN, BOB = PlayerRecord("a1", "Ann"), PlayerRecord("b2", "Bób")


def tournament(key, **fields):
    return TournamentRecord(
        key, "a", key, ANN, Plan("round-robin", 2, 2, 1, None, "s"), {}, 0, 1, 0, True, **fields
    )


def test_a_commit_that_is_repeated_counts_once(open_store):
    store = open_store()
    changes = Changes(entries("live", 0, 1, 2), [record("live"), record("done", result=DONE)], room("live"))
    store.commit(changes)
    store.commit(changes)
    store = open_store()
    assert bytes(store.load().matches["live"].log) == b"[0,1,2]"
    assert [summary.id for summary in store.finished_matches(None, None, 10)] == ["done"]


def test_a_log_runs_on_across_restarts_and_trims(open_store):
    open_store().commit(Changes(entries("live", 0), [record("live")], room("live")))
    store = open_store()
    store.load()
    store.commit(Changes(entries("live", 1)))
    store = open_store()
    so_far = store.load().matches["live"]
    assert bytes(so_far.log) == b"[0,1]"
    store.commit(Changes(entries("live", 2)))
    whole = msgspec.structs.replace(so_far, log=msgspec.Raw(b"[0,1,2,3]"))
    store.commit(Changes(entries("live", 3), [whole], trim_journal=True))
    store.commit(Changes(entries("live", 4)))
    assert bytes(open_store().load().matches["live"].log) == b"[0,1,2,3,4]"


def test_a_room_comes_back_with_its_last_match_until_it_is_closed(open_store):
    open_store().commit(Changes([], [record("done", result=DONE)], room("done") | room(None, "EMPTY")))
    store = open_store()
    snapshot = store.load()
    assert ({room.code for room in snapshot.rooms}, list(snapshot.matches)) == ({"ROOM", "EMPTY"}, ["done"])
    store.commit(Changes(rooms={"ROOM": None}))
    snapshot = open_store().load()
    assert ([room.code for room in snapshot.rooms], snapshot.matches) == (["EMPTY"], {})


def test_finished_matches_are_paged_latest_first_without_the_unlisted(open_store):
    store = open_store()
    store.commit(Changes(matches=[record(str(n), "ab"[n % 2], DONE, listed=n != 4) for n in range(9)]))

    def page(*query):
        return "".join(summary.id for summary in store.finished_matches(*query))

    assert (page(None, None, 3), page(None, "6", 3), page("a", None, 9)) == ("876", "532", "8620")
    assert store.finished_match("4").summary.id == "4"
    assert store.finished_match("4\0") is store.tournament("'\0") is None


def test_the_secret_accounts_and_bans_last(open_store):
    store = open_store()
    secret, ban = store.load().secret, BanRecord(BOB, 1, "a\0b")
    for name in ("first", "second"):
        store.commit(Changes(accounts={"a1": AccountRecord("a1", name, 0)}, bans={"b2": ban}))
    snapshot = open_store().load()
    assert (snapshot.secret, snapshot.accounts, snapshot.bans) == (
        secret,
        [AccountRecord("a1", "second", 0)],
        [ban],
    )


def test_tournaments_are_kept_with_their_logs_and_found_by_entrant_or_name(open_store):
    live, over = tournament("live"), tournament("over", status="finished", started=1, entrants=[BOB])
    log = [TournamentEntry(at, by="Cyd", act="pause") for at in (1, 2)]
    written = [("live", position, entry) for position, entry in enumerate(log)]
    open_store().commit(Changes(tournaments={"live": live, "over": over}, tournament_log=written))
    store = open_store()
    assert store.load().rated.tournaments == [(live, log)]
    assert store.tournaments(None, None, 9) == [over, live]
    assert (store.tournaments("b2", None, 9), store.tournaments(None, "over", 9)) == ([over], [live])
    assert [store.tournaments_naming(player) for player in (BOB, PlayerRecord("c3", "Cyd"))] == [
        ["over"],
        ["live"],
    ]


def test_a_tournament_is_found_by_whom_its_acts_concern_and_not_by_text_that_looks_alike(open_store):
    store = open_store()
    acts = {
        "listed": TournamentEntry(1, by="Ann", act="enrol", detail='Dee, "Cy"'),
        "about": TournamentEntry(1, by="a1", act="disqualify", detail="late", about=("c3",)),
        "c3": TournamentEntry(1, by="a1", act="pause", detail='c3 "Cy"', about=()),
    }
    tournaments = {key: tournament(key) for key in [*acts, *map(str, range(250))]}
    store.commit(
        Changes(tournaments=tournaments, tournament_log=[(key, 0, act) for key, act in acts.items()])
    )
    assert store.tournaments_naming(PlayerRecord("c3", '"Cy"')) == ["about", "listed"]
    assert store.tournaments_naming(ANN) == sorted(tournaments)
    assert store.tournaments_naming(PlayerRecord("x9", "Nobody"), ANN) == sorted(tournaments)


def test_a_tournaments_log_is_read_from_a_position_or_for_its_acts(open_store):
    store, live = open_store(), tournament("live")
    log = [TournamentEntry(1, act="pause"), TournamentEntry(2, by='"act":'), TournamentEntry(3, act="resume")]
    written = [("live", position, entry) for position, entry in enumerate(log)]
    store.commit(Changes(tournaments={"live": live}, tournament_log=written))
    assert [store.tournament("live", first) for first in (1, 3)] == [(live, log[1:]), (live, [])]
    assert store.acts_in("live") == log[::2]


def test_a_players_matches_are_found_in_pages(open_store):
    store = open_store()
    store.commit(
        Changes(matches=[record(str(n), result=DONE, players=[(ANN, BOB)[n % 2]]) for n in range(500)])
    )
    pages = list(store.matches_of("b2"))
    assert (len(pages), {int(match.summary.id) for page in pages for match in page}) == (
        2,
        set(range(1, 500, 2)),
    )


def test_a_hall_on_it_finishes_a_tournament_across_restarts(open_store, tmp_path):
    field = Field(LocalHall(tmp_path, open_store), 4).begin()
    for _ in range(3):
        field.play(moves=7)
        field.restart()
    field.finish()
    assert sorted(leg.pairing for leg in field.legs) == [*range(6)]
    assert {leg.ending for leg in field.legs} == {"played"}
