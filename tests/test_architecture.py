"""The layout in docs/architecture.md, held to by reading every import in the source."""

import ast
import importlib.util
import re
import subprocess
import sys
import tomllib
from collections import Counter
from importlib.metadata import packages_distributions

import pytest
from commands import ROOT

# Each may import only those after it. The last three are single files that all may use.
LAYERS = ["app", "reporting", "algorithms", "learning", "evaluation", "envs", "readers", "world"]
BASICS = ["files", "arrays", "errors"]
HOMES = {
    "hydra": ["app"],
    "omegaconf": ["app"],
    "wandb": ["app"],
    "torch": ["algorithms", "app.machine", "learning.tensors"],
    "platoonbench.baselines": ["baselines"],
    "platoonbench.conf": ["app", "algorithms.catalogue"],
}
SHARED = [f"platoonbench.algorithms.{part}" for part in ("catalogue", "migrations", "market")]  # no one algorithm's
MOST_MODULES = 14  # in one folder


def modules():
    for folder, package in (("src/platoonbench", "platoonbench"), ("baselines", "platoonbench.baselines")):
        for path in sorted((ROOT / folder).rglob("*.py")):
            yield ".".join((package, *path.relative_to(ROOT / folder).with_suffix("").parts)), path


MODULES = {name: ast.parse(path.read_bytes()) for name, path in modules()}


def imports(module, tree):
    """In full, wherever in the file they stand, and those made by `import_module` too."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            home = importlib.util.resolve_name("." * node.level + (node.module or ""), module.rpartition(".")[0])
            yield from (f"{home}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith(("import_module", "__import__")):
            yield from (name.value for name in node.args[:1] if isinstance(name, ast.Constant))


def within(name, *homes):
    return any(f"{name}.".startswith(f"{home}.") for home in homes)


def faults(module, tree):
    place = module.removeprefix("platoonbench.")
    order = [*LAYERS, *BASICS]
    layer = "algorithms" if within(place, "baselines") else place.partition(".")[0]
    for name in imports(module, tree):
        for library, homes in HOMES.items():
            if within(name, library) and not within(place, *homes):
                yield f"{place} imports {name}, which belongs in {', '.join(homes)}"
        if layer in order and within(name, *(f"platoonbench.{above}" for above in order[: order.index(layer)])):
            yield f"{place} imports {name}, from a layer above it"
        if name == "platoonbench" and layer in order:
            yield f"{place} imports the whole package, which hides what it uses"
        one_algorithm = within(name, "platoonbench.algorithms") and not within(name, *SHARED)
        if one_algorithm and not within(place, "algorithms"):
            yield f"{place} imports {name}, which should be loaded by its _target_"


def test_imports_point_one_way_and_each_library_stays_at_home():
    assert [fault for module, tree in MODULES.items() for fault in faults(module, tree)] == []


@pytest.mark.parametrize(
    ("module", "line"),
    [
        ("world.a", "import torch.nn"),
        ("envs.a", "def f():\n    from torch.nn import functional"),
        ("envs.a", "importlib.import_module('torch')"),
        ("learning.a", "import numpy, hydra.utils as u"),
        ("baselines.a", "import wandb"),
        ("world.a", "from ..app import config"),
        ("world.deep.a", "from ... import readers"),
        ("world.a", "from platoonbench import envs"),
        ("world.a", "import platoonbench.reporting.report"),
        ("world.a", "import platoonbench as pb"),
        ("files", "from platoonbench.world import network"),
        ("app.a", "from platoonbench.algorithms.q import memory"),
        ("app.a", "from platoonbench.baselines.optimum import Optimum"),
    ],
)
def test_the_guard_catches(module, line):
    assert list(faults(f"platoonbench.{module}", ast.parse(line)))


def test_every_part_of_the_package_has_its_place():
    parts = {module.split(".")[1] for module in MODULES}
    assert parts == {*LAYERS, *BASICS, "baselines", "__init__", "__main__"}


def test_no_code_knows_a_method_by_name():
    """Shares are of the optimum and gains are over not waiting, so those two names are part of the task."""
    algorithms, baselines = (
        {path.stem for path in (ROOT / "conf" / group).glob("*.yaml")} for group in ("algo", "baseline")
    )
    baselines -= {"optimum", "no_wait", "team", "best"}  # the last two are also plain words
    found = [
        (module, node.value)
        for module, tree in MODULES.items()
        for names in [baselines if within(module, "platoonbench.algorithms") else baselines | algorithms]
        for node in ast.walk(tree)
        if isinstance(node, ast.Constant)
        and isinstance(node.value, str)
        and not within(module, "platoonbench.baselines")
        if node.value.rpartition("=")[2] in names and " " not in node.value
    ]
    # Stored runs of format 1 name no learner, so their reader must tell the two of that release apart.
    assert set(found) <= {("platoonbench.evaluation.runs", "lookahead")}


def test_no_folder_hides_its_structure():
    sizes = Counter(module.rpartition(".")[0] for module in MODULES if not module.endswith("__init__"))
    assert {folder: size for folder, size in sizes.items() if size > MOST_MODULES} == {}


def test_the_environments_run_without_torch_hydra_or_wandb():
    program = (
        "import sys, platoonbench as pb; pb.vector_env, pb.parallel_env, pb.score, pb.play, pb.Environment; "
        "print(*sorted({'torch', 'hydra', 'wandb', 'matplotlib'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == []


def test_every_library_that_is_imported_is_required_and_pinned():
    def plain(requirement):
        return re.split(r"[<>=; ]", requirement)[0].lower().replace("_", "-")

    required = set(map(plain, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]))
    imported = {name.partition(".")[0] for module, tree in MODULES.items() for name in imports(module, tree)}
    providers = packages_distributions()
    libraries = imported - sys.stdlib_module_names - {"platoonbench"}
    assert {name for name in libraries if not required & set(map(plain, providers[name]))} == set()
    assert required <= set(map(plain, (ROOT / "requirements.txt").read_text().splitlines()))
