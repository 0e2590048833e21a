"""Checks for chapter 4."""

from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.linalg import eigvals, eigvalsh

from utils import curvature, regimes
from utils.arrays import Array
from utils.checks.exercise import Case, Exercise, Mistake, Question, Slip
from utils.checks.picking import Pick
from utils.regimes import ABOUT_RIGHT, FAR_TOO_HIGH, TOO_HIGH, TOO_LOW
from utils.scaling import with_ones

ONE_WEIGHT = "One weight, one limit"
PRIMER = "A primer on eigenvalues"
LIMIT = "The stable limit"
NAMING = "Naming the curve"
FINDING = "Finding a rate"
NOT_THE_DIAGONAL = (
    "The diagonal holds the curvatures along the weights' own axes. The steepest direction "
    "usually lies between them, and its curvature is the largest eigenvalue."
)
SMALLEST = "That comes from the smallest eigenvalue. The steepest direction diverges first."


@cache
def _curve_names() -> dict[str, str]:
    return {part: regimes.diagnose(losses) for part, losses in regimes.unlabelled_curves().items()}


def _confusion(true: str, said: str, message: str) -> Mistake:
    def wrong() -> dict[str, str]:
        return {part: said for part, name in _curve_names().items() if name == true}

    return Mistake(f"{true} read as {said}".replace(" ", "-"), message, wrong)


NAME_THE_CURVES = Question(
    name="name_the_curves",
    section=NAMING,
    hints=(
        "Judge each curve by how it ends, not by how it begins.",
        "Ask in order: does it end far above its start? Is it still falling steadily? Does its "
        "second half jump about?",
    ),
    expected=_curve_names,
    mistakes=(
        _confusion(TOO_LOW, ABOUT_RIGHT, "Smooth is not enough. Has the curve levelled off?"),
        _confusion(TOO_LOW, TOO_HIGH, "A high loss does not mean a high rate. Does it bounce?"),
        _confusion(ABOUT_RIGHT, TOO_LOW, "A curve that is flat has finished falling, not slowed."),
        _confusion(
            ABOUT_RIGHT, TOO_HIGH, "A steep start is no fault. How calm is the second half?"
        ),
        _confusion(TOO_HIGH, ABOUT_RIGHT, "It does fall fast. But does it then stay down?"),
        _confusion(
            TOO_HIGH, FAR_TOO_HIGH, "Spikes are not divergence. Does the loss keep growing?"
        ),
        _confusion(
            FAR_TOO_HIGH,
            TOO_HIGH,
            "Whatever it does first, compare where this curve ends with where it began.",
        ),
    ),
)

LIMITS_BY_HAND = Question(
    name="limits_by_hand",
    section=ONE_WEIGHT,
    hints=(
        "The curvature is the second derivative. An update multiplies the error, the weight's "
        "distance from the minimum, by 1 − ηλ.",
        "Multiply H by each direction. If the result is a multiple of that direction, the "
        "multiple is an eigenvalue.",
    ),
    expected=lambda: {
        "curvature": 8.0,
        "one_update": 1 / 8,
        "limit": 2 / 8,
        "w": 1 + 2 * (1 - 0.2 * 8) ** 2,
        "largest": eigvalsh([[2, 2], [2, 5]])[-1],
        "bowl_limit": 2 / eigvalsh([[2, 2], [2, 5]])[-1],
    },
    rtol=0.005,
    mistakes=(
        Mistake(
            "coefficient-for-curvature",
            "The 4 is not the curvature. Differentiating the square brings down a 2.",
            lambda: {"curvature": 4.0, "limit": 2 / 4},
        ),
        Mistake(
            "factor-on-weight-or-curvature-of-4",
            "Two slips give this. The factor multiplies the error, w − 1, not w itself. And the "
            "curvature in that factor is the second derivative, which is not 4.",
            lambda: {"w": 1.08},
        ),
        Mistake(
            "slope-for-curvature",
            "You use the slope at the start. The curvature is how fast the slope changes, and "
            "on a parabola it is the same everywhere.",
            lambda: {"curvature": 16.0, "one_update": 1 / 16},
        ),
        Mistake(
            "overshoot-is-not-divergence",
            "That is where overshooting begins. A run may overshoot and still end nearer.",
            lambda: {"limit": 1 / 8, "bowl_limit": 1 / 6},
        ),
        Mistake(
            "error-for-weight",
            "That is the distance from the minimum, and the minimum is not at 0.",
            lambda: {"w": 0.72},
        ),
        Mistake("one-update-only", "That is the weight after one update.", lambda: {"w": -0.2}),
        Mistake(
            "gradient-reused",
            "The second update needs a new gradient, from where the first one landed.",
            lambda: {"w": -3.4},
        ),
        Mistake(
            "diagonal-for-eigenvalue",
            NOT_THE_DIAGONAL,
            lambda: {"largest": 5.0, "bowl_limit": 2 / 5},
            section=PRIMER,
        ),
        Mistake(
            "turned-not-stretched",
            "H takes (1, 1) to (4, 7), which points another way. That is no eigenvector.",
            lambda: {"largest": 7.0, "bowl_limit": 2 / 7},
            section=PRIMER,
        ),
        Mistake(
            "smallest-eigenvalue",
            SMALLEST,
            lambda: {"largest": 1.0, "bowl_limit": 2.0},
            None,
            LIMIT,
        ),
        Mistake(
            "limit-for-landing",
            "That is the stable limit, where the factor is −1. Landing needs a factor of 0.",
            lambda: {"one_update": 2 / 8},
        ),
        Mistake(
            "limit-upside-down",
            "That is upside down. A larger curvature means a smaller learning rate.",
            lambda: {"one_update": 8.0, "limit": 4.0, "bowl_limit": 3.0},
        ),
        Mistake(
            "wrong-side",
            "The distance is right, and the side is not. Each update crosses the minimum.",
            lambda: {"w": 0.28},
        ),
        Mistake("uphill", "You add the step. Descent subtracts it.", lambda: {"w": 14.52}),
        Mistake(
            "entry-for-stretch",
            "That is twice the eigenvalue. H is the Hessian already, and an eigenvalue is how "
            "many times longer H makes a direction, not an entry of the result.",
            lambda: {"largest": 12.0},
            section=PRIMER,
        ),
    ),
)


