"""Lays out the island, and writes island.pcx and island.toml beside this file. Run it with Python 3.11 or later."""

import heapq
import itertools
import math
import random
import struct
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

import island_art as art
from island_art import DEEP, GRASS, SAND, SHALLOW, STEPS, WOODS, Tile

Place = tuple[int, int]

SIDE = 128
# Rises and dips in the land: x, y, radius and height. The first dip is the harbour's bay.
SWELLS = [
    (66, 104, 13, -1.5),
    (66, 88, 13, 0.6),
    (80, 94, 6, 0.7),
    (18, 50, 13, -0.6),
    (104, 38, 12, -0.6),
    (112, 104, 7, 1.1),
    (17, 108, 6, 1.1),
    (110, 16, 6, 1.1),
    (44, 66, 4, -1.6),
]
# Mountain ranges: their two ends and half their width.
RANGES = [((38, 38), (62, 30), 5.5), ((62, 30), (80, 48), 4.5), ((58, 87), (59, 74), 3.6), ((88, 66), (98, 74), 3)]
FORESTS = [(76, 86, 5), (36, 80, 9), (84, 30, 8)]
# From a spring to somewhere out at sea.
RIVERS = [
    ((63, 76), (63, 100)),
    ((46, 44), (14, 52)),
    ((80, 56), (108, 42)),
    ((58, 22), (54, 4)),
    ((92, 80), (98, 106)),
]
# Their middles, and how many houses they have. The first is the harbour.
TOWNS = [((67, 90), 15), ((70, 62), 16), ((36, 58), 9), ((92, 56), 9), ((42, 92), 7), ((70, 20), 7), ((90, 88), 6)]
ROADS = [(0, 1), (1, 2), (1, 3), (0, 4), (4, 2), (3, 5), (0, 6), (6, 3)]


@cache
def chance(*key: object) -> float:
    return random.Random(repr(key)).random()


def noise(x: float, y: float, scale: float) -> float:
    """Smooth, from -1 to 1."""
    (left, u), (top, v) = divmod(x / scale, 1), divmod(y / scale, 1)
    u, v = u * u * (3 - 2 * u), v * v * (3 - 2 * v)
    rows = [chance(left, top + dy, scale) * (1 - u) + chance(left + 1, top + dy, scale) * u for dy in (0, 1)]
    return 2 * (rows[0] * (1 - v) + rows[1] * v) - 1


def around(place: Place, reach: int) -> Iterator[Place]:
    x, y = place
    return itertools.product(range(x - reach, x + reach + 1), range(y - reach, y + reach + 1))


def footprint(place: Place, width: int, height: int) -> list[Place]:
    return [(place[0] + x, place[1] + y) for y in range(height) for x in range(width)]


def is_land(x: int, y: int) -> bool:
    height = (
        1
        - (math.hypot(x - 64, y - 61) / 48) ** 2
        + 0.3 * noise(x, y, 17)
        + 0.16 * noise(x, y, 7)
        + 0.14 * noise(x, y, 3)
    )
    for across, down, radius, rise in SWELLS:
        near = math.exp(-((math.hypot(x - across, y - down) / radius) ** 2))
        height += near * rise if rise < 1 else near * (rise - min(height, 0))
    return height > 0.12 and min(x, y) > 4 and max(x, y) < SIDE - 4


def in_mountains(x: float, y: float) -> float:
    """1 on a ridge, and 0 at the edge of its range."""

    def depth(start: Place, end: Place, width: float) -> float:
        dx, dy = end[0] - start[0], end[1] - start[1]
        along = min(1, max(0, ((x - start[0]) * dx + (y - start[1]) * dy) / (dx * dx + dy * dy)))
        return 1 - math.hypot(x - start[0] - along * dx, y - start[1] - along * dy) / width

    return max(depth(*ridge) for ridge in RANGES) + 0.25 * noise(x, y, 4)


def in_forest(x: int, y: int) -> float:
    planted = max(1 - math.hypot(x - across, y - down) / radius for across, down, radius in FORESTS)
    return max(planted, noise(x, y, 9) - 0.25) + 0.2 * noise(x, y, 2.5)


