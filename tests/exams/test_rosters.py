"""Whom an exam counts for. A notebook holds only its score out of 18, and is not run."""

import shutil
from pathlib import Path
from unittest.mock import Mock

import pytest

from autograder.classroom import open_record
from autograder.exams.exam import Exam
from autograder.export.returning import Returned
from autograder.hub.gradebook_names import record_students
from autograder.hub.papers import accounts_for
from autograder.hub.site import Identity
from autograder.record.grades import class_grades
from autograder.teaching.jobs import Job
from autograder.teaching.steps import STEPS
from autograder.teaching.view import ClassView
from autograder.teaching.week_steps import give_back
from tests.lms.conftest import teacher as teacher
from tests.lms.synthetic import A, as_csv, canvas_rows
from tests.notebooks import ROOT

PEOPLE = [(11, "Ito, Ana", "aito"), (12, "Oke, Ben", "boke"), (13, "Poe, Cy", "cpoe")]


@pytest.fixture
def new_exam(teacher):
    Path("pool").mkdir()
    for path in ROOT.glob("pool/*.py"):
        if not path.name.startswith("ch") or path.name.startswith(("ch01", "ch03")):
            shutil.copy(path, "pool")

    def new(name, roster, *options):
        Path("roster.csv").write_text(roster)
        options = options or ("--chapters", "1,3", "--questions", 3)
        teacher.run("exam", "new", name, "roster.csv", *options)
        return Exam.load(Path("exams", name))

    return new


def sit(teacher, exam, *options, **points):
    files = {f"{who}.ipynb": str(score).encode() for who, score in points.items()}
    teacher.collect(files, *options, assignment=exam)
    teacher.grade_by_number()


def test_a_resit_counts_only_for_its_roster_and_gives_the_better_score(teacher, new_exam):
    first = new_exam("midterm", "aito\nboke\ncpoe\n")
    sit(teacher, "midterm", aito=18, boke=9, cpoe=9)
    again = new_exam("resit", "boke\ncpoe\n", "--resit-of", "midterm")
    assert len(again.questions) == 3 and not {*first.questions[:2]} & {*again.questions}
    sit(teacher, "resit", boke=13.5, cpoe=0)
    assert teacher.totals() == {"aito": "100", "boke": "75", "cpoe": "50"}
    assert list(teacher.exported("resit")) == ["boke", "cpoe"]
    filled = teacher.filled(canvas_rows(PEOPLE), 5, "midterm", "--column", "Quiz 3")
    assert filled == ["10", "7.50", "5"]


def test_a_second_exam_for_a_few_costs_the_others_nothing(teacher, new_exam):
    teacher.collect({f"{login}.ipynb": b"18" for *_, login in PEOPLE})
    new_exam("extra", "boke\ncpoe\n")
    sit(teacher, "extra", boke=9)
    assert teacher.totals() == {"aito": "100", "boke": "75", "cpoe": "50"}


@pytest.mark.parametrize("gradebook_first", [True, False])
def test_a_gradebook_links_a_roster_of_logins_to_canvass_hand_ins(
    teacher, new_exam, gradebook_first
):
    new_exam("midterm", "aito\nboke\n")
    option = teacher.sheet(canvas_rows(PEOPLE))
    download = {"itoana_11_51_midterm.ipynb": b"9"}
    if not gradebook_first:
        assert "not on the roster of midterm" in teacher.collect(download, assignment="midterm")
    assert "Who is this?" not in teacher.collect(download, *option, assignment="midterm")
    with open_record() as record:
        assert record.paper_of("midterm", record.in_folder("itoana-11").id) == "aito"


def test_the_absent_are_listed_by_the_rosters_names(teacher, new_exam):
    new_exam("midterm", "username,name\naito,Ana Ito\nboke,Ben Oke\n")
    sit(teacher, "midterm", aito=9)
    rows = teacher.exported("midterm").values()
    assert [(r["name"], r["status"]) for r in rows] == [
        ("Ana Ito", "graded"),
        ("Ben Oke", "not handed in"),
    ]


