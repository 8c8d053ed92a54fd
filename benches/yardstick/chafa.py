"""What chafa sends for one picture that fills the screen."""

import re
import subprocess
import tempfile

from PIL import Image

from .cells import FULL_SCREEN, Size
from .kitty import CELL_HEIGHT, CELL_WIDTH, Picture
from .rig import Rig
from .screen import Screen
from .setup import Failure

# Where each format gives the picture's size.
FORMATS = {"sixels": rb'"1;1;(\d+);(\d+)', "kitty": rb"s=(\d+),v=(\d+)"}
# A sixel is six pixels high.
SIZE_TOLERANCE = 6


class Recorder(Screen):
    """Draws nothing, and keeps the first bytes."""

    cell_pixels = (CELL_WIDTH, CELL_HEIGHT)
    start = b""

    def feed(self, data: bytes) -> bytes:
        self.start = (self.start + data)[:1000]
        return b""


def version() -> str:
    return "chafa " + subprocess.check_output(["chafa", "--version"], text=True).split()[2]


def bytes_for(picture: Picture, format_name: str) -> int:
    # chafa leaves a row free for the cursor.
    screen = Recorder(Size(FULL_SCREEN.columns, FULL_SCREEN.rows + 1))
    with tempfile.NamedTemporaryFile(suffix=".png") as file:
        Image.fromarray(picture).save(file.name, compress_level=1)
        with Rig(["chafa", "--format", format_name, "--size", str(FULL_SCREEN), "--stretch", file.name], screen) as rig:
            while rig.pump() or rig.process.poll() is None:
                pass
            rig.rest(0.02, 20)
    size = re.search(FORMATS[format_name], screen.start)
    height, width, _ = picture.shape
    if rig.process.returncode or not size or int(size[1]) != width or abs(int(size[2]) - height) > SIZE_TOLERANCE:
        raise Failure(f"chafa sent no picture of {width}x{height} pixels: {screen.start[:100]!r}")
    return rig.sent
