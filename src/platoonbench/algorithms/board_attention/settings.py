"""The settings of `algo=board_attention`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from platoonbench.errors import require, require_between, require_positive
from platoonbench.learning.memory import Size, memory_to_play
from platoonbench.learning.settings import Algorithm, Loop
from platoonbench.world.settings import EnvSettings

if TYPE_CHECKING:
    from platoonbench.algorithms.board_attention.learner import AttentionLearner

HEADS = 4  # of attention


@dataclass
class AttentionTraining(Loop):
    updates: int = 24
    scenarios: str = "fresh"
    pick_every: int = 4
    log_every: int = 4

    imitation: float = 0.5  # the share of updates, at the start, that imitate the untrained joint plan
    batch: int = 64  # days in an update; after imitation each is played twice
    minibatch: int = 512  # decisions, roughly
    epochs: int = 2  # of imitation in an update
    learning_rate: float = 0.006  # at the start of imitation; it falls to 0
    improving_rate: float = 0.0004  # likewise afterwards
    clip: float = 0.2

    def __post_init__(self) -> None:
        super().__post_init__()
        for key in ("batch", "minibatch", "epochs"):
            require_between(f"train.{key}", getattr(self, key), 1)
        for key in ("learning_rate", "improving_rate", "clip"):
            require_positive(f"train.{key}", getattr(self, key))
        require_between("train.imitation", self.imitation, 0, 1)


@dataclass
class AttentionSettings(Algorithm):
    train_settings: ClassVar[type[Loop]] = AttentionTraining

    name: str = "board_attention"
    hidden: int = 48
    layers: int = 2

    def __post_init__(self) -> None:
        require_between("algo.hidden", self.hidden, HEADS, 1024)
        require(self.hidden % HEADS == 0, f"algo.hidden is split among {HEADS} heads, so it cannot be {self.hidden}.")
        require_between("algo.layers", self.layers, 1, 8)

    def learner_class(self) -> "type[AttentionLearner]":
        from platoonbench.algorithms.board_attention.learner import AttentionLearner

        return AttentionLearner

    def memory(self, env: EnvSettings, train: AttentionTraining, size: Size) -> dict[str, float]:
        decisions = 2 * train.batch * env.trucks * (size.legs + env.w_bound / 2)
        meetings = min(10, 1 + env.trucks / 100)  # roughly, for each option
        log = decisions * min(env.moves + env.ways, 6) * (80 + 110 * meetings)
        return memory_to_play(env, size, days=2 * train.batch) | {"train.batch or env.trucks": log}
