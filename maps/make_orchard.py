"""Writes a small Godot 4 project to orchard/, beside this file. Its art is the glade's."""

import base64
import struct
from itertools import product
from pathlib import Path
from random import Random

import glade_art as art
from glade_art import TILE
from make_glade import inside
from make_sky import png
from tiling import CLEAR, Point, terrain
from village_art import BLOSSOM, FRAMES, LEAF, PETALS, Sprite

# A layer has, for each place, the atlas coordinates of its tile.
Cells = dict[Point, Point]

COLUMNS, ROWS = range(-14, 14), range(-8, 8)
POND = [(8.0, 3.5, 4.2, 2.6)]
# A path is the corners at the ends of a straight run.
PATHS = [(-14, 0, 2, 1), (-7, -2, -6, 0)]
HUT = (-7, -3)
OAKS = [(-12, -4), (-2, -4), (12, -3), (-12, 6)]
CHERRIES = [(2, -3), (5, -4), (8, -2), (-8, 5), (-4, 6), (0, 5)]
ROCKS, BUSHES = [(2, 2), (-10, 2), (10, -6)], [(-10, -2), (-4, -2), (4, -1), (11, 0)]

PROJECT = """config_version=5

[application]

config/name="Orchard"
run/main_scene="res://orchard.tscn"

[display]

window/size/viewport_width=448
window/size/viewport_height=256
window/stretch/mode="viewport"

[rendering]

textures/canvas_textures/default_texture_filter=0
"""

FOX = """[gd_scene format=3]

[ext_resource type="Texture2D" path="res://tiles.png" id="1"]

[sub_resource type="CircleShape2D" id="body"]
radius = 6.0

[node name="Fox" type="CharacterBody2D" groups=["animals"]]

[node name="Sprite2D" type="Sprite2D" parent="."]
texture = ExtResource("1")
offset = Vector2(0, -8)
region_enabled = true
region_rect = Rect2({left}, {top}, 16, 16)

[node name="CollisionShape2D" type="CollisionShape2D" parent="."]
position = Vector2(0, -6)
shape = SubResource("body")
"""

LEVEL = """[gd_scene format=4]

[ext_resource type="TileSet" path="res://tiles.tres" id="1"]
[ext_resource type="PackedScene" path="res://fox.tscn" id="2"]

[sub_resource type="RectangleShape2D" id="doorstep"]
size = Vector2(16, 16)

[node name="Orchard" type="Node2D"]
metadata/season = "spring"

[node name="Ground" type="TileMapLayer" parent="."]
tile_map_data = {ground}
tile_set = ExtResource("1")

[node name="Standing" type="Node2D" parent="."]
y_sort_enabled = true

[node name="Things" type="TileMapLayer" parent="Standing"]
y_sort_enabled = true
tile_map_data = {things}
tile_set = ExtResource("1")

[node name="Vixen" parent="Standing" instance=ExtResource("2")]
position = Vector2(46, -28)
metadata/speed = 12

[node name="Cub" parent="Standing" instance=ExtResource("2")]
position = Vector2(-34, 82)
scale = Vector2(-1, 1)

[node name="Spawn" type="Marker2D" parent="."]
position = Vector2(-184, 8)

[node name="Doorstep" type="Area2D" parent="."]
position = Vector2(-104, -24)
metadata/locked = true

[node name="CollisionShape2D" type="CollisionShape2D" parent="Doorstep"]
shape = SubResource("doorstep")

[node name="Camera2D" type="Camera2D" parent="."]
"""

TILE_SET = """[gd_resource type="TileSet" format=3]

[ext_resource type="Texture2D" path="res://tiles.png" id="1"]

[sub_resource type="TileSetAtlasSource" id="atlas"]
texture = ExtResource("1")
{tiles}

[resource]
physics_layer_0/collision_layer = 1
custom_data_layer_0/name = "kind"
custom_data_layer_0/type = 4
sources/0 = SubResource("atlas")
"""


