"""What holds a grade for a person, and what lets it go."""

from dataclasses import replace

import pytest

from autograder.rules.facts import NEWER
from autograder.rules.grades import GRADED, MISSING, REVIEW
from autograder.rules.marks import AS_HANDED_OUT, Item, Rubric, Ruling, grade_exercise
from autograder.rules.results import answer_digest
from tests.rules.facts import DUE, attempt, exercise, graded, mark, result, written

BEHIND = attempt(1, -1, newer="Monday")


def test_a_typed_time_answers_for_the_newer_hand_in_that_was_known():
    assert (graded({BEHIND: 20}).status, graded({BEHIND: 20}).detail) == (REVIEW, NEWER)
    timed = BEHIND.timed(DUE)
    assert timed.time == DUE and graded({timed: 20}).score == 20
    assert graded({replace(timed, newer="Tuesday"): 20}).status == REVIEW
    assert graded({replace(timed, newer=""): 20}).score == 20
    assert timed.timed(None) == BEHIND


def test_discarded_work_is_missing_unless_newer_work_is_still_to_collect():
    waiting = graded({replace(BEHIND, discarded=True): 20})
    assert (waiting.status, waiting.detail) == (REVIEW, NEWER)
    unreadable = attempt(1, -1, discarded=True, time_fault="It cannot be read.")
    assert graded({unreadable: 20}).status == MISSING
    assert graded({unreadable: 20, attempt(2, -1): 5}).status == GRADED


def test_an_item_is_known_by_the_points_that_source_last_gave_it():
    item = Item("hw", "hw", "why", 1, 2.5, 5, "")
    assert item.as_written["points"] == 2.5
    assert replace(item, left_source={"points": 3}).as_written == {"points": 3}
    both = replace(item, in_source={"points": 4}, left_source={"points": 3})
    assert both.as_written == {"points": 4}


@pytest.mark.parametrize(
    ("automatic", "changes", "points"),
    [
        (20, {}, None),
        (20, {"out_of": 10, "automatic": 10}, None),
        (0, {"automatic": 0}, None),
        (20, {"automatic": 19.5}, 20),
        (20, {"text": answer_digest("other code")}, 20),
        (20, {"text": ""}, 20),
        (20, {"adjustment": None, "comment": "Neat."}, 20),
    ],
)
def test_a_score_typed_for_the_same_code_in_a_later_attempt_holds_this_one(
    automatic, changes, points
):
    earlier = exercise(automatic, answer="code")
    about = {"on": 2, "newest": 2, "automatic": 20, "text": answer_digest("code")}
    theirs = replace(mark(3, "with other helpers", "code", 20, **about), **changes)
    found = grade_exercise(attempt(1), result(earlier), earlier, [theirs], Rubric())
    assert (found.points, found.on_hold) == (points, theirs if points is None else None)
    own = mark(7, "code", "code", 20)
    assert grade_exercise(attempt(1), result(earlier), earlier, [theirs, own], Rubric()).points == 7


@pytest.mark.parametrize(("text", "ceiling"), [("because", 7), ("other words", 5)])
def test_a_held_marks_extra_credit_may_count_only_for_the_same_words(text, ceiling):
    held = mark(3, "with other code", extra_credit=2, text=answer_digest(text))
    (found,) = graded({attempt(): result(written())}, [held]).exercises
    assert (found.on_hold, found.ceiling) == (held, ceiling)


@pytest.mark.parametrize(
    ("passed", "score"), [("ana/worth 4", 20), ("ben/worth 4", 4), ("ana/x", 4)]
)
def test_accepting_remembers_whose_answer_had_passed(passed, score):
    ruling = Ruling("hw", "hw", "code", AS_HANDED_OUT, "", (passed,))
    assert graded({attempt(): 4}, rubric=Rubric(rulings={ruling.question: ruling})).score == score


@pytest.mark.parametrize(
    ("manual", "automatic", "is_on_it"), [(False, 0, True), (False, None, False), (True, 0, False)]
)
def test_a_mark_with_no_text_is_known_only_for_blank_code(manual, automatic, is_on_it):
    blank = replace(exercise(0, manual=manual), answer="")
    assert mark(1, automatic=automatic).is_on_text_of(blank) == is_on_it


def test_the_mark_that_is_shown_on_hold_is_this_answers_own():
    own, newer = mark(None, comment="Better.", is_unsettled=True), mark(2, "other", newest=100)
    found = grade_exercise(attempt(1), result(written()), written(), [newer, own], Rubric())
    assert (found.points, found.on_hold) == (None, own)
