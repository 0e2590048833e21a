"""Who is who, which attempt is which, and files that do not belong. A notebook holds its score."""

import shutil
import zipfile
from pathlib import Path

import pytest

from autograder.classroom import open_record
from autograder.export.exporting import export
from autograder.export.request import Request
from autograder.hub.gradebook_names import record_students
from autograder.hub.site import Identity
from autograder.intake.archive import File
from autograder.intake.collecting import collect_download
from autograder.intake.uploads import HUB, Download, Upload
from tests.lms.synthetic import (
    NOTEBOOK,
    A,
    blackboard_rows,
    brightspace_rows,
    canvas_rows,
    moodle_rows,
    notebook,
    zipped,
)
from tests.notebooks import ROOT

B = "04_next_week"
PEOPLE = [(11, "Ana Ito", "aito"), (12, "Wei Chen", "wchen"), (13, "Wei Chen", "wchen2")]
NEXT_YEAR = [PEOPLE[0], (21, "Bo Li", "bli"), (22, "Cy Lund", "clund"), (23, "Di Roy", "droy")]


@pytest.fixture
def strict(teacher):
    teacher.run("term", "timezone", "UTC")
    teacher.run("term", "due", A, "2026-10-05 17:00")
    teacher.run("term", "late", "--percent-per-day", 10)
    return teacher


def canvas(people, points=b"17"):
    return {f"{u}_{n}_5{n}_{NOTEBOOK}": points for n, _, u in people}


def blackboard(login, when, points):
    return {f"Week 3_{login}_attempt_{when}-00-00_{NOTEBOOK}": points}


def moodle(teacher, points, day=None, collects=True):
    """Ana's work, and a worksheet that has her handing in on that day of October."""
    rows = moodle_rows(PEOPLE[:1])
    rows[1][7] = f"2026-10-{day:02} 09:00" if day else "-"
    if not collects:
        return teacher.run("export", *teacher.sheet(rows))
    files = {f"Ana Ito_11_assignsubmission_file/{NOTEBOOK}": points}
    return teacher.collect(files, *teacher.sheet(rows))


def scores(teacher):
    teacher.grade_by_number()
    return teacher.scores()


def test_a_typed_time_outlasts_collecting_the_same_zip(strict):
    download = blackboard("ana", "2026-10-08-09", b"15")
    strict.collect(download)
    assert scores(strict) == {"ana": "9.6"}
    strict.run("term", "time", A, "ana", "2026-10-05 09:00")
    assert "1 unchanged" in strict.collect(download)
    assert strict.scores() == {"ana": "15"}


def test_a_known_username_with_an_underscore_needs_no_receipt(teacher):
    teacher.collect({"w_chen.ipynb": b"9"})
    teacher.collect(blackboard("w_chen", "2026-10-05-09", b"15"))
    assert scores(teacher) == {"w_chen": "15"}


def test_a_worse_notebook_by_email_costs_nothing(strict):
    strict.collect(blackboard("ana", "2026-10-05-09", b"15"))
    strict.collect({"ana.ipynb": b"9"})
    assert scores(strict) == {"ana": "15"}


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (0, 2, 1), (1, 0, 2, 0, 1)])
def test_moodle_work_that_is_handed_in_again_after_other_work_counts(strict, order):
    for step in order:
        moodle(strict, (b"9", b"15", b"9")[step], 1 + step)
    assert len(strict.attempts()["Ana-Ito-11"]) == 3
    assert scores(strict) == {"Ana-Ito-11": "9"}


def test_an_old_worksheet_takes_no_extension_back(strict):
    moodle(strict, b"15", 8)
    rows = moodle_rows(PEOPLE[:1])
    rows[1][3] += " - Extension granted until: Friday, 9 October 2026, 5:00 PM"
    strict.grade_by_number()
    assert "9.6 → 15" in strict.run("export", *strict.sheet(rows))
    moodle(strict, b"15", 8)
    assert strict.scores() == {"Ana-Ito-11": "15"}


@pytest.mark.parametrize("order", [1, -1])
def test_canvas_work_that_one_download_does_not_call_late_is_not(strict, order):
    for mark in ("", "_LATE")[::order]:
        strict.collect({f"ana{mark}_1_51_{NOTEBOOK}": b"15"})
    assert scores(strict) == {"ana-1": "15"}


