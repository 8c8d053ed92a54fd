"""A Godot project of many scenes."""

import base64
import shutil
import struct
import subprocess
import time
from pathlib import Path
from statistics import median

from ..cells import FULL_SCREEN
from ..kitty import KittyScreen
from ..page import Row, table
from ..rig import Rig
from ..setup import ENVIRONMENT, ROOT, SCRATCH, Command, Failure, Setup

RUNS = 5
SCENE_COUNTS = {"1,000 scenes": 1000, "4,000 scenes": 4000}
SIDE = 48

TILE_SET = """[gd_resource type="TileSet" format=3]
[ext_resource type="Texture2D" path="res://tiles.png" id="1"]
[sub_resource type="TileSetAtlasSource" id="a"]
texture = ExtResource("1")
0:0/0 = 0
[resource]
sources/0 = SubResource("a")
"""
LEVEL = """[gd_scene format=4 uid="uid://s{index}"]
[ext_resource type="TileSet" path="res://tiles.tres" id="1"]
[ext_resource type="PackedScene" path="res://{prop}" id="2"]
[node name="Level" type="Node2D"]
[node name="Ground" type="TileMapLayer" parent="."]
tile_set = ExtResource("1")
tile_map_data = PackedByteArray("{cells}")
[node name="Door" parent="." instance=ExtResource("2")]
metadata/next_scene = "uid://s{next_index}"
"""
PROP = '[gd_scene format=3 uid="uid://s{index}"]\n[node name="Prop" type="Node2D"]\n' + "".join(
    f'[node name="Part{part}" type="Marker2D" parent="."]\nposition = Vector2({part}, 0)\n' for part in range(40)
)


def path_of(index: int) -> str:
    return f"part{index // 50:03}/{index:04}.tscn"


def project(scene_count: int) -> Path:
    folder = SCRATCH / f"scenes-{scene_count}"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "project.godot").write_text("config_version=5\n")
    (folder / "tiles.tres").write_text(TILE_SET)
    shutil.copy(ROOT / "maps/glade/tiles.png", folder)
    records = b"".join(struct.pack("<6h", x, y, 0, 0, 0, 0) for y in range(SIDE) for x in range(SIDE))
    cells = base64.b64encode(bytes(2) + records).decode()
    for index in range(scene_count):
        level = LEVEL.format(index=index, prop=path_of(index + 1), cells=cells, next_index=(index + 4) % scene_count)
        file = folder / path_of(index)
        file.parent.mkdir(exist_ok=True)
        file.write_text(PROP.format(index=index) if index % 4 else level)
    return folder


def seconds_to_list(setup: Setup, folder: Path, map_count: int) -> tuple[float, float]:
    """To the first list, and to the whole one."""
    start = time.monotonic()
    with Rig([setup.program, folder, "--colors", "true", "--glyphs", "half"], KittyScreen(FULL_SCREEN)) as rig:
        rig.wait_until("the list", lambda: " map" in rig.screen.first_line())
        first = time.monotonic() - start
        rig.wait_until("all the maps", lambda: f" {map_count} maps ─" in rig.screen.first_line())
        return first, time.monotonic() - start


def seconds_to_check(setup: Setup, folder: Path, map_count: int) -> float:
    command: Command = [setup.program, "check", folder]
    start = time.monotonic()
    done = subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True, check=False)
    if not done.stdout.endswith(f"{map_count} maps, {map_count} doors, 0 problems\n"):
        raise Failure(f"`check` on {folder} ended with: {done.stdout[-200:]}{done.stderr[-200:]}")
    return time.monotonic() - start


def listing(setup: Setup) -> str:
    """The time to the list of a Godot project's maps, and to the end of `check`.

    The project is generated. One scene in four is a level of 48x48 cells, with an instance and a door that names the
    next level by its uid. The others have 40 nodes and no cells. The list's times are from the start of the program to
    its title, in the emulator of `pixels`. Each time is the median of five runs, with the files in the system's cache.
    """
    rows: list[Row] = []
    for name in setup.chosen(SCENE_COUNTS):
        folder, map_count = project(SCENE_COUNTS[name]), SCENE_COUNTS[name] // 4
        firsts, wholes = zip(*(seconds_to_list(setup, folder, map_count) for _ in range(RUNS)), strict=True)
        checks = [seconds_to_check(setup, folder, map_count) for _ in range(RUNS)]
        rows.append([name, *(median(times) * 1e3 for times in (firsts, wholes, checks))])
    return table(["Project"], ["The list shows, ms", "The list is whole, ms", "`check`, ms"], rows)