def _limit_cases(rng: np.random.Generator) -> list[Case]:
    small = [[[1, 2], [1, -2], [1, 2], [1, -2]], [[1, 0], [1, 1], [1, 2]], [[2, 0], [0, 1], [0, 1]]]
    fresh = [rng.normal(1, 1, (n, d)) * rng.uniform(0.5, 9, d) for n, d in ((12, 2), (30, 4))]
    return [Case(np.array(X, dtype=float)) for X in (*small, *map(with_ones, fresh))]


def _stable_limit(pick: Pick, X: Array) -> Any:
    X = pick(
        X,
        extra_ones_column=lambda: with_ones(X),
        ones_column_dropped=X[:, 1:],
        covariance_for_hessian=lambda: X - X.mean(axis=0),
    )
    n, d = X.shape
    rows = pick(
        n,
        sum_for_mean=1,
        bare_product=2,
        divides_by_columns=d,
        divides_by_size=n * d,
        divides_by_one_fewer=n - 1,
        multiplies_by_rows=1 / n,
    )
    hessian = pick(2, twice_the_limit=1) / rows * pick(X.T @ X, eigenvalues_of_the_table=X)
    curvatures = pick(
        eigvalsh(hessian), diagonal_for_eigenvalue=lambda: np.sort(hessian.diagonal())
    )
    steepest = pick(
        curvatures[-1],
        smallest_eigenvalue=curvatures[0],
        sum_of_eigenvalues=lambda: curvatures.sum(),
        norm_for_eigenvalue=lambda: np.linalg.norm(curvatures),
        a_limit_per_direction=curvatures,
    )
    steepest = pick(
        steepest,
        eigenvalue_squared=steepest**2,
        root_of_eigenvalue=np.sqrt(steepest),
        singular_value=np.sqrt(steepest * 2 / rows),
    )
    if pick.has("first_eigenvalue", "last_eigenvalue"):
        steepest = eigvals(hessian)[pick(0, last_eigenvalue=-1)]
    if pick.has("eigenvectors_for_eigenvalues"):
        steepest = np.linalg.eigh(hessian)[1].max()
    two = pick(2, half_the_limit=1)
    return pick(
        two / steepest,
        curvature_for_limit=steepest,
        upside_down=steepest / two,
        multiplies_by_curvature=two * steepest,
    )


UPSIDE_DOWN = "Your last fraction is upside down. A larger curvature means a smaller limit."

