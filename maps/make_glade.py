"""Writes the example game's maps and their tileset to glade/, beside this file."""

import base64
import math
import struct
import zlib
from itertools import product
from pathlib import Path
from random import Random

import glade_art as art
from glade_art import TILE
from make_sky import png
from tiling import Layer, Point, Sheet, terrain
from village_art import BLOSSOM, FRAMES, LEAF, PETALS, Sprite

WIDTH, HEIGHT, SHEET_COLUMNS = 72, 40, 16
SPAWN, DOOR, PORCH = (16, 20), (20, 16), (20, 17)
FOX_ROUTE = [(14, 22), (18, 22), (21, 23), (20, 25), (16, 26), (13, 24)]
# Paths, the pond and the clearing lie on the corners between tiles. A path is the ends of a straight run.
PATHS = [(14, 20, 60, 21), (20, 17, 21, 20)]
# The middle, the half width and the half height.
POND = [(31.0, 15.0, 5.4, 3.3), (36.0, 12.5, 5.6, 3.6)]
# A side path runs between LOOP and ISLE. The main path ends in CIRCLE.
LOOP, ISLE, CIRCLE = (39.0, 23.0, 7.6, 7.2), (39.0, 23.0, 5.3, 5.0), (59.5, 20.5, 2.8, 2.6)
CLEARING = [(19.0, 20.0, 13.0, 11.0), (37.0, 20.5, 17.0, 15.0), (57.0, 20.5, 11.0, 9.5)]
# Where the trunks stand.
OAKS = [(15, 14), (11, 19), (25, 12), (24, 28), (41, 24), (46, 13), (49, 17), (30, 31), (53, 27), (11, 27)]
CHERRIES = [(26, 22), (43, 17), (38, 25), (13, 17), (49, 30)]
MAPLES = [(24, 15), (51, 22), (29, 26), (54, 15), (41, 33)]
ROCKS = [(16, 17), (27, 18), (40, 17), (23, 24), (36, 31), (48, 26), (30, 9), (10, 22)]
STONES = [(56, 17), (59, 16), (62, 17), (63, 20), (62, 23), (59, 24), (56, 23)]
BUSHES = [(17, 16), (23, 17), (12, 21), (30, 23), (36, 23), (46, 18), (19, 28), (53, 18), (19, 10)]
STUMPS = [(14, 18), (47, 23), (27, 29), (44, 10)]
TOADSTOOLS = [(15, 18), (12, 23), (27, 23), (48, 23), (26, 29), (50, 18), (64, 18), (17, 12), (40, 31)]
LILIES = [(28, 15), (30, 16), (33, 13), (37, 11), (38, 13)]
REEDS = [(25, 16), (26, 13), (34, 17), (35, 17), (41, 13), (32, 9)]

ROOM_WIDTH, ROOM_HEIGHT = 14, 10
MAT, WAY_OUT, FIRE = (7, 8), (7, 9), (7, 2)


def properties(values: dict[str, bool | int | str]) -> str:
    kinds = {bool: "bool", int: "int", str: "string"}
    entries = ""
    for name, value in values.items():
        text = str(value).lower() if isinstance(value, bool) else value
        entries += f'<property name="{name}" type="{kinds[type(value)]}" value="{text}"/>'
    return f"<properties>{entries}</properties>"


class Scene:
    """One layer, painted as a whole picture so that sprites may overlap, and the cells of it that block."""

    def __init__(self, columns: int, rows: int) -> None:
        self.picture = Sprite(columns, rows)
        self.solid: set[Point] = set()

    def paint(self, sprite: Sprite, x: int, y: int) -> None:
        art.paste(self.picture, sprite, x * TILE, y * TILE)

    def build(self, sprite: Sprite, x: int, y: int) -> None:
        self.paint(sprite, x, y)
        self.solid.update(product(range(x, x + sprite.columns), range(y, y + sprite.rows)))


