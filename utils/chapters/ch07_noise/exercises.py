"""Checks for chapter 7."""

import math
from itertools import combinations, product
from typing import Any

import numpy as np

from utils.arrays import Array, Rows
from utils.chapters.ch07_noise import generalisation, noise
from utils.checks.exercise import Case, Exercise, Mistake, Question, Slip, Slips
from utils.checks.picking import Pick
from utils.checks.slips import INTEGER_ARRAY
from utils.problems import landscapes
from utils.scaling import with_ones
from utils.training import train

AVERAGE = "Right on average"
FLOOR = "The noise floor"
ESCAPING = "Escaping a poor minimum"
GENERALISING = "Large batches and generalisation"
N_MINUS_ONE = (
    "You divide by N - 1 to get σ², as for a sample. These rows are the whole table, so σ² is a "
    "plain mean."
)
NO_CORRECTION = (
    "That is for rows drawn with replacement. A batch that never repeats a row is less noisy, "
    "and a full batch has no noise at all."
)
ROOT = "That is the typical miss, which is the variance's square root."
NOT_CENTRED = "You square the gradients themselves. Noise is their distance from the full gradient."
OVER_N = "Your correction divides by N, not by N - 1. It must be exactly 1 for a batch of one row."
NO_BATCH_SIZE = "You never divide by the batch size. The mean of B rows varies less than one row."
UNSQUARED = "You average the distances. The variance averages their squares."
HAND_ROWS = (1, 3, 5, 11)


def _variance_of_means(batches: Any) -> float:
    return float(np.var([np.mean(batch) for batch in batches]))


NOISE_BY_HAND = Question(
    name="noise_by_hand",
    section=AVERAGE,
    hints=(
        "Start with the full gradient, and each row's distance from it.",
        "There are only six pairs of different rows. You can list their means, and compare their "
        "variance with the formula's.",
        "For the floor, what matters is the learning rate over the batch size.",
    ),
    expected=lambda: {
        "sigma2": float(np.var(HAND_ROWS)),
        "replaced": _variance_of_means(product(HAND_ROWS, repeat=2)),
        "shuffled": _variance_of_means(combinations(HAND_ROWS, 2)),
        "floor": 12 * (0.01 / 128) / (0.02 / 32),
    },
    rtol=0,
    atol=0.011,
    mistakes=(
        Mistake(
            "sample-variance",
            N_MINUS_ONE,
            lambda: {"sigma2": 56 / 3, "replaced": 28 / 3, "shuffled": 56 / 9},
        ),
        Mistake(
            "square-root",
            ROOT,
            lambda: {"sigma2": 14**0.5, "replaced": 7**0.5, "shuffled": (14 / 3) ** 0.5},
        ),
        Mistake(
            "not-centred", NOT_CENTRED, lambda: {"sigma2": 39, "replaced": 19.5, "shuffled": 13}
        ),
        Mistake(
            "sum-for-mean", "That is the sum of squares, not its mean.", lambda: {"sigma2": 56}
        ),
        Mistake("no-correction", NO_CORRECTION, lambda: {"shuffled": 7}),
        Mistake(
            "root-of-batch-size",
            "The typical miss falls as the root of the batch size. The variance falls faster.",
            lambda: {"replaced": 14 / 2**0.5, "shuffled": 14 / 2**0.5 * 2 / 3},
        ),
        Mistake(
            "one-change-only",
            "Both the learning rate and the batch size have changed. Either you allow for only "
            "one, or you take the root of the batch size. The floor follows their plain ratio.",
            lambda: {"floor": 3},
            section=FLOOR,
        ),
        Mistake(
            "batch-size-ignored",
            "The batch size has changed as well, and a larger batch lowers the floor.",
            lambda: {"floor": 6},
            section=FLOOR,
        ),
        Mistake("correction-over-n", OVER_N, lambda: {"shuffled": 3.5}),
        Mistake("not-squared", UNSQUARED, lambda: {"sigma2": 3}),
        Mistake("no-batch-size", NO_BATCH_SIZE, lambda: {"replaced": 14, "shuffled": 28 / 3}),
        Mistake(
            "mean-for-variance",
            "That is the full gradient. The variance is the rows' mean squared distance from it.",
            lambda: {"sigma2": 5},
        ),
        Mistake(
            "replace-swapped",
            "The correction is for a batch with no repeats. With replacement there is none.",
            lambda: {"replaced": 14 / 3},
        ),
        Mistake(
            "correction-upside-down",
            "Your correction is upside down. Never repeating a row lowers the variance.",
            lambda: {"shuffled": 10.5},
        ),
        Mistake(
            "larger-batch-raises",
            "A lower learning rate and a larger batch both lower the floor. You have one of them, "
            "or both, raising it.",
            lambda: {"floor": 24},
            section=FLOOR,
        ),
        Mistake(
            "floor-upside-down",
            "Your ratio is upside down. A lower learning rate and a larger batch both lower the "
            "floor.",
            lambda: {"floor": 96},
            section=FLOOR,
        ),
        Mistake(
            "rate-squared",
            "You square the change in the learning rate. The floor follows the plain ratio of the "
            "learning rate to the batch size.",
            lambda: {"floor": 0.75},
            section=FLOOR,
        ),
    ),
)


