"""Checks for chapter 1."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from utils import models, training
from utils.arrays import Array
from utils.checks.exercise import Case, Exercise, Mistake, Question, Slip, Slips
from utils.checks.gradients import (
    MEAN_GRADIENT_SLIPS,
    ROW_COUNT_SLIPS,
    SIGN,
    SKIPS_A_ROW,
    SUM,
    mean_gradient,
    paired,
    row_count,
)
from utils.checks.picking import Pick
from utils.scaling import with_ones

LOSS = "A line and its loss"
GRADIENT = "The gradient"
ONE_STEP = "One step by hand"
MANY_STEPS = "Step after step"
ANY_TABLE = "Any number of features"
FACTOR_OF_TWO = "The factor of two"
LOGISTIC = "Yes or no: logistic regression"
CHECKING = "Checking a gradient"


def _slopes(f: Callable[[Any], Any], w: Array) -> Array:
    """Nudge each weight by an imaginary amount. Nothing is subtracted, so no digits are lost."""
    return np.array([f(w + 1e-30j * unit).imag / 1e-30 for unit in np.eye(len(w))])


def _table(w: list[float], x: list[float], y: list[float]) -> tuple[Array, Array, Array]:
    return np.array(w, dtype=float), with_ones(np.array(x)), np.array(y, dtype=float)


def _fresh_tables(rng: np.random.Generator) -> list[tuple[Array, Array, Array]]:
    shapes = [(5, 2), (3, 4), (1, 3), (int(rng.integers(7, 13)), 5)]
    return [
        (rng.uniform(-1, 1, d), with_ones(rng.uniform(-2, 2, (n, d - 1))), rng.normal(0, 3, n))
        for n, d in shapes
    ]


def _linear_cases(rng: np.random.Generator) -> list[Case]:
    small = _table([1, 2], [0, 1, 3], [2, 1, 3])
    whole_numbers = [array.astype(int) for array in _table([2, -1], [1, 2, 4], [3, -1, 2])]
    perfect_fit = _table([1, 2], [0, 1, 3], [1, 3, 7])
    return [Case(*table) for table in (small, whole_numbers, perfect_fit, *_fresh_tables(rng))]


def _label_cases(rng: np.random.Generator) -> list[Case]:
    tables = [_table([0, 0], [1, 2, 6], [0, 1, 1]), _table([-1, 1], [0, 1, 3], [1, 0, 1])]
    cases = [Case(w, X, (y > 0).astype(float)) for w, X, y in (*tables, *_fresh_tables(rng))]
    return [*cases, Case(*tables[1][:2], np.array([1, 0, 1]))]


def _huber_cases(rng: np.random.Generator) -> list[Case]:
    table = _table([0, 1], [1, 2, 4], [0, 7, -6])
    return [
        Case(*table, 2.0),
        Case(*table, 20.0),
        Case(*_table([0, 0], [1, 2, 4], [1.3, -2.1, 3.5]), 3.0),
        *(Case(*t, round(rng.uniform(1.2, 3), 1)) for t in _fresh_tables(rng)),
        Case(*(array.astype(int) for array in table), 2.5),
    ]


def _by_hand(gradient: Callable[..., Array] = models.mse_gradient) -> dict[str, float]:
    """The parts of the first exercise that follow from a gradient."""
    dw0, dw1 = gradient(*BY_HAND)
    w0, w1 = BY_HAND[0] - 0.1 * np.array([dw0, dw1])
    return {"dw0": dw0, "dw1": dw1, "w0": w0, "w1": w1}


def _new_loss() -> float:
    w, X, y = BY_HAND
    return models.mse_loss(w - 0.1 * models.mse_gradient(w, X, y), X, y)


def _losses_times(factor: float) -> dict[str, float]:
    return {"loss": factor * models.mse_loss(*BY_HAND), "new_loss": factor * _new_loss()}


def _times(factor: float) -> dict[str, float]:
    return _by_hand(lambda *table: factor * models.mse_gradient(*table))


def _only(parts: dict[str, float], *names: str) -> dict[str, float]:
    return {name: parts[name] for name in names}


def _one_by_one(gradient: Callable[[Array], Array], w: Array, lr: float) -> Array:
    for unit in np.eye(len(w)):
        w = w - lr * unit * gradient(w)
    return w


BY_HAND = _table([1, 2], [-1, 1, 3], [-2, 5, 3])
UPHILL = "The gradient points uphill, and you step along it. Descent steps against it."
NO_RATE = "You step by the whole gradient. It has to be multiplied by the learning rate first."
ONE_BY_ONE = (
    "You move one weight, and then find the next one's derivative at the new place. Find every "
    "derivative first, at the old weights, and move them all together."
)
ROOT = "That is the square root of the loss. This loss takes no root."
HALF = "Many texts halve the loss, but this course does not."

STEP_BY_HAND = Question(
    name="step_by_hand",
    section=ONE_STEP,
    atol=0.0051,
    hints=(
        "Make the lesson's table: a line for each row, with its prediction, its residual, the "
        "residual squared, and the residual times x.",
        "A residual is the prediction minus y. Each derivative is twice the mean of a column of "
        "your table.",
        "Take a tenth of each derivative from its weight. The new loss needs new residuals.",
    ),
    expected=lambda: {"loss": models.mse_loss(*BY_HAND), **_by_hand(), "new_loss": _new_loss()},
    mistakes=(
        Mistake(
            "factor-of-two",
            f"That comes from half the loss, or from a derivative that has lost its 2. {HALF}",
            lambda: {**_losses_times(1 / 2), **_times(1 / 2)},
            section=FACTOR_OF_TWO,
        ),
        Mistake("sum-for-mean", SUM, lambda: {**_losses_times(3), **_times(3)}),
        Mistake(
            "sum-and-factor-of-two",
            "That comes from a column's plain sum. A derivative is twice the column's mean.",
            lambda: _times(3 / 2),
        ),
        Mistake("sign-flipped", SIGN, lambda: _only(_times(-1), "dw0", "dw1"), section=GRADIENT),
        Mistake("steps-uphill", UPHILL, lambda: _only(_times(-1), "w0", "w1")),
        Mistake("no-learning-rate", NO_RATE, lambda: _only(_times(10), "w0", "w1")),
        Mistake(
            "features-left-out",
            "That is dw0 again. For w1, each residual is multiplied by its x.",
            lambda: {"dw1": _by_hand()["dw0"]},
            section=GRADIENT,
        ),
        Mistake(
            "one-weight-at-a-time",
            ONE_BY_ONE,
            lambda: {"dw1": 5.6, "w1": 1.44},
        ),
        Mistake(
            "old-residuals",
            "That is the loss before the step. The new weights make new predictions.",
            lambda: {"new_loss": models.mse_loss(*BY_HAND)},
        ),
        Mistake(
            "step-for-weight",
            "That is the step alone. It has to be added to the old weight, which here is not 0.",
            lambda: {"w0": -0.2, "w1": -0.6},
        ),
        Mistake(
            "wrong-learning-rate",
            "That step has a learning rate of 0.01. The task's is 0.1.",
            lambda: _only(_times(1 / 10), "w0", "w1"),
        ),
        Mistake(
            "feature-sign-lost",
            "The first row's x is negative, so its residual times x is negative too.",
            lambda: _only(_by_hand(lambda w, X, y: 2 * abs(X).T @ (X @ w - y) / 3), "dw1", "w1"),
        ),
        Mistake(
            "residual-sign-lost",
            "You use the residuals' sizes. The loss squares them, and the derivatives need their "
            "signs.",
            lambda: {"loss": 7 / 3, **_by_hand(lambda w, X, y: 2 * X.T @ abs(X @ w - y) / 3)},
        ),
        Mistake(
            "not-squared",
            "That is the mean residual, or its square. Square each residual before you take the "
            "mean.",
            lambda: {"loss": 1},
            section=LOSS,
        ),
        Mistake(
            "root-taken",
            ROOT,
            lambda: {"loss": models.mse_loss(*BY_HAND) ** 0.5, "new_loss": _new_loss() ** 0.5},
            section=LOSS,
        ),
        Mistake(
            "weights-swapped",
            "The weights have changed places. w0 stands alone, and w1 multiplies x.",
            lambda: {"loss": 17 / 3, "dw1": 2 / 3},
            section=LOSS,
        ),
    ),
)

Y_LEFT_OUT = "You use the predictions where the residuals belong. Nothing is compared with y."
INTEGERS = (
    "That goes wrong only when w holds integers. An array copied from it, or made like it, holds "
    "integers too, and cuts off any fraction that you store in it."
)


def _scores(pick: Pick, w: Array, X: Array) -> tuple[Array, Array]:
    """Each row's score, and the columns that went into it."""
    used = pick(len(w), two_weights_only=2)
    intercept = pick(0, intercept_twice=w[0], intercept_left_out=-w[0])
    return X[:, :used] @ w[:used] + intercept, X[:, :used]


