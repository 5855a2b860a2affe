"""The global state that results may depend on, fixed for a while, so that any method repeats and resumes exactly."""

import random
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import numpy as np


@contextmanager
def repeatable(seed: int) -> Iterator[None]:
    """Seed Python's, NumPy's and torch's generators. The caller's states come back afterwards.

    torch is left alone unless it is imported. It gets one thread, since their number changes how its sums round.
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
            undo.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(1)
        yield
