"""The time from starting the program to its first whole frame."""

from functools import partial
from statistics import median

from .. import corpus
from ..cells import FULL_SCREEN, ORIGIN, looks
from ..page import Row, table
from ..programs import View, has_status_line
from ..rig import Rig
from ..screen import Screen
from ..setup import Setup

RUNS = 3
QUIET_SECONDS = 0.15


def milliseconds_to_open(view: View) -> float:
    picture, times = looks(view.render(FULL_SCREEN)), []
    for _ in range(RUNS):
        with Rig(view.viewer(), Screen(FULL_SCREEN)) as rig:
            rig.wait_for(picture, "at first")
            times.append(rig.last_heard - rig.started_at)
    return median(times) * 1e3


def milliseconds_to_first_look(view: View) -> float:
    """The viewer chooses the place, so the time is that of the last cell to change."""
    times = []
    for _ in range(RUNS):
        with Rig([view.program, *view.look, "--colors", view.colors, "--still"], Screen(FULL_SCREEN)) as rig:
            rig.wait_until("the status line", partial(has_status_line, rig.screen))
            times.append(rig.come_to_rest(QUIET_SECONDS) - rig.started_at)
    return median(times) * 1e3


def first_frames(setup: Setup) -> str:
    """The time to the first frame, over all the maps of the corpus."""
    paths = setup.chosen(corpus.maps())
    views = {path: View(setup.program, corpus.arguments(setup.corpus, path), ORIGIN) for path in paths}
    rows: list[Row] = []
    for start, timed in {"`--at 0,0`": milliseconds_to_open, "Its own choice": milliseconds_to_first_look}.items():
        times = {path: timed(view) for path, view in views.items()}
        slowest = max(times, key=times.__getitem__)
        rows.append([start, f"The median of {len(times)}", median(times.values())])
        rows.append([None, f"The slowest, `{slowest}`", times[slowest]])
    return table(["Place", "Map"], ["First frame, ms"], rows)
