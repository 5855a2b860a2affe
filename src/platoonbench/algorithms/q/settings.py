"""What the Q-learners learn and how, with the defaults of `algo=aqmix train=fast`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from platoonbench.errors import require, require_between, require_one_of, require_positive
from platoonbench.learning.memory import Size
from platoonbench.learning.settings import Algorithm, Loop
from platoonbench.world.settings import EnvSettings

if TYPE_CHECKING:
    from platoonbench.algorithms.q.learner import QLearner

SUM_MIXER = "platoonbench.algorithms.q.mixers.SumMixer"
HYPER_MIXER = "platoonbench.algorithms.q.mixers.HyperMixer"
ATTENTIONS = ("none", "truck", "flat", "se", "segment", "self")


@dataclass
class TrainSettings(Loop):
    updates: int = 700
    batch: int = 8  # episodes in an update
    buffer: int = 1024  # episodes kept
    new_episodes: int = 2  # played for each update
    play_every: int = 16  # updates; their episodes are played together, which is faster

    rows: str = "choices"  # trucks with a choice, or with `minutes` every truck under way
    credit: str = "day"  # mix and credit the whole fleet over the day, or only the trucks about to take one `edge`
    pay: str = "advance"  # when savings are paid: see experience/pay.py
    meeting_bonus: float = 0.0  # the share of its next meeting's gain that a departure is paid on top
    reward_scale: float = 0.01
    gamma: float = 0.97  # for each minute
    td_lambda: float = 0.4
    action_gap: float = 0.7  # advantage learning: the share of an action's shortfall taken off its target
    double_q: bool = True
    target_every: int = 2  # updates

    explore: str = "queue"  # trucks at one edge explore together, over whole waits; or each alone, each `minute`
    solo_share: float = 0.22  # with `queue`: how often a truck also strays alone, relative to epsilon
    epsilon_start: float = 1.0
    epsilon_end: float = 0.05
    epsilon_steps: int = 200  # to get from start to end
    epsilon_per: str = "update"  # what a step is; or `minute`

    optimiser: str = "adam"  # or `rmsprop`
    learning_rate: float = 4e-3
    mixer_rate: float = 0.03  # the mixer's learning rate, as a share of the agents'
    warm_up: int = 0  # updates over which steps grow to full size: see `QUpdate.warm_up`
    cosine_decay: bool = True
    square_decay: float = 0.999  # Adam's beta 2: the lower, the sooner it forgets a huge gradient
    gradient_norm: float = 10.0
    hyper_width: int = 16  # of the hypernetworks' hidden layer; with 0 they have one layer
    start_as_sum: bool = True  # start the mixer near the plain sum, or at random
    start_linear: bool = True  # with `start_as_sum`: also start its biases so that it bends and adds nothing
    state_gain: float = 1.0  # scales the mixer's starting weights on the state
    agent_start: str = "uniform"  # torch's starting weights, or `long_memory`: see `Agent.start_with_long_memory`

    def __post_init__(self) -> None:
        super().__post_init__()
        for key in ("batch", "new_episodes", "play_every", "target_every", "epsilon_steps"):
            require_between(f"train.{key}", getattr(self, key), 1)
        for key in ("reward_scale", "learning_rate", "mixer_rate", "gradient_norm", "state_gain"):
            require_positive(f"train.{key}", getattr(self, key))
        for key in ("gamma", "td_lambda", "action_gap", "meeting_bonus", "solo_share", "epsilon_start", "epsilon_end"):
            require_between(f"train.{key}", getattr(self, key), 0, 1)
        require(self.buffer >= self.batch, f"train.buffer must hold at least train.batch={self.batch} episodes.")
        require_between("train.warm_up", self.warm_up, 0)
        require_between("train.square_decay", self.square_decay, 0, 0.99999)
        require_between("train.hyper_width", self.hyper_width, 0, 4096)
        require_one_of("train.rows", self.rows, "choices", "minutes")
        require_one_of("train.pay", self.pay, "advance", "route", "departure", "minute")
        require_one_of("train.credit", self.credit, "edge", "day")
        require(
            self.credit == "edge" or self.pay != "route",
            "train.credit=day would count train.pay=route's later edges twice. Use train.pay=advance.",
        )
        require_one_of("train.explore", self.explore, "queue", "minute")
        require_one_of("train.epsilon_per", self.epsilon_per, "update", "minute")
        require_one_of("train.optimiser", self.optimiser, "adam", "rmsprop")
        require_one_of("train.agent_start", self.agent_start, "uniform", "long_memory")


@dataclass
class AlgoSettings(Algorithm):
    train_settings: ClassVar[type[Loop]] = TrainSettings
    devices: ClassVar[tuple[str, ...]] = ("cpu", "cuda")

    name: str = "aqmix"
    mixer: str | None = HYPER_MIXER  # the import path of a class; without one, trucks learn independently
    attention: str = "truck"
    reward: str = "team"  # without a mixer also `own`, or `contribution` to the team
    shared: bool = True  # one agent network for all trucks, or one each
    hidden: int = 32  # units of the agent's GRU
    mixer_width: int = 16

    def __post_init__(self) -> None:
        require_one_of("algo.attention", self.attention, *ATTENTIONS)
        require_one_of("algo.reward", self.reward, "team", "own", "contribution")
        require(self.reward == "team" or not self.mixer, "With a mixer, algo.reward must be team.")
        require(
            self.attention == "none" or self.mixer not in (None, SUM_MIXER),
            f"algo.attention must be none for algo={self.name}, which has no mixing network.",
        )
        require_between("algo.hidden", self.hidden, 1, 1024)
        require_between("algo.mixer_width", self.mixer_width, 1, 1024)

    def learner_class(self) -> "type[QLearner]":
        from platoonbench.algorithms.q.learner import QLearner

        return QLearner

    def unused(self, train: TrainSettings) -> list[str]:
        keys = [] if train.explore == "queue" else ["train.solo_share"]
        if train.optimiser != "adam":
            keys += ["train.square_decay"]
        if not train.start_as_sum:
            keys += ["train.start_linear"]
        if self.mixer in (None, SUM_MIXER):
            keys += ["algo.mixer_width", "train.mixer_rate", "train.hyper_width"]
            keys += ["train.start_as_sum", "train.start_linear", "train.state_gain"]
        return keys

    def named_code(self) -> dict[str, str]:
        return {"algo.mixer": self.mixer} if self.mixer else {}

    def variant(self, train: TrainSettings) -> str:
        departures = {"edge credit": train.credit == "edge", "meeting bonus": train.meeting_bonus > 0}
        return ", ".join(words for words, used in departures.items() if used)

    def wants_gpu(self, train: TrainSettings) -> bool:
        """Only for dense updates: sparse ones last milliseconds, less than their kernel launches."""
        return self.shared and train.rows == "minutes"

    def memory(self, env: EnvSettings, train: TrainSettings, size: Size) -> dict[str, float]:
        from platoonbench.algorithms.q.memory import memory_needs

        return memory_needs(env, self, train, size)
