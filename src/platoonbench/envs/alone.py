"""One truck's observation from the messages that it hears, with no day being played."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Protocol

import numpy as np

from platoonbench.errors import require_one_of
from platoonbench.world.network import Network
from platoonbench.world.protocols import Observations
from platoonbench.world.scenario import Scenario
from platoonbench.world.settings import Rules
from platoonbench.world.simulator import Simulator


class Message(Protocol):
    truck: int
    due: int  # minutes until it is at the first hub of its route
    budget: int
    route: Sequence[str]
    note: float


def observe_alone(
    network: Network,
    rules: Rules,
    observation: str,
    own: Message,
    heard: Sequence[Message],
    last_action: int,
    minute: int = 0,
) -> Observations:
    """One row, as the simulator makes it: the messages become a day that starts now.

    There is no row if the truck can only depart. A truck has a choice of ways if its route is the quickest.
    """
    require_one_of("The observation of a truck alone", observation, "paper", "rich", "boards")
    messages = sorted([own, *(sent for sent in heard if len(sent.route) > 1)], key=lambda message: message.truck)
    day = Scenario.from_routes(network, [sent.route for sent in messages], [sent.due for sent in messages])
    free = np.array([_is_quickest(network, sent.route) for sent in messages])
    simulator = Simulator([replace(day, free=free)], replace(rules, announce=True), observation)
    simulator.set_budgets(np.array([message.budget for message in messages]))
    simulator.notes[:] = [message.note for message in messages]

    seen = simulator.observe()
    row = np.array([message is own for message in messages])[seen.truck]
    row &= (simulator.minutes == 0) & (seen.legal.sum(axis=1) > 1)
    boards = seen.boards
    if boards:
        boards = boards._replace(minute=boards.minute + minute, own=boards.own[row], heard=boards.heard[row])
    truck, last = np.zeros(row.sum(), int), np.full(row.sum(), last_action)
    return Observations(truck, seen.values[row], last, seen.budget[row], seen.legal[row], None, boards)


def _is_quickest(network: Network, route: Sequence[str]) -> bool:
    towards = network.towards(network.hub_number[route[-1]])
    return all(towards[network.hub_number[leg[0]]] == network.edge_number[leg] for leg in pairwise(route))
