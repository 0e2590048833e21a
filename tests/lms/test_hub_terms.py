"""A hub's exchange outlasts a term, and an assignment's name. A notebook holds only its score."""

import shutil
from base64 import b64encode
from contextlib import chdir
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from autograder.classroom import open_record
from autograder.course_folder import Course
from autograder.errors import Refusal
from autograder.hub import week
from autograder.hub.gradebook_names import record_students
from autograder.hub.site import Identity
from autograder.intake import ngshare
from autograder.teaching.view import ClassView
from tests.lms.synthetic import NOTEBOOK, A

B = "04_other"


def stamp(days_ago):
    return f"{datetime.now(UTC) - timedelta(days_ago):%Y-%m-%d %H:%M:%S.%f} UTC"


@pytest.fixture
def submit(teacher, tmp_path):
    """Leaves a folder in the exchange, as Submit does."""
    course = tmp_path / "exchange/descent"
    for part in ("inbound", "outbound"):
        (course / part).mkdir(parents=True)
    teacher.configure(f"c.Exchange.root = {str(course.parent)!r}")

    def submit(days_ago=0, name=A, **scores):
        for who, score in scores.items():
            folder = course / "inbound" / f"{who}+{name}+{stamp(days_ago)}+abcdefghijkl"
            folder.mkdir()
            (folder / NOTEBOOK).write_text(f"{score} {folder.name}")

    return submit


def collected(teacher, *options, name=A):
    teacher.run("collect", name, *options)
    teacher.grade_by_number()
    return {student: row["score"] for student, row in teacher.exported(name).items()}


def enrol(*names):
    with open_record() as record:
        record_students(record, {name: Identity(typed_as=name) for name in names})


def to_collect(name=A):
    with open_record() as record:
        return ClassView(record).works[name].uncollected


def test_each_term_takes_its_own_work(teacher, submit):
    submit(90, ana=5, ben=9)
    teacher.run("collect", A)
    submit(20, ben=17, early=3)
    teacher.run("term", "new", "old")
    assert to_collect() == 1
    submit(ana=18, newcomer=16)
    assert "\n  ben: by its time" in teacher.run("collect", A)
    assert collected(teacher) == {"ana": "18", "early": "3", "newcomer": "16"}
    assert to_collect() == 0
    with chdir("terms/old"):
        assert collected(teacher) == {"ana": "5", "ben": "17"}
        assert collected(teacher, "--anyway") == {"ana": "18", "ben": "17", "early": "3"}


def test_next_years_class_is_not_mixed_in(teacher, submit):
    submit(400, ana=17, ben=17)
    teacher.run("collect", A)
    submit(30, ben=9, dee=9)
    assert "descent term new" in teacher.run("collect", A, fails=True)
    for name in ("old", "less old"):
        teacher.run("term", "new", name)
        if name == "old":
            assert collected(teacher) == {"dee": "9"}
            assert collected(teacher, "--anyway") == {"ben": "9", "dee": "9"}
    assert "0 students" in teacher.run("collect", A, "--anyway")


def test_a_forged_time_in_the_future_holds_up_no_class(teacher, submit):
    submit(2, ana=17)
    teacher.run("collect", A)
    submit(-900, ben=9)
    teacher.run("collect", A)
    teacher.run("term", "new", "old")
    submit(cy=18)
    assert collected(teacher)["cy"] == "18"


def test_an_assignment_is_not_copied_while_the_hub_has_it(teacher, submit, tmp_path):
    (tmp_path / "exchange/descent/outbound" / A).mkdir()
    assert "withdraw it first" in teacher.run("edition", "copy", A, fails=True)
    submit(ana=18)
    assert "has been handed in" in teacher.run("edition", "copy", A, fails=True)


def test_a_copy_takes_what_was_handed_in_for_its_original(teacher, submit):
    teacher.run("edition", "copy", A)
    submit(ana=18)
    submit(name=(copy := f"{A}_class"), ben=9)
    assert to_collect(copy) == 2
    assert "as your copy (1)\n  ana" in teacher.run("collect", copy)
    assert collected(teacher, name=copy) == {"ana": "18", "ben": "9"}


