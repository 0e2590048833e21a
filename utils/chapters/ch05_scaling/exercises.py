"""Checks for chapter 5."""

import math
from collections.abc import Callable
from functools import cache, reduce
from itertools import combinations
from typing import Any

import numpy as np
from numpy.linalg import eigvals, eigvalsh

from utils import curvature, data, scaling
from utils.arrays import Array
from utils.checks.compare import agrees
from utils.checks.exercise import Case, Exercise, Mistake, Question, Slip
from utils.checks.picking import Pick
from utils.models import Problem, best_loss
from utils.recipes import Recipe
from utils.scaling import standardised, with_ones

STANDARDISING = "Age against income"
RAVINE = "Ravine and bowl"
KAPPA = "The condition number"
CENTRING = "Why centring matters"
NEW_ROWS = "New rows"
CORRELATION = "What scaling cannot fix"
VARIANCE = "You divide by the variance. The standard deviation is its square root."
SAMPLE_STD = "Your standard deviation divides by n − 1. Here it divides by n, as NumPy's does."
UPSIDE_DOWN = (
    "The ratio is upside down. κ is the largest curvature over the smallest, so 1 or more."
)

RAVINE_BY_HAND = Question(
    name="ravine_by_hand",
    section=KAPPA,
    hints=(
        "For z, the mean and the standard deviation come from the four training values alone.",
        "With centred, uncorrelated features, the Hessian is diagonal. Each curvature is twice "
        "the mean square of its feature.",
        "Once standardised, only the correlation is left. Can κ be below 1?",
    ),
    expected=lambda: {
        "z": (10 - np.mean([1, 1, 7, 7])) / np.std([1, 1, 7, 7]),
        "kappa": np.linalg.cond(np.diag([8, 200])),
        "limit": 2 / 200,
        "best_rate": 2 / (200 + 8),
        "correlated": np.linalg.cond([[1, -0.6], [-0.6, 1]]),
    },
    rtol=0.005,
    mistakes=(
        Mistake("variance-for-std", VARIANCE, lambda: {"z": 6 / 9}, section=STANDARDISING),
        Mistake("sample-std", SAMPLE_STD, lambda: {"z": 6 / 12**0.5}, section=STANDARDISING),
        Mistake("not-centred", "Subtract the mean first.", lambda: {"z": 10 / 3}, None, CENTRING),
        Mistake(
            "test-rows-in-statistics",
            "The new value must have no part in the mean or the standard deviation.",
            lambda: {"z": 4.8 / np.std([1, 1, 7, 7, 10])},
            section=NEW_ROWS,
        ),
        Mistake(
            "spread-not-squared",
            "A feature k times as large has k² times the curvature.",
            lambda: {"kappa": 5.0, "limit": 2 / 20, "best_rate": 2 / 24},
            section=RAVINE,
        ),
        Mistake(
            "two-missing",
            "That is twice too large. The Hessian is 2/N times X.T @ X: mind the 2.",
            lambda: {"limit": 2 / 100, "best_rate": 2 / 104},
        ),
        Mistake(
            "gentle-sets-the-limit",
            "That is the gentle direction's limit. The steep one diverges long before.",
            lambda: {"limit": 2 / 8},
        ),
        Mistake(
            "best-for-one-direction",
            "That rate is perfect for the steep direction, but a higher one serves both better.",
            lambda: {"best_rate": 1 / 200},
        ),
        Mistake("upside-down", UPSIDE_DOWN, lambda: {"kappa": 1 / 25, "correlated": 1 / 4}),
        Mistake(
            "correlation-ignored",
            "Standardising evens out the spreads, but leaves the correlation as it was.",
            lambda: {"correlated": 1.0},
            section=CORRELATION,
        ),
        Mistake(
            "only-centred",
            "Now divide by the standard deviation.",
            lambda: {"z": 6.0},
            section=STANDARDISING,
        ),
        Mistake(
            "spread-for-curvature",
            "A standard deviation is not a curvature. The Hessian holds twice its square.",
            lambda: {"limit": 2 / 10, "best_rate": 2 / 12},
            section=RAVINE,
        ),
        Mistake(
            "half-the-rate",
            "That is half the rate. The 2 on top is there as well as the 2 in the Hessian.",
            lambda: {"limit": 1 / 200, "best_rate": 1 / 208},
        ),
        Mistake(
            "factor-for-rate",
            "That is what the best rate multiplies the distance by. Give the rate itself.",
            lambda: {"best_rate": 24 / 26},
        ),
        Mistake(
            "kappa-for-curvature",
            "You use κ and 1 as the curvatures. κ is only their ratio; a rate needs their sizes.",
            lambda: {"limit": 2 / 25, "best_rate": 2 / 26},
        ),
        Mistake(
            "limit-for-best-rate",
            "That is the stable limit, where the steep direction never shrinks.",
            lambda: {"best_rate": 2 / 200},
        ),
    ),
)


