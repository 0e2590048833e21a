"""What holds when work changes hands, and who is not asked about. A notebook holds its score."""

from pathlib import Path

import pytest

from autograder.classroom import open_record
from autograder.hub.gradebook_names import record_students
from autograder.hub.site import Identity
from autograder.term import load_term
from tests.lms.synthetic import NOTEBOOK, A, brightspace_rows, canvas_rows, moodle_rows
from tests.lms.test_namesakes import asked, blackboard_week, gradescope, totals
from tests.lms.test_one_record import NEXT_YEAR, PEOPLE, B, blackboard, canvas
from tests.record.test_moved_work import mark_all

SORTABLE = [(11, "Ito, Ana", "aito"), (12, "Chen, Wei", "wchen"), (13, "Chen, Wei", "wchen2")]
thorough = pytest.mark.thorough


@pytest.fixture
def teacher(teacher):
    teacher.add_assignment(B)
    return teacher


def bright(n, points=b"18"):
    """The Brightspace hand-in of the nth of PEOPLE."""
    return {f"{n}-9 - {PEOPLE[n - 1][1]} - Oct 5, 2026 900 AM/{NOTEBOOK}": points}


@pytest.mark.parametrize(
    ("people", "entry"),
    [(SORTABLE, "Wei Chen.ipynb"), pytest.param(PEOPLE, "Chen, Wei.ipynb", marks=thorough)],
)
def test_two_hand_ins_of_a_shared_name_are_two_questions_in_either_order(teacher, people, entry):
    teacher.collect(canvas(PEOPLE[:1], b"18"), *teacher.sheet(rows := canvas_rows(people)))
    teacher.collect({entry: b"3"})
    teacher.collect({entry: b"18"}, assignment=B)
    for folder, login in zip(asked(), ("wchen", "wchen2"), strict=True):
        teacher.run("term", "link", folder, login)
    assert totals(teacher, rows) == ["18", "3", "18"]


def test_a_login_before_a_shared_name_says_whose_it_is(teacher):
    rows = canvas_rows(SORTABLE)
    teacher.collect({"wchen Wei Chen.ipynb": b"9", "aito.ipynb": b"3"}, *teacher.sheet(rows))
    assert totals(teacher, rows) == ["6", "18", "0"]


@pytest.mark.parametrize(
    ("work", "typed"),
    [(bright(2), "wchen"), pytest.param({"Wei Chen.ipynb": b"18"}, "Wei-Chen", marks=thorough)],
)
def test_an_excusal_stays_with_a_student_whose_work_is_reopened(teacher, work, typed):
    teacher.collect(work)
    teacher.collect(bright(1), *teacher.sheet(brightspace_rows(PEOPLE[:2])), assignment=B)
    teacher.run("term", "excuse", B, typed)
    totals(teacher, rows := brightspace_rows(PEOPLE))
    teacher.run("term", "link", *asked(), "wchen")
    teacher.collect({"wchen2.ipynb": b"18"})
    assert totals(teacher, rows) == ["18", "36", "18"]


def test_an_excusal_outlasts_a_namesake_in_a_file_that_is_refused(teacher):
    teacher.collect(bright(1) | bright(2), *teacher.sheet(rows := brightspace_rows(PEOPLE[:2])))
    teacher.collect(bright(1), assignment=B)
    teacher.run("term", "excuse", B, "wchen")
    others = brightspace_rows([*NEXT_YEAR[1:], PEOPLE[2]])
    teacher.collect(bright(1), *teacher.sheet(others), fails=True)
    assert totals(teacher, rows) == ["36", "36"]


def test_what_is_granted_under_a_folder_and_a_login_is_all_kept(teacher):
    teacher.collect(bright(1) | bright(2), *teacher.sheet(brightspace_rows(PEOPLE[:2])))
    Path("term.toml").write_text(f'[extensions.{A}]\nWei-Chen-2 = "2 days"\nwchen = "excused"\n')
    totals(teacher, brightspace_rows(PEOPLE))
    granted = load_term(teacher.root).extensions[A]
    assert {name: len(each) for name, each in granted.items()} == {"wchen": 2}


