"""The settings of `algo=lookahead`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from platoonbench.errors import require_between, require_positive
from platoonbench.learning.memory import Size, memory_to_play
from platoonbench.learning.settings import Algorithm, Loop
from platoonbench.world.settings import EnvSettings

if TYPE_CHECKING:
    from platoonbench.algorithms.lookahead.evolution import EvolutionLearner


@dataclass
class SearchSettings(Loop):
    batch: int = 8  # days in an update, each played twice
    search_noise: float = 0.2  # the spread of tried weights
    search_rate: float = 0.03  # the learning rate
    cosine_decay: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        require_between("train.batch", self.batch, 1)
        require_positive("train.search_noise", self.search_noise)
        require_positive("train.search_rate", self.search_rate)


@dataclass
class LookaheadSettings(Algorithm):
    train_settings: ClassVar[type[Loop]] = SearchSettings

    name: str = "lookahead"

    def learner_class(self) -> "type[EvolutionLearner]":
        from platoonbench.algorithms.lookahead.evolution import EvolutionLearner

        return EvolutionLearner

    def memory(self, env: EnvSettings, train: SearchSettings, size: Size) -> dict[str, float]:
        return memory_to_play(env, size, days=2 * train.batch)
