"""Bounds on moving bodies in and out: their size, their time, and their sum over all requests."""

import asyncio
from contextlib import suppress
from time import monotonic

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.api.backlog import BUSY, Backlog, Share
from app.errors import BusyError, TooLargeError, UploadTimeoutError
from app.settings import Settings

REQUEST_OVERHEAD = 2**16  # so that tiny uploads cannot queue without bound either
SLICE_BYTES = 2**19


class BoundedTransfers:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app, self._settings = app, settings
        self._backlog = Backlog(max(settings.max_queue_bytes, settings.max_upload_bytes + REQUEST_OVERHEAD))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        transfer = _Transfer(Headers(scope=scope), receive, send, self._settings, self._backlog)
        try:
            return await self._app(scope, transfer.receive, transfer.send)
        finally:
            self._backlog.set(transfer.share, 0)


class _Transfer:
    def __init__(self, headers: Headers, receive: Receive, send: Send, settings: Settings, backlog: Backlog) -> None:
        self._receive, self._send, self._settings, self._backlog = receive, send, settings, backlog
        self._declared = int(headers.get("content-length", 0))
        self._more_body = bool(self._declared) or "transfer-encoding" in headers
        self._received = 0
        self._deadline = monotonic() + settings.transfer_seconds
        self.share = Share()

    async def receive(self) -> Message:
        if not self._more_body:
            return await self._receive()
        if not self.share.size:
            self._admit(self._declared)
            self._backlog.set(self.share, REQUEST_OVERHEAD)
        message = await self._next_message()
        self._admit(self._received)
        self._backlog.set(self.share, REQUEST_OVERHEAD + self._received)
        return message

    async def send(self, message: Message) -> None:
        if message["type"] == "http.response.start" and self._more_body:
            message["headers"] = [*message["headers"], (b"connection", b"close")]
        body = message.get("body", b"")
        if not body or message.get("more_body") or (len(body) <= SLICE_BYTES and not self._more_body):
            return await self._send(message)
        self._backlog.set(self.share, len(body))
        with suppress(TimeoutError):  # the client does not read; the server closes the connection
            async with asyncio.timeout(self._settings.transfer_seconds):
                # In slices, the server takes the answer only as fast as the client does.
                for start in range(0, len(body), SLICE_BYTES):
                    await self._send({**message, "body": body[start : start + SLICE_BYTES], "more_body": True})
                self._backlog.set(self.share, 0)
                await self._discard_the_rest()
                await self._send({**message, "body": b""})
        return None

    def _admit(self, size: int) -> None:
        if size > (limit := self._settings.max_upload_bytes):
            raise TooLargeError(f"The body is over {limit:,} bytes: send a smaller file.")
        self._backlog.make_room(REQUEST_OVERHEAD + size - self.share.size)

    async def _next_message(self) -> Message:
        settings, share = self._settings, self.share
        share.since, share.evicted = monotonic(), False
        try:
            async with asyncio.timeout(min(settings.stall_seconds, self._deadline - share.since)) as share.waiting:
                message = await self._receive()
        except TimeoutError:
            if share.evicted:
                raise BusyError(BUSY) from None
            self._deadline = 0
            raise UploadTimeoutError(
                f"Send the body within {settings.transfer_seconds:g} s, with no pause of {settings.stall_seconds:g} s."
            ) from None
        finally:
            share.waiting = None
        self._received += len(message.get("body", b""))
        self._more_body = message.get("more_body", False)
        return message

    async def _discard_the_rest(self) -> None:
        """Closing on a client that is still sending would reset the connection before it reads the refusal."""
        with suppress(UploadTimeoutError):
            while self._more_body and self._received < 4 * self._settings.max_upload_bytes:
                await self._next_message()
