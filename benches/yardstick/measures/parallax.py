"""What it would cost to keep planes with parallax sharp while they move."""

from statistics import mean

from .. import corpus
from ..cells import FULL_SCREEN, Point
from ..keys import RIGHT
from ..kitty import GLYPH_FLAGS, KittyScreen
from ..page import Row, table
from ..programs import View
from ..rig import Rig
from ..setup import Setup
from ..walk import ONE_CELL_A_KEY, SIDE
from .pixels import QUIET_SECONDS

MAP = "tiled/forest/forest.tmx"


def bytes_a_step(view: View, flags: list[str]) -> float:
    steps = []
    # `--still` would stop the parallax too, so the animated character is hidden instead.
    command = [word for word in view.viewer(ONE_CELL_A_KEY, "--hide=characters", *flags) if word != "--still"]
    with Rig(command, KittyScreen(FULL_SCREEN)) as rig:
        rig.wait_for_first_frame()
        rig.come_to_rest(QUIET_SECONDS)
        for _ in range(SIDE):
            before = rig.sent
            rig.seconds_to_answer(RIGHT)
            rig.come_to_rest(QUIET_SECONDS)
            steps.append(rig.sent - before)
    return mean(steps)


def sharp_and_blurred(setup: Setup) -> str:
    """Bytes for a step across a side view with parallax, in half blocks and until it is sharp again.

    The emulator of `pixels` answers as kitty, and shows Tiled's forest from cell 20,0.
    """
    view = View(setup.program, corpus.arguments(setup.corpus, MAP), Point(20, 0))
    rows: list[Row] = [[name.capitalize(), bytes_a_step(view, flags)] for name, flags in GLYPH_FLAGS.items()]
    return table(["Forest"], ["A step across, B"], rows)