def test_a_running_number_is_not_taken_for_a_students_id(teacher, new_exam):
    new_exam("midterm", "id,name\n1,Ana Ito\n2,Ben Oke\n")
    Path("resit.csv").write_text("id,name\n1,Ben Oke\n")
    said = teacher.run("exam", "new", "resit", "resit.csv", "--resit-of", "midterm", fails=True)
    assert "Name them as that roster does" in said


def test_a_name_that_two_of_the_class_have_is_asked_about_before_the_exam(teacher, new_exam):
    people = [(12, "Chen, Wei", "wchen"), (13, "Chen, Wei", "wchen2")]
    teacher.collect({"wchen.ipynb": b"9"}, *teacher.sheet(canvas_rows(people)))
    Path("names.csv").write_text("Wei Chen\n")
    assert "shares a name" in teacher.run("exam", "new", "quiz", "names.csv", "--chapters", 3)


def test_an_exam_that_is_deleted_and_made_again_has_only_its_new_roster(teacher, new_exam):
    new_exam("midterm", "aito\nboke\n")
    shutil.rmtree("exams/midterm")
    new_exam("midterm", "aito\ncpoe\n")
    sit(teacher, "midterm", aito=9)
    assert list(teacher.exported("midterm")) == ["aito", "cpoe"]


def test_a_latecomer_who_is_on_the_roster_under_another_id_gets_no_second_paper(teacher, new_exam):
    new_exam("midterm", as_csv(canvas_rows(PEOPLE[:1])))
    assert "0 new papers" in teacher.run("exam", "add", "midterm", "Ana Ito", "S11", "AITO")


def test_a_paper_goes_to_the_account_of_one_whose_login_has_changed(teacher, new_exam):
    with open_record() as record:
        record_students(record, {"ana": Identity("ana", "Ana", "Ito", "ana@uni.edu")})
    exam = new_exam("midterm", "login,email\naito,ana@uni.edu\nboke,ben@uni.edu\n")
    with open_record() as record:
        assert accounts_for(record, exam.name) == {"aito": "ana"}


def test_a_latecomer_to_a_resit_must_be_on_the_first_roster(teacher, new_exam):
    new_exam("midterm", "aito\nboke\n")
    new_exam("resit", "boke\n", "--resit-of", "midterm")
    said = teacher.run("exam", "add", "resit", "aito", "ben.oke", fails=True)
    assert "ben.oke is not on the roster of midterm" in said
    with open_record() as record:
        assert len(record.students) == 2
    assert "1 new paper, 2 in all" in teacher.run("exam", "add", "resit", "aito")


def test_a_mistyped_latecomer_does_not_become_a_student(teacher, new_exam):
    new_exam("midterm", "ben\ns101\n")
    assert "a slip for ben?" in teacher.run("exam", "add", "midterm", "bne", fails=True)
    Path("late.csv").write_text("bea\n")
    assert "2 new papers" in teacher.run("exam", "add", "midterm", "s102", "late.csv")
    with open_record() as record:
        record_students(record, {"ana": Identity("ana", "Ana", "Ito", "ana@uni.edu")})
    assert "Nobody on the hub" in teacher.run("exam", "add", "midterm", "anita", fails=True)
    assert "1 new paper" in teacher.run("exam", "add", "midterm", "ana")


def test_a_resit_leaves_out_what_the_first_exam_did(new_exam):
    family = "matched_updates"
    new_exam("midterm", "aito\n", "--chapters", 3, "--exclude", family)
    assert family not in new_exam("resit", "aito\n", "--resit-of", "midterm").questions
    assert (
        family in new_exam("third", "aito\n", "--resit-of", "resit", "--include", family).questions
    )


