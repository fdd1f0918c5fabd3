"""Bearer keys for /v1. The routes read their own bodies, so this runs before any byte of one is."""

from collections.abc import Sequence
from hashlib import sha256
from hmac import compare_digest
from typing import Annotated

from fastapi import Depends, params
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from app.errors import UnauthorizedError

Credentials = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


def guards(keys: Sequence[str]) -> list[params.Depends]:
    digests = [sha256(key.encode()).digest() for key in keys]  # equal lengths, so that timing tells nothing

    async def require_key(credentials: Credentials) -> None:
        offered = sha256(credentials.credentials.encode("latin-1") if credentials else b"").digest()
        if not sum(compare_digest(offered, digest) for digest in digests):
            raise UnauthorizedError("Send a valid key in the header `Authorization: Bearer <key>`.")

    return [Depends(require_key)] if keys else []
