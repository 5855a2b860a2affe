"""Files that are whole or absent, and that say which format they have."""

import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy
from numpy.typing import NDArray

from platoonbench.errors import InputError

FORMAT = 2  # of run folders, checkpoints, policies and compact scores
UNFINISHED = ".partial"


class DamagedFileError(InputError):
    """Cut short, altered, or never one of ours."""


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def identity_of(*parts: Any) -> str:
    """A digest of settings."""
    return digest(json.dumps(parts, sort_keys=True).encode())


def write_whole(path: Path, content: bytes | str) -> None:
    """Replace the file in one step, so that a crash or a full disk leaves the old one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}{UNFINISHED}")
    try:
        with partial.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        partial.unlink(missing_ok=True)


def write_for_spreadsheets(path: Path, text: str) -> None:
    """Excel reads a CSV file as UTF-8 only after a byte-order mark. ASCII needs none, which suits other programs."""
    write_whole(path, text.encode("ascii" if text.isascii() else "utf-8-sig"))


def files_named(value: Any) -> list[Path]:
    """The existing files that a config names, at any depth."""
    if isinstance(value, dict | list):
        return [path for item in (value.values() if isinstance(value, dict) else value) for path in files_named(item)]
    return [Path(value)] if isinstance(value, str) and os.path.isfile(value) else []


def write_json(path: Path, content: Mapping[str, Any]) -> None:
    write_whole(path, json.dumps({**content, "format": FORMAT}, indent=1, ensure_ascii=False) + "\n")


def read_json(path: Path) -> dict[str, Any]:
    try:
        return _known_format(json.loads(path.read_bytes()), path)
    except (OSError, json.JSONDecodeError, UnicodeDecodeError) as error:
        raise DamagedFileError(f"{path} cannot be read: {error}.") from error


def write_arrays(path: Path, kind: str, arrays: Mapping[str, NDArray[Any]], about: Mapping[str, Any]) -> None:
    header = {**about, "kind": kind, "format": FORMAT, "digest": arrays_digest(arrays)}
    write_whole(path, safetensors.numpy.save(dict(arrays), {"platoonbench": json.dumps(header)}))


def read_arrays(path: Path, kind: str) -> tuple[dict[str, NDArray[Any]], dict[str, Any]]:
    """The arrays and what was written about them. Loading runs no code from the file."""
    try:
        with safetensors.safe_open(path, "np") as file:
            about = _known_format(json.loads((file.metadata() or {})["platoonbench"]), path)
            arrays = {name: np.array(file.get_tensor(name)) for name in file.keys()}  # noqa: SIM118
    except (OSError, KeyError, json.JSONDecodeError, safetensors.SafetensorError) as error:
        raise DamagedFileError(f"{path} is not a whole platoonbench {kind} ({error}).") from error
    if about.get("kind") != kind or about.get("digest") != arrays_digest(arrays):
        raise DamagedFileError(f"{path} is not a whole platoonbench {kind}.")
    return arrays, about


def arrays_digest(arrays: Mapping[str, NDArray[Any]]) -> str:
    return digest("".join(name + digest(arrays[name].tobytes()) for name in sorted(arrays)).encode())


def _known_format(content: Any, path: Path) -> dict[str, Any]:
    if not isinstance(content, dict) or not isinstance(content.get("format"), int):
        raise DamagedFileError(f"{path} was not written by platoonbench.")
    if content["format"] > FORMAT:
        raise InputError(
            f"{path} has format {content['format']}, from a newer platoonbench; this one reads up to {FORMAT}. Upgrade."
        )
    return content
