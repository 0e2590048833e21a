"""Work that the instructor moves from one student's folder to another's, or renames."""

import shutil
from pathlib import Path

import pytest

from autograder.classroom import open_record
from autograder.record.grades import give_mark
from autograder.rules.marks import Marking, Question
from autograder.rules.results import BLANK
from tests.exams import test_rosters
from tests.lms.synthetic import NOTEBOOK, A, canvas_rows, moodle_rows
from tests.record.conftest import sent

new_exam = test_rosters.new_exam
B = "04_next"
PEOPLE = [(11, "Ana Ito", "aito"), (12, "Wei Chen", "wchen")]


def move(assignment, giver, taker):
    Path("submitted", taker).mkdir(exist_ok=True)
    Path("submitted", giver, assignment).rename(Path("submitted", taker, assignment))


def test_both_keep_their_places_on_an_exam_s_roster(strict, new_exam):
    new_exam("midterm", "ana\nben\n")
    strict.hand_in({"ana.ipynb": 9}, "midterm")
    move("midterm", "ana", "ben")
    strict.grade_by_number()
    assert strict.totals() == {"ana": "0", "ben": "50"}


def test_an_excusal_stays_behind(strict):
    rows = canvas_rows(PEOPLE)
    rows[3][6] = "EX"
    strict.collect({f"itoana_11_51_{NOTEBOOK}": b"9"}, *strict.sheet(rows))
    strict.grade_by_number()
    (ana,) = strict.submitted()
    move(A, ana, "wchen")
    assert strict.totals() == {ana: "", "wchen": "50"}


def test_each_keeps_their_row_of_moodle_s_worksheet(strict):
    rows, work = moodle_rows(PEOPLE), {f"Ana Ito_11_assignsubmission_file/{NOTEBOOK}": b"9"}
    strict.collect(work, *strict.sheet(rows))
    strict.grade_by_number()
    move(A, "Ana-Ito-11", "wchen@example.edu")
    assert strict.filled(rows, 4) == ["", "18"]
    strict.collect(work, *strict.sheet(rows))
    assert strict.totals() == {"Ana-Ito-11": "0", "wchen@example.edu": "50"}


def test_earlier_attempts_go_too_only_if_they_had_the_same_sender(strict):
    strict.hand_in(
        {sent("ana", "05-09-00"): 9, sent("cy", "05-09-00"): 6, sent("cy", "07-09-00"): 5}
    )
    strict.hand_in({"ana.ipynb": 18})
    move(A, "ana", "ben")
    move(A, "cy", "dee")
    assert strict.scores() == {"ana": "9", "ben": "18", "dee": "6"}


def test_a_folder_that_is_renamed_one_assignment_at_a_time_is_one_student(strict):
    strict.add_assignment(B)
    strict.hand_in({sent("ana", "06-09-00"): 18})
    strict.hand_in({sent("ana", "05-09-00"): 9}, B)
    strict.run("term", "extend", A, "ana", "1 day")
    for assignment in (A, B):
        move(assignment, "ana", "ito")
        strict.run("term")
    assert strict.totals() == {"ito": "75"}


def test_a_taker_who_has_since_handed_in_is_another_student(strict):
    strict.add_assignment(B)
    strict.add_assignment("05_last")
    for assignment in (A, B):
        strict.hand_in({sent("ana", "05-09-00"): 18}, assignment)
    move(A, "ana", "ben")
    strict.hand_in({sent("ben", "05-09-00"): 18}, "05_last")
    move(B, "ana", "ben")
    assert strict.totals() == {"ana": "0", "ben": "100"}


def test_a_folder_that_comes_back_under_a_new_name_is_still_late(strict):
    strict.collect({f"itoana_LATE_11_51_{NOTEBOOK}": b"9"})
    strict.grade_by_number()
    Path("submitted/itoana-11").rename("aside")
    strict.run("term")
    Path("aside").rename("submitted/ana")
    strict.grade_by_number()
    assert strict.scores() == {"ana": "7"}


def test_an_assignment_may_be_renamed_in_submitted_before_it_is_in_source(strict):
    strict.hand_in({sent("ana", "05-09-00"): 9, sent("ana", "08-09-00"): 18})
    for above in ("submitted/ana", "source"):
        Path(above, A).rename(Path(above, B))
        strict.run("term")
    strict.grade_by_number()
    assert strict.scores() == {"ana": "12"}


