"""What a truck sees: itself, and what trucks have told the hubs within its reach."""

import math

import numpy as np

from platoonbench.arrays import Bools, Floats, Ints, compiled_kernel
from platoonbench.errors import require_one_of
from platoonbench.world.choices import DEPART, TRAVEL, WAIT
from platoonbench.world.days import Days
from platoonbench.world.engine import is_legal
from platoonbench.world.network import Network
from platoonbench.world.observation.boards import MOST_DUE, ROUTE_TOLD, read_boards, read_messages
from platoonbench.world.observation.counts import OWN_FEATURES, add_routes, bucket_of, count_partners
from platoonbench.world.observation.moves import add_moves, move_layout, moves_width
from platoonbench.world.protocols import Observations
from platoonbench.world.settings import Rules

__all__ = ["MOST_DUE", "OBSERVATIONS", "ROUTE_TOLD", "Observer", "bucket_of", "move_layout", "sight_of", "width_of"]

OBSERVATIONS = ("paper", "rich", "messages", "boards")


def sight_of(observation: str, rules: Rules) -> int:
    """How many minutes ahead a truck's own hub reports arrivals."""
    require_one_of("observation", observation, *OBSERVATIONS)
    return {"messages": 3 * rules.w_bound, "boards": rules.horizon}.get(observation, rules.w_bound)


def width_of(observation: str, rules: Rules, moves: bool = True) -> int:
    """The columns of `values`: the paper's counts, then what `rich` adds, then the moves if there are several."""
    if observation not in ("paper", "rich"):
        return 0
    rich = OWN_FEATURES + rules.w_bound + 1 if observation == "rich" else 0
    return rules.beta + 1 + rich + (moves_width(rules) if moves else 0)


class Observer:
    """Makes one kind of observation, with or without the columns for the moves."""

    def __init__(self, observation: str, rules: Rules, moves: bool) -> None:
        self.observation, self.rules, self.sight = observation, rules, sight_of(observation, rules)
        self.width, self.actions = width_of(observation, rules, moves), rules.actions
        self.shows_moves = bool(moves and self.width and moves_width(rules))

    def queue_sight(self, network: Network) -> int:
        """How far ahead the simulator must list arrivals: those at the next hub matter an edge's length sooner."""
        if not (self.shows_moves and self.rules.reach):
            return self.sight
        return self.sight + math.ceil(int(network.minutes.max()) * self.rules.speed / min(self.rules.speed_order))

    def observe(self, state: Days, acting: Ints, notes: Floats) -> Observations:
        rules, rows = self.rules, len(acting)
        values, legal = np.zeros((rows, self.width), np.float32), np.empty((rows, self.actions), np.bool_)
        last_action, budget = np.empty(rows, np.int64), np.empty(rows, np.int64)
        _observe_own_hub(state, acting, rules.beta, values, last_action, budget, legal)
        if self.observation == "rich":
            add_routes(state, acting, legal, values[:, rules.beta + 1 :])
        if self.shows_moves:
            add_moves(state, acting, legal, rules, values)
        messages = read_messages(state, acting) if self.observation == "messages" else None
        boards = read_boards(state, acting, rules.reach, notes) if self.observation == "boards" else None
        return Observations(acting.copy(), values, last_action, budget, legal, messages, boards)


@compiled_kernel
def _observe_own_hub(
    state: Days, acting: Ints, beta: int, values: Floats, last_action: Ints, budget: Ints, legal: Bools
) -> None:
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
    if values.shape[1]:
        count_partners(state, acting, legal, beta, values)
