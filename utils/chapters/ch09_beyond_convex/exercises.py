"""Checks for chapter 9."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from utils import network
from utils.arrays import Array
from utils.chapters.ch09_beyond_convex import factorisation
from utils.checks.compare import agrees
from utils.checks.exercise import Case, Exercise, Mistake, Question, Slip, Slips
from utils.checks.picking import Pick
from utils.training import train

FORWARD = "The forward pass"
BACKWARD = "The backward pass"
PARTS = "Pictures from parts"
HALVED = "That is half the gradient. The slope of a square brings a factor of 2."
FLIPPED = "The sign is flipped. The residual is the prediction minus the target."
NO_RELU = "There is no ReLU: negative sums are passed on, so the network is just a linear model."

NETWORK_BY_HAND = Question(
    name="network_by_hand",
    section=BACKWARD,
    hints=(
        "Go forwards first, and write down z and a for both units. Is each on or off?",
        "Then find the slope along h. Each weight's slope is that, times every factor that lies "
        "between the weight and h.",
    ),
    expected=lambda: {"h": 29, "dv0": 35, "dW0": 60, "dW1": 0},
    mistakes=(
        Mistake("no-relu", NO_RELU, lambda: {"h": 19, "dv0": -105, "dW0": -180}, section=FORWARD),
        Mistake("no-output-intercept", "You leave out c.", lambda: {"h": 28}, section=FORWARD),
        Mistake("factor-of-two", HALVED, lambda: {"dv0": 17.5, "dW0": 30}),
        Mistake("sign-flipped", FLIPPED, lambda: {"dv0": -35, "dW0": -60}),
        Mistake(
            "skips-output-weight",
            "A change in a unit reaches h only through its output weight, v.",
            lambda: {"dW0": 15},
        ),
        Mistake(
            "skips-feature",
            "That is the slope along the unit's intercept. W is multiplied by the feature.",
            lambda: {"dW0": 20},
        ),
        Mistake(
            "no-hidden-intercept",
            "You leave out b, which is part of z.",
            lambda: {"h": 109},
            section=FORWARD,
        ),
        Mistake(
            "relu-reflects",
            "You flip a negative z's sign. The ReLU cuts it to 0.",
            lambda: {"h": 39},
            section=FORWARD,
        ),
        Mistake(
            "stops-at-h",
            "That is the slope along h. v reaches h multiplied by the unit's output.",
            lambda: {"dv0": 5},
        ),
        Mistake(
            "slope-of-h",
            "That is the slope of the prediction. The loss's slope also has 2(h − y) in it.",
            lambda: {"dv0": 7, "dW0": 12},
        ),
        Mistake(
            "weight-for-its-input",
            "You multiply by the weight itself. Its slope has what the weight multiplies.",
            lambda: {"dv0": 20, "dW0": 180},
        ),
        Mistake(
            "feature-for-output",
            "You multiply by the feature. What v multiplies is the unit's output.",
            lambda: {"dv0": 15},
        ),
        Mistake(
            "output-for-feature",
            "You multiply by the unit's output. What W multiplies is the feature.",
            lambda: {"dW0": 140},
        ),
        Mistake(
            "relu-for-its-slope",
            "You have the unit's output as a factor. The ReLU's slope is 1 when it is on.",
            lambda: {"dW0": 420},
        ),
        Mistake(
            "loss-for-slope",
            "You start from the loss. The chain begins with its slope along h.",
            lambda: {"dv0": 43.75, "dW0": 75},
        ),
        Mistake(
            "ignores-relu",
            "Look at this unit's z. Does a small change to its weight get past the ReLU?",
            lambda: {"dW1": 75},
        ),
    ),
)


def _layers(rng: np.random.Generator, d: int, units: int) -> tuple[Array, Array, Array, float]:
    W = rng.normal(size=(d, units))
    return W, rng.normal(0, 0.5, units), rng.normal(size=units), rng.normal()


def _forward_cases(rng: np.random.Generator) -> list[Case]:
    W, b, v = np.array([[1.0, -1.0]]), np.array([-1.0, 2.0]), np.array([2.0, -3.0])
    sizes = [(5, 2, 3), (1, 3, 4), (3, 3, 3)]
    return [
        Case(np.array([[3.0], [-1.0], [2.0]]), W, b, v, 0.5),
        *(Case(rng.normal(size=(n, d)), *_layers(rng, d, units)) for n, d, units in sizes),
        Case(np.array([[0.5], [1.5]]), W, b, v, 0.5),  # The intercepts decide which units are on.
    ]


def _hidden(pick: Pick, X: Array, W: Array, b: Array) -> Array:
    """Each unit's z for each row."""
    return X @ W + pick(b, no_hidden_intercept=0, intercept_subtracted=-b)


