"""Moodle's zips and worksheets, together and apart. A notebook holds only its score.

A step is a zip (its bytes), a worksheet (its day of October), or both. Work is due on the 5th.
"""

import os
import shutil
from datetime import datetime
from itertools import permutations
from pathlib import Path
from zipfile import ZipInfo

import pytest

from autograder.intake.sheet import read_sheet
from tests.lms import test_one_record
from tests.lms.synthetic import NOTEBOOK, A, moodle_rows, zipped
from tests.lms.test_one_record import PEOPLE, scores

strict = test_one_record.strict
ANA, ANAS_FILE = "Ana-Ito-11", f"Ana Ito_11_assignsubmission_file/{NOTEBOOK}"
WEIS_WORK = {f"Wei Chen_12_assignsubmission_file/{NOTEBOOK}": b"1"}
ASKED = "asked"
STORIES = [
    ([b"18", 8], "12.6"),
    ([(b"9", 4), b"18", 8], "12.6"),
    ([(b"18", 2), b"9", 4], "9"),
    ([(b"9", 4), (b"18", 4), (b"18", 8)], ASKED),
    ([(b"9", 4), (b"9", 8), (b"18", 8)], "12.6"),
    ([(b"9", 4), (b"9", 5), (b"15", 5)], "15"),
    ([(b"15", 4), (b"15", 5), (b"9", 5)], ASKED),
    ([b"18", 4, 8], ASKED),
    ([b"18", 3, 4], "18"),
    ([b"9", b"18", 8], ASKED),
    ([b"9", b"18", 4, 8], ASKED),
    ([b"9", b"18", 3, 4], ASKED),
    ([b"9", b"9 again", 3, 4], "9"),
    ([(b"9", 8), (b"18", 8)], ASKED),
    ([(b"9", 4), (b"18", 4)], ASKED),
    ([(b"9", 4), b"18", 2], ASKED),
    ([(b"18", 4), b"9"], "18"),
    ([(b"16", 8), b"15", 8], ASKED),
    ([(b"9", 4), (b"9", 8), (b"18", 4), (b"18", 8)], ASKED),
]
ORDERS = [
    pytest.param(order, score, marks=[pytest.mark.thorough] * bool(place), id=str(order))
    for steps, score in ((tuple(steps), score) for steps, score in STORIES)
    for place, order in enumerate(dict.fromkeys([steps[::-1], steps, (*steps[1:], steps[0])]))
]


def take(teacher, *steps):
    """What the last step prints. Wei's work comes too, by which a worksheet alone is known."""
    for step in steps:
        work = step if isinstance(step, bytes) else None
        work, day = step if isinstance(step, tuple) else (work, not work and step)
        rows = moodle_rows(PEOPLE[:2])
        rows[1][7] = f"2026-10-{day:02} 09:00"
        files = WEIS_WORK | ({ANAS_FILE: work} if work else {})
        said = teacher.collect(files, *teacher.sheet(rows) if day else ())
    return said


def score(teacher):
    teacher.grade_by_number()
    Path("reports/out.csv").unlink(missing_ok=True)  # No export replaces grades with none.
    row = teacher.exported()[ANA]
    return ASKED if "depends on when attempt" in row["detail"] else row["score"]


@pytest.mark.parametrize(("steps", "expected"), ORDERS)
def test_any_order_gives_one_score_or_the_same_question(strict, steps, expected):
    take(strict, *steps, steps[0])
    assert score(strict) == expected


@pytest.mark.parametrize("steps", [(b"18", 4, 8), ((b"9", 4), (b"18", 4)), (b"18", b"9", 8)])
def test_no_one_is_asked_where_lateness_costs_nothing(strict, steps):
    strict.run("term", "late", "--percent-per-day", 0)
    assert f"collect a new download (1)\n  {ANA}" in take(strict, *steps)
    assert score(strict) == "18"


def test_times_in_doubt_that_cost_the_same_are_charged_and_an_extension_ends_a_doubt(strict):
    take(strict, b"18", 8, 9)
    assert score(strict) == ASKED
    strict.run("term", "late", "--most-percent", 20)
    assert score(strict) == "14.4"
    strict.run("term", "extend", A, "aito", "5 days")
    assert score(strict) == "18"


