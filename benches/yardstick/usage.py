"""The time and memory that a whole run of a program takes."""

import subprocess
import tempfile
import time
from dataclasses import dataclass

from .setup import ENVIRONMENT, Command, Failure


@dataclass(frozen=True, order=True)
class Usage:
    seconds: float
    peak_bytes: int

    def __sub__(self, other: "Usage") -> "Usage":
        return Usage(self.seconds - other.seconds, self.peak_bytes - other.peak_bytes)

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.peak_bytes / 1e6:,.0f} MB"


def usage(command: Command, status: int = 0) -> Usage:
    """The program must end with `status`."""
    # A child of this process would count this process's memory as its own. GNU time is small.
    with tempfile.NamedTemporaryFile("r") as report:
        start = time.monotonic()
        timed: Command = ["time", "--quiet", "--format=%M", f"--output={report.name}", *command]
        done = subprocess.run(timed, env=ENVIRONMENT, capture_output=True, text=True, check=False)
        seconds = time.monotonic() - start
        if done.returncode != status:
            raise Failure(f"{command[0]} ended with status {done.returncode}: {done.stderr.strip()}")
        return Usage(seconds, 1024 * int(report.read()))


def fastest_of_three(command: Command) -> Usage:
    return min(usage(command) for _ in range(3))
