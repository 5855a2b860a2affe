import numpy as np
import pytest
from platoonbench.baselines.threshold import Threshold

import platoonbench as pb
from platoonbench.evaluation.locality import is_local
from platoonbench.world.protocols import Policy


class ReadsOtherRows(Policy):
    def act(self, seen):
        return np.full(len(seen.truck), seen.values[:, 1:].sum() < 2)


class RemembersOtherRows(Policy):
    def reset(self, network, rules, fleet_sizes):
        self.total = 0

    def act(self, seen):
        departs = np.full(len(seen.truck), self.total % 2 == 0)
        self.total += int(seen.values.sum())
        return departs


class CountsRows(Policy):
    def act(self, seen):
        return np.full(len(seen.truck), len(seen.truck) > 2)


class ReadsOtherBoards(Policy):
    observation = "messages"

    def act(self, seen):
        return np.full(len(seen.truck), seen.messages.due.sum() % 2 == 0)


class ReadsBoardsInReach(Policy):
    observation = "boards"

    def act(self, seen):
        told = seen.boards
        return (
            np.where(told.heard >= 0, np.diff(told.offsets)[told.heard], 0).sum(axis=1) % 2 == told.budget[told.own] % 2
        )


class TossesCoins(Policy):
    def __init__(self, seed):
        self.seed = seed

    def reset(self, network, rules, fleet_sizes):
        self.rng = np.random.default_rng(self.seed)

    def act(self, seen):
        return self.rng.random(len(seen.truck)) < 0.5 + 0.1 * seen.values[:, 0]


class TossesSomeCoins(TossesCoins):
    def act(self, seen):
        departs, has_partner = np.ones(len(seen.truck), bool), seen.values[:, 1:].any(axis=1)
        departs[has_partner] = self.rng.random(has_partner.sum()) < 0.3
        return departs


class LeaksThroughNotes(Policy):
    observation = "boards"

    def act(self, seen):
        return seen.boards.note[seen.boards.own] == 1

    def note(self, seen):
        return seen.budget.sum() % 2


@pytest.mark.parametrize(
    ("policy", "verdict"),
    [
        (Threshold(), True),
        ("aqmix", True),
        ("lookahead", True),
        (ReadsBoardsInReach(), True),
        (TossesCoins(seed=0), None),
        (TossesCoins(seed=None), None),
        (ReadsOtherRows(), False),
        (RemembersOtherRows(), False),
        (CountsRows(), False),
        (LeaksThroughNotes(), False),
        (TossesSomeCoins(seed=0), None),
        (ReadsOtherBoards(), False),
    ],
    ids=lambda value: value if isinstance(value, str) else type(value).__name__,
)
def test_a_policy_that_peeks_is_caught(policy, verdict):
    environment = pb.Environment(pb.EnvSettings(network="toy", trucks=16, last_start=30, reach=1))
    policy = pb.load_policy(policy) if isinstance(policy, str) else policy
    assert is_local(policy, [environment.fresh_scenario(0)], environment.settings) is verdict
