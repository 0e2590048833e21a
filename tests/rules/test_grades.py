from dataclasses import replace
from datetime import timedelta

import pytest

from autograder.rules.facts import LATE, LEFT
from autograder.rules.grades import GRADED, MISSING, REVIEW, UNGRADED, WAITING
from autograder.rules.lateness import LatePolicy
from autograder.rules.marks import (
    AS_CORRECTED,
    AS_HANDED_OUT,
    EVERYONE,
    Item,
    Marking,
    Question,
    Rubric,
    Ruling,
    grade_exercise,
)
from autograder.rules.results import answer_digest
from tests.rules.facts import ANA, DUE, attempt, exercise, graded, longer, mark, result, written

ON_TIME, A_DAY_LATE = attempt(1, -1), attempt(2, 5)
DAMAGED = result(exercise(None, review="It is damaged."))


def items(*points, out_of=5):
    return [Item("hw", "hw", "why", n, each, out_of, "") for n, each in enumerate(points, 1)]


def ruled(kind):
    return Rubric(rulings={Question("hw", "hw", "code"): Ruling("hw", "hw", "code", kind, "bo")})


@pytest.mark.parametrize(
    ("work", "allowances", "score", "counts"),
    [
        ({ON_TIME: 15, attempt(2): 9}, [], 15, 1),
        ({ON_TIME: 15, A_DAY_LATE: 9}, [longer(days=2)], 15, 1),
        ({ON_TIME: 15, A_DAY_LATE: 20}, [], 18, 2),
        ({ON_TIME: 15, A_DAY_LATE: 17}, [], 15, 2),
        ({ON_TIME: 15.01, A_DAY_LATE: 17}, [], 15.01, 1),
        ({ON_TIME: 15, attempt(2, -0.5): 9}, [], 9, 2),
        ({ON_TIME: 0}, [], 0, 1),
        ({attempt(1, lms_says=LATE): 15}, [], 13, 1),
        ({attempt(1, lms_says=LATE): 15}, [longer(hours=1)], 15, 1),
        ({ON_TIME: None, attempt(2): 20}, [], 20, 2),
        ({attempt(1, 5): None, attempt(2, 6): 20}, [], 18, 2),
        ({ON_TIME: 18, A_DAY_LATE: DAMAGED}, [], 18, 1),
        ({replace(ON_TIME, discarded=True): DAMAGED, A_DAY_LATE: 15}, [], 13, 2),
    ],
)
def test_the_best_attempt_counts(work, allowances, score, counts):
    grade = graded(work, allowances=allowances)
    assert (grade.status, grade.score, grade.shown.attempt.id) == (GRADED, score, counts)
    assert (grade.out_of, grade.earned - grade.penalty) == (20, score)
    assert (grade.student, grade.attempts) == (ANA, list(work))
    assert grade.deadline.extended == bool(allowances)


@pytest.mark.parametrize(
    ("work", "status", "detail"),
    [
        ({}, MISSING, ""),
        ({replace(ON_TIME, discarded=True): 15}, MISSING, ""),
        ({ON_TIME: 15, A_DAY_LATE: None}, UNGRADED, "run `descent grade`"),
        (
            {ON_TIME: None, A_DAY_LATE: 20},
            UNGRADED,
            "an earlier attempt may count; run `descent grade`",
        ),
        ({ON_TIME: DAMAGED}, REVIEW, "It is damaged."),
        ({attempt(1, 999): DAMAGED}, REVIEW, "It is damaged."),
        ({ON_TIME: DAMAGED, A_DAY_LATE: DAMAGED}, REVIEW, "It is damaged."),
        ({ON_TIME: 17.5, A_DAY_LATE: DAMAGED}, REVIEW, "It is damaged."),
        ({attempt(time_fault="No time."): 15}, REVIEW, "No time."),
        ({ON_TIME: result(15, written(), replace(written(), name="how"))}, WAITING, "why, how"),
        (
            {ON_TIME: DAMAGED, A_DAY_LATE: 15},
            WAITING,
            "an earlier attempt needs review; mark it, or run `descent term discard`",
        ),
    ],
)
def test_unfinished_work_has_no_score(work, status, detail):
    grade = graded(work)
    assert (grade.status, grade.detail, grade.score) == (status, detail, None)
    assert (grade.shown and grade.shown.attempt) in (None, *list(work)[-1:])
    assert bool(grade.shown) == (status in (REVIEW, WAITING))


