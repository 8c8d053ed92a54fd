"""A program on a pseudo-terminal, a link, and an emulator at the far end."""

import fcntl
import os
import select
import signal
import struct
import subprocess
import termios
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Self

import numpy as np

from .cells import Looks, Size, looks
from .link import Link
from .screen import Screen
from .setup import ENVIRONMENT, Command, Failure

# What OpenSSH lets be on its way before the program's write blocks.
SSH_WINDOW = 2 << 20
TICK = 0.002
# A program that has used this much CPU time has done more than look for a changed file.
WORK_SECONDS = 0.002


class Rig:
    """Runs `command` until the `with` block ends."""

    def __init__(self, command: Command, screen: Screen, round_trip_ms: int = 0) -> None:
        self.screen, self.link = screen, Link(round_trip_ms)
        self.sent = 0
        # What `ssh -C` would have sent.
        self.sent_compressed = 0
        self.compressor = zlib.compressobj(6)
        self.pty, self.tty = os.openpty()
        self.report_size()
        self.process = subprocess.Popen(
            command,
            stdin=self.tty,
            stdout=self.tty,
            stderr=self.tty,
            env=ENVIRONMENT,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        self.started_at = self.last_heard = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
        os.close(self.pty)
        os.close(self.tty)

    def report_size(self) -> None:
        rows, columns, (width, height) = self.screen.size.rows, self.screen.size.columns, self.screen.cell_pixels
        fcntl.ioctl(self.pty, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, columns * width, rows * height))

    def resize(self, size: Size) -> None:
        self.screen.emulator.resize(size)
        self.report_size()

    def press(self, key: bytes) -> None:
        self.link.send_up(key)

    def shown(self) -> Looks:
        return looks(self.screen.cells())

    def thread_files(self, name: str) -> list[str]:
        """What the file of that name in /proc says for each of the program's threads."""
        texts = []
        for thread in Path(f"/proc/{self.process.pid}/task").iterdir():
            # A thread may end after it has been listed.
            with suppress(FileNotFoundError, ProcessLookupError):
                texts.append((thread / name).read_text())
        return texts

    def cpu_seconds(self) -> float:
        return sum(int(text.split()[0]) for text in self.thread_files("schedstat")) / 1e9

    def is_asleep(self) -> bool:
        """Unlike silence, this tells a program that has nothing to do from one that is waiting for a core."""
        return all(text.rpartition(") ")[2].startswith("S") for text in self.thread_files("stat"))

    def pump(self) -> bool:
        """Moves whatever is due, waiting a tick at most. True if the terminal received something."""
        now, heard = time.monotonic(), False
        for data in self.link.receive_up(now):
            os.write(self.pty, data)
        self.link.send_down(self.read())
        for data in self.link.receive_down(now):
            if answers := self.screen.feed(data):
                self.link.send_up(answers)
            heard, self.last_heard = True, now
        return heard

    def read(self) -> bytes:
        """What the program has written, as far as SSH would take it."""
        burst, room = b"", SSH_WINDOW - self.link.undelivered_bytes
        if room <= 0:
            time.sleep(TICK)
        while len(burst) < room and select.select([self.pty], [], [], 0 if burst else TICK)[0]:
            burst += os.read(self.pty, 65536)
        if burst:
            self.sent += len(burst)
            self.sent_compressed += len(self.compressor.compress(burst) + self.compressor.flush(zlib.Z_PARTIAL_FLUSH))
        return burst

    def run_for(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            self.pump()

    def rest(self, quiet: float, limit: float) -> bool:
        """Waits until nothing has crossed the link for `quiet` seconds. False if `limit` seconds pass first."""
        start = quiet_since = time.monotonic()
        while self.link.is_busy() or time.monotonic() - quiet_since < quiet:
            # The time that a slow emulator takes over a frame does not count as quiet.
            if self.pump():
                quiet_since = time.monotonic()
            if time.monotonic() - start > limit:
                return False
        return True

    def settle(self, quiet: float) -> None:
        """Like `rest`, for a program that must still be running and must come to rest."""
        if not self.rest(quiet, 60):
            raise Failure(f"{self.process.args!r} did not stop drawing")
        self.require_running()

    def finish(self, quiet: float, limit: float) -> float | None:
        """Waits until the program has neither sent nor worked for `quiet` seconds, since it may paint in silence.

        Returns when a cell last changed, or None if `limit` seconds pass first.
        """
        start = active_at = time.monotonic()
        changed_at, cells, cpu = self.last_heard, self.screen.cells(), self.cpu_seconds()
        while time.monotonic() - active_at < quiet:
            self.require_running()
            heard = self.pump()
            if heard and not np.array_equal(now := self.screen.cells(), cells):
                changed_at, cells = self.last_heard, now
            if heard or self.link.is_busy() or self.cpu_seconds() - cpu > WORK_SECONDS:
                active_at, cpu = time.monotonic(), self.cpu_seconds()
            if active_at - start > limit:
                return None
        return changed_at

    def come_to_rest(self, quiet: float) -> float:
        """Like `finish`, for a program that must come to rest."""
        if (changed_at := self.finish(quiet, 60)) is None:
            raise Failure(f"{self.process.args!r} did not stop drawing")
        return changed_at

    def seconds_until(self, is_done: Callable[[], object], limit: float) -> float | None:
        """Asks `is_done` at once, and whenever the terminal has received something. None after `limit` seconds."""
        start, is_news = time.monotonic(), True
        while not (is_news and is_done()):
            is_news = self.pump()
            if time.monotonic() - start > limit:
                self.require_running()
                return None
        return time.monotonic() - start

    def require_running(self) -> None:
        if self.process.poll() is not None:
            last_words = " ".join(self.screen.text().split())
            raise Failure(f"{self.process.args!r} ended with status {self.process.returncode}: {last_words}")

    def wait_until(self, what: str, is_done: Callable[[], object]) -> None:
        if self.seconds_until(is_done, 20) is None:
            raise Failure(f"{self.process.args!r}: gave up waiting for {what}")

    def wait_for_first_colour(self) -> None:
        self.wait_until("the first frame to begin", lambda: self.screen.cells()[..., 1:].any())

    def wait_for_first_frame(self) -> None:
        self.wait_for_first_colour()
        self.settle(0.4)

    def wait_for(self, expected: Looks, what: str) -> None:
        """Waits until every cell of the screen's top left looks like `expected`."""
        rows, columns = expected.shape
        self.wait_until(f"the right cells {what}", lambda: np.array_equal(self.shown()[:rows, :columns], expected))

    def seconds_to_answer(self, key: bytes, quiet: float = 0.4) -> float:
        """From a key to the last byte that it causes."""
        start = time.monotonic()
        self.press(key)
        self.wait_until(f"an answer to {key!r}", lambda: self.last_heard > start)
        self.settle(quiet)
        return self.last_heard - start
