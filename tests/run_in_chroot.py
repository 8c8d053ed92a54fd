"""Runs a static build in a chroot that holds nothing else but one map: no libraries, no /dev, no /proc and no /tmp.

usage: run_in_chroot.py PROGRAM
It needs Linux, util-linux's `unshare`, and either root or user namespaces.
"""

import json
import os
import pty
import select
import shutil
import subprocess
import sys
import tempfile
import termios
import time
from pathlib import Path

PATIENCE_SECONDS = 10
MAP = "1 2 3\n4 5 6\n"


def require(holds: bool, fault: str) -> None:
    if not holds:
        sys.exit(f"run_in_chroot.py: {fault}")


def inside(root: Path, *arguments: str) -> list[str]:
    """Returns a command that runs the program in the chroot, with an empty environment."""
    as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
    return ["env", "-i", "unshare", *as_root, f"--root={root}", "/tilescroll", *arguments]


def output_of(root: Path, *arguments: str) -> str:
    done = subprocess.run(inside(root, *arguments), capture_output=True, text=True, timeout=PATIENCE_SECONDS)
    require(done.returncode == 0, f"{arguments[0]} exited with {done.returncode}: {done.stderr}")
    return done.stdout


def wait_for(terminal: int, text: str) -> None:
    """Reads what the viewer draws, until some of it is `text`."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    drawn = b""
    while text.encode() not in drawn:
        require(time.monotonic() < deadline, f"the viewer did not show {text!r}, and ended on {drawn[-300:]!r}")
        if select.select([terminal], [], [], 0.1)[0]:
            drawn += os.read(terminal, 1 << 16)


def check_commands(root: Path) -> None:
    rows = output_of(root, "render", "map.txt", "--colors", "none").splitlines()
    require([len(row) for row in rows] == [24] * 8, f"render printed {rows}")
    output_of(root, "render", "map.txt", "-o", "map.png")
    require((root / "map.png").read_bytes().startswith(b"\x89PNG"), "render -o saved no PNG")
    info = json.loads(output_of(root, "info", "--json", "map.txt"))
    require((info["width"], info["height"]) == (3, 2), f"info printed {info}")


def check_viewer(root: Path) -> None:
    terminal, device = pty.openpty()
    termios.tcsetwinsize(device, (24, 80))
    viewer = subprocess.Popen(inside(root, "map.txt"), stdin=device, stdout=device, stderr=device)
    try:
        wait_for(terminal, "map.txt")
        (root / "map.txt").write_text(MAP * 2)
        wait_for(terminal, "reloaded")
        os.write(terminal, b"?")
        wait_for(terminal, "Backspace")
        os.write(terminal, b"q")
        require(viewer.wait(PATIENCE_SECONDS) == 0, f"the viewer exited with {viewer.returncode}")
    finally:
        viewer.kill()


def main() -> None:
    require(len(sys.argv) == 2, "name the program, and nothing else")
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        shutil.copy(sys.argv[1], root / "tilescroll")
        (root / "map.txt").write_text(MAP)
        check_commands(root)
        check_viewer(root)
    print("render, info and the viewer run in an empty chroot")


if __name__ == "__main__":
    main()
