"""The terminal at the far end of the link: an emulator, and what is added to its answers and abilities."""

import re
from collections.abc import Callable

from .cells import Cells, Size
from .emulators import Emulator, Libvterm
from .identity import ALACRITTY, CUT_QUERY, QUERY, XTERM, Identity
from .setup import Failure


class Screen:
    """An emulator that says it is `identity`, or with None gives its own answers.

    The defaults make a typical terminal: one that tilescroll knows, with no column deletion, margins or copying.
    """

    # The width and height that the pseudo-terminal reports, or 0 for none.
    cell_pixels = (0, 0)

    def __init__(
        self, size: Size, identity: Identity | None = ALACRITTY, emulator: Callable[[Size], Emulator] = Libvterm
    ) -> None:
        self.emulator, self.identity = emulator(size), identity
        self.cut_query = b""

    @property
    def size(self) -> Size:
        return self.emulator.size

    def feed(self, data: bytes) -> bytes:
        """Returns the terminal's answers."""
        if not self.identity:
            return self.emulator.feed(data)
        data, self.cut_query = self.cut_query + data, b""
        if cut := CUT_QUERY.search(data):
            data, self.cut_query = data[: cut.start()], cut[0]
        parts = enumerate(QUERY.split(data))
        return b"".join(self.identity.answer(part) if index % 2 else self.emulator.feed(part) for index, part in parts)

    def cells(self) -> Cells:
        return self.emulator.cells()

    def text(self) -> str:
        return self.cells()[..., 0].astype("<u4").tobytes().decode("utf-32-le", "replace")

    def first_line(self) -> str:
        return self.text()[: self.size.columns]

    def last_line(self) -> str:
        return self.text()[-self.size.columns :]


class PaletteScreen(Screen):
    """Also answers palette queries, as most terminals do. tmux 3.6 and later pass them on."""

    unfinished = b""

    def feed(self, data: bytes) -> bytes:
        *pieces, rest = re.split(rb"\x1b\]4;(\d+);\?(?:\x1b\\|\x07)", self.unfinished + data)
        self.unfinished = rest[-12:]
        return b"".join(b"\x1b]4;%s;rgb:0000/0000/0000\x1b\\" % index for index in pieces[1::2]) + super().feed(data)


class CopyingScreen(Screen):
    """Also copies rectangles (DECCRA), and gives xterm's answers about itself."""

    def __init__(self, size: Size) -> None:
        super().__init__(size, XTERM)
        self.unfinished = b""

    def feed(self, data: bytes) -> bytes:
        data, self.unfinished = self.unfinished + data, b""
        if cut := re.search(rb"\x1b(\[[0-9;]*\$?)?\Z", data):
            data, self.unfinished = data[: cut.start()], cut[0]
        answers = b""
        for index, part in enumerate(re.split(rb"\x1b\[([0-9;]*)\$v", data)):
            answers += super().feed(self.repainting(part) if index % 2 else part)
        return answers

    def repainting(self, parameters: bytes) -> bytes:
        """Plain output with the effect of one DECCRA."""
        defaults = [1, 1, self.size.rows, self.size.columns, 1, 1, 1]
        given = parameters.split(b";") + [b""] * len(defaults)
        top, left, bottom, right, _, row, column = (
            int(number or 0) or default for number, default in zip(given, defaults, strict=False)
        )
        source = self.cells()[top - 1 : bottom, left - 1 : right][: max(0, self.size.rows - row + 1)]
        if column - 1 + source.shape[1] > self.size.columns:
            raise Failure(f"DECCRA {parameters.decode()} runs past the right edge, which corrupts xterm")
        text = ""
        for y, line in enumerate(source.tolist(), row):
            text += f"\x1b[{y};{column}H"
            text += "".join(f"\x1b[{color_code(fg, 38)};{color_code(bg, 48)}m{chr(glyph)}" for glyph, fg, bg in line)
        return f"\x1b7\x1b[m{text}\x1b8".encode()


def color_code(color: int, base: int) -> str:
    kind, r, g, b = color.to_bytes(4)
    return (f"{base + 1}", f"{base};2;{r};{g};{b}", f"{base};5;{b}")[kind]


def cells_of_text(text: str) -> Cells:
    """The cells that coloured lines stand for."""
    lines = text.rstrip("\n").split("\n")
    screen = Screen(Size(len(re.sub(r"\x1b\[[0-9;:]*m", "", lines[0])), len(lines)))
    # A line at a time, because libvterm copies its input to the stack.
    for number, line in enumerate(lines, 1):
        screen.feed(f"\x1b[{number}H{line}".encode())
    return screen.cells()
