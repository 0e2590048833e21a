"""Downloads, undoing and typed decisions in untidy orders. A notebook holds only its score."""

import shutil
from itertools import permutations
from pathlib import Path

import pytest

from autograder.record.places import own_digest
from tests.exams import test_rosters
from tests.lms import test_one_record
from tests.lms.synthetic import (
    NOTEBOOK,
    A,
    blackboard_rows,
    brightspace_rows,
    canvas_rows,
    moodle_rows,
    zipped,
)
from tests.lms.test_moodle_times import WEIS_WORK
from tests.lms.test_one_record import PEOPLE, B, blackboard, canvas, scores

strict, new_exam = test_one_record.strict, test_rosters.new_exam
ANA, ANAS_FILE = "Ana-Ito-11", f"Ana Ito_11_assignsubmission_file/{NOTEBOOK}"
EXTENDED = " - Extension granted until: Friday, 9 October 2026, 5:00 PM"


def in_groups(*groups):
    rows = moodle_rows(PEOPLE[: len(groups)])
    for row, group in zip(rows, ["Group", *groups]):
        row.insert(4, group)
    return rows


@pytest.mark.parametrize("order", [1, -1])
def test_an_excusal_holds_in_any_order_until_the_instructor_ends_it(teacher, order):
    teacher.collect(canvas(PEOPLE[:1]))
    teacher.grade_by_number()

    def export(cell):
        rows = canvas_rows(PEOPLE)
        rows[4][6] = cell
        said = teacher.run("export", *teacher.sheet(rows))
        return "but not by this one" in said, teacher.exported("--totals")["wchen"]["excused"]

    for cell in ("EX", "")[::order]:
        export(cell)
    assert export("") == (True, A)
    teacher.run("term", "extend", A, "wchen", "none")
    assert export("EX") == export("") == (False, "")


def test_an_extension_that_was_taken_back_does_not_return_with_its_worksheet(strict):
    rows = moodle_rows(PEOPLE[:1])
    rows[1][3], rows[1][7] = rows[1][3] + EXTENDED, "2026-10-08 09:00"
    strict.collect({ANAS_FILE: b"15"}, *strict.sheet(rows))
    strict.run("term", "extend", A, "aito", "none")
    strict.grade_by_number()
    assert strict.filled(rows, 4) == ["19.2"]


def test_work_that_canvas_has_not_assigned_is_no_zero_but_counts_if_it_comes(teacher):
    teacher.add_assignment(B)
    rows = canvas_rows(PEOPLE[:2])
    rows[4][6] = "N/A"
    teacher.collect(canvas(PEOPLE[:1]), *teacher.sheet(rows))
    teacher.collect(canvas(PEOPLE[:2], b"18"), assignment=B)
    teacher.grade_by_number()
    assert teacher.totals()["wchen-12"] == "100"
    teacher.collect(canvas(PEOPLE[:2], b"9"))
    teacher.grade_by_number()
    assert teacher.totals()["wchen-12"] == "75"


@pytest.mark.parametrize("order", [1, -1])
def test_a_student_may_go_back_to_an_earlier_submission_in_gradescope(strict, order):
    def export(day, *others):
        text = f"submission_{day}:\n  :submitters: [{{':name': Ana, ':sid': ana}}]\n"
        text += f"  :created_at: 2026-10-0{day} 09:00:00 Z\n  :history:\n"
        text += "".join(f"  - :created_at: 2026-10-0{n} 09:00:00 Z\n" for n in others)
        work = {f"submission_{day}/{NOTEBOOK}": b"%d" % (18 - day)}
        strict.collect(work | {"submission_metadata.yml": text.encode()})

    for days in [(1,), (2, 1), (1, 2)][::order]:
        export(*days)
    assert scores(strict) == {"ana": "17"}
    export(3, 1, 2)
    assert scores(strict) == {"ana": "15"}


def test_a_typed_time_brings_no_replaced_canvas_upload_back(strict):
    for upload, points in ((51, b"15"), (52, b"9")):
        strict.collect({f"ana_1_{upload}_{NOTEBOOK}": points})
    strict.run("term", "time", A, "ana-1", "2026-10-05 09:00")
    assert scores(strict) == {"ana-1": "9"}


def test_undoing_keeps_work_that_a_later_download_had_though_it_brought_nothing_new(teacher):
    Path("mixed.zip").write_bytes(zipped({"ana.ipynb": b"9", "stranger.ipynb": b"3"}))
    teacher.run("collect", A, "mixed.zip")
    teacher.collect({"ana.ipynb": b"9"})
    assert "--undo" not in teacher.collect({"ana.ipynb": b"9"})
    teacher.run("collect", A, "mixed.zip", "--undo")
    assert scores(teacher) == {"ana": "9"}


