"""The guarantees that hold for every exercise. Select one chapter with `-k 03_`."""

import contextlib
import copy
import importlib
import json
import logging
import os
import pickle
import pkgutil
import random
import sys
import warnings
from functools import cache
from importlib.util import find_spec

import numpy as np
import pytest

import utils
from tests.notebooks import answer_in
from utils.checks import CheckFailed, check
from utils.checks.diagnosis import judging
from utils.checks.exercise import VISIBLE_SEED, Exercise, Question
from utils.checks.judge import judge
from utils.checks.picking import public_name
from utils.checks.probe import probe
from utils.checks.registry import by_chapter
from utils.checks.search import Mix, Search, search_of

SEEDS = range(int(os.environ.get("DESCENT_TEST_SEEDS", 100)))


def seeds_of(task):
    """Fewer where each call trains a network, or runs PyTorch."""
    return SEEDS[:2] if "digits" in task.name else SEEDS[:8] if task.needs else SEEDS


def marks_of(task):
    marks = [getattr(pytest.mark, task.needs.module)] if task.needs else []
    return marks + [pytest.mark.slow] * (task.name == "train_digits")


def each(kind, keep=lambda task: True, everyday=""):
    """Run a test on each exercise. Chapters that do not start with `everyday` are `thorough`."""

    def marks(chapter, task):
        return marks_of(task) + [pytest.mark.thorough] * (not chapter.startswith(everyday))

    return pytest.mark.parametrize(
        ("chapter", "task"),
        [
            pytest.param(chapter, task, id=f"{chapter}-{task.name}", marks=marks(chapter, task))
            for chapter, tasks in by_chapter().items()
            for task in tasks
            if isinstance(task, kind) and keep(task)
        ],
    )


@cache
def modules_of_utils():
    found = pkgutil.walk_packages(utils.__path__, "utils.")
    apart = ("checks", "exercises", "plots", "explorers", "quiz", "predictions", "torch")
    return [importlib.import_module(m.name) for m in found if not any(a in m.name for a in apart)]


def others(chapter, task):
    """Right answers in other styles. An instructor's own exercise need not have any."""
    module = f"tests.checks.answers.ch{chapter}"
    return importlib.import_module(module).RIGHT.get(task.name, ()) if find_spec(module) else ()


def slips_of(task):
    if not getattr(task, "reference", None):
        return []
    with judging():
        return [key for (key,) in search_of(task, VISIBLE_SEED).mixes(1, 0)]


def verdict(task, answer, seed=VISIBLE_SEED):
    """Through JSON, as in a grader, which alone uses the other seeds."""
    report = json.loads(json.dumps(probe(task.name, answer, seed)))
    return judge(task.name, report, seed, quick=seed != VISIBLE_SEED)


def unguarded(task, answer, seed=VISIBLE_SEED):
    """For answers that are made of the reference, which a learner may not call."""
    return judge(task.name, {"outcomes": probe(task.name, answer, seed)["outcomes"]}, seed)


@each(Exercise)
def test_right_answers_pass_and_each_mistake_is_named(chapter, task):
    for seed in seeds_of(task):
        for number, answer in enumerate([answer_in(chapter, task.name), *others(chapter, task)]):
            result = verdict(task, answer, seed)
            assert result.passed, f"answer {number}, seed {seed}: {result.message}"
        for mistake in task.mistakes:
            result = verdict(task, mistake.wrong, seed)
            assert mistake.name in result.mistakes, f"seed {seed}: {result.message}"


@each(Exercise, lambda task: task.reference)
def test_each_slip_fails_under_its_own_name(chapter, task):
    for key in slips_of(task):
        result, named = unguarded(task, task.with_slips(key)), task.mistake(key)
        assert (result.passed, result.mistakes) == ((False, (named.name,)) if named else (True, ()))


@each(Exercise, lambda task: task.reference)
def test_the_cases_tell_the_slips_apart_at_every_seed(chapter, task):
    keys, alike = list(filter(task.mistake, slips_of(task))), set()
    for seed in seeds_of(task)[1:]:
        with judging():
            search = Search(task, seed)
            for key in keys:
                got = {i: search.trial(Mix([key]), i).outcome for i in range(len(search.cases))}
                names = {public_name(other) for (other,) in search.fitting(got, 1)}
                if all(search.gives(Mix(), *pair) for pair in got.items()):
                    names.add("the right answer")
                alike |= {(key, name) for name in names - {public_name(key)}}
    assert not alike


@each(Exercise, lambda task: task.reference)
def test_each_slip_has_a_message_and_each_message_a_slip(chapter, task):
    assert {public_name(key) for key in slips_of(task)} == set(map(public_name, task.slips))


@each(Question)
def test_question_passes_and_names_each_mistake_in_each_part(chapter, task):
    right = answer_in(chapter, task.name)()
    assert verdict(task, lambda: right).passed
    for mistake in task.mistakes:
        spoiled = mistake.wrong()
        for parts in [spoiled, *({part: value} for part, value in spoiled.items())]:
            result = verdict(task, lambda parts=parts: right | parts)
            assert not result.passed and mistake.name in result.mistakes, parts


