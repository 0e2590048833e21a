"""The copy in nbgrader's tables, and the migration from them, with real grading."""

import shutil
import sqlite3
import sys
import zipfile
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from nbgrader.apps.api import NbGraderAPI

from autograder.course_folder import Course
from autograder.record import gradebook as connection
from tests.lms.synthetic import A, notebook
from tests.notebooks import ROOT
from tests.record.conftest import sent

pytestmark = pytest.mark.slow

WRITTEN = "fair_comparison"
GOOD = notebook(solved=True, fair_comparison="The second run makes fewer updates.")


def in_nbgrader(teacher, student):
    with teacher.gradebook() as gradebook:
        submission = gradebook.find_submission(A, student)
        return submission.score - (submission.late_submission_penalty or 0)


@pytest.mark.parametrize("is_file", [True, pytest.param(False, marks=pytest.mark.thorough)])
def test_nbgrader_has_one_score_and_what_is_entered_there_counts(strict, monkeypatch, is_file):
    if not is_file:  # As for a database server.
        monkeypatch.setattr(connection, "gradebook_file", lambda course: None)
    strict.collect({sent(login, "07-09-00"): GOOD for login in ("ana", "ben")})
    strict.run("grade")
    for student in ("ana", "ben"):
        strict.mark(student, WRITTEN, 2, "Why?")
    strict.run("term", "extend", A, "ana", "1 day")
    assert (in_nbgrader(strict, "ana"), in_nbgrader(strict, "ben")) == (15, 13)
    assert f"{WRITTEN}: 2 of 3, marked by formgrader: “Why?”" in strict.run(
        "term", "explain", "ana"
    )

    with strict.gradebook() as gradebook:
        gradebook.update_or_create_assignment(A, duedate=datetime(2026, 10, 4, 17))
        gradebook.find_submission(A, "ben").extension = timedelta(days=3)
        gradebook.update_or_create_student("ben", first_name="Ben", last_name="Ng")
    assert strict.scores() == {"ana": "13", "ben": "17"}
    assert (in_nbgrader(strict, "ana"), strict.exported()["ben"]["name"]) == (13, "Ben Ng")

    Path("submitted/ana").rename("submitted/ito")
    assert strict.scores() == {"ito": "13", "ben": "17"}
    assert in_nbgrader(strict, "ito") == 13
    with strict.gradebook() as gradebook:
        assert sorted(student.id for student in gradebook.students) == ["ben", "ito"]

    with strict.gradebook() as gradebook:
        gradebook.find_grade(WRITTEN, A, A, "ben").extra_credit = 1
        gradebook.db.commit()
    strict.run("term", "late", "--points-per-day", 0)
    strict.run("term", "give", A, WRITTEN)
    strict.run("term", "discard", A, "ito", "--attempt", 1)
    assert strict.scores() == {"ito": "", "ben": "19"}
    assert (in_nbgrader(strict, "ito"), in_nbgrader(strict, "ben")) == (0, 19)


def test_a_file_that_cannot_be_read_is_marked_by_hand_or_discarded(strict):
    work = {sent("ana", "06-09-00"): b"%PDF-1.4", sent("ben", "05-09-00"): GOOD[:999]}
    strict.collect(work | {sent("ben", "06-09-00"): GOOD})
    strict.run("grade")
    strict.mark("ben", WRITTEN, 3)
    with closing(sqlite3.connect("gradebook.db")) as db, db:
        db.execute(
            "UPDATE grade SET manual_score = 1, needs_manual_grade = 0 WHERE needs_manual_grade"
        )
    assert "descent term discard" in strict.exported()["ben"]["detail"]
    assert "waits for a manual grade → 16" in strict.run("term", "discard", A, "ben")
    before = float(strict.scores()["ana"])
    strict.run("term", "time", A, "ana", "2026-10-05 09:00")
    strict.run("grade", "--force")
    assert strict.scores() == {"ana": f"{before + 2:g}", "ben": "16"}


