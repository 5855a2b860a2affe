"""Ctrl-C and SIGTERM, answered at once whatever the work is doing.

Python acts on a signal only between its own instructions, so a solver or a compiled loop could hold one for minutes.
The work therefore runs in a child process, and the parent does nothing but wait. Told to stop, it sends SIGTERM to
all that the command started. That ends them on the spot, which loses nothing, since files are written in one step.
Only a training job holds the signal, to save first.
"""

import ctypes
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import IO, NoReturn

GRACE = 1.5  # seconds for a training job to finish its update and save
STOPPED = "Stopped. Type the same command again to continue."
_cancellations: IO[str] | None = None  # commands that the child leaves for the parent, a line each


def supervised(work: Callable[[], int]) -> NoReturn:
    """Do the work, and exit with the status that it returns."""
    global _cancellations
    if not hasattr(os, "fork"):  # Windows
        try:
            sys.exit(work())
        except KeyboardInterrupt:
            print(STOPPED, file=sys.stderr)
            sys.exit(128 + signal.SIGINT)

    _cancellations = tempfile.TemporaryFile("a+")  # noqa: SIM115
    # A shell's background jobs ignore Ctrl-C, and so must we.
    stops = {number for number in (signal.SIGINT, signal.SIGTERM) if signal.getsignal(number) != signal.SIG_IGN}
    signal.signal(signal.SIGCHLD, lambda *_: None)
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {*stops, signal.SIGCHLD})
    _adopt_orphans()
    sys.stdout.flush()
    parent = os.getpid()
    if child := os.fork():
        os._exit(_watch(child, stops))

    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # workers inherit this, and so print no tracebacks
    signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    # joblib's helper would complain of each semaphore that it tidies away after a stop.
    os.environ["PYTHONWARNINGS"] = ",".join(filter(None, (os.getenv("PYTHONWARNINGS"), "ignore:resource_tracker")))
    end_with(parent)
    sys.exit(work())


def cancel_with(command: list[str]) -> None:
    """Have this run if the user stops the program: it ends work that is not on this machine."""
    if _cancellations:
        print(json.dumps(command), file=_cancellations, flush=True)


def end_with(parent: int) -> None:
    """A process would otherwise train on, unseen, after its command was killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(GRACE)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _adopt_orphans() -> None:
    """So that a worker can still be found after the process that started it has gone."""
    if sys.platform == "linux":
        set_child_subreaper = 36
        ctypes.CDLL(None).prctl(set_child_subreaper, 1, 0, 0, 0)


def _watch(child: int, stops: set[signal.Signals]) -> int:
    """Wait for the child's end or a signal to stop. Returns the program's exit status."""
    while (number := signal.sigwait({*stops, signal.SIGCHLD})) == signal.SIGCHLD:
        if (status := _status_of(child)) is None:
            continue
        if status >= 0:
            return status
        number = -status
        break

    _end_descendants()
    if sys.stderr.isatty():
        print("\r\x1b[2K\x1b[?25h", end="", file=sys.stderr)  # wipe the progress bar, and show the cursor again
    if number in stops:
        message = _cancel_elsewhere() or STOPPED
    else:
        cause = ", perhaps for lack of memory" if number == signal.SIGKILL else ""
        message = f"Error: the system ended the program with {signal.Signals(number).name}{cause}."
    with suppress(OSError):  # Ctrl-C also ends whatever the output is piped to
        print(message, file=sys.stderr, flush=True)
    return 128 + number


def _status_of(child: int) -> int | None:
    """Negative if a signal ended it, and None while it runs. Adopted processes that have ended are cleared away."""
    while (ended := os.waitpid(-1, os.WNOHANG))[0]:
        if ended[0] == child:
            return os.waitstatus_to_exitcode(ended[1])
    return None


def _end_descendants() -> None:
    deadline = time.monotonic() + GRACE
    import psutil

    def running(process: psutil.Process) -> bool:
        with suppress(psutil.Error):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        return False

    told: list[psutil.Process] = []
    while time.monotonic() < deadline:
        for process in psutil.Process().children(recursive=True):
            if process not in told:
                told.append(process)
                with suppress(psutil.Error):
                    process.terminate()
        if not any(map(running, told)):
            break
        time.sleep(0.02)
    for process in (*told, *psutil.Process().children(recursive=True)):
        with suppress(psutil.Error):
            if "resource_tracker" not in " ".join(process.cmdline()):  # it frees joblib's semaphores, then ends
                process.kill()


def _cancel_elsewhere() -> str:
    """Returns what the user must know if that fails."""
    assert _cancellations
    _cancellations.seek(0)
    left = []
    for command in map(json.loads, _cancellations):
        try:
            subprocess.run(command, check=True, timeout=30)
        except (OSError, subprocess.SubprocessError):
            left.append(" ".join(command))
    return f"Error: the cluster's jobs may still be running. End them with: {'; '.join(left)}" if left else ""
