"""Regrading, being killed, and what a person has entered by hand."""

import json
import os
import shutil
import subprocess
import time
from contextlib import suppress

import psutil
import pytest
from nbformat.v4 import new_markdown_cell

from autograder.errors import Refusal
from autograder.files import digest_of, files_in
from autograder.record.results import load_result
from tests.grading.support import (
    BIN,
    FIRST,
    SECOND,
    THIRD,
    Classroom,
    define,
    labelled,
    needs_sandbox,
    three_points,
)

pytestmark = [needs_sandbox, pytest.mark.slow]

WRONG = define(SECOND, "return 0")


@pytest.fixture
def room(tmp_path):
    room = Classroom(tmp_path / "course")
    room.solved, room.blank = room.assign(three_points())
    return room


def stale(room, student):
    return sorted(cell for (who, cell), m in room.marks().items() if who == student and m.on_hold)


def test_only_what_changed_is_graded_again(room):
    for student in ("worse", "unreadable", "same"):
        room.submit(student, room.solved())
    room.grade()
    room.submit("worse", room.solved().set(SECOND, WRONG))
    room.submit("unreadable", "{")
    assert "1 graded, 1 unchanged, 0 repaired, 1 needs review" in room.grade().stdout
    expected = [[1, 0, 1], [None] * 3, [1, 1, 1]]
    assert [room.points(student) for student in ("worse", "unreadable", "same")] == expected

    (room.root / "gradebook.db").unlink()
    shutil.rmtree(room.root / "autograded" / "worse" / "hw")
    assert "1 graded, 1 unchanged" in room.grade().stdout
    assert [room.points(student) for student in ("worse", "unreadable", "same")] == expected

    harder = three_points()
    harder.cells[3].source = harder.cells[3].source.replace(
        "return", "if not n: return\n    return"
    )
    harder.cells[4].source += f"\nassert {FIRST}(0, 1) is None"
    room.assign(harder)
    said = room.grade().stdout
    assert "hw: 2 graded, 2 repaired" in said
    assert f"Scores that changed (2)\n  same, hw: -1 ({FIRST} 1 to 0)\n  worse, hw: -1" in said
    assert room.points("same") == [0, 1, 1]


def test_manual_marks_survive_and_are_flagged_when_the_answer_changes(room):
    def going_on(rest):
        paper = room.solved().set("why", "My answer:")
        return paper.add(rest, after="why", new=new_markdown_cell)

    for student in ("same", "changed", "unreadable"):
        room.submit(student, room.solved() if student != "unreadable" else "{")
    room.submit("went on", going_on("No idea."))
    room.grade()
    assert [place.text for place in room.exercise("went on", "why").elsewhere] == ["No idea."]
    room.mark("went on", "why", 0, "No reason given.")
    room.submit("went on", going_on("Each update moves once."))
    for student in ("same", "changed"):
        room.mark(student, "why", 1.5)
        room.comment(student, SECOND, "Neat")
    for cell in (f"{FIRST}_check", f"{SECOND}_check", f"{THIRD}_check", "why"):
        room.mark("unreadable", cell, 1)
    room.submit("same", room.solved().wrap(THIRD, after="\n# Checked."))
    room.submit("changed", room.solved().set(SECOND, WRONG).set("why", "Another answer."))

    for options in ((), ("--force",)):
        done = room.grade("--json", *options)
        assert (stale(room, "same"), stale(room, "changed")) == ([], [f"{SECOND}_check", "why"])
        assert stale(room, "went on") == ["why"]
        grades = room.grades("manual_score, needs_manual_grade")
        assert (grades["same", "why"], grades["changed", "why"]) == ((1.5, 0), (1.5, 1))
        assert grades["changed", f"{SECOND}_check"] == (None, 1)
        assert room.sql("SELECT count(*) FROM comment WHERE manual_comment = 'Neat'") == [(2,)]
        assert f"changed, hw: {SECOND} (changed since it was marked), why" in done.stderr
        assert "0 needs review" in done.stderr
    assert [r["points"] for r in json.loads(done.stdout) if r["exercise"] == "why"] == [
        None,
        1.5,
        1,
        None,
    ]

    room.mark("changed", "why", 2)
    room.grade("--no-sandbox")  # It has nothing to run.
    assert stale(room, "changed") == [f"{SECOND}_check"]


def test_cells_can_come_and_go_unless_a_manual_score_would_be_lost(room):
    room.submit("ann", room.solved())
    room.grade()
    room.mark("ann", "why", 2)
    changed = three_points()
    changed.cells[4] = labelled("new", f"assert {FIRST}(1, 1) == 1", points=4, locked=True)
    room.assign(changed)
    room.grade()
    assert room.grades()["ann", "new"] == 4 and ("ann", f"{FIRST}_check") not in room.grades()

    del changed.cells[-2]
    room.assign(changed)
    assert "why of hw has manual scores" in room.grade(succeeds=False).stderr
    assert room.grades("manual_score")["ann", "why"] == 2


