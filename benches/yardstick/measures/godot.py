"""Godot's scenes: saving a picture beside Godot itself, and a step beside the same map in Tiled's format."""

import base64
import json
import os
import shutil
import struct
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import astuple
from itertools import product
from pathlib import Path
from random import Random

from .. import screens
from ..cells import FULL_SCREEN
from ..page import Row, table
from ..programs import TILESCROLL, View
from ..setup import ROOT, Command, Failure, Setup
from ..usage import fastest_of_three, usage
from . import steps

SHEET = ROOT / "maps/glade/tiles.png"
TILE, SHEET_COLUMNS, SHEET_ROWS = 16, 16, 22
SIDE = 128
# The share of each layer's places that have a tile.
DENSITIES = [1.0, 0.3, 0.1]
SAVED = {"The orchard, 28x16 tiles": "orchard/orchard.tscn", f"Random, {SIDE}x{SIDE}": "random/random.tscn"}
WALKED = {
    "As TMX": "random/random.tmx",
    "As a scene": "random/random.tscn",
    "As a y-sorted scene": "random/sorted.tscn",
}

# This draws a scene once, at scale 1. Its arguments are the scene, the picture's file, and a rectangle.
DRAW_SCRIPT = """extends SceneTree

func _initialize() -> void:
\tvar arguments := OS.get_cmdline_user_args()
\tvar view := SubViewport.new()
\tview.size = Vector2i(int(arguments[4]), int(arguments[5]))
\tview.transparent_bg = true
\tview.disable_3d = true
\tvar scene: Node = load(arguments[0]).instantiate()
\tfor camera in scene.find_children("*", "Camera2D"):
\t\tcamera.enabled = false
\tview.add_child(scene)
\troot.add_child(view)
\tawait process_frame
\tview.canvas_transform = Transform2D(0, -Vector2(int(arguments[2]), int(arguments[3])))
\tview.render_target_update_mode = SubViewport.UPDATE_ONCE
\tawait RenderingServer.frame_post_draw
\tview.get_texture().get_image().save_png(arguments[1])
\tquit()
"""

# A layer has, for each place that is not empty, the index of its tile in the sheet.
Layer = dict[tuple[int, int], int]


def random_layers() -> list[Layer]:
    random, places = Random(1), list(product(range(SIDE), range(SIDE)))
    tiles = range(SHEET_COLUMNS * SHEET_ROWS)
    return [{place: random.choice(tiles) for place in places if random.random() < share} for share in DENSITIES]


def as_tmx(layers: list[Layer]) -> str:
    size, tile = f'width="{SIDE}" height="{SIDE}"', f'tilewidth="{TILE}" tileheight="{TILE}"'
    lines = [f"<map {size} {tile}>", f'<tileset firstgid="1" {tile}><image source="tiles.png"/></tileset>']
    for layer in layers:
        gids = ",".join(str(layer.get((x, y), -1) + 1) for y in range(SIDE) for x in range(SIDE))
        lines.append(f'<layer {size}><data encoding="csv">{gids}</data></layer>')
    return "\n".join([*lines, "</map>"])


def as_scene(layers: list[Layer], is_sorted: bool) -> str:
    sorting = f"y_sort_enabled = {str(is_sorted).lower()}"
    lines = [
        "[gd_scene format=4]",
        '[ext_resource type="Texture2D" path="res://tiles.png" id="sheet"]',
        '[sub_resource type="TileSetAtlasSource" id="atlas"]',
        'texture = ExtResource("sheet")',
        *(f"{x}:{y}/0 = 0" for x, y in product(range(SHEET_COLUMNS), range(SHEET_ROWS))),
        '[sub_resource type="TileSet" id="tiles"]',
        'sources/0 = SubResource("atlas")',
        '[node name="Level" type="Node2D"]',
        sorting,
    ]
    for number, layer in enumerate(layers):
        cells = (struct.pack("<6H", *at, 0, n % SHEET_COLUMNS, n // SHEET_COLUMNS, 0) for at, n in layer.items())
        data = base64.b64encode(bytes(2) + b"".join(cells)).decode()
        lines.append(f'[node name="Layer{number}" type="TileMapLayer" parent="."]')
        lines += [sorting, f'tile_map_data = PackedByteArray("{data}")', 'tile_set = SubResource("tiles")']
    return "\n".join([*lines, ""])


def write_projects(folder: Path) -> None:
    layers = random_layers()
    shutil.copytree(ROOT / "maps/orchard", folder / "orchard")
    (folder / "random").mkdir()
    shutil.copy(SHEET, folder / "random")
    shutil.copy(ROOT / "maps/orchard/project.godot", folder / "random")
    (folder / "random/random.tmx").write_text(as_tmx(layers))
    (folder / "random/random.tscn").write_text(as_scene(layers, is_sorted=False))
    (folder / "random/sorted.tscn").write_text(as_scene(layers, is_sorted=True))


def saving(setup: Setup, scene: Path) -> Row:
    picture = scene.with_name("out.png")
    info = json.loads(subprocess.check_output([setup.program, "info", "--json", scene]))
    ours = fastest_of_three([setup.program, "render", scene, "--zoom", str(TILE), "-o", picture])
    our_size = picture_size(picture)
    picture.unlink()

    scene.with_name("draw.gd").write_text(DRAW_SCRIPT)
    godot: Command = [os.environ.get("GODOT", "godot"), "--path", scene.parent]
    usage([*godot, "--headless", "--import"])
    rectangle = [str(info[key]) for key in ("pixel_x", "pixel_y", "pixel_width", "pixel_height")]
    drawing = ["--rendering-driver", "opengl3", "--audio-driver", "Dummy", "--script", "draw.gd"]
    with virtual_display() as display:
        theirs = fastest_of_three(["env", display, *godot, *drawing, "--", scene.name, picture, *rectangle])
    if picture_size(picture) != our_size:
        raise Failure(f"Godot's picture of {scene.name} has another size")
    return [str(ours), str(theirs), theirs.seconds / ours.seconds]


def picture_size(png: Path) -> tuple[int, ...]:
    return struct.unpack_from(">2I", png.read_bytes(), 16)


@contextmanager
def virtual_display() -> Iterator[str]:
    """Runs an X server, so that its start is not timed, and gives the setting that leads to it."""
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            assert server.stdout
            yield f"DISPLAY=:{server.stdout.readline().strip()}"
        finally:
            server.terminate()


def stepping(setup: Setup, path: Path) -> Row:
    """The CPU time is the least of three walks."""
    view = View(setup.program, [path, "--glyphs", "half"], steps.START)
    walks = [steps.costs(view, TILESCROLL, screens.KNOWN_TERMINAL(FULL_SCREEN)) for _ in range(3)]
    return astuple(steps.best_of(walks))


def beside_godot_and_tiled(setup: Setup) -> str:
    """`render -o` beside Godot 4, and a step on a scene beside the same map in Tiled's format.

    `GODOT` names Godot's program. Its import is done and its X server is running before it is timed. The random map
    has three layers of the glade's tiles.
    """
    saved: list[Row] = []
    walked: list[Row] = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_projects(folder)
        for case in setup.chosen(SAVED | WALKED):
            if case in SAVED:
                saved.append([case, *saving(setup, folder / SAVED[case])])
            else:
                walked.append([case, *stepping(setup, folder / WALKED[case])])
    pictures = table(["Scene"], ["tilescroll", "Godot", "Times as fast"], saved)
    return f"{pictures}\n\n{table(['A step on the random map'], steps.HEADINGS, walked)}"