def _standardise_cases(rng: np.random.Generator) -> list[Case]:
    tables: list[tuple[Any, Any]] = [
        ([[1.0, 10], [5, 30]], [[7.0, 20], [3, 50]]),
        ([[1.0, 5], [2, 5], [6, 5]], [[4.0, 5], [9, 7]]),
        ([[1.0, 0.1], [2, 0.1], [6, 0.1]], [[4.0, 0.1], [9, 0.3]]),
        ([[1, 10], [2, 40], [6, 20]], [[4, 30], [9, 15]]),
        ([[1.0, 900_000], [2, 900_001], [6, 900_005]], [[4.0, 900_002], [9, 900_007]]),
    ]
    X = rng.normal(rng.uniform(1, 4, 3), 1, (25, 3)) * [1, 30, 1e5]
    return [Case(*map(np.array, pair)) for pair in (*tables, (X[:20], X[20:]))]


def _varies(X: Array) -> np.ndarray:
    return np.ptp(X, axis=0) > 0


def _standardise(pick: Pick, X_train: Array, X_test: Array) -> Any:
    Z_train = _scaled(pick, X_train, X_train, X_test)
    Z_test = _scaled(pick, X_test, pick(X_train, test_rows_own_statistics=X_test), X_test)
    Z_test = pick(Z_test, test_rows_left_raw=X_test, training_rows_twice=Z_train)
    return pick((Z_train, Z_test), pair_swapped=(Z_test, Z_train))


def _scaled(pick: Pick, X: Array, by: Array, X_test: Array) -> Array:
    """`X`, on the scale of the rows `by`."""
    by = pick(by, test_rows_in_statistics=lambda: np.vstack([by, X_test]), rows_for_columns=X)
    axis = pick(0, rows_for_columns=1, one_scale_for_all=None)
    mean = pick(by, test_rows_own_mean=X).mean(pick(axis, one_mean_for_all=None), keepdims=True)
    if pick.has("median_for_mean"):
        mean = np.median(by, axis, keepdims=True)
    std = pick(by, test_rows_own_std=X).std(
        pick(axis, one_std_for_all=None), ddof=pick(0, sample_std=1), keepdims=True
    )
    mean = pick(mean, not_centred=0, mean_added=-mean, min_max=lambda: by.min(axis=0))
    spread = pick(
        std,
        variance_for_std=std**2,
        root_of_std=std**0.5,
        only_centred=1,
        multiplies_by_std=1 / std,
        min_max=lambda: np.ptp(by, axis=0),
        range_for_std=lambda: np.ptp(by, axis=0),
    )
    Z = pick(
        (X - mean) / spread,
        brackets_missing=lambda: X - mean / spread,
        divides_first=lambda: X / spread - mean,
    )
    constant = pick(
        ~_varies(by),
        divides_by_zero=False,
        std_exactly_zero=lambda: by.std(axis=0) == 0,
        nearly_constant=lambda: (abs(by - by[0]) <= 1e-8 + 1e-5 * abs(by[0])).all(axis=0),
    )
    Z = np.where(
        constant, pick(0, constant_column_in_test_rows=lambda: X - by[0], constant_column=X), Z
    )
    return Z.astype(X.dtype) if pick.has("integer_array") else Z


def _right_where_it_varies(case: Case, value: Any) -> bool:
    keep = _varies(case.args[0])
    got, right = (
        tuple(Z[:, keep] for Z in map(np.asarray, pair))
        for pair in (value, scaling.standardise(*case.args))
    )
    return agrees(got, right, 1e-6, 1e-9)


