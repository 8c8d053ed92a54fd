"""An emulator that answers as kitty 0.41 does, keeps the pictures that it is sent, and shows them in placeholders."""

import base64
import re
import unicodedata
import zlib
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .cells import INDEXED, Point, Size, rgb_of
from .identity import KITTY
from .screen import Screen
from .setup import Failure

# Rows, columns, and then red, green and blue.
Picture = NDArray[np.uint8]

CELL_WIDTH, CELL_HEIGHT = 8, 17
BLOCK = Size(8, 4)
# No flag is needed for pixels: the viewer has to find out that this terminal shows them.
HALF_BLOCKS, PIXELS = "half blocks", "pixels"
GLYPH_FLAGS = {HALF_BLOCKS: ["--glyphs", "half"], PIXELS: []}

# The start of the protocol's list of marks: those of Unicode 6 that go above, less the accents that compose.
COMPOSING = {*range(0x300, 0x305), *range(0x306, 0x30D), 0x30F, 0x311, 0x313, 0x314, *range(0x340, 0x345), 0x653, 0x654}
MARKS = [
    chr(code).encode()
    for code in range(0x300, 0x6E9)
    if unicodedata.combining(chr(code)) == 230 and code not in COMPOSING
]
PLACEHOLDER = "\U0010eeee".encode()
MARK = rb"[\xcc-\xdb][\x80-\xbf]"
# libvterm loses marks that come in a later write. So it gets one private character for a placeholder and its marks.
FIRST_STAND_IN = 0xF0000
FIRST_BLOCK_GLYPH = ord("▀")

COMMAND = re.compile(rb"(\x1b_G[^\x1b]*\x1b\\|\x1b\[16t)")
CUT_COMMAND = re.compile(rb"\x1b(_[^\x1b]*\x1b?|\[[>0-9]*)?\Z")
CELL = re.compile(PLACEHOLDER + rb"((?:%s)*)" % MARK)
CUT_CELL = re.compile(rb"(%s((?:%s)*)[\xcc-\xdb]?|\xf4\x8e?\xbb?)\Z" % (PLACEHOLDER, MARK))


@dataclass
class Upload:
    keys: dict[str, str]
    payload: bytes
    decoded: Picture | None = None

    def picture(self) -> Picture:
        """Decoded only when it is asked for, which is never while something is timed."""
        if self.decoded is None:
            width, height = BLOCK.columns * CELL_WIDTH, BLOCK.rows * CELL_HEIGHT
            wanted = {"U": 1, "c": BLOCK.columns, "r": BLOCK.rows, "f": 24, "s": width, "v": height, "o": "z"}
            if any(self.keys.get(key) != str(value) for key, value in wanted.items()):
                raise Failure(f"the upload {self.keys} is not one block at the size of its cells")
            rgb = zlib.decompress(base64.b64decode(self.payload))
            self.decoded = np.frombuffer(rgb, np.uint8).reshape(height, width, 3)
        return self.decoded


def stand_in(marks: bytes) -> bytes:
    numbers = [MARKS.index(marks[start : start + 2]) for start in range(0, len(marks), 2)]
    if len(numbers) not in (2, 3) or numbers[0] >= BLOCK.rows or numbers[1] >= BLOCK.columns:
        raise Failure(f"a placeholder's marks {numbers} name no cell of a block")
    row, column, page = [*numbers, 0][:3]
    return chr(FIRST_STAND_IN + (page * BLOCK.rows + row) * BLOCK.columns + column).encode()