def test_an_earlier_sitting_is_late_from_its_own_end(teacher, new_exam):
    new_exam("midterm", "aito\nboke\ncpoe\n", "--chapters", 3, "--start", "2026-03-09 14:00")
    teacher.run("term", "late", "--category", "exams", "--percent-per-day", 50)
    for who in ("aito", "boke", "cpoe"):
        teacher.run("exam", "time", "midterm", who, "--start", "2026-03-06 09:00", "--minutes", 60)
    for time, work in {
        "09-59": {"aito": "18 a", "cpoe": "12"},
        "10-30": {"boke": "18 b", "cpoe": "3"},
    }.items():
        name = f"midterm_{{}}_attempt_2026-03-06-{time}-00_midterm.ipynb"
        files = {name.format(who): text.encode() for who, text in work.items()}
        teacher.collect(files, assignment="midterm")
    teacher.grade_by_number()
    assert [row["score"] for row in teacher.exported("midterm").values()] == ["18", "9", "12"]


@pytest.mark.parametrize(
    "clock, more_time",
    [
        (["--start", "2026-03-09 14:00"], ["exam", "time", "midterm", "boke", "--start"]),
        ([], ["term", "extend", "midterm", "boke"]),
    ],
)
def test_no_feedback_goes_out_while_anyone_can_still_sit(teacher, new_exam, clock, more_time):
    new_exam("midterm", "aito\nboke\n", "--chapters", 3, *clock)
    teacher.run(*more_time, "2099-01-01 09:00")
    sit(teacher, "midterm", aito=9, boke=3)
    assert "boke can sit it until Thu 1 Jan 2099" in teacher.run("feedback", "midterm", fails=True)
    assert not list(Path().glob("feedback/**/*.html"))
    teacher.run("term", "excuse", "midterm", "boke")
    teacher.run("feedback", "midterm")
    assert Path("feedback/aito/midterm/midterm.html").exists()


@pytest.mark.parametrize("end", [["due", "midterm", "2026-03-09"], ["excuse", "midterm", "boke"]])
def test_no_feedback_goes_out_while_an_exam_with_no_end_has_not_been_sat(teacher, new_exam, end):
    new_exam("midterm", "aito\nboke\n", "--chapters", 3)
    sit(teacher, "midterm", aito=9)
    assert "boke has not sat it" in teacher.run("feedback", "midterm", fails=True)
    assert not list(Path().glob("feedback/**/*.html"))
    teacher.run("term", *end)
    teacher.run("feedback", "midterm")
    assert "9 / 18" in Path("feedback/aito/midterm/midterm.html").read_text()


def test_the_page_returns_a_resit_as_itself(teacher, new_exam, monkeypatch):
    monkeypatch.setattr("autograder.reports.feedback.FeedbackPages.page", lambda *_: b"")
    new_exam("midterm", "ana\nben\n")
    sit(teacher, "midterm", ana=0, ben=9)
    new_exam("resit", "ana\n", "--resit-of", "midterm")
    sit(teacher, "resit", ana=18)
    rows = canvas_rows([(1, "Ito, Ana", "ana"), (2, "Ng, Ben", "ben")])
    rows[0][6], rows[4][6] = "Retake (9002)", "EX"
    fields = {"assignment": "resit", "column": "Retake"}
    job = Job(STEPS["return"], "", fields, {}, files=[Path(teacher.sheet(rows)[1])])
    with open_record() as record:
        give_back(record, job)
    assert teacher.totals() == {"ana": "100", "ben": "50"}


def test_exams_for_two_rosters_both_read_the_column_that_they_share(teacher, new_exam):
    people = [(n, f"Test, {login}", login) for n, login in enumerate(("ana", "ben", "cy", "di"), 1)]
    rows = canvas_rows(people)
    for name, sitter, absent in (("monday", "ana", "cy"), ("friday", "ben", "di")):
        new_exam(name, f"{sitter}\n{absent}\n")
        sit(teacher, name, **{sitter: f"18 {name}"})
    for name in ("monday", "friday"):
        teacher.run("export", name, *teacher.sheet(rows), "--column", "Quiz 3")
    rows[5][5] = rows[6][5] = "EX"
    teacher.run("export", "friday", *teacher.sheet(rows), "--column", "Quiz 3")
    excused = [row["excused"] for row in teacher.exported("--totals").values()]
    assert excused == ["", "", "monday", "friday"]


