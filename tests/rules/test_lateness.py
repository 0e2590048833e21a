import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from autograder.rules.facts import FORGIVEN, LATE, ON_TIME, SITTING, Allowance, Attempt
from autograder.rules.lateness import DAY, LatePolicy, candidates, deadline_of, in_order
from tests.rules.facts import DUE, TEN_A_DAY, attempt, longer

CHICAGO, HOUR = ZoneInfo("America/Chicago"), 3600


def until(hours):
    return Allowance("hw", "ana", "test", DUE + timedelta(hours=hours))


@pytest.mark.parametrize(
    ("allowances", "hours", "is_extended"),
    [
        ([], 0, False),
        ([until(-5), until(0), Allowance("hw", "ana", "test", excused=True)], 0, False),
        ([longer(hours=2)], 2, True),
        ([until(7), longer(hours=2)], 7, True),
        ([until(7), longer(days=2)], 48, True),
    ],
)
def test_the_latest_deadline_holds(allowances, hours, is_extended):
    deadline = deadline_of(DUE, allowances, UTC)
    assert (deadline.time, deadline.extended) == (DUE + timedelta(hours=hours), is_extended)
    assert deadline.seconds_late(attempt(hours=hours - 1)) == 0
    assert deadline.seconds_late(attempt(hours=hours)) == 0
    assert deadline.seconds_late(attempt(hours=hours + 0.9 / HOUR)) == 0
    assert deadline.seconds_late(attempt(hours=hours + 0.5)) == 1800
    assert deadline.seconds_late(attempt()) is None


@pytest.mark.parametrize("due", [DUE, None])
def test_canvas_s_late_mark_is_one_second_unless_there_is_an_extension(due):
    usual, extended = (deadline_of(due, each, UTC) for each in ([], [longer(hours=1)]))
    says = [attempt(lms_says=each) for each in (ON_TIME, LATE, FORGIVEN)]
    assert list(map(usual.seconds_late, says)) == [0, 1, 0]
    assert list(map(extended.seconds_late, says)) == [0, 0, 0]


def test_with_no_due_date_a_time_says_nothing():
    deadline = deadline_of(None, [Allowance("hw", "ana", "test", excused=True)], CHICAGO)
    assert (deadline.time, deadline.extended, deadline.zone) == (None, False, CHICAGO)
    assert deadline.seconds_late(attempt(hours=5)) is None


@pytest.mark.parametrize(
    ("due", "hours", "charged"),
    [
        (datetime(2026, 10, 31, 22), 25, 24),
        (datetime(2026, 10, 31, 22), 24.5, 24),
        (datetime(2026, 10, 31, 22), 26, 25),
        (datetime(2026, 10, 31, 22), 20, 20),
        (datetime(2026, 3, 7, 23), 30, 30),
    ],
)
def test_a_change_of_the_clocks_never_adds_to_lateness(due, hours, charged):
    came = Attempt("hw", "ana", reported_time=due + timedelta(hours=hours))
    assert deadline_of(due, [], CHICAGO).seconds_late(came) == charged * HOUR
    assert deadline_of(due, [longer(minutes=1)], CHICAGO).seconds_late(came) >= charged * HOUR - 60


@pytest.mark.parametrize(
    ("due", "given", "hours"),
    [
        (datetime(2026, 10, 31, 22), 24, 25),
        (datetime(2026, 10, 31, 22), 20, 20),
        (datetime(2026, 3, 7, 23), 24, 24),
    ],
)
def test_a_change_of_the_clocks_never_shortens_an_extension(due, given, hours):
    assert deadline_of(due, [longer(hours=given)], CHICAGO).time == due + timedelta(hours=hours)


@pytest.mark.parametrize(
    ("policy", "late", "lost"),
    [
        (LatePolicy(), 9 * DAY, 0),
        (TEN_A_DAY, 0, 0),
        (TEN_A_DAY, 1, 2),
        (TEN_A_DAY, DAY, 2),
        (TEN_A_DAY, DAY + 1, 4),
        (TEN_A_DAY, 9 * DAY, 15),
        (LatePolicy(10, grace_minutes=15), 900, 0),
        (LatePolicy(10, grace_minutes=15), 901, 2),
        (LatePolicy(10, grace_minutes=15), DAY + 900, 2),
        (LatePolicy(10, grace_minutes=3 * 24 * 60), 5, 0),
        (LatePolicy(10, most_percent=25), 9 * DAY, 5),
        (LatePolicy(points_per_day=0.25), 2 * DAY, 0.5),
        (LatePolicy(10, 1), 2 * DAY, 6),
        (LatePolicy(plugin=lambda who, score, late: late / 10 * (who == "ana")), 70, 12),
        (LatePolicy(plugin=lambda who, score, late: score / 2), 70, 7.5),
        (LatePolicy(plugin=lambda who, score, late: -1), 70, 0),
        (LatePolicy(grace_minutes=2, plugin=lambda *_: 1), 70, 0),
        (LatePolicy(grace_minutes=3 * 24 * 60, plugin=lambda *_: 1), 70, 0),
    ],
)
def test_a_penalty(policy, late, lost):
    assert policy.penalty("ana", [10, 5], 20, late) == lost
    assert policy.charges == (policy != LatePolicy())


