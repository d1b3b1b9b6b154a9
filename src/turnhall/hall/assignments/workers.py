"""The machines that may play hand-ins. A worker's token is no account's, and so opens nothing else."""

import secrets
import time
from collections.abc import Iterable

from turnhall.common.user_text import clean_name, name_key
from turnhall.engine.errors import Code, Refused
from turnhall.hall.accounts.registry import hash_token
from turnhall.hall.assignments.assignment import coursework_changes
from turnhall.hall.durability.barrier import Barrier
from turnhall.store.coursework import WorkerRecord

_TOKEN_PREFIX = "turnhall-worker_"


class Workers:
    """Issues, checks and revokes workers' tokens."""

    def __init__(self, barrier: Barrier) -> None:
        self._barrier = barrier
        self._by_token: dict[str, WorkerRecord] = {}

    def open(self, stored: Iterable[WorkerRecord]) -> None:
        self._by_token = {worker.token: worker for worker in sorted(stored, key=lambda one: one.created)}

    def all(self) -> list[WorkerRecord]:
        return list(self._by_token.values())

    def named(self, name: str) -> WorkerRecord | None:
        return next((worker for worker in self.all() if name_key(worker.name) == name_key(name)), None)

    def with_token(self, token: str) -> WorkerRecord:
        if worker := self._by_token.get(hash_token(token)):
            return worker
        raise Refused(Code.BAD_TOKEN, "that is not a worker's token, or it has been revoked")

    def add(self, name: str) -> str:
        """Returns the token. This is the only time that it is known."""
        token = _TOKEN_PREFIX + secrets.token_hex(24)
        worker = WorkerRecord(
            secrets.token_hex(8), clean_name(name, "a name"), time.time(), hash_token(token)
        )
        self._by_token[worker.token] = coursework_changes(self._barrier).workers[worker.id] = worker
        return token

    def remove(self, worker: WorkerRecord) -> None:
        del self._by_token[worker.token]
        coursework_changes(self._barrier).workers[worker.id] = None
