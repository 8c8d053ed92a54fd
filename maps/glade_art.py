"""The glade's pixel art, in the village's colours. Shapes are bold, since most terminals show it at half size."""

import math
from itertools import product
from random import Random

from village_art import (
    FRAMES,
    GRASS,
    LEAF,
    PETALS,
    PLASTER,
    ROOF,
    SAND,
    SHADOW,
    STONE,
    WATER,
    WOOD,
    Sprite,
    depth,
    disc,
    foliage,
    masonry,
    shade,
)

TILE = 16
PIXELS = list(product(range(TILE), repeat=2))
PINE = ["0f2a2c", "153f3a", "1d5747", "2a7354", "429363", "72b878"]
OLD_LEAF = ["0f2a2c", "16382f", "1f5238", "2d703c", "43903f", "6bb247"]
AMBER = ["4f2a26", "8a3f28", "bd5f2a", "e08a32", "f2b544", "fcdf7c"]
THATCH = ["4f3322", "855a2c", "b07f36", "d2a248", "e8c263", "f8e08e"]
FLAME = ["d8402a", "ff8a24", "ffd23e", "fff8cf"]
NIGHT = "1c1420"
INKS = {
    "k": NIGHT, "r": "d43a3a", "R": "f2665a", "d": "8e2434", "s": "ffd9b0", "b": WOOD[1], "B": WOOD[3],
    "o": "f07c22", "O": "b8501c", "w": "fffaf0", "1": FLAME[0], "2": FLAME[1], "3": FLAME[2], "4": FLAME[3],
    "p": PLASTER[1], "-": SHADOW,
}  # fmt: skip

# Each holds its frames side by side.
HERO = """
.............1.. ............1...
.....dddd...121. ............21..
....dRRRRd..1221 .....dddd..1221.
...dRRRRrrd.2332 ....dRRRRd.12321
...dRRrbbbd.2442 ...dRRRRrrd.2441
..dRrrssksd..33. ...dRRrbbbd..33.
..drrrssksd..bb. ..dRrrssksd..bb.
...drrssss...Bb. ..drrrssksd..Bb.
....ddrrdd...Bb. ...ddrssss...Bb.
...dRRrrrrrrrss. ...dRRrrrrrrrss.
...dRrrrrrdddss. ...dRrrrrrdddss.
..dRRrrrrrd..b.. ..dRRrrrrrd..b..
..drrrrrrrd..... .dRrrrrrrrd.....
..ddddddddd..... .dddddddddd.....
...-bb--bb--.... ...--bbbb---....
...-kkk-kkk-.... ...--kkkkk--....
"""
FOX = """
................ ................
................ ................
................ ................
..........k..k.. ................
..........OO.OO. ..........k..k..
ww........ooooo. ..........OO.OO.
wwo.......oooko. ..........ooooo.
wooo......oooook wwoo......oooko.
.oooOoooooowwww. wwooOooooooooook
.OooOooooooww... .woooooooooowww.
..OOOooooooww... ..OOOooooooww...
....OOooooOw.... ....OOooooOww...
....OOOwwOOO.... ....OOOwwOOO....
...OO......OO... .....OO..OO.....
..-kk------kk-.. ...--kk--kk--...
...----------... ....--------....
"""
FIRE = """
....1....... .......1.... ............ .....1......
....11...... ......11.... ...1....1... .....11.....
...121...1.. ..1...121... ...11..11... ....121..1..
...1221.11.. ..11.1221... ..121.121... .1..1221.1..
..12322121.. .121123221.. ..12212221.. .1112332121.
.1223332221. .1222333221. .1233233221. .1223333221.
.1233433321. .1233343321. .1233443321. .1233443321.
.1234444321. .1234444321. .1234444321. .1234444321.
bBB234432BBb bBB234432BBb bBB234432BBb bBB234432BBb
bbbbBBBBbbbb bbbbBBBBbbbb bbbbBBBBbbbb bbbbBBBBbbbb
"""
TOADSTOOLS = """
................
................
...Rrrr.........
..Rwwrrr........
..rrrrwr........
..dddddd........
....wp..........
....wp--..Rwrr..
...----...rrrd..
...........wp...
...........wp-..
"""