HIDDEN_SLIPS: Slips = {
    "no_hidden_intercept": "You leave b out of z. It moves each unit's bend, and can switch "
    "the unit on or off.",
    "intercept_subtracted": "You subtract b. It is added to z.",
}


def _forward_pass(pick: Pick, X: Array, W: Array, b: Array, v: Array, c: float) -> Any:
    b = pick(b, intercept_for_each_feature=b * len(W))
    z = X * W + b if pick.has("one_feature_only") else _hidden(pick, X, W, b)
    a = pick(
        _relu(z),
        no_relu=z,
        relu_on_output_only=z,
        relu_after_output_weights=z,
        intercept_after_relu=lambda: _relu(z - b) + b,
        relu_on_inputs=lambda: _relu(X) @ W + b,
        on_or_off=lambda: 1.0 * (z > 0),
        keeps_negatives=np.minimum(z, 0),
        switched_without_intercept=lambda: z * (z - b > 0),
        relu_reflects=abs(z),
        cut_at_one=np.maximum(z, 1),
        capped_at_one=lambda: np.clip(z, 0, 1),
        another_activation=np.tanh(z),
        another_activation_2=lambda: 1 / (1 + np.exp(-z)),
        largest_over_rows=lambda: z.max(axis=0),
    )
    terms = pick(
        a * v,
        no_output_weights=a,
        one_output_weight=a * v[0],
        relu_after_output_weights=lambda: _relu(a * v),
    )
    total = pick(
        terms.sum(axis=-1),
        rows_summed_too=terms.sum(),
        rows_for_units=terms.sum(axis=0),
        mean_of_units=lambda: terms.mean(axis=-1),
        units_not_summed=terms,
    )
    h = total + pick(
        c,
        no_output_intercept=0,
        intercept_for_each_unit=c * len(v),
        output_intercept_subtracted=-c,
        intercept_before_v=lambda: c * v.sum(),
    )
    h = np.ravel(h)[:1] if pick.has("first_row_only") else h
    return pick(h, relu_on_output=_relu(h), relu_on_output_only=_relu(h))


def _relu(z: Array) -> Array:
    return np.maximum(z, 0)


FORWARD_PASS = Exercise(
    name="forward_pass",
    section=FORWARD,
    hints=(
        "Write down the shape that z must have, with one entry for each row and each unit.",
        "One matrix product gives all the weighted sums. Add the intercepts, cut entry by entry, "
        "and then use the result as the table of a linear model.",
    ),
    cases=_forward_cases,
    library=(network.predict,),
    reference=_forward_pass,
    slips={
        **HIDDEN_SLIPS,
        "one_feature_only": "Multiplying X by W entry by entry works only for the lesson's one "
        "feature. With several, z is a sum over them: a matrix product.",
        "no_relu": NO_RELU,
        "relu_on_output_only": "Your ReLU is on the prediction. It belongs on each hidden unit, "
        "before v.",
        "relu_after_output_weights": "Your ReLU comes after v, so no unit can lower the "
        "prediction. It cuts z, before v.",
        "intercept_after_relu": "You add b after the ReLU, so every bend is stuck at 0. It is "
        "part of z.",
        "relu_on_inputs": "Your ReLU is on the inputs. It belongs on each hidden unit's z.",
        "on_or_off": "Your units put out 1 or 0. That is the ReLU's slope; its value is z when "
        "it is on.",
        "keeps_negatives": "Your ReLU keeps the negative sums and cuts the positive ones.",
        "relu_reflects": "You flip the sign of a negative z. The ReLU cuts it to 0.",
        "cut_at_one": "Your ReLU cuts at 1. It cuts at 0.",
        "capped_at_one": "Your units never put out more than 1. A ReLU has no upper limit.",
        "another_activation": "Your units follow a smooth curve, as a sigmoid or tanh does. This "
        "network's are ReLUs.",
        "largest_over_rows": "np.max(z, 0) reads the 0 as an axis, and finds the largest in each "
        "column. The ReLU compares each entry with 0.",
        "no_output_weights": "You add up the units without their weights, v.",
        "rows_summed_too": "Your sum has no axis, so it adds up the rows as well as the units.",
        "rows_for_units": "You add down the rows, which leaves one number for each unit. Add "
        "across the units.",
        "mean_of_units": "You take the mean of the units. A prediction is their sum.",
        "units_not_summed": "You give one number for each row and unit. A row's prediction adds "
        "up its units.",
        "no_output_intercept": "You leave out c, so every prediction is out by the same amount.",
        "intercept_for_each_unit": "You add c once for each unit. It is added once, after the sum.",
        "output_intercept_subtracted": "You subtract c. It is added to the prediction.",
        "intercept_before_v": "You add c before multiplying by v. It is added once, after the sum.",
        "relu_on_output": "You cut the prediction at 0 too. Only the hidden units have a ReLU.",
        "intercept_for_each_feature": "You add a unit's intercept once for every feature. It is "
        "added once, after the sum.",
        "switched_without_intercept": "You decide whether a unit is on before its intercept is "
        "added. It is the whole of z that is compared with 0.",
        "one_output_weight": "Every unit gets the first output weight. Each has its own.",
        "first_row_only": "Only the first row has a prediction. Is the return inside the loop?",
    },
)


