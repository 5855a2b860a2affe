"""Ctrl-C ends any phase, with one line, and leaves nothing running."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest
from commands import QUICK, finish, start, wait_for

from platoonbench.app.stopping import STOPPED

ENDLESS = "print(flush=True); sum(range(10**15))"  # one call, during which Python handles no signal
DEAF = f"import signal; signal.signal(signal.SIGTERM, signal.SIG_IGN); {ENDLESS}"


def supervising(work):
    program = f"""
import signal, subprocess, sys
from platoonbench.app.stopping import supervised
signal.signal(signal.SIGINT, signal.default_int_handler)
supervised(lambda: exec({work!r}))
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    process = subprocess.Popen([sys.executable, "-c", program], start_new_session=True, **pipes)
    process.stdout.readline()
    return process


def family_of(process):
    return psutil.Process(process.pid).children(recursive=True)


def assert_ended(family):
    def running(member):
        try:
            return member.is_running() and member.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    deadline = time.monotonic() + 10
    while (left := list(filter(running, family))) and time.monotonic() < deadline:
        time.sleep(0.02)
    for member in left:
        member.kill()
    assert family
    assert not left


@pytest.mark.parametrize(
    ("send", "number", "work"),
    [
        (os.killpg, signal.SIGINT, ENDLESS),
        (os.kill, signal.SIGINT, ENDLESS),
        (os.kill, signal.SIGTERM, ENDLESS),
        (os.killpg, signal.SIGTERM, f"subprocess.run([sys.executable, '-c', {DEAF!r}], start_new_session=True)"),
    ],
    ids=["Ctrl-C", "kill -INT", "kill", "a deaf worker in its own session"],
)
def test_a_call_that_never_returns_is_stopped(send, number, work):
    process = supervising(work)
    family = family_of(process)
    send(process.pid, number)
    process.wait()
    assert_ended(family)
    assert finish(process) == (128 + number, f"{STOPPED}\n")


def test_the_work_ends_when_the_command_is_killed():
    process = supervising("import time; print(flush=True); time.sleep(1000)")
    family = family_of(process)
    process.kill()
    assert_ended(family)
    assert finish(process).status == -signal.SIGKILL


def test_work_that_the_system_kills_is_not_called_stopped():
    process = supervising(ENDLESS)
    family_of(process)[0].kill()
    assert finish(process) == (137, "Error: the system ended the program with SIGKILL, perhaps for lack of memory.\n")


@pytest.mark.parametrize(("launcher", "worker"), [("joblib", "LokyProcess"), ("submitit_local", "core._submit")])
def test_a_multirun_leaves_no_worker(launcher, worker, tmp_path):
    both = ["hydra.launcher.n_jobs=2"] if launcher == "joblib" else []
    process = start("task=report", "seed=0-1", f"hydra/launcher={launcher}", *both, f"out={tmp_path}")

    def started():
        return any(worker in " ".join(member.as_dict(["cmdline"])["cmdline"] or ()) for member in family_of(process))

    wait_for(started, process)
    family = family_of(process)
    os.killpg(process.pid, signal.SIGINT)
    process.wait()
    assert_ended(family)
    assert finish(process) == (130, f"{STOPPED}\n")


@pytest.mark.parametrize("status", [0, 1])
def test_slurm_jobs_are_cancelled_or_the_user_is_told(status, tmp_path):
    """Slurm's commands are stand-ins that write down what they were given."""
    scripts = {
        "sbatch": f'cp "$1" {tmp_path}/submitted; echo Submitted batch job 7',
        "scancel": f'echo "$@" > {tmp_path}/cancelled; exit {status}',
        "sacct": "",
        "srun": "",
    }
    for name, script in scripts.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    environment = os.environ | {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
    process = start(*QUICK, "task=evaluate", "hydra/launcher=submitit_slurm", f"out={tmp_path}", env=environment)
    wait_for(lambda: list(tmp_path.glob("launches/*/.submitit/7/*_submitted.pkl")), process)
    os.killpg(process.pid, signal.SIGINT)
    done = finish(process)
    name = (tmp_path / "cancelled").read_text().removeprefix("--name=")
    assert name.startswith("platoonbench-")
    assert f"#SBATCH --job-name={name}" in (tmp_path / "submitted").read_text()
    told = f"Error: the cluster's jobs may still be running. End them with: scancel --name={name}"
    assert done == (130, told if status else f"{STOPPED}\n")
