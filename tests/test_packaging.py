import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile

import pytest
from commands import ROOT, results, run

SHIPPED = {
    "src/platoonbench": "",
    "conf": "conf/",
    "baselines": "baselines/",
    "sweeps": "sweeps/",
    "results/policies": "policies/",
    "results/scores": "scores/",
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The wheel, and the files that it should hold. A new subpackage with data is among them, on no list."""
    folder = tmp_path_factory.mktemp("wheel")
    source, skipped = folder / "source", shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "outputs", "build")
    shutil.copytree(ROOT, source, ignore=skipped)
    for name in ("src/platoonbench/reporting/new/deep/__init__.py", "baselines/new/code.py", "conf/new/data.bin"):
        (source / name).parent.mkdir(parents=True)
        (source / name).touch()
    expected = {
        f"platoonbench/{home}{path.relative_to(source / part).as_posix()}"
        for part, home in SHIPPED.items()
        for path in (source / part).rglob("*")
        if path.is_file()
    }
    subprocess.run([sys.executable, "-m", "build", "--wheel", "-o", folder, source], check=True, capture_output=True)
    shutil.rmtree(source)
    (wheel,) = folder.glob("*.whl")
    return wheel, expected


def test_the_wheel_is_whole(built):
    wheel, expected = built
    assert {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info" not in name} == expected


def test_it_needs_a_scipy_whose_solver_is_not_slow(built):
    """Before 1.15.3, scipy's HiGHS takes seconds over a model that should take a tenth of one."""
    wheel = zipfile.ZipFile(built[0])
    (about,) = (name for name in wheel.namelist() if name.endswith("/METADATA"))
    assert "Requires-Dist: scipy>=1.15.3" in wheel.read(about).decode()


def test_it_runs_from_a_read_only_install_with_no_home(built, tmp_path):
    wheel = built[0]
    # The new environment borrows this one's libraries, but not its editable install of the project.
    venv.create(tmp_path / "env", with_pip=True)
    subprocess.run([tmp_path / "env/bin/pip", "install", "--no-deps", wheel], check=True, capture_output=True)
    packages = next((tmp_path / "env").glob("lib/*/site-packages"))
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    # A file in the way stands in for a read-only folder, which root could still write to.
    for folder in {path.parent for path in packages.glob("platoonbench/**/*.py")}:
        shutil.rmtree(folder / "__pycache__", ignore_errors=True)
        (folder / "__pycache__").touch()

    command = [tmp_path / "env/bin/platoonbench", "algo=aqmix", "env=yrd", "-m", "seed=0-1", "train=smoke"]
    (tmp_path / "home").touch()
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "NUMBA_", "MPL"))}
    environment["HOME"] = str(tmp_path / "home")
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "matplotlib" not in done.stderr.lower()
    assert "W&B failed" not in done.stderr
    assert len(list(tmp_path.glob("outputs/runs/yrd/aqmix-*/seed-*/summary.json"))) == 2
    # That run compiled its kernels. One that loads them from a cache must give the same bits.
    run(*command[1:], "hydra.launcher.n_jobs=1", "wandb.mode=disabled", f"out={tmp_path / 'here'}")
    assert results(tmp_path / "outputs") == results(tmp_path / "here")
    if sys.platform == "linux":
        assert list(tmp_path.glob("outputs/.cache/numba/**/engine.*.nbc"))


def test_compiled_code_runs_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "__pycache__").touch()
    (tmp_path / "one.py").write_text("from platoonbench.arrays import compiled\nprint(compiled(lambda: 1)())")
    nowhere = dict.fromkeys(("HOME", "XDG_CACHE_HOME"), str(tmp_path / "__pycache__"))
    assert subprocess.check_output([sys.executable, tmp_path / "one.py"], env=nowhere) == b"1\n"
