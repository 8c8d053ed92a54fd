"""The island's art: its colours, its sprites, and how one tile is drawn from what lies on it."""

import math
from typing import NamedTuple

COLORS = {
    "D": "#123a6b", "d": "#1d4f8a", "W": "#2371ad", "w": "#3f97c9", "c": "#72c4dc", "F": "#e6f6f4",
    "S": "#e9d49a", "s": "#cdb277", "G": "#6aad48", "g": "#579a3e", "L": "#8cc65a", "E": "#3f7f3a",
    "e": "#2d6335", "T": "#1c4730", "t": "#4fa04a", "P": "#25705a", "p": "#3f9470", "B": "#6b4429",
    "b": "#a4713f", "O": "#c9a56b", "o": "#ab8652", "K": "#4b4e63", "k": "#6f7286", "M": "#9b9aa5",
    "m": "#c3c0c2", "N": "#fbfbff", "n": "#bccbe6", "R": "#cf4f3a", "r": "#93332e", "U": "#4f6fb3",
    "u": "#35498a", "H": "#f3e6c8", "h": "#cdb994", "Y": "#f4cf4e", "y": "#cf9f35", "X": "#2a2230",
    "I": "#f08fb0",
}  # fmt: skip

DEEP, SHALLOW, SAND, GRASS, WOODS = range(5)
NORTH, EAST, SOUTH, WEST = 1, 2, 4, 8
STEPS = {NORTH: (0, -1), EAST: (1, 0), SOUTH: (0, 1), WEST: (-1, 0)}

# From one kind of ground to the next: the colour up to each height between them.
SLOPES: dict[int, list[tuple[float, str]]] = {
    DEEP: [(0.36, "D"), (0.62, "d"), (2, "W")],
    SHALLOW: [(0.12, "W"), (0.33, "w"), (0.47, "c"), (0.58, "F"), (0.72, "s"), (2, "S")],
    SAND: [(0.32, "S"), (0.42, "s"), (0.56, "g"), (2, "G")],
    GRASS: [(0.35, "G"), (0.6, "g"), (2, "E")],
    WOODS: [(2, "E")],
}

# Typed over plain ground: column, row, glyph and colour.
TEXTURES = {
    DEEP: [[], [(1, 1, "~", "W"), (2, 1, "~", "W")], [(5, 2, "~", "W"), (6, 2, "~", "d"), (1, 0, "~", "d")]],
    SHALLOW: [[], [(2, 2, "~", "c"), (3, 2, "~", "w")], [(5, 0, "~", "w"), (6, 0, "~", "c"), (1, 3, "~", "w")]],
    SAND: [[(2, 1, ".", "o"), (6, 2, "·", "s")]],
    GRASS: [
        [(5, 1, ",", "g")],
        [(1, 0, '"', "L"), (5, 2, '"', "E"), (6, 2, ",", "g")],
        [(2, 2, "'", "L"), (6, 0, ",", "E"), (3, 3, '"', "g")],
        [(1, 1, "*", "N"), (4, 2, "*", "Y"), (6, 0, "'", "L"), (5, 3, ",", "E")],
        [(2, 0, "*", "I"), (6, 2, "*", "N"), (3, 2, '"', "E")],
    ],
    WOODS: [[(2, 1, '"', "t"), (5, 3, "*", "R")]],
}

