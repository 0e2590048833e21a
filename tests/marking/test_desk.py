"""Marking a graded class through the page's own requests."""

import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from autograder.classroom import open_record
from autograder.errors import Refusal
from autograder.marking import actions
from autograder.record.grades import class_grades
from tests.grading.support import Classroom, labelled, notebook_of
from tests.lms.synthetic import NOTEBOOK, A, zipped
from tests.marking.conftest import enter
from tests.marking.synthetic_class import (
    ID,
    WRITTEN,
    edit_source,
    given,
    picture,
    scores,
    text_of,
    with_picture,
    writing,
)
from tests.notebooks import cells_by_id
from tests.released_class import SCORES, unpack_released_class

pytestmark = pytest.mark.slow


def hand_in(student, content):
    folder = Path("submitted", student, A)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / NOTEBOOK).write_bytes(content)


def test_identical_answers_and_blanks_are_marked_once(teacher, tab):
    ana, met = tab(), []
    while answer := ana.show():
        met.append(answer)
        ana.give(1)
    assert len(met) == 9 and set(scores().values()) == {1}
    assert sum("2 identical" in answer for answer in met) == 2
    near = [number for number, answer in enumerate(met) if "sixteen times as many" in answer]
    assert near[1] == near[0] + 1 and all("Close to a classmate" in met[n] for n in near)
    assert sum("Close to the model answer" in answer for answer in met) == 1
    assert not any(
        name in answer for answer in met for name in ("Test,", "fay_", "kit_", "testada")
    )


def test_a_blank_shows_what_else_was_handed_in(teacher, tab):
    ana = tab()
    assert '<img src="data:image' in ana.find("Fay") and len(ana.mark["ids"]) == 1
    assert "Nothing was written" in ana.find("Dee") and len(ana.mark["ids"]) == 2
    assert "Test, Eli" in ana.show("at", names=True)


def test_the_same_words_about_different_pictures_or_notes_are_not_one_answer(new_teacher, tab):
    see = writing("See ![this](attachment:plot.png)")
    papers = [with_picture(see, picture(word)) for word in "aab"] + [writing("See my note.")]
    for note in ("Fewer updates.", "**Name:** Ada Test\nStudent ID: 7"):
        book = json.loads(papers[3])
        book["cells"].insert(1, {"cell_type": "markdown", "metadata": {}, "source": note})
        papers.append(json.dumps(book).encode())
    for number, paper in enumerate(papers):
        hand_in(f"s{number}", paper)
    new_teacher.run("grade")
    ana = tab()
    assert sorted(r["students"] for r in ana.ask("search", words="")["rows"]) == [1, 1, 2, 2]
    assert "Fewer updates." in ana.find("s4") and "Ada" not in ana.find("s5")


def test_an_answer_in_a_file_that_was_handed_out_is_shown_and_marked_apart(new_teacher, tab):
    for folder in ("source", "release"):
        Path(folder, A, "notes.txt").write_text("Write here.")
    for name, text in (("ada", "Fewer updates."), ("ben", "Write here."), ("cy", "Write here.")):
        hand_in(name, writing("It is in my notes."))
        Path("submitted", name, A, "notes.txt").write_text(text)
    new_teacher.run("grade")
    ana = tab()
    assert "Fewer updates." in ana.find("ada") and len(ana.mark["ids"]) == 1
    ana.give(1, 2, 3)
    assert "Write here." not in ana.find("ben") and len(ana.mark["ids"]) == 2

    Path("source", A, "notes.txt").write_text("The solution, which nobody was given.")
    Path("submitted", "ada", A, "notes.txt").write_text("No idea.")
    new_teacher.run("grade")
    assert "Write here." not in ana.find("ben")
    assert "The mark was 3" in ana.find("ada") and ana.mark["points"] is None


