"""Writes large maps to measure with, in every format: big_maps.py FOLDER [SIDE]. It needs numpy and Pillow."""

import base64
import gzip
import json
import sys
import zlib
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image


def terrain(side: int) -> NDArray[np.uint32]:
    """Numbers below 256, in regions of sixteen kinds with sixteen variants of each."""
    random = np.random.default_rng(1)
    regions = random.integers(0, 16, (side // 64 + 1,) * 2).repeat(64, 0).repeat(64, 1)[:side, :side]
    return (regions * 16 + random.integers(0, 16, (side, side))).astype("<u4")


def csv(numbers: NDArray[np.uint32], line_end: str) -> str:
    words = np.array([str(number) for number in range(257)])
    return line_end.join(",".join(row) for row in words[numbers].tolist())


def packed(numbers: NDArray[np.uint32]) -> str:
    return base64.b64encode(zlib.compress(numbers.tobytes())).decode()


def zlib_element(numbers: NDArray[np.uint32]) -> str:
    return f'<data encoding="base64" compression="zlib">{packed(numbers)}</data>'


def tmx(side: int, attributes: str, data: str) -> str:
    size = f'width="{side}" height="{side}"'
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<map version="1.10" {attributes} {size} tilewidth="32" tileheight="32">
<tileset firstgid="1" name="sheet" tilewidth="32" tileheight="32" tilecount="256" columns="16">
<image source="sheet.png" width="512" height="512"/></tileset>
<layer id="1" name="ground" {size}>{data}</layer></map>"""


def other_versions(gids: NDArray[np.uint32], attributes: str) -> dict[str, str]:
    """What zlib.tmx is compared with."""
    side, others = len(gids), gids % 256 + 1
    few = np.zeros(gids.shape, bool)
    few[side // 4 :: side // 2, side // 4 :: side // 2] = True
    scattered = np.random.default_rng(3).random(gids.shape) < 0.01
    return {
        "few-changed.tmx": tmx(side, attributes, zlib_element(np.where(few, others, gids))),
        "scattered.tmx": tmx(side, attributes, zlib_element(np.where(scattered, others, gids))),
        "all-changed.tmx": tmx(side, attributes, zlib_element(others)),
        "renumbered.tmx": tmx(side, attributes, zlib_element(gids + 100)).replace('firstgid="1"', 'firstgid="101"'),
    }


def main(folder: Path, side: int) -> None:
    numbers, random = terrain(side), np.random.default_rng(2)
    shades = random.integers(0, 200, (16, 1, 3)).repeat(32, 0) + random.integers(0, 56, (512, 512, 1))
    Image.fromarray(shades.astype("u1")).save(folder / "sheet.png")
    gids, plain, rows = numbers + 1, 'orientation="orthogonal"', csv(numbers + 1, ",\n")
    zlib_data = zlib_element(gids)
    places = [(x, y) for y in range(0, side, 16) for x in range(0, side, 16)]
    chunks = "".join(
        f'<chunk x="{x}" y="{y}" width="16" height="16">{packed(gids[y : y + 16, x : x + 16])}</chunk>'
        for x, y in places
    )
    head = {"width": side, "height": side, "tilewidth": 32, "tileheight": 32}
    as_json = head | {
        "tilesets": [head | {"firstgid": 1, "image": "sheet.png"}],
        "layers": [head | {"type": "tilelayer", "data": "*"}],
    }
    layer = {
        "__identifier": "ground",
        "__type": "IntGrid",
        "__cWid": side,
        "__cHei": side,
        "__gridSize": 32,
        "intGridCsv": "*",
    }
    values = [{"value": value, "color": f"#{value * 65011:06x}"} for value in range(1, 257)]
    level = {"identifier": "all", "pxWid": 32 * side, "pxHei": 32 * side, "layerInstances": [layer]}
    texts = {
        "grid.csv": csv(numbers, "\n"),
        "csv.tmx": tmx(side, plain, f'<data encoding="csv">\n{rows}\n</data>'),
        "zlib.tmx": tmx(side, plain, zlib_data),
        "isometric.tmx": tmx(side, 'orientation="isometric"', zlib_data),
        "hexagonal.tmx": tmx(
            side, 'orientation="hexagonal" hexsidelength="16" staggeraxis="x" staggerindex="odd"', zlib_data
        ),
        "infinite.tmx": tmx(
            side, f'{plain} infinite="1"', f'<data encoding="base64" compression="zlib">{chunks}</data>'
        ),
        "array.tmj": json.dumps(as_json).replace('"*"', f"[{rows}]"),
        "grid.ldtk": json.dumps({"defs": {"layers": [{"intGridValues": values}]}, "levels": [level]}).replace(
            '"*"', f"[{rows}]"
        ),
    }
    for name, text in (texts | other_versions(gids, plain)).items():
        (folder / name).write_text(text)
    for name in ("indexed.png", "indexed.pcx"):
        Image.fromarray(numbers.astype("u1")).convert("P").save(folder / name)
    cells = np.zeros((side, side, 10), "u1")
    cells[..., 0], cells[..., 4], cells[..., 8] = numbers.T, 200, numbers.T
    (folder / "cells.xp").write_bytes(
        gzip.compress(np.array([-1, 1, side, side], "<i4").tobytes() + cells.tobytes(), 1)
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 4096)
