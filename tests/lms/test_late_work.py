"""The late policy, extensions and late resubmissions, through real grading."""

import csv
import shutil
from datetime import datetime
from pathlib import Path

import pytest

from autograder.classroom import open_record
from autograder.record.grades import class_grades, give_mark
from autograder.rules.marks import Marking, Question
from tests.lms.synthetic import NOTEBOOK, A, canvas_rows, moodle_rows, notebook
from tests.released_class import SCORES, unpack_released_class

GOOD = notebook(solved=True, fair_comparison="The second run makes fewer updates.")
REWORDED = notebook(solved=True, fair_comparison="No idea.")
FLAWED = notebook(solved=True, total_updates="return 0", fair_comparison="No idea.")


@pytest.fixture
def strict(teacher):
    teacher.run("term", "timezone", "America/New_York")
    teacher.run("term", "due", A, "2026-10-05", "17:00")
    teacher.run("term", "late", "--percent-per-day", 10, "--grace", "15m")
    return teacher


def sent(login, when):
    return f"Week 3_{login}_attempt_2026-10-{when}-00_{NOTEBOOK}"


def grade_of(student):
    with open_record() as record:
        return class_grades(record, A).by_student[student]


@pytest.mark.slow
@pytest.mark.thorough
def test_grace_and_extensions(strict):
    assert "No one is known as cy yet" in strict.run("term", "extend", A, "cy", "2 days")
    strict.run("term", "extend", A, "nobody", "1d")
    times = {"ana": "05-17-15", "ben": "08-09-00", "cy": "08-09-00", "dee": "08-09-00"}
    strict.collect({sent(login, when): GOOD for login, when in times.items()})
    strict.run("grade")
    for student in times:
        strict.mark(student, "fair_comparison", 3)
    strict.run("term", "extend", A, "DEE", "8 October 2026")
    assert strict.scores() == {"ana": "18", "ben": "12.6", "cy": "16.2", "dee": "18"}
    assert "Extensions that name no one (1)\n  nobody" in strict.run("export")
    assert "dee: until Thu 8 Oct 2026, 23:59 EDT" in strict.run("term").replace("DEE", "dee")
    strict.run("term", "extend", A, "dee", "none")
    assert strict.scores()["dee"] == "12.6"


@pytest.mark.slow
def test_a_late_resubmission_never_costs_what_was_earned_on_time(strict):
    first = {"same": GOOD, "worse": GOOD, "better": FLAWED, "corrected": GOOD}
    strict.collect({sent(login, "05-09-00"): work for login, work in first.items()})
    strict.run("grade")
    for student, points in {"same": 2.5, "worse": 3, "better": 0, "corrected": 3}.items():
        strict.mark(student, "fair_comparison", points, "On time.")
    second = {"same": GOOD, "worse": REWORDED, "better": GOOD}
    download = {sent(login, "06-09-00"): work for login, work in second.items()}
    strict.collect(download | {sent("corrected", "05-16-00"): FLAWED})
    strict.run("grade")
    strict.mark("better", "fair_comparison", 3)
    strict.mark("corrected", "fair_comparison", 0)

    expected = {"same": "17.5", "worse": "18", "better": "16.2", "corrected": "14"}
    assert strict.scores() == expected
    worse = grade_of("worse")
    assert "this earlier one counts" in worse.late_note
    assert (worse.exercises[-1].comment, worse.penalty) == ("On time.", 0)

    shutil.rmtree("autograded")
    strict.run("grade")
    assert strict.scores() == expected


@pytest.mark.slow
@pytest.mark.thorough
def test_an_on_time_attempt_that_no_one_saw_is_graded_and_marked(strict):
    strict.collect({sent("ana", "07-09-00"): REWORDED})
    strict.collect({sent("ana", "04-09-00"): notebook(), sent("ana", "05-09-00"): GOOD})
    strict.run("grade")
    strict.mark("ana", "fair_comparison", 1)
    assert "an earlier attempt" in strict.exported()["ana"]["detail"]
    assert "earlier attempt is still to be marked" in grade_of("ana").late_note
    (earlier,) = grade_of("ana").undecided
    (answer,) = earlier.waiting
    assert "makes fewer updates" in answer.exercise.answer
    with open_record() as record, record.writing():
        place = earlier.attempt, Question(A, A, "fair_comparison"), answer.answer
        give_mark(record, *place, 3, Marking(None, 2), "Bo", 0)
    assert strict.scores() == {"ana": "17"}
    strict.run("term", "extend", A, "ana", "3 days")
    assert strict.scores() == {"ana": "17"}


