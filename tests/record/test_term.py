"""`descent term`, on synthetic work whose files hold only their score."""

import shutil
from contextlib import chdir
from datetime import datetime
from pathlib import Path
from unittest.mock import Mock

import pytest
from nbgrader.coursedir import CourseDirectory

from autograder.actions.new_term import start_new_term
from autograder.actions.term import set_weights
from autograder.classroom import open_record
from autograder.course_folder import DEFAULTS, Course
from autograder.record.gradebook import nbgraders_gradebook
from autograder.term import load_term
from tests.lms.synthetic import NOTEBOOK, A, moodle_rows
from tests.lms.test_moodle_times import ANA, take
from tests.notebooks import ROOT
from tests.record.conftest import sent

B, C = "04_next_week", "05_project"


def test_the_course_s_defaults_are_nbgrader_s():
    theirs = CourseDirectory()
    differing = {name for name, value in DEFAULTS.items() if getattr(theirs, name) != value}
    assert differing == {"root", "db_url"}


def test_a_typed_time_outlasts_the_download_and_can_be_taken_back(strict):
    strict.hand_in(late := {sent("ana", "08-09-00"): 15})
    assert f"ana, {A}: 9 → 15" in strict.run("term", "time", A, "ana", "2026-10-05 16:00")
    strict.hand_in(late)
    assert strict.scores() == {"ana": "15"}
    assert "15 → 9" in strict.run("term", "time", A, "ana", "none")


def test_a_worse_attempt_by_email_or_under_an_extension_costs_nothing(strict):
    strict.hand_in({sent("ana", "05-09-00"): 15, sent("ben", "05-09-00"): 15})
    strict.hand_in({sent("ana", "06-09-00"): 9})
    strict.hand_in({"ben.ipynb": 9})
    assert "moved" not in strict.run("term", "extend", A, "ana", "3 days")
    assert strict.scores() == {"ana": "15", "ben": "15"}


@pytest.mark.parametrize(
    ("words", "moved"),
    [
        (["due", A, "2026-10-09"], "13 → 15"),
        (["late", "--grace", "1d"], "13 → 15"),
        (["extend", A, "ana", "1 day"], "13 → 15"),
        (["excuse", A, "ana"], "13 → excused"),
        (["timezone", "America/Chicago"], None),
        (["give", A, "e"], "13 → 16"),
        (["discard", A, "ana", "--attempt", 1], "13 → not handed in"),
    ],
)
def test_a_command_says_whose_grade_it_moved(strict, words, moved):
    strict.hand_in({sent("ana", "06-09-00"): 15, sent("ben", "01-09-00"): 18})
    said = strict.run("term", *words)
    assert said.endswith(f"Grades that moved (1)\n  ana, {A}: {moved}\n") == bool(moved)
    assert "ben" not in said


def test_a_decision_can_be_undone(strict):
    strict.hand_in({sent("ana", "05-09-00"): 15, sent("ana", "05-10-00"): 9})
    assert "9 → 15" in strict.run("term", "discard", A, "ana", "--attempt", 2)
    assert "15 → 18" in strict.run("term", "give", A, "e")
    assert "Name one exercise" in strict.run("term", "give", A, "f", fails=True)
    assert "18 → 15" in strict.run("term", "give", A, "e", "--undo")
    assert "15 → 9" in strict.run("term", "discard", A, "ana", "--undo")


@pytest.mark.parametrize("order", [1, -1])
def test_an_extension_and_an_excusal_leave_each_other_standing(strict, order):
    strict.add_assignment(B)
    strict.hand_in({sent("ana", "07-09-00"): 9})
    strict.hand_in({sent("ana", "07-09-00"): 18}, B)
    for words in [["excuse", A, "ana"], ["extend", A, "ana", "1 day"]][::order]:
        said = strict.run("term", *words)
    assert "ana: excused, 1 day longer." in said and ("stay excused" in said) == (order == 1)
    assert strict.totals() == {"ana": "100"}
    assert "excused → 7" in strict.run("term", "extend", A, "ana", "none")
    strict.run("term", "excuse", A, "ana")
    assert "moved" not in strict.run("term", "extend", A, "ana", "0 days")
    assert "excused → 5" in strict.run("term", "extend", A, "ana", "none")