def test_undoing_one_week_keeps_who_is_who_in_the_next(teacher):
    for week in (B, "05_earlier"):
        teacher.add_assignment(week)
    teacher.collect({"aito.ipynb": b"18"}, assignment="05_earlier")
    option = teacher.sheet(canvas_rows(PEOPLE))
    for week in (A, B):
        teacher.collect(canvas(PEOPLE[:1], b"9"), *option, assignment=week)
    teacher.run("collect", A, "--undo")
    teacher.grade_by_number()
    assert teacher.totals() == {"aito": "75", "wchen": "0", "wchen2": "0"}


def test_correcting_a_link_moves_the_work_that_came_meanwhile(teacher):
    teacher.add_assignment(B)
    option = teacher.sheet(blackboard_rows(PEOPLE[:2]))
    teacher.collect(blackboard("aito", "2026-10-05-09", b"9"), *option)
    teacher.collect(blackboard("guest", "2026-10-05-10", b"18"))
    teacher.run("term", "link", "guest", "aito")
    teacher.collect(blackboard("guest", "2026-10-12-09", b"18"), assignment=B)
    teacher.run("term", "link", "guest", "wchen")
    teacher.grade_by_number()
    assert teacher.totals() == {"aito": "25", "guest": "100"}


def test_taking_a_link_back_parts_a_login_that_came_meanwhile(teacher):
    teacher.add_assignment(B)
    teacher.collect(canvas(PEOPLE[:1], b"9"), *teacher.sheet(canvas_rows(PEOPLE[:2])))
    teacher.collect({"guest.ipynb": b"18"})
    teacher.run("term", "link", "guest", "wchen")
    teacher.collect({"wchen.ipynb": b"9"}, assignment=B)
    teacher.run("term", "link", "guest", "guest")
    teacher.grade_by_number()
    assert teacher.totals() == {"aito-11": "25", "guest": "50", "wchen": "25"}


def test_excusing_a_member_leaves_the_group_their_extension(strict):
    rows = in_groups("Team A", "Team A")
    rows[1][8] = rows[2][8] = "2026-10-08 09:00"
    strict.collect({f"Team A_1_assignsubmission_file/{NOTEBOOK}": b"18"}, *strict.sheet(rows))
    strict.run("term", "extend", A, "aito", "5 days")
    strict.run("term", "excuse", A, "aito")
    assert scores(strict) == {"Team-A-1": "18"}
    strict.run("term", "extend", A, "aito", "1 day")
    assert strict.scores() == {"Team-A-1": "14.4"}


def test_work_that_was_moved_to_another_student_is_not_collected_twice(teacher):
    teacher.add_assignment(B)
    teacher.collect({"ana.ipynb": b"9", "bo.ipynb": b"9 b"})
    teacher.collect({"ana.ipynb": b"18"}, assignment=B)
    Path("submitted/ana", B).rename(f"submitted/bo/{B}")
    teacher.collect({"ana.ipynb": b"18"}, assignment=B)
    teacher.grade_by_number()
    assert teacher.totals() == {"ana": "25", "bo": "75"}


def test_a_group_that_is_renamed_keeps_its_members_and_its_latest_time(strict):
    rows = in_groups("Team A", "Team A")
    rows[1][8], rows[2][8] = "2026-10-08 09:00", "2026-10-04 09:00"
    strict.collect({f"Team A_1_assignsubmission_file/{NOTEBOOK}": b"18"}, *strict.sheet(rows))
    strict.collect({f"Team B_2_assignsubmission_file/{NOTEBOOK}": b"9"})
    strict.grade_by_number()
    assert strict.filled(in_groups("Team Z", "Team Z", "Team B"), 5) == ["25.2", "25.2", "18"]


def test_a_worksheet_that_could_be_either_weeks_extends_neither(strict):
    strict.add_assignment(B)
    for week in (A, B):
        strict.collect(blackboard("aito", "2026-10-08-09", b"15"), assignment=week)
    strict.grade_by_number()
    rows = moodle_rows(PEOPLE[:1])
    rows[1][3] += EXTENDED
    assert "could as well be" in strict.run("report", *strict.sheet(rows))
    assert strict.exported(A)["aito"]["score"] == "9.6"


def test_resits_count_the_same_whether_or_not_the_exam_is_named(teacher, new_exam):
    for name, points, first in (("midterm", 3, ""), ("resit", 6, "midterm"), ("third", 9, "resit")):
        new_exam(name, "aito\n", *["--resit-of", first] * bool(first))
        teacher.collect({"aito.ipynb": b"%d" % points}, assignment=name)
    teacher.grade_by_number()
    rows = canvas_rows(PEOPLE[:1])
    rows[0][6] = "midterm (9002)"
    assert teacher.filled(rows, 6) == teacher.filled(rows, 6, "midterm") == ["18"]
    assert teacher.exported("midterm", "--totals")["aito"]["total"] == "50"
    rows[0][5] = "third (9001)"
    assert teacher.filled(rows, 6) == teacher.filled(rows, 6, "midterm") == ["12"]


