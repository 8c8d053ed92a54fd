"""Grids of terminal cells, and comparing them by what they look like."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

# Rows, columns, and then code point, foreground and background. screen.c says how a colour is written.
Cells = NDArray[np.uint32]
# Rows and columns of one number, which is equal where two cells look the same.
Looks = NDArray[np.uint64]

RGB = 1 << 24
INDEXED = 2 << 24
DEFAULT_INK = 3 << 24
INVERSES = {" ": "█", "▀": "▄", "▌": "▐", "▘": "▟", "▝": "▙", "▖": "▜", "▗": "▛", "▚": "▞"}


@dataclass(frozen=True)
class Size:
    columns: int
    rows: int

    def __str__(self) -> str:
        return f"{self.columns}x{self.rows}"


@dataclass(frozen=True)
class Point:
    x: int
    y: int

    def __add__(self, other: "Point") -> "Point":
        return Point(self.x + other.x, self.y + other.y)

    def __str__(self) -> str:
        return f"{self.x},{self.y}"


ORIGIN = Point(0, 0)
FULL_SCREEN = Size(200, 50)


def rgb_of(color: int) -> int:
    """0xRRGGBB. The default colour and the first sixteen, which the user chooses, count as black."""
    index = color ^ INDEXED
    if not color & INDEXED:
        return color & 0xFFFFFF
    if index >= 232:
        return (8 + 10 * (index - 232)) * 0x010101
    levels = [(index - 16) // step % 6 for step in (36, 6, 1)] if index >= 16 else []
    return int.from_bytes(bytes(55 + 40 * level if level else 0 for level in levels))


def with_rgb_colors(cells: Cells) -> Cells:
    """The same cells, with RGB in place of the indexed colours from 16 on, which are alike in all terminals."""
    cells = cells.copy()
    for color in np.unique(cells[cells >= INDEXED + 16]).tolist():
        cells[cells == color] = RGB | rgb_of(color)
    return cells


def looks(cells: Cells) -> Looks:
    glyph, fg, bg = (cells[..., part].astype(np.uint64) for part in range(3))
    # ncurses cannot show the eight darkest true colours: it keeps their numbers for the ANSI ones.
    fg, bg = (np.where(color >> 3 == RGB >> 3, RGB + 8, color) for color in (fg, bg))
    fg = np.where(fg == 0, DEFAULT_INK, fg)
    for kept, inverse in INVERSES.items():
        flip = glyph == ord(inverse)
        glyph, fg, bg = np.where(flip, ord(kept), glyph), np.where(flip, bg, fg), np.where(flip, fg, bg)
    blank = (glyph == ord(" ")) | (fg == bg)
    glyph, fg = np.where(blank, ord(" "), glyph), np.where(blank, bg, fg)
    hashed: Looks = (glyph * np.uint64(0x9E3779B97F4A7C15)) ^ (fg << np.uint64(32) | bg)
    return hashed


def part_of(picture: Looks, at: Point, size: Size) -> Looks:
    return picture[at.y : at.y + size.rows, at.x : at.x + size.columns]


def find(part: Looks, picture: Looks) -> Point | None:
    """The first place at which `part` is a piece of `picture`."""
    rows, columns = part.shape
    fits = np.ones((picture.shape[0] - rows + 1, picture.shape[1] - columns + 1), bool)
    # A few cells rule out nearly every place.
    for y, x in np.random.default_rng(0).integers(0, part.shape, (40, 2)):
        fits &= picture[y : y + fits.shape[0], x : x + fits.shape[1]] == part[y, x]
    places = (Point(x, y) for y, x in np.argwhere(fits).tolist())
    return next((at for at in places if np.array_equal(part_of(picture, at, Size(columns, rows)), part)), None)