STANDARDISE = Exercise(
    name="standardise",
    section=NEW_ROWS,
    hints=(
        "You need one mean and one standard deviation for each column, all from X_train.",
        "axis=0 gives one number per column, and arrays of shape (d,) line up with the columns "
        "of an (n, d) array by themselves.",
        "Find the constant columns by comparing each one's largest and smallest values. Divide "
        "those by anything harmless, then set them to 0 in both results.",
    ),
    cases=_standardise_cases,
    library=(scaling.standardise, scaling.standardised, scaling.column_statistics),
    atol=1e-9,
    edge=lambda X_train, X_test: not _varies(X_train).all(),
    reference=_standardise,
    slips={
        "test_rows_own_statistics": "You scale the test rows by their own mean and deviation. "
        "The weights were learnt on the training rows' scale, so new rows need that same one.",
        "test_rows_left_raw": "The test rows come back as they went in. They need the same "
        "scaling, by the statistics that the training rows had before you scaled them.",
        "training_rows_twice": "You give back the training rows twice. The second result is the "
        "test rows, scaled.",
        "pair_swapped": "Your two results are in the other order. The training rows come first.",
        "test_rows_in_statistics": "Your statistics come from the training and test rows "
        "together. The test rows must have no part in building the model.",
        "rows_for_columns": Slip(
            "You standardise each row. A feature is a column, so take the statistics down axis 0.",
            STANDARDISING,
        ),
        "one_scale_for_all": Slip(
            "You take one mean and one deviation for the whole table. Each column needs its own.",
            STANDARDISING,
        ),
        "test_rows_own_mean": "You centre the test rows on their own mean. It must be the "
        "training rows' mean.",
        "one_mean_for_all": "You take one mean for the whole table. Each column needs its own.",
        "median_for_mean": "You subtract the median. Standardising subtracts the mean.",
        "test_rows_own_std": "You divide the test rows by their own standard deviation. It must "
        "be the training rows'.",
        "one_std_for_all": "You take one standard deviation for the whole table. Each column "
        "needs its own.",
        "sample_std": Slip(SAMPLE_STD, STANDARDISING),
        "not_centred": Slip("You divide, but do not subtract the mean.", CENTRING),
        "mean_added": "You add the mean. Centring subtracts it.",
        "min_max": Slip(
            "You squeeze each column between 0 and 1. That is another kind of scaling, and it "
            "does not centre.",
            STANDARDISING,
        ),
        "variance_for_std": Slip(VARIANCE, STANDARDISING),
        "root_of_std": "You take the square root of the standard deviation. np.std has taken it "
        "already.",
        "only_centred": Slip(
            "You subtract the mean, but do not divide by the standard deviation.", STANDARDISING
        ),
        "multiplies_by_std": "You multiply by the standard deviation. Standardising divides by it.",
        "range_for_std": "You divide by each column's range, its highest value minus its lowest. "
        "Standardising divides by the standard deviation.",
        "brackets_missing": Slip(
            "Only the mean gets divided. Subtract first, in brackets, and then divide.",
            STANDARDISING,
        ),
        "divides_first": "You divide first, and then subtract the raw mean. Subtract first, in "
        "brackets, and then divide.",
        "divides_by_zero": "A constant column has a standard deviation of 0, and you divide by it.",
        "std_exactly_zero": "A constant column of 0.1s gets past your test. Rounding leaves its "
        "standard deviation a little above 0, so look for a column whose values are all the same.",
        "nearly_constant": "You take a column that varies for a constant one. np.isclose and "
        "np.allclose allow large numbers a large gap. Constant means that the values are exactly "
        "the same.",
        "constant_column_in_test_rows": "A column that is constant in the training rows must be "
        "0 in the test rows too, even if it varies there. The model has learnt nothing about it.",
        "constant_column": Slip(
            "A column whose training values are all the same must become exactly 0 in both "
            "arrays. Testing for a std of 0 can miss such a column, and dividing it by 1 or by a "
            "tiny number leaves the test rows as something else.",
            symptom=_right_where_it_varies,
        ),
        "integer_array": "With a table of whole numbers, your results are cut to whole numbers "
        "too. A copy of an integer array, or zeros_like, can hold nothing else.",
    },
)


def _kappa_cases(rng: np.random.Generator) -> list[Case]:
    small = [[[2], [-2], [2], [-2]], [[0], [1], [2]], [[0.5], [-0.5], [0.5], [-0.5]]]
    fresh = [rng.normal(1, 1, (n, d)) * rng.uniform(0.5, 30, d) for n, d in ((12, 2), (30, 4))]
    return [Case(with_ones(np.array(F))) for F in (*small, *fresh)]


def _condition_number(pick: Pick, X: Array) -> Any:
    X = pick(
        X,
        ones_column_dropped=X[:, 1:],
        standardised_first=lambda: with_ones(standardised(X[:, 1:])),
        centred_first=lambda: with_ones((X - X.mean(axis=0))[:, 1:]),
    )
    X = pick(X, covariance_for_hessian=lambda: (X - X.mean(axis=0))[:, 1:])
    product = X.T @ X
    values = pick(
        eigvalsh(product),
        diagonal_for_eigenvalues=lambda: np.sort(np.diag(product)),
        entries_for_eigenvalues=np.sort(product, axis=None),
    )
    largest, smallest = (
        pick(values[-1], two_smallest=values[:2][-1], sum_for_largest=values.sum()),
        pick(
            values[0],
            second_smallest=values[:2][-1],
            two_largest=values[-2:][0],
            mean_for_smallest=lambda: values.mean(),
        ),
    )
    if pick.has("first_over_last", "last_over_first"):
        largest, smallest = eigvals(product)[pick([0, -1], last_over_first=[-1, 0])]
    if pick.has("largest_only", "difference_for_ratio"):
        return (largest - pick(0, difference_for_ratio=smallest)) * 2 / len(X)
    kappa = pick(largest / smallest, upside_down=smallest / largest)
    return pick(kappa, square_root=np.sqrt(kappa), squared=kappa**2)