@pytest.mark.slow
@pytest.mark.thorough
def test_canvas_says_only_that_work_is_late(teacher):
    teacher.run("term", "late", "--percent-per-day", 10)
    teacher.collect({f"ana_1_51_{NOTEBOOK}": GOOD})
    again = {f"ana_LATE_1_61_{A}-1.ipynb": GOOD, f"ben_LATE_2_62_{NOTEBOOK}": GOOD}
    teacher.collect(again)
    teacher.collect(again)
    teacher.run("grade")
    for student in ("ana-1", "ben-2"):
        teacher.mark(student, "fair_comparison", 3)
    assert teacher.scores() == {"ana-1": "18", "ben-2": "16.2"}
    assert "counted as one day" in teacher.run("export")

    teacher.run(
        "export", *teacher.sheet(canvas_rows([(1, "Ito, Ana", "a"), (2, "Ng, Ben", "bng")]))
    )
    teacher.run("term", "due", A, "2026-10-05")
    teacher.run("term", "time", A, "Ben Ng", "2026-10-08 09:00")
    teacher.run("grade")
    assert teacher.scores()["ben-2"] == "12.6"


@pytest.mark.slow
@pytest.mark.thorough
def test_moodles_times_and_extensions_hold_without_the_worksheet_too(strict):
    people = [(11, "Ana Ito", "aito"), (12, "Ben Ng", "bng"), (13, "Cy Lund", "clund")]
    strict.collect({f"{name}_{n}_assignsubmission_file/{NOTEBOOK}": GOOD for n, name, _ in people})
    strict.run("grade")
    for student in strict.submitted():
        strict.mark(student, "fair_comparison", 3)
    rows = moodle_rows(people)
    rows[1][3] += " - Extension granted until: Friday, 9 October 2026, 5:00 PM"
    rows[1][7] = rows[2][7] = "Thursday, 8 October 2026, 9:00 AM"
    strict.run("export", *strict.sheet(rows))
    expected = {"Ana-Ito-11": "18", "Ben-Ng-12": "12.6", "Cy-Lund-13": "18"}
    assert strict.scores() == expected

    rows[3][7] = "Thursday, 8 October 2026, 9:00 AM"
    assert "collect a new download (1)\n  Cy-Lund-13" in strict.run("export", *strict.sheet(rows))
    assert strict.scores() == expected | {"Cy-Lund-13": ""}
    strict.collect({f"Cy Lund_13_assignsubmission_file/{NOTEBOOK}": FLAWED}, *strict.sheet(rows))
    strict.run("grade")
    assert "depends on when attempt 1 came" in strict.exported()["Cy-Lund-13"]["detail"]
    strict.run("term", "time", A, "clund", "2026-10-05 09:30", "--attempt", 1)
    assert strict.scores() == expected

    rows[1][3] = "Submitted for grading - Extension granted until: 09/10/2026 17:00"
    assert "could be the month" in strict.run("export", *strict.sheet(rows), fails=True)


@pytest.mark.slow
def test_a_moodle_groups_grade_goes_to_each_member(teacher):
    teacher.collect(
        {
            f"Team A_12_assignsubmission_file/{NOTEBOOK}": GOOD,
            f"Default group_assignsubmission_file/{NOTEBOOK}": FLAWED,
        }
    )
    teacher.run("grade")
    rows = moodle_rows([(n, f"Student {n}", f"s{n}") for n in range(11, 15)], absent=[12])
    for row, group in zip(rows, ["Group", "Team: A", "Team B", "Team: A", "Default group"]):
        row.insert(4, group)
    teacher.run("export", *teacher.sheet(rows), "--autograded-only")
    with open("reports/lms_filled.csv", encoding="utf-8") as file:
        assert [row["Grade"] for row in csv.DictReader(file)] == ["36", "", "36", "33.6"]
    totals = teacher.exported("--totals", "--autograded-only")
    assert [row["total"] for row in totals.values()] == ["100", "0", "100", "93.33"]


@pytest.mark.slow
def test_a_late_plugin_in_the_course_folder(teacher, monkeypatch):
    Path("late_policy.py").write_text(
        "from nbgrader.plugins import BasePlugin\n"
        "class TenPerDay(BasePlugin):\n"
        "    def late_submission_penalty(self, student_id, score, total_seconds_late):\n"
        "        return score * 0.1 * -(-total_seconds_late // 86400)\n"
    )
    teacher.configure('c.AssignLatePenalties.plugin_class = "late_policy.TenPerDay"')
    teacher.run("term", "due", A, "2026-10-05 17:00")
    teacher.collect({sent("ana", "07-09-00"): GOOD})
    teacher.run("grade")
    assert teacher.exported("--autograded-only")["ana"]["score"] == "12"
    with teacher.gradebook() as gradebook:
        assert gradebook.find_submission(A, "ana").late_submission_penalty == pytest.approx(3)
    teacher.configure('c.AssignLatePenalties.plugin_class = "nowhere.Policy"')
    assert "late plugin" in teacher.run("export", fails=True)


