"""What the rules and the marking do with an exam."""

from pathlib import Path

import pytest

from autograder.classroom import open_record
from autograder.exams.sitting import set_exam
from autograder.exams.writing import Choice
from autograder.teaching.view import ClassView
from tests.exams import test_rosters
from tests.lms.synthetic import A, as_csv, canvas_rows, moodle_rows
from tests.marking import conftest as marking
from tests.record.conftest import sent
from tests.record.test_moved_work import mark_all

new_exam, tab = test_rosters.new_exam, marking.tab


def test_an_exam_has_its_own_late_policy(strict, new_exam):
    new_exam("midterm", as_csv(canvas_rows([(1, "Ito, Ana", "ana")])))
    for name, upload in {A: 51, "midterm": 61}.items():
        strict.hand_in({f"itoana_LATE_1_{upload}_work.ipynb": f"18 {name}"}, name)
    assert [[r["score"] for r in strict.exported(n).values()] for n in (A, "midterm")] == [
        ["16"],
        [""],
    ]
    assert "needs review: a paper that may be late" in strict.run("export", "midterm")
    said = strict.run("term", "late", "--category", "exams", "--percent-per-day", 50)
    assert "Grades that moved (1)" in said and said.endswith("midterm: needs review → 9\n")


def test_exams_in_a_category_of_one_s_own_have_its_drops(strict, new_exam):
    for name, score in {"quiz1": 18, "quiz2": 0}.items():
        new_exam(name, "ana\n")
        strict.hand_in({"ana.ipynb": score}, name)
    said = strict.run("term", "category", "quizzes", "quiz1", "quiz2", "--drop-lowest", 1)
    assert "total: 50 → 100" in said


def test_a_grace_period_gives_exams_in_a_category_of_one_s_own_no_penalty(strict, new_exam):
    new_exam("quiz", "ana\n")
    strict.run("term", "due", "quiz", "2026-10-05")
    strict.hand_in({sent("ana", "07-09-00"): 18}, "quiz")
    strict.run("term", "category", "quizzes", "quiz")
    assert "moved" not in strict.run("term", "late", "--category", "quizzes", "--grace", "1h")
    strict.run("term", "category", "mixed", "quiz", A)
    said = strict.run("term", "late", "--category", "mixed", "--grace", "1h", fails=True)
    assert "Give a rate too" in said


def test_a_resit_gives_its_roster_the_better_of_the_two(strict, new_exam):
    new_exam("midterm", "ana\nben\ncy\ndee\n")
    strict.hand_in({"ana.ipynb": 9, "ben.ipynb": "9 b", "cy.ipynb": 18}, "midterm")
    strict.run("term", "excuse", "midterm", "dee")
    new_exam("resit", "ana\nben\ndee\n", "--resit-of", "midterm")
    strict.hand_in({"ana.ipynb": "18 a", "ben.ipynb": 0, "dee.ipynb": "9 d"}, "resit")
    assert strict.totals() == {"ana": "100", "ben": "50", "cy": "100", "dee": "50"}
    strict.hand_in({"dee.ipynb": 18})
    assert strict.totals()["dee"] == "100"
    assert "Excused from midterm" in strict.run("export", "--totals")
    strict.run("term", "extend", "midterm", "dee", "none")
    assert strict.totals()["dee"] == "75"


@pytest.mark.slow
def test_a_swapped_paper_is_shown_with_its_own_key_and_its_hand_scores_wait(teacher, new_exam, tab):
    exam = new_exam("midterm", "ana\nben\n")
    teacher.collect({"ana.ipynb": exam.key("ben").read_bytes()}, assignment="midterm")
    teacher.run("grade")
    page = tab(assignment="midterm", queue="review")
    while answer := page.show():
        assert "the paper of another student, and was handed in as this student" in answer
        page.give(points=1)
    desk = page.desks.desk("midterm", [])
    assert {a.question for a in desk.answers.values()} == {
        *desk.sources.of("ben").questions.values()
    }
    assert teacher.scores()["ana"] == "3"
    teacher.run("exam", "assign", "midterm", "ana", "ben")
    teacher.run("grade")
    assert (
        teacher.run("term", "explain", "ana", "midterm")
        .splitlines()[0]
        .count("changed since it was marked")
        == 3
    )


def test_an_unreadable_time_does_not_let_a_late_exam_pass_for_one_on_time(strict, new_exam):
    new_exam("midterm", as_csv(rows := moodle_rows([(11, "Ana Ito", "aito")])))
    strict.run("term", "due", "midterm", "2026-10-05")
    rows[1][7] = "########"
    work, sheet = {"Ana Ito_11_assignsubmission_file/a.ipynb": b"18"}, strict.sheet(rows)
    assert "Download it again" in strict.collect(work, *sheet, assignment="midterm", fails=True)


