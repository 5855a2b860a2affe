"""The global state that results may depend on, fixed for a while, so that any method repeats and resumes exactly."""

import random
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from types import ModuleType

import numpy as np


@contextmanager
def repeatable(seed: int) -> Iterator[None]:
    """Seed Python's, NumPy's and torch's generators. The caller's states come back afterwards.

    torch is left alone unless it is imported. It gets one thread.
    """
    with ExitStack() as undo:
        undo.callback(random.setstate, random.getstate())
        random.seed(seed)
        undo.callback(np.random.set_state, np.random.get_state())
        np.random.seed(seed)
        if torch := sys.modules.get("torch"):
            for generator in (torch.default_generator, *torch.cuda.default_generators):
                undo.callback(generator.set_state, generator.get_state())
                generator.manual_seed(seed)
            torch.cuda.manual_seed_all(seed)  # a GPU that is not yet in use has no generator above
            undo.enter_context(one_thread(torch))
        yield


@contextmanager
def one_thread(torch: ModuleType) -> Iterator[None]:
    """The number of threads changes how torch's sums round, and on a busy machine several are far slower."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
