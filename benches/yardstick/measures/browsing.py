"""From a key to the finished screen, in a whole game's folder."""

import time
from collections import defaultdict
from collections.abc import Iterator
from statistics import median

from .. import game
from ..game import QUIET_SECONDS, Answer, Browser
from ..keys import BACKSPACE, DOWN, ENTER, SEARCH
from ..kitty import GLYPH_FLAGS, HALF_BLOCKS, PIXELS
from ..page import Row, table
from ..setup import Setup

STARTS = 10
# Of how many maps one is jumped to. Each takes some seconds.
ONE_IN = {HALF_BLOCKS: 1, PIXELS: 4}

# What was done, and how long it took.
Timings = Iterator[tuple[str, Answer]]


def starts(setup: Setup, glyphs: str) -> Timings:
    for _ in range(STARTS):
        start = time.monotonic()
        with Browser(setup, glyphs) as browser:
            browser.wait_until("the list", browser.is_listing)
            yield "The list shows", Answer(time.monotonic() - start, browser.cpu_seconds(), "")


def previews(setup: Setup, glyphs: str) -> Timings:
    with Browser(setup, glyphs) as browser:
        browser.wait_until("the first preview", browser.previewed)
        browser.come_to_rest(QUIET_SECONDS)
        unseen = browser.names - {browser.previewed()}
        while unseen:
            answer = browser.answer(DOWN, unseen)
            unseen.remove(answer.name)
            yield "A preview", answer


def jumps(setup: Setup, glyphs: str) -> Timings:
    with Browser(setup, glyphs) as browser:
        browser.wait_until("the list", browser.is_listing)
        for name in game.names(setup)[:: ONE_IN[glyphs]]:
            browser.select(name)
            browser.come_to_rest(QUIET_SECONDS)
            yield "Enter in the list", browser.answer(ENTER, {name})
            yield from through_a_door(setup, browser, name)


def through_a_door(setup: Setup, browser: Browser, name: str) -> Timings:
    """From the open map `name` to another map's door that leads here, through it, and back."""
    door = f"transition_teleport {name}"
    neighbours = game.maps_that_match(setup, door)
    # A match in the open map would come first.
    if not neighbours or name in neighbours:
        return
    browser.press(SEARCH + door.encode())
    browser.wait_until("the matches", lambda: f" of {door}" in browser.screen.text())
    browser.come_to_rest(QUIET_SECONDS)
    at_door = browser.answer(ENTER, neighbours)
    yield "Enter on a match in another map", at_door
    yield "Enter through a door", browser.answer(ENTER, browser.names - {at_door.name})
    yield "Backspace", browser.answer(BACKSPACE, {at_door.name})


def row(what: str, answers: list[Answer]) -> Row:
    worst = max(answers, key=lambda answer: answer.seconds)
    times, cpu_times = [each.seconds * 1e3 for each in answers], [each.cpu_seconds * 1e3 for each in answers]
    slowest = f"`{worst.name}`" if worst.name else ""
    return [what, slowest, len(answers), median(times), max(times), median(cpu_times), max(cpu_times)]


def list_and_jumps(setup: Setup) -> str:
    """The time to the list of a game's maps, to a preview, and to the end of each kind of jump.

    The viewer runs on Tuxemon's maps folder, which has 215 maps and two worlds, in the emulator of `pixels`, with the
    status line on and no limit on the link. The files are in the system's cache. The list's time is from the start of
    the program to its title. Each other time is from a key, pressed at rest, to the last byte before the viewer rests
    for 150 ms, once the title or the status line names the right map. In pixels that includes sharpening. The times
    include the emulator's own work, and the CPU time is the viewer's alone.

    Down previews each map after the first. Then each map is opened from the list, or every fourth in pixels. If only
    other maps have doors to it, a search for `transition_teleport NAME` lists them. Enter goes to the first, Enter goes
    through it, and Backspace returns.
    """
    cases = {
        f"{part.__name__}, {glyphs}": (part, glyphs) for glyphs in GLYPH_FLAGS for part in (starts, previews, jumps)
    }
    answers: dict[str, dict[str, list[Answer]]] = defaultdict(lambda: defaultdict(list))
    for part, glyphs in (cases[case] for case in setup.chosen(cases)):
        for what, answer in part(setup, glyphs):
            answers[glyphs][what].append(answer)
    headings = ["Runs", "Median, ms", "Worst, ms", "Median CPU, ms", "Worst CPU, ms"]
    return "\n\n".join(
        table([f"In {glyphs}", "Slowest map"], headings, (row(*each) for each in own.items()))
        for glyphs, own in answers.items()
    )
