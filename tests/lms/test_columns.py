"""Which column takes which grades, and gives which excusals, after slips and with sections."""

from copy import deepcopy

import pytest

from autograder.classroom import open_record
from autograder.record.results import save_result, stored_result
from tests.exams import test_rosters
from tests.lms.synthetic import A, canvas_rows
from tests.lms.test_totals import PEOPLE, B, is_asked, two_weeks

new_exam = test_rosters.new_exam


def send(teacher, name, rows, column=None, **how):
    option = ["--column", column] if column else []
    return teacher.run("export", name, *teacher.sheet(rows), *option, **how)


def with_a_doubt(teacher):
    """Week 3 goes to a column in which Wei has EX, and then to another. Returns the rows."""
    rows = two_weeks(teacher, "Essay", "HW 3")
    rows[4][5] = "EX"
    send(teacher, A, rows, "Essay")
    send(teacher, A, rows, "HW 3")
    return rows


def book(*titles):
    """Canvas's rows for Ana (3) and Wei (4), with these columns from 5 on, each out of 18."""
    rows = [row[:5] for row in canvas_rows(PEOPLE[:2])]
    for n, title in enumerate(titles):
        for row, cell in zip(rows, [f"{title} ({9001 + n})", "", "18.00", "", ""]):
            row.append(cell)
    return rows


def test_an_ex_in_the_numbered_column_that_was_filled_is_read_next_week(teacher):
    rows = two_weeks(teacher, "Assignment 3", "Assignment 4")
    send(teacher, A, rows)
    rows[4][5] = "EX"
    send(teacher, B, rows)
    assert teacher.totals()["wchen"] == "100"


@pytest.mark.parametrize("is_sent_again", [False, True])
def test_a_slip_of_column_does_not_turn_an_unassigned_student_to_zero(teacher, is_sent_again):
    rows = two_weeks(teacher, "HW 3", "HW 4")
    rows[4][5] = "N/A"
    send(teacher, A, rows, "HW 3")
    assert teacher.totals()["wchen"] == "100"
    send(teacher, A, rows, "HW 4")  # The slip, never uploaded.
    send(teacher, B, rows, "HW 4")
    if is_sent_again:
        send(teacher, A, rows, "HW 3")
    assert is_asked(teacher, rows[0][5])


def test_no_about_one_column_does_not_silence_a_later_ex_in_the_right_one(teacher):
    rows = with_a_doubt(teacher)
    assert is_asked(teacher, rows[0][5])
    teacher.run("term", "extend", A, "wchen", "none")
    rows[4][6] = "EX"
    send(teacher, A, rows, "HW 3")
    assert is_asked(teacher, rows[0][6])


def exams(teacher, new_exam, **scores):
    for name, (ana, wei) in scores.items():
        new_exam(name, "aito\nwchen\n", *["--resit-of", "midterm"] * (name != "midterm"))
        teacher.collect({"aito.ipynb": b"%d" % ana, "wchen.ipynb": b"%d" % wei}, assignment=name)
    teacher.grade_by_number()


def test_a_resit_sent_to_one_sections_exam_column_still_counts_in_the_others(teacher, new_exam):
    exams(teacher, new_exam, midterm=(3, 4), resit=(15, 16))
    rows = book("Exam Mon", "Exam Fri")
    rows[3][6] = rows[4][5] = "N/A"
    send(teacher, "midterm", rows, "Exam Mon")
    assert teacher.filled(rows, 6, "midterm", "--column", "Exam Fri") == ["N/A", "16"]
    send(teacher, "resit", rows, "Exam Mon")
    assert teacher.filled(rows, 6, "midterm", "--column", "Exam Fri") == ["N/A", "16"]


def test_a_second_resit_does_not_lower_the_retake_column(teacher, new_exam):
    exams(teacher, new_exam, midterm=(3, 4), resit=(9, 8), third=(2, 12))
    rows = book("Exam 1", "Retake")
    send(teacher, "midterm", rows, "Exam 1")
    assert teacher.filled(rows, 6, "resit", "--column", "Retake") == ["9", "8"]
    rows[3][6], rows[4][6] = "9", "8"
    assert teacher.filled(rows, 6, "third", "--column", "Retake") == ["9", "12"]


def test_a_refused_export_gives_the_resit_no_column(teacher, new_exam):
    exams(teacher, new_exam, midterm=(3, 4), resit=(15, 16))
    rows = book("Exam 1", "Retake")
    rows[2][6] = "0.00"
    assert teacher.filled(rows, 5, "midterm", "--column", "Exam 1") == ["15", "16"]
    send(teacher, "resit", rows, "Retake", fails=True)
    assert teacher.filled(rows, 5, "midterm", "--column", "Exam 1") == ["15", "16"]


def test_a_refused_export_excuses_no_one(teacher):
    rows = two_weeks(teacher, "Survey", "HW 3")
    rows[2][5], rows[4][5] = "0.00", "EX"
    send(teacher, A, rows, "Survey", fails=True)
    assert teacher.totals()["wchen"] == "50"


