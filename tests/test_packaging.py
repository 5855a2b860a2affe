import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile

from commands import ROOT, results, run

SHIPPED = {
    "src/platoonbench": "",
    "conf": "conf/",
    "baselines": "baselines/",
    "sweeps": "sweeps/",
    "results/policies": "policies/",
}


def test_the_wheel_is_whole_and_runs_outside_the_checkout(tmp_path):
    source, skipped = tmp_path / "source", shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "outputs", "build")
    shutil.copytree(ROOT, source, ignore=skipped)
    subprocess.run([sys.executable, "-m", "build", "--wheel", "-o", tmp_path, source], check=True, capture_output=True)
    (wheel,) = tmp_path.glob("*.whl")
    expected = {
        f"platoonbench/{home}{path.relative_to(source / folder).as_posix()}"
        for folder, home in SHIPPED.items()
        for path in (source / folder).rglob("*.*")
    }
    assert {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info" not in name} == expected
    shutil.rmtree(source)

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
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert len(list(tmp_path.glob("outputs/runs/yrd/aqmix-*/seed-*/summary.json"))) == 2
    # That run compiled its kernels. One that loads them from a cache must give the same bits.
    run(*command[1:], "hydra.launcher.n_jobs=1", "wandb.mode=disabled", f"out={tmp_path / 'here'}")
    assert results(tmp_path / "outputs") == results(tmp_path / "here")
    if sys.platform == "linux":
        assert list(tmp_path.glob("cache/numba/**/engine.advance*.nbc"))