HOUSE = "........ ..RRRRK. .RRRRRR. rrrrrrrr .hhhhhh. .HUHBHH. .HHHBHHg ..ggOggg"
SPRITES = {
    "oak": "..tLLt.. .tLLttE. tLLttEEe ttttEEee .EEEeeT. ..eTTT.. ...BB... ..eBBee.",
    "elm": "...LL... ..LLtt.. .LLtttE. .LtttEe. .ttEEee. ..EeeT.. ...B.... ..eBee..",
    "oaks": ".tLLtEe. tLLttEeT LtttEEeT ttEEEeeT EEeeeeTT TeeTTTTe eTTBBTeE EeeBTeEE",
    "pine": "...p.... ..ppP... ..pPT... .ppPPT.. .pPPTT.. ppPPPTT. .TTBTTe. ..eBee..",
    "pines": "..p..... .ppT..p. .pPT.ppT ppPTTpPT pPPTppPT TTBppPPT .eBeTBTT ..eeeBe.",
    "hill": "........ ........ ...LLg.. ..LLLgg. .LLLGggE LLGGgggE ..ggEEE. ........",
    "rocks": "........ ........ ..mM.... .mMMk... .MMkK.m. .gkKKgMk ..ggg.gg ........",
    "red house": HOUSE,
    "blue house": HOUSE.replace("U", "Y").replace("R", "U").replace("r", "u"),
    "cottage": "........ ...YY... ..YYyy.. .YYYyyy. YYyyyybb .HHHhhh. .HBHhUhg ..Oggggg",
    "inn": ".K...... RRRRRRRR RRRRRRRR rrrrrrrr BHYHHYHB BBBBBBBB BHYHXHHB gggOOggg",
    "church": ".Y...... .U...... UUu..... mXMUUUU. mmMuuuuu mmMmYmYM mXMmmmmM gOgggggg",
    "mill": "H.....H. .H.r.H.. ..HrH... ..rBrr.. ..HmHk.. .HmmMHk. H.mXMkH. ..gOggg.",
    "lighthouse": "...rr... ..YYYY.. ..KKKK.. ...Nn... ...Rr... ..NNnn.. ..RXrr.. .kMMkkK.",
    "wheat": "ggbgggbg YYYYYYYY yyyyyyyy YYYYYYYY yyyyyyyy YYYYYYYY yyyyyyyy bbBbbbBb",
    "greens": "ggbgggbg bbbbbbbb LtbLtbLt BBBBBBBB bLtbLtbb BBBBBBBB LtbLtbLt bbBbbbBb",
    "ship": "....BR.. ...NB... ..NNBN.. .NNnBNn. NNnnBNnn b...B..b BbbbbbbB cBBBBBBc",
    "castle": """
        ........BRR..... ........BR...... .U....m.mM.M..U. UUu...mmmMMM.UUu UUu...mYmMYM.UUu mmM...mmmMMM.mmM
        mXM...mmmMMk.mXM mmMm.mmMmkMkmmmM mmMmmmmmmmmmmmmM mmMMMMMMMMMMMmmM mXMMkMMKKMMkMmXM mmMMMMKXXKMMMmmM
        mmMMMMKXXKMMMmmM mMkkkkKXXKkkkmMk gEEEEEEOOEEEEEEE .......OO.......""",
}


def mountain(width: int, height: int, peaks: list[tuple[float, float]], snow: float) -> str:
    """Peaks lit from the left, each given as its summit, back to front."""

    def pixel(x: int, y: int) -> str:
        for across, top in reversed(peaks):
            depth, rough = y - top, math.sin(y * 1.9 + across) * 0.5
            if depth < 0 or abs(x - across) > depth * 0.62 + 0.6 + rough * 0.6:
                continue
            lit = x < across + rough * 1.6 + depth * 0.08
            if y < snow + math.sin(x * 2.1) * 1.4:
                return "N" if lit else "n"
            if y > height - 2.6 + math.sin(x * 1.3 + across):
                return "." if y == height - 1 else "g" if lit else "e"
            gully = math.sin((x - across) / (depth + 2) * 17 + y * 0.5) > 0.62
            return ("M" if gully else "m") if lit else ("K" if gully else "k")
        return "."

    return " ".join("".join(pixel(x, y) for x in range(width)) for y in range(height))


SPRITES["crag"] = mountain(8, 8, [(3.5, 1)], -3)
SPRITES["mountain"] = mountain(16, 16, [(8, 2), (4.5, 8)], 5.5)
SPRITES["summit"] = mountain(24, 16, [(11, 0), (17.5, 5), (5.5, 7)], 6.5)


def size(sprite: str) -> tuple[int, int]:
    """In tiles."""
    rows = SPRITES[sprite].split()
    return len(rows[0]) // 8, len(rows) // 8


