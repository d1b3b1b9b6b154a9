"""Tournaments for people, which guests may host and join, on a clock that the test controls."""

import asyncio

import pytest

from tests.hall.test_tournaments import Field
from turnhall import limits
from turnhall.store.records import AccountRecord

CUP = {"game": "tictactoe", "for_people": True, "guests": True, "private": True, "no_show_seconds": 300}
CUP |= {"pause_seconds": 5, "options": {"move_seconds": 3600}}
HOUR = 3600
LONG = 400
"""This is longer than anybody is waited for among bots."""


def answer_of(local, call):
    """A call of the hall's API may wait for a commit, which only the test's loop makes."""

    async def with_commits():
        task = asyncio.ensure_future(call)
        while not (await asyncio.wait([task], timeout=0.001))[0]:
            local.advance(0)
        return task.result()

    return asyncio.run(with_commits())


class Friend:
    """A guest's page: it follows its own tournaments."""

    def __init__(self, local, name, address=""):
        self.local, self.address = local, address
        self.connect(name=name)

    def connect(self, **who):
        self.client = self.local.connect(address=self.address).hello(**who or {"token": self.client.token})
        self.client.send("follow", tournament="mine")

    def step(self, cup):
        self.local.advance(0.1)
        self.client.drain()
        steps = (message for message in reversed(self.client.heard) if message["type"] == "next_step")
        return next((step for step in steps if step["tournament"] == cup.id), None)


class Cup:
    def __init__(self, local, *names, start=True, **terms):
        self.local = local
        self.friends = [Friend(local, name) for name in names]
        self.host = self.friends[0]
        self.id = self.host.client.ask("create_tournament", "tournament", terms=CUP | terms)["id"]
        for friend in self.friends:
            self.act(friend, "join")
        if start:
            self.act(self.host, "start")

    def act(self, friend, action, **particulars):
        friend.step(self)
        request = {"tournament": self.id, "action": action, "particulars": particulars}
        return friend.client.ask("tournament", "tournament", **request)

    def refusal(self, friend, action, **particulars):
        friend.step(self)
        request = {"tournament": self.id, "action": action, "particulars": particulars}
        return friend.client.refused("tournament", **request)["cause"]

    def at(self, stage):
        return [friend for friend in self.friends if friend.step(self)["stage"] == stage]

    def begin(self, *players):
        for friend in players:
            self.act(friend, "ready")
        self.local.advance(5)
        assert all(friend in self.at("playing") for friend in players)

    def play(self, winner, loser):
        self.begin(winner, loser)
        loser.client.send("resign", match=loser.client.update["match"])

    def read(self, report, *more):
        return answer_of(self.local, getattr(self.local.hall.api.reports, report)(self.id, *more))

    @property
    def record(self):
        return self.local.store.tournament(self.id)[0]


def test_a_knockout_tells_each_friend_what_comes_next_and_its_champion(local):
    cup = Cup(local, "Ann", "Bo", "Cy", format="knockout", start=False)
    assert cup.at("not_started") == cup.friends
    cup.act(cup.host, "start")
    (first, second), (lucky,) = cup.at("needs_ready"), cup.at("needs_round")
    cup.act(first, "ready")
    assert (first.step(cup)["stage"], second.step(cup)["opponents_ready"]) == ("needs_opponents", True)
    cup.act(second, "ready")
    assert (first.step(cup)["stage"], first.step(cup)["seconds"]) == ("starting", pytest.approx(5, abs=0.2))
    cup.play(first, second)
    assert cup.at("knocked_out") == [second]
    assert first.step(cup)["opponents"] == [[cup.record.entrants[cup.friends.index(lucky)].name]]
    cup.play(lucky, first)
    assert cup.at("over") == cup.friends
    assert [friend for friend in cup.friends if friend.step(cup).get("won")] == [lucky]