def test_another_assignments_download_is_refused_and_any_collect_can_be_undone(teacher):
    shutil.copytree(ROOT / "source" / "04_learning_rate", "source/04_learning_rate")
    other = (ROOT / "release/04_learning_rate/04_learning_rate.ipynb").read_bytes()
    wrong, right = ({f"{u}.ipynb": data for *_, u in PEOPLE} for data in (other, notebook()))
    assert "those of 04_learning_rate" in teacher.collect(wrong, fails=True)
    assert not teacher.submitted()
    Path("week4.zip").write_bytes(zipped(wrong | {"stranger.ipynb": other}))
    teacher.run("collect", A, "week4.zip", "--anyway")
    teacher.collect(right | {"wchen.ipynb": other})
    teacher.run("collect", A, "week4.zip", "--undo")
    assert [len(theirs) for theirs in teacher.attempts().values()] == [1, 1, 1]
    assert teacher.submitted()["aito"] == {NOTEBOOK: notebook()}
    assert "stranger" not in teacher.exported()
    assert "it has download.zip" in teacher.run("collect", A, "week4.zip", "--undo", fails=True)


def test_undoing_says_whose_grades_moved(teacher):
    assert "--undo 1" in teacher.collect({"ana.ipynb": b"9"})
    teacher.collect({"ana.ipynb": b"15"})
    teacher.grade_by_number()
    assert f"ana, {A}: 15 → 9" in teacher.run("collect", A, "--undo")
    teacher.run("collect", A, "--undo", 1)
    assert "nothing to undo" in teacher.run("collect", A, "--undo", fails=True)
    assert len(list(Path("submitted/.undone").glob(f"*/{NOTEBOOK}"))) == 2


def test_next_years_class_is_not_mixed_in(teacher):
    teacher.collect(canvas(PEOPLE))
    teacher.grade_by_number()
    assert "descent term new" in teacher.collect(canvas(NEXT_YEAR[1:]), fails=True)
    option = teacher.sheet(canvas_rows(NEXT_YEAR))
    assert "descent term new" in teacher.run("export", *option, fails=True)
    assert len(teacher.exported()) == 3

    teacher.run("term", "new", "2027")
    teacher.collect(canvas(NEXT_YEAR[1:], b"9"))
    teacher.grade_by_number()
    assert teacher.filled(canvas_rows(NEXT_YEAR), 6) == ["", "18", "18", "18"]


def test_work_from_another_year_is_not_mixed_in_even_if_its_students_are_known(teacher):
    teacher.collect(blackboard("ana", "2026-10-05-09", b"17"))
    assert "October 2027" in teacher.collect(blackboard("ana", "2027-10-05-09", b"9"), fails=True)


def test_another_section_is_taken_when_the_instructor_says_so(teacher):
    teacher.collect(canvas(PEOPLE))
    teacher.collect(canvas(NEXT_YEAR[1:]), "--anyway")
    teacher.grade_by_number()
    assert teacher.filled(canvas_rows(NEXT_YEAR[1:]), 6) == ["34"] * 3


def test_a_renamed_folder_is_still_one_person(teacher):
    teacher.add_assignment(B)
    teacher.collect(canvas(PEOPLE[:1]))
    teacher.grade_by_number()
    Path("submitted/aito-11").rename("submitted/ana")
    teacher.collect(canvas(PEOPLE[:1], b"10"), assignment=B)
    teacher.grade_by_number()
    assert teacher.totals() == {"ana": "75"}


def test_a_folder_put_in_by_hand_joins_the_student_of_that_name(teacher):
    teacher.collect(canvas(PEOPLE[1:]), *teacher.sheet(canvas_rows(PEOPLE)))
    Path("submitted/Ana Ito", A).mkdir(parents=True)
    Path("submitted/Ana Ito", A, NOTEBOOK).write_text("9")
    teacher.grade_by_number()
    assert sorted(teacher.totals().values()) == ["50", "94.44", "94.44"]


def test_a_gradebook_joins_a_week_from_canvas_to_a_week_by_login(teacher):
    teacher.add_assignment(B)
    teacher.collect({f"itoana_11_51_{NOTEBOOK}": b"18"})
    teacher.collect({"aito.ipynb": b"9"}, assignment=B)
    teacher.grade_by_number()
    teacher.run("export", A, *teacher.sheet(canvas_rows(PEOPLE[:1])))
    assert list(teacher.totals().values()) == ["75"]


