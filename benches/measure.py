"""Prints the tables of docs/performance.md, and others whose method is in their measure's docstring."""

import argparse
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from yardstick import corpus, page
from yardstick.measures import (
    bench,
    browsing,
    game,
    godot,
    heavy,
    idle,
    lag,
    large,
    memory,
    objects,
    opening,
    parallax,
    pixel_lag,
    pixels,
    questions,
    render,
    scenes,
    situations,
    steps,
    terminals,
)
from yardstick.setup import ROOT, Failure, Setup
from yardstick.tools import build_tilescroll

MEASURES: dict[str, Callable[[Setup], str]] = {
    "steps": steps.beside_peers,
    "small": steps.on_small_screens,
    "minimap": steps.with_minimap,
    "idle": idle.left_alone,
    "lag": lag.beside_peers,
    "situations": situations.on_both_links,
    "quit": lag.quitting,
    "pixels": pixels.beside_chafa,
    "parallax": parallax.sharp_and_blurred,
    "pixel-lag": pixel_lag.beside_half_blocks,
    "heavy": heavy.while_painting,
    "terminals": terminals.scrolled_and_fresh,
    "bench": bench.cargo_bench,
    "backend": bench.backend,
    "game-cpu": bench.game,
    "game-lag": game.beside_viewer,
    "open": opening.first_frames,
    "render": render.beside_tmxrasterizer,
    "godot": godot.beside_godot_and_tiled,
    "large": large.loading,
    "large-view": large.viewing,
    "memory": memory.by_kind,
    "browse": browsing.list_and_jumps,
    "scenes": scenes.listing,
    "visits": memory.while_browsing,
    "find": questions.beside_pytmx,
    "survey": questions.surveying,
    "diff": questions.comparing,
    "review": questions.reviewing,
    "objects": objects.with_and_without,
}
COMMANDS = {name: (measure.__doc__ or "").partition("\n")[0] for name, measure in MEASURES.items()} | {
    "all": "All of the above.",
    "fetch": "Fills the corpus folder with the maps that corpus.toml names.",
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="commands:\n" + "\n".join(f"  {name:12}{summary}" for name, summary in COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("commands", nargs="+", choices=COMMANDS, metavar="COMMAND")
    parser.add_argument("--bin", type=Path, help="the program to measure (default: a release build of this checkout)")
    parser.add_argument(
        "--corpus",
        type=Path,
        default=os.environ.get("TILESCROLL_CORPUS", ROOT / "target/corpus"),
        help="the folder of other people's maps (default: $TILESCROLL_CORPUS, or target/corpus)",
    )
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--only", default="", metavar="REGEX", help="measure only the cases whose names match")
    choice.add_argument("--write", action="store_true", help="also rewrite the tables that docs/performance.md has")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    if "fetch" in arguments.commands:
        corpus.fetch(arguments.corpus)
    names = [name for name in MEASURES if name in arguments.commands or "all" in arguments.commands]
    if not names:
        return
    setup = Setup((arguments.bin or build_tilescroll()).resolve(), arguments.corpus.resolve(), arguments.only)
    for name in names:
        tables = MEASURES[name](setup)
        print(tables, end="\n\n", flush=True)
        if arguments.write and not page.replace(name, tables):
            print(f"measure.py: {name} is only printed, as {page.PAGE.name} has no table for it", file=sys.stderr)


if __name__ == "__main__":
    try:
        main()
    except (Failure, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"measure.py: {error}")
