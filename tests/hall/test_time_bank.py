import pytest


def test_a_bank_is_drawn_on_survives_a_crash_and_is_shown_to_its_seat_alone(local):
    first, second = local.table("tictactoe", move_seconds=1, bank_seconds=10)
    assert (first.prompt["ms"], first.prompt["bank_ms"]) == (11_000, 10_000)
    local.advance(4)
    first.move(0)
    second.until("prompt")
    assert [message["prompt"]["bank_ms"] for message in second.heard if "prompt" in message] == [10_000]
    second.move(1)
    local.advance(3)

    local.restart()
    first = local.rejoin(first)
    assert first.expect("update")["prompt"]["bank_ms"] == pytest.approx(7000, abs=1)
    local.advance(7.9)
    assert not any(message.get("events") for message in first.drain())
    local.advance(0.2)
    assert first.expect("update")["events"][0]["type"] == "timed_out"