CONDITION_NUMBER = Exercise(
    name="condition_number",
    section=KAPPA,
    hints=(
        "κ compares two of the Hessian's eigenvalues. Does the factor 2/n affect it?",
        "np.linalg.eigvalsh lists a symmetric matrix's eigenvalues, smallest first.",
    ),
    cases=_kappa_cases,
    library=(curvature.condition_number, curvature.curvatures, curvature.hessian),
    rtol=1e-5,
    reference=_condition_number,
    slips={
        "ones_column_dropped": Slip(
            "You leave out the column of ones. The intercept is a weight too, and it is what "
            "uncentred features form a ravine with.",
            CENTRING,
        ),
        "standardised_first": "You standardise first. Measure the table as it is given.",
        "centred_first": "You centre the columns first. Measure the table as it is given.",
        "diagonal_for_eigenvalues": Slip(
            "You compare the diagonal's entries, which are the columns' sizes. That misses any "
            "ravine that runs between the axes. Compare the eigenvalues.",
            CORRELATION,
        ),
        "entries_for_eigenvalues": "You compare the Hessian's largest and smallest entries. The "
        "curvatures are its eigenvalues.",
        "two_smallest": "You compare the first two eigenvalues. A table can have more than two "
        "columns, and the largest eigenvalue is the last.",
        "sum_for_largest": "You add the eigenvalues up. κ compares the largest alone with the "
        "smallest.",
        "two_largest": "You compare the two largest eigenvalues. A table can have more than two "
        "columns, and κ needs the smallest.",
        "mean_for_smallest": "You divide by the mean eigenvalue. κ compares the largest with the "
        "smallest.",
        "first_over_last": "np.linalg.eig and eigvals give the eigenvalues in no set order, so "
        "the first need not be the largest.",
        "last_over_first": "np.linalg.eig and eigvals give the eigenvalues in no set order, so "
        "the last need not be the largest.",
        "largest_only": "That is the largest curvature. κ is that over the smallest.",
        "difference_for_ratio": "You subtract the smallest curvature from the largest. κ is "
        "their ratio.",
        "upside_down": UPSIDE_DOWN,
        "square_root": "You have a square root too many, as in the condition number of X itself. "
        "The loss squares the residuals, so the bowl's shape comes from X.T @ X.",
        "squared": "You have a square too many. The eigenvalues of X.T @ X need no more squaring.",
        "covariance_for_hessian": "A covariance matrix centres the columns, and has no place for "
        "the ones. The curvatures are those of the table as it stands.",
        "second_smallest": "You divide by the second smallest curvature. Places count from 0.",
    },
    mistakes=(
        Mistake(
            "zero-eigenvalue",
            "Your matrix has an eigenvalue of 0, or nearly. X @ X.T does, with the transpose on "
            "the wrong side. So does adding a second column of ones, or centring the first, as "
            "np.cov does.",
            lambda X: np.linalg.cond(X @ X.T),
            symptom=lambda case, value: isinstance(value, float) and abs(value) > 1e13,
        ),
    ),
)


def _shrink_cases(rng: np.random.Generator) -> list[Case]:
    fixed = [Case(3, 0.1), Case(3, 0.01), Case(9, 0.5), Case(1.5, 1e-6), Case(1, 0.01)]
    fixed += [Case(3, 0.25), Case(99, 0.2)]
    kappas = np.round(10 ** rng.uniform(1, 3.3, 3), 1)
    return [*fixed, *(Case(float(k), f) for k, f in zip(kappas, (0.03, 1e-3, 1e-5)))]


def _updates_to_shrink(pick: Pick, kappa: float, fraction: float) -> Any:
    if kappa == 1 and not pick.has("log_of_zero", "rule_of_thumb"):
        return pick(1, round_bowl=0)
    kappa = pick(kappa, root_of_kappa=math.sqrt(kappa))
    factor = pick(
        (kappa - 1) / (kappa + 1),
        cautious_rate=1 - 1 / kappa,
        kappa_on_top=kappa / (kappa + 1),
        one_over_kappa=1 / kappa,
    )
    top = math.log(pick(fraction, fraction_removed=1 - fraction))
    slope = -2 / kappa if pick.has("rule_of_thumb") else math.log(factor)
    bottom = slope * pick(
        1, loss_for_distance=2, two_bases=1 / math.log(10), two_bases_2=math.log(10)
    )
    exact = pick(top / bottom, logarithms_swapped=bottom / top)
    if pick.has("squares_what_is_left"):
        exact = 1 + max(0, math.log2(exact))
    exact = pick(exact, negative_count=-exact)
    return pick(
        math.ceil(exact),
        rounded_down=math.floor(exact),
        exact_hit=int(exact) + 1,
        rounds_to_nearest=round(exact),
        one_short=math.ceil(exact) - 1,
        one_too_many=math.ceil(exact) + 1,
        not_rounded=exact,
    )


