"""Saving a whole map as a picture."""

import tempfile
from pathlib import Path

from .. import corpus
from ..page import Row, table
from ..setup import Setup
from ..usage import usage

MAPS = {
    "009-1, 117x75 tiles": "tmwa/maps/009-1.tmx",
    "012-3, 520x210": "tmwa/maps/012-3.tmx",
    "099-8, 403x403": corpus.CAVE,
}
TMXRASTERIZER = ["env", "QT_QPA_PLATFORM=offscreen", "tmxrasterizer"]


def beside_tmxrasterizer(setup: Setup) -> str:
    """Time and memory of `render -o`, beside tmxrasterizer."""
    rows: list[Row] = []
    with tempfile.TemporaryDirectory() as folder:
        for name in setup.chosen(MAPS):
            source, picture = corpus.arguments(setup.corpus, MAPS[name]), Path(folder, "map.png")
            ours = usage([setup.program, "render", *source, "--zoom", "32", "-o", picture])
            theirs = usage([*TMXRASTERIZER, "--no-smoothing", *source, picture])
            rows.append([name, str(ours), str(theirs)])
    return table(["Map"], ["tilescroll", "tmxrasterizer"], rows)