@pytest.mark.slow
def test_no_export_is_emptied(teacher):
    people = [(1, "Ito, Ana", "a"), (2, "Ng, Ben", "b")]
    teacher.collect({f"ana_1_51_{NOTEBOOK}": GOOD, f"ben_2_52_{NOTEBOOK}": GOOD})
    teacher.run("grade")
    commands = [("export", "--autograded-only", *more) for more in ([], ["--totals"])]
    commands.append((*commands[0], *teacher.sheet(canvas_rows(people))))
    for command in commands:
        teacher.run(*command)
    before = {path: path.read_bytes() for path in Path("reports").iterdir()}

    Path("autograded").rename("aside")
    for command in commands:
        assert "would now have none" in teacher.run(*command, fails=True)
    assert {path: path.read_bytes() for path in Path("reports").iterdir()} == before

    Path("aside").rename("autograded")
    teacher.collect({f"ana_1_61_{NOTEBOOK}": FLAWED})
    assert "1 grade that this one lacks" in teacher.run(*commands[0])
    assert Path("reports/grades_before.csv").read_bytes() == before[Path("reports/grades.csv")]


@pytest.mark.slow
@pytest.mark.thorough
def test_a_class_from_the_first_release_takes_a_late_policy(tmp_path, monkeypatch, teacher):
    monkeypatch.chdir(unpack_released_class(tmp_path / "released"))
    stored = {p: p.read_bytes() for p in Path("submitted").rglob("*") if p.is_file()}
    teacher.run("term", "late", "--points-per-day", 2)
    teacher.run("export", "--gradebook", "canvas.csv")
    with open_record() as record:
        grades = class_grades(record, A)
    assert {g.student.folder: g.score for g in grades.handed_in} == SCORES | {"lundcy-3": 14}
    assert [g.student.name for g in grades.missing] == ["Kim, Ivy"]
    assert all(path.read_bytes() == data for path, data in stored.items())


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("2026-10-05 17:00", datetime(2026, 10, 5, 21)),
        ("5 October 2026", datetime(2026, 10, 6, 3, 59, 59)),
        ("Oct 5, 2026 11:59 pm", datetime(2026, 10, 6, 3, 59, 59)),
        ("2026-12-05T00:00+01:00", datetime(2026, 12, 4, 23)),
        ("none", None),
    ],
)
def test_due_dates_are_kept_where_formgrader_has_them(strict, typed, stored):
    strict.run("term", "due", A, typed)
    with strict.gradebook() as gradebook:
        assert gradebook.find_assignment(A).duedate == stored


def test_a_new_time_zone_lists_the_due_dates_as_they_now_read(strict):
    said = strict.run("term", "timezone", "America/Los_Angeles")
    assert "set again any" in said and "14:00" in said


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["due", A, "05/10/2026"], "could be the month"),
        (["late", "--grace", "15"], "with its unit"),
        (["extend", A, "ana", "2"], '"2 days"'),
        (["timezone", "Mars/Olympus"], "not a time zone"),
        (["weights", f"{A}=-1"], "0 or more"),
        (["weights", "99_x=1"], "no assignment"),
        (["link", "ana", "aito"], "No one is known"),
        (["time", A, "ana", "2026-10-05 17:00"], "No one is known"),
    ],
)
def test_a_setting_that_cannot_be_meant_changes_nothing(teacher, words, cause):
    Path("term.toml").write_text("# Mine\n")
    assert cause in teacher.run("term", *words, fails=True)
    assert Path("term.toml").read_text() == "# Mine\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[late]\npercent_per_dy = 10", "no setting late.percent_per_dy"),
        ('[late]\npercent_per_day = "10%"', "must be a number"),
        ("[late]\npercent_per_day = nan", "must be a number"),
        ("late = 10", "must be a table"),
        ("[late", "cannot be used"),
        (f'[extensions.{A}]\nana.ito = "2 days"', "needs quotes"),
        ('[extensions.03_countng]\nana = "2 days"', "03_countng"),
        ("version = 2", "newer version"),
    ],
)
def test_a_fault_in_the_settings_is_refused_and_not_ignored(teacher, text, cause):
    teacher.collect({"ana.ipynb": b""})
    Path("term.toml").write_text(text)
    assert cause in teacher.run("export", fails=True)