def test_code_that_is_marked_by_hand_is_one_answer_only_if_it_prints_the_same(new_teacher, tab):
    def as_code(content, source):
        book = json.loads(content)
        [cell] = [c for c in book["cells"] if c["metadata"]["nbgrader"]["grade_id"] == WRITTEN]
        cell |= {"cell_type": "code", "source": source, "outputs": [], "execution_count": None}
        return book

    for folder, source in (("source", "print(1)"), ("release", "raise NotImplementedError()")):
        path = Path(folder, A, NOTEBOOK)
        path.write_text(json.dumps(as_code(path.read_bytes(), source)))

    def hand_in_with(name, count, **code):
        book = as_code(writing("", **code), "print('Updates:', updates())")
        book["cells"][1:1] = map(new_code_cell, ("def updates(): return n", f"n = {count}"))
        hand_in(name, json.dumps(book).encode())

    for name, count in (("ada", 16_000), ("ben", 12), ("cy", 12)):
        hand_in_with(name, count)
    new_teacher.run("grade")
    ana = tab()
    assert "Updates: 16000" in ana.find("ada") and len(ana.mark["ids"]) == 1
    assert "Updates: 12" in ana.find("ben") and len(ana.mark["ids"]) == 2
    ana.give(points=1)
    hand_in_with("ben", 16_000)
    hand_in_with("cy", 12, total_updates="return 1")
    new_teacher.run("grade")
    assert "The mark was 1" in ana.find("ben") and ana.mark["points"] is None
    assert ana.find("cy") and ana.mark["points"] == 1


def test_a_mark_outlasts_changes_to_files_that_are_no_part_of_the_answer(new_teacher, tab):
    def hand_in_with(day, picture):
        for name, text in (("ada", "Fewer updates."), ("ben", "")):
            shutil.rmtree(Path("submitted", name), ignore_errors=True)
            hand_in(name, writing(text))
            (folder := Path("submitted", name, A, ".ipynb_checkpoints")).mkdir()
            book = new_notebook(cells=[new_code_cell("1", execution_count=day)])
            files = {picture: "drawn", "scratch.ipynb": json.dumps(book)}
            files |= {"timestamp.txt": f"2026-01-0{day} 10:00:00 UTC"}
            files |= dict.fromkeys(("submission_secret.txt", f"{folder.name}/a.txt"), str(day))
            for file, content in files.items():
                (folder.parent / file).write_text(content)
        new_teacher.run("grade")

    hand_in_with(1, "plot.png")
    ana = tab()
    for name in ("ada", "ben"):
        ana.find(name)
        ana.give(points=2)
    hand_in_with(2, "plot-1.png")
    assert [ana.find(name) and ana.mark["points"] for name in ("ada", "ben")] == [2, 2]


def test_a_students_link_opens_their_own_work_before_their_groups(teacher, tab):
    with open_record() as record, record.writing():
        ben = record.in_folder(ID["ben"]).id
        for name in ("ada", "cy"):
            [attempt] = record.attempts_at(A, own := record.in_folder(ID[name]).id)
            record.attempts.put(replace(attempt, members=(own, ben)))
    assert "Test, Ben" in tab().show("at", queue=f"/{ben}", names=True)


def test_two_markers_never_get_the_same_answer(teacher, tab, monkeypatch):
    ana, bo = tab("Ana"), tab("Bo")
    kept = ana.show()
    while answer := bo.show():
        assert answer != kept
        bo.give(points=0)
    assert bo.view["heldBy"] == ["Ana"]
    assert "<bdi>Ana</bdi></b> has this answer" in bo.show("at", ids=ana.place["ids"])
    monkeypatch.setattr(actions, "CLAIM_SECONDS", -1)  # As when her laptop has gone to sleep.
    ana.ask("stay")
    assert bo.show() == kept


def test_nobody_overwrites_a_mark_that_they_have_not_seen(teacher, tab):
    ana, bo = tab("Ana"), tab("Bo")
    ana.find("Ada"), bo.find("Ada")
    unmarked = ana.mark
    ana.give(1, 2)
    assert bo.give(3)["clash"] == "mark" and given() == {"ada": 2}
    ana.mark = unmarked  # She got no reply, and tries again.
    assert "clash" not in ana.give(1, 2)
    assert bo.mark["marker"] == "Ana" and bo.give(3)["mark"]["points"] == 1

    teacher.mark(ID["ada"], WRITTEN, 2.5)
    assert bo.give(1)["clash"] == "mark" and given() == {"ada": 2.5}


