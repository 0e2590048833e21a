"""Work that comes and goes through nbgrader's own exchange."""

import csv
import os
import shutil
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from nbgrader.apps.api import NbGraderAPI
from nbgrader.auth import Authenticator
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange import default as exchange

from autograder.course_folder import Course
from tests.forking import run_forked
from tests.lms.synthetic import NOTEBOOK, A, notebook


@pytest.fixture
def hub(teacher, tmp_path):
    root = tmp_path / "exchange"
    root.mkdir()
    teacher.configure(f"c.Exchange.root = {str(root)!r}")

    def step(kind, student="*"):
        course = CourseDirectory(course_id="descent", assignment_id=A, student_id=student)
        home = tmp_path / student
        places = {"root": str(root), "cache": str(home / "cache"), "assignment_dir": str(home)}
        kind(coursedir=course, authenticator=Authenticator(), **places).start()

    step(exchange.ExchangeReleaseAssignment)
    return step


def submit(hub, tmp_path, student, name, data):
    shutil.rmtree(tmp_path / student / A, ignore_errors=True)
    (tmp_path / student / A).mkdir(parents=True)
    (tmp_path / student / A / name).write_bytes(data)
    hub(exchange.ExchangeSubmit, student)


@pytest.mark.slow
def test_submit_resubmit_and_fetch_feedback(teacher, hub, tmp_path):
    assert "0 students" in teacher.run("collect", A)
    submit(hub, tmp_path, "ana", NOTEBOOK, notebook())
    submit(hub, tmp_path, "ben", f"{A}-Copy1.ipynb", notebook(total_updates="return epochs"))
    assert "2 new" in teacher.run("collect", A)
    submit(hub, tmp_path, "ana", NOTEBOOK, notebook(solved=True))
    assert "1 resubmitted, 1 unchanged" in teacher.run("collect", A)
    teacher.collect({"emailed.ipynb": notebook()})

    teacher.grade_and_zero_blanks()
    assert "release_feedback" in teacher.run("feedback")
    hub(exchange.ExchangeReleaseFeedback)
    for student, words in (("ana", "<b>15</b> of 18"), ("ben", "epochs-for-updates")):
        hub(exchange.ExchangeFetchFeedback, student)
        (page,) = (tmp_path / student / A / "feedback").glob("*/*.html")
        assert words in page.read_text()


def test_a_submission_in_another_students_name_is_not_placed(teacher, hub, tmp_path, monkeypatch):
    submit(hub, tmp_path, "ana", NOTEBOOK, b"work")
    monkeypatch.setattr(os, "getuid", lambda: Path().stat().st_uid + 1)
    assert "another account than ana" in teacher.run("collect", A)
    assert teacher.submitted() == {}


@pytest.mark.parametrize(
    ("first", "kept"), [(b"", b"18 points"), (b"1", b"18 points"), (b"9", b"9")]
)
def test_work_that_was_still_being_copied_is_completed_but_not_replaced(
    teacher, hub, tmp_path, first, kept
):
    submit(hub, tmp_path, "ana", NOTEBOOK, first)
    teacher.run("collect", A)
    (folder,) = (tmp_path / "exchange/descent/inbound").iterdir()
    (folder / NOTEBOOK).write_bytes(b"18 points")
    teacher.run("collect", A)
    assert "1 unchanged" in teacher.run("collect", A)
    assert teacher.submitted()["ana"][NOTEBOOK] == kept
    assert sum(not attempt.discarded for attempt in teacher.attempts()["ana"]) == 1


def backdate(folder):
    user, name, _, *rest = folder.name.split("+")
    folder.rename(folder.with_name("+".join([user, name, "2020-01-01 00:00:00.0 UTC", *rest])))


def restore(folder):
    shutil.copytree(folder, folder.parents[2] / folder.name)
    shutil.rmtree(folder)
    (folder.parents[2] / folder.name).rename(folder)
    os.utime(folder.parents[1])


def edit_before_the_first_feedback(folder):
    (folder / NOTEBOOK).write_bytes(b"more")
    (folder.parents[1] / "feedback").mkdir()