@pytest.mark.parametrize("steps", [(b"9", b"18", 4, 8), ((b"9", 8), (b"18", 8))])
@pytest.mark.parametrize(("day", "expected"), [(8, "12.6"), (4, "18")])
def test_a_typed_time_answers_the_question(strict, steps, day, expected):
    take(strict, *steps)
    strict.grade_by_number()
    assert "Thu 8 Oct 2026, 09:00 UTC" in strict.exported()[ANA]["detail"]
    strict.run("term", "time", A, ANA, f"2026-10-0{day} 09:00", "--attempt", 2)
    take(strict, *steps)
    assert score(strict) == expected


def test_a_zip_with_its_worksheet_answers_the_question_until_that_is_undone(strict):
    take(strict, b"18", 4, 8, (b"18", 8))
    assert score(strict) == "12.6"
    strict.run("term", "timezone", "Asia/Tokyo")
    strict.run("collect", A, "--undo")
    assert score(strict) == ASKED


def test_a_worksheet_that_is_exported_times_work_until_that_is_undone(strict):
    take(strict, b"18")
    rows = moodle_rows(PEOPLE[:2])
    rows[1][7] = "2026-10-08 09:00"
    strict.grade_by_number()
    assert "18 → 12.6" in strict.run("export", *strict.sheet(rows))
    assert "12.6 → 18" in strict.run("collect", A, "lms.csv", "--undo")


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(("newer", "expected"), [(b"18", "18"), (b"9", "9"), (None, "18")])
def test_no_grade_is_given_while_a_worksheet_shows_newer_work(strict, order, newer, expected):
    take(strict, *[(b"18", 3), 4][::order])
    assert score(strict) == ""
    assert "later hand-in" in strict.exported()[ANA]["detail"]
    if newer:
        take(strict, (newer, 4))
    else:
        strict.run("term", "time", A, ANA, "2026-10-03 09:00")
    assert score(strict) == expected


def test_a_discarded_attempt_stays_so_when_its_worksheet_comes(strict):
    take(strict, (b"9", 3), b"18")
    strict.run("term", "discard", A, ANA, "--attempt", 2)
    take(strict, (b"18", 4))
    assert score(strict) == "9"


@pytest.mark.parametrize("order", [1, -1])
def test_an_emailed_copy_counts_the_same_before_and_after_the_zip(strict, order):
    take(strict, 8)
    for files in ({ANAS_FILE: b"18"}, {"aito.ipynb": b"18"})[::order]:
        strict.collect(files)
    assert sorted(scores(strict).values()) == ["1", "18"]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(("whole", "attempts"), [(b"18", 1), (b"9", 2)])
def test_only_a_zip_with_all_its_files_repairs_a_damaged_one(strict, order, whole, attempts):
    rows, part = moodle_rows(PEOPLE[:1]), ANAS_FILE.replace(NOTEBOOK, "")
    damaged = {ANAS_FILE: b"18", f"{part}data.zip": b"cut short"}
    for files in (damaged, {ANAS_FILE: whole, f"{part}data.csv": b""})[::order] * 2:
        strict.collect(files, *strict.sheet(rows))
    assert sum(not attempt.discarded for attempt in strict.attempts()[ANA]) == attempts
    assert score(strict) == ("18" if attempts == 1 else ASKED)


def test_a_typed_time_answers_for_no_worksheet_that_is_newer_still(strict):
    take(strict, (b"18", 2))
    for day in (3, 4):
        take(strict, day)
        assert score(strict) == ""
        strict.run("term", "time", A, ANA, "2026-10-02 09:00")
        take(strict, 3, day)
        assert score(strict) == "18"
    strict.run("term", "time", A, ANA, "none")
    assert score(strict) == ""


def test_discarding_uncollected_work_answers_for_no_worksheet_that_is_newer_still(strict):
    for day in (3, 4):
        take(strict, day)
        strict.grade_by_number()
        assert strict.totals()["aito@example.edu"] == ""
        strict.run("term", "discard", A, "aito")
        take(strict, 3, day)
        assert strict.totals()["aito@example.edu"] == "0"


@pytest.mark.parametrize("is_discarded", [False, True])
def test_an_email_that_replaced_the_work_hides_no_newer_hand_in(strict, is_discarded):
    take(strict, (b"9", 2))
    if is_discarded:
        strict.run("term", "discard", A, ANA, "--attempt", 1)
    strict.collect({"aito.ipynb": b"10"})
    strict.run("term", "time", A, ANA, "2026-10-03 09:00")
    assert score(strict) == "10"
    take(strict, 4)
    assert score(strict) == ""
    strict.run("term", "time", A, ANA, "2026-10-04 09:00")
    assert score(strict) == "10"


