"""A held key where people work: in multiplexers, with panels open, and on links that falter."""

from .. import corpus
from ..cells import Point
from ..hold import Fault, Run, Situation, hold_all
from ..keys import DOWN, MINIMAP, PAGE_DOWN, RIGHT
from ..link import FAIR, POOR, Speed
from ..multiplexers import Through, tmux_version
from ..page import Row, table
from ..setup import Setup

SITUATIONS = {
    "direct": Situation(),
    "direct, minimap, down": Situation(first_key=MINIMAP, keys=[DOWN]),
    "direct, right and down in turn": Situation(keys=[RIGHT, DOWN]),
    "direct, page down": Situation(corpus.CAVE, at=Point(900, 300), keys=[PAGE_DOWN]),
    "direct, one answer lost": Situation(fault=Fault.ANSWER_LOST),
    "direct, link drops to a tenth": Situation(keys=[DOWN], fault=Fault.TENTH_OF_THE_RATE),
    "direct, link stalls 3 s": Situation(keys=[DOWN], fault=Fault.STALL),
    "tmux": Situation(through=Through.TMUX),
    "tmux, in kitty": Situation(through=Through.TMUX, outer_term="xterm-kitty"),
    "tmux, in tmux": Situation(through=Through.TMUX_IN_TMUX),
    "tmux, minimap, down": Situation(through=Through.TMUX, first_key=MINIMAP, keys=[DOWN]),
    "tmux, page down": Situation(corpus.CAVE, at=Point(900, 300), through=Through.TMUX, keys=[PAGE_DOWN]),
    "tmux side pane, zelda": Situation(corpus.ZELDA, zoom=8, through=Through.TMUX_SIDE_PANE),
    "tmux side pane, zelda, down": Situation(corpus.ZELDA, zoom=8, through=Through.TMUX_SIDE_PANE, keys=[DOWN]),
    "tmux side pane, desert": Situation(through=Through.TMUX_SIDE_PANE),
    "screen side pane, desert": Situation(through=Through.SCREEN_SIDE_PANE),
    "zellij, zelda": Situation(corpus.ZELDA, zoom=8, through=Through.ZELLIJ),
    "zellij, zelda, down": Situation(corpus.ZELDA, zoom=8, through=Through.ZELLIJ, keys=[DOWN]),
    "zellij, desert": Situation(through=Through.ZELLIJ),
}
# The columns of one link.
HEADINGS = ["{}: lag, ms", "Cells moved", "Sent, kB", "Wrong cells"]


def on_both_links(setup: Setup) -> str:
    """Lag in nineteen situations, on two links, with the first tmux and zellij on the PATH."""
    cases = {f"{speed}: {name}": (name, speed) for speed in (FAIR, POOR) for name in SITUATIONS}
    chosen = [cases[case] for case in setup.chosen(cases)]
    outcomes = hold_all(setup, [Run(SITUATIONS[name], speed) for name, speed in chosen])
    figures: dict[tuple[str, Speed], Row] = {
        case: [outcome.lag_ms, outcome.cells_moved, outcome.sent_bytes / 1e3, outcome.wrong_cells]
        for case, outcome in zip(chosen, outcomes, strict=True)
    }
    names, speeds = dict.fromkeys(name for name, _ in chosen), dict.fromkeys(speed for _, speed in chosen)
    # `--only` may choose a situation on just one of the links.
    rows: list[Row] = [
        [name, *(each for speed in speeds for each in figures.get((name, speed), [None] * len(HEADINGS)))]
        for name in names
    ]
    headings = [heading.format(speed) for speed in speeds for heading in HEADINGS]
    return table([f"With {tmux_version()}"], headings, rows)
