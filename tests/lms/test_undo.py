"""Undoing any of several collects leaves the class as if that one had never come.

A notebook holds only its score. The files disagree as much as real ones can.
"""

import os
import random
import re
import shutil
from pathlib import Path

import pytest

from autograder.classroom import open_record
from autograder.hub.gradebook_names import record_students
from autograder.hub.site import Identity
from autograder.intake.collecting import take_in_gradebook
from autograder.rules.facts import FOLDER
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
from tests.record.test_moved_work import mark_all

strict, new_exam = test_one_record.strict, test_rosters.new_exam
SEEDS = range(1, int(os.environ.get("DESCENT_TEST_SEEDS", 30)) // 5)
PEOPLE = [(11, "Ana Ito", "aito"), (12, "Wei Chen", "wchen"), (13, "Ola Nowak", "onowak")]


def canvas(rng, people):
    files, rows = {}, canvas_rows(people)
    for (number, name, _), row in zip(people, rows[3:]):
        start, upload = name.replace(" ", "").lower() + rng.choice(["", "_LATE"]), rng.randint(1, 2)
        files[f"{start}_{number}_{number}{upload}_{NOTEBOOK}"] = f"{7 * upload}".encode()
        row[6] = rng.choice(["", "", "EX"])
    return files, rows


def moodle(rng, people):
    files, rows = {}, moodle_rows(people)
    for (number, name, _), row in zip(people, rows[1:]):
        day = rng.choice([4, 8])
        files[f"{name}_{number}_assignsubmission_file/{NOTEBOOK}"] = f"{2 * day}".encode()
        row[3] += rng.choice(["", " - Extension granted until: 7 October 2026, 5:00 PM"])
        row[7] = f"2026-10-0{day} 09:00"
    return files, rows


def moodle_groups(rng, people):
    rows, day = moodle_rows(people), rng.choice([4, 8])
    teams = [rng.choice("AB") for _ in people]
    for row, team in zip(rows, ["Group", *(f"Team {team}" for team in teams)]):
        row[7] = row[7] if team == "Group" else f"2026-10-0{day} 09:00"
        row.insert(4, team)
    return {f"Team {t}_{ord(t)}_assignsubmission_file/{NOTEBOOK}": b"%d" % day for t in teams}, rows


def blackboard(rng, people):
    files, rows = {}, blackboard_rows(people)
    for (*_, login), row in zip(people, rows[1:]):
        day = rng.choice([4, 8])
        stem = f"Week_{login}_attempt_2026-10-0{day}-09-00-00"
        files |= {f"{stem}_{NOTEBOOK}": f"{2 * day}".encode(), f"{stem}.txt": b""}
        row[4] = rng.choice(["Yes", "Yes", "No"])
    return files, rows


def brightspace(rng, people):
    sent = [("4, 2026 900 AM/x.ipynb", b"9"), ("4, 2026 1000 AM/x.ipynb", b"18")]
    sent += [("4, 2026 1100 AM/plot.png", b""), ("8, 2026 900 AM/x.ipynb", b"17")]
    files = {
        f"7{number}-9 - {name} - Oct {rest}": data
        for number, name, _ in people
        for rest, data in rng.sample(sent, 2)
    }
    return files, brightspace_rows(people)


def state(teacher):
    """The class by their ids, since a folder keeps the name that it was first given."""
    teacher.grade_by_number()
    with open_record() as record:
        known = [alias for alias in record.aliases if alias.system != FOLDER]
        who = {s.id: sorted(a.key for a in known if a.student == s.id) for s in record.students}
        work = [
            (who[a.owner], a.time, a.possible_times, a.fault, a.lms_says, a.digest)
            for a in record.attempts
            if not a.discarded
        ]
        people = [(who[s.id], s.name, s.email, s.role, s.listed) for s in record.students]
        granted = [(who[each.student], each.by) for each in record.allowances]
    totals = teacher.totals().values() if work else ()
    return [sorted(map(str, each)) for each in (people, work, granted, totals)]


@pytest.mark.parametrize("lms", [canvas, moodle, moodle_groups, blackboard, brightspace])
@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.thorough) for n in SEEDS)])
def test_an_undone_collect_might_never_have_come(strict, monkeypatch, lms, seed):
    rng, steps = random.Random(f"{lms.__name__} {seed}"), []
    never = shutil.copytree(strict.root, strict.root.with_name("never"))
    for _ in range(4):
        files, rows = lms(rng, rng.sample(PEOPLE, 2))
        steps.append((files, rng.random() < 0.7 and rows))

    def collect(files, rows):
        said = strict.collect(files, *strict.sheet(rows) if rows else (), "--anyway")
        return re.search(r"--undo (\d+)", said)

    numbers = {found[1]: step for step in steps if (found := collect(*step))}
    for number in rng.sample(list(numbers), rng.randint(1, 2)):
        strict.run("collect", A, "--undo", number)
        del numbers[number]
    after = state(strict)
    monkeypatch.chdir(never)
    for step in numbers.values():
        collect(*step)
    assert after == state(strict)


def test_undoing_a_sound_download_brings_back_the_damaged_one(strict):
    strict.collect({"itoana_11_51_x.zip": b"cut short"})
    strict.collect({f"itoana_11_51_{NOTEBOOK}": b"18"})
    strict.run("collect", A, "--undo")
    assert [each.discarded for each in strict.attempts()["itoana-11"]] == [False]


