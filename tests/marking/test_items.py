"""A rubric's items keep their ids through edits to source/."""

from dataclasses import replace

import pytest

from autograder.errors import Refusal
from autograder.marking.rescoring import following_source
from autograder.notebooks.rubric import RubricItem
from autograder.rules.marks import Item, Question

KEY = Question("hw", "hw", "why")
COUNT, CAUSE = RubricItem(1, "counts the updates"), RubricItem(2, "blames too few steps", "Why.")
NEW = RubricItem(1, "gives a price in rows")


def follow_source(items, source, max_points, in_use):
    """Change the list, and number what is new in it, as the record does."""
    found = following_source(KEY, items, source, max_points, in_use)
    numbers = iter(range(len(items) + 1, 99))
    items[:] = [replace(item, id=item.id or next(numbers)) for item in found]


@pytest.fixture
def items():
    follow_source(items := [], [COUNT, CAUSE], 3, ())
    return items


@pytest.mark.parametrize(
    ("source", "in_use", "ids"),
    [
        ([CAUSE, COUNT], (), [2, 1]),
        ([NEW, COUNT, CAUSE], (), [3, 1, 2]),
        ([CAUSE], (), [2]),
        ([CAUSE], (1,), [2, 1]),
        ([NEW, CAUSE], (1,), [1, 2]),
        ([RubricItem(2, "wholly other words", "Why."), NEW, COUNT], (), [2, 3, 1]),
        ([NEW, CAUSE, RubricItem(1, "counts all the updates")], (), [3, 2, 1]),
    ],
)
def test_items_that_are_moved_reworded_added_or_dropped(items, source, in_use, ids):
    for _ in range(2):
        follow_source(items, source, 3, in_use)
        assert [item.id for item in items] == ids
        assert [item.criterion for item in items][: len(source)] == [i.criterion for i in source]


def test_the_later_of_a_change_on_the_page_and_one_in_source_counts(items):
    items[0] = replace(items[0], points=0.5)
    follow_source(items, [RubricItem(1, "counts the updates."), CAUSE], 3, ())
    assert items[0].points == 0.5
    follow_source(items, [RubricItem(1.5, "counts the updates."), CAUSE], 3, ())
    assert items[0].points == 1.5


@pytest.mark.parametrize("at_once", [True, False])
def test_items_that_add_up_to_the_new_points_are_not_scaled(items, at_once):
    if not at_once:
        follow_source(items, [COUNT, CAUSE], 4, ())
        assert items[0].worth(4) == pytest.approx(4 / 3)
    for _ in range(2):
        follow_source(items, [COUNT, CAUSE, NEW], 4, ())
        assert [item.worth(4) for item in items] == pytest.approx([1, 2, 1])


@pytest.mark.parametrize(
    ("added", "count"),
    [
        (RubricItem(-1, "gives no price in rows"), 4),
        (RubricItem(0.5, "gives a price in seconds"), 4),
        (RubricItem(0.5, "Gives a price in rows."), 3),
    ],
)
def test_source_takes_over_a_markers_item_only_if_it_is_a_copy(items, added, count):
    items.append(Item(*KEY, 3, added.points, 3, added.criterion, position=1))
    follow_source(items, [COUNT, CAUSE, NEW], 3, (3,))
    assert len(items) == count


def test_a_question_that_is_given_the_points_that_its_items_add_up_to_scales_none(items):
    for max_points in (3, 4, 4):
        follow_source(items, [COUNT, CAUSE, NEW], max_points, ())
    assert [item.worth(4) for item in items] == [1, 2, 1]


def test_levels_are_scaled_even_if_they_happen_to_add_up_to_the_new_points():
    levels = [RubricItem(points, f"level {points}") for points in (3, 2, 1)]
    follow_source(items := [], levels, 3, ())
    follow_source(items, levels, 6, ())
    assert [item.worth(6) for item in items] == [6, 4, 2]


