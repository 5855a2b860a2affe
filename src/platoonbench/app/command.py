"""One command, from what was typed to its exit status."""

import os
import sys

from hydra.core.global_hydra import GlobalHydra

from platoonbench.app import arguments, composing, machine
from platoonbench.app.config import register_schema
from platoonbench.app.failures import short_errors
from platoonbench.app.launch import Launch, report_on

# Each job has one thread: that fixes the order of its sums, and lets a multirun fill the cores exactly.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def run(typed: list[str], conclude: bool = True) -> int:
    """Without `conclude`, the closing report is left out."""
    os.environ.update(ONE_THREAD, HYDRA_FULL_ERROR="1")  # errors come here, to be shortened
    try:
        with short_errors():
            return _run(typed, conclude)
    finally:
        GlobalHydra.instance().clear()


def _run(typed: list[str], conclude: bool) -> int:
    overrides, flags = arguments.split_arguments(typed)
    options = arguments.options_of(flags)
    folder = arguments.config_folder(options)
    if folder:  # so that its configs can name the code beside them, in every worker
        sys.path.append(str(folder))
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, (os.environ.get("PYTHONPATH"), str(folder))))
    register_schema()
    grids = arguments.grids(overrides, arguments.register_sweeps(folder))
    if arguments.only_shows(options):
        composing.show(grids, flags)
        return 0

    # Every grid is checked before the first starts.
    composer = composing.Composer(options, folder)
    batches = [batch for grid in grids for batch in composer.batches(grid)]
    machine.place_caches(batches[0].jobs[0].out / ".cache")
    launches = [Launch(batch) for batch in batches]

    succeeded = [launch.run() for launch in launches]
    if conclude:
        report_on([job for launch in launches for job in launch.jobs])
    return int(not all(succeeded))