def test_giving_and_accepting_leave_each_other_standing(strict):
    strict.hand_in({sent("ana", "05-09-00"): 9})
    strict.run("term", "give", A, "e")
    for options in ([], ["--undo"], ["--as-corrected"]):
        assert "moved" not in strict.run("term", "accept", A, "e", *options)
    said = strict.run("term", "give", A, "e", "--undo")
    assert "held to the check as it is now" in said and "18 → 9" in said


def test_a_grade_explains_itself(strict):
    strict.hand_in({sent("ana", when): n for when, n in {"04-09-00": 3, "05-09-00": 9}.items()})
    strict.hand_in({sent("ana", "08-09-00"): 15})
    strict.run("term", "extend", A, "ana", "1 day")
    assert strict.run("term", "explain", "ana").splitlines() == [
        f"ana, {A}: 11 of 18",
        "  Due Mon 5 Oct 2026, 17:00 UTC.",
        "  1 day longer, by the instructor.",
        "  Attempt 1, from Blackboard, Sun 4 Oct 2026, 09:00 UTC: replaced before the due time.",
        "  Attempt 2, from Blackboard, Mon 5 Oct 2026, 09:00 UTC: 9.",
        "  Attempt 3, from Blackboard, Thu 8 Oct 2026, 09:00 UTC: 11 after its penalty, "
        "and it counts.",
        "    e: 15 of 18, automatic",
        "  Handed in 1 day 16 hours late, counting from your extension, which counts as 2 days at "
        "2 points a day. That took 4 from 15.",
        "",
        "ana, total: 61.11%",
        f"  {A}: 61.11%, weight 1",
    ]


def test_categories_have_their_own_weights_drops_and_late_policies(strict):
    for name in (B, C):
        strict.add_assignment(name)
    strict.run("term", "due", C, "2026-10-05")
    for name, score in {A: 9, B: 18, C: 11}.items():
        strict.hand_in({sent("ana", "07-09-00" if name == C else "05-09-00"): score}, name)
    assert "has no weight" in strict.run("term", "category", "project", C, "--weight", "60%")
    assert "homework, which has no weight" in strict.run("export", "--totals", fails=True)
    strict.run("term", "category", "homework", "--weight", 40)
    assert strict.totals() == {"ana": "53.33"}
    said = strict.run("term", "category", "homework", "--drop-lowest", 1)
    assert "project: 60%" in said and "ana, total: 53.33 → 63.33" in said
    strict.run("term", "late", "--category", "project", "--points-per-day", 1)
    assert strict.totals() == {"ana": "70"}
    assert "no category labs" in strict.run("term", "late", "--category", "labs", fails=True)


def test_a_category_s_grace_period_leaves_its_penalty_as_it_was(strict):
    strict.hand_in({sent("ana", "07-09-00"): 15})
    assert "moved" not in strict.run("term", "late", "--category", "homework", "--grace", "1h")
    assert "11 → 13" in strict.run("term", "late", "--category", "homework", "--grace", "1d")


def test_a_category_s_grace_period_does_not_switch_the_late_plugin_off(strict):
    strict.configure('c.LateSubmissionPlugin.penalty_method = "zero"')
    strict.run("term", "late", "--points-per-day", 0)
    said = strict.run("term", "late", "--category", "homework", "--grace", "1h", fails=True)
    assert "Give a rate too" in said


def test_a_syllabus_that_gives_no_total_yet_is_not_said_to_have_lost_the_work(strict):
    strict.add_assignment(B)
    for name in (A, B):
        strict.hand_in({sent("ana", "05-09-00"): 9}, name)
    assert "ana, total: 50 → no total" in strict.run("term", "category", "labs", B, "--weight", 1)
    said = strict.run("term", "explain", "ana")
    assert f"ana, {B}: 9 of 18" in said and "homework, which has no weight" in said


