"""The benchmark that needs only Rust."""

import subprocess

from ..setup import ROOT, Setup


def cargo_bench(_: Setup) -> str:
    """What `cargo bench` prints, always for this checkout."""
    output = subprocess.check_output(["cargo", "bench", "--quiet", "--bench", "scroll"], cwd=ROOT, text=True)
    return f"```text\n{output.rstrip()}\n```"