@pytest.mark.slow
def test_a_mark_for_one_oversized_upload_does_not_hold_for_the_next(teacher):
    def hand_in(upload):
        files = {f"{n}.txt": b"" for n in range(1000 + upload)}
        teacher.collect({f"ana_1_{upload}_work.zip": zipped(files)})
        teacher.run("grade")
        return teacher.run("term", "explain", "ana-1", A)

    hand_in(51)
    teacher.mark("ana-1", "fair_comparison", 3)
    assert "fair_comparison: – of 3, changed since it was marked" in hand_in(52)


def test_two_oversized_folders_differ(tmp_path, monkeypatch):
    monkeypatch.setattr("autograder.files.FOLDER_BYTES", 1)
    digests = set()
    for text in ("ab", "abc", "ab"):
        (tmp_path / "data").write_text(text)
        digests.add(own_digest({"data": tmp_path / "data"}))
    assert len(digests) == 2


@pytest.mark.parametrize("order", [1, -1])
def test_a_student_whom_two_worksheets_put_in_two_groups_waits_to_be_placed(teacher, order):
    work = {"Team A_1": b"18", "Team B_2": b"9"}
    files = {f"{team}_assignsubmission_file/{NOTEBOOK}": data for team, data in work.items()}
    sheets = [in_groups("Team A", team, "Team B") for team in ("Team A", "Team B")][::order]
    for rows in sheets:
        teacher.collect(files, *teacher.sheet(rows))
    teacher.grade_by_number()
    assert teacher.filled(rows, 5) == ["36", "", "18"]
    assert "link wchen@example.edu GROUP`: teama or teamb" in teacher.run("export", "--totals")
    assert "No worksheet has" in teacher.run("term", "link", "aito", "Team-B-2", fails=True)
    for group, cell in (("Team-A-1", "36"), ("teamb", "18")):
        teacher.run("term", "link", "wchen", group)
        assert [teacher.filled(rows, 5) for rows in sheets] == [["36", cell, "18"]] * 2


@pytest.mark.parametrize("order", [1, -1])
def test_a_student_whom_any_blackboard_file_shuts_out_has_left_until_brought_back(teacher, order):
    teacher.collect(blackboard("aito", "2026-10-05-09", b"9"))
    teacher.grade_by_number()

    def export(available):
        rows = blackboard_rows(PEOPLE[:2])
        rows[2][4] = available
        said = teacher.run("export", *teacher.sheet(rows), "--column", rows[0][6])
        return "but available in this file" in said, teacher.totals()["wchen"]

    for available in ("No", "Yes")[::order]:
        export(available)
    assert export("Yes") == (True, "")
    teacher.run("term", "link", "wchen", "wchen")
    assert export("No") == export("Yes") == (False, "0")


@pytest.mark.parametrize("cell", ["", "EX"])
def test_a_make_up_with_no_column_fills_the_excused_exams_cell(teacher, new_exam, cell):
    new_exam("midterm", "aito\nwchen\nwchen2\n")
    teacher.collect({"aito.ipynb": b"3"}, assignment="midterm")
    new_exam("resit", "wchen\nwchen2\n", "--resit-of", "midterm")
    teacher.collect({"wchen.ipynb": b"9"}, assignment="resit")
    teacher.grade_by_number()
    rows = canvas_rows(PEOPLE)
    rows[0][6], rows[4][6], rows[5][6] = "midterm (9002)", cell, cell
    for login in () if cell else ("wchen", "wchen2"):
        teacher.run("term", "excuse", "midterm", login)
    for named in ([], ["resit"], ["midterm", "resit"], ["resit", "midterm", "--column", "midterm"]):
        assert teacher.filled(rows, 6, *named) == ["6", "18", cell]


def test_a_make_up_fills_the_cell_only_where_the_total_counts_it(teacher, new_exam):
    teacher.collect({"aito.ipynb": b"9", "wchen.ipynb": b"9", "wchen2.ipynb": b"1"})
    new_exam("midterm", "aito\nwchen\nwchen2\n")
    teacher.collect({"aito.ipynb": b"3"}, assignment="midterm")
    new_exam("resit", "wchen\nwchen2\n", "--resit-of", "midterm")
    teacher.collect({"wchen.ipynb": b"6", "wchen2.ipynb": b"6"}, assignment="resit")
    teacher.grade_by_number()
    rows = canvas_rows(PEOPLE)
    rows[0][6], rows[4][6], rows[5][6] = "midterm (9002)", "EX", "EX"
    assert teacher.filled(rows, 6, "midterm") == ["6", "EX", "12"]
    assert teacher.totals()["wchen"] == "50"


