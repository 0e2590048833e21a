"""Checks for chapter 8."""

from typing import Any

import numpy as np

from utils import optimisers
from utils.arrays import Array
from utils.chapters.ch08_momentum_and_adam import ravines
from utils.chapters.ch08_momentum_and_adam.momentum_recipe import MOMENTUM_RECIPE
from utils.checks.exercise import Case, Exercise, Mistake, Question, Slip, Slips
from utils.checks.picking import Pick

VELOCITY = "A velocity"
HOW_MUCH = "How much momentum"
ADAM = "A rate for each weight"
UPHILL = "You step along the velocity. It is a sum of gradients, so it points uphill."
OLD_VELOCITY = (
    "You step with the velocity from before this gradient, so the weights lag by one update. "
    "Update the velocity first."
)
DAMPED = (
    "You multiply the gradient by 1 − β, as a running average does. Some texts define momentum "
    "so; here, as in PyTorch, the whole gradient is added."
)
RATE_INSIDE = (
    "Your velocity has the learning rate inside it, as in Keras. Here it is a sum of gradients "
    "alone, and the learning rate comes in only when the weights move."
)
FADES_NEW = "β multiplies the new gradient too. Only the old velocity fades."
NEVER_FADES = (
    "Your velocity keeps all of its old value, so nothing ever slows it. β is the share of the "
    "old velocity that is kept."
)
NO_RATE = "You move by the whole velocity. A step is the learning rate times that."
DOWNHILL = "Your velocity points downhill. Here it adds up the gradients, so it points uphill."

MOMENTUM_BY_HAND = Question(
    name="momentum_by_hand",
    section=VELOCITY,
    hints=(
        "Make a table with columns for the gradient, the velocity and the weight, in that order. "
        "Each update's gradient is taken at the weight that the last update left.",
        "For steady: once the velocity has settled, an update leaves it as it was. Write that "
        "as an equation, and remember that a step is not the same as a velocity.",
    ),
    expected=lambda: {"w1": 4.0, "v2": 17.0, "w2": 2.3, "steady": 3.0},
    rtol=1e-3,
    mistakes=(
        Mistake("wrong-sign", UPHILL, lambda: {"w1": 6.0, "v2": 21.0, "w2": 8.1}),
        Mistake(
            "no-momentum",
            "That is plain descent. The velocity keeps a share β of its last value.",
            lambda: {"v2": 8.0, "w2": 3.2, "steady": 0.3},
        ),
        Mistake(
            "old-gradient",
            "You use the first gradient twice. The weight has moved, and so has its gradient.",
            lambda: {"v2": 19.0, "w2": 2.1},
        ),
        Mistake("running-average", DAMPED, lambda: {"w1": 4.9, "v2": 1.88, "w2": 4.712}),
        Mistake("old-velocity", OLD_VELOCITY, lambda: {"w1": 5.0, "w2": 4.0}),
        Mistake("rate-inside-velocity", RATE_INSIDE, lambda: {"v2": 1.7}),
        Mistake("velocity-for-step", NO_RATE, lambda: {"w1": -5.0, "steady": 30.0}),
        Mistake("never-fades", NEVER_FADES, lambda: {"v2": 18.0, "w2": 2.2}),
        Mistake("velocity-negated", DOWNHILL, lambda: {"v2": -17.0}),
        Mistake("rate-inside-negated-velocity", f"{RATE_INSIDE} {DOWNHILL}", lambda: {"v2": -1.7}),
        Mistake("fades-gradient", FADES_NEW, lambda: {"w1": 4.1, "v2": 16.2}),
        Mistake(
            "factor-of-two",
            "You use w as the gradient. The slope of w² is twice that.",
            lambda: {"w1": 4.5},
        ),
        Mistake(
            "loss-for-gradient",
            "You step by the loss, w². A step needs its slope.",
            lambda: {"w1": 2.5},
        ),
        Mistake(
            "first-velocity",
            "That is the velocity after one update. The second changes it again.",
            lambda: {"v2": 10.0},
        ),
        Mistake(
            "steps-from-the-start",
            "Your second step begins at 5 again. It begins where the first one ended.",
            lambda: {"w2": 3.3},
        ),
        Mistake(
            "gain-for-step",
            "That is 1 / (1 − β), the factor by which gradients pile up. A step also has the "
            "gradient and the learning rate in it.",
            lambda: {"steady": 10.0},
        ),
        Mistake(
            "rate-for-step",
            "That is η / (1 − β), the learning rate that the run acts as if it had. A step is that "
            "times the gradient.",
            lambda: {"steady": 1.0},
        ),
        Mistake(
            "second-step",
            "That is the second step, when the velocity is still growing. Where does it settle?",
            lambda: {"steady": 0.57},
        ),
        Mistake(
            "newest-gradient-missing",
            "Your sum of faded gradients begins at β. The newest gradient is added whole.",
            lambda: {"steady": 2.7},
        ),
    ),
)