def _row_cases(rng: np.random.Generator) -> list[Case]:
    cases = [Case(np.array([1.0, 2]), np.array([[1.0, 2], [1, -1], [1, 3]]), np.array([4.0, 1, 4]))]
    for n, d in (3, 3), (6, 4), (1, 2):
        X = with_ones(rng.normal(size=(n, d - 1)))
        cases.append(Case(rng.normal(size=d), X, rng.normal(size=n)))
    return [*cases, Case(np.array([0.25, 0.1]), np.array([[1, 2], [1, -3]]), np.array([1, 2]))]


def _mse_row_gradients(pick: Pick, w: Array, X: Array, y: Array) -> Array:
    h = pick((X @ w)[:, None], prediction_not_summed=X * w)
    r = h - pick(y[:, None], y_left_out=0, y_added=-y[:, None], brackets_missing=y[:, None] / 2)
    r = pick(r, sign_flipped=-r)
    r = pick(
        r,
        squared_residual=r**2,
        residual_sign_lost=abs(r),
        one_residual_for_all=lambda: r.mean() + 0 * r,
        scales_columns=r.ravel(),
    )
    pushes = (
        pick(2, half_gradient=1) * r / pick(1, divides_by_rows=len(y), divides_by_columns=len(w))
    )
    if pick.has("scales_columns_2"):
        return 2 * X * r.ravel()
    G = pushes * pick(X, weights_for_features=w, times_the_weights=X * w)
    G = pick(G, skips_a_row=G[:-1], skips_a_row_2=G[1:])
    return pick(
        G,
        full_gradient=lambda: G.mean(axis=0),
        summed=G.sum(axis=0),
        transposed=G.T,
        no_feature=pushes.ravel(),
        no_feature_2=pushes,
        row_losses=r.ravel() ** 2,
        weights_summed=G.sum(axis=1),
        first_row_only=G[:1],
        first_row_only_2=G[0],
    )


MSE_ROW_GRADIENTS = Exercise(
    name="mse_row_gradients",
    section=AVERAGE,
    hints=(
        "Write down the gradient of the squared error for a table of one row. What is it a "
        "multiple of?",
        "Each row of X is scaled by a number of its own. For NumPy to do that, the n numbers "
        "must stand in a column, of shape (n, 1).",
    ),
    cases=_row_cases,
    atol=1e-10,
    library=(noise.row_gradients,),
    reference=_mse_row_gradients,
    slips={
        "prediction_not_summed": "X * w leaves each row's terms apart. A prediction adds them "
        "up, so a row has one residual for all its weights.",
        "y_left_out": "You use the predictions where the residuals belong. Nothing is compared "
        "with y.",
        "y_added": "You add y to the predictions. A residual is the prediction minus y.",
        "sign_flipped": "Every sign is flipped. The residual is the prediction minus y.",
        "squared_residual": "The residual is still squared. The derivative of its square is "
        "twice the residual itself.",
        "residual_sign_lost": "You use the residuals' sizes. Their signs say which way each row "
        "pushes.",
        "one_residual_for_all": "You give every row the mean residual. Each row has its own.",
        "scales_columns": "An array of shape (n,) lines up with the columns of X, not its rows. "
        "The residuals need to stand in a column.",
        "half_gradient": "A factor of 2 is missing. The derivative of a square has one.",
        "divides_by_rows": "You divide by n, so your rows add up to the full gradient. Each "
        "row's loss stands alone here, and the full gradient is their mean.",
        "divides_by_columns": "You divide by the number of weights. A row's loss is its squared "
        "residual, with nothing in front.",
        "weights_for_features": "You multiply each residual by the weights. A weight's push is "
        "the residual times that weight's feature.",
        "full_gradient": "That is the mean over the rows. Keep the rows apart.",
        "summed": "A matrix product with the residuals adds the rows up. Keep them apart.",
        "transposed": "Your result lies on its side. G needs one gradient in each row.",
        "no_feature": "You give one number for each row. The push on each weight is that number "
        "times the weight's feature.",
        "row_losses": "That is each row's loss. Its gradient has one entry for each weight.",
        "weights_summed": "You add up each row's entries. A gradient keeps one for each weight.",
        "first_row_only": "You stop after the first row. Is the return inside the loop?",
        "brackets_missing": "The 2 multiplies only the prediction. Put brackets round the whole "
        "residual.",
        "times_the_weights": "You multiply by the weights as well as the features. A prediction "
        "changes with a weight at the rate of that weight's feature alone.",
        "skips_a_row": "The first or the last row has no gradient. A loop over n rows runs from 0 "
        "to n - 1.",
    },
)


