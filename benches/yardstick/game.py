"""A whole game's folder of maps, and the viewer as it browses them."""

import json
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from . import corpus
from .cells import FULL_SCREEN
from .keys import ENTER, LIST_MAPS
from .kitty import GLYPH_FLAGS, KittyScreen
from .rig import Rig
from .setup import ENVIRONMENT, Command, Failure, Setup

# The viewer sharpens from 100 ms after a move.
QUIET_SECONDS = 0.15


def folder(setup: Setup) -> Path:
    return corpus.existing(setup.corpus / corpus.GAME)


def maps(setup: Setup) -> list[Path]:
    """Without the worlds, which only put these together."""
    return sorted(folder(setup).glob("*.tmx"))


def names(setup: Setup) -> list[str]:
    """All that the viewer lists."""
    return sorted(path.name for path in folder(setup).iterdir() if path.suffix in (".tmx", ".world"))


def maps_that_match(setup: Setup, what: str) -> set[str]:
    command: Command = [setup.program, "find", what, folder(setup), "--json"]
    done = subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True, check=False)
    if not done.stdout:
        raise Failure(f"`find {what}` ended with status {done.returncode}: {done.stderr.strip()}")
    return {Path(match["file"]).name for match in json.loads(done.stdout)}


@dataclass(frozen=True)
class Answer:
    """From a key to the finished screen."""

    seconds: float
    cpu_seconds: float
    # The map that it ended on.
    name: str


class Browser(Rig):
    """The viewer on the game's folder. It starts in the list."""

    def __init__(self, setup: Setup, glyphs: str) -> None:
        command: Command = [setup.program, folder(setup), "--colors", "true", "--still", *GLYPH_FLAGS[glyphs]]
        self.names = set(names(setup))
        super().__init__(command, KittyScreen(FULL_SCREEN))

    def pump(self) -> bool:
        """A whole screen may come in one burst, so it counts as heard only when the emulator has taken all of it."""
        if heard := super().pump():
            self.last_heard = time.monotonic()
        return heard

    def is_listing(self) -> bool:
        return self.screen.first_line().startswith(f"┌─ {len(self.names)} maps")

    def previewed(self) -> str | None:
        """The name in the preview's title."""
        return self.name_in(self.screen.first_line())

    def opened(self) -> str | None:
        """The name in the status line, unless the map is only on its way."""
        line = self.screen.last_line()
        return None if " opening " in line else self.name_in(line)

    def shown_map(self) -> str | None:
        return self.opened() or self.previewed()

    def name_in(self, line: str) -> str | None:
        return next((word for word in line.split() if word in self.names), None)

    def select(self, name: str) -> None:
        """Types a name into the list, and waits for its preview."""
        self.press((LIST_MAPS if self.opened() else b"") + name.encode())
        self.wait_until(f"the preview of {name}", lambda: self.previewed() == name and not self.opened())

    def visit(self, name: str) -> None:
        self.select(name)
        self.answer(ENTER, {name})

    def answer(self, key: bytes, expected: set[str]) -> Answer:
        """Presses a key that leads to one of the `expected` maps, in a preview or on the whole screen."""
        before, cpu, start = (self.opened(), self.previewed()), self.cpu_seconds(), time.monotonic()
        self.press(key)
        self.wait_until(
            f"{key!r} to lead from {before} to {min(expected)}",
            lambda: self.shown_map() in expected and (self.opened(), self.previewed()) != before,
        )
        self.come_to_rest(QUIET_SECONDS)
        return Answer(self.last_heard - start, self.cpu_seconds() - cpu, str(self.shown_map()))