def _step_cases(rng: np.random.Generator) -> list[Case]:
    w, v, grad = np.array([[1.0, 2.0], [2.0, -4.0], [3.0, 1.0]])
    fresh = [
        Case(*rng.normal(size=(3, d)), rng.uniform(0.01, 0.5), rng.uniform(0.6, 0.99))
        for d in (1, 5)
    ]
    return [
        Case(w, v, grad, 0.1, 0.75),
        Case(w, np.zeros(2), grad, 0.1, 0.9),
        Case(w, v, grad, 0.5, 0.0),
        *fresh,
    ]


def _momentum_step(pick: Pick, w: Array, v: Array, grad: Array, lr: float, beta: float) -> Any:
    beta = pick(beta, fixed_beta=0.9)
    kept = pick(
        beta,
        never_fades=1,
        beta_on_gradient=1,
        keeps_the_rest=1 - beta,
        fades_twice=beta**2,
        no_momentum=0,
        rate_for_beta=lr,
        velocity_subtracted=-beta,
    )
    added = pick(1, running_average=1 - beta, fades_gradient=beta, beta_on_gradient=beta)
    added *= pick(1, rate_inside_velocity=lr, rate_twice=lr) * pick(
        1, gradient_subtracted=-1, velocity_negated=-1
    )
    new_v = kept * v + added * grad
    direction = pick(
        new_v,
        old_velocity=v,
        velocity_unused=grad,
        gradient_twice=new_v + grad,
        pytorch_form=lambda: beta * new_v + grad,
    )
    rate = pick(lr, no_rate=1, rate_inside_velocity=1, beta_for_rate=beta, step_faded=lr * beta)
    step = rate * direction
    w = pick(
        w - step,
        wrong_sign=w + step,
        velocity_negated=w + step,
        step_for_weight=-step,
        weights_unchanged=w,
    )
    v = pick(new_v, returns_old_velocity=v, returns_the_step=lr * new_v)
    return pick((w, v), pair_swapped=(v, w), weights_only=w)


STEP_FOR_WEIGHT = (
    "Your new weights are the step alone. An update takes the step from the old weights."
)

MOMENTUM_STEP_SLIPS: Slips = {
    "fixed_beta": "You use 0.9, whatever is passed as beta.",
    "never_fades": NEVER_FADES,
    "beta_on_gradient": "β is on the wrong term. It fades the old velocity, and the gradient "
    "is added whole.",
    "keeps_the_rest": "You keep a share 1 − β of the old velocity. β is the share that is kept.",
    "fades_twice": "The old velocity is multiplied by β twice. It fades once in each update.",
    "no_momentum": "Your new velocity is the gradient alone, which is plain descent. It "
    "keeps a share β of the old one.",
    "rate_for_beta": "You fade the velocity by the learning rate. β is the share of the old "
    "velocity that is kept.",
    "velocity_subtracted": "You subtract the old velocity. The new one is a share of the old "
    "plus the gradient.",
    "running_average": DAMPED,
    "fades_gradient": FADES_NEW,
    "rate_inside_velocity": RATE_INSIDE,
    "rate_twice": "The learning rate is in your velocity and again in your step. It belongs "
    "in the step.",
    "gradient_subtracted": "You subtract the gradient from the velocity, and the velocity "
    "from the weights, so the gradient sends them uphill. The velocity adds gradients up.",
    "velocity_negated": DOWNHILL,
    "old_velocity": OLD_VELOCITY,
    "velocity_unused": "The weights still step against the gradient alone. They should step "
    "against the new velocity.",
    "gradient_twice": "You step by the gradient as well as by the velocity. The new velocity "
    "has the gradient in it already.",
    "pytorch_form": "That is PyTorch's form of Nesterov momentum, which steps by the "
    "gradient plus β times the new velocity. Here the weights step by the velocity alone.",
    "no_rate": NO_RATE,
    "beta_for_rate": "You step by β times the velocity. A step is the learning rate times it.",
    "step_faded": "Your step is multiplied by β. The velocity has been faded already.",
    "wrong_sign": UPHILL,
    "step_for_weight": STEP_FOR_WEIGHT,
    "weights_unchanged": "The weights come back as they went in. Is the result of the update "
    "what you return?",
    "returns_old_velocity": "You hand back the old velocity, so it would never build up.",
    "returns_the_step": "You hand back the learning rate times the velocity. The next update "
    "needs the velocity itself.",
    "pair_swapped": "Your two results are in the other order. The weights come first.",
    "weights_only": "You give back only the weights. The next update needs the new velocity too.",
}

