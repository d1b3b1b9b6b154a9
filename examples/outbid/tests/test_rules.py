from turnhall_outbid import OutbidGame

from turnhall import OfflineMatch
from turnhall.conformance import check_game


def test_equal_bids_cancel():
    table = OfflineMatch(OutbidGame, seats=3)
    table.game.hands = [[1, 9], [1, 9], [1, 2]]
    table.game.prize = 7
    for seat, bid in enumerate([9, 9, 2]):
        table.move(seat, bid)
    assert table.view(None)["points"] == [0, 0, 7]


def test_the_game_keeps_the_contract():
    assert check_game(OutbidGame).leaks == "none found"