@pytest.mark.parametrize("listed", [2, 3], ids=["a later namesake", "a corrected link"])
def test_an_excusal_for_a_login_does_not_follow_the_work(teacher, listed):
    teacher.collect(bright(1) | bright(3), *teacher.sheet(brightspace_rows(PEOPLE[:listed])))
    for folder in asked():
        teacher.run("term", "link", folder, "wchen")
    teacher.collect(bright(1), assignment=B)
    teacher.run("term", "excuse", B, "wchen")
    totals(teacher, rows := brightspace_rows(PEOPLE))
    teacher.run("term", "link", "Wei-Chen-3", "wchen2")
    assert totals(teacher, rows) == ["36", "0", "18"]


def test_a_mark_that_is_corrected_while_its_owner_is_in_doubt_holds(teacher):
    teacher.collect(bright(2, b"9"), *teacher.sheet(brightspace_rows(PEOPLE[:2])))
    mark_all(teacher, 6)
    totals(teacher, rows := brightspace_rows(PEOPLE))
    mark_all(teacher, 12)
    teacher.run("term", "link", *asked(), "wchen")
    assert totals(teacher, rows) == ["0", "24", "0"]


def test_a_mark_that_is_corrected_between_two_links_holds(teacher):
    teacher.collect({"Wei Chen.ipynb": b"9"}, *teacher.sheet(rows := canvas_rows(PEOPLE)))
    for login, points in (("wchen", 6), ("wchen2", 12)):
        teacher.run("term", "link", "Wei-Chen", login)
        mark_all(teacher, points)
    teacher.run("term", "link", "Wei-Chen", "wchen")
    assert totals(teacher, rows) == ["0", "24", "0"]


@pytest.mark.parametrize("lms", ["Brightspace", pytest.param("Moodle", marks=thorough)])
def test_correcting_a_swap_joins_no_two_students(teacher, lms):
    with open_record() as record:
        roster = {u: Identity(u, first_name=n[:3], last_name=n[4:]) for _, n, u in PEOPLE}
        record_students(record, roster)
    work = {f"Wei Chen_{n}_assignsubmission_file/{NOTEBOOK}": b"%d" % n for n in (2, 3)}
    teacher.collect(work if lms == "Moodle" else bright(2, b"2") | bright(3, b"3"))
    teacher.run("term", "link", "Wei-Chen-3", "wchen")  # This leaves the other for wchen2.
    (other,) = teacher.attempts().keys() - {"wchen"}
    assert "two students" in teacher.run("term", "link", other, "wchen", fails=True)
    teacher.run("term", "link", "Wei-Chen-3", "wchen2")
    assert totals(teacher, brightspace_rows(PEOPLE)) == ["0", "4", "6"]


@pytest.mark.parametrize(
    "work",
    [
        gradescope("':name': Wei Chen, ':email': wc@x.edu"),
        {"Wei Chen.ipynb": b"9"},
        bright(3, b"9"),
    ],
)
def test_an_undo_joins_no_linked_student_to_a_namesake(teacher, work):
    teacher.collect(
        {"aito.ipynb": b"18", "wchen.ipynb": b"3"}, *teacher.sheet(canvas_rows(PEOPLE[:2]))
    )
    week = {"aito.ipynb": b"9"}, *teacher.sheet(rows := canvas_rows(PEOPLE))
    teacher.collect(*week, assignment=B)
    teacher.collect(work)
    teacher.run("term", "link", *asked(), "wchen2")
    teacher.run("collect", B, "--undo")
    teacher.collect(*week, assignment=B)
    assert totals(teacher, rows) == ["27", "3", "9"]


def test_a_link_about_other_work_vouches_for_no_name(teacher):
    teacher.collect(bright(3))
    teacher.collect({"cooldude.ipynb": b"9"}, assignment=B)
    totals(teacher, brightspace_rows(PEOPLE[:2]))
    teacher.run("term", "link", "wchen", "cooldude")
    assert totals(teacher, rows := brightspace_rows(PEOPLE))[1:] == ["", ""]
    teacher.run("term", "link", *asked(), "wchen2")
    assert totals(teacher, rows) == ["0", "9", "18"]