def test_a_resit_that_is_sent_to_the_exams_column_gives_the_better_score(teacher, new_exam):
    people = "aito\nwchen\nwchen2\n"
    new_exam("midterm", people)
    teacher.collect({"aito.ipynb": b"12", "wchen2.ipynb": b"1"}, assignment="midterm")
    teacher.run("term", "discard", "midterm", "wchen2", "--attempt", 1)
    new_exam("resit", people, "--resit-of", "midterm")
    work = {"aito.ipynb": b"3", "wchen.ipynb": b"9", "wchen2.ipynb": b"6"}
    teacher.collect(work, assignment="resit")
    teacher.grade_by_number()
    rows = canvas_rows(PEOPLE)
    rows[0][6], rows[4][6] = "Exam 1 (9002)", "EX"
    assert teacher.filled(rows, 6, "resit", "--column", "Exam 1") == ["24", "EX", "12"]
    rows[0][6] = "midterm (9002)"
    assert teacher.filled(rows, 6, "resit", "--column", "midterm") == ["24", "18", "12"]
    assert teacher.totals()["wchen"] == "50"


def test_an_exam_and_its_resit_that_are_sent_to_two_columns_each_keep_their_score(
    teacher, new_exam
):
    new_exam("midterm", "aito\nwchen\n")
    new_exam("resit", "aito\nwchen\n", "--resit-of", "midterm")
    teacher.collect({"aito.ipynb": b"18", "wchen.ipynb": b"9"}, assignment="midterm")
    teacher.grade_by_number()
    rows = canvas_rows(PEOPLE[:2])
    rows[0][5:7], rows[2][5] = ["Exam 1 (9001)", "Retake (9002)"], "36"
    assert teacher.filled(rows, 5, "midterm", "--column", "Exam 1") == ["36", "18"]
    teacher.collect({"aito.ipynb": b"3", "wchen.ipynb": b"12"}, assignment="resit")
    teacher.grade_by_number()
    assert teacher.filled(rows, 6, "resit", "--column", "Retake") == ["6", "24"]
    assert teacher.filled(rows, 5, "midterm", "--column", "Exam 1") == ["36", "18"]
    for name in ("resit", "midterm"):
        assert teacher.filled(rows, 5, name, "--column", "Exam 1") == ["36", "24"]


def test_a_resit_that_came_through_the_exams_own_blackboard_column_counts_there(teacher, new_exam):
    new_exam("midterm", "aito\nwchen\n")
    new_exam("resit", "aito\nwchen\n", "--resit-of", "midterm")
    for name, day, points in (("midterm", 5, (b"12", b"3")), ("resit", 9, (b"6", b"9"))):
        for login, each in zip(("aito", "wchen"), points):
            teacher.collect(blackboard(login, f"2026-10-0{day}-09", each), assignment=name)
    teacher.grade_by_number()
    rows = blackboard_rows(PEOPLE[:2])
    rows[0][6] = "Week 3 [Total Pts: 36 Score] |702"
    for named in (["midterm"], ["resit"], []):
        assert teacher.filled(rows, 6, *named) == ["24", "18"]


def test_a_group_whose_new_name_comes_in_a_zip_keeps_its_members_and_raises_no_question(teacher):
    old, new = ({f"Team {t}_1_assignsubmission_file/{NOTEBOOK}": b"18"} for t in "AZ")
    teacher.collect(old, *teacher.sheet(in_groups("Team A", "Team A")))
    teacher.collect(new)
    teacher.grade_by_number()
    assert [*teacher.totals().values()] == ["100", "100"]
    rows = in_groups("Team Z", "Team Z")
    assert "different groups" not in teacher.run("export", *teacher.sheet(rows))
    assert teacher.filled(rows, 5) == ["36", "36"]


@pytest.mark.parametrize("order", [1, -1])
def test_a_student_who_was_moved_to_a_group_with_no_work_waits_to_be_placed(teacher, order):
    for team in ("Team A", "Team B")[::order]:
        rows = in_groups("Team A", team)
        rows[2][8] = rows[2][8] if team == "Team A" else "-"
        teacher.collect({f"Team A_1_assignsubmission_file/{NOTEBOOK}": b"18"}, *teacher.sheet(rows))
    teacher.grade_by_number()
    assert teacher.filled(rows, 5) == ["36", ""]
    assert [*teacher.totals().values()] == ["100", ""]
    for group, total in (("Team B", "0"), ("Team A", "100")):
        teacher.run("term", "link", "wchen", group)
        assert [*teacher.totals().values()] == ["100", total]


