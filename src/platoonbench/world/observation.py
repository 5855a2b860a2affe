"""What a truck sees: itself, and its own queue at its own hub. Each queue is read once a minute."""

import numpy as np

from platoonbench.arrays import Bools, Floats, Ints, Records, compiled
from platoonbench.errors import require_one_of
from platoonbench.world.engine import Days
from platoonbench.world.network import NO_EDGE
from platoonbench.world.protocols import ACTIONS, DEPART, TRAVEL, WAIT, Messages, Observations
from platoonbench.world.settings import Rules

ROUTE_TOLD = 6  # how many of its next edges a truck tells the hub
MOST_DUE = 16  # messages from the road on one board, so that a crowded hub costs no more to read
OWN_FEATURES = 4
ACTION_COUNT = len(ACTIONS)


def sight_of(observation: str, rules: Rules) -> int:
    """How many minutes ahead the hub reports arrivals."""
    require_one_of("observation", observation, "paper", "rich", "messages")
    return rules.w_bound * (3 if observation == "messages" else 1)


def width_of(observation: str, rules: Rules) -> int:
    counts = rules.beta + 1
    return {"paper": counts, "rich": counts + OWN_FEATURES + rules.w_bound + 1, "messages": 0}[observation]


def observe(state: Days, acting: Ints, observation: str, rules: Rules) -> Observations:
    last_action, budget, legal = _own_status(state, acting)
    values = np.zeros((len(acting), width_of(observation, rules)), np.float32)
    if observation == "messages":
        return Observations(acting, values, last_action, budget, legal, Messages(*_read_boards(state, acting)))
    _count_partners(state, acting, legal, rules.beta, values)
    if observation == "rich":
        _add_routes(state, acting, legal, values[:, rules.beta + 1 :])
    return Observations(acting, values, last_action, budget, legal)


@compiled
def bucket_of(due: int, budget: int, beta: int) -> int:
    return -(-max(due, 0) * beta // budget)


@compiled
def _own_status(state: Days, acting: Ints) -> tuple[Ints, Ints, Bools]:
    last_action, budget = np.empty_like(acting), np.empty_like(acting)
    legal = np.zeros((len(acting), ACTION_COUNT), np.bool_)
    for row, index in enumerate(acting):
        truck = state.trucks[index]
        now = state.days[truck["day"]]["now"]
        budget[row] = max(0, state.budget - truck["waited"])
        if now < truck["due"]:
            legal[row, TRAVEL] = True
            last_action[row] = DEPART if state.legs[truck["leg"] - 1]["depart"] == now - 1 else TRAVEL
        else:
            legal[row, DEPART] = True
            legal[row, WAIT] = budget[row] > 0 or not state.hard_budget
            last_action[row] = TRAVEL if now == truck["due"] and truck["leg"] > truck["first"] else WAIT
    return last_action, budget, legal


@compiled
def _count_partners(state: Days, acting: Ints, legal: Bools, beta: int, values: Floats) -> None:
    trucks, queues = state.trucks, state.queues
    for row, index in enumerate(acting):
        if not legal[row, DEPART]:
            continue
        now, queue = state.days[trucks[index]["day"]]["now"], queues[state.legs[trucks[index]["leg"]]["queue"]]
        if queue["seen_at"] == now and queue["seen_by"] < row:
            for bucket in range(beta + 1):
                values[row, bucket] = values[queue["seen_by"], bucket]
            continue
        queue["seen_at"], queue["seen_by"] = now, row
        values[row, 0] = -1  # the truck is in its own queue
        for place in range(queue["offset"], queue["offset"] + queue["size"]):
            values[row, bucket_of(trucks[state.members[place]]["due"] - now, state.budget, beta)] += 1


@compiled
def _shared_minutes(legs: Records, leg: int, end: int, other_leg: int, other_end: int) -> int:
    shared = 0
    for step in range(min(end - leg, other_end - other_leg)):
        if legs[leg + step]["edge"] != legs[other_leg + step]["edge"]:
            break
        shared += legs[leg + step]["minutes"]
    return shared


@compiled
def _add_routes(state: Days, acting: Ints, legal: Bools, values: Floats) -> None:
    """The truck's budget, edge and route, then by coming minute the longest way shared with a partner then due."""
    trucks, legs = state.trucks, state.legs
    unit = 5 * state.budget  # minutes of road, so that values are near 1
    for row, index in enumerate(acting):
        if not legal[row, DEPART]:
            continue
        truck = trucks[index]
        leg, end, now = truck["leg"], truck["end"], state.days[truck["day"]]["now"]
        values[row, 0] = max(0, 1 - truck["waited"] / state.budget)
        values[row, 1] = legs[leg]["minutes"] / unit
        values[row, 2] = _shared_minutes(legs, leg + 1, end, leg + 1, end) / unit / 3
        values[row, 3] = (end - leg - 1) / 3
        queue = state.queues[legs[leg]["queue"]]
        for other in state.members[queue["offset"] : queue["offset"] + queue["size"]]:
            if other != index:
                column = OWN_FEATURES + max(0, trucks[other]["due"] - now)
                shared = _shared_minutes(legs, leg, end, trucks[other]["leg"], trucks[other]["end"])
                values[row, column] = max(values[row, column], shared / unit)


@compiled
def _read_boards(state: Days, acting: Ints) -> tuple[Ints, Ints, Ints, Ints, Ints, Ints]:
    trucks, legs, queues = state.trucks, state.legs, state.queues
    offsets, minute = np.zeros(len(acting) + 1, np.int64), np.empty_like(acting)
    senders, keys, message_of = np.empty((3, len(trucks)), np.int64)
    boards = 0
    for index in acting:
        now, queue = state.days[trucks[index]["day"]]["now"], queues[legs[trucks[index]["leg"]]["queue"]]
        if queue["seen_at"] == now:
            continue
        queue["seen_at"], minute[boards], first = now, now, offsets[boards]
        members, limit, end = state.members[queue["offset"] : queue["offset"] + queue["size"]], first + MOST_DUE, first
        for sender in members:
            limit += trucks[sender]["due"] <= now
        for sender in members:  # an insertion sort that keeps the soonest
            key = (max(trucks[sender]["due"] - now, 0) << 48) - (np.int64(trucks[sender]["waited"]) << 28) + sender
            if end == limit and key > keys[end - 1]:
                continue
            end = min(end + 1, limit)
            place = end - 1
            while place > first and keys[place - 1] > key:
                senders[place], keys[place] = senders[place - 1], keys[place - 1]
                place -= 1
            senders[place], keys[place] = sender, key
        boards += 1
        offsets[boards] = end

    due, budget = np.empty(offsets[boards], np.int64), np.empty(offsets[boards], np.int64)
    routes = np.full((offsets[boards], ROUTE_TOLD), NO_EDGE)
    for message in range(offsets[boards]):
        truck = trucks[senders[message]]
        message_of[senders[message]] = message
        due[message] = max(0, truck["due"] - state.days[truck["day"]]["now"])
        budget[message] = max(0, state.budget - truck["waited"])
        for step in range(min(ROUTE_TOLD, truck["end"] - truck["leg"])):
            routes[message, step] = legs[truck["leg"] + step]["edge"]
    return offsets[: boards + 1], minute[:boards], due, budget, routes, message_of[acting]
