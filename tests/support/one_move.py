"""The least that a game needs, for tests that are about something else."""


class OneMove:
    """Seat 0 makes the only move, and all draw. Put it before `Game` among a class's bases."""

    def setup(self):
        self.ask(0)

    def moves(self, seat):
        return [0]

    def play(self, seat, move):
        self.finish()

    def view(self, seat):
        return {}

    def scores(self):
        return [0] * self.seats
