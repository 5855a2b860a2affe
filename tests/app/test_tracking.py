"""W&B does as its own settings say, and gets only what a task wrote. No test here starts an online run."""

import os
import socket
from pathlib import Path
from unittest import mock

import pytest
import wandb
from commands import QUICK, read, run, run_folders
from wandb.sdk.lib import wbauth

from platoonbench.app.config import Config, Job, WandbSettings
from platoonbench.app.store.tracking import log_files

KEY = "0" * 40


def forget_settings():
    wandb.teardown()
    wbauth.unauthenticate_session(update_settings=False)


@pytest.fixture
def started(tmp_path, monkeypatch):
    """A stand-in for `wandb.init`, in an empty home. Nothing can connect, nor start W&B's service."""
    forget_settings()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(wandb, "init", init := mock.MagicMock())
    monkeypatch.setattr(socket.socket, "connect", reached := mock.Mock(side_effect=OSError))
    monkeypatch.setattr("wandb.sdk.wandb_setup._WandbSetup.ensure_service", reached)
    init.return_value.summary.get.return_value = -1
    others = {name: value for name, value in os.environ.items() if not name.startswith(("WANDB", "NETRC"))}
    with mock.patch.dict(os.environ, others | {"HOME": str(tmp_path), "WANDB_ERROR_REPORTING": "false"}, clear=True):
        yield init
        forget_settings()
    reached.assert_not_called()


def log_in():
    """What `wandb login` saves."""
    wbauth.write_netrc_auth(host=wandb.Settings().base_url, api_key=KEY)


def set_in_folder(**values):
    """What `wandb offline`, `wandb disabled` and `wandb init` save."""
    files = wandb.Settings().read_system_settings()
    for name, value in values.items():
        files.set(name, value)
    files.save()


def job(**settings):
    return Job(Config(task="report", wandb=WandbSettings(**settings)), {})


def modes(init):
    return [call.kwargs["mode"] for call in init.call_args_list]


@pytest.mark.parametrize(
    ("logged_in", "saved", "variables", "typed", "expected"),
    [
        (False, {}, {}, "auto", ["offline"]),
        (True, {}, {}, "auto", ["online"]),
        (False, {}, {"WANDB_API_KEY": KEY}, "auto", ["online"]),
        (True, {"mode": "offline"}, {}, "auto", ["offline"]),
        (True, {"mode": "disabled"}, {}, "auto", []),
        (True, {}, {"WANDB_MODE": "dryrun"}, "auto", ["offline"]),
        (True, {"mode": "offline"}, {"WANDB_MODE": "online"}, "auto", ["online"]),
        (True, {"mode": "offline"}, {}, "online", ["online"]),
        (True, {}, {}, "disabled", []),
        (False, {}, {}, "online", ["offline"]),
        (True, {}, {"WANDB_MODE": "ofline"}, "auto", ["offline"]),
    ],
)
def test_the_mode_is_wandbs_own_unless_it_is_typed(started, logged_in, saved, variables, typed, expected):
    if logged_in:
        log_in()
    set_in_folder(**saved)
    os.environ.update(variables)
    log_files(job(mode=typed), [], {})
    assert modes(started) == expected


@pytest.mark.parametrize(
    ("saved", "variables", "typed", "project", "entity"),
    [
        ({}, {}, {}, "platoonbench", None),
        ({}, {"WANDB_PROJECT": "mine", "WANDB_ENTITY": "lab"}, {}, "mine", "lab"),
        ({"project": "mine", "entity": "lab"}, {}, {}, "mine", "lab"),
        ({}, {"WANDB_PROJECT": "mine"}, {"project": "platoonbench", "entity": "us"}, "platoonbench", "us"),
    ],
)
def test_so_are_the_project_and_the_entity(started, saved, variables, typed, project, entity):
    set_in_folder(**saved)
    os.environ.update(variables)
    log_files(job(**typed), [], {})
    given, own = started.call_args.kwargs, wandb.sdk.wandb_setup.singleton().settings
    assert (given["project"] or own.project, given["entity"] or own.entity) == (project, entity)


def test_an_upload_that_times_out_is_kept_offline_and_tried_again(started):
    def finish(**_):
        options = started.call_args.kwargs
        if slow and options["mode"] == "online" and options["settings"].finish_timeout_raises:
            raise TimeoutError("Timed out finishing run.")

    log_in()
    started.return_value.finish.side_effect = finish
    for slow in (True, False, False):
        with mock.patch("platoonbench.reporting.report.draw_paper_results"):
            text = run(*QUICK, "algo=vdn", "wandb.mode=auto")
        assert ("Timed out" in text) == slow
        assert read(run_folders(Path("outputs"))[0] / "wandb.json")["logged"] != slow
    assert modes(started) == ["online", "offline", "online"]


def test_a_report_logs_only_what_it_wrote(started):
    run(*QUICK, "task=evaluate")
    Path("trips.csv").write_text("truck,origin\nsecret,A\n")
    with mock.patch("platoonbench.reporting.report.Report.draw"):
        run(*QUICK, "task=report", "report=.", "wandb.mode=auto")
    logged = started.return_value.log.call_args.args[0]
    assert any(name.endswith("comparison.csv") for name in logged)
    assert not any("trips" in name or "outputs" in name for name in logged)


def test_long_names_are_logged_and_stay_apart(tmp_path, capsys, monkeypatch):
    """By W&B itself, offline."""
    forget_settings()
    monkeypatch.chdir(tmp_path)
    files = [Path("长" * 60 + middle + "x" * 60, "comparison.csv") for middle in "ab"]
    for path in files:
        path.parent.mkdir()
        path.write_text("hub,platoon\n上海,\nNA,P1\n", "utf-8-sig")
    with mock.patch.dict(os.environ):
        log_files(job(mode="offline"), files, {}, root=Path())
        forget_settings()
    assert capsys.readouterr().err == ""
    tables = [read(path) for path in tmp_path.glob("outputs/wandb/offline-run-*/files/media/table/**/*.json")]
    assert [(table["columns"], table["data"][1]) for table in tables] == [(["hub", "platoon"], ["NA", "P1"])] * 2