def test_groups_with_like_names_do_not_share_a_grade(teacher):
    work = {"Lab 1.11_1": b"18", "Lab 11.1_2": b"9", "Lab 12_3": b"3"}
    files = {f"{team}_assignsubmission_file/{NOTEBOOK}": data for team, data in work.items()}
    alike = teacher.sheet(in_groups("Lab 12", "C", "C++"))
    assert '"C" and "C++"' in teacher.collect(files, *alike, fails=True)
    rows = in_groups("Lab 1.11", "Lab 11.1", "Lab 1/2")
    teacher.collect(files, *teacher.sheet(rows))
    teacher.grade_by_number()
    assert teacher.filled(rows, 5) == ["36", "18", "6"]


@pytest.mark.parametrize("steps", [("both",), ("zip", "both"), ("worksheet", "zip")])
def test_a_groups_id_is_not_taken_for_a_participants(teacher, steps):
    rows = in_groups("Chen and Ito", "Team B", "Chen and Ito")
    files = {f"Chen and Ito_12_assignsubmission_file/{NOTEBOOK}": b"18"}
    other = {f"Team B_2_assignsubmission_file/{NOTEBOOK}": b"9"}
    for step in steps:
        options = teacher.sheet(rows) * (step != "zip")
        teacher.collect(other | files if step != "worksheet" else other, *options)
    teacher.grade_by_number()
    assert teacher.filled(rows, 5) == ["36", "18", "36"]


@pytest.mark.parametrize("lists", [(2, 3), (3, 2)])
@pytest.mark.parametrize("file", ["7{}-9 - {} - Sep 7, 2026 1000 AM/x.ipynb", "{1}.ipynb"])
def test_work_that_a_name_placed_is_asked_about_when_a_namesake_is_listed(teacher, lists, file):
    teacher.collect({file.format(*person): b"9" for person in PEOPLE[::2]})
    teacher.grade_by_number()
    for count in lists:
        teacher.filled(brightspace_rows(PEOPLE[:count]), 6)
    assert teacher.filled(brightspace_rows(PEOPLE), 6) == ["18", "", ""]
    teacher.run("term", "link", *(s for s in teacher.submitted() if "Wei" in s), "wchen2")
    assert teacher.filled(brightspace_rows([*PEOPLE, (14, "Wei Chen", "wc")]), 6)[1:3] == ["", "18"]
    assert sorted(teacher.totals().values()) == ["0", "0", "50", "50"]


@pytest.mark.parametrize(
    ("links", "totals"),
    [([("Ana-Ito-61", "aito")], ["75"]), ([(ANA, ANA), ("Ana-Ito-61",) * 2], ["25", "50"])],
)
def test_a_moodle_student_whose_address_changes_is_asked_about(teacher, links, totals):
    teacher.add_assignment(B)
    for week, number, login, points in ((A, 11, "aito", b"9"), (B, 61, "ana.ito", b"18")):
        option = teacher.sheet(moodle_rows([(number, "Ana Ito", login)]))
        files = {f"Ana Ito_{number}_assignsubmission_file/{NOTEBOOK}": points}
        said = teacher.collect(files, *option, assignment=week)
    assert f"shares a name with {ANA}" in said
    teacher.grade_by_number()
    assert [*teacher.totals().values()] == ["", ""]
    for link in links:
        teacher.run("term", "link", *link)
    assert [*teacher.totals().values()] == totals


def test_a_groups_new_name_in_a_zip_does_not_spare_it_the_late_penalty(strict):
    old, new = ({f"Team {t}_1_assignsubmission_file/{NOTEBOOK}": b"18"} for t in "AZ")
    rows = in_groups("Team A", "Team A")
    rows[1][8] = rows[2][8] = "2026-10-08 09:00"
    strict.collect(old)
    strict.run("export", *strict.sheet(rows))
    strict.collect(new)
    assert scores(strict) == {"Team-A-1": "12.6"}


