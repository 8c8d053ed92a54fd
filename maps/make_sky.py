"""Writes bricks-sky.png beside this file. Its colours lie in flat bands, which cost few bytes to uncover."""

import math
import struct
import zlib
from pathlib import Path

WIDTH, HEIGHT = 400, 200
BANDS = ["232a5c", "2f3270", "443a82", "62448f", "855097", "ab5f98", "cf7292", "ec8c88", "f9ab80", "fdc883"]
# Far to near: the mean height, the size of the waves, their phase, and the colour.
RIDGES = [(128, 15, 0.0, "8a5690"), (150, 12, 2.0, "5c4280"), (174, 8, 4.5, "3a3366")]
# The middle, the half width and the half height.
CLOUDS = [(70, 52, 42, 4), (92, 46, 22, 4), (250, 30, 36, 3), (330, 78, 48, 4), (310, 72, 20, 3), (160, 92, 34, 3)]


def color(x: int, y: int) -> str:
    for height, swell, phase, ridge in reversed(RIDGES):
        if y > height - swell * (abs(math.sin(x / 47 + phase)) * -1.4 + 0.9 + 0.4 * math.sin(x / 13 + 2 * phase)):
            return ridge
    if any(((x - across) / wide) ** 2 + ((y - down) / high) ** 2 < 1 for across, down, wide, high in CLOUDS):
        return "e9a5b0" if y > 60 else "9c7bb8"
    if math.hypot(x - 236, y - 108) < 24:
        return "fff0bd"
    return BANDS[min(y // 14, len(BANDS) - 1)]


def chunk(body: bytes) -> bytes:
    return (len(body) - 4).to_bytes(4) + body + zlib.crc32(body).to_bytes(4)


def png(rows: list[list[str]]) -> bytes:
    """A PNG of hexadecimal colours, which are all RRGGBB or all RRGGBBAA."""
    header = struct.pack(">2I5B", len(rows[0]), len(rows), 8, 6 if len(rows[0][0]) == 8 else 2, 0, 0, 0)
    pixels = b"".join(b"\0" + bytes.fromhex("".join(row)) for row in rows)
    parts = [b"IHDR" + header, b"IDAT" + zlib.compress(pixels, 9), b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, parts))


def main() -> None:
    rows = [[color(x, y) for x in range(WIDTH)] for y in range(HEIGHT)]
    Path(__file__).with_name("bricks-sky.png").write_bytes(png(rows))


if __name__ == "__main__":
    main()
