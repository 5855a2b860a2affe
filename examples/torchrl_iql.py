"""An outside library trains on the PettingZoo environment: independent Q-learning in TorchRL.

pip install ".[peer]" && python examples/torchrl_iql.py [DAYS]
"""

import sys

import torch
from tensordict.nn import TensorDictModule, TensorDictSequential
from torchrl.envs import PettingZooWrapper
from torchrl.modules import MLP, EGreedyModule, QValueModule
from torchrl.objectives import DQNLoss, SoftUpdate, ValueEstimators

import platoonbench as pb

torch.manual_seed(0)
world = pb.parallel_env(network="toy", trucks=12, last_start=120, horizon=400)
env = PettingZooWrapper(world, use_mask=True, categorical_actions=True, seed=0)
action, values, chosen, mask = (
    ("truck", key) for key in ("action", "action_value", "chosen_action_value", "action_mask")
)

network = TensorDictModule(MLP(9, 3, num_cells=[32]), [("truck", "observation", "observation")], [values])
actor = TensorDictSequential(network, QValueModule("categorical", values, mask, out_keys=[action, values, chosen]))
noise = EGreedyModule(env.full_action_spec, 0.3, 0.3, action_key=action, action_mask_key=mask)
loss = DQNLoss(actor, action_space="categorical", delay_value=True)
loss.set_keys(
    action=action,
    action_value=values,
    value=chosen,
    **{key: ("truck", key) for key in ("reward", "done", "terminated")},
)
loss.make_value_estimator(ValueEstimators.TDLambda, gamma=0.98, lmbda=0.95)  # a wait pays off many minutes later
optimiser, target = torch.optim.Adam(loss.parameters(), 1e-2), SoftUpdate(loss, tau=0.1)

days = []
for number in range(int(sys.argv[1]) if sys.argv[1:] else 20):
    with torch.no_grad():
        days.append(env.rollout(400, TensorDictSequential(actor, noise)))
    errors = []
    for _ in range(10):
        optimiser.zero_grad()
        errors.append(loss(torch.cat(days[-5:]))["loss"])
        errors[-1].backward()
        optimiser.step()
        target.step()
    earned, scored = days[-1]["next", "truck", "reward"].sum(), world.schedule().total_return
    print(f"Day {number}: return {earned:.1f} (our scorer: {scored:.1f}), loss {errors[0]:.3f} to {errors[-1]:.3f}")