STABLE_LIMIT = Exercise(
    name="stable_limit",
    section=LIMIT,
    hints=(
        "The limit depends on one number: the curvature in the steepest direction.",
        "Build the Hessian from X, as in the primer. It has shape (d, d).",
        "np.linalg.eigvalsh lists a symmetric matrix's eigenvalues, smallest first.",
    ),
    cases=_limit_cases,
    library=(curvature.stable_limit, curvature.curvatures, curvature.hessian),
    reference=_stable_limit,
    slips={
        "extra_ones_column": "You add a column of ones. X already holds every column that the "
        "model uses.",
        "ones_column_dropped": "You leave out the first column. Every column of X has a weight, "
        "and a curvature.",
        "covariance_for_hessian": Slip(
            "You centre the columns, as np.cov does. Descent meets X as it is, means and all.",
            PRIMER,
        ),
        "sum_for_mean": "Your Hessian grows with the number of rows. The loss is a mean, so "
        "divide by n.",
        "bare_product": "You use X.T @ X as it stands. The Hessian is that product times 2/n.",
        "divides_by_columns": "You divide by the number of columns. The mean is over the rows.",
        "divides_by_size": "You divide by the number of entries in X. The mean is over the rows "
        "alone.",
        "divides_by_one_fewer": "You divide by n − 1. The loss is a plain mean, so its Hessian "
        "divides by n.",
        "multiplies_by_rows": "Your Hessian is multiplied by the number of rows. The loss is a "
        "mean, so divide by n.",
        "twice_the_limit": "A factor of 2 makes your limit too high. The loss is mean(r**2), "
        "with no half in front, so its Hessian carries a factor of 2.",
        "eigenvalues_of_the_table": Slip(
            "Only a square matrix has eigenvalues. Take the Hessian's, of shape (d, d), which "
            "needs the matrix product @ and not *.",
            PRIMER,
        ),
        "smallest_eigenvalue": SMALLEST,
        "diagonal_for_eigenvalue": Slip(
            "You use the Hessian's largest entry. The diagonal holds the curvatures along the "
            "weights' own axes. The steepest direction usually lies between them, and its "
            "curvature is the largest eigenvalue.",
            PRIMER,
        ),
        "sum_of_eigenvalues": "You add the curvatures up. Each direction is its own problem, so "
        "only one counts.",
        "a_limit_per_direction": "That is a limit for each direction. They share one learning "
        "rate, so one decides.",
        "eigenvalue_squared": "You square the eigenvalue. The Hessian's eigenvalue is the "
        "curvature already.",
        "root_of_eigenvalue": "You take the eigenvalue's square root. The Hessian's eigenvalue "
        "is the curvature already.",
        "singular_value": "You use a singular value of X as it stands. An eigenvalue of X.T @ X "
        "is its square.",
        "first_eigenvalue": "np.linalg.eig and eigvals give the eigenvalues in no set order. You "
        "take the first, which need not be the largest.",
        "last_eigenvalue": "np.linalg.eig and eigvals give the eigenvalues in no set order. You "
        "take the last, which need not be the largest.",
        "eigenvectors_for_eigenvalues": Slip(
            "np.linalg.eigh returns a pair: the eigenvalues, then the eigenvectors. You take "
            "the second.",
            PRIMER,
        ),
        "half_the_limit": "A factor of 2 makes your limit too low. At 1/λmax the steepest "
        "direction only begins to overshoot. If you have the 2 on top already, look for a spare "
        "2 in the Hessian.",
        "curvature_for_limit": "You stop at a curvature. A larger curvature means a smaller limit.",
        "upside_down": UPSIDE_DOWN,
        "multiplies_by_curvature": "You multiply by the curvature. A larger curvature means a "
        "smaller limit.",
        "norm_for_eigenvalue": "Left to itself, np.linalg.norm mixes all the eigenvalues "
        "together. Only the largest sets the limit.",
    },
)


def _overflowed(losses: Array, lr: float) -> bool:
    return not np.isfinite(losses[-1])


def _blowup_cases(rng: np.random.Generator) -> list[Case]:
    cases = [Case(np.array([1.0, 9, 81]), 0.5), Case(np.array([20.0, 9, 16, 64]), 0.3)]
    for updates, excess in (25, rng.uniform(1.3, 2)), (80, rng.uniform(300, 900)):
        # A floor, a direction that converges, and one that diverges at `excess` times its limit.
        t = np.arange(updates)
        with np.errstate(over="ignore"):
            losses = 0.5 + 40 * 0.25**t + 0.01 * (1 - 2 * excess) ** (2 * t)
        losses[np.isinf(losses) & (t > 70)] = np.nan
        cases.append(Case(losses, round(rng.uniform(0.01, 2), 3)))
    return cases


