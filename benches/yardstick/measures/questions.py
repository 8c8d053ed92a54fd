"""These measures time `find`, `info`, `check` and `tiles` on a game's folder, and `diff` on large maps and with git."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from PIL import Image, ImageOps

from .. import game
from ..generated import LARGE, generated
from ..page import Row, table
from ..setup import ENVIRONMENT, Command, Failure, Setup
from ..usage import Usage, usage

RUNS = 5
HEADINGS = ["Median, s", "Worst, s", "Peak memory, MB"]
# With no image loader, pytmx decodes no images.
PYTMX = "import pytmx, sys\nfor path in sys.argv[1:]: pytmx.TiledMap(path)"
# This table gives the status that each command must end with. One of the game's worlds lacks a map.
COMMANDS = {
    "find teleport": 0,
    "find teleport --json": 0,
    "find map_type=town": 0,
    "find tile:core_outdoor/1": 0,
    "find nothing-has-this-name": 1,
    "info": 1,
}
# This table gives the map that zlib.tmx is compared with, and the status that `diff` must end with.
VERSIONS = {
    "Four tiles changed": ("few-changed.tmx", 1),
    "One tile in a hundred changed": ("scattered.tmx", 1),
    "Every tile changed": ("all-changed.tmx", 1),
    "The same, as CSV": ("csv.tmx", 0),
    "The same, renumbered": ("renumbered.tmx", 0),
}
# This table gives the command that each is timed beside, the status that it must end with, and the most times as long
# that it may take. The world that lacks a map fails `check`.
SURVEYS = {
    "check": ("info", 1, 1.3),
    "tiles": ("find tile:core_outdoor/1", 0, 2.0),
    "tiles --unused": ("find tile:core_outdoor/1", 0, 2.0),
}
COPIES = 10
MOST_GROWTH = 12.0
# Most of the game's towns and routes use this sheet.
SHEET = "gfx/tilesets/core_outdoor.png"


def runs_of(command: Command, status: int = 0) -> list[Usage]:
    return [usage(command, status) for _ in range(RUNS)]


def median_seconds(runs: list[Usage]) -> float:
    return median(run.seconds for run in runs)


def figures(runs: list[Usage]) -> Row:
    return [f"{median_seconds(runs):.3f}", f"{max(runs).seconds:.3f}", max(run.peak_bytes for run in runs) / 1e6]


def beside_pytmx(setup: Setup) -> str:
    """`find` and `info` on a game's folder, beside loading its maps with pytmx.

    Five runs of each whole command on Tuxemon's maps folder, whose files are in the system's cache. pytmx 3.32 loads
    each map without its images, on one core, and what Python takes to start and import it is left out. tilescroll also
    reads the two worlds, and `info` decodes the images. Both ratios are against pytmx's median.
    """
    loader, maps = [sys.executable, "-c", PYTMX], game.maps(setup)
    start = min(runs_of(loader))
    theirs = [run - start for run in runs_of([*loader, *maps])]
    rows: list[Row] = [[f"pytmx loads {len(maps)} maps", *figures(theirs), None, None]]
    for words in setup.chosen(COMMANDS):
        ours = runs_of([setup.program, *words.split(), game.folder(setup)], COMMANDS[words])
        gains = (median_seconds(theirs) / seconds for seconds in (median_seconds(ours), max(ours).seconds))
        rows.append([f"`{words} DIR`", *figures(ours), *(f"{gain:.1f}" for gain in gains)])
    return table(["Command"], [*HEADINGS, "Times as fast", "At worst"], rows)


def copy_maps(original: Path, game_copy: Path) -> list[Path]:
    """Copies a game, with its maps folder `COPIES` times over. The copies lie side by side, and share the art."""
    shutil.copytree(original.parent, game_copy, copy_function=shutil.copyfile)
    more = [game_copy / f"{original.name}{number}" for number in range(1, COPIES)]
    for folder in more:
        shutil.copytree(original, folder, copy_function=shutil.copyfile)
    return [game_copy / original.name, *more]


def surveying(setup: Setup) -> str:
    """`check` beside `info` and `tiles` beside `find`, on a game's folder and on ten copies of it.

    Five runs of each command, in turns with the one that it is timed beside, on Tuxemon's maps folder. "Times as long"
    compares their medians. "Growth" compares the median on ten copies with that on one.
    """
    rows: list[Row] = []
    with tempfile.TemporaryDirectory() as scratch:
        copies = copy_maps(game.folder(setup), Path(scratch) / "game")
        for words in setup.chosen(SURVEYS):
            other_words, status, most = SURVEYS[words]
            medians: list[float] = []
            for folders in (copies[:1], copies):
                command: Command = [setup.program, *words.split(), *folders]
                other: Command = [setup.program, *other_words.split(), *folders]
                turns = [(usage(command, status), usage(other, COMMANDS[other_words])) for _ in range(RUNS)]
                ours, theirs = [turn[0] for turn in turns], median_seconds([turn[1] for turn in turns])
                medians.append(median_seconds(ours))
                cost = [f"`{other_words}`: {theirs:.3f}", f"{medians[-1] / theirs:.2f}", f"{most:.1f}"]
                growth: Row = [f"{medians[1] / medians[0]:.1f}", f"{MOST_GROWTH:.0f}"] if medians[1:] else [None, None]
                rows.append([f"`{words}`", len(folders), *figures(ours), *cost, *growth])
    return table(["Command"], ["Copies", *HEADINGS, "Beside, s", "Times as long", "Target", "Growth", "Target"], rows)


def comparing(setup: Setup) -> str:
    """`diff` of two large maps, beside opening one.

    Five runs of `tilescroll diff` between the zlib TMX map of 4096x4096 tiles and another version of it. "Renumbered"
    gives the tileset another first number. Opening is `tilescroll info` on the first map, and both ratios are against
    its median.
    """
    old = generated(LARGE) / "zlib.tmx"
    opening = runs_of([setup.program, "info", old])
    rows: list[Row] = [["Opening one", *figures(opening), None, None]]
    for name in setup.chosen(VERSIONS):
        new, status = VERSIONS[name]
        ours = runs_of([setup.program, "diff", old, old.with_name(new)], status)
        costs = (seconds / median_seconds(opening) for seconds in (median_seconds(ours), max(ours).seconds))
        rows.append([name, *figures(ours), *(f"{cost:.1f}" for cost in costs)])
    return table(["Case"], [*HEADINGS, "Times as long", "At worst"], rows)


def commit_and_edit(original: Path, copy: Path) -> None:
    """Commits a copy of a game to a new repository. Then it touches every file, and mirrors one sheet."""
    shutil.copytree(original, copy, copy_function=shutil.copyfile)
    files = [path for path in copy.rglob("*") if path.is_file()]
    git: Command = ["git", "-C", copy, "-c", "user.name=Measure", "-c", "user.email=measure@example.com"]
    for words in ("init --quiet", "add --all", "commit --quiet --no-gpg-sign --no-verify --message Game"):
        subprocess.run([*git, *words.split()], env=ENVIRONMENT, check=True)
    for path in files:
        path.touch()
    with Image.open(copy / SHEET) as sheet:
        mirrored = ImageOps.mirror(sheet)
    mirrored.save(copy / SHEET)


def starts_of_git(command: Command, trace: Path) -> int:
    """Runs a `diff` that must find the edited sheet, and counts the git commands in git's own trace."""
    environment = ENVIRONMENT | {"GIT_TRACE": str(trace)}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if "the picture changed" not in done.stdout:
        raise Failure(f"`diff --rev` did not tell of the edited sheet: {done.stderr.strip()}")
    return trace.read_text().count("trace: built-in: git ")


