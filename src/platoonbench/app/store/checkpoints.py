"""Saving a run as it goes, and continuing it."""

import signal
import sys
import threading
import time
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path

from platoonbench.app.store.folders import Folder
from platoonbench.files import DamagedFileError, read_arrays, write_arrays
from platoonbench.learning.training import Training

KEPT = 2  # the newest, and one to fall back on
PATIENCE = 50  # train at least this many times as long as saving takes
STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGUSR2") if hasattr(signal, name)]


class Checkpoints:
    def __init__(self, folder: Folder, training: Training, interval: float) -> None:
        self.folder, self.training, self.interval = folder, training, interval
        self.owner = [folder.record["identity"], folder.record["seed"]]
        self._started, self._due = time.process_time(), time.monotonic() + interval

    @property
    def cpu_seconds(self) -> float:
        """Spent on the updates so far, in this process and earlier ones."""
        return time.process_time() - self._started

    def resume(self) -> None:
        for path in self._files():
            try:
                state, about = read_arrays(path, "checkpoint")
                if about["owner"] != self.owner:
                    raise DamagedFileError(f"{path} belongs to another run.")
            except DamagedFileError as error:
                print(f"{error} Going back to an earlier point.", file=sys.stderr)
                path.replace(path.with_suffix(".unusable"))
            else:
                self.training.restore(state)
                self._started = time.process_time() - about["cpu_seconds"]
                return

    def save(self) -> None:
        started, path = time.monotonic(), self.folder.path / f"checkpoint-{self.training.update:09}.safetensors"
        write_arrays(path, "checkpoint", self.training.state(), {"owner": self.owner, "cpu_seconds": self.cpu_seconds})
        self.discard(keep=KEPT)
        self._due = time.monotonic() + (self.interval and max(self.interval, PATIENCE * (time.monotonic() - started)))

    def discard(self, keep: int = 0) -> None:
        for path in self._files()[keep:]:
            path.unlink()

    def updates(self) -> Generator[int, None, None]:
        """Train to the end. A signal waits for the update in hand and a checkpoint, then takes its usual course."""
        while self.training.update < self.training.train.updates:
            with _held_signals() as received:
                for update in self.training:
                    if received or time.monotonic() >= self._due:
                        self.save()
                    yield update
                    if received:
                        break

    def _files(self) -> list[Path]:
        return sorted(self.folder.path.glob("checkpoint-*.safetensors"), reverse=True)


@contextmanager
def _held_signals() -> Iterator[list[int]]:
    received: list[int] = []
    held = STOP_SIGNALS if threading.current_thread() is threading.main_thread() else []
    before = {number: signal.signal(number, lambda number, _: received.append(number)) for number in held}
    try:
        yield received
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
        for caught in received:
            signal.raise_signal(caught)