@pytest.mark.parametrize(
    ("change", "by_a_student", "counts_from_then"),
    [
        (lambda folder: None, True, False),
        (backdate, True, True),
        (lambda folder: (folder / NOTEBOOK).write_bytes(b"more"), True, True),
        (lambda folder: os.utime(folder / NOTEBOOK, (0, 0)), True, True),
        (edit_before_the_first_feedback, True, True),
        (restore, True, False),
        (backdate, False, False),
    ],
)
def test_a_submission_counts_from_its_owners_last_change(
    teacher, hub, tmp_path, monkeypatch, change, by_a_student, counts_from_then
):
    student = Path().owner()
    submit(hub, tmp_path, student, NOTEBOOK, b"work")
    monkeypatch.setattr("autograder.intake.exchange.COPYING", timedelta(seconds=1))
    if by_a_student:
        monkeypatch.setattr(os, "getuid", lambda: Path().stat().st_uid + 1)
    time.sleep(1.2)
    before = datetime.now(UTC).replace(tzinfo=None) - timedelta(seconds=0.1)
    change(*(tmp_path / "exchange/descent/inbound").iterdir())
    assert ("so it counts from then" in teacher.run("collect", A)) == counts_from_then
    assert (teacher.attempts()[student][-1].time > before) == counts_from_then
    assert "1 unchanged" in teacher.run("collect", A)


def nbgrader(*words):
    return run_forked("nbgrader", *words, cwd=Path.cwd(), env=os.environ)


def formgrader():
    """What formgrader's pages call."""
    course = Course.here()
    return NbGraderAPI(course.directory, config=course.config)


@pytest.mark.slow
def test_nbgraders_own_ways_give_what_descent_gives(teacher, hub, tmp_path):
    written = {"fair_comparison": "Fewer updates."}
    submit(hub, tmp_path, "ana", NOTEBOOK, notebook(solved=True, **written))
    submit(hub, tmp_path, "cy", NOTEBOOK, b"cut short")
    assert nbgrader("collect", A).returncode == 0
    teacher.run("term", "due", A, datetime.now().astimezone().isoformat())
    teacher.run("term", "late", "--percent-per-day", 50)
    time.sleep(1)  # All of the deadline's last second is on time.
    submit(hub, tmp_path, "ana", NOTEBOOK, notebook(**written))
    submit(hub, tmp_path, "ben", NOTEBOOK, notebook(solved=True, **written))
    assert "1 resubmitted, 1 new, 1 unchanged" in formgrader().collect(A)["log"]
    assert "3 unchanged" in teacher.run("collect", A)

    teacher.grade_and_zero_blanks()
    for student in ("ana", "ben"):
        teacher.mark(student, "fair_comparison", 2)
    assert teacher.scores() == {"ana": "17", "ben": "8", "cy": ""}
    teacher.run("term", "extend", A, "ben", "excused")
    assert nbgrader("export").returncode == 0
    with open("grades.csv", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert {row["student_id"]: row["score"] for row in rows} == teacher.scores()
    assert [row["status"] for row in rows] == ["graded", "excused", "needs review"]

    api, final = formgrader(), {"ana": 17, "ben": 8, "cy": 0}
    for rows in (api.get_submissions(A), api.get_notebook_submissions(A, A)):
        assert {row["student"]: row["score"] for row in rows} == final
    assert {row["id"]: row["score"] for row in api.get_students()} == final
    for rows in (
        api.get_student_submissions("ben"),
        api.get_student_notebook_submissions("ben", A),
    ):
        assert [row["score"] for row in rows] == [8]
    for rows in (api.get_assignments(), api.get_notebooks(A)):
        assert [row["average_score"] for row in rows] == [pytest.approx(25 / 3)]

    Path("term.toml").write_text("[late")
    refused = nbgrader("export")
    assert (
        refused.returncode and "term.toml" in refused.stderr and "Traceback" not in refused.stderr
    )


def test_work_that_was_put_in_submitted_is_not_taken_for_a_part_of_itself(teacher, hub, tmp_path):
    submit(hub, tmp_path, "ana", NOTEBOOK, b"9")
    (folder,) = (tmp_path / "exchange/descent/inbound").iterdir()
    shutil.copytree(folder, f"submitted/ana/{A}")
    assert "1 unchanged" in teacher.run("collect", A)


@pytest.mark.slow
def test_no_score_is_released_that_an_email_or_a_discard_has_changed(teacher, hub, tmp_path):
    for student in ("ana", "ben"):
        submit(hub, tmp_path, student, NOTEBOOK, notebook())
    teacher.run("collect", A)
    teacher.grade_and_zero_blanks()
    teacher.run("feedback")
    teacher.collect({"ana.ipynb": notebook(solved=True)})
    teacher.grade_and_zero_blanks()
    teacher.run("term", "discard", A, "ben", "--attempt", 1)
    nbgrader("release_feedback", A)
    for student in ("ana", "ben"):
        hub(exchange.ExchangeFetchFeedback, student)
    (page,) = tmp_path.glob(f"*/{A}/feedback/*/*.html")
    assert "<b>15</b> of 18" in page.read_text()