def _backward_cases(rng: np.random.Generator) -> list[Case]:
    first, *rest = (case.args for case in _forward_cases(rng))
    return [
        Case(first[0], np.array([3.5, -6.5, 1.0]), *first[1:]),
        *(Case(X, rng.normal(size=len(X)), *layers) for X, *layers in rest),
    ]


def _pushes(pick: Pick, residuals: Array) -> Array:
    """The slope of the mean square along each prediction."""
    r = pick(residuals, sign_flipped=-residuals)
    r = pick(r, residual_squared=r**2, residual_sign_lost=abs(r))
    return pick(2, factor_of_two=1) * r / pick(r.size, sum_for_mean=1, divided_twice=r.size**2)


FACTOR_OF_TWO = "A factor of 2 is missing. The slope of a square brings one."

PUSHES_SLIPS: Slips = {
    "sign_flipped": FLIPPED,
    "residual_squared": "You multiply by the squared residuals. The slope of a square is "
    "twice the residual.",
    "residual_sign_lost": "You use the residuals' sizes. Their signs say which way each one "
    "pushes.",
    "factor_of_two": FACTOR_OF_TWO,
    "sum_for_mean": "You take the gradient of the summed squares. The loss is their mean.",
    "divided_twice": "You divide by the count twice: once at the start, and again in a mean.",
}


def _backpropagate(pick: Pick, X: Array, y: Array, W: Array, b: Array, v: Array, c: float) -> Any:
    z = _hidden(pick, X, W, b)
    a = _relu(z)
    h = pick(a, no_relu_forward=z) @ v + pick(c, no_output_intercept=0)
    d_h = _pushes(pick, h - pick(y, y_left_out=0)) * pick(
        1, divides_by_columns=len(y) / X.shape[1], last_row_only=lambda: np.eye(len(y))[-1]
    )
    passes = pick(
        z > 0,
        ignores_relu=1,
        relu_on_the_way_back=1,
        on_at_zero=z >= 0,
        blocks_when_on=z <= 0,
        relu_for_its_slope=a,
        z_for_slope=z,
    )
    d_a = np.outer(d_h, pick(v, skips_output_weight=lambda: np.ones(len(v))))
    d_z = pick(d_a * passes, relu_on_the_way_back=_relu(d_a), slope_alone=lambda: passes + 0 * z)
    dW = X.T @ pick(d_z, one_gradient_ignores_relu=d_a)
    db = pick(
        d_z.sum(axis=0),
        intercepts_divided_twice=lambda: d_z.mean(axis=0),
        intercepts_divided_twice_2=lambda: d_z.mean(axis=0),
        one_intercept=lambda: d_z.sum(),
        db_wrong_axis=lambda: d_z.sum(axis=1),
        intercepts_not_summed=d_z,
        intercepts_not_summed_2=d_z,
        one_gradient_ignores_relu_2=d_a.sum(axis=0),
    )
    dv = pick(a, sum_before_relu=z, slope_for_output=lambda: 1.0 * (z > 0)).T @ d_h
    dc = pick(
        d_h.sum(),
        intercepts_divided_twice=lambda: d_h.mean(),
        intercepts_divided_twice_3=lambda: d_h.mean(),
        intercepts_not_summed=d_h,
        intercepts_not_summed_3=d_h,
    )
    dW = pick(dW, transposed=dW.T)
    return pick((dW, db, dv, dc), backwards_order=(dv, dc, dW, db))


def _unevenly_scaled(case: Case, got: Any) -> bool:
    """Whether each gradient is right but for a 2, the number of rows, or both."""
    n, right = len(case.args[0]), _backpropagate(Pick(), *case.args)
    factors = np.outer([0.5, 1, 2], [1 / n, 1, n]).ravel()
    return all(
        any(agrees(part, factor * slopes, 1e-6, 1e-8) for factor in factors)
        for part, slopes in zip(got, right, strict=True)
    )


