"""Writes village.tmx and its sheet, village.png, beside this file."""

import math
from itertools import product
from pathlib import Path
from random import Random

import village_art as art
from make_sky import png
from tiling import Layer, Sheet, moved, terrain
from village_art import FRAMES, TILE

WIDTH, HEIGHT, SHEET_COLUMNS = 40, 24, 15
CELLS = list(product(range(WIDTH), range(HEIGHT)))
# Paths and ponds lie on the corners between tiles. A path is the ends of a straight run.
PATHS = [
    (0, 12, 18, 12),
    (18, 11, 18, 20),
    (18, 15, 40, 15),
    (7, 8, 7, 12),
    (30, 7, 30, 15),
    (11, 20, 18, 20),
    (11, 18, 11, 20),
]
# The middle, the half width and the half height.
PONDS = [(23.0, 12.5, 3.0, 1.0), (26.0, 11.5, 2.0, 1.0), (29.0, 19.5, 4.4, 2.0)]
LILIES = [(22, 12), (25, 11), (27, 19), (30, 20)]
COTTAGES = {"Rose Cottage": (16, 8), "West Cottage": (5, 5), "Hill Cottage": (28, 4), "South Cottage": (9, 15)}
CHERRIES = [(20, 8), (10, 6), (32, 11), (21, 17)]
OAKS = [(14, 8), (22, 8), (27, 8), (14, 15)]
BUSHES = [(23, 10), (15, 10), (9, 7), (27, 6), (13, 17), (19, 13)]
# The left end and the length.
FENCES = [(20, 10, 3), (12, 13, 4), (2, 10, 4), (8, 10, 4), (32, 7, 4), (11, 21, 7)]


def on_path(x: int, y: int) -> bool:
    return any(left <= x <= right and top <= y <= bottom for left, top, right, bottom in PATHS)


def in_pond(x: int, y: int) -> bool:
    return any(math.hypot((x - across) / wide, (y - down) / high) < 1 for across, down, wide, high in PONDS)


def lay_out(sheet: Sheet, ponds: dict[int, int]) -> dict[str, Layer]:
    random = Random(7)
    paths = {corners: sheet.add_tile(art.path(random, corners)) for corners in range(1, 16)}
    grasses = [sheet.add_tile(art.grass(random)) for _ in range(6)]
    flowers = [sheet.add_tile(art.flowers(random, petal)) for petal in art.PETALS]
    oak, cherry = sheet.add(art.tree(random, art.LEAF)), sheet.add(art.tree(random, art.BLOSSOM))
    cottage, bush = sheet.add(art.cottage(random)), sheet.add(art.bush(random))
    fence, lilies = sheet.add(art.fence()), sheet.add(art.lilies())

    points = list(product(range(WIDTH + 1), range(HEIGHT + 1)))
    path = terrain(CELLS, {point for point in points if on_path(*point)}, paths)
    water = terrain(CELLS, {point for point in points if in_pond(*point)}, ponds)
    posts = [(left + n, y) for left, y, length in FENCES for n in range(length)]
    things: Layer = {}
    for stamp, places in (oak, OAKS), (cherry, CHERRIES), (bush, BUSHES), (fence, posts), (lilies, LILIES):
        for place in places:
            things |= moved(stamp, *place)
    for place in COTTAGES.values():
        things |= moved(cottage, *place)
    # Woods that thicken towards the map's edges.
    free = set(CELLS).difference(path, water, things)
    for x, y in random.sample(CELLS, len(CELLS)):
        wood = moved(oak, x, y)
        if free.issuperset(wood) and random.random() < 0.9 - 0.22 * min(x, y, WIDTH - 2 - x, HEIGHT - 2 - y):
            things |= wood
            free.difference_update(wood)
    return {
        "Grass": {cell: random.choice(grasses) for cell in CELLS},
        "Flowers": {cell: random.choice(flowers) for cell in CELLS if random.random() < 0.3},
        "Paths": path,
        "Water": water,
        "Things": things,
    }


def tmx(sheet: Sheet, animations: list[list[int]], layers: dict[str, Layer], signpost: int) -> str:
    size, tile_size = f'width="{WIDTH}" height="{HEIGHT}"', f'tilewidth="{TILE}" tileheight="{TILE}"'
    shelves = math.ceil(len(sheet.tiles) / SHEET_COLUMNS)
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        f'<map version="1.10" orientation="orthogonal" renderorder="right-down" {size} {tile_size}>',
        f' <tileset firstgid="1" name="Village" {tile_size} tilecount="{shelves * SHEET_COLUMNS}"'
        f' columns="{SHEET_COLUMNS}">',
        f'  <image source="village.png" width="{SHEET_COLUMNS * TILE}" height="{shelves * TILE}"/>',
    ]
    for numbers in animations:
        frames = "".join(f'<frame tileid="{number - 1}" duration="300"/>' for number in numbers)
        lines.append(f'  <tile id="{numbers[0] - 1}"><animation>{frames}</animation></tile>')
    lines.append(" </tileset>")
    for number, (name, layer) in enumerate(layers.items(), 1):
        csv = ",\n".join(",".join(str(layer.get((x, y), 0)) for x in range(WIDTH)) for y in range(HEIGHT))
        lines += [f' <layer id="{number}" name="{name}" {size}>', '  <data encoding="csv">', csv, "</data>"]
        lines.append(" </layer>")
    lines.append(f' <objectgroup id="{len(layers) + 1}" name="Signposts">')
    for number, (name, (x, y)) in enumerate(COTTAGES.items(), 1):
        area = f'x="{x * TILE + 80}" y="{y * TILE + 124}" width="{TILE}" height="{TILE}"'
        lines.append(f'  <object id="{number}" name="{name}" gid="{signpost}" {area}/>')
    return "\n".join([*lines, " </objectgroup>", "</map>", ""])


def main() -> None:
    sheet = Sheet(TILE, SHEET_COLUMNS)
    ponds = {mask: [sheet.add_tile(art.water(mask, frame)) for frame in range(FRAMES)] for mask in range(1, 16)}
    layers = lay_out(sheet, {mask: frames[0] for mask, frames in ponds.items()})
    signpost = sheet.add_tile(art.signpost())
    Path(__file__).with_name("village.png").write_bytes(png(sheet.rows()))
    Path(__file__).with_name("village.tmx").write_text(tmx(sheet, list(ponds.values()), layers, signpost))


if __name__ == "__main__":
    main()
