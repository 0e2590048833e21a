"""Choice points."""

import pytest

from utils.checks.picking import NotingPick, Pick


@pytest.mark.parametrize("kind", [Pick, NotingPick])
def test_a_slip_given_as_a_lambda_is_worked_out_only_when_it_is_made(kind):
    offers = {"costly": lambda: [2 * n for n in range(2)], "raises": lambda: 1 / 0}
    assert kind([])(5, **offers) == 5
    assert kind(["costly"])(5, **offers) == [0, 2]
    with pytest.raises(ZeroDivisionError):
        kind(["raises"])(5, **offers)


@pytest.mark.parametrize("function", [abs, lambda x: -x, lambda *values: values, float])
def test_a_function_with_arguments_is_itself_the_slip(function):
    assert Pick(["other"])(max, other=function) is function


def test_each_slip_of_has_is_a_choice_point_of_its_own():
    pick = NotingPick(["b"])
    assert pick.has("a", "b") and not pick.has("a")
    assert list(pick.points) == [("a",), ("b",)]
