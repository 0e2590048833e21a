"""`descent exam`"""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from autograder.errors import Refusal
from autograder.listing import listing, say, show, shown
from autograder.wording import counted

if TYPE_CHECKING:
    from autograder.exams.pool import Family
    from autograder.record.record import Record

exam = typer.Typer(
    help="Set an exam with a different paper for each student, or practise for one.",
    no_args_is_help=True,
)

Name = Annotated[str, typer.Argument(help="The exam's name, such as midterm.")]
Chapters = Annotated[
    str | None, typer.Option(help="Such as 1-6 or 3,5,8-11.", show_default="all of them")
]
Questions = Annotated[
    int | None,
    typer.Option(
        "--questions",
        "--length",
        min=1,
        help="How many, counting the written one. Allow ten minutes for each.",
        show_default="one a chapter but at least five, and a written one",
    ),
]
Included = Annotated[
    list[str] | None,
    typer.Option("--include", metavar="FAMILY", help="A family that must be asked. Repeatable."),
]
Excluded = Annotated[
    list[str] | None,
    typer.Option("--exclude", metavar="FAMILY", help="A family to leave out. Repeatable."),
]
Start = Annotated[
    str | None, typer.Option(metavar="TIME", help='When it opens, such as "2027-03-09 14:00".')
]
Minutes = Annotated[
    float | None, typer.Option(help="How long it lasts.", show_default="ten for each question")
]


@exam.command()
def new(
    name: Name,
    roster: Annotated[Path, typer.Argument(help="A list of students, or an LMS's gradebook CSV.")],
    chapters: Chapters = None,
    questions: Questions = None,
    included: Included = None,
    excluded: Excluded = None,
    secret: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Another exam's secret.txt, to get its papers again."),
    ] = None,
    resit_of: Annotated[
        str, typer.Option(metavar="EXAM", help="A resit: the better of the two scores counts.")
    ] = "",
    start: Start = None,
    minutes: Minutes = None,
) -> None:
    """Write a paper and a key for each student, in exams/NAME/."""
    from autograder.classroom import open_record
    from autograder.exams.exam import read_secret
    from autograder.exams.sitting import set_exam
    from autograder.exams.writing import Choice
    from autograder.hub.papers import NO_PAPER, seating
    from autograder.intake.exchange import exchange_folder
    from autograder.intake.people import questions as questions_about

    reused = read_secret(secret) if secret else None
    choice = Choice(chapters, questions, included or (), reused, excluded=excluded or ())
    with open_record() as record:
        begins = _in_utc(record, start)
        made = set_exam(record, name, roster, choice, resit_of, _with_progress, begins, minutes)
        _say_times(record, name)
        unsure = questions_about(record, name)
        places = seating(record, name) if exchange_folder(record.course) else []
    points = sum(family.points for family in made.families)
    say(f"{name}: {counted(len(made.students), 'paper')} of {points:g} points.")
    asked = (f"{f.title} ({_about(f)})" for f in made.families)
    listing("Questions", (f"{n:>2}. {each}" for n, each in enumerate(asked, start=1)))
    listing("Who is this?", unsure)
    listing(NO_PAPER, (place.student for place in places if not place.account))
    folder = shown(made.folder)
    say("")
    say(f"Each student gets {folder}/papers/STUDENT/{name}.ipynb, and nothing else.")
    say(f"Keep the rest of {folder}/ private, and back it up: grading needs it.")
    if places and begins:
        say(f"The hub opens and closes it by itself. `descent exam who {name}` shows for whom.")
    else:
        say(f"Next: `descent exam open {name}` on a hub, or send the papers through your LMS.")


@exam.command()
def add(
    name: Name,
    students: Annotated[list[str], typer.Argument(help="Students' ids, or a newer roster.")],
) -> None:
    """Write papers for latecomers. Nobody else's changes."""
    from autograder.classroom import open_record
    from autograder.exams.sitting import add_students

    with open_record() as record:
        found, added = add_students(record, name, students, _with_progress)
    say(f"{found.name}: {counted(len(added), 'new paper')}, {len(found.students)} in all.")
    listing("Written", (str(shown(found.paper(student))) for student in added))


@exam.command()
def time(
    name: Name,
    student: Annotated[str | None, typer.Argument(help="By default, the whole class.")] = None,
    start: Start = None,
    minutes: Annotated[float | None, typer.Option(help="The length, with any extra time.")] = None,
) -> None:
    """Show or set the start and the length. For one student, `--start none` undoes a sitting."""
    from autograder.actions.exam_times import set_times
    from autograder.classroom import open_record
    from autograder.record.changes import moved_grades

    with open_record() as record, moved_grades(record, [Path(name).name]) as moved:
        with_the_class = bool(student and start and start.lower() == "none")
        begins = None if with_the_class else _in_utc(record, start)
        _say_times(record, set_times(record, name, student, begins, minutes, with_the_class))
    listing("Grades that moved", moved)


@exam.command()
def who(name: Name) -> None:
    """On the hub, show who will get a paper and when, and who will not."""
    from autograder.hub.papers import seating

    _on_the_hub(seating, name)


@exam.command("open")
def open_exam(
    name: Name,
    again: Annotated[
        bool, typer.Option("--again", help="After a close: also to those who have handed in.")
    ] = False,
) -> None:
    """On the hub, let each student fetch their own paper. An exam with a start opens by itself."""
    from autograder.hub import papers

    _on_the_hub(lambda record, found: papers.open_exam(record, found, again), name)


@exam.command()
def close(name: Name) -> None:
    """On the hub, end the exam and take in the saved papers. Extra time goes on."""
    from autograder.hub.papers import close_exam

    _on_the_hub(close_exam, name)
    say(f"\nNext: descent collect {Path(name).name}")


