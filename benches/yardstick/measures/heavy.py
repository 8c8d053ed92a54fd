"""How soon a key is answered on maps that are slow to paint."""

import math
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import heavy_maps

from ..cells import FULL_SCREEN, ORIGIN
from ..keys import BACKSPACE, DOWN, HELP, INTERRUPT, MINIMAP, PANEL_TITLES, ZOOM_IN, ZOOM_OUT
from ..kitty import GLYPH_FLAGS, PIXELS, KittyScreen
from ..page import Row, table
from ..programs import View, has_status_line
from ..rig import Rig
from ..setup import Setup
from ..tools import build_emulator

MAPS = {
    "10,000 objects": "objects.tmx",
    "2,000 layers": "layers.tmx",
    "4096-pixel tiles": "giants.tmx",
    "One unused 4096-pixel tile": "unused.tmx",
    "The same without it": "plain.tmx",
}
ZOOMS = ["8", "2", "fit"]
COLUMNS = {ZOOM_IN: "Zoom", ZOOM_OUT: "Zoom", DOWN: "Step", HELP: "`?`", MINIMAP: "`m`", INTERRUPT: "Ctrl-C"}
# Each panel is opened and closed. A fitted map has no room for a step until it is zoomed.
KEYS = [DOWN, HELP, HELP, MINIMAP, MINIMAP, ZOOM_IN, DOWN, ZOOM_OUT, INTERRUPT]
# A step of one cell need not change the status line's tile. So Backspace first puts this there, and the step clears it.
NOTE = "this is where you began"
# The viewer goes on painting 100 ms after a step, and the next key is to find it at work.
PAUSE_SECONDS = 0.12
QUIET_SECONDS = 0.25
PATIENCE_SECONDS = 20
RUNS_AT_ONCE = 2


def sign(screen: KittyScreen, key: bytes) -> object:
    """What changes on the screen when `key` is answered."""
    if key in PANEL_TITLES:
        return PANEL_TITLES[key] in screen.text()
    if key == DOWN:
        return NOTE in screen.last_line()
    # The status line has the zoom, and goes when the viewer ends.
    return ".tmx" in screen.last_line() if key == INTERRUPT else screen.last_line().partition("arrows")[0]


def seconds_to_answer(rig: Rig, screen: KittyScreen, key: bytes) -> float:
    before = sign(screen, key)
    rig.press(key)
    return rig.seconds_until(lambda: sign(screen, key) != before, PATIENCE_SECONDS) or math.inf


def time_case(program: Path, folder: Path, case: tuple[str, str, str]) -> list[float]:
    """The worst answer for each column, and then the time to a finished picture. What was given up is infinite."""
    name, zoom, glyphs = case
    command = View(program, [folder / MAPS[name], "--zoom", zoom], ORIGIN).viewer_with_status(*GLYPH_FLAGS[glyphs])
    worst, finished = dict.fromkeys(COLUMNS.values(), 0.0), math.inf
    for lets_it_finish in (False, True):
        screen = KittyScreen(FULL_SCREEN)
        with Rig(command, screen) as rig:
            if rig.seconds_until(partial(has_status_line, screen), PATIENCE_SECONDS) is None:
                return [math.inf] * (len(worst) + 1)
            if lets_it_finish and (changed_at := rig.finish(QUIET_SECONDS, PATIENCE_SECONDS)):
                finished = changed_at - rig.started_at
                if glyphs == PIXELS:
                    screen.picture(FULL_SCREEN.rows - 1)
            for key in KEYS[1:] if zoom == "fit" else KEYS:
                if key == DOWN:
                    rig.press(BACKSPACE)
                    rig.wait_until("the note", partial(sign, screen, DOWN))
                rig.run_for(PAUSE_SECONDS / 4 if lets_it_finish else PAUSE_SECONDS)
                worst[COLUMNS[key]] = max(worst[COLUMNS[key]], seconds_to_answer(rig, screen, key))
    return [*worst.values(), finished]


def while_painting(setup: Setup) -> str:
    """The slowest answer to a key, and the time to a finished picture, on maps that are slow to paint.

    heavy_maps.py writes these maps of 128x128 tiles of 32 pixels. Every tile is a ring, so none hides what lies under
    it. The objects are 512 pixels wide. In "4096-pixel tiles", every place of one layer has such a tile.

    Each case runs twice in the emulator of `pixels`, with the status line on and no limit on the link. In one run the
    KEYS start at the first frame, each 120 ms after the last answer, so they find the viewer painting. In the other
    they start once the picture is finished, 30 ms after each answer. A key is answered when its panel opens or closes,
    or the status line changes or goes, though the map may still be coarse.

    The table has the worst of both runs. "Finished" is from the start of the program, loading included, to the last
    cell that changes. Any wait is given up after 20 seconds. Two cases run at once.
    """
    known = {
        f"{name}, zoom {zoom}, {glyphs}": (name, zoom, glyphs)
        for name in MAPS
        for zoom in ZOOMS
        for glyphs in GLYPH_FLAGS
    }
    cases = [known[label] for label in setup.chosen(known)]
    build_emulator()
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(RUNS_AT_ONCE) as pool:
        heavy_maps.main(Path(folder))
        times = list(pool.map(partial(time_case, setup.program, Path(folder)), cases))
    given_up = f"over {PATIENCE_SECONDS * 1000:,}"
    rows: list[Row] = [
        [*case, *(each * 1e3 if math.isfinite(each) else given_up for each in seconds)]
        for case, seconds in zip(cases, times, strict=True)
    ]
    headings = [f"{heading}, ms" for heading in [*dict.fromkeys(COLUMNS.values()), "Finished"]]
    return table(["Map", "Zoom", "Drawn in"], headings, rows)