class Tileset(Sheet):
    """A sheet that knows which tiles block, which move, and which have a class."""

    def __init__(self) -> None:
        super().__init__(TILE, SHEET_COLUMNS)
        self.solid: set[int] = set()
        self.classes: dict[int, str] = {}
        self.animations: dict[int, str] = {}

    def add_animation(self, frames: list[Sprite], milliseconds: int, solid: bool = False) -> int:
        numbers = [self.add_tile(frame) for frame in frames]
        self.animations[numbers[0]] = "".join(f'<frame tileid="{n - 1}" duration="{milliseconds}"/>' for n in numbers)
        if solid:
            self.solid.update(numbers)
        return numbers[0]

    def add_scene(self, scene: Scene) -> Layer:
        """Cuts a scene into tiles. Cells that look and block alike share one."""
        layer: Layer = {}
        known: dict[tuple[str, bool], int] = {}
        for y, x in product(range(scene.picture.rows), range(scene.picture.columns)):
            tile, solid = self.cut(scene.picture, x, y), (x, y) in scene.solid
            if tile == self.blank():
                continue
            key = str(tile), solid
            if key not in known:
                self.tiles.append(tile)
                known[key] = len(self.tiles)
            layer[x, y] = known[key]
            if solid:
                self.solid.add(known[key])
        return layer

    def tsx(self) -> str:
        shelves = math.ceil(len(self.tiles) / self.columns)
        lines = [
            '<?xml version="1.0" encoding="UTF-8"?>',
            f'<tileset version="1.10" name="tiles" tilewidth="{TILE}" tileheight="{TILE}"'
            f' tilecount="{shelves * self.columns}" columns="{self.columns}">',
            f' <image source="tiles.png" width="{self.columns * TILE}" height="{shelves * TILE}"/>',
        ]
        for number in sorted({*self.solid, *self.classes, *self.animations}):
            kind = f' type="{self.classes[number]}"' if number in self.classes else ""
            solid = properties({"solid": True}) if number in self.solid else ""
            frames = f"<animation>{self.animations[number]}</animation>" if number in self.animations else ""
            lines.append(f' <tile id="{number - 1}"{kind}>{solid}{frames}</tile>')
        return "\n".join([*lines, "</tileset>", ""])


def inside(ovals: list[tuple[float, float, float, float]], x: int, y: int) -> bool:
    return any(math.hypot((x - across) / wide, (y - down) / high) < 1 for across, down, wide, high in ovals)


