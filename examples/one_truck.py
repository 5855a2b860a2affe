"""One truck decides alone, from a policy file and its hub's messages: the paper's Algorithm 2.

python examples/one_truck.py [POLICY [CHOICES]]
"""

import sys
import time
from itertools import pairwise
from typing import NamedTuple

import numpy as np

import platoonbench as pb
from platoonbench.envs.alone import observe_alone
from platoonbench.world.choices import budget_needed, choices_of, move_of
from platoonbench.world.network import NO_EDGE
from platoonbench.world.observation import MOST_DUE, ROUTE_TOLD, bucket_of, sight_of
from platoonbench.world.protocols import DEPART, TRAVEL, WAIT, Messages, Observations


class Message(NamedTuple):
    """What a truck tells the hub that it is at or driving to. Under delays, `due` is its arrival as known."""

    truck: int
    due: int  # minutes until it is there
    budget: int  # minutes that it may still wait
    route: list[str]  # from that hub on
    note: float = np.nan  # its `Truck.note`, as it stood after the last minute


class Truck:
    """For policies of `train=fast` and PPO on the paper's observation, and for `lookahead` and `board_attention`."""

    def __init__(self, number, route, policy, network, rules):
        self.number, self.route, self.policy, self.network, self.rules = number, route, policy, network, rules
        self.budget, self.last_action, self.speed, self.note = rules.w_bound, WAIT, rules.speed, np.nan
        policy.reset(network, rules, [1])

    def departs(self, minute, messages):
        """Call it each minute at a hub, with the messages of the other trucks on the boards within reach.

        Once it has departed, `route` starts at the hub that it drives to, at `speed`.
        """
        action = self._choose(minute, messages)
        if action == WAIT:
            self.budget, self.last_action = self.budget - 1, WAIT
            return False
        if action != DEPART:
            self._take_move(action)
        else:
            self.route, self.speed = self.route[1:], self.rules.speed
        self.last_action = TRAVEL
        return True

    def _choose(self, minute, messages):
        policy = self.policy
        if not policy.sees_moves and policy.observation != "boards":
            return DEPART if self.budget == 0 else int(policy.act(self._observe(minute, messages))[0])
        own = Message(self.number, 0, self.budget, self.route, self.note)
        seen = observe_alone(self.network, self.rules, policy.observation, own, messages, self.last_action, minute)
        if not len(seen.legal):
            return DEPART
        action = int(policy.act(seen)[0])
        if hasattr(policy, "note"):
            self.note = float(policy.note(seen)[0])
        return action

    def _take_move(self, action):
        network, (way, speed) = self.network, move_of(action, len(self.rules.speed_order))
        hub, goal = network.hub_number[self.route[0]], network.hub_number[self.route[-1]]
        choices = choices_of(network, self.rules, [goal])
        edge = choices.ways[goal, hub, way]
        self.budget -= budget_needed(choices.minutes, edge, choices.detours[goal, hub, way], speed)
        onward, _ = network.routes(network.heads[[edge]], np.array([goal]))
        self.route = [network.edges[leg].head for leg in (edge, *onward)]
        self.speed = self.rules.speed_order[speed]

    def _observe(self, minute, messages):
        sight, rules = sight_of(self.policy.observation, self.rules), self.rules
        partners = [other for other in messages if other.route[:2] == self.route[:2] and other.due <= sight]
        own = np.array([self.last_action]), np.array([self.budget]), np.array([[True, True, False]])
        if self.policy.observation == "messages":
            return Observations(np.array([0]), np.zeros((1, 0)), *own, self._board(minute, partners))
        buckets = [bucket_of(other.due, rules.w_bound, rules.beta) for other in partners]
        return Observations(np.array([0]), np.bincount(buckets, minlength=rules.beta + 1)[None].astype("f"), *own)

    def _board(self, minute, partners):
        own = Message(self.number, 0, self.budget, self.route)
        board = sorted([own, *partners], key=lambda sent: (sent.due, sent.budget, sent.truck))
        board = board[: sum(sent.due == 0 for sent in board) + MOST_DUE]
        routes = np.full((len(board), ROUTE_TOLD), NO_EDGE)
        for row, sent in zip(routes, board, strict=True):
            edges = [self.network.edge_number[pair] for pair in pairwise(sent.route)][:ROUTE_TOLD]
            row[: len(edges)] = edges
        due, budget = np.array([sent.due for sent in board]), np.array([sent.budget for sent in board])
        return Messages(
            np.array([0, len(board)]), np.array([minute]), due, budget, routes, np.array([board.index(own)])
        )


if __name__ == "__main__":
    policy = pb.load_policy(sys.argv[1] if sys.argv[1:] else "lookahead")
    environment = pb.Environment.of(choices=sys.argv[2] if sys.argv[2:] else "wait")
    route, seconds = ["shanghai", "suzhou-jiangsu", "wuxi"], []
    for _ in range(200):
        truck, minute, gone = Truck(0, route, policy, environment.network, environment.settings), -1, False
        while not gone:  # a partner is due at minute 7
            minute, started = minute + 1, time.perf_counter()
            gone = truck.departs(minute, [Message(1, max(0, 7 - minute), 20, route)])
            seconds.append(time.perf_counter() - started)
    print(f"The truck leaves at minute {minute}, for {truck.route[0]} at {truck.speed:g} km/h.")
    print(f"A decision takes {np.median(seconds) * 1e6:.0f} microseconds.")