def reviewing(setup: Setup) -> str:
    """`diff --rev` on a game's folder, beside `info` on it.

    Five runs of each command, in turns, on Tuxemon's maps folder in a new git repository. Since the commit every file
    has been touched, and one sheet has been edited. Both ratios are against the median of `info`.
    """
    with tempfile.TemporaryDirectory() as scratch:
        original, copy = game.folder(setup), Path(scratch) / "game"
        commit_and_edit(original.parent, copy)
        info: Command = [setup.program, "info", copy / original.name]
        diff: Command = [setup.program, "diff", "--rev", "HEAD", copy / original.name]
        starts = starts_of_git(diff, Path(scratch) / "trace")
        # One of the game's worlds lacks a map, which is trouble for `diff`.
        turns = [(usage(info, COMMANDS["info"]), usage(diff, 2)) for _ in range(RUNS)]
    checking, ours = [turn[0] for turn in turns], [turn[1] for turn in turns]
    costs = (seconds / median_seconds(checking) for seconds in (median_seconds(ours), max(ours).seconds))
    rows: list[Row] = [
        ["`info DIR`", *figures(checking), None, None, None],
        ["`diff --rev HEAD DIR`", *figures(ours), *(f"{cost:.1f}" for cost in costs), starts],
    ]
    return table(["Command"], [*HEADINGS, "Times as long", "At worst", "Starts of git"], rows)
