"""Maps of 4096x4096 tiles."""

import sys
from pathlib import Path

from ..cells import FULL_SCREEN, Point, Size
from ..generated import LARGE, SMALL, generated
from ..keys import MINIMAP, ZOOM_OUT
from ..page import Row, table
from ..programs import View
from ..rig import Rig
from ..screen import Screen
from ..setup import Command, Setup
from ..tools import build_rust_peer
from ..usage import fastest_of_three
from ..walk import ONE_CELL_A_KEY, walk

FILES = {
    "Plain CSV": "grid.csv",
    "TMX, CSV": "csv.tmx",
    "TMX, zlib": "zlib.tmx",
    "TMX, infinite": "infinite.tmx",
    "Tiled JSON": "array.tmj",
    "LDtk IntGrid": "grid.ldtk",
    "PCX": "indexed.pcx",
    "Indexed PNG": "indexed.png",
    "REXPaint": "cells.xp",
}
START = Point(99, 50)
ZOOM_STEPS = 16


def peer(path: Path) -> str:
    if path.name in ("csv.tmx", "zlib.tmx"):
        return f"`tiled` crate: {fastest_of_three([build_rust_peer('tiled'), path])}"
    if path.suffix == ".csv":
        start = fastest_of_three([sys.executable, "-c", "import numpy"])
        script = "import numpy, sys; numpy.loadtxt(sys.argv[1], 'int32', delimiter=',')"
        whole = fastest_of_three([sys.executable, "-c", script, path])
        return f"numpy `loadtxt`: {whole - start}"
    return ""


def loading(setup: Setup) -> str:
    """Time and memory to load a large map in each format, beside numpy and the `tiled` crate."""
    rows: list[Row] = []
    for name in setup.chosen(FILES):
        path = generated(LARGE) / FILES[name]
        ours = fastest_of_three([setup.program, "info", path])
        rows.append([name, path.stat().st_size / 1e6, f"{ours.seconds:.2f}", ours.peak_bytes / 1e6, peer(path)])
    return table(["File"], ["Size, MB", "Time, s", "Peak memory, MB", "Peer"], rows)


def viewing(setup: Setup) -> str:
    """A step, the minimap and zooming out on large maps, beside a small one.

    CPU time for a step of the walk of `steps`, for `m`, and for the slowest of sixteen presses of `-`.
    """
    large = generated(LARGE)
    maps: dict[str, Command] = {
        f"TMX, {SMALL}x{SMALL}": [generated(SMALL) / "zlib.tmx"],
        f"TMX, {LARGE}x{LARGE}": [large / "zlib.tmx"],
        f"PCX, {LARGE}x{LARGE}": [large / "indexed.pcx", "--tileset", large / "sheet.png", "--tile-size", "32"],
    }
    rows: list[Row] = []
    for name in setup.chosen(maps):
        for size in (FULL_SCREEN, Size(400, 100)):
            with Rig(View(setup.program, maps[name], START).viewer(ONE_CELL_A_KEY), Screen(size)) as rig:
                rig.wait_for_first_frame()
                step = walk(rig, START).cpu_microseconds / 1e3
                opening, _closing = (cpu_milliseconds(rig, MINIMAP) for _ in range(2))
                zooming = max(cpu_milliseconds(rig, ZOOM_OUT) for _ in range(ZOOM_STEPS))
            rows.append([name, str(size), f"{step:.1f}", opening, zooming])
    return table(["Map", "Screen"], ["A step, ms", "Opening the minimap, ms", "Slowest zoom step, ms"], rows)


def cpu_milliseconds(rig: Rig, key: bytes) -> float:
    """Time on the clock would be mostly the emulator's. At the end of the zoom's range a key draws nothing."""
    start = before = rig.cpu_seconds()
    rig.press(key)
    rig.settle(0.1)
    while (now := rig.cpu_seconds()) > before:
        before = now
        rig.settle(0.1)
    return (now - start) * 1e3
