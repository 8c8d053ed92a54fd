"""Takes the steps of a plan in a terminal and in the reference, side by side."""

import re
import time
from dataclasses import dataclass

import numpy as np

from ..cells import Looks, Size, looks, with_rgb_colors
from ..keys import DOWN, ENTER, QUIT
from ..multiplexers import Through, wrapped
from ..rig import Rig
from ..screen import color_code
from ..screens import UNKNOWN_TERMINAL, NewScreen
from ..setup import Failure
from .plans import Plan, Step

# With a delay, some answers are still on their way when the program is told to quit.
ROUND_TRIP_MS = 10
# The viewer sleeps for less than this between the frames that one step causes.
IDLE_SECONDS = 0.03
# This script stands for the user's shell. It counts the bytes that reach it before Enter does.
SHELL = r"""
"$@"
printf '\033[H\033[Jended with status %s.\n' $?
IFS= read -r unread
printf '\033[H\033[Jleft %s bytes unread.\n' ${#unread}
exec sleep 600
"""


@dataclass(frozen=True)
class Terminal:
    new_screen: NewScreen
    through: Through = Through.NOTHING


def walk(plan: Plan, terminal: Terminal, patience: float) -> None:
    """Raises a Failure at the first screen that is still wrong after `patience` seconds."""
    with (
        wrapped(["sh", "-c", SHELL, "sh", *plan.command], terminal.through) as command,
        Rig(command, terminal.new_screen(plan.size), ROUND_TRIP_MS) as tested,
        Rig(plan.reference, UNKNOWN_TERMINAL(plan.size)) as reference,
    ):
        comparison = Comparison(tested, reference, patience)
        comparison.check_first_frame()
        for number, step in enumerate(plan.steps, 1):
            comparison.check_step(number, step)
        comparison.check_quitting()


@dataclass(frozen=True)
class Comparison:
    tested: Rig
    reference: Rig
    patience: float

    def check_first_frame(self) -> None:
        # Both rigs are pumped, because a program that gets no answers may take its terminal for a silent one.
        end = time.monotonic() + self.patience
        while "q quit" not in self.reference.screen.text():
            self.pump()
            if time.monotonic() > end:
                raise Failure("the reference shows no status line")
        self.check_cells("in the first frame")

    def check_step(self, number: int, step: Step) -> None:
        for rig in (self.tested, self.reference):
            if isinstance(step, Size):
                # The end of the last frame may still be on its way.
                rig.rest(IDLE_SECONDS, self.patience)
                rig.resize(step)
            else:
                rig.press(step)
        action = f"a resize to {step}" if isinstance(step, Size) else f"the keys {step.decode()!r}"
        self.check_cells(f"after step {number}, {action}")

    def pump(self) -> bool:
        """True if either terminal received something."""
        self.reference.require_running()
        return self.tested.pump() | self.reference.pump()

    def wait_for_reference(self) -> None:
        """Until the reference has drawn a step, the two screens would be equal for no good reason."""
        start = idle_since = time.monotonic()
        while time.monotonic() - idle_since < IDLE_SECONDS:
            self.tested.pump()
            if self.reference.pump() or self.reference.link.is_busy() or not self.reference.is_asleep():
                idle_since = time.monotonic()
            if idle_since - start > self.patience:
                self.reference.require_running()
                raise Failure("the reference did not stop drawing")

    def check_cells(self, when: str) -> None:
        self.wait_for_reference()
        end = time.monotonic() + self.patience
        while len(wrong := np.argwhere(shown(self.tested) != shown(self.reference))):
            while not self.pump() and time.monotonic() < end:
                pass
            if time.monotonic() >= end:
                row, column = wrong[0]
                found, expected = (described(rig, column, row) for rig in (self.tested, self.reference))
                raise Failure(
                    f"{len(wrong)} wrong cells of {self.tested.screen.size} {when}: "
                    f"the first, at {column},{row}, is {found} and should be {expected}"
                )

    def check_quitting(self) -> None:
        # The arrow starts one more frame, so that the program has an answer to wait for.
        self.tested.press(DOWN)
        self.tested.run_for(ROUND_TRIP_MS / 2000)
        self.tested.press(QUIT)
        if status := self.number_from_shell(r"ended with status (\d+)\."):
            raise Failure(f"the program ended with status {status}")
        self.tested.press(ENTER)
        if unread := self.number_from_shell(r"left (\d+) bytes unread\."):
            raise Failure(f"the program left {unread} bytes of answers for the shell to read")

    def number_from_shell(self, pattern: str) -> int:
        def find() -> re.Match[str] | None:
            return re.search(pattern, self.tested.screen.text())

        self.tested.seconds_until(find, self.patience)
        if not (found := find()):
            raise Failure("the shell did not come back after q")
        return int(found[1])


def shown(rig: Rig) -> Looks:
    """Ghostty's emulator does not tell an indexed colour from its RGB."""
    return looks(with_rgb_colors(rig.screen.cells()))


def described(rig: Rig, column: int, row: int) -> str:
    glyph, fg, bg = rig.screen.cells()[row, column].tolist()
    return f"{chr(glyph)!r} with SGR {color_code(fg, 38)};{color_code(bg, 48)}"