@pytest.mark.parametrize("has_gradebooks", [True, False])
def test_a_first_name_alone_raises_no_question_in_blackboard(teacher, has_gradebooks):
    sections = {
        A: [("Ana Ito", "aito"), ("Bo Li", "bli")],
        B: [("Ana Roy", "aroy"), ("Cy Lu", "clu")],
    }
    for week, people in sections.items():
        if has_gradebooks:
            blackboard_week(teacher, week, people, "--anyway")
        else:
            name, login = people[0]
            receipt = {
                f"Week 3_{login}_attempt_2026-10-05-09-00-00.txt": f"Name: {name} ({login})\n"
            }
            teacher.collect(blackboard(login, "2026-10-05-09", b"9") | receipt, assignment=week)
    with open_record() as record:
        assert [each.first_name for each in record.students].count("Ana") == 2
    assert not asked()


def test_a_new_username_and_surname_are_asked_about_though_a_week_comes_again(teacher):
    others = [("Bo Li", "bli"), ("Cy Lund", "clund")]
    blackboard_week(teacher, A, [("Ana Ito", "aito"), *others])
    for week in (A, B):
        rows = blackboard_week(teacher, week, [("Ana Ng", "ang"), *others])
    assert asked() == ["aito", "ang"]
    teacher.run("term", "link", "ang", "aito")
    assert totals(teacher, rows) == ["36"] * 3


@pytest.mark.parametrize("is_listed_first", [True, False])
def test_namesakes_who_were_anonymous_in_canvas_are_two_students(teacher, is_listed_first):
    rows, names = canvas_rows(SORTABLE), {11: "itoana", 12: "chenwei", 13: "chenwei"}
    hidden = {f"anon_Ab{n}x_5{n}_{NOTEBOOK}": b"%d" % n for n in names}
    teacher.collect(hidden, *teacher.sheet(rows) * is_listed_first)
    teacher.collect({f"{names[n]}_{n}_5{n}_{NOTEBOOK}": b"%d" % n for n in names})
    assert "3 unchanged" in teacher.collect(hidden)
    assert not asked()
    assert totals(teacher, rows) == ["22", "24", "26"]
    assert len(teacher.totals()) == 3


@pytest.mark.parametrize("word", ["Participant", "Deelnemer"])
def test_blind_work_is_blind_again_once_its_named_worksheets_are_undone(teacher, word):
    people = {A: NEXT_YEAR, B: [(n + 30, name, login) for n, name, login in NEXT_YEAR]}
    for week, rows in people.items():
        work = {f"{word}_{n}_assignsubmission_file/{NOTEBOOK}": b"9" for n, *_ in rows}
        teacher.collect(work, assignment=week)
    teacher.grade_by_number()
    for _ in range(2):
        for week, rows in people.items():
            sheet = [[c.replace("Participant", word) for c in row] for row in moodle_rows(rows)]
            teacher.run("export", week, *teacher.sheet(sheet, f"{week}.csv"))
        assert not asked()
        assert [*teacher.totals().values()] == ["50"] * 4
        for week in people:
            teacher.run("collect", week, "--undo", f"{week}.csv")


def test_a_folder_with_anothers_login_makes_no_two_rows_one_student(teacher):
    teacher.collect(bright(1) | bright(3), *teacher.sheet(brightspace_rows(PEOPLE[:2])))
    Path("submitted/Wei-Chen-3").rename("submitted/wchen2")
    assert totals(teacher, rows := brightspace_rows(PEOPLE)) == ["36", "", ""]
    assert "another of their ids" in teacher.run("term", "link", *asked(), "wchen2", fails=True)
    teacher.run("term", "link", *asked(), "wchen2@example.edu")
    assert totals(teacher, rows) == ["36", "0", "36"]
