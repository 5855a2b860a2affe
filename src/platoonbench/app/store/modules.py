"""What a source file does and depends on, as far as that can be read without running it."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from platoonbench.files import digest

IMPORTS_BY_NAME = re.compile(r"\b(import_module|__import__|spec_from_file_location|resolve_name|instantiate)\(")
READING_CALL = re.compile(r"(safe_)?(open|load|read)\w*|fromfile|genfromtxt")
WRITING_MODE = re.compile(r"[wax][bt+]*")


@dataclass(frozen=True)
class Module:
    meaning: str  # a digest of the code without its comments, docstrings and layout
    imports: tuple[str, ...] = ()  # wherever they stand in the file; relative ones keep their dots
    imports_by_name: bool = False  # so that what else it loads cannot be read off
    reads: tuple[str, ...] = ()  # texts that may name a data file that it loads


@cache
def read_module(path: Path) -> Module:
    """A file that is not Python, or not valid Python, means its bytes."""
    content = path.read_bytes()
    if path.suffix != ".py":
        return Module(digest(content))
    try:
        tree = ast.parse(content)
    except (SyntaxError, ValueError):
        return Module(digest(content))
    imports, readings = [], []
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node) is not None:
            del node.body[0]
        elif isinstance(node, ast.Import):
            imports += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            home = "." * node.level + (f"{node.module}." if node.module else "")
            imports += [home + alias.name for alias in node.names]
        elif isinstance(node, ast.Call) and READING_CALL.fullmatch(_name_of(node.func)):
            readings.append(node)
    code = ast.unparse(tree)
    reads = tuple(_files_read(readings, tree)) if readings else ()
    return Module(digest(code.encode()), tuple(imports), bool(IMPORTS_BY_NAME.search(code)), reads)


def _files_read(calls: list[ast.Call], tree: ast.Module) -> Iterator[str]:
    """Each run of neighbouring texts in a call, as a path: `load(HOME / "data" / "a.npy")` gives `data/a.npy`."""
    values = _values_given(tree)
    for call in calls:
        texts = list(_texts_in(call, values, set()))
        if _name_of(call.func) == "open" and any(map(WRITING_MODE.fullmatch, texts)):
            continue
        for first in range(len(texts)):
            yield from ("/".join(texts[first:last]) for last in range(first + 1, min(first + 4, len(texts)) + 1))


def _values_given(tree: ast.Module) -> dict[str, list[ast.expr]]:
    """What each name is assigned, or has as its default, anywhere in the file."""
    values = defaultdict(list)
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign):
            for target in node.targets:
                values[_name_of(target)].append(node.value)
        elif isinstance(node, ast.AnnAssign) and node.value:
            values[_name_of(node.target)].append(node.value)
        elif isinstance(node, ast.arguments):
            for argument, default in zip(reversed(node.args), reversed(node.defaults), strict=False):
                values[argument.arg].append(default)
    return values


def _texts_in(node: ast.AST, values: dict[str, list[ast.expr]], followed: set[str]) -> Iterator[str]:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    parts = list(ast.iter_child_nodes(node))
    if (name := _name_of(node)) and name not in followed:
        followed.add(name)
        parts += values.get(name, [])
    for part in parts:
        yield from _texts_in(part, values, followed)


def _name_of(node: ast.AST) -> str:
    """`b` for both `b` and `a.b`."""
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""
