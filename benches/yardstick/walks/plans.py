"""The programs that are walked, and the random steps that each takes."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

from ..cells import Size
from ..keys import DOWN, HELP, INSPECTOR, LAYERS, LEFT, MINIMAP, RIGHT, SHIFTED, UP
from ..setup import ROOT, Command
from ..walk import ONE_CELL_A_KEY

# A step is some keys that are sent in one write, or a new size.
Step = bytes | Size

MAPS: dict[str, Command] = {
    "island": [ROOT / "maps/island.pcx"],
    "bricks": [ROOT / "maps/bricks.txt"],
    "bricks on navy": [ROOT / "maps/bricks.txt", "--background", "navy"],
    "village": [ROOT / "maps/village.tmx"],
}
GLYPHS = ["half", "sextant"]
PANELS = [MINIMAP, HELP, INSPECTOR, LAYERS]
# tests/walks/panes.rs goes through all of its layouts in this many steps.
PANES_STEPS = 40


@dataclass(frozen=True)
class Plan:
    command: Command
    # This command shows the same cells for the same steps, and moves none of them with the terminal's help.
    reference: Command
    size: Size
    steps: Sequence[Step]


def random_sizes(random: Random) -> list[Size]:
    """The screen starts low, grows and then changes at random. benches/.emulators/xterm.js says why."""
    return [Size(random.randint(60, 120), random.randint(*rows)) for rows in [(18, 23), (28, 36), (18, 36)]]


def random_moves(random: Random) -> list[Step]:
    """A cell in each direction, a tile across, a tile up or down, and a diagonal burst, in any order."""
    across, upright = [LEFT, RIGHT], [UP, DOWN]
    tiles = [SHIFTED[random.choice(arrows)] for arrows in (across, upright)]
    burst = (random.choice(across) + random.choice(upright)) * random.randint(1, 3)
    moves: list[Step] = [*across, *upright, *tiles, burst]
    random.shuffle(moves)
    return moves


def viewer(program: Path, map_name: str, glyphs: str, random: Random) -> Plan:
    """Moves with no panel, with each panel, and with two at once. The screen is resized twice on the way."""
    first_size, *later_sizes = random_sizes(random)
    steps = random_moves(random)
    resized_with = random.sample(PANELS, 2)
    for panel in random.sample(PANELS, len(PANELS)):
        # A resize could overtake a key. So it follows a key whose effect is always seen, as a move's is not.
        resize = [later_sizes.pop(0)] if panel in resized_with else []
        steps += [panel, *resize, *random_moves(random), panel]
    steps += [MINIMAP, INSPECTOR, *random_moves(random)[:3], INSPECTOR, MINIMAP, *random_moves(random)[:3]]
    at = f"{random.randint(20, 60)},{random.randint(8, 20)}"
    flags = ["--at", at, "--glyphs", glyphs, "--colors", "true", "--still", ONE_CELL_A_KEY]
    command: Command = [program, *MAPS[map_name], *flags]
    return Plan(command, [*command, "--no-shift"], first_size, steps)


def backend(panes: Path, random: Random) -> Plan:
    """Goes through the program's layouts twice, with two resizes on the way."""
    steps: list[Step] = [b" "] * (2 * PANES_STEPS)
    first_size, *later_sizes = random_sizes(random)
    for half, size in enumerate(later_sizes):
        steps.insert(half * PANES_STEPS + random.randrange(1, PANES_STEPS), size)
    seed = str(random.getrandbits(32))
    return Plan([panes, "ours", seed], [panes, "stock", seed], first_size, steps)