def test_a_folder_cannot_take_a_name_by_which_another_has_an_extension(strict):
    strict.hand_in({sent("ana", "06-09-00"): 18, sent("ben", "06-09-00"): 9})
    strict.run("term", "extend", A, "ana", "1 day")
    Path("submitted/ana").rename("submitted/ito")
    strict.run("term")
    Path("submitted/ben").rename("submitted/ana")
    assert "ana is also a name of ito" in strict.run("export", fails=True)
    Path("submitted/ana").rename("submitted/ng")
    assert strict.scores() == {"ito": "18", "ng": "7"}


@pytest.mark.parametrize("way", ["remove", "discard"])
def test_work_that_canvas_has_not_assigned_is_no_zero_once_it_is_taken_away(strict, way):
    strict.add_assignment(B)
    rows = canvas_rows(PEOPLE)
    rows[4][6] = "N/A"
    strict.collect({f"itoana_11_51_{NOTEBOOK}": b"9"}, *strict.sheet(rows))
    strict.hand_in({"wchen.ipynb": 18}, B)
    assert strict.totals()["wchen"] == "100"
    strict.add_assignment(copy := f"{A}_class")
    strict.hand_in({"wchen.ipynb": 9, "aito.ipynb": 9}, copy)
    assert strict.totals()["wchen"] == "75"
    if way == "remove":
        Path("submitted/wchen", copy).rename("aside")
    else:
        strict.run("term", "discard", copy, "wchen", "--attempt", 1)
    assert strict.totals()["wchen"] == "100"


def test_an_assignment_that_is_renamed_only_in_source_does_not_drop_out_of_totals(strict):
    strict.add_assignment(B)
    strict.hand_in({sent("ana", "05-09-00"): 9})
    strict.hand_in({sent("ana", "05-09-00"): 18}, B)
    Path("source", A).rename("source/third")
    assert f"submitted/STUDENT/{A}" in strict.run("export", "--totals", fails=True)
    Path("submitted/ana", A).rename("submitted/ana/third")
    assert strict.totals() == {"ana": "75"}


def test_a_collect_is_undone_whole_after_its_assignment_is_renamed(strict):
    rows = canvas_rows(PEOPLE)
    strict.collect({f"itoana_11_51_{NOTEBOOK}": b"9"}, *strict.sheet(rows))
    rows[4][6] = "EX"
    strict.collect({f"itoana_11_52_{NOTEBOOK}": b"18"}, *strict.sheet(rows))
    for folder in [Path("source", A), *Path("submitted").glob(f"*/{A}")]:
        folder.rename(folder.with_name(B))
    strict.run("collect", B, "--undo")
    strict.grade_by_number()
    assert sorted(strict.totals().values()) == ["0", "50"]


@pytest.mark.parametrize("text", ["9", "9 and edited"])
def test_a_group_s_work_that_is_moved_to_another_assignment_keeps_its_members(strict, text):
    strict.add_assignment(B)
    rows = moodle_rows(PEOPLE)
    for row, group in zip(rows, ["Group", "Team A", "Team A"]):
        row.insert(4, group)
    strict.collect({f"Team A_12_assignsubmission_file/{NOTEBOOK}": b"9"}, *strict.sheet(rows))
    (folder,) = Path("submitted").glob(f"*/{A}")
    (folder.rename(folder.with_name(B)) / NOTEBOOK).write_text(text)
    strict.grade_by_number()
    assert list(strict.totals().values()) == ["50", "50"]


def test_a_decision_can_be_taken_back_while_nothing_is_graded(strict):
    """`descent grade` refuses until then, if the decision's cell has left source/."""
    strict.hand_in({"ana.ipynb": 9})
    strict.run("term", "give", A, "e")
    shutil.rmtree("autograded")
    strict.run("term", "give", A, f"{A}/e", "--undo")
    strict.grade_by_number()
    assert strict.scores() == {"ana": "9"}


def mark_all(teacher, points):
    teacher.grade_by_number()
    with open_record() as record, record.writing():
        for each in record.attempts_at(A):
            give_mark(record, each, Question(A, A, "e"), BLANK, 18, Marking(None, points), "me", 0)


def test_marks_outlast_an_undo_after_which_their_work_comes_under_another_name(strict):
    strict.collect({f"itoana_11_51_{NOTEBOOK}": b"9"})
    mark_all(strict, 12)
    strict.run("collect", A, "--undo")
    strict.collect({f"itoana_11_51_{NOTEBOOK}": b"9"}, *strict.sheet(canvas_rows(PEOPLE[:1])))
    strict.grade_by_number()
    assert list(strict.scores().values()) == ["12"]


