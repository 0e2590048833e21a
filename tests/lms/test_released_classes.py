"""Synthetic classes as versions 0.1.0 and 0.2.0 stored them, with what those versions exported.

Each zip is a course's folder. `downloads/` has the LMS's files, and `golden/` the exports.
"""

import csv
import json
import shutil
import sqlite3
import sys
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.lms.conftest import Teacher
from tests.lms.synthetic import A
from tests.lms.test_kills import run_until

B = "02_three_ways"
BLACKBOARD, CANVAS, MOODLE = "0.1.0_blackboard", "0.2.0_canvas", "0.2.0_moodle"
BRIGHTSPACE = "0.2.0_brightspace"
"""It has two linked namesakes, a score of 30 typed out of 3, and a folder that was renamed to epaz
and marked again. Flo Wu's second attempt has a typed time that is before her first."""
SHEETS = {
    BLACKBOARD: {"blackboard.csv": ()},
    CANVAS: {"canvas.csv": ()},
    MOODLE: {"week2.csv": (B,), "week3_again.csv": (A,), "midterm.csv": ("midterm",)},
}
DOWNLOADS = {
    BLACKBOARD: [(B, "week2"), (A, "week3"), (A, "week3_email")],
    CANVAS: [(B, "week2"), (A, "week3"), (A, "week3_again"), (A, "week3_email")],
    MOODLE: [(B, "week2"), (A, "week3"), (A, "week3_again"), ("midterm", "midterm")],
}
CORRECTED = {"blackboard.csv": [b"epaz"], "week2.csv": [b"rsato"]}
"""A late attempt had cost epaz the one on time. rsato is excused, but had the group's grade."""


@pytest.fixture
def stored(tmp_path, monkeypatch):
    def unpack(name):
        with zipfile.ZipFile(
            Path(__file__).parents[1] / "released_classes" / f"{name}.zip"
        ) as file:
            file.extractall(tmp_path / "course")
        monkeypatch.chdir(tmp_path / "course")
        monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path / "jupyter"))
        Path("term.toml").exists() or Path("term.toml").write_text('timezone = "UTC"\n')
        return Teacher(tmp_path / "course")

    return unpack


def table(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def by_name(rows):
    """Someone with no folder went by a number that lasted one week."""
    return sorted((row["name"], *(v for k, v in row.items() if k != "student")) for row in rows)


def assert_same_exports(teacher, name):
    teacher.run("export", "-o", "grades.csv")
    old, new = table("golden/grades.csv"), table("grades.csv")
    if name == BLACKBOARD:  # Its plain CSV knew only those who had handed something in.
        new = [row for row in new if row["student"] != "ikim"]
        for rows in (old, new):
            rows[:] = [row | {"name": ""} for row in rows if row["student"] != "epaz"]
    assert by_name(new) == by_name(old)
    assert {r["student"] for r in old if r["score"]} == {r["student"] for r in new if r["score"]}
    if name != BLACKBOARD:
        teacher.run("export", "--totals", "-o", "totals.csv")
        assert table("totals.csv") == table("golden/totals.csv")
    for sheet, named in SHEETS[name].items():
        teacher.run("export", *named, "--gradebook", f"downloads/{sheet}", "-o", sheet)
        old, new = (Path(folder, sheet).read_bytes().splitlines() for folder in ("golden", "."))
        differing = [line for line in new if line not in old]
        assert len(old) == len(new) and len(differing) == len(CORRECTED.get(sheet, ()))
        assert all(who in line for who, line in zip(CORRECTED.get(sheet, ()), differing))


@pytest.mark.parametrize("name", SHEETS)
def test_the_exports_are_the_same_before_and_after_collecting_everything_again(stored, name):
    teacher = stored(name)
    work = {path: path.read_bytes() for path in Path("submitted").rglob("*") if path.is_file()}
    assert_same_exports(teacher, name)
    assert all(path.read_bytes() == data for path, data in work.items())
    for assignment, download in DOWNLOADS[name]:
        sheet = Path(f"downloads/{download}.csv")
        options = ("--gradebook", sheet) if sheet.exists() else ()
        said = teacher.run("collect", assignment, f"downloads/{download}.zip", *options)
        assert not any(word in said for word in (" new", "resubmitted", "moved", "Who is")), said
    assert_same_exports(teacher, name)


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", [BLACKBOARD, *(pytest.param(n, marks=pytest.mark.thorough) for n in (CANVAS, MOODLE))]
)
def test_grading_again_changes_only_what_a_rule_corrects(stored, name):
    teacher = stored(name)
    said = teacher.run("grade")
    assert ("Scores that changed" in said) == (name == BLACKBOARD)
    assert_same_exports(teacher, name)
    if name == BLACKBOARD:
        assert "epaz" in Path("reports/upgrade.txt").read_text()
        assert teacher.exported(A)["epaz"]["score"] == "17"
    teacher.run("feedback")
    teacher.run("report")