@pytest.mark.parametrize(
    ("before", "after", "worth"),
    [
        ([-1, -0.5], [-2, -1], [-2, -1]),
        ([2, 1], [4, 2], [4, 2]),
        ([3, 1], [6, 3], [6, 3]),
        ([-1, -0.5], [-2, -0.5], [-4, -1]),
    ],
)
def test_items_that_are_rewritten_ahead_of_the_points_are_scaled_once(before, after, worth):
    items = []
    for points, max_points in ((before, 3), (after, 3), (after, 6), (after, 6)):
        source = [replace(item, points=p) for item, p in zip((COUNT, CAUSE), points)]
        follow_source(items, source, max_points, ())
    assert [item.worth(6) for item in items] == worth
    follow_source(items, source, 3, ())
    assert [2 * item.worth(3) for item in items] == worth


@pytest.mark.parametrize("order", ["items first", "at once", "points first"])
@pytest.mark.parametrize(
    ("before", "after", "most"),
    [
        ([1, 2], [2, 4], 6),
        ([-1, -2], [-2, -4], 6),
        ([3, 2, 1], [6, 4, 2], 6),
        ([3, 2, 1], [4, 2, 1], 4),
        ([3, 1, 0.5], [2, 1, 0.5], 2),
    ],
)
def test_a_rewritten_rubric_stands_in_any_order_and_is_scaled_next_time(before, after, most, order):
    first = {"items first": (after, 3), "at once": (after, most), "points first": (before, most)}
    items = []
    for points, max_points in ((before, 3), first[order], (after, most), (after, 2 * most)):
        source = [replace(item, points=p) for item, p in zip((COUNT, CAUSE, NEW), points)]
        follow_source(items, source, max_points, ())
    assert [item.worth(most) for item in items] == after


def test_a_change_on_the_page_is_scaled_back_with_its_question(items):
    follow_source(items, [COUNT, CAUSE], 6, ())
    items[0] = replace(items[0], points=1.5, out_of=6)
    follow_source(items, [COUNT, CAUSE], 3, ())
    assert [item.worth(3) for item in items] == [0.75, 2]


@pytest.mark.parametrize("left", [[], [CAUSE]])
def test_items_that_slip_out_of_source_and_back_are_worth_what_they_were(items, left):
    for source in ([COUNT, CAUSE], left, [COUNT, CAUSE]):
        follow_source(items, source, 6, (1,))
    assert [item.worth(6) for item in items] == [2, 4]


@pytest.mark.parametrize("at_once", [True, False])
def test_a_markers_own_item_keeps_its_share_when_all_the_rest_are_doubled(items, at_once):
    items.append(Item(*KEY, 3, 3, 3, "another valid proof", position=1))
    if not at_once:
        follow_source(items, [COUNT, CAUSE], 6, ())
    for _ in range(2):
        follow_source(items, [replace(COUNT, points=2), replace(CAUSE, points=4)], 6, ())
        assert [item.worth(6) for item in items] == [2, 4, 6]
    follow_source(items, [replace(COUNT, points=3), replace(CAUSE, points=3)], 6, ())
    assert items[-1].worth(6) == 6


def test_a_markers_item_keeps_its_share_when_every_item_is_rewritten(items):
    items.append(Item(*KEY, 9, 3, 3, "another valid argument", position=1))
    follow_source(items, [replace(COUNT, points=3), replace(CAUSE, points=7)], 10, (9,))
    assert [item.worth(10) for item in items] == [3, 7, 10]


def worths_after(*steps, in_use=(1, 2, 3)):
    """What each item is worth, by id, after these rubrics and their questions' points."""
    items = []
    for rubric, most in steps:
        pairs = zip(rubric, ("counts the updates", "gives the cause", "a fair test", "a price"))
        source = [RubricItem(*(p if isinstance(p, tuple) else (p, words))) for p, words in pairs]
        follow_source(items, source, most, in_use)
        assert following_source(KEY, items, source, most, in_use) == items
    return [item.worth(most) for item in sorted(items, key=lambda item: item.id)]


LEVELS = [(3, "correct, with a reason"), (1, "correct, without a reason")]
TWO_LEVELS = [(2, "correct with reason"), (1, "correct without reason")]
BRIEF = [(3, "correct"), (1, "partly correct")]


