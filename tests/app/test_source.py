"""A result is reused only while the code behind it is unchanged."""

import os
import subprocess
import sys
from pathlib import Path
from unittest import mock

import pytest
from commands import QUICK, run

from platoonbench.app.store import source

PLUG_IN = {
    "mine.py": "import sys, pathlib, numpy\nfrom pack.deep import rule\nimport loose.part\n"
    "sys.path.append(str(pathlib.Path(__file__).parents[1] / 'lib'))\nimport far\n"
    "def later():\n    import lazy\n",
    "pack/__init__.py": "",
    "pack/deep/__init__.py": "",
    "pack/deep/rule.py": "from ..shared import X\nfrom . import sibling",
    "pack/deep/sibling.py": "",
    "pack/shared.py": "X = 1",
    "loose/part.py": "",
    "lazy.py": "",
    "../lib/far.py": "",
    "by_name.py": "import importlib\ndef load(name):\n    return importlib.import_module(name)",
    "notes.py": "",
    ".venv/lib/site-packages/big.py": "",
    "venv/lib/big.py": "",
    "outputs/runs/code.py": "",
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    for name, text in PLUG_IN.items():
        (path := Path(os.path.normpath(tmp_path / "plug" / name))).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    monkeypatch.delitem(sys.modules, "mine", raising=False)  # another test's plug-in
    monkeypatch.syspath_prepend(tmp_path / "plug")
    yield tmp_path / "plug"
    for name, module in list(sys.modules.items()):
        if name == "loose" or str(tmp_path) in str(vars(module).get("__file__")):
            del sys.modules[name]
    source.forget()


def edits_noticed(folder, identity):
    noticed = set()
    for name in PLUG_IN:
        source.forget()
        before = identity()
        with (folder / name).open("a") as file:
            file.write("\nY = 2")
        source.forget()
        noticed |= {name} if identity() != before else set()
    return noticed


def test_all_that_a_plug_in_imports_counts_and_nothing_else(folder):
    assert edits_noticed(folder, lambda: source.named_code("key", "mine.Method")) == set(list(PLUG_IN)[:9])


def test_a_baseline_is_scored_again_after_an_edit_to_its_sub_package(folder, tmp_path):
    (folder / "baseline").mkdir()
    (folder / "baseline/waiting.yaml").write_text("name: waiting\n_target_: waiting.Waiting")
    (folder / "waiting.py").write_text(
        "import numpy\nfrom pack.shared import X\nfrom platoonbench.world.protocols import Policy\n"
        "class Waiting(Policy):\n    def act(self, seen):\n        return numpy.full(len(seen.legal), X)"
    )
    for departs in ("True", "False  # always wait"):
        (folder / "pack/shared.py").write_text(f"X = {departs}")
        for name in ("waiting", "pack.shared"):
            sys.modules.pop(name, None)
        run("--config-dir", folder, *QUICK, "task=evaluate", "baseline=waiting", f"out={tmp_path / 'out'}")
    assert len({path.read_text() for path in tmp_path.glob("out/baselines/*/waiting-*/scores.csv")}) == 2


def test_an_import_by_name_may_reach_any_code_beside_it(folder):
    noticed = edits_noticed(folder, lambda: source.named_code("key", "by_name.Method"))
    assert noticed == set(list(PLUG_IN)[:11]) - {"../lib/far.py"}


def test_code_that_a_config_names_at_any_depth_counts(folder):
    config = {"rules": [{"_target_": "pack.shared.X"}], "kind": "numpy.float32", "text": "no.such"}
    assert edits_noticed(folder, lambda: source.named_files(config)) == {"pack/__init__.py", "pack/shared.py"}


@pytest.mark.parametrize(
    ("line", "counts"),
    [
        ("numpy.load('data/w.npy')", True),
        ("json.loads((Path(__file__).parent / 'data' / 'w.npy').read_text())", True),
        ("HOME = Path(__file__).parent / 'data'\n    FILE = HOME / 'w.npy'\n    torch.load(FILE)", True),
        ("def make(path='data/w.npy'):\n        open(path, 'rb')", True),
        ("self.file = os.path.join(HERE, 'data', 'w.npy')\n    pandas.read_csv(self.file)", True),
        ("open('data/w.npy', 'a')", False),
        ("Path('data/w.npy').open(mode='wb')", False),
        ("numpy.save('data/w.npy', 1)", False),
    ],
)
def test_a_file_that_a_plug_in_reads_counts_but_not_one_that_it_writes(folder, line, counts):
    (folder / "data").mkdir()
    (folder / "lazy.py").write_text(f"def work():\n    {line}")
    identities = set()
    for content in ("1 # a", "1 # b"):
        (folder / "data/w.npy").write_text(content)
        source.forget()
        identities.add(source.named_code("key", "mine.Method"))
    assert len(identities) == 1 + counts


def test_comments_and_layout_do_not_count(folder):
    before = source.named_code("key", "mine.Method")
    (folder / "pack/shared.py").write_text('"""Words."""\n\nX = (1)  # more words')
    source.forget()
    assert source.named_code("key", "mine.Method") == before


@pytest.mark.parametrize(
    ("algo", "own", "others"),
    [("vdn", "q/kernels/sparse.py", "algorithms/lookahead"), ("lookahead", "lookahead/policy.py", "algorithms/q/")],
)
def test_a_run_depends_on_its_own_algorithm_and_no_other(algo, own, others, tmp_path):
    with (
        mock.patch.object(source, "read_module", wraps=source.read_module) as read,
        mock.patch("platoonbench.app.tasks.run_task"),
    ):
        run(*QUICK, f"algo={algo}", f"out={tmp_path}")
    files = " ".join(call.args[0].as_posix() for call in read.call_args_list)
    assert all(name in files for name in (own, "world/engine.py", "envs/environment.py", "learning/training.py"))
    assert others not in files


def test_compiled_code_follows_edits_to_other_files(tmp_path):
    """The constant and the callee are both frozen into the caller's cached code."""
    head = "from platoonbench.arrays import compiled\n"
    (tmp_path / "pack").mkdir()
    (tmp_path / "pack/caller.py").write_text(
        f"{head}from pack.callee import inner\nfrom pack.values import STEP\n"
        "@compiled\ndef outer(): return inner() + STEP"
    )
    program = f"""
import pathlib, sys
for callee, step in (1, 10), (1, 10), (2, 10), (2, 20):
    pathlib.Path("pack/callee.py").write_text({head!r} + f"@compiled\\ndef inner(): return {{callee}}")
    pathlib.Path("pack/values.py").write_text(f"STEP = {{step}}")
    for name in [name for name in sys.modules if name.startswith(("pack.", "platoonbench.arrays"))]:
        del sys.modules[name]
    from pack.caller import outer
    print(outer(), len(outer.stats.cache_hits))
"""
    done = subprocess.run([sys.executable, "-B", "-c", program], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.splitlines() == ["11 0", "11 1", "12 0", "22 0"], done.stderr