BACKPROPAGATE = Exercise(
    name="backpropagate",
    section=BACKWARD,
    hints=(
        "Run forwards and keep z and a. Then go down the lesson's table with a row axis added: "
        "the slope along h has shape (n,), and the slope along z has shape (n, K).",
        "Divide by n once, in the slope along h. After that, each gradient is a sum over rows.",
        "For dv and dW, that sum is a matrix product of the layer's inputs, transposed, with the "
        "slope along its outputs, as in lesson 1. For the intercepts the input is 1.",
    ),
    cases=_backward_cases,
    library=(network.network_gradient,),
    atol=1e-8,
    reference=_backpropagate,
    slips={
        **HIDDEN_SLIPS,
        **PUSHES_SLIPS,
        "no_relu_forward": "Your predictions are made from z, with no ReLU, so every residual is "
        "out.",
        "no_output_intercept": Slip(
            "Your predictions leave out c, so every residual is out.", FORWARD
        ),
        "y_left_out": "You use the predictions where the residuals belong. Nothing is compared "
        "with y.",
        "divides_by_columns": "You divide by the number of features. The mean is over the rows.",
        "last_row_only": "Only the last row counts in your gradients. Add each row's share to "
        "the total.",
        "ignores_relu": "You pass the slope back through every unit. One that is off for a row "
        "blocks it: its z is not above 0.",
        "relu_on_the_way_back": "You cut negative slopes to 0. Whether a unit passes a slope "
        "back depends on its z, not on the slope's sign.",
        "on_at_zero": "You count a unit as on when its z is exactly 0. Here it is on only above 0.",
        "blocks_when_on": "You pass the slope back through the units that are off, and block "
        "those that are on.",
        "relu_for_its_slope": "Going back, you multiply by the unit's output. The chain rule "
        "wants the ReLU's slope, which is 1 or 0.",
        "z_for_slope": "Going back, you multiply by the unit's z. The chain rule wants the "
        "ReLU's slope, which is 1 or 0.",
        "skips_output_weight": "The slope reaches a hidden unit through its output weight, v, "
        "which is missing from dW and db.",
        "one_gradient_ignores_relu": "dW and db come from the same slope, after the ReLU has "
        "blocked the units that are off. One of yours comes from before that.",
        "intercepts_divided_twice": "For an intercept, you take a mean of slopes that have "
        "already been divided by the number of rows. Add them up.",
        "one_intercept": "Your db adds over the units as well as the rows. Each unit has its own "
        "intercept.",
        "db_wrong_axis": "Your db adds across the units. Add down the rows, which leaves one "
        "number for each unit.",
        "intercepts_not_summed": "An intercept's gradient still has a slope for each row. Add "
        "them up over the rows.",
        "sum_before_relu": "In dv you use each unit's z. What v multiplies is the output, after "
        "the ReLU.",
        "slope_for_output": "In dv you use the ReLU's slope, 1 or 0. What v multiplies is the "
        "unit's output.",
        "transposed": "Your dW is on its side. A gradient has its weights' shape.",
        "backwards_order": "Your gradients come output layer first. The order is dW, db, dv, dc.",
        "slope_alone": "You pass back the ReLU's slope alone. It multiplies the gradient that "
        "arrives from the output.",
    },
    mistakes=(
        Mistake(
            "unevenly-scaled",
            "Each gradient points the right way, but at least one is out by a factor of 2, by the "
            "number of rows, or by both. All four share one 2 / n.",
            lambda *args: [k * g for k, g in zip((1, 1, 1, 2), _backpropagate(Pick(), *args))],
            _unevenly_scaled,
        ),
    ),
)


def _dead_cases(rng: np.random.Generator) -> list[Case]:
    X, W = np.array([[1.0], [2.0], [4.0]]), np.array([[1.0, -1.0, 1.0, -1.0, 2.0, -1.0]])
    rows, weights = rng.normal(size=(6, 2)), rng.normal(size=(2, 12))
    margins = rng.permutation(np.repeat([-0.1, 0.1], 6))
    return [
        Case(X, W, np.array([-3.0, 0.5, -5.0, 5.0, -9.0, 1.5])),
        Case(X, W[:, :2], np.array([-4.0, 3.0])),
        Case(X, W[:, :2], np.array([0.0, 5.0])),
        Case(X, W[:, [1, 3]], np.array([2.0, 1.5])),
        Case(X, W[:, [0, 4]], np.array([-3.0, -4.0])),
        Case(X - 2, W[:, :4], np.array([-3.0, -0.5, 3.0, 4.0])),
        Case(X, W[:, :4], np.array([5.0, -2.0, -6.0, 0.5])),
        Case(rows, weights, margins - (rows @ weights).max(axis=0)),
    ]


