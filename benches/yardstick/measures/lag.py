"""How soon the picture stops, beside the peers, and how soon the shell is back."""

import time

from .. import corpus
from ..cells import FULL_SCREEN, ORIGIN
from ..hold import Run, Situation, hold_all
from ..keys import DOWN, QUIT
from ..link import FAIR, POOR, Speed
from ..multiplexers import Through, tmux_version
from ..page import Row, table
from ..programs import PEERS, TILESCROLL, View
from ..rig import Rig
from ..screen import Screen
from ..setup import Failure, Setup

BESIDE_PEERS = {
    "Zelda floor, right": Situation(corpus.ZELDA, zoom=8),
    "Zelda floor, right, tmux side pane": Situation(corpus.ZELDA, zoom=8, through=Through.TMUX_SIDE_PANE),
}
RUNS = {
    name: [Run(situation, FAIR, program) for program in [*PEERS, TILESCROLL]]
    for name, situation in BESIDE_PEERS.items()
} | {
    "desert, down": [Run(Situation(keys=[DOWN]), POOR)],
    "desert, right": [Run(Situation(), Speed(250, 100)), Run(Situation(), Speed(50_000, 300))],
}


def beside_peers(setup: Setup) -> str:
    """Lag of a held key beside stock ratatui and ncurses, directly and in a tmux side pane."""
    chosen = [(name, run) for name in setup.chosen(RUNS) for run in RUNS[name]]
    rows: list[Row] = []
    for (name, run), outcome in zip(chosen, hold_all(setup, [run for _, run in chosen]), strict=True):
        if not outcome.cells_moved:
            raise Failure(f"{name}: {run.program} did not move to another view of the map")
        figures = [outcome.lag_ms, outcome.cells_moved, outcome.sent_bytes / outcome.cells_moved]
        rows.append([str(run.speed), name.replace("tmux", tmux_version()), run.program, *figures])
    return table(["Link", "Map and key", "Program"], ["Lag, ms", "Cells moved", "Bytes a cell moved"], rows)


def quitting(setup: Setup) -> str:
    """How long quitting takes while the first frame is on its way.

    From `q` to the shell's prompt on the terminal. It is the worst of four presses, 0 to 0.6 s into the desert's first
    frame.
    """
    view = View(setup.program, corpus.arguments(setup.corpus, corpus.DESERT), ORIGIN)
    rows: list[Row] = [
        [str(speed), max(seconds_to_quit(view, speed, n / 5) for n in range(4)) * 1e3] for speed in (FAIR, POOR)
    ]
    return table(["Link"], ["Until the shell is back, ms"], rows)


def seconds_to_quit(view: View, speed: Speed, into_first_frame: float) -> float:
    prompt = "the shell is back"
    shell = ["sh", "-c", f'"$@" && printf "\\033[H{prompt}"', "sh"]
    with Rig([*shell, *view.viewer()], Screen(FULL_SCREEN), speed.round_trip_ms) as rig:
        rig.link.bytes_a_second = speed.bytes_a_second
        rig.wait_for_first_colour()
        rig.run_for(into_first_frame)
        start = time.monotonic()
        rig.press(QUIT)
        rig.wait_until("the prompt", lambda: prompt in rig.screen.text())
        return rig.last_heard - start
