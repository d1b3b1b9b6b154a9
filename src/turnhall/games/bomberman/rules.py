"""Runs the games and rounds of a match on the clock. Round has the rules of a single round."""

import msgspec
from msgspec.structs import replace

from turnhall import Game, Rng, Seen
from turnhall.games.bomberman.arena import BREAKABLE, SPECIALS, board_from
from turnhall.games.bomberman.bots import strong
from turnhall.games.bomberman.moves import IDLE, MAX_THROW, MOVES, OTHER_SPELLINGS
from turnhall.games.bomberman.numbering import BombermanNumbering
from turnhall.games.bomberman.options import BombermanOptions
from turnhall.games.bomberman.placement import CELLS_PER_SPECIAL, crossings, new_board
from turnhall.games.bomberman.round import Round
from turnhall.games.bomberman.text import BombermanText
from turnhall.games.bomberman.views import (
    BombermanView,
    BombView,
    BuriedSpecial,
    FoxReplaced,
    GameBegan,
    LastRound,
    PlayerView,
    RoundEnded,
    Secrets,
)


class Bomberman(Game[BombermanOptions, str]):
    """A fox hunt in a maze, in which all move at once. The highest total over all games wins.

    The fox scores a point each round. A hunter who ends a step on the fox's cell scores an extra point,
    becomes the fox and is teleported away. Swapping cells is no catch. Each begins one game as the fox.

    A move is w (up, y - 1), a (left, x - 1), s (down), d (right), n (wait), b (lay a bomb underfoot), or a
    throw of 1 to 9 cells, such as b3d for 3 to the right. Walls and bombs block steps and throws.
    A bomb with a fuse of 1 explodes after this round's steps. It burns its cell, and as far as its owner's
    reach in four directions. That sets off other bombs and breaks a weak wall, but passes no wall.
    A blast stuns you, so that you cannot step, and leaves you one bomb of reach 1. A bomb is yours again once
    it has exploded. Step on +r for more reach, +b for another bomb, and +h for a hat against blasts.

    On the map a cell is two characters wide, and x,y counts from 0,0 at the top left. ## is a solid wall,
    :: a weak one, and ** a blast of the last round, which is over.
    """

    name = "bomberman"
    title = "Bomberman"
    max_seats = 16
    quorum = 1
    patience = None
    bots = {"strong": strong}
    text_board = BombermanText
    numbering = BombermanNumbering
    contest_options = {"min_round_seconds": 0}
    contest_seats = 4  # One hunter cannot corner a good fox, so two good bots nearly always tie.
    check_options = (
        {"width": 5, "height": 5, "rounds": 8, "min_round_seconds": 0},
        {"width": 7, "height": 6, "rounds": 3, "min_round_seconds": 1, "fuse_rounds": 2, "hat_rounds": 2},
        {"width": 21, "height": 11, "rounds": 1, "countdown_seconds": 3},
    )
    # A round shows what the sealed moves did, and what lay under the walls that fell.
    check_reveals = ("view.players", "view.bombs", "view.map", "view.last.blasts")

    @classmethod
    def seat_counts(cls, options: BombermanOptions) -> range:
        return range(cls.min_seats, min(len(crossings(options.width, options.height)), cls.max_seats) + 1)

    def setup(self) -> None:
        self.board = new_board(self.options.width, self.options.height, self.seats, self.rng)
        self.yet_to_begin = list(range(self.seats))
        self.sealed: dict[int, str] = {}  # The moves are kept in order of arrival.
        self.last: LastRound | None = None
        self.game_number = 0
        self.prepare_game()
        if self.options.countdown_seconds:
            self.wait(self.options.countdown_seconds)
        else:
            self.begin_game()
        self.show_board()

    @property
    def counting_down(self) -> bool:
        return self.round_number == 0

    def prepare_game(self) -> None:
        self.game_number += 1
        self.round_number = 0
        self.draw_opening_fox()

    def draw_opening_fox(self) -> None:
        self.board.fox = self.rng.choice(self.yet_to_begin)
        self.yet_to_begin.remove(self.board.fox)

    def begin_game(self) -> None:
        self.announce(GameBegan(self.game_number, self.board.fox))
        self.begin_round()

    def begin_round(self) -> None:
        self.round_number += 1
        for seat in self.board.present():
            self.ask(seat, sealed=True)
        if self.options.min_round_seconds:
            self.wait(self.options.min_round_seconds)

    def moves(self, seat: int) -> tuple[str, ...]:
        return MOVES

    def listed_form(self, move: str) -> str:
        return OTHER_SPELLINGS.get(move, move)

    def refuse_move(self, seat: int, move: str) -> str:
        return f"a move is w, a, s, d, n, b, or a throw such as b3w with a distance up to {MAX_THROW}"

    def play(self, seat: int, move: str) -> None:
        self.sealed[seat] = self.listed_form(move)
        self.resolve_if_ready()

    def timeout(self, seat: int) -> None:
        self.resolve_if_ready()

    def wake(self) -> None:
        if self.counting_down:
            self.begin_game()
            self.show_board()
        else:
            self.resolve_if_ready()

    def leave(self, seat: int) -> None:
        board = self.board
        board.players[seat].present = False
        self.withdraw(seat)
        self.sealed.pop(seat, None)
        if seat in self.yet_to_begin:
            self.yet_to_begin.remove(seat)
        if seat == board.fox:
            if self.counting_down:  # The heir has this game whole, and so begins no other.
                self.draw_opening_fox()
            else:
                board.fox = self.rng.choice(board.present())
            self.announce(FoxReplaced(board.fox))
        self.show_board()
        self.resolve_if_ready()

    def resolve_if_ready(self) -> None:
        if self.waiting or self.awaited:
            return
        self.resolve_round()
        if self.round_number < self.options.rounds:
            self.begin_round()
        elif self.yet_to_begin:
            self.prepare_game()
            self.begin_game()
        else:
            self.finish()
        self.show_board()

    def resolve_round(self) -> None:
        board = self.board
        moves, self.sealed = self.sealed, {}
        # The silent come last, in seat order, whichever of their clocks ran out first.
        for seat in board.present():
            moves.setdefault(seat, IDLE)
        played = Round(board, moves, self.options, self.rng)
        played.resolve()
        blasts = [board.xy(cell) for cell in sorted(played.burnt)]
        self.last = LastRound(self.game_number, self.round_number, board.fox, blasts)
        for event in played.events:
            self.announce(event)
        self.announce(RoundEnded(self.game_number, self.round_number))
        for seat, mishap in played.mishaps.items():
            self.tell(seat, mishap)

    def show_board(self) -> None:
        """Build the view that all viewers share. Call it whenever the board has changed."""
        board = self.board
        players = [
            PlayerView(*board.xy(p.cell), p.score, p.reach, p.stock, p.stun, p.hat, p.present)
            for p in board.players
        ]
        bombs = [
            BombView(*board.xy(cell), bomb.owner, bomb.due - board.now + 1, players[bomb.owner].reach)
            for cell, bomb in sorted(board.bombs.items())
        ]
        self.shown = BombermanView(
            game=self.game_number,
            games=self.seats,
            round=self.round_number,
            rounds=self.options.rounds,
            fox=board.fox,
            map=board.rows(),
            players=players,
            bombs=bombs,
            last=self.last,
        )

    def view(self, seat: int | None) -> BombermanView:
        return replace(self.shown, sealed=self.sealed[seat]) if seat in self.sealed else self.shown

    def scores(self) -> list[int]:
        return [player.score for player in self.board.players]

    def move_cap(self) -> int:
        # A round takes a move from each seat and one wait. The countdown is one more wait.
        countdowns = 1 if self.options.countdown_seconds else 0
        return self.seats * self.options.rounds * (self.seats + 1) + countdowns + 1

    def secrets(self) -> Secrets:
        # The sealed moves are left out, as the next board shows them and each would add a replay frame.
        buried = sorted(self.board.buried.items())
        return Secrets([BuriedSpecial(*self.board.xy(cell), chr(special)) for cell, special in buried])

    def redeal(self, seat: int | None, rng: Rng) -> None:
        walls = [cell for cell, tile in enumerate(self.board.tiles) if tile == BREAKABLE]
        self.board.buried = {cell: rng.choice(SPECIALS) for cell in walls if not rng.below(CELLS_PER_SPECIAL)}
        self.sealed = {
            mover: move if mover == seat else rng.choice(MOVES)
            for mover, move in rng.shuffled(self.sealed.items())
        }
        self.rng = rng.fork(str(rng.random()))
        self.show_board()

    def imagine(self, seen: Seen) -> None:
        view = msgspec.convert(seen.view, BombermanView)
        self.board, self.sealed, self.last = board_from(view), {}, view.last
        self.game_number, self.round_number = view.game, view.round - 1
        if seen.notes.get("game") != view.game:
            seen.notes["game"] = view.game
            seen.notes["began"] = [event["fox"] for event in seen.events if event["type"] == "game_began"]
        self.yet_to_begin = [seat for seat in self.board.present() if seat not in seen.notes["began"]]
        self.recall_hits(seen)
        self.begin_round()
        self.redeal(seen.seat, self.rng)

    def recall_hits(self, seen: Seen) -> None:
        """No view shows that a bomb is lost to its owner, as it is once they have been hit."""
        rounds_ago, fuse = 0, self.options.fuse_rounds
        for event in reversed(seen.events):
            rounds_ago += event["type"] == "round_ended"
            if rounds_ago > fuse:
                return
            for bomb in self.board.bombs.values() if event["type"] == "hit" else ():
                if bomb.owner == event["seat"] and rounds_ago <= self.board.now + fuse - bomb.due:
                    bomb.returns = False

    def outlook(self) -> list[float]:
        """Each round that a hunter needs to reach the fox is a point lost. The fox gains by the nearest."""
        board, far = self.board, self.options.width + self.options.height
        fox, outlook = board.players[board.fox], list[float](self.scores())
        steps = board.steps_from(fox.cell, board.occupied())
        hunters = {seat: board.players[seat] for seat in board.present() if seat != board.fox}
        delays = {seat: steps.get(hunter.cell, far) + hunter.stun for seat, hunter in hunters.items()}
        for seat, delay in delays.items():
            outlook[seat] -= delay
        outlook[board.fox] += min(delays.values(), default=0) - fox.stun
        return outlook