def _dead_units(pick: Pick, X: Array, W: Array, b: Array) -> Any:
    z = _hidden(pick, X, W, b)
    z = pick(
        z,
        rows_for_units=z.T,
        first_row_only=z[:1],
        last_row_only=z[-1:],
        off_on_average=z.sum(axis=0, keepdims=True),
        weights_for_z=W,
    )
    off = pick(
        z <= 0, on_at_zero=z < 0, sum_exactly_zero=z == 0, always_on=z > 0, always_on_2=z >= 0
    )
    dead = pick(
        off.all(axis=0), off_for_some_row=off.any(axis=0), lists_live_units=~off.all(axis=0)
    )
    units = [int(k) + pick(0, counts_from_one=1) for k in np.flatnonzero(dead)]
    if pick.has("once_for_each_row"):
        units = np.nonzero(off.T)[0].tolist()
    return pick(
        units,
        first_dead_only=units[:1],
        none_for_empty=units or None,
        mask_for_indices=dead,
        count_for_indices=len(units),
        indices_in_a_tuple=(np.array(units, dtype=int),),
        decreasing=units[::-1],
    )


DEAD_UNITS = Exercise(
    name="dead_units",
    section=BACKWARD,
    hints=(
        "Work out z for every row and every unit. Which axis runs over the rows?",
        "One row with z above 0 is enough to keep a unit alive. Ask that of each column.",
    ),
    cases=_dead_cases,
    reference=_dead_units,
    slips={
        **HIDDEN_SLIPS,
        "rows_for_units": "You look along the wrong axis, and list the rows for which every unit "
        "is off.",
        "first_row_only": "You look only at the first row. Any later row can keep a unit alive.",
        "last_row_only": "Only the last row decides your answer. Any earlier row can keep a unit "
        "alive.",
        "off_on_average": "You test the sum or mean of z. It can be negative while some rows "
        "still get through.",
        "weights_for_z": "You look at the weights. Whether a unit is on depends on its z for "
        "each row.",
        "on_at_zero": "You count a unit as on when its z is exactly 0. It is on only above 0.",
        "sum_exactly_zero": "You look for a z of exactly 0. It is the unit's output that is 0; "
        "its z may be negative.",
        "always_on": "You test whether a unit is on. A dead one is off, for every row.",
        "off_for_some_row": "You list a unit that is off for any one row. Most healthy units "
        "are; a dead one is off for them all.",
        "lists_live_units": "Those are the units that are alive.",
        "counts_from_one": "Your indices count from 1. Count from 0, as NumPy does.",
        "first_dead_only": "You stop at the first dead unit. List them all.",
        "none_for_empty": "When no unit is dead you give None. Give an empty list or array.",
        "mask_for_indices": "That is a True or False for each unit. Give the indices of the dead "
        "ones.",
        "count_for_indices": "That is how many are dead. Say which.",
        "indices_in_a_tuple": "Your indices are wrapped in a tuple: np.where gives one array per "
        "axis.",
        "decreasing": "Your indices fall. Give them in increasing order.",
        "once_for_each_row": "You list a unit for every row on which it is off. It is dead only "
        "if it is off on all of them, and is listed once.",
    },
)


def _factors(rng: np.random.Generator, n: int, parts: int, p: int) -> tuple[Array, Array, Array]:
    return rng.random((n, parts)), rng.random((parts, p)), rng.random((n, p))


def _small_factors() -> tuple[Array, Array, Array]:
    M = np.array([[2.0, 3.0, 0.0], [1.0, 2.0, 4.0]])
    return np.array([[1.0], [2.0]]), np.array([[3.0, 1.0, 2.0]]), M


def _nmf_gradients(pick: Pick, A: Array, P: Array, M: Array) -> Any:
    n, p = M.shape
    pushes = _pushes(pick, A @ P - pick(M, target_left_out=0))
    pushes = pushes * pick(
        1,
        mean_over_pictures=p,
        mean_over_pixels=n,
        no_brackets=p**2,
        sides_added=n * p / (n + p),
        mean_over_a_factor=M.size / A.size,
        mean_over_a_factor_2=M.size / P.size,
    )
    dA, dP = pick(
        (pushes @ P.T, A.T @ pushes),
        last_push_only=lambda: (np.outer(pushes[:, -1], P[:, -1]), np.outer(A[-1], pushes[-1])),
    )
    dA, dP = pick(
        (dA, dP),
        each_its_own_mean=(dA * n, dP * p),
        each_its_own_mean_2=lambda: (dA * M.size / A.size, dP * M.size / P.size),
        gradient_clipped=(_relu(dA), _relu(dP)),
    )
    dA, dP = pick(dA, transposed_2=dA.T), pick(dP, transposed=dP.T)
    return pick((dA, dP), pair_swapped=(dP, dA))


