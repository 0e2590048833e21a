"""The controls that a tidy week does not need. Each test goes on from where the last one ended."""

import io
import zipfile
from contextlib import chdir, contextmanager
from pathlib import Path

import nbformat
import pytest

from autograder.classroom import open_record
from autograder.export.exporting import Request, export
from autograder.term import load_term
from tests.lms.synthetic import NOTEBOOK, A, as_csv, canvas_rows, notebook, zipped
from tests.marking.served import Marker
from tests.notebooks import cells_by_id
from tests.teaching.conftest import NEXT
from tests.teaching.instructor import Instructor

pytestmark = [pytest.mark.browser, pytest.mark.thorough]

ROW = f"[data-name='{A}']"
PEOPLE = [(n, f"Test, {u.title()}", u) for n, u in enumerate(["ada", "ben", "cy", "dee"], 1)]
GRADEBOOK = as_csv(canvas_rows(PEOPLE)).encode()
SOLVED, BLANK = notebook(solved=True), notebook()
DOWNLOAD = zipped({f"testada_1_11_{NOTEBOOK}": SOLVED})


def collect(instructor, files, assignment=A):
    instructor.press("Class")
    instructor.drop(files)
    instructor.fill(assignment=assignment)
    instructor.press("Collect and grade")


@contextmanager
def other_tab(instructor, address):
    with instructor.page.context.new_page() as page:
        other = Instructor(page)
        page.goto(address)
        other.settle()
        yield other


def score_of(instructor, name):
    instructor.press("Class")
    instructor.press("Assignment 3: Counting updates")
    return instructor.text(f"#sitting tr:has-text('{name}') .number")


def test_a_dropped_folder_is_turned_away(instructor, tmp_path):
    (tmp_path / NOTEBOOK).write_bytes(SOLVED)
    page = instructor.page
    box, browser = page.locator(".drop").bounding_box(), page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(tmp_path)], "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "drop"):
        at = {"x": box["x"] + 9, "y": box["y"] + 9}
        browser.send("Input.dispatchDragEvent", {"type": kind, "data": data, **at})
    page.wait_for_selector(".drop:has-text('That is a folder. Compress it')")
    assert page.input_value(".drop input") == ""


def test_a_retry_never_repeats_what_another_tab_did(instructor):
    collect(instructor, {"submissions.zip": DOWNLOAD}, NEXT)
    address = instructor.page.url.partition("?")[0] + f"assignment?name={NEXT}"
    with other_tab(instructor, address) as other:
        other.fill(when="2026-10-05T17:00")
        other.press("Set the due date")
    instructor.press("Collect it")
    assert "had changed" in instructor.notice and "due" not in instructor.text(ROW)


def test_collecting_it_for_the_right_assignment(instructor):
    collect(instructor, {"submissions.zip": DOWNLOAD, "grades.csv": GRADEBOOK}, NEXT)
    instructor.press("Collect it")
    assert "1 handed in · 1 to mark · 3 missing" in instructor.text(ROW)
    assert not list(instructor.root.glob(f"submitted/*/{NEXT}"))
    assert score_of(instructor, "Ada") == "to mark"
    instructor.unfold("An exercise was unfair")
    instructor.fill(exercise="fair_comparison")
    instructor.press("Give everyone its points")


@pytest.mark.parametrize(
    ("files", "scores"),
    [
        ({"submissions.zip": DOWNLOAD, "ben.ipynb": BLANK, "cy.ipynb": BLANK}, "3 / 18"),
        ({f"{who}.zip": zipped({NOTEBOOK: SOLVED}) for who in ("ben", "cy")}, "18 / 18"),
    ],
    ids=["notebooks beside a download", "a zip from each student"],
)
def test_several_files_go_to_their_own_students(instructor, files, scores):
    collect(instructor, files)
    assert "not done" not in instructor.notice and "Who is" not in instructor.text()
    assert "3 handed in · 1 missing" in instructor.text(ROW)
    assert score_of(instructor, "Ben") == score_of(instructor, "Cy") == scores


def test_discarding_an_attempt_and_letting_it_count(instructor):
    instructor.press("Test, Ben")
    for button, score in (("Discard", "3 / 18"), ("Let it count", "18 / 18")):
        instructor.unfold("discard an attempt", ROW)
        instructor.press(button, f"{ROW} .ends:has-text('Attempt 2')")
        assert instructor.text(f"{ROW} .head span") == score


def test_returning_with_a_plain_file(instructor):
    instructor.press("Assignment 3: Counting updates")
    instructor.unfold("Use a newer gradebook")
    instructor.drop({"one.csv": GRADEBOOK, "two.csv": GRADEBOOK}, "#return")
    instructor.press("Fill it in and return")
    instructor.press("Return with a plain CSV file of grades")
    assert "not done" not in instructor.notice
    grades = instructor.download("Grades")
    assert b"Points Possible" not in grades and grades.count(b",18,") >= 3


def test_a_page_left_open_gives_no_stale_grades(instructor):
    (instructor.root / "term.toml").write_text(f'[extensions.{A}]\nben = "excused"\n')
    instructor.press("↓ Grades")
    assert "had changed" in instructor.notice
    assert "changed since it was returned" in instructor.text(ROW)
    (instructor.root / "term.toml").unlink()


def test_a_page_left_open_discards_the_attempt_that_it_shows(instructor):
    instructor.press("Students")
    instructor.press("Test, Cy")
    with other_tab(instructor, instructor.page.url) as other:
        for attempt, when in ((1, "2026-10-04T09:00"), (2, "2026-10-03T09:00")):
            other.unfold("discard an attempt", ROW)
            other.fill(f"{ROW} .ends:has-text('Attempt {attempt}')", when=when)
            other.press("Set the time", f"{ROW} .ends:has-text('Attempt {attempt}')")
    instructor.unfold("discard an attempt", ROW)
    instructor.press("Discard", f"{ROW} .ends:has-text('Attempt 1')")
    assert instructor.text(f"{ROW} .head span") == "18 / 18"