@pytest.mark.parametrize(
    ("policy", "late", "extended", "words"),
    [
        (TEN_A_DAY, 0, False, ""),
        (TEN_A_DAY, None, True, "Handed in within your extension."),
        (TEN_A_DAY, 1, False, "Handed in late, which counts as 1 day at 10% of full marks a day."),
        (LatePolicy(grace_minutes=5), 1, False, "Handed in late."),
        (
            LatePolicy(grace_minutes=5),
            70,
            False,
            "Handed in 2 minutes late, within the grace period.",
        ),
        (LatePolicy(), HOUR, True, "Handed in 1 hour late, counting from your extension."),
        (
            LatePolicy(5, 2, 50),
            DAY + HOUR,
            False,
            "Handed in 1 day 1 hour late, which counts as 2 days at 5% of full marks and 2 points "
            "a day, up to 50%.",
        ),
        (
            LatePolicy(0, 1),
            9,
            False,
            "Handed in 9 seconds late, which counts as 1 day at 1 point a day.",
        ),
    ],
)
def test_lateness_in_words(policy, late, extended, words):
    assert policy.explain(late, extended) == words


def canvas(number, upload, says=ON_TIME, hours=None):
    return attempt(number, hours, upload=upload, lms_says=says)


@pytest.mark.parametrize(
    ("attempts", "order"),
    [
        ([attempt(2), attempt(1)], [1, 2]),
        ([attempt(1, 5), attempt(2, 5), canvas(3, 1), canvas(4, 1), attempt(5)], [1, 2, 3, 4, 5]),
        ([canvas(1, 2), canvas(2, 1)], [2, 1]),
        ([attempt(1, 5), attempt(2), attempt(3, -5)], [3, 1, 2]),
        ([canvas(1, 8), attempt(2), canvas(3, 7)], [3, 1, 2]),
        ([canvas(1, 8, hours=1), canvas(2, 7, hours=2)], [1, 2]),
    ],
)
def test_the_order_of_attempts(attempts, order):
    assert [each.id for each in in_order(attempts)] == order


@pytest.mark.parametrize(
    ("attempts", "due", "ids"),
    [
        ([attempt(1, -2), attempt(2, 0), attempt(3, 1), attempt(4, 2)], DUE, [2, 3, 4]),
        ([attempt(1, -2), attempt(2, 0), attempt(3, 1), attempt(4)], None, [3, 4]),
        ([attempt(1, -2), attempt(2, -2), attempt(3)], DUE, [1, 2, 3]),
        ([attempt(1, -2), replace(attempt(2, -1), discarded=True)], DUE, [1]),
        ([canvas(1, 1), canvas(2, 2), canvas(3, 3, LATE), canvas(4, 4, FORGIVEN)], DUE, [2, 3, 4]),
        ([canvas(1, 1), canvas(2, 2, hours=5)], DUE, [1, 2]),
        ([canvas(1, 1, hours=-1), canvas(2, 2, LATE, hours=5)], None, [1, 2]),
    ],
)
def test_the_attempts_that_may_count(attempts, due, ids):
    assert [each.id for each in candidates(attempts, due)] == ids


def test_the_computer_s_own_zone_makes_no_difference(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "Asia/Tokyo")
        time.tzset()
        found = deadline_of(DUE, [longer(days=1)], ZoneInfo("Asia/Dubai")).later
    time.tzset()
    assert set(found) == {DUE + timedelta(days=1)}


def test_extra_time_counts_from_the_end_of_a_student_s_own_sitting():
    end, extra = DUE + timedelta(days=2), timedelta(minutes=30)
    sitting, typed = (Allowance("hw", "ana", by, end) for by in (SITTING, "test"))
    assert deadline_of(DUE, [sitting, longer(minutes=30)], UTC).time == end + extra
    assert deadline_of(DUE, [typed, longer(minutes=30)], UTC).time == end
    early = Allowance("hw", "ana", SITTING, DUE - timedelta(days=2))
    own = deadline_of(DUE, [early, longer(minutes=30)], UTC)
    assert (own.due, own.time, own.extended) == (early.until, early.until + extra, True)
    assert [deadline_of(DUE, [each], UTC).extended for each in (early, sitting)] == [False, True]


@pytest.mark.parametrize(("most", "score", "lost"), [(99.5, 22, 19.9), (50, 8, 8), (100, 22, 22)])
def test_the_cap_holds_for_a_plugin(most, score, lost):
    policy = LatePolicy(most_percent=most, plugin=lambda student, score, late: score)
    assert policy.penalty("ana", [score], 20, 1) == pytest.approx(lost)


def test_a_typed_time_does_not_let_an_older_attempt_replace_a_newer():
    first, waived = attempt(1, -1), replace(attempt(2, 5), typed_time=DUE - timedelta(hours=8))
    assert candidates([first, waived], DUE) == [waived, first]
    assert candidates([first, replace(waived, reported_time=None)], DUE) == [first]
    last = attempt(3, -0.5)
    assert candidates([first, waived, last], DUE) == [waived, last]
    last = replace(attempt(3, 9), typed_time=DUE)
    assert candidates([first, waived, last], DUE) == [last]
