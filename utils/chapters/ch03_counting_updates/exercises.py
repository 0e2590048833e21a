"""Checks for chapter 3."""

from math import ceil
from typing import Any

import numpy as np

from utils import batching
from utils.checks.exercise import Case, Exercise, Mistake, Question, Slip, Slips
from utils.checks.picking import Pick


def _sizes(n: int, batch_size: int, drop_last: bool = False) -> list[int]:
    sizes = [len(range(n)[start : start + batch_size]) for start in range(0, n, batch_size)]
    return [size for size in sizes if size == batch_size or not drop_last]


def _count(n: int, batch_size: int, drop_last: bool = False) -> int:
    return len(_sizes(n, batch_size, drop_last))


def _total(n: int, batch_size: int, epochs: int, drop_last: bool = False) -> int:
    return sum([_count(n, batch_size, drop_last)] * epochs)


def _shared_out(sizes: list[int], n: int, batch_size: int) -> bool:
    """Whether all the rows are there, in batches that are evened out or too large."""
    if n < batch_size:
        return list(sizes) in ([], [n])
    evened = max(sizes) - min(sizes) <= 1 and len(sizes) == _count(n, batch_size)
    return sum(sizes) == n and (evened or max(sizes) > batch_size)


def _tables(rng: np.random.Generator) -> list[tuple[int, int]]:
    """Fresh (n, batch_size): one row over, one row short, an exact fit, and any other."""
    size, full = int(rng.integers(7, 65)), int(rng.integers(3, 30))
    return [(full * size + extra, size) for extra in (1, size - 1, 0, int(rng.integers(2, size)))]


def _epoch_cases(rng: np.random.Generator) -> list[Case]:
    tables = [(105, 20), (100, 20), (115, 20), (7, 1), (7, 7), (7, 10), *_tables(rng)]
    return [case for t in tables for case in (Case(*t), Case(*t, drop_last=True))]


def _total_cases(rng: np.random.Generator) -> list[Case]:
    runs = [(105, 20, 3), (100, 20, 3), (115, 20, 10), (7, 1, 2), (7, 10, 4), (105, 20, 0)]
    runs += [(*table, int(rng.integers(2, 40))) for table in _tables(rng)]
    return [case for run in runs for case in (Case(*run), Case(*run, drop_last=True))]


def _needed_cases(rng: np.random.Generator) -> list[Case]:
    goals = [(13, 105, 20), (12, 105, 20), (30, 105, 20), (10, 100, 20), (1, 105, 20), (0, 105, 20)]
    goals += [(11, 100, 20), (11, 115, 20), (25, 115, 20), (100, 115, 20), (61, 105, 20)]
    goals += [(int(rng.integers(100, 3000)), *table) for table in _tables(rng)]
    cases = [case for goal in goals for case in (Case(*goal), Case(*goal, drop_last=True))]
    return [*cases, Case(3, 7, 10)]


def _position_cases(rng: np.random.Generator) -> list[Case]:
    fresh = [Case(int(rng.integers(50, 500)), *table) for table in _tables(rng)]
    small = [Case(step, 105, 20) for step in (7, 0, 5, 6, 17, 4, 130)]
    return [*small, Case(10, 100, 20), Case(11, 115, 20), *fresh]


def _accumulated_cases(rng: np.random.Generator) -> list[Case]:
    runs = [(105, 20, 4, 3), (160, 20, 4, 3), (85, 20, 4, 5), (105, 20, 1, 2), (30, 20, 4, 5)]
    runs += [(95, 20, 4, 2), (135, 20, 3, 2), (135, 20, 4, 5)]
    runs += [(*t, int(rng.integers(2, 9)), int(rng.integers(2, 20))) for t in _tables(rng)]
    return [Case(*run) for run in runs]


ONE_BATCH = "One batch, one update"
LAST_BATCH = "The last batch"
FORMULAS = "The four formulas"
PROGRESS_BAR = "Reading a progress bar"
DROPS_SHORT = (
    "You count only the full batches. Where the short batch is kept, the rows left over make one "
    "more in every epoch."
)
KEEPS_SHORT = (
    "You count the short batch even when drop_last is true. Dropped, it makes no update. If you "
    "call another function, pass drop_last on to it."
)
SWAPPED = "drop_last works backwards here. True means that the short batch is thrown away."
ROUNDS_ONCE = (
    "You round once, over all the epochs, as if left-over rows were carried into the next epoch. "
    "Every epoch cuts its own batches, so count one epoch first."
)
ONE_SHORT_BATCH = "You allow for one short batch in the whole run. Every epoch ends with one."
ONE_EPOCH = "That is the count for one epoch. Every epoch makes that many updates again."
FRACTION = "A short batch is a whole batch, not part of one, so the count is a whole number."
DROPS_FULL = (
    "With drop_last you always take one batch away. Only a short batch is dropped: when the "
    "batch size divides n, the last batch is full and stays."
)
DROPS_TWICE = (
    "With drop_last you lose a full batch as well. Rounding down has already left the short one "
    "out, so there is nothing more to take away."
)