def test_nobody_loses_while_they_are_offline_or_not_ready_between_legs(local):
    cup = Cup(local, "Ann", "Bo", best_of=3)
    ann, bo = cup.friends
    cup.play(ann, bo)
    cup.act(ann, "ready")
    local.advance(LONG)
    bo.client.close()
    local.advance(LONG)
    bo.connect()
    assert (bo.step(cup)["stage"], bo.step(cup)["leg"]) == ("needs_ready", 1)
    cup.begin(bo)


@pytest.mark.parametrize("how", ["unready", "offline", "reconnect"])
def test_the_countdown_stops_for_somebody_who_turns_away(local, how):
    cup = Cup(local, "Ann", "Bo")
    ann, bo = cup.friends
    for friend in cup.friends:
        cup.act(friend, "ready")
    {"unready": lambda: cup.act(bo, "unready"), "offline": bo.client.close, "reconnect": bo.connect}[how]()
    local.advance(60)
    assert (ann.step(cup)["stage"], cup.read("board", None).awaited) == ("needs_opponents", [bo.client.id])


def test_saying_ready_during_a_match_does_not_count_for_the_next(local):
    cup = Cup(local, "Ann", "Bo", best_of=3)
    ann, bo = cup.friends
    cup.begin(ann, bo)
    cup.act(ann, "ready")
    bo.client.send("resign", match=bo.client.update["match"])
    assert cup.at("needs_ready") == cup.friends


def test_a_series_is_played_to_its_end_before_either_player_begins_another(local):
    cup = Cup(local, "Ann", "Bo", "Cy", best_of=3)
    ann, bo, cy = cup.friends
    cup.play(ann, bo)
    for friend in (ann, cy):
        cup.act(friend, "ready")
    assert (ann.step(cup)["stage"], ann.step(cup)["opponents"]) == ("needs_opponents", [["Bo"]])
    assert not bo.step(cup)["opponents"][1:]
    cup.play(ann, bo)
    cup.begin(ann)
    assert cy.step(cup)["stage"] == "playing"


def test_the_host_goes_on_without_somebody_who_has_gone_home(local):
    cup = Cup(local, "Ann", "Bo", "Cy")
    ann, bo, cy = cup.friends
    cup.play(cy, ann)
    cy.client.close()
    assert cup.refusal(bo, "remove", names=["Cy"]) == "needs_tournament_host"
    assert cup.refusal(ann, "disqualify", names=["Cy"]) == "needs_organiser"
    cup.act(ann, "remove", names=["Cy"])
    cup.play(bo, ann)
    assert [(row["name"], row["points"]) for row in cup.read("board", None).standings] == [
        ("Bo", 2),
        ("Cy", 1),
        ("Ann", 0),
    ]
    assert [(act.by, act.about) for act in cup.read("acts") if act.act == "remove"] == [("Ann", ["Cy"])]


@pytest.mark.parametrize("host_is_online", [False, True])
def test_the_entrants_stand_in_for_a_host_who_does_nothing(local, host_is_online):
    cup = Cup(local, "Ann", "Bo")
    ann, bo = cup.friends
    if not host_is_online:
        ann.client.close()
    local.advance(290)
    assert "hosting" not in bo.step(cup)
    local.advance(20)
    assert bo.step(cup)["hosting"]
    assert cup.refusal(bo, "cancel") == "needs_tournament_host"
    cup.act(bo, "remove", names=["Ann"])
    assert bo.step(cup)["won"]


def test_a_host_who_is_away_before_the_start_stays_its_host_and_an_entrant(local):
    cup = Cup(local, "Ann", "Bo", start=False)
    ann, bo = cup.friends
    ann.client.close()
    local.advance(LONG)
    assert bo.step(cup)["hosting"]
    ann.connect()
    local.advance(1)
    assert (ann.step(cup)["stage"], ann.step(cup)["hosting"]) == ("not_started", True)
    assert "hosting" not in bo.step(cup)


def test_a_cup_in_which_nothing_is_played_for_a_day_expires(local):
    cup = Cup(local, "Ann", "Bo")
    local.loop.now += 24 * HOUR
    local.advance(2)
    assert (cup.host.step(cup)["stage"], local.hall.competition.tournaments.by_id) == ("cancelled", {})


