"""The strong house bot."""

from turnhall import Turn


class PerfectRecall:
    """Takes every pair that it has seen, and otherwise explores."""

    def __init__(self) -> None:
        self.values: dict[int, int] = {}

    def play(self, turn: Turn) -> int:
        for event in turn.events:
            if event["type"] == "flipped":
                self.values[event["tile"]] = event["value"]
        known: dict[int, list[int]] = {}
        unseen: list[int] = []
        for tile in turn.moves:
            (known.setdefault(self.values[tile], []) if tile in self.values else unseen).append(tile)

        face_up = max(turn.view["board"])
        if face_up in known:
            return known[face_up][0]
        if face_up <= 0:
            for tiles in known.values():
                if len(tiles) > 1:
                    return tiles[0]
        return turn.rng.choice(unseen or turn.moves)