def test_a_typed_time_and_a_discard_hold_when_undone_work_comes_again(strict):
    sent = [("aito", "08", b"18"), ("wchen", "03", b"9"), ("wchen", "04", b"0")]
    files = {f"Week_{u}_attempt_2026-10-{day}-09-00-00_{NOTEBOOK}": data for u, day, data in sent}
    strict.collect(files)
    strict.run("term", "time", A, "aito", "2026-10-05 10:00")
    strict.run("term", "discard", A, "wchen", "--attempt", 2)
    strict.run("collect", A, "--undo")
    strict.collect(files)
    strict.grade_by_number()
    assert strict.scores() == {"aito": "18", "wchen": "9"}


def test_a_typed_time_holds_when_a_sound_download_mends_a_damaged_one_again(strict):
    name = "Week_aito_attempt_2026-10-08-09-00-00_work.zip"
    strict.collect({name: b"cut short"})
    strict.collect(sound := {name: zipped({NOTEBOOK: b"18"})})
    strict.run("term", "time", A, "aito", "2026-10-05 10:00")
    strict.run("collect", A, "--undo")
    strict.collect(sound)
    strict.grade_by_number()
    assert strict.scores() == {"aito": "18"}


def test_two_whom_a_wrong_gradebook_joined_are_parted_with_their_later_marks(strict):
    strict.add_assignment("04_next")
    strict.collect({"wchen.ipynb": b"18"}, assignment="04_next")
    strict.collect({f"itoana_11_51_{NOTEBOOK}": b"9"})
    strict.run("export", A, *strict.sheet(canvas_rows([(11, "Ana Ito", "wchen")])))
    assert len([*Path("submitted").glob("[!.]*")]) == 1
    mark_all(strict, 12)
    strict.run("collect", A, "--undo", "lms.csv")
    strict.grade_by_number()
    assert strict.totals() == {"itoana-11": "33.33", "wchen": "50"}


@pytest.mark.parametrize(
    "steps",
    ["canvas sheet plain", "plain sheet canvas", "sheet canvas plain", "sheet plain canvas"],
)
@pytest.mark.parametrize("is_wrong", [True, False])
def test_later_work_is_parted_from_a_student_whom_only_an_undone_gradebook_gave_it(
    strict, steps, is_wrong
):
    strict.add_assignment("04_next")
    login = "wchen" if is_wrong else "aito"
    for step in steps.split():
        if step == "sheet":
            with open_record() as record:
                strict.sheet(canvas_rows([(11, "Ana Ito", login)]))
                take_in_gradebook(record, A, Path("lms.csv"))
        elif step == "plain":
            strict.collect({f"{login}.ipynb": b"18"}, assignment="04_next")
        else:
            strict.collect({f"itoana_11_51_{NOTEBOOK}": b"9"})
    strict.run("collect", A, "--undo", "lms.csv")
    strict.grade_by_number()
    assert sorted(strict.totals().values()) == ["25", "50"]
    strict.run("export", A, *strict.sheet(canvas_rows(PEOPLE[:2])))
    totals = {row["name"]: row["total"] for row in strict.exported("--totals").values()}
    assert totals == dict(zip(("Ana Ito", "Wei Chen"), ("25", "50") if is_wrong else ("75", "0")))
    strict.run("collect", "04_next", "--undo")
    assert sorted(strict.totals().values()) == ["0", "50"]


@pytest.mark.parametrize("is_renamed", [True, False])
def test_a_typed_time_that_is_undone_follows_a_renamed_assignment_and_no_other(strict, is_renamed):
    strict.collect({f"Week_wchen_attempt_2026-10-04-09-00-00_{NOTEBOOK}": b"9"})
    strict.collect(late := {f"Week_aito_attempt_2026-10-08-09-00-00_{NOTEBOOK}": b"18"})
    strict.run("term", "time", A, "aito", "2026-10-05 10:00")
    strict.run("collect", A, "--undo")
    if is_renamed:
        for folder in ("source", "release", "submitted/wchen"):
            Path(folder, A).rename(Path(folder, "03_new"))
    else:
        strict.add_assignment("03_new")
    strict.collect(late, assignment="03_new")
    (attempt,) = strict.attempts("03_new")["aito"]
    assert attempt.time.day == (5 if is_renamed else 8)


def test_a_sender_who_was_parted_from_a_namesake_goes_with_their_work(strict):
    strict.collect({"aito.ipynb": b"9"}, *strict.sheet(brightspace_rows(PEOPLE[:2])))
    strict.collect({f"72-9 - Wei Chen - Oct 4, 2026 900 AM/{NOTEBOOK}": b"18"})
    strict.run("export", *strict.sheet(brightspace_rows([*PEOPLE[:2], (14, "Wei Chen", "wei")])))
    strict.run("collect", A, "--undo")
    strict.grade_by_number()
    assert sorted(strict.totals().values()) == ["0", "0", "50"]


def test_a_student_keeps_the_login_of_their_seat_and_their_place_on_the_hub(strict, new_exam):
    strict.collect({f"itoana_11_51_{NOTEBOOK}": b"9"})
    strict.run("export", *strict.sheet(canvas_rows(PEOPLE)))
    new_exam("midterm", "aito\n")
    with open_record() as record:
        record_students(record, {"wchen": Identity("wchen")})
    strict.run("collect", A, "--undo", "lms.csv")
    with open_record() as record:
        assert {s.folder: s.listed for s in record.students} == {"itoana-11": False, "wchen": True}
        assert [student.folder for student in record.find("aito")] == ["itoana-11"]