def test_a_match_that_ends_with_everybody_offline_is_played_again(local):
    cup = Cup(local, "Ann", "Bo", format="knockout")
    cup.begin(*cup.friends)
    for friend in cup.friends:
        friend.client.close()
    local.advance(310)
    for friend in cup.friends:
        friend.connect()
    assert cup.at("needs_ready") == cup.friends


def test_a_restart_keeps_the_cup_and_its_running_match(local):
    cup = Cup(local, "Ann", "Bo", "Cy")
    ann, bo, cy = cup.friends
    cup.begin(ann, bo)
    local.restart()
    for friend in cup.friends:
        friend.connect()
    assert cup.at("playing") == [ann, bo]
    bo.client.send("resign", match=bo.client.update["match"])
    cup.play(ann, cy)
    cup.play(bo, cy)
    assert ann.step(cup)["won"]


def test_namesakes_keep_their_numbers_in_the_match_and_in_the_log(local):
    cup = Cup(local, "Ann", "Ann", "Ann", start=False)
    _, second, third = cup.friends
    cup.act(second, "leave")
    assert second.step(cup)["stage"] == "not_entered"
    cup.act(cup.host, "start")
    cup.begin(cup.host, third)
    (running,) = cup.read("board", None).live
    seated = local.hall.lobby.rooms[running.room].room.last.seating.players
    assert {player.id: player.name for player in seated} == {
        cup.host.client.id: "Ann",
        third.client.id: "Ann3",
    }
    assert [(act.by, act.act) for act in cup.read("acts")][1] == ("Ann2", "leave")


def test_joining_and_leaving_again_and_again_adds_one_line_to_the_log(local):
    cup = Cup(local, "Ann", "Bo", start=False)
    for action in ["leave", "join"] * 3:
        cup.act(cup.friends[1], action)
    assert [act.act for act in cup.read("acts")] == ["create", "leave"]


@pytest.mark.parametrize("private", [True, False])
def test_a_cup_is_listed_only_if_that_is_wanted_and_never_announced_to_bots(local, private):
    stranger = local.guest()
    stranger.ask("follow", "pong")
    cup = Cup(local, "Ann", "Bo", private=private)
    cup.play(*cup.friends)
    listed = asyncio.run(local.hall.api.reports.tournaments(None, None, 10))
    assert ([state.id for state in listed], stranger.drain()) == ([] if private else [cup.id], [])
    matches = asyncio.run(local.hall.api.directory.finished_matches(None, None, 10))
    assert [match.tournament for match in matches] == ([] if private else [cup.id])


def test_an_organisers_cup_is_unrated_and_a_bot_in_it_need_not_say_ready(local):
    field = Field(local, 1)
    field.id = field.boss.ask("create_tournament", "tournament", terms=CUP | {"best_of": 2, "options": {}})[
        "id"
    ]
    bot, guest = field.connect("e0"), local.guest()
    for client, action in [(bot, "join"), (guest, "join")]:
        client.ask("tournament", "tournament", tournament=field.id, action=action)
    bot.ask("tournament", "tournament", tournament=field.id, action="ready", particulars={"always": True})
    field.act("start")
    for _ in range(2):
        guest.ask("tournament", "tournament", tournament=field.id, action="ready")
        local.advance(5)
        guest.ask("resign", "left", match=guest.expect("update")["match"])
    assert (field.record.winners, field.rating("e0").matches) == (["e0"], 0)
    board = answer_of(local, local.hall.api.reports.board(field.id, local.hall.accounts.by_id["boss"]))
    assert [row["username"] for row in board.standings] == ["e0", ""]


def test_people_get_the_games_own_clocks_and_bots_those_for_contests(local):
    boss = Field(local, 0).boss
    made = [
        boss.ask("create_tournament", "tournament", terms={"game": "memory", "for_people": people})
        for people in (True, False)
    ]
    assert [state["options"]["move_seconds"] for state in made] == [60, 5]