def _wrong_length(case: Case, got: Any) -> bool:
    """Whether each gradient is a positive multiple of the right one."""
    return all(
        agrees(part, slopes * np.linalg.norm(part) / np.linalg.norm(slopes), 1e-6, 1e-8)
        and bool(np.any(part))
        for part, slopes in zip(got, _nmf_gradients(Pick(), *case.args), strict=True)
    )


NMF_GRADIENTS = Exercise(
    name="nmf_gradients",
    section=PARTS,
    hints=(
        "Start with the matrix of residuals. Which of its entries does one entry of A affect?",
        "Each gradient adds up residuals times the other factor, so it is a matrix product. The "
        "shapes leave only one way to arrange it.",
    ),
    cases=lambda rng: [
        Case(*_small_factors()),
        *(Case(*_factors(rng, *size)) for size in [(4, 2, 5), (3, 3, 3)]),
    ],
    library=(factorisation.Factorisation.gradient,),
    atol=1e-8,
    reference=_nmf_gradients,
    slips={
        **PUSHES_SLIPS,
        "target_left_out": "You use the product where the residuals belong. Nothing is compared "
        "with M.",
        "mean_over_pictures": "You divide by the number of pictures. The mean is over all the "
        "entries of M.",
        "mean_over_pixels": "You divide by the number of pixels in one picture. The mean is over "
        "all of M.",
        "no_brackets": "You divide by n and then multiply by p. Their product needs brackets.",
        "mean_over_a_factor": "You divide by the number of entries in a factor. The mean is over "
        "the entries of M.",
        "last_push_only": "Each entry's push replaces the one before. A weight's gradient adds "
        "up the pushes of all the entries that it touches.",
        "each_its_own_mean": "You give each gradient its own divisor. There is one loss, a mean "
        "over all of M, so both have the same.",
        "gradient_clipped": "You set negative slopes to 0. It is the factors that may not be "
        "negative; a negative slope is what makes one grow.",
        "transposed": "One gradient is on its side. A gradient has its factor's shape.",
        "pair_swapped": "Your gradients are in the other order. dA comes first.",
        "sides_added": "You divide by the rows plus the columns. The number of entries is their "
        "product.",
    },
    mistakes=(
        Mistake(
            "wrong-length",
            "Both gradients point the right way, but the size is out. Each has a 2 from the "
            "square, and is divided by the number of entries in M.",
            lambda *args: [k * g for k, g in zip((1, 2), _nmf_gradients(Pick(), *args))],
            _wrong_length,
        ),
    ),
)


def _projection_cases(rng: np.random.Generator) -> list[Case]:
    return [
        Case(np.array([1.0, 0.25, 0.0, 2.0]), np.array([1.0, 2.0, -1.0, -2.0]), 0.5),
        Case(rng.random((2, 3)), rng.normal(size=(2, 3)), rng.uniform(0.3, 1)),
        Case(rng.random(6), rng.normal(size=6), rng.uniform(0.3, 1)),
    ]


def _projected_step(pick: Pick, w: Array, grad: Array, lr: float) -> Any:
    grad = pick(grad, gradient_clipped=_relu(grad), gradient_clipped_2=_relu(grad))
    step = pick(lr, factor_of_two=2 * lr, no_rate=1, no_update=0, divides_by_the_rate=1 / lr) * grad
    moved = pick(
        w - step,
        wrong_sign=w + step,
        step_for_weight=-step,
        step_for_weight_2=step,
        order_reversed=step - w,
        rate_on_the_weights=lr * w - step,
    )
    return pick(
        _relu(moved),
        no_projection=moved,
        gradient_clipped=moved,
        reflects=abs(moved),
        refuses_step=np.where(moved < 0, w, moved),
        tests_the_step=np.where(step < 0, 0, moved),
        keeps_negatives=np.minimum(moved, 0),
        drops_negatives=moved[moved >= 0],
        stops_above_zero=np.maximum(moved, 1e-8),
        capped_at_one=lambda: np.clip(moved, 0, 1),
        largest_over_rows=moved.max(axis=0),
        shifts_everything=moved - min(0, moved.min()),
        mask_for_weights=moved > 0,
        mask_for_weights_2=moved >= 0,
    )


NO_RATE = "You leave out the learning rate."
KEEPS_NEGATIVES = (
    "You keep the negative weights and cut the positive ones. Take the larger of each and 0."
)

