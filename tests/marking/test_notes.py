"""Notes and comments that belong with a written answer. The work is synthetic."""

import pytest
from nbformat.v4 import new_markdown_cell

from tests.grading.support import Classroom, labelled, needs_sandbox, notebook_of

pytestmark = [needs_sandbox, pytest.mark.slow]


def test_a_mark_is_for_the_other_notebook_s_notes_and_keeps_a_waiting_comment(
    tmp_path, monkeypatch, tab
):
    room = Classroom(tmp_path / "course")
    monkeypatch.chdir(room.root)
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path / "jupyter"))
    one, _ = room.assign(notebook_of(labelled("q", "Model.", new_markdown_cell, 2, solution=True)))
    two, _ = room.assign(notebook_of(labelled("t", "assert 1", points=1, locked=True)), name="two")

    def hand_in(**notes):
        for student, note in notes.items():
            files = {"hw.ipynb": one().set("q", "See part two.")}
            room.submit(student, files | {"two.ipynb": two().add(note, new=new_markdown_cell)})
        room.grade()

    hand_in(ann="It is luck.", bob="It is the rate.")
    page = tab(assignment="hw", queue="hw/q")
    assert "It is luck." in page.find("ann")
    page.give(points=0, comment="No.")
    assert room.scores() == {"ann": 1, "bob": None}

    hand_in(ann="It makes fewer updates.")
    assert room.scores()["ann"] is None
    room.comment("ann", "q", "Better.")
    page.find("ann")
    page.give(points=2)
    assert (room.scores()["ann"], room.marks()["ann", "q"].comment) == (3, "Better.")