class KittyScreen(Screen):
    """It does not offer kitty's keyboard protocol, so keys are the same as in the other measures."""

    cell_pixels = (CELL_WIDTH, CELL_HEIGHT)

    def __init__(self, size: Size) -> None:
        super().__init__(size, KITTY)
        self.uploads: dict[int, Upload] = {}
        self.arriving: Upload | None = None
        self.unfinished = b""

    def feed(self, data: bytes) -> bytes:
        *parts, rest = COMMAND.split(self.unfinished + data)
        cut = CUT_COMMAND.search(rest) or CUT_CELL.search(rest)
        rest, self.unfinished = (rest[: cut.start()], cut[0]) if cut else (rest, b"")
        if (cell := CELL.fullmatch(self.unfinished)) and len(cell[1]) >= 4:
            # It may be the last of a frame, or another mark may follow. It is shown now, and written again then.
            rest += b"\x1b7" + self.unfinished + b"\x1b8"
        return b"".join(self.obey(part) if index % 2 else self.show(part) for index, part in enumerate([*parts, rest]))

    def show(self, text: bytes) -> bytes:
        return super().feed(CELL.sub(lambda cell: stand_in(cell[1]), text))

    def obey(self, command: bytes) -> bytes:
        if command.endswith(b"t"):
            return b"\x1b[6;%d;%dt" % (CELL_HEIGHT, CELL_WIDTH)
        control, _, payload = command[3:-2].partition(b";")
        keys = dict(pair.split("=") for pair in control.decode().split(","))
        match keys.get("a"), self.arriving:
            case "q", None:
                return f"\x1b_Gi={keys['i']};OK\x1b\\".encode()
            case "d", None if keys.get("d") == "I":
                self.uploads.pop(int(keys["i"]), None)
            case "T", None:
                self.arriving = Upload(keys, payload)
            case None, Upload() as upload:
                upload.payload += payload
            case _:
                raise Failure(f"the graphics command {control.decode()} is unknown, or interrupts an upload")
        if self.arriving and keys.get("m") != "1":
            self.uploads[int(self.arriving.keys["i"])], self.arriving = self.arriving, None
        return b""

    def placeholders(self) -> NDArray[np.bool_]:
        return self.cells()[..., 0] >= FIRST_STAND_IN

    def is_at(self, at: Point) -> bool:
        """Whether there are placeholders, and each has the marks of its place in a view from the cell `at`."""
        glyphs = self.cells()[..., 0]
        y, x = np.nonzero(glyphs >= FIRST_STAND_IN)
        places = (y + at.y) % BLOCK.rows * BLOCK.columns + (x + at.x) % BLOCK.columns
        return bool(len(y)) and np.array_equal(glyphs[y, x] % (BLOCK.rows * BLOCK.columns), places)

    def picture(self, rows: int | None = None, has_labels: bool = False) -> Picture:
        """The pixels of the first `rows` rows. Each cell must be a space, or a part of a picture that is stored.

        With `has_labels`, a letter counts as a space. A half block never does.
        """
        cells = self.cells()[:rows]
        shown = np.empty((len(cells), CELL_HEIGHT, self.size.columns, CELL_WIDTH, 3), np.uint8)
        for y, line in enumerate(cells.tolist()):
            for x, (glyph, fg, bg) in enumerate(line):
                if glyph == ord(" ") or (has_labels and glyph < FIRST_BLOCK_GLYPH):
                    shown[y, :, x] = list(rgb_of(bg).to_bytes(3))
                    continue
                if glyph < FIRST_STAND_IN:
                    raise Failure(f"the cell {x},{y} is not sharp: it shows {chr(glyph)!r}")
                page, place = divmod(glyph - FIRST_STAND_IN, BLOCK.rows * BLOCK.columns)
                if not (upload := self.uploads.get(page << 24 | fg ^ INDEXED) if fg >> 8 == INDEXED >> 8 else None):
                    raise Failure(f"the cell {x},{y} names no picture that the terminal has")
                top, left = place // BLOCK.columns * CELL_HEIGHT, place % BLOCK.columns * CELL_WIDTH
                shown[y, :, x] = upload.picture()[top : top + CELL_HEIGHT, left : left + CELL_WIDTH]
        return shown.reshape(len(cells) * CELL_HEIGHT, -1, 3)
