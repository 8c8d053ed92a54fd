"""The memory that a tile, a cell or a pixel takes, and that the viewer takes as it scrolls."""

import json
import re
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from PIL import Image

from .. import game
from ..cells import FULL_SCREEN, ORIGIN
from ..generated import LARGE, SMALL, generated
from ..keys import PAGE_DOWN
from ..kitty import GLYPH_FLAGS
from ..page import Row, table
from ..programs import View
from ..rig import Rig
from ..screen import Screen
from ..setup import Setup
from ..tools import build_emulator
from ..usage import usage

# An LDtk tile layer takes some 40 bytes of text a tile.
LDTK_SIDE = 1024
TILE_BYTES = 4
FIRST_VISITS, ROUNDS = 10, 3


def write_ldtk_tiles(path: Path, side: int) -> Path:
    sheet = {"uid": 1, "identifier": "sheet", "relPath": "sheet.png", "tileGridSize": 32, "pxWid": 512, "pxHei": 512}
    Image.new("RGB", (512, 512)).save(path.with_name("sheet.png"))
    tiles = [{"px": [32 * x, 32 * y], "src": [32, 0], "f": 0, "t": 1} for y in range(side) for x in range(side)]
    layer = {"__identifier": "ground", "__type": "Tiles", "__cWid": side, "__cHei": side, "__gridSize": 32}
    layers = [layer | {"__tilesetDefUid": 1, "gridTiles": tiles}]
    level = {"identifier": "all", "pxWid": 32 * side, "pxHei": 32 * side, "layerInstances": layers}
    path.write_text(
        json.dumps({"defs": {"layers": [{}], "tilesets": [sheet]}, "levels": [level]}, separators=(",", ":"))
    )
    return path


def bytes_each(setup: Setup, path: Path, side: int) -> str:
    """The peak while a map loads, less the file itself and what the program needs for a small map."""
    peak, least = (usage([setup.program, "info", each]).peak_bytes for each in (path, generated(SMALL) / "grid.csv"))
    return f"{(peak - least - path.stat().st_size) / side**2:.1f}"


def status_bytes(rig: Rig, field: str) -> int:
    status = Path(f"/proc/{rig.process.pid}/status").read_text()
    return 1024 * int(re.findall(rf"{field}:\s*(\d+)", status)[0])


def while_scrolling(setup: Setup) -> str:
    rows: list[Row] = []
    with Rig(View(setup.program, [generated(LARGE) / "zlib.tmx"], ORIGIN).viewer(), Screen(FULL_SCREEN)) as rig:
        rig.wait_for_first_frame()
        for screens in range(1, 201):
            rig.seconds_to_answer(PAGE_DOWN, quiet=0.02)
            if screens in (1, 100, 200):
                rows.append([screens, f"{(status_bytes(rig, 'RssAnon') - TILE_BYTES * LARGE**2) / 1e6:.1f}"])
    return table(["Screens scrolled"], ["The viewer's heap beside the tiles, MB"], rows)


def by_kind(setup: Setup) -> str:
    """Memory for each tile, REXPaint cell and pixel, and for scrolling far.

    The first table is the peak of `tilescroll info` on a large map, less the file's size and the peak on a small map.
    The second is the viewer's anonymous memory after Page Down on the large TMX map, less 4 bytes a tile.
    """
    with tempfile.TemporaryDirectory() as folder:
        picture = Path(folder, "picture.png")
        Image.new("RGBA", (LARGE, LARGE), "teal").save(picture)
        ldtk = write_ldtk_tiles(Path(folder, "tiles.ldtk"), LDTK_SIDE)
        rows = [
            ["A tile", bytes_each(setup, generated(LARGE) / "csv.tmx", LARGE)],
            ["A tile of an LDtk tile layer", bytes_each(setup, ldtk, LDTK_SIDE)],
            ["A REXPaint cell", bytes_each(setup, generated(LARGE) / "cells.xp", LARGE)],
            ["A pixel", bytes_each(setup, picture, LARGE)],
        ]
    return table(["What"], ["Bytes while loading"], rows) + "\n\n" + while_scrolling(setup)


def peaks_while_visiting(setup: Setup, glyphs: str) -> dict[int, int]:
    """The peak so far, by the number of visits."""
    names, peaks = game.names(setup), {}
    with game.Browser(setup, glyphs) as browser:
        browser.wait_until("the list", browser.is_listing)
        for visits, name in enumerate(names * ROUNDS, 1):
            browser.visit(name)
            if visits == FIRST_VISITS or visits % len(names) == 0:
                peaks[visits] = status_bytes(browser, "VmHWM")
    return peaks


def while_browsing(setup: Setup) -> str:
    """Peak memory after visiting ten of a game's maps, all of them, and all of them again and again.

    A visit types a map's name into the list, waits for its preview, opens it and waits for the finished screen. Every
    map and world of Tuxemon is visited in turn, three times over. The figure is the viewer's peak resident memory so
    far.
    """
    kinds = setup.chosen(GLYPH_FLAGS)
    build_emulator()
    with ProcessPoolExecutor() as pool:
        columns = list(pool.map(partial(peaks_while_visiting, setup), kinds))
    rows: list[Row] = [[visits, *(f"{peaks[visits] / 1e6:.1f}" for peaks in columns)] for visits in columns[0]]
    return table(["Visits"], [f"Peak in {glyphs}, MB" for glyphs in kinds], rows)
