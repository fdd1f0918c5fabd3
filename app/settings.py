"""Limits and keys, read from FEWTONE_* variables. docs/running.md explains how to choose them."""

from typing import Annotated

from pydantic import BeforeValidator, Field, PositiveFloat, PositiveInt
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

MIB = 2**20


def _split(value: object) -> object:
    return [part.strip() for part in value.split(",") if part.strip()] if isinstance(value, str) else value


CommaSeparated = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_split)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="FEWTONE_", env_ignore_empty=True, frozen=True, hide_input_in_errors=True
    )

    max_upload_bytes: PositiveInt = 64 * MIB
    max_pixels: PositiveInt = 128_000_000  # of one picture, and of all that are worked on at once
    max_queue_bytes: PositiveInt = 128 * MIB  # of the uploads and answers that are held in memory
    stall_seconds: PositiveFloat = 10
    transfer_seconds: PositiveFloat = 120
    shutdown_seconds: PositiveInt = 25
    threads: PositiveInt | None = None  # by default, the CPUs that the process may use
    api_keys: CommaSeparated = Field(default=(), repr=False)
    cors_origins: CommaSeparated = ()