class Tile(NamedTuple):
    corners: tuple[int, ...]  # the ground at the top left, top right, bottom left and bottom right
    river: int = 0  # the sides that it leaves by
    road: int = 0
    sprite: tuple[str, int, int] | None = None  # its name, and which of its tiles this is
    texture: int = 0

    def name(self) -> str:
        if self.sprite:
            return self.sprite[0]
        if self.road:
            return "bridge" if self.river else "pier" if max(self.corners) < GRASS else "road"
        plain = ["sea", "shallows", "sand", "grass", "glade"] if self.is_level() else ["sea", "coast", "beach", "grass"]
        return "river" if self.river else plain[min(self.corners)]

    def is_level(self) -> bool:
        return len(set(self.corners)) == 1


def ground(corners: tuple[int, ...], x: int, y: int) -> str:
    low, u, v = min(corners), (x + 0.5) / 8, (y + 0.5) / 8
    weights = ((1 - u) * (1 - v), u * (1 - v), (1 - u) * v, u * v)
    height = sum(weight * (corner - low) for weight, corner in zip(weights, corners, strict=True))
    # The ripple repeats with the tiles, so that their edges meet.
    ripple = (
        math.sin(math.tau * u + 1) * 0.6 + math.sin(math.tau * v + 2) * 0.6 + ((x + y) % 2 - 0.5) * (low != SHALLOW)
    )
    return next(color for limit, color in SLOPES[low] if height + ripple * 0.3 * height * (1 - height) < limit)


def distance_to_path(sides: int, x: int, y: int) -> float:
    """A path that joins two neighbouring sides bends round their corner."""
    across, down = x - 3.5, y - 3.5
    arms = [step for side, step in STEPS.items() if sides & side]
    if len(arms) == 2 and (corner := (arms[0][0] + arms[1][0], arms[0][1] + arms[1][1])) != (0, 0):
        return abs(math.hypot(across - 4 * corner[0], down - 4 * corner[1]) - 4)
    return min(
        abs(across * dy - down * dx) if across * dx + down * dy > 0 else math.hypot(across, down) for dx, dy in arms
    )


def pixel(tile: Tile, x: int, y: int) -> str:
    color = ground(tile.corners, x, y)
    if tile.river and color not in "DdW":
        away = distance_to_path(tile.river, x, y)
        bank = {"G": "E", "g": "E", "S": "s"}.get(color, color)
        color = "w" if away < 1.7 else "c" if away < 2.6 else bank if away < 3.4 else color
    if tile.road:
        away, along = distance_to_path(tile.road, x, y), x if tile.road & (EAST | WEST) else y
        if tile.river or max(tile.corners) < GRASS:
            color = "bO"[along % 2] if away < 1.6 else "B" if away < 2.6 and (tile.river or along % 4 == 1) else color
        else:
            color = "O" if away < 1.2 else "o" if away < 2 else color
    if tile.sprite:
        name, column, row = tile.sprite
        color = SPRITES[name].split()[row * 8 + y][column * 8 + x].replace(".", color)
    return color


def as_toml(number: int, tile: Tile) -> str:
    def lines(rows: list[str]) -> str:
        return "'''\n" + "\n".join(rows) + "\n'''"

    pixels = ["".join(pixel(tile, x, y) for x in range(8)) for y in range(8)]
    text = f'[tiles.{number}]\nname = "{tile.name()}"\n'
    marks = []
    if tile.is_level() and not (tile.river or tile.road or tile.sprite):
        marks = TEXTURES[tile.corners[0]][tile.texture]
    elif tile.river in (NORTH | SOUTH, EAST | WEST) and tile.is_level() and not tile.road:
        marks = [(3, 1, "~", "F"), (4, 2, "~", "c")]
    if marks:
        cells = {(x, y): (glyph, color) for x, y, glyph, color in marks}
        glyphs, inks = (["".join(cells.get((x, y), " .")[part] for x in range(8)) for y in range(4)] for part in (0, 1))
        quoted = ('"' + row.replace('"', '\\"') + '"' for row in glyphs)
        text += "glyphs = [\n" + "".join(f"  {row},\n" for row in quoted) + f"]\nfg = {lines(inks)}\n"
    is_flat = len(set("".join(pixels))) == 1 and not marks
    return text + (f'bg = "{pixels[0][0]}"\n' if is_flat else f"pixels = {lines(pixels)}\n")