def typed(text: str, frame: int = 0) -> Sprite:
    """A sprite typed in the letters of INKS."""
    art = Sprite()
    for y, line in enumerate(text.strip().splitlines()):
        art.pixels |= {(x, y): INKS[letter] for x, letter in enumerate(line.split()[frame]) if letter != "."}
    return art


def paste(art: Sprite, other: Sprite, left: int, top: int) -> None:
    """Paints one sprite over another. A shadow falls only where nothing is painted yet."""
    for (x, y), color in other.pixels.items():
        if color != SHADOW or (left + x, top + y) not in art.pixels:
            art.pixels[left + x, top + y] = color


# The ground. These tiles are opaque.


def grass(random: Random, tufts: int = 0) -> Sprite:
    art = Sprite()
    art.box(0, 0, TILE, TILE, GRASS[2])
    for _ in range(6):
        art.box(random.randrange(0, TILE, 2), random.randrange(TILE), 2, 1, random.choice(GRASS[1:4:2]))
    for _ in range(tufts):
        x, y = random.randrange(2, 12, 2), random.randrange(4, 15, 2)
        art.box(x, y, 4, 1, GRASS[0])
        for dx, height in (-1, 2), (1, 3), (3, 2):
            art.box(x + dx, y - height, 1, height, GRASS[4])
    return art


def flowers(random: Random, petal: str) -> Sprite:
    art = grass(random)
    for left, top in random.sample(list(product((2, 10), (2, 8))), random.randint(2, 3)):
        x, y = left + random.choice((0, 2)), top + random.choice((0, 2))
        art.box(x, y + 2, 2, 3, LEAF[3])
        art.box(x - 1, y, 4, 2, petal)
        art.box(x, y - 1, 2, 4, petal)
        art.box(x + 1, y + 1, 1, 1, AMBER[4])
    return art


def banded(corners: int, bands: list[tuple[float, str]]) -> Sprite:
    """Grass, under a terrain that changes colour at each of these depths."""
    art = grass(Random(corners))
    for (x, y), (start, color) in product(PIXELS, bands):
        if depth(corners, x, y, TILE) > start:
            art.pixels[x, y] = color
    return art


def forest_floor(corners: int) -> Sprite:
    return banded(corners, [(0.1, GRASS[1]), (0.35, GRASS[0]), (0.65, LEAF[2]), (0.9, LEAF[1])])


def path(random: Random, corners: int) -> Sprite:
    art = banded(corners, [(0.48, GRASS[0]), (0.58, SAND[1]), (0.7, SAND[2]), (0.88, SAND[3])])
    for _ in range(4):
        x, y = random.randrange(0, TILE, 2), random.randrange(0, TILE, 2)
        if depth(corners, x, y, TILE) > 0.8:
            art.box(x, y, 2, 2, SAND[2])
            art.box(x, y, 2, 1, random.choice([SAND[4], SAND[2]]))
    return art


def water(corners: int, frame: int, ripple: tuple[int, int] | None = None) -> Sprite:
    swell = 0.04 * math.sin(frame * math.tau / FRAMES)
    bank = [(0.1, GRASS[0]), (0.17, SAND[2]), (0.3, SAND[0]), (0.4 + swell, WATER[5]), (0.48 + swell, WATER[3])]
    art = banded(corners, [*bank, (0.68, WATER[2]), (0.92, WATER[1])])
    if ripple:
        x, y = ripple
        half = (1, 2, 4, 2)[(frame + x) % FRAMES]
        art.box(x - half, y, 2 * half, 1, WATER[4 if half > 1 else 3])
        art.box(x - half + 1, y + 1, 2 * half, 1, WATER[2])
    return art


# What stands in the glade.


