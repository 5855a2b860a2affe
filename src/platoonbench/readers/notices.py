"""What a user should know about how their files were read."""

import multiprocessing
import sys
from collections.abc import Sequence
from functools import cache

LISTED = 30


@cache
def notify(message: str) -> None:
    """Say it once, however many jobs read the file: workers leave it to the process that started them."""
    if multiprocessing.parent_process() is None:
        print(message, file=sys.stderr)


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - LISTED:,} more" if len(names) > LISTED else ""
    return ", ".join(names[:LISTED]) + more
