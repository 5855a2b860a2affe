"""Roughly how much memory a Q-learner needs, known before it starts."""

from platoonbench.algorithms.q.settings import HYPER_MIXER, AlgoSettings, TrainSettings
from platoonbench.learning.memory import Size, memory_to_play
from platoonbench.world.observation import width_of
from platoonbench.world.settings import EnvSettings

WEIGHT = 4 * 8  # bytes: itself, its target, its gradient, the optimiser's two moments, and checkpoint copies


def memory_needs(env: EnvSettings, algo: AlgoSettings, train: TrainSettings, size: Size) -> dict[str, float]:
    """Bytes, by the keys that would lower them."""
    needs = memory_to_play(env, size, days=max(2 * train.batch, train.new_episodes * train.play_every))
    legs = env.trucks * size.legs
    rows = env.trucks * size.minutes if train.rows == "minutes" else legs + env.trucks * env.w_bound / 2
    state, width = size.edges * env.alpha, algo.mixer_width
    episodes = min(train.buffer, train.batch + train.new_episodes * (train.updates + train.play_every))
    # The paper's few counts repeat so often that they take no room.
    inputs = 0 if env.observation == "paper" and env.moves == 1 else 4 * width_of(env.observation, env)
    by_row = 16 * algo.hidden + 24 * width + 200 + (3 * inputs + 300 * env.moves if env.moves > 1 else 0)
    needs["train.buffer or env.trucks"] = episodes * (rows * (40 + inputs) + legs * env.alpha * 8)
    needs["train.batch or env.trucks"] = train.batch * rows * by_row
    needs["train.play_every"] = train.new_episodes * train.play_every * rows * (200 + 3 * inputs)
    needs["algo.hidden or algo.shared"] = WEIGHT * 6 * algo.hidden**2 * (1 if algo.shared else env.trucks)
    if algo.mixer == HYPER_MIXER:
        hyper = env.trucks * width * (train.hyper_width or state) + state * 2 * (width + train.hyper_width)
        needs["train.hyper_width, algo.mixer_width or env.trucks"] = WEIGHT * hyper
        side = {"truck": env.trucks, "flat": env.trucks * width}.get(algo.attention, 0)
        needs["algo.attention or env.trucks"] = WEIGHT * side**2
    if algo.attention == "self":
        neighbours = min(env.trucks, 1 + 8 * env.trucks / size.edges)  # of a row; more are bound for the busy hubs
        needs["algo.attention or env.trucks"] = rows * neighbours * (24 * episodes + 600 * train.batch)
    return needs