def lily() -> Sprite:
    art = Sprite()
    for x, y in (4, 3), (10, 10):
        art.oval(x, y + 1, 4, 2, LEAF[2])
        art.oval(x, y, 4, 2, LEAF[4])
    art.oval(10, 8, 2, 1, "f7b7c6")
    art.box(10, 6, 1, 2, PETALS[0])
    return art


def reeds() -> Sprite:
    art = Sprite()
    for x, top in (2, 4), (6, 0), (10, 2), (13, 6):
        art.box(x, top, 2, 14 - top, LEAF[2])
        art.box(x, top, 1, 13 - top, LEAF[5])
        art.box(x, top, 2, 4, WOOD[2])
    return art


def ball(art: Sprite, ramp: list[str], x: int, y: int, wide: int, high: int) -> None:
    art.oval(x, y, wide, high, ramp[0])
    for u, v in disc(wide - 1, high - 1):
        art.pixels[x + u, y + v] = shade(ramp, 2.3 - 0.9 * u / wide - 1.6 * v / high)


def rock() -> Sprite:
    art = Sprite()
    art.oval(8, 13, 7, 2, SHADOW)
    ball(art, STONE, 7, 8, 6, 5)
    ball(art, STONE, 12, 12, 3, 2)
    art.oval(4, 12, 2, 1, LEAF[3])
    return art


def standing_stone() -> Sprite:
    art = Sprite()
    art.oval(8, 13, 7, 2, SHADOW)
    art.box(3, 3, 10, 12, STONE[0])
    art.box(4, 1, 7, 2, STONE[0])
    art.box(4, 2, 6, 12, STONE[3])
    art.box(10, 4, 2, 10, STONE[1])
    art.box(4, 2, 6, 2, STONE[4])
    art.box(6, 6, 2, 4, WATER[2])
    art.box(4, 12, 4, 2, LEAF[3])
    return art


def bush(berry: str | None = None) -> Sprite:
    art = Sprite()
    art.oval(8, 13, 7, 2, SHADOW)
    for x, y, wide in (8, 5, 5), (11, 10, 4), (5, 10, 5):
        ball(art, LEAF, x, y, wide, 4)
    if berry:
        for x, y in (8, 4), (4, 8), (10, 10):
            art.box(x, y, 2, 2, berry)
    return art


def stump() -> Sprite:
    art = Sprite()
    art.oval(8, 13, 7, 2, SHADOW)
    ball(art, WOOD, 7, 11, 6, 3)
    art.box(2, 6, 11, 5, WOOD[1])
    art.box(4, 6, 2, 6, WOOD[2])
    art.oval(7, 6, 5, 3, WOOD[4])
    art.oval(7, 6, 2, 1, WOOD[3])
    return art


def trunk() -> Sprite:
    art = Sprite()
    for y in range(15):
        half = 3 + max(0, y - 9) // 2
        for dx in range(-half, half):
            edge = dx in (-half, half - 1) or y == 14
            art.pixels[8 + dx, y] = shade(WOOD, 0 if edge else 2.2 - dx / 2.5 - (y < 5))
    return art


def tree_shadow() -> Sprite:
    art = Sprite(3, 1)
    art.oval(26, 10, 17, 5, SHADOW)
    return art


def crown(random: Random, ramp: list[str]) -> Sprite:
    art = Sprite(3, 3)
    art.box(21, 40, 6, 8, WOOD[0])
    foliage(art, random, ramp, 24, 31, 17)
    foliage(art, random, ramp, 24, 19, 13)
    return art


def pine_crown() -> Sprite:
    art = Sprite(3, 3)
    for top, height, width in (24, 24, 20), (13, 22, 16), (1, 20, 11):
        for down in range(height):
            half = 1 + width * down // height
            for dx in range(-half, half):
                hem = height - down - abs(dx) ** 2 // 90 - (dx // 3 % 2)
                if hem > 0:
                    edge = hem < 3 or dx in (-half, half - 1)
                    art.pixels[24 + dx, top + down] = shade(PINE, 0.6 if edge else 1.6 - 1.6 * dx / half + down / 12)
    return art


