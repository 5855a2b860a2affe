"""Which methods make up the attention ablation. names.toml names the method, the key and the control."""

import json
from dataclasses import dataclass

from platoonbench.evaluation.arena import Arena, Method
from platoonbench.evaluation.names import ABLATION, capitalised, in_words, phrase_of
from platoonbench.evaluation.study import grouped

KEY, SIZES = ABLATION["key"], ABLATION["sizes"]


@dataclass
class Ablation:
    """Methods on one arena that differ only in their attention, or in the size of a mixer that has none."""

    arena: Arena
    control: Method
    readings: list[Method]
    resized: list[Method]  # the control, with another number of weights

    @property
    def title(self) -> str:
        changes = {key: value for key, value in self.control.changes.items() if key != KEY}
        return in_words(self.arena.title, changes, self.control.variant)

    def name_of(self, method: Method) -> str:
        """`SE attention (396,297 weights)`."""
        if method.name == ABLATION["control"]:
            name = f"Resized {method.family_title}" if method in self.resized else method.family_title
        else:
            name = capitalised(phrase_of(KEY, _reading(method)))
        weights = method.runs[0].measured.get("weights")
        return name + (f" [{method.tag}]" if method.tag else "") + (f" ({weights:,} weights)" if weights else "")

    def pairs(self) -> list[tuple[Method, Method]]:
        """Each against the control, and each reading against the resized control nearest to it in weights."""
        pairs = [(method, self.control) for method in (*self.readings, *self.resized)]
        for method in self.readings:
            if self.resized and _reading(method) != ABLATION["off"]:
                gaps = [abs(other.measured("weights")[0] - method.measured("weights")[0]) for other in self.resized]
                pairs.append((method, self.resized[gaps.index(min(gaps))]))
        return pairs


def ablations(arena: Arena) -> list[Ablation]:
    """One for each setting in which a reading and a control were both run."""
    names = ABLATION["method"], ABLATION["control"]
    methods = [method for method in arena.methods.values() if method.name in names]
    controls = [method for method in methods if _reading(method) == ABLATION["off"]]
    found: list[Ablation] = []
    for setting, alike in grouped(methods, _setting).items():
        own = [method for method in alike if method in controls]
        control = min(own, key=lambda method: method.name != ABLATION["control"], default=None)
        readings = [method for method in alike if method is not control and method.name == ABLATION["method"]]
        if control and any(method not in controls for method in readings):
            resized = [method for method in controls if method not in own and _setting(method, *SIZES) == setting]
            order = [ABLATION["off"], ABLATION["default"]]
            readings.sort(key=lambda method: order.index(_reading(method)) if _reading(method) in order else 2)
            found.append(Ablation(arena, control, readings, resized))
    return found


def _reading(method: Method) -> str:
    usual = ABLATION["default"] if method.name == ABLATION["method"] else ABLATION["off"]
    return str(method.changes.get(KEY, usual))


def _setting(method: Method, *ignored: str) -> str:
    """All but its attention that could make a method score differently."""
    changes = {key: value for key, value in method.runs[0].changes.items() if key not in (KEY, *ignored)}
    return json.dumps([changes, method.variant, method.runs[0].learner], sort_keys=True)
