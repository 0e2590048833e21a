"""One synthetic class, taken through a week from the class's page alone. Each test goes on from
where the last one ended."""

import csv
import io
import urllib.error
import urllib.request
import zipfile

import pytest

from tests.lms.synthetic import NOTEBOOK, A, as_csv, canvas_rows, notebook, zipped
from tests.marking.served import Marker
from tests.teaching.conftest import NEXT

pytestmark = pytest.mark.browser

TITLE = "Assignment 3: Counting updates"
TAG = "<img src=x onerror=window.ran=1>"
PEOPLE = [(1, "Test, Ada", "ada"), (2, "Test, Ben", "ben"), (3, "Test, Cy", "cy")]
PEOPLE += [(4, f"Test, {TAG}", "dee")]
SOLVED = notebook(solved=True, fair_comparison="Fewer updates.")
DOWNLOAD = zipped(
    {
        f"testada_1_11_Copy of {NOTEBOOK}": SOLVED,
        f"testben_LATE_2_12_{NOTEBOOK}": SOLVED,
        f"testcy_3_13_{TAG}.ipynb": SOLVED[:3000],
    }
)
FILES = {"submissions (1).zip": DOWNLOAD, "grades.csv": as_csv(canvas_rows(PEOPLE)).encode()}
ROW = f"[data-name='{A}']"


def grades_in(content):
    """The other assignment's column is left out, so that an import cannot reset it."""
    assert b"Quiz 3" not in content
    rows = csv.reader(io.StringIO(content.decode("utf-8-sig")))
    return {row[3]: row[5] for row in rows if row[3] in ("ada", "ben", "cy", "dee")}


def open_student(instructor, name):
    instructor.press("Students")
    instructor.press(name)


def test_no_page_or_step_is_open_without_the_login(instructor):
    base = instructor.page.url.partition("?")[0]
    for path in ("", "students", "student?id=x", "file?path=source", f"report?name={A}"):
        with urllib.request.urlopen(base + path) as reply:
            assert "/login" in reply.url
    with pytest.raises(urllib.error.HTTPError, match="403"):
        urllib.request.urlopen(base, b"step=zone&zone=UTC")
    assert instructor.page.request.post(base, form={"step": "zone", "zone": "UTC"}).status == 403
    (instructor.root.parent / "other.txt").write_text("Not of the course.")
    assert instructor.page.request.get(f"{base}file?path=../other.txt").status == 404
    assert not (instructor.root / "term.toml").exists()


def test_the_handout_has_what_is_set_so_far(instructor):
    instructor.look("empty")
    instructor.press("Hand out", ROW)
    names = zipfile.ZipFile(io.BytesIO(instructor.download("Handout"))).namelist()
    assert [name for name in names if name.endswith(".ipynb")] == [f"release/{A}/{NOTEBOOK}"]
    assert instructor.text("[aria-current=step] h3") == "Collect"
    instructor.fill(when="2026-10-05T17:00")
    instructor.press("Set the due date")
    assert "due Mon 5 Oct 2026, 17:00" in instructor.text("#state")
    instructor.look("handed-out")


def test_a_wrong_file_says_what_to_do(instructor):
    instructor.press("Class")
    instructor.drop(FILES)
    instructor.fill(assignment=NEXT)
    instructor.press("Collect and grade")
    assert f"Collect it for {A}, or use “Do it anyway”" in instructor.notice
    instructor.look("refused")
    instructor.drop({"submissions.zip": DOWNLOAD[:200]})
    instructor.press("Collect and grade")
    assert "not done" in instructor.notice and "submissions.zip" in instructor.notice
    assert not list(instructor.root.glob("submitted/*"))


def test_collecting_and_grading_survive_a_reload(instructor):
    instructor.drop(FILES)
    instructor.press("Collect and grade", waits=False)
    instructor.page.reload()
    assert instructor.page.is_visible("#notices progress")
    instructor.settle()
    assert "3 students from a Canvas download" in instructor.notice
    assert "3 handed in · 1 to review · 2 to mark · 1 missing" in instructor.text(ROW)
    assert "Test, Cy needs review" in instructor.text("#needs")
    assert "`descent" not in instructor.text()
    instructor.look("graded")


def test_marking_is_one_click_away_and_shows_on_the_way_back(instructor):
    instructor.press("Mark", ROW)
    marker = Marker(instructor.page)
    marker.press("Enter")
    marker.find("Fewer updates.")
    marker.press("f", "q")
    instructor.page.go_back()
    instructor.settle()
    assert "3 handed in · 1 to review · 1 missing" in instructor.text(ROW)


def test_work_by_email_settles_a_review(instructor):
    instructor.press("Test, Cy", "#needs")
    instructor.unfold("came by email", ROW)
    instructor.drop({"final FINAL.ipynb": SOLVED}, ROW)
    instructor.press("Collect and grade", ROW)
    instructor.press("See and mark the work", ROW)
    marker = Marker(instructor.page)
    marker.find("Fewer updates.")
    marker.press("f")
    instructor.page.go_back()
    instructor.settle()
    assert "18 / 18" in instructor.text(ROW)