@pytest.mark.parametrize("order", [1, -1])
def test_a_member_whom_only_some_gradescope_exports_have_is_asked_about(strict, order):
    def export(*members):
        people = ", ".join(f"{{':name': {name}, ':sid': {name}}}" for name in members)
        text = f"submission_1:\n  :submitters: [{people}]\n  :created_at: 2026-10-05 09:00:00 Z"
        strict.collect({f"submission_1/{NOTEBOOK}": b"18", "submission_metadata.yml": text})

    exports = [("ana", "bo", "cy"), ("ana",)][::order]
    for members in exports:
        export(*members)
    assert scores(strict) == {"ana": "18", "bo": "", "cy": ""}
    assert "only some of Gradescope's" in strict.exported()["bo"]["detail"]
    strict.run("term", "discard", A, "bo", "--attempt", 1)
    strict.run("term", "time", A, "cy", "2026-10-05 09:00")
    for members in exports:
        export(*members)
        assert scores(strict) == {"ana": "18", "bo": "", "cy": "18"}
    assert strict.totals()["bo"] == "0"
    strict.run("term", "time", A, "cy", "none")
    strict.run("collect", A, "--undo", exports.index(("ana",)) + 1)
    assert scores(strict)["cy"] == "18"


@pytest.mark.parametrize("order", [1, -1])
def test_two_brightspace_uploads_of_one_minute_both_count(strict, order):
    for points in (b"9", b"18")[::order] * 2:
        strict.collect({f"71-9 - Ana Ito - Oct 5, 2026 900 AM/{NOTEBOOK}": points})
    assert scores(strict) == {"Ana-Ito-71": "18"}
    assert len(strict.attempts()["Ana-Ito-71"]) == 2


def test_undoing_a_collect_takes_back_an_excusal_that_only_its_gradebook_had(teacher):
    rows = canvas_rows(PEOPLE)
    rows[4][6] = rows[5][6] = "EX"
    teacher.collect(canvas(PEOPLE[:1]), *teacher.sheet(rows))
    rows[4][6] = ""
    teacher.collect(canvas(PEOPLE[:1]), *teacher.sheet(rows))
    teacher.grade_by_number()
    teacher.run("collect", A, "--undo", 1)
    assert [row["excused"] for row in teacher.exported("--totals").values()] == ["", "", A]


@pytest.mark.parametrize(("day", "score"), [(None, "18"), (7, "14.4"), (8, "12.6")])
def test_undoing_a_collect_takes_back_what_only_its_worksheet_said(strict, day, score):
    rows = moodle_rows(PEOPLE[:1])
    rows[1][3], rows[1][7] = rows[1][3] + EXTENDED * bool(day), "2026-10-08 09:00"
    strict.collect({ANAS_FILE: b"18"}, *strict.sheet(rows))
    rows[1][3], rows[1][7] = "Submitted for grading", f"2026-10-0{day} 09:00"
    strict.collect({ANAS_FILE: b"18"} | WEIS_WORK, *strict.sheet(rows) if day else ())
    strict.run("collect", A, "--undo", 1)
    assert scores(strict)[ANA] == score


def test_undoing_a_collect_takes_a_student_out_of_a_group_that_only_it_showed(teacher):
    work = {f"Team A_1_assignsubmission_file/{NOTEBOOK}": b"18"}
    for team in ("Team A", "Team B"):
        rows = in_groups("Team A", team)
        rows[2][8] = rows[2][8] if team == "Team A" else "-"
        teacher.collect(work, *teacher.sheet(rows))
    teacher.run("collect", A, "--undo", 1)
    teacher.grade_by_number()
    assert [*teacher.totals().values()] == ["100", "0"]


def test_brightspace_work_that_was_put_in_submitted_is_not_collected_twice(strict):
    (folder := Path("submitted/Ana-Ito", A)).mkdir(parents=True)
    (folder / NOTEBOOK).write_text("9")
    (folder / "timestamp.txt").write_text("2026-10-05 09:00:00 UTC")
    strict.collect({f"71-9 - Ana Ito - Oct 5, 2026 900 AM/{NOTEBOOK}": b"9"})
    assert sum(map(len, strict.attempts().values())) == 1


@pytest.mark.parametrize(("answer", "total"), [("zip", "5.56"), ("discard", "0"), ("excuse", "")])
def test_work_that_only_a_worksheet_shows_is_no_zero(teacher, answer, total):
    rows = moodle_rows(PEOPLE[:2])
    teacher.collect({ANAS_FILE: b"18"}, *teacher.sheet(rows))
    teacher.grade_by_number()
    assert [*teacher.totals().values()] == ["100", ""]
    assert "not collected" in teacher.run("export", "--totals")
    teacher.collect(WEIS_WORK) if answer == "zip" else teacher.run("term", answer, A, "wchen")
    teacher.collect({ANAS_FILE: b"18"}, *teacher.sheet(rows))
    teacher.grade_by_number()
    assert [*teacher.totals().values()] == ["100", total]
    assert "not collected" not in teacher.run("export", "--totals")