def _limit_from_blowup(pick: Pick, losses: Array, lr: float) -> Any:
    losses = pick(
        losses[np.isfinite(losses)],
        uses_overflowed_losses=losses,
        uses_overflowed_losses_2=losses[~np.isnan(losses)],
        uses_overflowed_losses_3=losses[~np.isinf(losses)],
    )
    before, after = pick(
        losses[-2:], first_two_losses=losses[:2], first_and_last_losses=losses[[0, -1]]
    )
    growth = pick(
        after / before, ratio_upside_down=before / after, difference_for_ratio=after - before
    )
    growth = pick(growth, average_growth=(losses[-1] / losses[0]) ** (1 / (len(losses) - 1)))
    size = pick(
        np.sqrt(growth), loss_for_error=growth, growth_squared=growth**2, growth_halved=growth / 2
    )
    lr_lambda = pick(
        1 + size,
        factor_taken_as_positive=1 - size,
        one_subtracted=size - 1,
        one_left_out=size,
        one_inside_the_root=np.sqrt(1 + size**2),
        rate_over_growth=2 * size,
        curvature_negative=-1 - size,
    )
    steepest = lr_lambda / pick(lr, rate_left_out=1, divides_by_rate=1 / lr)
    two = pick(2, half_the_limit=1)
    return pick(two / steepest, curvature_for_limit=steepest, upside_down=steepest / two)


LIMIT_FROM_BLOWUP = Exercise(
    name="limit_from_blowup",
    section=ONE_WEIGHT,
    hints=(
        "Try the example on paper. If the loss grows fourfold, by what factor did the error grow?",
        "That factor is the size of 1 − ηλ. In a diverging run, is 1 − ηλ positive or negative?",
        "Drop the losses that are not finite. From the last two, get the factor; from the "
        "factor and η, get λ; from λ, the limit.",
    ),
    cases=_blowup_cases,
    rtol=1e-4,
    edge=_overflowed,
    reference=_limit_from_blowup,
    slips={
        "uses_overflowed_losses": Slip(
            "This goes wrong when the run has overflowed. Neither inf nor nan says how fast the "
            "loss grew, so use the last two losses that are finite.",
            "Far too high",
            symptom=lambda case, value: _overflowed(*case.args),
        ),
        "first_two_losses": "You use the first two losses. Early on, the converging directions "
        "hide the one that diverges. Only at the end does it hold nearly all the loss.",
        "first_and_last_losses": "You compare the last loss with the first. That is the growth "
        "over the whole run, and the factor belongs to one update.",
        "ratio_upside_down": "Your ratio of losses is upside down. Growth is the later loss over "
        "the earlier.",
        "difference_for_ratio": "You subtract one loss from the other. Growth is the later loss "
        "over the earlier.",
        "loss_for_error": "You take the loss's growth for the error's. The loss goes with the "
        "error squared.",
        "growth_squared": "You square the loss's growth. It is the error's growth squared already.",
        "growth_halved": "You halve the loss's growth. The loss goes with the error squared, so "
        "take a square root.",
        "factor_taken_as_positive": "You take the factor to be positive. A diverging run "
        "overshoots, so its factor is below −1.",
        "one_subtracted": "Look at the signs when you solve for λ. The factor 1 − ηλ is "
        "negative, so ηλ is larger than the factor's size, not smaller.",
        "one_left_out": "You take the factor's size to be ηλ. The factor is 1 − ηλ.",
        "rate_over_growth": "You divide the rate by the growth. The growth is not in proportion "
        "to the rate: the error's factor is 1 − ηλ. Solve that for λ.",
        "curvature_negative": "Your curvature has the wrong sign. Solve factor = 1 − ηλ for λ "
        "again.",
        "rate_left_out": "The run's learning rate is left out. The growth gives ηλ, and you know "
        "η.",
        "divides_by_rate": "The learning rate is on the wrong side of a fraction. λ is ηλ "
        "divided by η, and the whole of that divides the 2.",
        "half_the_limit": "You use 1/λ, where overshooting begins. Divergence begins later.",
        "curvature_for_limit": "You stop at the curvature, λ. One more step turns it into a "
        "learning rate.",
        "upside_down": UPSIDE_DOWN,
        "one_inside_the_root": "The 1 is inside your square root. Take the root of the growth "
        "first, and then add it.",
        "average_growth": "You average the growth over the whole run. Early on, other directions "
        "and the loss's floor hide it. Use the last two finite losses.",
    },
)


def _grid(centre: float, each_side: int) -> Array:
    return np.geomspace(centre / 3**each_side, centre * 3**each_side, 2 * each_side + 1)


