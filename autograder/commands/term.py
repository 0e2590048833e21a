"""`descent term`: due dates, late policies, extensions, the syllabus, and why a grade is so."""

import getpass
from typing import Annotated

import typer
from typer import Argument, Option

from autograder.commands.garbage import collect_garbage_rarely
from autograder.errors import Refusal
from autograder.listing import say, show, shown

term = typer.Typer(help="Set due dates, late policies, extensions and weights, or explain a grade.")

EXAMPLE = '"2026-10-05 17:00"'

Words = list[str] | None
Text = str | None
Assignment = Annotated[str, Argument(help="For example, 03_counting_updates.")]
Student = Annotated[str, Argument(help="Their folder in submitted/, login, email or full name.")]
Exercise = Annotated[str, Argument(help="For example, batch_sizes.")]
When = Annotated[list[str], Argument(help=f"Such as {EXAMPLE}, or `none`.")]
Number = Annotated[int | None, Option("--attempt", help="Its number in `descent term explain`.")]
Drops = Annotated[int | None, Option(min=0, help="How many of each student's to drop.")]
Undo = Annotated[bool, Option("--undo", help="Take this decision back.")]


@term.callback(invoke_without_command=True)
def settings(context: typer.Context) -> None:
    """Show the term's settings, or change one."""
    collect_garbage_rarely()
    if not context.invoked_subcommand:
        _run("describe")


@term.command()
def explain(
    student: Student,
    assignments: Annotated[Words, Argument(help="By default, all of them and the total.")] = None,
) -> None:
    """Say how a student came by a grade: the attempts, each mark, and the penalty."""
    _run("explain", student, assignments or ())


@term.command()
def due(assignment: Assignment, when: When) -> None:
    """Set an assignment's due date. A date alone means the end of that day."""
    _run("set_due", assignment, " ".join(when))


@term.command()
def late(
    percent_per_day: Annotated[Text, Option(help="Of full marks, for each day begun.")] = None,
    points_per_day: Annotated[Text, Option(help="The same, in the assignment's points.")] = None,
    most_percent: Annotated[Text, Option(help="The most that lateness can cost.")] = None,
    grace: Annotated[Text, Option(help="Lateness that costs nothing, such as 15m or 2h.")] = None,
    category: Annotated[str, Option(help="Set this one's own policy, such as exams.")] = "",
) -> None:
    """Set what late work costs. What you leave out stays as it is."""
    _run("set_late_policy", percent_per_day, points_per_day, most_percent, grace, category)


@term.command()
def extend(
    assignment: Assignment,
    student: Student,
    until: Annotated[list[str], Argument(help=f'"2 days", {EXAMPLE}, or `none`.')],
) -> None:
    """Give one student longer, before or after they hand in."""
    _run("grant", assignment, student, " ".join(until))


@term.command()
def excuse(assignment: Assignment, student: Student) -> None:
    """Leave an assignment out of one student's total. `extend ... none` undoes it."""
    _run("grant", assignment, student, "excused")


@term.command()
def weights(
    weights: Annotated[
        Words, Argument(metavar="ASSIGNMENT=WEIGHT", help="Others have 1; 0 leaves one out.")
    ] = None,
    drop_lowest: Drops = None,
    never_drop: Annotated[Words, Option(help="One more to always count, or `none`.")] = None,
) -> None:
    """Set how `descent export --totals` adds the assignments up."""
    if word := next((word for word in weights or () if "=" not in word), None):
        raise Refusal(f"{word} is not ASSIGNMENT=WEIGHT, with a weight of 0 or more.")
    pairs = dict(word.rsplit("=", 1) for word in weights or ())
    _run("set_weights", pairs, drop_lowest, never_drop or None, True)


@term.command()
def category(
    name: Annotated[str, Argument(help="homework, exams, or a name of your own.")],
    assignments: Annotated[Words, Argument(help="Assignments or exams to move into it.")] = None,
    weight: Annotated[Text, Option(help="Its part of the total, such as 40.")] = None,
    drop_lowest: Drops = None,
) -> None:
    """Give a category, such as homework or exams, its part of the total and its drops."""
    _run("set_category", name, assignments or (), weight, drop_lowest)


@term.command()
def timezone(zone: Annotated[str, Argument(help="Such as America/Chicago.")]) -> None:
    """Set the zone in which your LMS shows times, and in which you type them."""
    _run("set_time_zone", zone)


@term.command()
def time(assignment: Assignment, student: Student, when: When, number: Number = None) -> None:
    """Say when work was handed in. This outranks any time that a download gives."""
    _run("set_time", assignment, student, " ".join(when), number)


@term.command()
def discard(
    assignment: Assignment, student: Student, number: Number = None, undo: Undo = False
) -> None:
    """Keep one attempt from counting: by default, the one that could not be read."""
    _run("discard", assignment, student, number, undo)


@term.command()
def give(assignment: Assignment, exercise: Exercise, undo: Undo = False) -> None:
    """Give an exercise's points to everyone who hands the assignment in."""
    _run("rule_on", assignment, exercise, "everyone", getpass.getuser(), undo)


@term.command()
def accept(
    assignment: Assignment,
    exercise: Exercise,
    as_corrected: Annotated[
        bool, Option("--as-corrected", help="Hold those answers to today's check instead.")
    ] = False,
    undo: Undo = False,
) -> None:
    """Give an exercise's points to all who passed its check as it was handed out."""
    kind = "as corrected" if as_corrected else "as handed out"
    _run("rule_on", assignment, exercise, kind, getpass.getuser(), undo)


@term.command()
def link(
    student: Annotated[str, Argument(help="Their folder in submitted/.")],
    login: Annotated[str, Argument(help="Their login, id or email address in the LMS.")],
) -> None:
    """Say which row of the LMS's gradebook is a student's, where two could be."""
    _run("link", student, login)


@term.command()
def new(name: Annotated[str, Argument(help="Its folder in terms/: 2026-autumn.")]) -> None:
    """Put this term away under a name, and start an empty one."""
    from autograder.actions.new_term import start_new_term
    from autograder.course_folder import Course

    folder = start_new_term(Course.here(), name)
    say(f"The term's work, grades and exams are in {shown(folder)}. Commands still run there.")
    say("The new term has the same late policies and weights, but no students, exams or due dates.")


def _run(action: str, *words: object) -> None:
    """Carry out one of `actions.term`, which no other command should have to import."""
    from autograder.actions import term as actions
    from autograder.classroom import open_record

    with open_record() as record:
        show(getattr(actions, action)(record, *words))