def test_a_student_who_is_kept_only_for_their_marks_is_not_of_the_class(strict, new_exam):
    strict.hand_in({"stray.ipynb": 9})
    mark_all(strict, 12)
    strict.run("collect", A, "--undo")
    strict.hand_in({"ana.ipynb": 18})
    with open_record() as record:
        assert [student.folder for student in ClassView(record).roll] == ["ana"]
        assert list(set_exam(record, "quiz", None, Choice("3", 2)).students) == ["ana"]


def hand_in(teacher, name, *options, **scores):
    files = {f"{who}.ipynb": f"{score} {name} {who}".encode() for who, score in scores.items()}
    teacher.collect(files, *options, assignment=name)
    teacher.grade_by_number()


def test_a_missed_exam_waits_for_a_resit_that_no_one_has_sat(teacher, new_exam):
    new_exam("midterm", "ana\nben\ncy\n")
    hand_in(teacher, "midterm", ben=9)
    new_exam("resit", "ana\nben\n", "--resit-of", "midterm")
    teacher.run("term", "due", "resit", "2999-01-01")
    assert teacher.totals() == {"ana": "", "ben": "50", "cy": "0"}
    teacher.run("term", "due", "resit", "2020-01-01")
    assert teacher.totals() == {"ana": "0", "ben": "50", "cy": "0"}


def test_a_resit_with_no_owner_holds_up_its_roster(teacher, new_exam):
    new_exam("midterm", as_csv(canvas_rows([(1, "Ito, Ana", "ana"), (2, "Ng, Ben", "ben")])))
    hand_in(teacher, "midterm", ana=9, ben=18)
    new_exam("resit", "ana\n", "--resit-of", "midterm")
    hand_in(teacher, "resit", "--anyway", anita99=18)
    assert teacher.totals() == {"ana": "", "anita99": "", "ben": "100"}


def test_a_resit_follows_its_exam_to_a_new_name(teacher, new_exam):
    new_exam("midterm", "ana\n")
    hand_in(teacher, "midterm", ana=0)
    new_exam("resit", "ana\n", "--resit-of", "midterm")
    hand_in(teacher, "resit", ana=18)
    for folder in (Path("exams/midterm"), Path("submitted/ana/midterm")):
        folder.rename(folder.with_name("exam1"))
    assert teacher.totals() == {"ana": "100"}


def test_a_resit_has_the_settings_of_an_exam_that_no_one_sat(teacher, new_exam):
    new_exam("midterm", "ana\n")
    teacher.run("term", "category", "homework", "midterm", "--drop-lowest", 1)
    teacher.run("term", "weights", "midterm=3", "--never-drop", "midterm")
    new_exam("resit", "ana\n", "--resit-of", "midterm")
    hand_in(teacher, A, ana=18)
    hand_in(teacher, "resit", ana=0)
    assert teacher.totals() == {"ana": "25"}


def test_a_total_that_lacks_the_exams_is_listed(teacher, new_exam):
    new_exam("final", "ana\n")
    hand_in(teacher, A, ana=18, ben=18)
    hand_in(teacher, "final", ana=9)
    said = teacher.run("export", "--totals")
    assert "ben: exams" in said and "ana: exams" not in said


@pytest.mark.parametrize(("answer", "total"), [("exam add", "40"), ("term excuse", "100")])
def test_no_total_lacks_a_category_that_has_a_weight(teacher, new_exam, answer, total):
    new_exam("final", "ana\n")
    teacher.run("term", "category", "homework", "--weight", 40)
    teacher.run("term", "category", "exams", "--weight", 60)
    hand_in(teacher, A, ana=18, ben=18)
    hand_in(teacher, "final", ana=9)
    assert teacher.totals() == {"ana": "70", "ben": ""}
    assert "ben: exams: on the roster of no" in teacher.run("export", "--totals")
    teacher.run(*answer.split(), "final", "ben")
    assert teacher.totals() == {"ana": "70", "ben": total}


def test_an_exam_s_settings_wait_for_the_next_of_its_name(teacher, new_exam):
    new_exam("final", "ana\n")
    teacher.run("term", "category", "homework", "--weight", 25)
    teacher.run("term", "category", "last", "final", "--weight", 75)
    for year, student in enumerate(("ben", "cy"), 2026):
        teacher.run("term", "new", year)
        hand_in(teacher, A, **{student: 18})
        assert teacher.totals() == {student: "100"}
    new_exam("final", "cy\n")
    hand_in(teacher, "final", cy=0)
    assert teacher.totals() == {"cy": "25"}