SCORES_SLIPS: Slips = {
    "two_weights_only": Slip(
        "That works only for two weights. X can have any number of columns, and each one counts.",
        ANY_TABLE,
        symptom=lambda case, got: len(case.args[0]) > 2,
    ),
    "intercept_twice": Slip(
        "You add the intercept twice. X already holds a column of ones for it.", ANY_TABLE
    ),
    "intercept_left_out": "You leave out the first weight. X holds a column of ones for it, "
    "and it counts like any other.",
}


def _mse_loss(pick: Pick, w: Array, X: Array, y: Array) -> Any:
    (h, _), n = _scores(pick, w, X), len(y)
    h = pick(h, broadcast=h[:, None], broadcast_2=h[:, None], elementwise_product=lambda: X * w)
    r = h - pick(y, y_left_out=0, y_added=-y)
    squares = pick(
        r**2,
        square_misplaced=h - y**2,
        square_misplaced_2=y - h**2,
        square_misplaced_3=h**2 - y,
        difference_of_squares=lambda: h**2 - y**2,
        difference_of_squares_2=lambda: y**2 - h**2,
        doubled_for_squared=2 * r,
        not_squared=r,
        not_squared_2=-r,
        absolute_error=abs(r),
        variance=lambda: (r - r.mean()) ** 2,
    )
    total = pick(
        squares.sum(),
        broadcast=lambda: squares.sum() / n,
        elementwise_product=lambda: squares.sum() / len(w),
        squares_the_mean=lambda: r.sum() ** 2 / n,
        squares_the_mean_2=lambda: r.sum() ** 2,
        norm_not_squared=lambda: np.linalg.norm(r),
        one_per_row=lambda: squares * n,
        first_row_only=squares[0],
        last_row_only=squares[-1],
        skips_a_row=lambda: squares[1:].sum(),
        skips_a_row_2=lambda: squares[:-1].sum(),
    )
    loss = total / row_count(pick, X) * pick(1, three_rows_only=n / 3)
    loss = pick(loss, factor_of_two=loss / 2, twice_the_loss=2 * loss)
    return pick(loss, root_taken=np.sqrt(loss))