COUNTS_BY_HAND = Question(
    name="counts_by_hand",
    section=FORMULAS,
    hints=(
        "One batch processed is one update. For each part, ask how many batches one epoch has.",
        "Divide the rows by the batch size. Is anything left over, and is it kept? Settle that "
        "for one epoch before you multiply by the epochs.",
    ),
    expected=lambda: {
        "a": _total(1030, 1030, 4),
        "b": _total(1030, 1, 4),
        "c": _total(1030, 50, 4),
        "d": _total(1030, 50, 4, drop_last=True),
        "e": _sizes(1030, 50)[-1],
    },
    mistakes=(
        Mistake(
            "one-epoch-only",
            ONE_EPOCH,
            lambda: {"a": 1, "b": 1030, "c": 21, "d": 20},
        ),
        Mistake(
            "methods-swapped",
            "Full batch uses every row for one update. Stochastic makes an update for each row.",
            lambda: {"a": 4 * 1030, "b": 4},
            section=ONE_BATCH,
        ),
        Mistake("drops-short-batch", DROPS_SHORT, lambda: {"c": 4 * 20}, section=LAST_BATCH),
        Mistake(
            "keeps-short-batch",
            "You count the short batch. Dropped, it makes no update.",
            lambda: {"d": 4 * 21},
            section=LAST_BATCH,
        ),
        Mistake("drops-twice", DROPS_TWICE, lambda: {"d": 4 * 19}, section=LAST_BATCH),
        Mistake("one-short-batch", ONE_SHORT_BATCH, lambda: {"c": 4 * 20 + 1, "d": 4 * 21 - 1}),
        Mistake("rounds-once", ROUNDS_ONCE, lambda: {"c": ceil(4120 / 50), "d": 4120 // 50}),
        Mistake("fraction", FRACTION, lambda: {"c": 4120 / 50, "d": 4120 / 50}),
        Mistake(
            "rows-missing",
            "That is how many rows the last batch lacks, or how many full batches come before it. "
            "How many rows does it hold?",
            lambda: {"e": -1030 % 50},
            section=LAST_BATCH,
        ),
        Mistake(
            "last-batch-full",
            "The batch size does not divide the rows, so the last batch cannot be a full one.",
            lambda: {"e": 50},
            section=LAST_BATCH,
        ),
        Mistake(
            "left-over-from-all-epochs",
            "That adds up the short batches of all the epochs. How many rows are in one?",
            lambda: {"e": 4 * 30},
        ),
        Mistake(
            "fraction-for-rows",
            "That is the share of a batch that is left over. How many rows is it?",
            lambda: {"e": 30 / 50},
            section=LAST_BATCH,
        ),
    ),
)


def _kept(pick: Pick, n: int, size: int) -> Any:
    """The batches of one epoch, with the short one."""
    full, left_over = divmod(n, size)
    return pick(
        ceil(n / size),
        drops_short_batch=full,
        extra_batch=full + 1,
        rounds_to_nearest=round(n / size),
        adds_left_over_rows=full + left_over,
        fraction=n / size,
        short_batch_counted_twice=ceil(n / size) + (left_over > 0),
        left_over_test_reversed=full + (left_over == 0),
    )


LEFT_OVER_TEST_REVERSED = (
    "You add a batch when no rows are left over, and none when some are. The test is the "
    "wrong way round."
)

KEPT_SLIPS: Slips = {
    "drops_short_batch": DROPS_SHORT,
    "extra_batch": "You add a short batch even when no rows are left over. When the batch "
    "size divides n, there is none.",
    "rounds_to_nearest": "You round the batches to the nearest whole number. Even one "
    "left-over row makes a batch, however small a fraction of the batch size it is.",
    "adds_left_over_rows": "You add the number of rows left over. Together they make just "
    "one batch.",
    "fraction": FRACTION,
    "short_batch_counted_twice": "You count the short batch twice. Rounding up has counted "
    "it already.",
    "left_over_test_reversed": LEFT_OVER_TEST_REVERSED,
}


def _dropped(pick: Pick, n: int, size: int, drop_last: bool) -> Any:
    """The batches of one epoch."""
    full, left_over = divmod(n, size)
    dropped = pick(
        full,
        drops_full_batch=ceil(n / size) - 1,
        drops_twice=full - 1,
        drops_short_and_full=full - (left_over > 0),
        fraction_not_dropped=n / size,
        dropped_to_nearest=round(n / size),
    )
    drop = pick(drop_last, keeps_short_batch=False, drop_last_swapped=not drop_last)
    count = dropped if drop else _kept(pick, n, size)
    return _counted(
        pick, pick(count, always_one_more=full + 1, always_to_nearest=round(n / size)), n, size
    )


DROPPED_SLIPS: Slips = {
    "drops_full_batch": DROPS_FULL,
    "drops_twice": DROPS_TWICE,
    "drops_short_and_full": DROPS_TWICE,
    "fraction_not_dropped": "With drop_last you keep the fraction of a batch. Only the full "
    "batches count.",
    "dropped_to_nearest": "With drop_last you round to the nearest whole number. Only the "
    "full batches count, however large the short one is.",
    "keeps_short_batch": KEEPS_SHORT,
    "drop_last_swapped": SWAPPED,
    "always_one_more": "You always add a batch. There is none to add if no rows are left "
    "over, or with drop_last.",
    "always_to_nearest": "You round the batches to the nearest whole number. It is drop_last "
    "that decides which way they go, not the size of the short batch.",
}


def _counted(pick: Pick, batches: Any, n: int, size: int) -> Any:
    """The number of batches, or another number that is taken for it."""
    return pick(
        batches,
        batch_size_for_batches=size,
        rows_for_batches=n,
        left_over_for_batches=n % size,
        division_upside_down=ceil(size / n),
    )


COUNTED_SLIPS: Slips = {
    "batch_size_for_batches": "You take the batch size for the number of batches. It is the "
    "number of rows in each.",
    "rows_for_batches": "You count every row as a batch, which is true only for a batch size of 1.",
    "left_over_for_batches": "You take the number of rows left over for the number of "
    "batches. % gives the remainder, and // the full batches.",
    "division_upside_down": "You divide the batch size by the rows. It is the rows that are "
    "cut into batches.",
}


def _updates_per_epoch(pick: Pick, n: int, batch_size: int, drop_last: bool = False) -> Any:
    count = _dropped(pick, n, batch_size, drop_last)
    if n < batch_size:
        count = pick(count, never_zero=1, no_full_batch=0)
    return pick(count, no_rounding=n / batch_size)


NEVER_ZERO = (
    "When the batch size is larger than the table, the only batch is a short one. With "
    "drop_last it goes, and the epoch has no update."
)
NO_FULL_BATCH = "A table smaller than the batch size still makes one batch: a short one."

UPDATES_PER_EPOCH_SLIPS: Slips = {
    "never_zero": NEVER_ZERO,
    "no_full_batch": NO_FULL_BATCH,
    "no_rounding": "You divide the rows by the batch size and do not round. An epoch has a "
    "whole number of batches: a short one counts as one if it is kept, and as none if it is "
    "dropped.",
}

UPDATES_PER_EPOCH = Exercise(
    name="updates_per_epoch",
    section=LAST_BATCH,
    hints=(
        "Draw 7 rows and ring them in threes. How many rings, with and without the short one?",
        "Whole-number division gives the full batches, and the remainder the rows left over.",
        "There is one more update only if some rows are left over and they are not dropped.",
    ),
    cases=_epoch_cases,
    library=(batching.updates_per_epoch,),
    reference=_updates_per_epoch,
    slips={
        **UPDATES_PER_EPOCH_SLIPS,
        **DROPPED_SLIPS,
        **COUNTED_SLIPS,
        **KEPT_SLIPS,
    },
)


def _total_updates(
    pick: Pick, n: int, batch_size: int, epochs: int, drop_last: bool = False
) -> Any:
    epochs = pick(
        epochs,
        at_least_one_epoch=max(1, epochs),
        one_epoch_short=epochs - 1,
        one_epoch_short_2=max(0, epochs - 1),
        one_epoch_extra=epochs + 1,
    )
    per_epoch = _updates_per_epoch(pick, n, batch_size, drop_last)
    at_once = _updates_per_epoch(pick, n * epochs, batch_size, drop_last) if epochs else 0
    short = n % batch_size > 0
    total = epochs * per_epoch
    return pick(
        total,
        rounds_once=at_once,
        rounds_once_2=at_once if drop_last else total,
        rounds_once_3=total if drop_last else at_once,
        one_epoch_only=per_epoch,
        one_epoch_only_2=per_epoch if drop_last else total,
        one_epoch_only_3=total if drop_last else per_epoch,
        epochs_for_updates=epochs,
        epochs_added=epochs + per_epoch,
        batch_size_for_epochs=batch_size * per_epoch,
        one_short_batch=total - (epochs - 1) * (short and not drop_last),
        one_short_batch_2=total - max(0, epochs - 1) * (short and not drop_last),
        one_batch_dropped=total + (epochs - 1) * (short and drop_last),
    )


EPOCHS_ADDED = "You add the epochs to one epoch's updates. Every epoch makes that many again."

TOTAL_UPDATES = Exercise(
    name="total_updates",
    section=FORMULAS,
    hints=(
        "Does the second epoch have the same number of batches as the first?",
        "Get the whole number of updates for one epoch, drop_last included. Only then multiply.",
    ),
    cases=_total_cases,
    library=(batching.total_updates,),
    reference=_total_updates,
    slips={
        **UPDATES_PER_EPOCH_SLIPS,
        **DROPPED_SLIPS,
        **COUNTED_SLIPS,
        **KEPT_SLIPS,
        "at_least_one_epoch": "A run of 0 epochs makes no update.",
        "one_epoch_short": "You count one epoch too few.",
        "one_epoch_extra": "You count one epoch too many.",
        "rounds_once": "You round once, over all the epochs, as if left-over rows were carried "
        "into the next epoch. Every epoch cuts its own batches, so count one epoch first. Mind "
        "the brackets: * and // work from left to right.",
        "one_epoch_only": ONE_EPOCH,
        "epochs_for_updates": Slip(
            "That is the number of epochs. An epoch is one update only for a full batch.", ONE_BATCH
        ),
        "epochs_added": EPOCHS_ADDED,
        "one_short_batch": ONE_SHORT_BATCH,
        "one_batch_dropped": ONE_SHORT_BATCH,
        "batch_size_for_epochs": "You multiply by the batch size, which counts rows. It is the "
        "epochs that repeat the updates.",
    },
)


def _batch_sizes(pick: Pick, n: int, batch_size: int, drop_last: bool = False) -> Any:
    full, left_over = divmod(n, batch_size)
    if pick.has("last_row_lost"):
        full, left_over = divmod(n - 1, batch_size)
    drop = pick(
        drop_last, keeps_short_batch=False, drop_last_swapped=not drop_last, drops_short_batch=True
    )
    count = pick(
        full,
        short_batch_twice=full + (left_over > 0 and not drop),
        short_batch_twice_2=ceil(n / batch_size),
        one_full_batch_extra=full + 1,
        one_full_batch_short=full - 1,
        full_batches_to_nearest=round(n / batch_size),
    )
    last = pick(
        left_over,
        last_batch_full=batch_size,
        rows_missing=batch_size - left_over,
        count_for_left_over=full,
        one_row_left=1,
    )
    short = [last] * pick(
        left_over > 0,
        empty_batch=True,
        last_row_lost=True,
        left_over_test_reversed=left_over == 0,
        single_row_lost=left_over > 1,
    )
    sizes = [batch_size] * count
    if drop:
        sizes = pick(sizes, drops_full_batch=(sizes + short)[:-1], drops_twice=sizes[:-1])
    else:
        sizes = pick(sizes + short, short_batch_first=short + sizes)
    if n < batch_size:
        sizes = pick(sizes, never_empty=[n], no_full_batch=[])
    return pick(
        sizes,
        starts_for_sizes=list(range(0, n, batch_size))[: len(sizes)],
        ends_for_sizes=lambda: list(np.cumsum(sizes)),
    )


BATCH_SIZES = Exercise(
    name="batch_sizes",
    section=LAST_BATCH,
    hints=(
        "Every batch but perhaps the last is full. How many full ones are there?",
        "List the full batches first. Then decide whether the rows left over join the list.",
        "They join only if there are some, and only if they are not dropped.",
    ),
    cases=_epoch_cases,
    library=(batching.batch_sizes, batching.batches_of),
    reference=_batch_sizes,
    slips={
        "keeps_short_batch": KEEPS_SHORT,
        "drop_last_swapped": SWAPPED,
        "drops_short_batch": "The rows left over are missing. They make a short batch unless "
        "drop_last is true.",
        "short_batch_twice": "The short batch is there twice: once as a full batch, and once at "
        "its own size.",
        "one_full_batch_extra": "You have one full batch too many, so the sizes add up to more "
        "than n.",
        "one_full_batch_short": "You have one full batch too few. A range already stops one "
        "short of its end.",
        "full_batches_to_nearest": "You round the number of full batches to the nearest whole "
        "number. A batch that is nearly full is still short.",
        "last_batch_full": "Your last batch is as large as the others, so the sizes add up to "
        "more than n. It holds only the rows that are left.",
        "rows_missing": "Your last entry is how many rows the short batch lacks. How many does "
        "it hold?",
        "count_for_left_over": "Your last entry is the number of full batches. // gives that, "
        "and % the rows left over.",
        "one_row_left": "Your short batch always has 1 row. It holds all the rows that are left "
        "over.",
        "empty_batch": "Your list ends in a batch of 0 rows. With nothing left over, there is no "
        "short batch.",
        "left_over_test_reversed": LEFT_OVER_TEST_REVERSED,
        "single_row_lost": "One row left over makes no batch here. Even a single row is a short "
        "batch.",
        "drops_full_batch": DROPS_FULL,
        "drops_twice": DROPS_TWICE,
        "short_batch_first": "The short batch comes last: it is what remains.",
        "never_empty": NEVER_ZERO,
        "no_full_batch": NO_FULL_BATCH,
        "starts_for_sizes": "Those are the rows at which the batches start. How many rows does "
        "each hold?",
        "ends_for_sizes": "Those are the rows at which the batches end. How many rows does each "
        "hold?",
        "last_row_lost": "Your sizes add up to one row fewer than n. The last row is number n - "
        "1, so the last batch ends at n.",
    },
    mistakes=(
        Mistake(
            "rows-shared-out",
            "The rows left over are shared among the batches, or join the last one. No batch "
            "changes its size for them: they make a short batch of their own.",
            lambda n, b, drop_last=False: [len(a) for a in np.array_split(range(n), ceil(n / b))],
            symptom=lambda case, got: _shared_out(got, *case.args),
        ),
        Mistake(
            "size-and-count-swapped",
            "The batch size and the number of batches have changed places. Each entry is a "
            "number of rows, and there is one entry for each batch.",
            lambda n, b, drop_last=False: [n // b] * b,
            symptom=lambda case, got: (
                list(got[: case.args[1]]) == [case.args[0] // case.args[1]] * case.args[1]
            ),
        ),
        Mistake(
            "batches-for-sizes",
            "Your list has lists inside it. Each entry should be one number: a batch's size.",
            lambda n, b, drop_last=False: [list(range(s)) for s in _sizes(n, b, drop_last)],
            symptom=lambda case, got: any(np.ndim(entry) for entry in got),
        ),
        Mistake(
            "count-for-sizes",
            "That is one number. The task asks for a list, with an entry for each batch.",
            _count,
            symptom=lambda case, got: isinstance(got, int | float),
        ),
        Mistake(
            "none-for-list",
            "Nothing comes back here. Does every branch end by returning the list? Note that "
            "append changes a list, and itself gives None.",
            lambda n, b, drop_last=False: None if n % b else _sizes(n, b),
            symptom=lambda case, got: got is None,
        ),
    ),
)


def _epochs_needed(
    pick: Pick, updates: int, n: int, batch_size: int, drop_last: bool = False
) -> Any:
    per_epoch = pick(_dropped(pick, n, batch_size, drop_last), counts_rows=n / batch_size)
    if pick.has("multiplies", "epochs_upside_down"):
        return updates * per_epoch if pick.has("multiplies") else ceil(per_epoch / updates)
    share = updates / per_epoch
    epochs = pick(
        ceil(share),
        epochs_rounded_down=int(share),
        extra_epoch=int(share) + 1,
        extra_epoch_2=ceil(share) + 1,
        adds_left_over_updates=int(share) + updates % per_epoch,
        epochs_not_rounded=share,
        epochs_to_nearest=round(share),
        drop_last_rounds_epochs=int(share) if drop_last else ceil(share),
    )
    epochs = pick(epochs, at_least_one_epoch=max(1, epochs))
    return pick(epochs, updates_for_epochs=epochs * per_epoch)


EPOCHS_NEEDED = Exercise(
    name="epochs_needed",
    section="Working backwards",
    hints=(
        "How many updates does one epoch give? Start there.",
        "There are two roundings. drop_last decides the one inside an epoch. Which way must the "
        "number of epochs go, if falling short is not allowed?",
    ),
    cases=_needed_cases,
    reference=_epochs_needed,
    slips={
        **DROPPED_SLIPS,
        **COUNTED_SLIPS,
        **KEPT_SLIPS,
        "counts_rows": "You turn the updates into rows, as if every batch were full and every "
        "row used. Count the whole updates in one epoch first.",
        "multiplies": "You multiply by the updates in one epoch. That turns epochs into updates, "
        "and this task goes the other way.",
        "epochs_upside_down": "You divide an epoch's updates by the updates wanted. It should be "
        "the other way round.",
        "epochs_rounded_down": "You round the epochs down, which stops short of the updates "
        "asked for.",
        "extra_epoch": "You always add an epoch. When the updates fill whole epochs exactly, "
        "none is needed.",
        "epochs_not_rounded": "Training runs in whole epochs here, so part of an epoch counts as "
        "one more.",
        "epochs_to_nearest": "You round the epochs to the nearest whole number, which can stop "
        "short.",
        "drop_last_rounds_epochs": "With drop_last you round the epochs down too. It only drops "
        "a batch inside each epoch; the run must still reach the updates asked for.",
        "at_least_one_epoch": "If no updates are wanted, no epoch is needed.",
        "updates_for_epochs": "That is the number of updates in those epochs. The task asks for "
        "the epochs.",
        "adds_left_over_updates": "You add an epoch for every update that is left over. One more "
        "epoch holds them all.",
    },
)

READ_THE_BAR = Question(
    name="read_the_bar",
    section=PROGRESS_BAR,
    hints=(
        "The bar counts batches, not rows. How many epochs are completely finished?",
        "For the size of the table: all the batches but the last are full. The last one holds "
        "at least one row, and at most a full batch.",
    ),
    expected=lambda: {
        "done": 2 * 63 + 47,
        "planned": 8 * 63,
        "fewest_rows": min(n for n in range(1900, 2100) if _count(n, 32) == 63),
        "most_rows": max(n for n in range(1900, 2100) if _count(n, 32) == 63),
    },
    mistakes=(
        Mistake(
            "epoch-counted-as-finished",
            "Epoch 3 is still running. Only the epochs before it are complete.",
            lambda: {"done": 3 * 63 + 47},
        ),
        Mistake(
            "one-epoch-only",
            "The bar starts again at every epoch, so it shows this epoch alone.",
            lambda: {"done": 47, "planned": 63},
        ),
        Mistake(
            "bar-counts-rows",
            "The bar counts batches. Each one stands for up to 32 rows.",
            lambda: {"fewest_rows": 63, "most_rows": 63},
        ),
        Mistake(
            "empty-batch",
            "That many rows fit in 62 batches. The 63rd needs at least one row.",
            lambda: {"fewest_rows": 62 * 32},
        ),
        Mistake(
            "last-batch-full",
            "The last batch is kept even when it is short, so it need not be full.",
            lambda: {"fewest_rows": 63 * 32},
        ),
        Mistake(
            "last-batch-short",
            "The last batch may be short, but it may also be full.",
            lambda: {"most_rows": 63 * 32 - 1},
        ),
        Mistake(
            "drops-short-batch",
            "That table would fit only if the short batch were dropped. Here it is kept, and "
            "would be a 64th batch.",
            lambda: {"most_rows": 64 * 32 - 1},
        ),
        Mistake(
            "every-epoch-cut-short",
            "Only the last epoch stopped at 47. The ones before it ran to the end.",
            lambda: {"done": 3 * 47},
        ),
        Mistake(
            "this-epoch-left-out",
            "That is the finished epochs alone. Epoch 3 has made updates too.",
            lambda: {"done": 2 * 63},
        ),
        Mistake(
            "whole-epochs-only",
            "That counts to the end of epoch 3. The crash came before that, and the plan went "
            "beyond it.",
            lambda: {"done": 3 * 63, "planned": 3 * 63},
        ),
        Mistake(
            "last-batch-left-out",
            "A bar counts from 1, and its 47th batch had finished, so that one counts too.",
            lambda: {"done": 2 * 63 + 46},
        ),
        Mistake(
            "bar-from-zero",
            "A bar counts from 1, so its numbers need nothing added.",
            lambda: {"done": 2 * 63 + 48, "planned": 8 * 64},
        ),
        Mistake(
            "updates-left",
            "That is what was still to come. The whole run includes the updates already made.",
            lambda: {"planned": 8 * 63 - (2 * 63 + 47)},
        ),
        Mistake(
            "rows-for-updates",
            "You multiply by the batch size, which counts rows. One batch is one update.",
            lambda: {"done": 32 * (2 * 63 + 47), "planned": 32 * 8 * 63},
            section=ONE_BATCH,
        ),
        Mistake(
            "progress-for-length",
            "47 is only how far this epoch had got. A whole epoch has 63 batches.",
            lambda: {"planned": 8 * 47, "fewest_rows": 46 * 32 + 1, "most_rows": 47 * 32},
        ),
        Mistake(
            "one-batch-too-many",
            "That many rows would need a 64th batch.",
            lambda: {"fewest_rows": 63 * 32 + 1, "most_rows": 64 * 32},
        ),
    ),
)


def _bar_position(pick: Pick, step: int, n: int, batch_size: int) -> Any:
    batches = _counted(pick, _kept(pick, n, batch_size), n, batch_size)
    step += pick(0, step_from_one=-1, one_step_ahead=1)
    epochs_done, batches_done = divmod(step, batches)
    if pick.has("rolls_over_late") and step and not batches_done:
        epochs_done, batches_done = epochs_done - 1, batches
    epoch = pick(
        epochs_done + 1,
        epoch_from_zero=epochs_done,
        both_from_zero=epochs_done,
        rolls_over_early=(step + 1) // batches + 1,
        step_raised_instead=(step + 1) // batches,
        epoch_rolls_over_early=(step + 1) // batches + 1,
        epoch_rounded_up=ceil(step / batches),
        epoch_rounded_up_2=ceil(step / batches) + 1,
        epoch_to_nearest=round(step / batches) + 1,
        epoch_not_whole=step / batches + 1,
        epoch_by_batch_size=step // batch_size + 1,
    )
    batch = pick(
        batches_done + 1,
        batch_from_zero=batches_done,
        both_from_zero=batches_done,
        rolls_over_early=(step + 1) % batches,
        step_raised_instead=(step + 1) % batches,
        last_batch_zero=(step + 1) % batches,
        remainder_by_batch_size=step % batch_size + 1,
        remainder_by_rows=step % n + 1,
        batch_runs_on=step + 1,
    )
    if pick.has("later_epochs_from_zero") and epochs_done:
        epoch, batch = np.add(divmod(step + 1, batches + 1), (1, 0))
    return pick((epoch, batch), pair_swapped=(batch, epoch))


BAR_POSITION = Exercise(
    name="bar_position",
    section=PROGRESS_BAR,
    hints=(
        "With 6 batches in an epoch, write down the position for steps 0 to 7.",
        "Steps count from 0, so the step is also the number of updates already made. How many "
        "whole epochs do those fill, and how many updates are left over?",
        "Both of those count from 0. The bar counts both from 1.",
    ),
    cases=_position_cases,
    reference=_bar_position,
    slips={
        **COUNTED_SLIPS,
        **KEPT_SLIPS,
        "step_from_one": "You treat step 1 as the first update. They count from 0: step 0 is "
        "epoch 1, batch 1.",
        "one_step_ahead": "That is the position of the next update. Step 0 is epoch 1, batch 1.",
        "epoch_from_zero": "Your epoch counts from 0. The bar's first epoch is 1.",
        "both_from_zero": "Your epoch and batch count from 0. A progress bar counts both from 1.",
        "rolls_over_early": "The last batch of an epoch comes out as batch 0 of the next. Split "
        "the step into epochs and batches first, and count from 1 afterwards.",
        "step_raised_instead": "You add 1 to the step, which leaves the epoch counting from 0. "
        "Split the step into epochs and batches first, and count both from 1 afterwards.",
        "epoch_rolls_over_early": "Your epoch changes one step too soon. Split the step into "
        "epochs and batches first, and count from 1 afterwards.",
        "epoch_rounded_up": "You round the epochs up. Steps count from 0, so ask how many whole "
        "epochs are already over.",
        "epoch_to_nearest": "You round the epochs to the nearest whole number. Ask how many "
        "whole epochs are already over.",
        "epoch_not_whole": "Your epoch has a fraction in it. / keeps the fraction, and // counts "
        "whole epochs.",
        "epoch_by_batch_size": "Your epoch changes after batch_size steps. It should change "
        "after one step for each batch.",
        "batch_from_zero": "Your batch counts from 0. The bar's first batch is 1.",
        "last_batch_zero": "An epoch's last batch comes out as 0. Take the remainder first, and "
        "count from 1 afterwards.",
        "remainder_by_batch_size": "Your batch starts again after batch_size steps. It should "
        "start again when the epoch does.",
        "remainder_by_rows": "Your batch starts again after n steps. It should start again when "
        "the epoch does.",
        "batch_runs_on": "Your batch number runs on across epochs, as the step does. The bar "
        "starts again.",
        "pair_swapped": "Your numbers are in the other order. The epoch comes first.",
        "later_epochs_from_zero": "After the first epoch, your batches start again from 0. Every "
        "epoch counts them from 1.",
        "rolls_over_late": "At the first step of an epoch, you show one batch too many in the "
        "epoch before. A step that equals the number of batches is in the next epoch.",
    },
)


def _accumulated_updates(pick: Pick, n: int, batch_size: int, accumulate: int, epochs: int) -> Any:
    batches = _counted(pick, _kept(pick, n, batch_size), n, batch_size)
    if pick.has("carries_over"):
        batches, epochs = batches * epochs, 1
    epochs = pick(epochs, one_epoch_short=epochs - 1)
    full, waiting = divmod(batches, accumulate)
    updates = pick(
        ceil(batches / accumulate),
        counts_batches=batches,
        drops_short_group=full,
        drops_short_group_2=max(1, full),
        extra_group=full + 1,
        counts_from_zero=ceil(batches / accumulate) + ((batches - 1) % accumulate > 0),
        adds_left_over_batches=full + waiting,
        groups_to_nearest=round(batches / accumulate),
        groups_not_rounded=batches / accumulate,
        multiplies=batches * accumulate,
    )
    updates = pick(updates, batches_in_the_groups=updates * accumulate)
    return pick(
        epochs * updates,
        one_epoch_only=updates,
        epochs_added=epochs + updates,
        waiting_not_reset=batches * epochs // accumulate
        + sum(batches * (e + 1) % accumulate > 0 for e in range(epochs)),
        one_short_group=epochs * full + (waiting > 0),
        carries_over_2=ceil(n * epochs / (batch_size * accumulate)),
        carries_over_3=n * epochs // (batch_size * accumulate),
    )


ACCUMULATED_UPDATES = Exercise(
    name="accumulated_updates",
    section=LAST_BATCH,
    hints=(
        "Draw the batches of one epoch as cells, and ring them in groups of accumulate.",
        "It is the same counting twice: rows into batches, then batches into updates. Both keep "
        "their short last group, and both start afresh at each epoch.",
    ),
    cases=_accumulated_cases,
    reference=_accumulated_updates,
    slips={
        **COUNTED_SLIPS,
        **KEPT_SLIPS,
        "carries_over": "You let a group run on into the next epoch. Here each epoch ends with "
        "an update, so round for one epoch, then multiply.",
        "counts_batches": "You count batches. With accumulation, several batches share one update.",
        "drops_short_group": "The batches left at the end of an epoch are lost. They make one "
        "more update.",
        "counts_from_zero": "You update on an epoch's first batch, since a count from 0 divides "
        "exactly there. An update comes after a full group.",
        "extra_group": "You add an update at the end of every epoch, even when no batch is "
        "waiting.",
        "adds_left_over_batches": "You give each waiting batch an update of its own. Together "
        "they make one.",
        "groups_to_nearest": "You round the groups to the nearest whole number. Even one waiting "
        "batch makes an update.",
        "groups_not_rounded": "A short group of batches makes a whole update, not part of one.",
        "multiplies": "You multiply by accumulate. Adding up gradients gives fewer updates, not "
        "more.",
        "one_epoch_only": ONE_EPOCH,
        "epochs_added": EPOCHS_ADDED,
        "one_epoch_short": "You count one epoch too few.",
        "waiting_not_reset": "The batches that wait at the end of an epoch make their update, "
        "and then still count as waiting. Start each epoch with none.",
        "one_short_group": "You allow for one short group in the whole run. Every epoch ends "
        "with one.",
        "fraction": None,
        "batches_in_the_groups": "You count each group as accumulate updates. A whole group makes "
        "one.",
    },
)

EXERCISES = (
    COUNTS_BY_HAND,
    UPDATES_PER_EPOCH,
    TOTAL_UPDATES,
    BATCH_SIZES,
    EPOCHS_NEEDED,
    READ_THE_BAR,
    BAR_POSITION,
    ACCUMULATED_UPDATES,
)
