"""Werewolf tables with a chosen deal, for the tests beside this file."""

from turnhall import OfflineMatch
from turnhall.games.werewolf import Werewolf
from turnhall.games.werewolf.cards import CARDS


def table_with(cards, seed="", **options):
    """Deal these roles to the seats and then the centre. Closing dialogs are off unless asked for."""
    dealt = cards.split()
    deck = []
    for role in dealt:
        deck.append(next(index for index, card in enumerate(CARDS) if card == role and index not in deck))

    class Stacked(Werewolf):
        def deal(self, registry):
            return list(dealt)

    return OfflineMatch(Stacked, None, {"deck": deck, "confirm_seconds": 0, **options}, seed)


def kind(table, seat):
    prompt = table.match.stage.prompts.get(seat)
    return prompt and prompt.kind


def until_asked(table, seat, wanted):
    while kind(table, seat) != wanted:
        table.tick()


def answer(table, seat, wanted, move):
    until_asked(table, seat, wanted)
    table.move(seat, move)


def vote(table, *votes):
    """Sleep through the rest of the night and vote. None lets the day run out."""
    while table.view(None)["phase"] != "day":
        table.tick()
    for seat, target in enumerate(votes):
        if target is not None:
            table.move(seat, [target])
    while table.view(None)["phase"] == "day":
        table.tick()


def reveal(table):
    return table.view(None)["reveal"]