MOMENTUM_STEP = Exercise(
    name="momentum_step",
    section=VELOCITY,
    hints=(
        "There are two things to update. Which of them needs the other's new value?",
        "The new velocity is a share of the old one plus the gradient. The weights then take an "
        "ordinary step, with that velocity in the gradient's place.",
    ),
    cases=_step_cases,
    library=(optimisers.momentum_step,),
    reference=_momentum_step,
    slips=MOMENTUM_STEP_SLIPS,
)


def _gradient_of_squares(w: Array) -> Array:
    return 2 * np.asarray(w)


def _nesterov_cases(rng: np.random.Generator) -> list[Case]:
    first, *rest = (case.args for case in _step_cases(rng))
    return [
        Case(*first[:2], _gradient_of_squares, *first[3:]),
        *(Case(w, v, np.sin, lr, beta) for w, v, _, lr, beta in rest),
    ]


def _nesterov_step(pick: Pick, w: Array, v: Array, gradient: Any, lr: float, beta: float) -> Any:
    gradient = pick(gradient, fixed_gradient=_gradient_of_squares)
    coast = pick(lr, looks_without_rate=1) * pick(beta, looks_without_fading=1) * v
    ahead = pick(
        w - coast,
        no_look_ahead=w,
        pytorch_form=w,
        looks_behind=w + coast,
        looks_a_whole_step=lambda: w - coast - lr * gradient(w),
        looks_at_the_step=-coast,
        looks_at_the_step_2=coast,
    )
    if pick.has("gradient_not_called", "gradient_not_called_2"):
        return gradient * ahead if pick.has("gradient_not_called_2") else beta * v + gradient
    grad = pick(gradient(ahead), point_for_gradient=ahead)
    w = pick(w, coasts_twice=ahead, steps_on_from_ahead=ahead + lr * beta * v)
    return _momentum_step(pick, w, v, grad, lr, beta)


NESTEROV_STEP = Exercise(
    name="nesterov_step",
    section=VELOCITY,
    hints=(
        "Work through an ordinary momentum step with a gradient of zero. Where does w end up?",
        "That point is used for one thing only: it is where the gradient is taken. The update "
        "itself starts from w.",
    ),
    cases=_nesterov_cases,
    reference=_nesterov_step,
    slips={
        **MOMENTUM_STEP_SLIPS,
        "fixed_gradient": "You use the example's gradient, 2w, whatever function is passed as "
        "gradient.",
        "looks_without_rate": "Your look ahead leaves out the learning rate, which turns a "
        "velocity into a step.",
        "looks_without_fading": "You look ahead by the whole old velocity. It fades before the "
        "weights move.",
        "no_look_ahead": "That is ordinary momentum: you take the gradient where the weights are "
        "now.",
        "looks_behind": "You look uphill. The weights move against the velocity, not along it.",
        "looks_a_whole_step": "Your point ahead uses the gradient at w. It is where the old "
        "velocity alone would lead.",
        "looks_at_the_step": "You take the gradient at the move itself. The point ahead is w "
        "after that move.",
        "gradient_not_called": "Here gradient is a function, not an array. Call it on the point "
        "ahead.",
        "point_for_gradient": "You use the point ahead as the gradient. Call gradient on it.",
        "steps_on_from_ahead": None,
        "coasts_twice": "You start the update from the point ahead, so the old velocity moves "
        "the weights twice. That point is only for measuring the gradient.",
        "pytorch_form": "That is PyTorch's form, which stores the point ahead in place of the "
        "weights. Here w is the weights, and the gradient is taken ahead of them.",
    },
)