def test_a_typed_time_mends_one_that_cannot_be_read():
    assert graded({attempt(time_fault="No time.", typed_time=ON_TIME.time): 15}).score == 15


def test_a_student_who_has_left_keeps_their_grades_and_misses_nothing():
    gone = replace(ANA, role=LEFT)
    assert graded({}, student=gone).status == LEFT
    assert graded({ON_TIME: 15}, student=gone).score == 15


def test_a_group_s_grade_goes_to_its_latest_members():
    work = {attempt(1, members=("a",)): 5, attempt(2, members=("a", "b")): 6, attempt(3): 7}
    assert (graded(work).members, graded({ON_TIME: 5}).members) == (("a", "b"), ["ana"])


def test_an_earlier_written_answer_is_marked_only_while_it_could_win():
    work = {ON_TIME: result(15, written("first")), A_DAY_LATE: result(15, written("second"))}
    assert graded(work).detail == "why"
    grade = graded(work, [mark(5, "second")])
    assert (grade.status, grade.detail) == (WAITING, "an earlier attempt, which may score more")
    assert [each.attempt for each in grade.undecided] == [ON_TIME]
    assert "Your earlier attempt is still to be marked" in grade.late_note
    assert graded(work, [mark(5, "second")], LatePolicy()).score == 20
    assert graded(work, [mark(5, "second"), mark(2, "first")]).score == 17.5
    grade = graded(work, [mark(5, "second"), mark(3, "first")])
    assert (grade.score, grade.is_earlier) == (18, True)
    assert grade.late_note.startswith("Your last attempt came after the deadline and would not")


@pytest.mark.parametrize(("extra", "score"), [(0, 25), (-1, 25), (1, None)])
def test_an_unmarked_earlier_attempt_may_win_by_the_extra_credit_that_it_has(extra, score):
    work = {ON_TIME: result(20, written("first")), A_DAY_LATE: result(20, written("second"))}
    marks = [mark(None, "first", extra_credit=extra), mark(5, "second", on=2)]
    assert graded(work, marks, LatePolicy()).score == score


def test_marking_can_raise_a_penalty_that_had_taken_everything():
    work = {ON_TIME: result(1, written("first")), attempt(2, 30): result(0, written("second"))}
    assert graded(work, [mark(0, "first")]).score == 1


@pytest.mark.parametrize(
    ("fields", "score"),
    [
        ({}, 15),
        ({"attempted": True}, None),
        ({"elsewhere": ["a file"]}, None),
        ({"review": "?"}, None),
    ],
)
def test_only_an_earlier_answer_with_nothing_to_read_gets_0_unseen(fields, score):
    blank = written("blank", **{"attempted": False} | fields)
    work = {ON_TIME: result(15, blank), A_DAY_LATE: result(10, written())}
    assert graded(work, [mark(5, on=2)]).score == score
    assert graded({ON_TIME: result(15, blank)}).score is None


def test_a_plugin_charges_each_notebook():
    both = result(exercise(3, cell="a"), exercise(4, cell="b"), exercise(1, notebook="other"))
    policy = LatePolicy(plugin=lambda who, score, late: 2 * (who == "ana"))
    assert graded({A_DAY_LATE: both}, policy=policy).score == 5
    assert graded({attempt(1, 999): both}).penalty == 8


