"""For files that may be about a patient: what a decoder says of them goes nowhere, not even to the log."""

from collections.abc import Iterator
from contextlib import contextmanager

from app.codecs.read.damage import blaming_the_file
from app.errors import FewtoneError


@contextmanager
def keeping_private() -> Iterator[None]:
    """Like `blaming_the_file`, but the error's cause is only the name of the decoder's exception."""
    with blaming_the_file():
        try:
            yield
        except (FewtoneError, MemoryError):
            raise
        except Exception as error:
            raise ValueError(type(error).__name__) from None
