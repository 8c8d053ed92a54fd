"""In real terminals, a screen that was reached by scrolling must equal a fresh start at the same place."""

import os
import subprocess
from dataclasses import dataclass

from .. import corpus
from ..cells import Point, Size
from ..desktop import Desktop, Pixels
from ..multiplexers import tmux_version
from ..page import Row, table
from ..setup import Command, Failure, Setup

SIZE = Size(100, 30)
# The number of a held key's repeats varies, so the holds run into the map's bottom right corner, at 220,131.
START = Point(190, 110)
HELD = ["Right", "Down"]
TAPPED = ["Left", "Up"] * 3 + ["Left", "Right", "Left", "Down", "Up"]
END = Point(216, 128)
# In xterm a few pixels on a glyph's edge may differ.
WRONG_SHARE = 0.2

FONT = "DejaVu Sans Mono"
BLACK = ["-bg", "black", "-fg", "white"]
XTERM = ["xterm", "-fa", FONT, "-fs", "10", *BLACK, "-geometry", str(SIZE), "-e"]
KITTY_SETTINGS = [
    "font_size=10",
    "cursor_blink_interval=0",
    "remember_window_size=no",
    f"initial_window_width={SIZE.columns}c",
    f"initial_window_height={SIZE.rows}c",
]
ALACRITTY_SETTINGS = [
    "font.size=10",
    f"window.dimensions.columns={SIZE.columns}",
    f"window.dimensions.lines={SIZE.rows}",
]
KONSOLE_SETTINGS = [f"Font={FONT},10", f"TerminalColumns={SIZE.columns}", f"TerminalRows={SIZE.rows}"]
KONSOLE = ["konsole", "--hide-menubar", "--hide-tabbar", *(f"-p={each}" for each in KONSOLE_SETTINGS), "-e"]
# foot needs Wayland, which cage provides. cage does not start unless Xwayland is installed.
# Its window has 1024x768 pixels, in which these settings leave room for SIZE.
CAGE = ["env", "WLR_BACKENDS=x11", "WLR_RENDERER=pixman", "cage", "--"]
FOOT_SETTINGS = [f"font={FONT}:pixelsize=13", "line-height=16px", "pad=112x144", "csd.preferred=none"]
FOOT = [*CAGE, "foot", *(f"--override={each}" for each in FOOT_SETTINGS)]
VTE_WINDOW = f"""
import gi, sys
gi.require_versions({{"Gtk": "3.0", "Vte": "2.91"}})
from gi.repository import Gtk, Pango, Vte
terminal = Vte.Terminal(cursor_blink_mode=2, font_desc=Pango.FontDescription("{FONT} 10"))
terminal.set_size({SIZE.columns}, {SIZE.rows})
terminal.spawn_sync(0, None, sys.argv[1:], None, 0, None, None)
Gtk.Window(child=terminal).show_all()
Gtk.main()
"""


@dataclass(frozen=True)
class Terminal:
    debian_package: str
    command: Command
    gets_sextants: bool = False
    refuses_root: bool = False

    def open(self, command: Command) -> Desktop:
        return Desktop(self.command, SIZE, command, "nobody" if self.refuses_root and os.geteuid() == 0 else None)


@dataclass(frozen=True)
class Case:
    # With no flag for glyphs, the viewer has to choose sextants by itself.
    in_sextants: bool
    has_minimap: bool


CASES = {
    "Half blocks": Case(in_sextants=False, has_minimap=False),
    "Half blocks, minimap": Case(in_sextants=False, has_minimap=True),
    "Sextants": Case(in_sextants=True, has_minimap=False),
    "Sextants, minimap": Case(in_sextants=True, has_minimap=True),
}