Y_ADDED = "You add y to the predictions. A residual is the prediction minus y."
FIRST_ROW_ONLY = "Only the first row counts. Does your function return from inside its loop?"
LAST_ROW_ONLY = (
    "Only the last row counts. In a loop, add each row's term to the total. A plain = "
    "replaces what was there."
)
THREE_ROWS_ONLY = "That works only for three rows. Ask X or y how many there are."

MSE_LOSS = Exercise(
    name="mse_loss",
    section=LOSS,
    hints=(
        "Write down the shape of each thing that you compute. Where do n numbers become one?",
        "One matrix product gives every row's prediction. Compare those with y.",
        "Read the name backwards: the error, then its square, then the mean.",
    ),
    cases=_linear_cases,
    library=(models.mse_loss,),
    reference=_mse_loss,
    slips={
        **ROW_COUNT_SLIPS,
        **SCORES_SLIPS,
        "broadcast": "A column of shape (n, 1) met an array of shape (n,), and NumPy made an (n, "
        'n) table of every pair. Keep w, y and the predictions flat. See "The trap" in lesson 0.',
        "elementwise_product": Slip(
            "X * w multiplies and does not add up, so it is still a table. A prediction is one "
            "number per row, which takes the matrix product @.",
            ANY_TABLE,
        ),
        "y_left_out": Y_LEFT_OUT,
        "y_added": Y_ADDED,
        "square_misplaced": "The square applies to one side only. Put brackets round the whole "
        "residual.",
        "difference_of_squares": "You square first and subtract afterwards. It is the residual "
        "that is squared.",
        "doubled_for_squared": "You multiply the residuals by 2. A power takes two stars.",
        "not_squared": "You do not square the residuals, so misses above and below the line "
        "would cancel.",
        "absolute_error": "That is the mean size of the residuals. This loss squares them.",
        "variance": "That is the residuals' variance, which forgives a line for being too high "
        "everywhere.",
        "squares_the_mean": "You average or add first, and square afterwards, so misses above "
        "and below the line cancel. Square each residual first.",
        "norm_not_squared": "A norm is the square root of the sum of squares. This loss takes no "
        "root.",
        "skips_a_row": SKIPS_A_ROW,
        "one_per_row": Slip(
            "You stop at one number for each row. A loss scores the whole table with one number.",
            symptom=lambda case, got: np.shape(got) == case.args[2].shape,
        ),
        "first_row_only": FIRST_ROW_ONLY,
        "last_row_only": LAST_ROW_ONLY,
        "three_rows_only": Slip(
            THREE_ROWS_ONLY, ANY_TABLE, symptom=lambda case, got: len(case.args[2]) != 3
        ),
        "factor_of_two": Slip(
            "You halve the loss. Many texts do, but this course does not.", FACTOR_OF_TWO
        ),
        "twice_the_loss": Slip(
            "You double the loss. The 2 belongs to the gradient only.", FACTOR_OF_TWO
        ),
        "root_taken": ROOT,
    },
)


def _mse_gradient(pick: Pick, w: Array, X: Array, y: Array) -> Array:
    h, X = _scores(pick, w, X)
    h, y = paired(pick, h, y)
    if pick.has("one_weight_predicts"):
        w = w[: X.shape[1]]
        return 2 * np.sum(X * (X * w - y.reshape(-1, 1)), axis=0) / row_count(pick, X)
    r = h - pick(y, y_left_out=0, y_added=-y)
    r = pick(r, squared_residuals=r**2, residual_sign_lost=abs(r))
    if pick.has("weight_for_feature"):
        X = np.broadcast_to(w, (len(X), len(w)))
    two = pick(2, factor_of_two=1, half_for_two=1 / 2, two_twice=4)
    gradient = mean_gradient(pick, X, two * r) * pick(1, three_rows_only=len(X) / 3)
    return gradient.astype(w.dtype) if pick.has("integer_array") else gradient


RESIDUAL_SIGN_LOST = "You use the residuals' sizes. Their signs say which way each row pushes."

MSE_GRADIENT = Exercise(
    name="mse_gradient",
    section=GRADIENT,
    hints=(
        "Start from the residuals, one per row. You need one derivative per weight.",
        "For one weight, pair each residual with that row's entry in the weight's column. A "
        "loop over the columns is fine.",
        "To do all the columns at once, find the product of X and the residuals that has shape "
        "(d,). Then see to the 2 and the mean.",
    ),
    cases=_linear_cases,
    library=(models.mse_gradient,),
    reference=_mse_gradient,
    slips={
        **MEAN_GRADIENT_SLIPS,
        **SCORES_SLIPS,
        "y_left_out": Y_LEFT_OUT,
        "y_added": Y_ADDED,
        "squared_residuals": "You use the squared residuals. The derivative of a square leaves "
        "the residual itself, with its sign.",
        "residual_sign_lost": RESIDUAL_SIGN_LOST,
        "weight_for_feature": "You multiply by the weight. A prediction changes with a weight at "
        "the rate of that weight's feature.",
        "factor_of_two": "A factor of 2 is missing. The derivative of a square has a 2. Texts "
        "that halve the loss lose it, but our loss is not halved.",
        "half_for_two": "You divide by 2. The derivative of a square multiplies by 2.",
        "two_twice": "The factor of 2 is there twice. The derivative of a square has just one.",
        "three_rows_only": Slip(
            THREE_ROWS_ONLY, ANY_TABLE, symptom=lambda case, got: len(case.args[2]) != 3
        ),
        "integer_array": Slip(INTEGERS, symptom=lambda case, got: case.args[0].dtype.kind == "i"),
        "one_weight_predicts": "For each derivative, your prediction uses that one weight alone. "
        "A row has one prediction, from all the weights, and every derivative shares it.",
    },
)


