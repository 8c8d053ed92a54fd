"""A real terminal on an X server of its own: keys go in, and screenshots come out."""

import os
import pwd
import shlex
import shutil
import signal
import struct
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from .cells import Size
from .setup import ENVIRONMENT, Command, Failure

# Rows and columns of 0xRRGGBB.
Pixels = NDArray[np.uint32]

MAGENTA = 0xFF00FF
# It fills the text area with magenta, to show where that is, and runs the command when it is told to.
SCRIPT = r"""
cd "$(dirname "$0")"
echo $$ >pid
until [ "$(stty size)" = "{rows} {columns}" ]; do sleep .05; done
printf '\033[?25l\033[48;5;201m{fill}'
until [ -e go ]; do sleep .05; done
printf '\033[m\033[2J\033[H\033[?25h'
{command}
echo $? >status
exec sleep 600
"""


def until(what: str, is_done: Callable[[], object]) -> None:
    end = time.monotonic() + 30
    while not is_done():
        if time.monotonic() > end:
            raise Failure(f"gave up waiting for {what}")
        time.sleep(0.05)


def end_group(leader: int) -> None:
    with suppress(ProcessLookupError):
        os.killpg(leader, signal.SIGTERM)


class Desktop:
    """Runs `command` in `terminal`, a command line that opens a window of `size`, until the `with` block ends.

    If `user` is given, the terminal and the command run as that user.
    """

    def __init__(self, terminal: Command, size: Size, command: Command, user: str | None = None) -> None:
        with ExitStack() as self.cleanup:
            self.home = Path(self.cleanup.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
            self.environment = ENVIRONMENT | {
                "HOME": str(self.home),
                "XDG_RUNTIME_DIR": str(self.home),
                "TMUX_TMPDIR": str(self.home),
                "SCREENDIR": str(self.home / "screen"),
                "NO_AT_BRIDGE": "1",
                "DBUS_SESSION_BUS_ADDRESS": "disabled:",
                "WINIT_X11_SCALE_FACTOR": "1",
            }
            self.start_server(size)
            self.start_terminal(terminal, size, command, user)
            self.cleanup = self.cleanup.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.cleanup.close()

    def start(self, command: Command, user: str | None = None) -> subprocess.Popen[bytes]:
        child = subprocess.Popen(
            command,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            user=user,
            group=pwd.getpwnam(user).pw_gid if user else None,
            extra_groups=[] if user else None,
        )
        self.cleanup.enter_context(child)
        self.cleanup.callback(end_group, child.pid)
        return child

    def start_server(self, size: Size) -> None:
        flags = "-displayfd 1 -nolisten tcp -noreset -nocursor -dpi 96 -ardelay 250 -arinterval 33"
        # Beside the cells there is room for toolbars and padding.
        area = f"{size.columns * 10 + 40}x{size.rows * 20 + 200}x24"
        server = self.start(["Xvfb", *flags.split(), "-screen", "0", area, "-fbdir", self.home])
        if not (server.stdout and (display := server.stdout.readline())):
            raise Failure("Xvfb did not start")
        self.environment["DISPLAY"] = f":{int(display)}"

    def start_terminal(self, terminal: Command, size: Size, command: Command, user: str | None) -> None:
        fill = "".join(rf"\033[{row + 1}H{' ' * size.columns}" for row in range(size.rows))
        script = SCRIPT.format(rows=size.rows, columns=size.columns, fill=fill, command=shlex.join(map(str, command)))
        (self.home / "run").write_text(script)
        if user:
            shutil.chown(self.home, user)
        self.start([*terminal, "/bin/sh", self.home / "run"], user)
        self.cleanup.callback(self.end_script)
        until(f"{terminal[0]} to open at {size}", lambda: MAGENTA in self.pixels())
        self.window = self.xdotool("search", "--onlyvisible", "--maxdepth", "1", "--name", "").split()[-1]
        # There is no window manager to do this.
        self.xdotool("windowfocus", self.window)
        rows, columns = np.nonzero(self.still_pixels() == MAGENTA)
        self.text_area = np.s_[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
        (self.home / "go").touch()
        until(f"the command to start in {terminal[0]}", lambda: (self.pixels()[self.text_area] == MAGENTA).mean() < 0.5)

    def end_script(self) -> None:
        """A multiplexer would keep it running without the window."""
        with suppress(FileNotFoundError):
            end_group(int((self.home / "pid").read_text()))

    def xdotool(self, *words: str) -> str:
        return subprocess.check_output(["xdotool", *words], env=self.environment, text=True)

    def pixels(self) -> Pixels:
        """The server's frame buffer, which is an XWD file."""
        data = (self.home / "Xvfb_screen0").read_bytes()
        header, height, stride, colors = struct.unpack_from(">I16xI24xI24xI", data)
        words: Pixels = np.frombuffer(data, "<u4", height * stride // 4, header + 12 * colors)
        return words.reshape(height, -1) & np.uint32(0xFFFFFF)

    def still_pixels(self) -> Pixels:
        last, since = self.pixels(), time.monotonic()

        def is_still() -> bool:
            nonlocal last, since
            if not np.array_equal(now := self.pixels(), last):
                last, since = now, time.monotonic()
            return time.monotonic() - since >= 1

        until("a still picture", is_still)
        return last

    def tap(self, key: str) -> None:
        self.xdotool("key", key, "sleep", "0.1")

    def hold(self, key: str, seconds: float) -> None:
        self.xdotool("keydown", key, "sleep", str(seconds), "keyup", key, "sleep", "0.5")

    def screenshot(self) -> Pixels:
        self.still_pixels()
        # Glyphs bleed into their neighbours in the order of drawing. After a full redraw only the cells matter.
        self.xdotool("windowunmap", "--sync", self.window, "windowmap", "--sync", self.window)
        self.xdotool("windowfocus", self.window)
        pixels = self.still_pixels()
        if (status := self.home / "status").exists():
            raise Failure(f"the command ended with status {status.read_text().strip()}")
        return pixels[self.text_area]