class Atlas:
    """A picture that is filled row by row, and the settings of its tiles."""

    def __init__(self) -> None:
        self.picture = Sprite(16, 0)
        self.next_place = (0, 0)
        self.settings: list[str] = []

    def paint(self, frames: list[Sprite]) -> Point:
        """Paints some frames side by side, and returns the place of the first."""
        (x, y), columns = self.next_place, frames[0].columns
        if x + columns * len(frames) > self.picture.columns:
            x, y = 0, self.picture.rows
        for index, frame in enumerate(frames):
            art.paste(self.picture, frame, (x + index * columns) * TILE, y * TILE)
        self.next_place = (x + columns * len(frames), y)
        self.picture.rows = max(self.picture.rows, y + frames[0].rows)
        return x, y

    def add(self, kind: str, *frames: Sprite, solid: bool = False) -> Point:
        """Adds a tile. A large one stands on the middle of its bottom row."""
        (x, y), columns, rows = self.paint(list(frames)), frames[0].columns, frames[0].rows
        is_large = (columns, rows) != (1, 1)
        settings = [f"size_in_atlas = Vector2i({columns}, {rows})"] if is_large else []
        if len(frames) > 1:
            settings += [f"animation_frame_{index}/duration = 0.3" for index in range(len(frames))]
        settings += ["0 = 0", f'0/custom_data_0 = "{kind}"']
        if is_large:
            settings.append(f"0/texture_origin = Vector2i(0, {(rows - 1) * TILE // 2})")
        if solid:
            settings.append("0/physics_layer_0/polygon_0/points = PackedVector2Array(-8, -8, 8, -8, 8, 8, -8, 8)")
        self.settings += [f"{x}:{y}/{setting}" for setting in settings]
        return x, y

    def rows(self) -> list[list[str]]:
        xs, ys = range(self.picture.columns * TILE), range(self.picture.rows * TILE)
        return [[self.picture.pixels.get((x, y), CLEAR).ljust(8, "f") for x in xs] for y in ys]


def ground(atlas: Atlas, random: Random) -> Cells:
    places = list(product(COLUMNS, ROWS))
    grasses = [atlas.add("grass", art.grass(random, tufts)) for tufts in (0, 0, 0, 1, 2)]
    beds = [atlas.add("flowers", art.flowers(random, petal)) for petal in PETALS]
    cells = {place: random.choice(beds if random.random() < 0.1 else grasses) for place in places}

    def masks(covered: set[Point]) -> dict[Point, int]:
        return terrain(places, covered, {mask: mask for mask in range(1, 16)})

    paths = masks({c for x, y, right, bottom in PATHS for c in product(range(x, right + 1), range(y, bottom + 1))})
    tiles = {mask: atlas.add("path", art.path(random, mask)) for mask in sorted(set(paths.values()))}
    cells |= {place: tiles[mask] for place, mask in paths.items()}
    pond = masks({corner for corner in places if inside(POND, *corner)})
    for mask in sorted(set(pond.values())):
        tiles[mask] = atlas.add("water", *(art.water(mask, frame) for frame in range(FRAMES)), solid=True)
    return cells | {place: tiles[mask] for place, mask in pond.items()}


def tree(crown: Sprite) -> Sprite:
    whole = Sprite(3, 4)
    art.paste(whole, art.tree_shadow(), 0, 3 * TILE)
    art.paste(whole, art.trunk(), TILE, 3 * TILE)
    art.paste(whole, crown, 0, 0)
    return whole


def things(atlas: Atlas, random: Random) -> Cells:
    kinds = [
        ("rock", art.rock(), ROCKS),
        ("bush", art.bush(PETALS[1]), BUSHES),
        ("hut", art.hut(random), [HUT]),
        ("oak", tree(art.crown(random, LEAF)), OAKS),
        ("cherry", tree(art.crown(random, BLOSSOM)), CHERRIES),
    ]
    cells: Cells = {}
    for kind, sprite, places in kinds:
        cells |= dict.fromkeys(places, atlas.add(kind, sprite, solid=True))
    return cells


def packed(cells: Cells) -> str:
    records = (struct.pack("<2h4H", *place, 0, *tile, 0) for place, tile in cells.items())
    # The first two bytes are the version.
    text = base64.b64encode(bytes(2) + b"".join(records)).decode()
    return f'PackedByteArray("{text}")'


def main() -> None:
    atlas, random = Atlas(), Random(4)
    fox_x, fox_y = atlas.paint([art.typed(art.FOX)])
    level = LEVEL.format(ground=packed(ground(atlas, random)), things=packed(things(atlas, random)))
    folder = Path(__file__).with_name("orchard")
    folder.mkdir(exist_ok=True)
    (folder / "project.godot").write_text(PROJECT)
    (folder / "orchard.tscn").write_text(level)
    (folder / "fox.tscn").write_text(FOX.format(left=fox_x * TILE, top=fox_y * TILE))
    (folder / "tiles.tres").write_text(TILE_SET.format(tiles="\n".join(atlas.settings)))
    (folder / "tiles.png").write_bytes(png(atlas.rows()))


if __name__ == "__main__":
    main()