def test_a_decision_is_not_lost_with_the_name_of_its_notebook(strict):
    strict.collect({sent("ana", "05-09-00"): GOOD})
    strict.run("grade")
    strict.run("term", "give", A, WRITTEN)
    Path("source", A, f"{A}.ipynb").rename(Path("source", A, "week3.ipynb"))
    assert f"descent term give {A} {A}/{WRITTEN} --undo" in strict.run("grade", fails=True)
    strict.run("term", "give", A, f"{A}/{WRITTEN}", "--undo")
    strict.run("grade")


@pytest.fixture
def released(teacher):
    shutil.rmtree("source")
    with zipfile.ZipFile(ROOT / "tests/released_classes/0.2.0_canvas.zip") as archive:
        archive.extractall()
    return teacher


def test_a_migration_that_is_killed_at_any_commit_loses_nothing(released, monkeypatch):
    connect, left = sqlite3.connect, [0]

    class Dying(sqlite3.Connection):
        def commit(self):
            left[0] -= 1
            if left[0] < 0:
                raise SystemExit(0)
            super().commit()

    # Each run gets one commit further than the last, until one is not stopped.
    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", lambda *a, **k: connect(*a, **k, factory=Dying))
        for commits in range(99):
            left[0] = commits
            if released.run("term"):
                break
    assert commits > 2
    released.run("export", "--totals")
    assert Path("reports/totals.csv").read_bytes() == Path("golden/totals.csv").read_bytes()
    assert Path("gradebook.db.before-upgrade").exists()


def test_a_class_that_is_copied_into_a_course_with_a_record_is_migrated(teacher):
    teacher.run("term", "due", A, "2026-10-01")
    shutil.rmtree("source")
    with zipfile.ZipFile(ROOT / "tests/released_classes/0.2.0_canvas.zip") as archive:
        archive.extractall()
    teacher.run("export", "--totals")
    assert Path("reports/totals.csv").read_bytes() == Path("golden/totals.csv").read_bytes()


def test_a_class_that_is_copied_in_beside_another_is_refused(strict):
    strict.hand_in({sent("ana", "05-09-00"): 9})
    with zipfile.ZipFile(ROOT / "tests/released_classes/0.2.0_canvas.zip") as archive:
        archive.extractall(members=(n for n in archive.namelist() if n.startswith("submitted/")))
    assert "from an earlier release" in strict.run("term", fails=True)
    for folder in set(Path("submitted").glob("[!.]*")) - {Path("submitted/ana")}:
        shutil.rmtree(folder)
    assert strict.scores() == {"ana": "9"}


def test_a_second_old_class_is_refused_too(teacher):
    def unpack(name, within=""):
        with zipfile.ZipFile(ROOT / f"tests/released_classes/0.2.0_{name}.zip") as archive:
            archive.extractall(members=(n for n in archive.namelist() if n.startswith(within)))

    shutil.rmtree("source")
    unpack("canvas")
    totals, ours = teacher.totals(), set(Path("submitted").iterdir())
    unpack("moodle", "submitted/")
    assert "from an earlier release" in teacher.run("term", fails=True)
    for folder in set(Path("submitted").iterdir()) - ours:
        shutil.rmtree(folder)
    assert teacher.totals() == totals


def test_marks_outlast_a_migration_during_which_their_work_is_elsewhere(released):
    Path("submitted/fwu").rename("aside")
    released.run("term")
    Path("aside").rename("submitted/fwu")
    assert released.exported(A)["fwu"]["score"] == "9"


def test_a_migration_lists_what_an_own_copy_now_takes_from_its_original(released):
    copy = f"{A}_class"
    shutil.copytree(Path("source", A), Path("source", copy))
    for step in ("submitted", "autograded"):
        for path in sorted(Path(step).rglob(f"*{A}*"), reverse=True):
            if path.suffix != ".ipynb":
                path.rename(path.with_name(path.name.replace(A, copy)))
    with closing(sqlite3.connect("gradebook.db")) as db, db:
        db.execute("UPDATE assignment SET name = ? WHERE name = ?", (copy, A))
    said = released.run("term")
    assert f"(roydee-4), {copy}: 15.2 → 17" in said and "total: 42.22 → 47.22" in said


