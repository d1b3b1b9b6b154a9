"""The parts of the hall that are called without a session."""

from typing import NamedTuple

from turnhall.hall.api.accounts import AccountsApi
from turnhall.hall.api.assignments import AssignmentsApi
from turnhall.hall.api.directory import Directory
from turnhall.hall.api.hand_ins import HandInsApi
from turnhall.hall.api.history import History
from turnhall.hall.api.logins import Logins
from turnhall.hall.api.moderation import Moderation
from turnhall.hall.api.pruning import Pruning
from turnhall.hall.api.remote import Remote
from turnhall.hall.api.reports import TournamentReports
from turnhall.hall.api.rosters import Rosters
from turnhall.hall.api.tournaments import TournamentsApi
from turnhall.hall.api.workers import WorkersApi


class Api(NamedTuple):
    """An HTTP handler gets any of these by naming it as a parameter."""

    remote: Remote
    directory: Directory
    logins: Logins
    accounts: AccountsApi
    tournaments: TournamentsApi
    reports: TournamentReports
    history: History
    rosters: Rosters
    moderation: Moderation
    pruning: Pruning
    assignments: AssignmentsApi
    hand_ins: HandInsApi
    workers: WorkersApi
