"""The village's pixel art. Light comes from the top left, and each ramp of colours runs from dark to light."""

import math
from itertools import product
from random import Random

TILE, FRAMES = 32, 4
GRASS = ["3f8040", "529845", "5fa64a", "6db350", "8cc95e"]
LEAF = ["16382f", "1f5238", "2d703c", "43903f", "6bb247", "a3d45e"]
BLOSSOM = ["5c2f52", "964670", "c8648c", "e88ca8", "f7b7c6", "ffe3e4"]
SAND = ["8c6a42", "b58f58", "cfab70", "dbbc82", "eed8a4"]
WATER = ["2a62a0", "3176b4", "3d8ec6", "58add6", "8fd3e6", "e0f7f7"]
WOOD = ["38231f", "5a3826", "7e5230", "a5733f", "cc9c5c"]
ROOF = ["54232b", "853230", "ac4535", "c65a3c", "de7a4c", "f2a46c"]
STONE = ["434452", "686a78", "8b8d97", "adafb2", "d5d5cd"]
PLASTER = ["b39c84", "dcc9a6", "f1e4c3"]
PETALS = ["fffaf0", "f2607a", "b8a2f5", "ffd84d"]
SHADOW = "10283c50"


class Sprite:
    """A picture whose size is given in tiles. What is not painted is transparent."""

    def __init__(self, columns: int = 1, rows: int = 1) -> None:
        self.columns, self.rows = columns, rows
        self.pixels: dict[tuple[int, int], str] = {}

    def box(self, left: int, top: int, width: int, height: int, color: str) -> None:
        self.pixels |= dict.fromkeys(product(range(left, left + width), range(top, top + height)), color)

    def oval(self, x: int, y: int, wide: int, high: int, color: str) -> None:
        self.pixels |= {(x + dx, y + dy): color for dx, dy in disc(wide, high)}

    def flower(self, x: int, y: int, petal: str) -> None:
        self.box(x, y + 2, 1, 3, LEAF[2])
        self.box(x + 1, y + 3, 1, 1, LEAF[3])
        self.box(x - 1, y, 3, 1, petal)
        self.box(x, y - 1, 1, 3, petal)
        self.box(x, y, 1, 1, "e8962e")


def disc(wide: int, high: int) -> list[tuple[int, int]]:
    points = product(range(-wide, wide + 1), range(-high, high + 1))
    return [(x, y) for x, y in points if math.hypot(x / (wide + 0.4), y / (high + 0.4)) < 1]


def shade(ramp: list[str], level: float) -> str:
    return ramp[max(0, min(round(level), len(ramp) - 1))]


def grass(random: Random) -> Sprite:
    art = Sprite()
    art.box(0, 0, TILE, TILE, GRASS[2])
    for _ in range(34):
        art.box(random.randrange(30), random.randrange(TILE), random.randint(1, 3), 1, random.choice(GRASS[1:4:2]))
    for _ in range(5):
        x, y = random.randint(2, 29), random.randint(3, 30)
        art.box(x - 1, y, 3, 1, GRASS[0])
        for dx, height in (-2, 2), (0, 3), (2, 2):
            art.box(x + dx, y - height, 1, height, GRASS[3])
            art.box(x + dx, y - height, 1, 1, GRASS[4])
    return art


def flowers(random: Random, petal: str) -> Sprite:
    art = Sprite()
    for x, y in random.sample(list(product((3, 13, 23), repeat=2)), 5):
        art.flower(x + random.randrange(6), y + random.randrange(5), petal)
    return art


def depth(corners: int, x: int, y: int, size: int = TILE) -> float:
    """How far a pixel lies inside a terrain that covers these corners: bits 0 to 3 are NW, NE, SW and SE."""
    u, v = (0.5 - math.cos(math.pi * (n + 0.5) / size) / 2 for n in (x, y))
    weights = (1 - u) * (1 - v), u * (1 - v), (1 - u) * v, u * v
    # The ripple repeats with the tile, so that edges meet.
    ripple = math.sin((2 * x + y) * math.tau / size) + math.sin((3 * y - 2 * x) * math.tau / size)
    return sum(weight for bit, weight in enumerate(weights) if corners >> bit & 1) + 0.025 * ripple