def test_a_paper_is_assigned_only_to_someone_who_is_known(teacher, new_exam):
    new_exam("midterm", "ana\nben\n")
    sit(teacher, "midterm", anita99=18, ben=9)
    assign = "exam", "assign", "midterm", "anita99", "ana"
    assert "descent term link anita99 LOGIN" in teacher.run(*assign, fails=True)
    assert teacher.totals()["ana"] == ""
    teacher.run("term", "link", "anita99", "anita99")
    teacher.run(*assign)
    teacher.grade_by_number()
    assert teacher.totals() == {"ana": "0", "anita99": "100", "ben": "50"}


def test_no_exam_is_named_as_an_assignments_copy_is(teacher):
    assert "ends in _class" in teacher.run("exam", "new", "in_class", "roster.csv", fails=True)


def test_an_exam_that_is_made_again_has_no_gift_of_the_old_one(teacher, new_exam):
    new_exam("midterm", "ana\nben\n")
    sit(teacher, "midterm", ana=3)
    teacher.run("term", "give", "midterm", "e")
    shutil.rmtree("exams/midterm")
    new_exam("midterm", "ana\nben\n")
    sit(teacher, "midterm", ben=0)
    assert teacher.scores() == {"ana": "3", "ben": "0"}


@pytest.mark.slow
def test_a_marked_exam_is_made_again_only_with_its_papers_or_without_its_work(teacher, new_exam):
    def hand_in(exam):
        teacher.collect({"ana.ipynb": exam.key("ana").read_bytes()}, assignment="midterm")
        teacher.run("grade")

    options = "--chapters", 1, "--questions", 2
    hand_in(new_exam("midterm", "ana\n", *options))
    with teacher.gradebook() as gradebook:
        for grade in gradebook.find_submission_notebook("midterm", "midterm", "ana").grades:
            grade.manual_score, grade.needs_manual_grade = 1, False
        gradebook.db.commit()
    shutil.move("exams/midterm", "first")
    assert "has marked work" in teacher.run("exam", "new", "midterm", "roster.csv", fails=True)
    new_exam("midterm", "ana\n", *options, "--secret", "first/secret.txt")
    assert teacher.scores() == {"ana": "2"}
    for folder in ("exams/midterm", "submitted/ana/midterm"):
        shutil.rmtree(folder)
    hand_in(new_exam("midterm", "ana\n", "--chapters", 3, "--questions", 2))
    with open_record() as record:
        assert class_grades(record, "midterm").by_student["ana"].so_far == 6


def test_the_page_offers_no_make_up_that_the_total_has_ceased_to_count(
    teacher, new_exam, monkeypatch
):
    def offered():
        with open_record() as record:
            return ClassView(record).works["midterm"].returns

    no_pages = Mock(return_value=Returned(0, [], {}, None))
    monkeypatch.setattr("autograder.teaching.week_steps.write_feedback", no_pages)
    new_exam("midterm", "aito\nboke\n")
    new_exam("resit", "aito\n", "--resit-of", "midterm")
    for name, scores in ((A, {"aito": 5}), ("midterm", {"boke": 9}), ("resit", {"aito": 9})):
        sit(teacher, name, **scores)
    teacher.run("term", "excuse", "midterm", "aito")
    with open_record() as record:
        give_back(record, Job(STEPS["return"], "prof", {"assignment": "midterm"}, {}))
    sit(teacher, A, aito=6)
    assert offered()
    sit(teacher, A, aito=18)
    assert not offered()
