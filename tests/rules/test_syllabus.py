from dataclasses import replace
from datetime import timedelta

import pytest

from autograder.rules.facts import LEFT, UNASSIGNED, Allowance
from autograder.rules.syllabus import Category, Syllabus, add_up, total
from tests.rules.facts import ANA, DUE, attempt, graded, longer

LATER = DUE + timedelta(hours=1)
HOMEWORK, EXAMS = Category("homework", {"a": 1, "b": 1}), Category("exams", {"exam": 2})
FLAT = Syllabus([HOMEWORK, EXAMS], resits={"resit": "exam"})
MISSING, UNGRADED = graded({}), graded({attempt(): None})
EXCUSED = replace(MISSING, excused=True)


def percent(score, hours=-1):
    return graded({attempt(1, hours): score / 5})


def test_a_drop_that_would_lower_the_total_is_not_made():
    syllabus = Syllabus([replace(HOMEWORK, drop_lowest=1), EXAMS])
    assert add_up({"a": 1, "b": 1, "exam": 0}, syllabus) == (50, [])
    assert add_up({"a": 1, "b": 1, "exam": 1}, syllabus) == (100, ["a"])


def test_the_heavier_of_two_equal_shares_is_dropped():
    syllabus = Syllabus([Category("homework", {"b": 2, "a": 1, "c": 2}, drop_lowest=1)])
    assert add_up(dict.fromkeys("abc", 0.1), syllabus) == (pytest.approx(10), ["b"])


def test_each_category_has_its_part_and_its_drops():
    parts = [replace(HOMEWORK, weight=40, drop_lowest=5), replace(EXAMS, weight=60)]
    assert add_up({"a": 0.5, "b": 0, "exam": 1}, Syllabus(parts)) == (80, ["b"])
    assert add_up({"a": 0.5, "b": 0, "exam": 1}, Syllabus(parts, frozenset("b"))) == (70, [])
    assert add_up({"a": 0.5}, Syllabus(parts)) == (50, [])
    assert add_up({}, Syllabus(parts)) == (None, [])


@pytest.mark.parametrize(
    ("exams", "expected"),
    [
        ({}, 100),
        ({"exam": MISSING}, 50),
        ({"exam": percent(50)}, 75),
        ({"exam": percent(50, hours=5)}, 70),
        ({"exam": percent(50), "resit": percent(80)}, 90),
        ({"exam": percent(50), "resit": percent(20)}, 75),
        ({"exam": percent(50), "resit": MISSING}, 75),
        ({"exam": percent(50), "resit": replace(percent(80), excused=True)}, 75),
        ({"exam": MISSING, "resit": percent(80)}, 90),
        ({"resit": percent(80)}, 90),
        ({"exam": EXCUSED, "resit": percent(20)}, 100),
        ({"a": percent(0), "exam": EXCUSED, "resit": percent(80)}, 65),
    ],
)
def test_an_exam_is_for_its_roster_and_a_resit_gives_the_better_of_the_two(exams, expected):
    found = total(ANA, {"a": percent(100), "b": percent(100)} | exams, FLAT, LATER)
    assert (found.percent, found.status, found.label) == (expected, "graded", "Ana Ito (ana)")


def test_what_is_missing_excused_or_not_theirs():
    found = total(ANA, {"b": MISSING, "exam": EXCUSED, "other": UNGRADED}, FLAT, DUE)
    assert (found.percent, found.shares) == (0, {"b": 0})
    assert (found.missing, found.excused, found.dropped) == (["b"], ["exam"], [])
    assert total(ANA, {"a": graded({}, due=None)}, FLAT, DUE).missing == ["a"]