def _grid_cases(rng: np.random.Generator) -> list[Case]:
    fresh = [Case(float(f"{10 ** rng.uniform(-4, 0):.3g}"), each_side) for each_side in (3, 4)]
    return [Case(0.9, 2), Case(0.03, 1), Case(0.01, 0), *fresh]


def _rate_grid(pick: Pick, centre: float, each_side: int) -> Any:
    low = pick(
        -each_side,
        lowest_rate_missing=1 - each_side,
        upwards_only=0,
        one_rate_extra_2=-each_side - 1,
    )
    high = pick(
        each_side, top_rate_missing=each_side - 1, downwards_only=0, one_rate_extra=each_side + 1
    )
    powers = np.arange(low, high + 1) + pick(0, centre_at_the_bottom=each_side)
    below, above = powers[powers < 0], powers[powers > 0]
    powers = pick(
        powers,
        descending=powers[::-1],
        centre_missing=lambda: np.r_[below, above],
        centre_twice=lambda: np.r_[below, 0, 0, above],
        lower_half_reversed=lambda: np.r_[below[::-1], 0, above],
        not_in_order=lambda: np.array(sorted(powers, key=abs)),
    )
    powers = pick(powers, not_compounded=np.sign(powers))
    base = pick(3.0, factors_of_ten=10.0, factors_of_two=2.0, half_decades=10**0.5, integer_power=3)
    base = np.where(powers < 0, 1 / 0.3, base) if pick.has("rough_third") else base
    return pick(
        centre * base**powers,
        multiples_of_three=centre * base * powers,
        multiples_on_each_side=lambda: centre * (base * abs(powers)) ** np.sign(powers),
        cubes=centre * powers**base,
        centre_in_the_power=(centre * base) ** powers,
        centre_added=centre + base**powers,
        centre_left_out=base**powers,
        even_steps=lambda: np.linspace(centre * 3.0**low, centre * 3.0**high, len(powers)),
    )


RATE_GRID = Exercise(
    name="rate_grid",
    section=FINDING,
    hints=(
        "Write each rate in the example as the centre times a power of 3. Which powers occur?",
        "The powers run from −each_side to each_side. A range stops before its end.",
    ),
    cases=_grid_cases,
    reference=_rate_grid,
    slips={
        "lowest_rate_missing": "The lowest rate is missing. There are as many below the centre "
        "as above.",
        "upwards_only": "Your grid starts at the centre. It needs as many rates below the centre "
        "as above.",
        "one_rate_extra": "You have one rate too many at one end. There are each_side on each "
        "side of the centre.",
        "top_rate_missing": "The highest rate is missing. A range stops one short of its end.",
        "downwards_only": "Your grid ends at the centre. It needs as many rates above the centre "
        "as below.",
        "centre_at_the_bottom": "The centre is your lowest rate. It belongs in the middle.",
        "descending": "Your rates fall. The smallest should come first.",
        "centre_missing": "The centre is one of the rates to try.",
        "centre_twice": "The centre appears twice, once from each side.",
        "lower_half_reversed": "The rates below the centre are in falling order. The whole list "
        "should rise.",
        "factors_of_ten": "Your rates are ten times apart. Each should be three times the one "
        "before.",
        "half_decades": "Your rates are √10 times apart. The task asks for exactly three times.",
        "factors_of_two": "Your rates are two times apart. Each should be three times the one "
        "before.",
        "integer_power": "NumPy will not raise a whole number to a negative power, since the "
        "result is not whole. Make the base a float.",
        "multiples_of_three": "You multiply by 3, 6, 9 and so on. Three times, and three times "
        "again, is a power.",
        "multiples_on_each_side": "You divide and multiply by 3, 6, 9 and so on. Three times, "
        "and three times again, is a power: 3, 9, 27.",
        "cubes": "Your power is the wrong way round. Raise 3 to each whole number; do not cube it.",
        "centre_in_the_power": "You raise the centre to the power too. Only the 3 is raised.",
        "centre_added": "You add the power of 3 to the centre. Multiply the centre by it.",
        "centre_left_out": "Your rates are the powers of 3 alone. Each is the centre times such "
        "a power.",
        "even_steps": "Your rates are an equal distance apart. They should be an equal factor "
        "apart.",
        "rough_third": "0.3 is only roughly a third. Each step down divides by 3.",
        "not_in_order": "Your rates go outwards from the centre, one down and one up. They should "
        "run from the lowest to the highest.",
        "not_compounded": "Every rate on one side is the same. Each step out multiplies the last "
        "rate, not the centre, by 3.",
    },
)


