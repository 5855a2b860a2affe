"""Errors as users see them."""

import difflib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields, is_dataclass

from hydra.errors import HydraException
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from platoonbench.app.config import Config
from platoonbench.errors import InputError

# A user can mend these, and needs no traceback to do so.
EXPECTED = (InputError, OSError, MemoryError, FloatingPointError, HydraException, OmegaConfBaseException, YAMLError)


class JobFailedError(Exception):
    """Already reported by the job itself."""


def message_of(error: BaseException) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    if isinstance(error, OmegaConfBaseException):
        return f"{error.full_key}: {str(error).splitlines()[0]}"
    if isinstance(error, HydraException):
        if unknown := re.match(r"Could not override '([^']+)'", str(error)):
            near = difflib.get_close_matches(unknown[1], _keys(), n=1)
            return f"There is no key {unknown[1]}." + (f" Did you mean {near[0]}?" if near else "")
        cause = error.__cause__ or error.__context__
        text = re.sub(r"\n\t_\w+", "", str(error).partition("Config search path:")[0]).strip()
        return f"{text}: {message_of(cause)}" if isinstance(cause, OmegaConfBaseException) else text
    return str(error) if isinstance(error, EXPECTED) and str(error) else f"{type(error).__name__}: {error}"


@contextmanager
def short_errors() -> Iterator[None]:
    """End the program with one message."""
    try:
        yield
    except EXPECTED as error:
        raise SystemExit(f"Error: {message_of(error)}") from None


def _keys() -> list[str]:
    nested = [
        f"{part.name}.{key.name}" for part in fields(Config) if is_dataclass(part.type) for key in fields(part.type)
    ]
    return nested + [part.name for part in fields(Config)]