@pytest.mark.parametrize(
    ("student", "grades", "obstacle", "status"),
    [
        (ANA, {"exam": percent(50), "resit": UNGRADED}, "resit: not graded yet", "unfinished"),
        (ANA, {"b": graded({}, allowances=[longer(days=1)])}, "b: not due yet", "unfinished"),
        (replace(ANA, doubt="Who?"), {}, "Who?", "unfinished"),
        (gone := replace(ANA, role=LEFT), {"b": graded({}, student=gone)}, "b: left", "left"),
    ],
)
def test_there_is_no_total_until_all_is_settled(student, grades, obstacle, status):
    found = total(student, {"a": percent(100)} | grades, FLAT, LATER)
    assert (found.percent, found.obstacles, found.status) == (None, [obstacle], status)


@pytest.mark.parametrize(("score", "excused"), [(20, ["exam"]), (80, [])])
def test_a_make_up_is_judged_on_the_total_so_far(score, excused):
    grades = {"a": percent(50), "b": UNGRADED, "exam": EXCUSED, "resit": percent(score)}
    found = total(ANA, grades, FLAT, LATER)
    assert (found.percent, found.excused, "exam" in found.shares) == (None, excused, not excused)


def test_each_make_up_is_judged_and_one_alone_is_the_total():
    syllabus = replace(FLAT, resits={"resit": "exam", "again": "a"})
    grades = {"a": EXCUSED, "again": percent(20), "exam": EXCUSED, "resit": percent(80)}
    found = total(ANA, grades | {"b": percent(50)}, syllabus, LATER)
    assert (found.percent, found.excused) == (pytest.approx(70), ["a"])
    assert total(ANA, {"exam": EXCUSED, "resit": percent(0.5)}, FLAT, LATER).percent == 0.5


def test_nothing_is_dropped_while_there_is_no_total():
    syllabus = Syllabus([Category("homework", {"a": 1, "b": 1}, drop_lowest=1)])
    found = total(ANA, {"a": percent(10), "b": percent(90)}, syllabus, LATER)
    assert (found.percent, found.dropped) == (pytest.approx(90), ["a"])
    found.obstacles.append("c: not graded yet")
    assert (found.percent, found.dropped) == (None, [])


@pytest.mark.parametrize(("hours", "expected"), [(2, None), (1, 0)])
def test_an_extension_s_date_holds_with_no_due_date(hours, expected):
    until = Allowance("a", "ana", "test", DUE + timedelta(hours=hours))
    grades = {"a": graded({}, allowances=[longer(days=1), until], due=None)}
    assert total(ANA, grades, FLAT, LATER).percent == expected


def test_a_missed_exam_is_no_zero_while_its_resit_is_to_come():
    resit = graded({}, due=LATER + timedelta(days=1))

    def with_resit(exam, resit=resit):
        return total(ANA, {"a": percent(100), "exam": exam, "resit": resit}, FLAT, LATER)

    assert with_resit(MISSING).obstacles == ["resit: not due yet"]
    assert with_resit(MISSING, replace(resit, excused=True)).missing == ["exam"]
    assert with_resit(percent(100)).percent == with_resit(EXCUSED).percent == 100


@pytest.mark.parametrize(
    ("changes", "work", "waits"),
    [
        ({}, {}, True),
        ({}, {attempt(1, -1): 20}, True),
        ({"by": UNASSIGNED}, {}, True),
        ({"by": UNASSIGNED}, {attempt(1, -1): 20}, False),
        ({"student": "a partner"}, {}, False),
        ({"in_doubt": False}, {}, False),
    ],
)
def test_an_excusal_in_doubt_withholds_the_total_until_it_is_granted(changes, work, waits):
    doubt = replace(Allowance("a", "ana", "Canvas", column="Quiz", in_doubt=True), **changes)
    grades = {"a": graded(work, allowances=[doubt]), "b": percent(100)}
    how = "Say with `descent term excuse`, or `descent term extend ... none`"
    assert total(ANA, grades, FLAT, LATER).obstacles == [f'a: does "Quiz" excuse it? {how}'] * waits
    grades["a"] = replace(grades["a"], excused=True)
    assert total(ANA, grades, FLAT, LATER).percent == 100
