"""Reading users' files at the stated limits."""

import time

import networkx as nx
import numpy as np
import pytest

from platoonbench import Environment, EnvSettings, read_trips


def timed(benchmark, note, name, call):
    start = time.process_time()
    benchmark.pedantic(call, rounds=1)
    note(f"{name}: {time.process_time() - start:.1f} CPU seconds")


@pytest.mark.parametrize("dated", [False, True])
def test_trips(benchmark, note, tmp_path, dated):
    network, random = Environment().network, np.random.default_rng(0)
    rows = ["truck,origin,destination,departure" + ",date,max_wait,deadline" * dated]
    for truck, (start, step, minute) in enumerate(random.integers([0, 1, 300], [41, 41, 1400], (200_000, 3)).tolist()):
        row = f"{truck},{network.hubs[start]},{network.hubs[(start + step) % 41]},{minute // 60}:{minute % 60:02}"
        rows.append(row + f",2027-03-{1 + truck % 28:02},{truck % 30},2027-04-01 12:00" * dated)
    (tmp_path / "trips.csv").write_text("\n".join(rows))
    timed(benchmark, note, f"200,000 trips, dated={dated}", lambda: read_trips(tmp_path / "trips.csv", network))


@pytest.mark.parametrize(("shape", "minutes", "hubs"), [((50, 100), 20, None), ((316, 316), 0.3, 30)])
def test_grids(benchmark, note, tmp_path, shape, minutes, hubs):
    roads = nx.convert_node_labels_to_integers(nx.grid_2d_graph(*shape)).edges
    times = np.random.default_rng(0).uniform(minutes / 2, minutes * 1.5, len(roads))
    rows = (f"{tail},{head},{taken:.2f}\n" for (tail, head), taken in zip(roads, times, strict=True))
    (tmp_path / "roads.csv").write_text("from,to,minutes\n" + "".join(rows))
    settings = EnvSettings(network="custom", roads=str(tmp_path / "roads.csv"), hubs=hubs)
    timed(benchmark, note, f"{np.prod(shape):,} nodes, hubs={hubs}", lambda: Environment(settings).fresh_scenario(0))
