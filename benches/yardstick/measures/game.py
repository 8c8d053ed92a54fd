"""The example game's lag, beside the viewer's on the same map."""

import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass

import numpy as np

from ..cells import FULL_SCREEN, Size
from ..hold import KEY_TIMES, RUNS_AT_ONCE
from ..keys import RIGHT
from ..link import Speed
from ..page import Row, table
from ..rig import Rig
from ..screen import Screen
from ..setup import ROOT, Command, Failure, Setup
from ..tools import build_emulator, build_example

LINK = Speed(250, 100)
SIZES = [Size(80, 24), FULL_SCREEN]
RUNS = 4
# The fox goes once round its route in this time.
WATCH_SECONDS = 30
SETTLE_SECONDS = 3


@dataclass(frozen=True)
class Hold:
    command: Command
    size: Size
    # Each run holds the key a little longer, so that it ends at another point of a tile.
    extra_repeats: int


def lag_ms(hold: Hold) -> float:
    """From the last key until the screen has its last look, but for the cells that change by themselves."""
    with Rig(["env", "COLORTERM=truecolor", *hold.command], Screen(hold.size), LINK.round_trip_ms) as rig:
        rig.wait_for_first_colour()
        rig.run_for(2)
        rig.link.bytes_a_second = LINK.bytes_a_second
        rig.run_for(1)
        first, start = rig.shown(), time.monotonic()
        for offset in [*KEY_TIMES, *(KEY_TIMES[-1] + repeat / 30 for repeat in range(1, hold.extra_repeats + 1))]:
            rig.run_for(start + offset - time.monotonic())
            rig.press(RIGHT)
        released = time.monotonic()
        screens = [(released, rig.shown())]
        while time.monotonic() < released + SETTLE_SECONDS:
            if rig.pump():
                screens.append((rig.last_heard, rig.shown()))

        last = screens[-1][1]
        is_still = np.ones(last.shape, bool)
        while time.monotonic() < released + SETTLE_SECONDS + WATCH_SECONDS:
            if rig.pump():
                is_still &= rig.shown() == last
        rig.require_running()
    # The fox's outline is not quite the same on each lap, so the cells next to those are left out too.
    for axis in (0, 1):
        is_still &= np.roll(is_still, 1, axis) & np.roll(is_still, -1, axis)
    if (first != last)[is_still].mean() < 0.2:
        raise Failure(f"{hold.command} did not move")
    unsettled = [index for index, (_, screen) in enumerate(screens) if (screen != last)[is_still].any()]
    return (screens[unsettled[-1] + 1][0] - released) * 1e3 if unsettled else 0


def beside_viewer(setup: Setup) -> str:
    """Lag of a held key in the example game, and in the viewer on its map.

    The right arrow is held for two seconds at 250 kbit/s with a round trip of 100 ms, four times over. Lag runs from
    the last key until the screen has its last look. The cells that change by themselves in the next 30 seconds are left
    out, with their neighbours: the water, the flame and the fox.
    """
    build_emulator()
    programs: dict[str, Command] = {
        "viewer": [setup.program, ROOT / "maps/glade/glade.tmx", "--go", "16,20"],
        "game": [build_example("glade")],
    }
    rows: list[Row] = []
    with ProcessPoolExecutor(RUNS_AT_ONCE) as pool:
        for size in SIZES:
            for name in setup.chosen(programs):
                lags = list(pool.map(lag_ms, [Hold(programs[name], size, extra) for extra in range(RUNS)]))
                rows.append([str(size), name, float(np.median(lags)), max(lags)])
    return table(["Screen", "Program"], ["Median lag, ms", "Worst lag, ms"], rows)
