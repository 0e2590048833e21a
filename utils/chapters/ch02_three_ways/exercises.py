"""Checks for chapter 2."""

import copy
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, reduce
from typing import Any

import numpy as np

from utils import batching, data
from utils.arrays import Array, Rows
from utils.checks.compare import agrees, difference
from utils.checks.display import kind_of, show
from utils.checks.exercise import Case, Exercise, Mistake, Question, Slip, Slips
from utils.checks.picking import Pick
from utils.models import logistic_gradient, mse_gradient, mse_loss
from utils.scaling import with_ones
from utils.training import train

ONE_RULE = "One rule, three amounts of data"
EPOCHS = "Epochs and shuffling"
JUMPS = "Why the loss jumps about"
RACE = "The race"
UPHILL = "You add the gradient, which points uphill. An update steps against it."
SUMMED = "Your gradient is the sum over the batch. It should be the mean, whatever the batch size."
HALVED = (
    "Your gradient is half the right one. The derivative of a squared residual has a factor of 2."
)
STALE = (
    "Every gradient is taken at the weights that the epoch began with. Each batch should see the "
    "weights that the last update left."
)
EVEN_SPLIT = (
    "You share the rows out evenly, as array_split does. Every batch but the last must have "
    "exactly batch_size rows."
)
RESHAPED = (
    "reshape makes batches of one size, so it works only when batch_size divides n, as it did in "
    "the lesson. Slices can leave a short batch."
)
NO_RATE = "You step by the whole gradient. The learning rate scales every step."
ALL_ROWS = "Each of your updates uses the whole table. It should use only that batch's rows."

Gradient = Callable[[Array, Array, Array], Array]


def _descend(
    w: Array, X: Array, y: Array, gradient: Gradient, batches: Sequence[Any], lr: float
) -> Array:
    return reduce(lambda at, rows: at - lr * gradient(at, X[rows], y[rows]), batches, w)


def _summed(gradient: Gradient) -> Gradient:
    return lambda w, X, y: len(y) * gradient(w, X, y)


def _by_hand(gradient: Gradient = mse_gradient, lr: float = 0.1) -> dict[str, float]:
    X, y = np.array([[1.0], [2], [1], [2]]), np.array([2.0, 2, 4, 6])
    return {
        part: _descend(np.zeros(1), X, y, gradient, list(np.arange(4).reshape(-1, size)), lr)[0]
        for part, size in (("full", 4), ("mini", 2), ("stochastic", 1))
    }


def _without(part: str, parts: dict[str, float]) -> dict[str, float]:
    return {name: value for name, value in parts.items() if name != part}


EPOCH_BY_HAND = Question(
    name="epoch_by_hand",
    section=ONE_RULE,
    hints=(
        "One row's gradient is 2 × residual × feature. A batch's is the mean over its rows.",
        "The three methods make 1, 2 and 4 updates. After each update, use the new w for the "
        "next gradient.",
    ),
    expected=_by_hand,
    rtol=0,
    atol=0.011,
    mistakes=(
        Mistake(
            "stale-weights",
            STALE,
            lambda: _without("full", _by_hand(lambda w, X, y: mse_gradient(0 * w, X, y))),
        ),
        Mistake(
            "sum-for-mean", SUMMED, lambda: _without("stochastic", _by_hand(_summed(mse_gradient)))
        ),
        Mistake("half-gradient", HALVED, lambda: _without("mini", _by_hand(lr=0.05))),
        Mistake(
            "half-steps",
            "Your steps are half as long as they should be. Either the factor of 2 is missing, or "
            "you divide by the table's 4 rows and not by the batch's 2.",
            lambda: {"mini": _by_hand(lr=0.05)["mini"]},
        ),
        Mistake(
            "divides-by-table",
            "You divide by the rows in the table. A batch's gradient is the mean over the rows in "
            "that batch.",
            lambda: {"stochastic": _by_hand(lr=0.1 / 4)["stochastic"]},
        ),
        Mistake("uphill", UPHILL, lambda: _by_hand(lr=-0.1)),
        Mistake(
            "first-update-only",
            "That is the weight after the first update. The epoch goes on until every row is used.",
            lambda: {"mini": 0.6, "stochastic": 0.4},
            section=EPOCHS,
        ),
        Mistake(
            "no-feature",
            "A row's gradient is its residual times 2 times its feature. The feature is missing.",
            lambda: _by_hand(lambda w, X, y: 2 * np.mean(X @ w - y)),
        ),
        Mistake(
            "restarts",
            "That is the last batch's update alone, made from w = 0. Each update starts where the "
            "one before it ended.",
            lambda: {"mini": 1.6, "stochastic": 2.4},
            section=EPOCHS,
        ),
        Mistake(
            "one-update",
            "That is the full batch's result. Smaller batches are not averaged into one update: "
            "each makes its own, from the latest weight.",
            lambda: {"mini": 1.1, "stochastic": 1.1},
            section=EPOCHS,
        ),
        Mistake(
            "no-learning-rate",
            NO_RATE,
            lambda: _by_hand(lr=1),
        ),
        Mistake(
            "halved-sum",
            "You add up residual times feature over the rows. The gradient is twice their mean.",
            lambda: {"full": 2.2},
        ),
    ),
)


def _cut(order: Any, size: int, drop_last: bool = False) -> list[Rows]:
    batches = [order[start : start + size] for start in range(0, len(order), size)]
    return [batch for batch in batches if len(batch) == size or not drop_last]


