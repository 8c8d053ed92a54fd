"""The benchmarks that need only Rust."""

import subprocess

from ..setup import ROOT, Setup


def cargo_bench(_: Setup) -> str:
    """What `cargo bench --bench scroll` prints, always for this checkout.

    Stock ratatui and ours draw the same widget on the bundled maps, into memory. "Plain diff" is what `--no-shift`
    sends. The frames go through `Presenter::draw`, which spends up to 40 bytes a step on leaving the terminal clean.
    The viewer does not.
    """
    return output_of("scroll")


def backend(_: Setup) -> str:
    """What `cargo bench --bench backend` prints, always for this checkout."""
    return output_of("backend")


def game(_: Setup) -> str:
    """What `cargo bench --bench game` prints, always for this checkout.

    The processor time of a change and of drawing the widget after it, over 500 frames, on the map of examples/glade.rs.
    Its tiles are 16 pixels wide, and each sprite is as large as a tile.
    """
    return output_of("game")


def output_of(name: str) -> str:
    output = subprocess.check_output(["cargo", "bench", "--quiet", "--bench", name], cwd=ROOT, text=True)
    return f"```text\n{output.rstrip()}\n```"