def _on_the_hub(action: Callable[..., Any], name: str) -> None:
    """Do one of the hub's actions for an exam, and print how its students then stand."""
    from autograder.classroom import open_record
    from autograder.exams import sitting
    from autograder.hub.papers import summary

    with open_record() as record:
        name = sitting.open_exam(record, name).name
        show(summary(record, name, action(record, name)))


@exam.command("zip")
def zip_for_lms(
    name: Name,
    download: Annotated[
        Path, typer.Argument(help="The LMS's zip of an assignment that students signed in with.")
    ],
) -> None:
    """Pack the papers so that Canvas, Moodle or Brightspace gives each student their own."""
    from autograder.classroom import open_record
    from autograder.exams.delivery import pack_papers

    with open_record() as record:
        show(pack_papers(record, name, download)[1])


@exam.command("print")
def print_papers(
    name: Name,
    keys: Annotated[bool, typer.Option("--keys", help="The keys, in place of the papers.")] = False,
) -> None:
    """Put all the papers in one file, to print from a browser."""
    from autograder.classroom import open_record
    from autograder.exams.delivery import printable

    with open_record() as record:
        say(f"Wrote {shown(printable(record, name, keys))}. Open it in a browser, and print it.")


@exam.command()
def assign(
    name: Name,
    student: Annotated[str, typer.Argument(help="As named in submitted/.")],
    paper: Annotated[str, typer.Argument(help="Whose paper they sat, as named in papers/.")],
) -> None:
    """Have a student's work graded against another paper, after a mix-up."""
    from autograder.classroom import open_record
    from autograder.exams.sitting import assign_paper

    with open_record() as record:
        moved = assign_paper(record, name, student, paper)
    say(f"{student} now has the paper of {paper}. Next: descent grade {Path(name).name}")
    listing("Grades that moved", moved)


@exam.command()
def pool(
    families: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FAMILY]...", help="Try these at 1,000 seeds each."),
    ] = None,
) -> None:
    """List the families of questions, or try those that you name."""
    from autograder.exams.pool import POOL, load_pool, named
    from autograder.exams.practice import find_clone
    from autograder.exams.trial import try_family

    folder = find_clone() / POOL
    found = load_pool(folder)
    for family in named(found, families or ()):
        say(try_family(family, folder))
    for family in () if families else found.values():
        say(f"{family.name:<28} {family.title} ({_about(family)})")


@exam.command(rich_help_panel="For learners")
def practice(
    chapters: Chapters = None,
    questions: Questions = None,
    included: Included = None,
    excluded: Excluded = None,
) -> None:
    """Draw a fresh paper for yourself. It needs a clone of the course."""
    from autograder.exams.practice import draw_paper, find_clone
    from autograder.exams.writing import Choice

    choice = Choice(chapters, questions, included or (), excluded=excluded or ())
    say(f"Wrote {shown(draw_paper(find_clone(), choice))}")
    say("Answer it in JupyterLab and save it. Then: descent exam mark")


@exam.command(rich_help_panel="For learners")
def mark(
    paper: Annotated[Path | None, typer.Argument(help="By default, the one saved last.")] = None,
) -> None:
    """Mark a practice paper, and name its mistakes."""
    from autograder.exams.practice import find_clone, hand_over_key, latest_paper, mark_paper

    root = find_clone()
    paper = paper or latest_paper(root)
    drawn, result = mark_paper(root, paper)
    automatic = [exercise for exercise in result.exercises if not exercise.manual]
    if result.review and all(exercise.points is None for exercise in automatic):
        raise Refusal(result.review)
    for exercise in automatic:
        first, *rest = exercise.message.splitlines()
        score = f"{round(exercise.points or 0, 2):g}/{exercise.max_points:g}"
        typer.secho(f"{score:>6} {first}", bold=True)
        typer.echo("".join(f"       {line}\n" for line in rest))
    earned, most = (sum(getattr(e, x) or 0 for e in automatic) for x in ("points", "max_points"))
    typer.secho(f"{shown(paper)}: {round(earned, 2):g} of {most:g} points.", bold=True)
    say(f"When you have finished, open the key: {shown(hand_over_key(root, drawn))}")
    say("It has every answer, and the rubric for the written one.")


def _about(family: "Family") -> str:
    level = "" if family.kind == "written" else f"{family.difficulty}, "
    return f"{level}{family.kind}, chapter {family.chapter}"


def _in_utc(record: "Record", text: str | None) -> datetime | None:
    from autograder.dates import in_utc, read_typed
    from autograder.term import load_term

    try:
        zone = load_term(record.course.root).zone
        return None if text is None else in_utc(read_typed(text, zone), zone)
    except ValueError as error:
        raise Refusal(f'"{text}" will not do: {error}. Write it like 2027-03-09 14:00.') from None


def _say_times(record: "Record", name: str) -> None:
    from autograder.exams.clock import class_window, windows
    from autograder.term import load_term

    if not (usual := class_window(record, name)):
        return say(f"{name} has no start or length; `descent exam time {name}` can set them.")
    zone = load_term(record.course.root).zone
    own = ((record.students[s], w) for s, w in windows(record, name).items() if w != usual)
    say(f"{name} starts on {usual.in_words(zone)}.")
    listing("At other times", (f"{who.label}: {when.in_words(zone)}" for who, when in own))


def _with_progress(students: Sequence[str]) -> Iterable[str]:
    from rich.console import Console
    from rich.progress import track

    console = Console(stderr=True)
    quiet = not console.is_terminal
    return track(students, "Writing papers", console=console, transient=True, disable=quiet)
