"""What this node sends through the store: rated rooms to be played, rulings on them, and their outcomes."""

from turnhall.cluster.messages import StoreChanged
from turnhall.cluster.nodes import Nodes
from turnhall.cluster.polling import Polling
from turnhall.hall.durability.barrier import Barrier
from turnhall.store.interface import QueueChanges
from turnhall.store.records import Outcome, RoomRecord, Ruling


class StoreQueue:
    """Each message is a row, written in the commit that causes it and deleted in the one that acts on it."""

    def __init__(self, barrier: Barrier, nodes: Nodes, polling: Polling) -> None:
        self._barrier = barrier
        self._nodes = nodes
        self._polling = polling

    def place(self, record: RoomRecord) -> None:
        self.changes().placed.append(record)

    def rule(self, ruling: Ruling) -> None:
        self.changes().rulings.append(ruling)

    def report(self, outcome: Outcome) -> None:
        self.changes().outcomes.append(outcome)

    def changes(self) -> QueueChanges:
        """Returns the changes to the queue in the barrier's present group."""
        changes = self._barrier.changes()
        if changes.queue is None:
            changes.queue = QueueChanges()
            self._barrier.then(self._committed, changes.queue)
        return changes.queue

    def _committed(self, changes: QueueChanges) -> None:
        if changes.placed or changes.rulings or changes.outcomes:
            self._nodes.broadcast(StoreChanged())
            self._polling.hasten()