def _sweep_cases(rng: np.random.Generator) -> list[Case]:
    nan, inf = np.nan, np.inf
    sweeps = [
        ([0.01, 0.03, 0.1, 0.3], [5, 2, 4, nan]),
        ([1, 0.3, 0.1, 0.03, 0.01], [nan, inf, 7, 2, 3]),
        ([0.01, 0.1, 1], [9, 4, 2]),
    ]
    cases = [Case(np.array(rates), np.array(losses, dtype=float)) for rates, losses in sweeps]
    for _ in range(3):
        rates = _grid(10 ** rng.uniform(-4, -1), 3)
        losses = np.append(rng.uniform(0.1, 9, 4), [1e40, inf, nan])
        order = rng.permutation(7)
        cases.append(Case(rates[order], losses[order]))
    return cases


def _choose_rate(pick: Pick, rates: Array, losses: Array) -> Any:
    kept = pick(
        np.isfinite(losses),
        nan_wins=np.full(len(losses), True),
        nan_wins_2=~np.isinf(losses),
        rates_not_filtered_for_nan=~np.isnan(losses),
        test_reversed=~np.isfinite(losses),
    )
    if pick.has("nan_first_wins"):
        return min(zip(losses, rates))[1]
    scores = pick(
        losses,
        highest_loss=-losses,
        largest_survivor=-rates,
        smallest_survivor=rates,
        last_survivor=-np.arange(len(rates)),
        first_survivor=np.arange(len(rates)),
    )
    among_kept, rates = np.argmin(scores[kept]), pick(rates, sorted_apart=np.sort(rates))
    best = np.flatnonzero(kept)[among_kept]
    rate = pick(
        rates[best],
        rates_not_filtered=rates[among_kept],
        rates_not_filtered_for_nan=rates[among_kept],
    )
    return pick(
        rate,
        position_for_rate=best,
        position_for_rate_2=among_kept,
        loss_for_rate=losses[best],
        pair_for_rate=(losses[best], rate),
        pair_for_rate_2=(rate, losses[best]),
    )


CHOOSE_RATE = Exercise(
    name="choose_rate",
    section=FINDING,
    hints=(
        "Try np.argmin and min on an array that holds np.nan. Do they do what you expected?",
        "Every comparison with nan is false, even nan == nan. np.isfinite tells good losses from "
        "bad. If you drop some losses, drop their rates too.",
    ),
    cases=_sweep_cases,
    reference=_choose_rate,
    slips={
        "nan_wins": "You choose a run that diverged. np.argmin stops at the first nan, "
        "np.nan_to_num makes it a perfect 0, and a test with == or != never finds it.",
        "rates_not_filtered_for_nan": "You drop the nan losses but keep all the rates, so the "
        "positions no longer match.",
        "sorted_apart": "You sort the rates and not the losses, so they no longer pair up.",
        "test_reversed": "You keep the runs that diverged, and drop the others. The test is the "
        "wrong way round.",
        "nan_first_wins": "When the first loss is nan, you keep it. Every comparison with nan is "
        "false, so nothing ever counts as lower.",
        "highest_loss": "You choose the highest finite loss. The best run is the one that ended "
        "lowest.",
        "largest_survivor": "You choose the largest rate whose loss is finite. A run can be "
        "bouncing, or diverging, long before it overflows.",
        "smallest_survivor": "You choose the smallest rate whose loss is finite. Compare the "
        "losses, not the rates: min on pairs goes by the first of each pair.",
        "last_survivor": "You end with the last run whose loss is finite. In a loop, keep the "
        "lowest loss so far as well as its rate. The runs are in no order.",
        "first_survivor": "You stop at the first run whose loss is finite. Is the return inside "
        "the loop?",
        "rates_not_filtered": "You drop the bad losses but keep all the rates, so the positions "
        "no longer match.",
        "position_for_rate": "That is a position in the sweep. Return the run's learning rate.",
        "loss_for_rate": "That is a loss. Return the learning rate that gave it.",
        "pair_for_rate": "You give back a loss and its rate. Return the rate alone.",
    },
)


@lru_cache(256)
def _fresh_curves(seed: int) -> list[Array]:
    rng = np.random.default_rng(seed)
    kinds = rng.choice(regimes.REGIMES, 2, replace=False)
    return [regimes.fresh_specimen(kind, rng, updates=40).run.losses for kind in kinds]


