"""Keeps the maps that big_maps.py writes."""

import shutil
from pathlib import Path

import big_maps

from .setup import SCRATCH

LARGE, SMALL = 4096, 128


def generated(side: int) -> Path:
    """The folder of maps that are `side` tiles each way."""
    folder = SCRATCH / f"maps-{side}"
    written = folder / "written"
    if not written.exists() or written.stat().st_mtime < Path(big_maps.__file__).stat().st_mtime:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        big_maps.main(folder, side)
        written.touch()
    return folder
