"""Which names are taken, which are one, and that nobody else comes to bear an account's."""

import time

import pytest

from tests.support.local import LocalHall
from tests.support.tokens import signed
from turnhall import Refused
from turnhall.hall.policy import WalkIn
from turnhall.hall.sessions.players import Traits
from turnhall.protocol.requests import Rename
from turnhall.store.interface import Changes
from turnhall.store.records import AccountRecord

INVISIBLE = [
    *"\u200b\u200c\u200d\u200e\u2060\u2064\ufeff\u00ad\u180e\u061c",  # format characters
    *"\u3164\u115f\u1160\uffa0\u2800\U0001d159\ufffc",  # fillers and blanks
    *"\u034f\u17b4\u180b\ufe00\ufe0f\U000e0100",  # marks and variation selectors
    *"\U000e0041\U000e007f\u2065\ufdd0",  # tags, and code points that are kept empty
]
REAL = [
    "李",
    "X",
    "علی\u200cرضا",
    "آزاد\u200cمهر",
    "लक्ष्\u200dमी",
    "ശ്രീകുമാര്\u200d",
    "ᠨᠠᠷ\u180eᠠ",
    "葛\U000e0100城",
    "阿凡提·买买提",
    "山田\u3000太郎",
    "Nguyễn",
    "น้ำ",
    "민준",
    "⠁⠙⠁",
    "Ada ❤\ufe0f",
    "👩🏽\u200d💻",
    "🏳\ufe0f\u200d🌈",
    "1\ufe0f\u20e3",
    "🏴\U000e0067\U000e0062\U000e0077\U000e006c\U000e0073\U000e007f",
    "\U0001fae8",  # newer than Python 3.11's own tables
]


def with_accounts(local, *names, **policy):
    """As if an earlier server had stored them, whatever it took for a name."""
    accounts = {f"{n:016x}": AccountRecord(f"{n:016x}", name, n) for n, name in enumerate(names)}
    local.store.commit(Changes(accounts=accounts))
    local.restart(**policy)
    return list(accounts.values())


def names_in(room):
    return [member["name"] for member in room["members"]]


@pytest.fixture(scope="module")
def hall(tmp_path_factory):
    local = LocalHall(tmp_path_factory.mktemp("names"))
    with_accounts(local, "Alice", "Zoë", "Ada Byron", "王")
    yield local
    local.store.close()


@pytest.mark.parametrize("mark", INVISIBLE, ids=ascii)
def test_an_invisible_character_makes_no_name_and_no_second_name(hall, mark):
    for name in (mark, mark * 3, f"{mark} {mark}", f"Bob{mark}", f"Al{mark}ice", f"Ada{mark}Byron"):
        assert hall.connect().refused("hello", name=name)["code"] in ("bad_message", "name_taken")
    for name in (f"Alice{mark}", f"{mark}alice", f"王{mark}"):
        assert hall.connect().refused("hello", name=name)["code"] == "name_taken"
    error = hall.guest().refused("create", game="memory", name=mark)
    assert error["message"] == f"a room's name must not contain the invisible character U+{ord(mark):04X}"


@pytest.mark.parametrize(
    "name", ["\u0301", "\u0301\u0302", "\u20e3", "\u0301Bob", "\ue000", "B\u200aob"], ids=ascii
)
def test_a_name_needs_something_to_be_seen(hall, name):
    assert hall.connect().refused("hello", name=name)["code"] == "bad_message"


@pytest.mark.parametrize(
    "name",
    ["Ali\u0307ce", "Zoë\u0308", "Zoe\u034f\u0308", "Alice\ue000", "𝐀𝐥𝐢𝐜𝐞", "ada\u00a0 byron"],
    ids=ascii,
)
def test_what_is_drawn_like_an_accounts_name_is_that_name(hall, name):
    assert hall.connect().refused("hello", name=name)["code"] == "name_taken"


@pytest.mark.parametrize("name", [*REAL, "Zoe", "Alicé", "AdaByron"], ids=ascii)
def test_a_real_name_is_kept_as_it_was_typed(hall, name):
    room = hall.guest(name).ask("create", "room", game="memory", name=name)
    assert [room["name"], *names_in(room)] == [name, name]


def test_made_up_names_pass_over_those_of_accounts(local):
    with_accounts(local, "team1", "TEAM2", "strong bot 1", walk_ins={"memory": WalkIn(seats=4, house_bots=1)})
    guest = local.guest("team")
    guest.send("enter", game="memory", numbered=True)
    guest.drain()
    assert names_in(guest.room) == ["team3", "Strong bot 2"]


def test_a_gateways_own_name_for_a_player_is_never_an_accounts(local):
    with_accounts(local, "Player", "Player (guest)")
    first, second = (local.connect(Traits(cannot_reconnect=True)).hello(name="Player") for _ in range(2))
    assert names_in(first.ask("create", "room", game="memory")) == ["Player (guest 2)"]
    assert names_in(second.ask("enter", "room", game="memory", numbered=True)) == ["Player1"]


def test_a_rename_cannot_copy_a_neighbour_unseen(local):
    host, other = local.guest("王芳"), local.guest("Bo")
    other.ask("join", "room", code=host.ask("create", "room", game="memory")["code"])
    other.request(Rename("王\u200d芳"))
    assert other.drain()[-1]["code"] == "name_taken"


def test_stored_accounts_whose_names_are_now_one_are_each_found_by_their_own(local):
    names = ["Ada\u3164", "Ada", "Ada\ufe0f", "\u2800", "\u3164", "Bo\u2800"]
    accounts = with_accounts(local, *names)
    found = [
        local.hall.api.accounts.visible_account(name.upper(), None) for name in [*names, "Ada\u034f", "Bo"]
    ]
    assert found == [*accounts, accounts[1], accounts[-1]]


@pytest.mark.parametrize(
    ("name", "shown"),
    [("Bo\u200b", "Bo\u200b"), ("\u3164", "\u3164 (guest)"), ("Ada\u2800", "Ada\u2800 (guest)")],
    ids=ascii,
)
def test_a_guests_token_outlasts_the_rules_for_names(local, name, shown):
    with_accounts(local, "Ada")
    token = signed({"guest": "f" * 16, "name": name, "exp": time.time() + 600}, local.store.load().secret)
    assert local.connect().ask("hello", "welcome", token=token)["player"] == {"id": "f" * 16, "name": shown}


@pytest.mark.parametrize(
    "name", ["\u0410lice", "\u0391LI\u0421\u0415", "Z\u03bf\u0451", "Ada \u0412yron"], ids=ascii
)
def test_letters_of_another_script_cannot_copy_an_accounts_name(hall, name):
    assert hall.connect().refused("hello", name=name)["code"] == "name_taken"
    with pytest.raises(Refused, match="belongs to an account"):
        hall.hall.accounts.check_free(name)


def test_accounts_that_only_look_alike_are_never_taken_for_each_other(local):
    names = ["Toma", "\u0422\u043e\u043c\u0430"]
    assert with_accounts(local, *names) == [*map(local.hall.accounts.named, names)]
    assert local.hall.accounts.named("T\u043ema") is None
