"""Checks for chapter 10. Its two long exercises have modules of their own."""

from collections.abc import Callable
from math import ceil
from typing import Any

import numpy as np

from utils import curvature, scaling
from utils.arrays import Array
from utils.batching import batch_sizes
from utils.chapters.ch10_clinic.planted_bugs import REPAIRED_LOOP
from utils.chapters.ch10_clinic.prescribing import NAN_COLUMN, NAN_ERRORS, PRESCRIBE, THREE_FIXES
from utils.checks.compare import agrees, difference
from utils.checks.exercise import Case, Exercise, Mistake, Question, Slip
from utils.checks.picking import Pick
from utils.clinic import FIXES, LONGER, LOWER, SCALE, awkward_table, correlated

RAISE, TEST = "raise the rate", "test the loop"
CURVE, ELSEWHERE = "Look past the curve", "The same knobs elsewhere"

TRIAGE = Question(
    name="triage",
    section=CURVE,
    hints=(
        "For each report, ask about the columns before you think about the curve.",
        "Then ask whether the rate could explain it. What is left if the columns are scaled and "
        "the rate is known to be stable?",
    ),
    expected=lambda: {
        "a": LOWER,
        "b": SCALE,
        "c": TEST,
        "d": LONGER,
        "e": SCALE,
        "f": RAISE,
    },
    mistakes=(
        Mistake(
            "scales-twice",
            "Those columns are standardised already, and doing it again changes nothing.",
            lambda: dict.fromkeys("acdf", SCALE),
        ),
        Mistake(
            "iterations-for-bouncing",
            "That run stopped improving long ago. More of the same would bounce for longer.",
            lambda: {"a": LONGER},
        ),
        Mistake(
            "rate-before-scaling",
            "Look at the columns' units. Any rate that is stable for the widest column is useless "
            "for the narrowest.",
            lambda: {"b": LOWER, "e": RAISE},
            section=THREE_FIXES,
        ),
        Mistake(
            "trusts-the-curve",
            "The curve is not the only evidence. Compare the ranges of the columns.",
            lambda: {"e": LONGER},
        ),
        Mistake(
            "blames-the-rate",
            "A full batch below the stable limit lowers the loss at every update. No choice of "
            "such a rate can make it rise.",
            lambda: {"c": LOWER},
            section="Is it the loop?",
        ),
        Mistake(
            "more-of-a-rise",
            "That loss is going the wrong way, so longer steps would take it there sooner.",
            lambda: {"c": RAISE},
            section="Is it the loop?",
        ),
        Mistake(
            "iterations-for-a-rise",
            "Iterations cure only a loss that is falling.",
            lambda: {"b": LONGER, "c": LONGER},
        ),
        Mistake(
            "raises-a-high-rate",
            "Bouncing and blowing up both get worse as the rate goes up.",
            lambda: {"a": RAISE, "b": RAISE},
        ),
        Mistake(
            "blames-the-loop",
            "A sound loop does just this at such a rate and batch size, so look at those first.",
            lambda: dict.fromkeys("adf", TEST),
        ),
        Mistake(
            "loop-before-columns",
            "The loop is a suspect once the cheaper causes are ruled out. Compare the ranges of "
            "the columns.",
            lambda: dict.fromkeys("be", TEST),
        ),
        Mistake(
            "lowers-a-flat-run",
            "That loss neither bounces nor blows up. Compare the ranges of the columns.",
            lambda: {"e": LOWER},
        ),
        Mistake(
            "no-room-to-raise",
            "Compare that rate with its limit. How much higher could it go?",
            lambda: {"d": RAISE},
        ),
        Mistake(
            "slows-a-slow-run",
            "That loss falls at every update. A lower rate would only make it fall more slowly.",
            lambda: {"d": LOWER, "f": LOWER},
        ),
        Mistake(
            "pays-for-iterations",
            "That would work, at a great cost. Compare the rate with its limit.",
            lambda: {"f": LONGER},
        ),
    ),
)


