"""Takes random walks with the viewer and the backend in other terminals' emulators, and checks every cell.

It needs a C compiler, libvterm's headers, Node.js 26 and zellij, and the programs that `cargo test` builds.
"""

import argparse
import os
import shutil
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from random import Random

from yardstick import screens, tools
from yardstick.cells import FULL_SCREEN
from yardstick.multiplexers import Through
from yardstick.setup import ROOT, Failure, matching
from yardstick.walks import plans
from yardstick.walks.comparison import Terminal, walk

TERMINALS = {
    "libvterm": Terminal(screens.LIBVTERM),
    "xterm.js 6.0": Terminal(screens.XTERM_JS_6_0),
    "xterm.js 6.1": Terminal(screens.XTERM_JS_6_1),
    "WezTerm": Terminal(screens.WEZTERM),
    "Ghostty": Terminal(screens.DESKTOP_GHOSTTY),
    "ghostty-web": Terminal(screens.GHOSTTY_WEB),
    "Zellij": Terminal(screens.LIBVTERM, Through.ZELLIJ),
}
# A walk sleeps for much of its time.
WALKS_AT_ONCE = 4


def parse_arguments() -> argparse.Namespace:
    built = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"), "debug")
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--bin", type=Path, default=built / "tilescroll", help="the viewer")
    parser.add_argument("--panes", type=Path, default=built / "examples/panes", help="the program with the backend")
    parser.add_argument("--seed", type=int, default=1, help="chooses the sizes and the steps")
    parser.add_argument("--only", default=".", metavar="REGEX", help="take only the walks whose names match")
    parser.add_argument("--patience", type=float, default=30, metavar="SECONDS", help="how long a screen may be wrong")
    return parser.parse_args()


def all_walks(arguments: argparse.Namespace) -> dict[str, tuple[plans.Plan, Terminal]]:
    """A walk's steps depend on only the seed and its name, so --only repeats them."""
    walks = {}
    for terminal_name, terminal in TERMINALS.items():
        for map_name in plans.MAPS:
            for glyphs in plans.GLYPHS:
                name = f"{terminal_name}: viewer, {map_name}, {glyphs}"
                random = Random(f"{arguments.seed} {name}")
                walks[name] = plans.viewer(arguments.bin.resolve(), map_name, glyphs, random), terminal
        name = f"{terminal_name}: backend"
        walks[name] = plans.backend(arguments.panes.resolve(), Random(f"{arguments.seed} {name}")), terminal
    return walks


def prepare(walks: list[tuple[plans.Plan, Terminal]]) -> None:
    """Checks for the programs, and builds the emulators, which walks that ran at once would all try to do."""
    for program in {plan.command[0] for plan, _ in walks}:
        if not Path(program).exists():
            raise Failure(f"{program} is missing: run `cargo build --bins --examples`")
    tools.build_emulator()
    for terminal in {terminal for _, terminal in walks}:
        if terminal.through is Through.ZELLIJ and not shutil.which("zellij"):
            raise Failure("zellij is not on the PATH")
        terminal.new_screen(FULL_SCREEN)


def main() -> int:
    arguments = parse_arguments()
    walks = all_walks(arguments)
    names = matching(arguments.only, walks)
    print(f"seed {arguments.seed}", flush=True)
    prepare([walks[name] for name in names])
    failed = 0
    with ProcessPoolExecutor(WALKS_AT_ONCE) as pool:
        results = {name: pool.submit(walk, *walks[name], arguments.patience) for name in names}
        for name, result in results.items():
            error = result.exception()
            failed += error is not None
            print(f"FAILED {name}: {error}" if error else f"ok     {name}", flush=True)
    print(f"{len(names) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (Failure, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"random_walks.py: {error}")
