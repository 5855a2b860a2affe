"""What the configs and policy files of format 1 mean today. It knew two learners, and named neither's class."""

from pathlib import Path
from typing import Any

from platoonbench.evaluation.runs import Run, from_format_1
from platoonbench.files import read_json
from platoonbench.learning.trained import roads_digest
from platoonbench.readers.network import load_network
from platoonbench.world.network import Network
from platoonbench.world.settings import EnvSettings

# Each key that the Q-learner has gained since, with the value that does what format 1 did.
NEW_ALGO_KEYS: dict[str, Any] = {}
NEW_TRAIN_KEYS: dict[str, Any] = {
    "agent_start": "uniform",
    "state_gain": 1.0,
    "warm_up": 0,
    "square_decay": 0.999,
    "start_linear": False,
    "meeting_bonus": 0.0,
}
Q_POLICY = "platoonbench.algorithms.q.policy.QPolicy"
LOOKAHEAD_POLICY = "platoonbench.algorithms.lookahead.policy.LookaheadPolicy"
SEARCH_KEYS = ("search_noise", "search_rate")
LOOKAHEAD_KEYS = ("name", "updates", "scenarios", "pick_every", "log_every", "batch", "cosine_decay", *SEARCH_KEYS)


def migrated_config(config: dict[str, Any]) -> dict[str, Any]:
    """A stored config of any format, with today's keys. It states every value, so later defaults cannot change it."""
    if "_target_" in config["algo"]:
        return config
    algo, train = dict(config["algo"]), config["train"]
    if algo.pop("learner") == "lookahead":
        algo = {"name": algo["name"], "_target_": "platoonbench.algorithms.lookahead.settings.LookaheadSettings"}
        return config | {"algo": algo, "train": {key: train[key] for key in LOOKAHEAD_KEYS}}
    algo["_target_"] = "platoonbench.algorithms.q.settings.AlgoSettings"
    if algo["mixer"]:
        algo["mixer"] = algo["mixer"].replace("platoonbench.learning.mixers.", "platoonbench.algorithms.q.mixers.")
    train = {key: value for key, value in train.items() if key not in SEARCH_KEYS}
    return config | {"algo": NEW_ALGO_KEYS | algo, "train": NEW_TRAIN_KEYS | train}


def migrated_policy(path: Path, about: dict[str, Any]) -> dict[str, Any]:
    """What a policy file of any format says of itself, with today's keys."""
    if about["format"] > 1:
        return about
    origin = about["origin"]
    if about["observation"] == "messages":
        return about | {"class": LOOKAHEAD_POLICY, "options": {}, "network": None}
    network = _network_of(path, origin)
    return about | {
        "class": Q_POLICY,
        "options": {key: about[key] for key in ("observation", "every_minute")},
        "network": roads_digest(network) if network else None,
        "origin": origin | {"about": {"variant": _variant_of(origin)}},
    }


def _variant_of(origin: dict[str, Any]) -> str:
    """One trained from Python recorded its name alone."""
    return from_format_1(Run(**origin), None).variant if "changes" in origin else "credit not recorded"


def _network_of(path: Path, origin: dict[str, Any]) -> Network | None:
    """Format 1 kept it beside the policy. For a file on its own, the name of a built-in one is all there is."""
    record = path.with_name("record.json")
    if record.exists() and read_json(record)["identity"] == origin.get("identity"):
        return Network(**read_json(path.with_name("network.json"))["network"])
    label = origin.get("arena", {}).get("label", "")
    if label.startswith(("yrd", "toy")) and "speed=" not in label:
        return load_network(EnvSettings(network=label[:3]))
    return None