def _deal(n: int, batch_size: int, rng: np.random.Generator, drop_last: bool = False) -> list[Rows]:
    return _cut(np.argsort(rng.random(n)), batch_size, drop_last)


def _deal_cases(rng: np.random.Generator) -> list[Case]:
    size = int(rng.integers(6, 12))
    n = size * int(rng.integers(7, 9)) + int(rng.integers(3, size))
    tables = [(10, 4), (12, 4), (11, 4), (n, size)]
    drops: list[dict[str, bool]] = [{}, {"drop_last": True}]
    cases = [Case(*table, rng.spawn(1)[0], **drop) for table in tables for drop in drops]
    return [*cases, Case(3, 1, rng.spawn(1)[0]), Case(3, 5, rng.spawn(1)[0])]


def _two_epochs(answer: Callable[..., Any], *args: Any, **kwargs: Any) -> list[Any] | None:
    first = answer(*args, **kwargs)
    return None if first is None else [first, answer(*args, **kwargs)]


def _sizes(batches: Any) -> list[int]:
    return [len(batch) for batch in batches]


DEAL_FLAWS = {
    "not-a-list": "returned {kind}; expected a list of arrays",
    "not-arrays": "returned {shown}; expected one array of integers for each batch",
    "sizes": "returned batches of {sizes} rows; expected {wanted}",
    "from-one": "returned {shown}, and there is no row {n}",
    "no-such-row": "returned {shown}, which has a row outside the table",
    "repeats": "used a row twice in one epoch",
    "unshuffled": "left the rows in the order of the table",
    "same": "gave the same batches on two calls in a row",
    "groups": "put only neighbouring rows together",
    "tail": "dropped the last rows of the table on two calls in a row",
}


def _deal_flaw(case: Case, epochs: Any) -> str | None:
    """The coarsest thing wrong with two epochs' batches, as a key of `DEAL_FLAWS`."""
    n, size, _ = case.args
    unshuffled = _cut(range(n), size, **case.kwargs)
    if epochs is None or not isinstance(epochs[0], list | np.ndarray):
        return "not-a-list"
    for batches in epochs:
        if any(np.ndim(batch) != 1 for batch in batches):
            return "not-arrays"
        if _sizes(batches) != _sizes(unshuffled):
            return "sizes"
        rows = np.concatenate(batches).tolist()
        if not isinstance(rows[0], int):
            return "not-arrays"
        if min(rows) < 0 or max(rows) >= n:
            return "from-one" if min(rows) >= 1 and max(rows) == n else "no-such-row"
        if len(set(rows)) < len(rows):
            return "repeats"
    if n < 40:  # On fewer rows, an honest shuffle could do any of the rest by chance.
        return None
    first, second, plain = (list(map(frozenset, batches)) for batches in [*epochs, unshuffled])
    signs = {
        "unshuffled": first == plain,
        "same": first == second,
        "groups": set(first) == set(plain),
        "tail": n % size >= 3 and max(map(max, first + second)) < n - n % size,
    }
    return next((flaw for flaw, seen in signs.items() if seen), None)


def _deal_fault(case: Case, epochs: Any) -> str | None:
    if (flaw := _deal_flaw(case, epochs)) is None:
        return None
    n, size, _ = case.args
    batches = epochs and epochs[0]
    return DEAL_FLAWS[flaw].format(
        n=n,
        kind=kind_of(batches),
        shown="{shown}" in DEAL_FLAWS[flaw] and show(batches),
        sizes=flaw == "sizes" and show(_sizes(batches)),
        wanted=_sizes(_cut(range(n), size, **case.kwargs)),
    )


def _flaw(name: str) -> Callable[[Case, Any], bool]:
    return lambda case, epochs: _deal_flaw(case, epochs) == name


