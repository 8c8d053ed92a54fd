"""The time from starting the program to its first whole frame."""

from statistics import median

from .. import corpus
from ..cells import FULL_SCREEN, ORIGIN, looks
from ..page import table
from ..programs import View
from ..rig import Rig
from ..screen import Screen
from ..setup import Setup


def milliseconds_to_open(view: View) -> float:
    picture, times = looks(view.render(FULL_SCREEN)), []
    for _ in range(3):
        with Rig(view.viewer(), Screen(FULL_SCREEN)) as rig:
            rig.wait_for(picture, "at first")
            times.append(rig.last_heard - rig.started_at)
    return median(times) * 1e3


def first_frames(setup: Setup) -> str:
    """The time to the first frame, over all the maps of the corpus."""
    times = {
        path: milliseconds_to_open(View(setup.program, corpus.arguments(setup.corpus, path), ORIGIN))
        for path in setup.chosen(corpus.maps())
    }
    slowest = max(times, key=times.__getitem__)
    return table(
        ["Map"],
        ["First frame, ms"],
        [[f"The median of {len(times)}", median(times.values())], [f"The slowest, `{slowest}`", times[slowest]]],
    )
