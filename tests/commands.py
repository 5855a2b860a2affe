"""Running the program, in this process for speed or in its own where that matters."""

import contextlib
import io
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from platoonbench.app import command
from platoonbench.app.store import arenas, source

ROOT = Path(__file__).parents[1]
QUICK = ("env=toy", "train=smoke", "wandb.mode=disabled")
RESULTS = ("policy.safetensors", "scores.csv", "curve.csv")


class Outcome(NamedTuple):
    status: int
    text: str


def run(*arguments, conclude=False, status=0):
    """Without `conclude` it skips the closing report, which takes seconds to draw."""
    arenas._environment.cache_clear()
    source.forget()
    printed = io.StringIO()
    with contextlib.ExitStack() as stack:
        stack.enter_context(mock.patch.multiple(sys, argv=["platoonbench", *map(str, arguments)], path=list(sys.path)))
        stack.enter_context(mock.patch.multiple(sys, stdout=printed, stderr=printed))
        stack.enter_context(mock.patch.dict(os.environ))
        try:
            code, message = command.run(sys.argv[1:], conclude), ""
        except SystemExit as end:
            code, message = (1, end.code) if isinstance(end.code, str) else (end.code or 0, "")
    text = printed.getvalue() + message
    assert code == status, text
    assert "Traceback" not in text or "on purpose" in text
    return text


def start(*arguments, conclude=False, **options):
    # A shell's background jobs ignore Ctrl-C, and pass that on to their children.
    heed = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    program = [sys.executable, "-c", f"{heed}; from platoonbench.app.cli import main; main({conclude})"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.Popen([*program, *map(str, arguments)], start_new_session=True, **pipes, **options)


def finish(process):
    text = process.communicate(timeout=600)[0]
    return Outcome(process.returncode, text)


def wait_for(condition, process):
    while not condition():
        assert process.poll() is None, process.communicate()[0]
        time.sleep(0.005)


def run_folders(out):
    return sorted(out.glob("runs/*/*/seed-*"))


def results(out):
    """All that must repeat to the bit."""
    found = {
        (folder.relative_to(out), name): (folder / name).read_bytes() for folder in run_folders(out) for name in RESULTS
    }
    assert found
    return found


def read(path):
    return json.loads(path.read_text())