def test_taking_back_an_excusal_is_listed_even_if_nothing_was_handed_in(strict):
    strict.add_assignment(B)
    strict.hand_in({sent(login, "05-09-00"): 9 for login in ("ana", "ben")})
    strict.hand_in({sent("ana", "05-09-00"): 8}, B)
    assert "not handed in → excused" in strict.run("term", "excuse", B, "ben")
    assert "excused → not handed in" in strict.run("term", "extend", B, "ben", "none")


@pytest.mark.parametrize(
    "words",
    [
        "late --percent-per-day 101",
        "late --points-per-day -1",
        "late --points-per-day nan",
        "late --percent-per-day 5 --points-per-day 1",
        "late --grace 15",
        f"weights {A}=heavy",
        f"weights {A}",
        "category exams --weight 1,000",
        f"due {A} 05/10/2026",
        f"extend {A} ana soon",
        f"time {A} ana 2026-10-05",
        f"discard {A} ana --attempt 0",
        "timezone Mars/Olympus",
    ],
)
def test_words_that_cannot_be_read_change_nothing(strict, words):
    strict.hand_in({sent("ana", "06-09-00"): 15})
    before = Path("term.toml").read_bytes()
    assert strict.run("term", *words.split(), fails=True).count("\n") == 1
    assert (Path("term.toml").read_bytes(), strict.scores()) == (before, {"ana": "13"})


def test_settings_follow_an_assignment_to_the_class_s_own_copy(strict):
    strict.run("term", "extend", A, "ana", "1 day")
    strict.run("term", "excuse", A, "cy")
    strict.run("term", "weights", f"{A}=3")
    strict.add_assignment(copy := f"{A}_class")
    strict.hand_in({sent(login, "06-09-00"): 18 for login in ("ana", "ben", "cy")}, copy)
    assert strict.totals() == {"ana": "100", "ben": "88.89", "cy": ""}
    assert f"{copy}: 3, or 100%" in strict.run("term")
    assert "18 → 16" in strict.run("term", "extend", copy, "ana", "none")


def test_a_new_term_is_empty_and_the_old_one_is_whole(strict, monkeypatch):
    strict.hand_in({sent("ana", "06-09-00"): 17, sent("ben", "06-09-00"): 5})
    strict.run("term", "extend", A, "ana", "1 day")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(shutil, "copytree", Mock(side_effect=KeyboardInterrupt))
        start_new_term(Course.here(), "2026")
    assert "was interrupted" in strict.run("export", fails=True)
    strict.run("term", "new", "2026")
    with open_record() as record:
        assert record.note("began")[0] == datetime(2026, 10, 6, 9)
    said = strict.run("term")
    assert "2 points a day" in said and "ana" not in said and "Due" not in said
    strict.hand_in({f"Week 3_cy_attempt_2027-10-05-09-00-00_{NOTEBOOK}": 9})
    assert strict.scores() == {"cy": "9"}
    assert "exists already" in strict.run("term", "new", "2026", fails=True)
    assert "Name the term" in strict.run("term", "new", "../x", fails=True)
    with chdir(Path("terms", "2026")):
        assert strict.scores() == {"ana": "17", "ben": "3"}


def test_a_term_that_is_put_away_keeps_its_edition_and_a_gradebook_of_its_own(strict):
    Path("course").mkdir()
    Path("course/02_only_a_lesson.ipynb").write_text("{}")
    Path("edition.toml").write_text('name = "STAT 101"\nchapters = "2-3"\n')
    strict.configure(f"c.CourseDirectory.db_url = 'sqlite:///{Path('grades.db').absolute()}'")
    strict.hand_in({sent("ana", "06-09-00"): 17})
    strict.run("term", "new", "2026")
    strict.hand_in({f"Week 3_cy_attempt_2027-10-05-09-00-00_{NOTEBOOK}": 9})
    with chdir(Path("terms", "2026")):
        assert strict.totals() == {"ana": "83.33"}
    assert strict.totals() == {"cy": "50"}


