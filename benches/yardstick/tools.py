"""Builds the programs that are measured, and the emulators."""

import filecmp
import shutil
import subprocess
from functools import cache
from pathlib import Path

from .setup import ROOT, SCRATCH, Command

PEERS = ROOT / "benches/.peers"
EMULATORS = ROOT / "benches/.emulators"


def cargo_build(crate: Path, target: Path, name: str, profile: str = "release") -> Path:
    flags: Command = ["--quiet", "--locked", "--profile", profile, "--target-dir", target, "--bin", name]
    subprocess.run(["cargo", "build", *flags], cwd=crate, check=True)
    return target / ("debug" if profile == "dev" else profile) / name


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


@cache
def build_wezterm() -> Path:
    return cargo_build(EMULATORS, SCRATCH, "wezterm-emulator", "dev")


@cache
def install_node_modules() -> Path:
    """Installs the emulators that come from npm, unless the same lock file has been installed already."""
    folder, lock = SCRATCH / "node", EMULATORS / "package-lock.json"
    # This copy is made last, so an installation that was cut short has none.
    installed_lock = folder / "node_modules/installed-lock.json"
    if not (installed_lock.exists() and filecmp.cmp(lock, installed_lock, shallow=False)):
        folder.mkdir(parents=True, exist_ok=True)
        for file in (lock, EMULATORS / "package.json"):
            shutil.copy(file, folder)
        flags = ["--loglevel=error", "--ignore-scripts", "--no-audit", "--no-fund"]
        subprocess.run(["npm", "ci", *flags], cwd=folder, stdout=subprocess.DEVNULL, check=True)
        shutil.copy(lock, installed_lock)
    return installed_lock.parent
