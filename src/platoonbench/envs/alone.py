"""One truck's observation from the messages that it hears, with no day being played."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

import numpy as np

from platoonbench.errors import require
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


def observe_alone(
    network: Network, rules: Rules, observation: str, own: Message, heard: Sequence[Message], last_action: int
) -> Observations:
    """One row, as the simulator makes it: the messages become a day that starts now.

    The truck has a choice of ways if its route is the quickest.
    """
    require(observation in ("paper", "rich"), f"A truck alone with a choice of moves reads counts, not {observation}.")
    messages = sorted([own, *(sent for sent in heard if len(sent.route) > 1)], key=lambda message: message.truck)
    is_own = np.array([message is own for message in messages])
    day = Scenario.from_routes(network, [sent.route for sent in messages], [sent.due for sent in messages])
    quickest, _ = network.routes(day.origins[is_own], day.destinations[is_own])
    free = is_own & np.array_equal(quickest, day.edges[is_own[day.trucks]])
    simulator = Simulator([replace(day, free=free)], replace(rules, announce=True), observation)
    simulator.set_budgets(np.array([message.budget for message in messages]))
    seen = simulator.observe()
    row = is_own[seen.truck]
    return Observations(np.array([0]), seen.values[row], np.array([last_action]), seen.budget[row], seen.legal[row])
