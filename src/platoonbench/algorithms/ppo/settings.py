"""The settings of `algo=ippo` and `algo=mappo`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from platoonbench.errors import require_between, require_one_of, require_positive
from platoonbench.learning.memory import Size, memory_to_play
from platoonbench.learning.settings import Algorithm, Loop
from platoonbench.world.settings import EnvSettings

if TYPE_CHECKING:
    from platoonbench.algorithms.ppo.learner import PPO


@dataclass
class PPOTraining(Loop):
    updates: int = 100
    scenarios: str = "fresh"
    pick_every: int = 10
    log_every: int = 10

    batch: int = 32  # days played for each update
    epochs: int = 2
    minibatches: int = 8
    learning_rate: float = 0.005  # at the start; it falls to 0
    gamma: float = 0.99  # for each minute
    gae_lambda: float = 0.8  # for each decision
    clip: float = 0.2
    entropy: float = 0.2  # the bonus at the start; it falls to 0
    wait_bias: float = 2.0  # waiting's logit at the start: at even odds, a long wait would never be tried
    draw: str = "truck"  # each draws its action alone; or those of a `queue` share their luck, and so explore together
    reward_scale: float = 0.01
    gradient_norm: float = 0.5

    def __post_init__(self) -> None:
        super().__post_init__()
        for key in ("batch", "epochs", "minibatches"):
            require_between(f"train.{key}", getattr(self, key), 1)
        for key in ("learning_rate", "clip", "reward_scale", "gradient_norm"):
            require_positive(f"train.{key}", getattr(self, key))
        require_between("train.wait_bias", self.wait_bias, -10, 10)
        require_one_of("train.draw", self.draw, "truck", "queue")
        for key in ("gamma", "gae_lambda", "entropy"):
            require_between(f"train.{key}", getattr(self, key), 0, 1)


@dataclass
class PPOSettings(Algorithm):
    train_settings: ClassVar[type[Loop]] = PPOTraining

    name: str = "ippo"
    critic: str = "local"  # IPPO's sees what the truck sees; MAPPO's is `central`, and also reads the global state
    reward: str = "contribution"  # to the team; or the truck's `own` share, or all of the `team`'s
    hidden: int = 32  # units in each of the two hidden layers

    def __post_init__(self) -> None:
        require_one_of("algo.critic", self.critic, "local", "central")
        require_one_of("algo.reward", self.reward, "contribution", "own", "team")
        require_between("algo.hidden", self.hidden, 1, 1024)

    def learner_class(self) -> "type[PPO]":
        from platoonbench.algorithms.ppo.learner import PPO

        return PPO

    def variant(self, train: PPOTraining) -> str:
        """IPPO and MAPPO as published give every agent the team's reward, and let each draw its own action."""
        reward = [] if self.reward == "team" else [f"{self.reward} reward"]
        return ", ".join(reward + ["shared draws"] * (train.draw == "queue"))

    def memory(self, env: EnvSettings, train: PPOTraining, size: Size) -> dict[str, float]:
        rows = train.batch * env.trucks * (size.legs + env.w_bound / 2)
        rollout = rows * (400 + 100 * env.moves + 16 * self.hidden)
        return memory_to_play(env, size, days=train.batch) | {"train.batch or env.trucks": rollout}