@pytest.mark.slow
@pytest.mark.thorough
def test_the_day_on_which_the_clocks_go_back_is_one_day(strict):
    strict.run("term", "due", A, "2026-10-30")
    strict.run("term", "extend", A, "ana", "2 days")
    sunday_night = f"attempt_2026-11-01-23-30-00_{NOTEBOOK}"
    strict.collect({f"Week 3_{login}_{sunday_night}": GOOD for login in ("ana", "ben")})
    strict.run("grade")
    for student in ("ana", "ben"):
        strict.mark(student, "fair_comparison", 3)
    assert strict.scores() == {"ana": "18", "ben": "14.4"}


@pytest.mark.slow
@pytest.mark.thorough
def test_an_unmarked_late_attempt_that_may_beat_a_later_one_is_waited_for(strict):
    strict.collect({sent("ana", "06-09-00"): GOOD, sent("ana", "10-09-00"): REWORDED})
    strict.run("grade")
    strict.mark("ana", "fair_comparison", 3)
    grade = grade_of("ana")
    assert grade.score is None and len(grade.undecided) == 1


@pytest.mark.slow
@pytest.mark.thorough
def test_with_a_grace_period_canvass_late_work_still_costs_nothing_that_was_earned(strict):
    for name, work, points in (("ana_1_51", GOOD, 3), ("ana_LATE_1_52", FLAWED, 0)):
        strict.collect({f"{name}_{NOTEBOOK}": work})
        strict.run("grade")
        strict.mark("ana-1", "fair_comparison", points)
    assert strict.scores() == {"ana-1": "18"}


@pytest.mark.slow
@pytest.mark.thorough
def test_each_member_of_a_group_keeps_their_own_extension_or_excusal(strict):
    rows = moodle_rows([(11, "Ana Ito", "aito"), (12, "Ben Ng", "bng")])
    for row in rows[1:]:
        row[7] = "Thursday, 8 October 2026, 9:00 AM"
    for row, group in zip(rows, ["Group", "Team A", "Team A"]):
        row.insert(4, group)
    strict.collect({f"Team A_12_assignsubmission_file/{NOTEBOOK}": GOOD}, *strict.sheet(rows))
    strict.run("grade")
    strict.run("term", "extend", A, "aito", "5 days")
    strict.run("term", "extend", A, "bng", "1 day")
    assert [row["score"] for row in strict.exported("--autograded-only").values()] == ["15"]
    strict.run("term", "excuse", A, "bng")
    totals = strict.exported("--totals", "--autograded-only").values()
    assert {row["name"]: (row["total"], row["excused"]) for row in totals} == {
        "Ana Ito": ("100", ""),
        "Ben Ng": ("", A),
    }


@pytest.mark.slow
@pytest.mark.thorough
def test_excusals_hold_from_the_file_of_totals_and_through_another_sections_file(teacher):
    teacher.collect({f"ana_1_51_{NOTEBOOK}": GOOD, f"cy_3_53_{NOTEBOOK}": GOOD})
    teacher.run("grade")
    first = canvas_rows([(1, "Ito, Ana", "ana"), (2, "Bo, Ben", "ben"), (4, "Ray, Di", "di")])
    first[-1][6] = "EX"
    sheet = teacher.sheet(first, "a.csv")
    teacher.run("export", "--totals", "--autograded-only", *sheet, "--column", "Quiz 3")
    second = teacher.sheet(canvas_rows([(3, "Poe, Cy", "cy")]), "b.csv")
    teacher.run("export", "--autograded-only", *second)
    totals = teacher.exported("--totals", "--autograded-only").values()
    assert {row["name"]: (row["total"], row["excused"]) for row in totals} == {
        "Ito, Ana": ("100", ""),
        "Bo, Ben": ("0", ""),
        "Poe, Cy": ("100", ""),
        "Ray, Di": ("", A),
    }


@pytest.mark.parametrize("way", ["due", "extend", "term.toml"])
def test_a_deadline_of_23_59_has_all_of_that_minute(strict, way):
    strict.collect({"ana.ipynb": b"18"})
    strict.run("term", "time", A, "ana", "2026-10-08 23:59:30")
    if way == "term.toml":
        with open(way, "a") as file:
            file.write(f"\n[extensions.{A}]\nana = 2026-10-08T23:59:00\n")
    else:
        strict.run("term", way, A, *["ana"] * (way == "extend"), "2026-10-08 23:59")
    strict.grade_by_number()
    assert strict.scores() == {"ana": "18"}