@pytest.mark.parametrize(("status", "timed"), [("Reopened", True), ("Erneut geöffnet", False)])
def test_reopening_in_moodle_is_no_hand_in(strict, status, timed):
    rows = moodle_rows(PEOPLE[:1])
    strict.collect({ANAS_FILE: b"18"}, *strict.sheet(rows) * timed)
    strict.grade_by_number()
    rows[1][3], rows[1][7] = f"{status} - Graded", "2026-10-08 09:00"
    assert strict.filled(rows, 4) == ["36" * timed]  # With no time at all, it may have been late.
    strict.run("term", "late", "--percent-per-day", 0)
    assert strict.filled(rows, 4) == ["36"]


@pytest.mark.parametrize("lms", ["Brightspace", "Moodle", "Canvas"])
def test_a_folder_named_as_the_download_would_name_it_is_the_same_student(teacher, lms):
    name, file, rows = {
        "Brightspace": ("Ana-Ito-71", "71-9 - Ana Ito - Oct 5, 2026 900 AM/x.ipynb", None),
        "Moodle": (ANA, ANAS_FILE, moodle_rows(PEOPLE[:1])),
        "Canvas": ("itoana-11", "itoana_11_51_x.ipynb", canvas_rows(PEOPLE[:1])),
    }[lms]
    teacher.add_assignment(B)
    (folder := Path("submitted", name, B)).mkdir(parents=True)
    (folder / NOTEBOOK).write_text("9")
    teacher.collect({file: b"18"}, *teacher.sheet(rows) if rows else ())
    teacher.grade_by_number()
    assert teacher.totals() == {name: "75"}


@pytest.mark.parametrize(("quiz", "excused"), [("7.50", ""), ("9", A)])
def test_an_excusal_outlasts_an_undo_if_another_file_was_exported_with_it(teacher, quiz, excused):
    teacher.collect(canvas(PEOPLE[:1]), *teacher.sheet(rows := canvas_rows(PEOPLE[:2])))
    rows[4][6] = "EX"
    teacher.collect(canvas(PEOPLE[:1]), *teacher.sheet(rows))
    teacher.grade_by_number()
    rows[3][5] = quiz
    teacher.filled(rows, 6)
    teacher.run("collect", A, "--undo")
    assert teacher.exported("--totals")["wchen"]["excused"] == excused


@pytest.mark.parametrize("order", [1, -1])
def test_an_extension_outlasts_the_undoing_of_a_longer_one(strict, order):
    for day in (30, 7)[::order]:
        rows = moodle_rows(PEOPLE[:1])
        rows[1][3] += f" - Extension granted until: {day} October 2026, 5:00 PM"
        rows[1][7] = "2026-10-08 09:00"
        strict.collect({ANAS_FILE: b"18"}, *strict.sheet(rows, f"{day}.csv"))
    strict.run("collect", A, "--undo", 1 if order == 1 else 2)
    assert scores(strict) == {ANA: "16.2"}


@pytest.mark.parametrize("order", [*permutations(range(3))], ids=str)
def test_a_brightspace_addition_joins_the_notebook_just_before_it(strict, order):
    sent = [("900 AM/x.ipynb", b"9"), ("1000 AM/x.ipynb", b"18"), ("1100 AM/plot.png", b"")]
    for name, data in (sent[each] for each in (*order, *order)):
        strict.collect({f"71-9 - Ana Ito - Oct 5, 2026 {name}": data})
    assert scores(strict) == {"Ana-Ito-71": "18"}
    assert "plot.png" in strict.submitted()["Ana-Ito-71"]
    strict.run("collect", A, "--undo", order.index(1) + 1)
    assert scores(strict) == {"Ana-Ito-71": "9"}
    assert "plot.png" in strict.submitted()["Ana-Ito-71"]


def test_discarded_work_is_no_zero_while_a_worksheet_shows_newer(teacher):
    teacher.collect({ANAS_FILE: b"0"} | WEIS_WORK, *teacher.sheet(rows := moodle_rows(PEOPLE[:2])))
    teacher.grade_by_number()
    teacher.run("term", "discard", A, "aito", "--attempt", 1)
    assert teacher.totals()[ANA] == "0"
    rows[1][7] = "2026-10-06 09:00"
    teacher.run("export", *teacher.sheet(rows))
    assert teacher.totals()[ANA] == ""
    teacher.collect({ANAS_FILE: b"9"}, *teacher.sheet(rows))
    teacher.grade_by_number()
    assert teacher.totals()[ANA] == "50"


