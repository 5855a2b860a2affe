"""What a truck sees: itself, and what trucks have told the hubs within its reach."""

import numpy as np

from platoonbench.arrays import Bools, Floats, Ints, compiled_kernel
from platoonbench.errors import require_one_of
from platoonbench.world.choices import DEPART, TRAVEL, WAIT
from platoonbench.world.days import Days
from platoonbench.world.engine import is_legal
from platoonbench.world.network import Network
from platoonbench.world.observation.boards import MOST_DUE, ROUTE_TOLD, read_boards, read_messages
from platoonbench.world.observation.counts import OWN_FEATURES, add_routes, bucket_of, count_partners
from platoonbench.world.observation.moves import add_moves, moves_width
from platoonbench.world.protocols import Observations
from platoonbench.world.settings import Rules

__all__ = ["MOST_DUE", "OBSERVATIONS", "ROUTE_TOLD", "bucket_of", "observe", "queue_sight", "sight_of", "width_of"]

OBSERVATIONS = ("paper", "rich", "messages", "boards")


def sight_of(observation: str, rules: Rules) -> int:
    """How many minutes ahead a truck's own hub reports arrivals."""
    require_one_of("observation", observation, *OBSERVATIONS)
    return {"messages": 3 * rules.w_bound, "boards": rules.horizon}.get(observation, rules.w_bound)


def queue_sight(observation: str, rules: Rules, network: Network) -> int:
    """How far ahead the simulator must list arrivals: those at the next hub matter an edge's length sooner."""
    sight = sight_of(observation, rules)
    if rules.reach and rules.moves > 1 and observation in ("paper", "rich"):
        return sight + int(np.ceil(network.minutes.max() * rules.speed / min(rules.speed_order)))
    return sight


def width_of(observation: str, rules: Rules) -> int:
    """The columns of `values`: the paper's counts, then what `rich` adds, then the moves if there are several."""
    if observation not in ("paper", "rich"):
        return 0
    rich = OWN_FEATURES + rules.w_bound + 1 if observation == "rich" else 0
    return rules.beta + 1 + rich + moves_width(rules)


def observe(state: Days, acting: Ints, observation: str, rules: Rules, notes: Floats) -> Observations:
    values = np.zeros((len(acting), width_of(observation, rules)), np.float32)
    legal = np.zeros((len(acting), rules.actions), np.bool_)
    last_action, budget = np.empty_like(acting), np.empty_like(acting)
    _own_status(state, acting, legal, last_action, budget)
    seen = Observations(acting.copy(), values, last_action, budget, legal)
    if observation == "messages":
        return seen._replace(messages=read_messages(state, acting))
    if observation == "boards":
        return seen._replace(boards=read_boards(state, acting, rules.reach, notes))
    count_partners(state, acting, legal, rules.beta, values)
    if observation == "rich":
        add_routes(state, acting, legal, values[:, rules.beta + 1 :])
    if rules.moves > 1:
        add_moves(state, acting, legal, rules, values)
    return seen


@compiled_kernel
def _own_status(state: Days, acting: Ints, legal: Bools, last_action: Ints, budget: Ints) -> None:
    for row, index in enumerate(acting):
        truck = state.trucks[index]
        now = state.days[truck["day"]]["now"]
        budget[row] = max(0, truck["budget"])
        for action in range(legal.shape[1]):
            legal[row, action] = is_legal(state, index, action)
        if now < truck["due"]:
            last_action[row] = DEPART if state.legs[truck["leg"] - 1]["depart"] == now - 1 else TRAVEL
        else:
            last_action[row] = TRAVEL if now == truck["due"] and truck["leg"] > truck["first"] else WAIT