def _gradients(rng: np.random.Generator, n: int, d: int) -> Array:
    return rng.normal(rng.normal(size=d), 2, (n, d)).round(2)


SMALL_G = np.array([[1.0, 0], [3, 0], [5, 4], [11, 4]])


def _predicted_cases(rng: np.random.Generator) -> list[Case]:
    G = _gradients(rng, int(rng.integers(20, 40)), 3)
    draws = [(SMALL_G, 2), (SMALL_G, 1), (SMALL_G, 4), (G, int(rng.integers(3, 15)))]
    return [case for draw in draws for case in (Case(*draw), Case(*draw, replace=True))]


def _mean_square(pick: Pick, misses: Array) -> Any:
    """The mean of the rows' squared lengths."""
    (n, d), each = misses.shape, misses**2
    squares = pick(
        each.sum(axis=1),
        mean_over_weights=lambda: each.sum(axis=1) / d,
        one_for_each_weight=each,
        not_squared=lambda: np.sqrt(each.sum(axis=1)),
        absolute_for_squared=lambda: np.sum(abs(misses), axis=1),
        squares_the_sum=lambda: misses.sum(axis=1) ** 2,
    )
    return squares.sum(axis=0) / pick(n, sample_variance=n - 1, sum_for_mean=1)


MEAN_SQUARE_SLIPS: Slips = {
    "mean_over_weights": "You average over the weights. A squared distance adds up its "
    "entries' squares.",
    "one_for_each_weight": "You give one variance for each weight. The squared distance is "
    "their sum: one number.",
    "not_squared": UNSQUARED,
    "absolute_for_squared": "You add up the sizes of a miss's entries. A squared distance "
    "adds up their squares.",
    "squares_the_sum": "You add up a miss's entries and then square, which lets them cancel. "
    "Square each entry first.",
    "sample_variance": "You divide by one less than the count, as for a sample. Here the "
    "variance is a plain mean.",
    "sum_for_mean": "You add up the squared distances, and do not divide by their number. A "
    "variance is their mean.",
}


def _predicted_variance(pick: Pick, G: Array, batch_size: int, replace: bool = False) -> Any:
    n, d = G.shape
    misses = G - pick(
        G.mean(axis=0),
        not_centred=0,
        mean_of_everything=lambda: G.mean(),
        no_axis=lambda: G.mean(),
        wrong_axis=lambda: G.mean(axis=1, keepdims=True),
        wrong_axis_2=lambda: G.mean(axis=1, keepdims=True),
    )
    sigma2 = _mean_square(pick, misses) * pick(
        1, no_axis=1 / d, wrong_axis=n / d, wrong_axis_2=1 / d
    )
    sigma2 = pick(
        sigma2,
        deviation_for_variance=lambda: G.std(axis=0).sum(),
        squares_the_mean=lambda: np.linalg.norm(misses, axis=1).mean() ** 2,
        sigma2_squared=sigma2**2,
        sigma_for_sigma2=np.sqrt(sigma2),
    )
    replace = pick(replace, no_correction=True, always_corrects=False, replace_swapped=not replace)
    correction = (
        1
        if replace
        else _correction(pick, pick(n, columns_for_rows=d, entries_for_rows=n * d), batch_size)
    )
    variance = (
        sigma2
        / pick(
            batch_size,
            root_of_batch_size=batch_size**0.5,
            no_batch_size=1,
            batch_size_squared=batch_size**2,
            divides_by_the_table=n,
            times_batch_size=1 / batch_size,
        )
        * correction
    )
    return pick(variance, square_root=np.sqrt(abs(variance)))


def _correction(pick: Pick, n: int, size: int) -> float:
    """The share of the variance that is left when no row comes twice."""
    if pick.has("correction_upside_down"):
        return (n - 1) / (n - size)
    share = (n - size) / pick(
        n - 1, correction_over_n=n, correction_over_n_plus_one=n + 1, correction_not_divided=1
    )
    return pick(
        share,
        no_brackets=n - size / n - 1,
        no_lower_brackets=(n - size) / n - 1,
        no_upper_brackets=n - size / (n - 1),
        correction_negated=-share,
        root_of_correction=abs(share) ** 0.5,
    )


