"""The lookahead for trucks that only wait: a plan for one edge, with learned values for what lies beyond the hub.

Every truck that reads a hub's board makes the same plan, so they agree without talking. The plan splits the
trucks at or due at the hub into platoons, by dynamic programming. A platoon is worth its savings on every
edge that its members share, less their waits, plus the learned worth of meeting others further on. That
worth grows with the budget left, so it also prices the budget.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from platoonbench.arrays import Bools, Floats, Ints, compiled, compiled_kernel
from platoonbench.errors import require
from platoonbench.world.network import NO_EDGE, Network
from platoonbench.world.protocols import Messages, Observations, Policy
from platoonbench.world.settings import Rules

FEATURES = 9  # of a later edge; see `_map_routes`
# The weights: two linear maps of the features, then five scalars.
HEIGHT, RATE = 0, FEATURES
IDLE, SPREAD, HEIGHT_BY_SIZE, RATE_BY_SIZE, WAIT_PRICE, WEIGHTS = range(2 * FEATURES, 2 * FEATURES + 6)


class Terms(NamedTuple):
    minutes: Ints  # by edge
    log_minutes: Floats  # by edge, in units of five budgets
    log_traffic: Floats  # by edge
    c_u: float
    c_w: float
    budget: int


# The tree of the board's routes. Each node is a later edge; the last four fields describe the platoon at hand.
NODE = np.dtype(
    [(field, np.int32) for field in ("edge", "child", "sibling")]
    + [(field, np.float64) for field in ("saving", "height", "rate", "worth")]
    + [(field, np.int32) for field in ("size", "least_budget", "total_budget")],
    align=True,
)


class LookaheadPolicy(Policy):
    """`weights["terms"]` has one row, or one for each day that is played. Without weights it is untrained."""

    observation = "messages"

    def __init__(self, weights: Mapping[str, Floats] | None = None) -> None:
        self.weights = dict(weights or {"terms": np.zeros((1, WEIGHTS))})
        require(self.weights["terms"].shape[1:] == (WEIGHTS,), "These are not the weights of a lookahead policy.")

    def reset(self, network: Network, rules: Rules, fleet_sizes: Sequence[int]) -> None:
        log_minutes = np.log(network.minutes / (5 * rules.w_bound))
        prices = float(rules.c_u), float(rules.c_w)
        self._terms = Terms(network.minutes, log_minutes, np.log(network.traffic), *prices, rules.w_bound)
        self._rows = np.arange(len(fleet_sizes)).repeat(fleet_sizes) % len(self.weights["terms"])

    def act(self, seen: Observations) -> Bools:
        assert seen.messages is not None
        return _plan_boards(seen.messages, self._terms, self.weights["terms"], self._rows[seen.truck])


@compiled
def _plan_boards(messages: Messages, terms: Terms, weights: Floats, weight_rows: Ints) -> Bools:
    offsets, largest = messages.offsets, np.diff(messages.offsets).max()
    row_of, departs = np.zeros(len(messages.due), np.int64), np.ones(len(messages.due), np.bool_)
    row_of[messages.own] = weight_rows
    tree, paths = np.empty(1 + largest * messages.routes.shape[1], NODE), np.empty_like(messages.routes[:largest])
    best, opener, log_sizes = np.empty(largest + 1), np.empty(largest + 1, np.int64), np.log(np.arange(1, largest + 1))
    by_size, held = np.empty((largest, 2)), -1
    for board in range(len(offsets) - 1):
        first, end = offsets[board], offsets[board + 1]
        due, budget, routes = messages.due[first:end], messages.budget[first:end], messages.routes[first:end]
        present = np.searchsorted(due, 0, side="right")
        if present == len(due) or due[present] > budget[:present].max():
            continue  # nobody to wait for
        row = row_of[first : first + present].max()
        if row != held:
            held = row
            for size in range(largest):
                by_size[size, 0] = np.exp(weights[row, HEIGHT_BY_SIZE] * log_sizes[size])
                by_size[size, 1] = np.exp((weights[row, RATE_BY_SIZE] - 1) * log_sizes[size])
        nodes = _map_routes(routes, messages.minute[board], terms, weights[row], tree, paths)
        saving = terms.c_u * terms.minutes[routes[0, 0]]
        leaving = _partition(due, budget, saving, terms, weights[row], by_size, tree[:nodes], paths, best, opener)
        departs[first + leaving : end] = False
    return departs[messages.own]


@compiled_kernel
def _map_routes(routes: Ints, minute: int, terms: Terms, weights: Floats, tree: Floats, paths: Ints) -> int:
    """Merge the routes beyond this edge into `tree`, and list each one's nodes in `paths`. Returns the node count."""
    tree[0]["child"], nodes = -1, 1
    # The board's length, against what the map leads one to expect here, tells how busy the day is.
    crowding = np.log(len(routes) / 3) - terms.log_traffic[routes[0, 0]]
    for message in range(len(routes)):
        parent, clock = 0, minute
        for step in range(1, routes.shape[1]):
            edge, before = routes[message, step], routes[message, step - 1]
            paths[message, step] = -1
            if edge == NO_EDGE:
                break
            clock += terms.minutes[before]
            node = tree[parent]["child"]
            while node >= 0 and tree[node]["edge"] != edge:
                node = tree[node]["sibling"]
            if node < 0:
                node, nodes = nodes, nodes + 1
                new, lateness = tree[node], min(clock / 400, 2.5) - 1
                new["edge"], new["child"], new["sibling"], tree[parent]["child"] = edge, -1, tree[parent]["child"], node
                features = (
                    1.0,
                    terms.log_traffic[edge] - 0.7,
                    terms.log_traffic[before] - 0.7,
                    terms.log_minutes[edge],
                    crowding,
                    1.0 if step == 1 else -1.0,
                    step / 2 - 1,
                    lateness,
                    lateness * lateness,
                )
                height, rate = -1.0, 0.0
                for index in range(FEATURES):
                    height += weights[HEIGHT + index] * features[index]
                    rate += weights[RATE + index] * features[index]
                new["saving"] = terms.c_u * terms.minutes[edge]
                new["height"], new["rate"] = np.exp(height), np.exp(rate) / terms.budget
            parent = paths[message, step] = node
    return nodes