def test_what_is_unsure_is_asked_and_the_answer_is_kept(teacher):
    teacher.add_assignment(B)
    rows = brightspace_rows(PEOPLE)
    download = {
        f"7{n}-9 - {name} - Sep 7, 2026 1000 AM/x.ipynb": b"%d" % n for n, name, _ in PEOPLE
    }
    said = teacher.collect(download, *teacher.sheet(rows))
    assert "Who is this? (2)" in said and "descent term link Wei-Chen-712 LOGIN" in said
    teacher.grade_by_number()
    assert teacher.filled(rows, 6, A) == ["22", "", ""]
    assert "No one in the class" in teacher.run("term", "link", "Wei-Chen-712", "wchn", fails=True)
    teacher.run("term", "link", "Wei-Chen-712", "wchen")
    assert teacher.filled(rows, 6, A) == ["22", "24", "26"]
    assert "two students" in teacher.run("term", "link", "Ana-Ito-711", "wchen", fails=True)
    teacher.run("term", "link", "Wei-Chen-712", "wchen2")
    assert "Who is this?" not in teacher.collect(download, assignment=B)
    teacher.grade_by_number()
    assert teacher.filled(rows, 6, B, "--column", rows[0][6]) == ["22", "26", "24"]


def test_someone_on_no_list_holds_totals_up_until_the_instructor_says_who_they_are(teacher):
    teacher.collect(canvas(PEOPLE[1:]), *teacher.sheet(canvas_rows(PEOPLE)))
    assert "guest: on no class list" in teacher.collect({"guest.ipynb": b"9"})
    teacher.grade_by_number()
    assert teacher.totals()["aito"] == teacher.totals()["guest"] == ""
    teacher.run("term", "link", "guest", "guest")
    assert (teacher.totals()["aito"], teacher.totals()["guest"]) == ("0", "50")


def test_a_worksheet_parts_two_namesakes_who_were_taken_for_one(teacher):
    teacher.add_assignment(B)
    teacher.collect({f"Wei Chen_12_assignsubmission_file/{NOTEBOOK}": b"18"})
    teacher.collect({f"Wei Chen_63_assignsubmission_file/{NOTEBOOK}": b"9"}, assignment=B)
    teacher.grade_by_number()
    assert teacher.filled(moodle_rows(PEOPLE, absent=(11, 13)), 4, A) == ["", "36", ""]
    later = [(n + 50, name, login) for n, name, login in PEOPLE]
    assert teacher.filled(moodle_rows(later, absent=(61, 62)), 4, B) == ["", "", "18"]
    assert sorted(teacher.totals().values()) == ["0", "25", "50"]


@pytest.mark.parametrize(
    ("hidden", "shown"),
    [
        (f"anon_a1B2c_51_{NOTEBOOK}", f"itoana_11_51_{NOTEBOOK}"),
        tuple(f"{who}_11_assignsubmission_file/{NOTEBOOK}" for who in ("Participant", "Ana Ito")),
    ],
)
def test_anonymous_work_gets_its_owner_once_names_are_shown(teacher, hidden, shown):
    assert "anonymous in the LMS" in teacher.collect({hidden: b"9"})
    teacher.grade_by_number()
    assert list(teacher.totals().values()) == [""]
    assert "1 unchanged" in teacher.collect({shown: b"9"})
    assert teacher.totals() in ({"itoana-11": "50"}, {"Ana-Ito-11": "50"})


def test_an_id_that_two_rows_share_joins_no_one(teacher):
    rows = canvas_rows(PEOPLE)
    for row in rows[3:]:
        row[2:4] = "N/A", "shared"
    teacher.collect(canvas(PEOPLE[:1]) | canvas(PEOPLE[1:], b"9"))
    teacher.grade_by_number()
    assert teacher.filled(rows, 6) == ["34", "18", "18"]


def test_an_address_that_two_rows_share_joins_no_one(teacher):
    rows = brightspace_rows(PEOPLE[1:])
    rows[1][4] = rows[2][4] = "office@example.edu"
    teacher.collect({"wchen.ipynb": b"18", "wchen2.ipynb": b"9"})
    teacher.grade_by_number()
    assert teacher.filled(rows, 6) == teacher.filled(rows, 6) == ["36", "18"]


def test_names_that_differ_only_in_their_vowels_are_two_students(teacher):
    teacher.add_assignment(B)
    teacher.collect({f"राम दास_1_assignsubmission_file/{NOTEBOOK}": b"18"})
    teacher.collect({f"रमा दास_7_assignsubmission_file/{NOTEBOOK}": b"9"}, assignment=B)
    teacher.grade_by_number()
    assert sorted(teacher.totals().values()) == ["25", "50"]


def test_a_student_whom_blackboard_has_shut_out_has_left(teacher):
    rows = blackboard_rows(PEOPLE)
    rows[2][4] = "No"
    teacher.collect(blackboard("aito", "2026-10-05-09", b"9"), *teacher.sheet(rows))
    teacher.grade_by_number()
    assert teacher.exported()["wchen"]["status"] == "left"
    assert teacher.totals() == {"aito": "50", "wchen": "", "wchen2": "0"}