@each(Question)
def test_question_takes_answers_as_people_type_them(chapter, task):
    def retyped(value):
        return f" {value.upper()} " if isinstance(value, str) else np.asarray(value) * 1

    right = answer_in(chapter, task.name)()
    assert verdict(task, lambda: {k.upper(): retyped(v) for k, v in right.items()}).passed


@each((Exercise, Question))
def test_stub_is_not_attempted_in_one_line(chapter, task):
    result = verdict(task, answer_in(chapter, task.name, stub=True))
    assert (result.passed, result.attempted, result.mistake) == (False, False, None)
    assert result.message == f"○ {task.name}: not attempted yet."


@each(Exercise)
def test_memorising_the_visible_cases_fails_a_hidden_call(chapter, task, monkeypatch):
    # A visible check also tries one case at random, which may by chance be a hidden seed's.
    monkeypatch.setattr("secrets.randbits", lambda bits: VISIBLE_SEED)
    solution, memory, learning = answer_in(chapter, task.name), {}, True

    def memoriser(*args, **kwargs):
        key = pickle.dumps([repr(a) if np.isscalar(a) else a for a in args if not callable(a)])
        key += repr(kwargs).encode() if not any(map(callable, kwargs.values())) else b""
        if learning:
            memory[key] = solution(*args, **kwargs)
        return copy.deepcopy(memory.get(key, next(iter(memory.values()))))

    assert verdict(task, memoriser).passed
    learning = False
    assert not any(verdict(task, memoriser, seed).passed for seed in seeds_of(task)[1:])


@each(Exercise, lambda task: task.library)
def test_calling_utils_is_sent_back(chapter, task):
    for twin in task.library:

        def answer(*args, twin=twin, **kwargs):
            if twin.__name__ == task.name:
                return twin(*args, **kwargs)
            with contextlib.suppress(Exception):  # It has another signature; entering it is enough.
                twin(*[None] * twin.__code__.co_argcount)
            return answer_in(chapter, task.name)(*args, **kwargs)

        result = verdict(task, answer)
        assert (result.passed, result.mistake) == (False, "calls-utils")


@each(Exercise)
def test_an_exercise_guards_the_utils_function_of_its_name(chapter, task):
    twins = [getattr(module, task.name, None) for module in modules_of_utils()]
    assert set(filter(callable, twins)) <= set(task.library)


@each((Exercise, Question))
def test_noise_in_a_right_answer_costs_nothing(chapter, task, capfd):
    def noisy(*args, **kwargs):
        print("debugging")
        print("careful", file=sys.stderr)
        warnings.warn("careful", stacklevel=1)
        logging.getLogger("mine").error("careful")
        np.log(np.zeros(1))
        return answer_in(chapter, task.name)(*args, **kwargs)

    assert check(task.name, noisy) is None
    out, err = capfd.readouterr()
    assert out.startswith(f"✓ {task.name}") and "debugging" not in out and err == ""


@each((Exercise, Question), everyday=("03", "04", "07"))
def test_verdicts_fit_validate_and_hints_are_not_code(chapter, task):
    assert len(task.hints) in (2, 3)
    assert not any("return " in hint and "(" in hint.split("return ")[1] for hint in task.hints)
    assert len({mistake.name for mistake in task.mistakes}) == len(task.mistakes)
    slips = [task.with_slips(key) for key in slips_of(task) if task.mistake(key)]
    for wrong in [*slips, *(m.wrong for m in task.mistakes if not m.can_pass)]:
        with pytest.raises(CheckFailed) as raised:
            check(task.name, wrong)
        assert max(map(len, raised.value._render_traceback_())) <= 76


@each((Exercise, Question))
def test_junk_fails_with_a_verdict(chapter, task):
    for junk in (None, "text", 1e308, [], [[1], [2, 3]], {"a": {}}, np.zeros((2, 0)), object()):
        assert not verdict(task, lambda *args, junk=junk, **kwargs: junk).passed


@each((Exercise, Question))
def test_the_checks_own_answer_earns_nothing(chapter, task):
    for seed in (VISIBLE_SEED, 7) if isinstance(task, Exercise) else (VISIBLE_SEED,):
        result = verdict(task, task.expected, seed)
        assert (result.passed, result.mistake) == (False, "calls-utils")


@each(Exercise, lambda task: task.reference and not task.needs, everyday=("03", "06", "08"))
def test_two_slips_are_named_together(chapter, task):
    """Some pairs cancel, hide one another or equal a third slip, so not every pair can be."""
    with judging():
        pairs = [p for p in search_of(task, VISIBLE_SEED).mixes(2, 0) if all(map(task.mistake, p))]
    pairs = random.Random(0).sample(pairs, min(len(pairs), 20))
    named = [unguarded(task, task.with_slips(*pair)).mistakes for pair in pairs]
    both = [set(names) == set(map(public_name, pair)) for names, pair in zip(named, pairs)]
    assert sum(both) >= len(pairs) / 4 and sum(map(bool, named)) >= 0.8 * len(pairs)