@pytest.mark.parametrize("later", [A, B])
def test_undoing_the_collect_that_joined_two_students_keeps_their_marks(strict, later):
    strict.add_assignment(B)
    strict.hand_in({"aito.ipynb": 18}, B)
    strict.hand_in({f"itoana_11_51_{NOTEBOOK}": 9})
    mark_all(strict, 12)
    sheet = strict.sheet(canvas_rows(PEOPLE))
    strict.collect({f"chenwei_12_52_{NOTEBOOK}": b"3"}, *sheet)
    strict.collect({f"itoana_LATE_11_53_{NOTEBOOK}": b"1"}, *sheet, "--anyway", assignment=later)
    strict.run("collect", A, "--undo", 3)
    strict.run("term", "discard", later, "aito", "--attempt", 2)
    strict.grade_by_number()
    assert strict.totals()["aito"] == "83.33"


@pytest.mark.parametrize(("mended", "score"), [("18", ""), ("5", "12")])
def test_part_marks_wait_if_a_folder_is_overwritten_with_work_that_passes(strict, mended, score):
    strict.hand_in({"ana.ipynb": 3})
    mark_all(strict, 12)
    next(Path("submitted/ana", A).glob("*.ipynb")).write_text(mended)
    strict.grade_by_number()
    assert strict.scores() == {"ana": score}
    mark_all(strict, 15)
    assert strict.scores() == {"ana": "15"}


@pytest.mark.parametrize("later", [A, B])
def test_undoing_the_collect_that_joined_two_students_keeps_their_excusal(strict, later):
    for week in (B, "05_earlier"):
        strict.add_assignment(week)
    strict.hand_in({"x7.ipynb": 18}, "05_earlier")
    rows = canvas_rows([(11, "A. Ito", ""), PEOPLE[1]])
    rows[3][6] = "EX"
    strict.collect({f"chenwei_12_52_{NOTEBOOK}": b"3"}, *strict.sheet(rows))
    sheet = strict.sheet(canvas_rows([(11, "A. Ito", "x7"), PEOPLE[1]]))
    for upload, week in ((53, A), (54, later)):
        strict.collect({f"chenwei_12_{upload}_{NOTEBOOK}": b"3"}, *sheet, assignment=week)
    strict.grade_by_number()
    assert strict.exported("--totals")["x7"]["excused"] == A
    strict.run("collect", A, "--undo", 3)
    assert strict.exported("--totals")["x7"]["excused"] == A


def test_undoing_the_collect_that_joined_two_students_keeps_their_seat(strict, new_exam):
    strict.hand_in({f"itoana_11_51_{NOTEBOOK}": 9})
    new_exam("midterm", "x7\nwchen\n")
    sheet = strict.sheet(canvas_rows([(11, "Ana Ito", "x7"), PEOPLE[1]]))
    strict.collect({"wchen.ipynb": b"3"}, assignment="midterm")
    for upload, name in ((53, "midterm"), (54, A)):
        strict.collect({f"chenwei_12_{upload}_{NOTEBOOK}": b"3"}, *sheet, assignment=name)
    strict.run("collect", "midterm", "--undo")
    strict.grade_by_number()
    assert sorted(strict.totals().values()) == ["16.67", "25"]


@pytest.mark.parametrize("with_list", [False, True])
def test_another_class_that_was_marked_and_undone_has_no_totals(strict, with_list):
    strict.add_assignment(B)
    strict.hand_in({f"itoana_11_51_{NOTEBOOK}": 9}, B)
    others = [(21, "Bo Li", "bli"), (22, "Cy Lund", "clund"), (23, "Di Roy", "droy")]
    files = {f"{login}_{n}_5{n}_{NOTEBOOK}": b"3" for n, _, login in others}
    options = *strict.sheet(canvas_rows(others)) * with_list, "--anyway"
    strict.collect(files, *options)
    mark_all(strict, 12)
    strict.run("collect", A, "--undo")
    assert strict.totals() == {"itoana-11": "50"}
    strict.collect(files, *options)
    strict.grade_by_number()
    assert [row["score"] for row in strict.exported(A).values()].count("12") == 3


@pytest.mark.parametrize("typed", ["time", "discard"])
def test_what_was_typed_holds_when_deleted_work_is_collected_again(strict, typed):
    files = {sent("ana", "05-09-00"): 9, sent("ana", "07-09-00"): 18}
    strict.hand_in(files)
    words = ("2026-10-05", "12:00") if typed == "time" else ("--attempt", 2)
    strict.run("term", typed, A, "ana", *words)
    before = strict.scores()
    shutil.rmtree(f"submitted/ana/{A}")
    strict.hand_in(files)
    assert strict.scores() == before