PREDICTED_VARIANCE = Exercise(
    name="predicted_variance",
    section=AVERAGE,
    hints=(
        "First find σ², which does not depend on the batch size. It is one number.",
        "Take the full gradient from every row, square the entries, add within each row, and "
        "average over the rows.",
        "The correction applies only when no row can come twice.",
    ),
    cases=_predicted_cases,
    library=(noise.predicted_variance,),
    reference=_predicted_variance,
    slips={
        **MEAN_SQUARE_SLIPS,
        "not_centred": NOT_CENTRED,
        "mean_of_everything": "You measure from the mean of all G's entries. The full gradient "
        "has a mean for each weight.",
        "no_axis": "You take the variance of all G's entries at once. Each weight's gradients "
        "scatter around a mean of their own.",
        "wrong_axis": "You measure the spread within each row. Noise is the spread from row to "
        "row.",
        "deviation_for_variance": "You add up standard deviations. σ² is made of their squares.",
        "squares_the_mean": "You average the rows' distances and then square. Square each one "
        "first.",
        "sigma2_squared": "You square the variance. It is σ² already.",
        "sigma_for_sigma2": "You use σ, the square root. The formula has σ².",
        "no_correction": NO_CORRECTION,
        "always_corrects": "You apply the correction even when replace is true. With "
        "replacement, even a batch of N rows is noisy.",
        "replace_swapped": "replace works backwards here. The correction is for a batch with no "
        "repeats.",
        "columns_for_rows": "You take N to be the number of columns. It is the number of rows.",
        "root_of_batch_size": "You divide by the root of the batch size. That is how the typical "
        "miss falls, and the variance is its square.",
        "no_batch_size": NO_BATCH_SIZE,
        "batch_size_squared": "You divide by the batch size twice. The variance of a mean falls "
        "as 1 over its count.",
        "divides_by_the_table": "You divide by the rows in the table. A batch's mean has "
        "batch_size rows in it.",
        "times_batch_size": "You multiply by the batch size. The mean of more rows varies less.",
        "square_root": ROOT,
        "correction_upside_down": "Your correction is upside down. It must be 0 for a full batch.",
        "correction_over_n": OVER_N,
        "correction_over_n_plus_one": "Your correction divides by N + 1. It must be exactly 1 "
        "for a batch of one row.",
        "no_brackets": "Division comes before subtraction, so the top and the bottom of the "
        "correction each need brackets.",
        "no_lower_brackets": "Division comes before subtraction, so the correction's N - 1 needs "
        "brackets.",
        "correction_not_divided": "Your correction is N - B alone. It is that over N - 1.",
        "no_upper_brackets": "Division comes before subtraction, so the correction's N - B needs "
        "brackets.",
        "correction_negated": "Your correction is negative. Its top is the rows that the batch "
        "leaves out.",
        "root_of_correction": "You take the correction's square root. That belongs to the "
        "typical miss, not to the variance.",
        "entries_for_rows": "In the correction, you take n to be the number of entries in G. It "
        "is the number of rows.",
    },
)


def _measured_cases(rng: np.random.Generator) -> list[Case]:
    fresh = [rng.permutation(12)[:size] for size in (4, 4, 4, 2, 5)]
    return [
        Case(SMALL_G, [np.array([0, 1]), np.array([0, 2]), np.array([1, 3])]),
        Case(SMALL_G, [np.array([3])]),
        Case(_gradients(rng, 12, 3), fresh),
    ]


def _measured_variance(pick: Pick, G: Array, batches: list[Rows]) -> Any:
    if pick.has("ragged_batches"):
        batches = list(np.array(batches))
    batches = pick(batches, first_batch_only=batches[:1], last_batch_only=batches[-1:])
    sizes = np.array([len(rows) for rows in batches])
    sums = np.array([G[rows].sum(axis=0) for rows in batches])
    means = sums / pick(
        sizes[:, None], batch_summed=1, batch_over_table=len(G), one_size_for_all=sizes[0]
    )
    means = pick(means, batch_gradient_no_axis=lambda: means.mean(axis=1, keepdims=True))
    full = pick(
        G.mean(axis=0),
        own_mean=lambda: means.mean(axis=0),
        own_mean_2=lambda: sums.sum(axis=0) / sizes.sum(),
        not_centred=0,
        full_gradient_no_axis=lambda: G.mean(),
        full_gradient_summed=G.sum(axis=0),
    )
    misses = means - full
    misses = pick(
        misses,
        no_axis=lambda: misses.mean(axis=1, keepdims=True),
        squares_the_mean=lambda: misses.mean(axis=0, keepdims=True),
        weighted_by_size=lambda: np.repeat(misses, sizes, axis=0),
    )
    variance = _mean_square(pick, misses)
    if pick.has("rows_not_averaged"):
        variance = np.mean([_mean_square(pick, G[rows] - full) for rows in batches])
    return pick(
        variance,
        square_root=np.sqrt(variance),
        one_for_each_batch=lambda: np.sum(misses**2, axis=1),
        divides_by_batches_twice=variance / len(sizes),
        divides_by_the_table=variance * len(sizes) / len(G),
    )