def _path_cases(rng: np.random.Generator) -> list[Case]:
    def twice_w(w: Array) -> Array:
        return 2 * np.asarray(w)

    def on_a_table(X: Array, y: Array) -> Callable[[Array], Array]:
        def gradient(w: Array) -> Array:
            return models.mse_gradient(w, X, y)

        return gradient

    cases = [Case(twice_w, np.array([8.0, -4.0]), 0.25, steps) for steps in (2, 1, 0)]
    return cases + [
        Case(on_a_table(X, y), w, round(rng.uniform(0.02, 0.1), 3), int(rng.integers(3, 7)))
        for w, X, y in _fresh_tables(rng)[:2]
    ]


def _descent_path(pick: Pick, gradient: Any, w: Array, lr: float, steps: int) -> Any:
    start, rate = w, pick(lr, no_learning_rate=1, divides_by_the_rate=1 / lr)
    rate = pick(rate, steps_uphill=-rate)
    path = pick([w], start_left_out=[], start_never_stored=[0 * w], start_unpacked=lambda: list(w))
    extra = pick(0, one_update_short=-1, one_update_extra=1)
    for _ in range(steps + extra):
        before, w = w, pick(w, never_moves_on=start)
        g = gradient if pick.has("gradient_not_called") else gradient(pick(w, stale_gradient=start))
        step = rate * pick(g, only_the_example=2 * w, weights_for_gradient=w)
        if pick.has("one_weight_at_a_time"):
            step = w - _one_by_one(gradient, w, rate)
        w = pick(
            w - step,
            step_for_weight=-step,
            step_for_weight_2=step,
            rate_on_the_weights=lambda: lr * w - step,
        )
        path.append(pick(w, start_twice=before, gradients_recorded=g))
        if pick.has("returns_inside_the_loop"):
            return path
    if pick.has("returns_inside_the_loop"):
        return None
    kept = pick(len(path), history_of_aliases=0, aliases_after_the_start=1)
    path[kept:] = [w] * len(path[kept:])
    if pick.has("path_flattened", "path_transposed"):
        return pick(np.ravel(path), path_transposed=np.transpose(path))
    return pick(
        path,
        one_update_short_2=path[:-1],
        records_too_late=lambda: [*path[1:], w - rate * gradient(w)],
        records_outside_the_loop=[*path[:1], w],
        last_weights_only=w,
    )


DESCENT_PATH = Exercise(
    name="descent_path",
    section=MANY_STEPS,
    hints=(
        "With steps=2 there are three rows. What is in the first?",
        "Keep a list that begins with the start. Each turn of the loop asks for the gradient at "
        "the newest weights, and adds one entry.",
        "If the entries come out equal, you are writing into one array instead of making new ones.",
    ),
    cases=_path_cases,
    library=(training.train,),
    reference=_descent_path,
    slips={
        "no_learning_rate": NO_RATE,
        "divides_by_the_rate": "You divide the gradient by the learning rate. A step is the two "
        "multiplied.",
        "steps_uphill": UPHILL,
        "start_left_out": "The path lacks its first row, which is the start, before any update.",
        "start_never_stored": "The first row is still zeros. It should hold the start.",
        "start_unpacked": "Your list begins with the start's separate numbers. list(w) unpacks "
        "an array, where [w] holds it whole.",
        "one_update_short": "The last row is missing. Either the loop makes one update too few, "
        "or it records before each update and never after the last.",
        "one_update_extra": "You make one update too many. The extra row is the start, which "
        "needs none.",
        "never_moves_on": "Every update sets out from the start again. Each must begin where the "
        "last ended.",
        "gradient_not_called": "gradient is a function, not an array. Call it on the weights to "
        "get the numbers.",
        "stale_gradient": "You find the gradient at the start, and use it for every update. The "
        "ground changes as the weights move, so each update needs a fresh one.",
        "only_the_example": "You use the example's gradient, 2 * w. Yours must call the function "
        "that it is given.",
        "weights_for_gradient": "You step by the weights themselves. The step is the learning "
        "rate times gradient(w).",
        "one_weight_at_a_time": Slip(ONE_BY_ONE, ONE_STEP),
        "step_for_weight": Slip(
            "Your new weights are the step alone. An update takes the step from the old weights.",
            ONE_STEP,
        ),
        "rate_on_the_weights": Slip(
            "The learning rate multiplies the weights too. It belongs to the gradient alone.",
            ONE_STEP,
        ),
        "start_twice": "The start appears twice and the last weights never. Record after each "
        "update.",
        "gradients_recorded": "Your list holds the gradients. It should hold the weights after "
        "each update.",
        "returns_inside_the_loop": "You stop after one update. Is the return inside the loop?",
        "history_of_aliases": "The rows are all the last weights. Your list holds one array many "
        "times, and -= keeps writing into it. Each update has to make a new array.",
        "aliases_after_the_start": "After the first, the rows are all the last weights. Your "
        "list holds one array many times, and -= keeps writing into it. Each update has to make "
        "a new array.",
        "path_flattened": "Your numbers lie in one flat run. np.append flattens unless it is "
        "given an axis; a plain list does not.",
        "path_transposed": "Each stop is a column. It should be a row.",
        "records_too_late": "There are enough rows, but each is one update ahead. The first row "
        "is the start.",
        "records_outside_the_loop": "Only the start and the end are there. Is the line that "
        "records inside the loop?",
        "last_weights_only": "That is where the path ends. The exercise asks for every stop on "
        "the way.",
    },
)