def test_nbgrader_s_tables_follow_times_and_plugins_and_lose_no_deadline(strict, monkeypatch):
    strict.collect({f"Week 3_ana_attempt_2026-10-05-23-59-30_{A}.ipynb": GOOD})
    strict.run("grade")
    strict.mark("ana", WRITTEN, 3)
    with strict.gradebook() as gradebook:
        gradebook.update_or_create_assignment(A, duedate="2026-10-05T23:59 +0000")
    assert strict.scores() == {"ana": "18"}

    strict.run("term", "time", A, "ana", "2026-10-06 09:00")
    course = Course.here()
    rows = NbGraderAPI(course.directory, config=course.config).get_submissions(A)
    assert [(row["score"], row["autograded"]) for row in rows] == [(16, True)]

    strict.configure('c.AssignLatePenalties.plugin_class = "edited.Late"')
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    for lost in (10, 1):
        Path("edited.py").write_text(
            "from nbgrader.plugins import BasePlugin\nclass Late(BasePlugin):\n"
            f"    def late_submission_penalty(self, *work): return {lost}\n"
        )
        strict.run("term", "late", "--points-per-day", 0)
        assert in_nbgrader(strict, "ana") == 18 - lost

    with strict.gradebook() as gradebook:
        gradebook.remove_assignment(A)
    assert strict.scores() == {"ana": "17"}
    with strict.gradebook() as gradebook:
        gradebook.remove_assignment(A)
        gradebook.add_assignment(A)
    assert strict.scores() == {"ana": "17"}
    with strict.gradebook() as gradebook:
        gradebook.update_or_create_assignment(A, duedate=None)
    assert strict.scores() == {"ana": "18"}
    del sys.modules["edited"]


def test_what_is_typed_beside_a_held_score_leaves_the_old_answer_s_mark(strict):
    strict.collect({sent("ana", "05-09-00"): GOOD})
    strict.run("grade")
    strict.mark("ana", WRITTEN, 2, "Count them.")
    strict.collect({sent("ana", "06-09-00"): notebook(solved=True, fair_comparison="Luck.")})
    strict.run("grade")
    for text in ("No.", "It is not luck."):
        with strict.gradebook() as gradebook:
            gradebook.find_comment(WRITTEN, A, A, "ana").manual_comment = text
            gradebook.db.commit()
        assert "Count them." in strict.run("term", "explain", "ana", A)
    with strict.gradebook() as gradebook:
        assert gradebook.find_comment(WRITTEN, A, A, "ana").manual_comment == text
        grade = gradebook.find_grade(WRITTEN, A, A, "ana")
        assert (grade.manual_score, grade.needs_manual_grade) == (2, True)
        grade.manual_score = None
        gradebook.db.commit()
    strict.run("term")
    strict.mark("ana", WRITTEN, 0)
    said = strict.run("term", "explain", "ana", A)
    assert "17 of 18" in said and "Count them." in said


@pytest.mark.parametrize("removed", ["submission", "student", "extension"])
def test_an_extension_outlasts_the_row_that_holds_it(strict, removed):
    strict.collect({sent("ana", "07-09-00"): GOOD})
    strict.run("grade")
    strict.mark("ana", WRITTEN, 3)
    late = strict.scores()
    with strict.gradebook() as gradebook:
        gradebook.grant_extension(A, "ana", days=3)
    assert strict.scores() == {"ana": "18"} != late
    with strict.gradebook() as gradebook:
        if removed == "extension":
            gradebook.grant_extension(A, "ana")
        else:
            getattr(gradebook, f"remove_{removed}")(*[A] * (removed == "submission"), "ana")
        gradebook.update_or_create_student("ana")
    assert strict.scores() == (late if removed == "extension" else {"ana": "18"})
