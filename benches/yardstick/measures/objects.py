"""What drawing objects adds to the bytes of a step."""

from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from statistics import median
from xml.etree import ElementTree

from .. import game
from ..cells import FULL_SCREEN, Point, Size
from ..kitty import BLOCK, GLYPH_FLAGS, PIXELS
from ..page import Row, table
from ..programs import TILESCROLL, View
from ..screen import Screen
from ..setup import Setup
from ..tools import build_emulator
from ..walk import SIDE
from . import pixels, steps

SIZES = [FULL_SCREEN, Size(80, 24)]
MAPS_A_SIZE = 5
# The runs mostly sleep.
RUNS_AT_ONCE = 2


@dataclass(frozen=True, order=True)
class Crowd:
    """How many objects begin in a view."""

    objects: int
    path: Path
    x: int
    y: int


def greatest_crowd(path: Path, size: Size) -> Crowd:
    """Of the views that leave room for the walk. It has no objects if there is no such view."""
    root = ElementTree.parse(path).getroot()

    def starts(axis: str, side: str, block: int, screen: int) -> dict[int, set[int]]:
        """For each cell along one axis at which a view can start, the objects that are then in view."""
        cells = [float(each.attrib[axis]) / int(root.attrib[f"tile{side}"]) * block for each in root.iter("object")]
        last = int(root.attrib[side]) * block - screen - SIDE
        return {
            start: {index for index, cell in enumerate(cells) if start <= cell < start + screen}
            for start in range(0, last + 1, block)
        }

    across, down = starts("x", "width", BLOCK.columns, size.columns), starts("y", "height", BLOCK.rows, size.rows)
    crowds = (Crowd(len(across[x] & down[y]), path, x, y) for x, y in product(across, down))
    return max(crowds, default=Crowd(0, path, 0, 0))


@dataclass(frozen=True)
class Case:
    view: View
    size: Size
    glyphs: str

    def bytes_a_step(self, *flags: str) -> tuple[float, float]:
        """Across, and up or down."""
        view = replace(self.view, look=[*self.view.look, *flags])
        if self.glyphs == PIXELS:
            in_pixels = pixels.walk(view, {}, self.size)
            return in_pixels.across, in_pixels.up_or_down
        in_glyphs = steps.costs(view, TILESCROLL, Screen(self.size))
        return in_glyphs.across_bytes, in_glyphs.up_or_down_bytes

    def without_and_with(self) -> list[tuple[float, float]]:
        return list(zip(self.bytes_a_step(), self.bytes_a_step("--objects"), strict=True))


def with_and_without(setup: Setup) -> str:
    """Bytes a step with and without `--objects`, where a game's maps have the most of them.

    The walks are those of `steps` and `pixels`. For each size of screen, they start from the view that holds the most
    objects, on the five maps of Tuxemon where that is most. Maps with no room for the walk are left out.
    """
    cases: dict[str, Case] = {}
    for size in SIZES:
        crowds = sorted((greatest_crowd(path, size) for path in game.maps(setup)), reverse=True)[:MAPS_A_SIZE]
        for glyphs, crowd in product(GLYPH_FLAGS, crowds):
            view = View(setup.program, [crowd.path], Point(crowd.x, crowd.y))
            cases[f"{size}, {glyphs}, `{crowd.path.stem}` at {view.at}"] = Case(view, size, glyphs)
    names = setup.chosen(cases)
    build_emulator()
    with ProcessPoolExecutor(RUNS_AT_ONCE) as pool:
        measured = list(pool.map(Case.without_and_with, [cases[name] for name in names]))

    rows: list[Row] = []
    for name, ways in zip(names, measured, strict=True):
        rows.append([name, *(each for plain, drawn in ways for each in (plain, drawn, f"{drawn / plain:.2f}"))])
    ratios = [[drawn / plain for plain, drawn in way] for way in zip(*measured, strict=True)]
    for title, summary in (("**Median**", map(median, ratios)), ("**Worst**", map(max, ratios))):
        rows.append([title, *(each for ratio in summary for each in (None, None, f"{ratio:.2f}"))])
    headings = [each for way in ("Across", "Up or down") for each in (f"{way}, B", "With objects, B", "Times")]
    return table(["Screen and map"], headings, rows)
