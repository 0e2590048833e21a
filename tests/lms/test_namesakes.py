"""Names and logins that could be two students'. A notebook holds only its score."""

from pathlib import Path

import pytest

from autograder.classroom import open_record
from autograder.hub.gradebook_names import record_students
from autograder.hub.site import Identity
from autograder.intake.collecting import collect
from tests.lms.synthetic import NOTEBOOK, A, blackboard_rows, canvas_rows, moodle_rows
from tests.lms.test_one_record import PEOPLE, B, blackboard, canvas


@pytest.fixture
def teacher(teacher):
    teacher.add_assignment(B)
    return teacher


def asked():
    """The folders of those who are in doubt."""
    with open_record() as record:
        return sorted(student.folder for student in record.students if student.doubt)


def totals(teacher, rows):
    """The totals in the LMS's file, out of 36."""
    teacher.grade_by_number()
    return teacher.filled(rows, 6, "--totals", "--column", rows[0][6])


def gradescope(who):
    text = f"submission_1:\n  :submitters: [{{{who}}}]\n  :created_at: 2026-10-05 09:00:00 Z"
    return {f"submission_1/{NOTEBOOK}": b"9", "submission_metadata.yml": text}


@pytest.mark.parametrize(
    "entry", ["Wei Chen.ipynb", "Wei_Chen/x.ipynb", "weichen.ipynb", "Chen, Wei (1).ipynb"]
)
def test_an_answer_about_a_shared_name_holds_for_that_hand_in(teacher, entry):
    teacher.collect(canvas(PEOPLE[:1], b"18"), *teacher.sheet(rows := canvas_rows(PEOPLE)))
    for week, points, login in ((A, b"3", "wchen"), (B, b"18", "wchen2"), (A, b"9", "wchen2")):
        assert "Who is this? (1)" in teacher.collect({entry: points}, assignment=week)
        teacher.run("term", "link", *asked(), login)
        assert "1 unchanged" in teacher.collect({entry: points}, assignment=week)
    assert "Who is this?" not in teacher.collect({entry: b"3"})
    assert totals(teacher, rows) == ["18", "3", "27"]
    assert len(teacher.totals()) == 3


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (0, 2, 1, 3), (1, 3, 0, 2), (3, 2, 1, 0)], ids=str)
def test_each_hand_in_of_a_shared_name_is_asked_about_in_any_order(teacher, order):
    teacher.collect(canvas(PEOPLE[:1], b"18"))
    for step in order:
        if step < 2:
            teacher.collect({"Wei_Chen.ipynb": (b"9", b"18")[step]}, assignment=(A, B)[step])
        else:
            teacher.collect(canvas(PEOPLE[:1], b"18"), *teacher.sheet(canvas_rows(PEOPLE[:step])))
    assert totals(teacher, rows := canvas_rows(PEOPLE)) == ["", "", ""]
    (first,), (second,) = teacher.attempts(A).keys() - {"aito-11"}, teacher.attempts(B)
    assert asked() == sorted([first, second])
    for link in ((first, "wchen2"), (second, "wchen2"), (first, "wchen")):
        teacher.run("term", "link", *link)
    assert totals(teacher, rows) == ["18", "9", "18"]
    assert len(teacher.totals()) == 3


@pytest.mark.parametrize("is_listed_first", [True, False])
def test_a_hand_in_of_a_shared_name_leaves_no_student_when_it_is_undone(teacher, is_listed_first):
    rows = canvas_rows(PEOPLE)
    teacher.collect(canvas(PEOPLE[:1]), *teacher.sheet(rows) * is_listed_first)
    for points in (b"9", b"18"):
        teacher.collect({"Wei Chen.ipynb": points}, assignment=B)
    teacher.collect(canvas(PEOPLE[:1]), *teacher.sheet(rows))
    for left in (1, 0):
        teacher.run("collect", B, "--undo")
        assert len(asked()) == left
    teacher.grade_by_number()
    assert [*teacher.totals()] == ["aito-11", "wchen", "wchen2"]


def test_a_login_or_a_chosen_owner_is_no_shared_name(teacher):
    rows = canvas_rows([PEOPLE[0], (12, "Wei Chen", "wei.chen"), PEOPLE[2]])
    teacher.collect({"wei.chen.ipynb": b"9", "wchen2.ipynb": b"3"}, *teacher.sheet(rows))
    Path("submitted/wchen2").rename("submitted/Wei-Chen")
    (email := Path("email")).mkdir()
    (email / NOTEBOOK).write_text("18")
    with open_record() as record:
        collect(record, B, email, owner=record.in_folder("Wei-Chen"))
    assert totals(teacher, rows) == ["0", "9", "21"]