def _best_momentum(pick: Pick, kappa: float) -> Any:
    root = pick(
        kappa**0.5,
        no_root_of_kappa=kappa,
        plain_descent_factor=kappa,
        root_of_the_fraction=kappa,
        half_for_root=kappa / 2,
        kappa_squared=kappa**2,
        fourth_root=kappa**0.25,
    )
    top, bottom = pick(
        (root - 1, root + 1),
        ratio_upside_down=(root + 1, root - 1),
        half_the_band=(root - 1, root),
        top_negated=(1 - root, root + 1),
    )
    factor = pick(
        top / bottom,
        no_brackets=root - 1 / root + 1,
        no_brackets_2=top / root + 1,
        no_brackets_3=root - 1 / bottom,
    )
    beta = pick(
        factor**2,
        not_squared=factor,
        plain_descent_factor=factor,
        root_for_square=abs(factor) ** 0.5,
        root_of_the_fraction=abs(factor) ** 0.5,
        bottom_squared=top / bottom**2,
        top_squared=top**2 / bottom,
        doubled_for_squared=2 * factor,
        rule_of_thumb=1 - 1 / root,
    )
    beta = pick(beta, coarse_search=min(np.ceil(100 * beta - 1e-9) / 100, 0.99))
    return pick(beta, one_minus_beta=1 - beta)


BEST_MOMENTUM = Exercise(
    name="best_momentum",
    section=HOW_MUCH,
    hints=(
        "One learning rate multiplies every curvature, so it can slide them along but cannot "
        "change their ratio. How wide is the band, as a ratio of its top to its bottom?",
        "The band is just wide enough when that ratio is κ. Take the square root of both sides, "
        "and solve for √β.",
    ),
    cases=lambda rng: [Case(k) for k in (4, 1.21, 100, 12220.0, *10 ** rng.uniform(0.5, 5, 2))],
    library=(ravines.best_settings,),
    atol=1e-9,
    reference=_best_momentum,
    slips={
        "no_root_of_kappa": "Both ends of the band are squares, so their ratio gives √κ, where "
        "you have κ.",
        "plain_descent_factor": "That is the factor by which plain descent shrinks the error at "
        "its best. You have lost both the squares on the band's ends and the root on β.",
        "root_of_the_fraction": "You take the root of the whole fraction. The root belongs on κ, "
        "and what you solve for is √β.",
        "half_for_root": "You halve κ where you want its root. Python reads ** 1/2 as a power of "
        "1, and then a division.",
        "kappa_squared": "You square κ. The band's ends are squares, so their ratio gives its "
        "root.",
        "fourth_root": "You take the root of κ twice. Once is enough.",
        "ratio_upside_down": "A fraction is upside down. β is below 1, or the velocity would "
        "grow by itself.",
        "half_the_band": "You stop the band at 1. It runs up to (1 + √β)², so less momentum is "
        "enough.",
        "top_negated": None,
        "no_brackets": "Python divides before it adds or subtracts. The top and the bottom of "
        "your fraction each need brackets.",
        "not_squared": "You stop at √β, the factor by which the error shrinks at each update. "
        "One step remains.",
        "root_for_square": "You found √β, and then took its square root. Undo the root instead.",
        "bottom_squared": "Only the bottom of your fraction is squared. Put brackets round the "
        "whole of it.",
        "top_squared": "Only the top of your fraction is squared. Put brackets round the whole "
        "of it.",
        "doubled_for_squared": "You double √β. A power takes two stars.",
        "rule_of_thumb": "1 − 1/√κ is a rule of thumb, and gives more momentum than the band "
        "needs. Use both its ends.",
        "one_minus_beta": "That is 1 − β, the share of the velocity that is lost. β is the share "
        "that is kept.",
        "coarse_search": "You search in steps of 0.01. Solve for beta, to get all its digits.",
    },
)


def _average_cases(rng: np.random.Generator) -> list[Case]:
    return [
        Case(np.array([4.0, 11.0, 2.0]), 0.75),
        Case(np.array([5.0]), 0.9),
        Case(np.array([3, 8, -1, 4]), 0.9),
        Case(np.array([1.0, -2.0, 7.0]), 0.0),
        Case(rng.normal(2, 1, 10), rng.uniform(0.6, 0.999)),
    ]


