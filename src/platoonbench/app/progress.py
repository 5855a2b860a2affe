"""Progress and time left, read from the run folders, so that it works under any launcher."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from platoonbench.app.store.folders import CURVE, SUMMARY, TROUBLE, Folder

LOG_SECONDS = 15  # between lines, where there is no terminal to redraw


@contextmanager
def shown(folders: Sequence[Folder], updates: Sequence[int]) -> Iterator[None]:
    console, stop = Console(stderr=True), threading.Event()
    bar = Progress(
        BarColumn(24),
        TextColumn("{task.description}"),
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )
    task = bar.add_task("Starting", total=len(folders))

    def done() -> float:
        return sum(map(_share_done, folders, updates))

    def watch() -> None:
        before, started, printed = done(), time.monotonic(), time.monotonic()
        while not stop.wait(0.5):
            now, finished = done(), sum((folder.path / SUMMARY).exists() for folder in folders)
            text = f"{finished} of {len(folders)} runs finished, {now / len(folders):.0%} trained"
            if now > before:
                left = round((time.monotonic() - started) * (len(folders) - now) / (now - before))
                text += f", about {left // 60} min {left % 60} s left"
            else:
                started, text = time.monotonic(), f"{text}. Compiling and scoring baselines; later runs reuse both"
            bar.update(task, completed=now, description=text)
            if not console.is_terminal and time.monotonic() - printed >= LOG_SECONDS:
                console.print(text, soft_wrap=True, highlight=False)
                printed = time.monotonic()

    watcher = threading.Thread(target=watch, daemon=True)
    with bar if console.is_terminal else nullcontext():
        watcher.start()
        try:
            yield
        finally:
            stop.set()
            watcher.join()


def _share_done(folder: Folder, updates: int) -> float:
    if (folder.path / TROUBLE).exists():
        return 1
    with suppress(OSError, ValueError, IndexError):
        return int((folder.path / CURVE).read_text().splitlines()[-1].partition(",")[0]) / updates
    return 0