def test_the_late_policy_an_extension_a_time_and_an_excusal(instructor):
    instructor.press("Term")
    instructor.fill("#late", rate="10")
    instructor.press("Save", "#late")
    assert "18 → 16.2" in instructor.notice
    instructor.look("term")
    instructor.page.click("#late-exams summary")
    instructor.fill("#late-exams", grace_minutes="5")
    instructor.press("Save", "#late-exams")
    assert "a review, until you set a rate" in instructor.text("#late-exams")
    assert "grace_minutes = 5" in (instructor.root / "term.toml").read_text()

    open_student(instructor, "Test, Ben")
    instructor.unfold("hand-in time", ROW)
    instructor.fill(ROW, when="2026-10-08T09:00")
    instructor.press("Set the time", ROW)
    assert "12.6 / 18" in instructor.text(ROW) and "counts as 3 days" in instructor.text(ROW)
    for until, said in (("next week", 'Write it like "2 days"'), ("2 days", "12.6 → 16.2")):
        instructor.unfold("extension", ROW)
        instructor.fill(ROW, until=until)
        instructor.press("Extend", ROW)
        assert said in instructor.notice
    assert "90% in all" in instructor.text()
    instructor.look("student")

    open_student(instructor, f"Test, {TAG}")
    instructor.press("Excuse", ROW)
    assert "excused" in instructor.text(ROW)
    assert instructor.page.evaluate("window.ran") is None


def test_returning_gives_the_filled_gradebook_and_the_feedback(instructor):
    instructor.press("Class")
    instructor.press("Return", ROW)
    assert grades_in(instructor.download("Grades")) == {
        "ada": "36",
        "ben": "32.4",
        "cy": "36",
        "dee": "",
    }
    feedback = zipfile.ZipFile(io.BytesIO(instructor.download("Feedback")))
    [bens] = [name for name in feedback.namelist() if name.startswith("testben_LATE_2_12")]
    assert "16.2" in feedback.read(bens).decode()
    instructor.look("returned")
    instructor.press("Class report")
    instructor.page.wait_for_url("**/report?*")
    assert TITLE in instructor.text("h1") and "3 handed in" in instructor.text(".tiles")
    instructor.press("‹ Class")
    assert "✓ Returned" in instructor.text(ROW)


def test_a_changed_grade_withdraws_the_files_until_they_are_returned_again(instructor):
    open_student(instructor, "Test, Ben")
    instructor.press("Take back the extension", ROW)
    instructor.press(TITLE)
    assert "changed since it was returned" in instructor.text("#state")
    assert not instructor.page.locator("#return a[href^=file]").count()
    instructor.unfold("Use a newer gradebook")
    renamed = FILES["grades.csv"].replace(TITLE.encode(), b"Week three")
    instructor.drop({"newer.csv": renamed}, "#return")
    instructor.press("Fill it in and return")
    instructor.fill(column=instructor.text("option:has-text('Week three')"))
    instructor.press("Fill it in")
    assert grades_in(instructor.download("Grades"))["ben"] == "25.2"


def test_the_totals(instructor):
    instructor.press("Students")
    assert "70% 12.6" in instructor.text("tr:has-text('Test, Ben')")
    instructor.press("Export the totals")
    assert b"70" in instructor.download("totals.csv")
    instructor.look("students")


def test_an_edit_to_the_rubric_moves_the_scores_and_withdraws_the_files(instructor):
    source = instructor.root / "source" / A / NOTEBOOK
    sound = source.read_text("utf-8")
    instructor.press("Assignment 3")
    source.write_text(sound.replace("- 1 point: 16,000", "- 0.5 points: 16,000"), "utf-8")
    instructor.page.reload()
    instructor.settle()
    assert "17.5 / 18" in instructor.text("tr:has-text('Ada')")
    assert not instructor.page.locator("#return a[href^=file]").count()
    source.write_text(sound, "utf-8")
    instructor.press("Students")


def test_an_edit_to_the_source_withdraws_the_scores(instructor):
    source = instructor.root / "source" / A / NOTEBOOK
    sound = source.read_text("utf-8")
    source.write_text(sound.replace('"points": 1,', '"points": 5,', 1), "utf-8")
    instructor.press("Assignment 3")
    assert "3 to grade" in instructor.text("#state")
    assert not instructor.page.locator("#return a[href^=file]").count()
    instructor.press("Grade")
    assert "22 / 22" in instructor.text("tr:has-text('Ada')")


def test_an_unsure_name_is_asked_about(instructor):
    instructor.press("Class")
    instructor.drop({"d33.ipynb": SOLVED})
    instructor.fill(assignment=A)
    instructor.press("Collect and grade")
    assert "Who is d33?" in instructor.text("#needs")
    instructor.look("unsure")
    instructor.fill("#needs", login="dee")
    instructor.press("Link")
    assert "Who is" not in instructor.text() and "4 students" in instructor.text()


def test_making_and_timing_an_exam(instructor):
    instructor.press("Make an exam")
    instructor.fill(assignment="midterm", chapters="3", questions="2", students="ada, ben")
    instructor.fill(start="2030-03-09T14:00", minutes="60")
    instructor.look("new-exam")
    instructor.press("Write the papers")
    instructor.page.wait_for_url("**/assignment?name=midterm")
    assert "midterm has 2 papers" in instructor.notice
    instructor.press("Test, Ben")
    instructor.unfold("Extra time")
    instructor.fill(minutes="90")
    instructor.press("Give extra time")
    instructor.press("midterm")
    assert "14:00" in (bens := instructor.text("tr:has-text('Ben')")) and "1 hour 30" in bens
    instructor.press("Pack the papers")
    assert len(zipfile.ZipFile(io.BytesIO(instructor.download(".zip"))).namelist()) == 2
    instructor.press("Papers to print")
    assert b"Test, Ben" in instructor.download(".html")
    instructor.look("exam")


def test_broken_settings_are_named_and_lose_nothing(instructor):
    settings = instructor.root / "term.toml"
    sound = settings.read_text()
    settings.write_text(f"{sound}\n[late\n")
    instructor.press("Class")
    assert "term.toml" in instructor.text("[role=alert]:visible")
    settings.write_text(sound)
    instructor.press("load this page again")
    assert "4 handed in" in instructor.text(ROW)