UNCORRECTED = (
    "There is no bias correction. An average that starts at 0 is too small until the start has "
    "been forgotten."
)
FED_BACK = (
    "You carry the corrected average forward, so it is corrected again at every update. Keep the "
    "uncorrected one, and correct a copy."
)


def _mixed(pick: Pick, old: Any, new: Any, beta: float) -> Any:
    """A running average, after one more value."""
    kept = pick(beta, beta_swapped=1 - beta, no_memory=0, never_fades=1)
    return (
        kept * old
        + pick(
            1 - beta,
            beta_swapped=beta,
            sum_for_average=1,
            beta_on_both=beta,
            share_added_to_one=1 + beta,
            share_negated=beta - 1,
        )
        * new
    )


MIXED_SLIPS: Slips = {
    "beta_swapped": "β and 1 − β have changed places. β is the share of the old average that "
    "is kept.",
    "no_memory": "The old average is lost at each value. Keep a share β of it, and carry it "
    "forward.",
    "never_fades": "You keep all of the old average. It is multiplied by β first.",
    "sum_for_average": "You add each new value whole, as momentum does. An average takes "
    "only a share 1 − β.",
    "beta_on_both": "You multiply the new value by β. Its share is 1 − β.",
    "share_added_to_one": "You multiply the new value by 1 + β. Its share is 1 − β.",
    "share_negated": "You multiply the new value by β − 1. Its share is 1 − β.",
}


def _corrected(pick: Pick, average: Any, beta: float, t: Any) -> Any:
    """The average, without the pull towards its start at 0."""
    faded = np.float64(beta) ** t
    seen = pick(
        1 - faded,
        no_correction=1,
        correction_without_t=1 - beta,
        power_outside=np.float64(1 - beta) ** t,
        times_for_power=1 - beta * t,
        power_upside_down=1 - abs(t) ** beta,
        correction_added=1 + faded,
        one_left_out=faded,
        fixed_power=1 - beta**2,
    )
    return pick(
        average / np.float64(seen),
        correction_multiplied=average * seen,
        no_brackets=average - faded,
    )


CORRECTED_SLIPS: Slips = {
    "no_correction": UNCORRECTED,
    "correction_without_t": "Your correction is 1 − β at every update, which is right only "
    "for the first. It must fade as t grows.",
    "power_outside": "You raise 1 − β to the power t. Only β takes the power, so that the "
    "correction fades.",
    "times_for_power": "Your correction multiplies β by t. It needs β to the power t.",
    "power_upside_down": "You raise t to the power β. It is β that is raised.",
    "correction_added": "Your correction adds the power of β to 1. It is 1 minus that.",
    "one_left_out": "You divide by the power of β alone. The correction is 1 minus that.",
    "fixed_power": "Your correction squares β. It needs β to the power t, so that it fades.",
    "correction_multiplied": "You multiply by the correction, which makes a small average "
    "smaller still.",
    "no_brackets": "Python divides by the 1, and then subtracts the power of β. The "
    "correction needs brackets.",
}


def _running_average(pick: Pick, values: Array, beta: float) -> Any:
    m, averages = (
        pick(0.0, starts_at_first_value_corrected=values[0], starts_at_one=1.0),
        pick([], start_included=[0.0]),
    )
    for count, value in enumerate(values, start=1):
        before = pick(m, last_value_for_average=values[count - 2] * (count > 1))
        old, m = m, _mixed(pick, before, value, beta)
        t = pick(
            count,
            t_from_zero=count - 1,
            t_from_two=count + 1,
            value_for_t=value,
            one_correction_for_all=len(values),
        )
        m = pick(m, oldest_weighs_most=old + (1 - beta) * beta ** (count - 1) * value)
        corrected = _corrected(
            pick, pick(m, records_too_early=old, faded_once_more=beta * m), beta, t
        )
        m = pick(m, correction_fed_back=corrected)
        averages.append(
            pick(
                corrected,
                ordinary_mean=lambda: values[:count].mean(),
                starts_at_first_value=m + values[0] * beta**count,
            )
        )
    kind = pick(float, integer_array=values.dtype)
    return pick(
        np.array(averages).astype(kind),
        first_average_only=averages[:1],
        last_average_only=averages[-1],
        last_average_only_2=averages[-1:],
    )