@pytest.mark.parametrize("old", ["a removed folder", "a discarded email", "a timed discard"])
def test_work_that_no_longer_counts_gives_no_zero_beside_a_newer_hand_in(strict, old):
    def total():
        strict.grade_by_number()
        return next(r for r in strict.exported("--totals").values() if "Ana" in r["name"])["total"]

    if old == "a removed folder":
        take(strict, (b"9", 2))
        shutil.rmtree(f"submitted/{ANA}/{A}")
        assert total() == "0"
    elif old == "a discarded email":
        strict.collect({"aito.ipynb": b"10"})
        strict.run("term", "discard", A, "aito", "--attempt", 1)
    else:
        take(strict, 2)
        strict.run("term", "discard", A, "aito")
        strict.run("term", "time", A, "aito", "2026-10-02 09:00")
    take(strict, 4)
    assert total() == ""
    strict.run("term", "discard", A, "aito")
    assert total() == "0"


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(("answer", "expected"), [("zip", "12.6"), ("time", "7")])
def test_an_email_does_not_stand_for_a_hand_in_that_the_zips_lack(strict, order, answer, expected):
    for step in (lambda: take(strict, 8), lambda: strict.collect({"aito.ipynb": b"7"}))[::order]:
        step()
    assert scores(strict)["aito"] == ""
    if answer == "zip":
        take(strict, (b"18", 8))
    else:
        strict.run("term", "time", A, "aito", "2026-10-04 09:00")
        take(strict, 8)
    assert scores(strict)["aito"] == expected


def test_a_plain_zip_stands_for_the_hand_ins_if_no_zip_came_from_moodle(strict):
    strict.collect({"aito.ipynb": b"7", "wchen.ipynb": b"9"})
    strict.grade_by_number()
    assert strict.filled(moodle_rows(PEOPLE[:2]), 4) == ["14", "18"]


def test_a_discarded_email_holds_nothing_up_once_the_hand_in_is_collected(strict):
    strict.collect({"aito.ipynb": b"7"})
    take(strict, 8)
    strict.run("term", "discard", A, "aito", "--attempt", 1)
    take(strict, (b"18", 8))
    assert scores(strict)["aito"] == "12.6"


def saved(path, when):
    """Date a file or folder to this day and time of October."""
    os.utime(path, (datetime.fromisoformat(f"2026-10-{when}Z").timestamp(),) * 2)
    return path


def zip_at(when, files=None, made=None):
    """A zip with this date, which has Ana's full marks and Wei's work.

    Moodle `made` it on that day, at noon unless an hour follows.
    """
    files = files or WEIS_WORK | {ANAS_FILE: b"18"}
    if made:
        made = made if isinstance(made, tuple) else (made, 12)
        files = {ZipInfo(name, (2026, 10, *made, 0, 0)): data for name, data in files.items()}
    Path("work.zip").write_bytes(zipped(files))
    return saved("work.zip", when)


def sheet_at(teacher, when, day=5, people=PEOPLE[:2]):
    """The option that names a worksheet with this date. The first in it handed in on that day."""
    rows = moodle_rows(people)
    rows[1][7] = f"2026-10-{day:02} 09:30"
    return "--gradebook", saved(teacher.sheet(rows)[1], when)


def give(teacher, way, download, sheet):
    """Collect a download and a worksheet in one command, or in two. Returns what the last says."""
    if way == "together":
        return teacher.run("collect", A, download, *sheet)
    Path("wchen.ipynb").write_text("1")
    steps = [("collect", A, download), ("collect", A, "wchen.ipynb", *sheet)]
    return [teacher.run(*step) for step in steps[:: 1 if way == "zip first" else -1]][-1]


