"""Where hubs lie on a page."""

import numpy as np
from scipy import sparse

from platoonbench.arrays import Floats
from platoonbench.world.network import Network


def is_placed(network: Network) -> bool:
    return len(network.positions) == len(network.hubs)


def layout(network: Network) -> Floats:
    """Each hub's x and y from 0 to 1, at one scale. Without positions, distances on the page follow travel times."""
    if is_placed(network):
        points = np.array([network.positions[hub] for hub in network.hubs])
        points = points * (np.cos(np.radians(points[:, 1].mean())) if network.geographic else 1, 1)
    else:
        points = _by_travel_time(network)
    return np.asarray((points - points.min(axis=0)) / (np.ptp(points, axis=0).max() or 1))


def _by_travel_time(network: Network) -> Floats:
    count = len(network.hubs)
    roads = sparse.csr_array((network.minutes, (network.tails, network.heads)), (count, count))
    times = sparse.csgraph.shortest_path(roads, directed=False)
    times = np.minimum(times, 1.2 * times[np.isfinite(times)].max())  # parts that do not connect lie apart
    squares = times**2 - (times**2).mean(axis=0)
    axes, sizes, _ = np.linalg.svd(_sketch(squares - squares.mean(axis=1, keepdims=True)), full_matrices=False)
    points = axes[:, :2] / np.ptp(axes[:, 0]) * times.max() * (1, (sizes[1] / sizes[0]) ** 0.25)
    weights = np.divide(1, times**2, where=times > 0, out=np.zeros_like(times))
    for _ in range(min(200, 10**8 // count**2)):  # stress majorisation
        pull = weights * times / np.hypot(*(axis[:, None] - axis for axis in points.T)).clip(1e-9)
        moved = (weights @ points + pull.sum(axis=1)[:, None] * points - pull @ points) / weights.sum(axis=1)[:, None]
        points = (points + moved) / 2
    return np.asarray(points)


def _sketch(matrix: Floats) -> Floats:
    """A few columns with nearly the matrix's leading directions."""
    return np.asarray(matrix @ (matrix @ np.random.default_rng(0).standard_normal((len(matrix), 8))))
