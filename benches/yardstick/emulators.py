"""Terminal emulators: libvterm in this process, and those of other terminals in processes of their own."""

import codecs
import ctypes
import struct
import subprocess
from enum import IntEnum
from functools import cache
from typing import Protocol

import numpy as np

from .cells import Cells, Size
from .setup import Command, Failure
from .tools import EMULATORS, build_emulator, build_wezterm, install_node_modules


class Emulator(Protocol):
    size: Size

    def feed(self, data: bytes) -> bytes:
        """Returns the terminal's answers."""

    def resize(self, size: Size) -> None: ...

    def cells(self) -> Cells: ...


@cache
def libvterm() -> ctypes.CDLL:
    library = ctypes.CDLL(str(build_emulator()))
    library.screen_new.restype = ctypes.c_void_p
    library.screen_feed.restype = ctypes.c_size_t
    return library


class Libvterm:
    """The emulator inside Vim and Neovim."""

    def __init__(self, size: Size) -> None:
        self.size = size
        self.handle = ctypes.c_void_p(libvterm().screen_new(size.columns, size.rows))
        # libvterm garbles a character that comes in two parts, and tmux cuts characters when it drops output.
        self.whole_characters = codecs.getincrementaldecoder("utf-8")("replace")

    def __del__(self) -> None:
        libvterm().vterm_free(self.handle)

    def feed(self, data: bytes) -> bytes:
        data, answers = self.whole_characters.decode(data).encode(), ctypes.create_string_buffer(4096)
        length, room = ctypes.c_size_t(len(data)), ctypes.c_size_t(len(answers))
        count = libvterm().screen_feed(self.handle, data, length, answers, room)
        return answers.raw[:count]

    def resize(self, size: Size) -> None:
        self.size = size
        libvterm().screen_resize(self.handle, size.columns, size.rows)

    def cells(self) -> Cells:
        cells = np.empty((self.size.rows, self.size.columns, 3), np.uint32)
        libvterm().screen_cells(self.handle, self.size.columns, self.size.rows, cells.ctypes.data_as(ctypes.c_void_p))
        return cells


class Request(IntEnum):
    # The body is a program's output, and the reply is the terminal's answers.
    FEED = 0
    # The body is two words, the columns and the rows, and the reply is empty.
    RESIZE = 1
    # The body is empty, and the reply is three words for each cell, as screen.c writes them.
    CELLS = 2


class EmulatorProcess:
    """One of the programs in benches/.emulators, which reads requests and writes a reply to each.

    A request is its kind, its body's length and its body. A reply is its length and its body. Kinds and lengths are
    words, which have 32 bits and are little-endian.
    """

    def __init__(self, command: Command, size: Size) -> None:
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.resize(size)

    def __del__(self) -> None:
        self.process.kill()
        self.process.communicate()

    def ask(self, kind: Request, body: bytes = b"") -> bytes:
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(struct.pack("<2I", kind, len(body)) + body)
        self.process.stdin.flush()
        if not (length := self.process.stdout.read(4)):
            raise Failure(f"the emulator {self.process.args!r} ended with status {self.process.wait()}")
        return self.process.stdout.read(int.from_bytes(length, "little"))

    def feed(self, data: bytes) -> bytes:
        return self.ask(Request.FEED, data) if data else b""

    def resize(self, size: Size) -> None:
        self.size = size
        self.ask(Request.RESIZE, struct.pack("<2I", size.columns, size.rows))

    def cells(self) -> Cells:
        return np.frombuffer(self.ask(Request.CELLS), np.uint32).reshape(self.size.rows, self.size.columns, 3)


def node(script: str, *arguments: str) -> Command:
    return ["env", f"NODE_PATH={install_node_modules()}", "node", EMULATORS / script, *arguments]


def xterm_js_6_0(size: Size) -> Emulator:
    return EmulatorProcess(node("xterm.js", "xterm-6.0"), size)


def xterm_js_6_1(size: Size) -> Emulator:
    return EmulatorProcess(node("xterm.js", "xterm-6.1"), size)


def ghostty(size: Size) -> Emulator:
    return EmulatorProcess(node("ghostty.js"), size)


def wezterm(size: Size) -> Emulator:
    return EmulatorProcess([build_wezterm()], size)
