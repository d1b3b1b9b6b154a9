"""The lobby's four requests.

The hall judges each; the checks here only pick the original server's wording.
"""

from collections.abc import Awaitable, Callable

from turnhall.engine.errors import Code, Refused
from turnhall.gateways.nope import payloads
from turnhall.gateways.nope.cards import Json
from turnhall.gateways.nope.link import Link
from turnhall.gateways.nope.tournament_cache import GAME, FollowedTournament
from turnhall.protocol.requests import CreateTournament, Tournament
from turnhall.protocol.tournament_terms import Terms

_BEST_OF = (3, 5, 7)
_STARTED = "The tournament already started!"


def _refusal(message: str) -> Refused:
    return Refused(Code.NOT_ALLOWED, message)


def _current(link: Link) -> FollowedTournament | None:
    return link.ended or link.shared.announcer.cache.tournament_of(link.account.id)


async def _create(link: Link, best_of: object) -> Json:
    if not (isinstance(best_of, int | float) and 3 <= best_of <= 7 and int(best_of) in _BEST_OF):
        raise _refusal("numBestOfMatches must be a odd number and in range of 3 to 7!")
    if _current(link):
        raise _refusal("You cannot create a tournament while your in a other room")
    settings = link.shared.settings
    options = {"rules": settings.rules}
    terms = Terms(GAME, best_of=int(best_of), join=True, pause_seconds=settings.game_pause, options=options)
    await link.ask(CreateTournament(terms))
    created = _current(link)
    assert created is not None
    link.entered = created.state.id
    return payloads.summary(created)


async def _join(link: Link, tournament_id: object) -> Json:
    tournaments, current = link.shared.announcer.cache.tournaments, _current(link)
    wanted = tournaments.get(tournament_id) if isinstance(tournament_id, str) else None
    if current and (current is not wanted or link.entered == tournament_id):
        raise _refusal("You cannot join a Tournament while your in a other room")
    if wanted is None:
        raise _refusal("Tournament with the given id does not exist!")
    if current:
        raise _refusal("Your already in the tournament")
    if wanted.state.started:
        raise _refusal(_STARTED)
    await link.ask(Tournament(wanted.state.id, "join"))
    link.entered = wanted.state.id
    return payloads.line_up(wanted)


async def _leave(link: Link, _argument: object) -> None:
    followed, announcer = _current(link), link.shared.announcer
    if followed is None:
        raise _refusal("Your currently not in a tournament")
    if followed.over or link.account.id in followed.withdrawn:
        link.ended = None
        followed.left.add(link.account.id)
        announcer.tell_of_player(followed, link.account.shown_name, "left")
        announcer.send_list()
    elif followed.state.started:
        raise _refusal("You cant leave a tournament that is in progress.")
    else:
        await link.ask(Tournament(followed.state.id, "leave"))


async def _start(link: Link, _argument: object) -> None:
    followed = _current(link)
    if followed is None:
        raise _refusal("Tournament id in is not defined in your Socket!")
    if followed.state.status != "waiting":
        raise _refusal(_STARTED)
    if followed.state.host.id != link.account.id:
        raise _refusal("Your not the host of this tournament!")
    if len(followed.players) < 2:
        raise _refusal("To start the Tournament their must be a minimum of 2 Participants!")
    await link.ask(Tournament(followed.state.id, "start"))


REQUESTS: dict[str, Callable[[Link, object], Awaitable[Json | None]]] = {
    "tournament:create": _create,
    "tournament:join": _join,
    "tournament:leave": _leave,
    "tournament:start": _start,
}


async def answer(link: Link, event: str, argument: object) -> Json:
    try:
        return {"success": True, "data": await REQUESTS[event](link, argument), "error": None}
    except Refused as refusal:
        return {"success": False, "data": None, "error": {"message": refusal.message}}
