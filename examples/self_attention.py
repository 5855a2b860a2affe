"""Train A-QMIX with `algo.attention=self`, and draw what its trucks attend to on one validation day.

python examples/self_attention.py [STEM]
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import torch

import platoonbench as pb
from platoonbench.algorithms.q.experience.episode import play_episodes
from platoonbench.learning.training import Training
from platoonbench.reporting.style import PAGE, drawing

KINDS = {True: ("Same onward edge", "#882255"), False: ("Another edge", "#0072B2")}
SPANS = {"here": 0, "1-10": 10, "11-20": 20, "21-40": 40, "41-80": 80, "later": np.inf}  # minutes to the hub


def attention_on(day, learner, weights):
    """A row for each choice that the policy makes on that day, and each other truck bound for its hub."""
    rules, policy = learner.environment.settings, learner.policy(weights)
    policy.reset(day.network, rules, [len(day)])
    episodes = play_episodes([day], rules, learner.algo, learner.train, lambda run: policy.act(run.observe()))
    steps = learner.q_update.batch(episodes).steps
    with torch.no_grad():
        *_, attention = learner.q_update.online.mixer.attention.attend(steps)

    pairs = pd.DataFrame(steps.neighbours._asdict())
    pairs["chooser"] = steps.trucks[pairs["rows"]]
    pairs["weight"] = attention.numpy() * pairs.groupby("rows")["rows"].transform("size")  # 1 is an even share
    is_own = pairs["trucks"] == pairs["chooser"]
    pairs["partner"] = pairs["onward"] == pairs["rows"].map(pairs[is_own].set_index("rows")["onward"])
    return pairs[~is_own]


def draw(before, after, stem):
    with drawing(stem, PAGE, 2.8) as figure:
        every_pair, means = figure.subplots(1, 2)
        for partner, (label, colour) in reversed(KINDS.items()):
            pairs = after[after["partner"] == partner]
            every_pair.scatter(pairs["due"], pairs["weight"], 4, colour, alpha=0.5, linewidths=0, label=label)
            for pairs, dashes, when in ((before, ":", "untrained"), (after, "-", "trained")):
                spans = pd.cut(pairs["due"], [-1, *SPANS.values()], labels=list(SPANS))
                mean = pairs["weight"].where(pairs["partner"] == partner).groupby(spans, observed=False).mean()
                means.plot(list(SPANS), mean, dashes, color=colour, marker=".", label=f"{label}, {when}")
        every_pair.set(title="Each choice and each truck bound for its hub", ylabel="Attention (1 is an even share)")
        means.set(title="Means", ylim=(0, None))
        for axes in (every_pair, means):
            axes.set_xlabel("Minutes until that truck is at the hub")
            axes.axhline(1, color="#888888", linewidth=0.5)
        means.legend()


def main(environment, train, stem):
    training = Training(environment, pb.AlgoSettings(attention="self"), train)
    learner, day = training.learner, environment.scenarios("validation")[0]
    block = learner.q_update.online.mixer.attention
    untrained = {name: weight.clone() for name, weight in block.state_dict().items()}
    for _ in training:
        pass
    after = attention_on(day, learner, training.best)
    block.load_state_dict(untrained)
    draw(attention_on(day, learner, training.best), after, stem)
    print(f"Validation return {training.best_return:,.1f}. Mean attention, where 1 is an even share:")
    for partner, (label, _) in KINDS.items():
        print(f"  {label}: {after.loc[after['partner'] == partner, 'weight'].mean():.2f}")


if __name__ == "__main__":
    main(pb.Environment(), pb.TrainSettings(), Path(sys.argv[1] if sys.argv[1:] else "self-attention"))
