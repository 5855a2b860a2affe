import os

from hypothesis import settings

# No test may reach a real service or a user's account.
os.environ.update(WANDB_MODE="offline", WANDB_ERROR_REPORTING="false", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
os.environ.pop("WANDB_API_KEY", None)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")