UPDATES_TO_SHRINK = Exercise(
    name="updates_to_shrink",
    section=KAPPA,
    hints=(
        "By what factor does one update multiply the distance? And U updates?",
        "Multiply in a loop and count, or take logarithms of both sides and solve for U.",
        "Round so that the goal is met, not just missed. Then try κ = 1 by hand.",
    ),
    cases=_shrink_cases,
    edge=lambda kappa, fraction: kappa == 1,
    reference=_updates_to_shrink,
    slips={
        "log_of_zero": "With κ = 1 the factor is 0, which has no logarithm. That bowl is round, "
        "so treat it apart: how many updates does it take to land on the minimum?",
        "rule_of_thumb": "You use the estimate that the updates are in proportion to κ. It is "
        "close for a large κ, but the exact factor is wanted here.",
        "round_bowl": Slip(
            "With κ = 1 the bowl is round, and the factor is 0. The distance is whole before any "
            "update: how many updates does it take to land on the minimum?",
            symptom=lambda case, value: case.args[0] == 1,
        ),
        "root_of_kappa": "You use the square root of κ, as for momentum. Plain descent's factor "
        "has κ itself.",
        "cautious_rate": "Your factor, 1 − 1/κ, belongs to a learning rate of 1/λmax. The best "
        "rate is higher.",
        "kappa_on_top": "Your factor has κ on top. It should have κ − 1.",
        "one_over_kappa": "You take the factor to be 1/κ. It is (κ − 1)/(κ + 1).",
        "fraction_removed": "You take the fraction to be the share of the distance that goes. It "
        "is the share that is left.",
        "loss_for_distance": "You square the factor, as the loss would. The goal is set on the "
        "distance.",
        "two_bases": "Your two logarithms have different bases. Any base will do, if it is the "
        "same in both.",
        "logarithms_swapped": "Your ratio of logarithms is upside down. The factor to the power "
        "U is the fraction: take the logarithm of both sides, and solve for U.",
        "negative_count": "Your count is negative, so one ratio is upside down. The factor and "
        "the fraction are both below 1.",
        "rounded_down": "You round down, which stops short of the goal.",
        "exact_hit": "When an update leaves exactly the fraction, you make one more. At most "
        "includes equal, and rounding down and adding 1 is not rounding up.",
        "rounds_to_nearest": "You round to the nearest whole number, which can stop short of the "
        "goal.",
        "one_short": "That is one update too few, so the goal is not quite met. Round up, and "
        "count the update that crosses the line.",
        "one_too_many": "That is one more than is needed. Before any update the count is 0.",
        "not_rounded": "There is no such thing as part of an update.",
        "squares_what_is_left": "You multiply what is left by itself. Each update multiplies it "
        "by the same fixed factor.",
    },
)


def _unscale_cases(rng: np.random.Generator) -> list[Case]:
    first = Case(np.array([6.0, -4]), 10.0, np.array([1.0, 5]), np.array([3.0, 2]))
    fresh = [
        Case(rng.normal(0, 3, d), rng.normal(), rng.uniform(-20, 90, d), rng.uniform(2, 40, d))
        for d in (1, 3, 5)
    ]
    return [first, *fresh, Case(np.array([5, -3]), 1, np.array([2.0, 7]), np.array([2.0, 4]))]


def _unscale_weights(pick: Pick, w: Array, b: float, mean: Array, std: Array) -> Any:
    w_raw = pick(
        w / std,
        multiplies_by_std=w * std,
        weights_treated_as_data=w * std + mean,
        weights_standardised=(w - mean) / std,
        weights_unchanged=w,
        weights_over_variance=w / std**2,
        weights_over_mean=w / mean,
        weights_upside_down=std / w,
    )
    weights = pick(
        w_raw,
        worked_out_afresh=w / std,
        intercept_from_scaled_weights=w,
        intercept_without_weights=1 / std,
        intercept_divides_twice=w_raw / std,
        intercept_multiplies_by_std=w * std,
    )
    terms = weights * pick(mean, intercept_without_means=1, intercept_std_for_mean=std)
    shift = pick(
        terms.sum(),
        intercept_unchanged=0,
        intercept_not_summed=terms,
        intercept_averaged=lambda: terms.mean(),
        intercept_sums_apart=weights.sum() * mean.sum(),
    )
    b_raw = pick(b, intercept_left_out=0) - pick(shift, intercept_sign=-shift)
    return pick((w_raw, b_raw), pair_swapped=(b_raw, w_raw))