@compiled_kernel
def _partition(
    due: Ints,
    budget: Ints,
    saving: float,
    terms: Terms,
    weights: Floats,
    by_size: Floats,
    tree: Floats,
    paths: Ints,
    best: Floats,
    opener: Ints,
) -> int:
    """Split the trucks, in order of arrival, into the platoons worth most. Returns how many leave now."""
    idle, spread = terms.budget * 0.2 * np.exp(weights[IDLE]), 0.5 + weights[SPREAD]
    wait_price = terms.c_w * np.exp(weights[WAIT_PRICE])
    best[0] = 0
    for last in range(len(due)):
        best[last + 1], opener[last + 1] = -np.inf, last  # alone, should wild weights make every worth NaN
        for node in tree:
            node["size"], node["least_budget"], node["total_budget"], node["worth"] = 0, terms.budget, 0, 0
        worth = -saving  # the leader saves nothing
        for member in range(last, -1, -1):
            wait = due[last] - due[member]
            left = budget[member] - wait
            if left < 0:
                break
            worth += saving - wait_price * wait
            for step in range(1, paths.shape[1]):
                if paths[member, step] < 0:
                    break
                node = tree[paths[member, step]]
                others = node["size"]
                node["size"], node["least_budget"] = others + 1, min(node["least_budget"], left)
                node["total_budget"] += left
                usable = node["least_budget"] + spread * (node["total_budget"] / (others + 1) - node["least_budget"])
                odds = node["rate"] * by_size[others, 1] * (idle + max(usable, 0))
                total = node["saving"] * (others + node["height"] * by_size[others, 0] * odds / (1 + odds))
                worth += total - node["worth"]
                node["worth"] = total
            if best[member] + worth > best[last + 1]:
                best[last + 1], opener[last + 1] = best[member] + worth, member
    end = len(due)
    while end and due[end - 1]:
        end = opener[end]
    return end
