"""Seeds for the global generators, so that a learner which draws from them repeats and resumes exactly."""

import random
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import numpy as np


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed Python's, NumPy's and, if it is in use, torch's generator. The caller's states come back afterwards."""
    with ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        random.seed(seed)
        stack.callback(np.random.set_state, np.random.get_state())
        np.random.seed(seed)
        if torch := sys.modules.get("torch"):
            generators = [torch.default_generator, *torch.cuda.default_generators]
            for generator in generators:
                stack.callback(generator.set_state, generator.get_state())
                generator.manual_seed(seed)
        yield