SIGMOID_BACKWARDS = (
    "Your probability falls as the score rises, or the labels are swapped. Look at the sign "
    "inside the exponential: a large score means y = 1."
)


def _logistic_loss(pick: Pick, w: Array, X: Array, y: Array) -> Any:
    z = X @ w
    z = pick(z, probability_for_score=lambda: models.sigmoid(z), sigmoid_backwards=-z)
    if_one, if_zero = _surprise(pick, -z), _surprise(pick, z)
    if_one = pick(if_one, one_for_zero_2=np.logaddexp(1, -z))
    if_zero = pick(if_zero, one_for_zero_3=np.logaddexp(1, z))
    losses = pick(
        y * if_one + (1 - y) * if_zero,
        zeros_left_out=y * if_one,
        ones_left_out=(1 - y) * if_zero,
        labels_left_out=if_one,
        labels_left_out_2=if_zero,
        brackets_missing=lambda: y * if_one + 1 - y * if_zero,
        both_forms_added=if_one + if_zero,
        both_forms_added_2=np.logaddexp(-z, z),
        one_sign_flipped=lambda: y * if_one - (1 - y) * if_zero,
        one_sign_flipped_2=lambda: (1 - y) * if_zero - y * if_one,
        one_form_twice=y * (if_one + if_zero),
        labels_as_signs=_surprise(pick, -y * z),
        squared_error=lambda: (models.sigmoid(z) - y) ** 2,
    )
    losses = pick(
        losses,
        log_twice=np.log(losses),
        wrong_base=lambda: losses / np.log(10),
        wrong_base_2=losses / np.log(2),
    )
    total = pick(
        losses.sum(),
        one_per_row=losses * len(y),
        first_row_only=losses[0],
        last_row_only=losses[-1],
        classes_averaged_apart=lambda: (
            len(y) * np.sum(losses / np.where(y, y.sum(), len(y) - y.sum()))
        ),
    )
    return pick(1, sign_flipped=-1) * total / row_count(pick, X) * pick(1, factor_of_two=1 / 2)


def _surprise(pick: Pick, z: Array) -> Array:
    """log(1 + exp(z))."""
    z = np.exp(z) if pick.has("exponential_twice", "exponential_twice_2") else z
    zero = pick(0, one_for_zero=1, exponential_twice_2=1)
    if pick.has("exponential_overflows"):
        return np.array([math.log(math.exp(zero) + math.exp(score)) for score in z])
    if pick.has("log_of_zero"):
        return np.log(np.exp(zero) + np.exp(z))
    return np.minimum(np.logaddexp(zero, z), pick(np.inf, large_scores_capped=20))


def _sure(w: Array, X: Array, y: Array) -> bool:
    """Whether the scores are so large that the probabilities round to 0 or 1."""
    return bool(np.abs(X @ w).max() > 100)


def _roughly_if_sure(case: Case, loss: Any) -> Any:
    """Where the arithmetic fails, or is capped, the number itself depends on how."""
    if not _sure(*case.args):
        return loss
    return np.where(np.isfinite(loss), np.where(np.abs(loss) < 100, 0.0, loss), np.nan)


