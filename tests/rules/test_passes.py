"""Which answers count as having passed their check."""

import pytest

from autograder.rules.results import answer_digest
from tests.rules.facts import exercise, result


@pytest.mark.parametrize(
    ("points", "most", "fields", "has_passed"),
    [
        (1, 1, {}, True),
        (1, 1, {"attempted": False}, True),
        (0.5, 0.5, {"fingerprint": "f"}, True),
        (0.5, 1, {}, False),
        (None, 1, {}, False),
        (0, 1, {"passed_before": True}, True),
        (0, 0, {}, True),
        (0, 0, {"attempted": False}, False),
        (0, 0, {"fingerprint": "f"}, False),
        (None, 0, {}, False),
    ],
)
def test_a_pass_is_full_points_and_out_of_0_a_right_answer(points, most, fields, has_passed):
    assert exercise(points, most, **fields).has_passed is has_passed


def test_a_notebook_s_passes_are_its_right_answers_and_those_that_it_remembers():
    found = result(
        exercise(20, cell="right", answer="x = 1"),
        exercise(0, cell="wrong"),
        exercise(None, cell="in review", passed_answer="earlier"),
        exercise(20, cell="other", notebook="second"),
    )
    assert found.passes("hw") == {"right": answer_digest("x = 1"), "in review": "earlier"}
