"""A stranger cannot guess the way into a room, and a class at the same address still gets in."""

from turnhall import limits

SCHOOL, ELSEWHERE = "192.0.2.1", "198.51.100.1"
CODES = 25**5


def guest(local, address=SCHOOL):
    return local.connect(address=address).hello(name="Guest")


def open_room(local, **settings):
    return guest(local, ELSEWHERE).ask("create", "room", game="werewolf", **settings)


def answered_guesses(local, count, kind="watch", answer="no_such_room", **fields):
    """Each is made on a new connection, so that only the address can be throttled."""
    answers = []
    for _ in range(count):
        client = guest(local)
        answers.append(client.refused(kind, **{"code": "BBBBB", **fields})["code"])
        client.close()
    return answers.count(answer)


def test_one_address_needs_over_a_day_to_find_one_of_twenty_private_rooms(local, caplog):
    burst = answered_guesses(local, 1000)
    local.advance(60)
    in_a_day = burst + answered_guesses(local, 1000) * 24 * 60
    assert in_a_day < CODES / 20 / 10
    assert burst == limits.WRONG_GUESSES
    assert caplog.text.count(SCHOOL) == 1


def test_a_guesser_is_not_told_which_code_was_right(local):
    code = open_room(local, private=True)["code"]

    def answers(kind, **fields):
        found = [guest(local).refused(kind, code=each, **fields) for each in (code, "BBBBB")]
        return {(error["code"], error["message"].replace(code, "BBBBB")) for error in found}

    assert len(answers("leave")) == len(answers("chat", text="Hello")) == len(answers("start")) == 1
    answered_guesses(local, limits.WRONG_GUESSES)
    assert [refusal for refusal, _ in answers("watch") | answers("join")] == ["rate_limited"]
    assert guest(local).refused("join", code=f"{code}-{'B' * 16}")["code"] == "rate_limited"


def test_a_class_gets_in_by_typing_the_code_with_a_few_slips_each(local):
    code = open_room(local, private=True)["code"]
    for _ in range(60):
        assert answered_guesses(local, 3) == 3
        guest(local).ask("watch", "room", code=code.lower())


def test_invitations_listed_rooms_and_other_addresses_work_beside_a_guesser(local):
    private, listed = open_room(local, private=True), open_room(local)
    local.restart()
    answered_guesses(local, limits.WRONG_GUESSES)
    classmate = guest(local)
    assert classmate.ask("watch", "room", code=private["invitation"].lower())["code"] == private["code"]
    classmate.ask("join", "room", code=private["code"])
    guest(local).ask("join", "room", code=listed["code"])
    guest(local, ELSEWHERE).ask("join", "room", code=private["code"])
    assert "invitation" not in listed


def test_a_password_cannot_be_guessed_faster_than_a_code(local):
    locked, other = (open_room(local, password="right") for _ in range(2))
    wrong = {"code": locked["code"], "password": "wrong"}
    assert answered_guesses(local, 400, "join", "wrong_password", **wrong) == limits.WRONG_GUESSES
    assert guest(local).refused("join", code=locked["code"], password="right")["code"] == "rate_limited"
    assert guest(local).refused("join", code=locked["invitation"])["code"] == "wrong_password"
    guest(local).ask("join", "room", code=locked["invitation"], password="right")
    guest(local).ask("join", "room", code=other["code"], password="right")


def test_an_invitation_is_no_licence_to_guess_the_password(local):
    invitation = open_room(local, password="secret")["invitation"]
    wrong = answered_guesses(local, 400, "join", "wrong_password", code=invitation, password="guess")
    assert wrong == limits.WRONG_GUESSES