MEASURED_VARIANCE = Exercise(
    name="measured_variance",
    section=AVERAGE,
    hints=(
        "Each batch gives one gradient, of shape (d,). What should it be compared with?",
        "Turn each batch's miss into one number, its squared length. Then average those.",
    ),
    cases=_measured_cases,
    reference=_measured_variance,
    slips={
        **MEAN_SQUARE_SLIPS,
        "ragged_batches": "The batches differ in size, so they do not make one array. Take them "
        "one at a time.",
        "first_batch_only": "You stop after the first batch. Is the return inside the loop?",
        "last_batch_only": "Only the last batch counts. Keep every batch's squared distance, and "
        "average them.",
        "batch_summed": "You add up a batch's rows. Its gradient is their mean.",
        "batch_over_table": "You divide a batch's sum by the rows in the table. Its gradient is "
        "the mean over its own rows.",
        "one_size_for_all": "You divide every batch by the same size. They may differ.",
        "batch_gradient_no_axis": "Your batch gradient is one number, the mean of all its rows' "
        "entries. It has one entry for each weight.",
        "own_mean": "You measure the batches against their own mean, as np.var does. If they are "
        "all wrong in the same way, that hides it. Measure against the full gradient.",
        "not_centred": NOT_CENTRED,
        "full_gradient_no_axis": "Your full gradient is one number, the mean of all G's entries. "
        "It has one entry for each weight.",
        "full_gradient_summed": "Your full gradient is the sum of the rows. It is their mean.",
        "no_axis": "You average a gradient's entries into one number, as a mean with no axis "
        "does. A gradient keeps one entry for each weight.",
        "squares_the_mean": "You average the misses before squaring, which lets them cancel. "
        "Square first.",
        "weighted_by_size": "You weight each batch by its rows, as for an epoch loss. Here every "
        "batch makes one update, so they count equally.",
        "rows_not_averaged": "You measure each row's miss. Average a batch's rows into one "
        "gradient first.",
        "square_root": ROOT,
        "one_for_each_batch": "Those are the batches' squared distances. The variance is their "
        "mean: one number.",
        "divides_by_batches_twice": "You divide by the number of batches twice. A mean has done "
        "it once already.",
        "divides_by_the_table": "You divide by the rows in the table. The mean is over the "
        "batches.",
    },
)


def _real_size(sigma2: float, n: int, miss: float) -> float:
    return sigma2 * n / (miss**2 * (n - 1) + sigma2)


def _size_cases(rng: np.random.Generator) -> list[Case]:
    cases = [Case(14.0, 10, 1.5), Case(16.0, 100_000, 0.7), Case(1.0, 50, 3.0), Case(4.0, 50, 0.0)]
    cases.append(Case(4.0, 5, 2.0))  # One row misses by exactly 2, with no rounding on any route.
    cases.append(Case(10.0, 1000, 0.9))  # 12.2 rows, which rounding to the nearest gets wrong.
    while len(cases) < 9:
        goal = (
            round(rng.uniform(5, 40), 1),
            int(rng.integers(50, 900)),
            round(rng.uniform(0.2, 0.8), 2),
        )
        if 0.01 < _real_size(*goal) % 1 < 0.99:  # Rounding must not decide the answer.
            cases.append(Case(*goal))
    return cases


def _batch_size_for_noise(pick: Pick, sigma2: float, n: int, miss: float) -> Any:
    sigma2 = pick(sigma2, sigma2_squared=sigma2**2, root_of_sigma2=sigma2**0.5)
    allowed = pick(miss**2, miss_not_squared=miss, root_of_miss=miss**0.5)
    if pick.has("divides_by_miss"):
        return math.ceil(sigma2 / allowed)
    exact = sigma2 * n / (allowed * pick(n - 1, correction_over_n=n) + sigma2)
    if pick.has("no_correction", "uncorrected_search"):
        exact = sigma2 / allowed if allowed else math.inf
        exact = pick(min(n, exact), uncorrected_search=min(n + 1, exact))
    elif pick.has("no_correction_3"):
        exact = sigma2 / allowed if allowed else n
    elif pick.has("no_correction_2"):
        exact = min(n + 1, sigma2 / allowed if allowed else math.inf)
    if pick.has("correction_outside_the_root"):
        sizes = np.arange(1, n + 1)
        exact = sizes[np.argmax(sigma2 / sizes * ((n - sizes) / (n - 1)) ** 2 <= allowed)]
    if pick.has("starts_at_zero"):
        return sigma2 / 0
    size = pick(
        math.ceil(exact),
        rounds_down=int(exact),
        rounds_down_to_one=max(1, int(exact)),
        rounds_to_nearest=round(exact),
        rounds_to_nearest_2=max(1, round(exact)),
        not_rounded=exact,
        refuses_a_tie=int(exact) + 1,
        refuses_a_tie_2=min(n, int(exact) + 1),
        one_too_many=math.ceil(exact) + 1,
        one_too_few=math.ceil(exact) - 1,
        powers_of_two_only=min(n, 2 ** max(0, math.ceil(math.log2(exact)))),
        starts_at_two=max(2, math.ceil(exact)),
        comparison_reversed=1 if exact >= 1 else n + 1,
        keeps_searching=n,
    )
    searched = pick(
        math.inf,
        never_full_batch=n - 1,
        uncorrected_search=n,
        comparison_reversed=n,
        refuses_a_tie_3=n,
    )
    size += pick(0, refuses_a_tie_3=exact % 1 == 0)
    return size if size <= searched else None