PROJECTED_STEP = Exercise(
    name="projected_step",
    section=PARTS,
    hints=(
        "There are two stages. Which must come last, if the result is never to be negative?",
        "After an ordinary update, deal with each entry on its own. Which allowed value is "
        "nearest to a negative number?",
    ),
    cases=_projection_cases,
    library=(factorisation.non_negative,),
    reference=_projected_step,
    slips={
        "no_rate": NO_RATE,
        "no_update": "Your result is the old weights, projected. Make the update first.",
        "divides_by_the_rate": "You divide the gradient by the learning rate. A step is the two "
        "multiplied.",
        "gradient_clipped": "You project the gradient, so no weight can ever grow. Project the "
        "new weights.",
        "wrong_sign": "You step along the gradient, which is uphill.",
        "step_for_weight": "Your new weights are the step alone. An update takes the step from "
        "the old weights.",
        "order_reversed": "You take the weights from the step. It should be the other way round.",
        "rate_on_the_weights": "The learning rate multiplies the weights too. It belongs to the "
        "gradient alone.",
        "no_projection": "Your result has negative weights. Either there is no projection, or it "
        "comes before the update, when there is nothing yet to put right.",
        "reflects": "You flip a negative weight's sign. The nearest allowed value is closer than "
        "that.",
        "refuses_step": "A weight that would go negative stays where it was. It should go as far "
        "as it may.",
        "keeps_negatives": KEEPS_NEGATIVES,
        "drops_negatives": "You remove the negative weights, so the shape changes. Each keeps "
        "its place.",
        "stops_above_zero": Slip(
            "You hold the weights a little above 0. They are allowed to be 0 exactly.",
            symptom=lambda case, got: (
                np.min(got) > 0 and agrees(got, _projected_step(Pick(), *case.args), 1e-6, 0.001)
            ),
        ),
        "capped_at_one": "You also hold the weights below 1. They have no upper limit.",
        "largest_over_rows": "np.max(w, 0) reads the 0 as an axis, and finds the largest entry "
        "along it. The projection compares each entry with 0.",
        "shifts_everything": "You raise all the weights until none is negative. The nearest "
        "point changes only the negative ones.",
        "mask_for_weights": "That is a True or False for each weight. Give the weights themselves.",
        "factor_of_two": "You double the gradient. It is complete as it is given.",
        "tests_the_step": "You set a weight to 0 where its step is negative. It is the moved "
        "weight that must not be.",
    },
)

Entries = Sequence[tuple[int, int]]


def _two_parts() -> tuple[Array, Array, Array]:
    A, P = np.array([[2.0, 0.2], [1.0, 1.0]]), np.array([[0.3, 1.0], [3.0, 0.5]])
    return A, P, np.array([[0.0, 3.0], [4.0, 1.0]])