def test_answers_that_rest_on_other_code_are_not_marked_as_one(tmp_path, monkeypatch, tab):
    room = Classroom(tmp_path / "course")
    enter(room.root, monkeypatch)
    code = "### BEGIN SOLUTION\ndef mean(xs):\n    return total(xs) / len(xs)\n### END SOLUTION"
    solved, _ = room.assign(
        notebook_of(
            labelled("total", "total = sum", solution=True),
            labelled("mean", code, points=2, solution=True),
            labelled("why", "See below.", new_markdown_cell, 2, solution=True),
            labelled("end", "That is all.", new_markdown_cell, locked=True),
        )
    )
    quoting = "for x in xs:\n    t += x\n{}print(t)".format
    for name, paper in {
        "ann": solved(),
        "twin": solved(),
        "other helper": solved().set("total", "total = max").set("why", quoting("")),
        "indented": solved().set("why", quoting("    ")),
        "added": solved().add("print(1)"),
    }.items():
        room.submit(name, paper)
    room.grade()
    for question, piles in (("mean", 3), ("why", 4)):
        ana = tab(assignment="hw", queue=f"hw/{question}")
        ana.show()
        for _ in range(piles):
            assert None in [m.points for (_, cell), m in room.marks().items() if cell == question]
            ana.give(points=2)
            ana.show()
    assert set(room.scores().values()) == {4}


def test_a_mark_from_formgrader_takes_an_answer_out_of_its_pile(teacher, tab):
    teacher.mark(ID["ben"], WRITTEN, 2)
    ana = tab()
    assert "An identical answer has 2 of 3" in ana.find("Cy")
    ana.give(1)
    assert given() == {"ben": 2, "cy": 1}


def test_a_mark_for_an_answer_that_was_replaced_meanwhile_is_not_saved(teacher, tab):
    ana = tab()
    ana.find("Ada")
    ana.give(1, 2, 3, comment="Good.")
    hand_in(ID["ada"], writing("No idea."))
    teacher.run("grade")
    assert ana.give(1)["clash"] == "answer" and given() == {}
    assert "No idea." in (answer := ana.find("Ada")) and "The mark was 3" in answer
    assert ana.mark["marking"] == {"given": None, "adjustment": None, "comment": ""}


@pytest.mark.parametrize("points", [-1, 3.5, float("nan")])
def test_a_score_out_of_range_is_refused(teacher, tab, points):
    ana = tab()
    ana.find("Ada")
    with pytest.raises(Refusal):
        ana.give(points=points)
    assert given() == {}


def mark_some(ana):
    for name, numbers, points in (("Ada", (1, 2), None), ("Ben", (1,), 0.5), ("Gus", (2,), None)):
        ana.find(name)
        ana.give(*numbers, points=points)
    assert given() == {"ada": 2, "ben": 1.5, "cy": 1.5, "gus": 1}


def test_new_points_for_an_item_rescore_everyone_who_was_given_it(teacher, tab):
    mark_some(ana := tab())
    teacher.mark(ID["cy"], WRITTEN, 3)
    assert ana.edit(1, points=0.25)["rescored"] == 2
    teacher.run("grade", "--force")
    assert given() == {"ada": 1.25, "ben": 0.75, "cy": 3, "gus": 1}

    stale = tab("Bo")
    stale.find("Ada")
    ana.edit(1, points=1)
    assert stale.edit(1, points=2)["clash"] == "rubric" and given()["ada"] == 2


def test_a_score_is_saved_only_under_the_rubric_that_its_marker_saw(teacher, tab):
    ana, bo = tab("Ana"), tab("Bo")
    ana.find("Ada"), bo.find("Gus")
    ana.give(1)
    bo.edit(1, points=0.75)
    assert ana.give(1, points=1)["clash"] == "rubric" and given() == {"ada": 0.75}
    assert ana.mark["items"][0]["points"] == 0.75
    bo.edit(2, criterion="Other words.")
    assert "clash" not in ana.give(1, comment="A comment rests on no rubric.")