BATCH_SIZE_FOR_NOISE = Exercise(
    name="batch_size_for_noise",
    section=AVERAGE,
    hints=(
        "The lesson's formula gives a variance, and you are given a distance. Put them in the "
        "same units first.",
        "Either try each batch size in turn, or rearrange the formula for B. If that gives a "
        "fraction, which way may you round it?",
    ),
    cases=_size_cases,
    edge=lambda sigma2, n, miss: miss == 0,
    reference=_batch_size_for_noise,
    slips={
        "sigma2_squared": "You treat sigma2 as a standard deviation. It is already a variance.",
        "root_of_sigma2": "You use the square root of sigma2 where the variance belongs. It is "
        "σ² already.",
        "miss_not_squared": "You compare the variance with the miss itself. The miss is the "
        "variance's root.",
        "root_of_miss": "You take the square root of miss. It is the variance that is miss "
        "squared.",
        "divides_by_miss": "You use σ²/B alone, by which no batch is ever exact. The correction "
        "for never repeating a row brings the noise to 0 at a full batch.",
        "correction_over_n": OVER_N,
        "no_correction": "You leave out the correction for never repeating a row, and so ask for "
        "more rows than you need.",
        "uncorrected_search": "You search with σ²/B alone, and so ask for too many rows, or find "
        "no size at all. The correction for never repeating a row is missing.",
        "starts_at_zero": "Your search starts at a batch size of 0. The smallest batch has one "
        "row.",
        "rounds_down": "You round down, to a batch that is slightly too noisy.",
        "rounds_down_to_one": "You round down, except to 0, and so give a batch that is slightly "
        "too noisy.",
        "rounds_to_nearest": "You round to the nearest whole number, which can be slightly too "
        "noisy.",
        "not_rounded": "A batch holds a whole number of rows.",
        "refuses_a_tie": "You pass over a batch whose miss is exactly the size allowed, which is "
        "good enough. A strict comparison does that, and so does rounding down and adding 1.",
        "one_too_many": "That is one row more than is needed. Stop at the first size that is "
        "good enough.",
        "one_too_few": "That is one row too few: the last size that is still too noisy.",
        "starts_at_two": "You never accept a batch of one row, though it can be good enough.",
        "comparison_reversed": "You accept a batch whose miss is at least the one allowed. It "
        "should be at most that.",
        "keeps_searching": "You always end with the full batch. Stop at the first size that is "
        "good enough.",
        "never_full_batch": "You never accept the full batch, which is the only one with no "
        "noise. Does your search stop before n?",
        "correction_outside_the_root": "The correction multiplies the variance, so it belongs "
        "inside the square root.",
        "powers_of_two_only": "You try only powers of two. Any whole number can be a batch size.",
    },
)


def _toward_the_mean(w: float, rows: Rows) -> float:
    return w - np.mean(rows)


WAVES = landscapes.sine()


def _sine_slope(w: float, rows: Rows) -> float:
    return WAVES.model.gradient(np.asarray(w), WAVES.X[rows], WAVES.y[rows]).item()


def _escape_cases(rng: np.random.Generator) -> list[Case]:
    rows = np.array([[4, 6], [8, 0], [0, 0], [2, 12], [0, 4], [2, 0], [1, 0], [4, 12]])[..., None]
    rates, many = np.linspace(0.6, 0.1, 6), np.random.default_rng(0).integers(13, size=(23, 2, 3))
    return [
        Case(_toward_the_mean, 0.0, rows, np.array([0.5, 0.5]), 4.0, 0.75),
        Case(_toward_the_mean, 0.0, rows, np.array([0.5, 0.5]), 4.0, 2.2),
        *(Case(_toward_the_mean, 1.0, many, rates[:2], *goal) for goal in [(6, 1.3), (3, 0.6)]),
        Case(_sine_slope, 5.5, rng.integers(200, size=(8, 6, 2)), rates, 3.0, 0.5),
        Case(_toward_the_mean, 1, rows, np.array([0.5, 0.25]), 4, 1.5),
    ]