def _diagnose(pick: Pick, losses: Array) -> str:
    finite = np.isfinite(losses)
    overflowed = pick(
        not finite.all(),
        misses_overflow=False,
        misses_overflow_2=lambda: np.isnan(losses).any(),
        misses_overflow_3=lambda: np.isinf(losses).any(),
        misses_overflow_4=not finite[-1],
        misses_overflow_5=not finite.any(),
    )
    first, last, middle = losses[0], losses[-1], len(losses) // 2
    grew = pick(
        last > 10 * first,
        waits_for_overflow=False,
        any_rise_diverges=last > first,
        peak_for_last=lambda: losses.max() > 10 * first,
        growth_upside_down=first > 10 * last,
        lowest_for_first=lambda: last > 10 * losses.min(),
    )
    far = pick(overflowed or grew, both_for_either=overflowed and grew)
    last_wins = pick.has("last_test_wins")
    if far and not last_wins:
        return FAR_TOO_HIGH

    half, falls = pick(losses[middle:], first_half=losses[:middle]), np.diff(losses) < 0
    steady = pick(
        falls.mean() > 0.9,
        jagged_counts_as_too_low=True,
        losses_for_updates=lambda: falls.sum() > 0.9 * len(losses),
        every_update_must_fall=lambda: falls.all(),
    )
    whole_fall = pick(first - last, share_of_first_loss=first)
    late = pick(
        half[0] - half[-1] > 0.25 * whole_fall,
        smooth_means_too_low=True,
        levelled_off_is_too_low=half[0] - half[-1] < 0.25 * whole_fall,
    )
    bounces = pick(
        half.max() > 1.5 * half.min(),
        bounce_over_whole_run=lambda: losses.max() > 1.5 * losses.min(),
        bounce_over_whole_run_2=lambda: losses.max() > 1.5 * half.min(),
        gap_for_ratio=lambda: np.ptp(half) > 1.5,
        ends_for_extremes=half[0] > 1.5 * half[-1],
        ends_for_extremes_2=half[-1] > 1.5 * half[0],
        bounce_test_reversed=lambda: half.max() < 1.5 * half.min(),
        any_bounce_counts=True,
        never_too_high=False,
    )
    low = pick(steady and late, either_for_both=steady or late, never_too_low=False)
    if low and not (bounces and (last_wins or pick.has("bounce_tested_first"))):
        return TOO_LOW
    return TOO_HIGH if bounces else FAR_TOO_HIGH if far else ABOUT_RIGHT


def _curve_cases(rng: np.random.Generator) -> list[Case]:
    by_hand: list[Any] = [
        [8, 7.9, 7.8, 7.7, 7.6, 7.5, 7.4, 7.3],
        [20, 2, 1.1, 1.04, 1.03, 1.02, 1.01, 1],
        [8, 2, 1, 3, 1, 4, 1, 2],
        [8, 3, 5, 20, 90, 400, 2000, 9000],
        [8, 1e100, 1e200, 1e300, np.inf, np.nan],
        [8, 7, 6, 5, 4, 3, 2, 1],
        [8, 300, 3, 1.05, 1, 1.02, 1, 1.01],
        [2, 5, 1, 6, 1, 7, 2, 6],
        [8, 9, 7, 8, 7.5, 5, 6, 2],
        [0.8, 0.2, 0.1, 0.3, 0.1, 0.4, 0.1, 0.2],
        [8, 3, 2, 1, np.nan, np.nan],
        [8, np.inf, 2, 1.05, 1, 1.01],
        np.linspace(8, 5, 31),
        # Each of these tells apart two slips that agree on all the curves above.
        [8, 4, 0.1, 2, 0.2, 3, 0.1, 4],
        [2, 3, 5, 9, 15, 25, 40, 60],
        np.linspace(8, 5, 61) + 0.2 * (np.arange(61) == 9),
        [90, 40, 20, 24, 20, 23, 20, 21],
        [9, 8, 8.2, 7.5, 7.6, 7, 7.1, 6.2],
        [90, 9, 4, 3, 2.5, 2, 1.5, 1],
        [9, 2, 1, 1, 1, 3, 2, 4],
        # Each of these fails an answer with a wrong threshold, or a wrong index.
        [2, 3, 5, 9, 13, 16, 18, 19, 28],
        [20, 30, 50, 70, 110, 115, 120, 130, 140],
        [9, 4, 2, 2, 2, 3.6, 2, 2.1, 2.2],
        [1, 0.95, 0.92, 0.905, 0.898, 0.894, 0.89, 0.884, 0.876],
        [12, 10, 9, 8.5, 8, 6.3, 6.2, 6.1, 6],
        [12, 10, 9, 8.5, 8, 7.9, 7.85, 7.8, 6],
        [20, 8, 7, 6.5, 6, 5.8, 5.6, 5.2, 4.8],
    ]
    rescaled = [np.multiply(by_hand[i], 10 ** rng.uniform(-2, 2)) for i in rng.permutation(4)]
    fresh = _fresh_curves(int(rng.integers(2**32)))
    return [Case(np.array(losses, dtype=float)) for losses in (*by_hand, *rescaled, *fresh)]