def _only_neighbours(case: Case, epochs: Any) -> bool:
    size = case.args[1]
    return _deal_flaw(case, epochs) in ("unshuffled", "same", "groups") and all(
        len({row // size for row in batch}) == 1 for batch in epochs[0]
    )


def _slides_by_one(case: Case, epochs: Any) -> bool:
    return all(np.array_equal(first[1:], second[:-1]) for first, second, *_ in epochs)


def _repeats_a_row(case: Case, epochs: Any) -> bool:
    return any(len(set(rows)) < len(rows) for rows in map(np.concatenate, epochs))


def _batch_indices(
    pick: Pick, n: int, size: int, rng: np.random.Generator, drop_last: bool = False
) -> Any:
    drop = pick(
        drop_last, drops_short_batch=True, keeps_short_batch=False, drop_last_swapped=not drop_last
    )
    rng = np.random.default_rng(0) if pick.has("same_every_epoch") else rng
    order = pick(
        rng.permutation(n),
        no_shuffle=np.arange(n),
        cuts_then_shuffles=np.arange(n),
        shuffle_returns_none=None,
        with_replacement=rng.integers(n, size=n),
        drops_before_shuffling=rng.permutation(n - drop * (n % size)),
    )
    order = order + 1 if pick.has("rows_from_one") else order
    if pick.has("reshape", "reshape_by_count"):
        return order.reshape(pick(-1, reshape_by_count=n // size), size)
    starts = pick(
        range(0, n, size),
        empty_batch=range(0, n + 1, size),
        stops_early=range(0, n - size, size),
        overlapping_batches=range(-(-n // size)),
        overlapping_batches_2=range(n),
        first_batch_only=range(1),
        first_batch_skipped=range(size, n, size),
    )
    width = pick(size, one_row_short=size - 1, one_row_long=size + 1)
    batches = [order[start : pick(start + width, size_for_end=width)] for start in starts]
    if count := pick(
        None, even_split=[-(-n // size)], even_split_down=[n // size], size_for_count=[size]
    ):
        batches = np.array_split(order, *count)
    if pick.has("cuts_then_shuffles"):
        batches[: n // size] = [batches[k] for k in rng.permutation(len(batches[: n // size]))]
    if not drop:
        return batches
    return pick(
        batches[: n // size],
        drops_full_batch=batches[:-1],
        only_full_batches=[b for b in batches if len(b) == size],
        only_if_short=batches[: -1 if n % size else None],
    )


def _look_of_the_deal(case: Case, epochs: Any) -> Any:
    """The batches' sizes, and on a table too large for chance, how the rows were shuffled."""
    n, size, _ = case.args
    first, second = ([frozenset(batch) for batch in batches] for batches in epochs)
    if n < 40 or len(first) < 2:
        return {"sizes": _sizes(epochs[0])}
    rows, both = np.concatenate(epochs[0]), frozenset().union(*first, *second)
    overlap = np.array_equal(epochs[0][0][1:], epochs[0][1][:-1])
    return {
        "sizes": _sizes(epochs[0]),
        "in order": np.array_equal(epochs[0][0], epochs[0][0][0] + np.arange(len(epochs[0][0])))
        and first == second,
        "same": first == second,
        "neighbours": all(max(batch) - min(batch) <= size for batch in first if batch),
        "overlap": overlap,
        "repeats": len(set(rows)) < len(rows),
        "from one": not case.kwargs and len(set(rows)) == n and min(both) == 1,
        "tail": _deal_flaw(case, epochs) == "tail",
    }


OVERLAPPING_BATCHES = (
    "Each batch starts one row after the last one did, so they overlap. It should start "
    "where the last one ended."
)

BATCH_INDICES = Exercise(
    name="batch_indices",
    section=EPOCHS,
    hints=(
        "There are two jobs: put the numbers 0 to n - 1 in a random order, then cut that order up.",
        "Batches start at positions 0, batch_size, 2 × batch_size and so on. A slice that runs "
        "past the end just stops there, which gives you the short batch.",
        "With drop_last, leave a batch out only if it really is short.",
    ),
    cases=_deal_cases,
    expected=_deal,
    call=_two_epochs,
    fault=_deal_fault,
    library=(batching.batch_indices, batching.batches_of),
    summary=_look_of_the_deal,
    reference=_batch_indices,
    slips={
        "drops_short_batch": "The rows left over are missing. They make a short batch unless "
        "drop_last is true.",
        "keeps_short_batch": "The short batch is still there when drop_last is true.",
        "drop_last_swapped": "drop_last works backwards here. True means that the short batch is "
        "thrown away.",
        "same_every_epoch": Slip(
            "Every epoch would get the same batches. Draw from the rng that you are given, and "
            "do not seed a new one.",
            symptom=_flaw("same"),
        ),
        "no_shuffle": Slip(
            "The rows are never shuffled, or you cut something other than the shuffled order. On "
            "a sorted table no batch would be a fair sample.",
            symptom=_flaw("unshuffled"),
        ),
        "cuts_then_shuffles": Slip(
            "You cut first and shuffle afterwards, so the same rows always share a batch. "
            "Shuffle all the rows, then cut.",
            symptom=_only_neighbours,
        ),
        "shuffle_returns_none": "rng.shuffle rearranges an array in place and returns None. "
        "rng.permutation returns a shuffled copy.",
        "with_replacement": Slip(
            "Some rows come twice, so others never come. That happens when rows, or batches, are "
            "drawn independently. One epoch cuts up a single shuffle.",
            symptom=_repeats_a_row,
        ),
        "drops_before_shuffling": Slip(
            "You trim the table before you shuffle it, so its last rows are never used. Shuffle "
            "first, and different rows miss out each time.",
            symptom=_flaw("tail"),
        ),
        "rows_from_one": Slip(
            "Your rows count from 1. They will index an array, so they count from 0.",
            symptom=_flaw("from-one"),
        ),
        "reshape": RESHAPED,
        "reshape_by_count": RESHAPED,
        "empty_batch": "Your last batch has no rows. With nothing left over, there is no short "
        "batch.",
        "stops_early": "You stop one batch too soon. The last batch starts before n, and may end "
        "at it.",
        "overlapping_batches": Slip(OVERLAPPING_BATCHES, symptom=_slides_by_one),
        "first_batch_only": "You give back the first batch alone. Is the return inside the loop?",
        "first_batch_skipped": "The first batch is missing. Batches start at position 0.",
        "one_row_short": "Your batches are one row short. A slice already stops before its end.",
        "one_row_long": "Your batches are one row too long. A slice stops before its end, so it "
        "needs no 1 added.",
        "size_for_end": "Only your first batch has any rows. The second number of a slice is "
        "where it ends, not how long it is.",
        "even_split": EVEN_SPLIT,
        "even_split_down": EVEN_SPLIT,
        "size_for_count": "You make batch_size batches. It is the number of rows in each batch.",
        "drops_full_batch": "With drop_last you always take the last batch away. It stays if it "
        "is a full one.",
        "only_full_batches": None,
        "only_if_short": None,
    },
)


def _epoch_cases(rng: np.random.Generator) -> list[Case]:
    X, y = np.array([[1.0], [2], [1]]), np.array([2.0, 2, 4])
    cases = [Case(np.zeros(1), X, y, mse_gradient, [np.array([2, 0]), np.array([1])], 0.1)]
    for gradient, n, size in (mse_gradient, 7, 3), (logistic_gradient, 9, 4), (mse_gradient, 4, 1):
        X, y = with_ones(rng.normal(size=(n, 2))), rng.permutation(n) % 2.0
        lr = round(rng.uniform(0.02, 0.2), 2)
        cases.append(Case(rng.normal(size=3), X, y, gradient, _deal(n, size, rng), lr))
    return cases


def _update(pick: Pick, w: Array, gradient: Array, lr: float, rows: int, n: int) -> Array:
    """One update, from the mean gradient of `rows` of the table's `n`."""
    gradient = gradient * pick(
        1,
        sum_for_mean=rows,
        divides_twice=1 / rows,
        divides_by_table=rows / n,
        divides_by_table_2=1 / n,
    )
    gradient = pick(gradient, half_gradient=gradient / 2, double_gradient=2 * gradient)
    step = pick(lr, no_learning_rate=1, divides_by_the_rate=1 / lr) * gradient
    step = pick(step, uphill=-step)
    return pick(w - step, step_for_weight=-step, step_for_weight_2=step, weights_unchanged=w)


UPDATE_SLIPS: Slips = {
    "sum_for_mean": "Your step is multiplied by the rows in the batch. It should follow "
    "their mean gradient, whatever the batch size.",
    "divides_twice": "You divide by the batch's rows, but the gradient is already a mean.",
    "divides_by_table": "You divide a batch's gradient by the rows in the table. It is the "
    "mean over the rows in that batch, and needs no more.",
    "half_gradient": HALVED,
    "double_gradient": "You double the gradient. It has its factor of 2 already.",
    "no_learning_rate": NO_RATE,
    "divides_by_the_rate": "You divide the gradient by the learning rate. A step is the two "
    "multiplied.",
    "uphill": UPHILL,
    "step_for_weight": "Your new weights are the step alone. An update takes the step from "
    "the old weights.",
    "weights_unchanged": "The weights come back as they went in. Is the result of each "
    "update kept, and is that what you return?",
}


def _run_epoch(
    pick: Pick, w: Array, X: Array, y: Array, gradient: Gradient, batches: Any, lr: float
) -> Array:
    start = w = pick(w, starts_at_zero=0 * w)
    gradient, done = pick(gradient, fixed_gradient=mse_gradient), 0
    batches = pick(
        batches,
        first_batch_only=batches[:1],
        last_batch_only=batches[-1:],
        skips_a_batch=batches[1:],
        skips_a_batch_2=batches[:-1],
        backwards=batches[::-1],
        row_by_row=lambda: _cut(np.concatenate(batches), 1),
        table_order=lambda: _cut(np.arange(len(y)), len(batches[0])),
        position_for_rows=lambda: _cut(np.arange(len(batches)), 1),
    )
    for rows in batches:
        rows = pick(rows, whole_table=np.arange(len(y)), first_batch_again=batches[0])
        at = pick(w, stale_weights=start, one_update=start)
        in_table_order, done = y[done : done + len(rows)], done + len(rows)
        labels = pick(
            y[rows], whole_y=y, labels_not_picked=y[: len(rows)], labels_not_picked_2=in_table_order
        )
        g = gradient(at, X[rows], labels) / pick(1, one_update=len(batches))
        w = _update(pick, w, g / pick(1, divides_by_batches=len(batches)), lr, len(rows), len(y))
    return w


RUN_EPOCH = Exercise(
    name="run_epoch",
    section=EPOCHS,
    hints=(
        "One batch makes one update. What has to be picked out of X and y for it?",
        "Call the gradient that you were given, on the current weights and that batch's rows. It "
        "is already a mean.",
        "Each update starts from the result of the last. Make a new array each time, so that the "
        "caller's w stays as it was.",
    ),
    cases=_epoch_cases,
    library=(train,),
    reference=_run_epoch,
    slips={
        **UPDATE_SLIPS,
        "fixed_gradient": "You always use the squared-error gradient. Call the one that is "
        "passed in: it may belong to another loss.",
        "first_batch_only": "You stop after the first batch. Is the return inside the loop?",
        "last_batch_only": "Only the last batch has any effect. Either the update stands after "
        "the loop, or each update starts again from the same weights.",
        "backwards": "You take the batches from last to first. Take them in the order given.",
        "skips_a_batch": "The first or the last batch makes no update. Your loop must visit "
        "every batch.",
        "row_by_row": "You update once for each row. All the rows of a batch share one update.",
        "table_order": "You use only each batch's size or position, and read the table in its "
        "own order. A batch holds the numbers of the rows to use.",
        "position_for_rows": "You use a batch's position in the list as a row number. The batch "
        "itself holds the numbers of the rows to use.",
        "whole_table": ALL_ROWS,
        "first_batch_again": "Every update uses the first batch. Each turn of the loop should "
        "take the next.",
        "stale_weights": STALE,
        "one_update": "You average the batches' gradients and move once. Each batch makes its "
        "own update.",
        "whole_y": "You pick the batch's rows from X, but pass all of y. The same rows must pick "
        "from both.",
        "labels_not_picked": "The rows of X and the rows of y are picked differently. The same "
        "rows must pick from both.",
        "starts_at_zero": "You start from zeros. The epoch goes on from the weights that it is "
        "given.",
        "divides_by_batches": "You divide each step by the number of batches. Each batch makes a "
        "whole update of its own.",
    },
)


def _loss_cases(rng: np.random.Generator) -> list[Case]:
    size, full = int(rng.integers(8, 65)), int(rng.integers(3, 7))
    sizes = [size] * full + [int(rng.integers(1, size // 2))]
    return [
        Case([1.0, 2.0, 6.0], [4, 4, 2]),
        Case([3.0, 5.0], [8, 8]),
        Case([0.5], [7]),
        Case(rng.uniform(0.2, 4, full + 1).round(3).tolist(), sizes),
    ]


def _epoch_loss(pick: Pick, batch_losses: Any, batch_sizes: Any) -> Any:
    if pick.has("multiplies_lists"):
        return batch_losses * batch_sizes
    losses, sizes = np.array(batch_losses), np.array(batch_sizes)
    if pick.has("arguments_swapped"):
        losses, sizes = sizes, losses
    losses = pick(losses, squared_again=losses**2)
    totals = pick(
        losses * sizes,
        means_as_totals=losses,
        sizes_added=losses + sizes,
        one_size_for_all=losses * sizes[0],
        sizes_squared=losses * sizes**2,
    )
    total = pick(
        totals.sum(),
        last_total_only=totals[-1],
        first_total_only=totals[0],
        not_added_up=totals,
        last_batch_left_out=totals[:-1].sum(),
        first_batch_left_out=totals[1:].sum(),
    )
    rows = pick(
        sizes.sum(),
        total=1,
        divides_by_batches=len(sizes),
        divides_by_one_fewer=sizes.sum() - 1,
        counts_full_batches=len(sizes) * sizes[0],
        averages_twice=len(sizes) * sizes.sum(),
        divides_by_one_batch=sizes[0],
        divides_by_one_batch_2=sizes[-1],
    )
    return pick(
        total / rows,
        plain_mean=lambda: losses.mean(),
        sum_of_means=losses.sum(),
        last_batch=losses[-1],
        divides_each_loss=lambda: np.mean(losses / sizes),
        divides_each_loss_2=lambda: np.sum(losses / sizes) / rows,
        adds_divided_losses=lambda: np.sum(losses / sizes),
    )


EPOCH_LOSS = Exercise(
    name="epoch_loss",
    section=JUMPS,
    hints=(
        "A batch's loss is a mean. What was the total of its rows' losses?",
        "Recover each batch's total, and take one mean over all the rows.",
    ),
    cases=_loss_cases,
    reference=_epoch_loss,
    slips={
        "multiplies_lists": "The arguments are lists, and * does not pair up two lists as it "
        "does two arrays.",
        "arguments_swapped": "You divide by the sum of the losses, as if they were the weights "
        "of the mean. It is the sizes that are.",
        "means_as_totals": "You treat each batch loss as a total over its rows. It is already "
        "their mean.",
        "one_size_for_all": "You multiply every loss by the first batch's size. Each has its own.",
        "sizes_added": "You add each batch's size to its loss. A batch's total is its mean times "
        "its size.",
        "sizes_squared": "You multiply by each batch's size twice. Once turns its mean into its "
        "total.",
        "last_total_only": "Only the last batch's total is kept. In a loop, add each one to the "
        "sum. A plain = replaces what was there.",
        "first_total_only": "Only the first batch counts. Is the return inside the loop?",
        "not_added_up": "That is one number for each batch. Add them up, to get one for the epoch.",
        "last_batch_left_out": "The last batch's loss is left out. A range already stops one "
        "short of its end.",
        "first_batch_left_out": "The first batch's loss is left out. Positions count from 0.",
        "total": "You do not divide the total over all the rows. The epoch loss is their mean.",
        "divides_by_batches": "You divide the rows' total by the number of batches, not the "
        "number of rows.",
        "counts_full_batches": "You divide as if every batch were full. The last may hold fewer "
        "rows.",
        "averages_twice": "Weighting by each batch's share of the rows already makes a mean. You "
        "then divide again, by the number of batches.",
        "divides_by_one_batch": "You divide by the size of one batch. The mean is over all the "
        "epoch's rows.",
        "plain_mean": "Every batch counts equally in your mean, so each row of the short batch "
        "counts for more than the others.",
        "sum_of_means": "You add the batch losses up, so the result grows with the number of "
        "batches.",
        "last_batch": "That is the last batch's loss, which is often the noisiest of all.",
        "divides_each_loss": "You divide each batch's loss by its size, but it is already a "
        "mean. A larger batch should count for more, not less.",
        "adds_divided_losses": "You divide each batch's loss by its size, and add them up. Each "
        "is already a mean, and a larger batch should count for more.",
        "squared_again": "You square the batch losses. Each is a mean of squares already.",
        "divides_by_one_fewer": "You divide by one fewer than the rows. A mean divides by their "
        "number itself.",
    },
)


def _smoothing_cases(rng: np.random.Generator) -> list[Case]:
    small = np.array([8.0, 2, 5, 2, 11])
    fresh = Case(rng.uniform(0.2, 4, rng.integers(9, 13)).round(2), int(rng.integers(3, 6)))
    return [Case(small, 3), Case(small, 1), Case(small, 7), fresh, Case(np.array([7, 2, 4]), 2)]


def _smoothed_losses(pick: Pick, batch_losses: Array, window: int) -> Any:
    divides, means = not pick.has("not_divided"), []
    if mode := pick(None, convolve_valid="valid", convolve_same="same", convolve_full="full"):
        return np.convolve(batch_losses, np.ones(window) / (window if divides else 1), mode)
    losses, n = batch_losses.astype(float), len(batch_losses)
    for t in pick(
        range(n),
        full_windows_only=range(window - 1, n),
        first_left_out=range(1, n),
        last_left_out=range(n - 1),
    ):
        start = (
            t
            + 1
            - pick(
                window,
                window_too_long=window + 1,
                leaves_out_current=window + 1,
                window_one_short=window - 1,
                never_forgets=t + 1,
            )
        )
        start = pick(
            max(0, start),
            negative_start=start,
            min_for_max=min(0, start),
            skips_the_first_loss=max(1, start),
        )
        end = pick(t + 1, window_too_short=t, leaves_out_current=t, one_ahead=t + 2)
        start, end = pick(
            (start, end),
            looks_ahead=(t, t + window),
            centred=(max(0, t - window // 2), t + window // 2 + 1),
        )
        part = losses[pick(slice(start, end), newest_dropped=slice(min(end, window)))]
        count = pick(
            len(part),
            divides_by_window=window,
            divides_by_position=t + 1,
            divides_by_position_2=t,
            divides_by_all=n,
        )
        part = pick(part, sum_never_forgets=losses[:end])
        means.append(part.sum() / (np.float64(count) if divides else 1))
        means[-1] = np.median(part) if pick.has("median_for_mean") else means[-1]
        losses[t] = pick(losses[t], feeds_back=means[-1])
    early = min(window - 1, len(means))
    means[:early] = pick(means[:early], early_blank=[np.nan] * early, early_blank_2=[0.0] * early)
    return [block.mean() for block in _cut(losses, window)] if pick.has("blocks") else means


def _only_the_start(case: Case, got: Any) -> bool:
    right, full = _smoothed_losses(Pick(), *case.args), case.args[1] - 1
    return np.shape(got) == np.shape(right) and np.allclose(got[full:], right[full:])


SMOOTHED_LOSSES = Exercise(
    name="smoothed_losses",
    section=JUMPS,
    hints=(
        "For a window of 3, write down which positions go into entries 0, 1, 2 and 3.",
        "A slice stops before its end, and a negative start counts from the back of the array. "
        "Both matter here.",
    ),
    cases=_smoothing_cases,
    reference=_smoothed_losses,
    slips={
        "not_divided": "You add up the losses in each window, and do not divide by their number.",
        "convolve_valid": "This mode of convolve keeps only full windows, so the first entries "
        "are missing. Until the window is full, average what there is.",
        "convolve_same": "This mode of convolve centres the window, so it looks ahead, and pads "
        "both ends with zeros. The window should end at the current loss.",
        "convolve_full": "Left to itself, convolve pads both ends with zeros and runs on past "
        "the last loss. Give one mean for each loss, over losses that exist.",
        "full_windows_only": "The first entries are missing. Until the window is full, average "
        "what there is.",
        "first_left_out": "The first entry is missing. It is the first loss, on its own.",
        "last_left_out": "The last entry is missing. There is one for each loss.",
        "window_too_long": "You average one loss too many. The current one is part of the window.",
        "leaves_out_current": "Your window stops just before the current loss. It should end "
        "with it.",
        "window_one_short": "Your window starts one place too late, so it holds one loss too few.",
        "never_forgets": "You average everything so far, so the high early losses never leave "
        "the window.",
        "negative_start": "Near the start your slice begins at a negative position, which counts "
        "from the end of the array. It should begin no earlier than 0.",
        "min_for_max": "Your window starts at 0 or earlier. To keep a position from going below "
        "0, take the larger of the two.",
        "skips_the_first_loss": "Your windows never include the first loss. Positions count from "
        "0.",
        "window_too_short": "A slice stops before its end, so your window leaves out the current "
        "loss.",
        "one_ahead": "Your window ends one place after the current loss. It should end with it.",
        "looks_ahead": "Your window runs forwards, into losses that have not happened yet.",
        "centred": "Your window is centred, so it takes in losses that have not happened yet.",
        "divides_by_window": "Your first entries are too low: you divide by the whole window "
        "before that many losses exist. It would look as if the loss rose at the start.",
        "divides_by_position": "You divide by the number of losses so far. Divide by the number "
        "in the window.",
        "divides_by_all": "You divide by the length of the whole array. Divide by the number of "
        "losses in the window.",
        "median_for_mean": "You take each window's median. The task asks for its mean.",
        "feeds_back": "You write each mean into the array that you are reading, so later windows "
        "average means, not losses. Keep the results apart.",
        "blocks": "You give one mean for each block of losses. The window slides along by one, "
        "so there are as many results as losses.",
        "newest_dropped": "Once your window is full it never moves, because the loss that leaves "
        "is the newest. It should be the oldest.",
        "early_blank": "Your first entries are left blank. Until the window is full, average what "
        "there is.",
        "sum_never_forgets": "Your sum keeps every loss so far. As one loss joins the window, the "
        "oldest must leave it.",
    },
    mistakes=(
        Mistake(
            "wrong-start",
            "Every full window is right, but the entries before the first one are not. Each of "
            "those is the mean of all the losses so far.",
            lambda x, k: np.where(np.arange(len(x)) < k - 1, x, _smoothed_losses(Pick(), x, k)),
            _only_the_start,
        ),
    ),
)


@cache
def _penguins() -> tuple[Array, Array]:
    penguins = data.penguin_mass()
    return penguins.X, penguins.y


def _fit_cases(rng: np.random.Generator) -> list[Case]:
    X, y = np.array([[1.0], [2], [1]]), np.array([2.0, 2, 4])
    rows, lr = rng.permutation(333)[:50], round(rng.uniform(0.02, 0.09), 3)
    birds, masses = _penguins()
    return [
        Case(X, y, 3, 3, 0.1, rng.spawn(1)[0]),
        Case(birds[rows], masses[rows], 16, 2, lr, rng.spawn(1)[0]),
        Case(birds, masses, 111, 2, lr, rng.spawn(1)[0]),
    ]


def _fit_minibatch(
    pick: Pick,
    X: Array,
    y: Array,
    batch_size: int,
    epochs: int,
    lr: float,
    rng: np.random.Generator,
) -> Any:
    n, d = X.shape
    start = w = pick(np.zeros(d), starts_at_one=lambda: np.ones(d))
    order = rng.permutation(n) if pick.has("shuffles_once") else np.arange(n)
    losses = pick([mse_loss(w, X, y)], no_first_loss=[])
    for _ in range(
        pick(epochs, one_epoch=1, one_epoch_short=epochs - 1, one_epoch_extra=epochs + 1)
    ):
        if not pick.has("no_shuffle", "shuffles_once"):
            order = pick(np.arange(n), reshuffles=order)[rng.permutation(n)]
        labels = (
            y[rng.permutation(n)]
            if pick.has("shuffles_apart")
            else pick(y[order], shuffles_x_only=y)
        )
        places = _cut(np.arange(n), batch_size, pick.has("drops_short_batch"))
        places = pick(
            places,
            first_batch_only=places[:1],
            last_batch_only=places[-1:],
            last_batch_lost=places[:-1],
            whole_table=[np.arange(n)] * len(places),
        )
        if pick.has("overlapping_batches"):
            places = [np.arange(n)[k : k + batch_size] for k in range(len(places))]
        w = before = pick(w, restarts=start)
        seen = []
        for place in places:
            rows = order[place]
            g = mse_gradient(pick(w, stale_weights=before), X[rows], labels[place])
            w = _update(
                pick, w, g * pick(1, divides_by_batch_size=len(rows) / batch_size), lr, len(rows), n
            )
            seen.append(w)
        if pick.has("last_batch_loss"):
            losses.append(mse_loss(w, X[rows], labels[place]))
        else:
            moments = pick([w], loss_per_update=seen, loss_before_the_epoch=[before])
            losses += [mse_loss(weights, X, y) for weights in moments]
    losses = pick(losses, no_last_loss=losses[:-1], loss_after_the_loop=[*losses[:1], *losses[-1:]])
    return pick((w, losses), pair_swapped=(losses, w), weights_only=w, losses_only=losses)


@lru_cache(64)
def _sound_fits(case: Case) -> list[tuple[Array, list[float]]]:
    """Shuffling the last epoch's order again is as sound as shuffling afresh, so both pass."""
    return [_fit_minibatch(Pick(keys), *copy.deepcopy(case.args)) for keys in ([], ["reshuffles"])]


def _fit_fault(case: Case, got: Any) -> str | None:
    found = [difference(got, fit, 1e-6, 1e-12) for fit in _sound_fits(case)]
    return f"returned {found[0]}" if all(found) else None


def _weights_right(case: Case, got: Any) -> bool:
    return len(got) == 2 and any(agrees(got[0], w, 1e-6, 1e-12) for w, _ in _sound_fits(case))


def _starts_elsewhere(case: Case, got: Any) -> bool:
    losses = _sound_fits(case)[0][1]
    return np.shape(got[1]) == np.shape(losses) and not np.isclose(got[1][0], losses[0])


FIT_MINIBATCH = Exercise(
    name="fit_minibatch",
    section=EPOCHS,
    hints=(
        "You need one loop inside another. For each line, ask: once, once an epoch, or once a "
        "batch?",
        "Once: the zero weights and the first loss. Once an epoch: the shuffle and, at the end, "
        "the loss on all the rows. Once a batch: the update.",
        "If only a full batch comes out right, look at the shuffle: exactly one call of "
        "rng.permutation in each epoch, and no other use of rng.",
    ),
    cases=_fit_cases,
    fault=_fit_fault,
    library=(train, batching.batch_indices),
    reference=_fit_minibatch,
    slips={
        **UPDATE_SLIPS,
        "starts_at_one": "Your weights start at 1. The task starts them at zero.",
        "shuffles_once": "You shuffle once, so every epoch has the same batches. Shuffle before "
        "each.",
        "no_first_loss": "The loss from before any update is missing.",
        "one_epoch": "You stop after the first epoch. Is the return inside the loop?",
        "one_epoch_short": "You run one epoch too few.",
        "one_epoch_extra": "You run one epoch too many. The extra loss is the one from before "
        "any update, which needs no epoch.",
        "no_shuffle": "Your batches follow the order of the table. Either there is no shuffle, "
        "or its result is not used.",
        "reshuffles": None,
        "shuffles_apart": "X and y get a shuffle each, so penguins are paired with other "
        "penguins' masses. One order must serve both.",
        "shuffles_x_only": "X is shuffled and y is not, so penguins are paired with other "
        "penguins' masses. One order must serve both.",
        "drops_short_batch": "The rows left over at the end of each epoch make no update.",
        "first_batch_only": "Each epoch makes one update, on its first batch. It should go on "
        "until every row is used.",
        "last_batch_only": "Only the last batch of each epoch makes an update. Is the update "
        "inside the loop over batches?",
        "last_batch_lost": "The last batch of each epoch makes no update, even when it is full. "
        "The last batch starts before n, and may end at it.",
        "whole_table": ALL_ROWS,
        "overlapping_batches": OVERLAPPING_BATCHES,
        "restarts": "The weights go back to zero at each epoch. They should carry on.",
        "stale_weights": STALE,
        "divides_by_batch_size": "You divide by batch_size even for the short batch, which has "
        "fewer rows than that.",
        "last_batch_loss": "You record the loss on the epoch's last batch, not on all the rows.",
        "loss_per_update": "You record a loss after every update. One for each epoch is wanted.",
        "loss_before_the_epoch": "You record each epoch's loss before its updates, so the first "
        "loss comes twice. Record it after them.",
        "no_last_loss": "You record the loss before each epoch, so the one after the last epoch "
        "is missing.",
        "loss_after_the_loop": "You record only the first loss and the last. Is the line that "
        "records inside the loop over epochs?",
        "pair_swapped": "Your two results are in the other order. The weights come first.",
        "weights_only": "You give back only the weights. Give the list of losses with them, as a "
        "pair.",
        "losses_only": "You give back only the losses. Give the weights first, and the losses "
        "with them, as a pair.",
    },
    mistakes=(
        Mistake(
            "other-losses",
            "The weights are right, but the losses are not. Each should be the mean squared error "
            "over all the rows, with the weights of that moment: once at the start, and once "
            "after each epoch.",
            lambda *args: (_fit_minibatch(Pick(), *args)[0], [1.0]),
            _weights_right,
        ),
        Mistake(
            "wrong-first-loss",
            "Your first loss is already wrong. It should be the mean squared error over all the "
            "rows, with every weight at zero, before any update.",
            lambda X, y, *rest: _fit_minibatch(Pick(), X, y + 1, *rest),
            _starts_elsewhere,
        ),
    ),
)

UPDATES_NEEDED = {1: 30_000, 500: 200, 1_000_000: 40}


def _milliseconds(size: int, fixed: float) -> float:
    return UPDATES_NEEDED[size] * (fixed + size / 10_000)


CHOOSE_A_METHOD = Question(
    name="choose_a_method",
    section=RACE,
    hints=(
        "Make a table with a line for each batch size: its rows, and its time on each machine.",
        "The time of one update is the fixed cost plus the cost of its rows. Multiply that by "
        "the number of updates.",
    ),
    expected=lambda: {
        "rows": 200 * 500,
        "milliseconds": _milliseconds(500, 0.02),
        "metered": min(UPDATES_NEEDED, key=lambda size: size * UPDATES_NEEDED[size]),
        "laptop": min(UPDATES_NEEDED, key=lambda size: _milliseconds(size, 0.02)),
        "network": min(UPDATES_NEEDED, key=lambda size: _milliseconds(size, 200)),
    },
    mistakes=(
        Mistake(
            "updates-as-epochs",
            "An update reads one batch, not the whole table.",
            lambda: {"rows": 200 * 1_000_000, "milliseconds": 200 * 100.02},
            section=ONE_RULE,
        ),
        Mistake(
            "no-fixed-cost",
            "You count only the rows. Every update also pays the fixed cost.",
            lambda: {"milliseconds": 10.0, "laptop": 1, "network": 1},
            section="Vectorisation",
        ),
        Mistake(
            "no-row-cost",
            "You count only the updates. A large batch makes few of them, but each is costly.",
            lambda: {"milliseconds": 4.0, "metered": 1_000_000, "laptop": 1_000_000},
            section="Vectorisation",
        ),
        Mistake(
            "one-update",
            "That is for one update. The run makes many.",
            lambda: {"rows": 500, "milliseconds": 0.07},
        ),
        Mistake(
            "fixed-cost-once",
            "You pay the fixed cost once for the run. It is paid at every update.",
            lambda: {"milliseconds": 10.02},
            section="Vectorisation",
        ),
        Mistake(
            "always-mini-batch",
            "Mini-batch is the usual choice, but it does not win on every budget. Work out this "
            "cost for all three.",
            lambda: {"metered": 500, "network": 500},
        ),
        Mistake(
            "one-row-per-update",
            "You pay for one row in each update. Every row of the batch adds its cost.",
            lambda: {"milliseconds": 4.02},
            section="Vectorisation",
        ),
        Mistake(
            "rows-paid-once",
            "You pay for one batch's rows in the whole run. Every update reads a batch.",
            lambda: {"milliseconds": 4.05},
            section="Vectorisation",
        ),
        Mistake(
            "in-seconds",
            "That is in seconds. Give milliseconds.",
            lambda: {"milliseconds": 0.014},
        ),
        Mistake(
            "updates-for-size",
            "That is the method's number of updates. Name it by its batch size.",
            lambda: {"metered": 30_000, "laptop": 200, "network": 40},
        ),
        Mistake(
            "updates-for-rows",
            "That is the number of updates. Each of them reads a whole batch.",
            lambda: {"rows": 200},
        ),
        Mistake(
            "whole-table",
            "That is the size of the table. This run arrives before it has read it all.",
            lambda: {"rows": 1_000_000},
        ),
    ),
)

EXERCISES = (
    EPOCH_BY_HAND,
    BATCH_INDICES,
    RUN_EPOCH,
    EPOCH_LOSS,
    SMOOTHED_LOSSES,
    FIT_MINIBATCH,
    CHOOSE_A_METHOD,
)