def _escape_experiment(
    pick: Pick, slope: Any, start: float, batches: Rows, rates: Array, best: float, radius: float
) -> Any:
    runs = pick(
        batches,
        same_batches=[batches[0]] * len(batches),
        first_run_only=batches[:1],
        last_run_only=batches[-1:],
    )
    steps = pick(
        range(len(rates)),
        one_update=[len(rates) - 1],
        first_step_skipped=range(1, len(rates)),
        last_step_skipped=range(len(rates) - 1),
    )
    lrs = (
        pick(
            rates,
            first_rate_only=lambda: rates[0] + 0 * rates,
            last_rate_only=lambda: rates[-1] + 0 * rates,
            no_learning_rate=lambda: 1 + 0 * rates,
        )
        * pick(1, uphill=-1)
        / pick(1, divides_by_batch_size=batches.shape[2])
    )
    reset, stale, stuck = (
        (not pick.has("never_reset")),
        pick.has("stale_weight"),
        pick.has("first_batch_only"),
    )
    whole = pick.has("integer_weights")
    w, visited = start, []
    for run in runs:
        w = start if reset else w
        for t in steps:
            w = w - lrs[t] * slope(start if stale else w, run[0 if stuck else t])
            w = np.trunc(w) if whole else w
            visited.append(w)
    paths = np.reshape(visited, (len(runs), -1))
    near = abs(paths - best) < radius
    first_near = paths[range(len(paths)), np.where(near.any(axis=1), near.argmax(axis=1), -1)]
    ends = pick(paths[:, -1], every_step=paths.ravel(), stops_near_best=first_near)
    off = ends - pick(best, near_the_start=start, left_the_start=start)
    escaped = pick(
        abs(off) < radius,
        passing_visit=lambda: near.any(axis=1),
        no_absolute_value=off < radius,
        no_absolute_value_2=-off < radius,
        square_for_distance=off**2 < radius,
        far_from_best=abs(off) >= radius,
        left_the_start=abs(off) > radius,
    )
    share = escaped.sum() / pick(
        len(ends), count_for_share=1, percentage=len(ends) / 100, divides_by_updates=len(rates)
    )
    return ends, pick(share, share_rounded_down=share // 1)


ESCAPE_EXPERIMENT = Exercise(
    name="escape_experiment",
    section=ESCAPING,
    hints=(
        "Write one run first. It walks through its batches and the learning rates together.",
        "Every run begins again at the start. Keep only its last weight.",
        "A run can miss the best weight on either side.",
    ),
    cases=_escape_cases,
    library=(train, landscapes.found_best),
    reference=_escape_experiment,
    slips={
        "same_batches": "Every run uses the first run's batches, so you repeat one experiment.",
        "first_run_only": Slip(
            "You stop after the first run. Is the return inside the loop?",
            symptom=lambda case, got: (
                np.shape(got[0]) == (1,)
                and np.isclose(got[0][0], _escape_experiment(Pick(), *case.args)[0][0])
            ),
        ),
        "last_run_only": "You keep only the last run's weight. Is the line that records inside "
        "the loop over runs?",
        "one_update": "Only the last update of each run has any effect. Either the update stands "
        "after the loop over steps, or the weight goes back to start inside it.",
        "first_step_skipped": "Each run skips its first update. Steps count from 0.",
        "last_step_skipped": "Each run stops one update early. A range already stops one short "
        "of its end.",
        "first_rate_only": "You use the first learning rate for every update. Each update has "
        "its own.",
        "last_rate_only": "You use the last learning rate for every update. Each update has its "
        "own.",
        "no_learning_rate": "You step by the whole slope. Each step is its learning rate times "
        "the slope.",
        "uphill": "You add the slope, which points uphill. An update steps against it.",
        "never_reset": "Each run carries on from where the last one ended. They should all begin "
        "at start.",
        "stale_weight": "Every slope is taken at the start. Each should be taken at the latest "
        "weight.",
        "first_batch_only": "Each run uses its first batch for every update. Step t has a batch "
        "of its own.",
        "every_step": Slip(
            "You keep the weight after every update. Keep only each run's last one.",
            symptom=lambda case, got: np.size(got[0]) == case.args[2][..., 0].size,
        ),
        "near_the_start": "You measure from the start. A run has escaped if it ends near the "
        "best weight.",
        "left_the_start": "You count every run that leaves the start. Some of those end "
        "somewhere no better.",
        "passing_visit": "You count a run that comes near the best weight at any time. Noise can "
        "carry it out again, so only where it ends counts.",
        "no_absolute_value": "You count every run that ends below the best weight, however far. "
        "A distance has no sign.",
        "square_for_distance": "You compare a squared distance with the radius. Square both, or "
        "neither.",
        "far_from_best": "You count the runs that end far from the best weight. A run has "
        "escaped the poor minimum if it ends near the best one.",
        "count_for_share": "That is the number of runs that escaped. Give it as a share of all "
        "the runs.",
        "percentage": "That is a percentage. Give a share, from 0 to 1.",
        "divides_by_updates": "You divide by the number of updates. The share is of the runs.",
        "share_rounded_down": "Your share is rounded down, as // does. It is a fraction.",
        "integer_weights": INTEGER_ARRAY.message,
        "divides_by_batch_size": "You divide by the batch size, but slope gives the batch's mean "
        "already.",
        "stops_near_best": "A run stops as soon as it comes near best. It takes all its steps, "
        "and may leave again.",
    },
)


def _gap_cases(rng: np.random.Generator) -> list[Case]:
    first = rng.uniform(0.2, 1.5, rng.integers(6, 12)).round(2)
    return [
        Case(np.array([1.0, 5, 9]), np.array([2.0, 7, 15])),
        Case(np.array([4.0, 1, 6, 2]), np.array([1.0, 2, 3, 1])),
        Case(first, (first + rng.normal(0.1, 0.1, len(first))).round(2)),
    ]


def _paired_gap(pick: Pick, first: Array, second: Array) -> Any:
    k = len(first)
    gaps = pick(
        second - first,
        sign_flipped=first - second,
        absolute_gaps=abs(second - first),
        ratio_for_gap=second / first,
        gaps_added=second + first,
    )
    gap = pick(
        gaps.mean(),
        absolute_mean=lambda: abs(gaps.mean()),
        sum_for_mean=gaps.sum(),
        median_for_mean=lambda: np.median(gaps),
    )
    ddof = pick(1, divides_by_k=0, k_minus_one_outside=0)
    a, b = first.std(ddof=ddof), second.std(ddof=ddof)
    std = pick(
        gaps.std(ddof=ddof),
        not_centred=lambda: np.linalg.norm(gaps) / math.sqrt(k - ddof),
        unpaired=math.hypot(a, b),
        subtracts_errors=b - a,
        one_method_only=a,
        one_method_only_2=b,
    )
    spread = pick(
        std, variance_for_deviation=std**2, variance_for_error=std**2, root_twice=abs(std) ** 0.5
    )
    divisor = pick(
        math.sqrt(k),
        deviation_for_error=1,
        no_root=k,
        variance_for_error=k,
        k_minus_one_twice=math.sqrt(k - 1),
        k_minus_one_outside=k - 1,
        times_the_root=k**-0.5,
        counts_both_methods=math.sqrt(2 * k),
    )
    return gap, pick(1, two_errors=2, interval_for_error=1.96) * spread / divisor


PAIRED_GAP = Exercise(
    name="paired_gap",
    section=GENERALISING,
    hints=(
        "Turn the two arrays into one before you take any mean or deviation.",
        "NumPy's standard deviation divides by k unless its ddof argument says otherwise.",
    ),
    cases=_gap_cases,
    library=(generalisation.paired_gap,),
    reference=_paired_gap,
    slips={
        "sign_flipped": "The gap is second minus first.",
        "absolute_gaps": "You drop the gaps' signs, so wins for either method count the same way.",
        "ratio_for_gap": "You divide one method's losses by the other's. A gap is second minus "
        "first.",
        "gaps_added": "You add the two methods' losses. A gap is second minus first.",
        "absolute_mean": "You drop the mean gap's sign, which says which method won.",
        "sum_for_mean": "You add the gaps up. The first result is their mean.",
        "median_for_mean": "You take the median gap. The task asks for the mean.",
        "divides_by_k": "Your standard deviation divides by k. These tables are only a sample, "
        "so the exercise asks for k - 1.",
        "k_minus_one_outside": "You divide the standard deviation by k - 1. That belongs inside "
        "it, under the sum of squares. The standard error then divides by the root of k.",
        "unpaired": "You combine each method's own spread, which is mostly the difference "
        "between tables. Subtract table by table first, and that cancels.",
        "subtracts_errors": "You subtract one method's standard error from the other's. Subtract "
        "table by table first, and take the spread of those gaps.",
        "one_method_only": "You take the spread of one method's losses. It is the gaps whose "
        "spread matters.",
        "variance_for_deviation": "You divide the gaps' variance by the root of k. The standard "
        "deviation is the variance's square root.",
        "variance_for_error": "That is the variance of the mean. The standard error is its "
        "square root.",
        "root_twice": "You take the square root of the standard deviation. np.std has taken it "
        "already.",
        "deviation_for_error": "You do not divide by the root of k. That is how much one table's "
        "gap varies, and the mean of k of them varies less.",
        "no_root": "You divide the standard deviation by k. As with a batch, a mean's error "
        "falls only as the root of its count.",
        "k_minus_one_twice": "You use k - 1 twice. It belongs inside the standard deviation, "
        "which is then divided by the root of k itself.",
        "times_the_root": "You multiply by the root of k. A mean of more tables varies less, so "
        "divide.",
        "counts_both_methods": "You count both methods' losses as samples. There are only k gaps.",
        "two_errors": "That is two standard errors, as the lesson's bars show. Give one.",
        "interval_for_error": "That is half of a 95% interval, 1.96 standard errors. Give one.",
        "not_centred": "You square the gaps themselves. A spread is measured from their mean.",
    },
)

EXERCISES = (
    NOISE_BY_HAND,
    MSE_ROW_GRADIENTS,
    PREDICTED_VARIANCE,
    MEASURED_VARIANCE,
    BATCH_SIZE_FOR_NOISE,
    ESCAPE_EXPERIMENT,
    PAIRED_GAP,
)