@pytest.mark.parametrize(
    ("marking", "rubric", "score"),
    [
        (Marking(), items(2, 3), None),
        (Marking(None, 0), items(-1), 0),
        (Marking(None, 1.005), [], 1.005),
        (Marking(()), items(2, 3), 0),
        (Marking(()), items(0), 0),
        (Marking((2,)), items(2, 3), 3),
        (Marking((1, 2), 1), items(2, 3), 5),
        (Marking((1,), -0.5), items(2, 3), 1.5),
        (Marking((2,)), items(0.5, -1), 0),
        (Marking((1,)), items(-0.5, -2, 0), 4.5),
        (Marking((1,)), items(1, 2, out_of=3), 1.67),
    ],
)
def test_a_marking_s_score(marking, rubric, score):
    assert marking.score(rubric, 5) == score
    assert marking.with_score(1.25, rubric, 5).score(rubric, 5) == pytest.approx(1.25, abs=0.005)
    assert marking.with_score(1.25, rubric, 5).given == marking.given
    if score is not None:
        given = mark(marking.adjustment, given=marking.given)
        by_items = Rubric({Question("hw", "hw", "why"): rubric})
        assert graded({ON_TIME: result(written())}, [given], rubric=by_items).score == score


@pytest.mark.parametrize(("out_of", "most", "points"), [(3, 6, 4.5), (3, 1, 1.17)])
def test_a_mark_keeps_its_share_of_a_new_maximum_and_its_extra_credit(out_of, most, points):
    given = mark(2, out_of=out_of, extra_credit=0.5, comment="Good.")
    (found,) = graded({ON_TIME: result(written(most=most))}, [given]).exercises
    assert (round(found.points, 9), found.comment, found.mark) == (points, "Good.", given)
    assert (found.manual, found.automatic, found.answer) == (
        pytest.approx(points - 0.5),
        None,
        "because",
    )


def test_a_score_out_of_0_waits_once_the_question_has_points():
    scores = [graded({ON_TIME: result(written(most=n))}, [mark(2, out_of=0)]).score for n in (0, 5)]
    assert scores == [0, None]
    assert graded({ON_TIME: 15}, [mark(None, "worth 15", "code", 0, comment="Good.")]).score == 15


def test_a_mark_is_for_one_answer_in_one_cell():
    work = {ON_TIME: result(written())}
    for other in (mark(2, "other"), mark(2, cell="how"), replace(mark(2), notebook="other")):
        assert graded(work, [other]).score is None


@pytest.mark.parametrize(
    ("fields", "is_held"),
    [
        ({"on": 2, "newest": 2}, True),
        ({"on": 1, "newest": 1}, True),
        ({"on": 1, "newest": 2}, False),
        ({"on": 1, "newest": 1, "points": None}, False),
        ({"on": 1, "newest": 1, "points": None, "extra_credit": 1}, True),
        ({"on": 1, "newest": 1, "points": None, "comment": "Hm."}, True),
    ],
)
def test_an_answer_that_replaces_a_marked_one_waits_for_another_look(fields, is_held):
    old = mark(**{"points": 0, "answer": "old", "cell": "code", "out_of": 20} | fields)
    older = mark(3, "older", "code", 20, on=0, newest=0)
    work = {attempt(2, -1): 15}
    grade = graded(work, [older, old] if is_held else [old])
    assert (grade.score, grade.exercises[0].on_hold) == ((None, old) if is_held else (15, None))
    assert grade.detail == "code (changed since it was marked)" * is_held
    assert (grade.exercises[0].automatic, grade.exercises[0].answer) == (15, "worth 15")
    assert graded(work, [old, mark(None, "worth 15", "code", 20)]).score == 15


