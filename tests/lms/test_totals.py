"""Totals across assignments. A notebook holds only its score out of 18."""

import csv

import pytest

from autograder.classroom import open_record
from autograder.hub.gradebook_names import record_students
from autograder.hub.site import Identity
from tests.lms.synthetic import NOTEBOOK, A, brightspace_rows, canvas_rows, moodle_rows
from tests.lms.test_one_record import canvas

B, C = "04_next_week", "05_then"
FULL, NONE = b"18", b"0"
TOTALS = ("--totals", "--autograded-only")
PEOPLE = [(11, "Ana Ito", "aito"), (12, "Wei Chen", "wchen"), (13, "Wei Chen", "wchen2")]


def totals(teacher):
    rows = teacher.exported(*TOTALS).values()
    return sorted((row["email"] or row["student"], row["total"]) for row in rows)


def test_a_moodle_term_with_namesakes(teacher):
    weeks = {A: (0, [FULL, FULL, NONE]), B: (50, [NONE, None, FULL])}
    teacher.add_assignment(B)
    for name, (offset, work) in weeks.items():
        entries = (f"{who}_{n + offset}_assignsubmission_file/{NOTEBOOK}" for n, who, _ in PEOPLE)
        teacher.collect({e: data for e, data in zip(entries, work) if data}, assignment=name)
    teacher.grade_by_number()
    teacher.run("term", "weights", f"{A}=3")
    unsure = teacher.exported(*TOTALS)
    assert unsure.pop("Ana-Ito-11")["total"] == "75"
    assert all(not row["total"] and "shares a name" in row["detail"] for row in unsure.values())

    for name, (offset, _) in weeks.items():
        rows = moodle_rows([(n + offset, who, login) for n, who, login in PEOPLE], absent=[62])
        teacher.run("export", name, *teacher.sheet(rows, f"{name}.csv"), "--autograded-only")
    addresses = [f"{login}@example.edu" for *_, login in PEOPLE]
    assert dict(totals(teacher)) == dict(zip(addresses, ["75", "75", "25"]))

    rows = moodle_rows([(n + 90, who, login) for n, who, login in PEOPLE])
    teacher.run("export", *TOTALS, *teacher.sheet(rows))
    with open("reports/lms_totals.csv", encoding="utf-8") as file:
        assert [row["Grade"] for row in csv.DictReader(file)] == ["27", "27", "9"]


def test_missing_excused_unfinished_and_dropped_work(teacher):
    for name in (B, C):
        teacher.add_assignment(name)
    teacher.collect({f"ana_11_51_{NOTEBOOK}": FULL, f"wei_12_52_{NOTEBOOK}": FULL})
    teacher.collect({"aito.ipynb": NONE}, assignment=B)
    teacher.collect({f"ana_11_71_{NOTEBOOK}": FULL}, assignment=C)
    teacher.grade_by_number()
    teacher.collect({"wchen2.ipynb": b"not graded"}, assignment=B)
    rows = canvas_rows(PEOPLE)
    teacher.run("export", A, *teacher.sheet(rows), "--autograded-only")
    assert totals(teacher) == [("ana-11", "66.67"), ("wchen2", ""), ("wei-12", "33.33")]

    teacher.run("term", "excuse", B, "wchen")
    assert ("wei-12", "50") in totals(teacher)
    teacher.run("term", "weights", "--drop-lowest", 1, "--never-drop", C)
    assert totals(teacher) == [("ana-11", "100"), ("wchen2", ""), ("wei-12", "50")]
    rows[4][6] = "EX"
    teacher.run("export", A, *teacher.sheet(rows), "--autograded-only")
    assert ("wei-12", "0") in totals(teacher)
    teacher.run("term", "due", C, "2020-01-01")
    teacher.run("term", "extend", C, "wchen", "2999-01-01")
    assert teacher.exported(*TOTALS)["wei-12"]["detail"] == f"{C}: not due yet"

    assert "--column" in teacher.run("export", *TOTALS, *teacher.sheet(rows), fails=True)
    teacher.run("export", *TOTALS, *teacher.sheet(canvas_rows(PEOPLE)), "--column", "Quiz 3")
    with open("reports/lms_totals.csv", encoding="utf-8") as file:
        assert [row[5] for row in csv.reader(file)][3:] == ["10", "7.50", "7.50"]


