"""One folder for one student all term."""

from pathlib import Path

import pytest

from autograder.course_folder import Course
from autograder.record.gradebook import nbgraders_gradebook
from tests.lms.synthetic import (
    NOTEBOOK,
    A,
    blackboard_rows,
    brightspace_rows,
    canvas_rows,
    moodle_rows,
)

B = "04_next_week"
PEOPLE = [(11, "Ana Ito", "aito"), (12, "Wei Chen", "wchen"), (13, "Wei Chen", "wchen2")]


def from_moodle(people, offset=0):
    return {
        f"{name}_{n + offset}_assignsubmission_file/{NOTEBOOK}": u.encode() for n, name, u in people
    }


def worksheet(people, offset=0):
    return moodle_rows([(n + offset, name, u) for n, name, u in people])


def work_by_folder():
    return {
        folder.name: [path.read_text() for path in sorted(folder.glob(f"[!.]*/{NOTEBOOK}"))]
        for folder in Path("submitted").glob("[!.]*")
    }


def test_moodle_students_keep_their_folders_by_email_address(teacher):
    teacher.add_assignment(B)
    teacher.collect(from_moodle(PEOPLE), *teacher.sheet(worksheet(PEOPLE)))
    later = [(13, "Ana Ng", "aito"), (11, "Wei Chen", "wchen2"), (12, "Wei Chen", "wchen")]
    teacher.collect(from_moodle(later, 50), *teacher.sheet(worksheet(later, 50)), assignment=B)
    assert work_by_folder() == {
        "Ana-Ito-11": ["aito"] * 2,
        "Wei-Chen-12": ["wchen"] * 2,
        "Wei-Chen-13": ["wchen2"] * 2,
    }


def test_without_a_worksheet_only_an_unshared_name_joins_two_weeks(teacher):
    teacher.add_assignment(B)
    teacher.collect(from_moodle(PEOPLE))
    assert "shares a name" in teacher.collect(from_moodle(PEOPLE[:2], 50), assignment=B)
    assert work_by_folder() == {
        "Ana-Ito-11": ["aito"] * 2,
        "Wei-Chen-12": ["wchen"],
        "Wei-Chen-13": ["wchen2"],
        "Wei-Chen-62": ["wchen"],
    }


def test_a_namesake_with_another_address_is_another_student(teacher):
    teacher.add_assignment(B)
    teacher.collect(from_moodle(PEOPLE[1:2]), *teacher.sheet(worksheet(PEOPLE[1:2])))
    other = PEOPLE[2:]
    teacher.collect(from_moodle(other, 50), *teacher.sheet(worksheet(other, 50)), assignment=B)
    assert work_by_folder() == {"Wei-Chen-12": ["wchen"], "Wei-Chen-63": ["wchen2"]}


def test_a_moodle_group_does_not_take_the_folder_of_a_participant_with_its_number(teacher):
    teacher.add_assignment(B)
    teacher.collect(from_moodle(PEOPLE[:1]))
    teacher.collect(from_moodle([(11, "Team A", "team")]), assignment=B)
    assert work_by_folder() == {"Ana-Ito-11": ["aito"], "Team-A-11": ["team"]}


def test_another_weeks_worksheet_is_refused_before_anything_is_collected(teacher):
    option = teacher.sheet(worksheet(PEOPLE, 50))
    assert "this assignment?" in teacher.collect(from_moodle(PEOPLE), *option, fails=True)
    assert not Path("submitted").exists()


def test_a_login_an_address_and_a_canvas_id_are_one_student(teacher):
    for name in (B, "05_then"):
        teacher.add_assignment(name)
    teacher.collect({f"itoana_11_51_{NOTEBOOK}": b"1"}, *teacher.sheet(canvas_rows(PEOPLE)))
    teacher.collect({f"AIto/{NOTEBOOK}": b"2", f"wchen/{NOTEBOOK}": b"w"}, assignment=B)
    teacher.collect({f"chenwei_12_52_{NOTEBOOK}": b"x"}, assignment="05_then")
    assert work_by_folder() == {"itoana-11": ["1", "2"], "wchen": ["w", "x"]}


def test_uploads_go_to_the_folders_of_a_hubs_roster(teacher):
    with nbgraders_gradebook(Course.here()) as gradebook:
        gradebook.add_student("id11", first_name="Ana", last_name="Ito", lms_user_id="11")
        gradebook.add_student("id12", first_name="Bo", last_name="Lund", lms_user_id="12")
    teacher.collect({f"itoana_11_51_{NOTEBOOK}": b"a", f"chenwei_12_52_{NOTEBOOK}": b"w"})
    assert work_by_folder() == {"id11": ["a"], "chenwei-12": ["w"]}


def test_formgrader_gets_the_students_names(teacher):
    def names():
        with teacher.gradebook() as gradebook:
            return [(s.first_name, s.last_name) for s in gradebook.students]

    download = {f"itoana_11_51_{NOTEBOOK}": b"a"}
    teacher.collect(download)
    assert names() == [("", "itoana")]
    teacher.collect(download, *teacher.sheet(canvas_rows([(11, "Ito, Ana", "aito")])))
    assert names() == [("Ana", "Ito")]