class Island:
    def __init__(self) -> None:
        points = footprint((0, 0), SIDE + 1, SIDE + 1)
        land = {point for point in points if is_land(*point)}
        self.ground: dict[Place, int] = {}
        for point in points:
            if point in land:
                self.ground[point] = GRASS if land.issuperset(around(point, 1)) else SAND
            else:
                reach = 2 if noise(*point, 5) > -0.1 else 1
                self.ground[point] = DEEP if land.isdisjoint(around(point, reach)) else SHALLOW
        self.rivers: dict[Place, int] = defaultdict(int)
        self.roads: dict[Place, int] = defaultdict(int)
        self.sprites: dict[Place, tuple[str, int, int]] = {}

    def corners(self, place: Place) -> tuple[int, ...]:
        return tuple(self.ground.get(point, DEEP) for point in footprint(place, 2, 2))

    def is_free(self, place: Place, ground: int = GRASS) -> bool:
        taken = self.rivers.get(place) or self.roads.get(place) or place in self.sprites
        return not taken and set(self.corners(place)) == {ground}

    def put(self, sprite: str, place: Place, ground: int = GRASS) -> bool:
        covered = footprint(place, *art.size(sprite))
        if fits := all(self.is_free(part, ground) for part in covered):
            self.sprites |= {(x, y): (sprite, x - place[0], y - place[1]) for x, y in covered}
        return fits

    def put_near(self, sprite: str, middle: Place, wanted: Callable[[Place], bool], ground: int = GRASS) -> None:
        places = sorted(around(middle, 9), key=lambda place: math.dist(place, middle) + chance(place))
        any(wanted(place) and self.put(sprite, place, ground) for place in places)

    def lay(self, paths: dict[Place, int], route: list[Place]) -> None:
        for here, there in itertools.pairwise(route):
            for side, step in STEPS.items():
                paths[here] |= side * (step == (there[0] - here[0], there[1] - here[1]))
                paths[there] |= side * (step == (here[0] - there[0], here[1] - there[1]))

    def river(self, spring: Place, sea: Place) -> None:
        def cost(place: Place, _: Place) -> float:
            return 1 + 9 * chance("river", place) + 30 * (SAND in self.corners(place))

        route = cheapest(spring, sea, cost)
        mouth = next(index for index, place in enumerate(route) if max(self.corners(place)) < SAND)
        self.lay(self.rivers, route[: mouth + 1])
        del self.rivers[route[mouth]]

    def road(self, start: Place, end: Place) -> None:
        def cost(place: Place, step: Place) -> float:
            crossable = (0, art.NORTH | art.SOUTH if step[0] else art.EAST | art.WEST)
            if (
                set(self.corners(place)) != {GRASS}
                or self.rivers.get(place, 0) not in crossable
                or place in self.sprites
            ):
                return math.inf
            rough = 2 + noise(*place, 4) + 9 * (in_mountains(*place) > 0) + 4 * (place in self.rivers)
            return 0.6 if self.roads.get(place) else rough

        self.lay(self.roads, cheapest(start, end, cost))

    def town(self, middle: Place, houses: int) -> None:
        def by_road(place: Place) -> bool:
            return any(self.roads.get((place[0] + dx, place[1] + dy)) for dx, dy in STEPS.values())

        if houses > 12:
            self.put_near("castle", (middle[0] + 1, middle[1] - 2), lambda _: True)
        kinds = ["red house", "blue house", "red house", "cottage"]
        for sprite in ["inn", "church", *(kinds[index % 4] for index in range(houses - 2))]:
            self.put_near(sprite, middle, by_road)
        for index in range(houses // 2):
            self.put_near("greens" if index % 3 == 2 else "wheat", (middle[0] - 2, middle[1] - 3), lambda _: True)
        self.put_near("mill", (middle[0] - 2, middle[1] - 3), lambda _: True)

    def harbour(self, x: int, y: int) -> None:
        end = next(down for down in itertools.count(y) if max(self.corners((x, down))) < SAND)
        self.lay(self.roads, [(x, down) for down in range(y, end + 1)])
        self.put_near("ship", (x + 1, end), lambda _: True, SHALLOW)
        self.put_near("ship", (x - 3, end + 1), lambda _: True, SHALLOW)
        self.put_near("lighthouse", (x + 8, end + 2), lambda _: True)

    def wilds(self) -> None:
        places = sorted(
            footprint((0, 0), SIDE, SIDE), key=lambda place: chance("order", place) * 0.3 - in_mountains(*place)
        )
        for sprite, least in [("summit", 0.55), ("mountain", 0.1), ("crag", 0.15)]:
            for place in places:
                if in_mountains(place[0] + art.size(sprite)[0] / 2, place[1] + art.size(sprite)[1] / 2) > least:
                    self.put(sprite, place)
        for point in self.ground:
            if in_forest(*point) > 0.12 and all(
                self.is_open(place) for place in footprint((point[0] - 1, point[1] - 1), 2, 2)
            ):
                self.ground[point] = WOODS
        for place in places:
            luck, is_north = chance("plant", place), noise(*place, 13) + in_mountains(*place) * 0.3 > -0.5
            if self.is_free(place, WOODS):
                if luck < 0.93:
                    self.put(["oaks", "oak", "pines", "pine"][2 * is_north + (luck < 0.25)], place, WOODS)
            elif WOODS in self.corners(place):
                self.sprites[place] = ("pine" if is_north else "oak", 0, 0)
            elif in_mountains(*place) > -0.4 and luck < 0.35:
                self.put("hill" if luck < 0.25 else "pine" if luck < 0.38 else "rocks", place)
            elif luck < 0.06 + 0.3 * max(0, in_forest(*place) + 0.25):
                self.put("elm" if chance("elm", place) < 0.5 else "oak", place)
            elif luck > 0.998:
                self.put("ship", place, DEEP)

    def is_open(self, place: Place) -> bool:
        return min(self.corners(place)) >= GRASS and not (
            self.rivers.get(place) or self.roads.get(place) or place in self.sprites
        )

    def tile(self, place: Place) -> Tile:
        tile = Tile(self.corners(place), self.rivers.get(place, 0), self.roads.get(place, 0), self.sprites.get(place))
        if tile == Tile(tile.corners) and tile.is_level():
            return tile._replace(texture=int(chance("texture", place) ** 1.5 * len(art.TEXTURES[tile.corners[0]])))
        return tile


def cheapest(start: Place, end: Place, cost: Callable[[Place, Place], float]) -> list[Place]:
    came_from: dict[Place, Place] = {}
    frontier = [(0.0, start, start)]
    while end not in came_from:
        spent, place, before = heapq.heappop(frontier)
        if place not in came_from:
            came_from[place] = before
            for dx, dy in STEPS.values():
                there = (place[0] + dx, place[1] + dy)
                if min(there) >= 0 and max(there) < SIDE:
                    heapq.heappush(frontier, (spent + min(cost(there, (dx, dy)), 500), there, place))
    route = [end]
    while route[-1] != start:
        route.append(came_from[route[-1]])
    return route[::-1]


def pcx(numbers: list[int], tiles: list[Tile]) -> bytes:
    """Each tile's commonest colour goes in the palette, so that the file looks right in a paint program."""
    data = bytearray(struct.pack("<4B6H48xxBHH58x", 10, 5, 1, 8, 0, 0, SIDE - 1, SIDE - 1, 72, 72, 1, SIDE, 1))
    for start in range(0, len(numbers), 32):
        for number, run in itertools.groupby(numbers[start : start + 32]):
            length = len(list(run))
            data += bytes([number] if length == 1 and number < 0xC0 else [0xC0 + length, number])
    commonest = (
        Counter(art.pixel(tile, x, y) for x, y in footprint((0, 0), 8, 8)).most_common(1)[0][0] for tile in tiles
    )
    return (
        bytes(data) + b"\x0c" + b"".join(bytes.fromhex(art.COLORS[color][1:]) for color in commonest).ljust(768, b"\0")
    )


def main() -> None:
    island = Island()
    for spring, sea in RIVERS:
        island.river(spring, sea)
    for start, end in ROADS:
        island.road(TOWNS[start][0], TOWNS[end][0])
    island.harbour(*TOWNS[0][0])
    for middle, houses in TOWNS:
        island.town(middle, houses)
    island.wilds()

    layout = [island.tile(place) for place in footprint((0, 0), SIDE, SIDE)]
    tiles = sorted(set(layout), key=lambda tile: (tile.name(), repr(tile)))
    assert len(tiles) <= 256, f"{len(tiles)} tiles do not fit a palette"
    numbers = {tile: number for number, tile in enumerate(tiles)}
    here = Path(__file__).parent
    (here / "island.pcx").write_bytes(pcx([numbers[tile] for tile in layout], tiles))
    colors = "".join(f'{letter} = "{color}"\n' for letter, color in art.COLORS.items())
    head = f'# Written by make_island.py.\nversion = 1\nbackground = "{art.COLORS["D"]}"\n\n[colors]\n{colors}'
    (here / "island.toml").write_text("\n".join([head, *(art.as_toml(*entry) for entry in enumerate(tiles))]), "utf-8")


if __name__ == "__main__":
    main()
