"""A baseline of your own.

python run.py --config-dir examples/own_baseline task=evaluate baseline=patient
"""

from platoonbench.world.protocols import Policy


class Patient(Policy):
    """Waits for any partner while alone, and in company for one in the next few buckets."""

    def __init__(self, buckets):
        self.buckets = buckets

    def act(self, seen):
        here, due = seen.values[:, 0], seen.values[:, 1:]
        waits = ((here == 0) & due.any(axis=1)) | due[:, : self.buckets].any(axis=1)
        return ~waits
