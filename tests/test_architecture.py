import ast

import pytest
from commands import ROOT

LAYERS = ["app", "reporting", "learning", "evaluation", "envs", "readers", "world"]
ONLY_IN = {"hydra": "app", "omegaconf": "app", "wandb": "app", "torch": ("app", "learning")}


def imports(layer):
    for path in (ROOT / "src/platoonbench" / layer).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                for name in node.names:
                    yield f"{node.module}.{name.name}".split(".") if isinstance(node, ast.ImportFrom) else [name.name]


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_one_way(layer):
    forbidden = [*LAYERS[: LAYERS.index(layer)], "baselines"]
    for module in imports(layer):
        assert module[0] != "platoonbench" or module[1] not in forbidden
        assert layer in ONLY_IN.get(module[0], layer)