def glade_ground(tiles: Tileset) -> Layer:
    random = Random(3)
    cells = list(product(range(WIDTH), range(HEIGHT)))
    grasses = [tiles.add_tile(art.grass(random, tufts)) for tufts in (0, 0, 0, 0, 1, 1, 2)]
    beds = [[tiles.add_tile(art.flowers(random, petal)) for _ in range(3)] for petal in PETALS]
    ground = {}
    for x, y in cells:
        # Flowers grow in drifts, each mostly of one colour.
        drift = math.sin(x / 2.3 + math.sin(y / 2)) * math.sin(y / 1.9 + x / 7)
        bed = beds[(x // 7 + y // 6) % len(beds)]
        ground[x, y] = random.choice(bed if random.random() < max(0.04, drift) else grasses)

    corners, masks = set(product(range(WIDTH + 1), range(HEIGHT + 1))), range(1, 16)
    floors = {mask: tiles.add_tile(art.forest_floor(mask)) for mask in masks}
    ground |= terrain(cells, {corner for corner in corners if not inside(CLEARING, *corner)}, floors)

    paths = {mask: tiles.add_tile(art.path(random, mask)) for mask in masks}
    for_walking = {c for x, y, right, bottom in PATHS for c in product(range(x, right + 1), range(y, bottom + 1))}
    for_walking |= {(x, y) for x, y in corners if y > SPAWN[1] and inside([LOOP], x, y) and not inside([ISLE], x, y)}
    for_walking |= {corner for corner in corners if inside([CIRCLE], *corner)}
    ground |= terrain(cells, for_walking, paths)

    def add_water(mask: int, ripple: Point | None = None) -> int:
        return tiles.add_animation([art.water(mask, frame, ripple) for frame in range(FRAMES)], 300, solid=True)

    waters = {mask: add_water(mask) for mask in masks}
    ground |= terrain(cells, {corner for corner in corners if inside(POND, *corner)}, waters)

    # The middle of a path or of the pond comes in several kinds, so that no pattern shows.
    kinds = {
        paths[15]: [tiles.add_tile(art.path(random, 15)) for _ in range(3)],
        waters[15]: [add_water(15, ripple) for ripple in [(5, 4), (10, 8), (7, 12)]],
    }
    return {cell: random.choice([number, *kinds.get(number, [])]) for cell, number in ground.items()}


def glade(tiles: Tileset) -> dict[str, Layer]:
    random = Random(5)
    things, treetops = Scene(WIDTH, HEIGHT), Scene(WIDTH, HEIGHT)
    oak, cherry, maple = (art.crown(random, ramp) for ramp in (LEAF, BLOSSOM, art.AMBER))
    trees = dict.fromkeys(OAKS, oak) | dict.fromkeys(CHERRIES, cherry) | dict.fromkeys(MAPLES, maple)
    for x, y in trees:
        things.paint(art.tree_shadow(), x - 1, y)

    # The forest is trees in staggered rows, with bushes in every gap. It runs on past the map's edges.
    pine, old_oak, bush = art.pine_crown(), art.crown(random, art.OLD_LEAF), art.bush()
    for x, y in product(range(-1, WIDTH + 1), range(HEIGHT + 3)):
        if any(inside(CLEARING, x + dx, y + dy) for dx, dy in product((0, 1), repeat=2)):
            continue
        if y % 2 == 0 and (x + y // 2) % 2 == 0 and not inside(CLEARING, x, y - 2):
            trees[x, y] = random.choices([pine, old_oak, oak], weights=[5, 3, 1])[0]
        else:
            things.build(bush, x, y)
    for x, y in sorted(trees, key=lambda place: (place[1], place[0])):
        things.build(art.trunk(), x, y)
        treetops.paint(trees[x, y], x - 1, y - 3)

    blocking = [(art.rock(), ROCKS), (art.standing_stone(), STONES), (art.bush(PETALS[1]), BUSHES)]
    for sprite, places in [*blocking, (art.stump(), STUMPS)]:
        for place in places:
            things.build(sprite, *place)
    for sprite, places in (art.typed(art.TOADSTOOLS), TOADSTOOLS), (art.lily(), LILIES), (art.reeds(), REEDS):
        for place in places:
            things.paint(sprite, *place)

    hut, ridge, body = art.hut(random), Sprite(5, 1), Sprite(5, 4)
    ridge.pixels = {(x, y): color for (x, y), color in hut.pixels.items() if y < TILE}
    body.pixels = {(x, y - TILE): color for (x, y), color in hut.pixels.items() if y >= TILE}
    treetops.paint(ridge, DOOR[0] - 2, DOOR[1] - 4)
    things.build(body, DOOR[0] - 2, DOOR[1] - 3)
    things.solid.remove(DOOR)
    return {"ground": glade_ground(tiles), "things": tiles.add_scene(things), "treetops": tiles.add_scene(treetops)}


def room(tiles: Tileset) -> dict[str, Layer]:
    random = Random(2)
    cells = list(product(range(ROOM_WIDTH), range(ROOM_HEIGHT)))
    boards = [tiles.add_tile(art.floor(joint)) for joint in (1, 7, 13)]
    things, treetops = Scene(ROOM_WIDTH, ROOM_HEIGHT), Scene(ROOM_WIDTH, ROOM_HEIGHT)
    things.build(art.walls(ROOM_WIDTH, ROOM_HEIGHT, WAY_OUT[0]), 0, 0)
    things.solid -= {WAY_OUT, *product(range(1, ROOM_WIDTH - 1), range(2, ROOM_HEIGHT - 1))}
    things.paint(art.rug(), 5, 4)
    things.paint(art.mat(), *MAT)
    things.build(art.hearth(random), FIRE[0] - 1, FIRE[1] - 2)
    things.build(art.shelves(random), 11, 1)
    things.build(art.bed(), 1, 2)
    things.build(art.table(), 2, 6)
    for sprite, places in [
        (art.window(), [(4, 0), (10, 0)]),
        (art.stool(), [(2, 7), (3, 5), (10, 4)]),
        (art.barrel(), [(12, 8), (11, 8), (12, 7)]),
    ]:
        for place in places:
            things.build(sprite, *place)
    # A plant on the barrels, to walk behind.
    art.paste(treetops.picture, art.bush(PETALS[3]), 12 * TILE, 6 * TILE + 6)
    fire = tiles.add_animation([art.fire(frame) for frame in range(FRAMES)], 160, solid=True)
    return {
        "ground": {cell: random.choice(boards) for cell in cells},
        "things": tiles.add_scene(things) | {FIRE: fire},
        "treetops": tiles.add_scene(treetops),
    }


# Each of these returns an object's attributes and its content.


def middle(cell: Point) -> str:
    return f'x="{cell[0] * TILE + TILE // 2}" y="{cell[1] * TILE + TILE // 2}"'


def point(name: str, cell: Point) -> tuple[str, str]:
    return f'name="{name}" {middle(cell)}', "<point/>"


def door(name: str, cell: Point, leads_to: str, arrive: str) -> tuple[str, str]:
    area = f'x="{cell[0] * TILE}" y="{cell[1] * TILE}" width="{TILE}" height="{TILE}"'
    return f'name="{name}" type="door" {area}', properties({"arrive": arrive, "map": leads_to})


def wanderer(name: str, route: list[Point], speed: int) -> tuple[str, str]:
    left, top = route[0]
    points = " ".join(f"{(x - left) * TILE},{(y - top) * TILE}" for x, y in route)
    content = properties({"speed": speed}) + f'<polygon points="{points}"/>'
    return f'name="{name}" type="wanderer" {middle(route[0])}', content


def tmx(width: int, height: int, layers: dict[str, Layer], objects: list[tuple[str, str]]) -> str:
    size = f'width="{width}" height="{height}"'
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        f'<map version="1.10" orientation="orthogonal" renderorder="right-down" {size} tilewidth="{TILE}"'
        f' tileheight="{TILE}" nextlayerid="{len(layers) + 2}" nextobjectid="{len(objects) + 1}">',
        " " + properties({"dark": True}),
        ' <tileset firstgid="1" source="tiles.tsx"/>',
    ]
    for number, (name, layer) in enumerate(layers.items(), 1):
        numbers = b"".join(struct.pack("<I", layer.get((x, y), 0)) for y in range(height) for x in range(width))
        data = base64.b64encode(zlib.compress(numbers, 9)).decode()
        lines.append(f' <layer id="{number}" name="{name}" {size}>')
        lines += [f'  <data encoding="base64" compression="zlib">{data}</data>', " </layer>"]
    lines.append(f' <objectgroup id="{len(layers) + 1}" name="objects" color="#ff5ad2">')
    for number, (attributes, content) in enumerate(objects, 1):
        lines.append(f'  <object id="{number}" {attributes}>{content}</object>')
    return "\n".join([*lines, " </objectgroup>", "</map>", ""])


def main() -> None:
    tiles = Tileset()
    for name, frames, milliseconds in ("hero", art.HERO, 180), ("fox", art.FOX, 260):
        tiles.classes[tiles.add_animation([art.typed(frames, 0), art.typed(frames, 1)], milliseconds)] = name
    outside = [
        point("spawn", SPAWN),
        point("porch", PORCH),
        door("Hut door", DOOR, "hut.tmx", "mat"),
        wanderer("Fox", FOX_ROUTE, 12),
    ]
    indoors = [point("mat", MAT), door("Way out", WAY_OUT, "glade.tmx", "porch")]
    folder = Path(__file__).with_name("glade")
    folder.mkdir(exist_ok=True)
    (folder / "glade.tmx").write_text(tmx(WIDTH, HEIGHT, glade(tiles), outside))
    (folder / "hut.tmx").write_text(tmx(ROOM_WIDTH, ROOM_HEIGHT, room(tiles), indoors))
    (folder / "tiles.tsx").write_text(tiles.tsx())
    (folder / "tiles.png").write_bytes(png(tiles.rows()))


if __name__ == "__main__":
    main()
