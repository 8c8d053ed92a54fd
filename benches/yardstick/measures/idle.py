"""What the viewer costs while nobody presses a key."""

from .. import corpus
from ..cells import FULL_SCREEN, ORIGIN
from ..keys import FOCUS_GAINED, FOCUS_LOST
from ..page import Row, table
from ..rig import Rig
from ..screen import Screen
from ..setup import Setup

ANIMATED = "tiled/rpg/island.tmx"
# The first frame, or the last one before a rest, is over by then.
PAUSE_SECONDS = 2
WATCHED_SECONDS = 10


def started(setup: Setup, path: str) -> Rig:
    look = [*corpus.arguments(setup.corpus, path), "--colors", "true", "--at", str(ORIGIN)]
    return Rig([setup.program, *look], Screen(FULL_SCREEN))


def watch(rig: Rig, name: str) -> Row:
    rig.run_for(PAUSE_SECONDS)
    sent, cpu = rig.sent, rig.cpu_seconds()
    rig.run_for(WATCHED_SECONDS)
    rig.require_running()
    return [name, (rig.sent - sent) / WATCHED_SECONDS, f"{(rig.cpu_seconds() - cpu) * 1e3 / WATCHED_SECONDS:.2f}"]


def left_alone(setup: Setup) -> str:
    """Bytes and CPU a second of a still map and of an animated one, left alone.

    Ten seconds each, at cell 0,0 with animation and the status line on. The maps are Tiled's desert.tmx and
    rpg/island.tmx.
    """
    with started(setup, corpus.DESERT) as rig:
        rows = [watch(rig, "Still")]
    with started(setup, ANIMATED) as rig:
        rows.append(watch(rig, "Animated"))
        rig.press(FOCUS_LOST)
        rows.append(watch(rig, "Animated, in a window that has lost the focus"))
        rig.press(FOCUS_GAINED)
        rig.run_for(60)
        rows.append(watch(rig, "Animated, after a minute with no key"))
    return table(["Map"], ["Bytes a second", "CPU, ms a second"], rows)
