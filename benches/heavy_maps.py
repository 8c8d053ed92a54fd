"""Writes small, valid maps that are slow to paint: heavy_maps.py FOLDER. It needs numpy and Pillow."""

import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from big_maps import packed

SIDE, TILE, KINDS = 128, 32, 16
GIANT = 4096
OBJECTS, OBJECT_PIXELS = 10_000, 512
LAYERS = 2_000


def ring(side: int, color: tuple[int, ...]) -> Image.Image:
    """It is clear inside and at the corners, so it does not hide what lies under it."""
    image = Image.new("RGBA", (side, side))
    ImageDraw.Draw(image).ellipse((0, 0, side - 1, side - 1), outline=color, width=side // 8)
    return image


def collection(sides: list[int]) -> str:
    tiles = "".join(
        f'<tile id="{number}"><image source="{number}.png" width="{side}" height="{side}"/></tile>'
        for number, side in enumerate(sides)
    )
    size = f'tilewidth="{max(sides)}" tileheight="{max(sides)}"'
    return f'<tileset firstgid="1" name="rings" {size} tilecount="{len(sides)}" columns="0">{tiles}</tileset>'


def layer(data: str) -> str:
    size = f'width="{SIDE}" height="{SIDE}"'
    return f'<layer name="tiles" {size}><data encoding="base64" compression="zlib">{data}</data></layer>'


def filled_layer(gid: int) -> str:
    return layer(packed(np.full((SIDE, SIDE), gid, "<u4")))


def main(folder: Path) -> None:
    random, sides = np.random.default_rng(1), [TILE] * KINDS + [GIANT]
    for number, side in enumerate(sides):
        ring(side, tuple(random.integers(40, 256, 3).tolist())).save(folder / f"{number}.png")
    small, with_giant = collection(sides[:KINDS]), collection(sides)
    ground = layer(packed(random.integers(1, KINDS + 1, (SIDE, SIDE)).astype("<u4")))
    filled = [filled_layer(gid) for gid in range(1, KINDS + 1)]
    # An object's place is its bottom left corner.
    objects = "".join(
        f'<object id="{number}" gid="{number % KINDS + 1}" x="{x}" y="{y + OBJECT_PIXELS}" '
        f'width="{OBJECT_PIXELS}" height="{OBJECT_PIXELS}"/>'
        for number, (x, y) in enumerate(random.integers(0, SIDE * TILE - OBJECT_PIXELS, (OBJECTS, 2)).tolist(), 1)
    )
    contents = {
        "objects": f'{small}{ground}<objectgroup name="rings">{objects}</objectgroup>',
        "layers": small + "".join(filled[number % KINDS] for number in range(LAYERS - 1)) + ground,
        "giants": with_giant + filled_layer(KINDS + 1) + ground,
        "unused": with_giant + ground,
        "plain": small + ground,
    }
    size = f'width="{SIDE}" height="{SIDE}" tilewidth="{TILE}" tileheight="{TILE}"'
    for name, content in contents.items():
        (folder / f"{name}.tmx").write_text(f'<map version="1.10" orientation="orthogonal" {size}>{content}</map>')


if __name__ == "__main__":
    main(Path(sys.argv[1]))