LOGISTIC_LOSS = Exercise(
    name="logistic_loss",
    section=LOGISTIC,
    rtol=1e-5,
    hints=(
        "Each row uses just one of the two forms in the task, according to its label.",
        "Never form the probability: once it has rounded to 0 or 1, the answer is lost. Work "
        "from the score.",
        "Both forms are the log of one plus an exponential, and 1 is the exponential of 0.",
    ),
    cases=lambda rng: [*_label_cases(rng), Case(*_table([0, 400], [2, -2, 2, -2], [0, 1, 1, 0]))],
    library=(models.logistic_loss,),
    summary=_roughly_if_sure,
    edge=_sure,
    reference=_logistic_loss,
    slips={
        **ROW_COUNT_SLIPS,
        "probability_for_score": "You put the probability where the score belongs, so the "
        "sigmoid acts twice.",
        "sigmoid_backwards": SIGMOID_BACKWARDS,
        "zeros_left_out": "Only the rows with y = 1 count. A row with y = 0 has a loss too.",
        "ones_left_out": "Only the rows with y = 0 count. A row with y = 1 has a loss too.",
        "labels_left_out": "You use the same form for every row. Which one a row takes depends "
        "on its y.",
        "both_forms_added": "Every row gets both forms. Its label picks one of them.",
        "one_sign_flipped": "One of the two forms is subtracted. Each already includes its minus "
        "sign, so both add to the loss.",
        "one_form_twice": "Both forms are multiplied by y. The one for y = 0 needs 1 - y.",
        "labels_as_signs": "You multiply the score by y, which suits labels of -1 and 1. Ours "
        "are 0 and 1, so a row with y = 0 loses its score altogether.",
        "squared_error": "That is the squared error of the probabilities, not the cross-entropy.",
        "log_twice": "logaddexp has taken the log already, and you take another.",
        "wrong_base": "Your logarithm has another base. Cross-entropy uses the natural one, "
        "np.log.",
        "one_per_row": "Those are the rows' own losses. The loss is their mean.",
        "first_row_only": FIRST_ROW_ONLY,
        "last_row_only": LAST_ROW_ONLY,
        "sign_flipped": "The sign is reversed. The log of a probability is negative, and the "
        "loss is minus it.",
        "factor_of_two": "You halve the loss. The cross-entropy is a plain mean.",
        "exponential_twice": "logaddexp takes the exponentials itself. Give it the exponents.",
        "one_for_zero": "logaddexp takes the exponential of both its arguments, so your 1 has "
        "become e. Which number has an exponential of 1?",
        "exponential_overflows": "math.exp overflows on large scores. Let logaddexp work from "
        "the score.",
        "log_of_zero": "The arithmetic fails on large scores: a probability rounds to 0 or 1 and "
        "you take log(0), or an exponential overflows. Let logaddexp work from the score.",
        "large_scores_capped": Slip(
            "Your loss is too low for large scores. Clipping, or adding a small number inside "
            "the log, caps the loss of a row that is sure and wrong.",
            symptom=lambda case, got: _sure(*case.args) and got < 400,
        ),
        "brackets_missing": "Only y multiplies the second form, and the 1 is added on its own. "
        "Put brackets round 1 - y.",
        "classes_averaged_apart": "You take one mean over the rows with y = 1 and another over "
        "the rest. There is one mean, over all the rows.",
    },
)


def _logistic_gradient(pick: Pick, w: Array, X: Array, y: Array) -> Array:
    z, X = _scores(pick, w, X)
    z, y = paired(pick, z, y)
    e = np.exp(pick(-z, sigmoid_backwards=z))
    h = pick(
        1 / (1 + e),
        no_sigmoid=z,
        brackets_missing=1 + e,
        minus_in_the_sigmoid=lambda: 1 / (1 - e),
        one_left_out=1 / e,
        sigmoid_upside_down=e,
    )
    h = pick(
        h,
        rounded_predictions=lambda: 1.0 * (h >= 0.5),
        rounded_predictions_2=lambda: 1.0 * (h > 0.5),
    )
    r = pick(
        h - y,
        y_left_out=h,
        labels_left_out=h - 1,
        y_added=h + y,
        sigmoid_of_residual=lambda: models.sigmoid(z - y),
    )
    r = pick(
        r,
        extra_sigmoid_slope=lambda: r * h * (1 - h),
        squared_residuals=r**2,
        residual_sign_lost=abs(r),
    )
    gradient = mean_gradient(pick, X, pick(1, factor_of_two=2, halved=1 / 2) * r)
    return gradient * pick(1, three_rows_only=len(X) / 3)


FACTOR_OF_TWO_TOO = (
    "You have a spare factor of 2. The 2 in the squared error's gradient comes from the "
    "square. This loss leaves no such 2."
)
HALVED = "You halve the gradient. It is a plain mean over the rows."

LOGISTIC_GRADIENT = Exercise(
    name="logistic_gradient",
    section=LOGISTIC,
    hints=(
        "There are three stages: a score for each row, a probability, and a residual.",
        "From the residuals on, it is the squared error's gradient, but for one constant.",
    ),
    cases=_label_cases,
    library=(models.logistic_gradient,),
    reference=_logistic_gradient,
    slips={
        **MEAN_GRADIENT_SLIPS,
        **SCORES_SLIPS,
        "sigmoid_backwards": SIGMOID_BACKWARDS,
        "no_sigmoid": "You use the score where the probability belongs. It goes through the "
        "sigmoid first.",
        "brackets_missing": "Your sigmoid divides by 1 and then adds the exponential. The whole "
        "sum belongs below the line, in brackets.",
        "minus_in_the_sigmoid": "Your sigmoid subtracts the exponential from 1. It should add it.",
        "one_left_out": "Your sigmoid has lost the 1 that is added to the exponential.",
        "sigmoid_upside_down": "You use the bare exponential as the probability. The sigmoid is "
        "1 over 1 plus that.",
        "rounded_predictions": "You round each probability to 0 or 1. The residual uses the "
        "probability itself.",
        "y_left_out": Y_LEFT_OUT,
        "labels_left_out": "You use h - 1 for every row. That is the residual only where y is 1.",
        "y_added": Y_ADDED,
        "sigmoid_of_residual": "You subtract y inside the sigmoid. Get the probability first, "
        "then subtract y.",
        "extra_sigmoid_slope": "You multiply by the sigmoid's derivative, h(1 - h), as for a "
        "squared error. With the cross-entropy, the derivative of the log cancels it.",
        "squared_residuals": "You square the residuals. Each row pushes by its residual itself, "
        "with its sign.",
        "residual_sign_lost": RESIDUAL_SIGN_LOST,
        "factor_of_two": FACTOR_OF_TWO_TOO,
        "halved": HALVED,
        "three_rows_only": Slip(
            THREE_ROWS_ONLY, ANY_TABLE, symptom=lambda case, got: len(case.args[2]) != 3
        ),
    },
)


def _sum_of_squares(w: Array) -> Any:
    return np.sum(np.square(w))


