"""Whole commands, from start to exit."""

import subprocess
import sys

import pytest

from platoonbench.envs.environment import Environment
from platoonbench.readers.clock import clock_text
from platoonbench.world.settings import DAY_START, EnvSettings

PROGRAM = [sys.executable, "-m", "platoonbench"]


def timed(benchmark, *arguments):
    benchmark.pedantic(subprocess.run, ([*PROGRAM, *arguments],), {"check": True, "capture_output": True}, rounds=2)
    return benchmark.stats["min"]


@pytest.mark.benchmark(group="commands")
def test_help(benchmark, note):
    note(f"--help: {timed(benchmark, '--help'):.2f} s")


@pytest.mark.benchmark(group="commands")
@pytest.mark.parametrize("trips", [5000, 50_000])
@pytest.mark.parametrize("policy", ["aqmix", "lookahead"])
def test_plan(benchmark, policy, trips, tmp_path, note):
    day = Environment(EnvSettings(trucks=trips)).fresh_scenario(0)
    edges, lines = day.network.edges, ["truck,origin,destination,departure"]
    for truck, (first, last) in enumerate(
        zip(day.edges[day.offsets[:-1]], day.edges[day.offsets[1:] - 1], strict=True)
    ):
        lines.append(f"T{truck},{edges[first].tail},{edges[last].head},{clock_text(DAY_START + day.starts[truck])}")
    (tmp_path / "trips.csv").write_text("\n".join(lines))
    seconds = timed(benchmark, "task=plan", f"trips={tmp_path / 'trips.csv'}", f"policy={policy}", f"out={tmp_path}")
    note(f"task=plan with {policy}, {trips:,} trips: {seconds:.1f} s")