def test_a_student_who_leaves_the_hub_has_left_and_may_come_back(teacher):
    teacher.collect({"ana.ipynb": b"9"})
    teacher.grade_by_number()
    for names, status, total in (("ana", "left", ""), ("ana ben", "not handed in", "0")):
        with open_record() as record:
            for roster in ("ana ben", names):
                record_students(record, {name: Identity(name) for name in roster.split()})
        assert (teacher.exported()["ben"]["status"], teacher.totals()["ben"]) == (status, total)


def test_an_assistants_trial_on_the_hub_is_in_no_total_and_holds_none_up(teacher):
    with open_record() as record:
        record_students(record, {"ana": Identity("ana")}, staff=["abe"])
        work = Upload(HUB, "abe", "", "", [File((NOTEBOOK,), 1, lambda: b"9")])
        collect_download(record, A, Download(HUB, [work], []))
    teacher.grade_by_number()
    assert teacher.totals() == {"ana": "0"}


METADATA = """\
submission_101:
  :submitters:
  - :name: Ana Ito
    :sid: S11
    :email: ana.ito@elsewhere.edu
  - :name: Wei Chen
    :sid: S13
    :email: wei@elsewhere.edu
  :created_at: 2026-10-05 10:30:00.861687000 -07:00
  :score: 2.0
submission_102:
  :submitters:
  - :name: Wei Chen
    :email: wchen@example.edu
  :created_at: 2026-10-05 16:59:00.000000000 Z
"""


def test_gradescopes_export(strict):
    files = {f"submission_10{n}/{NOTEBOOK}": b"15" for n in (1, 2)}
    files["submission_metadata.yml"] = METADATA.encode()
    said = strict.collect({f"assignment_7_export/{name}": data for name, data in files.items()})
    assert "3 students from a Gradescope download" in said and "Not placed" not in said
    strict.grade_by_number()
    assert strict.filled(canvas_rows(PEOPLE), 6) == ["26.4", "30", "26.4"]


def test_folders_with_a_shared_prefix_are_named_by_what_follows(teacher):
    teacher.add_assignment(B)
    teacher.collect({f"hw1-{login}/{NOTEBOOK}": b"9" for login in ("aito", "de-la-o")})
    teacher.collect({f"loops-{login}/{NOTEBOOK}": b"0" for login in ("de-la-o", "x")}, assignment=B)
    teacher.collect({f"loops-aito/{NOTEBOOK}": b"18"}, assignment=B)
    teacher.grade_by_number()
    assert teacher.totals() == {"aito": "75", "de-la-o": "25", "x": "0"}


def test_logins_that_really_share_a_prefix_still_find_their_rows(teacher):
    people = [(n, name, f"stu_{login}") for n, name, login in PEOPLE]
    teacher.collect({f"{login}.ipynb": b"%d" % n for n, _, login in people})
    teacher.grade_by_number()
    assert teacher.filled(canvas_rows(people), 6) == ["22", "24", "26"]


def test_a_full_name_is_not_a_prefix_and_another_students_login(teacher):
    rows = canvas_rows([(1, "Li, Ana", "li"), (2, "Li, Bo", "bli")])
    teacher.collect({"li.ipynb": b"9"}, *teacher.sheet(rows))
    teacher.collect({"bo_li.ipynb": b"18"})
    teacher.grade_by_number()
    assert teacher.filled(rows, 6) == ["18", "36"]


def test_namesakes_with_no_id_in_gradescope_stay_two(teacher):
    entry = "submission_{0}:\n  :created_at: 2026-10-05 10:30:00 Z\n  :submitters:\n"
    entry += "  - {{':name': Wei Chen, ':sid': '0', ':email': {1}@example.edu}}\n"
    files = {f"submission_{n}/{NOTEBOOK}": b"%d" % n for n, *_ in PEOPLE[1:]}
    text = "".join(entry.format(n, login) for n, _, login in PEOPLE[1:])
    teacher.collect(files | {"submission_metadata.yml": text.encode()})
    teacher.grade_by_number()
    assert teacher.filled(brightspace_rows(PEOPLE), 6) == ["", "24", "26"]


