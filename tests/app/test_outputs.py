"""No task replaces a file that it did not write."""

import json
import shutil
from dataclasses import dataclass
from types import SimpleNamespace
from unittest import mock

import pytest

from platoonbench.app.store.outputs import HIDDEN, Outputs
from platoonbench.errors import InputError
from platoonbench.files import write_for_spreadsheets, write_whole


@dataclass
class Named:
    env: dict


def write(folder, files, task="plan", names=(), keep=(), roads=None):
    outputs = Outputs(SimpleNamespace(config=Named({"roads": roads and str(roads)})), task, folder, names)
    outputs.keep(*keep)
    with outputs.draft() as draft:
        for name, text in files.items():
            write_whole(draft / name, text)
    return outputs.written


def seen(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and HIDDEN not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_text() for path in paths}


def test_a_task_replaces_its_own_files_and_lists_only_those(tmp_path):
    (tmp_path / "trips.csv").write_text("mine")
    write(tmp_path, {"a.csv": "1", "in/b.csv": "1"})
    assert write(tmp_path, {"a.csv": "2", "in/b.csv": "2"}) == [tmp_path / "a.csv", tmp_path / "in/b.csv"]
    assert seen(tmp_path) == {"trips.csv": "mine", "a.csv": "2", "in/b.csv": "2"}


def test_a_name_known_in_advance_is_refused_before_anything_is_made(tmp_path):
    (tmp_path / "summary.json").write_text("mine")
    with pytest.raises(InputError, match=r"summary\.json was not written by"):
        write(tmp_path, {}, names=["schedule.csv", "summary.json"])
    assert [path.name for path in tmp_path.iterdir()] == ["summary.json"]


def test_a_late_refusal_changes_no_file_and_keeps_the_work(tmp_path):
    write(tmp_path, {"a.csv": "1", "b.csv": "1", "old.csv": "1"})
    (tmp_path / "b.csv").write_text("edited")
    with pytest.raises(InputError, match=r"b\.csv was edited"):
        write(tmp_path, {"a.csv": "2", "b.csv": "2"})
    assert seen(tmp_path) == {"a.csv": "1", "b.csv": "edited", "old.csv": "1"}
    assert (tmp_path / HIDDEN / "plan/b.csv").read_text() == "2"


def test_an_input_is_neither_replaced_nor_removed_though_the_task_wrote_it(tmp_path):
    write(tmp_path, {"a.csv": "1"})
    (tmp_path / "link.csv").symlink_to("a.csv")
    with pytest.raises(InputError, match=r"a\.csv is an input"):
        write(tmp_path, {"a.csv": "2"}, roads=tmp_path / "link.csv")
    write(tmp_path, {}, roads=tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text() == "1"


@pytest.mark.parametrize("thing", ["folder", "broken link", "file for a folder", "another task's"])
def test_whatever_is_in_the_way_is_named(tmp_path, thing):
    name = "taken/b.csv" if thing == "file for a folder" else "taken"
    {
        "folder": (tmp_path / "taken").mkdir,
        "broken link": lambda: (tmp_path / "taken").symlink_to("nowhere"),
        "file for a folder": (tmp_path / "taken").touch,
        "another task's": lambda: write(tmp_path, {"taken": "1"}, task="replay"),
    }[thing]()
    with pytest.raises(InputError, match="taken was not written by"):
        write(tmp_path, {"a.csv": "1", name: "1"})
    assert not (tmp_path / "a.csv").exists()


def test_stale_files_go_unless_they_are_kept_or_edited(tmp_path):
    write(tmp_path, {"gone/a.csv": "1", "kept/a.png": "1", "kept/a.csv": "1", "edited.csv": "1"})
    (tmp_path / "edited.csv").write_text("mine now")
    write(tmp_path, {"new.csv": "2"}, keep=["kept/*.png"])
    assert seen(tmp_path) == {"kept/a.png": "1", "edited.csv": "mine now", "new.csv": "2"}
    assert not (tmp_path / "gone").exists()
    write(tmp_path, {"kept/a.png": "3"})
    assert seen(tmp_path) == {"kept/a.png": "3", "edited.csv": "mine now"}


def test_a_list_cannot_reach_outside_its_folder(tmp_path):
    write(tmp_path / "out", {"a.csv": "1"})
    (tmp_path / "a.csv").write_text("1")
    listing = tmp_path / "out" / HIDDEN / "plan.json"
    listing.write_text(listing.read_text().replace("a.csv", "../a.csv"))
    write(tmp_path / "out", {})
    assert (tmp_path / "a.csv").exists()


def test_a_crash_among_the_moves_leaves_nothing_to_refuse(tmp_path):
    write(tmp_path, {"a.csv": "1", "b.csv": "1"})
    steps = iter([shutil.move, mock.Mock(side_effect=KeyboardInterrupt)])
    with mock.patch("shutil.move", lambda *paths: next(steps)(*paths)), pytest.raises(KeyboardInterrupt):
        write(tmp_path, {"a.csv": "2", "b.csv": "2"})
    assert seen(tmp_path) == {"a.csv": "2", "b.csv": "1"}
    write(tmp_path, {"a.csv": "3", "b.csv": "3"})
    assert seen(tmp_path) == {"a.csv": "3", "b.csv": "3"}


def test_the_first_releases_plan_is_replaced_and_a_copy_kept(tmp_path):
    old = "scenario,truck,hub,next_hub,arrive,wait,depart,platoon\n"
    (tmp_path / "summary.json").write_text(json.dumps({"gain_over_no_wait": 1.0, "format": 1}))
    (tmp_path / "schedule.csv").write_text("mine")
    with pytest.raises(InputError, match=r"schedule\.csv was not written by"):
        write(tmp_path, {"schedule.csv": "2"})
    (tmp_path / "schedule.csv").write_text(old)
    (tmp_path / "trucks.csv").write_text("mine, under a name which that release never wrote")
    with pytest.raises(InputError, match=r"trucks\.csv was not written by"):
        write(tmp_path, {"schedule.csv": "2", "trucks.csv": "2"})
    (tmp_path / "trucks.csv").unlink()
    write(tmp_path, {"schedule.csv": "2", "summary.json": "2"})
    assert seen(tmp_path) == {"schedule.csv": "2", "summary.json": "2"}
    assert (tmp_path / HIDDEN / "0.1.0/schedule.csv").read_text() == old


def test_so_are_its_report_and_policies(tmp_path):
    report = {"scores/networks.json": '{"format": 1}', "scale.md": "1", "yrd/fig6-train-set.png": "1"}
    policies = {"policies/vdn.safetensors": "1"}
    for name, text in (report | policies).items():
        write_whole(tmp_path / name, text)
    write(tmp_path, dict.fromkeys(report, "2"), task="report")
    write(tmp_path, dict.fromkeys(policies, "2"), task="policies")
    assert seen(tmp_path) == dict.fromkeys(report | policies, "2")
    assert {name: (tmp_path / HIDDEN / "0.1.0" / name).read_text() for name in report | policies} == report | policies


@pytest.mark.parametrize(
    ("text", "saved"), [("hub\n上海\n", b"\xef\xbb\xbfhub\n\xe4\xb8\x8a\xe6\xb5\xb7\n"), ("a\n", b"a\n")]
)
def test_excel_is_told_that_names_are_utf8(tmp_path, text, saved):
    write_for_spreadsheets(tmp_path / "a.csv", text)
    assert (tmp_path / "a.csv").read_bytes() == saved