def test_a_page_left_open_undoes_no_colleagues_weights(instructor):
    instructor.press("Term")
    with other_tab(instructor, instructor.page.url) as other:
        other.fill(**{f"weight:{A}": "3"})
        other.page.check(f"[name='keep:{A}']")
        other.press("Save the weights")
    instructor.fill(**{f"weight:{NEXT}": "2"})
    instructor.press("Save the weights")
    term = load_term(instructor.root)
    assert term.weights == {A: 3, NEXT: 2} and list(term.never_drop) == [A]
    instructor.page.uncheck(f"[name='keep:{A}']")
    instructor.press("Save the weights")
    assert not load_term(instructor.root).never_drop


def test_deciding_on_a_corrected_check(instructor):
    book = nbformat.reads(notebook(solved=True, total_updates="return 0").decode(), 4)
    shown = nbformat.v4.new_output("stream", text="✓ total_updates: passed.")
    cells_by_id(book)["total_updates_check"].outputs = [shown]
    collect(instructor, {"dee.ipynb": nbformat.writes(book).encode()})
    assert "total_updates fails now for 1 student" in instructor.text("#needs")
    instructor.press("Hold to the new check")
    assert score_of(instructor, "Dee") == "17 / 18"
    instructor.press("Undo", "#rulings .actions:has-text('total_updates')")
    instructor.press("Give the points")
    assert instructor.text("#sitting tr:has-text('Dee') .number") == "18 / 18"


def test_another_sections_gradebook_is_taken_anyway(instructor):
    others = [(n, f"Other, No{n}", f"other{n}") for n in range(11, 15)]
    collect(instructor, {"section.csv": as_csv(canvas_rows(others)).encode()})
    assert "looks like another class's" in instructor.notice
    instructor.press("Do it anyway")
    assert "section.csv is kept" in instructor.notice and "8 students" in instructor.text()


def test_a_gradebook_that_is_undone_does_not_come_back_with_the_return(instructor):
    instructor.press("Assignment 3: Counting updates")
    instructor.unfold("Undo a collect")
    instructor.press("Undo", "#undo li:has-text('section.csv')")
    instructor.press("Return", "#return")
    assert "not done" not in instructor.notice and b"Other" not in instructor.download("Grades")
    instructor.press("Class")
    assert "4 students" in instructor.text()


def make_exam(instructor, name, **boxes):
    instructor.press("Class")
    instructor.press("Make an exam")
    instructor.fill(assignment=name, **boxes)
    instructor.press("Write the papers")
    instructor.page.wait_for_url(f"**/assignment?name={name}")
    instructor.settle()


def test_a_latecomer_and_the_sign_in_zip(instructor):
    make_exam(instructor, "midterm", chapters="3", questions="1", students="ada")
    instructor.fill(student="ben")
    instructor.press("Write their paper")
    assert "Test, Ben" in instructor.text("#sitting")
    signed_in = {f"test{u}_{n}_9{n}_here.ipynb": BLANK for n, _, u in PEOPLE[1:3]}
    instructor.drop({"sign-in.zip": zipped(signed_in)}, "#hand-out")
    instructor.press("Pack the papers")
    papers = zipfile.ZipFile(io.BytesIO(instructor.download("papers.zip")))
    [bens] = papers.namelist()
    assert bens.startswith("testben_2_92") and b"Test, Ben" in papers.read(bens)
    assert "Not signed in" in instructor.notice and "Signed in, but not" in instructor.notice


def test_a_worse_resit_does_not_lower_the_first_exams_grade(instructor):
    make_exam(instructor, "resit", resit_of="midterm", students="ben")
    column = canvas_rows(PEOPLE)
    column[0][6] = "midterm (9003)"
    instructor.press("Term")
    instructor.fill(**{"due:midterm": "2026-03-09T15:00"})  # Ada has not sat it.
    instructor.press("Save the due dates")
    for exam, key in (("midterm", "f"), ("resit", "0")):
        [paper] = instructor.root.glob(f"exams/{exam}/keys/*ben*/*.ipynb")
        download = zipped({f"testben_2_7{len(exam)}_{exam}.ipynb": paper.read_bytes()})
        collect(instructor, {"all.zip": download, "grades.csv": as_csv(column).encode()}, exam)
        instructor.press("Mark", f"[data-name={exam}]")
        marker = Marker(instructor.page)
        marker.press("Enter", key, "q")
        instructor.press("‹ Class")
        instructor.press("Return", f"[data-name={exam}]")
        assert "not done" not in instructor.notice
        assert b"ben,Lab A,36," in instructor.download("Grades")
    assert " 0 / " in instructor.text("#sitting")


def test_saying_that_an_ex_in_another_column_does_not_excuse(instructor):
    rows = canvas_rows(PEOPLE)
    rows[0][5:7], rows[3][5] = [f"{A} (9001)", "Counting updates (9002)"], "EX"
    (instructor.root / "two.csv").write_text(as_csv(rows))
    with chdir(instructor.root), open_record() as record:
        for column in rows[0][5:7]:
            export(record, [A], Request(Path("two.csv"), column, output=Path("filled.csv")))
    instructor.press("Students")
    instructor.press("Test, Ada")
    assert "excuse it? Say with “Excuse” or “Do not excuse”" in instructor.text()
    instructor.look("excusal-in-doubt")
    instructor.press("Do not excuse", ROW)
    assert "not excused" in instructor.notice and "excuse it?" not in instructor.text()