def test_hand_ins_follow_an_assignment_to_each_new_name(teacher, submit):
    submit(1, ana=9)
    teacher.run("collect", A)
    for old, new, score in ((A, "week3", 12), ("week3", "third", 15), ("third", A, 18)):
        submit(name=old, ana=score)
        for above in ("source", "release", "submitted/ana"):
            Path(above, old).rename(Path(above, new))
        assert to_collect(new) == 1
        assert collected(teacher, name=new) == {"ana": str(score)}
    assert len(teacher.attempts()["ana"]) == 4


def test_work_under_a_name_that_the_course_never_collected_is_listed(teacher, submit):
    submit(name="week3", ana=9)
    assert "has work for week3" in teacher.run("collect", A)


@pytest.fixture
def held(teacher, monkeypatch):
    """The times of a stand-in ngshare's hand-ins, by student. It holds back those of `gone`."""
    held = {}

    def ask(method, kind, course, name=None, user=None, **arguments):
        if name not in (None, A) or user == "gone":
            raise ngshare.NotFound("Not found")
        return {
            "assignments": [A],
            "submissions": [{"student_id": s, "timestamp": t} for s, t in held.items()],
            "files": [{"path": NOTEBOOK, "content": b64encode(b"18")}],
        }

    monkeypatch.setenv(ngshare.URL, "http://127.0.0.1")
    monkeypatch.setattr(ngshare, "_ask", ask)
    return held


def test_the_page_reads_ngshare_while_an_assignment_is_not_out(teacher, held):
    teacher.add_assignment(B)
    held["ana"] = stamp(0)
    assert (to_collect(A), to_collect(B)) == (1, 0)


def test_ngshare_may_delete_only_what_is_collected(teacher, held):
    held["ana"] = stamp(0)
    week.collect_all(Course.here(), A)
    assert list(teacher.submitted()) == ["ana"]
    held["gone"] = stamp(0)
    with pytest.raises(Refusal, match="gone's could not be collected"):
        week.collect_all(Course.here(), A)
    teacher.run("term", "new", "old")
    with chdir("terms/old"), pytest.raises(Refusal, match="put away"):
        week.collect_all(Course.here(), A)


def test_a_new_students_work_from_before_the_old_terms_last_is_listed(teacher, submit):
    teacher.add_assignment(B)
    enrol("ana", "ben")
    submit(40, ana=17, ben=17)
    teacher.run("collect", A)
    enrol("ben", "cy", "dee")  # The new class, and ben, who has an incomplete.
    submit(3, cy=18)
    submit(2, name=B, ben=12)
    teacher.run("collect", B)
    teacher.run("term", "new", "autumn")
    enrol("cy", "dee")
    submit(dee=9)
    assert "\n  cy: by its time" in teacher.run("collect", A)
    assert collected(teacher, "--anyway") == {"cy": "18", "dee": "9"}


def test_ngshare_can_release_again_once_last_term_has_collected_its_own(teacher, held):
    held["ana"] = stamp(30)
    teacher.run("collect", A)
    held["ana"] = stamp(20)  # A resubmission, after the term's last collect.
    teacher.run("term", "new", "autumn")
    with chdir("terms/autumn"):  # As kubernetes.md says.
        assert "1 resubmitted" in teacher.run("collect", A)
    week.collect_all(Course.here(), A)  # What Withdraw and Release call first.


@pytest.mark.parametrize("b_has_work", [True, False])
def test_a_withdrawn_assignments_hub_work_is_not_collected_as_anothers(teacher, submit, b_has_work):
    teacher.add_assignment(B)
    submit(3, name=B, ben=18)
    submit(2, ana=9, ben=3)  # Ana's is really her work for B.
    teacher.run("collect", A)
    if b_has_work:
        teacher.run("collect", B)
    submit(1, ben=2, cy=5)
    shutil.rmtree(f"source/{A}")
    Path("submitted/ana", A).rename(Path("submitted/ana", B))
    shutil.rmtree(Path("submitted/ben", A))
    assert collected(teacher, name=B) == {"ana": "9", "ben": "18"}


def test_a_new_hub_account_that_hands_in_again_can_be_linked(teacher, submit):
    teacher.add_assignment(B)
    enrol("aito", "ben")
    submit(9, name=B, aito=18, ben=18)
    submit(3, aito=9, ben=18)
    teacher.run("collect", B)
    teacher.run("collect", A)
    enrol("ang", "ben")
    submit(1, ang=18)
    teacher.run("collect", A)
    teacher.run("term", "link", "aito", "ang")
    teacher.grade_by_number()
    assert sorted(teacher.totals().values()) == ["100", "100"]