def test_brightspace_namesakes_wait_until_they_are_linked(teacher):
    sent = "{}-9 - Wei Chen - Sep 7, 2026 1000 AM/x.ipynb"
    download = {sent.format(72): FULL, sent.format(73): NONE}
    teacher.collect(download | {"71-9 - Ana Ito - Sep 7, 2026 1000 AM/x.ipynb": FULL})
    teacher.grade_by_number()
    command = ("export", *teacher.sheet(brightspace_rows(PEOPLE)), "--autograded-only")
    assert "descent term link Wei-Chen-72 LOGIN" in teacher.run(*command)
    assert [row["total"] for row in teacher.exported(*TOTALS).values() if "Wei" in row["name"]] == [
        ""
    ] * 4
    teacher.run("term", "link", "Wei-Chen-72", "#wchen2")
    teacher.run("term", "link", "Wei-Chen-73", "wchen@example.edu")
    teacher.run(*command)
    with open("reports/lms_filled.csv", encoding="utf-8") as file:
        assert [row[6] for row in csv.reader(file)][1:] == ["36", "0", "36"]
    assert [total for _, total in totals(teacher)] == ["100", "100", "0"]


def two_weeks(teacher, first_title, second_title):
    """Ana has handed in both weeks' work, and Wei only the second's. Returns Canvas's rows."""
    teacher.add_assignment(B)
    teacher.collect({"aito.ipynb": FULL})
    teacher.collect({"aito.ipynb": FULL, "wchen.ipynb": FULL}, assignment=B)
    teacher.grade_by_number()
    rows = canvas_rows(PEOPLE[:2])
    rows[0][5:7] = f"{first_title} (9001)", f"{second_title} (9002)"
    return rows


def is_asked(teacher, header):
    """Whether Wei's total waits to learn if this column excuses the first week's work."""
    row = teacher.exported("--totals")["wchen"]
    return not row["total"] and f'{A}: does "{header}" excuse it?' in row["detail"]


@pytest.mark.parametrize("header", ["HW 2 (7001)", "Renamed (9001)"])
def test_an_excusal_is_read_from_a_column_that_was_named_for_an_export(teacher, header):
    rows = two_weeks(teacher, "HW 2", "HW 3")
    teacher.run("export", A, *teacher.sheet(rows), "--column", "HW 2 (9001)")
    rows[0][5], rows[4][5] = header, "EX"
    assert teacher.filled(rows, 6, "--totals", "--column", "HW 3") == ["36", "36"]


@pytest.mark.parametrize(("is_filled", "total"), [(True, "100"), (False, "50")])
def test_last_weeks_excusal_is_read_from_a_column_known_to_be_its(teacher, is_filled, total):
    rows = two_weeks(teacher, "Assignment 3", "Assignment 4")
    if is_filled:
        teacher.run("export", A, *teacher.sheet(rows), "--column", "Assignment 3")
    rows[4][5] = "EX"
    said = teacher.run("export", B, *teacher.sheet(rows))
    assert (f"{A}: not handed in → excused" in said) == is_filled
    assert teacher.totals()["wchen"] == total


def test_a_column_that_was_named_outranks_one_with_the_assignments_number(teacher):
    rows = two_weeks(teacher, "Assignment 2", "Assignment 3")
    teacher.run("export", A, *teacher.sheet(rows))
    teacher.run("export", B, *teacher.sheet(rows), "--column", "Assignment 3")
    assert "Say which column" in teacher.run("export", A, *teacher.sheet(rows), fails=True)
    teacher.run("export", A, *teacher.sheet(rows), "--column", "Assignment 2")
    assert "Say which column" in teacher.run("export", *teacher.sheet(rows), fails=True)


def test_a_row_has_no_total_while_some_work_may_be_under_another_login(teacher):
    with open_record() as record:
        record_students(record, {login: Identity(login) for *_, login in PEOPLE})
    teacher.add_assignment(B)
    teacher.collect({f"{login}.ipynb": FULL for *_, login in PEOPLE})
    rows, options = canvas_rows(PEOPLE), ("--totals", "--column", "Week_3 work")
    rows[0][6], rows[3][3] = "Week_3 work (9002)", "ana.ito@example.edu"
    teacher.collect(canvas(PEOPLE, FULL), *teacher.sheet(rows), assignment=B)
    teacher.grade_by_number()
    assert teacher.filled(rows, 6, *options) == ["", "36", "36"]
    teacher.run("term", "link", "aito", "ana.ito@example.edu")
    assert teacher.filled(rows, 6, *options) == ["36"] * 3