@pytest.mark.parametrize(
    ("found", "scores"),
    [
        (exercise(4), [4, 20, 4, 4]),
        (exercise(4, passed_before=True), [4, 20, 20, 4]),
        (exercise(None, passed_before=True, withheld=0, review="?"), [None, 20, 20, 0]),
        (exercise(None, review="?"), [None, 20, None, None]),
    ],
)
def test_a_ruling_on_an_exercise(found, scores):
    rubrics = [Rubric(), *map(ruled, (EVERYONE, AS_HANDED_OUT, AS_CORRECTED))]
    grades = [graded({ON_TIME: result(found)}, rubric=rubric) for rubric in rubrics]
    assert [grade.score for grade in grades] == scores
    assert [grade.exercises[0].automatic for grade in grades] == scores
    assert [bool(g.exercises[0].ruling) for g in grades] == [s != scores[0] for s in scores]


def test_everyone_gets_the_points_whatever_their_mark_and_keeps_their_extra_credit():
    given = mark(1, "worth 4", "code", 20, extra_credit=2)
    (found,) = graded({ON_TIME: 4}, [given], rubric=ruled(EVERYONE)).exercises
    assert (found.points, found.manual, found.mark, found.answer) == (22, 1, given, "worth 4")
    assert graded({}, rubric=ruled(EVERYONE)).status == MISSING


def test_the_ends_of_a_mark_s_reach():
    given, work = mark(1, given=()), {ON_TIME: result(written())}
    (found,) = graded(work, [given]).exercises
    assert (found.points, found.marking) == (1, Marking((), 1))
    assert given.question == Question("hw", "hw", "why")
    assert replace(given, notebook="n").question == ("hw", "n", "why")
    work[ON_TIME].notebooks[0].answers.clear()
    assert graded(work, [mark(2, answer="")]).score == 2
    assert (
        answer_digest(" a\n") == answer_digest("a") != answer_digest("b") != answer_digest("") == ""
    )
    blank = written(attempted=False)
    assert grade_exercise(ON_TIME, result(blank), blank, [], Rubric()).points is None


def test_a_grade_with_no_work_has_no_points_and_no_note():
    grade = graded({})
    assert (grade.earned, grade.penalty, grade.exercises, grade.late_note) == (0, 0, (), "")
    assert (grade.seconds_late, grade.is_earlier) == (None, False)


def test_the_student_is_told_what_lateness_cost():
    grade = graded({A_DAY_LATE: 15})
    assert (grade.seconds_late, grade.is_earlier, grade.shown.result) == (18_000, False, result(15))
    assert grade.late_note == (
        "Handed in 5 hours late, which counts as 1 day at 10% of full marks a day. "
        "The late penalty took 2 from the 15 that you earned."
    )
    waiting = graded({A_DAY_LATE: result(15, written())})
    assert waiting.late_note.endswith("a day. A late penalty will be taken off.")


def test_what_is_stored_keeps_its_form():
    assert answer_digest("a") == "ca978112ca1bbdca"
    thirds = items(1, 2, out_of=3)
    assert Marking((1,)).with_score(2, thirds, 5).adjustment == 0.33
    (unmarked,) = graded({ON_TIME: 15}).exercises
    assert (unmarked.marking, unmarked.comment) == (Marking(), "")


@pytest.mark.parametrize(
    ("then", "now", "given", "newest", "score"),
    [
        (0, 20, 15, 1, None),  # The helper that it calls has been mended.
        (0, 0, 15, 1, 15),
        (0, 0, 0, 1, 0),
        (0, 0.5, 0.25, 1, None),
        (10.25, 10.25, 5, 1, 5),
        (0, 15, 15, 1, 15),
        (20, 20, 5, 1, 5),  # It passed all along, and the marker took points off.
        (20, 20, 15, 2, 15),  # The marker has looked again.
    ],
)
def test_part_marks_wait_if_the_same_code_does_better_in_a_new_attempt(
    then, now, given, newest, score
):
    work = {attempt(2, -1): result(exercise(now, answer="same"))}
    half = mark(given / 2, "same", "code", 10, newest, newest, automatic=then / 2)
    assert graded(work, [half]).score == score


