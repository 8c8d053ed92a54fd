"""Command lines that show the same view in tilescroll and in its peers."""

import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .cells import Cells, Point, Size
from .screen import Screen, cells_of_text
from .setup import ENVIRONMENT, Command
from .tools import build_ncurses_peer, build_rust_peer

TILESCROLL = "tilescroll"
PEERS = ["ratatui", "ncurses"]


@dataclass(frozen=True)
class View:
    program: Path
    # The map and its flags.
    look: Command
    at: Point
    colors: str = "true"

    def viewer(self, *flags: str) -> Command:
        """tilescroll, showing nothing but the cells of `render`."""
        return self.viewer_with_status("--no-status", *flags)

    def viewer_with_status(self, *flags: str) -> Command:
        return [self.program, *self.look, "--colors", self.colors, "--at", str(self.at), "--still", *flags]

    def render(self, size: Size) -> Cells:
        """The map from its top left corner, as far as `size` or its edges."""
        command: Command = [self.program, "render", *self.look, "--colors", self.colors, "--size", str(size)]
        done = subprocess.run(command, env=ENVIRONMENT, capture_output=True, encoding="utf-8", check=True)
        return cells_of_text(done.stdout)

    @contextmanager
    def command(self, name: str, cells: Cells, *viewer_flags: str, in_tmux: bool = False) -> Iterator[Command]:
        """The command for tilescroll or a peer. A peer is given the map as `cells`, so it pays for no painting."""
        if name == TILESCROLL:
            yield self.viewer(*viewer_flags)
            return
        with tempfile.NamedTemporaryFile() as sheet:
            rows, columns, _ = cells.shape
            sheet.write(np.array([columns, rows], "<u4").tobytes() + spelled_for_peers(cells).astype("<u4").tobytes())
            sheet.flush()
            arguments = [sheet.name, str(self.at.x), str(self.at.y)]
            if name == "ncurses":
                term = "xterm-256color" if self.colors != "true" else "tmux-direct" if in_tmux else "st-direct"
                yield ["env", f"TERM={term}", build_ncurses_peer(), *arguments]
            else:
                yield [build_rust_peer(name), *arguments]


def has_status_line(screen: Screen) -> bool:
    return "q quit" in screen.last_line()


def spelled_for_peers(cells: Cells) -> Cells:
    """The same picture, in which cells that look alike are equal, and rows differ in their glyphs.

    ncurses finds a scroll by glyphs alone.
    """
    glyph, fg, bg = cells.transpose(2, 0, 1)
    half = np.isin(glyph, (ord("▀"), ord("▄"))) & (fg > 0) & (bg > 0)
    swap = (half & (fg < bg)) | ((glyph == ord("█")) & (fg > 0))
    flat = (half & (fg == bg)) | (swap & ~half) | (glyph == ord(" "))
    glyph = np.where(flat, ord(" "), np.where(swap, ord("▀") + ord("▄") - glyph, glyph))
    return np.stack([glyph, np.where(flat, 0, np.where(swap, bg, fg)), np.where(swap, fg, bg)], -1)