def test_a_list_shows_a_shared_name_to_be_a_login(teacher):
    for week in (A, B):
        teacher.collect({"wei.chen.ipynb": b"9", "wchen2.ipynb": b"3"}, assignment=week)
    assert totals(teacher, canvas_rows([(12, "Wei Chen", "wei.chen"), PEOPLE[2]])) == ["18", "6"]


def test_a_new_username_is_no_shared_name(teacher):
    teacher.collect(canvas(PEOPLE[:1]), *teacher.sheet(canvas_rows(PEOPLE)))
    teacher.collect(blackboard("wei.chen", "2026-10-05-09", b"9"))
    teacher.run("term", "link", "wei.chen", "wchen")
    assert "Who is" not in teacher.collect(blackboard("wei.chen", "2026-10-06-09", b"18"))


@pytest.mark.parametrize(
    "work",
    [
        {"Wei_Chen.ipynb": b"9"},
        {f"Wei Chen_63_assignsubmission_file/{NOTEBOOK}": b"9"},
        gradescope("':name': Wei Chen"),
        gradescope("':name': Wei Chen, ':email': wc@x.edu, ':sid': '77'"),
    ],
    ids=["plain", "Moodle", "Gradescope", "Gradescope with ids"],
)
@pytest.mark.parametrize("answer", ["link", "undo"])
def test_a_later_namesake_reopens_all_work_that_a_name_placed(teacher, work, answer):
    def rows(count):
        return blackboard_rows([("", name, login) for _, name, login in PEOPLE[:count]])

    teacher.collect(blackboard("aito", "2026-10-05-09", b"18"))
    teacher.collect(work)
    assert totals(teacher, rows(2)) == ["36", "18"]
    assert totals(teacher, rows(3)) == ["36", "", ""]
    assert "--undo" not in teacher.collect(work)
    if answer == "undo":
        teacher.run("collect", A, "--undo", "lms.csv")
    else:
        teacher.run("term", "link", *asked(), "wchen2")
        teacher.collect(work)
        assert totals(teacher, rows(3)) == ["36", "0", "18"]
    assert sorted(teacher.totals().values()) == ["0"] * (answer == "link") + ["100", "50"]


@pytest.mark.parametrize("who", ["':email': wchen@x.edu", "':email': wc@x.edu, ':sid': S12"])
def test_a_later_namesake_reopens_no_work_that_an_id_placed(teacher, who):
    teacher.collect(gradescope(f"':name': Wei Chen, {who}"))
    assert totals(teacher, canvas_rows(PEOPLE[:2])) == ["0", "18"]
    assert totals(teacher, canvas_rows(PEOPLE[::2])) == ["0", "0"]
    assert totals(teacher, canvas_rows(PEOPLE)) == ["0", "18", "0"]


@pytest.mark.parametrize("is_enrolled", [True, False])
@pytest.mark.parametrize("lms", ["Canvas", "Moodle"])
def test_a_gradebook_takes_work_from_the_namesake_whom_the_hub_had_first(teacher, lms, is_enrolled):
    def enrol(people):
        roster = {u: Identity(u, first_name=n[:3], last_name=n[4:]) for _, n, u in people}
        with open_record() as record:
            record_students(record, roster)

    enrol(PEOPLE[:2])
    teacher.collect({"aito.ipynb": b"18", "wchen.ipynb": b"3"}, assignment=B)
    start = "chenwei_13_51_" if lms == "Canvas" else "Wei Chen_13_assignsubmission_file/"
    teacher.collect(work := {start + NOTEBOOK: b"18"})
    if is_enrolled:
        enrol(PEOPLE)
        assert len(asked()) == 1
    rows = canvas_rows(PEOPLE) if lms == "Canvas" else moodle_rows(PEOPLE, absent=(11, 12))
    teacher.collect(work, *teacher.sheet(rows))
    teacher.grade_by_number()
    assert sorted(teacher.totals().values()) == ["50", "50", "8.33"]