UNSCALE_WEIGHTS = Exercise(
    name="unscale_weights",
    section=NEW_ROWS,
    hints=(
        "With one feature, write the prediction with (x − mean) / std in it, and multiply out.",
        "Collect what multiplies x: that is the raw weight. All the rest is the raw intercept.",
        "Every feature leaves a term behind, and the intercept takes the sum of them.",
    ),
    cases=_unscale_cases,
    library=(scaling.unscale_weights,),
    atol=1e-10,
    reference=_unscale_weights,
    slips={
        "multiplies_by_std": "You multiply the weights by std. The raw feature is std times as "
        "spread out, so its weight must be smaller by that much.",
        "weights_treated_as_data": "That undoes the scaling of a feature's value. A weight is "
        "not a value: write out the prediction, and see what multiplies the raw feature.",
        "weights_standardised": "You standardise the weights as if they were values. The mean "
        "affects only the intercept.",
        "weights_unchanged": "Those weights are per standard deviation. Raw columns need them "
        "per raw unit.",
        "weights_over_variance": "You divide the weights by std twice. It is the standard "
        "deviation already.",
        "weights_over_mean": "You divide the weights by the means. It is std that set each "
        "feature's unit.",
        "weights_upside_down": "You divide std by the weights. It should be the other way round.",
        "worked_out_afresh": None,
        "intercept_from_scaled_weights": "In the intercept, you multiply the raw means by the "
        "scaled weights. The means were divided by std too.",
        "intercept_without_weights": "In the intercept, each feature's shift still has to be "
        "multiplied by its weight.",
        "intercept_divides_twice": "In the intercept, you divide by std twice. The raw weights "
        "have been divided already.",
        "intercept_multiplies_by_std": "In the intercept, you multiply by std. The means were "
        "divided by it.",
        "intercept_without_means": "In the intercept, each raw weight still has to be multiplied "
        "by its feature's mean.",
        "intercept_std_for_mean": "In the intercept, you use std where the mean belongs.",
        "intercept_unchanged": "You leave b as it is. But b is the prediction for an average "
        "row, and the raw intercept is the prediction for a row of zeros.",
        "intercept_not_summed": "The intercept is one number, so add up the terms that the "
        "features leave behind.",
        "intercept_averaged": "A prediction adds its features' terms up, so the intercept takes "
        "their sum, not their mean.",
        "intercept_sums_apart": "In the intercept, you add up the weights and the means apart. "
        "Each weight goes with its own mean.",
        "intercept_left_out": "The raw intercept still needs b itself, as well as the terms that "
        "the features leave behind.",
        "intercept_sign": "The intercept moves the wrong way: the mean was subtracted from each "
        "feature.",
        "pair_swapped": "Your two results are in the other order. The weights come first.",
    },
    mistakes=(
        Mistake(
            "intercept-wrong",
            "The weights are right, and the intercept is not. It is what the standardised model "
            "predicts for a raw row of zeros.",
            lambda w, b, mean, std: (w / std, b - mean.sum()),
            lambda case, value: agrees(value[0], case.args[0] / case.args[3], 1e-6, 0),
        ),
    ),
)


def _least_alike(case: Case, pair: Any) -> bool:
    sizes = np.abs(np.corrcoef(case.args[0].T))
    return bool(np.isclose(sizes[int(pair[0]), int(pair[1])], sizes.min()))


def _most_alike(pick: Pick, X: Array) -> Any:
    X = pick(X, rows_for_columns=X.T)
    n, d = X.shape
    Z = pick(X - X.mean(axis=0), not_centred=X, divided_but_not_centred=X, raw_products=X)
    Z = Z / pick(
        Z.std(axis=0),
        covariance=1,
        raw_products=1,
        not_centred=lambda: np.linalg.norm(X, axis=0) / n**0.5,
    )
    signed = Z.T @ Z / n
    scores = pick(abs(signed), sign_kept=signed, most_negative=-signed)
    ranks = pick(scores, least_alike=-scores)
    pairs = list(combinations(range(d), 2))
    pairs = pick(
        pairs,
        column_with_itself=[(0, 0)],
        neighbours_only=[(i, j) for i, j in pairs if j == i + 1],
        last_column_missed=[(i, j) for i, j in pairs if j < d - 1],
        first_column_missed=[(i, j) for i, j in pairs if i > 0],
        best_not_kept=pairs[-1:],
    )
    i, j = max(pairs, key=lambda pair: ranks[pair])
    if pick.has("signed_record"):
        i, j = reduce(lambda best, pair: pair if ranks[pair] > signed[best] else best, pairs)
    first = pick(0, counts_from_one=1)
    return pick(
        (i + first, j + first),
        pair_swapped=(j + first, i + first),
        correlation_for_pair=scores[i, j],
        flat_position=i * d + j,
    )


def _alike_cases(rng: np.random.Generator) -> list[Case]:
    tables = [
        np.array([[1.0, 10, 4], [2, 30, 3], [3, 20, 2], [4, 40, 1]]),
        np.array([[910.0, 1, 91, 2], [930, 2, 92, 4], [920, 3, 90, 6], [940, 4, 91, 9]]),
    ]
    # The fixed tables tell every two slips apart, which fresh ones would only by luck.
    for source in (np.random.default_rng(1), rng):
        for sign in (1, -1, 1, -1, 1):
            X = source.normal(size=(12 if source is not rng else 30, 7))
            X[:, 1] = sign * X[:, 0] + 0.1 * X[:, 1]
            X[:, 3] += X[:, 2]
            X = (X + source.uniform(0, 9, 7)) * 10 ** source.uniform(-1, 3, 7)
            tables.append(X[:, source.permutation(7)])
    return [Case(X) for X in tables]