@pytest.mark.parametrize(
    ("old", "new", "worths"),
    [
        (LEVELS, [(3, "correct, and says why"), (1, "correct, with no reason")], [3, 1]),
        (BRIEF, [(3, "fully correct and explained"), (1, "correct in part")], [3, 1]),
        (LEVELS, [(2, "correct, with a reason."), (0.5, "correct, without a reason")], [2, 0.5]),
        ([1, 2], [(2, "counts all the updates"), (1, "gives a cause")], [2, 1]),
        ([1, 2], [(2, "gives a cause"), (1, "counts all the updates")], [1, 2]),
        ([1, 2], [(0.5, "16,000 and 1,000"), (2.5, "too few steps")], [0.5, 2.5]),
    ],
)
def test_several_items_that_are_reworded_at_once_keep_their_students(old, new, worths):
    assert worths_after((old, 3), (new, 3)) == worths


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (LEVELS, [(2.5, "correct, and says why"), (0.5, "correct, with no reason")]),
        (LEVELS, [(0.5, "correct, with no reason"), (2.5, "correct, and says why")]),
        (LEVELS, [(1, "correct, with no reason"), (3, "correct, and says why")]),
        (LEVELS, [(2, "right, and says why"), (3, "correct, with no reason")]),
        (BRIEF, [(3, "fully correct and explained"), (1, "correct in part"), (0, "wrong")]),
        (TWO_LEVELS, [(4, "correct, with a reason"), (2, "correct, without a reason"), (0, "no")]),
    ],
)
def test_no_points_move_on_a_guess_at_which_item_is_which(old, new):
    with pytest.raises(Refusal, match="Change only the rubric's words"):
        worths_after((old, 3), (new, 3))
    assert sorted(worths_after((old, 3), (new, 3), in_use=())) == sorted(p for p, _ in new)


@pytest.mark.parametrize(
    ("steps", "worths"),
    [
        ([([1, 1, 1], 3), ([1, 1, 1], 6), ([0.5, 1.5, 1], 6)], [1, 3, 2]),
        ([([1, 1, 1], 3), ([1, 1, 1], 6), ([1, 3, 2], 6)], [1, 3, 2]),
        ([([1, 1, 1], 3), ([1, 1, 1], 6), ([1, 1, 0], 6)], [2, 2, 0]),
        ([([1, 1, 1], 3), ([0.5, 1.5, 1], 3), ([0.5, 1.5, 1], 1.5)], [0.25, 0.75, 0.5]),
        ([([1, 1, 1], 3), ([3, 2, 1], 3), ([3, 2, 1], 6)], [3, 2, 1]),
        ([([3, 1, 1], 3), ([3, 2, 1], 3), ([3, 2, 1], 6)], [6, 4, 2]),
        ([([3, 2, 1], 3), ([3, 2, 1], 6), ([3, 2.5, 1], 6)], [6, 5, 2]),
        ([([3, 2, 1], 3), ([3, 2, 1], 6), ([3, 2], 6), ([3, 2, 1], 6)], [6, 4, 2]),
        ([([3, 2, 1], 3), ([3, 2, 1], 6), ([3, 2, 1, 0], 6)], [6, 4, 2, 0]),
        ([([-1, -0.5], 3), ([-2, -0.5], 3), ([-2, -1], 3), ([-2, -1], 6)], [-2, -1]),
        ([([-1, -0.5], 3), ([-1.33, -0.67], 4), ([-1, -0.67], 4)], [-1, -0.67]),
    ],
)
def test_the_items_of_source_have_one_scale(steps, worths):
    assert worths_after(*steps) == worths


@pytest.mark.parametrize(
    ("old", "new"), [([1, 1, 1], [1, 2, 1]), ([1, 1, 1], [1, 1, 1, 1]), ([-1, -1], [-2, -1])]
)
def test_new_points_that_may_be_on_either_scale_are_refused_once_the_rubric_is_in_use(old, new):
    with pytest.raises(Refusal, match="was for 3 points, and the question has 6"):
        worths_after((old, 3), (old, 6), (new, 6))
    assert worths_after((old, 3), (old, 6), (new, 6), in_use=()) == new
    assert worths_after((old, 3), ([2 * p for p in old], 6), (new, 6)) == new