def test_an_address_goes_with_the_work_that_is_parted_from_a_namesake(teacher):
    teacher.collect(gradescope("':name': Wei Chen, ':email': wc@x.edu"))
    for count in (2, 3):
        totals(teacher, canvas_rows(PEOPLE[:count]))
    teacher.run("term", "link", "wc@x.edu", "wchen2")
    teacher.run("term", "excuse", A, "wc@x.edu")
    assert totals(teacher, canvas_rows(PEOPLE)) == ["0", "0", ""]


def blackboard_week(teacher, week, people, *options):
    rows, files = blackboard_rows([("", *person) for person in people]), {}
    for _, login in people:
        files |= blackboard(login, "2026-10-05-09", b"18")
    teacher.collect(files, *teacher.sheet(rows), *options, assignment=week)
    return rows


@pytest.mark.parametrize(("name", "weeks"), [("Ana Ng", [B]), ("Ana Ito", [B, A])])
def test_a_new_blackboard_username_is_asked_about(teacher, name, weeks):
    others = [("Bo Li", "bli"), ("Bo Lu", "blu"), ("Bo Li", "bli2")]
    blackboard_week(teacher, A, [("Ana Ito", "aito"), *others])
    assert not asked()
    for week in weeks:
        rows = blackboard_week(teacher, week, [(name, "ang"), *others])
    assert asked() == ["aito", "ang"]
    assert totals(teacher, rows) == ["", "36", "36", "36"]
    teacher.run("term", "link", "ang", "aito")
    assert totals(teacher, rows) == ["36"] * 4


def test_two_blackboard_sections_may_share_a_first_name(teacher):
    blackboard_week(teacher, A, [("Ana Ito", "aito"), ("Bo Li", "bli")])
    blackboard_week(teacher, A, [("Ana Roy", "aroy"), ("Bo Lu", "blu")], "--anyway")
    assert not asked()


def test_a_week_under_both_of_two_logins_gives_no_part_total(teacher):
    with open_record() as record:
        record_students(record, {login: Identity(login) for *_, login in PEOPLE})
    rows = canvas_rows(PEOPLE)
    rows[3][3] = "ana.ito@example.edu"
    for week in (A, B):
        teacher.collect({f"{login}.ipynb": b"18" for *_, login in PEOPLE}, assignment=week)
    teacher.collect(canvas(PEOPLE[:1], b"18"), *teacher.sheet(rows))
    assert totals(teacher, rows) == ["", "36", "36"]
    teacher.run("term", "link", "aito", "ana.ito@example.edu")
    assert totals(teacher, rows) == ["36"] * 3


@pytest.mark.parametrize("is_listed_first", [True, False])
def test_a_login_that_may_end_in_the_assignments_number_is_asked_about(teacher, is_listed_first):
    rows = canvas_rows([(1, "Jo Smith", "jsmith"), (2, "Jay Smith", "jsmith03"), PEOPLE[0]])
    files = {f"jsmith{A}.ipynb": b"18", f"aito_{A}.ipynb": b"9"}
    assert "Who is this? (1)" in teacher.collect(files, *teacher.sheet(rows) * is_listed_first)
    assert totals(teacher, rows) == ["", "", "18"]
    teacher.run("term", "link", *asked(), "jsmith03")
    teacher.collect(files)
    assert totals(teacher, rows) == ["0", "36", "18"]


def test_a_number_that_follows_every_login_is_the_assignments(teacher):
    teacher.collect({f"{login}{A}.ipynb": b"9" for *_, login in PEOPLE})
    assert totals(teacher, canvas_rows(PEOPLE)) == ["18"] * 3


@pytest.mark.parametrize("lost", [0, 1, 2])
def test_a_blackboard_file_that_lacks_a_first_column_is_refused(teacher, lost):
    teacher.collect({"aito.ipynb": b"9"})
    rows = blackboard_rows(PEOPLE)
    rows[0][:5] = "Apellidos", "Nombre", "Nombre de usuario", "ID de estudiante", "Disponibilidad"
    option = teacher.sheet([row[:lost] + row[lost + 1 :] for row in rows])
    assert "Keep its first columns" in teacher.collect({"aito.ipynb": b"9"}, *option, fails=True)


def test_a_question_outlasts_the_undoing_of_one_of_two_zips_that_raised_it(teacher):
    for other in ("aito", "bli"):
        teacher.collect({f"jsmith{A}.ipynb": b"9", f"{other}.ipynb": b"9"})
    teacher.run("collect", A, "--undo", 1)
    assert asked() == [f"jsmith{A}"]