MOST_ALIKE = Exercise(
    name="most_alike",
    section=CORRELATION,
    hints=(
        "Which gives the larger κ, a correlation of 0.8 or one of −0.95?",
        "Standardise the columns. The correlation of two of them is then the mean of their "
        "product. np.corrcoef does this too, but takes each row as a variable unless told not to.",
        "Go through every pair with i below j, and keep the one whose correlation is largest in "
        "size.",
    ),
    cases=_alike_cases,
    reference=_most_alike,
    slips={
        "rows_for_columns": "You compare rows. np.corrcoef takes each row as a variable unless "
        "told otherwise.",
        "not_centred": "Any two columns that are far from 0 look alike to you. Subtract the "
        "means first.",
        "divided_but_not_centred": "The columns whose means are farthest from 0 win. Subtract "
        "the means as well as dividing.",
        "raw_products": "You compare the raw products of the columns, so the largest units win. "
        "Subtract each column's mean, and divide by its standard deviation.",
        "covariance": "The columns with the largest units win. Divide each by its standard "
        "deviation first.",
        "sign_kept": "You pass over negative correlations. One of −0.99 makes as narrow a ravine "
        "as 0.99.",
        "most_negative": "You take the lowest correlation. One of 0.99 makes as narrow a ravine "
        "as −0.99.",
        "least_alike": Slip(
            "You choose the two columns that are least alike. A ravine narrows as the "
            "correlation nears 1 or −1.",
            symptom=_least_alike,
        ),
        "column_with_itself": Slip(
            "Every column has a correlation of 1 with itself. Compare different columns only.",
            symptom=lambda case, value: len(value) == 2 and int(value[0]) == value[1],
        ),
        "neighbours_only": "You compare each column only with the next. Any two can be the pair.",
        "last_column_missed": "The last column is never compared. A range already stops one "
        "short of its end.",
        "first_column_missed": "The first column is never compared. Positions count from 0.",
        "best_not_kept": "You always end with the last pair. In a loop, keep the best score so "
        "far as well as its pair.",
        "counts_from_one": "Your positions count from 1. Count from 0, as NumPy does.",
        "pair_swapped": Slip(
            "Give the lower position first.",
            symptom=lambda case, value: tuple(value[::-1]) == _most_alike(Pick(), *case.args),
        ),
        "correlation_for_pair": "That is how alike two columns are. Return which two they are.",
        "flat_position": "That is one position in the flattened table. np.unravel_index turns it "
        "into a row and a column.",
        "signed_record": "You compare each correlation's size with a record that keeps its sign. "
        "After a negative one, anything beats it.",
    },
)

BUDGET = 60


class _Table(Case):
    """The answer sees only the features, so no shift or scale can carry a solved fit."""

    def __init__(self, X: Array, y: Array) -> None:
        super().__init__(X)
        self.X, self.y = X, y


@cache
def _penguins() -> Array:
    birds = data.table("penguins")
    return np.column_stack([birds[name] for name in data.PENGUIN_MEASURES])


def _gauges(rng: np.random.Generator, n: int, d: int) -> Array:
    """Made up: `d` rough readings of one quantity, and another as the target."""
    return rng.normal(size=(n, 1)) + rng.normal([10] * d + [1], 1, (n, d + 1))


@cache
def _hardest_tables() -> list[Array]:
    """The penguins need a rate above the gauges' stable limit, so no one rate serves them all."""
    return [_penguins(), _penguins()[:, [0, 2, 3, 1]], _gauges(np.random.default_rng(0), 1000, 30)]


def _recipe_cases(rng: np.random.Generator) -> list[Case]:
    """Each table has its target last. The fresh two differ in rows, columns and correlations.

    They forgive a wider range of rates than the hardest, so a hidden call springs no surprise.
    """
    birds = rng.permutation(_penguins())[: rng.integers(150, 250), rng.permutation(4)[:3]]
    gauges = _gauges(rng, int(rng.integers(150, 250)), int(rng.integers(4, 9)))
    return [
        _Table(T[:, :-1] * 10 ** rng.uniform(0.5, 2, T.shape[1] - 1), T[:, -1])
        for T in (*_hardest_tables(), birds, gauges)
    ]


def _recipe_fault(case: Case, written: Any) -> str | None:
    assert isinstance(case, _Table)
    try:
        recipe = Recipe.read(written, case.X.shape[1])
    except ValueError as error:
        return f"gave no recipe that can be run. {str(error).rstrip('.')}"
    if len(recipe.rates) > BUDGET:
        return f"asked for {len(recipe.rates):,} updates; the budget is {BUDGET}"
    run = recipe.run(case.X, case.y, records=1)
    if run.diverged:
        return "gave a recipe that diverges"
    times = run.loss / best_loss(Problem(with_ones(case.X), case.y))
    return None if times <= 1.01 else f"gave a recipe that ends at {times:,.3f} times the best loss"