def _fix_cases(rng: np.random.Generator) -> list[Case]:
    scaled = np.array([[-1.0, 2], [0, -1], [1, -1]])
    flat, falling = [9, 4, 2, 2, 2, 2], [9, 8, 7, 6, 5, 4]
    bouncing, nan = [9, 4, 2, 3, 4, 2], [9, 1e99, np.inf, np.nan, np.nan, np.nan]
    charts = [
        *((scaled, losses) for losses in (flat, falling, bouncing, nan)),
        (scaled, [9, 1e9, 1e99, np.inf, np.inf, np.inf]),
        (scaled, [9, 12, 7, 6, 5, 4]),
        (scaled, [900, 400, 210, 200, 202, 198]),
        (scaled, [0.9, 0.4, 0.02, 0.02, 0.03, 0.02]),
        *((scaled * [1, 100], losses) for losses in (flat, bouncing, falling)),
        (scaled * [0.01, 1], flat),
        (scaled + [0, 50], flat),
        (scaled - [50, 0], flat),
        (scaled * [6, 1] + [8, 0], flat),
        (scaled * [0.25, 1] + [2, 0], flat),
        (scaled, [9, 8, 7, 6, 4, 5]),
        (scaled, [9, 4, 2, 3, 3]),
        (scaled, [9, 2, 3, 3, 3]),
        (scaled, [120, 116, 112, 109, 106, 103, 100, 97]),
        (scaled, [2, 2, 2, 2, 2, 2]),
        (scaled, [400, 200, 150, 120, 100, 92, 95, 98]),
        (scaled, [9, np.inf, 7, 6, 5, 4]),
        (scaled, [9, 8, 7, np.nan, np.nan, np.nan]),
        (scaled, [9, 4, 2, 2, 2, 1.8]),
        (scaled, [9, 4, 3, 2, 1.8, 1.8]),
        *((scaled * units, flat) for units in ([0.17, 1], [0.085, 1], [1, 5], [1, 10])),
        *((scaled + [shift, 0], flat) for shift in (1.85, 3.1)),
        (scaled * [0, 1] + [7, 0], falling),
        (scaled * [0, 1] + [0.1, 0], flat),
        (scaling.with_ones(100 * scaled), flat),
    ]
    steps = np.arange(21)
    shapes = [0.9**steps, 0.2 + 0.3**steps, 1 + 0.5 * (steps % 3)]
    for k in rng.permutation(4):
        X = correlated(40, 3, 0.3, rng) * rng.permutation([1, 1, 1 if k < 3 else 1000])
        charts.append((X, rng.uniform(1, 50) * shapes[k % 3]))
    return [Case(X, np.array(losses, dtype=float)) for X, losses in charts]


