"""What methods and settings are called: short labels for files and programs, and words for readers."""

import json
import re
import tomllib
from collections import Counter
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

NAMES = tomllib.loads((Path(__file__).parent / "data" / "names.toml").read_text("utf-8"))
ROLES, ABLATION = NAMES["roles"], NAMES["ablation"]
CHOICES = list(NAMES["values"]["choices"])  # from fewest to most


def listing(name: str) -> dict[str, Any]:
    """What names.toml says of a method. It says nothing of a user's own."""
    found: dict[str, Any] = NAMES["methods"].get(name, {})
    return found


def place_of(name: str) -> float:
    """Where a method comes in the tables. A user's own comes just before the last, which is the yardstick."""
    order = list(NAMES["methods"])
    return order.index(name) if name in order else len(order) - 1.5


def label_of(name: str, changes: dict[str, Any], variant: str = "") -> str:
    """A preset's name, with whatever was set apart from it: `nash (interval=1)`."""
    short = Counter(key.rpartition(".")[2] for key in changes)
    parts = []
    for key, value in changes.items():
        last = key.rpartition(".")[2]
        parts.append(str(value) if key == "label" else f"{key if short[last] > 1 else last}={value_text(value)}")
    parts += [variant] if variant else []
    return f"{name} ({', '.join(parts)})" if parts else name


def value_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def noun_of(key: str) -> str:
    return str(NAMES["keys"].get(key, {}).get("noun") or key.rpartition(".")[2].replace("_", " "))


def heading_of(key: str) -> str:
    """A key as the heading of a column or an axis: `Waiting cost (a minute)`."""
    unit = NAMES["keys"].get(key, {}).get("unit")
    return capitalised(noun_of(key)) + (f" ({unit})" if unit else "")


def phrase_of(key: str, value: Any) -> str:
    """One setting in words: `SE attention`, `no foresight`, `learning rate 0.001`."""
    phrases: dict[str, str] = NAMES["values"].get(key, {})
    text = value_text(value)
    if key == "trained_on":
        text = NAMES["presets"].get(text, text)
    if text in phrases:
        return phrases[text]
    if "{}" in phrases:
        return phrases["{}"].replace("{}", text)
    if value is None or isinstance(value, bool):
        return noun_of(key) if value else f"no {noun_of(key)}"
    return f"{noun_of(key)} {text}"


def in_words(first: str, changes: dict[str, Any], *more: str) -> str:
    """`A-QMIX, SE attention, edge credit`."""
    phrases = [first, *(phrase_of(key, value) for key, value in changes.items()), *more]
    return ", ".join(filter(None, phrases))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def answers_to(pattern: str, *names: str) -> bool:
    """Case and punctuation aside, so that `nash-interval-1` can be typed for `nash (interval=1)`. `*` is any text."""

    def plain(text: str) -> str:
        return re.sub(r"[^\w.*]+", "-", text).strip("-").casefold()

    return any(fnmatchcase(plain(name), plain(pattern)) for name in names)