RUNNING_AVERAGE = Exercise(
    name="running_average",
    section=ADAM,
    hints=(
        "Test yourself on a list of equal values: every corrected average should be that value.",
        "Keep one uncorrected average through the loop. Correct a copy of it for the result, "
        "with t counted from 1.",
    ),
    cases=_average_cases,
    reference=_running_average,
    slips={
        **CORRECTED_SLIPS,
        **MIXED_SLIPS,
        "starts_at_first_value_corrected": "Your average starts at the first value, but the "
        "correction is for a start at 0.",
        "starts_at_one": "Your average starts at 1. It starts at 0.",
        "start_included": "Your result begins with the starting 0. Give one average for each "
        "value.",
        "t_from_zero": "Your t starts at 0, where the correction divides by zero. It counts the "
        "values seen.",
        "t_from_two": "Your t is one too large. After the first value it is 1.",
        "value_for_t": "You raise β to the power of the value. t is the number of values seen.",
        "one_correction_for_all": "Every average gets the last one's correction. Each needs its "
        "own t.",
        "records_too_early": "You record the average before the value has gone into it.",
        "correction_fed_back": FED_BACK,
        "ordinary_mean": "That is the ordinary mean so far. In this average, older values fade "
        "by β at each step.",
        "starts_at_first_value": "Your average starts at the first value. This one starts at 0, "
        "and is then corrected.",
        "integer_array": Slip(
            "Whole numbers in give whole numbers out: your result array took the input's type, "
            "and cut off the fractions. Make it an array of floats.",
            symptom=lambda case, got: (
                np.asarray(got).dtype.kind == case.args[0].dtype.kind == "i"
                and np.allclose(got, _running_average(Pick(), *case.args), rtol=0, atol=1.001)
            ),
        ),
        "first_average_only": "You stop after the first value. Is the last line inside the loop?",
        "last_average_only": "That is the last average. Give the average after each of the values.",
        "oldest_weighs_most": "The first value has the largest share in your average. It is the "
        "newest that counts most, and the others fade.",
        "faded_once_more": "Every value is faded once too often. The newest has not faded at all.",
        "last_value_for_average": "You mix the new value with the one before it. It is the last "
        "average that is carried on.",
    },
)

ADAM_BY_HAND = Question(
    name="adam_by_hand",
    section="Adam's 0.001",
    hints=(
        "After the correction, the average of one value, or of many equal ones, is that value.",
        "Divide each gradient by the root of its own square. What is left of it?",
    ),
    expected=lambda: {"first": 0.99, "second": 1.01, "updates": 400.0, "rescaled": 400.0},
    rtol=5e-4,
    mistakes=(
        Mistake(
            "plain-step",
            "That is plain descent. Adam divides each gradient by its typical size.",
            lambda: {"first": -4.0, "second": 1.002, "updates": 2000.0, "rescaled": 20.0},
        ),
        Mistake(
            "wrong-direction",
            "The distance is right. Each weight moves against the sign of its own gradient.",
            lambda: {"first": 1.01, "second": 0.99},
        ),
        Mistake(
            "no-correction",
            UNCORRECTED,
            lambda: {"first": 1 - 0.1**1.5, "second": 1 + 0.1**1.5},
            section=ADAM,
        ),
        Mistake(
            "step-for-weight",
            "That is the change in the weight. Give the weight itself.",
            lambda: {"first": -0.01, "second": 0.01},
        ),
        Mistake(
            "distance-from-zero",
            "You measure the distance from 0. The weight starts at 1.",
            lambda: {"updates": 500.0, "rescaled": 500.0},
        ),
        Mistake(
            "default-rate",
            "You use Adam's usual 0.001. The learning rate here is 0.01.",
            lambda: {"first": 0.999, "second": 1.001, "updates": 4000.0},
        ),
        Mistake(
            "one-update-short",
            "You leave out the first update. Count from the start, at 1.",
            lambda: {"updates": 399.0},
        ),
        Mistake(
            "one-update-over",
            "That is one too many. With ε ignored, every step is the same, and the last lands on "
            "5.",
            lambda: {"updates": 401.0},
        ),
        Mistake(
            "no-root",
            "You divide by the gradient's square. Its typical size is the root of that.",
            lambda: {"first": 0.99998, "second": 1.05, "updates": 80.0},
        ),
        Mistake(
            "scale-slows",
            "A larger loss has the same minimum, and multiplies the top and the bottom of Adam's "
            "fraction alike.",
            lambda: {"rescaled": 40_000.0},
        ),
        Mistake(
            "root-of-scale-survives",
            "The average square grows 10,000 times, so its root grows as much as the gradient "
            "does.",
            lambda: {"rescaled": 40.0},
        ),
        Mistake(
            "scale-survives",
            "A larger loss multiplies the gradient and its typical size alike.",
            lambda: {"rescaled": 4.0},
        ),
    ),
)


