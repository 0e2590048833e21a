"""Blank code and held answers: what keeps its mark or comment, and what needs no review."""

import csv

import pytest
from nbformat.v4 import new_markdown_cell

from tests.grading.support import FIRST, Classroom, labelled, notebook_of, three_points
from tests.lms.synthetic import zipped


@pytest.fixture
def room(tmp_path, monkeypatch):
    room = Classroom(tmp_path / "course")
    monkeypatch.chdir(room.root)
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path / "jupyter"))
    return room


def test_a_mark_on_blank_code_is_not_dropped_in_an_earlier_attempt_that_counts(room):
    source = three_points(asserts=True)
    del source.cells[-3:]
    solved, blank = room.assign(source)

    def paper():
        work = solved().set(FIRST, blank()[FIRST].source)
        return work.add("Divide n by the size and round up.", FIRST, new_markdown_cell)

    for day, work in ((1, paper()), (7, paper().add("print('done')"))):
        name = f"hw_ann_attempt_2026-01-0{day}-09-00-00_hw.ipynb"
        (room.root / "d.zip").write_bytes(zipped({name: work.bytes()}))
        room.run("descent", "collect", "hw", "d.zip")
    room.run("descent", "term", "due", "hw", "2026-01-02 10:00")
    room.run("descent", "term", "late", "--percent-per-day", "10")
    room.grade()
    assert room.scores() == {"ann": 2}
    room.mark("ann", f"{FIRST}_check", 1)
    room.grade()
    assert room.scores()["ann"] is None


def test_a_name_that_the_test_sets_itself_needs_no_review(room):
    def source(demo):
        answer = "def f(v):\n    ### BEGIN SOLUTION\n    return v\n    ### END SOLUTION"
        return notebook_of(
            labelled("demo", demo, locked=True),
            labelled("task", "## Write f", new_markdown_cell, locked=True),
            labelled("f", answer, solution=True),
            labelled("f_check", "r = f(1)\nassert r == 1", points=1, locked=True),
        )

    _, blank = room.assign(source("print(1, 2)"))
    room.submit("ann", blank().set("demo", "for r in (1, 2):\n    print(r)"))
    room.grade()
    assert room.scores() == {"ann": 0}


def test_a_share_that_is_read_twice_keeps_a_waiting_comment(room):
    one, _ = room.assign(notebook_of(labelled("q", "Model.", new_markdown_cell, 2, solution=True)))
    room.submit("ann", one().set("q", "It is luck."))
    room.grade()
    room.mark("ann", "q", 0)
    room.grade()
    room.submit("ann", one().set("q", "It makes fewer updates."))
    room.grade()
    room.run("descent", "mark", "hw", "--share", "bo.csv")
    room.comment("ann", "q", "Better.")
    with open("bo.csv", encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file))
    rows[1][rows[0].index("Points")] = "2"
    with open("bo.csv", "w", newline="") as file:
        csv.writer(file).writerows(rows)
    for _ in range(2):
        room.run("descent", "mark", "hw", "--read", "bo.csv")
        room.grade()
        assert room.sql("SELECT manual_comment FROM comment") == [("Better.",)]
