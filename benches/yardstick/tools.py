"""Builds the programs that are measured, and the emulator."""

import subprocess
from functools import cache
from pathlib import Path

from .setup import ROOT, SCRATCH, Command

PEERS = ROOT / "benches/.peers"


def cargo_build(crate: Path, target: Path, name: str) -> Path:
    command: Command = ["cargo", "build", "--quiet", "--release", "--locked", "--target-dir", target, "--bin", name]
    subprocess.run(command, cwd=crate, check=True)
    return target / "release" / name


def build_tilescroll() -> Path:
    return cargo_build(ROOT, ROOT / "target", "tilescroll")


def build_example(name: str) -> Path:
    subprocess.run(["cargo", "build", "--quiet", "--release", "--locked", "--example", name], cwd=ROOT, check=True)
    return ROOT / "target/release/examples" / name


@cache
def build_rust_peer(name: str) -> Path:
    return cargo_build(PEERS, SCRATCH, f"{name}-peer")


def build_c(source: Path, *flags: str) -> Path:
    built = SCRATCH / source.stem
    if not built.exists() or built.stat().st_mtime < source.stat().st_mtime:
        SCRATCH.mkdir(parents=True, exist_ok=True)
        subprocess.run(["cc", "-O2", "-Wall", "-Wextra", source, "-o", built, *flags], check=True)
    return built


def build_ncurses_peer() -> Path:
    return build_c(PEERS / "ncurses.c", "-lncursesw")


def build_emulator() -> Path:
    return build_c(Path(__file__).with_name("screen.c"), "-shared", "-fPIC", "-lvterm")