def test_a_colleagues_mark_is_not_taken_over_by_giving_the_same(teacher, tab):
    ana, bo = tab("Ana"), tab("Bo")
    ana.find("Ada"), bo.find("Ada")
    ana.give(1)
    assert bo.give(1)["clash"] == "mark" and bo.mark["marker"] == "Ana"


def test_a_pile_can_be_marked_after_one_of_its_answers_is_replaced(teacher, tab):
    ana = tab()
    ana.find("Ben")
    last = ana.ask("search", words="Ben", names=True)["rows"][0]["id"] == ana.mark["ids"][-1]
    stays, leaves = ("cy", "ben") if last else ("ben", "cy")
    hand_in(ID[leaves], writing("No idea."))
    teacher.run("grade")
    assert ana.give(1)["clash"] == "answer" and given() == {}
    assert "clash" not in ana.give(1) and given() == {stays: 1}


def test_two_servers_count_each_others_marks_and_find_new_work(teacher, tab):
    ana, bo = tab("Ana"), tab("Bo")
    ana.find("Ada")
    while bo.show():
        bo.give(points=0)
    assert ana.ask("stay")["queue"]["waiting"] == 1
    ana.give(1)
    hand_in("newcomer", writing("Just in."))
    teacher.run("grade")
    assert "Just in." in ana.show()


def test_a_mended_notebook_after_hand_scores_is_offered_its_automatic_scores(teacher, tab):
    ana = tab(queue="review")
    while ana.show():
        ana.give(points=0.5)
    shutil.rmtree(Path("submitted", ID["kit"], A))
    hand_in(ID["kit"], writing("Mended."))
    teacher.run("grade")
    met = 0
    while answer := ana.show():
        assert "The mark was 0.5" in answer and "Accept the automatic score of" in answer
        assert ana.give()["mark"]["points"] == ana.mark["maximum"]
        met += 1
    assert met == 8 and "kit" not in given()


def test_a_comment_or_an_undo_leaves_an_answer_that_had_changed_waiting(teacher, tab):
    cell = "total_updates_check"
    ana = tab(queue=f"{A}/{cell}")
    ana.find("Cy")
    ana.give(points=0.5)
    hand_in(ID["cy"], writing("Fewer updates.", total_updates="return 1"))
    teacher.run("grade")
    ana.find("Cy")
    waiting, stored = ana.mark["marking"], ana.mark["stored"]
    assert ana.give(comment="Ask Bo.").get("clash") == "automatic" and scores(cell)["cy"] is None
    after = ana.give(points=1)["mark"]
    ana.ask("save", seen=after["marking"], wanted=waiting, rubric=after["rubric"], stored=stored)
    assert scores(cell)["cy"] is None and "The mark was 0.5" in ana.show("at")
    wanted = waiting | {"comment": "Still wrong."}
    ana.ask("save", seen=waiting, wanted=wanted, rubric=after["rubric"], accepts=True)
    assert scores(cell)["cy"] == 0


def test_an_undo_or_a_comment_in_formgrader_leaves_mended_code_waiting(new_teacher, tab):
    def hand_in_with(result, day):
        files = zipped({Path(name).name: data for name, data in with_helper(result).items()})
        upload = {f"testada_100_900{day}_work.zip": files}
        Path("canvas.zip").write_bytes(zipped(upload))
        new_teacher.run("collect", A, "canvas.zip")
        new_teacher.run("grade")
        ana.find("ada")

    ana = tab(queue=f"{A}/total_updates_check")
    hand_in_with("1", day=1)
    ana.give(points=0.5, comment="Nearly.")
    hand_in_with("epochs * (n // batch_size if drop_last else -(-n // batch_size))", day=2)
    before = ana.mark
    assert before["points"] is None and before["automatic"] == before["maximum"]
    after = ana.give(points=1)["mark"]
    undo = {"seen": after["marking"], "wanted": before["marking"], "stored": before["stored"]}
    ana.ask("save", **undo, rubric=after["rubric"])
    assert "The mark was 0.5" in ana.show("at") and ana.mark["stored"] == before["stored"]
    with closing(sqlite3.connect("gradebook.db")) as db, db:
        db.execute("UPDATE comment SET manual_comment = 'Ask Bo.' WHERE manual_comment = 'Nearly.'")
    ana.show("at")
    assert ana.mark["points"] is None and ana.mark["stored"][0]["comment"] == "Ask Bo."


