"""The bytes that waiting requests hold in memory, and their bound."""

from asyncio import Timeout
from dataclasses import dataclass
from time import monotonic

from app.api.metrics import QUEUE_BYTES
from app.errors import BusyError

QUIET_SECONDS = 1  # an upload that has been silent this long gives way when the backlog is full
BUSY = "The service is at capacity: try again after `Retry-After` seconds."


@dataclass(eq=False)
class Share:
    """One request's part of the backlog."""

    size: int = 0
    waiting: Timeout | None = None  # set while the request waits for the client's next bytes
    since: float = 0
    evicted: bool = False


class Backlog:
    """Counts bytes as they arrive, not as they are declared, so that an idle upload costs nothing."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._held = 0
        self._shares: set[Share] = set()

    def make_room(self, size: int) -> None:
        if self._held + size <= self._limit:
            return
        quiet = [share for share in self._shares if share.waiting and monotonic() - share.since > QUIET_SECONDS]
        for share in sorted(quiet, key=lambda share: -share.size):
            if share.waiting and not share.waiting.expired():
                share.waiting.reschedule(0)
            share.evicted = True
            self.set(share, 0)
            if self._held + size <= self._limit:
                return
        raise BusyError(BUSY)

    def set(self, share: Share, size: int) -> None:
        self._held += size - share.size
        share.size = size
        (self._shares.add if size else self._shares.discard)(share)
        QUEUE_BYTES.set(self._held)
