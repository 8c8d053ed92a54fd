"""Runs a command in a multiplexer of its own, with stock settings but for true colour and no status line."""

import json
import shlex
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum, auto
from pathlib import Path

from .setup import Command

# In locked mode every key goes to the program. The other settings keep Zellij's own windows off the screen.
ZELLIJ_SETTINGS = """
session_name "yardstick"
default_mode "locked"
pane_frames false
show_release_notes false
show_startup_tips false
session_serialization false
"""


class Through(Enum):
    NOTHING = auto()
    TMUX = auto()
    TMUX_IN_TMUX = auto()
    TMUX_SIDE_PANE = auto()
    SCREEN_SIDE_PANE = auto()
    ZELLIJ = auto()


def tmux_version() -> str:
    return subprocess.check_output(["tmux", "-V"], text=True).strip()


def terminfo_folders(scratch: Path) -> str:
    """Shows the system's descriptions of terminals to conda-forge's tmux, which looks for x/xterm as 78/xterm."""
    for letter in Path("/usr/share/terminfo").glob("?"):
        (scratch / letter.name.encode().hex()).symlink_to(letter)
    return f"/usr/share/terminfo:/lib/terminfo:{scratch}"


def zellij(command: Command, folder: Path) -> tuple[Command, Command]:
    """The commands that start and end a session with one pane. All of its files and sockets are in `folder`."""
    settings, layout = folder / "config.kdl", folder / "layout.kdl"
    settings.write_text(ZELLIJ_SETTINGS)
    words = " ".join(json.dumps(str(word), ensure_ascii=False) for word in command)
    layout.write_text(f'layout {{ pane command="env" borderless=true close_on_exit=true {{ args {words}; }}; }}\n')
    places = [f"{name}={folder}" for name in ("HOME", "TMPDIR", "XDG_CACHE_HOME", "ZELLIJ_SOCKET_DIR")]
    program: Command = ["env", *places, "zellij", "--config", settings]
    return [*program, "--layout", layout], [*program, "kill-session", "yardstick"]


@contextmanager
def wrapped(command: Command, through: Through) -> Iterator[Command]:
    if through is Through.NOTHING:
        yield command
        return
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        line, settings = shlex.join(map(str, command)), Path(folder, "settings")
        ends: list[Command]
        if through is Through.ZELLIJ:
            start, *ends = zellij(command, Path(folder))
        elif through is Through.SCREEN_SIDE_PANE:
            settings.write_text(f"startup_message off\nscreen sleep 300\nsplit -v\nfocus\nscreen {line}\n")
            screen = ["env", f"SCREENDIR={folder}/sockets", "screen", "-S", "yardstick"]
            start, ends = [*screen, "-U", "-c", str(settings)], [[*screen, "-X", "quit"]]
        else:
            settings.write_text("set -g status off\nset -as terminal-features ',*:RGB'\n")
            outer, inner = (["tmux", "-u", "-S", f"{folder}/{name}", "-f", str(settings)] for name in ("out", "in"))
            start = {
                Through.TMUX: [*outer, "new", line],
                Through.TMUX_IN_TMUX: [*outer, "new", "env -u TMUX " + shlex.join([*inner, "new", line])],
                Through.TMUX_SIDE_PANE: [*outer, "new", "sleep 300", ";", "splitw", "-h", line],
            }[through]
            ends = [[*outer, "kill-server"], [*inner, "kill-server"]]
        try:
            yield ["env", f"TERMINFO_DIRS={terminfo_folders(Path(folder))}", *start]
        finally:
            for end in ends:
                subprocess.run(end, capture_output=True, check=False)
