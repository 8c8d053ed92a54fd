"""Bytes and CPU time for a step of one cell."""

from dataclasses import astuple
from itertools import zip_longest
from statistics import geometric_mean

from .. import corpus, screens
from ..cells import FULL_SCREEN, Point, Size, looks
from ..keys import MINIMAP
from ..page import Row, table
from ..programs import PEERS, TILESCROLL, View
from ..rig import Rig
from ..screen import CopyingScreen, Screen
from ..setup import Setup
from ..walk import ONE_CELL_A_KEY, SIDE, Costs, walk

START = Point(99, 50)
MAPS = {
    "Zelda floor": corpus.ZELDA,
    "desert": corpus.DESERT,
    "sewers": "tiled/sewers.tmx",
    "orthogonal-outside": "tiled/orthogonal-outside.tmx",
}
# Flat, or nearly so, where the walk goes. The peers have little to send there.
FLAT_MAPS = {
    "Edgar": "edgar/data/maps/map01.dat",
    "ppp": "ppp/data/map01.dat",
    "Zelda details": "zelda-tutorial/map/map_Details.csv",
    "isometric": "tiled/isometric_grass_and_water.tmx",
}
# The rows are named for what tilescroll may use in each terminal.
STEP_TERMINALS: dict[str, screens.NewScreen] = {
    "unknown terminal": screens.UNKNOWN_TERMINAL,
    "known terminal": screens.KNOWN_TERMINAL,
    "column deletion": screens.XTERM_JS_6_1,
    "copy": CopyingScreen,
}
MINIMAP_TERMINALS: dict[str, screens.NewScreen] = {
    "known terminal": screens.KNOWN_TERMINAL,
    "margins, WezTerm": screens.WEZTERM,
    "margins, Ghostty": screens.DESKTOP_GHOSTTY,
    "margins, libvterm": screens.LIBVTERM,
    "copy": CopyingScreen,
}
OUR_ROWS = {f"{TILESCROLL}, {label}": screen for label, screen in STEP_TERMINALS.items()}
HEADINGS = ["First frame, B", "Across, B", "Up or down, B", "`ssh -C`, B", "CPU, µs"]


def costs(view: View, program: str, screen: Screen) -> Costs:
    cells = view.render(Size(view.at.x + screen.size.columns + SIDE, view.at.y + screen.size.rows + SIDE))
    with view.command(program, cells, ONE_CELL_A_KEY) as command, Rig(command, screen) as rig:
        return walk(rig, view.at, looks(cells))


def in_half_blocks(setup: Setup, path: str) -> View:
    """Some terminals would get sharper glyphs, and their figures could not be compared with the others'."""
    return View(setup.program, [*corpus.arguments(setup.corpus, path), "--glyphs", "half"], START)


def best_of(peers: list[Costs]) -> Costs:
    return Costs(*(min(figures) for figures in zip(*map(astuple, peers), strict=True)))


def beside_peers(setup: Setup) -> str:
    """Bytes and CPU a step on four maps, beside stock ratatui and ncurses."""
    rows: list[Row] = []
    gains: dict[str, list[list[float]]] = {label: [] for label in OUR_ROWS}
    for name in setup.chosen(MAPS):
        view = in_half_blocks(setup, MAPS[name])
        peers = {peer: costs(view, peer, Screen(FULL_SCREEN)) for peer in PEERS}
        ours = {label: costs(view, TILESCROLL, screen(FULL_SCREEN)) for label, screen in OUR_ROWS.items()}
        rows += [[name if label == PEERS[0] else "", label, *astuple(cost)] for label, cost in (peers | ours).items()]
        best = astuple(best_of(list(peers.values())))
        for label, cost in ours.items():
            gains[label].append([theirs / own for theirs, own in zip(best, astuple(cost), strict=True)])
    titles = ["**Times fewer than the better peer**", "(geometric mean)"]
    for title, label in zip_longest(titles, OUR_ROWS, fillvalue=""):
        means = map(geometric_mean, zip(*gains[label], strict=True))
        rows.append([title, label, *(f"{mean:.1f}" if mean < 100 else mean for mean in means)])
    return table(["Map", "Program"], HEADINGS, rows)


def on_small_screens(setup: Setup) -> str:
    """Bytes a step on small screens and flat maps, beside the better peer."""
    maps = {"desert": corpus.DESERT} | FLAT_MAPS
    rows: list[Row] = []
    for name in setup.chosen(maps):
        for size, colors in {Size(80, 24): "256", Size(40, 10): "true"}.items():
            view = View(setup.program, corpus.arguments(setup.corpus, maps[name]), Point(3, 2), colors)
            ours = costs(view, TILESCROLL, Screen(size))
            best = best_of([costs(view, peer, Screen(size)) for peer in PEERS])
            pairs = [f"{own:,.0f} ({theirs:,.0f})" for own, theirs in zip(astuple(ours), astuple(best), strict=True)]
            rows.append([name, f"{size}, {colors}", *pairs[:3]])
    return table(["Map", "Screen and colours"], HEADINGS[:3], rows)


def with_minimap(setup: Setup) -> str:
    """Bytes a step with the minimap open."""
    view = in_half_blocks(setup, corpus.ZELDA)
    rows: list[Row] = []
    for label in setup.chosen(MINIMAP_TERMINALS):
        with Rig(view.viewer(ONE_CELL_A_KEY), MINIMAP_TERMINALS[label](FULL_SCREEN)) as rig:
            rig.wait_for_first_frame()
            rig.seconds_to_answer(MINIMAP)
            cost = walk(rig, START)
        rows.append([label, cost.across_bytes, cost.up_or_down_bytes])
    return table(["Terminal"], HEADINGS[1:3], rows)