def test_the_documented_file_is_read_and_can_be_changed(teacher):
    for name in ("10_clinic", "11_a_real_model"):
        teacher.add_assignment(name)
    text = (ROOT / "docs/term.md").read_text("utf-8").partition("```toml")[2].partition("```")[0]
    Path("term.toml").write_text(text)
    teacher.run("term", "weights", f"{A}=2")
    teacher.run("term", "late", "--category", "homework", "--grace", "1h")
    teacher.run("term", "category", "labs", "10_clinic", "--weight", 100)
    said = teacher.run("term")
    assert "In project, it costs 1 point a day." in said and "labs: 50%" in said


def test_correcting_a_mistyped_time_does_not_make_another_attempt_late(strict):
    strict.hand_in({sent("ana", "04-09-00"): 17})
    strict.hand_in({"ana.ipynb": 9})
    strict.run("term", "time", A, "ana", "2026-10-01 09:00")
    correction = "term", "time", A, "ana", "2026-10-07 09:00"
    assert "Say which with --attempt" in strict.run(*correction, fails=True)
    strict.run(*correction, "--attempt", 1)
    assert strict.scores() == {"ana": "17"}


def test_work_that_canvas_calls_late_is_listed_even_where_an_extension_frees_it(strict):
    strict.hand_in({f"itoana_LATE_1_51_{A}.ipynb": 18})
    strict.run("term", "extend", A, "itoana-1", "1h")
    assert strict.scores() == {"itoana-1": "18"}
    assert "so taken to be within the extension" in strict.run("export")


def test_discarded_work_is_not_called_missing_while_a_worksheet_shows_newer(strict):
    take(strict, (b"9", 3))
    strict.run("term", "discard", A, ANA, "--attempt", 1)
    assert strict.exported()[ANA]["status"] == "not handed in"
    take(strict, 4)
    assert "later hand-in" in strict.exported()[ANA]["detail"]
    for command in (["feedback"], ["report"], ["grade"], ["term", "explain", ANA]):
        strict.run(*command)
    assert strict.exported()[ANA]["status"] == "needs review"


def test_never_drop_adds_until_it_is_cleared(teacher):
    teacher.add_assignment(B)
    for word, kept in ((A, (A,)), (B, (A, B)), (A, (A, B)), ("none", ())):
        teacher.run("term", "weights", "--never-drop", word)
        assert load_term(teacher.root).never_drop == kept


@pytest.mark.parametrize("clock", ["23.59", "23,59", "17.45", "17.45 +0000"])
def test_minutes_after_a_dot_are_minutes(strict, clock):
    said = strict.run("term", "due", A, "2026-10-05", clock)
    assert f"5 Oct 2026, {clock[:2]}:{clock[3:5]} UTC" in said


def test_a_typed_time_outlasts_its_folder_s_timestamp(strict):
    strict.hand_in({sent("ana", "08-09-00"): 18})
    strict.run("term", "time", A, "ana", "2026-10-05 09:00")
    Path("submitted/ana", A, "timestamp.txt").unlink()
    assert strict.scores() == {"ana": "18"}


def test_partners_keep_their_times_when_an_assignment_is_renamed(strict):
    strict.hand_in({sent(login, "08-09-00"): 18 for login in ("ana", "ben")})
    strict.run("term", "time", A, "ana", "2026-10-05 09:00")
    for path in Path("submitted").rglob("*.ipynb"):
        path.chmod(0o664)
    for folder in [Path("source", A), *Path("submitted").glob(f"*/{A}")]:
        folder.rename(folder.with_name(B))
    strict.grade_by_number()
    assert strict.scores() == {"ana": "18", "ben": "12"}