@pytest.mark.parametrize(("meant", "cells"), [("wchen", ["18", "36"]), ("guest", ["18", ""])])
def test_a_mistaken_link_can_be_put_right(teacher, meant, cells):
    rows = canvas_rows(PEOPLE[:2])
    teacher.collect(canvas(PEOPLE[:1], b"9"), *teacher.sheet(rows))
    teacher.collect({"guest.ipynb": b"18"})
    teacher.grade_by_number()
    assert "9 → 18" in teacher.run("term", "link", "guest", "aito")
    assert "18 → 9" in teacher.run("term", "link", "guest", meant)
    assert teacher.filled(rows, 6) == cells


def test_a_small_new_class_does_not_pass_for_a_large_old_one(teacher):
    def people(numbers):
        return [(n, f"Student, {'x' * n}", f"s{n}") for n in numbers]

    teacher.collect(canvas(people([1])), *teacher.sheet(canvas_rows(people(range(1, 41)))))
    assert "descent term new" in teacher.collect(canvas(people([1, *range(41, 47)])), fails=True)
    teacher.collect(canvas(people([41, 42])))


def test_last_years_zip_is_refused_beside_this_years_gradebook(teacher):
    option = teacher.sheet(canvas_rows(NEXT_YEAR))
    assert "another class" in teacher.collect(canvas(PEOPLE), *option, fails=True)


def test_one_weeks_worksheet_is_not_taken_for_work_that_came_another_way(strict):
    strict.add_assignment(B)
    files = {f"Ana Ito_11_assignsubmission_file/{NOTEBOOK}": b"15"}
    strict.collect(files, *strict.sheet(moodle_rows(PEOPLE[:1])))
    strict.collect({"aito.ipynb": b"9"}, assignment=B)
    strict.grade_by_number()
    assert strict.filled(moodle_rows(PEOPLE[:1]), 4) == ["30"]
    assert "this assignment?" in strict.run("export", B, "--gradebook", "lms.csv", fails=True)
    assert strict.filled(moodle_rows([(61, "Ana Ito", "aito")]), 4) == ["18"]


def test_an_export_can_leave_out_the_grades_that_are_not_ours(teacher):
    teacher.collect(canvas(PEOPLE[:1]))
    teacher.grade_by_number()
    file = Path(teacher.sheet(canvas_rows(PEOPLE[:1]))[1])
    with open_record() as record:
        lines = export(record, [A], Request(file, own_columns_only=True)).path.read_text()
    assert "Quiz" not in lines and lines.endswith("Ana Ito,11,S11,aito,Lab A,34,75.00\n")


def test_feedback_that_canvas_would_misname_is_listed_and_not_sent(teacher):
    teacher.collect(canvas(PEOPLE[:1], notebook()) | {"wchen_12_512_work.pdf": b"%PDF"})
    teacher.run("grade")
    assert "attach the page by hand (1)\n  wchen (wchen-12)" in teacher.run("feedback")
    assert zipfile.ZipFile(f"feedback/{A}.zip").namelist() == [*canvas(PEOPLE[:1])]


def test_undoing_a_collect_keeps_the_extensions_and_groups_that_a_later_one_had_too(strict):
    strict.add_assignment(B)
    strict.collect({"aito.ipynb": b"9"}, assignment=B)
    rows = moodle_rows(PEOPLE[:2])
    rows[1][3] += " - Extension granted until: Friday, 9 October 2026, 5:00 PM"
    rows[1][7] = rows[2][7] = "2026-10-08 09:00"
    for row, group in zip(rows, ["Group", "Team A", "Team B"]):
        row.insert(4, group)
    first, second = ({f"Team {t}_{ord(t)}_assignsubmission_file/{NOTEBOOK}": b"15"} for t in "AB")
    strict.collect(first, *strict.sheet(rows))
    strict.collect(first | second, *strict.sheet(rows))
    strict.grade_by_number()
    assert "moved" not in strict.run("collect", A, "--undo", 2)
    assert [row["score"] for row in strict.exported(A).values()] == ["15", "9.6"]
    strict.run("collect", A, "--undo")
    assert list(strict.totals()) == ["aito"]


def test_feedback_on_work_that_was_moved_does_not_go_to_its_sender(teacher):
    teacher.collect(canvas([PEOPLE[0], PEOPLE[2]]), *teacher.sheet(canvas_rows(PEOPLE)))
    Path("submitted/wchen").mkdir()
    Path("submitted/aito-11", A).rename(f"submitted/wchen/{A}")
    teacher.grade_by_number()
    assert "by hand (1)\n  Wei Chen (wchen)" in teacher.run("feedback", A)
    with zipfile.ZipFile(f"feedback/{A}.zip") as archive:
        assert archive.namelist() == [f"wchen2_13_513_{NOTEBOOK}"]