def test_new_points_in_source_rescore_before_any_export(teacher, tab):
    mark_some(tab())
    edit_source(
        "- 1 point: 16,000 and 1,000 updates.", "- 0.5 points: both counts, 16,000 and 1,000."
    )
    assert "moved (3)\n  Test, Ada" in teacher.run("export")
    assert given() == {"ada": 1.5, "ben": 1, "cy": 1, "gus": 1}
    assert "rescored" not in teacher.run("export")


def test_a_rubric_that_is_broken_in_source_costs_nobody_points(teacher, tab):
    mark_some(ana := tab())
    before = given()
    edit_source("**Rubric**", "**Rubrik**")
    ana.show("at")
    assert given() == before and len(ana.mark["items"]) == 3
    edit_source("**Rubrik**", "**Rubric**")
    ana.show("at")
    assert given() == before and len(ana.mark["items"]) == 3


@pytest.mark.parametrize("items", ["left", "changed too", "changed first"])
def test_a_question_that_is_reweighted_keeps_its_marks_in_proportion(teacher, tab, items):
    mark_some(ana := tab())
    if items != "left":
        edit_source("- 1 point:", "- 2 points:")
    if items == "changed first":
        ana.ask("stay")
    path = Path("source", A, NOTEBOOK)
    book = json.loads(path.read_bytes())
    [cell] = [c for c in book["cells"] if c["metadata"]["nbgrader"]["grade_id"] == WRITTEN]
    cell["metadata"]["nbgrader"]["points"] = 6
    path.write_text(json.dumps(book))
    teacher.run("report")
    teacher.run("grade")
    assert given() == {"ada": 4, "ben": 3, "cy": 3, "gus": 2}
    ana.find("Ada")
    assert len(ana.mark["marking"]["given"]) == 2 and ana.give(3)["mark"]["points"] == 2


def test_a_free_form_rubric_is_shown_and_items_can_be_added(teacher, tab):
    edit_source("- 1 point:", "Look for")
    ana = tab()
    ana.find("Ada")
    assert ana.mark["items"] == [] and "Look for 16,000" in ana.view["question"]
    deduction = {"points": -1, "criterion": "No cost.", "for_student": "The cost is missing."}
    ana.edit(**deduction)
    assert ana.give(1)["mark"]["points"] == 2
    with pytest.raises(Refusal, match="from full marks"):
        ana.edit(**deduction | {"points": 1})
    teacher.run("feedback")
    assert "✗ The cost is missing. −1" in text_of(teacher.page(ID["ada"]))


def test_source_cannot_turn_marks_given_from_full_into_marks_from_zero(teacher, tab):
    edit_source("- 1 point:", "- -1 point:")
    ana = tab()
    ana.find("Ada")
    assert ana.give(1)["mark"]["points"] == 2
    edit_source("- -1 point:", "- 0 points:")
    assert "from full marks, and the new rubric" in teacher.run("export", fails=True)
    edit_source("- 0 points:", "- -1 point:")
    teacher.run("export")
    assert given() == {"ada": 2}


def test_an_item_that_has_been_given_keeps_its_sign(teacher, tab):
    ana = tab()
    ana.find("Ada")
    ana.give(1, 2)
    ana.edit(3, points=-1)
    with pytest.raises(Refusal, match="would change its sign"):
        ana.edit(1, points=-1)
    edit_source("- 1 point: 16,000", "- -1 point: lacks 16,000")
    assert "would change its sign" in teacher.run("export", fails=True)
    assert given() == {"ada": 2}


