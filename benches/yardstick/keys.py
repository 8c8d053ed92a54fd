"""What a terminal sends for keys."""

from .cells import Point

UP, DOWN, RIGHT, LEFT = b"\x1b[A", b"\x1b[B", b"\x1b[C", b"\x1b[D"
SHIFTED = {arrow: arrow.replace(b"[", b"[1;2") for arrow in (UP, DOWN, RIGHT, LEFT)}
PAGE_DOWN = b"\x1b[6~"
ENTER, BACKSPACE = b"\r", b"\x7f"
REDRAW = b"\x0c"
FOCUS_LOST, FOCUS_GAINED = b"\x1b[O", b"\x1b[I"
MINIMAP, HELP, ZOOM_IN, ZOOM_OUT = b"m", b"?", b"+", b"-"
INSPECTOR, LAYERS = b"i", b"v"
NEXT_GLYPHS, LIST_MAPS, SEARCH = b"p", b"f", b"/"
QUIT, INTERRUPT = b"q", b"\x03"
# What shows that a key's panel is open.
PANEL_TITLES = {HELP: "─ keys ─", MINIMAP: "─ map ─"}

MOVES = {RIGHT: Point(1, 0), DOWN: Point(0, 1), LEFT: Point(-1, 0), UP: Point(0, -1)}
