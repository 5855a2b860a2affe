"""The files that an environment's settings name, and those that belong to them."""

from pathlib import Path

from platoonbench.errors import require
from platoonbench.readers.roads.gmns import COMPANIONS, companion, holds_gmns
from platoonbench.world.settings import EnvSettings


def roads_file(given: str) -> Path:
    """A folder stands for its GMNS links."""
    path = Path(given)
    if not path.is_dir():
        return path
    found = [file for file in sorted(path.iterdir()) if file.name.lower() in ("link.csv", "links.csv")]
    require(found, f"env.roads: the folder {path} has no link.csv. Name the file of roads.")
    return found[0]


def input_files(settings: EnvSettings) -> dict[str, Path]:
    """Every file that the environment reads, by where a copy goes so that `KEY/NAME` can stand for the key's path."""
    files: dict[str, Path] = {}
    for key, given in settings.files().items():
        path = roads_file(given) if key == "roads" else Path(given)
        require(path.is_file(), f"env.{key}: there is no file {given}.")
        beside = [companion(path, kind) for kind in COMPANIONS] if key == "roads" and holds_gmns(path) else []
        folder = Path(key, Path(given).name if Path(given).is_dir() else "")
        files |= {(folder / file.name).as_posix(): file for file in (path, *beside) if file}
    return files
