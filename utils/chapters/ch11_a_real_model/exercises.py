"""Assignment 11: the parts of a classifier's training, and then the whole of it."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from utils import optimisers, scaling
from utils.arrays import Array, Rows
from utils.batching import batches_of, total_updates
from utils.chapters.ch11_a_real_model import classifier, fitting, reading_digits
from utils.checks.exercise import Case, Exercise, Mistake, Slip
from utils.checks.picking import Pick
from utils.schedules import cosine_decay
from utils.training import train


def _score_cases(rng: np.random.Generator) -> list[Case]:
    def drawn(n: int, classes: int) -> Case:
        return Case(rng.normal(0, 2, (n, classes)), rng.permutation(n) % classes)

    far_apart = np.array([[1000.0, 998, 0], [-1000, -1001, -1003], [0, 900, 5]])
    return [
        Case(np.array([[0.0, 1, 2], [3, 1, 1]]), np.array([2, 1])),
        drawn(4, 4),
        drawn(7, 3),
        drawn(12, 10),
        Case(np.array([[1, 3]]), np.array([0])),
        Case(far_apart[:1], np.array([1])),
        Case(far_apart, np.array([1, 0, 1])),
        Case(far_apart, np.array([2, 0, 0])),
    ]


def _has_huge_scores(scores: Array, y: Rows) -> bool:
    return bool(np.abs(scores).max() > 700)


def _log_probabilities(pick: Pick, scores: Array) -> Array:
    axis = pick(1, wrong_axis=0, whole_table=None)
    top = scores.max(axis=axis, keepdims=True)
    most = scores.max()
    shifted = scores - pick(top, overflows=0, overflows_2=0, one_maximum=most, one_maximum_2=most)
    axis = pick(axis, wrong_axis_2=0, whole_table_2=None)
    total = np.exp(shifted).sum(axis=axis, keepdims=not pick.has("no_keepdims"))
    if pick.has("overflows", "one_maximum", "log_of_zero", "guarded_log", "guarded_log_2"):
        p = np.exp(shifted) / total
        return np.log(pick(p, guarded_log=p + 1e-12, guarded_log_2=np.maximum(p, 1e-12)))
    return shifted - np.log(total)


_SOFTMAX_SLIPS = {
    "wrong_axis": "Your softmax runs down the columns. Each row's probabilities must add up to 1.",
    "whole_table": "Your softmax divides by the sum over the whole table. Each row needs its own.",
    "no_keepdims": "The rows' sums have shape (n,), so NumPy lines them up with the columns. They "
    "need shape (n, 1).",
    "overflows": "np.exp overflows on a large score, and gives 0 on a very negative one. Adding "
    "one number to all of a row's scores changes no probability: use that first.",
    "one_maximum": "A row of very low scores becomes all zeros, as it does when you subtract the "
    "largest score of the whole table. Each row needs its own largest score.",
}


def _softmax_loss(pick: Pick, scores: Array, y: Rows) -> float:
    logs = _log_probabilities(pick, scores)
    logs = pick(logs, no_log=np.exp(logs), no_softmax=scores, wrong_base=logs / np.log(10))
    right = logs[np.arange(len(y)), y]
    top = scores.max(axis=1)
    right = right + pick(0, shifted_on_one_side=top, shifted_on_one_side_2=-top)
    picked = pick(right, whole_columns=logs[:, y], top_class=logs.max(axis=1))
    loss = picked.sum() / pick(
        picked.size, sum_for_mean=1, by_all_scores=scores.size, by_classes=scores.shape[1]
    )
    return pick(-loss, wrong_sign=loss)


def _has_a_ceiling(case: Case, loss: float) -> bool:
    """Whether this is the loss with one of the usual small numbers inside the log."""
    scores, y = case.args
    p = np.exp(_log_probabilities(Pick(), scores))[np.arange(len(y)), y]
    guards = [*10.0 ** -np.arange(5, 301), np.finfo(float).eps, np.finfo(float).tiny]
    return p.min() == 0 and any(
        abs(loss + np.log(p + guard).mean()) < 1e-3 * loss for guard in guards
    )


SOFTMAX_LOSS = Exercise(
    name="softmax_loss",
    section="Softmax",
    hints=(
        "Start by subtracting each row's largest score. `axis=1` and `keepdims=True` help.",
        "The log of a fraction is a difference of logs, and the log of exp(s) is s. So you never "
        "need the probability itself. Two arrays of indices pick one entry from each row.",
    ),
    cases=_score_cases,
    reference=_softmax_loss,
    slips=_SOFTMAX_SLIPS
    | {
        "log_of_zero": "A tiny probability rounds to 0, and its log is infinite. Simplify the log "
        "of the fraction on paper first, so that the probability is never formed.",
        "guarded_log": Slip(
            "The small number that keeps your log finite also puts a ceiling on the loss. "
            "Simplify the log of the fraction on paper, and you will not need it.",
            symptom=_has_a_ceiling,
        ),
        "no_log": "You use the probability itself. The loss is minus its logarithm.",
        "no_softmax": "You use the right class's score. It must become a probability first.",
        "wrong_base": "Use the natural logarithm, not base 10.",
        "whole_columns": "Indexing with [:, y] takes whole columns, and gives an (n, n) table. "
        "Row i needs only its own entry, in column y[i].",
        "top_class": "You take each row's highest probability. The loss looks at the right "
        "class, which y gives.",
        "sum_for_mean": "You add up the rows' losses. Take their mean.",
        "by_all_scores": "You divide by the number of scores. Divide by the number of rows.",
        "wrong_sign": "The log of a probability is negative. The loss is minus that.",
        "shifted_on_one_side": "The right class's score and the sum of exponentials are not "
        "shifted alike. What is taken from one must be taken from the other.",
        "by_classes": "You divide by the number of classes. The loss is a mean over the rows.",
    },
    edge=_has_huge_scores,
    library=(classifier.softmax_loss, classifier.log_softmax),
)


def _softmax_gradient(pick: Pick, scores: Array, y: Rows) -> Array:
    axis = pick(1, wrong_axis=0, whole_table=None)
    top = scores.max(axis=axis, keepdims=True)
    powers = np.exp(scores - pick(top, overflows=0, one_maximum=scores.max()))
    powers = pick(powers, scores_clipped=lambda: np.exp(np.clip(scores, -500, 500)))
    axis = pick(axis, wrong_axis_2=0, whole_table_2=None)
    p = powers / pick(powers.sum(axis=axis, keepdims=not pick.has("no_keepdims")), not_divided=1)
    right = np.eye(pick(scores.shape[1], classes_from_labels=y.max() + 1))[y]
    target = pick(right, no_target=0, every_class=1, whole_columns=right.max(axis=0))
    errors = pick(p, no_softmax=scores) - (y[:, None] if pick.has("minus_label") else target)
    errors = errors * pick(1, right_class_only=right, extra_slope=p * (1 - p))
    errors = errors / pick(len(y), sum_for_mean=1, by_classes=scores.shape[1], by_classes_2=p.size)
    return pick(errors, wrong_sign=-errors, factor_of_two=2 * errors)


SOFTMAX_GRADIENT = Exercise(
    name="softmax_gradient",
    section="Softmax",
    hints=(
        "For one row, the lesson found the slopes by nudging. Compare them with the probabilities.",
        "Only one entry in each row differs from its probability. Then remember that the loss is "
        "a mean over the rows.",
    ),
    cases=lambda rng: _score_cases(rng)[:-1],
    reference=_softmax_gradient,
    slips=_SOFTMAX_SLIPS
    | {
        "no_target": "Nothing is taken from the right class's probability, so y plays no part.",
        "every_class": "You subtract 1 from every probability. Only the right class loses 1.",
        "whole_columns": "Indexing with [:, y] changes whole columns. Row i changes only in "
        "column y[i].",
        "no_softmax": "You start from the scores. The slope starts from the probabilities.",
        "minus_label": "You subtract the label itself. It is a column's number: that column loses "
        "1, and the others lose nothing.",
        "right_class_only": "The other classes' scores have slopes too: raising one of them takes "
        "probability from the right class.",
        "extra_slope": "You also multiply by p(1 − p). The logarithm in the loss cancels that.",
        "sum_for_mean": "The loss is a mean over the rows, so each slope is divided by n.",
        "by_classes": "The number of classes is in your divisor. The mean is over the rows only.",
        "wrong_sign": "The sign is reversed. Raising the right class's score lowers the loss.",
        "factor_of_two": "The factor of 2 belongs to a squared error. Cross-entropy has none.",
        "not_divided": "You use the exponentials as probabilities. Each row's have to be divided "
        "by their sum.",
        "scores_clipped": "You clip the scores, which changes the gaps between them. Subtracting "
        "each row's largest keeps the gaps.",
        "classes_from_labels": "You count the classes from the labels, but the last class may "
        "have no row. The scores have a column for each.",
    },
    edge=_has_huge_scores,
    library=(classifier.softmax_gradient, classifier.log_softmax),
)


def _backward_cases(rng: np.random.Generator) -> list[Case]:
    def drawn(n: int, d: int, units: int, classes: int) -> Case:
        shapes = (n, d), (d, units), (units,), (units, classes), (n, classes)
        return Case(*(rng.normal(size=shape) for shape in shapes))

    by_hand = [[2.0], [-1]], [[1.0, -1]], [1.0, 0.5], [[1.0, 2], [3, 5]], [[1.0, -2], [4, 3]]
    return [Case(*map(np.array, by_hand)), drawn(4, 4, 4, 4), drawn(5, 2, 4, 3), drawn(9, 3, 6, 10)]


def _backward_pass(
    pick: Pick, X: Array, W: Array, b: Array, V: Array, d_scores: Array
) -> tuple[Array, ...]:
    z = X @ W + pick(b, no_intercept=0)
    hidden = np.maximum(z, 0)
    d_scores = d_scores / pick(1, divides_again=len(X))
    back = d_scores @ pick(V.T, no_transpose=V)
    gate = pick(z > 0, no_gate=1, no_gate_2=hidden >= 0, gate_by_value=hidden, own_sign=back > 0)
    d_z = back * gate
    total = pick(partial(np.sum, axis=0), mean_for_sum=partial(np.mean, axis=0), one_number=np.sum)
    dV = pick(hidden, before_relu=z).T @ d_scores
    return X.T @ d_z, total(pick(d_z, db_not_gated=back)), dV, total(d_scores)


BACKWARD_PASS = Exercise(
    name="backward_pass",
    section="Softmax",
    hints=(
        "Run the first layer forwards again. A weight's gradient is what it multiplies, times "
        "the slope that comes back to it, added up over the rows.",
        "Let the shapes guide you. Only one product of d_scores and V has shape (n, K). The ReLU "
        "then blocks the entries of that product where the unit is off.",
    ),
    cases=_backward_cases,
    reference=_backward_pass,
    slips={
        "no_intercept": "Your hidden units leave out their intercepts, b.",
        "divides_again": "You divide by the number of rows. d_scores includes that already.",
        "no_transpose": "Going backwards, from the classes to the units, needs V transposed.",
        "no_gate": "Slopes pass back through units that are off. A unit is on only where its "
        "weighted sum is above 0. (After the ReLU, a test with >= is always true.)",
        "gate_by_value": "You multiply the slope by the unit's output. The ReLU's slope is 1 or 0.",
        "own_sign": "You cut off the negative slopes. What blocks a slope is the unit being off "
        "in the forward pass.",
        "mean_for_sum": "The intercepts' gradients take a mean over the rows. d_scores is divided "
        "by n already, so add up.",
        "one_number": "An intercept's gradient is added up over the rows only. Each unit and each "
        "class keeps its own.",
        "before_relu": "dV uses the units' sums before the ReLU. V multiplies their outputs.",
        "db_not_gated": "db uses the slopes from before the ReLU blocks them.",
    },
    library=(classifier.backward_pass,),
)


def _split_cases(rng: np.random.Generator) -> list[Case]:
    def drawn(people: int, held: int) -> Case:
        person = rng.permutation(np.repeat(3 * np.arange(people) + 20, np.arange(people) % 3 + 1))
        X = rng.normal(5, [1, 30], (len(person), 2))
        return Case(X, person, held, np.random.default_rng(rng.integers(2**32)))

    X, person = np.array([[1.0], [10], [5], [20], [7]]), np.array([9, 4, 7, 4, 8])
    return [Case(X, person, 1, np.random.default_rng(2)), drawn(9, 3), drawn(14, 4), drawn(30, 6)]


def _split_by_person(
    pick: Pick, X: Array, person: Rows, held: int, rng: np.random.Generator
) -> tuple[Array, Array]:
    ids = pick(np.unique(person), repeated_ids=person, splits_rows=np.arange(len(X)))
    rng = np.random.default_rng(0) if pick.has("own_generator") else rng
    if pick.has("other_draw"):
        chosen = rng.choice(ids, held, replace=False)
    else:
        order = ids if pick.has("no_shuffle") else rng.permutation(ids)
        chosen = pick(order[:held], last_people=order[-held:])
    out = np.isin(np.arange(len(X)) if pick.has("splits_rows") else person, chosen)
    training, validation = pick((X[~out], X[out]), trains_on_the_held=(X[out], X[~out]))
    if pick.has("order_changed") and not pick.has("splits_rows"):
        validation = np.vstack([X[person == who] for who in chosen])

    def scaled(rows: Array, by: Array) -> Array:
        axis = pick(0, no_axis=None)
        std = by.std(axis=axis, ddof=pick(0, sample_std=1))
        return (rows - by.mean(axis=axis)) / pick(std, variance=std**2)

    if pick.has("not_scaled"):
        return training, validation
    by = pick(training, all_rows=X)
    unseen = scaled(validation, pick(by, own_statistics=validation))
    return scaled(training, by), pick(unseen, not_scaled_2=validation)


SPLIT_BY_PERSON = Exercise(
    name="split_by_person",
    section="Three sets of rows",
    hints=(
        "Choose the people first. Then `np.isin` tells you which rows are theirs.",
        "One mask picks the validation rows, and its opposite the training rows. Work out the "
        "statistics only after that, and only once.",
    ),
    cases=_split_cases,
    reference=_split_by_person,
    slips={
        "repeated_ids": "You shuffle the ids with their repeats, so one person can be chosen "
        "twice. Shuffle the list of different ids.",
        "splits_rows": "You hold out rows, not people. A person can then be on both sides, which "
        "is a leak.",
        "other_draw": "rng.choice is a fair way to choose, but it picks other people than the "
        "check expects. Use rng.permutation, as the task says.",
        "no_shuffle": "The people are not shuffled. rng.permutation gives a new array, and leaves "
        "its argument as it was.",
        "last_people": "You hold out the last people in the shuffled order. The task asks for "
        "the first.",
        "order_changed": "The validation rows are grouped by person. Keep their order in X, so "
        "that they still match their labels.",
        "not_scaled": "The rows are not standardised.",
        "all_rows": "The mean and the standard deviation come from all the rows, so the "
        "validation rows leak into the training. Split first.",
        "own_statistics": "The validation rows are scaled by their own statistics. They must go "
        "through the same change as the training rows.",
        "no_axis": "You use one mean and one deviation for the whole table. Each column needs its "
        "own.",
        "sample_std": "Your standard deviation divides by n − 1. Use NumPy's default, n.",
        "variance": "You divide by the variance. Divide by its square root.",
        "own_generator": "You seed a generator of your own, so every split is the same. Draw from "
        "the rng that you are given.",
        "trains_on_the_held": "You train on the people who are held out, and validate on the "
        "rest. It is the other way round.",
    },
    library=(scaling.standardise, scaling.column_statistics),
)


def _clip_cases(rng: np.random.Generator) -> list[Case]:
    def drawn(length: float, limit: float) -> Case:
        grads = [rng.normal(size=shape) for shape in ((3, 2), (2,), (2, 4))]
        now = np.linalg.norm(classifier.pack(*grads))
        return Case([grad * length / now for grad in grads], limit)

    return [
        Case([np.array([3.0, 0]), np.array([-4.0, 12])], 2.0),
        drawn(20, 1.5),
        drawn(3, 2.5),
        drawn(2, 3.0),
        drawn(0.6, 0.5),
        Case([np.zeros(2), np.zeros(2)], 1.0),
    ]


def _clip_by_norm(pick: Pick, grads: list[Array], limit: float) -> list[Array]:
    if pick.has("by_value"):
        return [np.clip(grad, -limit, limit) for grad in grads]
    flat, norms = classifier.pack(*grads), np.array([np.linalg.norm(grad) for grad in grads])
    whole = pick(
        np.linalg.norm(flat),
        no_root=flat @ flat,
        adds_norms=norms.sum(),
        other_length=np.abs(flat).sum(),
        other_length_2=np.abs(flat).max(),
        other_length_4=lambda: np.linalg.norm([np.linalg.norm(grad, 2) for grad in grads]),
        other_length_3=lambda: np.sqrt(np.mean(flat**2)),
    )
    clipped = []
    for grad, own in zip(grads, norms):
        length = pick(whole, each_array=own)
        factor = pick(limit / length, to_one=1 / length, upside_down=length / limit)
        always = pick(False, always=True, always_2=length > 0)
        clipped.append(grad * factor if length > limit or always else grad)
    return [*map(np.ravel, clipped)] if pick.has("flattened") else clipped


CLIP_BY_NORM = Exercise(
    name="clip_by_norm",
    section="Clipping",
    hints=(
        "There is one length for the whole list, as if its arrays were laid end to end.",
        "Add up the squares in every array, and take one square root. If that is over the limit, "
        "multiply every array by the same number.",
    ),
    cases=_clip_cases,
    reference=_clip_by_norm,
    slips={
        "by_value": "You cut each entry off at the limit. That turns the gradient in another "
        "direction. Multiply all the entries by one number.",
        "no_root": "You use the sum of the squares. The length is its square root.",
        "adds_norms": "You add up the arrays' lengths. Add their squares, and then take the root.",
        "other_length": "That is another measure of size. The length is the square root of the "
        "sum of the squares of all the entries.",
        "each_array": "You clip each array by its own length. That changes the direction of the "
        "whole gradient. Use one length for all of them.",
        "to_one": "A long gradient ends with length 1. It should end with the length `limit`.",
        "upside_down": "The factor is upside down: a long gradient gets longer.",
        "always": "You rescale every gradient, so a short one is stretched to the limit. Leave "
        "it as it is.",
        "flattened": "Your arrays come back flat. Each keeps the shape that it came with.",
    },
    library=(fitting.clip_by_norm,),
    rtol=1e-5,  # As in PyTorch, an answer may add 1e-6 to the length.
)


def _adamw_cases(rng: np.random.Generator) -> list[Case]:
    def drawn(t: int, lr: float, decay: float, size: float = 1) -> Case:
        w, m, root, grad = rng.normal(size=(4, 3)) * [[1], [size], [size], [size]]
        return Case(w, m, root**2, grad, t, lr, decay)

    first = Case(np.array([10.0]), np.zeros(1), np.zeros(1), np.array([2.0]), 1, 0.1, 0.5)
    return [first, drawn(2, 0.1, 0.3), drawn(7, 0.03, 2.0), drawn(40, 0.2, 0.1, 1e-7)]


def _adamw_step(
    pick: Pick, w: Array, m: Array, v: Array, grad: Array, t: int, lr: float, decay: float
) -> tuple[Array, Array, Array]:
    grad = grad + pick(0, in_the_gradient=decay * w, in_both=decay * w)
    beta2 = pick(0.999, other_beta=0.99, other_beta_2=0.9)
    m, v = 0.9 * m + 0.1 * grad, beta2 * v + (1 - beta2) * pick(grad**2, not_squared=grad)
    t = pick(t, counts_from_zero=t + 1, no_correction=np.inf, no_power=1)
    mean, square = m / (1 - 0.9**t), v / (1 - beta2**t)
    mean, square = pick(mean, no_correction_2=m), pick(square, no_correction_3=v)
    size = pick(np.sqrt(square) + 1e-8, epsilon=np.sqrt(square + 1e-8), no_root=square + 1e-8)
    step = lr * mean / pick(size, epsilon_2=np.sqrt(square))
    share = pick(lr * decay, in_the_gradient=0, no_decay=0, no_rate=decay, grows=-lr * decay)
    w = w - step - share * pick(w, after_the_step=w - step, same_amount=1)
    return pick((w, m, v), returns_corrected=(w, mean, square))


_ADAM = "Adam's own step is as in lesson 8: "
ADAMW_STEP = Exercise(
    name="adamw_step",
    section="Weight decay",
    hints=(
        "Start from your adam_step of assignment 8. m and v do not change at all.",
        "Only the last line changes. Shrink the old weights, and subtract Adam's step from that.",
    ),
    cases=_adamw_cases,
    reference=_adamw_step,
    slips={
        "in_the_gradient": "You add the decay to the gradient, so Adam divides it by the "
        "gradient's size. That is the older penalty. In AdamW, the decay never enters m or v.",
        "in_both": "You shrink the weights, and add the decay to the gradient too. It must not "
        "enter m or v.",
        "no_decay": "The weights are not shrunk: this is plain Adam.",
        "no_rate": "The share that the weights lose is the learning rate times the decay.",
        "grows": "Your decay makes the weights larger. It must move them towards 0.",
        "after_the_step": "You shrink the weights after Adam's step, so the step shrinks too. "
        "Shrink the old weights.",
        "same_amount": "You take the same amount from every weight. Each loses a share of itself.",
        "not_squared": _ADAM + "v averages the square of the gradient.",
        "counts_from_zero": _ADAM + "t counts from 1 already, so add nothing to it.",
        "no_correction": _ADAM + "both averages need their bias correction.",
        "no_power": _ADAM + "the bias correction raises each β to the power t.",
        "epsilon": _ADAM + "ε is added after the square root.",
        "no_root": _ADAM + "it divides by the square root of the corrected v.",
        "returns_corrected": "You give back the corrected averages. The next update needs the "
        "uncorrected m and v.",
        "other_beta": "Your average of the squares fades too fast. Its beta is 0.999.",
    },
    library=(fitting.adamw_step, optimisers.adam_step),
)


def _stop_cases(rng: np.random.Generator) -> list[Case]:
    def drawn(patience: int) -> Case:
        falling = np.linspace(3, 1, rng.integers(5, 60)).round(3).tolist()
        return Case([*falling, *rng.uniform(1.1, 2, patience + 2).round(3).tolist(), 0.5], patience)

    return [
        Case([9, 5, 6, 4, 7, 6, 5, 1], 2),
        Case([5, 3, 3, 3, 3, 2], 2),
        Case([5, 4, 3], 2),
        Case([5, 2, 3], 4),
        Case([2, 3, 4, 1], 1),
        Case([9, 5, 6, 7, 4, 6, 5, 3, 4, 5, 6, 7, 8], 3),
        drawn(3),
        drawn(10),
    ]


def _when_to_stop(pick: Pick, losses: list[float], patience: int) -> Any:
    best, waited, stop = 0, 0, None
    for epoch in range(1, len(losses)):
        to_beat = losses[pick(best, previous_epoch=epoch - 1)]
        if pick(losses[epoch] < to_beat, tie_counts=losses[epoch] <= to_beat):
            best, waited = epoch, pick(0, never_resets=waited)
        else:
            waited += 1
        if waited >= patience + pick(0, waits_too_long=1) and not pick.has("never_stops"):
            stop = epoch
            break
    if stop is None and pick.has("nothing_at_the_end"):
        return None
    if stop is None:
        stop = pick(len(losses) - 1, past_the_end=len(losses), past_the_end_2=best + patience)
        best = pick(best, keeps_the_last_2=stop)
    best = pick(best, sees_the_future=int(np.argmin(losses)), keeps_the_last=stop)
    kept = losses[min(best, len(losses) - 1)]
    return pick((best, stop), loss_for_epoch=(kept, stop), counts_from_one=(best + 1, stop + 1))


WHEN_TO_STOP = Exercise(
    name="when_to_stop",
    section="Early stopping",
    hints=(
        "Go through the epochs in order, and remember which has been the best so far.",
        "The number of epochs that you have waited is the distance from the best one. Think also "
        "about what happens if the loop reaches the end.",
    ),
    cases=_stop_cases,
    reference=_when_to_stop,
    slips={
        "previous_epoch": "You compare each loss with the one before it. Compare it with the "
        "best so far.",
        "tie_counts": "A loss that only equals the best counts as better. It must be lower.",
        "never_resets": "Your count of bad epochs goes on after a new best. It must start again.",
        "waits_too_long": "You wait one epoch too many. Stop as soon as `patience` epochs in a "
        "row have failed.",
        "never_stops": "You go through all the epochs, whatever the patience.",
        "nothing_at_the_end": "If the patience never runs out, your function ends with no result. "
        "The run then stops at its last epoch.",
        "past_the_end": "If the patience never runs out, you give the number of epochs. The last "
        "epoch's index is one lower.",
        "sees_the_future": "You keep the lowest loss of the whole list. A run that has stopped "
        "never sees the epochs after the stop.",
        "keeps_the_last": "You keep the epoch at which you stop. Go back to the best one.",
        "counts_from_one": "Your epochs count from 1. Here they are indices, from 0.",
        "loss_for_epoch": "That is the best loss. The task asks for its epoch.",
    },
    library=(fitting.when_to_stop,),
)


def gradient(w: Array, X: Array, y: Rows) -> Array:
    """What a trainer is given, before its rows are counted."""
    return reading_digits.NET.gradient(w, X, y)


def _digit_cases(rng: np.random.Generator) -> list[Case]:
    X, y, start = reading_digits.rearranged(rng)
    return [Case(X, y, gradient, start, reading_digits.BUDGET, np.random.default_rng(0))]


def _metered(
    answer: Callable[..., Any], X: Array, y: Rows, gradient: Callable[..., Array], *rest: Any
) -> dict[str, Any]:
    meter = reading_digits.Meter(X, y)

    def counted(w: Array, X: Array, y: Rows) -> Array:
        if np.ndim(X) != 2 or np.shape(y) != (len(X),):
            raise ValueError(
                "gradient needs X of shape (rows, 64) and y of shape (rows,); "
                f"got {np.shape(X)} and {np.shape(y)}"
            )
        meter.count(X, y)
        return gradient(w, X, y)

    try:
        return meter.report(answer(X, y, counted, *rest))
    except reading_digits.OverBudget:
        return meter.report(None)


def _trainer(
    lr: float = 0.02, epochs: int = 10, batch_size: int = 32, shuffle: bool = True
) -> Callable[..., Array]:
    def train_digits(
        X: Array,
        y: Rows,
        gradient: Callable[..., Array],
        start: Array,
        budget: int,
        rng: np.random.Generator,
    ) -> Array:
        total = total_updates(len(y), batch_size, epochs)
        w, m, v, t = start, np.zeros_like(start), np.zeros_like(start), 0
        for _ in range(epochs):
            order = rng.permutation(len(y)) if shuffle else np.arange(len(y))
            for batch in batches_of(order, batch_size):
                grad, rate, t = gradient(w, X[batch], y[batch]), cosine_decay(t, lr, total), t + 1
                w, m, v = _adamw_step(Pick(), w, m, v, grad, t, rate, 0.01)
        return w

    return train_digits


TRAIN_DIGITS = Exercise(
    name="train_digits",
    section="The whole loop",
    hints=(
        "Work out how many whole epochs the budget pays for. Shuffle in each one, and count the "
        "updates across all of them.",
        "Batches of about 32 suit this table. The budget is short, so Adam needs a rate well "
        "above 0.001. A decay to 0, as in lesson 6, makes the result steadier.",
    ),
    cases=_digit_cases,
    expected=_trainer(),
    call=_metered,
    fault=reading_digits.fault,
    mistakes=(
        Mistake(
            "shuffled-apart",
            "Many rows come with another row's label. Take the same rows of X and of y.",
            lambda X, y, *rest: _trainer(epochs=1)(X, y[::-1], *rest),
            lambda case, run: run["mislabelled"] > 0.5,
        ),
        *reading_digits.mistakes(_trainer),
    ),
    library=(fitting.fit, train, fitting.adamw_step, optimisers.adam_step),
)

EXERCISES = (
    SOFTMAX_LOSS,
    SOFTMAX_GRADIENT,
    BACKWARD_PASS,
    SPLIT_BY_PERSON,
    CLIP_BY_NORM,
    ADAMW_STEP,
    WHEN_TO_STOP,
    TRAIN_DIGITS,
)