def test_a_guest_has_no_part_in_a_tournament_for_accounts(local):
    guest, terms = local.guest(), {"game": "tictactoe", "for_people": True}
    made = Field(local, 0).boss.ask("create_tournament", "tournament", terms=terms)
    assert guest.refused("create_tournament", terms=terms)["cause"] == "needs_account"
    assert guest.refused("tournament", tournament=made["id"], action="join")["cause"] == "needs_account"


def test_guests_cups_are_limited_for_each_guest_and_address_and_leave_room_for_accounts(local, monkeypatch):
    for name, value in [("HOSTED_TOURNAMENTS", 2), ("GUESTS_TOURNAMENTS_FROM_ONE_ADDRESS", 3)]:
        monkeypatch.setattr(limits, name, value)
    for name in ("TOURNAMENTS", "TOURNAMENTS_WITH_GUESTS"):
        monkeypatch.setattr(limits, name, 4)
    local.restart()
    ann, bo, far = (Friend(local, "Ann", address).client for address in ("home", "home", "away"))
    made = [client.ask("create_tournament", "tournament", terms=CUP)["id"] for client in (ann, ann, bo)]
    assert ann.refused("create_tournament", terms=CUP)["cause"] == "hosts_too_many"
    assert "one address" in bo.refused("create_tournament", terms=CUP)["message"]
    ann.ask("tournament", "tournament", tournament=made[0], action="cancel")
    local.advance(2)
    for client in (bo, far):
        client.ask("create_tournament", "tournament", terms=CUP)
    assert "no room" in far.refused("create_tournament", terms=CUP)["message"]
    account = local.connect().hello(token=local.hall.accounts.issue_token(AccountRecord("a", "Account", 0)))
    assert account.ask("create_tournament", "tournament", terms={"game": "tictactoe"})["status"] == "waiting"


def test_a_cup_takes_only_so_many_friends(local, monkeypatch):
    monkeypatch.setattr(limits, "ENTRANTS_WITH_GUESTS", 2)
    assert Cup(local, "Ann", "Bo", start=False).refusal(Friend(local, "Cy"), "join") == "tournament_full"


def test_a_finished_cup_leads_to_the_next_that_one_of_its_people_opens(local):
    cup = Cup(local, "Ann", "Bo")
    cup.play(*cup.friends)
    terms = CUP | {"sequel_to": cup.id}
    local.guest().ask("create_tournament", "tournament", terms=terms)
    assert cup.read("board", None).sequel is None
    made = cup.friends[1].client.ask("create_tournament", "tournament", terms=terms)
    assert cup.read("board", None).sequel.id == made["id"]


def test_a_host_who_looks_at_the_page_of_a_bots_tournament_is_present(local):
    field = Field(local, 2)
    host, other = map(field.connect, field.names)
    field.id = host.ask("create_tournament", "tournament", terms={"game": "tictactoe", "join": True})["id"]
    other.ask("tournament", "tournament", tournament=field.id, action="join")
    host.close()
    reports = local.hall.api.reports
    for _ in range(3):
        local.advance(50)
        answer_of(local, reports.board(field.id, local.hall.accounts.by_id["e0"]))
    assert field.record.host.id == "e0"
    local.advance(70)
    assert (field.record.host.id, asyncio.run(reports.acts(field.id))[-1].about) == ("e1", ["e0"])


def test_an_erased_guest_is_no_longer_named_in_a_cup_that_they_host_or_have_left(local):
    cup = Cup(local, "Hostname", "Leavername", "Bo", start=False)
    cup.act(cup.friends[1], "leave")
    cup.act(cup.host, "start")
    organiser = AccountRecord("boss", "boss", 0, organiser=True)
    for name in ("Hostname", "Leavername"):
        assert name in str(cup.read("acts"))
        erased = answer_of(local, local.hall.api.moderation.erase(organiser, name))
        assert name not in str([cup.record, cup.read("acts")])
        assert erased.tournaments == 1
