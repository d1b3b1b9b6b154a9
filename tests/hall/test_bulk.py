"""A busy bot's commit waits a moment for company, and nobody else waits with it."""

from turnhall.protocol.requests import Move


def send_in_bulk(local, client):
    move = Move(client.update["match"], client.prompt["id"], 0)
    local.hall.in_bulk(client.session, lambda: local.hall.handle(client.session, move))


def move_in_bulk(local, client):
    client.ask("create", "room", game="memory")
    send_in_bulk(local, client)
    local.advance(0)


def test_it_is_answered_after_a_moment(local):
    mover, _ = local.table("memory")
    move_in_bulk(local, mover)
    assert not mover.unread
    local.advance(0.02)
    assert mover.next()["ack"] == 1


def test_any_other_request_ends_the_wait(local):
    mover, other = local.table("memory")
    move_in_bulk(local, mover)
    other.ask("ping", "pong")
    assert mover.next()["ack"] == 1


def test_it_does_not_wait_while_a_move_may_be_secret(local):
    local.table("werewolf", 3)
    mover, _ = local.table("memory")
    move_in_bulk(local, mover)
    assert mover.next()["ack"] == 1


def test_it_waits_as_well_when_it_arrives_during_a_commit(local):
    mover, _ = local.table("memory")
    other, _ = local.table("memory")
    mover.ask("create", "room", game="memory")
    local.loop.disk_stalled = True
    other.answer(0)
    send_in_bulk(local, mover)
    local.loop.disk_stalled = False
    local.advance(0)
    assert (len(other.unread), len(mover.unread)) == (1, 0)
    local.advance(0.02)
    assert mover.next()["ack"] == 1