def test_part_marks_for_a_late_attempt_leave_the_same_code_its_pass_on_time():
    work = {
        attempt(n, h): result(exercise(p, answer="same")) for n, h, p in [(1, -1, 20), (2, 1, 0)]
    }
    half = mark(10, "same", "code", 20, on=2, newest=2, automatic=0)
    assert [each.earned for each in graded(work, [half]).graded] == [20, 10]
    assert graded(work, [half]).score == 20
    assert graded(work, [replace(half, attempt=0)]).score == 10
    assert graded(work, [replace(half, attempt=3, newest=1)]).score == 20


def test_going_back_in_gradescope_keeps_the_attempts_that_were_given_up():
    back = attempt(1, -9, chosen_after=attempt(hours=-5).time)
    assert graded({back: 15, attempt(2, -5): 9}).score == 15
    assert graded({back: 15, attempt(2, -5): 9, attempt(3, -1): 3}).score == 3


def in_doubt(number, *hours):
    """An attempt that came at one of these times. None is any time."""
    times = tuple(None if each is None else DUE + timedelta(hours=each) for each in hours)
    return attempt(number, possible_times=times)


@pytest.mark.parametrize(
    ("work", "score"),
    [
        ({in_doubt(1, -3, -1): 15}, 15),
        ({in_doubt(1, 1, 2): 15}, 13),
        ({in_doubt(1, -3, 1): 15}, None),
        ({in_doubt(1, None, -3): 15}, None),
        ({in_doubt(1, None, -3): 0}, 0),
        ({in_doubt(1, 1, 30): 1}, 0),
        ({replace(in_doubt(1, -3, 1), typed_time=DUE): 15, attempt(2): 9}, 15),
        ({in_doubt(1, -3, -1): 15, in_doubt(2, -3, -1): 14.5}, None),
        ({in_doubt(1, -3, -1): 15, in_doubt(2, -3, -1): 15}, 15),
        ({attempt(1, -2): 15, in_doubt(2, -3, -1): 9}, None),
        ({attempt(1, -2): 15, in_doubt(2, -3, 1): 9}, 15),
        ({attempt(1, -2): 15, in_doubt(2, None, -3): 15}, 15),
        ({attempt(1, -2): 14.5, in_doubt(2, None, -3): 15}, None),
        ({attempt(1, -2): 15, in_doubt(2, 1, 30): 16}, 15),
    ],
)
def test_a_time_in_doubt_needs_review_only_if_it_could_change_the_score(work, score):
    found = graded(work)
    assert (found.score, found.status) == (score, "needs review" if score is None else "graded")


def test_the_review_of_a_time_in_doubt_names_the_attempts_and_the_times():
    work = {attempt(1, -9): 1, in_doubt(2, None, 1): 15, in_doubt(3, -1, 1): 9, attempt(4): 1}
    assert graded(work).detail == (
        "the score depends on when attempt 2 and 3 came, which Moodle's worksheets do not show "
        "(they have Mon 5 Oct 2026, 16:00 UTC; Mon 5 Oct 2026, 18:00 UTC); collect a new zip with "
        "its worksheet, or say with `descent term time --attempt N`"
    )
    assert graded({in_doubt(1, None, 1): 15}, due=None).score == 15


def test_no_extra_credit_is_low_enough_to_hide_an_unmarked_answer():
    assert (
        graded(
            {ON_TIME: result(exercise(0), written())},
            [mark(None, "worth 0", "code", 20, extra_credit=-9)],
        ).score
        is None
    )


@pytest.mark.parametrize(("then", "score"), [(0, None), (40 / 3, 5), (None, 5)])
def test_part_marks_wait_if_their_own_attempt_is_known_to_do_better_than_it_did(then, score):
    work = {attempt(1, -1): result(exercise(40 / 3, answer="same"))}
    assert graded(work, [mark(5, "same", "code", 20, newest=1, automatic=then)]).score == score
