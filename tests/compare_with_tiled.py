"""Renders random mixes of Tiled's options with tilescroll and with tmxrasterizer, and lists those that differ.

usage: compare_with_tiled.py PROGRAM [COUNT [FIRST_SEED]]
It needs Debian's `tiled`, numpy and Pillow. A map that differs is kept in a temporary folder.
"""

import base64
import gzip
import os
import random
import shutil
import struct
import subprocess
import sys
import tempfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from PIL import Image

T = TypeVar("T")

ANCHORS = ["topleft", "top", "topright", "left", "center", "right", "bottomleft", "bottom", "bottomright"]
PACKERS: dict[str, Callable[[bytes], bytes]] = {"": bytes, "zlib": zlib.compress, "gzip": gzip.compress}


@dataclass(frozen=True)
class Made:
    tile_width: int
    attributes: str


def attributes(**values: object) -> str:
    return " ".join(f'{name}="{value}"' for name, value in values.items() if value is not None)


class Maker(random.Random):
    def maybe(self, value: T, chance: float = 0.3) -> T | None:
        return value if self.random() < chance else None

    def image(self, folder: Path, width: int, height: int) -> str:
        """Blotches, some clear, some half clear and some in the key colour."""
        noise = np.random.default_rng(self.getrandbits(32))
        colors = noise.integers(0, 256, (12, 4), np.uint8)
        colors[:, 3], colors[3] = [0, 0, 128] + [255] * 9, (255, 0, 255, 255)
        pixels = colors[noise.integers(0, 12, (height // 5 + 1, width // 5 + 1))].repeat(5, 0).repeat(5, 1)
        name = f"{self.getrandbits(32)}.png"
        Image.fromarray(pixels[:height, :width]).save(folder / name)
        return f"<image {attributes(source=name, width=width, height=height, trans=self.maybe('ff00ff'))}/>"

    def tileset(self, folder: Path, first: int, tile: list[int]) -> str:
        width, height = self.maybe((self.randint(8, 50), self.randint(8, 50)), 0.4) or tile
        anchor = self.maybe(self.choice(ANCHORS))
        body = self.maybe(f'<tileoffset x="{self.randint(-9, 9)}" y="{self.randint(-9, 9)}"/>') or ""
        margin, spacing = self.maybe(self.randint(1, 3)) or 0, self.maybe(self.randint(1, 3)) or 0
        if self.random() < 0.3:
            sizes = [(self.randint(6, width), self.randint(6, height)) for _ in range(5)] + [(width, height)]
            images = [self.image(folder, *size).replace(' trans="ff00ff"', "") for size in sizes]
            body += "".join(f'<tile id="{id}">{image}</tile>' for id, image in enumerate(images))
        else:
            body += self.image(folder, 2 * margin + 3 * (width + spacing), 2 * margin + 2 * (height + spacing))
        layout = attributes(tilewidth=width, tileheight=height, margin=margin, spacing=spacing, objectalignment=anchor)
        return f'<tileset firstgid="{first}" name="set{first}" {layout}>{body}</tileset>'

    def gid(self, flips: int) -> int:
        return self.choice([1, 101]) + self.randrange(6) | (self.maybe(self.getrandbits(4) & flips) or 0) << 28

    def data(self, encoding: str, count: int, flips: int) -> str:
        gids = [self.gid(flips) if self.random() < 0.6 else 0 for _ in range(count)]
        if encoding == "csv":
            return ",".join(map(str, gids))
        return base64.b64encode(PACKERS[encoding](struct.pack(f"<{count}I", *gids))).decode()

    def layer(self, folder: Path, size: list[int], infinite: bool, flips: int, depth: int = 0) -> str:
        def offset() -> float:
            return self.choice([self.randint(-20, 20), round(self.uniform(-20, 20), 2)])

        x, y = self.maybe((offset(), offset())) or (None, None)
        common = attributes(
            name="layer",
            offsetx=x,
            offsety=y,
            opacity=self.maybe(round(self.random(), 2)),
            tintcolor=self.maybe(f"#{self.getrandbits(24):06x}", 0.2),
            visible=self.maybe(0, 0.1),
        )
        kind = self.choice(["tiles"] * 4 + ["objects", "image"] + ["group"] * (depth < 2))
        if kind == "group":
            layers = "".join(self.layer(folder, size, infinite, flips, depth + 1) for _ in range(2))
            return f"<group {common}>{layers}</group>"
        if kind == "image":
            repeats = attributes(repeatx=self.maybe(1), repeaty=self.maybe(1))
            return f"<imagelayer {common} {repeats}>{self.image(folder, 45, 37)}</imagelayer>"
        if kind == "objects":
            objects = (
                attributes(
                    gid=self.gid(12),
                    x=self.randint(0, 150),
                    y=self.randint(0, 150),
                    width=self.maybe(self.randint(8, 60)),
                    height=self.maybe(self.randint(8, 60)),
                    rotation=self.maybe(self.choice([90, 180, self.randint(-180, 180)])),
                )
                for _ in range(4)
            )
            order = attributes(draworder=self.maybe("index"))
            return f"<objectgroup {common} {order}>{''.join(f'<object {each}/>' for each in objects)}</objectgroup>"
        encoding = self.choice(["csv", "", "zlib", "gzip"])
        if infinite:
            places = {(16 * self.randint(-1, 1), 16 * self.randint(-1, 1)) for _ in range(2)}
            data = "".join(
                f'<chunk x="{x}" y="{y}" width="16" height="16">{self.data(encoding, 256, flips)}</chunk>'
                for x, y in places
            )
        else:
            data = self.data(encoding, size[0] * size[1], flips)
        spelling = (
            'encoding="csv"' if encoding == "csv" else f'encoding="base64" {attributes(compression=encoding or None)}'
        )
        return f'<layer {common} width="{size[0]}" height="{size[1]}"><data {spelling}>{data}</data></layer>'

    def map(self, folder: Path) -> Made:
        orientation = self.choice(["orthogonal", "orthogonal", "isometric", "staggered", "hexagonal"])
        tile = [2 * self.randint(6, 20) + (self.random() < 0.15) for _ in range(2)]
        size = [self.randint(1, 12) for _ in range(2)]
        # Version 1.8.2 misplaces an infinite isometric picture, and its columns drift if a hexagon's side is odd.
        infinite = self.random() < 0.25 and orientation != "isometric"
        head = attributes(
            orientation=orientation,
            width=size[0],
            height=size[1],
            tilewidth=tile[0],
            tileheight=tile[1],
            infinite=int(infinite),
            renderorder=self.choice(["right-down", "right-up", "left-down", "left-up"]),
            staggeraxis=self.choice("xy"),
            staggerindex=self.choice(["odd", "even"]),
            hexsidelength=2 * self.randint(0, 5) if orientation == "hexagonal" else None,
        )
        body = [self.tileset(folder, first, tile) for first in (1, 101)]
        body += [
            self.layer(folder, size, infinite, 15 if orientation == "hexagonal" else 14)
            for _ in range(self.randint(1, 3))
        ]
        while infinite and "<chunk" not in "".join(body):
            body.append(self.layer(folder, size, infinite, 14))
        (folder / "map.tmx").write_text("\n".join([f"<map {head}>", *body, "</map>"]))
        return Made(tile[0], head)


def premultiplied(path: Path) -> NDArray[np.int64]:
    pixels = np.asarray(Image.open(path).convert("RGBA")).astype(np.int64)
    pixels[..., :3] = (pixels[..., :3] * pixels[..., 3:] + 127) // 255
    return pixels


def main(program: str, count: str = "200", first: str = "0") -> None:
    failed = 0
    for seed in range(int(first), int(first) + int(count)):
        folder = Path(tempfile.mkdtemp(prefix=f"tiled-{seed}-"))
        made = Maker(seed).map(folder)
        rasterize = ["tmxrasterizer", "--no-smoothing", f"{folder}/map.tmx", f"{folder}/theirs.png"]
        subprocess.run(rasterize, env=os.environ | {"QT_QPA_PLATFORM": "offscreen"}, check=True, capture_output=True)
        subprocess.run(
            [program, "render", folder / "map.tmx", "--zoom", str(made.tile_width), "-o", folder / "ours.png"],
            check=True,
        )
        ours, theirs = premultiplied(folder / "ours.png"), premultiplied(folder / "theirs.png")
        share = (np.abs(ours - theirs).max(-1) <= 4).mean() if ours.shape == theirs.shape else 0
        if share < 0.995:
            failed += 1
            print(f"{folder}: {share:.3f} {ours.shape[1::-1]} {theirs.shape[1::-1]} {made.attributes}")
        else:
            shutil.rmtree(folder)
    print(f"{int(count) - failed} passed, {failed} failed")
    sys.exit(failed > 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