def test_a_moodle_group_shares_an_extension_before_it_hands_in_and_then_its_grade(strict):
    people = [(11, "Ana Ito", "ana"), (12, "Ben Ng", "ben"), (13, "Cy Lund", "cy")]
    rows = moodle_rows([*people, (14, "Di Wu", "di")], absent=[11, 12])
    for row, group in zip(rows, ["Group", "Team A", "Team A", "Team B", "Team B"]):
        row.insert(4, group)
    strict.run("term", "late", "--points-per-day", 0)
    strict.collect({f"Team B_77_assignsubmission_file/{NOTEBOOK}": b"18"}, *strict.sheet(rows))
    strict.hand_in({"cy.ipynb": 9})
    strict.run("term", "extend", A, "ana", "2999-01-01")
    strict.run("term", "excuse", A, "ana")
    found = {row["name"]: row for row in strict.exported("--totals").values()}
    assert found["Ben Ng"]["detail"] == f"{A}: not due yet"
    assert "Excused" not in strict.run("term", "explain", "ben")
    assert [row["score"] for row in strict.exported().values() if "Cy" in row["name"]] == ["18"]


def test_an_extension_holds_for_a_gradescope_group(strict):
    files, text = {}, ""
    for n, group in enumerate((["ana", "ben"], ["cy"])):
        who = ", ".join(f"{{':name': {name}, ':email': {name}}}" for name in group)
        text += f"submission_{n}:\n  :submitters: [{who}]\n  :created_at: 2026-10-07 09:0{n}:00 Z\n"
        files[f"submission_{n}/{NOTEBOOK}"] = 18
    strict.hand_in(files | {"submission_metadata.yml": text})
    strict.run("term", "extend", A, "ana", "2 days")
    assert strict.scores() == {"ana": "18", "ben": "18", "cy": "14"}
    assert "2 days longer, by the instructor, for ana." in strict.run("term", "explain", "ben")
    strict.run("term", "discard", A, "ana", "--attempt", 1)
    assert strict.scores() == {"ana": "", "ben": "14", "cy": "14"}


def test_a_typed_time_outlasts_putting_the_collected_files_back(strict):
    strict.hand_in({sent("ana", "08-09-00"): 15})
    strict.run("term", "time", A, "ana", "2026-10-05 09:00")
    stamp = Path("submitted/ana", A, "timestamp.txt")
    for source, target in ((stamp, Path("aside")), (Path("aside"), stamp)):
        source.rename(target)
        assert strict.scores() == {"ana": "15"}


@pytest.mark.parametrize(
    ("zone", "words", "due"),
    [
        ("America/New_York", "ET", None),
        ("Asia/Kolkata", "IST", None),
        ("America/New_York", "EDT", 21),
        ("America/New_York", "UTC", 17),
        ("America/New_York", "+02:00", 15),
    ],
)
def test_a_zone_s_abbreviation_must_agree_with_the_term_s(teacher, zone, words, due):
    teacher.run("term", "timezone", zone)
    teacher.run("term", "due", A, f"2026-10-05 17:00 {words}", fails=not due)
    with open_record() as record:
        assert record.schedule(A).due == (due and datetime(2026, 10, 5, due))


def test_the_page_s_list_of_what_always_counts_keeps_an_exam_that_is_yet_to_be_made(teacher):
    Path("term.toml").write_text(f'totals = {{ never_drop = ["final", "{A}"] }}')
    with open_record() as record:
        set_weights(record, {}, None, [])
    assert load_term(teacher.root).never_drop == ("final",)


def test_23_59_in_nbgrader_ends_the_day_even_before_any_command(teacher):
    Path("term.toml").write_text('timezone = "UTC"')
    with nbgraders_gradebook(Course.here()) as gradebook:
        gradebook.add_assignment(A, duedate=datetime(2026, 10, 5, 23, 59))
    with open_record() as record:
        assert record.schedule(A).due == datetime(2026, 10, 5, 23, 59, 59)