def test_a_column_that_was_named_for_one_assignment_excuses_from_no_other(teacher):
    rows = two_weeks(teacher, "Assignment 3", "Essay")
    rows[4][5] = "EX"
    for options in ((B, "--column", "Assignment 3"), ("--totals", "--column", "Essay")):
        teacher.run("export", *options, *teacher.sheet(rows))
        assert teacher.exported("--totals")["wchen"]["excused"] == B


@pytest.mark.parametrize("titles", [("Monday lab", "Friday lab"), ("Counting updates",) * 2])
def test_a_column_for_each_section_excuses_no_one(teacher, titles):
    rows = two_weeks(teacher, *titles)
    rows[3][5:7], rows[4][5:7] = ["N/A", ""], ["", "N/A"]
    for column in rows[0][5:7]:
        teacher.run("export", A, *teacher.sheet(rows), "--column", column)
    assert teacher.totals()["wchen"] == "50"
    rows[4][5:7] = "EX", ""
    teacher.run("export", A, *teacher.sheet(rows), "--column", rows[0][6])
    assert is_asked(teacher, rows[0][5])
    rows[4][6] = "N/A"
    teacher.run("export", A, *teacher.sheet(rows), "--column", rows[0][6])
    assert teacher.totals()["wchen"] == "100"


@pytest.mark.parametrize("first", ["collect", "export"])
@pytest.mark.parametrize(("cells", "place"), [(["", "EX"], 6), (["N/A", ""], 5)])
def test_a_guessed_column_that_disagrees_with_the_named_one_is_asked_about(
    teacher, first, cells, place
):
    rows = two_weeks(teacher, "Assignment 2", "Assignment 3")
    rows[4][5:7] = cells
    if first == "collect":
        teacher.collect({"aito.ipynb": FULL}, *teacher.sheet(rows))
    else:
        teacher.run("export", A, *teacher.sheet(rows))
    for _ in range(2):
        said = teacher.run("export", A, *teacher.sheet(rows), "--column", "Assignment 2")
        assert "May be excused" in said and is_asked(teacher, rows[0][place])


@pytest.mark.parametrize("title", ["Counting updates", "Monday lab", "Assignment 3"])
@pytest.mark.parametrize(("answer", "total"), [(["excuse"], "100"), (["extend", "none"], "50")])
def test_an_excusal_in_an_earlier_column_is_asked_about_once(teacher, title, answer, total):
    rows = two_weeks(teacher, title, "Friday lab")
    rows[4][5] = "EX"
    teacher.run("export", A, *teacher.sheet(rows), "--column", title)
    assert teacher.totals()["wchen"] == "100"
    teacher.run("export", A, *teacher.sheet(rows), "--column", "Friday lab")
    assert is_asked(teacher, rows[0][5])
    teacher.run("term", answer[0], A, "wchen", *answer[1:])
    for column in (title, "Friday lab"):
        teacher.run("export", A, *teacher.sheet(rows), "--column", column)
        assert teacher.totals()["wchen"] == total


def test_a_column_that_was_named_by_mistake_is_doubted_in_each_sections_file(teacher):
    rows = two_weeks(teacher, "Essay", "HW 3")
    rows[4][5] = "EX"
    for column in ("Essay", "HW 3"):
        for section in (rows[:4], rows):
            teacher.run("export", A, *teacher.sheet(section), "--column", column)
    assert is_asked(teacher, rows[0][5])


def test_a_guessed_column_that_is_a_sections_excuses_no_one_unasked(teacher):
    rows = two_weeks(teacher, "Assignment 3", "Friday lab")
    rows[3][5:7], rows[4][5:7] = ["N/A", ""], ["", "N/A"]
    teacher.run("export", A, *teacher.sheet(rows), "--column", "Friday lab")
    assert is_asked(teacher, rows[0][6])
    teacher.run("export", A, *teacher.sheet(rows), "--column", "Assignment 3")
    assert teacher.totals()["wchen"] == "50"
    rows[4][5] = "N/A"
    for _ in range(2):  # The older file takes nothing back.
        teacher.run("export", A, *teacher.sheet(rows), "--column", "Friday lab")
        assert teacher.totals()["wchen"] == "100"
        rows[4][5] = ""


def test_a_column_that_was_named_by_mistake_is_given_back_when_its_own_grades_come(teacher):
    rows = two_weeks(teacher, "HW 3", "Next week")
    for options in ((A, "--column", "Next week"), (A, "--column", "HW 3"), (B,)):
        teacher.run("export", *options, *teacher.sheet(rows))
    rows[4][6] = "EX"
    teacher.run("export", A, *teacher.sheet(rows), "--column", "HW 3")
    assert teacher.exported("--totals")["wchen"]["excused"] == B