@pytest.mark.slow
@pytest.mark.parametrize("stride", [7, pytest.param(1, marks=pytest.mark.thorough)])
def test_a_migration_that_is_killed_loses_nothing(stored, stride):
    """It is killed before each change to a file, and each commit to a database, in turn."""
    teacher = stored(CANVAS)
    start = shutil.copytree(teacher.root, teacher.root.with_name("start"))
    for moment in range(0, 1000, stride):
        was_killed = run_until(moment, teacher, ["term"])
        assert_same_exports(teacher, CANVAS)
        if not was_killed:
            break
        for path in teacher.root.iterdir():
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        shutil.copytree(start, teacher.root, dirs_exist_ok=True)
    assert 5 < moment < 900


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        (CANVAS, f"source/{A}"),
        (CANVAS, "submitted/*ito*"),
        (MOODLE, "exams"),
        (MOODLE, "submitted/.lms"),
        pytest.param(CANVAS, "submitted/.lms", marks=pytest.mark.thorough),
    ],
)
def test_a_folder_that_is_copied_in_after_the_upgrade_gives_the_same_grades(stored, name, pattern):
    teacher = stored(name)
    (folder,) = Path().glob(pattern)
    aside = folder.rename("aside")
    teacher.run("term")
    aside.rename(folder)
    assert_same_exports(teacher, name)


def scores_in(rows, column="score"):
    return {row["student"]: row[column] for row in rows}


@pytest.mark.parametrize("has_list", [True, False])
def test_links_and_formgraders_scores_give_the_same_grades(stored, has_list):
    """A link makes no class list, which those who were not linked would be missing from."""
    teacher = stored(BRIGHTSPACE)
    if not has_list:
        shutil.rmtree("submitted/.lms")
    scores = scores_in(table("golden/grades.csv"))
    assert scores_in(teacher.exported().values()) == scores
    totals = scores_in(table("golden/totals.csv"), "total")
    assert teacher.totals() == totals
    assert not Path("reports/upgrade.txt").exists()
    assert "(5 unchanged, 1 older)" in teacher.run("collect", "hw1", "downloads/week1.zip")
    options = "--gradebook", "downloads/brightspace.csv", "--column", "Homework 1"
    teacher.run("export", "hw1", *options, "-o", "filled.csv")
    assert table("filled.csv") == table("golden/brightspace.csv")


def test_a_typed_score_stays_with_the_attempt_that_was_in_submitted(stored):
    """Flo Wu's is the earlier of her two, by its typed time."""
    teacher = stored(BRIGHTSPACE)
    with closing(sqlite3.connect("gradebook.db")) as db, db:
        db.execute("UPDATE grade SET manual_score = 1 WHERE id LIKE '410f40f0%'")  # It passed: 4.
    teacher.run("term", "discard", "hw1", "Flo-Wu-76", "--attempt", "2")
    assert teacher.exported()["Flo-Wu-76"]["score"] == "8"


@pytest.mark.parametrize(("digest", "score"), [({}, "17"), ({"tests_digest": "other tests"}, "")])
def test_an_old_result_with_no_graded_copy_counts_only_if_it_had_todays_tests(
    stored, digest, score
):
    teacher = stored(CANVAS)
    shutil.rmtree(f"autograded/aito/.history/{A}/attempt-1")
    result = Path(f"autograded/aito/.history/{A}/.attempt-1.json")
    result.write_text(json.dumps(json.loads(result.read_bytes()) | digest))
    assert teacher.exported(A)["aito"]["score"] == score


def test_old_moodle_work_that_no_worksheet_placed_is_asked_about_if_it_has_namesakes(stored):
    teacher = stored(MOODLE)
    Path("submitted/.lms/midterm.json").unlink()
    rows = teacher.exported(A, "midterm", "--totals").values()
    assert {row["total"] for row in rows if row["name"] == "Wei Chen"} == {""}


def test_old_work_that_is_renamed_after_the_upgrade_keeps_its_grades(stored):
    teacher = stored(CANVAS)
    totals = teacher.totals()
    Path("submitted/roydee-4").rename("submitted/dee")
    totals["dee"] = totals.pop("roydee-4")
    assert teacher.totals() == totals


@pytest.mark.parametrize("name", [None, MOODLE])
def test_a_class_with_nothing_left_to_migrate_does_not_import_the_migration(
    teacher, stored, monkeypatch, name
):
    if name:
        shutil.rmtree("source")
        stored(name).run("term")
    monkeypatch.setitem(sys.modules, "autograder.upgrade.migration", None)
    for work in (b"9", b"18"):
        teacher.collect({"aito.ipynb": work})
    assert {f"{A}.ipynb": b"18"} in teacher.submitted().values()