def test_a_new_time_zone_corrects_times_and_makes_no_new_attempt(teacher):
    download = {f"11-9 - Ana Ito - Sep {day}, 2026 1000 AM/{NOTEBOOK}": b"x" for day in (6, 7)}
    for zone, hour in (("Europe/Paris", "08"), ("America/Chicago", "15"), ("Asia/Tokyo", "01")):
        teacher.run("term", "timezone", zone)
        teacher.collect(download)
        times = [f"{attempt.time:%d %H}" for attempt in teacher.attempts()["Ana-Ito-11"]]
        assert times == [f"06 {hour}", f"07 {hour}"]


def from_brightspace(*senders, day=5):
    return {f"{n}-9 - Wei Chen - Oct {day}, 2026 900 AM/{NOTEBOOK}": b"%d" % n for n in senders}


def test_a_corrected_link_corrects_the_namesake_who_was_left_over(teacher):
    teacher.add_assignment(B)
    rows = brightspace_rows(PEOPLE[1:])
    teacher.collect(from_brightspace(18), *teacher.sheet(rows))
    teacher.run("term", "link", "Wei-Chen-18", "wchen")
    teacher.collect(from_brightspace(9, 18, day=12), assignment=B)
    teacher.run("term", "link", "Wei-Chen-18", "wchen2")
    teacher.grade_by_number()
    assert teacher.filled(rows, 5, "--totals", "--column", "Quiz 3") == ["2.5", "10"]


def test_a_namesake_who_is_left_over_keeps_their_folder(teacher):
    teacher.collect(from_brightspace(9, 18))
    teacher.run("term", "link", "Wei-Chen-9", "wchen")
    teacher.grade_by_number()
    assert teacher.filled(brightspace_rows(PEOPLE[1:]), 6) == ["18", "36"]
    assert work_by_folder() == {"Wei-Chen-9": ["9"], "Wei-Chen-18": ["18"]}


@pytest.mark.parametrize("rows_of", [brightspace_rows, blackboard_rows, canvas_rows])
def test_two_rows_of_one_gradebook_cannot_be_linked(teacher, rows_of):
    rows = rows_of([(1, "Ana Ito", "ana"), (2, "Ana Roy", "aroy")])
    teacher.collect({"ana.ipynb": b"18"}, *teacher.sheet(rows))
    assert "are two students" in teacher.run("term", "link", "ana", "aroy", fails=True)


def test_a_moodle_student_with_a_new_surname_and_address_is_asked_about(teacher):
    teacher.add_assignment(B)
    for week, n, name, login in ((A, 11, "Ana Ito", "aito"), (B, 61, "Ana Ng", "ang")):
        people = [(n, name, login), (n + 1, "Bo Li", "bli"), (n + 2, "Cy Lund", "clund")]
        files = dict.fromkeys(from_moodle(people), b"18")
        teacher.collect(files, *teacher.sheet(worksheet(people)), assignment=week)
    teacher.grade_by_number()
    assert sorted(teacher.totals().values()) == ["", "", "100", "100"]
    teacher.run("term", "link", "Ana-Ng-61", "aito")
    assert list(teacher.totals().values()) == ["100"] * 3


def test_blackboard_shuts_a_student_out_in_any_language(teacher):
    rows = blackboard_rows(PEOPLE[:2])
    rows[0][:5] = "Apellidos", "Nombre", "Nombre de usuario", "ID de estudiante", "Disponibilidad"
    rows[1][4], rows[2][4] = "Sí", "No"
    teacher.collect({"aito.ipynb": b"18"}, *teacher.sheet(rows))
    teacher.grade_by_number()
    assert teacher.totals() == {"aito": "100", "wchen": ""}


def test_a_lone_entry_that_ends_in_a_students_login_is_asked_about(teacher):
    teacher.add_assignment(B)
    assert "Who is" not in teacher.collect({f"{u}.ipynb": b"9" for u in ("ann", "bo", "jim-bo")})
    assert "jim-bo" not in teacher.collect({"mary-ann.ipynb": b"18"}, assignment=B)
    teacher.grade_by_number()
    assert teacher.totals() == {"ann": "", "bo": "25", "jim-bo": "25", "mary-ann": ""}


def test_a_namesake_in_the_first_gradebook_reopens_an_email(teacher):
    teacher.collect({f"itoana_11_51_{NOTEBOOK}": b"9", f"chenwei_12_52_{NOTEBOOK}": b"9"})
    teacher.collect({"Wei Chen.ipynb": b"18"})
    teacher.grade_by_number()
    assert teacher.filled(canvas_rows(PEOPLE), 6) == ["18", "18", ""]


def test_an_excusal_stays_with_its_row_when_a_link_is_corrected(teacher):
    rows = brightspace_rows(PEOPLE[1:])
    teacher.collect(from_brightspace(18), *teacher.sheet(rows))
    teacher.run("term", "link", "Wei-Chen-18", "wchen")
    rows[1][6] = "Exempt"
    teacher.collect(from_brightspace(18), *teacher.sheet(rows))
    teacher.run("term", "link", "Wei-Chen-18", "wchen2")
    teacher.grade_by_number()
    excused = {folder: row["excused"] for folder, row in teacher.exported("--totals").items()}
    assert excused == {"Wei-Chen-18": "", "wchen": A}