@pytest.mark.thorough
def test_killed_at_any_stage_it_resumes_to_the_same_files_and_grades(room, tmp_path):
    chance = (
        "import random, numpy as np\n"
        "print(random.random(), np.random.rand(), np.random.default_rng().random(), {*'abcdef'})\n"
        "object()"
    )
    for number in range(70):
        paper = room.solved().add(chance)
        room.submit(f"s{number:02}", paper.set(SECOND, WRONG) if number % 3 else paper)
    submitted = digest_of(files_in(room.root / "submitted", ()))
    control = Classroom(tmp_path / "control")
    shutil.copytree(room.root, control.root, dirs_exist_ok=True)
    control.grade("--jobs", "1")

    # Each run is killed as soon as it has got one step further than the last: the command alone
    # or with all its processes, first in a new class and then while replacing results.
    signs = [
        "autograded/.lock",
        "record.db",
        "record.db-journal",
        "gradebook.db",
        "autograded/s00/.hw.new",
    ]
    signs += ["autograded/s20/hw", "gradebook.db-journal", "autograded/s00/.hw.json"]
    for number, sign in enumerate(signs):
        kill_when(room, (room.root / sign).exists, whole_family=number % 2)
    room.grade()
    room.mark("s01", "why", 1.5, "Neat")
    control.mark("s01", "why", 1.5, "Neat")
    for sign in ("s03/.hw.old", "s30/.hw.new", "s01/..hw.json.partial"):
        kill_when(room, (room.root / "autograded" / sign).exists, True, "--force")

    room.grade("--jobs", "3")
    assert room.marks() == control.marks()
    assert digest_of(files_in(room.root / "submitted", ())) == submitted
    ours, theirs = (files_in(r.root / "autograded", [".lock"]) for r in (room, control))
    assert digest_of(ours) == digest_of(theirs)


def kill_when(room, condition, whole_family, *options):
    """A moment that is too brief to be caught lets the run finish, which must be harmless too."""
    command = [BIN / "descent", "grade", *options]
    environment = os.environ | {"TMPDIR": str(room.root.parent)}
    process = psutil.Popen(command, cwd=room.root, stdout=subprocess.DEVNULL, env=environment)
    while not condition():
        if process.poll() is not None:
            assert process.returncode == 0
            return
        time.sleep(0.0005)
    family = process.children(recursive=True)
    for member in [process, *family * whole_family]:
        with suppress(psutil.NoSuchProcess):
            member.kill()
    process.wait()
    deadline = time.monotonic() + 120
    while any(map(alive, family)):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_result_of_version_1_opens_and_a_newer_one_is_refused(tmp_path):
    path = tmp_path / "result.json"
    stored = """{"assignment": "hw", "student": "ann", "submission_digest": "a",
        "tests_digest": "b", "version": 1, "notebooks": [{"name": "hw", "file": "hw.ipynb",
        "review": null, "repairs": ["Put back."], "answers": {"f": "c"},
        "exercises": [{"name": "f", "notebook": "hw",
        "cell": "f_check", "max_points": 2.0, "points": 0.0, "manual": false, "attempted": true,
        "message": "m", "mistake": "sign", "advice": "a", "section": "s", "fingerprint": "d",
        "answer_cell": "f", "answer": "def f(): ...", "stale_comment": false}]}]}"""
    path.write_text(stored)
    result = load_result(path)
    assert (result.repairs, result.exercises[0].mistake) == (["Put back."], "sign")
    path.write_text(stored[:99])
    assert load_result(path) is None
    path.write_text(stored.replace('"version": 1', '"version": 4'))
    with pytest.raises(Refusal, match="newer version"):
        load_result(path)


def test_what_an_instructor_can_put_right_gets_one_sentence(room):
    def refusal(*args):
        [sentence] = room.grade(*args, "--no-sandbox", succeeds=False).stderr.splitlines()
        return sentence

    assert json.loads(room.grade("--json", "--no-sandbox").stdout) == []
    assert refusal("hw9") == "There is no assignment hw9; the course has hw."
    room.submit("ann", room.solved())
    room.submit("zo\udceb", room.solved())
    said = room.grade().stdout
    assert "Not graded: rename 'zo" in said and "1 graded" in said
    (room.root / "gradebook.db").write_text("not a database, but long enough to be read as one")
    assert refusal().endswith("writes the gradebook again.")
    (room.root / "gradebook.db").unlink()
    (room.root / "source" / "hw" / "hw.ipynb").write_text("{")
    assert "hw.ipynb cannot be used for grading" in refusal()
    shutil.rmtree(room.root / "source")
    assert "has no assignments" in refusal()