WAYS = ["together", *(pytest.param(w, marks=pytest.mark.thorough) for w in ("zip first", "last"))]


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    ("zone", "zip_saved", "made", "sheet_saved", "day", "expected"),
    [
        ("UTC", "08 10:00", 8, "08 10:05", 8, "12.6"),
        ("UTC", "08 10:30", 8, "08 10:00", 8, "12.6"),
        ("UTC", "08 10:00", 8, "20 10:00", 8, "12.6"),
        ("UTC", "09 10:00", 9, "05 10:00", 5, ASKED),  # The worksheet is old.
        ("UTC", "08 09:20", 8, "08 09:40", 8, ""),  # She handed in between the two.
        ("UTC", "20 10:00", 5, "20 10:00", 8, ""),  # The zip is an old one's copy.
        ("UTC", "08 11:00", (8, 8), "08 11:00", 8, ""),  # It was made earlier that day.
        ("Asia/Tokyo", "08 08:00", (8, 8), "08 11:00", 8, ""),  # The same, and the zone is wrong.
        ("UTC", "20 10:00", 8, "08 13:00", 8, "12.6"),  # It is a copy of the right one.
        ("America/Chicago", "08 09:35", 8, "08 09:40", 8, "12.6"),  # The zone is wrong.
        ("America/Chicago", "05 09:35", 5, "08 09:40", 8, ""),
    ],
)
def test_work_takes_a_time_only_if_the_dates_of_the_files_allow_it(
    strict, way, zone, zip_saved, made, sheet_saved, day, expected
):
    strict.run("term", "timezone", zone)
    files = zip_at(zip_saved, made=made), sheet_at(strict, sheet_saved, day)
    said = give(strict, way, *files)
    assert score(strict) == expected
    assert (ANA in said.partition("out of date")[2].partition("\n\n")[0]) == (expected != "12.6")
    strict.run("term", "timezone", "UTC")
    give(strict, "together", zip_at("21 10:00", made=21), sheet_at(strict, "21 10:00", 8))
    assert score(strict) == ("12.6" if expected else ASKED)  # The earlier zip had these files.


def test_a_zip_whose_entries_have_the_times_of_their_uploads_is_as_new_as_its_file(strict):
    files = {ZipInfo(ANAS_FILE, (2026, 10, 4, 9, 0, 0)): b"18"}
    files |= {ZipInfo(name, (2026, 10, 3, 9, 0, 0)): data for name, data in WEIS_WORK.items()}
    give(strict, "together", zip_at("08 10:00", files), sheet_at(strict, "08 10:00", 8))
    assert score(strict) == "12.6"


@pytest.mark.parametrize("command", [("collect", A, "work.zip"), ("export",)])
def test_anyway_makes_an_old_worksheet_no_newer(strict, command):
    strict.run("collect", A, zip_at("09 10:00"))
    strict.grade_by_number()
    strict.run(*command, *sheet_at(strict, "05 10:00"), "--anyway")
    assert score(strict) == ASKED


@pytest.mark.parametrize(("day", "expected"), [(5, "18"), (8, ASKED)])
def test_anyway_takes_a_zip_from_a_server_whose_clock_is_behind(strict, day, expected):
    files = zip_at(f"0{day} 10:00", made=(day, 5)), *sheet_at(strict, f"0{day} 10:00", day)
    strict.run("collect", A, *files)
    assert score(strict) == ""
    strict.run("collect", A, *files, "--anyway")
    assert score(strict) == expected


@pytest.mark.parametrize("zip_saved", ["03 10:00", "06 10:00"], ids=["old", "copied"])
def test_anyway_for_a_section_hides_no_resubmission(strict, zip_saved):
    old = zip_at(zip_saved, WEIS_WORK | {ANAS_FILE: b"9"}, made=3)
    strict.run("collect", A, old, *sheet_at(strict, "06 10:00", 5), "--anyway")
    assert score(strict) == ""


@pytest.mark.parametrize(
    ("unzipped", "notebook", "expected"),
    [
        ("09 10:00", "09 10:00", ASKED),
        ("09 10:00", "05 09:45", "18"),
        ("05 14:00", "05 09:45", "18"),
        ("05 10:01", "05 08:00", ""),
        ("05 10:01", "05 18:00", "18"),
        ("05 10:01", "02 10:00", ""),
    ],
)
def test_an_unzipped_download_has_an_age_too(strict, unzipped, notebook, expected):
    (path := Path("work", ANAS_FILE)).parent.mkdir(parents=True)
    path.write_text("18")
    saved(path, notebook)
    strict.run("collect", A, saved("work", unzipped), *sheet_at(strict, "05 10:00"))
    assert score(strict) == expected


@pytest.mark.parametrize("dates", [("05 18:00", "09 10:00"), ("09 10:00", "05 18:00")])
def test_a_later_copy_makes_a_zip_no_newer(strict, dates):
    for date in dates:
        strict.run("collect", A, zip_at(date, WEIS_WORK | {ANAS_FILE: b"9"}))
    strict.grade_by_number()
    strict.run("export", *sheet_at(strict, "09 10:00", 8))
    assert score(strict) == ""
    give(strict, "together", zip_at("09 10:00"), sheet_at(strict, "09 10:00", 8))
    assert score(strict) == "12.6"