def test_a_numbered_column_that_was_named_for_another_assignment_is_not_overwritten(teacher):
    two_weeks(teacher, "", "")
    teacher.collect({"aito.ipynb": b"3"}, assignment=B)
    teacher.run("term", "discard", B, "aito", "--attempt", 1)
    teacher.grade_by_number()
    rows = book("Assignment 4", "Assignment 4 evening", "Assignment 5")
    rows[3][6] = rows[4][5] = "N/A"
    send(teacher, A, rows, "Assignment 4")
    rows[3][5] = "18"
    send(teacher, A, rows, "Assignment 4 evening")
    assert "Say which column" in send(teacher, B, rows, fails=True)


def test_a_title_from_another_sections_file_does_not_outrank_this_files_id(teacher):
    two_weeks(teacher, "", "")
    teacher.collect({"wchen.ipynb": b"0"})
    teacher.grade_by_number()
    one, two = book("HW 2", "HW 3", "HW 4"), book("HW 2", "HW 3", "HW 4")
    del one[3], two[4]  # Wei's course, and Ana's, which is a homework ahead.
    two[0] = [cell.replace("(9", "(7") for cell in two[0]]
    for name, first, second in ((A, "HW 2", "HW 3"), (B, "HW 3", "HW 4")):
        send(teacher, name, one, first)
        send(teacher, name, two, second)
    one[3][6] = "EX"  # From B alone.
    teacher.run("export", "--totals", *teacher.sheet(one), "--column", "HW 4")
    teacher.run("term", "excuse", B, "wchen")
    assert teacher.exported("--totals")["wchen"]["excused"] == B


def test_none_takes_back_an_extension_when_no_question_is_asked(teacher):
    rows = two_weeks(teacher, "Assignment 3", "Friday lab")
    rows[3][5:7], rows[4][5:7] = ["", "N/A"], ["N/A", ""]
    teacher.run("term", "due", A, "2026-10-05 17:00")
    teacher.run("term", "late", "--percent-per-day", 10)
    teacher.run("term", "time", A, "aito", "2026-10-07 09:00")
    teacher.run("term", "extend", A, "aito", "2 days")
    send(teacher, A, rows)
    assert "May be excused" not in send(teacher, A, rows, "Friday lab")
    teacher.run("term", "extend", A, "aito", "none")
    assert teacher.exported(A)["aito"]["score"] == "14.4"


def test_the_original_and_the_copy_give_the_cell_what_the_total_counts(teacher):
    teacher.collect({"aito.ipynb": b"18"})
    teacher.add_assignment(A + "_class")
    teacher.collect({"aito.ipynb": b"3", "wchen.ipynb": b"9"}, assignment=A + "_class")
    teacher.grade_by_number()
    assert teacher.totals()["aito"] == "100"
    rows = book("Counting updates")
    rows[3][5] = teacher.filled(rows, 5, A)[0]
    assert teacher.filled(rows, 5, A + "_class") == ["18", "9"]


def test_a_file_that_lacks_the_other_sections_column_excuses_no_one(teacher):
    rows = two_weeks(teacher, "Monday lab", "Friday lab")
    rows[3][5:7], rows[4][5:7] = ["", "N/A"], ["N/A", ""]
    for column in ("Monday lab", "Friday lab"):
        send(teacher, A, rows, column)
    assert teacher.totals()["wchen"] == "50"
    send(teacher, A, [row[:6] + row[7:] for row in rows], "Monday lab")  # Older, or filtered.
    assert is_asked(teacher, rows[0][5])


def test_undoing_the_file_that_ended_a_doubt_brings_it_back(teacher):
    rows = with_a_doubt(teacher)
    rows[4][5:7] = "", "EX"
    teacher.run("export", A, *teacher.sheet(rows, "wrong.csv"), "--column", "HW 3")
    teacher.run("collect", A, "wrong.csv", "--undo")
    assert is_asked(teacher, rows[0][5])


def test_a_resit_in_another_sections_exam_column_lowers_no_grade(teacher, new_exam):
    exams(teacher, new_exam, midterm=(3, 12), resit=(15, 6))
    rows = book("Exam Mon", "Exam Fri")
    rows[3][6] = rows[4][5] = "N/A"
    send(teacher, "midterm", rows, "Exam Mon")
    assert teacher.filled(rows, 6, "resit", "--column", "Exam Fri") == ["N/A", "12"]


def test_a_slip_into_a_column_that_also_leaves_someone_out_is_asked_about(teacher):
    rows = two_weeks(teacher, "HW 3", "HW 4")
    rows += canvas_rows([(14, "Li, Bo", "bli")])[3:]
    rows[4][5] = rows[5][6] = "N/A"
    for column in ("HW 4", "HW 3"):
        send(teacher, A, rows, column)
    assert is_asked(teacher, rows[0][5])


def test_the_classs_copy_is_not_scaled_to_the_originals_points(teacher):
    teacher.collect({"aito.ipynb": b"18"})
    teacher.add_assignment(copy := f"{A}_class")
    teacher.collect({"wchen.ipynb": b"10"}, assignment=copy)
    teacher.grade_by_number()
    with open_record() as record, record.writing():
        (attempt,) = record.attempts_at(copy)
        result = deepcopy(stored_result(record, attempt))
        result.exercises[0].max_points = 10
        save_result(record, attempt, result)
    rows = [["Last Name", "First Name", "Username", "Counting updates |702"]]
    rows += [["Ito", "Ana", "aito", ""], ["Chen", "Wei", "wchen", ""]]
    assert teacher.filled(rows, 3, copy) == ["10", "10"]
