"""The benchmarks that need only Rust."""

import subprocess

from ..setup import ROOT, Setup


def cargo_bench(_: Setup) -> str:
    """What `cargo bench --bench scroll` prints, always for this checkout."""
    return output_of("scroll")


def backend(_: Setup) -> str:
    """What `cargo bench --bench backend` prints, always for this checkout."""
    return output_of("backend")


def game(_: Setup) -> str:
    """What `cargo bench --bench game` prints, always for this checkout."""
    return output_of("game")


def output_of(name: str) -> str:
    output = subprocess.check_output(["cargo", "bench", "--quiet", "--bench", name], cwd=ROOT, text=True)
    return f"```text\n{output.rstrip()}\n```"