def lit_window(art: Sprite, x: int, y: int, upper: str, lower: str) -> None:
    art.box(x - 1, y - 1, 12, 12, WOOD[0])
    for dx in 0, 6:
        art.box(x + dx, y, 4, 4, upper)
        art.box(x + dx, y + 6, 4, 4, lower)


def logs(art: Sprite, left: int, top: int, width: int, courses: int) -> None:
    for y in range(6 * courses):
        art.box(left, top + y, width, 1, WOOD[(3, 3, 2, 2, 1, 1)[y % 6]])


def hut(random: Random) -> Sprite:
    """The top row is the ridge, and the doorway is the middle of the bottom row."""
    art = Sprite(5, 5)
    art.box(8, 50, 72, 30, SHADOW)
    logs(art, 4, 46, 72, 5)
    art.box(4, 46, 72, 8, WOOD[0])
    masonry(art, random, 3, 76, 74, 1)
    for x, y in product((4, 75), range(54, 76, 6)):
        art.oval(x, y, 2, 2, WOOD[1])
        art.oval(x, y, 1, 1, WOOD[4])
    for x in 14, 56:
        lit_window(art, x, 58, FLAME[3], FLAME[2])
        art.box(x - 2, 69, 14, 3, LEAF[3])
        for dx in range(0, 12, 4):
            art.box(x + dx, 70, 2, 2, PETALS[1])
    art.box(30, 56, 20, 24, WOOD[4])
    art.box(32, 58, 16, 22, NIGHT)
    for y, color in (70, WOOD[0]), (74, AMBER[1]), (78, AMBER[3]):
        art.box(32, y, 16, 80 - y, color)
    straws = {straw: random.uniform(-0.5, 0.5) for straw in product(range(40), range(5))}
    for y in range(6, 52):
        inset = round(13 * ((52 - y) / 46) ** 2)
        for x in range(inset, 80 - inset):
            course, down = divmod(y - 4 + x // 4 % 2, 10)
            edge = x in (inset, 79 - inset) or y in (6, 51)
            light = 4.3 - x / 60 + straws[x // 2, course] - (1.6 if down > 7 else down / 12)
            art.pixels[x, y] = shade(THATCH, 0 if edge else light)
    art.box(12, 6, 56, 4, THATCH[1])
    for x in range(14, 68, 6):
        art.box(x, 6, 4, 2, THATCH[4])
    art.box(62, 10, 4, 12, THATCH[1])
    masonry(art, random, 52, 4, 11, 4)
    masonry(art, random, 51, 0, 13, 1)
    return art


# Inside the hut.


def floor(joint: int) -> Sprite:
    art = Sprite()
    art.box(0, 0, TILE, TILE, "b98750")
    for y in 0, 8:
        art.box(0, y + 7, TILE, 1, WOOD[2])
        art.box((joint + y) % 10, y + 3, 6, 1, WOOD[3])
    art.box(joint, 0, 1, 7, WOOD[2])
    return art


def walls(columns: int, rows: int, doorway: int) -> Sprite:
    """The back wall is two rows high. The others are seen from above."""
    art, width, height = Sprite(columns, rows), columns * TILE, rows * TILE
    art.box(0, 32, width, 4, SHADOW)
    art.box(TILE, 32, 4, height - 32, SHADOW)
    logs(art, 0, 2, width, 5)
    for x, y in product(range(width), range(height)):
        inward = min(x, width - 1 - x, height - 1 - y, y + 10)
        if inward < TILE and (x // TILE != doorway or y < TILE):
            art.pixels[x, y] = [NIGHT, NIGHT, NIGHT, NIGHT, WOOD[0], WOOD[2], WOOD[1], WOOD[0]][inward // 2]
    for x in doorway * TILE - 4, (doorway + 1) * TILE:
        art.box(x, height - TILE, 4, TILE, WOOD[0])
        art.box(x, height - TILE, 4, 10, WOOD[4])
    return art


def window() -> Sprite:
    art = Sprite(1, 2)
    lit_window(art, 3, 12, "62448f", "ec8c88")
    art.box(1, 23, 14, 2, WOOD[4])
    return art


def hearth(random: Random) -> Sprite:
    """The fire goes in the middle of the bottom row."""
    art = Sprite(3, 3)
    masonry(art, random, 10, 0, 28, 6)
    masonry(art, random, 4, 24, 40, 6)
    art.box(2, 22, 44, 4, WOOD[1])
    art.box(2, 22, 44, 2, WOOD[4])
    art.box(18, 30, 12, 2, NIGHT)
    return art


def fire(frame: int) -> Sprite:
    art = Sprite()
    art.box(0, 0, TILE, TILE, NIGHT)
    art.oval(8, 10, 7, 5, ROOF[0])
    art.box(0, 14, TILE, 2, AMBER[2])
    paste(art, typed(FIRE, frame), 2, 4)
    return art


def shelves(random: Random) -> Sprite:
    art = Sprite(2, 2)
    art.box(1, 4, 30, 27, WOOD[0])
    art.box(2, 4, 28, 2, WOOD[4])
    for y in 16, 28:
        art.box(2, y, 28, 2, WOOD[3])
        for x in range(4, 28, 4):
            height = random.choice((6, 8))
            art.box(x, y - height, 3, height, random.choice([ROOF[3], WATER[2], LEAF[3], THATCH[4], PLASTER[2]]))
    return art


def bed() -> Sprite:
    art = Sprite(2, 2)
    art.box(6, 4, 24, 28, SHADOW)
    art.box(4, 0, 24, 31, WOOD[1])
    art.box(6, 4, 20, 10, PLASTER[1])
    art.box(10, 4, 12, 6, PETALS[0])
    for x, y in product(range(5), range(4)):
        art.box(6 + 4 * x, 12 + 4 * y, 4, 4, WATER[2 * ((x + y) % 2)])
    art.box(6, 12, 20, 2, PETALS[0])
    return art


def table() -> Sprite:
    art = Sprite(2, 1)
    art.box(3, 10, 28, 6, SHADOW)
    for x in 2, 26:
        art.box(x, 10, 4, 6, WOOD[0])
    art.box(0, 0, 32, 12, WOOD[1])
    art.box(1, 1, 30, 9, WOOD[2])
    art.box(6, 0, 20, 12, PLASTER[2])
    ball(art, AMBER, 12, 5, 4, 3)
    art.box(20, 4, 4, 4, WATER[1])
    return art


def stool() -> Sprite:
    art = Sprite()
    art.oval(8, 13, 6, 2, SHADOW)
    for x in 4, 10:
        art.box(x, 8, 2, 6, WOOD[0])
    ball(art, ROOF, 7, 6, 5, 4)
    return art


def mat() -> Sprite:
    art = Sprite()
    art.box(0, 4, TILE, 10, LEAF[1])
    art.box(2, 6, 12, 6, LEAF[3])
    art.box(4, 8, 8, 2, THATCH[4])
    return art


def barrel() -> Sprite:
    art = Sprite()
    art.oval(8, 13, 7, 2, SHADOW)
    ball(art, WOOD, 7, 8, 6, 7)
    art.box(2, 10, 11, 2, STONE[1])
    art.oval(7, 4, 5, 3, WOOD[0])
    art.oval(7, 4, 4, 2, WOOD[4])
    return art


def rug() -> Sprite:
    art = Sprite(5, 3)
    for ring, color in enumerate([ROOF[1], ROOF[2], PLASTER[1], ROOF[2], ROOF[2], ROOF[4], ROOF[1]]):
        art.oval(39, 23, 39 - 3 * ring, 21 - 2 * ring, color)
    return art
