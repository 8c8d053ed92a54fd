"""What a terminal sends for keys."""

from .cells import Point

UP, DOWN, RIGHT, LEFT = b"\x1b[A", b"\x1b[B", b"\x1b[C", b"\x1b[D"
PAGE_DOWN = b"\x1b[6~"
REDRAW = b"\x0c"
FOCUS_LOST, FOCUS_GAINED = b"\x1b[O", b"\x1b[I"
MINIMAP, ZOOM_OUT, QUIT = b"m", b"-", b"q"

MOVES = {RIGHT: Point(1, 0), DOWN: Point(0, 1), LEFT: Point(-1, 0), UP: Point(0, -1)}
