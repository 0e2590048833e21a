"""A mark belongs to the answer and the maximum that it was given for."""

import shutil

import pytest
from nbformat.v4 import new_markdown_cell

from tests.grading.support import (
    FIRST,
    SECOND,
    THIRD,
    Classroom,
    Paper,
    define,
    labelled,
    needs_sandbox,
    three_points,
)
from tests.released_class import ASSIGNMENT, COMMENTS, SCORES, unpack_released_class

pytestmark = [needs_sandbox, pytest.mark.slow]

WHY, TEST = ("ann", "why"), ("ann", f"{SECOND}_check")


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    """Ann has 1.5 of 2 for her written answer, and a wrong answer overruled to 1 of 1."""
    room = Classroom(tmp_path_factory.mktemp("marked"))
    solved, _ = room.assign(three_points())
    room.paper = solved().set(SECOND, define(SECOND, "return 0"))
    room.submit("ann", room.paper)
    room.grade()
    room.mark("ann", "why", 1.5, "Neat")
    room.mark("ann", TEST[1], 1)
    assert room.scores() == {"ann": 4.5}
    return room


@pytest.fixture
def room(marked, tmp_path):
    room = marked.copy_to(tmp_path / "course")
    room.paper = lambda: Paper(marked.paper.notebook)
    return room


def reweight(room, **points):
    source = Paper(three_points())
    for cell, value in points.items():
        source[cell].metadata.nbgrader.points = value
    room.assign(source.notebook)


def test_marks_keep_their_share_when_the_points_change(room):
    reweight(room, why=1, **{TEST[1]: 2})
    assert room.scores() == {"ann": None}
    assert "why is now worth 1, not 2, so 1 manual score was rescaled" in room.grade().stdout
    assert [room.marks()[place].points for place in (WHY, TEST)] == [0.75, 2]
    reweight(room, why=0)
    room.grade()
    assert room.scores() == {"ann": 3}
    reweight(room)
    room.grade()
    assert (room.marks()[WHY].points, room.marks()[WHY].comment) == (1.5, "Neat")


def test_a_mark_keeps_its_share_if_nbgrader_changed_the_maximum_under_it(room):
    reweight(room, why=4)
    room.sql("UPDATE grade_cells SET max_score = 4 WHERE max_score = 2")
    room.grade()
    assert (room.scores(), room.grades("manual_score")[WHY]) == ({"ann": 6}, 3)


def test_a_mark_waits_for_a_new_answer_and_comes_back_with_the_old_one(room):
    room.submit("ann", room.paper().set("why", "No idea."))
    shutil.rmtree(room.root / "autograded" / "ann")
    room.grade()
    marks = room.marks()
    assert (marks[WHY].points, marks[WHY].comment, marks[TEST].points) == (None, "", 1)

    room.mark("ann", "why", 0, "Try again")
    room.submit("ann", room.paper())
    assert "ann, hw: +1.5 (why 0 to 1.5)" in room.grade().stdout
    assert room.marks()[WHY].comment == "Neat"


def test_resolve_in_formgrader_gives_a_new_answer_the_old_one_s_mark(room):
    room.submit("ann", room.paper().set("why", "Nearly the same."))
    room.grade()
    room.comment("ann", "why", "Neater")
    assert room.scores() == {"ann": None}
    room.sql("UPDATE grade SET needs_manual_grade = 0")
    assert (room.scores(), room.marks()[WHY].comment) == ({"ann": 4.5}, "Neater")


@pytest.mark.parametrize("lost", ["record.db", "record.db*", "gradebook.db*"])
def test_the_marks_outlive_the_record_or_the_gradebook(room, lost, capsys):
    for path in room.root.glob(lost):
        path.unlink()
    assert (room.scores(), room.marks()[WHY].comment) == ({"ann": 4.5}, "Neat")
    assert ("restored from record.db.copy" in capsys.readouterr().err) == (lost == "record.db")
    room.grade()
    assert room.grades("manual_score")[WHY] == 1.5


def test_a_cell_whose_mark_is_only_in_the_record_cannot_be_renamed(room):
    (room.root / "gradebook.db").unlink()
    source = Paper(three_points())
    source[TEST[1]].metadata.nbgrader.grade_id = "renamed"
    room.assign(source.notebook)
    for command in ("release", "grade"):
        said = room.run("descent", command, succeeds=False).stderr
        assert f"{TEST[1]} of hw has manual scores" in said
    assert not (room.root / "release").exists()


def test_an_edit_of_given_code_leaves_the_marks_standing_as_they_were_last_given(room):
    def give(code):
        room.assign(Paper(three_points()).add(code, after="setup").notebook)
        (room.root / "source/hw/tools.py").write_text(code)
        room.grade()

    paper = room.paper().set(SECOND, define(SECOND, "return wrong")).add("wrong = 0", after="setup")
    room.submit("ann", {"hw.ipynb": paper, "tools.py": "wrong = 0"})
    give("wrong = 0")
    for code, score in (("wrong = 0  # For now.", 0.5), ("wrong = 0", 0.25)):
        room.mark(*TEST, score)
        give(code)
        assert room.scores() == {"ann": 3.5 + score}


