"""Chess on a clock, with offers of a draw. Seat 0 is White, and seat 1 is Black.

A move is in standard algebraic notation, such as e4, Nxf3+ or O-O. Threefold repetition, and fifty moves
without a capture or a pawn's move, draw at once.
"""

import chess

from turnhall import Game, Options, Seconds, Seen, SpareSeconds

OFFER, ACCEPT, DECLINE = "offer a draw", "accept the draw", "decline the draw"
COLOURS = chess.WHITE, chess.BLACK


class ChessClock(Options, frozen=True):
    move_seconds: Seconds = 0.01
    bank_seconds: SpareSeconds = 600
    increment_seconds: SpareSeconds = 5


class Chess(Game[ChessClock, str]):
    name = "chess"
    title = "Chess"
    contest_options = {"bank_seconds": 60, "increment_seconds": 0.5}

    def setup(self) -> None:
        self.board = chess.Board()
        self.points = [0.0, 0.0]
        self.offered_by: int | None = None
        self.outcome = ""
        self.ask(0)

    def moves(self, seat: int) -> list[str]:
        return sorted(map(self.board.san, self.board.legal_moves))

    def optional_moves(self, seat: int) -> list[str]:
        if self.offered_by is None:
            return [OFFER]
        return [] if self.offered_by == seat else [ACCEPT, DECLINE]

    def play(self, seat: int, move: str) -> None:
        self.announce({"type": "moved", "seat": seat, "move": move})
        if move == ACCEPT:
            self.end(None, "agreement")
        elif move in (OFFER, DECLINE):
            self.offered_by = seat if move == OFFER else None
        else:
            self.move_piece(seat, move)

    def move_piece(self, seat: int, move: str) -> None:
        board = self.board
        board.push_san(move)
        if self.offered_by != seat:  # To play on is to decline.
            self.offered_by = None
        if outcome := board.outcome():
            winner = None if outcome.winner is None else COLOURS.index(outcome.winner)
            self.end(winner, outcome.termination.name.lower().replace("_", " "))
        elif board.is_repetition(3) or board.is_fifty_moves():
            self.end(None, "fifty moves" if board.is_fifty_moves() else "repetition")
        else:
            self.ask(1 - seat)

    def timeout(self, seat: int) -> None:
        """A fallen flag loses, unless the other side could never give mate."""
        self.end(None if self.board.has_insufficient_material(COLOURS[1 - seat]) else 1 - seat, "time")

    def resignation(self, seat: int) -> None:
        self.end(1 - seat, "resignation")

    def end(self, winner: int | None, by: str) -> None:
        self.points = [0.5, 0.5] if winner is None else [float(seat == winner) for seat in (0, 1)]
        self.outcome = f"{'Drawn' if winner is None else ('White', 'Black')[winner] + ' wins'} by {by}"
        self.finish()

    def view(self, seat: int | None) -> dict[str, object]:
        def square(file: int, rank: int) -> str:
            piece = self.board.piece_at(chess.square(file, rank))
            return piece.unicode_symbol() if piece else ""

        files = range(8)[:: -1 if seat == 1 else 1]  # Each player has their own pieces at the bottom.
        ranks = {str(r + 1): {chess.FILE_NAMES[f]: square(f, r) for f in files} for r in files}
        return {
            "board": [{"rank": rank, **squares} for rank, squares in reversed(ranks.items())],
            "last_move": self.board.peek().uci() if self.board.move_stack else None,
            "draw_offered_by": None if self.offered_by is None else ("White", "Black")[self.offered_by],
            "outcome": self.outcome,
            "fen": self.board.fen(),
        }

    def scores(self) -> list[float]:
        return self.points

    def imagine(self, seen: Seen) -> None:
        self.setup()
        for event in seen.events:
            if event["type"] == "moved":
                self.withdraw(0)
                self.withdraw(1)
                self.play(event["seat"], event["move"])
        self.ask(seen.seat)

    def outlook(self) -> list[float]:
        worth = {chess.PAWN: 1, chess.KNIGHT: 3, chess.BISHOP: 3, chess.ROOK: 5, chess.QUEEN: 9}
        return [sum(len(self.board.pieces(kind, side)) * worth[kind] for kind in worth) for side in COLOURS]