DIAGNOSE = Exercise(
    name="diagnose",
    section=NAMING,
    hints=(
        "Take the tests one at a time, in the order given, and stop at the first that fits.",
        "np.isfinite spots both inf and nan. np.diff gives the change at each update, and the "
        "mean of an array of True and False is the share that are True.",
        "Eight losses make seven updates. Work the first example by hand, and print each of "
        "your quantities beside it.",
    ),
    cases=_curve_cases,
    library=(regimes.diagnose,),
    reference=_diagnose,
    slips={
        "misses_overflow": Slip(
            "A run that holds inf or nan slips through. Either one counts, anywhere in the run. "
            "Every comparison with nan is false, even nan == nan, so test for being finite.",
            symptom=lambda case, value: not np.isfinite(case.args[0]).all(),
        ),
        "waits_for_overflow": "You call a run far too high only once it has overflowed. Growth "
        "is enough.",
        "any_rise_diverges": "You call any run that ends above its start far too high. A "
        "bouncing run can do that; the rule asks for more than 10 times the first loss.",
        "peak_for_last": "You compare the highest loss with the first. A run can spike and "
        "recover, so the rule looks at the last.",
        "growth_upside_down": "You call a run far too high when its loss has fallen tenfold. It "
        "is the last loss that must be over 10 times the first.",
        "lowest_for_first": "You compare the last loss with the lowest. The rule compares it "
        "with the first.",
        "first_half": "You measure the first half of the run. The colon goes after the middle "
        "position.",
        "jagged_counts_as_too_low": "You call a jagged fall too low. Over 90% of the updates "
        "must lower the loss: that is a share of them, not a count.",
        "losses_for_updates": "You divide the number of falls by the number of losses. The first "
        "loss comes before any update, so n losses make n − 1 updates.",
        "every_update_must_fall": "You ask every update to lower the loss. More than 90% of them "
        "is enough.",
        "share_of_first_loss": "You measure the second half's fall against the loss itself. "
        "Measure it against the whole fall, however small that is.",
        "smooth_means_too_low": "You call every smooth fall too low, even one that has levelled "
        "off. Over 25% of the fall must also come in the second half.",
        "levelled_off_is_too_low": "Your test of the second half's fall is the wrong way round. "
        "A rate is too low when much of the fall comes late.",
        "bounce_over_whole_run": "You look for bouncing before the second half. Every good run "
        "starts far above its lowest loss.",
        "gap_for_ratio": "You subtract the lowest loss from the highest. Losses come in any "
        "unit, so the rule uses their ratio.",
        "ends_for_extremes": "You compare the second half's first and last losses. A bounce can "
        "lie anywhere between them, so use its highest and lowest.",
        "bounce_test_reversed": "Your test for too high is the wrong way round. It is a large "
        "ratio of highest to lowest that shows bouncing.",
        "any_bounce_counts": "Every run that gets that far comes out as too high. The highest "
        "loss must be more than 1.5 times the lowest.",
        "never_too_high": "No run comes out as too high. Is the ratio upside down? The highest "
        "loss over the lowest is 1 or more.",
        "either_for_both": "Too low needs both of its conditions. You accept either one.",
        "never_too_low": "No run comes out as too low. Check the signs: when the loss falls, "
        "np.diff is negative, and a fall is the earlier loss less the later. Check too that 90% "
        "is 0.9.",
        "bounce_tested_first": "A steady fall also makes the second half's highest loss far "
        "above its lowest. That is why the test for too low comes before the one for too high.",
        "both_for_either": "You ask for an overflow and for growth together. Either one is far "
        "too high.",
        "last_test_wins": "A later test overwrites what an earlier one found. The first that "
        "applies decides.",
    },
)

EXERCISES = (
    NAME_THE_CURVES,
    LIMITS_BY_HAND,
    STABLE_LIMIT,
    LIMIT_FROM_BLOWUP,
    RATE_GRID,
    CHOOSE_RATE,
    DIAGNOSE,
)