TERMINALS = {
    "xterm": Terminal("xterm", XTERM),
    "kitty": Terminal(
        "kitty", ["kitty", "--config", "NONE", *(f"--override={each}" for each in KITTY_SETTINGS)], gets_sextants=True
    ),
    "Alacritty": Terminal("alacritty", ["alacritty", *(f"--option={each}" for each in ALACRITTY_SETTINGS), "-e"]),
    "st": Terminal("stterm", ["stterm", "-f", f"{FONT}:size=10", "-g", str(SIZE), "-e"]),
    "VTE": Terminal("gir1.2-vte-2.91", ["/usr/bin/python3", "-c", VTE_WINDOW], gets_sextants=True),
    "Konsole": Terminal("konsole", KONSOLE, gets_sextants=True),
    "foot": Terminal("foot", FOOT, gets_sextants=True, refuses_root=True),
    "urxvt": Terminal(
        "rxvt-unicode", ["urxvt", "-fn", f"xft:{FONT}:size=10", "+sb", *BLACK, "-geometry", str(SIZE), "-e"]
    ),
    "PuTTY": Terminal("pterm", ["pterm", "-fn", f"client:{FONT} 10", "+sb", "-geometry", str(SIZE), "-e"]),
    "tmux": Terminal(
        "tmux", [*XTERM, "tmux", "-u", "-T", "RGB", "-f", "/dev/null", "set", "-g", "status", "off", ";", "new"]
    ),
    "screen": Terminal("screen", [*XTERM, "env", "TERM=xterm-256color", "screen", "-U", "-c", "/dev/null"]),
    "mosh": Terminal("mosh", [*XTERM, "env", "MOSH_SERVER_NETWORK_TMOUT=10", "mosh", "--local", "127.0.0.1", "--"]),
}


def with_version(name: str) -> str:
    if name == "tmux":
        return tmux_version()
    query = ["dpkg-query", "--show", "--showformat=${source:Upstream-Version}", TERMINALS[name].debian_package]
    return f"{name} {subprocess.check_output(query, text=True)}"


def differing_cells(one: Pixels, other: Pixels) -> int:
    height, width = one.shape[0] // SIZE.rows, one.shape[1] // SIZE.columns
    differs = (one != other)[: height * SIZE.rows, : width * SIZE.columns]
    return int((differs.reshape(SIZE.rows, height, SIZE.columns, width).mean((1, 3)) >= WRONG_SHARE).sum())


def wrong_cells(setup: Setup, name: str, case: Case) -> int:
    glyphs = [] if case.in_sextants else ["--glyphs", "half"]
    viewer: Command = [setup.program, *corpus.arguments(setup.corpus, corpus.DESERT), *glyphs, "--at"]

    def first_screenshot(desktop: Desktop) -> Pixels:
        if case.has_minimap:
            desktop.still_pixels()
            desktop.tap("m")
        return desktop.screenshot()

    with TERMINALS[name].open([*viewer, str(START)]) as desktop:
        first = first_screenshot(desktop)
        for key in HELD:
            desktop.hold(key, 1.5)
        for key in TAPPED:
            desktop.tap(key)
        scrolled = desktop.screenshot()
    with TERMINALS[name].open([*viewer, str(END)]) as desktop:
        fresh = first_screenshot(desktop)
    if not differing_cells(first, fresh):
        raise Failure(f"{name} shows the same for two places, so it does not show the map")
    return differing_cells(scrolled, fresh)


def scrolled_and_fresh(setup: Setup) -> str:
    """Cells that differ between scrolling and a fresh start, in twelve real terminals and multiplexers.

    Each terminal runs under Xvfb at 100x30, and the multiplexers and mosh run in xterm. Arrows are held and tapped on
    the desert, and a screenshot is compared with that of a fresh start at the same place. A cell is wrong if a fifth of
    its pixels differ. Each runs with and without the minimap, in half blocks and, where the viewer chooses them, in
    sextants. docs/performance.md lists the packages that this needs.
    """
    runs = {
        f"{name}: {heading}": (name, heading)
        for name, terminal in TERMINALS.items()
        for heading, case in CASES.items()
        if terminal.gets_sextants or not case.in_sextants
    }
    counts: dict[str, dict[str, int]] = {}
    for name, heading in (runs[run] for run in setup.chosen(runs)):
        counts.setdefault(with_version(name), {})[heading] = wrong_cells(setup, name, CASES[heading])
    rows: list[Row] = [[label, *map(by_case.get, CASES)] for label, by_case in counts.items()]
    return table([f"Wrong cells of {SIZE.columns * SIZE.rows:,}"], list(CASES), rows)
