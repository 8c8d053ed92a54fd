"""Bytes for a step of one cell in real pixels, uploads included."""

import subprocess
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import astuple, dataclass
from statistics import geometric_mean, mean

import numpy as np
from PIL import Image

from .. import chafa, corpus, strips
from ..cells import FULL_SCREEN, Point, Size
from ..keys import DOWN, LEFT, MOVES, RIGHT, UP
from ..kitty import BLOCK, CELL_HEIGHT, CELL_WIDTH, KittyScreen, Picture
from ..page import Row, table
from ..programs import View
from ..rig import Rig
from ..setup import ENVIRONMENT, Command, Failure, Setup
from ..tools import build_emulator
from ..walk import ONE_CELL_A_KEY, SIDE
from .steps import MAPS, START

# None stands for kitty.
TERMINALS = {
    "kitty, placeholders": None,
    "xterm.js, PNG": strips.XTERM_JS,
    "WezTerm, PNG": strips.WEZTERM,
    "Windows Terminal, sixel": strips.WINDOWS_TERMINAL,
}
EXTRA_MAPS = {"009-1": corpus.TOWN}
# The viewer sharpens from 100 ms after a step.
QUIET_SECONDS = 0.25
# The runs mostly sleep.
RUNS_AT_ONCE = 2
# chafa gets these two corners of the walk.
CHAFA_VIEWS = [START, START + Point(SIDE, SIDE)]
# Of 255, in the mean over the screen. `render` has 16 pixels to a row, so edges differ a little.
GREATEST_DIFFERENCE = 8


@dataclass(frozen=True)
class Costs:
    first_picture: float
    across: float
    worst_across: float
    up_or_down: float
    worst_up_or_down: float


def rendered(view: View) -> dict[Point, Picture]:
    """What `render -o` shows of each of chafa's views, at the screen's size in pixels."""
    # At this zoom a cell of the viewer becomes 8x8 cells, which are 8x16 pixels.
    scale, reach = CELL_WIDTH, Size(FULL_SCREEN.columns + SIDE, FULL_SCREEN.rows + SIDE)
    at, size = Point(START.x * scale, START.y * scale), Size(reach.columns * scale, reach.rows * scale)
    flags = ["--zoom", str(BLOCK.columns * scale), "--at", str(at), "--size", str(size)]
    with tempfile.NamedTemporaryFile(suffix=".png") as file:
        command: Command = [view.program, "render", *view.look, *flags, "-o", file.name]
        subprocess.run(command, env=ENVIRONMENT, capture_output=True, check=True)
        art = Image.open(file.name).convert("RGBA")
    art = Image.alpha_composite(Image.new("RGBA", art.size, "black"), art).convert("RGB")
    whole = np.asarray(art.resize((reach.columns * CELL_WIDTH, reach.rows * CELL_HEIGHT), Image.Resampling.NEAREST))
    width, height = FULL_SCREEN.columns * CELL_WIDTH, FULL_SCREEN.rows * CELL_HEIGHT
    corners = {at: ((at.x - START.x) * CELL_WIDTH, (at.y - START.y) * CELL_HEIGHT) for at in CHAFA_VIEWS}
    return {at: whole[y : y + height, x : x + width] for at, (x, y) in corners.items()}


def difference(shown: Picture, reference: Picture) -> float:
    """The mean difference of a channel, with `shown` stretched to the size of `reference`."""
    stretched = Image.fromarray(shown).resize((reference.shape[1], reference.shape[0]), Image.Resampling.NEAREST)
    return float(np.abs(np.asarray(stretched).astype(np.int16) - reference).mean())


def walk(
    view: View, references: dict[Point, Picture], size: Size = FULL_SCREEN, terminal: strips.StripTerminal | None = None
) -> Costs:
    screen = strips.StripScreen(size, terminal) if terminal else KittyScreen(size)
    at, pictures = view.at, dict[Point, Picture]()

    def bytes_until_at_rest(before: int) -> int:
        rig.wait_until(f"pictures for the view from {at}", lambda: screen.is_at(at))
        rig.come_to_rest(QUIET_SECONDS)
        if not screen.is_at(at):
            raise Failure(f"{view.look[0]} did not come to rest at {at}")
        shown = screen.picture(has_labels="--objects" in view.look)
        if at in references and (off := difference(shown, references[at])) > GREATEST_DIFFERENCE:
            raise Failure(f"{view.look[0]} at {at} differs from `render` by {off:.1f} in the mean")
        if at == view.at and not np.array_equal(pictures.setdefault(at, shown), shown):
            raise Failure(f"{view.look[0]} has other pixels after the walk than before")
        return rig.sent - before

    steps: dict[bytes, list[int]] = {key: [] for key in MOVES}
    with Rig(view.viewer(ONE_CELL_A_KEY, *(terminal.flags if terminal else ())), screen) as rig:
        first = bytes_until_at_rest(0)
        for key, move in MOVES.items():
            for _ in range(SIDE):
                at += move
                rig.press(key)
                steps[key].append(bytes_until_at_rest(rig.sent))
    across, up_or_down = steps[RIGHT] + steps[LEFT], steps[DOWN] + steps[UP]
    return Costs(first, mean(across), max(across), mean(up_or_down), max(up_or_down))


def figures(view: View) -> dict[str, list[float]]:
    """Returns the cells of each terminal's row."""
    references = rendered(view)
    peer = min(mean(chafa.bytes_for(picture, name) for picture in references.values()) for name in chafa.FORMATS)
    costs = {name: walk(view, references, terminal=terminal) for name, terminal in TERMINALS.items()}
    return {name: [*astuple(ours), peer, peer / ours.across] for name, ours in costs.items()}


def beside_chafa(setup: Setup) -> str:
    """Bytes a step in real pixels, beside the smaller of chafa's sixel and kitty output.

    libvterm gives each terminal's answers, and keeps the pictures that it is sent. It does not offer kitty's keyboard
    protocol. Cells have 8x17 pixels, or Windows Terminal's 10x20. A step ends when the viewer has neither sent nor
    worked for 250 ms. Then every cell must be a space or a part of a picture, and a placeholder must have the marks of
    its place. The walk ends where it began, and must then show the same pixels.

    chafa gets two opposite corners of the walk, which `render --zoom 64 -o` draws and which are stretched to
    1600x850 pixels. The viewer's screen must match those two pictures to within 8 of 255 in the mean.
    """
    maps = MAPS | EXTRA_MAPS
    views = {
        name: View(setup.program, corpus.arguments(setup.corpus, maps[name]), START) for name in setup.chosen(maps)
    }
    build_emulator()
    with ProcessPoolExecutor(RUNS_AT_ONCE) as pool:
        measured = dict(zip(views, pool.map(figures, views.values()), strict=True))
    rows: list[Row] = []
    for terminal in TERMINALS:
        lines = {name: measured[name][terminal] for name in MAPS if name in measured}
        if lines:
            lines["**Geometric mean**"] = [geometric_mean(column) for column in zip(*lines.values(), strict=True)]
        lines |= {name: measured[name][terminal] for name in EXTRA_MAPS if name in measured}
        rows += [[terminal, name, *line] for name, line in lines.items()]
    own = ["First picture, B", "Across, B", "Worst, B", "Up or down, B", "Worst, B"]
    return table(["Terminal", "Map"], [*own, f"{chafa.version()}, B", "Times fewer across"], rows)
