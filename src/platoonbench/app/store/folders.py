"""The folder of one scored thing: a training run, a baseline, or a policy on other scenarios."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from platoonbench.app import machine
from platoonbench.app.config import Config, as_yaml
from platoonbench.app.config.learners import as_plain
from platoonbench.app.failures import message_of
from platoonbench.errors import require
from platoonbench.files import UNFINISHED, DamagedFileError, digest, read_json, write_json, write_whole
from platoonbench.readers.inputs import input_files

RECORD, SUMMARY, SCORES, CURVE, NETWORK = "record.json", "summary.json", "scores.csv", "curve.csv", "network.json"
POLICY, TROUBLE = "policy.safetensors", "failure.txt"


@dataclass
class Folder:
    path: Path
    record: dict[str, Any]  # what it is: the fields of a study's `Run` that are known before it is scored
    network: dict[str, Any]

    def announce(self, config: Config) -> None:
        """Record what belongs here, with all that is needed to repeat it."""
        with suppress(DamagedFileError):
            found = read_json(self.path / RECORD)
            same = all(found[key] == self.record[key] for key in ("identity", "seed"))
            require(same, f"{self.path} holds another run. Move it away, or choose another out=.")
            # The same run may since have been given another label, or a map.
            if json.dumps(read_json(self.path / NETWORK)["network"]) != json.dumps(self.network):
                write_json(self.path / NETWORK, {"network": self.network})
            if json.dumps(found) != json.dumps(found | self.record):
                write_json(self.path / RECORD, found | self.record)
            return
        for place, file in input_files(config.env).items():
            write_whole(self.path / "inputs" / place, file.read_bytes())
        write_whole(self.path / "config.yaml", as_yaml(config))
        write_json(self.path / NETWORK, {"network": self.network})
        write_json(self.path / RECORD, self.record | {"config": as_plain(config), "versions": machine.versions()})

    def holds_other_inputs(self) -> bool:
        with suppress(DamagedFileError):
            return bool(read_json(self.path / RECORD).get("inputs") != self.record["inputs"])
        return False

    def lock(self, name: str = "") -> FileLock:
        """The system frees it when its holder dies, however that happens."""
        (self.path / ".locks").mkdir(parents=True, exist_ok=True)
        return FileLock(self.path / ".locks" / (name or "all"))

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Wait until no other process works here."""
        with self.lock():
            for pattern in ("checkpoint", "curve", "policy", "training", "scores", "summary"):
                for stale in self.path.glob(f".{pattern}*{UNFINISHED}"):
                    stale.unlink()
            (self.path / TROUBLE).unlink(missing_ok=True)
            with self.noting_failure():
                yield

    @contextmanager
    def noting_failure(self) -> Iterator[None]:
        """Leaves the cause behind, for the report to name."""
        try:
            yield
        except Exception as error:
            with suppress(OSError):
                write_whole(self.path / TROUBLE, message_of(error))
            raise

    def finish(self, summary: dict[str, Any], scores: str) -> None:
        """The summary comes last, and vouches for the other files."""
        write_whole(self.path / SCORES, scores)
        vouched = [name for name in (SCORES, CURVE, POLICY) if (self.path / name).exists()]
        write_json(
            self.path / SUMMARY,
            summary | {"files": {name: digest((self.path / name).read_bytes()) for name in vouched}},
        )


def summary_of(path: Path) -> dict[str, Any] | None:
    """The folder's summary, if it is finished and its files are as they were written."""
    with suppress(DamagedFileError, FileNotFoundError):
        summary = read_json(path / SUMMARY)
        if all(digest((path / name).read_bytes()) == expected for name, expected in summary["files"].items()):
            return summary
    return None


def trouble_of(path: Path) -> str:
    if (path / TROUBLE).exists():
        return (path / TROUBLE).read_text("utf-8")
    return "its files were changed or damaged." if (path / SUMMARY).exists() else "it has not finished."
