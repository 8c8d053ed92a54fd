"""What every measure is given."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SCRATCH = ROOT / "target/yardstick"
# The programs are told nothing of the terminal that the measurement is started from.
ENVIRONMENT = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ} | {
    "TERM": "xterm-256color",
    "LANG": "C.UTF-8",
}

Command = Sequence[str | Path]


class Failure(Exception):
    """A measurement could not be made, or a program showed the wrong thing."""


@dataclass(frozen=True)
class Setup:
    program: Path
    corpus: Path
    only: str

    def chosen(self, names: Iterable[str]) -> list[str]:
        return matching(self.only, names)


def matching(only: str, names: Iterable[str]) -> list[str]:
    names = list(names)
    if matches := [name for name in names if re.search(only, name)]:
        return matches
    raise Failure(f"--only matches none of: {'; '.join(names)}")