def _waves(w: Array) -> Any:
    return np.sum(np.sin(np.cumsum(w)))


def _steep_bowl(w: Array) -> Any:
    """So sharply bent that at w = 0 any lopsided nudge shows, however small it is."""
    return 1e8 * np.sum(w) ** 2 + w[0] + 2 * w[1]


def _nudge_cases(rng: np.random.Generator) -> list[Case]:
    return [
        Case(_sum_of_squares, np.array([1.0, -3.0])),
        Case(_sum_of_squares, np.array([2, 5])),
        Case(_waves, np.array([1, 2])),
        Case(_steep_bowl, np.zeros(2)),
        *(Case(_waves, rng.uniform(-2, 2, d)) for d in (1, 3, 5)),
    ]


def _lopsided(case: Case, got: Any, errors: Callable[[Array], bool]) -> bool:
    """Whether the slopes are nearly right, but on the steep bowl are off by such `errors`."""
    f, w = case.args
    if w.dtype.kind == "i":
        return True
    error = np.asarray(got) - _slopes(f, w)
    return np.shape(got) == w.shape and (
        errors(error) if f is _steep_bowl else bool(np.abs(error).max() < 0.01)
    )


def _numerical_gradient(pick: Pick, f: Callable[[Array], float], w: Array) -> Any:
    eps = pick(
        1e-5, caret_for_power=-15, nudge_too_large=1e5, nudge_too_large_2=1e-1, nudge_too_large_3=1
    )
    kind = pick(float, integer_array=w.dtype)
    w, slopes = w.astype(float), []
    high = low = w
    for unit in np.eye(len(w)):
        nudge = eps * pick(unit, all_nudged_at_once=1, all_nudged_at_once_2=1)
        high = pick(w, nudges_pile_up=high) + nudge
        low = pick(w, nudges_pile_up=low) - pick(
            nudge, one_sided=0, one_nudge_apart=0, no_rise=-nudge
        )
        if pick.has("one_weight_passed"):
            high, low = high @ unit, low @ unit
        above, below = f(high.astype(kind)), f(low.astype(kind))
        run = eps * pick(2, factor_of_two=1, one_sided=1)
        rise = pick(above - below, sign_flipped=below - above, values_added=above + below)
        slopes.append(pick(rise / run, brackets_missing=above - below / run))
        w = pick(w, nudge_left_in=low, nudge_left_in_2=high)
    return pick(
        slopes,
        all_nudged_at_once_2=slopes[0],
        returns_inside_the_loop=lambda: slopes[0] * np.eye(len(w))[0],
        returns_inside_the_loop_2=slopes[:1],
        returns_inside_the_loop_3=slopes[0],
        last_slope_only=slopes[-1],
        only_the_example=2 * w,
    )


NUMERICAL_GRADIENT = Exercise(
    name="numerical_gradient",
    section=CHECKING,
    rtol=1e-4,
    atol=1e-4,
    hints=(
        "Each weight needs two calls of f. In both, every other weight stays where it was.",
        "For each weight, make two fresh copies of w that hold floats. Raise that weight in one "
        "and lower it in the other.",
        "A slope is the rise over the run. How far apart are your two points?",
    ),
    cases=_nudge_cases,
    expected=_slopes,
    edge=lambda f, w: w.dtype.kind == "i" or f is _steep_bowl,
    reference=_numerical_gradient,
    slips={
        "caret_for_power": "In Python, ^ is not a power, and 10^-5 is -15. A nudge of 0.00001 is "
        "written 1e-5.",
        "nudge_too_large": "Your nudge is far too large. A nudge of 0.00001 is written 1e-5.",
        "integer_array": Slip(INTEGERS, symptom=lambda case, got: case.args[1].dtype.kind == "i"),
        "all_nudged_at_once": "You nudge every weight at once, which adds their slopes together. "
        "Nudge one at a time, and hold the rest still.",
        "nudges_pile_up": "Each slope includes the ones before it, because their nudges are "
        "still there. Start each weight from fresh copies of w.",
        "one_sided": Slip(
            "You nudge each weight one way only, so the bend of f leaks into the slope. A "
            "central difference nudges both ways, and the bend cancels.",
            symptom=lambda case, got: _lopsided(
                case, got, lambda e: math.isclose(*e, rel_tol=1e-3)
            ),
        ),
        "one_nudge_apart": "Your two points are only one nudge apart. If you raise a weight and "
        "then lower it by the same amount, it is back at the middle, not below.",
        "no_rise": Slip(
            "Every slope is about 0. Either your two points are one array under two names, or "
            "the rise is not divided by the run: check the brackets round the denominator.",
            symptom=lambda case, got: (
                np.shape(got) == case.args[1].shape
                and (case.args[1].dtype.kind == "i" or np.abs(got).max() < 0.005)
            ),
        ),
        "one_weight_passed": "You give f one weight on its own. It needs the whole array, with "
        "one entry nudged.",
        "factor_of_two": "Your slopes are twice too large. Your two points are two nudges apart, "
        "not one.",
        "sign_flipped": "The sign is reversed. The rise is the value above minus the value below.",
        "values_added": "You add the two values of f. The rise is their difference.",
        "brackets_missing": "You divide only the second value by the run. Put brackets round the "
        "whole rise.",
        "nudge_left_in": Slip(
            "One weight's nudge is still there when you measure the next slope. Start each "
            "weight from a fresh copy of w.",
            symptom=lambda case, got: _lopsided(case, got, lambda e: abs(e[0]) < 1e-3),
        ),
        "returns_inside_the_loop": "Only the first slope is there. Is the return inside the loop?",
        "last_slope_only": "You give back the last weight's slope alone. Keep one slope for each "
        "weight.",
        "only_the_example": "That is the gradient of the example's f. Yours must work for any f, "
        "by calling it.",
    },
)