def test_the_newest_worksheet_with_a_time_vouches_for_it_until_that_is_undone(strict):
    strict.run("collect", A, zip_at("09 10:00"))
    strict.grade_by_number()
    strict.run("export", *(old := sheet_at(strict, "05 10:00")))
    assert score(strict) == ASKED
    fresh = strict.sheet(moodle_rows(PEOPLE), "fresh.csv")
    strict.run("export", fresh[0], saved(fresh[1], "09 11:00"))
    strict.run("export", *old)
    assert score(strict) == "18"
    strict.run("collect", A, "--undo", "fresh.csv")
    assert score(strict) == ASKED
    strict.run("export", *sheet_at(strict, "10 10:00"))  # The same, downloaded again.
    assert score(strict) == "18"


def test_a_fresh_worksheet_of_another_section_hides_no_old_one(strict):
    strict.collect({"aito.ipynb": b"7"}, *sheet_at(strict, "05 10:00", people=PEOPLE[:1]))
    fresh = sheet_at(strict, "09 10:00", people=PEOPLE[1:2])
    strict.run("collect", A, zip_at("09 10:00"), *fresh, "--anyway")
    strict.grade_by_number()
    assert "depends on when attempt" in strict.exported()["aito"]["detail"]


def test_a_link_gives_no_work_the_time_of_an_old_worksheet(strict):
    rows = moodle_rows([(21, "Ana Rossi", "aito"), PEOPLE[1]], absent=[12])
    work = zip_at("09 10:00", WEIS_WORK | {f"A {ANAS_FILE[4:]}": b"18"})
    give(strict, "zip first", work, ("--gradebook", saved(strict.sheet(rows)[1], "05 10:00")))
    strict.run("term", "link", "A-Ito-11", "aito")
    strict.grade_by_number()
    assert "depends on when attempt" in strict.exported()["A-Ito-11"]["detail"]


@pytest.mark.parametrize(("date", "expected"), [("05 10:00", ""), ("09 10:00", "18")])
def test_an_old_worksheet_times_no_newer_zip_of_a_group(strict, date, expected):
    rows = moodle_rows(PEOPLE[:2])
    for row, group in zip(rows, ("Group", "Red Team", "Red Team")):
        row.insert(4, group)
    work = zip_at("09 10:00", {f"Red Team_77_assignsubmission_file/{NOTEBOOK}": b"18"})
    strict.run("collect", A, work, "--gradebook", saved(strict.sheet(rows)[1], date))
    assert set(scores(strict).values()) == {expected}


def test_a_newer_zip_is_no_bar_to_a_worksheet_that_times_only_older_work(strict):
    strict.run("collect", A, zip_at("08 10:00", {ANAS_FILE: b"18"}))
    strict.run("collect", A, zip_at("20 10:00"))
    rows = moodle_rows(PEOPLE[:2], absent=[12])
    rows[1][7] = "2026-10-08 09:00"
    saved(strict.sheet(rows)[1], "08 10:00")
    strict.grade_by_number()
    assert "for want of a time" in strict.run("export", "--gradebook", "lms.csv")
    assert score(strict) == "12.6"


@pytest.mark.parametrize(("status", "expected"), [("Re-abierto", ASKED), ("再オープン", "")])
def test_a_reopening_is_charged_for_in_no_language(strict, status, expected):
    strict.run("collect", A, zip_at("06 10:00"))
    rows = moodle_rows(PEOPLE[:2])
    rows[1][3], rows[1][7] = status, "2026-10-08 09:00"
    strict.grade_by_number()
    strict.run("export", "--gradebook", saved(strict.sheet(rows)[1], "09 10:00"))
    assert score(strict) == expected


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(("people", "absent"), [(2, [11]), (2, [11, 12]), (1, [])])
def test_work_that_an_old_worksheet_lacks_does_not_escape_its_penalty(strict, way, people, absent):
    rows = moodle_rows(PEOPLE[2 - people : 2], absent)
    assert ANA in give(strict, way, zip_at("09 10:00"), strict.sheet(rows)).split("out of date")[1]
    strict.run("term", "link", ANA, ANA)
    assert score(strict) == ASKED
    strict.run("export", *sheet_at(strict, "10 10:00", 8))
    assert score(strict) == "12.6"