@pytest.mark.parametrize("later", ["export", "collect", "collect of another week"])
def test_undoing_a_gradebook_keeps_an_excusal_that_a_later_file_repeated(teacher, later):
    teacher.add_assignment(B)
    teacher.collect(canvas(PEOPLE[:1]))
    teacher.grade_by_number()
    rows = canvas_rows(PEOPLE[:2])
    rows[0][5], rows[4][5], rows[4][6] = f"{B} (9001)", "EX", "EX"
    for _ in range(2):
        teacher.run("export", *teacher.sheet(rows, "first.csv"))
    rows[3][7] = "80.00"
    option = teacher.sheet(rows, "second.csv")
    if later == "export":
        teacher.run("export", *option)
    else:
        teacher.collect(canvas(PEOPLE[:1]), *option, assignment=A if later == "collect" else B)
    teacher.run("collect", A, "first.csv", "--undo")
    excused = {row["name"]: row["excused"] for row in teacher.exported(A, "--totals").values()}
    assert excused["Wei Chen"] == A
    if "another" not in later:
        teacher.run("collect", A, *["second.csv"] * (later == "export"), "--undo")
        assert [*teacher.totals()] == ["aito-11"]


@pytest.mark.parametrize("collects", [(1, 0), (1, 0, 1)], ids=str)
def test_undoing_a_brightspace_addition_takes_back_its_joined_copy(strict, collects):
    sent = [("500 PM/x.ipynb", b"18"), ("600 PM/plot.png", b"")]
    for name, data in (sent[each] for each in collects):
        strict.collect({f"71-9 - Ana Ito - Oct 5, 2026 {name}": data})
    for number in (1, 3)[: collects.count(1)]:
        assert "plot.png" in strict.submitted()["Ana-Ito-71"]
        strict.run("collect", A, "--undo", number)
    assert len(strict.attempts()["Ana-Ito-71"]) == 1
    assert "plot.png" not in strict.submitted()["Ana-Ito-71"]
    assert scores(strict) == {"Ana-Ito-71": "18"}
    strict.run("collect", A, "--undo", 2)
    assert not strict.submitted()


def test_a_resit_that_fills_the_exams_column_is_not_said_to_be_left_out(teacher, new_exam):
    new_exam("midterm", "aito\nwchen\nwchen2\n")
    teacher.collect({"aito.ipynb": b"3"}, assignment="midterm")
    new_exam("resit", "wchen\nwchen2\n", "--resit-of", "midterm")
    teacher.collect({"wchen.ipynb": b"9"}, assignment="resit")
    teacher.grade_by_number()
    rows = canvas_rows(PEOPLE)
    rows[0][6] = "midterm (9002)"
    said = teacher.run("export", *teacher.sheet(rows))
    assert "(wchen) has the score of resit" in said and "(wchen2): not handed in" in said
    assert "(wchen): not handed in" not in said and "Not exported" not in said


def test_a_group_s_discarded_work_gives_no_zero_beside_a_newer_hand_in(strict):
    def collect(day, *teams):
        rows = in_groups("Team A", "Team A", "Team B")
        rows[1][8] = rows[2][8] = f"2026-10-0{day} 09:00"
        files = {f"{team}_assignsubmission_file/{NOTEBOOK}": b"9" for team in teams}
        strict.collect(files, *strict.sheet(rows))
        strict.grade_by_number()

    collect(2, "Team A_1", "Team B_2")
    strict.run("term", "discard", A, "aito", "--attempt", 1)
    assert sorted(strict.totals().values()) == ["0", "0", "50"]
    collect(4, "Team B_2")
    assert sorted(strict.totals().values()) == ["", "", "50"]
    strict.run("term", "time", A, "aito", "2026-10-04 09:00")
    assert sorted(strict.totals().values()) == ["0", "0", "50"]


@pytest.mark.parametrize("again", ["", "-1"])
def test_numbered_notebooks_of_one_canvas_hand_in_stay_together(teacher, again):
    names = ["problem-1.ipynb", "problem-2.ipynb"]
    Path("source", A, NOTEBOOK).rename(Path("source", A, names[0]))
    shutil.copy(Path("source", A, names[0]), Path("source", A, names[1]))
    teacher.collect({f"itoana_11_5{n}_problem-{n}{again * (n - 1)}.ipynb": b"9" for n in (1, 2)})
    assert sorted(teacher.submitted()["itoana-11"]) == names


def test_a_date_in_an_emails_name_is_no_canvas_id(teacher):
    teacher.collect({"ana_2026_10_05.ipynb": b"9"})
    teacher.collect({"ben_2026_10_06.ipynb": b"18"})
    assert sorted(scores(teacher).values()) == ["18", "9"]


def test_two_rows_whose_ids_a_spreadsheet_has_rounded_are_not_made_one(teacher):
    teacher.collect({"aito.ipynb": b"9"})
    teacher.grade_by_number()
    rows = canvas_rows(PEOPLE[:2])
    rows[3][1] = rows[4][1] = "1.23E+14"
    assert "Lines 4 and 5" in teacher.run("export", *teacher.sheet(rows), fails=True)