def test_one_students_automatic_score_is_overruled_and_restored(teacher, tab):
    ana, cell = tab(), "counts_by_hand_check"
    [(_, queue)] = ana.ask("students", words="ada TEST")["students"]
    assert ana.show("at", queue="/ada") == ana.show("at", queue=queue, ids=[])
    assert "The check gave 2 of 2" in ana.view["answer"]
    ana.give(points=0.5)
    assert (scores(cell)["ada"], scores(cell)["ben"]) == (0.5, 2)
    ana.give()
    assert scores(cell)["ada"] == 2


def test_an_answer_that_came_on_time_is_marked_if_it_may_count(new_teacher, tab):
    new_teacher.run("term", "due", A, "2026-10-05 17:00")
    new_teacher.run("term", "late", "--percent-per-day", "50")
    for day, text in ((4, "In good time."), (6, "Too late.")):
        name = f"Counting_ana_attempt_2026-10-0{day}-10-00-00_{NOTEBOOK}"
        new_teacher.collect({name: writing(text)})
    new_teacher.run("grade")
    ana = tab()
    assert "Too late." in ana.show()
    ana.give(1, 2, 3)
    assert "In good time." in ana.show()
    ana.give(1, 2, comment="On time.")
    assert ana.show() is None
    new_teacher.run("feedback")
    text = text_of(new_teacher.page("ana"))
    for words in ("17 of 18", "this earlier one counts", "On time.", "✗ Describes a run"):
        assert words in text


def test_a_class_marked_with_the_first_release_opens_with_its_marks(tmp_path, monkeypatch, tab):
    teacher = enter(unpack_released_class(tmp_path / "course"), monkeypatch)
    shutil.rmtree("feedback")
    ana = tab()
    ana.find("Clear and complete")
    assert (ana.mark["points"], ana.mark["extraCredit"], len(ana.mark["items"])) == (3.5, 0.5, 3)
    while ana.show():
        ana.give(1)
    teacher.run("feedback")
    for student, score in SCORES.items():
        assert f"{score or 16} of 18 points" in text_of(teacher.page(student))
    text = text_of(teacher.page("wufay-6"))
    assert "✓ Item 1 of the rubric 1 / 1" in text and "16,000 and 1,000 updates" not in text


MENDED = "epochs * (n // batch_size if drop_last else -(-n // batch_size))"


def with_helper(result):
    """Ada's download, in which one answer passes or fails by a file that is no part of it."""
    book = writing("Fewer updates.", total_updates="return eval(open('f' + '.txt').read())")
    return {f"ada/{NOTEBOOK}": book, "ada/f.txt": result.encode()}


@pytest.mark.parametrize("where", ["formgrader", "the page"])
def test_a_comment_on_passing_code_brings_back_no_part_marks(new_teacher, tab, where):
    new_teacher.collect(with_helper("1"))
    new_teacher.run("grade")
    new_teacher.collect(with_helper(MENDED))
    new_teacher.mark("ada", "total_updates_check", 0.5)
    new_teacher.run("grade")
    ana = tab(queue=f"{A}/total_updates_check")
    ana.find("ada")
    assert ana.mark["points"] == 1
    if where == "formgrader":
        with new_teacher.gradebook() as gradebook:
            gradebook.find_comment("total_updates", A, A, "ada").manual_comment = "Well done."
            gradebook.db.commit()
    else:
        ana.give(points=ana.mark["marking"]["adjustment"], comment="Well done.")
    ana.show("at")
    assert (ana.mark["points"], ana.mark["marking"]["comment"]) == (1, "Well done.")
    assert ana.give(points=0.5, comment="Well done.")["mark"]["points"] == 0.5


