"""What real pixels cost in time on a slow link."""

from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from statistics import median

from .. import corpus
from ..cells import FULL_SCREEN, ORIGIN, Looks, Point, Size, find, looks, part_of
from ..hold import REACH, Situation, press_keys
from ..keys import DOWN, HELP, NEXT_GLYPHS, PANEL_TITLES, RIGHT
from ..kitty import GLYPH_FLAGS, PIXELS, KittyScreen
from ..link import FAIR
from ..page import Row, table
from ..programs import View
from ..rig import Rig
from ..setup import Failure, Setup
from .steps import START

# The screen less the status line.
MAP_AREA = Size(FULL_SCREEN.columns, FULL_SCREEN.rows - 1)
# Each key, and how many cells it moves at full speed.
HELD = {"Right": (RIGHT, 121), "Down": (DOWN, 61)}
# From the last repeat to `?`: in place of the next repeat, as sharpening begins, and in the midst of it.
PAUSES = [0.033, 0.2, 0.4]
QUIET_SECONDS = 0.3
KINDS_OF_GLYPHS = 6
RUNS_AT_ONCE = 2


@dataclass(frozen=True)
class Run:
    glyphs: str
    key: bytes
    pause: float


@dataclass(frozen=True)
class Outcome:
    whole_seconds: float
    finished_seconds: float
    cells_moved: int
    answer_seconds: float


def position(rig: Rig, half_blocks: Looks) -> Point:
    """Goes through the glyphs until the screen is a piece of `half_blocks`, which gives its place to the cell."""
    for _ in range(KINDS_OF_GLYPHS):
        rig.come_to_rest(QUIET_SECONDS)
        if at := find(part_of(rig.shown(), ORIGIN, MAP_AREA), half_blocks):
            return at
        rig.press(NEXT_GLYPHS)
    raise Failure("after the held key, the screen shows no part of the map")


def open_and_hold(view: View, half_blocks: Looks, run: Run) -> Outcome:
    screen, first = KittyScreen(FULL_SCREEN), part_of(half_blocks, START, MAP_AREA)

    def is_whole() -> bool:
        return bool(((rig.shown()[:-1] == first) | screen.placeholders()[:-1]).all())

    with Rig(view.viewer_with_status(*GLYPH_FLAGS[run.glyphs]), screen, FAIR.round_trip_ms) as rig:
        rig.link.bytes_a_second = FAIR.bytes_a_second
        rig.wait_until("a whole picture", is_whole)
        whole_at = rig.last_heard
        finished_at = rig.come_to_rest(QUIET_SECONDS)
        if run.glyphs == PIXELS:
            screen.picture(MAP_AREA.rows)

        press_keys(rig, Situation(keys=[run.key]))
        rig.run_for(run.pause)
        rig.press(HELP)
        if (answer := rig.seconds_until(lambda: PANEL_TITLES[HELP] in screen.text(), 20)) is None:
            raise Failure(f"{run.glyphs}: the help did not open")
        rig.link.bytes_a_second = 0
        rig.press(HELP)
        end = position(rig, half_blocks)
    return Outcome(whole_at - rig.started_at, finished_at - rig.started_at, end.x - START.x + end.y - START.y, answer)


def beside_half_blocks(setup: Setup) -> str:
    """The first picture, a held key and the key after it on a slow link, in half blocks and in pixels.

    The emulator of `pixels` shows The Mana World's 009-1 from cell 99,50, with the status line on. Times to a picture
    count from the start of the program, and are the median of six runs. A picture is whole when every cell is the right
    half block or a placeholder, and sharp when the last cell has changed.

    Then an arrow is held as in `lag`, and `?` is pressed 33, 200 or 400 ms after its last repeat. The answer is the
    help panel's title on the terminal. The figures for a held key are the worst of those three runs. The cells moved
    come from finding the last screen, in half blocks, in the output of `render`.
    """
    view = View(setup.program, corpus.arguments(setup.corpus, corpus.TOWN), START)
    half_blocks = looks(view.render(REACH))
    names = setup.chosen(GLYPH_FLAGS)
    runs = [Run(name, key, pause) for name in names for key, _ in HELD.values() for pause in PAUSES]
    with ProcessPoolExecutor(RUNS_AT_ONCE) as pool:
        outcomes = dict(zip(runs, pool.map(partial(open_and_hold, view, half_blocks), runs), strict=True))

    def column(name: str) -> dict[str, str | float | None]:
        own = [outcome for run, outcome in outcomes.items() if run.glyphs == name]
        sharp = median(each.finished_seconds for each in own) * 1e3
        figures: dict[str, str | float | None] = {
            "Until the first whole picture, ms": median(each.whole_seconds for each in own) * 1e3,
            "Until it is sharp, ms": sharp if name == PIXELS else None,
        }
        for label, (key, full_speed) in HELD.items():
            held = [outcomes[Run(name, key, pause)] for pause in PAUSES]
            figures[f"{label} held: cells moved, of {full_speed}"] = min(each.cells_moved for each in held)
            figures[f"{label} held: the next key's answer, ms"] = max(each.answer_seconds for each in held) * 1e3
        return figures

    columns = [column(name) for name in names]
    rows: list[Row] = [[label, *(each[label] for each in columns)] for label in columns[0]]
    return table([str(FAIR)], [name.capitalize() for name in names], rows)