def _recipe(X: Array, share: float = 0.5, updates: int = BUDGET, **changes: Any) -> dict[str, Any]:
    """A sound recipe, but for the `changes`. Its rate is a `share` of its own stable limit."""
    recipe = {"shift": X.mean(axis=0), "scale": X.std(axis=0), "batch_size": len(X)} | changes
    limit = curvature.stable_limit(with_ones((X - recipe["shift"]) / recipe["scale"]))
    return {"rates": [share * limit] * updates} | recipe


def _recipe_mistake(
    name: str, message: str, shows: Callable[[Recipe, Array], Any], section: str, **changes: Any
) -> Mistake:
    """`shows` gets the recipe and the table that it makes. A change may be a function of X."""

    def wrong(X: Array) -> dict[str, Any]:
        return _recipe(X, **{k: v(X) if callable(v) else v for k, v in changes.items()})

    def symptom(case: Case, written: Any) -> bool:
        assert isinstance(case, _Table)
        recipe = Recipe.read(written, case.X.shape[1])
        Z = recipe.problem(case.X, case.y).X
        return bool(np.all(np.isfinite(Z)) and shows(recipe, Z))

    return Mistake(name, message, wrong, symptom, section)


def _uncentred(Z: Array) -> bool:
    return bool(np.any(np.abs(Z[:, 1:].mean(axis=0)) > 0.5 * Z[:, 1:].std(axis=0)))


def _uneven(Z: Array) -> bool:
    return bool(np.any(np.abs(np.log(Z[:, 1:].std(axis=0))) > np.log(2)))


SCALING_RECIPE = Exercise(
    name="scaling_recipe",
    section=CENTRING,
    hints=(
        "Which shift and scale make the bowl as round as scaling can?",
        "The budget counts updates, not rows, so each may as well have the exact gradient.",
        "Build the table that the check will train on, ones column included. Its curvatures "
        "give you a rate that is high, yet safe.",
    ),
    cases=_recipe_cases,
    expected=_recipe,
    fault=_recipe_fault,
    mistakes=(
        _recipe_mistake(
            "over-budget",
            "Each rate in the list is one update. With a rounder bowl you will not need more.",
            lambda recipe, Z: len(recipe.rates) > BUDGET,
            KAPPA,
            updates=1000,
        ),
        _recipe_mistake(
            "not-standardised",
            "After your shift and scale, the columns are neither centred nor of spread 1. No "
            "learning rate crosses such a ravine in time.",
            lambda _, Z: _uncentred(Z) and _uneven(Z),
            STANDARDISING,
            shift=0,
            scale=1,
        ),
        _recipe_mistake(
            "not-centred",
            "Your columns are not centred, so each one forms a ravine with the intercept.",
            lambda _, Z: _uncentred(Z),
            CENTRING,
            shift=0,
        ),
        _recipe_mistake(
            "uneven-spreads",
            "After your scale, some columns' spreads are far from 1, the size of the ones column. "
            "Each column is divided by its scale, and needs its own.",
            lambda _, Z: _uneven(Z),
            RAVINE,
            scale=lambda X: X.var(axis=0),
        ),
        Mistake(
            "noisy-batches",
            "Your scaling and rates would do with a full batch, but mini-batches keep the loss "
            "bouncing above the goal. The budget counts updates, so rows are free.",
            lambda X: _recipe(X, batch_size=4),
            lambda case, written: not _recipe_fault(case, written | {"batch_size": 10**6}),
            KAPPA,
        ),
        _recipe_mistake(
            "rate-too-high",
            "The columns are well scaled, but your rate is above the stable limit, or so near it "
            "that the steepest direction hardly shrinks. Each table has its own limit.",
            lambda recipe, Z: recipe.rates.max() > 0.95 * curvature.stable_limit(Z),
            KAPPA,
            share=1.0,
        ),
        _recipe_mistake(
            "too-few-updates",
            "The columns are well scaled, but you use only a little of the budget. Each rate in "
            "the list makes one update.",
            lambda recipe, _: len(recipe.rates) < BUDGET / 3,
            KAPPA,
            updates=1,
        ),
        _recipe_mistake(
            "rate-too-low",
            "The columns are well scaled, but your rate is too cautious for this many updates. "
            "Take it from the curvatures of the scaled table, not of the raw one.",
            lambda recipe, Z: recipe.rates.sum() < 0.4 * BUDGET * curvature.stable_limit(Z),
            KAPPA,
            share=0.02,
        ),
        Mistake(
            "rates-ill-suited",
            "Your scaling would do with other rates. No one rate suits every table, so work "
            "it out from the curvatures of the scaled table.",
            lambda X: _recipe(X, rates=[0.07] * BUDGET),
            lambda case, written: (
                not _recipe_fault(case, written | {"rates": _recipe(*case.args)["rates"]})
            ),
            KAPPA,
        ),
    ),
)

EXERCISES = (
    RAVINE_BY_HAND,
    STANDARDISE,
    CONDITION_NUMBER,
    UPDATES_TO_SHRINK,
    UNSCALE_WEIGHTS,
    MOST_ALIKE,
    SCALING_RECIPE,
)
