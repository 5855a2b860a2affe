import ctypes
import math
import multiprocessing
import re
import sys
from pathlib import Path

import psutil
import pytest

NOTES = []


@pytest.fixture
def note():
    """Adds a line to the figures printed at the end."""
    return NOTES.append


@pytest.fixture
def peak_memory():
    """The bytes that a call adds at its peak, measured in a fork so that calls do not hide each other."""

    def measure(call):
        def child():
            ctypes.CDLL(None).malloc_trim(0)
            before = psutil.Process().memory_info().rss
            Path("/proc/self/clear_refs").write_text("5")  # resets the peak
            call()
            results.put(int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) * 1024 - before)

        if sys.platform != "linux":
            return math.nan
        context = multiprocessing.get_context("fork")
        results, process = context.SimpleQueue(), context.Process(target=child)
        process.start()
        process.join()
        assert process.exitcode == 0
        return results.get()

    return measure


def pytest_terminal_summary(terminalreporter):
    for line in NOTES:
        terminalreporter.write_line(line)
