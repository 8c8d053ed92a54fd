"""Cuts sprites into a sheet of tiles, and lays the tiles out in layers."""

from itertools import product

from village_art import Sprite

Point = tuple[int, int]
Layer = dict[Point, int]
Tile = list[list[str]]
CLEAR = "00000000"


class Sheet:
    """Sprites cut into tiles, numbered from 1 as Tiled does."""

    def __init__(self, tile_size: int, columns: int) -> None:
        self.tile_size, self.columns = tile_size, columns
        self.tiles: list[Tile] = []

    def cut(self, sprite: Sprite, column: int, row: int) -> Tile:
        size = self.tile_size
        xs, ys = range(column * size, (column + 1) * size), range(row * size, (row + 1) * size)
        return [[sprite.pixels.get((x, y), CLEAR).ljust(8, "f") for x in xs] for y in ys]

    def add(self, sprite: Sprite) -> Layer:
        numbers = {}
        for row, column in product(range(sprite.rows), range(sprite.columns)):
            self.tiles.append(self.cut(sprite, column, row))
            numbers[column, row] = len(self.tiles)
        return numbers

    def add_tile(self, sprite: Sprite) -> int:
        return self.add(sprite)[0, 0]

    def blank(self) -> Tile:
        return [[CLEAR] * self.tile_size] * self.tile_size

    def rows(self) -> list[list[str]]:
        tiles = self.tiles + [self.blank()] * (-len(self.tiles) % self.columns)
        shelves = [tiles[at : at + self.columns] for at in range(0, len(tiles), self.columns)]
        return [[pixel for tile in shelf for pixel in tile[y]] for shelf in shelves for y in range(self.tile_size)]


def terrain(cells: list[Point], covered: set[Point], tiles: dict[int, int]) -> Layer:
    """Gives each cell the tile that matches its covered corners."""
    masks = {(x, y): sum(((x + bit % 2, y + bit // 2) in covered) << bit for bit in range(4)) for x, y in cells}
    return {cell: tiles[mask] for cell, mask in masks.items() if mask}


def moved(stamp: Layer, left: int, top: int) -> Layer:
    return {(left + x, top + y): number for (x, y), number in stamp.items()}
