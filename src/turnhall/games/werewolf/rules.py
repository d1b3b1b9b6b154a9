"""The match: it puts the night and the day on the clock, and decides who is told what.

CardDeck has the rules of the night, Talk those of the rounds of talk, and Ballot those of the vote.

Until the votes are counted, nothing public depends on a card. Every role in the deck is called for a
fixed time, whether a player has it or not and whether that player answers or not, and every prompt is sealed.
"""

from collections.abc import Mapping, Sequence

import msgspec

from turnhall import Control, Extend, Game, Rng, Seen
from turnhall.games.werewolf.ballot import Ballot
from turnhall.games.werewolf.bots import follow_the_cards
from turnhall.games.werewolf.cards import CENTRE_CARDS, MAX_SEATS, MIN_SEATS, RECOMMENDED_DECKS, RoleName
from turnhall.games.werewolf.deck import CardDeck, Notices, RoleRegistry
from turnhall.games.werewolf.operations import Operation, Positions, Question, one_of
from turnhall.games.werewolf.options import WerewolfOptions
from turnhall.games.werewolf.redeal import guess_hunt, guess_night, guess_votes
from turnhall.games.werewolf.roles import ROLES
from turnhall.games.werewolf.talk import Talk, refuse_speech
from turnhall.games.werewolf.text import WerewolfText
from turnhall.games.werewolf.views import (
    DayBegan,
    HuntBegan,
    Phase,
    Reveal,
    Said,
    Secrets,
    StepBegan,
    StepEnded,
    TalkBegan,
    WerewolfView,
)

CONFIRMATION = Question("confirm", [[]], "nothing")
DARK = (Phase.NIGHT, Phase.CONFIRM)