def _adam_cases(rng: np.random.Generator) -> list[Case]:
    zeros = np.zeros(2)
    w, m, grad, root = rng.normal(size=(4, 4))
    return [
        Case(np.array([1.0, 2.0]), zeros, zeros.copy(), np.array([4.0, -0.5]), 1, 0.1),
        Case(w, m, root**2, grad, int(rng.integers(3, 20)), 0.5),
        Case(w[:2], zeros, zeros.copy(), np.array([0.0, 1e-7]), 1, 0.1),
        Case(grad, w, m**2, root, int(rng.integers(3, 9)), 0.3, beta1=0.7, beta2=0.8, eps=0.1),
    ]


def _adam_step(
    pick: Pick,
    w: Array,
    m: Array,
    v: Array,
    grad: Array,
    t: int,
    lr: float,
    beta1: float = 0.9,
    beta2: float = 0.999,
    eps: float = 1e-8,
) -> Any:
    beta1, beta2 = pick(
        (beta1, beta2),
        fixed_betas=(0.9, 0.999),
        one_beta_for_both=(beta1, beta1),
        one_beta_for_both_2=(beta2, beta2),
        betas_exchanged=(beta2, beta1),
    )
    eps, t = pick(eps, fixed_eps=1e-8, no_eps=0), pick(t, t_plus_one=t + 1, t_minus_one=t - 1)
    square = pick(
        grad**2,
        not_squared=grad,
        one_size_for_all=lambda: grad @ grad,
        doubled_for_squared=2 * grad,
        size_for_square=abs(grad),
    )
    new_m, new_v = _mixed(pick, m, grad, beta1), _mixed(pick, v, square, beta2)
    new_m = pick(
        new_m,
        sum_for_average_2=beta1 * m + grad,
        beta_swapped_2=lambda: (1 - beta1) * m + beta1 * grad,
    )
    new_v = pick(
        new_v,
        sum_for_average_3=beta2 * v + square,
        beta_swapped_3=lambda: (1 - beta2) * v + beta2 * square,
        wrong_beta_in_v=lambda: beta2 * v + (1 - beta1) * square,
        wrong_beta_in_v_2=lambda: beta1 * v + (1 - beta1) * square,
        share_squared=lambda: beta2 * v + ((1 - beta2) * grad) ** 2,
        v_from_m=lambda: beta2 * m + (1 - beta2) * square,
        v_from_m_2=lambda: beta2 * new_m + (1 - beta2) * square,
    )
    used_m, used_v = pick(
        (new_m, new_v), old_averages=(m, v), old_averages_2=(m, new_v), old_averages_3=(new_m, v)
    )
    m_hat = _corrected(
        pick,
        used_m,
        pick(beta1, one_correction_for_both_2=beta2),
        pick(t, fixed_power_2=2, correction_without_t_2=1),
    )
    v_hat = _corrected(
        pick,
        used_v,
        pick(beta2, one_correction_for_both=beta1),
        pick(t, fixed_power_3=2, correction_without_t_3=1),
    )
    top = pick(m_hat, mean_uncorrected=used_m, gradient_on_top=grad, gradient_again=m_hat * grad)
    root = pick(
        np.sqrt(v_hat),
        squares_uncorrected=np.sqrt(used_v),
        root_before_correction=np.sqrt(used_v) / (1 - beta2**t),
        no_root=v_hat,
    )
    size = pick(
        root + eps,
        eps_inside_root=np.sqrt(root**2 + eps),
        eps_before_correction=root + eps / np.sqrt(1 - beta2**t),
        eps_outside_divisor=root,
        eps_outside_divisor_2=root,
        eps_subtracted=root - eps,
    )
    step = pick(lr, no_rate=1) * pick(top / size, multiplies_by_size=top * size)
    step += pick(0, eps_outside_divisor=-eps, eps_outside_divisor_2=lr * eps)
    w = pick(w - step, wrong_sign=w + step, step_for_weight=-step)
    m, v = pick(
        (new_m, new_v),
        correction_fed_back=(m_hat, v_hat),
        correction_fed_back_2=(m_hat, new_v),
        correction_fed_back_3=(new_m, v_hat),
        returns_old_averages=(m, v),
    )
    return pick((w, m, v), weights_only=w)


