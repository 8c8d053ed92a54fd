"""Other people's maps: the list in corpus.toml, and fetching them."""

import shutil
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from .setup import ROOT, Command, Failure

ZELDA = "zelda-tutorial/map/map_Floor.csv"
DESERT = "tiled/desert.tmx"
TOWN = "tmwa/maps/009-1.tmx"
CAVE = "tmwa/maps/099-8.tmx"
GAME = "tuxemon/maps"


@dataclass(frozen=True)
class Map:
    path: str
    tileset: str = ""
    tile_size: int = 0


@dataclass(frozen=True)
class Source:
    repository: str
    commit: str
    maps: Sequence[Map]
    root: str = ""
    archive: str = ""
    only: Sequence[str] = ("",)


@cache
def sources() -> dict[str, Source]:
    manifest = tomllib.loads((ROOT / "benches/corpus.toml").read_text("utf-8"))
    return {
        name: Source(**fields | {"maps": [Map(**entry) for entry in fields["maps"]]})
        for name, fields in manifest.items()
    }


def maps() -> dict[str, Map]:
    """By their paths in the corpus folder."""
    return {f"{name}/{entry.path}": entry for name, source in sources().items() for entry in source.maps}


def existing(path: Path) -> Path:
    if not path.exists():
        raise Failure(f"{path} is missing: run `measure.py fetch`, or give --corpus")
    return path


def arguments(corpus: Path, path: str) -> Command:
    """What tilescroll needs to open one of the maps."""
    entry, folder = maps()[path], corpus / Path(path).parts[0]
    tileset: Command = ["--tileset", folder / entry.tileset, "--tile-size", str(entry.tile_size)]
    return [existing(corpus / path), *(tileset if entry.tileset else [])]


def fetch(corpus: Path) -> None:
    """A source's folder appears only when it is whole, and one that is there already is left alone."""
    corpus.mkdir(parents=True, exist_ok=True)
    for name, source in sources().items():
        if (corpus / name).exists():
            continue
        print(f"fetching {source.repository}", file=sys.stderr)
        with tempfile.TemporaryDirectory(dir=corpus) as scratch:
            clone, copy = Path(scratch, "clone"), Path(scratch, "copy")
            check_out(source, clone)
            root = unpack(source, clone) if source.archive else clone / source.root
            for part in source.only:
                (copy / part).parent.mkdir(parents=True, exist_ok=True)
                shutil.move(root / part, copy / part)
            copy.rename(corpus / name)


def check_out(source: Source, clone: Path) -> None:
    """Downloads only the files that are needed, of only one commit."""
    paths = [source.archive] if source.archive else [str(Path(source.root, part)) for part in source.only]
    clone.mkdir()
    for step in (
        ["init", "--quiet"],
        ["remote", "add", "origin", f"https://github.com/{source.repository}"],
        ["sparse-checkout", "set", "--no-cone", *(f"/{path}" for path in paths)],
        ["fetch", "--quiet", "--depth=1", "--filter=blob:none", "origin", source.commit],
        ["checkout", "--quiet", source.commit],
    ):
        subprocess.run(["git", "-c", "core.autocrlf=false", *step], cwd=clone, check=True)


def unpack(source: Source, clone: Path) -> Path:
    """Returns the archive's outermost folder that has the source's maps."""
    unpacked, wanted = clone / "unpacked", Path(source.maps[0].path)
    with zipfile.ZipFile(clone / source.archive) as archive:
        archive.extractall(unpacked)
    found = sorted(unpacked.rglob(str(wanted)), key=lambda path: len(path.parts))
    if not found:
        raise Failure(f"{source.archive} has no {wanted}")
    return found[0].parents[len(wanted.parts) - 1]
