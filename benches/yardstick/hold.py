"""Holds a key for two seconds on a slow link, and watches the outer terminal."""

import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial

from . import corpus
from .cells import FULL_SCREEN, Point, Size, find, looks, part_of
from .keys import PAGE_DOWN, REDRAW, RIGHT
from .link import Speed
from .multiplexers import Through, wrapped
from .programs import TILESCROLL, View
from .rig import Rig
from .screen import PaletteScreen
from .setup import Setup
from .tools import build_emulator, build_ncurses_peer, build_rust_peer

# As a keyboard sends them: a press, 400 ms, and then 30 repeats a second.
KEY_TIMES = [0.0] + [0.4 + repeat / 30 for repeat in range(60)]
KEYS_BEFORE_FAULT = 16
STALL_SECONDS = 3
# As much of the map as a held arrow can bring into view.
REACH = Size(640, 320)
# This much of the screen is enough to tell where the view is, and fits in a side pane.
SAMPLE = Size(98, 48)
SIDE_PANE_LEFT = 101
# The runs mostly sleep.
RUNS_AT_ONCE = 4


class Fault(Enum):
    NONE = auto()
    ANSWER_LOST = auto()
    TENTH_OF_THE_RATE = auto()
    STALL = auto()


@dataclass(frozen=True)
class Situation:
    map: str = corpus.DESERT
    zoom: int = 16
    at: Point = Point(20, 10)
    through: Through = Through.NOTHING
    outer_term: str = "xterm-256color"
    # Pressed once, before the measurement.
    first_key: bytes = b""
    # Sent in turn.
    keys: Sequence[bytes] = (RIGHT,)
    fault: Fault = Fault.NONE


@dataclass(frozen=True)
class Run:
    situation: Situation
    speed: Speed
    program: str = TILESCROLL


@dataclass(frozen=True)
class Outcome:
    lag_ms: float
    # None if the place of the last screen in the map is not known.
    cells_moved: int | None
    sent_bytes: int
    # Those that Ctrl-L changes. The peers have no such key.
    wrong_cells: int


def hold_all(setup: Setup, runs: Sequence[Run]) -> list[Outcome]:
    # Nothing may be built while another run is being timed.
    build_emulator()
    if any(run.program != TILESCROLL for run in runs):
        build_ncurses_peer()
        build_rust_peer("ratatui")
    with ProcessPoolExecutor(RUNS_AT_ONCE) as pool:
        return list(pool.map(partial(hold, setup), runs))


def hold(setup: Setup, run: Run) -> Outcome:
    situation, through = run.situation, run.situation.through
    look = [*corpus.arguments(setup.corpus, situation.map), "--zoom", str(situation.zoom), "--glyphs", "half"]
    view = View(setup.program, look, situation.at, "256" if through is Through.SCREEN_SIDE_PANE else "true")
    cells = view.render(REACH)
    with (
        view.command(run.program, cells, in_tmux=through is not Through.NOTHING) as inner,
        wrapped(inner, through) as outer,
        Rig(
            ["env", f"TERM={situation.outer_term}", *outer], PaletteScreen(FULL_SCREEN), run.speed.round_trip_ms
        ) as rig,
    ):
        rig.rest(1.2, 8)
        rig.require_running()
        rig.press(situation.first_key)
        rig.rest(2.2, 8)

        rig.link.bytes_a_second, before = run.speed.bytes_a_second, rig.sent
        released = press_keys(rig, situation)
        rig.rest(3, 12)
        lag = max(0, rig.last_heard - released) + rig.link.seconds_queued()
        sent = rig.sent - before

        rig.link.bytes_a_second = 0
        rig.rest(1, 20)
        shown = rig.shown()
        rig.press(REDRAW)
        rig.rest(3, 20)
        rig.require_running()
        wrong = int((shown != rig.shown()).sum())

    left = SIDE_PANE_LEFT if through in (Through.TMUX_SIDE_PANE, Through.SCREEN_SIDE_PANE) else 0
    end = None if PAGE_DOWN in situation.keys else find(part_of(shown, Point(left, 0), SAMPLE), looks(cells))
    moved = end.x - situation.at.x + end.y - situation.at.y if end else None
    return Outcome(lag * 1e3, moved, sent, wrong)


def press_keys(rig: Rig, situation: Situation) -> float:
    """Returns the time from which lag counts: that of the last key, or the end of a stall."""
    rig.link.answers_to_lose = int(situation.fault is Fault.ANSWER_LOST)
    start = time.monotonic()
    for index, offset in enumerate(KEY_TIMES):
        rig.run_for(start + offset - time.monotonic())
        rig.press(situation.keys[index % len(situation.keys)])
        if index + 1 == KEYS_BEFORE_FAULT:
            if situation.fault is Fault.TENTH_OF_THE_RATE:
                rig.link.bytes_a_second /= 10
            elif situation.fault is Fault.STALL:
                rig.link.stalled_until = time.monotonic() + STALL_SECONDS
    return max(time.monotonic(), rig.link.stalled_until)
