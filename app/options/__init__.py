"""What a caller can ask for."""

from app.options.model import Options

__all__ = ["Options"]
