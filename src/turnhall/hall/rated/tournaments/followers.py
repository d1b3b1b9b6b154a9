"""The sessions that have asked for news of tournaments."""

from turnhall.hall.sessions.players import Session
from turnhall.protocol.requests import Follow
from turnhall.protocol.tournament_terms import OWN_TOURNAMENTS


class Followers:
    """What each session follows. Those who follow only their own are kept apart, as every browser does."""

    def __init__(self) -> None:
        self.of_news: dict[Session, Follow] = {}
        self.of_own: dict[Session, Follow] = {}

    def __setitem__(self, session: Session, follow: Follow) -> None:
        self.discard(session)
        (self.of_own if follow.tournament == OWN_TOURNAMENTS else self.of_news)[session] = follow

    def __contains__(self, session: Session) -> bool:
        return self.get(session) is not None

    def get(self, session: Session) -> Follow | None:
        return self.of_news.get(session) or self.of_own.get(session)

    def discard(self, session: Session) -> None:
        self.of_news.pop(session, None)
        self.of_own.pop(session, None)