def _pass_cases(rng: np.random.Generator) -> list[Case]:
    entries = [(int(k) // 4, int(k) % 4) for k in rng.permutation(12)[:8]]
    return [
        Case(*_small_factors(), [(0, 0)], 0.1),
        Case(*_small_factors(), [(1, 0), (1, 2), (0, 0), (0, 1)], 0.125),
        # The first update takes a weight of each factor below 0, and later ones use both.
        Case(*_two_parts(), [(0, 0), (0, 1), (1, 0), (1, 1)], 0.1),
        Case(*_factors(rng, 3, 2, 4), entries, rng.uniform(0.1, 0.3)),
    ]


IN_TURN = (
    "P's update uses the row of A that you have just changed. Both gradients are taken before "
    "either moves. A slice such as A[i] is a view, so it changes when A does."
)


def _sgd_pass(pick: Pick, A: Array, P: Array, M: Array, entries: Entries, lr: float) -> Any:
    rate = pick(lr, no_rate=1) * pick(2, factor_of_two=1) * pick(1, wrong_sign=-1)
    rate /= pick(1, divided_by_all_entries=M.size, divided_by_the_list=len(entries))
    entries = pick(
        entries,
        first_entry_only=entries[:1],
        last_entry_only=entries[-1:],
        skips_an_entry=entries[1:],
        skips_an_entry_2=entries[:-1],
        entries_sorted=sorted(entries),
        every_entry=lambda: list(np.ndindex(*M.shape)),
    )
    cut = pick(
        _relu,
        no_projection=np.asarray,
        projects_at_the_end=np.asarray,
        one_batch=np.asarray,
        reflects=np.abs,
        keeps_negatives=lambda x: np.minimum(x, 0),
    )
    first_A, first_P, A, P = A, P, A.copy(), P.copy()
    for i, j in entries:
        if pick.has("whole_gradient"):
            pushes = rate * (A @ P - M) / M.size
            A, P = cut(A - pushes @ P.T), cut(P - A.T @ pushes)
            continue
        if pick.has("always_from_the_start"):
            A[i], P[:, j] = first_A[i], first_P[:, j]
        a, p = pick((A[i].copy(), P[:, j].copy()), one_batch=(first_A[i], first_P[:, j]))
        h = pick(a @ p, parts_not_summed=a * p, old_residuals=lambda: first_A[i] @ first_P[:, j])
        push = rate * (h - pick(M[i, j], target_left_out=0))
        moved = A[i] - push * pick(
            p, own_factor=a, partner_left_out=1, parts_first=lambda: cut(p - push * a)
        )
        A[i] = pick(cut(moved), one_factor_not_projected=moved, one_factor_only=A[i])
        push = pick(push, two_updates_per_entry=lambda: rate * (A[i] @ p - M[i, j]))
        partner = pick(
            a,
            own_factor=p,
            partner_left_out=1,
            one_after_the_other=A[i],
            two_updates_per_entry=A[i],
            one_after_the_other_unprojected=moved,
        )
        moved = P[:, j] - push * partner
        P[:, j] = pick(cut(moved), one_factor_not_projected_2=moved, one_factor_only_2=P[:, j])
    return (_relu(A), _relu(P)) if pick.has("projects_at_the_end", "one_batch") else (A, P)


SGD_PASS = Exercise(
    name="sgd_pass",
    section="Full batch against stochastic",
    hints=(
        "Copy both factors first. For one entry, which numbers does its prediction use?",
        "For each entry: one residual, then two gradients, then two projected steps. Have both "
        "gradients in hand before you change either factor.",
    ),
    cases=_pass_cases,
    library=(factorisation.Factorisation.gradient, train),
    atol=1e-8,
    reference=_sgd_pass,
    slips={
        "no_rate": NO_RATE,
        "factor_of_two": Slip(FACTOR_OF_TWO, PARTS),
        "wrong_sign": "Your steps go uphill. The residual is the prediction minus the target, "
        "and a step goes against the gradient.",
        "divided_by_all_entries": "You divide by the size of M. Each batch here is one entry, so "
        "its mean is itself.",
        "divided_by_the_list": "You divide by the length of the list. Each entry is a batch of "
        "its own.",
        "first_entry_only": "You stop after the first entry. Is the last line inside the loop?",
        "entries_sorted": "You sort the entries. Take them in the order given.",
        "last_entry_only": "Only the last entry has any effect. Each update starts from the "
        "factors that the one before left.",
        "every_entry": "You visit every entry of M. Use only the entries that are listed, in "
        "their order.",
        "no_projection": Slip("Your factors go negative. Project after every update.", PARTS),
        "projects_at_the_end": "You project once, after the pass, so later entries were "
        "predicted from negative weights. Project after every update.",
        "one_batch": "You take every gradient at the starting factors, which makes one large "
        "update. Each entry is an update of its own.",
        "reflects": Slip("You flip a negative weight's sign. The projection sets it to 0.", PARTS),
        "keeps_negatives": KEEPS_NEGATIVES,
        "whole_gradient": "Each of your updates uses the gradient over all of M. Use the one "
        "entry alone.",
        "parts_not_summed": Slip(
            "You have a residual for each part. An entry has one: its prediction adds up all "
            "the parts.",
            PARTS,
        ),
        "old_residuals": "You work out every residual before the loop. Each must use the latest "
        "factors.",
        "target_left_out": "You use the prediction where the residual belongs. Nothing is "
        "compared with M.",
        "own_factor": Slip(
            "Each factor's gradient uses that same factor. What a weight multiplies is its "
            "partner in the other one.",
            PARTS,
        ),
        "partner_left_out": "You step by the residual alone. A weight's gradient also has its "
        "partner in the other factor.",
        "parts_first": "A's update uses the column of P that you have just changed. Both "
        "gradients are taken before either moves. A slice such as P[:, j] is a view, so it "
        "changes when P does.",
        "one_factor_not_projected": "Only one of the two factors is projected. Neither may go "
        "negative.",
        "one_factor_only": "Only one of the two factors moves. Each entry updates a row of A and "
        "a column of P.",
        "two_updates_per_entry": "You move A, work out the residual again, and then move P. One "
        "residual gives both gradients, before either moves.",
        "one_after_the_other": IN_TURN,
        "one_after_the_other_unprojected": IN_TURN,
        "skips_an_entry": "The first or the last entry makes no update. Your loop must visit "
        "every one.",
        "always_from_the_start": "Every update sets out from the factors as they were given. Each "
        "must see what the earlier ones did.",
    },
)

EXERCISES = (
    NETWORK_BY_HAND,
    FORWARD_PASS,
    BACKPROPAGATE,
    DEAD_UNITS,
    NMF_GRADIENTS,
    PROJECTED_STEP,
    SGD_PASS,
)