def path(random: Random, corners: int) -> Sprite:
    art = Sprite()
    for x, y in product(range(TILE), repeat=2):
        if (inside := depth(corners, x, y) + random.uniform(-0.04, 0.04)) > 0.52:
            art.pixels[x, y] = shade(SAND, min(3, inside * 8 - 3.4) - (random.random() < 0.08))
        elif inside > 0.46:
            art.pixels[x, y] = GRASS[0]
    for _ in range(9):
        x, y, width = random.randrange(29), random.randrange(29), random.randint(2, 3)
        if depth(corners, x, y) > 0.7:
            art.box(x, y, width, 3, SAND[1])
            art.box(x, y, width, 2, random.choice([SAND[4], STONE[3]]))
    return art


def water(corners: int, frame: int) -> Sprite:
    art, swell = Sprite(), math.sin(frame * math.tau / FRAMES)
    bands = [(0.16, GRASS[0]), (0.2, SAND[1]), (0.25, SAND[3]), (0.36, SAND[1]), (0.43 + 0.025 * swell, WATER[5])]
    bands += [(0.49 + 0.025 * swell, WATER[4]), (0.57, WATER[3]), (0.73, WATER[2]), (0.9, WATER[1])]
    for x, y in product(range(TILE), repeat=2):
        inside = depth(corners, x, y)
        dither = 0.03 * ((x + y) % 2) if inside > 0.6 else 0
        if colors := [color for start, color in bands if inside + dither > start]:
            art.pixels[x, y] = colors[-1]
    for turn, (x, y) in enumerate([(4, 4), (20, 9), (9, 16), (22, 23), (3, 27)]):
        if depth(corners, x + 3, y) > 0.75:
            width = (2, 4, 6, 4)[(frame + turn) % FRAMES]
            art.box(x + 3 - width // 2, y + 1, width + 1, 1, WATER[0])
            art.box(x + 3 - width // 2, y, width, 1, WATER[4 if width > 2 else 3])
    return art


def lilies() -> Sprite:
    art = Sprite()
    for x, y in (9, 10), (22, 17), (11, 23):
        art.oval(x, y + 1, 4, 2, LEAF[1])
        art.oval(x, y, 4, 2, LEAF[4])
        art.box(x + 1, y, 4, 1, LEAF[2])
    art.oval(21, 15, 2, 1, BLOSSOM[4])
    art.box(21, 13, 1, 2, BLOSSOM[5])
    return art


def foliage(art: Sprite, random: Random, ramp: list[str], x: int, y: int, radius: int) -> None:
    """A ball of small clumps, each lit by its place on the ball and by its own shape."""
    spots = [(dx, dy) for dx, dy in disc(radius, radius * 4 // 5) if dy % 5 == 0 and (dx + dy // 5 * 3) % 6 == 0]
    clumps = [(dx + random.randint(-1, 1), dy + random.randint(-1, 1)) for dx, dy in spots]
    for dx, dy in clumps:
        art.oval(x + dx, y + dy, 6, 5, ramp[0])
    for dx, dy in sorted(clumps, key=lambda clump: -clump[1]):
        for u, v in disc(5, 4):
            light = 2.9 - (0.8 * dx + 1.5 * dy) / radius - 0.1 * u - 0.3 * v + random.uniform(-0.4, 0.4)
            art.pixels[x + dx + u, y + dy + v] = shade(ramp, light)


def tree(random: Random, ramp: list[str]) -> Sprite:
    art = Sprite(2, 2)
    art.oval(35, 57, 21, 6, SHADOW)
    for y in range(36, 60):
        half = 4 + max(0, y - 54) // 2
        for dx in range(-half, half + 1):
            light = 2.3 - dx / 3 - (y < 49) - (random.random() < 0.2)
            art.pixels[32 + dx, y] = shade(WOOD, 0 if abs(dx) == half or y == 59 else light)
    foliage(art, random, ramp, 32, 24, 22)
    return art


def bush(random: Random) -> Sprite:
    art = Sprite()
    art.oval(17, 25, 13, 4, SHADOW)
    foliage(art, random, LEAF, 16, 16, 9)
    for dx, dy in random.sample(disc(8, 6), 7):
        art.box(16 + dx, 16 + dy, 2, 2, PETALS[1])
    return art


def fence() -> Sprite:
    art = Sprite()
    art.box(0, 25, TILE, 4, SHADOW)
    for y in 14, 21:
        art.box(0, y, TILE, 3, WOOD[1])
        art.box(0, y, TILE, 2, WOOD[3])
    for x in range(2, TILE, 8):
        art.box(x, 10, 4, 17, PLASTER[0])
        art.box(x, 10, 3, 16, PLASTER[2])
        art.box(x + 1, 8, 2, 2, PLASTER[2])
        art.pixels[x + 1, 15] = art.pixels[x + 1, 22] = STONE[1]
    return art


def signpost() -> Sprite:
    art = Sprite()
    art.oval(18, 28, 7, 2, SHADOW)
    art.box(14, 6, 4, 23, WOOD[1])
    art.box(15, 7, 1, 21, WOOD[3])
    art.box(6, 9, 20, 11, WOOD[1])
    art.box(7, 10, 18, 8, WOOD[4])
    for x, y, width in (9, 12, 5), (15, 12, 8), (10, 15, 7), (18, 15, 4):
        art.box(x, y, width, 1, WOOD[2])
    return art


def masonry(art: Sprite, random: Random, left: int, top: int, width: int, courses: int) -> None:
    art.box(left, top, width, 4 * courses, STONE[0])
    for course in range(courses):
        for x in range(left + 1 - course % 2 * 3, left + width - 1, 6):
            start, end, level = max(x, left + 1), min(x + 5, left + width - 1), random.randint(1, 3)
            art.box(start, top + 4 * course, end - start, 3, STONE[level])
            art.box(start, top + 4 * course, end - start, 1, STONE[level + 1])


def window(art: Sprite, random: Random, x: int, y: int) -> None:
    art.box(x - 3, y + 1, 19, 11, "2f6f73")
    for slat in range(2, 12, 2):
        art.box(x - 3, y + slat, 19, 1, "4c9a94")
    art.box(x, y, 13, 13, WOOD[1])
    for dx, dy in product((1, 7), repeat=2):
        for u, v in product(range(5), repeat=2):
            art.pixels[x + dx + u, y + dy + v] = WATER[5 if u + v == 3 else 4 if u + v < 3 else 2]
    art.box(x - 1, y + 13, 15, 5, WOOD[2])
    art.box(x - 1, y + 13, 15, 2, LEAF[3])
    for dx in range(-1, 13, 3):
        art.box(x + dx, y + random.randint(11, 13), 2, 2, random.choice(PETALS))


def cottage(random: Random) -> Sprite:
    art = Sprite(4, 3)
    art.box(12, 54, 83, 40, SHADOW)
    for x, y in product(range(8, 88), range(50, 82)):
        art.pixels[x, y] = shade(PLASTER, min(2, (y - 53) // 2) - (random.random() < 0.06))
    for x in 7, 36, 57, 86:
        art.box(x, 50, 3, 32, WOOD[1])
        art.box(x, 55, 1, 27, WOOD[3])
    masonry(art, random, 7, 82, 82, 2)
    window(art, random, 16, 59)
    window(art, random, 67, 59)
    for x in range(40, 56):
        arch = 68 - round(math.sqrt(64 - (x - 47.5) ** 2))
        art.box(x, arch, 1, 90 - arch, WOOD[0])
        if 40 < x < 55:
            art.box(x, arch + 1, 1, 88 - arch, WOOD[(3, 2, 3, 1)[(x - 41) % 4]])
    for y in 69, 83:
        art.box(41, y, 6, 1, STONE[0])
    art.box(52, 76, 2, 2, PETALS[3])
    masonry(art, random, 38, 90, 20, 1)
    tones = {tile: random.uniform(-0.6, 0.6) for tile in product(range(17), range(9))}
    for y in range(11, 54):
        inset = 2 + (53 - y) // 5
        for x in range(inset, 96 - inset):
            row, down = divmod(y - 12, 6)
            column, across = divmod(x + row % 2 * 3, 6)
            if row < 0 or x in (inset, 95 - inset) or y == 53:
                light = 0.0
            elif across == 0 or down == 5 or (down == 4 and across in (1, 5)):
                light = 1.0
            else:
                light = 3.6 - x / 110 + tones[column, row] + (across == 1) - (down == 0)
            art.pixels[x, y] = shade(ROOF, light)
    art.box(10, 9, 76, 4, ROOF[0])
    for x in range(11, 85, 5):
        art.box(x, 10, 4, 2, ROOF[4])
    art.box(68, 14, 13, 11, ROOF[1])
    masonry(art, random, 65, 6, 13, 4)
    masonry(art, random, 64, 2, 15, 1)
    # Paths run between tiles, so the door must lie there too.
    art.pixels = {(x + TILE // 2, y): color for (x, y), color in art.pixels.items()}
    return art