def test_part_marks_wait_if_the_check_is_then_accepted_as_it_was_handed_out(new_teacher, tab):
    new_teacher.collect(with_helper(MENDED))
    new_teacher.run("grade")
    path = Path("source", A, NOTEBOOK)
    book = nbformat.read(path, 4)
    cells_by_id(book)["total_updates_check"].source += "\nassert total_updates(4, 2, 1, False) == 3"
    nbformat.write(book, path)
    new_teacher.run("grade")
    ana = tab(queue=f"{A}/total_updates_check")
    ana.find("ada")
    assert ana.mark["points"] != 1
    ana.give(points=0.5)
    new_teacher.run("term", "accept", A, "total_updates")
    ana.show("at")
    assert (ana.mark["points"], ana.mark["automatic"]) == (None, 1)
    assert ana.give(points=0.25)["mark"]["points"] == 0.25


def test_a_score_that_a_person_typed_waits_if_the_code_behind_it_changes(new_teacher, tab):
    def hand_in_with(number, students):
        for name, (above, below, module) in students.items():
            book = json.loads(writing("Fewer updates.", total_updates="return f() + table[0]"))
            book["cells"].insert(1, new_code_cell("table = [0]\ndef f(): return 0"))
            book["cells"].insert(2, new_code_cell(above.format(number)))
            book["cells"].append(new_code_cell(below.format(number)))
            hand_in(name, json.dumps(book).encode())
            Path("submitted", name, A, "own.py").write_text(module.format(number))
        new_teacher.run("grade")

    students = {
        "ada": ("table.insert(0, {})", "", ""),
        "ben": ("", "def f(): return {}", ""),
        "cy": ("from own import f", "", "def f(): return {}"),
        "dee": ("def unused(): return {}", "", ""),
    }
    hand_in_with(-1, students)
    ana = tab(queue=f"{A}/total_updates_check")
    for name in students:
        ana.find(name)
        assert len(ana.mark["ids"]) == 1
        ana.give(points=0.5)
    hand_in_with(-2, students)
    assert [ana.find(name) and ana.mark["points"] for name in students] == [None, None, None, 0.5]


def test_extra_credit_outlasts_a_second_look_at_the_same_answer(new_teacher, tab):
    new_teacher.collect(with_helper("1"))
    new_teacher.run("grade")
    with new_teacher.gradebook() as gradebook:
        grade = gradebook.find_grade("total_updates_check", A, A, "ada")
        grade.manual_score, grade.extra_credit = 0.5, 2
        gradebook.db.commit()
    new_teacher.collect(with_helper(MENDED))
    new_teacher.run("grade")
    ana = tab(queue=f"{A}/total_updates_check")
    assert ana.find("ada") and ana.mark["points"] is None
    assert ana.give(points=1)["mark"]["points"] == 3


def with_scratch(answer, scratch):
    book = json.loads(writing("Fewer updates.", total_updates=answer))
    book["cells"].append(new_code_cell(f"total_updates({scratch}, 2, 1, False)"))
    return {"ada.ipynb": json.dumps(book).encode()}


@pytest.mark.parametrize("answer, typed", [("return 0", 1), (f"return {MENDED}", 0)])
def test_a_typed_score_is_asked_for_the_same_code_in_an_earlier_attempt(
    new_teacher, tab, answer, typed
):
    for scratch in (10, 20):
        new_teacher.collect(with_scratch(answer, scratch))
    new_teacher.run("grade")
    ana = tab(queue=f"{A}/total_updates_check")
    ana.find("ada")
    ana.give(points=typed)
    with open_record() as record:
        (grade,) = class_grades(record, A).handed_in
    found = [e.points for a in grade.graded for e in a.exercises if e.name.startswith("total_up")]
    assert found == [None, typed]


def test_extra_credit_outlasts_a_change_to_the_code_behind_an_answer(new_teacher, tab):
    new_teacher.collect(with_scratch("return 0", 10))
    new_teacher.run("grade")
    with new_teacher.gradebook() as gradebook:
        grade = gradebook.find_grade("total_updates_check", A, A, "ada")
        grade.manual_score, grade.extra_credit = 0.5, 2
        gradebook.db.commit()
    new_teacher.collect(with_scratch("return 0", 20))
    new_teacher.run("grade")
    ana = tab(queue=f"{A}/total_updates_check")
    assert ana.find("ada") and ana.mark["points"] is None
    assert ana.give(points=0.5)["mark"]["points"] == 2.5