def _first_fix(pick: Pick, X: Array, losses: Array) -> Any:
    late = losses[pick(len(losses) // 2, whole_curve=0, half_starts_late=(len(losses) + 1) // 2) :]
    late = pick(late, first_half=losses[: len(losses) // 2])
    applies = {
        SCALE: _badly_scaled(pick, X),
        LOWER: _unsteady(pick, losses, late),
        LONGER: _still_falling(pick, losses, late),
    }
    order = pick(
        FIXES,
        rate_before_scaling=(LOWER, SCALE, LONGER),
        scaling_last=(LOWER, LONGER, SCALE),
        last_test_wins=(LONGER, LOWER, SCALE),
        iterations_before_rate=(SCALE, LONGER, LOWER),
    )
    return next((fix for fix in order if applies[fix]), pick("none", none_without_quotes=None))


def _badly_scaled(pick: Pick, X: Array) -> bool:
    std, varies = X.std(axis=0), np.ptp(X, axis=0) > 0
    X = X[:, pick(varies, constant_column_counted=slice(None), constant_by_std=std > 0)]
    axis = pick(0, whole_table_statistics=None, rows_for_columns=1)
    mean, std = X.mean(axis), X.std(axis)
    spread = pick(std, variance_for_std=std**2)
    far = pick(
        abs(mean) > 3 * std,
        centring_ignored=False,
        negative_mean_missed=mean > 3 * std,
        mean_in_raw_units=lambda: abs(mean) > 3,
    )
    off = (
        (spread < pick(0.1, narrow_column_missed=0))
        | (spread > pick(10, wide_column_missed=np.inf))
        | far
    )
    every = np.all(off)
    return bool(
        pick(np.any(off), all_for_any=every, all_for_any_2=every and np.size(off) == len(varies))
    )


def _unsteady(pick: Pick, losses: Array, late: Array) -> bool:
    bad = pick(
        ~np.isfinite(losses),
        overflow_missed=False,
        infinity_missed=np.isnan(losses),
        nan_missed=np.isinf(losses),
        late_overflow_only=~np.isfinite(late),
    )
    late = pick(late, early_rise_counted=losses, last_rise_only=late[-2:])
    before, after = pick((late[:-1], late[1:]), wraps_round=lambda: (np.roll(late, 1), late))
    rises = pick(
        after > 1.05 * before,
        fall_counted_as_bounce=lambda: (after > 1.05 * before) | (before > 1.05 * after),
        fall_for_rise=before > 1.05 * after,
        rise_from_the_first=lambda: after > 1.05 * late[0],
        any_rise_counted=after > before,
        difference_for_share=lambda: after - before > 0.05,
    )
    return bool(np.any(bad) or np.any(rises))


def _still_falling(pick: Pick, losses: Array, late: Array) -> bool:
    start = pick(late[0], last_fall_only=losses[-2], fall_from_the_start=losses[0])
    return bool(
        late[-1]
        < pick(0.95, any_fall_counted=1, level_counted_as_falling=1.05, share_left_for_fall=0.05)
        * start
    )


def _wrong_test(name: str, fix: str, message: str, example: Callable[..., str]) -> Mistake:
    """Any slip in one of the three tests: the first fix on which the answer and the rule differ."""

    def shows(case: Case, value: Any) -> bool:
        pair = (_either_way_faster(case, value).strip().casefold(), _first_fix(Pick(), *case.args))
        return min(pair, key=[*FIXES, "none"].index) == fix

    return Mistake(name, message, example, shows)


def _never(fix: str) -> Callable[[Array, Array], str]:
    return lambda *chart: "none" if (right := _first_fix(Pick(), *chart)) == fix else right


def _needs_a_steep_fall(X: Array, losses: Array) -> Any:
    fix = _first_fix(Pick(), X, losses)
    return "none" if fix == LONGER and losses[-1] > 0.8 * losses[len(losses) // 2] else fix


WHOLE_TABLE_STATISTICS = (
    "You take one mean and one spread for the whole table. Each column has its own."
)


def _either_way_faster(case: Case, fix: Any) -> Any:
    """A run that is still falling is helped by a higher rate, as it is by more iterations."""
    return LONGER if agrees(fix, RAISE, 0, 0) else fix


def _fix_fault(case: Case, fix: Any) -> str | None:
    right = _first_fix(Pick(), *case.args)
    if agrees(_either_way_faster(case, fix), right, 0, 0):
        return None
    return f"returned {difference(fix, right, 0, 0)}"


FIRST_FIX = Exercise(
    name="first_fix",
    section=THREE_FIXES,
    hints=(
        "Write one test for each of the three fixes, and try each alone on a small example.",
        "Set the constant columns aside before you look at any spread. For the losses, set two "
        "slices of the second half side by side, one a step behind the other.",
        "Every comparison with NaN is false, so ask about finite numbers directly.",
    ),
    cases=_fix_cases,
    fault=_fix_fault,
    summary=_either_way_faster,
    reference=_first_fix,
    slips={
        "whole_curve": "You judge the whole curve. Both the rises and the fall are those of its "
        "second half.",
        "half_starts_late": "With an odd number of losses, your second half leaves out the "
        "middle one.",
        "first_half": "You judge the first half of the curve. The colon goes after the middle "
        "position.",
        "rate_before_scaling": "You read the curve before the columns. Raw columns come first, "
        "whatever the curve.",
        "scaling_last": "You look at the columns only if the curve seems healthy. They come first.",
        "iterations_before_rate": "A bouncing run can end on a low bounce, and you take that for "
        "progress. Ask about the rate before the iterations.",
        "none_without_quotes": 'When no fix is needed, give the text "none". Python\'s None is '
        "not text.",
        "constant_column_counted": "You ask for scaling because of a constant column. Leave "
        "those out of the test.",
        "constant_by_std": "You spot a constant column by a standard deviation of exactly 0, but "
        "rounding can leave 1e-17. Compare its largest value with its smallest.",
        "whole_table_statistics": WHOLE_TABLE_STATISTICS,
        "rows_for_columns": "You take each row's mean and spread. A feature is a column, so take "
        "them down axis 0.",
        "variance_for_std": "You hold the variance against 0.1 and 10. The rule is for its "
        "square root.",
        "centring_ignored": "You check each column's spread but not its mean. A column far from "
        "0 needs scaling.",
        "negative_mean_missed": "A mean far below 0 is as bad as one far above it. Compare its "
        "size.",
        "mean_in_raw_units": "You compare a column's mean with 3. The threshold is 3 of its "
        "standard deviations.",
        "narrow_column_missed": "You catch columns that are too wide, but not those that are too "
        "narrow.",
        "wide_column_missed": "You catch columns that are too narrow, but not those that are too "
        "wide.",
        "all_for_any": "You ask for scaling only if every column needs it. One is enough.",
        "overflow_missed": "A run that has overflowed slips through, because NaN and infinity "
        "never count as a rise. Test for finite losses first.",
        "infinity_missed": "You catch NaN but not infinity, which comes first when a run "
        "overflows.",
        "late_overflow_only": "You look for NaN and infinity only late in the run. Any loss at "
        "all counts.",
        "early_rise_counted": "You look for rises over the whole run. An early one that has "
        "passed does no harm: look at the second half.",
        "last_rise_only": "You look for a rise only at the last loss. One anywhere in the second "
        "half counts.",
        "fall_counted_as_bounce": "You count any change of over 5% as bouncing, even a fall. "
        "Only a rise counts.",
        "fall_for_rise": "You take a fall for a rise. It is the later loss that must be over 5% "
        "above the earlier.",
        "rise_from_the_first": "You compare each loss with the first of the second half. A "
        "bounce is a rise from one loss to the next.",
        "any_rise_counted": "You count the slightest rise as bouncing. It must be more than 5%.",
        "difference_for_share": "You take 5% as a difference of 0.05. It is a share of the loss, "
        "so that the units do not matter.",
        "last_fall_only": "You measure only the last epoch's fall, and miss a slow, steady one. "
        "Measure it over the whole second half.",
        "fall_from_the_start": "You measure the fall from the very first loss, so a run that has "
        "long been flat seems to be falling. Measure it over the second half.",
        "any_fall_counted": "You ask for iterations after the slightest fall. It must be more "
        "than 5%.",
        "level_counted_as_falling": "A level curve counts as still falling. The last loss has to "
        "be 5% below the middle one, not within 5% above it.",
        "nan_missed": "You miss a loss of NaN. It equals nothing, not even np.nan, so ask "
        "np.isfinite.",
        "last_test_wins": "A later test overwrites what an earlier one found. The first fix that "
        "applies is the answer.",
        "share_left_for_fall": "You ask for the loss to fall to 5% of what it was. It need only "
        "fall by 5%.",
        "wraps_round": "At place 0, your neighbour is place -1, which is the last loss. The pairs "
        "begin at place 1.",
    },
    mistakes=(
        _wrong_test(
            "wrong-test-of-columns",
            SCALE,
            "You go wrong at the first test. For each column that is not constant, down its rows, "
            "there are three things to ask: too narrow, too wide, or too far from 0?",
            _never(SCALE),
        ),
        _wrong_test(
            "wrong-test-of-rises",
            LOWER,
            "Your test of the columns is right, and that for the rate is not. One loss that is not "
            "finite is enough, and so is one in the second half that is over 1.05 times the loss "
            "just before it there.",
            _never(LOWER),
        ),
        _wrong_test(
            "wrong-test-of-fall",
            LONGER,
            "Your first two tests are right, and that for iterations is not. It asks whether the "
            "last loss is below 0.95 times the first of the second half.",
            _needs_a_steep_fall,
        ),
    ),
)

PILES_UP = (
    "On a steady slope, every earlier gradient is still in the velocity. Add up their shares."
)

TRANSLATE_SETTINGS = Question(
    name="translate_settings",
    section=ELSEWHERE,
    hints=(
        "For a rate, ask how that library's loss compares with ours. The steps must be equal.",
        "For a count, find the batch size first, then the updates in one epoch.",
        "For f, which ratio sets the noise floor in lesson 7? For g, how large does lesson 8's "
        "velocity grow when every gradient is the same?",
    ),
    expected=lambda: {
        "a": 0.02 / 2,
        "b": 5 * len(batch_sizes(2000, 1)),
        "c": 10 * len(batch_sizes(2000, 32)),
        "d": 0.001 * 50,
        "e": 4 * len(batch_sizes(2000, 64, drop_last=True)),
        "f": 0.01 / 32 * 128,
        "g": sum(0.003 * 0.9**age for age in range(500)),
    },
    mistakes=(
        Mistake(
            "same-rate",
            "That library's loss is not the same as ours, so the same rate takes another step.",
            lambda: {"a": 0.02, "d": 0.001},
        ),
        Mistake(
            "converted-backwards",
            "You converted the wrong way. The side with the larger gradient needs the lower rate.",
            lambda: {"a": 0.04, "d": 0.001 / 50},
        ),
        Mistake(
            "halved-as-well",
            "Only scikit-learn halves the squared error. PyTorch's differs from ours by the sum.",
            lambda: {"d": 0.001 * 50 / 2},
        ),
        Mistake(
            "doubled-as-well",
            "PyTorch's gradient has the same 2 as ours. The two differ only by the sum.",
            lambda: {"d": 0.001 * 50 * 2},
        ),
        Mistake(
            "floor-left-to-fall",
            "A larger batch has less noise, so at that rate the floor would be lower than before.",
            lambda: {"f": 0.01},
        ),
        Mistake(
            "floor-backwards",
            "A larger batch lowers the floor, and a lower rate would lower it again.",
            lambda: {"f": 0.01 / 4},
        ),
        Mistake(
            "floor-by-square-root",
            "The floor follows the gradient's variance, not the square root of that.",
            lambda: {"f": 0.01 * 2},
        ),
        Mistake("momentum-ignored", PILES_UP, lambda: {"g": 0.003}),
        Mistake("one-gradient-kept", PILES_UP, lambda: {"g": 0.003 * 1.9}),
        Mistake("times-beta", PILES_UP, lambda: {"g": 0.003 * 0.9}),
        Mistake("over-beta", PILES_UP, lambda: {"g": 0.003 / 0.9}),
        Mistake(
            "momentum-backwards",
            "Momentum lengthens the steps there, so plain descent needs a higher rate to keep up.",
            lambda: {"g": 0.003 * 0.1},
        ),
        Mistake(
            "one-epoch",
            "That is the updates in one epoch, and there are several epochs.",
            lambda: {"b": 2000, "c": 63, "e": 31},
        ),
        Mistake(
            "sum-over-all-rows",
            "The sum is over the rows of one batch, not of the whole table.",
            lambda: {"d": 0.001 * 2000},
        ),
        Mistake(
            "epochs-for-updates",
            "That number counts epochs. Each epoch makes many updates.",
            lambda: {"b": 5, "c": 10, "e": 4},
        ),
        Mistake(
            "wrong-default-batch",
            "Check that library's batch size: scikit-learn's and Keras's differ.",
            lambda: {"b": 5 * 63, "c": 10 * 2000},
        ),
        Mistake(
            "short-batch",
            "Check whether the short batch is kept or dropped there.",
            lambda: {"c": 10 * 62, "e": 4 * 32},
        ),
        Mistake(
            "rounds-once",
            "Each epoch makes a whole number of updates. Round for one epoch, then multiply.",
            lambda: {"c": 20_000 // 32, "e": 8000 // 64},
        ),
    ),
)


def _peak_cases(rng: np.random.Generator) -> list[Case]:
    """Each has a column whose `std` is 0. The last also has a constant one whose `std` is not."""
    small = np.array([[1.0, 10, 5], [3, 50, 5], [1, 50, 5], [3, 90, 5]])
    fresh = [awkward_table(rng, features, rho, 30)[0] for features, rho in ((3, 0.9), (6, 0.4))]
    return [Case(X) for X in (small, *fresh, np.array([[1, 0.1, 5], [2, 0.1, 5], [6, 0.1, 5]]))]


def _safe_peak(pick: Pick, X: Array) -> Any:
    table, d = X, X.shape[1]
    X = X[
        :,
        pick(
            np.ptp(X, axis=0) > 0, constant_by_std=lambda: X.std(axis=0) > 0, unscaled=slice(None)
        ),
    ]
    n, axis = len(X), pick(0, whole_table_statistics=None)
    std = X.std(axis, ddof=pick(0, ddof_one=1))
    Z = (X - pick(X.mean(axis), not_centred=0, unscaled=0)) / pick(
        std, not_divided=1, unscaled=1, variance_for_std=std**2
    )
    if pick.has("whole_table_statistics_2"):
        Z = (X - table.mean()) / table.std()
    Z = scaling.with_ones(Z)
    if pick.has("constant_left_raw"):
        Z = np.c_[Z, table[:, np.ptp(table, axis=0) == 0]]
    rows = pick(
        n,
        sum_for_mean=1,
        divides_by_one_fewer=n - 1,
        divides_by_columns=d,
        divides_by_columns_2=d + 1,
    )
    share = pick(2, limit_or_half_loss=1) / rows
    hessian = share * Z.T @ Z
    curvatures = np.linalg.eigvalsh(hessian)
    steepest = pick(
        curvatures[-1],
        smallest_curvature=curvatures[0],
        sum_of_curvatures=lambda: curvatures.sum(),
        correlation_ignored=hessian.max(),
        root_of_curvature=curvatures[-1] ** 0.5,
        singular_value=lambda: np.linalg.norm(Z, 2),
        singular_value_2=lambda: share * np.linalg.norm(Z, 2),
    )
    one = pick(1, limit_or_half_loss_2=2, halved_twice=1 / 2)
    return pick(one / steepest, curvature_for_rate=steepest * one)


SAFE_PEAK = Exercise(
    name="safe_peak",
    section=THREE_FIXES,
    hints=(
        "There are three stages: standardise, add the ones column, and find the top curvature.",
        "Decide which columns are constant from their largest and smallest values, before you "
        "divide by anything.",
        "The curvatures are the eigenvalues of the Hessian, which lesson 4 builds from the table "
        "and the number of its rows.",
    ),
    cases=_peak_cases,
    library=(curvature.curvatures, curvature.hessian, scaling.column_statistics),
    reference=_safe_peak,
    slips={
        "constant_by_std": "Rounding leaves this constant column a standard deviation of 1e-17, "
        "not 0, and dividing by that turns it into a second ones column. Compare its largest "
        "value with its smallest.",
        "unscaled": "You measure the raw table. Standardise it first.",
        "whole_table_statistics": WHOLE_TABLE_STATISTICS,
        "ddof_one": "Your standard deviation divides by n - 1. The course divides by n, as "
        "NumPy's std does; np.cov does not.",
        "not_centred": "You divide by the standard deviations, but do not subtract the means.",
        "not_divided": "You subtract the means, but do not divide by the standard deviations.",
        "variance_for_std": "You divide by the variance. The standard deviation is its square "
        "root.",
        "limit_or_half_loss": "A factor of 2 makes your rate too high. Either you give the limit "
        "itself, 2 / λmax, or your Hessian lacks the factor of 2 that our loss has.",
        "sum_for_mean": "Your Hessian is not divided by the number of rows, as that of a mean "
        "must be.",
        "divides_by_one_fewer": "Your Hessian divides by n - 1, as np.cov does. The loss is a "
        "plain mean, so it divides by n.",
        "smallest_curvature": Slip(
            "You take the smallest eigenvalue, which eigvalsh lists first. The sharpest bend is "
            "the one that limits the rate.",
            symptom=lambda case, value: (
                abs(value) > 1e13
                or np.isclose(value, _safe_peak(Pick(["smallest_curvature"]), *case.args))
            ),
        ),
        "sum_of_curvatures": "You add up the curvatures, as a trace does. Only the largest sets "
        "the limit.",
        "correlation_ignored": "You get what the ones column alone would give. Either you take "
        "the Hessian's largest entry for its largest eigenvalue, or your columns end up with a "
        "standard deviation well below 1.",
        "root_of_curvature": "You take the eigenvalue's square root. The Hessian's eigenvalue is "
        "the curvature already.",
        "singular_value": "You use the table's largest singular value as it stands. The "
        "curvature is its square, times 2 / n.",
        "halved_twice": "You halve once too often. 1 / λmax is already half of the limit.",
        "curvature_for_rate": "You give a curvature. The sharper the bend, the lower the rate "
        "must be.",
        "constant_left_raw": "A constant column keeps its raw value, which steepens the loss. "
        "Centring turns it to zeros.",
        "divides_by_columns": "You divide by the number of columns. The loss is a mean over the "
        "rows.",
    },
    mistakes=(
        *NAN_ERRORS,
        Mistake("nan-peak", NAN_COLUMN, lambda X: np.nan),
    ),
)


def _within_cases(rng: np.random.Generator) -> list[Case]:
    size = int(rng.integers(16, 65))
    n = int(rng.integers(5, 20)) * size + int(rng.integers(1, size // 2))
    budgets = (int(rng.integers(3, 9)) * n + extra for extra in (0, 3 * size + 1, n - 1))
    by_hand = [
        (35, 10, 4),
        (30, 10, 4),
        (18, 10, 4),
        (16, 9, 4),
        (3, 10, 4),
        (0, 10, 4),
        (30, 12, 4),
        (25, 7, 10),
    ]
    return [Case(*case) for case in (*by_hand, *((rows, n, size) for rows in budgets))]


def _updates_within(pick: Pick, rows: int, n: int, batch_size: int) -> Any:
    rows = pick(rows, one_epoch_at_most=min(rows, n), budget_not_reached=max(0, rows - 1))
    batches = pick(
        ceil(n / batch_size),
        drops_short_batch=n // batch_size,
        extra_batch=n // batch_size + 1,
        batches_not_rounded=n / batch_size,
        batches_to_nearest=round(n / batch_size),
        batch_size_for_batches=batch_size,
        one_update_per_epoch=1,
    )
    epochs, left = divmod(rows, n)
    epochs = pick(
        epochs,
        epochs_rounded_up=ceil(rows / n),
        epochs_rounded_up_2=ceil(rows / n),
        epochs_rounded_up_3=epochs + 1,
        epochs_rounded_up_4=ceil(rows / n),
        epochs_not_rounded=rows / n,
    )
    left = pick(
        left,
        whole_epochs_only=0,
        epochs_rounded_up=0,
        whole_budget_again=rows,
        epochs_rounded_up_4=rows - ceil(rows / n) * n,
    )
    more = pick(
        left // batch_size,
        overspends=ceil(left / batch_size),
        part_of_an_update=left / batch_size,
        left_to_nearest=round(left / batch_size),
        rows_for_updates=left,
        one_more_update=int(left > 0),
        remainder_for_quotient=left % batch_size,
    )
    return pick(
        epochs * batches + more,
        every_batch_full=rows // batch_size,
        every_batch_full_rounded_up=ceil(rows / batch_size),
        short_batch_at_full_price=rows // min(n, batch_size),
        share_of_an_epoch=rows * batches // n,
        epochs_for_updates=epochs,
        counts_the_update_too_far=epochs * batches + more + 1,
    )


UPDATES_WITHIN = Exercise(
    name="updates_within",
    section=THREE_FIXES,
    hints=(
        "A whole epoch always costs n rows, however it is cut. How many can you afford?",
        "What is left of the budget cannot reach the end of another epoch, so it buys only full "
        "batches.",
    ),
    cases=_within_cases,
    reference=_updates_within,
    slips={
        "one_epoch_at_most": "You stop after one epoch. The run goes on into the next while the "
        "budget lasts.",
        "budget_not_reached": "You stop one update short when the budget fits exactly. It may be "
        "spent to the last row.",
        "drops_short_batch": "You leave out each epoch's short batch, though you pay for its rows.",
        "extra_batch": "You add a short batch even when the batch size divides n.",
        "batches_not_rounded": "You count a short batch as part of an update. It makes a whole "
        "one.",
        "batches_to_nearest": "You round an epoch's batches to the nearest whole number. Even "
        "one row left over makes an update.",
        "batch_size_for_batches": "You take the batch size for the number of batches. It is the "
        "number of rows in each.",
        "one_update_per_epoch": "You count each whole epoch as one update. It makes one for each "
        "batch.",
        "epochs_rounded_up": "You finish the last epoch, though the budget runs out part of the "
        "way through it.",
        "epochs_not_rounded": "Your count of whole epochs has a fraction in it. / keeps the "
        "fraction, and // drops it.",
        "whole_epochs_only": "You stop at the last whole epoch. The rows that are left may buy "
        "more updates.",
        "whole_budget_again": "After the whole epochs, you spend the whole budget again. Only "
        "what they leave can buy more.",
        "overspends": "Your last update goes over the budget. Part of a batch buys nothing.",
        "part_of_an_update": "You count part of an update for the last few rows. Part of a batch "
        "buys nothing.",
        "left_to_nearest": "You round the last updates to the nearest whole number. Part of a "
        "batch buys nothing.",
        "rows_for_updates": "You count each row that is left as an update. It takes a whole "
        "batch of them to make one.",
        "one_more_update": "You give the rows that are left one update, however many they are. "
        "They buy as many full batches as fit.",
        "every_batch_full": "You charge a full batch for every update. A short batch costs only "
        "its own rows.",
        "every_batch_full_rounded_up": "You charge a full batch for every update, and round up. "
        "A short batch costs only its own rows, and an update that you cannot pay for in full is "
        "not made.",
        "short_batch_at_full_price": "You allow for a batch larger than the table, but charge "
        "each epoch's short batch as a full one. It costs only its own rows.",
        "share_of_an_epoch": "You give a part-epoch its share of an epoch's updates. Its batches "
        "are all full ones, so they cost more than the average.",
        "epochs_for_updates": "That is the number of epochs. Each makes several updates.",
        "counts_the_update_too_far": "You count the update that goes over the budget. Stop "
        "before it.",
        "remainder_for_quotient": "You add the rows that are left after the last batch. It is the "
        "batches that fit which count.",
    },
)

EXERCISES = (
    TRIAGE,
    FIRST_FIX,
    TRANSLATE_SETTINGS,
    REPAIRED_LOOP,
    SAFE_PEAK,
    UPDATES_WITHIN,
    PRESCRIBE,
)
