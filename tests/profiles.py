"""Small ICC profiles, built from their numbers."""

import struct

D50 = (0.9642, 1.0, 0.8249)
P3_PRIMARIES = (0.5151, 0.2412, -0.0011), (0.2920, 0.6922, 0.0419), (0.1571, 0.0666, 0.7841)
SRGB_CURVE = (2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045)


def gray_profile(gamma):
    return _profile(b"GRAY", {b"kTRC": _curve(gamma)})


def rgb_profile(gamma=None):
    """Display P3; with a gamma, its primaries on that curve."""
    tags = {}
    for channel, primary in zip((b"r", b"g", b"b"), P3_PRIMARIES, strict=True):
        tags |= {channel + b"XYZ": b"XYZ \0\0\0\0" + _numbers(primary), channel + b"TRC": _curve(gamma)}
    return _profile(b"RGB ", tags)


def _numbers(values):
    return b"".join(struct.pack(">i", round(value * 65536)) for value in values)


def _curve(gamma):
    return struct.pack(">4s4xH2x", b"para", 0 if gamma else 3) + _numbers([gamma] if gamma else SRGB_CURVE)


def _profile(space, tags):
    tags = {b"wtpt": b"XYZ \0\0\0\0" + _numbers(D50), **tags}
    start, table, body = 132 + 12 * len(tags), struct.pack(">I", len(tags)), b""
    for name, data in tags.items():
        table += struct.pack(">4sII", name, start + len(body), len(data))
        body += data
    header = struct.pack(">I4xI4s4s4s12x4s28x", start + len(body), 4 << 24, b"mntr", space, b"XYZ ", b"acsp")
    return (header + _numbers(D50)).ljust(128, b"\0") + table + body