ADAM_STEP = Exercise(
    name="adam_step",
    section=ADAM,
    hints=(
        "There are three stages: update both averages, correct both, then step.",
        "Each average has its own β, in its update and in its correction. Everything is done "
        "weight by weight, so nothing is summed.",
        "The corrected averages are used for the step and then thrown away. The next update "
        "needs the uncorrected ones.",
    ),
    cases=_adam_cases,
    library=(optimisers.adam_step,),
    reference=_adam_step,
    slips={
        **CORRECTED_SLIPS,
        **MIXED_SLIPS,
        "fixed_betas": "You use 0.9 and 0.999, whatever is passed as beta1 and beta2.",
        "one_beta_for_both": "You use one β for both averages. The gradient has beta1, and its "
        "square has beta2.",
        "betas_exchanged": "beta1 and beta2 have changed places. beta1 is for the average "
        "gradient.",
        "fixed_eps": "You use 1e-8, whatever is passed as eps.",
        "no_eps": "There is no ε in your divisor, so a weight whose gradient is zero divides 0 "
        "by 0.",
        "t_plus_one": "You add 1 to t. It already counts from 1, and includes this update.",
        "t_minus_one": "You take 1 from t, so the first correction divides by zero. t counts "
        "from 1.",
        "not_squared": "Your v averages the gradients themselves, which can be negative. It "
        "needs squares.",
        "one_size_for_all": "You add the squares over all the weights. Each weight keeps its own "
        "average.",
        "doubled_for_squared": "You double the gradient. A power takes two stars.",
        "size_for_square": "Your v averages the gradient's size. It needs the square.",
        "wrong_beta_in_v": "You use beta1 in the average square. That one has beta2, in both its "
        "terms.",
        "share_squared": "You square the share 1 − β as well. Only the gradient is squared.",
        "v_from_m": "Your new v is made from m. Each average is made from its own old value.",
        "old_averages": "You step with the averages from before this gradient. Bring them up to "
        "date first.",
        "one_correction_for_both": "You correct both averages with the same β. Each is corrected "
        "with its own.",
        "mean_uncorrected": "You step with the uncorrected average gradient. It starts at 0, so "
        "it needs the correction too.",
        "gradient_on_top": "The top of your fraction is the latest gradient. Adam uses the "
        "corrected average there.",
        "gradient_again": "You multiply the step by the gradient again. The corrected average "
        "takes the gradient's place.",
        "squares_uncorrected": "You do not correct the average square. It starts at 0, as the "
        "average gradient does.",
        "root_before_correction": "You take the root of v and then correct it. Correct it first.",
        "no_root": "You divide by the average square. A gradient's typical size is the root of "
        "that.",
        "eps_inside_root": "Your ε is under the square root, where it swamps small gradients. "
        "Add it afterwards.",
        "eps_before_correction": "You add ε to the root of the uncorrected average, as Keras "
        "does. Here, as in PyTorch, it is added after the correction.",
        "eps_outside_divisor": "You add ε after dividing, where it cannot prevent a division by "
        "zero. The divisor needs brackets.",
        "eps_subtracted": "You subtract ε. It is added, so that the divisor cannot be 0.",
        "no_rate": "You leave out the learning rate.",
        "multiplies_by_size": "You multiply by the gradient's typical size. Adam divides by it.",
        "wrong_sign": "You add the step. The average gradient points uphill.",
        "step_for_weight": STEP_FOR_WEIGHT,
        "correction_fed_back": FED_BACK,
        "returns_old_averages": "You hand back the old m and v, so Adam remembers nothing.",
        "weights_only": "You give back only the weights. The next update needs m and v too.",
    },
)

EXERCISES = (
    MOMENTUM_BY_HAND,
    MOMENTUM_STEP,
    NESTEROV_STEP,
    BEST_MOMENTUM,
    RUNNING_AVERAGE,
    ADAM_BY_HAND,
    ADAM_STEP,
    MOMENTUM_RECIPE,
)