def test_a_score_that_was_corrected_after_a_regrade_does_not_come_back(room):
    def give(code):
        room.assign(Paper(three_points()).add(code, after="setup").notebook)
        (room.root / "source/hw/notes.txt").write_text(code)
        room.grade()

    room.submit("ann", {"hw.ipynb": room.paper(), "notes.txt": "# Write here."})
    give("# Write here.")
    give("# Write below.")  # Her copy of the notes now counts as part of her answer.
    room.mark(*WHY, 0.5)
    assert room.scores() == {"ann": 3.5}
    (room.root / "submitted/ann/hw/notes.txt").unlink()
    room.grade()
    assert room.scores() == {"ann": None}
    assert room.marks()[WHY].on_hold.adjustment == 0.5


def test_a_comment_that_only_the_gradebook_holds_keeps_its_cell_in_source(room):
    spare = labelled("spare", "pass", solution=True)
    source = three_points()
    source.cells.append(spare)
    room.assign(source)
    room.grade()
    room.comment("ann", "spare", "Thank you.")
    room.assign(three_points())
    assert "spare of hw has manual scores or comments" in room.grade(succeeds=False).stderr
    assert not any("Thank" in each.comment for each in room.marks().values())


def test_stock_nbgrader_s_scores_stand_whatever_is_behind_their_answers(tmp_path):
    room, source = Classroom(tmp_path / "course", stock=True), three_points(asserts=True)
    source.cells += [
        labelled("use", f"print({FIRST}(9, 2))", points=2, solution=True),
        labelled("style", "Be tidy.", new_markdown_cell, 2, task=True, locked=True),
    ]
    solved, blank = room.assign(source)
    paper = solved().set(SECOND, define(SECOND, "return wrong")).add("wrong = 0", after="setup")
    paper.set(THIRD, blank()[THIRD].source)
    room.submit("ann", {"hw.ipynb": paper, "notes.txt": "My working."})
    room.autograde()
    scores = {TEST[1]: 0.5, f"{THIRD}_check": 0.25, "why": 1.5, "use": 1, "style": 2}
    for cell, score in scores.items():
        room.mark("ann", cell, score)
    room.comment("ann", SECOND, "Nearly.")
    changed = room.copy_to(tmp_path / "changed")
    room.grade()
    assert {cell: room.marks()["ann", cell].points for cell in scores} == scores

    for cell in scores:
        room.mark("ann", cell, 0.75)
    shutil.rmtree(room.root / "autograded")
    room.grade()
    assert {room.marks()["ann", cell].points for cell in scores} == {0.75}
    (room.root / "submitted/ann/hw/notes.txt").unlink()  # Only the text that stock showed is left.
    room.grade()
    assert room.marks()[WHY].on_hold.adjustment == 0.75

    changed.submit("ann", paper.add("wrong = 1"))  # It is not what stock nbgrader showed.
    changed.grade()
    assert [changed.marks()["ann", cell].points for cell in (TEST[1], "style")] == [None, None]
    assert changed.marks()["ann", TEST[1]].on_hold.comment == "Nearly."


@pytest.fixture
def old(tmp_path):
    room = Classroom(tmp_path / "course")
    unpack_released_class(room.root)
    return room


def comments(room):
    marks = room.marks(ASSIGNMENT)
    given = {place: each.mark or each.on_hold for place, each in marks.items()}
    return {place: mark.comment for place, mark in given.items() if mark and mark.comment}


def test_a_class_from_the_first_release_opens_whole_and_regrades_to_the_same(old):
    assert (old.scores(ASSIGNMENT), comments(old)) == (SCORES, COMMENTS)
    # That release gave a blank written answer 0. Now it waits, and nothing else moves.
    changes = f"changed (1)\n  berggus-7, {ASSIGNMENT}: +0 (fair_comparison 0 to no score)\n\n"
    assert changes in old.grade().stdout
    assert (old.scores(ASSIGNMENT), comments(old)) == (SCORES | {"berggus-7": None}, COMMENTS)


def test_without_its_result_files_its_marks_are_matched_to_the_graded_copies(old):
    for path in old.root.glob("autograded/*/.*.json"):
        path.unlink()
    shutil.rmtree(old.root / "autograded" / "lundcy-3")
    old.grade()
    scores = old.scores(ASSIGNMENT)
    assert (scores["itoana-1"], scores["okaforben-2"]) == (18.5, 15.5)
    assert (scores["lundcy-3"], scores["pazeli-5"], comments(old)) == (None, None, COMMENTS)