@pytest.mark.parametrize("way", WAYS)
def test_saving_the_same_files_again_after_the_deadline_costs_nothing(strict, way):
    give(strict, way, zip_at("05 10:00"), sheet_at(strict, "05 10:00"))
    give(strict, "together", zip_at("09 10:00"), sheet_at(strict, "09 10:00", 8))
    assert score(strict) == "18"


def orders_of(*steps):
    """Each order of the steps. `make test` has the first."""
    orders = enumerate(permutations(steps))
    return [pytest.param(order, marks=[pytest.mark.thorough] * bool(n)) for n, order in orders]


@pytest.mark.parametrize("order", orders_of("early zip", "late pair", "early worksheet"))
def test_files_that_a_zip_had_before_their_time_are_not_charged_for_it(strict, order):
    steps = {
        "early zip": lambda: [zip_at("05 10:00")],
        "late pair": lambda: [zip_at("09 10:00"), *sheet_at(strict, "09 10:00", 8)],
        "early worksheet": lambda: [zip_at("05 10:00", WEIS_WORK), *sheet_at(strict, "05 10:00")],
    }
    for count, step in enumerate(order, 1):
        strict.run("collect", A, *steps[step]())
        if {*order[:count]} == {"early zip", "late pair"}:
            assert score(strict) == ASKED
    assert score(strict) == "18"


def test_only_the_undoing_of_the_earlier_zip_lets_a_late_time_stand(strict):
    strict.run("collect", A, zip_at("09 10:00"), *sheet_at(strict, "09 10:00", 8))
    strict.run("collect", A, zip_at("06 10:00"))
    assert score(strict) == ASKED
    strict.run("collect", A, "--undo")
    assert score(strict) == "12.6"


def test_files_that_were_saved_again_in_time_raise_no_question(strict):
    strict.run("collect", A, zip_at("03 10:00"))
    said = give(strict, "together", zip_at("09 10:00"), sheet_at(strict, "09 10:00"))
    assert score(strict) == "18" and "out of date" not in said


@pytest.mark.parametrize("order", [1, -1])
def test_a_group_s_extension_covers_a_member_s_email(strict, order):
    rows = moodle_rows(PEOPLE, absent=[11, 12, 13])
    for row, group in zip(rows, ("Group", "Red Team", "Red Team", "Blue Team")):
        row.insert(4, group)
    rows[2][3] += " - Extension granted until: Friday, 9 October 2026, 5:00 PM"
    emails = {"aito.ipynb": b"18", "wchen2.ipynb": b"18"}
    for sheet in (strict.sheet(rows), ())[::order]:
        strict.collect(emails, *sheet)
    for student in ("aito", "wchen2"):
        strict.run("term", "time", A, student, "2026-10-08 09:00")
    assert [scores(strict)[student] for student in ("aito", "wchen2")] == ["18", "12.6"]


def test_those_who_have_one_marker_are_no_group(strict):
    header = ["ID", "Vollständiger Name", "E-Mail-Adresse", "Status", "Bewerter/in", "Bewertung"]
    header += ["Bestwertung", "Status des Bewertungsworkflows", "Bewertung kann geändert werden"]
    header += ["Zuletzt geändert (Abgabe)", "Zuletzt geändert (Bewertung)"]
    rows = [[*r[:4], "Eva Roth", *r[4:6], "", *r[6:9]] for r in moodle_rows(PEOPLE[:2], [11])[1:]]
    strict.collect(WEIS_WORK, *strict.sheet([header, *rows]))
    strict.grade_by_number()
    assert strict.totals()["aito@example.edu"] == "0"


@pytest.mark.parametrize(
    ("cell", "is_group"),
    [
        ("Inte medlem i någon grupp, kan därför inte ladda upp fil", False),
        ("Ana Ito, Wei Chen, Bo Li, Cy Lund", True),
        ("Groupe 3 du lundi 14 h 30", True),
    ],
)
def test_a_notice_with_no_full_stop_is_no_group_but_a_long_name_is(teacher, cell, is_group):
    rows = moodle_rows([(11, "Ana Ito", "aito")])
    rows[0].insert(4, "Group")
    rows[1].insert(4, cell)
    (person,) = read_sheet(Path(teacher.sheet(rows)[1])).people
    assert person.group == cell * is_group
