"""PNG. `chunks` finds its parts, `pixels` and `filters` decode it, and `reader` describes its pages."""

from app.codecs.read.png.reader import open_file

__all__ = ["open_file"]