class Werewolf(Game[WerewolfOptions, list[int] | str]):
    """Each player is dealt a secret card, and three more lie in the centre. There is one night and one vote.

    At night the roles in play wake in this order, each for the player who was dealt it:
    - doppelganger: looks at another player's card, and becomes that role, with its action.
    - werewolf: learns the other werewolves. If alone, may look at a centre card.
    - minion: learns the werewolves, who do not learn him.
    - mason: learns the other masons.
    - seer: may look at another player's card, or at two centre cards.
    - robber: may swap cards with another player, and sees his new one.
    - witch: may look at a centre card, and must then swap it with a player's.
    - troublemaker: may swap two other players' cards, unseen.
    - drunk: must swap with a centre card, unseen.
    - insomniac: sees the card that she now holds.
    A villager, tanner or hunter sleeps. The card that you hold at dawn decides your team, and nobody tells
    you if it has changed.

    If there are rounds of talk, all hear what you say, and anyone may lie. Then each votes in secret for
    another player. All with the most votes die, if that is two or more. A dead hunter takes a player along.
    The village wins if a werewolf dies. Otherwise the werewolves and the minion win, unless a tanner dies.
    A tanner is on no team, and wins only by dying. If no player is a werewolf, the village wins only if
    nobody dies, and a minion if somebody else does.
    """

    name = "werewolf"
    title = "One Night Werewolf"
    min_seats = MIN_SEATS
    max_seats = MAX_SEATS
    usual_seats = 5
    quorum = 1
    patience = None
    secret_timing = True
    bots = {"strong": follow_the_cards}
    text_board = WerewolfText
    contest_options = {"step_seconds": 2, "confirm_seconds": 0, "day_seconds": 5, "move_seconds": 5}
    check_options = (
        {"confirm_seconds": 0},
        {"deck": [0, 1, 7, 10, 15, 16], "reading_seconds": 30},
        {"deck": [0, 1, 3, 4, 5, 6, 8, 9, 14, 15, 16], "rules": "rulebook", "confirm_seconds": 0},
        {"deck": [1, 2, 6, 7, 8, 15], "talk_rounds": 2, "confirm_seconds": 0},
    )
    check_reveals = ("event acted.action to seats", "event acted to seats", "event woken to seats", "ending")

    @classmethod
    def seat_counts(cls, options: WerewolfOptions) -> range:
        if options.deck is None:
            return super().seat_counts(options)
        seats = len(options.deck) - CENTRE_CARDS
        return range(seats, seats + 1)

    def setup(self) -> None:
        self.lay_table()
        if self.options.reading_seconds:
            self.ask_everyone(Phase.READING, self.options.reading_seconds)
        else:
            self.begin_step()

    def lay_table(self) -> None:
        registry = RoleRegistry(self.options.deck or RECOMMENDED_DECKS[self.seats])
        self.deck = CardDeck(registry, self.deal(registry), witch_may_keep=self.options.rules == "rulebook")
        self.talk = Talk(self.seats, self.options.talk_rounds)
        self.ballot = Ballot(self.seats)
        self.dead: list[int] = []
        self.winners: list[int] = []

    def deal(self, registry: RoleRegistry) -> list[RoleName]:
        return self.rng.shuffled(registry.roles)

    # The phases, in order.

    def go_on(self) -> None:
        if self.deck.step < len(self.deck.registry.steps):
            self.begin_step()
        elif self.talk.speaker is not None:
            self.give_floor(self.talk.speaker)
        else:
            self.announce(DayBegan(self.options.day_seconds))
            self.ask_everyone(Phase.DAY, self.options.day_seconds)

    def begin_step(self) -> None:
        self.phase = Phase.NIGHT
        notices = self.deck.begin_step()
        call = self.deck.call
        seconds = self.options.step_seconds or call.seconds
        self.announce(StepBegan(self.deck.step, call.role, call.for_copy, seconds))
        self.wait(seconds)
        self.brief(notices)

    def brief(self, notices: Notices) -> None:
        for seat, event in notices:
            self.tell(seat, event)
        if self.deck.actor:
            self.put_question([self.deck.actor.seat])

    def wake(self) -> None:
        """Only a night step runs its wait out. The other phases end with their last prompt."""
        self.announce(StepEnded(self.deck.step))
        if self.options.confirm_seconds:
            self.ask_everyone(Phase.CONFIRM, self.options.confirm_seconds)
        else:
            self.go_on()

    def ask_everyone(self, phase: Phase, seconds: float) -> None:
        self.phase = phase
        self.wait(seconds)
        self.put_question(range(self.seats))

    def give_floor(self, speaker: int) -> None:
        if self.phase is not Phase.TALK:
            self.phase = Phase.TALK
            self.cancel_wait()
            self.announce(TalkBegan(self.options.talk_rounds))
        self.ask(speaker, "talk", free=True)

    def speak(self, text: str) -> None:
        speech = self.talk.say(text)
        self.announce(Said(speech.round, speech.seat, speech.text))
        self.go_on()

    def count_votes(self) -> None:
        roles = self.deck.final_roles()
        if self.options.rules == "rulebook":
            while shooters := self.ballot.shooters(roles):
                self.ballot.shoot(Operation(shooters[0], []))
        if shooters := self.ballot.shooters(roles):
            self.hunt(shooters)
        else:
            self.dead = self.ballot.dead()
            self.winners = self.ballot.winners(roles)
            self.finish()

    def hunt(self, shooters: list[int]) -> None:
        """Ask the dead Hunters to shoot.

        There is no public countdown, so that the others learn only that some Hunter is dead.
        """
        if self.phase is Phase.DAY:
            self.phase = Phase.HUNT
            self.cancel_wait()
            self.announce(HuntBegan())
        self.put_question(shooters)

    # Prompts and moves.

    def question(self, seat: int) -> Question:
        if self.phase is Phase.NIGHT:
            assert self.deck.actor is not None
            return self.deck.actor.question(self.deck)
        if self.phase in (Phase.READING, Phase.CONFIRM):
            return CONFIRMATION
        # The dead may be shot too, or the choices would tell a Hunter how the vote went.
        others = one_of(self.deck.seats, but=seat)
        return Question("vote" if self.phase is Phase.DAY else "shoot", others, "one other seat")

    def put_question(self, seats: Sequence[int]) -> None:
        """Seats that are asked together are asked the same kind of thing."""
        kind, until_wake = self.question(seats[0]).kind if seats else None, self.waiting
        for seat in seats:
            self.ask(seat, kind, until_wake=until_wake, sealed=True)

    def moves(self, seat: int) -> Sequence[Positions | str]:
        return [""] if self.phase is Phase.TALK else self.question(seat).choices

    def listed_form(self, move: Positions | str) -> Positions | str:
        return move if isinstance(move, str) else sorted(move)

    def refuse_move(self, seat: int, move: Positions | str) -> str | None:
        if self.phase is Phase.TALK:
            return refuse_speech(move)
        centre = self.deck.centre
        return (
            f"choose {self.question(seat).wanted}; the seats are 0 to {self.seats - 1}, "
            f"the centre cards are {centre[0]} to {centre[-1]}, and nothing is []"
        )

    def play(self, seat: int, move: Positions | str) -> None:
        if isinstance(move, str):
            self.speak(move)
        else:
            self.operate(Operation(seat, sorted(move)))

    def timeout(self, seat: int) -> None:
        if self.phase is Phase.TALK:
            self.speak("")
            return
        targets: Positions = []
        if self.phase is Phase.NIGHT and [] not in (choices := self.question(seat).choices):
            targets = self.rng.choice(choices)
        self.operate(Operation(seat, targets, timed_out=True))

    def operate(self, operation: Operation) -> None:
        match self.phase:
            case Phase.NIGHT:
                self.brief(self.deck.operate(operation))
            case Phase.READING | Phase.CONFIRM:
                if not self.awaited:
                    self.go_on()
            case _:
                (self.ballot.vote if self.phase is Phase.DAY else self.ballot.shoot)(operation)
                if not self.awaited:
                    self.count_votes()

    def refuse_control(self, command: Control) -> str | None:
        if isinstance(command, Extend) and self.phase in DARK:
            return (
                "no more time can be given at night, since a longer step would show that its role is in play"
            )
        return None

    # What is shown.

    def view(self, seat: int | None) -> WerewolfView:
        deck, registry = self.deck, self.deck.registry
        phase = Phase.OVER if self.over else self.phase
        view = WerewolfView(registry.indexes, registry.roles, registry.warnings, len(registry.steps), phase)
        if phase in DARK:
            call = deck.call
            view.step, view.called, view.for_copy = deck.step, call.role, call.for_copy
        elif phase is Phase.OVER:
            view.reveal = self.reveal()
        if self.talk.turns:
            view.talk = self.talk.speeches
        if seat is not None:
            view.dealt = deck.dealt[seat]
            view.acting = deck.awake.get(seat) if phase is Phase.NIGHT else None
            view.actions = deck.history.by_seat[seat]
            view.vote = self.ballot.votes[seat]
            view.shot = self.ballot.shots.get(seat)
        return view

    def reveal(self) -> Reveal:
        deck, seats, roles = self.deck, self.seats, self.deck.final_roles()
        return Reveal(
            dealt=deck.dealt[:seats],
            final=deck.cards[:seats],
            roles=roles,
            dealt_centre=deck.dealt[seats:],
            centre=deck.cards[seats:],
            copied=deck.copied,
            votes=self.ballot.votes,
            shots=[self.ballot.shots.get(seat) for seat in deck.seats],
            dead=self.dead,
            winners=self.winners,
            teams=sorted({ROLES[roles[seat]].team for seat in self.winners}),
            history=deck.history.actions,
        )

    def secrets(self) -> Secrets:
        return Secrets(self.deck.cards, self.deck.history.actions, self.ballot.votes)

    def scores(self) -> list[int]:
        return [int(seat in self.winners) for seat in range(self.seats)]

    def move_cap(self) -> int:
        # A step takes at most three choices, its wait and a confirmation from each seat. The day takes less.
        reading = self.seats if self.options.reading_seconds else 0
        return (
            reading
            + self.options.talk_rounds * self.seats
            + (len(self.deck.registry.steps) + 1) * (self.seats + 4)
        )

    def redeal(self, seat: int | None, rng: Rng) -> None:
        self.guess_secrets(seat, rng, {}, some_have_answered=True)

    def imagine(self, seen: Seen) -> None:
        view = msgspec.convert(seen.view, WerewolfView)
        assert view.dealt is not None
        self.lay_table()
        self.phase, deck = view.phase, self.deck
        deck.step = 0 if self.phase is Phase.READING else view.step or view.steps
        deck.dealt[seen.seat], deck.history.by_seat[seen.seat] = view.dealt, view.actions
        self.ballot.votes[seen.seat] = view.vote
        self.talk.speeches = view.talk or []
        if self.phase not in (Phase.TALK, Phase.HUNT):
            self.wait(self.options.move_seconds)  # Its length does not matter where no clock runs.
        talking = self.phase is Phase.TALK
        self.ask(seen.seat, seen.kind, until_wake=self.waiting, free=talking, sealed=not talking)
        step, left_in = 0, {}
        for event in seen.events:
            step += event["type"] in ("step_began", "day_began")
            if event["type"] == "left":
                left_in[event["seat"]] = step
        self.guess_secrets(seen.seat, self.rng, left_in, some_have_answered=False)

    def guess_secrets(
        self, seat: int | None, rng: Rng, left_in: Mapping[int, int], *, some_have_answered: bool
    ) -> None:
        """Who is being asked is a secret too, so the other seats' prompts are replaced with the cards.

        `left_in` has the step after which a seat was silent for certain. The day is the last step.
        """
        voteless = [other for other, step in left_in.items() if step <= len(self.deck.registry.steps)]
        others = [other for other in range(self.seats) if other != seat and other not in self.departed]
        own_prompt = seat in self.awaited
        while not self.over:
            undecided = [other for other in others if not some_have_answered or rng.below(2)]
            deck = guess_night(self.deck, seat, undecided if self.phase is Phase.NIGHT else (), left_in, rng)
            if deck is None:
                continue
            if self.phase is Phase.TALK:  # Nobody has voted yet, and all know whose turn it is.
                self.deck = deck
                return
            ballot: Ballot | None = self.ballot
            asked = [*undecided, seat] if seat is not None and own_prompt else undecided
            if self.phase is Phase.NIGHT:
                asked = [deck.actor.seat] if deck.actor else []
            elif self.phase is Phase.DAY:
                ballot = guess_votes(self.ballot, seat, [*undecided, *voteless], rng)
            elif self.phase is Phase.HUNT:
                ballot = guess_hunt(self.ballot, deck.final_roles(), seat, undecided, voteless, rng)
                asked = ballot.shooters(deck.final_roles()) if ballot else []
            if ballot and (seat in asked) == own_prompt and (asked or self.phase is Phase.NIGHT):
                self.deck, self.ballot = deck, ballot
                for other in others:
                    self.withdraw(other)
                self.put_question([other for other in asked if other != seat])
                return