def _huber_gradient(pick: Pick, w: Array, X: Array, y: Array, delta: float) -> Array:
    h, y = paired(pick, X @ w, y)
    r = h - pick(y, y_left_out=0)
    within = pick(
        abs(r) <= delta,
        delta_ignored=True,
        middle_left_out=False,
        one_choice_for_all=lambda: np.all(abs(r) <= delta),
        one_side_only=r <= delta,
        one_side_only_2=r >= -delta,
        stretches_swapped=lambda: abs(r) > delta,
        threshold_of_one=lambda: abs(r) <= 1,
        square_compared=lambda: r**2 <= delta,
    )
    near = pick(
        r,
        half_kept=r / 2,
        two_in_the_middle=2 * r,
        sizes_only=abs(r),
        loss_for_slope=lambda: r**2 / 2,
    )
    direction = pick(
        np.sign(r),
        sign_lost=1,
        sizes_only=1,
        far_sign_flipped=-np.sign(r),
        slope_still_grows=r,
        constant_kept=lambda: np.sign(r) - delta / 2,
        loss_for_slope=abs(r) - delta / 2,
    )
    far = pick(delta, slope_of_one=1, outliers_dropped=0, far_slope_halved=delta / 2) * direction
    slopes = np.where(within, near, far)
    if pick.has("groups_averaged_apart"):
        slopes = slopes * len(r) / np.where(within, np.sum(within), len(r) - np.sum(within))
    slopes = pick(slopes, caps_the_gradient=r, negatives_cut=lambda: np.maximum(slopes, 0))
    gradient = mean_gradient(pick, X, pick(1, factor_of_two=2, halved=1 / 2) * slopes)
    return pick(gradient, caps_the_gradient=lambda: np.clip(gradient, -delta, delta))


HUBER_GRADIENT = Exercise(
    name="huber_gradient",
    section=GRADIENT,
    hints=(
        "Sketch one row's loss against its residual. What is the slope on each of the three "
        "stretches: far left, middle and far right?",
        "The chain rule is as in the lesson: that slope takes the place of twice the residual, "
        "and the rest stays.",
        "The slope follows the residual in the middle, and stays level beyond delta on each side.",
    ),
    cases=_huber_cases,
    reference=_huber_gradient,
    slips={
        **MEAN_GRADIENT_SLIPS,
        "y_left_out": Y_LEFT_OUT,
        "delta_ignored": "You use the middle stretch for every row. Beyond delta, a row's slope "
        "stops growing.",
        "middle_left_out": "You use the straight stretches for every row. Within delta, the loss "
        "is a parabola.",
        "one_choice_for_all": "You choose one stretch for the whole table. Each row has its own "
        "residual.",
        "one_side_only": "Only the large residuals of one sign are capped. It is the residual's "
        "size that is compared with delta.",
        "stretches_swapped": "The cases are the wrong way round. The parabola is for the small "
        "residuals.",
        "threshold_of_one": "You change stretches where the residual's size is 1. The change "
        "comes at delta.",
        "square_compared": "You compare the residual's square with delta. It is the residual's "
        "size that is compared.",
        "half_kept": "Within delta, your slope is half what it should be. The square's 2 cancels "
        "the half.",
        "two_in_the_middle": "Within delta, your slope is twice too large. This parabola is "
        "halved, so its 2 cancels.",
        "sizes_only": "Your slope is never negative. Left of zero, the loss falls as the "
        "residual rises.",
        "loss_for_slope": "You multiply the features by each row's loss. It is the loss's slope "
        "that pushes.",
        "sign_lost": "Beyond delta, your slope is always positive. On the far left the loss "
        "falls as the residual rises.",
        "far_sign_flipped": "Beyond delta, your slope has the opposite sign to the residual. The "
        "loss rises as the residual moves away from 0.",
        "slope_still_grows": "Beyond delta, your slope still grows with the residual. A straight "
        "line has just one.",
        "constant_kept": "Beyond delta, your slope keeps the half delta. A constant has no slope.",
        "slope_of_one": "Beyond delta, your slope lacks a factor. The straight stretches are "
        "multiplied by delta.",
        "outliers_dropped": "Rows beyond delta add nothing. Their loss still slopes, so they "
        "still push.",
        "far_slope_halved": "Beyond delta, your slope is half what it should be. The half is in "
        "the constant, which has no slope.",
        "negatives_cut": "Your slope is 0 for every negative residual. It goes down to -delta.",
        "caps_the_gradient": "You cap the finished gradient. It is each row's slope that is "
        "capped, before it meets the features.",
        "factor_of_two": FACTOR_OF_TWO_TOO,
        "halved": HALVED,
        "groups_averaged_apart": "You take one mean over the small residuals and another over the "
        "large ones. There is one mean, over all the rows.",
    },
)

EXERCISES = (
    STEP_BY_HAND,
    MSE_LOSS,
    MSE_GRADIENT,
    DESCENT_PATH,
    NUMERICAL_GRADIENT,
    LOGISTIC_GRADIENT,
    LOGISTIC_LOSS,
    HUBER_GRADIENT,
)
