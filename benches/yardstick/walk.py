"""Walks a square, one cell a key, and counts what the steps cost."""

from dataclasses import dataclass

from .cells import Looks, Point, part_of
from .keys import DOWN, LEFT, MOVES, RIGHT, UP
from .rig import Rig

SIDE = 8
# With this flag the viewer takes no run of keys for a held key.
ONE_CELL_A_KEY = "--speed=0"


@dataclass(frozen=True)
class Costs:
    first_frame_bytes: float
    across_bytes: float
    up_or_down_bytes: float
    compressed_bytes: float
    cpu_microseconds: float


def walk(rig: Rig, at: Point, picture: Looks | None = None) -> Costs:
    """Every cell of every frame is checked against `picture`. Without one, the first frame must be there already."""
    if picture is not None:
        rig.wait_for(part_of(picture, at, rig.screen.size), "at first")
    rig.settle(0.2)
    first, compressed, cpu = rig.sent, rig.sent_compressed, rig.cpu_seconds()
    spent = {}
    for key, move in MOVES.items():
        before = rig.sent
        for _ in range(SIDE):
            at += move
            if picture is None:
                rig.seconds_to_answer(key, quiet=0.05)
            else:
                rig.press(key)
                rig.wait_for(part_of(picture, at, rig.screen.size), f"after a step to {at}")
                rig.settle(0.01)
        spent[key] = rig.sent - before
    return Costs(
        first_frame_bytes=first,
        across_bytes=(spent[RIGHT] + spent[LEFT]) / (2 * SIDE),
        up_or_down_bytes=(spent[DOWN] + spent[UP]) / (2 * SIDE),
        compressed_bytes=(rig.sent_compressed - compressed) / (4 * SIDE),
        cpu_microseconds=(rig.cpu_seconds() - cpu) * 1e6 / (4 * SIDE),
    )
