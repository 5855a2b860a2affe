"""The files that a task leaves for people. A task replaces only what it wrote itself, and only if that is unedited."""

import os
import re
import shutil
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path

from filelock import FileLock

from platoonbench.app.config import Job
from platoonbench.errors import InputError
from platoonbench.files import DamagedFileError, digest, files_named, read_json, write_json

HIDDEN = ".platoonbench"  # in the folder written to: each task's list of its files, its lock and its draft
ASIDE = f"{HIDDEN}/0.1.0"
# Release 0.1.0 kept no list. For each of its tasks: texts by which its folder is known, and the names that it wrote.
FIRST_RELEASE = {
    "plan": (
        {"summary.json": b'"gain_over_no_wait"', "schedule.csv": b"scenario,truck,hub,next_hub,arrive,wait,"},
        r"summary\.json|schedule\.csv",
    ),
    "replay": ({"replay.html": b'"tails":['}, r"replay\.(html|gif)|time-space\.(png|pdf)"),
    "report": (
        {"scores/networks.json": b'"format": 1'},
        r"scores/(networks\.json|runs\.json\.gz)|(attention|scale)\.\w+"
        r"|[^/]+/(comparison|differences|methods|learning|profiles|waiting|fig[4-7]-[a-z-]+)\.\w+",
    ),
    "policies": ({f"{ASIDE}/scores/networks.json": b'"format": 1'}, r"policies/[\w-]+\.safetensors"),
}


class Outputs:
    """All that `task` writes under `folder`.

    Make it before the work starts: the `names` known by then are refused at once if they are taken. Then write
    inside `with outputs.draft() as draft:`. Afterwards `written` lists the files in their final places.
    """

    def __init__(self, job: Job, task: str, folder: Path, names: Iterable[str] = ()) -> None:
        self.task, self.folder = task, folder
        self.written: list[Path] = []
        self._inputs = files_named(asdict(job.config))
        self._list = folder / HIDDEN / f"{task}.json"
        self._kept: list[str] = []
        self._refuse_taken(names)

    def keep(self, *patterns: str) -> None:
        """Earlier files that match these globs are still true. Any other that is not written again is removed."""
        self._kept += patterns

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """An empty folder to write in. Its files move into place together, once all are whole and none is refused."""
        draft = self.folder / HIDDEN / self.task
        draft.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(draft.with_suffix(".lock")):
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir()
            yield draft
            names = sorted(path.relative_to(draft).as_posix() for path in draft.rglob("*") if path.is_file())
            self._refuse_taken(names, f" Nothing was changed, and the new files wait in {draft}.")
            self._move_in(draft, names)
            shutil.rmtree(draft)

    def _refuse_taken(self, names: Iterable[str], note: str = "") -> None:
        listed = self._listed()
        for name in names:
            path = self.folder / name
            in_the_way = next(place for place in (path, *path.parents) if os.path.lexists(place))
            if in_the_way != path and in_the_way.is_dir():
                continue
            if self._is_input(path):
                cause = "is an input of this command"
            elif _holds(path, listed.get(name, ())) or self._from_first_release(name):
                continue
            elif name in listed:
                cause = "was edited after it was written"
            else:
                cause = f"was not written by platoonbench's {self.task}"
            key = "report" if self.task in ("report", "policies") else "out"
            raise InputError(f"{in_the_way} {cause}, so it is not replaced. Move it, or choose another {key}=.{note}")

    def _move_in(self, draft: Path, names: list[str]) -> None:
        self._set_aside(list(filter(self._from_first_release, names)))
        earlier = self._listed()
        new = {name: [_digest_of(draft / name)] for name in names}
        # Until the last file has moved, both versions count as ours, so a crash here leaves nothing to refuse.
        write_json(self._list, {"files": earlier | {name: earlier.get(name, []) + new[name] for name in names}})

        still_true = {path for pattern in self._kept for path in self.folder.glob(pattern)}
        kept = {}
        for name in sorted(earlier.keys() - new.keys()):
            path = self.folder / name
            if path in still_true or self._is_input(path):
                kept[name] = earlier[name]
            elif _holds(path, earlier[name]):
                self._remove(path)

        self.written = [self.folder / name for name in names]
        for name, path in zip(names, self.written, strict=True):
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(draft / name, path)
        write_json(self._list, {"files": dict(sorted((kept | new).items()))})

    def _listed(self) -> dict[str, list[str]]:
        """The digests of what this task wrote here, by name."""
        with suppress(DamagedFileError):
            files = read_json(self._list)["files"]
            # The list may have come with someone else's folder, and must not reach outside it.
            return {name: files[name] for name in files if not (Path(name).is_absolute() or ".." in Path(name).parts)}
        return {}

    def _is_input(self, path: Path) -> bool:
        return path.exists() and any(map(path.samefile, self._inputs))

    def _remove(self, path: Path) -> None:
        path.unlink()
        with suppress(OSError):  # at the first folder that is not empty
            for parent in path.relative_to(self.folder).parents[:-1]:
                (self.folder / parent).rmdir()

    def _from_first_release(self, name: str) -> bool:
        marks, names = FIRST_RELEASE.get(self.task, ({}, ""))
        with suppress(OSError):
            if re.fullmatch(names, name) and (self.folder / name).is_file() and not self._list.exists():
                return all(mark in (self.folder / marked).read_bytes() for marked, mark in marks.items())
        return False

    def _set_aside(self, names: list[str]) -> None:
        """Without a list there is no telling whether a file was edited, so each is kept."""
        aside = self.folder / ASIDE
        for name in names:
            (aside / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(self.folder / name, aside / name)
        if names:
            print(f"Copies of the files that platoonbench 0.1.0 wrote here are kept in {aside}.", file=sys.stderr)


def _holds(path: Path, digests: Collection[str]) -> bool:
    return path.is_file() and not path.is_symlink() and _digest_of(path) in digests


def _digest_of(path: Path) -> str:
    """Git may change the line endings of a report that is checked in, and that is no edit."""
    return digest(path.read_bytes().replace(b"\r\n", b"\n"))
