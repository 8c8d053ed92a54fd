"""An emulator that keeps PNG and sixel pictures in its cells, and moves them with the cells."""

import base64
import io
import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from .cells import Point, Size, rgb_of
from .identity import Identity
from .kitty import CELL_HEIGHT, CELL_WIDTH, FIRST_BLOCK_GLYPH, Picture
from .screen import CopyingScreen
from .setup import Failure

# A cell of a picture reaches libvterm as this character. Its foreground colour is the number of its pixels.
STAND_IN = 0xF0000

COMMAND = re.compile(rb"(\x1b\]1337;[^\x07]*\x07|\x1bP[0-9;]*q[^\x1b]*\x1b\\|\x1b\[1[46]t)")
CUT_COMMAND = re.compile(rb"\x1b(\][^\x07]*|P[^\x1b]*\x1b?|\[[0-9]*)?\Z")
SIXEL_TOKEN = re.compile(rb"#(\d+)(?:;2;(\d+);(\d+);(\d+))?|([$-])|(?:!(\d+))?([?-~])")
SIXEL_ROWS = 6
SIXEL_BITS = [np.flatnonzero([value >> bit & 1 for bit in range(SIXEL_ROWS)]) for value in range(1 << SIXEL_ROWS)]


@dataclass(frozen=True)
class StripTerminal:
    identity: Identity
    cell_pixels: tuple[int, int] = (CELL_WIDTH, CELL_HEIGHT)
    # The viewer needs these flags to send strips there.
    flags: tuple[str, ...] = ()


XTERM_JS = StripTerminal(Identity("62;4;9;22", "0;276;0", "xterm.js(6.1.0-beta.338)"))
WEZTERM = StripTerminal(Identity("65;4;6;18;22", "1;277;0", "WezTerm 20240203-110809"))
WINDOWS_TERMINAL = StripTerminal(Identity("61;4;6;7;14;21;22;23;24;28", "0;10;1"), (10, 20), ("--glyphs", "image"))


def decode_sixels(command: bytes) -> Picture:
    if not (header := re.match(rb'\x1bP[0-9;]*q"1;1;(\d+);(\d+)', command)):
        raise Failure(f"the sixel image {command[:40]!r} does not give its size")
    picture = np.zeros((int(header[2]), int(header[1]), 3), np.uint8)
    palette: dict[bytes, list[int]] = {}
    pen, x, top = b"", 0, 0
    for number, red, green, blue, move, count, sixel in SIXEL_TOKEN.findall(command[header.end() : -2]):
        if red:
            palette[number] = [round(int(percent) * 255 / 100) for percent in (red, green, blue)]
        elif number:
            pen = number
        elif move:
            x, top = 0, top + SIXEL_ROWS * (move == b"-")
        else:
            picture[top + SIXEL_BITS[sixel[0] - ord("?")], x : x + int(count or 1)] = palette[pen]
            x += int(count or 1)
    return picture


class StripScreen(CopyingScreen):
    def __init__(self, size: Size, terminal: StripTerminal) -> None:
        super().__init__(size)
        self.identity, self.cell_pixels = terminal.identity, terminal.cell_pixels
        self.number_by_pixels: dict[bytes, int] = {}
        self.cut_command = b""

    def feed(self, data: bytes) -> bytes:
        *parts, rest = COMMAND.split(self.cut_command + data)
        cut = CUT_COMMAND.search(rest)
        rest, self.cut_command = (rest[: cut.start()], cut[0]) if cut else (rest, b"")
        show = super().feed
        return b"".join([self.obey(part) if index % 2 else show(part) for index, part in enumerate([*parts, rest])])

    def obey(self, command: bytes) -> bytes:
        width, height = self.cell_pixels
        if command == b"\x1b[16t":
            return b"\x1b[6;%d;%dt" % (height, width)
        if command == b"\x1b[14t":
            return b"\x1b[4;%d;%dt" % (height * self.size.rows, width * self.size.columns)
        if command.startswith(b"\x1bP"):
            self.place(decode_sixels(command))
        else:
            file = io.BytesIO(base64.b64decode(command[:-1].partition(b":")[2]))
            self.place(np.asarray(Image.open(file).convert("RGB")))
        return b""

    def place(self, picture: Picture) -> None:
        """Writes a picture's cells from the cursor on."""
        width, height = self.cell_pixels
        row, column = map(int, re.findall(rb"\d+", self.emulator.feed(b"\x1b[6n")))
        lines = picture.reshape(-1, height, picture.shape[1] // width, width, 3).swapaxes(1, 2)
        for y, line in enumerate(lines, row):
            numbers = [self.number_by_pixels.setdefault(cell.tobytes(), len(self.number_by_pixels)) for cell in line]
            text = "".join("\x1b[38;2;{};{};{}m{}".format(*number.to_bytes(3), chr(STAND_IN)) for number in numbers)
            self.emulator.feed(f"\x1b7\x1b[{y};{column}H{text}\x1b8".encode())

    def placeholders(self) -> NDArray[np.bool_]:
        return np.equal(self.cells()[..., 0], STAND_IN)

    def is_at(self, at: Point) -> bool:
        """Whether there are pictures. They do not say where they belong, so any place will do."""
        return bool(self.placeholders().any())

    def picture(self, rows: int | None = None, has_labels: bool = False) -> Picture:
        """The pixels of the first `rows` rows. Each cell is a space or a picture, or with `has_labels` a letter."""
        (width, height), cells, pixels = self.cell_pixels, self.cells()[:rows], list(self.number_by_pixels)
        shown = np.empty((len(cells), height, self.size.columns, width, 3), np.uint8)
        for y, line in enumerate(cells.tolist()):
            for x, (glyph, fg, bg) in enumerate(line):
                if glyph == STAND_IN:
                    shown[y, :, x] = np.frombuffer(pixels[rgb_of(fg)], np.uint8).reshape(height, width, 3)
                elif glyph == ord(" ") or (has_labels and glyph < FIRST_BLOCK_GLYPH):
                    shown[y, :, x] = list(rgb_of(bg).to_bytes(3))
                else:
                    raise Failure(f"the cell {x},{y} is not sharp: it shows {chr(glyph)!r}")
        return shown.reshape(len(cells) * height, -1, 3)
