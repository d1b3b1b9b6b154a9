def test_an_address_has_one_allowance_of_wrong_codes_for_all_nodes(start_cluster):
    cluster = start_cluster(limits={"WRONG_GUESSES": 3, "WRONG_GUESSES_PER_MINUTE": 0.001})
    code = cluster[1].guest().ask("create", "room", game="memory")["code"]
    guesser = cluster[0].guest()
    assert [guesser.refused("watch", code="BBBBB")["code"] for _ in range(3)] == ["no_such_room"] * 3
    guesser.ask("watch", "room", code=code)  # This reaches the other node after the news of the guesses.
    assert cluster[1].guest().refused("watch", code="BBBBB")["code"] == "rate_limited"
