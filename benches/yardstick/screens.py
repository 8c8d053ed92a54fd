"""The terminals that programs are run in, each as a function from a size to a screen."""

from collections.abc import Callable
from functools import partial

from . import emulators
from .cells import Size
from .identity import ALACRITTY, GHOSTTY, UNKNOWN
from .screen import Screen

NewScreen = Callable[[Size], Screen]

UNKNOWN_TERMINAL: NewScreen = partial(Screen, identity=UNKNOWN)
KNOWN_TERMINAL: NewScreen = partial(Screen, identity=ALACRITTY)
LIBVTERM: NewScreen = partial(Screen, identity=None)
XTERM_JS_6_0: NewScreen = partial(Screen, identity=None, emulator=emulators.xterm_js_6_0)
XTERM_JS_6_1: NewScreen = partial(Screen, identity=None, emulator=emulators.xterm_js_6_1)
WEZTERM: NewScreen = partial(Screen, identity=None, emulator=emulators.wezterm)
# ghostty-web answers only with cursor reports. On a desktop, the program around the emulator says who it is.
GHOSTTY_WEB: NewScreen = partial(Screen, identity=None, emulator=emulators.ghostty)
DESKTOP_GHOSTTY: NewScreen = partial(Screen, identity=GHOSTTY, emulator=emulators.ghostty)
